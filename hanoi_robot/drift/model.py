"""Predicts what a check sees, from everything that may have moved since the record.

It predicts only *shifts* from the recorded pixels. So an error in the viewpoint, the lens or the
rig's lengths matters only in proportion to the shift, and not at all to an arm that is in place.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from hanoi_robot.drift.effects import AtThePegs, Give, by_joint, turned
from hanoi_robot.drift.record import DriftRecord, Shot
from hanoi_robot.rig import Rig
from hanoi_robot.rig.dots import on_the_hand_mm
from hanoi_robot.rig.drift import LEAST_SAG_PERCENT, MOST_SAG_PERCENT, MOST_ZERO_DEG, Drift
from hanoi_robot.rig.pose import Floats
from hanoi_robot.rig.viewpoint import Viewpoint, puzzle_centre_mm

DOT_SIGMA_PX = 0.2
EDGE_SIGMA_PX = 0.4
"""Twice an edge's own noise, since a moved lamp shifts neighbouring landmarks alike."""
PATCH_SIGMA_PX = 0.6
READING_SIGMA_DEG = 0.06
GIVE_SIGMA = 0.25
"""A change of give is known only to this share. A much softer joint may end its creep unseated."""
SHIFT_SIGMA = 0.04
"""A dot's shift is known only to this share of itself, since the viewpoint is not exact."""


@dataclass(frozen=True)
class DotCamera:
    """Projects the dots on a rig's hand into a picture."""

    rig: Rig
    viewpoint: Viewpoint
    dot_places_mm: Floats

    def dots_px(self, poses: Floats) -> Floats:
        """Return the pixels of the two dots in each pose: shape (..., 2, 2)."""
        return self.viewpoint.project(on_the_hand_mm(self.rig, poses, self.dot_places_mm))

    def px_per_deg(self, poses: Floats) -> Floats:
        """Return how the dots' four coordinates move for a degree of each joint, in each pose."""
        one_each = np.eye(len(self.rig.arm.joint_names))[:, None]
        shifts_px = self.dots_px(turned(self.rig, poses, one_each)) - self.dots_px(poses)
        return np.moveaxis(shifts_px.reshape(*shifts_px.shape[:2], 4), 0, -1)


class Changes(NamedTuple):
    """All that may have moved. The same type holds the standard deviation of each."""

    camera_deg: Floats
    """In its bearing, its angle down and its roll."""
    camera_mm: Floats
    barrel: Floats
    """The lens's distortion, which has not changed but was never measured."""
    puzzle_mm: Floats
    """The whole puzzle's x and y."""
    puzzle_deg: Floats
    """Its turn about its own middle."""
    table_mm: Floats
    table_deg: Floats
    """The same for the table, under an arm and a puzzle that share a board."""
    pegs_mm: Floats
    """A row of x, y and z for each peg, with its plinth."""
    shading_px: Floats
    """A row for each peg: how far another lamp makes its edges seem to move in the picture."""
    dots_mm: Floats
    """A row for each dot, on the hand."""
    zeros_deg: Floats
    sags_percent: Floats
    every_sag_percent: Floats
    """What all the servos have in common, as when their supply has weakened."""
    frictions_percent: Floats
    scatter_deg: Floats
    """A row for each shot: the joints' random errors at that visit."""

    @classmethod
    def none(cls, rig: Rig, shots: int) -> "Changes":
        """Return zeros, in the shapes that a rig and a number of shots give."""
        joints = len(rig.arm.joint_names)
        return cls(
            camera_deg=np.zeros(3),
            camera_mm=np.zeros(3),
            barrel=np.zeros(1),
            puzzle_mm=np.zeros(2),
            puzzle_deg=np.zeros(1),
            table_mm=np.zeros(2),
            table_deg=np.zeros(1),
            pegs_mm=np.zeros((len(rig.pegs.names), 3)),
            shading_px=np.zeros((len(rig.pegs.names), 2)),
            dots_mm=np.zeros((2, 3)),
            zeros_deg=np.zeros(joints),
            sags_percent=np.zeros(joints),
            every_sag_percent=np.zeros(1),
            frictions_percent=np.zeros(joints),
            scatter_deg=np.zeros((shots, joints)),
        )

    def flat(self) -> Floats:
        """Return every value in one vector."""
        return np.concatenate([field.ravel() for field in self])

    def with_values(self, vector: Floats) -> "Changes":
        """Return changes of the same shapes, with the values of a vector. This undoes `flat`."""
        parts = np.split(vector, np.cumsum([field.size for field in self])[:-1])
        return Changes(*(part.reshape(old.shape) for part, old in zip(parts, self, strict=True)))


class Misses(NamedTuple):
    """What is left unexplained of each measurement, in standard deviations."""

    edges: Floats
    patches: Floats
    hand: Floats
    """The dots, and any servo readings."""


class CheckModel:
    """The measurements of one check, and how far any `Changes` are from explaining them.

    The changes of the joints count from `assumed`, the drift that was known before.
    """

    def __init__(
        self,
        rig: Rig,
        record: DriftRecord,
        assumed: Drift,
        shots: Sequence[Shot],
        edges_px: Floats,
        patches_px: Floats,
    ) -> None:
        """`rig` is as calibrated. The arrays have each landmark's and patch's pixel, or NaN."""
        self._rig = rig
        self._camera = DotCamera(rig, record.viewpoint, np.array(record.dot_places_mm))
        self._assumed = by_joint(rig, assumed)
        self._middle_mm = puzzle_centre_mm(rig)
        self.pegs = AtThePegs(rig)

        found = np.isfinite(edges_px[:, 0])
        self.landmarks = record.landmarks.only(found)
        self._edge_shifts_px = edges_px[found] - self.landmarks.pixels

        found = np.isfinite(patches_px[:, 0])
        self._patches_mm = record.patches.points_mm[found]
        self._patch_shifts_px = (patches_px - record.patches.pixels)[found]

        stops = [record.tour.stops[shot.stop] for shot in shots]
        recorded = [record.seen[shot.stop] for shot in shots]
        self._poses = np.array([stop.pose for stop in stops])
        self._give = Give.of(rig, self._poses, np.array([stop.directions(rig) for stop in stops]))
        corrections = np.array([by_joint(rig, shot.correction) for shot in shots])
        self._made_up_deg = self._give.turns_deg(corrections[:, 0], corrections[:, 1])
        self._recorded_px = np.array([each.dots_px for each in recorded])
        self._dot_shifts_px = np.array([shot.dots_px for shot in shots]) - self._recorded_px
        self._reading_shifts_deg = np.array([shot.readings_deg for shot in shots])
        self._reading_shifts_deg -= [each.readings_deg for each in recorded]
        uncorrected_deg = self._reading_shifts_deg + corrections[:, 0, : len(rig.measured_joints)]
        self._reading_sigmas_deg = np.hypot(READING_SIGMA_DEG, GIVE_SIGMA * uncorrected_deg)
        self._dots_were_px = self._camera.dots_px(self._poses)
        self._edges_were_px = record.viewpoint.project(self.landmarks.points_mm)

    def misses(self, changes: Changes) -> Misses:
        """Return how far some changes are from explaining each measurement."""
        viewpoint = self._bumped(changes)
        points_mm = self._moved_puzzle_mm(changes, self.landmarks.points_mm, self.landmarks.pegs)
        edges_px = self._shifts_px(changes, self._edges_were_px, viewpoint.project(points_mm))
        edges_px += changes.shading_px[self.landmarks.pegs]
        across_px = np.sum((self._edge_shifts_px - edges_px) * self.landmarks.normals, axis=1)

        patches_mm = self._slid_mm(self._patches_mm, changes.table_mm, changes.table_deg)
        were_px = self._camera.viewpoint.project(self._patches_mm)
        patches_px = self._shifts_px(changes, were_px, viewpoint.project(patches_mm))
        patch_misses = (self._patch_shifts_px - patches_px).ravel() / PATCH_SIGMA_PX

        zeros_deg, sags_percent = self._totals(changes)
        turns_deg = self._give.turns_deg(zeros_deg, sags_percent) - self._made_up_deg
        turns_deg += changes.scatter_deg - changes.frictions_percent / 100 * self._give.friction_deg
        camera = DotCamera(self._rig, viewpoint, self._camera.dot_places_mm + changes.dots_mm)
        dots_px = camera.dots_px(turned(self._rig, self._poses, turns_deg))
        dot_misses_px = self._dot_shifts_px - self._shifts_px(changes, self._dots_were_px, dots_px)
        shifts_px = np.linalg.norm(self._dot_shifts_px, axis=-1, keepdims=True)
        dot_misses = dot_misses_px / np.hypot(DOT_SIGMA_PX, SHIFT_SIGMA * shifts_px)

        # An encoder sits before the horn, so it sees everything but a slip.
        readings_deg = (turns_deg - zeros_deg)[:, : self._reading_shifts_deg.shape[1]]
        reading_misses = (self._reading_shifts_deg - readings_deg) / self._reading_sigmas_deg
        hand_misses = np.append(dot_misses[np.isfinite(dot_misses)], reading_misses)
        return Misses(across_px / EDGE_SIGMA_PX, patch_misses, hand_misses)

    def due_px(self, changes: Changes) -> Floats:
        """Return where each shot's dots would be, if only the camera had had these changes."""
        dots_px = replace(self._camera, viewpoint=self._bumped(changes)).dots_px(self._poses)
        return np.asarray(self._recorded_px + self._shifts_px(changes, self._dots_were_px, dots_px))

    def drift(self, changes: Changes) -> Drift:
        """Return the whole drift since calibration, after some changes. A wild one is cut short."""
        names = self._rig.arm.joint_names
        zeros_deg, sags_percent = self._totals(changes)
        zeros_deg = zeros_deg.clip(-MOST_ZERO_DEG, MOST_ZERO_DEG)
        sags_percent = sags_percent.clip(LEAST_SAG_PERCENT, MOST_SAG_PERCENT)
        return Drift(
            zeros_deg=dict(zip(names, zeros_deg.round(3).tolist(), strict=True)),
            sags_percent=dict(zip(names, sags_percent.round(1).tolist(), strict=True)),
        )

    def joint_turns_deg(self, changes: Changes) -> Floats:
        """Return how far some changes turn each joint, in each pose at the pegs."""
        sags_percent = changes.sags_percent + changes.every_sag_percent
        return self.pegs.give.turns_deg(changes.zeros_deg, sags_percent)

    def puzzle_shifts_mm(self, changes: Changes) -> Floats:
        """Return how far some changes move the peg, in each pose at the pegs."""
        points_mm = self.pegs.points_mm
        return self._moved_puzzle_mm(changes, points_mm, self.pegs.pegs) - points_mm

    def _totals(self, changes: Changes) -> tuple[Floats, Floats]:
        """Return the zeros and the sags since calibration, after some changes."""
        zeros_deg, sags_percent = self._assumed
        more_sag_percent = changes.sags_percent + changes.every_sag_percent
        return zeros_deg + changes.zeros_deg, sags_percent + more_sag_percent

    def _bumped(self, changes: Changes) -> Viewpoint:
        """Return the camera after some changes."""
        was = self._camera.viewpoint
        bearing_deg, down_deg, roll_deg = changes.camera_deg.tolist()
        return replace(
            was,
            position_mm=tuple(was.position_mm + changes.camera_mm),
            bearing_deg=was.bearing_deg + bearing_deg,
            down_deg=was.down_deg + down_deg,
            roll_deg=was.roll_deg + roll_deg,
        )

    def _moved_puzzle_mm(self, changes: Changes, points_mm: Floats, pegs: np.ndarray) -> Floats:
        """Return where points of the puzzle are after some changes. Each moves with its peg."""
        slid_mm = self._slid_mm(points_mm, changes.puzzle_mm, changes.puzzle_deg)
        return np.asarray(slid_mm + changes.pegs_mm[pegs])

    def _slid_mm(self, points_mm: Floats, shift_mm: Floats, turn_deg: Floats) -> Floats:
        """Return points after a level shift, and a turn about the puzzle's middle."""
        from_the_middle_mm = (points_mm - self._middle_mm) @ (1, 1j, 0)
        level_mm = from_the_middle_mm * (np.exp(1j * np.radians(turn_deg)) - 1) + complex(*shift_mm)
        return np.asarray(
            points_mm + np.column_stack([level_mm.real, level_mm.imag, 0 * level_mm.real])
        )

    def _shifts_px(self, changes: Changes, before_px: Floats, after_px: Floats) -> Floats:
        """Return how far points seem to move through the lens, given a pinhole's two pictures."""
        middle_px = np.divide(self._camera.viewpoint.size_px, 2)

        def distorted(pixels: Floats) -> Floats:
            """Return where the lens puts a pinhole's pixels, from the picture's middle."""
            squares = np.sum((pixels - middle_px) ** 2, axis=-1, keepdims=True)
            factor = 1 - changes.barrel * squares / (middle_px @ middle_px)
            return np.asarray((pixels - middle_px) * factor)

        return distorted(after_px) - distorted(before_px)
