"""A bought puzzle, as a ruler describes it: three pegs in a row on one board."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from hanoi_robot.errors import InputError
from hanoi_robot.rig import Rig
from hanoi_robot.rig.guides import guide_for
from hanoi_robot.rig.loading import parse_rig
from hanoi_robot.rig.puzzle import Board, Disks, Pegs, Place
from hanoi_robot.workshop.design import FEWEST_DISKS
from hanoi_robot.workshop.design.placement import site_of
from hanoi_robot.workshop.design.rig_toml import with_tables, without_puzzle_in_title
from hanoi_robot.workshop.measuring.lengths import Dimension, millimetres, several_millimetres

MOST_OWNED_DISKS = 64
LONGEST_MM = 1000.0

DIAMETERS = Dimension("diameters_mm", "Disks", "the diameter of each, with spaces between", 45)
PUZZLE_DIMENSIONS = (
    DIAMETERS,
    Dimension("thickness_mm", "Disk thickness", "of one disk", 9),
    Dimension("hole_mm", "Hole", "across the hole in a disk", 10),
    Dimension("peg_mm", "Peg diameter", "across a peg", 8),
    Dimension("peg_height_mm", "Peg height", "from the top of the board to the top of a peg", 80),
    Dimension("spacing_mm", "Peg spacing", "from the middle of one peg to the next", 80),
    Dimension("board_length_mm", "Board length", "along the row of pegs", 240),
    Dimension("board_width_mm", "Board width", "from front to back", 80),
    Dimension("board_thickness_mm", "Board thickness", "from the table to its top", 12),
)
"""In the order of asking. The keys are the fields of `BoughtPuzzle`."""

PUZZLE_DRAWING = r"""
           |<-- (6) -->|
          _            _            _  ___
    (4)->| |<-        | |          | |  ^
       [=====]        | |          | | (5)         .-----.
      [=======] (2)   | |          | |  |         (  (3)  )  a disk,
   __[=========]______|_|__________|_|__v__        '-----'   from above
  |  |<- (1) ->|                           | (9)
  |________________________________________|
  |<----------------- (7) ---------------->|   (8) is from front to back.
"""
"""A front view in ASCII, with `PUZZLE_DIMENSIONS` numbered."""


class BoughtPuzzle(NamedTuple):
    """The measurements of a puzzle. `read_measurement` checks each."""

    diameters_mm: tuple[float, ...]
    thickness_mm: float
    hole_mm: float
    peg_mm: float
    peg_height_mm: float
    spacing_mm: float
    board_length_mm: float
    board_width_mm: float
    board_thickness_mm: float

    def tables(self, rig: Rig) -> tuple[Disks, Pegs]:
        """Return the puzzle's tables, for where a rig's own stands. A design then places it.

        Its pegs are taken to be flat. A rounded top guides a disk no better.
        """
        disks = Disks(
            diameters_mm=self.diameters_mm, thickness_mm=self.thickness_mm, hole_mm=self.hole_mm
        )
        ahead_mm = site_of(rig).radius_mm
        pegs = Pegs(
            diameter_mm=self.peg_mm,
            height_mm=self.peg_height_mm,
            plinth_width_mm=self.board_width_mm,
            plinth_height_mm=self.board_thickness_mm,
            board=Board(length_mm=self.board_length_mm, thickness_mm=self.board_thickness_mm),
            at={
                name: Place(x_mm=ahead_mm, y_mm=side * self.spacing_mm)
                for name, side in zip("ABC", (-1, 0, 1), strict=True)
            },
        )
        return disks, pegs


_SMALL_PUZZLE = BoughtPuzzle((12.0, 14.0, 16.0), 8.0, 6.0, 4.0, 40.0, 50.0, 150.0, 50.0, 10.0)


def takes_bought_puzzles(rig: Rig) -> bool:
    """Say whether a rig's tool can take disks off pegs at all. A magnet, for one, cannot."""
    return not any(rig.gripper.misfits(guide_for(*_SMALL_PUZZLE.tables(rig)), None))


def with_puzzle(text: str, puzzle: BoughtPuzzle) -> str:
    """Return a rig file's text with this puzzle in place of its own, ready to be designed round."""
    disks, pegs = puzzle.tables(parse_rig(text, "the arm", feasible=False))
    return with_tables(without_puzzle_in_title(text), {"disks": disks, "pegs": pegs})


def read_measurement(
    dimension: Dimension, typed: str, earlier: Mapping[str, Any]
) -> float | tuple[float, ...]:
    """Return a typed measurement in mm: for the disks' diameters a tuple, from the smallest up.

    `earlier` has the measurements that come before it, by key, as far as they are known. Raise
    InputError if it is no length, or if it contradicts them.
    """
    lengths_mm = several_millimetres(typed) if dimension is DIAMETERS else [millimetres(typed)]
    if not all(0 < length_mm <= LONGEST_MM for length_mm in lengths_mm):
        raise InputError(f"Give more than 0, and at most {LONGEST_MM:g} mm.")
    if dimension is DIAMETERS:
        return _checked_diameters(lengths_mm)
    if problem := next(_contradictions(dimension.key, lengths_mm[0], earlier), None):
        raise InputError(problem)
    return lengths_mm[0]


def measurement_doubt(dimension: Dimension, measured: float | tuple[float, ...]) -> str | None:
    """Return why what `read_measurement` gave is probably in the wrong unit, or None."""
    lengths_mm = measured if isinstance(measured, tuple) else (measured,)
    return next(filter(None, map(dimension.doubt, lengths_mm)), None)


def _checked_diameters(diameters_mm: list[float]) -> tuple[float, ...]:
    """Return the diameters from the smallest up, or raise InputError if they make no tower."""
    if not FEWEST_DISKS <= len(diameters_mm) <= MOST_OWNED_DISKS:
        raise InputError(
            f"Give the diameter of every disk, such as 25 30 35 40: from {FEWEST_DISKS} to "
            f"{MOST_OWNED_DISKS} of them."
        )
    if len(set(diameters_mm)) < len(diameters_mm):
        raise InputError("Two of those are the same. Each disk of a tower has its own size.")
    return tuple(sorted(diameters_mm))


def _contradictions(key: str, length_mm: float, earlier: Mapping[str, Any]) -> Iterator[str]:
    """Yield a sentence if no puzzle could have this measurement as well as the earlier ones."""
    match key, earlier:
        case "hole_mm", {"diameters_mm": (smallest_mm, *_)} if length_mm >= smallest_mm:
            yield f"A hole must be narrower than the smallest disk, of {smallest_mm:g} mm."
        case "peg_mm", {"hole_mm": hole_mm} if length_mm >= hole_mm:
            yield (
                f"A peg must be thinner than the holes, of {hole_mm:g} mm. Measure both to half a "
                "millimetre."
            )
        case "peg_height_mm", {"thickness_mm": disk_mm} if length_mm < FEWEST_DISKS * disk_mm:
            yield f"A peg must hold at least {FEWEST_DISKS} disks, each {disk_mm:g} mm thick."
        case "spacing_mm", {"diameters_mm": (*_, second_mm, _)} if length_mm <= second_mm:
            yield (
                "The two largest disks would not fit side by side. Measure from the middle of one "
                "peg to the middle of the next."
            )
        case "board_length_mm", {"spacing_mm": spacing_mm} if length_mm <= 2 * spacing_mm:
            yield f"The board must be longer than its row of pegs, of {2 * spacing_mm:g} mm."
        case "board_width_mm", {"peg_mm": peg_mm} if length_mm <= peg_mm:
            yield f"The board must be wider than a peg, of {peg_mm:g} mm."
