"""Plans every stretch of an arm's motion, and refuses any that is out of range or would touch."""

import math
from dataclasses import replace
from functools import lru_cache

import numpy as np

from hanoi_robot.drivers.driver import FRAME_S, Frame
from hanoi_robot.errors import InputError
from hanoi_robot.motion.clearance import Sweep, clear_height_mm
from hanoi_robot.motion.commands import (
    Grip,
    LetGo,
    Travel,
    overshoot_mm,
    pick_and_place,
)
from hanoi_robot.motion.frames import (
    Stance,
)
from hanoi_robot.motion.paths import Route, direct, line, on_one_axis, route
from hanoi_robot.motion.sampler import RAMP_S, Sampler
from hanoi_robot.motion.segment import MovePlan, Segment, blended, gated, joined, require_clear
from hanoi_robot.motion.timing import Limits, quickest
from hanoi_robot.planner import Arrangement, Move
from hanoi_robot.rig import Pose, Rig
from hanoi_robot.rig.kinematics import (
    driven_deg,
    pose_at,
    rest_pose,
    rest_spot,
    spot_of,
)
from hanoi_robot.rig.pose import Floats, Spot, columns
from hanoi_robot.rig.tools import ToolState

SLOWEST = 0.05
PARKING_WAIT_LAGS = 2.0
"""How long the joints get to arrive at rest, in lags of the lifting servo."""
CACHED_MOVES, CACHED_WAYS = 256, 64
RELAX_S = 0.5
GATE_BELOW_ARCH_MM = 0.5
"""An arch must end on a leg, however short."""


class Choreographer:
    """The motion of one rig at one speed. It keeps no state but caches of what it planned.

    A `stack_unconfirmed` one reaches for a disk before a camera has confirmed what lies there.
    """

    def __init__(self, rig: Rig, speed: float = 1.0, *, stack_unconfirmed: bool = False) -> None:
        if not SLOWEST <= speed <= 1:
            raise InputError(
                f"The speed {speed:g} will not do. Give a fraction of full speed, {SLOWEST} to 1."
            )
        self.rig, self.speed, self.stack_unconfirmed, self.limits = (
            rig,
            speed,
            stack_unconfirmed,
            Limits.of(rig),
        )
        self.overshoot_mm = overshoot_mm(self.limits, speed)
        self.rest = Stance(rest_pose(rig))
        self._sampler = Sampler(rig, speed)
        self.move = lru_cache(CACHED_MOVES)(self._move)
        self._way = lru_cache(CACHED_WAYS)(self._plan_way)
        self._tool, self._tool_servo = rig.gripper, rig.servos["gripper"]
        self._lift_servo = rig.servos[rig.arm.lift_joint]

    def frame(self, stance: Stance) -> Frame:
        """Return the frame that holds a stance, such as `rest` to energise with."""
        return self._sampler.stretch(
            stance, stance, np.array([stance.pose]), [stance.power], 0, "stand there"
        ).frames[0]

    def retry(self, stance: Stance, arrangement: Arrangement, move: Move, number: int) -> MovePlan:
        """Plan a move again, as the tool would have it changed, if the arm can make that."""
        rig, changed = self.rig, self._tool.retried(self.rig.disks, self.rig.motion, number)
        try:
            other = Choreographer(
                rig.but(motion=changed), self.speed, stack_unconfirmed=self.stack_unconfirmed
            )
            return other.move(stance, arrangement, move)
        except InputError:
            return self.move(stance, arrangement, move)

    def set_down(self, stance: Stance, arrangement: Arrangement, move: Move) -> Segment:
        """Return the rest of a move whose disk is in the jaws."""
        commands = pick_and_place(self.rig, arrangement, move, self.overshoot_mm)
        return self._let_go(self.travel(stance, arrangement, commands.carry), commands.release)

    def relax(self) -> tuple[Frame, ...]:
        """Return frames at the rest pose that ease off making up for the arm's weight."""
        rig, holding = self.rig, self.frame(self.rest)
        bare = dict(zip(rig.arm.joint_names, driven_deg(rig, holding.pose).tolist(), strict=True))
        lying = [bare.get(n, deg) for n, deg in zip(rig.servos, holding.targets_deg, strict=True)]
        return blended(holding, replace(holding, targets_deg=tuple(lying)), RELAX_S)

    def park(self, stance: Stance, arrangement: Arrangement) -> Segment:
        rig, what, over = self.rig, "its resting place", rest_spot(self.rig)
        end = over._replace(radius_mm=over.radius_mm + self._tool.setback_mm(rig.rest.grip_mm))
        way = self._travel(
            stance, arrangement, Travel(what, over, ToolState(rig.rest.grip_mm)), end
        )
        if rig.rest.tilt_deg:
            way = joined(way, self._shift(way.end, self.rest.pose, f"lie in {what}"))
        return self._come_to_rest(way) if way.end.directions else way

    def _come_to_rest(self, way: Segment) -> Segment:
        """Wait for the joints to arrive, then stop allowing for friction, as a start does."""
        arrived = way.frames[-1]
        waiting = (arrived,) * round(PARKING_WAIT_LAGS * self._lift_servo.lateness_s / FRAME_S)
        easing = blended(arrived, self.frame(self.rest), RAMP_S)
        return replace(way, frames=way.frames + waiting + easing, end=self.rest)

    def travel(self, stance: Stance, arrangement: Arrangement, command: Travel) -> Segment:
        """Take the level hand up, across and down, setting the jaws on the way."""
        centred_at_mm = command.centred_at_mm or command.tool.gap_mm
        gap_mm = centred_at_mm if command.disk else command.tool.gap_mm
        end = self._tool.neutral_spot(command.spot, centred_at_mm, gap_mm)
        return self._travel(stance, arrangement, command, end)

    def _travel(
        self, stance: Stance, arrangement: Arrangement, command: Travel, end: Spot
    ) -> Segment:
        rig, what = self.rig, str(command)
        if abs(rig.arm.tilt_deg(stance.pose)) > 1e-6:
            levelling = self._level(stance, what)
            return joined(levelling, self._travel(levelling.end, arrangement, command, end))
        start = self._spot(stance)
        room_mm = min(rig.motion.jaw_clearance_mm, rig.motion.lift_clearance_mm) / 2
        # Open jaws may leave a peg's axis at its very tip, if the arch then lifts them well clear.
        for over_tips_mm in (0.0, rig.motion.lift_clearance_mm)[bool(command.disk) :]:
            clear_mm = clear_height_mm(rig, arrangement, start, end, command.disk, over_tips_mm)
            stretch, sweep = self._way(stance, command, end, clear_mm)
            nearest = sweep.least_clearance(arrangement)
            if nearest.distance_mm >= room_mm:
                break
        return replace(stretch, clearance=require_clear(nearest, what))

    def _plan_way(
        self, stance: Stance, command: Travel, end: Spot, clear_mm: float
    ) -> tuple[Segment, Sweep]:
        """Plan a travel apart from the stacks, since many arrangements share one."""
        what = str(command)
        load_g = self.rig.disks.mass_g(command.disk) if command.disk else 0.0

        def leg(start: Stance, to: Spot, tool: ToolState) -> tuple[Segment, Floats]:
            way = route(self.limits, self._spot(start), to, clear_mm, what)
            stretch, poses = self._sampler.follow(start, way, tool, load_g, what)
            return replace(stretch, route=way), poses

        if command.gate and not on_one_axis(self._spot(stance), end):
            overhead = end._replace(height_mm=clear_mm - GATE_BELOW_ARCH_MM)
            wide_mm = max(stance.pose.grip_mm, stance.open_to_mm, command.tool.gap_mm)
            across, poses_across = leg(stance, overhead, command.tool._replace(gap_mm=wide_mm))
            down, poses_down = leg(across.end, end, command.tool)
            stretch = joined(across, gated(down, command.gate))
            poses = np.vstack([poses_across, poses_down])
        else:
            stretch, poses = leg(stance, end, command.tool)
        return stretch, Sweep(self.rig, np.vstack([stance.pose, poses]), command.disk)

    def _level(self, stance: Stance, what: str) -> Segment:
        """Level the hand where it is, and raise it off the table if it lies there."""
        rig, pose, here = self.rig, stance.pose, spot_of(self.rig, stance.pose)
        if not (rig.rest.tilt_deg or rig.reports):
            raise InputError(f"The arm cannot {what} with its hand tilted. Level the hand first.")
        spot = here._replace(height_mm=max(here.height_mm, rest_spot(rig).height_mm))
        level = pose_at(rig, rest_spot(rig) if stance == self.rest else spot, pose.grip_mm)
        return self._shift(stance, level, what)

    def _shift(self, stance: Stance, to: Pose, what: str) -> Segment:
        way = direct(self.limits, stance.pose, to, what)
        stretch, _ = self._sampler.follow(
            stance, way, ToolState(to.grip_mm, stance.power), stance.load_g, what
        )
        return replace(stretch, end=stretch.end._replace(pose=to))

    def _move(self, stance: Stance, arrangement: Arrangement, move: Move) -> MovePlan:
        """Plan a legal move. `move` is this, cached."""
        commands = pick_and_place(
            self.rig, arrangement, move, self.overshoot_mm, self.stack_unconfirmed
        )
        reach = self.travel(stance, arrangement, commands.reach)
        grip = self._grip(reach.end, arrangement, commands.grip)
        carry = self.travel(grip.end, arrangement, commands.carry)
        return MovePlan(commands, reach, grip, self._let_go(carry, commands.release))

    def _grip(self, stance: Stance, arrangement: Arrangement, command: Grip) -> Segment:
        """Return the frames that sink to a disk and close on it.

        It waits afterwards only if the tool's servo lags more than the one that lifts.
        """
        rig, what, above = self.rig, str(command), self._spot(stance)
        down = above._replace(height_mm=above.height_mm - command.sink_mm)
        down = self._recentred(down, stance.pose.grip_mm, rig.grasp(command.disk).holding_mm)
        sinking = quickest(line(rig, above, down), self.limits)
        # However near the jaws start, they must not meet the disk before the hand is down.
        stroke_s = self._tool.stroke_s(self._tool_servo, stance.pose.grip_mm, command.tool.gap_mm)
        way = Route(sinking, max(self._sampler.ticks(sinking.duration_s)[-1] - stroke_s, 0.0))
        stretch, poses = self._sampler.follow(stance, way, command.tool, 0.0, what)
        columns(poses).grip_mm[:] = stance.pose.grip_mm
        columns(poses).base_deg[:] = stance.pose.base_deg
        nearest = require_clear(Sweep(rig, poses).least_clearance(arrangement), what)
        wait_s = self._tool_servo.lateness_s - self._lift_servo.lateness_s
        frames = stretch.frames + stretch.frames[-1:] * max(round(wait_s / FRAME_S), 0)
        grip = replace(stretch, frames=frames, clearance=nearest)
        return gated(grip, command.gate) if command.gate else grip

    def _recentred(self, spot: Spot, from_mm: float, to_mm: float) -> Spot:
        """Return the spot that keeps the opening's middle in place, if one finger is fixed."""
        before_mm, after_mm = self._tool.side_mm(from_mm), self._tool.side_mm(to_mm)
        if before_mm == after_mm:
            return spot
        middle_mm = math.hypot(spot.radius_mm, before_mm)
        before, after = math.asin(before_mm / middle_mm), math.asin(after_mm / middle_mm)
        angle_deg = spot.angle_deg + math.degrees(before - after)
        return Spot(angle_deg, middle_mm * math.cos(after), spot.height_mm)

    def _spot(self, stance: Stance) -> Spot:
        """Return where the neutral grip centre is."""
        return spot_of(self.rig, stance.pose.with_grip(self._tool.neutral_mm))

    def _let_go(self, carry: Segment, command: LetGo) -> Segment:
        """Return a carry with the release added.

        The wait makes the lagging jaws open at the bottom of the hand's dip. Opened sooner, they
        would toss every disk a little inward, until each lay hard against its peg.
        """
        rig, held = self.rig, carry.end.pose
        arm_is_later_s = max(self._lift_servo.delay_s - self._tool_servo.delay_s, 0.0)
        wait_s = rig.guide.release_wait_lags * self._lift_servo.lag_s + arm_is_later_s
        stroke = self._tool.schedule(self._tool_servo, carry.end.tool, 0.0, command.tool, 0.0)
        holding_mm, spot = rig.grasp(command.disk).holding_mm, self._spot(carry.end)
        turn_deg = self._recentred(spot, holding_mm, command.tool.gap_mm).angle_deg - spot.angle_deg
        # A fixed finger draws away once the other has let go, as fast as the base may turn.
        turn_s = math.pi * math.sqrt(abs(turn_deg) / 2 / self.limits.accel_deg_s2[0])
        free_s = self._tool.stroke_s(self._tool_servo, held.grip_mm, holding_mm) * bool(turn_s)
        times_s = self._sampler.ticks(wait_s + max(stroke.times_s[-1], free_s + turn_s)) - wait_s
        poses = np.tile(held, (len(times_s), 1))
        columns(poses).grip_mm[:] = stroke.gaps_mm(times_s)
        turned = np.clip((times_s - free_s) / (turn_s or 1.0), 0, 1)
        columns(poses).base_deg[:] += turn_deg * (1 - np.cos(np.pi * turned)) / 2
        last = held.with_base(held.base_deg + turn_deg).with_grip(command.tool.gap_mm)
        end = Stance(
            last,
            carry.end.base_side,
            0.0,
            rig.grasp(command.disk).open.gap_mm,
            power=command.tool.power,
        )
        opening = self._sampler.stretch(
            carry.end,
            end,
            poses,
            stroke.powers(times_s),
            (turned % 1 > 0) * bool(turn_s),
            str(command),
        )
        return replace(carry, frames=carry.frames + opening.frames, end=opening.end)
