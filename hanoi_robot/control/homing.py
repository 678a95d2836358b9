"""Homing: how an arm that has been switched off gets back to its rest pose.

Servos that report tell where the arm is, so it can go there by itself. Any other arm jumps to its
first frame, so a person must lay it at rest, unless its board still holds it: see `takeover`.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from hanoi_robot.control.belief import Belief
from hanoi_robot.control.events import NoWayHome
from hanoi_robot.control.observers.servo_readings import holds_disk
from hanoi_robot.control.request_rules import NOT_ENERGISED
from hanoi_robot.control.requests import RefusedError
from hanoi_robot.control.sequencer import Sequencer
from hanoi_robot.control.timeline import Timeline, is_rest
from hanoi_robot.control.worker import Steps
from hanoi_robot.drivers.driver import Driver, Feedback, Frame
from hanoi_robot.errors import Fault, FaultCode, InputError
from hanoi_robot.motion import Choreographer
from hanoi_robot.motion.homing import HOMING_SPEED, carrying_stance, lies_at_rest, unfold
from hanoi_robot.motion.unfolding import NoWayError
from hanoi_robot.planner import Arrangement, Move
from hanoi_robot.rig import Rig


class HomingStrategy:
    """What follows from how an arm gets to rest. In this base class, a person lays it there."""

    blocked = False
    """Whether parking was refused for want of a clear path, so that a person must take the arm."""
    warning: str | None = None
    """What a person should know, before recovery, of what befell the arm since it was left."""

    def survey(self, motion: Choreographer) -> None:
        """Learn what an earlier process has left, from a device that gives no readings."""

    def plan_blind_start(self, motion: Choreographer) -> "WayHome":
        """Return how an arm without readings starts, or raise FaultError. Here it lies at rest."""
        return WayHome(motion.frame(motion.rest))

    def note_path(self, sequencer: Sequencer) -> None:
        """Keep what the next process would need, if this one died now. It is called every tick."""

    def may_park_from(self, stated: Arrangement) -> bool:
        """Return whether the arm may park itself, once somebody has said where the disks are."""
        return True

    def takeover_question(self) -> tuple[str, str] | None:
        """Return a statement and a question, if the arm would go on along an interrupted path."""
        return None

    def require_parks_itself(self) -> None:
        """Raise RefusedError unless an arm that is off can switch on and go to rest unaided."""
        raise RefusedError(NOT_ENERGISED)

    def can_start(self, belief: Belief) -> bool:
        """Return whether the arm may be energised with nobody holding it."""
        return belief.parked

    def takes_over_held_arm(self, belief: Belief) -> bool:
        """Return whether torque that an earlier process left on is kept on while homing."""
        return False

    def lasting_doubt(self, belief: Belief) -> str | None:
        """Return a sentence about any disks whose place homing cannot find out, or else None."""
        return belief.doubt

    def obstacle(self, fault: Fault | None, *, clearing: bool) -> Fault | None:
        """Return the latched fault if it is what keeps the arm from homing, or else None.

        `clearing` says that the next step of recovery is to clear that fault.
        """
        return fault if self.blocked else None

    def end_session(self) -> None:
        """Forget a blocked path as the arm is let go, since a person will lay it at rest."""
        self.blocked = False


class SelfHoming(HomingStrategy):
    """For servos that report: the arm starts from wherever it is, and goes slowly to rest."""

    def require_parks_itself(self) -> None:
        """Raise nothing, since this arm can switch on wherever it lies and go to rest."""

    def can_start(self, belief: Belief) -> bool:
        """Return True: the first frame is the measured pose, so the servos never jump."""
        return True

    def takes_over_held_arm(self, belief: Belief) -> bool:
        """Return whether the servos may still be on. If so, the arm is homed without letting go."""
        return belief.powered

    def lasting_doubt(self, belief: Belief) -> None:
        """Return None: homing may find the disk in doubt in the jaws, and put it on its target."""

    def obstacle(self, fault: Fault | None, *, clearing: bool) -> Fault | None:
        """Return the fault that stopped the homing, unless clearing it lets the arm try again."""
        return fault if self.blocked or not clearing else None

    def end_session(self) -> None:
        """Remember a blocked path, since the arm would only try again from the same pose."""


def homing_for(rig: Rig) -> HomingStrategy:
    """Return a new homing strategy of the kind that the rig's servos allow."""
    return SelfHoming() if rig.reports else HomingStrategy()


@dataclass(frozen=True)
class WayHome:
    """How an arm is to start."""

    first: Frame
    """The frame to energise with."""
    frames: Sequence[Frame] = ()
    """From there to the rest pose, if the arm is elsewhere and its hand is empty."""
    carried: Move | None = None
    """The move whose disk may be in the jaws. The way is then planned once they squeeze."""

    def starts_parked(self, motion: Choreographer) -> bool:
        """Return whether the arm is in its rest pose as it starts."""
        return is_rest(self.first, motion.rest.pose)

    def start(self, driver: Driver) -> None:
        """Have the servos hold the first frame, or raise MachineError."""
        driver.energise(self.first)

    def timeline(self, on_frame: Callable[[Frame], None]) -> Timeline:
        """Return the timeline that the arm has as it starts."""
        return Timeline(self.first, self.first, on_frame)

    def follow(self, sequencer: Sequencer, read: Callable[[], Feedback | None]) -> Steps[None]:
        """Take the newly energised arm to its rest pose, if it has a way to go, and journal that.

        `read` gives the servos' latest readings.
        """
        frames = self.frames
        if self.carried:
            try:
                frames = yield from _empty_the_hand(sequencer, self.carried, read)
            except InputError as refusal:
                sequencer.events.append(NoWayHome(refusal))
                yield  # The controller latches a fault.
        if frames:
            yield from sequencer.travel(frames, sequencer.motion.rest)
        yield from sequencer.note_if_parked()


def plan_way_home(motion: Choreographer, feedback: Feedback, belief: Belief) -> WayHome:
    """Return how to start from the measured pose, or raise InputError if no way is clear."""
    if lies_at_rest(motion, feedback):
        return WayHome(motion.frame(motion.rest))
    slow = Choreographer(motion.rig, HOMING_SPEED)
    move = belief.in_doubt
    carrying = carrying_stance(motion.rig, feedback, move.disk) if move else None
    if move and carrying:
        # Only a squeeze shows whether the disk is there. For now, check that there is a way.
        setting_down = slow.set_down(carrying, belief.arrangement, move)
        slow.park(setting_down.end, belief.arrangement.after(move))
        return WayHome(motion.frame(carrying), carried=move)
    unfolding = unfold(slow, feedback, belief.arrangement)
    parking = slow.park(unfolding.end, belief.arrangement)
    return WayHome(unfolding.first, unfolding.frames + parking.frames)


def _empty_the_hand(
    sequencer: Sequencer, move: Move, read: Callable[[], Feedback | None]
) -> Steps[Sequence[Frame]]:
    """If the move's disk is in the jaws, slowly put it on its target, and journal that.

    Return the frames that then lead to the rest pose. Raise InputError if no way is clear.
    """
    slow = Choreographer(sequencer.motion.rig, HOMING_SPEED)
    before = sequencer.arrangement
    yield from sequencer.wait_until_played()
    feedback = read()
    if feedback and holds_disk(slow.rig, move.disk, sequencer.stance.pose, feedback):
        way = yield from sequencer.plan(slow.set_down, sequencer.stance, before, move)
        settling = way.frames[-1:] * sequencer.settling_frames
        yield from sequencer.travel(way.frames + settling, way.end)
        yield from sequencer.wait_until_played()
        event = f"moved disk {move.disk}"
        sequencer.store.record(event, arrangement=before.after(move), in_doubt=None)
    way = yield from sequencer.plan(slow.park, sequencer.stance, sequencer.arrangement)
    return way.frames


def no_way_home(rig: Rig, refusal: InputError, *, held_up: bool) -> Fault:
    """Return the fault for an arm with no clear path to rest. `held_up` says its torque is on."""
    why = str(refusal)
    if isinstance(refusal, NoWayError):
        why = f"It has no clear way to its resting place: {refusal}."
    if held_up:
        return Fault(FaultCode.STOPPED, f"The arm cannot park. {why}")
    return Fault(
        FaultCode.PULSE_REFUSED,
        f"The arm was not switched on. {why} Take any disk out of its hand. Lay the hand on its "
        f"resting place, {resting_place(rig)}, with the fingers side by side. Then try again. If "
        "it lies there already, run `hanoi-robot calibrate`.",
    )


def resting_place(rig: Rig) -> str:
    """Return a phrase that tells a person where on the table the hand rests."""
    side = "left" if rig.rest.angle_deg < 0 else "right"
    return (
        f"{rig.rest.radius_mm:g} mm from the base, {abs(rig.rest.angle_deg):g} degrees to the "
        f"{side} as a visitor sees it"
    )
