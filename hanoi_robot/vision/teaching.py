"""Learns a camera from the marks on its pegs and from a few pictures of known arrangements."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from hanoi_robot.drivers.camera import Pixels
from hanoi_robot.errors import InputError
from hanoi_robot.planner import Arrangement, solve
from hanoi_robot.planner.colours import DISK_COLOURS
from hanoi_robot.rig import Rig
from hanoi_robot.rig.pose import Floats
from hanoi_robot.vision import colours
from hanoi_robot.vision.guides import guide_vision
from hanoi_robot.vision.mark_faults import fault_in_marks, how_to_mark, look_reversed
from hanoi_robot.vision.masks import filled, without_specks
from hanoi_robot.vision.mirroring import thumbnail_of
from hanoi_robot.vision.puzzle_view import LEAST_PX_PER_MM, WORST_MARK_MM, PuzzleView
from hanoi_robot.vision.reader import PictureReader
from hanoi_robot.vision.viewpoint_fit import Marks, PegMarks, breadths, fit_viewpoint, marked_mm

_TESTS = 3
"""This many arrangements are shown only to test the reader."""
_LEAST_APART_SIGMAS = 2.0
"""Two disks' colours must be this many standard deviations apart."""
_MOST_OVERLAP = 0.15
"""Another peg's stack may cover this share of a stack's area in the picture."""
_LEAST_GREEN_LEVEL = 25
"""A picture is too dark if its green, out of 255, is less than this on average."""
_LEAST_PAINTED_SHARE = 0.2
_LEAST_SATURATION = 0.25
"""This share of an uncovered disk must stand out from the background, and be this saturated."""


class LabelledPicture(NamedTuple):
    """A picture of a known arrangement. One that is for a `test` is not learnt from."""

    arrangement: Arrangement
    picture: Pixels
    test: bool = False


def teaching_arrangements(rig: Rig) -> dict[Arrangement, bool]:
    """Return the arrangements to show a camera that is being taught, and whether each is a test.

    They lie in order along one solve, so the arm can make them all. Those that are learnt from show
    every disk uncovered and every peg bare.
    """
    _require_few_disks(rig)
    tower = Arrangement.tower(rig.disks.count, rig.pegs.names[0], rig.pegs.names)
    path = list(itertools.accumulate(solve(tower), Arrangement.after, initial=tower))
    lessons = {tower}
    still_covered = set().union(*map(_uncovered, path)) - _uncovered(tower)
    while still_covered:
        best = max(path, key=lambda each: len(_uncovered(each) & still_covered))
        lessons.add(best)
        still_covered -= _uncovered(best)
    others = [each for each in reversed(path) if each not in lessons]
    tests = others[:: max(len(others) // _TESTS, 1)][:_TESTS]
    return {each: each in tests for each in path if each in lessons or each in tests}


def view_from(rig: Rig, marks: Marks, size_px: tuple[int, int]) -> PuzzleView:
    """Return the camera's view that the marks give, in pictures of this size.

    Raise InputError if the marks fit no camera, or if the disks could not be read from there.
    """
    _require_in_the_picture(marks, size_px)
    viewpoint, miss_mm = fit_viewpoint(rig, marks, size_px)
    if look_reversed(rig, marks, viewpoint, miss_mm):
        raise InputError(
            "The marks name the pegs in reverse order, or else the picture is mirrored. "
            + how_to_mark(rig)
        )
    if miss_mm > WORST_MARK_MM:
        raise InputError(
            f"The marks are up to {miss_mm:.0f} mm from where any camera would see this rig's "
            "pegs. Mark each peg under its own name, and check the pegs' places and height in the "
            f"rig file. {how_to_mark(rig)}"
        )
    view = PuzzleView(rig, viewpoint, marks)
    if view.px_per_mm < LEAST_PX_PER_MM:
        raise InputError("The puzzle is too small in the picture. Move the camera nearer.")
    for peg in view.pegs:
        if view.overhang_px(peg) > view.slack_px:
            raise InputError(
                f"A tower on {peg} would be cut off by the picture's edge. Move the camera back."
            )
    for one, other in itertools.combinations(view.pegs, 2):
        overlap = view.columns[one] & view.columns[other]
        if overlap.sum() > _MOST_OVERLAP * view.columns[one].sum():
            raise InputError(
                f"The stacks on {one} and {other} would hide each other. Move the camera round to "
                "face the row of pegs, or higher."
            )
    return view


def teach(rig: Rig, marks: Marks, shown: Sequence[LabelledPicture]) -> PictureReader:
    """Return a reader that reads every picture rightly, or raise InputError with what to change."""
    lessons = [each for each in shown if not each.test]
    arrangements = [lesson.arrangement for lesson in lessons]
    uncovered = set().union(*map(_uncovered, arrangements))
    count = max((arrangement.disks for arrangement in arrangements), default=1)
    if unseen := [str(disk) for disk in range(1, count + 1) if disk not in uncovered]:
        raise InputError(f"No picture shows disk {', '.join(unseen)} uncovered. Add one that does.")
    if count > rig.disks.count:
        raise InputError(
            f"A picture has {count} disks, but the rig has {rig.disks.count}. Correct that "
            "picture's arrangement, or give the right --rig."
        )
    if len({each.picture.shape for each in shown}) > 1:
        raise InputError("The pictures differ in size. Take them all with the one fixed camera.")
    _require_few_disks(rig)
    height, width = lessons[0].picture.shape[:2]
    _require_in_the_picture(marks, (width, height))
    try:
        reader = _refined_reader(view_from(rig, marks, (width, height)), lessons)
        _require_read_rightly(reader, shown)
    except InputError:
        # Wrong marks make good paint look like the plinths, so they are examined first.
        if fault := fault_in_marks(rig, marks, arrangements, [each.picture for each in lessons]):
            raise InputError(fault) from None
        raise
    return reader


def _refined_reader(rough: PuzzleView, lessons: Sequence[LabelledPicture]) -> PictureReader:
    """Learn a reader with a `rough` view, and again with views that are fitted to what it sees.

    The disks' sizes correct the camera's height. If the guide gives sightings of the pegs, those
    then correct the marks.
    """
    rig = rough.rig
    sizes = _top_disk_sizes(_learn(rough, lessons), lessons)
    viewpoint, _ = fit_viewpoint(rig, rough.marks, rough.viewpoint.size_px, sizes)
    reader = _learn(PuzzleView(rig, viewpoint, rough.marks), lessons)
    top_rims = (
        (peg, stack, fit.rim)
        for arrangement, picture, _ in lessons
        for disk, fit in reader.read(picture, arrangement.disks).disks.items()
        for peg, stack in arrangement.to_dict().items()
        if stack and stack[-1] == disk
    )
    sightings = guide_vision(rig).sightings(reader.view, top_rims)
    if not sightings:
        return reader
    viewpoint, _ = fit_viewpoint(rig, rough.marks, viewpoint.size_px, sizes, sightings)
    marks = dict(rough.marks)
    for peg, points_mm in marked_mm(rig).items():
        misses_px = [pixel - viewpoint.project(at) for on, at, pixel in sightings if on == peg]
        if misses_px:
            pixels = viewpoint.project(points_mm) + np.median(misses_px, axis=0)
            marks[peg] = PegMarks(*map(tuple, pixels.tolist()))
    return _learn(PuzzleView(rig, viewpoint, marks), lessons)


def _learn(view: PuzzleView, lessons: Sequence[LabelledPicture]) -> PictureReader:
    """Return a reader with the background and the disks' colours that the pictures show.

    Raise InputError if they are too dark, or if two disks look alike.
    """
    raw_crops = [view.crop(view.shrunk(lesson.picture)) for lesson in lessons]
    if cv2.mean(raw_crops[0])[1] < _LEAST_GREEN_LEVEL:
        raise InputError("The pictures are too dark. Put more light on the puzzle.")
    crops = [
        (each.arrangement, colours.balanced(crop, raw_crops[0]))
        for each, crop in zip(lessons, raw_crops, strict=True)
    ]
    background = _background(view, crops)
    paints: dict[int, colours.Paint] = {}
    # Largest first: what shows round a disk is then known to be a larger one.
    for disk in range(max(lesson.arrangement.disks for lesson in lessons), 0, -1):
        paint = _paint_of(disk, view, crops, background, paints)
        for other, known in paints.items():
            if known.distance(*np.array(paint)) < _LEAST_APART_SIGMAS:
                raise InputError(f"Disks {disk} and {other} look alike. {_repaint_advice(disk)}")
        paints[disk] = paint
    return PictureReader(
        view,
        [paints[disk] for disk in sorted(paints)],
        background,
        thumbnail_of([lesson.picture for lesson in lessons]),
    )


def _paint_of(
    disk: int,
    view: PuzzleView,
    crops: Sequence[tuple[Arrangement, Pixels]],
    background: Pixels,
    larger_paints: dict[int, colours.Paint],
) -> colours.Paint:
    """Return a disk's colour, from the crops in which it is on top of its stack.

    Raise InputError if it does not stand out from the background and the disks beneath it.
    """
    own = []
    area_px = 0
    for arrangement, crop in crops:
        if disk in _uncovered(arrangement):
            peg = arrangement.peg_of(disk)
            *beneath, _ = arrangement.stack(peg)
            hull = view.on_peg(peg, view.disk_hull(disk, peg, len(beneath)))
            inside = filled([hull], view.size).view(bool)
            cells = colours.cells_of(crop)[inside]
            change = colours.chroma_change(cells, colours.cells_of(background)[inside])
            stands_out = change > 1.5 * colours.CHANGED_CHROMA
            for other in beneath:
                stands_out &= larger_paints[other].distance_to(cells) > _LEAST_APART_SIGMAS
            own.append(cells[stands_out])
            area_px += len(cells)
    if sum(map(len, own)) >= _LEAST_PAINTED_SHARE * area_px:
        paint = colours.Paint.of(np.concatenate(own))
        if paint.saturation >= _LEAST_SATURATION:
            return paint
    raise InputError(
        f"Disk {disk} looks like the plinths, or like a larger disk. {_repaint_advice(disk)} "
        "If it has one already, check the marks."
    )


def _background(view: PuzzleView, crops: Sequence[tuple[Arrangement, Pixels]]) -> Pixels:
    """Return the crop without disks or their shadows, put together from crops that have them.

    Each pixel is the brightest that no disk covers. One that is always covered is painted in.
    """
    covered = np.array([view.envelope(arrangement.to_dict()) for arrangement, _ in crops], bool)
    pictures = np.array([crop for _, crop in crops])
    brightness = np.where(covered, 0, [cv2.blur(crop, (5, 5)).sum(axis=2) for crop in pictures])
    bare = pictures[brightness.argmax(axis=0), *np.indices(covered.shape[1:])]
    return np.asarray(cv2.inpaint(bare, np.uint8(covered.all(axis=0)), 3, cv2.INPAINT_TELEA))


def _top_disk_sizes(
    reader: PictureReader, lessons: Sequence[LabelledPicture]
) -> list[tuple[Floats, Floats]]:
    """Return the hull of each disk that is on top in a picture, and its breadths in pixels."""
    view = reader.view
    sizes = []
    for arrangement, picture, _ in lessons:
        cells = colours.cells_of(
            colours.balanced(view.crop(view.shrunk(picture)), reader.background)
        )
        labels, _ = reader.label(cells, least_change=2 * colours.CHANGED_CHROMA)
        for peg, stack in arrangement.to_dict().items():
            if stack:
                own = without_specks((labels == stack[-1]) & view.envelope({peg: stack}))
                _, patches, statistics, _ = cv2.connectedComponentsWithStats(own)
                is_large = statistics[:, cv2.CC_STAT_AREA] > reader.least_shown_px
                pixels = np.fliplr(np.argwhere(is_large[patches] & own.view(bool)))
                if len(pixels):
                    hull = np.vstack(view.disk_hulls(stack[-1], peg, len(stack) - 1))
                    sizes.append((hull, breadths(pixels / view.scale)))
    return sizes


def _uncovered(arrangement: Arrangement) -> set[int | str]:
    """Return the numbers of the disks that are on top, and the names of the pegs that are bare."""
    return {stack[-1] if stack else peg for peg, stack in arrangement.to_dict().items()}


def _repaint_advice(disk: int) -> str:
    """Return two sentences that ask for a disk to be repainted, and suggest five colours."""
    advised = ", ".join(f"{n} {name}" for n, name in enumerate(DISK_COLOURS, start=1) if n <= 5)
    return f"Give disk {disk} a strong colour that no other has. These work well: {advised}."


def _require_read_rightly(reader: PictureReader, shown: Sequence[LabelledPicture]) -> None:
    """Raise InputError unless the reader gives each picture's own arrangement."""
    for arrangement, picture, _ in shown:
        seen = reader.read(picture, arrangement.disks).observation
        if seen.arrangement != arrangement:
            raise InputError(
                f'The camera failed its test: it was shown {arrangement}, and gave "{seen}". Check '
                f"that the disks stood so, and check the marks. {how_to_mark(reader.view.rig)} "
                "Then try more even light, stronger colours, or a view from in front."
            )


def _require_few_disks(rig: Rig) -> None:
    """Raise InputError if the rig has more disks than a camera can tell colours apart."""
    if rig.disks.count > len(DISK_COLOURS):
        raise InputError(
            f"A camera can tell {len(DISK_COLOURS)} colours apart, and the rig has "
            f"{rig.disks.count} disks. List fewer under diameters_mm, or run without a camera."
        )


def _require_in_the_picture(marks: Marks, size_px: tuple[int, int]) -> None:
    """Raise InputError for a mark that is far outside the picture. A tip may be just outside."""
    for peg, pixels in marks.items():
        if np.any(np.abs(pixels - np.divide(size_px, 2)) > size_px):
            raise InputError(
                f"A mark of peg {peg} is far outside the picture, which is {size_px[0]} by "
                f"{size_px[1]}. Give each as [x, y], in pixels from the top left."
            )
