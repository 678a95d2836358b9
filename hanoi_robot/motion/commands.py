"""A move as four pick-and-place commands: reach for the disk, grip it, carry it, let it go.

Jaws centre a disk sideways but not lengthways, so a small error adds up from move to move. A peg or
a nesting cone bounds that creep. With neither, the disks need straightening after each solve.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from hanoi_robot.drivers.driver import Gate
from hanoi_robot.motion.timing import Limits
from hanoi_robot.planner import Arrangement, Move
from hanoi_robot.rig import Pose, Rig
from hanoi_robot.rig.calibration.reach import steady_loads_nm
from hanoi_robot.rig.kinematics import inverse
from hanoi_robot.rig.pose import Spot
from hanoi_robot.rig.puzzle import MOST_OUT_MM
from hanoi_robot.rig.shapes import Station
from hanoi_robot.rig.solids import stack_top_mm, stations
from hanoi_robot.rig.tools import ToolState

BIAS_PLAY_SHARE = 0.08
LADEN_BIAS_PLAY_SHARE = 0.23
"""The outward bias as a share of a disk's play on its peg. Both were found in physics."""
LADEN_STALL_SHARE = 0.5
"""A shoulder that holds more of its stall torque than this bows the hand in three times as far."""
MOST_BIAS_MM = 1.4
FINEST_GATE_MM = 1.5
"""About three steps of an encoder, at the hand. A joint that sticks is not placed more finely."""


@dataclass(frozen=True)
class Travel:
    """Go straight up, across, and straight down to a spot."""

    place: str
    """The destination, as a message names it."""
    spot: Spot
    tool: ToolState
    """What the tool is told by the time that the hand arrives."""
    disk: int | None = None
    """The disk that is carried."""
    centred_at_mm: float | None = None
    """The gap at which the grip centre is to be on the spot, if not the gap on arrival."""
    gate: Gate | None = None
    """If given, the hand stops overhead, and comes down once it is measured to be there."""
    over_mm: float = 0.0
    """The least height at which the hand crosses. It goes higher if something is in its way."""
    stacks_unknown: bool = False
    """Whether a person may have made any stack taller than it is believed to be."""

    def __str__(self) -> str:
        """Describe it in words that complete "The arm cannot ..."."""
        where = f"{self.place}, {self.spot.height_mm:.0f} mm up"
        if self.disk:
            return f"carry disk {self.disk} to {where}"
        if self.tool.gap_mm:
            return f"reach to {where}, jaws {self.tool.gap_mm:.0f} mm apart"
        return f"reach to {where}"


@dataclass(frozen=True)
class Grip:
    """Finish the descent gently, while the tool takes hold of a disk."""

    disk: int
    tool: ToolState
    sink_mm: float
    gate: Gate | None = None

    def __str__(self) -> str:
        """Describe it in words that complete "The arm cannot ..."."""
        return f"sink {self.sink_mm:.0f} mm to grip disk {self.disk}"


@dataclass(frozen=True)
class LetGo:
    """Release a disk, which then drops by `fall_mm`."""

    disk: int
    tool: ToolState
    """Jaws open wide enough to miss the disk wherever it settles, so that the hand may leave."""
    fall_mm: float

    def __str__(self) -> str:
        """Describe it in words that complete "The arm cannot ..."."""
        return f"let disk {self.disk} drop {self.fall_mm:.0f} mm"


class PickAndPlace(NamedTuple):
    """The commands of one move, in order."""

    reach: Travel
    grip: Grip
    carry: Travel
    release: LetGo


def pick_and_place(
    rig: Rig,
    arrangement: Arrangement,
    move: Move,
    overshoot_mm: float,
    stack_unconfirmed: bool = False,
) -> PickAndPlace:
    """Return the commands for a legal move.

    Both descents stop `overshoot_mm` short, so that the hand dips to where it is wanted. With
    `stack_unconfirmed`, the reach keeps clear of any disk that a person could have put on any peg.
    """
    settings = rig.motion
    source = stations(rig)[move.source]
    target = stations(rig)[move.target]
    grasp = rig.grasp(move.disk)

    def holding(peg: Station, underside_mm: float) -> Spot:
        """Return the grip centre's place, for the disk to be on a peg's axis at a height."""
        spot = Spot.at(peg.x_mm, peg.y_mm, underside_mm + rig.grip_height_mm)
        return spot.moved(out_mm=rig.grip_depth_mm(move.disk))

    reaching = grasp.open
    above_mm = overshoot_mm
    if stack_unconfirmed:
        elsewhere = arrangement.disks - len(arrangement.stack(move.source))
        widest = rig.grasp(elsewhere + 1)  # A wider disk could not be on top of this stack.
        reaching = reaching._replace(gap_mm=max(reaching.gap_mm, widest.loose.gap_mm))
        above_mm += rig.gripper.standoff_mm(elsewhere * rig.disks.thickness_mm)
    lies_mm = stack_top_mm(rig, arrangement, move.source) - rig.disks.thickness_mm
    pick = holding(source, lies_mm + above_mm)

    lands_mm = stack_top_mm(rig, arrangement, move.target)
    let_go_mm = rig.guide.release_height_mm(target, lands_mm, settings, overshoot_mm)
    place = holding(target, let_go_mm).moved(out_mm=settings.let_go_out_mm + outward_bias_mm(rig))

    capture_mm = rig.guide.capture_mm
    reach_gate = _gate(rig, max(settings.jaw_clearance_mm, capture_mm), settings.lift_clearance_mm)
    grip_gate = _gate(rig, capture_mm, rig.disks.thickness_mm / 3)
    carry_gate = _gate(rig, capture_mm, settings.lift_clearance_mm)
    return PickAndPlace(
        Travel(
            f"peg {source.name}",
            pick,
            reaching,
            centred_at_mm=grasp.holding_mm,
            gate=reach_gate,
            stacks_unknown=stack_unconfirmed,
        ),
        Grip(move.disk, grasp.closed, above_mm + rig.gripper.press_mm, grip_gate),
        Travel(f"peg {target.name}", place, grasp.closed, move.disk, grasp.holding_mm, carry_gate),
        LetGo(move.disk, grasp.loose, let_go_mm - lands_mm),
    )


def outward_bias_mm(rig: Rig) -> float:
    """Return how far out an arm with friction lets each disk go, so that none creeps inward.

    A disk creeps a little with every move, until its peg stops it. As a lift begins, the shoulder
    is the last joint to break free, and the hand bows inward. That frees a disk which has crept
    outward, but can wedge one which has crept inward.
    """
    if not rig.has_friction:
        return 0.0
    lifting = rig.arm.lift_joint
    if steady_loads_nm(rig)[lifting] > LADEN_STALL_SHARE * rig.servos[lifting].joint_stall_nm:
        return min(LADEN_BIAS_PLAY_SHARE * rig.guide.play_mm, MOST_BIAS_MM)
    return min(BIAS_PLAY_SHARE * rig.guide.play_mm, MOST_OUT_MM)


def _gate(rig: Rig, level_room_mm: float, upright_room_mm: float) -> Gate | None:
    """Return how near its place the hand must be measured to be, or None in open loop.

    The gate takes half of the room that the puzzle gives. The other half is for errors that no
    encoder sees, such as the calibration's.
    """
    if not rig.closed_loop:
        return None
    return Gate(max(level_room_mm / 2, FINEST_GATE_MM), max(upright_room_mm / 2, FINEST_GATE_MM))


def overshoot_mm(limits: Limits, speed: float) -> float:
    """Return how far the hand dips below the end of a descent, as its servos give to brake it.

    This is the dip at the lowest disk, under the hardest braking that the limits allow.
    """
    rig = limits.rig
    peg = next(iter(stations(rig).values()))
    low = Spot.at(peg.x_mm, peg.y_mm, peg.floor_mm + rig.grip_height_mm)
    poses = inverse(rig, [low, low.moved(up_mm=1)], rig.gripper.neutral_mm)
    pose = Pose(*poses[0])

    seconds2_per_mm = np.abs(np.diff(limits.angles(poses), axis=0) / limits.accel_deg_s2).max()
    braking_mm_s2 = speed**2 / seconds2_per_mm
    rad_per_mm = np.radians(np.diff(rig.arm.driven_deg(poses), axis=0)[0])
    _, *torques_nm = rig.arm.inertia_kg_m2(pose, 0.0) @ rad_per_mm * braking_mm_s2
    sags_deg_per_nm = [rig.servos[name].sag_deg_per_nm for name in rig.arm.loaded_joints]
    give_rad = np.radians(np.multiply(torques_nm, sags_deg_per_nm))
    dip_mm = float(np.nan_to_num(give_rad @ rig.arm.levers_mm(pose)))
    return min(max(round(dip_mm, 1), 0.0), rig.disks.thickness_mm / 2)
