"""Moves the hand about, slowly, on an arm that is only as well known as the latest fit."""

import math
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import numpy as np

from hanoi_robot.control.homing_plan import no_way_home
from hanoi_robot.drivers.driver import FRAME_S, Feedback
from hanoi_robot.errors import InputError, MachineError
from hanoi_robot.motion import Choreographer, Segment, Stance
from hanoi_robot.motion.clearance import Sweep
from hanoi_robot.motion.commands import Travel
from hanoi_robot.motion.frames import (
    directions_along,
    joint_margin,
    last_directions,
    make_frames,
    refusal,
)
from hanoi_robot.motion.homing import Homing, unfold
from hanoi_robot.planner import Arrangement, Move
from hanoi_robot.rig import Pose, Rig
from hanoi_robot.rig.calibration.fit import Fit, pose_under
from hanoi_robot.rig.calibration.reach import within_reach
from hanoi_robot.rig.kinematics import driven_deg, joint_margins_deg, pose_at, rest_spot, spot_of
from hanoi_robot.rig.mechanics import coasting_deg_s2
from hanoi_robot.rig.pose import Floats, Spot
from hanoi_robot.rig.solids import stack_top_mm, stations
from hanoi_robot.rig.tools import Power, ToolState
from hanoi_robot.workshop.calibration.direct_drive import DirectDrive, eased
from hanoi_robot.workshop.calibration.run_up import Arrival, run_ups

SPEED = 0.3
UNKNOWN_DEG = 8.0
"""How far off the links of an arm may point, all told, before its first mark."""
SAFE_SIGMAS = 4.0
"""The hand stops by itself this many sigmas of its own height above anything."""
UNSEEN_PEG_MM = 18.0
"""How much higher than its rig file says a peg may stand: by a forgotten plinth, or a disk."""
PEG_ROOM_MM = 2.0
RUN_UP_DEG = 2.0
"""The base comes at least this far in the wanted direction, to take up its play."""
SPARE_DEG = 1.0
"""What a place to wait at leaves each joint."""
PALM_ROOM_MM = 1.5
WATCH_S = 1.0
"""How long a joint that is too weak takes to show it."""
LIFTS_DEG = (12.0, 6.0)
SHORTEST_S = 0.12
ACCEL_SHARE = 0.1
"""Of a joint's acceleration limit, for a creep."""


def creep(rig: Rig, start: Stance, pose: Pose) -> Segment:
    """Return a move so gentle that the base ends on a known side of its play.

    It goes straight in joint space, so it stays in range if its ends do. Clearance is not checked.
    """
    what, turn_deg = "go there", pose.base_deg - start.pose.base_deg
    margin = joint_margin(rig, np.array([pose]), what)
    side = math.copysign(1, turn_deg) if abs(turn_deg) > 1e-6 else start.base_side
    servo_deg = abs(turn_deg + (side - start.base_side) * rig.servos["base"].play_deg / 2)
    turns_deg = np.abs(driven_deg(rig, pose) - driven_deg(rig, start.pose))
    accels = [ACCEL_SHARE * rig.joints[name].accel_deg_s2 for name in rig.arm.joint_names]
    square_s2 = max(servo_deg / coasting_deg_s2(rig, pose), *(turns_deg / accels))
    stroke_s = rig.gripper.stroke_s(rig.servos["gripper"], start.pose.grip_mm, pose.grip_mm)
    shares = eased(max(math.pi * math.sqrt(square_s2 / 2), 2 * stroke_s, SHORTEST_S))
    poses = np.array(start.pose) + shares[:, None] * np.subtract(pose, start.pose)
    sides = start.base_side + shares * (side - start.base_side)
    directions = directions_along(rig, start, poses)
    frames = make_frames(
        rig,
        poses,
        base_side=sides,
        load_g=0 * shares,
        directions=directions,
        powers=[Power.OFF] * len(poses),
        at_rest=[False] * (len(poses) - 1) + [True],
        what=what,
    )
    return Segment(frames, Stance(pose, side, directions=last_directions(directions)), margin)


class Mover:
    """A method that cannot make its move raises InputError, and leaves the hand where it is."""

    def __init__(self, drive: DirectDrive, belief: Fit, arrangement: Arrangement) -> None:
        self.arrangement, self._drive = arrangement, drive
        self._believe(belief)
        gap_mm = self.rig.rest.grip_mm
        self.stance = Stance(pose_at(self.rig, self._over_the_rest(), gap_mm))
        if self.rig.reports:  # It was taught before it moves, and need not start in the air.
            self.stance = self._motion.rest

    @property
    def rig(self) -> Rig:
        return self._motion.rig

    @property
    def spot(self) -> Spot:
        return spot_of(self.rig, self.stance.pose)

    @property
    def directions(self) -> Floats:
        """The way that each joint last turned, from -1 to 1."""
        return np.array(self.stance.directions or [0.0] * len(self.rig.arm.joint_names))

    @property
    def knows_the_arm(self) -> bool:
        """Whether its belief rests on any marks."""
        return bool(self._belief.residuals)

    def energise(self) -> None:
        """Start above the resting place: an arm that is off would press into it.

        One whose servos report starts from where it lies. If no way from there is clear, this
        raises MachineError with the torque still off.
        """
        start = Homing(self._motion.frame(self.stance), (), self.stance)
        if self.rig.reports:
            start = self._unfolding()
        self._drive.energise(self.rig, start.first)
        self._drive.play(self.rig, [start.first] * round(WATCH_S / FRAME_S) + [*start.frames])
        self.stance = start.end

    @contextmanager
    def raised_at_each_joint(self) -> Iterator[None]:
        """Turn each joint that bears weight upward, in turn, and come back after the block.

        Friction helps a weak servo to hold, so only lifting shows what it can do.
        """
        rig = self.rig
        start = self.stance.pose
        for name in rig.arm.loaded_joints:
            for turn_deg in LIFTS_DEG:
                angles_deg = driven_deg(rig, self.stance.pose)
                angles_deg[rig.arm.joint_names.index(name)] += turn_deg
                raised = Pose(*rig.arm.pose_deg(angles_deg.tolist()), start.grip_mm)
                with suppress(InputError):  # It is near the end of its range.
                    self._follow(creep(rig, self.stance, raised))
                    break
        yield
        self._follow(creep(rig, self.stance, start))

    def adopt(self, belief: Fit) -> None:
        """Take a better idea of the arm, and level the hand by it."""
        self._believe(belief)
        pose = pose_under(self.rig, self._drive.asked, self.stance.base_side, self.directions)
        self.stance = Stance(pose, self.stance.base_side, directions=self.stance.directions)
        self._creep_to(self._within_reach(self.spot, self.stance.pose.grip_mm))

    def hover(self, spot: Spot, side: int) -> None:
        """Go to a spot that is clear of everything, with the base's play taken up from one side."""
        gap_mm = self.stance.pose.grip_mm
        spot = self._within_reach(spot, gap_mm)
        self._cross_to(spot._replace(angle_deg=spot.angle_deg - side * RUN_UP_DEG), gap_mm)
        self._creep_to(spot)

    def approach(self, peg: str, mark: Spot, above_mm: float, gap_mm: float, side: int) -> None:
        """Come to at least `above_mm` over a mark on a peg, from one side and from above.

        It stops higher while the arm or the peg is little known. The rest is for a person who
        can see.
        """
        stop = self._clear_of(mark, above_mm, gap_mm, doubt_mm=self._peg_doubt_mm(peg))
        over = stop._replace(height_mm=max(self._crossing_mm(stop, gap_mm), stop.height_mm + 1))
        over = self._within_reach(over, gap_mm)
        self._cross_to(over._replace(angle_deg=mark.angle_deg - side * RUN_UP_DEG), gap_mm)
        self._creep_to(over)
        self._creep_to(stop)

    def nudge(
        self, arrival: Arrival, across_mm: float, out_mm: float, up_mm: float, nose_mm: float
    ) -> None:
        """Move a little, and end with every joint's play and friction taken up as in work."""
        now = self.spot
        angle_deg = now.angle_deg + math.degrees(across_mm / now.radius_mm)
        spot = Spot(angle_deg, now.radius_mm + out_mm, now.height_mm + up_mm)
        tilt_deg = self.rig.arm.tilt_deg(self.stance.pose) + math.degrees(
            nose_mm / self.rig.arm.hand_mm
        )
        pose = pose_at(self.rig, spot, self.stance.pose.grip_mm, tilt_deg)
        joint_margin(self.rig, np.array([pose]), "go there")
        self._spare_the_palm(self.stance.pose, pose)
        for run_up in run_ups(self.rig, self.stance, pose, arrival):
            with suppress(InputError):
                joint_margin(self.rig, np.array([run_up]), "back off")
                self._spare_the_palm(pose, run_up)
                backing_off = creep(self.rig, self.stance, run_up)
                arriving = creep(self.rig, backing_off.end, pose)
                break
        else:
            return self._follow(creep(self.rig, self.stance, pose))
        return self._follow(backing_off, arriving)

    def lift_off(self) -> None:
        """Rise clear of the pegs. An unknown arm may believe itself inside one, so it rises far."""
        pose, spot = self.stance.pose, self.spot
        above_mm = max(self._crossing_mm(spot, pose.grip_mm) - spot.height_mm, 0.0)
        tilt_deg = self.rig.arm.tilt_deg(pose)
        self._creep_to(self._clear_of(spot, above_mm, pose.grip_mm, tilt_deg), tilt_deg)

    def make(self, move: Move) -> None:
        """Move a disk, and lift the hand out of the way."""
        plan = self._motion.move(self.stance, self.arrangement, move)
        self._follow(plan.reach, plan.grip, plan.carry)
        self.arrangement = self.arrangement.after(move)
        wider = self.stance.pose.with_grip(self.stance.open_to_mm)
        over = spot_of(self.rig, wider)._replace(height_mm=self._over_the_pegs_mm)
        command = Travel("a place over the pegs", over, ToolState(wider.grip_mm))
        self._follow(self._motion.travel(self.stance, self.arrangement, command))

    def go_home(self) -> bool:
        """Lie down at rest, or wait above it if the arm is too little known. Say if it lies."""
        self.lift_off()
        self._creep_to(self._within_reach(self.spot, self.stance.pose.grip_mm))
        if self.knows_the_arm:
            if self._belief.outliers or self._unseen_pegs:  # Parking passes close over the pegs.
                beside = self.stance.pose.with_base(self.rig.rest.angle_deg)
                self._follow(creep(self.rig, self.stance, beside))
            self._follow(self._motion.park(self.stance, self.arrangement))
        else:
            self._cross_to(self._over_the_rest(), self.rig.rest.grip_mm)
        return self.knows_the_arm

    def _unfolding(self) -> Homing:
        positions = self._drive.positions()
        servos = self.rig.servos.items()
        angles_deg = tuple(servo.encoding.angle_deg(positions[name]) for name, servo in servos)
        feedback = Feedback(angles_deg, setups=tuple(self._drive.setups().values()))
        try:
            return unfold(self._motion, feedback, self.arrangement)
        except InputError as why:
            raise MachineError(no_way_home(self.rig, why, held_up=False).message) from None

    def _spare_the_palm(self, start: Pose, end: Pose) -> None:
        """Refuse to bring the palm up to anything. A person who watches the pads would not see."""
        before, after = (
            Sweep(self.rig, np.array([pose] * 2), only="hand").least_clearance(self.arrangement)
            for pose in (start, end)
        )
        if self.knows_the_arm and after.distance_mm < min(PALM_ROOM_MM, before.distance_mm):
            raise refusal("go there", f"its palm would come up against {after.obstacle}")

    def _believe(self, belief: Fit) -> None:
        self._belief, self._motion = belief, Choreographer(within_reach(belief.rig), SPEED)

    @property
    def _over_the_pegs_mm(self) -> float:
        rig = self.rig
        tops_mm = [
            max(peg.tip_mm, stack_top_mm(rig, self.arrangement, name))
            for name, peg in stations(rig).items()
        ]
        return (
            max(tops_mm)
            + rig.disks.cone_height_mm
            + rig.motion.lift_clearance_mm
            + rig.grip_height_mm
        )

    @property
    def _unseen_pegs(self) -> set[str]:
        return set(self.rig.pegs.names) - {miss.mark.peg for miss in self._belief.residuals}

    def _peg_doubt_mm(self, peg: str) -> float:
        """Return how much higher than believed a peg may be, by what its own marks have shown."""
        misses_mm = [miss.distance_mm for miss in self._belief.residuals if miss.mark.peg == peg]
        return max(misses_mm, default=UNSEEN_PEG_MM)

    def _crossing_mm(self, spot: Spot, gap_mm: float) -> float:
        """Return the height at which to pass over pegs that may not be as believed."""
        doubt_mm = max(map(self._peg_doubt_mm, self.rig.pegs.names))
        spare_mm = self.rig.motion.lift_clearance_mm - PEG_ROOM_MM
        for more_mm in np.linspace(max(doubt_mm - spare_mm, 0.0), 0.0, 5).tolist():
            height_mm: float = self._over_the_pegs_mm + more_mm
            if self._has_room(spot._replace(height_mm=height_mm), gap_mm, 0.0):
                return height_mm
        return self._over_the_pegs_mm

    def _over_the_rest(self) -> Spot:
        rest, rig = rest_spot(self.rig), self.rig
        return self._clear_of(rest, rig.motion.lift_clearance_mm, rig.rest.grip_mm, blind=True)

    def _clear_of(
        self,
        spot: Spot,
        above_mm: float,
        gap_mm: float,
        tilt_deg: float = 0.0,
        *,
        blind: bool = False,
        doubt_mm: float = 0.0,
    ) -> Spot:
        """Return a place `above_mm` over a spot, and higher by the belief's doubt if it reaches."""
        pose = pose_at(self.rig, spot, gap_mm, tilt_deg)
        safe_mm = above_mm
        if not self.rig.reports:  # The doubt is about where commands lead, which encoders show.
            safe_mm = max(above_mm, SAFE_SIGMAS * self._belief.height_sigma_mm(pose))
        if doubt_mm:
            safe_mm = max(safe_mm, doubt_mm + PEG_ROOM_MM)
        if blind or not self.knows_the_arm:
            safe_mm = max(safe_mm, spot.radius_mm * math.radians(UNKNOWN_DEG))
        for up_mm in np.linspace(safe_mm, above_mm, 9).tolist():
            raised = spot._replace(height_mm=spot.height_mm + up_mm)
            raised = self._within_reach(raised, gap_mm, tilt_deg)
            if self._has_room(raised, gap_mm, tilt_deg):
                break
        return raised

    def _within_reach(self, spot: Spot, gap_mm: float, tilt_deg: float = 0.0) -> Spot:
        """Return the nearest spot that leaves the joints room, within half a pad in or out."""
        most_mm = round(self.rig.gripper.ahead_mm)
        shifts_mm = sorted(range(-most_mm, most_mm + 1), key=abs)
        spots = (spot._replace(radius_mm=spot.radius_mm + shift_mm) for shift_mm in shifts_mm)
        return next((near for near in spots if self._has_room(near, gap_mm, tilt_deg)), spot)

    def _has_room(self, spot: Spot, gap_mm: float, tilt_deg: float) -> bool:
        pose = pose_at(self.rig, spot, gap_mm, tilt_deg)
        return bool(joint_margins_deg(self.rig, pose)[1:].min() > SPARE_DEG)

    def _cross_to(self, spot: Spot, gap_mm: float) -> None:
        """Go up, across and down. One of the two ends must be over the pegs."""
        now = self.spot
        if spot.height_mm > now.height_mm:
            corner = pose_at(self.rig, spot._replace(angle_deg=now.angle_deg), gap_mm)
            corner = corner.with_grip(self.stance.pose.grip_mm)  # Not yet clear of the peg.
        else:
            corner = self.stance.pose.with_base(spot.angle_deg)
        first = creep(self.rig, self.stance, corner)
        self._follow(first, creep(self.rig, first.end, pose_at(self.rig, spot, gap_mm)))

    def _creep_to(self, spot: Spot, tilt_deg: float = 0.0) -> None:
        pose = pose_at(self.rig, spot, self.stance.pose.grip_mm, tilt_deg)
        self._follow(creep(self.rig, self.stance, pose))

    def _follow(self, *stretches: Segment) -> None:
        self._drive.play(self.rig, [frame for stretch in stretches for frame in stretch.frames])
        self.stance = stretches[-1].end
