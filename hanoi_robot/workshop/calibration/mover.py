"""Moves the hand about, slowly, on an arm that is only as well known as the latest fit."""

import math
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import numpy as np

from hanoi_robot.drivers.driver import FRAME_S
from hanoi_robot.errors import InputError
from hanoi_robot.motion import Choreographer, Segment, Stance
from hanoi_robot.motion.clearance import Clearance, Sweep
from hanoi_robot.motion.commands import Travel
from hanoi_robot.motion.creep import creep
from hanoi_robot.motion.frames import (
    joint_margin,
    refusal,
)
from hanoi_robot.motion.homing import Homing
from hanoi_robot.planner import Arrangement, Move
from hanoi_robot.rig import Pose, Rig
from hanoi_robot.rig.calibration.fit import Fit, pose_under
from hanoi_robot.rig.calibration.reach import within_reach
from hanoi_robot.rig.kinematics import driven_deg, joint_margins_deg, pose_at, rest_spot, spot_of
from hanoi_robot.rig.pose import Floats, Spot
from hanoi_robot.rig.solids import stack_top_mm, stations
from hanoi_robot.rig.tools import ToolState
from hanoi_robot.workshop.calibration.direct_drive import DirectDrive
from hanoi_robot.workshop.calibration.run_up import Arrival, run_ups

SPEED = 0.3
"""The share of full speed at which the trial's moves are made."""
UNKNOWN_DEG = 8.0
"""How far off the links of an arm may point, all told, before its first mark."""
UNSEEN_PEG_MM = 18.0
"""How much higher than its rig file says a peg may stand: by a forgotten plinth, or a disk."""
PEG_ROOM_MM = 2.0
"""The least clearance over the highest that a peg may be."""
RUN_UP_DEG = 2.0
"""The base comes at least this far in the wanted direction, to take up its play."""
SPARE_DEG = 1.0
"""The margin that a place to wait at leaves in each joint's range."""
PALM_ROOM_MM = 1.5
JAW_ROOM_MM = 3.0
"""What a run-up leaves beside a stack, for the error of a hand that is still being jogged."""
WATCH_S = 1.0
"""How long a joint that is too weak takes to show it."""
LIFTS_DEG = (12.0, 6.0)
"""A joint shows its strength by the first of these turns that it has room for."""


class Mover:
    """Steers the hand by the latest fit, and keeps it clear of things by that fit's uncertainty.

    A method that cannot make its move raises InputError, and leaves the hand where it is.
    """

    def __init__(
        self, drive: DirectDrive, fit: Fit, arrangement: Arrangement, safe_sigmas: float
    ) -> None:
        """The hand stops `safe_sigmas` standard deviations of its height above anything.

        Its first stance is above the resting place: an arm that is off would press into that.
        """
        self.arrangement = arrangement
        self.fit = fit
        self.motion = Choreographer(within_reach(fit.rig), SPEED)
        self._drive = drive
        self._safe_sigmas = safe_sigmas
        self.stance = Stance(pose_at(self.rig, self._over_the_rest(), self.rig.rest.grip_mm))

    @property
    def rig(self) -> Rig:
        """The rig that moves are planned on: the fitted one, with its work brought within reach."""
        return self.motion.rig

    @property
    def spot(self) -> Spot:
        """Where the grip centre is believed to be."""
        return spot_of(self.rig, self.stance.pose)

    @property
    def gap_mm(self) -> float:
        """How far the jaws are believed to be open."""
        return self.stance.pose.grip_mm

    @property
    def directions(self) -> Floats:
        """The way that each joint last turned, from -1 to 1."""
        return np.array(self.stance.directions or [0.0] * len(self.rig.arm.joint_names))

    @property
    def knows_the_arm(self) -> bool:
        """Whether the fit that it steers by rests on any marks."""
        return bool(self.fit.residuals)

    def energise(self, start: Homing) -> None:
        """Switch the arm on at `start`'s first frame, hold that for a moment, and play the rest."""
        self._drive.energise(self.rig, start.first)
        self._drive.play(self.rig, [start.first] * round(WATCH_S / FRAME_S) + [*start.frames])
        self.stance = start.end

    @contextmanager
    def raised_at_each_joint(self) -> Iterator[None]:
        """Turn each joint that bears weight upward, in turn, and come back after the block.

        Friction helps a weak servo to hold, so only lifting shows what it can do.
        """
        start = self.stance.pose
        for name in self.rig.arm.loaded_joints:
            for turn_deg in LIFTS_DEG:
                angles_deg = driven_deg(self.rig, self.stance.pose)
                angles_deg[self.rig.arm.joint_names.index(name)] += turn_deg
                with suppress(InputError):  # It is near the end of its range.
                    self._creep(Pose(*self.rig.arm.pose_deg(angles_deg.tolist()), start.grip_mm))
                    break
        yield
        self._creep(start)

    def adopt(self, fit: Fit) -> None:
        """Steer by a better fit from now on: work out where the hand really is, and level it."""
        self.fit = fit
        self.motion = Choreographer(within_reach(fit.rig), SPEED)
        pose = pose_under(self.rig, self._drive.asked, self.stance.base_side, self.directions)
        self.stance = Stance(pose, self.stance.base_side, directions=self.stance.directions)
        self._creep_to(self._with_room(self.spot, self.gap_mm))

    def hover(self, spot: Spot, side: int) -> None:
        """Go to a spot that is clear of everything, with the base's play taken up from one side."""
        spot = self._with_room(spot, self.gap_mm)
        self._cross_to(spot._replace(angle_deg=spot.angle_deg - side * RUN_UP_DEG), self.gap_mm)
        self._creep_to(spot)

    def approach(self, peg: str, mark: Spot, above_mm: float, gap_mm: float, side: int) -> None:
        """Come to at least `above_mm` over a mark on a peg, from one side and from above.

        It stops higher while the arm or the peg is little known. A person jogs it the rest.
        """
        stop = self._clear_above(mark, above_mm, gap_mm, doubt_mm=self._peg_doubt_mm(peg))
        crossing_mm = max(self._crossing_mm(stop, gap_mm), stop.height_mm + 1)
        over = self._with_room(stop._replace(height_mm=crossing_mm), gap_mm)
        self._cross_to(over._replace(angle_deg=mark.angle_deg - side * RUN_UP_DEG), gap_mm)
        self._creep_to(over)
        self._creep_to(stop)

    def nudge(
        self, arrival: Arrival, across_mm: float, out_mm: float, up_mm: float, tilt_mm: float
    ) -> None:
        """Move the hand a little, ending with every joint turning the way that `arrival` says.

        It backs off first if it must and has room to. `tilt_mm` is how far the hand's nose rises.
        """
        now = self.spot
        spot = Spot(
            now.angle_deg + math.degrees(across_mm / now.radius_mm),
            now.radius_mm + out_mm,
            now.height_mm + up_mm,
        )
        tilt_deg = self.rig.arm.tilt_deg(self.stance.pose)
        tilt_deg += math.degrees(tilt_mm / self.rig.arm.hand_mm)
        pose = pose_at(self.rig, spot, self.gap_mm, tilt_deg)
        joint_margin(self.rig, np.array([pose]), "go there")
        self._require_palm_clear(self.stance.pose, pose)
        self._follow(*self._plan_arrival(pose, arrival))

    def lift_off(self) -> None:
        """Rise clear of the pegs. An unknown arm may believe itself inside one, so it rises far."""
        above_mm = max(self._crossing_mm(self.spot, self.gap_mm) - self.spot.height_mm, 0.0)
        tilt_deg = self.rig.arm.tilt_deg(self.stance.pose)
        self._creep_to(self._clear_above(self.spot, above_mm, self.gap_mm, tilt_deg), tilt_deg)

    def make(self, move: Move) -> None:
        """Move a disk from one peg to another, and lift the open hand out of the way."""
        plan = self.motion.move(self.stance, self.arrangement, move)
        self._follow(plan.reach, plan.grip, plan.carry)
        self.arrangement = self.arrangement.after(move)
        wider = self.stance.pose.with_grip(self.stance.open_to_mm)
        over = spot_of(self.rig, wider)._replace(height_mm=self._over_the_pegs_mm)
        command = Travel("a place over the pegs", over, ToolState(wider.grip_mm))
        self._follow(self.motion.travel(self.stance, self.arrangement, command))

    def go_home(self) -> bool:
        """Lay the arm at rest and return True, or return False if it is too little known for that.

        It then waits above its resting place, for a person to take it.
        """
        self.lift_off()
        self._creep_to(self._with_room(self.spot, self.gap_mm))
        if not self.knows_the_arm:
            self._cross_to(self._over_the_rest(), self.rig.rest.grip_mm)
            return False
        unseen_pegs = set(self.rig.pegs.names) - {each.mark.peg for each in self.fit.residuals}
        if self.fit.outliers or unseen_pegs:  # Parking passes close over the pegs.
            self._creep(self.stance.pose.with_base(self.rig.rest.angle_deg))
        self._follow(self.motion.park(self.stance, self.arrangement))
        return True

    def _plan_arrival(self, pose: Pose, arrival: Arrival) -> list[Segment]:
        """Plan the way to a nearby pose: by the first run-up that has room, or else directly."""
        for run_up in run_ups(self.rig, self.stance, pose, arrival):
            with suppress(InputError):
                joint_margin(self.rig, np.array([run_up]), "back off")
                self._require_palm_clear(pose, run_up)
                if arrival.rising:
                    self._require_jaws_clear(self.stance.pose, run_up, pose)
                backing_off = creep(self.rig, self.stance, run_up)
                return [backing_off, creep(self.rig, backing_off.end, pose)]
        return [creep(self.rig, self.stance, pose)]

    def _require_palm_clear(self, start: Pose, end: Pose) -> None:
        """Raise InputError if going from one pose to another brings the palm up against anything.

        A person who is watching the pads would not see that happen.
        """
        after = self._palm_clearance(end)
        too_near = self.knows_the_arm and after.distance_mm < PALM_ROOM_MM
        if too_near and after.distance_mm < self._palm_clearance(start).distance_mm:
            raise refusal("go there", f"its palm would come up against {after.obstacle}")

    def _require_jaws_clear(self, *poses: Pose) -> None:
        """Raise InputError if going through some poses brings a jaw up against a disk."""
        nearest = Sweep(self.rig, np.array(poses), only="jaw").least_clearance(self.arrangement)
        if nearest.obstacle.startswith("disk") and nearest.distance_mm < JAW_ROOM_MM:
            raise refusal("go there", f"its jaw would come up against {nearest.obstacle}")

    def _palm_clearance(self, pose: Pose) -> Clearance:
        """Return the obstacle that is nearest to the hand's body in a pose, and its distance."""
        return Sweep(self.rig, np.array([pose] * 2), only="hand").least_clearance(self.arrangement)

    @property
    def _over_the_pegs_mm(self) -> float:
        """The grip centre's height at which a carried disk clears every peg and stack."""
        top_mm = max(
            max(peg.tip_mm, stack_top_mm(self.rig, self.arrangement, name))
            for name, peg in stations(self.rig).items()
        )
        return (
            top_mm
            + self.rig.disks.cone_height_mm
            + self.rig.motion.lift_clearance_mm
            + self.rig.grip_height_mm
        )

    def _peg_doubt_mm(self, peg: str) -> float:
        """Return how much higher than believed a peg may be, going by its own marks so far."""
        misses_mm = [each.distance_mm for each in self.fit.residuals if each.mark.peg == peg]
        return max(misses_mm, default=UNSEEN_PEG_MM)

    def _crossing_mm(self, spot: Spot, gap_mm: float) -> float:
        """Return the height at which to cross the pegs: above their doubt, as far as it reaches."""
        doubt_mm = max(map(self._peg_doubt_mm, self.rig.pegs.names))
        spare_mm = self.rig.motion.lift_clearance_mm - PEG_ROOM_MM
        heights_mm = self._over_the_pegs_mm + np.linspace(max(doubt_mm - spare_mm, 0.0), 0.0, num=5)
        reached_mm = (
            height_mm
            for height_mm in heights_mm.tolist()
            if self._has_room(spot._replace(height_mm=height_mm), gap_mm)
        )
        return next(reached_mm, self._over_the_pegs_mm)

    def _over_the_rest(self) -> Spot:
        """Return a spot far enough above the resting place to be safe for an unmeasured arm."""
        above_mm = self.rig.motion.lift_clearance_mm
        return self._clear_above(rest_spot(self.rig), above_mm, self.rig.rest.grip_mm, blind=True)

    def _clear_above(
        self,
        spot: Spot,
        above_mm: float,
        gap_mm: float,
        tilt_deg: float = 0.0,
        *,
        blind: bool = False,
        doubt_mm: float = 0.0,
    ) -> Spot:
        """Return a place at least `above_mm` over a spot, and safely higher if the arm can reach.

        Safe means above the fit's uncertainty, and above `doubt_mm` in the height of what is
        there. With `blind`, or with no marks yet, it allows for a wholly unmeasured arm.
        """
        sigma_mm = self.fit.height_sigma_mm(pose_at(self.rig, spot, gap_mm, tilt_deg))
        safe_mm = max(above_mm, self._safe_sigmas * sigma_mm)
        if doubt_mm:
            safe_mm = max(safe_mm, doubt_mm + PEG_ROOM_MM)
        if blind or not self.knows_the_arm:
            safe_mm = max(safe_mm, spot.radius_mm * math.radians(UNKNOWN_DEG))
        for up_mm in np.linspace(safe_mm, above_mm, num=9).tolist():
            raised = self._with_room(spot.moved(up_mm=up_mm), gap_mm, tilt_deg)
            if self._has_room(raised, gap_mm, tilt_deg):
                break
        return raised

    def _with_room(self, spot: Spot, gap_mm: float, tilt_deg: float = 0.0) -> Spot:
        """Return the nearest spot that leaves the joints room, within half a pad in or out.

        If there is none, return `spot` itself.
        """
        most_mm = round(self.rig.gripper.ahead_mm)
        spots = (spot.moved(out_mm=mm) for mm in sorted(range(-most_mm, most_mm + 1), key=abs))
        return next((near for near in spots if self._has_room(near, gap_mm, tilt_deg)), spot)

    def _has_room(self, spot: Spot, gap_mm: float, tilt_deg: float = 0.0) -> bool:
        """Return whether every joint but the base is `SPARE_DEG` inside its range at a spot."""
        pose = pose_at(self.rig, spot, gap_mm, tilt_deg)
        return bool(joint_margins_deg(self.rig, pose)[1:].min() > SPARE_DEG)

    def _cross_to(self, spot: Spot, gap_mm: float) -> None:
        """Go to a spot, swinging the base at the higher end, which must be clear of the pegs."""
        if spot.height_mm > self.spot.height_mm:
            corner = pose_at(self.rig, spot._replace(angle_deg=self.spot.angle_deg), gap_mm)
            corner = corner.with_grip(self.gap_mm)  # The jaws are not yet clear of the peg.
        else:
            corner = self.stance.pose.with_base(spot.angle_deg)
        first = creep(self.rig, self.stance, corner)
        self._follow(first, creep(self.rig, first.end, pose_at(self.rig, spot, gap_mm)))

    def _creep_to(self, spot: Spot, tilt_deg: float = 0.0) -> None:
        """Move the grip centre gently to a spot, with the jaws as they are."""
        self._creep(pose_at(self.rig, spot, self.gap_mm, tilt_deg))

    def _creep(self, pose: Pose) -> None:
        """Move the arm gently to a pose, straight in joint space."""
        self._follow(creep(self.rig, self.stance, pose))

    def _follow(self, *segments: Segment) -> None:
        """Play planned segments one after another, and note the stance in which they end."""
        self._drive.play(self.rig, [frame for segment in segments for frame in segment.frames])
        self.stance = segments[-1].end
