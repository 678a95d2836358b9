"""The search for a rig that works: `design` starts it from an arm, and `check` from a whole rig."""

import math
from collections.abc import Callable
from typing import NamedTuple

from hanoi_robot.errors import InputError, MachineError
from hanoi_robot.planner.formats import counted
from hanoi_robot.rig import Rig
from hanoi_robot.workshop.check.report import CheckReport
from hanoi_robot.workshop.design.bare_arm import read_bare_arm
from hanoi_robot.workshop.design.designer import Designer
from hanoi_robot.workshop.design.remedies import Remedy, failure_cause, find_remedy
from hanoi_robot.workshop.design.rig_toml import designed_text, key_edits, with_changes
from hanoi_robot.workshop.design.search import timed_tower_s
from hanoi_robot.workshop.guides.kinds import PuzzleKind as PuzzleKind
from hanoi_robot.workshop.tools import workshop_tool

USUAL_DISKS = 5
FEWEST_DISKS = 3
MOST_DISKS = 8
EFFORT = 900
"""The search may use this many simulated runs for each number of disks."""
SKETCH_EFFORT = 160
"""The same for the estimate of what the other kind of puzzle would give."""


class Design(NamedTuple):
    """A designed rig, with the text of its file and the result of its check."""

    text: str
    rig: Rig
    report: CheckReport
    kept: Rig | None
    """The rig that it was designed from, if that rig's puzzle was kept."""
    puzzle: PuzzleKind | None = None
    """The kind of its puzzle, if that is a new one."""


class OtherPuzzle(NamedTuple):
    """An estimate of what a design would give with the other kind of puzzle."""

    puzzle: PuzzleKind
    disks: int
    seconds_per_move: float

    def __str__(self) -> str:
        """Say it in a sentence."""
        puzzle = self.puzzle.describe(counted(self.disks, "disk"))
        return f"{puzzle} would take about {self.seconds_per_move:.1f} s a move."


class Offer(NamedTuple):
    """A design that works once the owner has made a change."""

    action: str
    """What the owner must do, as an order: "drill the holes to 9 mm"."""
    edits: list[str]
    """The rig file's keys that record the change, as `table.key = value`."""
    design: Design


class NoDesignError(MachineError):
    """No design works for the arm as it is. `offer` is one that works after a change, if any."""

    def __init__(self, cause: str, offer: Offer | None) -> None:
        """Word the error. `cause` follows "because"."""
        self.offer = offer
        self.finding = f"No design works, because {cause}."
        """The cause and any remedy, for somebody who has no rig file to edit."""
        if offer:
            disks = counted(offer.design.rig.disks.count, "disk")
            self.finding += f" If you can {offer.action}, the arm can move {disks}."
            next_step = f"Then set {', '.join(offer.edits)}, and design again."
        else:
            self.finding += " No one change to a joint, a servo, a length or the tool fixes that."
            next_step = "Check the file's figures against the arm, and design again."
        super().__init__(f"{self.finding} {next_step}")


def design_for(
    text: str,
    source: str,
    *,
    disks: int | None = None,
    keep_puzzle: bool = False,
    puzzle: PuzzleKind | None = None,
    on_step: Callable[[str], None] = lambda _: None,
) -> Design:
    """Design a puzzle, its place and the motion settings for the arm in a rig file's text.

    `source` names the file in messages. Without `disks`, use as many as work, and without `puzzle`
    the tool's usual kind. If nothing works, raise NoDesignError, which names a change to the arm or
    its puzzle that was seen to help.
    """
    if keep_puzzle and puzzle:
        raise InputError(
            "--puzzle chooses a new puzzle, and --keep-puzzle keeps your own. Give only one."
        )
    arm = read_bare_arm(text, source, keep_puzzle=keep_puzzle)
    if puzzle and puzzle not in puzzle_kinds(arm):
        raise InputError(
            f"The {arm.gripper.kind} tool of {source} takes a disk by its middle, where a peg "
            f"would be. Give --puzzle {puzzle_kinds(arm)[0]}, or leave that out."
        )
    if not keep_puzzle:
        puzzle = puzzle or puzzle_kinds(arm)[0]
    most = min(arm.disks.count, MOST_DISKS) if keep_puzzle else USUAL_DISKS
    wanted = disks or most
    if keep_puzzle and wanted > most:
        raise InputError(f"{source} has {most} disks. Give --disks {most} or fewer.")
    counts = _counts_to_try(wanted)
    designer = Designer(keep_puzzle=keep_puzzle, effort=EFFORT, on_step=on_step, puzzle=puzzle)
    found = designer.design(arm, counts)
    if found is None:
        remedy = find_remedy(arm, counts, designer)
        if remedy is None:
            raise NoDesignError(failure_cause(arm, counts, designer), None)
        raise NoDesignError(remedy.cause, _offer(text, arm, remedy, puzzle))
    rig, report = found
    if disks and rig.disks.count < disks:
        raise MachineError(
            f"This arm cannot move {disks} disks reliably, but it can move {rig.disks.count}. "
            f"Design again with --disks {rig.disks.count}."
        )
    return Design(designed_text(text, arm, rig), rig, report, arm if keep_puzzle else None, puzzle)


def puzzle_kinds(rig: Rig) -> tuple[PuzzleKind, ...]:
    """Return the kinds of new puzzle that a rig's tool can take, its usual one first."""
    return workshop_tool(rig).puzzle_kinds


def other_puzzle(
    design: Design, on_step: Callable[[str], None] = lambda _: None
) -> OtherPuzzle | None:
    """Estimate, by a short search, what the design's arm would do with the other kind of puzzle.

    Return None if the design kept a puzzle, or if no other kind suits the tool and the arm.
    """
    others = [kind for kind in puzzle_kinds(design.rig) if kind is not design.puzzle]
    if design.puzzle is None or not others:
        return None
    arm = read_bare_arm(design.text, "the design", keep_puzzle=False)
    designer = Designer(keep_puzzle=False, effort=SKETCH_EFFORT, on_step=on_step, puzzle=others[0])
    rig = designer.sketch(arm, _counts_to_try(design.rig.disks.count))
    seconds = timed_tower_s(rig) if rig else math.inf
    if rig is None or seconds == math.inf:
        return None
    return OtherPuzzle(others[0], rig.disks.count, seconds)


def _counts_to_try(wanted: int) -> range:
    """Return the numbers of disks to design for, from the one that is wanted downward."""
    return range(wanted, min(wanted, FEWEST_DISKS) - 1, -1)


def _offer(text: str, arm: Rig, remedy: Remedy, puzzle: PuzzleKind | None) -> Offer:
    """Return a remedy's design with the text of its file. `text` describes `arm`, unchanged.

    `puzzle` is None if the arm's own was kept.
    """
    changed_text = with_changes(text, arm, remedy.changed)
    design = Design(
        designed_text(changed_text, remedy.changed, remedy.designed),
        remedy.designed,
        remedy.report,
        None if puzzle else remedy.changed,
        puzzle,
    )
    return Offer(remedy.action, key_edits(arm, remedy.changed), design)
