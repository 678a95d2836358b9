"""What would make a built rig more reliable: the fewest changes that show a gain."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice

from hanoi_robot.motion import Choreographer
from hanoi_robot.rig import Rig
from hanoi_robot.rig.footprints import row_spacings_mm, unbuildable
from hanoi_robot.workshop.check import Report, Trials
from hanoi_robot.workshop.check.odds import odds
from hanoi_robot.workshop.check.report import Advice
from hanoi_robot.workshop.check.survey import survey
from hanoi_robot.workshop.design import steps
from hanoi_robot.workshop.design.designer import FAIR
from hanoi_robot.workshop.design.placing import Site, placed, quickest_sites, site_of
from hanoi_robot.workshop.design.puzzles import (
    CAP_PLAY_MM,
    CAP_WALL_MM,
    capped,
    least_spacing_mm,
    sharpened,
)
from hanoi_robot.workshop.design.search import Search, Tried
from hanoi_robot.workshop.design.writing import edits
from hanoi_robot.workshop.tools import guide

EFFORT, SEARCH_ARMS = 170, 12
ROOM = 0.3
GOOD_ENOUGH = 0.95
"""With this share of clean solves, what a change could gain is within the luck of the draw."""
FEWEST_ARMS = 16
_CHANGES = {
    "Give the pegs cone tips; `parts` makes the caps": ("pegs", "capped_mm diameter_mm height_mm"),
    "Sharpen the pegs": ("pegs", "cone_mm"),
    "Widen the disks' holes": ("disks", "hole_mm"),
    "Narrow the plinths": ("pegs", "plinth_width_mm"),
    "Change the puzzle's height": ("pegs", "plinth_height_mm"),
    "Move the pegs": ("pegs", "at"),
    "Move the resting place": ("rest", "radius_mm angle_deg support_height_mm"),
}
"""What an owner can do to the table, and the keys that say so. The first includes the second."""


def advised(
    rig: Rig, speed: float, trials: Trials, report: Report, on_step: Callable[[str], None]
) -> Report:
    """Return the report with advice, if some change makes more of its arms solve."""
    clean = report.odds.clean if report.odds else 0
    if clean >= GOOD_ENOUGH * trials.arms:
        return report
    search = Search(EFFORT, lambda: on_step("Trying changes"), speed, SEARCH_ARMS)
    if not (best := search.best_of(_starts(rig), enough=FAIR)):
        return report
    steadier = steps.steadier(ROOM)
    best = search.slowed(search.steadied(best, steadier, FAIR), [], FAIR)
    changed = _fewest_changes(rig, best, search)
    motion = Choreographer(changed, speed)
    if changed == rig or survey(motion, every_level=False).refusal:
        return report
    on_step("Trying the best of them")
    # More clean solves among the first of the arms are a gain among them all.
    arms = min(max(FEWEST_ARMS, 2 * clean), trials.arms)
    then = odds(motion, replace(trials, arms=arms, most_faults=arms - clean - 1))
    advice = Advice(tuple(_in_words(rig, changed)), then)
    return replace(report, advice=advice) if then.clean > clean else report


def _starts(rig: Rig) -> Iterator[Rig | None]:
    """Yield the rig, and then with more and more of it put right."""
    yield rig
    rig = guide(rig).with_first_settings(capped(rig) or _drilled(sharpened(rig) or rig))
    yield rig
    width_mm = float(math.ceil(rig.disks.diameters_mm[-1] + 2 * rig.guide.play_mm))
    one_board = rig.pegs.board or (row_spacings_mm(rig) and not unbuildable(rig))
    if width_mm < rig.pegs.plinth_width_mm and not one_board:
        rig = rig.but(pegs=rig.pegs.but(plinth_width_mm=width_mm))
        yield rig
    radius_mm, floor_mm, _ = site_of(rig)
    apart_mm = least_spacing_mm(rig) + 20
    for fanned in (False, True)[: 1 if rig.pegs.board else 2]:
        sites = islice(quickest_sites(rig, apart_mm, ROOM), 2)
        for site in (Site(radius_mm, floor_mm, apart_mm), *sites):
            yield placed(rig, site, ROOM, fanned=fanned)


def _drilled(rig: Rig) -> Rig:
    """Widen holes that are too tight even for a cap. More than half a disk's width splits it."""
    hole_mm = rig.disks.diameters_mm[0] // 2
    tight = rig.pegs.height_mm and rig.guide.play_mm < CAP_PLAY_MM + CAP_WALL_MM
    if not tight or rig.pegs.capped_mm or hole_mm <= rig.disks.hole_mm:
        return rig
    return rig.but(disks=rig.disks.but(hole_mm=hole_mm))


def _fewest_changes(rig: Rig, best: Tried, search: Search) -> Rig:
    """Undo each change that the others can do without."""
    best = best._replace(rig=best.rig.but(rest=best.rig.rest.but(grip_mm=rig.rest.grip_mm)))
    _, _, *separate = _CHANGES.values()
    tips = ("pegs", "capped_mm diameter_mm height_mm cone_mm")
    for name, keys in (*separate, tips, *(("motion", key) for key, _ in rig.motion)):
        old = {key: getattr(getattr(rig, name), key) for key in keys.split()}
        undone = best.rig.but(**{name: getattr(best.rig, name).but(**old)})
        if undone != best.rig:
            best = search.tried(undone, max(best.failures, FAIR)) or best
    return best.rig


def _in_words(before: Rig, after: Rig) -> Iterator[str]:
    tips, sharp, *others = _CHANGES.items()
    if after.pegs.capped_mm != before.pegs.capped_mm:
        sharp = tips[0], ("pegs", f"{tips[1][1]} cone_mm")
    for words, (name, keys) in (sharp, *others):
        typed = (edits(before, after, f"{name}.{key}") for key in keys.split())
        if listed := ", ".join(filter(None, typed)):
            yield f"{words} ({listed})."
    if listed := edits(before, after, "motion."):
        yield f"Set {listed}."
