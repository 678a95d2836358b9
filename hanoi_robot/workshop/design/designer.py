"""Goes from an arm to a whole rig that passes `check`.

1. `placement` finds where the puzzle leaves the joints and servos a margin. That costs no
   simulation.
2. `search` changes one thing at a time until no trial arm fails its hardest moves. Most of those
   arms are worse than the rig's tolerances, since a few moves must stand for a whole tower.
3. It then cuts the margins, for as long as that saves time and no more arms fail.
4. The result must pass `check`, on other arms than those that it was tuned on.

The search is greedy and its effort is bounded. So a design need not be the quickest there is, and
finding none does not prove that there is none.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, islice

from hanoi_robot.errors import Fault
from hanoi_robot.rig import Rig
from hanoi_robot.rig.footprints import row_spacings_mm
from hanoi_robot.rig.puzzle import Board
from hanoi_robot.workshop.check.reliability import Trials
from hanoi_robot.workshop.check.report import CheckReport, check_rig
from hanoi_robot.workshop.design import adjustments
from hanoi_robot.workshop.design.placement import least_spacing_mm, place_puzzle, quickest_sites
from hanoi_robot.workshop.design.search import FEW_FAILURES, PACES, Search, Tried
from hanoi_robot.workshop.guides import workshop_guide
from hanoi_robot.workshop.guides.kinds import PuzzleKind
from hanoi_robot.workshop.tools import workshop_tool

ROOMS = (1.0, 0.6, 0.3)
"""Shares of the full safety margins. A tighter layout is tried only if no roomier one fits."""
MOST_TRIAL_FAILURES = 6
"""A rig that fails on more of the search's trial arms is not worth a full check."""
MOST_CHECK_FAILURES = 4
"""A rig that fails on this many of `check`'s 40 arms only just passes."""
FEEDBACK_COST = 4
"""An arm with a feedback loop takes about this many times as long to simulate."""


@dataclass
class Designer:
    """Designs a new puzzle for an arm, or with `keep_puzzle` finds a place for the rig's own."""

    keep_puzzle: bool
    effort: int
    """The number of simulated runs that the search may use, for each number of disks."""
    on_step: Callable[[str], None]
    puzzle: PuzzleKind | None = None
    """The kind of new puzzle, if not the tool's default."""
    fault: Fault | None = None
    """The fault of the last rig that fitted, but was not reliable."""

    def puzzles(self, rig: Rig, disks: int) -> list[Rig]:
        """Return the rig with each puzzle of this many disks that its tool can take, unplaced."""
        if self.keep_puzzle:
            return _kept_puzzle(rig, disks)
        tool = workshop_tool(rig)
        puzzles = tool.new_puzzles(disks, self.puzzle or tool.puzzle_kinds[0])
        return [with_first_settings(puzzle) for puzzle, _ in groupby(puzzles)]  # Each only once.

    def layouts(self, rig: Rig, disks: int) -> tuple[float, list[Rig]]:
        """Return the largest share of the safety margins at which a puzzle fits, and its layouts.

        Nothing is simulated. If nothing fits, the list is empty.
        """
        puzzles = self.puzzles(rig, disks)
        for room in ROOMS:
            if found := [layout for puzzle in puzzles for layout in _first_layouts(puzzle, room)]:
                return room, found
        return 0.0, []

    def design(self, rig: Rig, counts: Sequence[int]) -> tuple[Rig, CheckReport] | None:
        """Return a rig that passes `check`, and its report, for the first disk count that works.

        Only the most cautious candidate is accepted on a narrow pass. Return None if none passes.
        """
        for disks in counts:
            candidates = self._candidates(rig, disks)
            for candidate in candidates:
                most_faults = MOST_CHECK_FAILURES if candidate is candidates[-1] else FEW_FAILURES
                corrected = workshop_guide(candidate).with_creep_correction()
                report = check_rig(corrected, 1.0, Trials(most_faults=most_faults), self.on_step)
                if report.passed and report.survey.moves:
                    return corrected, report
                if report.solves and report.solves.usual_fault:
                    self.fault = report.solves.usual_fault
        return None

    def sketch(self, rig: Rig, counts: Sequence[int]) -> Rig | None:
        """Return a rig that is near what `design` would find, or None if it would find none.

        This takes a fraction of the time. The rig has passed the search's trials, but no check.
        """
        for disks in counts:
            search = Search(
                self.effort, lambda: self.on_step("Trying the other kind of puzzle, to compare")
            )
            room, best = self._reliable(search, rig, disks)
            if best and best.failures <= MOST_TRIAL_FAILURES:
                return self._tightened(search, best, room).rig
        return None

    def _candidates(self, rig: Rig, disks: int) -> list[Rig]:
        """Search for rigs that deserve a full check. Return them from quickest to most cautious."""
        search = Search(self.effort, lambda: self.on_step(f"Making {disks} disks reliable"))
        room, best = self._reliable(search, rig, disks)
        if best is None or best.failures > MOST_TRIAL_FAILURES:
            return []
        slower = [
            best.rig.but(motion=best.rig.motion.but(pace=pace))
            for pace in PACES
            if pace < best.rig.motion.pace
        ]
        if best.failures > FEW_FAILURES:
            return [best.rig, *slower]
        search.on_try = lambda: self.on_step(f"Making {disks} disks quick")
        tight = self._tightened(search, best, room)
        reshapes = [] if self.keep_puzzle else workshop_guide(best.rig).reshapes_for_speed()
        quick = search.speed_up(tight, adjustments.for_speed(room, reshapes))
        return [rig for rig, _ in groupby([quick.rig, tight.rig, best.rig, *slower])]

    def _reliable(self, search: Search, rig: Rig, disks: int) -> tuple[float, Tried | None]:
        """Return the share of the margins that fits, and the most reliable rig found, if any."""
        room, layouts = self.layouts(rig, disks)
        best = search.best_of(layouts, good_enough=MOST_TRIAL_FAILURES)
        if best is None:
            return room, None
        reshapes = [] if self.keep_puzzle else workshop_guide(best.rig).reshapes_for_reliability()
        steadier = adjustments.for_reliability(room, reshapes)
        best = search.slow_down(search.reduce_failures(best, steadier, good_enough=0), steadier)
        self.fault = best.fault
        if rig.closed_loop:  # What is left is spent on speed, which is not worth a long wait.
            search.effort_left //= FEEDBACK_COST
        return room, best

    def _tightened(self, search: Search, best: Tried, room: float) -> Tried:
        """Return a reliable new puzzle with its margins cut. Any other is left alone."""
        if self.keep_puzzle or best.failures > FEW_FAILURES:
            return best
        reshapes = workshop_guide(best.rig).reshapes_for_speed()
        for group in adjustments.tightenings(room, reshapes):
            best = search.tighten(best, group)
        return best


def with_first_settings(rig: Rig) -> Rig:
    """Return the rig with cautious motion settings that suit its tool and its puzzle."""
    return workshop_guide(workshop_tool(rig).with_first_grip()).with_first_release()


def _kept_puzzle(rig: Rig, count: int) -> list[Rig]:
    """List the rig with only its `count` smallest disks, and with any printed parts that help.

    Pegs in a straight row are taken to share one board. The list is empty if the tool cannot take
    the disks.
    """
    pegs = rig.pegs
    spacings_mm = row_spacings_mm(rig)
    if spacings_mm and pegs.plinth_height_mm and not pegs.board:
        length_mm = round(sum(spacings_mm) + pegs.plinth_width_mm, 1)
        pegs = pegs.but(board=Board(length_mm=length_mm, thickness_mm=pegs.plinth_height_mm))
    disks = rig.disks.but(diameters_mm=rig.disks.diameters_mm[:count])
    adapted = workshop_tool(rig.but(disks=disks, pegs=pegs)).adapted_to_disks()
    return [with_first_settings(workshop_guide(adapted).with_printed_aids())] if adapted else []


def _first_layouts(rig: Rig, room: float) -> Iterator[Rig]:
    """Yield the rig with its puzzle in the three quickest places, at each of two peg spacings.

    `room`, from 0 to 1, is the share of the full safety margins that must be left.
    """
    for gap_mm in (10.0, 25.0):
        sites = islice(quickest_sites(rig, least_spacing_mm(rig) + gap_mm, room), 12)
        layouts = (place_puzzle(rig, site, room) for site in sites)
        yield from islice(filter(None, layouts), 3)
