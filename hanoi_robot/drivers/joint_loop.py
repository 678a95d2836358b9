"""Feedback control of one joint: the trim on its goal, and how far an obstacle holds it back.

Dry friction holds a joint anywhere within a band around its goal. To move the joint, the goal has
to lie at the band's edge, on the side that the joint should turn to.
"""

import math
from collections import deque

from hanoi_robot.drivers.driver import FRAME_S, Allowance
from hanoi_robot.rig.servos import Servo

MOST_TRIM_DEG = 2.0
"""The furthest that a goal goes beyond what the calibration says will move the joint."""
MOVING_GAIN_PER_S = 2.0
"""The share of its error that a trim takes up in a second, on the move."""
HOMING_GAIN = 0.35
"""The share that it takes up at a gate, within the servo's lateness. More would overshoot."""
NEAR_DEG = 0.15
"""A joint that is within two steps of its encoder is left alone."""
STILL_TICKS = 2
"""This many unchanged readings in a row mean that a joint has stopped."""
LAGS_TO_REVERSE = 2.0
"""A joint that is sent back has done most of its moving after this many times its lateness."""
SWING_DEG = 5.0
"""After a turn longer than this, a joint with no weight on it coasts past where it should stop."""
OVERSHOOT_GAIN = 0.6
"""The share of a swing's overshoot by which the next ones are aimed short."""
MOST_CHANGE_DEG = 1.0
"""The most that a correction changes in one tick."""
CLEAR_DIRECTION = 0.5
"""A direction, which runs from -1 to 1, counts as up or down only beyond this."""

TRACKING_DEG = 2.0
PUSH_NM = 0.2
"""A joint may be `TRACKING_DEG` off, plus as far as this push bends it, before it has collided."""


class ServoResponse:
    """Predicts where an unobstructed servo is: a dead time, then a first-order lag."""

    def __init__(self, servo: Servo, angle_deg: float) -> None:
        """Start the model at rest at this angle."""
        self.now_deg = angle_deg
        self.before_deg = angle_deg
        """Where it was a frame ago."""
        whole_frames, self._older_share = divmod(servo.delay_s / FRAME_S, 1)
        length = int(whole_frames) + 2
        self.goals_deg = deque([angle_deg] * length, maxlen=length)
        """The goals within its dead time, with the latest last."""
        self._catch_up = 1 - math.exp(-FRAME_S / servo.lag_s)

    def step(self, goal_deg: float) -> None:
        """Advance the servo model by one frame, in which it is given this goal."""
        self.goals_deg.append(goal_deg)
        acting_deg = self.goals_deg[1] + self._older_share * (self.goals_deg[0] - self.goals_deg[1])
        self.before_deg = self.now_deg
        self.now_deg += (acting_deg - self.now_deg) * self._catch_up


class JointLoop:
    """Trims one joint's goal from its encoder. Call `read` and then `command` in every tick.

    Friction differs with the direction of travel, so there is a trim for each direction. Each
    integrates how far the joint is from where a sound one would be, given its lag and delay.

    A collision is judged from the commands that were really sent. So a trim uses up the same limit
    as any other push, and can neither add to the force on an obstacle nor hide one.
    """

    def __init__(self, servo: Servo, *, coasts: bool) -> None:
        """A joint `coasts` if no weight holds it to one side of its play."""
        self._servo = servo
        self.coasts = coasts
        self._encoding = servo.encoding
        self._limit_deg = TRACKING_DEG + servo.push_allowance_nm(PUSH_NM) * servo.sag_deg_per_nm
        self._measured_deg = 0.0
        self._still_ticks = 0
        self.held_back_deg = 0.0
        """How far the joint is from its commands, beyond what friction and lag account for."""
        self.stand_by()

    @property
    def strain(self) -> float:
        """How far the joint is held back, as a share of the limit. Above 1 is a collision."""
        return self.held_back_deg / self._limit_deg

    @property
    def short_deg(self) -> float:
        """How far the joint is below the angle that is wanted."""
        return self._wanted_deg - self._measured_deg

    @property
    def reversing(self) -> bool:
        """Whether its goal was reversed so recently that the readings cannot show it yet."""
        return self._since_reversal_s < LAGS_TO_REVERSE * self._servo.lateness_s

    def stand_by(self) -> None:
        """Drop all corrections and stop judging collisions, until the next `command`."""
        self._started = False
        self._since_reversal_s = math.inf
        self._wanted_deg = self._measured_deg
        self._trim_deg = 0.0
        self._friction_deg = 0.0
        self.forget_trims()

    def forget_trims(self) -> None:
        """Drop the learnt trims and overshoot, so that the goal returns to the planned one."""
        self._trims_deg = {1: 0.0, -1: 0.0}
        self._homing_direction = 0
        self._overshoot_deg = 0.0
        self._turned_deg = 0.0
        self._aimed_short_deg = 0.0

    def read(self, position: int) -> None:
        """Take this tick's encoder reading, and work out how far the joint is held back."""
        measured_deg = self._encoding.angle_deg(position)
        self._still_ticks = self._still_ticks + 1 if measured_deg == self._measured_deg else 0
        self._measured_deg = measured_deg
        self._since_reversal_s += FRAME_S
        self.held_back_deg = 0.0
        if self._started:
            # A busy computer may be a frame late. Or its frame may last long, and the joint then
            # gets all the way to its goal.
            plausible_deg = (
                self._pushed.before_deg,
                self._pushed.now_deg,
                self._pushed.goals_deg[-1],
            )
            outside_deg = max(min(plausible_deg) - measured_deg, measured_deg - max(plausible_deg))
            self.held_back_deg = max(outside_deg - self._friction_deg, 0.0)

    def command(self, planned: int, allowance: Allowance, *, homing: bool) -> int:
        """Return the planned command with this joint's feedback correction added.

        `homing` says that playback waits at a gate, so the joint must be brought to its target.
        """
        planned_deg = self._encoding.angle_deg(planned)
        wanted_deg = planned_deg - allowance.total_deg
        if not self._started:
            self._start(wanted_deg, allowance.direction)
        turn_deg = wanted_deg - self._wanted_deg
        self._wanted_deg = wanted_deg
        self._friction_deg = allowance.friction_deg + allowance.doubt_deg

        command = planned
        if allowance.doubt_deg:
            self._leave_untrimmed(allowance.direction)
        elif allowance.friction_deg:
            self._update_trims(turn_deg, allowance.direction, homing=homing)
            command = round(self._encoding.command(planned_deg + self._correction_deg(allowance)))
            command = min(max(command, self._encoding.least), self._encoding.most)
        self._expected.step(wanted_deg)
        self._pushed.step(self._encoding.angle_deg(command) - allowance.steady_deg)
        return command

    def hold(self) -> None:
        """Advance the servo models by a tick in which the last command is sent again."""
        if self._started:
            self._expected.step(self._wanted_deg)
            self._pushed.step(self._pushed.goals_deg[-1])

    def _start(self, wanted_deg: float, direction: float) -> None:
        """Start the servo models at the measured angle, for the first command after `stand_by`."""
        self._started = True
        self._wanted_deg = wanted_deg
        self._expected = ServoResponse(self._servo, self._measured_deg)
        """Where the joint would be if it followed the wanted angles freely."""
        self._pushed = ServoResponse(self._servo, self._measured_deg)
        """Where it would be if it followed the commands that were really sent."""
        self._side = direction
        """Where the goal lies in the friction band, from -1 to 1."""
        self._planned_side = direction

    def _leave_untrimmed(self, direction: float) -> None:
        """Follow the plan with no correction, so that trimming can start afresh from it."""
        self.forget_trims()
        self._trim_deg = 0.0
        self._side = direction
        self._planned_side = direction

    def _update_trims(self, turn_deg: float, direction: float, *, homing: bool) -> None:
        """Learn from this tick's error: slowly while the joint turns, and quickly at a gate."""
        if self.coasts:
            self._track_overshoot(turn_deg)
        if abs(turn_deg) > NEAR_DEG:
            self._homing_direction = 0
            if self.coasts:  # What its nudges needed says little about a turn.
                self._trims_deg = {1: 0.0, -1: 0.0}
            else:
                self._integrate_error(direction, MOVING_GAIN_PER_S)
        elif homing:
            self._home(direction)

    def _track_overshoot(self, turn_deg: float) -> None:
        """Aim a long turn short by the overshoot of earlier ones, and update that once it stops."""
        self._turned_deg += turn_deg
        swing = int(math.copysign(1, self._turned_deg)) if abs(self._turned_deg) > SWING_DEG else 0
        if abs(turn_deg) > NEAR_DEG:
            self._aimed_short_deg = swing * self._overshoot_deg
        elif self._still_ticks >= STILL_TICKS and abs(self._expected_short_deg) < NEAR_DEG:
            overshoot_deg = self._overshoot_deg - OVERSHOOT_GAIN * swing * self.short_deg
            self._overshoot_deg = _limited(overshoot_deg, MOST_TRIM_DEG)
            self._turned_deg = 0.0

    def _home(self, planned_direction: float) -> None:
        """Raise the trim of a joint that stopped short of its target, or reverse an overshoot."""
        if abs(self.short_deg) <= NEAR_DEG:
            return
        direction = self._homing_direction or planned_direction
        needed = 1 if self.short_deg > 0 else -1
        lagging = abs(self._expected_short_deg) >= abs(self.short_deg) / 2
        if needed * direction > CLEAR_DIRECTION:
            self._integrate_error(direction, HOMING_GAIN / self._servo.lateness_s)
        elif self._still_ticks >= STILL_TICKS and not lagging:
            if self._homing_direction:  # It overshot with no speed to blame, so that trim is off.
                self._add_to_trim(self._homing_direction, self.short_deg)
            # Friction holds it until the goal has crossed the whole band, so cross that at once.
            self._homing_direction = needed
            self._aimed_short_deg = 0.0
            self._expected = ServoResponse(self._servo, self._measured_deg)
            self._still_ticks = 0
            self._since_reversal_s = 0.0

    @property
    def _expected_short_deg(self) -> float:
        """How far lag and delay alone leave the joint below the angle that is wanted."""
        return self._wanted_deg - self._expected.now_deg

    def _integrate_error(self, direction: float, gain_per_s: float) -> None:
        """Add one tick of the joint's tracking error to the trim for its direction of travel."""
        if abs(direction) > CLEAR_DIRECTION:
            error_deg = self._expected.now_deg - self._measured_deg
            self._add_to_trim(round(direction), gain_per_s * FRAME_S * error_deg)

    def _add_to_trim(self, direction: int, change_deg: float) -> None:
        """Change the trim for one direction of travel, 1 or -1, within the bound on trims."""
        self._trims_deg[direction] = _limited(
            self._trims_deg[direction] + change_deg, MOST_TRIM_DEG
        )

    def _cross_the_band(self, allowance: Allowance) -> None:
        """Move the goal towards the side of the friction band that now applies.

        It keeps up with the plan's own changes of side, and makes its others gradually.
        """
        planned_change = abs(allowance.direction - self._planned_side)
        self._planned_side = allowance.direction
        most_change = max(MOST_CHANGE_DEG / allowance.friction_deg, planned_change)
        left = (self._homing_direction or allowance.direction) - self._side
        self._side += _limited(left, most_change)
        if abs(left) > most_change:  # Until it is across, the joint is not expected to move.
            self._expected = ServoResponse(self._servo, self._measured_deg)
            self._since_reversal_s = 0.0

    def _correction_deg(self, allowance: Allowance) -> float:
        """Step the correction by a tick and return it: the side of the friction band, plus trim."""
        self._cross_the_band(allowance)
        rising_share = (1 + self._side) / 2
        trim_deg = rising_share * self._trims_deg[1] + (1 - rising_share) * self._trims_deg[-1]
        trim_deg = _limited(trim_deg - self._aimed_short_deg, MOST_TRIM_DEG)
        if self._homing_direction and self.coasts:
            # The nudge sends the link ahead of its servo, across the play.
            trim_deg -= allowance.steady_deg + self._homing_direction * self._servo.play_deg / 2
        self._trim_deg += _limited(trim_deg - self._trim_deg, MOST_CHANGE_DEG)
        return self._trim_deg + (self._side - allowance.direction) * allowance.friction_deg


def _limited(value: float, most: float) -> float:
    """Return `value` limited to the range from `-most` to `most`."""
    return min(max(value, -most), most)
