"""`check`'s advice: the fewest changes that make a built rig measurably more reliable."""

import math
from collections.abc import Callable, Iterator
from itertools import islice

from hanoi_robot.motion import Choreographer
from hanoi_robot.rig import Rig
from hanoi_robot.rig.footprints import row_spacings_mm, unbuildable
from hanoi_robot.workshop.check.move_survey import survey_moves
from hanoi_robot.workshop.check.reliability import Trials, solve_rate
from hanoi_robot.workshop.check.report import Advice, CheckReport
from hanoi_robot.workshop.design import adjustments, placement
from hanoi_robot.workshop.design.designer import with_first_settings
from hanoi_robot.workshop.design.rig_toml import key_edits
from hanoi_robot.workshop.design.search import FEW_FAILURES, TRIAL_ARMS, Search, Tried
from hanoi_robot.workshop.guides import workshop_guide

ROOM = 0.3
"""The share of the full safety margins that a moved puzzle must keep."""
GOOD_ENOUGH = 0.95
"""Above this share of clean solves, any gain from a change would be within the sampling error."""
_TIP_KEYS = ("capped_mm", "diameter_mm", "height_mm", "cone_mm")
"""The keys of `[pegs]` that change when the pegs are capped or sharpened."""
_ALTERATIONS = {
    "Widen the disks' holes": ("disks", ("hole_mm",)),
    "Narrow the plinths": ("pegs", ("plinth_width_mm",)),
    "Change the puzzle's height": ("pegs", ("plinth_height_mm",)),
    "Move the pegs": ("pegs", ("at",)),
    "Move the resting place": ("rest", ("radius_mm", "angle_deg", "support_height_mm")),
}
"""What else an owner can alter, with the table and the keys of the rig file that record it."""


def with_advice(
    rig: Rig, speed: float, trials: Trials, report: CheckReport, on_step: Callable[[str], None]
) -> CheckReport:
    """Return the report with advice added, if some change makes more of the same arms solve."""
    clean = report.solves.clean if report.solves else 0
    if clean >= GOOD_ENOUGH * trials.arms:
        return report
    changed = _improved_rig(rig, speed, on_step)
    motion = Choreographer(changed, speed)
    if changed == rig or survey_moves(motion, every_level=False).refusal:
        return report
    on_step("Trying the best of them")
    # Not every arm need be tried: more clean solves among the first are more among them all.
    arms = min(max(16, 2 * clean), trials.arms)
    solves = solve_rate(motion, trials._replace(arms=arms, most_faults=arms - clean - 1))
    if solves.clean <= clean:
        return report
    return report._replace(advice=Advice(tuple(_describe_changes(rig, changed)), solves))


def _improved_rig(rig: Rig, speed: float, on_step: Callable[[str], None]) -> Rig:
    """Search briefly for a more reliable rig with few changes. Return `rig` if none is possible."""
    search = Search(
        effort_left=170,
        on_try=lambda: on_step("Trying changes"),
        speed=speed,
        arms=list(TRIAL_ARMS[-12:]),
    )
    best = search.best_of(_starting_points(rig), good_enough=FEW_FAILURES)
    if best is None:
        return rig
    best = search.reduce_failures(
        best, adjustments.for_reliability(ROOM, reshapes=[]), good_enough=FEW_FAILURES
    )
    return _without_needless_changes(rig, search.slow_down(best, adjustments=[]), search)


def _starting_points(rig: Rig) -> Iterator[Rig | None]:
    """Yield the rig as it is, and then ever more altered. Yield None for one that cannot fit."""
    yield rig
    rig = with_first_settings(workshop_guide(rig).with_easier_landing())
    yield rig
    width_mm = float(math.ceil(rig.disks.diameters_mm[-1] + 2 * rig.guide.play_mm))
    on_one_board = rig.pegs.board or (row_spacings_mm(rig) and not unbuildable(rig))
    if width_mm < rig.pegs.plinth_width_mm and not on_one_board:
        rig = rig.but(pegs=rig.pegs.but(plinth_width_mm=width_mm))
        yield rig
    spacing_mm = placement.least_spacing_mm(rig) + 20
    sites = [
        placement.site_of(rig)._replace(spacing_mm=spacing_mm),
        *islice(placement.quickest_sites(rig, spacing_mm, ROOM), 2),
    ]
    yield from (placement.place_puzzle(rig, site, ROOM) for site in sites)
    if not rig.pegs.board:  # Pegs in a row can then be fanned out on an arc.
        for site in sites:
            fanned = rig.but(pegs=rig.pegs.but(at=placement.places_on_arc(rig, site)))
            yield placement.place_puzzle(fanned, site, ROOM)


def _without_needless_changes(original: Rig, best: Tried, search: Search) -> Rig:
    """Undo each change from `original` that the improved rig's reliability does not need."""
    # No trial is needed for the jaws' gap at rest.
    best = best._replace(rig=_restore(best.rig, original, "rest", ("grip_mm",)))
    settings = [("motion", (key,)) for key, _ in original.motion]
    for table, keys in (*_ALTERATIONS.values(), ("pegs", _TIP_KEYS), *settings):
        undone = _restore(best.rig, original, table, keys)
        if undone != best.rig:
            best = search.try_rig(undone, max(best.failures, FEW_FAILURES)) or best
    return best.rig


def _restore(rig: Rig, original: Rig, table: str, keys: tuple[str, ...]) -> Rig:
    """Return `rig` with these keys of one table set back to their values in `original`."""
    values = {key: getattr(getattr(original, table), key) for key in keys}
    return rig.but(**{table: getattr(rig, table).but(**values)})


def _describe_changes(before: Rig, after: Rig) -> Iterator[str]:
    """Yield a sentence for each alteration from one rig to the other, with the keys to type."""
    capped = after.pegs.capped_mm != before.pegs.capped_mm
    tips = "Give the pegs cone tips; `parts` makes the caps" if capped else "Sharpen the pegs"
    for words, (table, keys) in {tips: ("pegs", _TIP_KEYS), **_ALTERATIONS}.items():
        edits = [edit for key in keys for edit in key_edits(before, after, f"{table}.{key}")]
        if edits:
            yield f"{words} ({', '.join(edits)})."
    if edits := key_edits(before, after, "motion."):
        yield f"Set {', '.join(edits)}."
