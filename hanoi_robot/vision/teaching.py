"""Learns a camera from the marks on its pegs and from a few pictures of known arrangements."""

import itertools
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import cv2
import numpy as np

from hanoi_robot.drivers.camera import Pixels
from hanoi_robot.errors import InputError
from hanoi_robot.planner import Arrangement, solve
from hanoi_robot.rig import Rig
from hanoi_robot.rig.pose import Floats
from hanoi_robot.rig.puzzle import DISK_COLOURS
from hanoi_robot.vision import colours
from hanoi_robot.vision.colours import Paint
from hanoi_robot.vision.mark_faults import fault_in_marks, how_to_mark, look_reversed
from hanoi_robot.vision.mirroring import thumbnail_of
from hanoi_robot.vision.puzzle_view import (
    LEAST_PX_PER_MM,
    WORST_MARK_MM,
    PegMarks,
    View,
    breadths,
    fit_viewpoint,
    mark_off_the_picture,
    marked_mm,
    without_specks,
)
from hanoi_robot.vision.reader import LEAST_SHOWN_MM2, Reader
from hanoi_robot.vision.rims import SHIFT

MOST_DISKS = len(DISK_COLOURS)
LEAST_APART = 2.0
"""Two disks' colours must be this many deviations apart."""
TESTS = 3


class Sample(NamedTuple):
    """A picture of a known arrangement. One for a `test` is not learnt from."""

    arrangement: Arrangement
    picture: Pixels
    test: bool = False


def syllabus(rig: Rig) -> dict[Arrangement, bool]:
    """Return the arrangements to show, each with whether it is a test.

    They lie in order along one solve, so the arm can make them all. Those that are learnt from show
    every disk uncovered and every peg bare.
    """
    _require_few_disks(rig)
    path = [Arrangement.tower(rig.disks.count, rig.pegs.names[0], rig.pegs.names)]
    for move in solve(path[0]):
        path.append(path[-1].after(move))
    lessons = {path[0]}
    while True:
        known = set().union(*map(_shown, lessons))
        best = max(path, key=lambda each: len(_shown(each) - known))
        if _shown(best) <= known:
            break
        lessons.add(best)
    others = [each for each in path if each not in lessons]
    tests = others[::-1][:: max(len(others) // TESTS, 1)][:TESTS]
    return {each: each in tests for each in path if each in lessons or each in tests}


def view_from(rig: Rig, marks: Mapping[str, PegMarks], size_px: tuple[int, int]) -> View:
    """Return the view that the marks give, or raise InputError if it will not do."""
    _require_few_disks(rig)
    _require_in_the_picture(marks, size_px)
    if look_reversed(rig, marks, size_px):
        raise InputError(
            "The marks name the pegs in reverse order, or else the picture is mirrored. "
            + how_to_mark(rig)
        )
    viewpoint, miss_mm = fit_viewpoint(rig, marks, size_px)
    if miss_mm > WORST_MARK_MM:
        raise InputError(
            f"The marks are up to {miss_mm:.0f} mm from any view of this rig's pegs. Mark each peg "
            "under its own name, and check the pegs' places and height in the rig file. "
            + how_to_mark(rig)
        )
    view = View(rig, viewpoint, marks)
    if view.px_per_mm < LEAST_PX_PER_MM:
        raise InputError("The puzzle is too small in the picture. Move the camera nearer.")
    for name in view.pegs:
        if view.overhang_px(name) > view.slack_px:
            raise InputError(f"A tower on {name} would be cut off. Move the camera back.")
    for one, other in itertools.combinations(view.pegs, 2):
        if np.sum(view.column(one) & view.column(other)) > 0.15 * np.sum(view.column(one)):
            raise InputError(
                f"The stacks on {one} and {other} would hide each other. Move the camera round to "
                "face the row of pegs, or higher."
            )
    return view


def teach(rig: Rig, marks: Mapping[str, PegMarks], samples: Sequence[Sample]) -> Reader:
    """Return a reader that reads every sample rightly, or raise InputError with what to change."""
    lessons = [sample for sample in samples if not sample.test]
    shown = set().union(*(_shown(each.arrangement) for each in lessons))
    count = max((each.arrangement.disks for each in lessons), default=1)
    if unseen := [str(disk) for disk in range(1, count + 1) if disk not in shown]:
        raise InputError(f"No picture shows disk {', '.join(unseen)} uncovered. Add one that does.")
    if count > rig.disks.count:
        raise InputError(f"A picture has {count} disks, but the rig has {rig.disks.count}.")
    if len({each.picture.shape for each in samples}) > 1:
        raise InputError("The pictures differ in size. Take them all with the one fixed camera.")
    _require_few_disks(rig)
    height, width = lessons[0].picture.shape[:2]
    _require_in_the_picture(marks, (width, height))
    try:
        return _tested_reader(rig, marks, samples, count)
    except InputError:
        # Wrong marks make good paint look like the plinths, so they are examined first.
        shown_as = [(each.arrangement, each.picture) for each in lessons]
        if fault := fault_in_marks(rig, marks, shown_as):
            raise InputError(fault) from None
        raise


def _tested_reader(
    rig: Rig, marks: Mapping[str, PegMarks], samples: Sequence[Sample], count: int
) -> Reader:
    lessons = [sample for sample in samples if not sample.test]
    height, width = lessons[0].picture.shape[:2]
    view = view_from(rig, marks, (width, height))
    sizes = _sizes(_learn(view, lessons, count), lessons)
    view = View(rig, fit_viewpoint(rig, marks, (width, height), sizes)[0], marks)
    reader = _learn(view, lessons, count)
    if rig.disks.nest:
        reader = _learn(_view_by_nested_disks(reader, lessons, sizes), lessons, count)
    for arrangement, picture, _ in samples:
        seen = reader.read(picture, arrangement.disks).observation
        if seen.arrangement != arrangement:
            raise InputError(
                f"The camera failed its test: it was shown {arrangement}, and gave: {seen} Check "
                f"that the disks stood so, and check the marks. {how_to_mark(rig)} Then try more "
                "even light, stronger colours, or a view from in front."
            )
    return reader


def _shown(arrangement: Arrangement) -> set[int | str]:
    """Return the disks that are uncovered and the pegs that are bare."""
    return {stack[-1] if stack else peg for peg, stack in arrangement.to_dict().items()}


def _require_few_disks(rig: Rig) -> None:
    if rig.disks.count > MOST_DISKS:
        raise InputError(
            f"A camera can tell {MOST_DISKS} colours apart, and the rig has {rig.disks.count} "
            "disks. List fewer under diameters_mm, or run without a camera."
        )


def _require_in_the_picture(marks: Mapping[str, PegMarks], size_px: tuple[int, int]) -> None:
    if name := mark_off_the_picture(marks, size_px):
        raise InputError(
            f"A mark of peg {name} is far outside the picture, which is {size_px[0]} by "
            f"{size_px[1]}. Give each as [x, y], in pixels from the top left."
        )


def _learn(view: View, lessons: Sequence[Sample], count: int) -> Reader:
    crops = [view.crop(view.shrunk(each.picture)) for each in lessons]
    if cv2.mean(crops[0])[1] < 25:
        raise InputError("The pictures are too dark. Put more light on the puzzle.")
    crops = [colours.balanced(crop, crops[0])[0] for crop in crops]
    background = _background(view, crops, lessons)
    plain = colours.chromas(colours.cells_of(background))
    paints: dict[int, Paint] = {}
    for disk in range(count, 0, -1):  # What shows round a disk is then known to be a larger one.
        pixels, area = [], 0
        for crop, (arrangement, *_) in zip(crops, lessons, strict=True):
            name = arrangement.peg_of(disk) if disk in _shown(arrangement) else None
            if name:
                *below, _ = arrangement.stack(name)
                hull = view.on_peg(name, view.disk_hull(disk, name, len(below)))
                inside, cells = view.filled([hull]).view(bool), colours.cells_of(crop)
                keep = inside & (np.abs(colours.chromas(cells) - plain) > 1.5 * colours.CHANGE)
                for other in below:
                    keep &= paints[other].distance_to(cells) > LEAST_APART
                pixels.append(cells[keep])
                area += int(inside.sum())
        own = np.concatenate(pixels)
        if len(own) < 0.2 * area or (paint := Paint.of(own)).saturation < 0.25:
            raise InputError(
                f"Disk {disk} looks like the plinths, or like a larger disk. {_repaint(disk)} "
                "If it has one already, check the marks."
            )
        for other, known in paints.items():
            if known.distance(*np.array(paint)) < LEAST_APART:
                raise InputError(f"Disks {disk} and {other} look alike. {_repaint(disk)}")
        paints[disk] = paint
    thumbnail = thumbnail_of([each.picture for each in lessons])
    return Reader(view, [paints[disk] for disk in sorted(paints)], background, thumbnail)


def _repaint(disk: int) -> str:
    advised = ", ".join(f"{n} {name}" for n, name in enumerate(DISK_COLOURS, start=1) if n <= 5)
    return f"Give disk {disk} a strong colour that no other has. These work well: {advised}."


def _background(view: View, crops: Sequence[Pixels], lessons: Sequence[Sample]) -> Pixels:
    """Return the crop without disks or their shadows: each pixel as it is bare and brightest."""
    covered = np.array([view.envelope(each.arrangement.to_dict()) for each in lessons], dtype=bool)
    brightness = np.array([cv2.blur(crop, (5, 5)).sum(axis=2) for crop in crops]) * ~covered
    bare = np.take_along_axis(np.array(crops), brightness.argmax(axis=0)[None, ..., None], axis=0)[
        0
    ]
    return np.asarray(cv2.inpaint(bare, np.uint8(covered.all(axis=0)), 3, cv2.INPAINT_TELEA))


def _sizes(reader: Reader, lessons: Sequence[Sample]) -> list[tuple[Floats, Floats]]:
    """Return each uncovered disk's hull, and its breadths in the picture's pixels."""
    view, table, sizes = reader.view, colours.label_table(reader.paints), []
    plain = colours.chromas(colours.cells_of(reader.background))
    for arrangement, picture, _ in lessons:
        crop = colours.balanced(view.crop(view.shrunk(picture)), reader.background)[0]
        cells = colours.cells_of(crop)
        labels = table[cells] * (np.abs(colours.chromas(cells) - plain) > 2 * colours.CHANGE)
        for name, stack in arrangement.to_dict().items():
            if stack:
                own = without_specks((labels == stack[-1]) & view.envelope({name: stack}), 3)
                _, parts, stats, _ = cv2.connectedComponentsWithStats(own)
                large = stats[:, cv2.CC_STAT_AREA] > LEAST_SHOWN_MM2 * view.px_per_mm**2
                if len(pixels := np.argwhere(large[parts] & own.view(bool))[:, ::-1]):
                    hull = view.whole_hull(stack[-1], name, len(stack) - 1)
                    sizes.append((hull, breadths(pixels / view.scale)))
    return sizes


def _view_by_nested_disks(
    reader: Reader, lessons: Sequence[Sample], sizes: Sequence[tuple[Floats, Floats]]
) -> View:
    """Return a view that is fitted to where the disks lay. A cone centres better than a click."""
    view = reader.view
    sightings: dict[str, list[tuple[Floats, Floats]]] = {name: [] for name in view.pegs}
    for arrangement, picture, _ in lessons:
        found = reader.read(picture, arrangement.disks).disks
        for name, stack in arrangement.to_dict().items():
            if stack and stack[-1] in found:
                middle = view.disk_hull(stack[-1], name, len(stack) - 1).mean(axis=0)
                shift_px = found[stack[-1]].measurement.figures[SHIFT] * view.px_per_mm
                pixel = view.in_picture(view.on_peg(name, middle) + shift_px)
                sightings[name].append((middle, pixel))
    every = itertools.chain(*sightings.values())
    viewpoint, _ = fit_viewpoint(view.rig, view.marks, view.viewpoint.size_px, sizes, every)
    marks = dict(view.marks)
    for name, marked in marked_mm(view.rig).items():
        if misses_px := [pixel - viewpoint.project(point) for point, pixel in sightings[name]]:
            base, tip = (viewpoint.project(marked) + np.median(misses_px, axis=0)).tolist()
            marks[name] = PegMarks(tuple(base), tuple(tip))
    return View(view.rig, viewpoint, marks)
