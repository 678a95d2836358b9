"""Reads one picture. An arrangement is given only if every disk is seen where it would then be."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from typing import NamedTuple

import cv2
import numpy as np

from hanoi_robot.drivers.camera import Pixels
from hanoi_robot.planner import Arrangement
from hanoi_robot.rig import Pose
from hanoi_robot.rig.kinematics import rest_pose
from hanoi_robot.rig.pose import Floats
from hanoi_robot.vision import colours
from hanoi_robot.vision.alignment import Aligner
from hanoi_robot.vision.colours import Cells, Paint
from hanoi_robot.vision.mirroring import MirrorCheck
from hanoi_robot.vision.observation import Doubt, Observation
from hanoi_robot.vision.puzzle_view import ARM_MARGIN_MM, Mask, Slot, View, grown, without_specks
from hanoi_robot.vision.rims import Measurement, Rim
from hanoi_robot.vision.seating import is_seated
from hanoi_robot.vision.sizes import SizeTrouble, size_trouble

LEAST_COVER = 0.4
"""Of what would be visible of a disk, this share must have its colour."""
MOST_SPILL = 0.1
"""No more of its colour than this share of its outline may lie anywhere else."""
FAR_WEIGHT = 0.3
"""Far from the disk, its colour may be a reflection, and counts for less."""
MOST_OVERLAID = 0.4
"""With more of larger disks' colours than this share of its own, a disk lies under one."""
ALIKE = 1.5
"""Within one picture, most of a disk is within this many deviations of its usual colour."""
LEAST_SHOWN_MM2 = 40.0
INTRUDER_MM2 = 900.0
"""About two fingers."""
DARKEST_GAIN, BRIGHTEST_GAIN = 4.0, 0.6
_PAD = 64
"""Masks have this border, so that a slot's window may overhang the crop."""
Stacks = dict[str, list[int]]


class Found(NamedTuple):
    """How well a disk fits its slot."""

    outline: Mask
    """Where it fits best, in the crop."""
    cover: float
    spill: float
    measurement: Measurement
    seated: bool = True
    """False for a top disk whose rim does not show it to have landed."""

    @property
    def astray(self) -> bool:
        """Whether it is plainly somewhere else. What hides a disk also spoils its rim."""
        return self.spill > MOST_SPILL

    @property
    def fits(self) -> bool:
        return self.cover >= LEAST_COVER and self.seated and not self.astray


@dataclass(frozen=True)
class PictureReading:
    """An observation, with what is needed to draw it."""

    observation: Observation
    crop: Pixels
    disks: dict[int, Found] = field(default_factory=dict)
    foreign: Mask | None = None
    """What is neither the background, a disk nor the arm."""


class Reader:
    """Reads the pictures of one taught camera, and follows that camera if it is bumped."""

    def __init__(
        self,
        view: View,
        paints: Sequence[Paint],
        background: Pixels,
        thumbnail: Pixels | None = None,
    ) -> None:
        """`background` is the crop without disks. `thumbnail` is the whole view, if it was kept."""
        self.view = view
        self.paints = tuple(paints)
        self.background = background
        self.thumbnail = thumbnail
        self._mirror_check = MirrorCheck(view, background, thumbnail)
        self._labels, self._aligner = colours.label_table(paints), Aligner(view, background)
        self._cells = colours.cells_of(background)
        self._chromas = colours.chromas(self._cells)
        self._columns = {name: view.column(name) for name in view.pegs}
        self._rim = cache(partial(Rim, view))
        self.bump: Floats | None = None
        """How the camera has turned since it was taught, as a homography."""
        self._scenery: Mask = np.zeros(background.shape[:2], np.uint8)
        self._rest = rest_pose(view.rig)
        self._arm_at_rest = view.arm([self._rest], ARM_MARGIN_MM / 2)

    def accept_as_scenery(self, reading: PictureReading) -> None:
        """Stop reporting what was foreign in a reading."""
        if reading.foreign is not None:
            self._scenery = self._scenery | grown(reading.foreign, 4)

    def read(self, picture: Pixels, disks: int, poses: Sequence[Pose] = ()) -> PictureReading:
        """Look for disks 1 to `disks`. Without the arm's `poses`, no intruder is reported."""
        view, (width, height) = self.view, self.view.viewpoint.size_px
        shrunk = view.shrunk(picture)
        crop = view.crop(shrunk, self.bump)
        if abs(picture.shape[1] / picture.shape[0] * height / width - 1) > 0.02:
            shape = f"{picture.shape[1]} by {picture.shape[0]}, not {width} by {height} as taught"
            return _none(crop, Doubt.CAMERA_MOVED, f"The picture is {shape}. {_TEACH}")
        if cv2.mean(self.background)[1] > DARKEST_GAIN * cv2.mean(crop)[1]:
            return _none(crop, Doubt.TOO_DARK, "It is too dark. Put the light on.")
        matches = self._mirror_check.matches(shrunk)
        if matches.surely_flipped:
            return _none(crop, Doubt.CAMERA_MOVED, _FLIPPED)
        reading = self._read_aligned(shrunk, crop, disks, poses)
        if reading.observation.arrangement and not matches.surely_straight:
            return _none(crop, Doubt.CAMERA_MOVED, _MAYBE_FLIPPED)
        return reading

    def _read_aligned(
        self, shrunk: Pixels, crop: Pixels, disks: int, poses: Sequence[Pose]
    ) -> PictureReading:
        """Read the crop or, if that fails, look for the pegs in the whole picture first."""
        reading = self._read(crop, disks, poses) if self._aligner.is_steady(crop) else None
        if reading and reading.observation.arrangement:
            return reading
        if (bump := self._aligner.find(shrunk)) is None:
            message = f"The camera has moved, or is covered. Put it back. If it stays: {_TEACH}"
            return self._dazzled(crop) or _none(crop, Doubt.CAMERA_MOVED, message)
        readings = []
        if self._aligner.shift_px(self.bump, bump) > 1:
            turned = self._read(self.view.crop(shrunk, bump), disks, poses)
            if turned.observation.arrangement:
                self.bump = bump
                return turned
            readings.append(turned)
        # Wide disks hide their plinths' edges, and can pass for them. The bump may not be real.
        readings.append(reading or self._read(crop, disks, poses))
        if readings[-1].observation.arrangement:
            return readings[-1]
        return self._dazzled(crop) or max(readings, key=_fitting_disks)

    def _dazzled(self, crop: Pixels) -> PictureReading | None:
        if colours.balanced(crop, self.background)[1] > BRIGHTEST_GAIN:
            return None
        return _none(crop, Doubt.TOO_BRIGHT, f"It is too bright. Shade the puzzle. Or: {_TEACH}")

    def _read(self, crop: Pixels, disks: int, poses: Sequence[Pose]) -> PictureReading:
        view = self.view
        balanced = colours.balanced(crop, self.background)[0]
        cells = colours.cells_of(balanced)
        changed = np.abs(colours.chromas(cells) - self._chromas) > colours.CHANGE
        labels = np.take(self._labels, cells) * changed
        # The background has the arm at rest. Once it has left, both places differ from that.
        away = any(math.dist(pose, self._rest) > 0.1 for pose in poses)
        arm = view.arm(poses) | self._arm_at_rest if away else np.zeros_like(labels)
        stacks = self._stacks(labels, cells)
        found = self._fitted(stacks, balanced, labels, cells, arm)
        outlines = np.bitwise_or.reduce([arm, *(each.outline for each in found.values())])
        foreign = without_specks(changed & (labels == 0) & ~grown(outlines, view.slack_px), 5)
        foreign &= ~self._scenery
        intruder = bool(poses) and cv2.countNonZero(foreign) > INTRUDER_MM2 * view.px_per_mm**2
        trouble = size_trouble(_measurements(found), view.rig.disks.diameters_mm)
        all_found = set(found) == set(range(1, disks + 1))
        if all_found and all(each.fits for each in found.values()) and trouble is None:
            seen = Observation(Arrangement.from_dict(stacks))
        else:
            ratio = colours.VALUES[cells] / colours.VALUES[self._cells]
            other = without_specks(((changed | (ratio < 0.35)) & (labels == 0)) & ~arm, 5)
            seen = self._diagnosis(disks, stacks, found, trouble, labels, other)
        return PictureReading(replace(seen, intruder=intruder), crop, found, foreign)

    def _stacks(self, labels: Mask, cells: Cells) -> dict[str, list[int]]:
        """Give each disk to the peg that shows most of its colour, and stack them legally."""
        count, votes = len(self.paints) + 1, {}
        for name, column in self._columns.items():
            inside = (labels > 0) & column.view(bool)
            hues_deg = np.array([0.0, *(paint.hue_deg for paint in self.paints)])[labels[inside]]
            off = colours.hue_apart_deg(colours.HUES_DEG[cells[inside]] - hues_deg, 0.0)
            votes[name] = np.bincount(labels[inside], off < 2 * colours.HUE_DEG, count)
        stacks: dict[str, list[int]] = {name: [] for name in votes}
        for disk in range(count - 1, 0, -1):
            name = max(votes, key=lambda name: votes[name][disk])
            if votes[name][disk] > LEAST_SHOWN_MM2 * self.view.px_per_mm**2:
                stacks[name].append(disk)
        return stacks

    def _fitted(
        self, stacks: Stacks, crop: Pixels, labels: Mask, cells: Cells, arm: Mask
    ) -> dict[int, Found]:
        """Fit the disks from the top down, as each covers a part of the one below."""
        found, covered = {}, np.zeros(np.add(labels.shape, 2 * _PAD), np.uint8)
        padded = np.pad(labels, _PAD)
        above = {name: np.zeros_like(labels) for name in stacks}
        slots = [(lv, d, name) for name, stack in stacks.items() for lv, d in enumerate(stack)]
        for level, disk, name in sorted(slots, reverse=True):
            slot = self.view.slot(disk, name, level)
            placed, cover, shift_px = self._fit(slot, padded, disk, covered)
            covered |= placed
            outline, own = placed[_PAD:-_PAD, _PAD:-_PAD], labels == disk
            spill = self._spill(
                outline, own & ~arm.view(bool), cells[own & outline.view(bool)], cells
            )
            rim = self._rim(disk, name, level)
            measurement = rim.measure(crop, own.view(np.uint8), above[name], shift_px)
            above[name] |= own
            found[disk] = Found(outline, cover, spill, measurement)
        measured = _measurements(found)
        for name, stack in stacks.items():
            if stack and not is_seated(self.view, name, stack, measured):
                found[stack[-1]] = found[stack[-1]]._replace(seated=False)
        return found

    def _round(self, outline: Mask) -> np.ndarray:
        return grown(outline, self.view.slack_px).view(bool)

    def _spill(self, outline: Mask, own: np.ndarray, inside: Cells, cells: Cells) -> float:
        """Return how much of a disk's colour lies outside its outline, as a share of that."""
        area = max(cv2.countNonZero(outline), 1)
        stray = own & ~self._round(outline)
        if np.count_nonzero(stray) > MOST_SPILL * area and len(inside):
            # Only what is very like the disk in this light can be more of it.
            stray[stray] = Paint.of(inside).distance_to(cells[stray]) < ALIKE
            stray = without_specks(stray.view(np.uint8), 3)
        left, top, width, height = cv2.boundingRect(outline)
        rows = stray[max(top - height // 2, 0) : top + 3 * height // 2]
        near = np.count_nonzero(rows[:, max(left - width // 2, 0) : left + 3 * width // 2])
        return float(near + FAR_WEIGHT * (np.count_nonzero(stray) - near)) / area

    def _fit(
        self, slot: Slot, labels: Mask, disk: int, covered: Mask
    ) -> tuple[Mask, float, Floats]:
        """Return a disk's best place in its slot, the share that has its colour, and its shift."""
        left, top, width, height = slot.window
        window = np.s_[top + _PAD : top + _PAD + height, left + _PAD : left + _PAD + width]
        own, free = labels[window] == disk, (covered[window] | slot.peg) == 0
        score = np.where(own, np.float32(1), np.float32(-0.5) * free)
        scores = cv2.matchTemplate(score, np.float32(slot.paint), cv2.TM_CCORR)
        x, y = cv2.minMaxLoc(scores, slot.shifts)[3]
        at = np.s_[y : y + slot.paint.shape[0], x : x + slot.paint.shape[1]]
        visible = slot.paint.view(bool) & free[at]
        shown = np.count_nonzero(own[at] & visible)
        placed = np.zeros_like(covered)
        placed[window][at] = slot.outline
        overlaid = np.count_nonzero((labels[window][at] > disk) & visible) > MOST_OVERLAID * shown
        enough = shown > LEAST_SHOWN_MM2 * self.view.px_per_mm**2 and not overlaid
        cover = float(shown / np.count_nonzero(visible)) if enough else 0.0
        centred = np.array(slot.shifts.shape[::-1]) // 2
        return placed, cover, np.subtract((x, y), centred)

    def _diagnosis(
        self,
        disks: int,
        stacks: dict[str, list[int]],
        found: dict[int, Found],
        trouble: SizeTrouble | None,
        labels: Mask,
        other: Mask,
    ) -> Observation:
        """Name the likeliest cause. `other` is what is neither the background nor a disk."""
        px_per_mm2 = self.view.px_per_mm**2

        def about(disk: int, reason: Doubt, text: str) -> Observation:
            return Observation(None, reason, f"Disk {disk} {text}", disk)

        hidden = "is hidden. Take away what is between it and the camera."
        off_peg = "is off its peg, or does not lie flat on its stack. Put it on a peg."
        covering = max(cv2.countNonZero(other & column) for column in self._columns.values())
        in_the_way = covering > INTRUDER_MM2 / 2 * px_per_mm2
        for disk in sorted(set(range(1, disks + 1)) - set(found)):
            shown = cv2.countNonZero(without_specks((labels == disk).view(np.uint8), 3))
            if shown > 4 * LEAST_SHOWN_MM2 * px_per_mm2:
                return about(disk, Doubt.OFF_PEG, off_peg)
            if in_the_way:
                return about(disk, Doubt.HIDDEN, hidden)
            text = "is nowhere in view. Put it on a peg, under any smaller disk."
            text += " If it is not in play, give fewer --disks." * (disk == disks)
            return about(disk, Doubt.DISK_MISSING, text)
        for name, stack in stacks.items():
            for lower, upper in itertools.combinations(stack, 2):
                if self._lies_above(labels, name, lower, upper):
                    text = f"lies above the smaller disk {upper} on {name}. Stack them in order."
                    text += f" If they are in order, their paint has changed. {_TEACH}"
                    return about(lower, Doubt.ILLEGAL_STACK, text)
        if trouble and trouble.exchanged and not in_the_way:
            text = f"has the size of disk {trouble.smaller + 1}. Is its paint new? {_TEACH}"
            return about(trouble.smaller, Doubt.WRONG_SIZE, text)
        if misfits := [disk for disk, each in found.items() if disk <= disks and not each.fits]:
            if astray := [disk for disk in misfits if found[disk].astray]:
                return about(max(astray), Doubt.OFF_PEG, off_peg)
            if in_the_way:
                return about(max(misfits), Doubt.HIDDEN, hidden)
            return about(max(misfits), Doubt.OFF_PEG, off_peg)
        if max(found) > disks:
            text = f"is on a peg, but only {disks} are in play. Take it off, or give more --disks."
            return about(max(found), Doubt.EXTRA_DISK, text)
        assert trouble is not None
        if in_the_way:
            return about(trouble.smaller, Doubt.HIDDEN, hidden)
        text = f"cannot be told from disk {trouble.smaller + 1} by its size."
        text += f" Centre both on their pegs. If either is new: {_TEACH}"
        return about(trouble.smaller, Doubt.WRONG_SIZE, text)

    def _lies_above(self, labels: Mask, name: str, one: int, other: int) -> bool:
        """Say whether two disks are both on a peg's axis, and `one` is clearly the higher."""
        view, (base, step) = self.view, self.view.axis(name)
        places = []
        for disk in (one, other):
            rows, columns = np.nonzero((labels == disk) & self._columns[name])
            places.append((complex(np.median(columns), np.median(rows)) - base) / step)
        aside_px = max(abs(place.imag * step) for place in places)
        on_axis = aside_px < view.play_mm * view.px_per_mm + 2 * view.slack_px
        return bool(view.is_side_on(name) and on_axis and places[0].real > places[1].real + 0.4)


_TEACH = "Run `hanoi-robot camera teach` again."
_FLIPPED = (
    f"The picture is mirrored or upside down. Undo that in the camera's settings. Or: {_TEACH}"
)
_MAYBE_FLIPPED = (
    "The view looks much the same mirrored, so the outer pegs cannot be told apart. Remove any "
    f"glare. If it stays, stand something at one side of the puzzle. Then: {_TEACH}"
)


def _fitting_disks(reading: PictureReading) -> int:
    return len([found for found in reading.disks.values() if found.fits])


def _measurements(found: dict[int, Found]) -> dict[int, Measurement]:
    return {disk: each.measurement for disk, each in found.items()}


def _none(crop: Pixels, reason: Doubt, message: str) -> PictureReading:
    return PictureReading(Observation(None, reason, message), crop)
