"""Checks that the top disk of a stack has really landed, by its measured rim.

Colours alone cannot tell. A disk that is both higher and nearer the camera covers almost the same
pixels as one that lies right: it is only a little larger, or tilted.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from hanoi_robot.rig.hulls import SIDES
from hanoi_robot.rig.shapes import UP
from hanoi_robot.vision.puzzle_view import View
from hanoi_robot.vision.rims import OVERSIZE, SHIFT, TILT, Measurement

_OFF_CONE_MM = 3.0
_OFF_LEVEL_DEG = 7.0
"""How far a nested disk can seem to be from its marks, and from level."""
_UNLIKE_THE_REST = np.array([1.0, 2.2, 1.7, 5.5, 5.5])
"""How far each figure of a nested disk can differ from those of the disks in the same picture."""
_MOST_DOUBT_MM = 1.0
"""With more doubt in its place, too little of a rim is seen to say that it has landed."""
_CARRIED_MM = 30.0
"""Without pegs, how far above its place a disk hangs while it is carried."""
_FLOATING = 0.6
"""A disk that has this share of the swelling that it would have up there is not down."""
_LEAST_SWELLING_PX = 2.0


def is_seated(
    view: View, name: str, stack: Sequence[int], measured: Mapping[int, Measurement]
) -> bool:
    """Say whether the top disk of the `stack` on a peg lies flat in its place."""
    if view.rig.disks.nest and _is_perched(view, name, stack, measured):
        return False
    return view.is_side_on(name) or not _is_floating(view, name, stack, measured[stack[-1]])


def _is_perched(
    view: View, name: str, stack: Sequence[int], measured: Mapping[int, Measurement]
) -> bool:
    """A nesting disk that misses its cone lies 3 mm or more off, tilted by 5 degrees or more."""
    figures, doubts = measured[stack[-1]]
    if doubts[SHIFT].max() > _MOST_DOUBT_MM or np.linalg.norm(figures[SHIFT]) > _OFF_CONE_MM:
        return True
    if not view.is_side_on(name):  # From above a tilt does not show, but the whole shift does.
        return False
    if np.linalg.norm(figures[TILT]) > _OFF_LEVEL_DEG:
        return True
    others = [each.figures for disk, each in measured.items() if disk != stack[-1]]
    if not others:
        return False
    # The other disks share this one's blur and camera, but only the one beneath shares its marks.
    expected = np.median(others, axis=0)
    expected[SHIFT] = measured[stack[-2]].figures[SHIFT] if len(stack) > 1 else figures[SHIFT]
    return bool(np.linalg.norm((figures - expected) / _UNLIKE_THE_REST) > 1)


def _is_floating(view: View, name: str, stack: Sequence[int], measurement: Measurement) -> bool:
    """From above, a disk at its peg's tip is nearer than one that has landed, and so larger."""
    face = view.disk_hull(stack[-1], name, len(stack) - 1)[SIDES:]
    rise_mm = _CARRIED_MM
    if view.rig.pegs.height_mm:  # It is caught with its middle at the tip.
        rise_mm = view.pegs[name].tip_mm + view.rig.disks.thickness_mm / 2 - face[0, 2]
    landed = view.on_peg(name, face)
    lifted = view.on_peg(name, face + UP * max(rise_mm, 0.0))
    zoom = np.ptp(lifted, axis=0).max() / np.ptp(landed, axis=0).max()
    parallax_px = lifted.mean(axis=0) - landed.mean(axis=0)
    shift_px = measurement.figures[SHIFT] * view.px_per_mm
    play_px = view.play_mm * view.px_per_mm * zoom + view.slack_px
    if np.linalg.norm(shift_px - parallax_px) > play_px:
        return False  # Up there, it would appear somewhere else.
    swelling_mm = (zoom - 1) * view.rig.disks.diameter_mm(stack[-1])
    least_mm = max(_FLOATING * swelling_mm, _LEAST_SWELLING_PX / view.px_per_mm)
    return bool(measurement.figures[OVERSIZE] > least_mm)
