"""What was seen of an arm before it drifted, and what is seen of it at one stop."""

from typing import TYPE_CHECKING, Annotated, NamedTuple, Self

import numpy as np
from pydantic import BaseModel, Field, field_validator, model_validator

from hanoi_robot.drift.bound import Bound
from hanoi_robot.drivers.camera import Pixels
from hanoi_robot.rig import Pose, Rig
from hanoi_robot.rig.drift import Drift
from hanoi_robot.rig.kinematics import driven_deg
from hanoi_robot.rig.pose import Floats
from hanoi_robot.rig.table import Angle, Coordinate, Length
from hanoi_robot.rig.viewpoint import Viewpoint
from hanoi_robot.vision.camera_file import require_plausible

if TYPE_CHECKING:
    from hanoi_robot.vision.landmarks import Landmarks
    from hanoi_robot.vision.table_grain import Patches

Point = tuple[Coordinate, Coordinate, Coordinate]
Pixel = tuple[Coordinate, Coordinate]
Unit = Annotated[float, Field(ge=-1, le=1)]


GRAIN_SIDE_PX = 24
Grain = Annotated[str, Field(pattern=f"^[0-9a-f]{{{2 * GRAIN_SIDE_PX**2}}}$")]
"""A small square picture, with two hexadecimal digits for each pixel."""


class Stored(BaseModel, frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True):
    """A part of `drift.json`."""


class CameraStop(Stored, frozen=True):
    """A stop: the pose that the camera sees, and the one from which the arm creeps to it.

    After the creep, every joint lies on a known side of its play and its friction.
    """

    start: tuple[Angle, ...]
    pose: tuple[Angle, ...]

    def directions(self, rig: Rig) -> Floats:
        """Return the way that each joint turns in the creep, 1 or -1."""
        return np.sign(driven_deg(rig, Pose(*self.pose)) - driven_deg(rig, Pose(*self.start)))


class Tour(Stored, frozen=True):
    """The stops of one arm. It reaches the first ones safely at any drift within `bound`."""

    bound: Bound
    over_mm: Length
    """The height at which the hand crosses from one stop to the next."""
    first: tuple[CameraStop, ...] = Field(min_length=1)
    """The stops of every check, beginning on the side where the arm rests."""
    more: tuple[CameraStop, ...]
    """Those that are added past the alarm. They are lower, and need a rough correction first."""

    @property
    def stops(self) -> tuple[CameraStop, ...]:
        """All the stops. A stop's number is its index here."""
        return self.first + self.more

    @field_validator("bound")
    @classmethod
    def _is_within_the_usual_bound(cls, bound: Bound) -> Bound:
        """Refuse a bound that no recording gives."""
        if not all(0 < each <= most for each, most in zip(bound, Bound(), strict=True)):
            raise ValueError("no tour is safe within this bound")
        return bound


class SeenAtStop(Stored, frozen=True):
    """The mean of what the recording saw at one stop."""

    dots_px: tuple[Pixel, Pixel]
    readings_deg: tuple[Angle, ...]
    """How far each joint read from the stop's pose. It is empty if the servos do not report."""


class DriftRecord(Stored, frozen=True):
    """The reference with which every check is compared."""

    layout: str
    """A digest of the rig's shapes and places, on which the tour's safety depends."""
    tour: Tour
    seen: tuple[SeenAtStop, ...]
    viewpoint: Viewpoint
    dot_places_mm: tuple[Point, Point]
    """Where the dots were found to be on the hand."""
    edges: tuple[tuple[Point, Annotated[int, Field(ge=0)], Pixel, tuple[Unit, Unit]], ...]
    """The fields of each landmark."""
    table: tuple[tuple[Point, Pixel, Grain], ...]
    """The fields of each patch of the table's grain."""
    scatter_deg: Annotated[float, Field(gt=0, le=10)]
    """The standard deviation of a joint's angle, from one visit to a stop to the next."""
    alarm_mm: Length
    """A hand that is further off than this at the pegs has drifted."""

    _require_plausible = field_validator("viewpoint")(require_plausible)

    @property
    def landmarks(self) -> "Landmarks":
        """The puzzle's edges as they were seen."""
        from hanoi_robot.vision.landmarks import Landmarks

        return Landmarks(*map(np.array, zip(*self.edges, strict=True)))

    @property
    def patches(self) -> "Patches":
        """The table's grain as it was seen."""
        from hanoi_robot.vision.table_grain import Patches

        grains = np.frombuffer(bytes.fromhex("".join(each[2] for each in self.table)), np.uint8)
        return Patches(
            np.reshape([point_mm for point_mm, _, _ in self.table], (-1, 3)),
            np.reshape([pixel for _, pixel, _ in self.table], (-1, 2)),
            grains.reshape(-1, GRAIN_SIDE_PX, GRAIN_SIDE_PX),
        )

    def suits(self, rig: Rig) -> bool:
        """Say whether its arrays have the sizes that this rig's joints and pegs give."""
        poses = [pose for stop in self.tour.stops for pose in (stop.start, stop.pose)]
        return (
            all(len(pose) == len(rig.arm.pose_joints) + 1 for pose in poses)
            and all(len(each.readings_deg) == len(rig.measured_joints) for each in self.seen)
            and {peg for _, peg, _, _ in self.edges} == set(range(len(rig.pegs.names)))
        )

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        """Refuse a record that lacks a stop's sighting, or has a landmark outside its picture."""
        if len(self.seen) != len(self.tour.stops):
            raise ValueError("it must have what was seen at every stop")
        width, height = self.viewpoint.size_px
        if not all(0 <= x < width and 0 <= y < height for _, _, (x, y), _ in self.edges):
            raise ValueError("every landmark must be within the picture")
        return self


class Shot(NamedTuple):
    """What was seen during one visit to a stop."""

    stop: int
    correction: Drift
    """The drift that the arm's commands made up for."""
    picture: Pixels
    dots_px: Floats
    """A row of x and y for each dot, which is NaN if that was not found."""
    readings_deg: Floats
    """How far each joint read from the stop's pose, by the zeros of its calibration."""
