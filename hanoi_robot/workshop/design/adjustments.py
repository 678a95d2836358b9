"""The small changes that a search tries on a rig. Each returns None where it cannot be made."""

from functools import partial
from itertools import chain

from hanoi_robot.rig import Rig
from hanoi_robot.workshop.design.placement import PuzzleSite, place_puzzle, site_of
from hanoi_robot.workshop.guides import workshop_guide
from hanoi_robot.workshop.guides.guide import Adjustment

MISPLACED_MM = 4.0
"""Two plinths that are placed by a paper template may be this much nearer together than planned."""


def for_reliability(room: float, reshapes: list[Adjustment]) -> list[Adjustment]:
    """Return the adjustments that may make a rig more reliable, the least troublesome first.

    `reshapes` change the puzzle itself. `room` is the share of the margins that a layout keeps.
    """
    return [
        partial(_change_setting, "grip_height_mm", by_mm=1),
        partial(_change_setting, "grip_height_mm", by_mm=-1),
        *(partial(_reshape_puzzle, reshape, room) for reshape in reshapes),
        partial(_change_setting, "jaw_clearance_mm", by_mm=2),
        partial(_change_setting, "jaw_clearance_mm", by_mm=-2),
        partial(_change_setting, "lift_clearance_mm", by_mm=4),
        partial(_change_setting, "set_down_mm", by_mm=2),
        partial(_change_setting, "squeeze_mm", by_mm=2),
        lambda rig: workshop_guide(rig).with_lower_release(),
        partial(_move_puzzle, room, apart_mm=10),
        partial(_move_puzzle, room, out_mm=-15),
        partial(_move_puzzle, room, out_mm=15),
        partial(_move_puzzle, room, up_mm=15),
        partial(_move_puzzle, room, up_mm=-15),
    ]


def for_speed(room: float, reshapes: list[Adjustment]) -> list[Adjustment]:
    """Return the adjustments that may make a move quicker: tighter margins, and other places.

    `reshapes` change the puzzle itself. `room` is the share of the margins that a layout keeps.
    """
    return [
        *chain(*tightenings(room, reshapes)),
        partial(_move_puzzle, room, out_mm=-5),
        partial(_move_puzzle, room, out_mm=20),
        partial(_move_puzzle, room, up_mm=10),
        partial(_move_puzzle, room, up_mm=-20),
        partial(_change_setting, "jaw_clearance_mm", by_mm=-1),
        partial(_move_puzzle, room, apart_mm=-3),  # Narrower jaws may have made room for this.
    ]


def tightenings(room: float, reshapes: list[Adjustment]) -> list[list[Adjustment]]:
    """Return the adjustments that are sure to shorten a move, in groups, the most rewarding first.

    `reshapes` change the puzzle itself. `room` is the share of the margins that a layout keeps.
    """
    return [
        [
            partial(_change_setting, "lift_clearance_mm", by_mm=-2),
            partial(_move_puzzle, room, apart_mm=-3),
        ],
        [partial(_reshape_puzzle, reshape, room) for reshape in reshapes],
    ]


def _change_setting(key: str, rig: Rig, *, by_mm: float) -> Rig | None:
    """Return the rig with one motion setting changed, or None if that leaves its useful range."""
    least_mm, most_mm = {
        "grip_height_mm": (2, 100),
        "lift_clearance_mm": (workshop_guide(rig).least_lift_mm, 30),
        "jaw_clearance_mm": (_least_jaw_clearance_mm(rig), 20),
        "squeeze_mm": (4, 10),
        "set_down_mm": (2, 8),
    }[key]
    value_mm = getattr(rig.motion, key) + by_mm
    if not least_mm <= value_mm <= most_mm:
        return None
    return rig.but(motion=rig.motion.but(**{key: value_mm}))


def _least_jaw_clearance_mm(rig: Rig) -> float:
    """Return how near a disk the open jaws may come down.

    A disk wanders by its play. And the jaws must forgive as large an error as a landing does.
    """
    return max(4, rig.guide.play_mm + 3, rig.guide.capture_mm)


def _move_puzzle(
    room: float, rig: Rig, *, out_mm: float = 0, up_mm: float = 0, apart_mm: float = 0
) -> Rig | None:
    """Return the rig with its pegs further out, higher or further apart, or None if no fit.

    `room`, from 0 to 1, is the share of the full safety margins that must be left.
    """
    now = site_of(rig)
    # The pegs' angles are rounded up. Without the 1 mm less, every move would part them a little.
    site = PuzzleSite(now.radius_mm + out_mm, now.floor_mm + up_mm, now.spacing_mm + apart_mm - 1)
    if apart_mm < 0 and site.spacing_mm + 1 < _closest_spacing_mm(rig):
        return None
    moved = place_puzzle(rig, site, room)
    return moved if moved and moved.pegs != rig.pegs else None


def _closest_spacing_mm(rig: Rig) -> float:
    """Return the least distance between pegs that leaves room between stacks, and for the tool.

    Calibration finds where the plinths were really screwed down, and the tool must fit there too.
    """
    widest_mm = rig.disks.diameters_mm[-1]
    tool_mm = rig.gripper.aside_mm(rig.grasp(rig.disks.count).open.gap_mm)
    between_stacks_mm = max(2 * rig.guide.play_mm, 6) + 1
    return max(widest_mm + between_stacks_mm, tool_mm + widest_mm / 2 + MISPLACED_MM)


def _reshape_puzzle(reshape: Adjustment, room: float, rig: Rig) -> Rig | None:
    """Change the puzzle's shape, and place it again where it stood. Return None on failure.

    The gap between two stacks stays as it was.
    `room`, from 0 to 1, is the share of the full safety margins that must be left.
    """
    reshaped = reshape(rig)
    if reshaped is None:
        return None
    site = site_of(rig)
    wider_mm = reshaped.disks.diameters_mm[-1] - rig.disks.diameters_mm[-1]
    site = site._replace(spacing_mm=site.spacing_mm + wider_mm)
    # A thinner disk is gripped lower, which a higher plinth can make up for.
    raised = site._replace(floor_mm=site.floor_mm + 1)
    return place_puzzle(reshaped, site, room) or place_puzzle(reshaped, raised, room)
