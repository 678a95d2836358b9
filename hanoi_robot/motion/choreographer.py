"""Plans each segment of an arm's motion, and refuses any that leaves a range or would collide."""

import math
from dataclasses import replace
from functools import lru_cache

import numpy as np

from hanoi_robot.drivers.driver import FRAME_S, Frame
from hanoi_robot.errors import InputError
from hanoi_robot.motion.clearance import Clearance, Sweep
from hanoi_robot.motion.commands import Grip, LetGo, Travel, overshoot_mm, pick_and_place
from hanoi_robot.motion.corners import Hurdle
from hanoi_robot.motion.frames import Stance, refusal
from hanoi_robot.motion.hurdles import Crossing
from hanoi_robot.motion.paths import Route, direct, line, on_one_axis, route
from hanoi_robot.motion.sampler import RAMP_S, Sampler
from hanoi_robot.motion.segment import MovePlan, Segment, blended, gated, joined
from hanoi_robot.motion.timing import Limits, quickest
from hanoi_robot.planner import Arrangement, Move
from hanoi_robot.rig import Pose, Rig
from hanoi_robot.rig.kinematics import driven_deg, pose_at, rest_pose, rest_spot, spot_of
from hanoi_robot.rig.pose import Floats, Spot, columns
from hanoi_robot.rig.tools import ToolState

SLOWEST = 0.05
"""The least fraction of full speed that may be asked for."""
PARKING_WAIT_LAGS = 2.0
"""How long the joints get to arrive at rest, in lags of the lifting servo."""
CACHED_MOVES = 256
CACHED_TRAVELS = 64
RELAX_S = 0.5
GATE_BELOW_ARCH_MM = 0.5
"""The hand waits this far below the top of its descent, since an arch must end going down."""
LEVEL_DEG = 1e-6


class Choreographer:
    """Plans the motion of one rig at one speed. Its only state is a cache of plans.

    With `stack_unconfirmed`, each reach leaves room for disks that a person may have moved, so
    that it can start before a camera has confirmed the stack. Every method that plans raises
    InputError if the arm cannot make the motion.
    """

    def __init__(self, rig: Rig, speed: float = 1.0, *, stack_unconfirmed: bool = False) -> None:
        require_speed(speed)
        self.rig = rig
        self.speed = speed
        self.stack_unconfirmed = stack_unconfirmed
        self.limits = Limits.of(rig)
        self.overshoot_mm = overshoot_mm(self.limits, speed)
        self.rest = Stance(rest_pose(rig))
        self.move = lru_cache(CACHED_MOVES)(self._plan_move)
        self._arch = lru_cache(CACHED_TRAVELS)(self._plan_arch)
        self._sampler = Sampler(rig, speed)
        self._tool_servo = rig.servos["gripper"]
        self._lift_servo = rig.servos[rig.arm.lift_joint]

    def on_rig(self, rig: Rig) -> "Choreographer":
        """Return a choreographer for another rig, with this one's speed and caution."""
        return Choreographer(rig, self.speed, stack_unconfirmed=self.stack_unconfirmed)

    def frame(self, stance: Stance) -> Frame:
        """Return the frame that holds the arm still in a stance, such as `rest`."""
        poses = np.array([stance.pose])
        return self._sampler.segment(stance, stance, poses, [stance.power], "stand there").frames[0]

    def retry(self, stance: Stance, arrangement: Arrangement, move: Move, number: int) -> MovePlan:
        """Plan a move again after `number` missed grips, with the tool's settings for a retry.

        If the arm cannot make the move with those settings, plan it with the usual ones.
        """
        settings = self.rig.gripper.retried(self.rig.disks, self.rig.motion, number)
        try:
            return self.on_rig(self.rig.but(motion=settings)).move(stance, arrangement, move)
        except InputError:
            return self.move(stance, arrangement, move)

    def set_down(self, stance: Stance, arrangement: Arrangement, move: Move) -> Segment:
        """Return the carry and the release of a move whose disk is already in the hand."""
        commands = pick_and_place(self.rig, arrangement, move, self.overshoot_mm)
        return self._let_go(self.travel(stance, arrangement, commands.carry), commands.release)

    def relax(self) -> tuple[Frame, ...]:
        """Return frames that lay the resting arm's weight on its support, before a power-off.

        They fade out the correction for sag, so that the arm does not drop as the servos go off.
        """
        holding = self.frame(self.rest)
        targets_deg = dict(zip(self.rig.servos, holding.targets_deg, strict=True))
        uncorrected_deg = driven_deg(self.rig, holding.pose).tolist()
        targets_deg |= zip(self.rig.arm.joint_names, uncorrected_deg, strict=True)
        return blended(holding, replace(holding, targets_deg=tuple(targets_deg.values())), RELAX_S)

    def park(self, stance: Stance, arrangement: Arrangement, over_mm: float = 0.0) -> Segment:
        """Return the way from a stance to the rest pose, which crosses at least `over_mm` up."""
        rest = self.rig.rest
        tool = ToolState(rest.grip_mm)
        command = Travel("its resting place", rest_spot(self.rig), tool, over_mm=over_mm)
        end = command.spot.moved(out_mm=self.rig.gripper.setback_mm(rest.grip_mm))
        way = self._travel(stance, arrangement, command, end)
        if rest.tilt_deg:
            way = joined(way, self._move_joints(way.end, self.rest.pose, f"lie in {command.place}"))
        if not way.end.directions:
            return way

        # A start allows for no friction. So wait for the joints to arrive, then fade that out.
        arrived = way.frames[-1]
        waiting = (arrived,) * round(PARKING_WAIT_LAGS * self._lift_servo.lateness_s / FRAME_S)
        fading = blended(arrived, self.frame(self.rest), RAMP_S)
        return replace(way, frames=way.frames + waiting + fading, end=self.rest)

    def travel(self, stance: Stance, arrangement: Arrangement, command: Travel) -> Segment:
        """Return the level hand's way up, across and down to a spot. The tool is set on the way."""
        centred_at_mm = command.centred_at_mm or command.tool.gap_mm
        gap_mm = centred_at_mm if command.disk else command.tool.gap_mm
        end = self.rig.gripper.neutral_spot(command.spot, centred_at_mm, gap_mm)
        return self._travel(stance, arrangement, command, end)

    def visit(self, stance: Stance, arrangement: Arrangement, to: Pose, over_mm: float) -> Segment:
        """Return the empty hand's way to a level pose, which crosses at least `over_mm` up."""
        end = self._neutral_spot(Stance(to))
        command = Travel("a pose for the camera", end, ToolState(to.grip_mm), over_mm=over_mm)
        return self._travel(stance, arrangement, command, end)

    def _travel(
        self, stance: Stance, arrangement: Arrangement, command: Travel, end: Spot
    ) -> Segment:
        """Return the lowest clear arch that takes the neutral grip centre to `end`."""
        if abs(self.rig.arm.tilt_deg(stance.pose)) > LEVEL_DEG:
            levelling = self._level(stance, str(command))
            return joined(levelling, self._travel(levelling.end, arrangement, command, end))

        settings = self.rig.motion
        room_mm = min(settings.jaw_clearance_mm, settings.lift_clearance_mm) / 2
        heights_over_tips_mm = [settings.lift_clearance_mm]
        if not command.disk:
            # Open jaws may leave a peg's axis at its very tip, if the arch lifts them well clear.
            heights_over_tips_mm.insert(0, 0.0)
        start = self._neutral_spot(stance)
        wide_mm = _widest_gap_mm(stance, command)
        crossing = Crossing(self.rig, arrangement, command, start, end, wide_mm)
        for over_mm in heights_over_tips_mm:
            segment, sweep = self._arch(stance, command, end, crossing.hurdles(over_mm))
            nearest = sweep.least_clearance(arrangement)
            if nearest.distance_mm >= room_mm:
                break
        return replace(segment, clearance=_require_clear(nearest, str(command)))

    def _plan_arch(
        self, stance: Stance, command: Travel, end: Spot, hurdles: tuple[Hurdle, ...]
    ) -> tuple[Segment, Sweep]:
        """Return a travel that clears some hurdles, and the space that it sweeps.

        It does not look at the stacks, so many arrangements can share the result.
        """
        load_g = self.rig.disks.mass_g(command.disk) if command.disk else 0.0

        def leg(start: Stance, to: Spot, tool: ToolState) -> tuple[Segment, Floats]:
            """Return one motion from rest to rest, and its poses."""
            way = route(self.limits, self._neutral_spot(start), to, hurdles, str(command))
            segment, poses = self._sampler.follow(start, way, tool, load_g, str(command))
            return replace(segment, route=way), poses

        if command.gate and not on_one_axis(self._neutral_spot(stance), end):
            arrives_mm = max(hurdle.height_mm for hurdle in hurdles if hurdle.to_share == 1)
            overhead = end._replace(height_mm=arrives_mm - GATE_BELOW_ARCH_MM)
            wide_mm = _widest_gap_mm(stance, command)
            across, poses_across = leg(stance, overhead, command.tool._replace(gap_mm=wide_mm))
            down, poses_down = leg(across.end, end, command.tool)
            segment = joined(across, gated(down, command.gate))
            poses = np.vstack([poses_across, poses_down])
        else:
            segment, poses = leg(stance, end, command.tool)
        return segment, Sweep(self.rig, np.vstack([stance.pose, poses]), command.disk)

    def _level(self, stance: Stance, what: str) -> Segment:
        """Return the motion that levels a tilted hand, and raises it if it lies on the table."""
        if not self.rig.may_start_tilted:
            raise InputError(f"The arm cannot {what} with its hand tilted. Level the hand first.")
        spot = rest_spot(self.rig)
        if stance != self.rest:
            here = spot_of(self.rig, stance.pose)
            spot = here._replace(height_mm=max(here.height_mm, spot.height_mm))
        return self._move_joints(stance, pose_at(self.rig, spot, stance.pose.grip_mm), what)

    def _move_joints(self, stance: Stance, to: Pose, what: str) -> Segment:
        """Return a short motion in joint space. Its clearance is not checked."""
        way = direct(self.limits, stance.pose, to, what)
        tool = ToolState(to.grip_mm, stance.power)
        segment, _ = self._sampler.follow(stance, way, tool, stance.load_g, what)
        return replace(segment, end=segment.end._replace(pose=to))

    def _plan_move(self, stance: Stance, arrangement: Arrangement, move: Move) -> MovePlan:
        """Plan the reach, grip, carry and release of a legal move. `self.move` caches this."""
        commands = pick_and_place(
            self.rig, arrangement, move, self.overshoot_mm, self.stack_unconfirmed
        )
        reach = self.travel(stance, arrangement, commands.reach)
        grip = self._grip(reach.end, arrangement, commands.grip)
        carry = self.travel(grip.end, arrangement, commands.carry)
        return MovePlan(commands, reach, grip, self._let_go(carry, commands.release))

    def _grip(self, stance: Stance, arrangement: Arrangement, command: Grip) -> Segment:
        """Return the frames that sink to a disk and close on it.

        The arm waits afterwards only if the tool's servo lags more than the one that lifts.
        """
        rig = self.rig
        open_mm = stance.pose.grip_mm
        above = self._neutral_spot(stance)
        down = above.moved(up_mm=-command.sink_mm)
        down = rig.gripper.recentred(down, open_mm, rig.grasp(command.disk).holding_mm)
        sinking = quickest(line(rig, above, down), self.limits)

        # However near the jaws start, they must not meet the disk before the hand is down.
        stroke_s = rig.gripper.stroke_s(self._tool_servo, open_mm, command.tool.gap_mm)
        way = Route(sinking, max(self._sampler.ticks(sinking.duration_s)[-1] - stroke_s, 0.0))
        segment, poses = self._sampler.follow(stance, way, command.tool, 0.0, str(command))

        # The jaws are meant to touch the disk, so clearance is checked as if they stayed open.
        columns(poses).grip_mm[:] = open_mm
        columns(poses).base_deg[:] = stance.pose.base_deg
        nearest = _require_clear(Sweep(rig, poses).least_clearance(arrangement), str(command))

        wait_s = max(self._tool_servo.lateness_s - self._lift_servo.lateness_s, 0.0)
        waiting = (segment.frames[-1],) * round(wait_s / FRAME_S)
        grip = replace(segment, frames=segment.frames + waiting, clearance=nearest)
        return gated(grip, command.gate) if command.gate else grip

    def _neutral_spot(self, stance: Stance) -> Spot:
        """Return where the grip centre would be in a stance, with the tool at its neutral gap."""
        return spot_of(self.rig, stance.pose.with_grip(self.rig.gripper.neutral_mm))

    def _let_go(self, carry: Segment, command: LetGo) -> Segment:
        """Return a carry with the release of its disk added.

        A wait makes the lagging jaws open at the bottom of the hand's dip. Opened sooner, they
        would toss every disk a little inward, until each lay hard against its peg.
        """
        tool = self.rig.gripper
        held = carry.end.pose
        grasp = self.rig.grasp(command.disk)
        arm_is_later_s = max(self._lift_servo.delay_s - self._tool_servo.delay_s, 0.0)
        wait_s = self.rig.guide.release_wait_lags * self._lift_servo.lag_s + arm_is_later_s
        stroke = tool.schedule(self._tool_servo, carry.end.tool, 0.0, command.tool, 0.0)

        # A fixed finger draws away once the other has let go, as fast as the base may turn.
        spot = self._neutral_spot(carry.end)
        recentred = tool.recentred(spot, grasp.holding_mm, command.tool.gap_mm)
        turn_deg = recentred.angle_deg - spot.angle_deg
        turn_s = math.pi * math.sqrt(abs(turn_deg) / 2 / self.limits.accel_deg_s2[0])
        free_s = tool.stroke_s(self._tool_servo, held.grip_mm, grasp.holding_mm) if turn_s else 0.0

        times_s = self._sampler.ticks(wait_s + max(stroke.times_s[-1], free_s + turn_s)) - wait_s
        turned = np.clip((times_s - free_s) / turn_s, 0, 1) if turn_s else np.zeros_like(times_s)
        poses = np.tile(held, (len(times_s), 1))
        columns(poses).grip_mm[:] = stroke.gaps_mm(times_s)
        columns(poses).base_deg[:] += turn_deg * (1 - np.cos(np.pi * turned)) / 2

        last = held.with_base(held.base_deg + turn_deg).with_grip(command.tool.gap_mm)
        end = Stance(
            last, carry.end.base_side, open_to_mm=grasp.open.gap_mm, power=command.tool.power
        )
        release = self._sampler.segment(
            carry.end, end, poses, stroke.powers(times_s), str(command), progress=turned
        )
        return replace(carry, frames=carry.frames + release.frames, end=release.end)


def require_speed(speed: float) -> None:
    """Raise InputError unless this fraction of full speed may be asked for."""
    if not SLOWEST <= speed <= 1:
        raise InputError(
            f"The speed {speed:g} will not do. Give a fraction of full speed, {SLOWEST} to 1."
        )


def _widest_gap_mm(stance: Stance, command: Travel) -> float:
    """Return how far the tool is open at the most, during a travel."""
    return max(stance.pose.grip_mm, stance.open_to_mm, command.tool.gap_mm)


def _require_clear(nearest: Clearance, what: str) -> Clearance:
    """Return a motion's nearest approach, or raise InputError if that is a collision."""
    if nearest.distance_mm <= 0:
        part = "the disk" if nearest.part.startswith("disk") else f"its {nearest.part}"
        raise refusal(what, f"{part} would strike {nearest.obstacle}")
    return nearest
