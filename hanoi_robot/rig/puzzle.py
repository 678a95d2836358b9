"""The tables that describe the work: disks, pegs, the resting place, and how a disk is handled."""

import math
from itertools import pairwise
from typing import Annotated, Self

from pydantic import Field, field_validator, model_validator

from hanoi_robot.errors import InputError
from hanoi_robot.planner import Arrangement
from hanoi_robot.rig.pose import Spot
from hanoi_robot.rig.table import Coordinate, Length, LengthOrZero, Table

Bearing = Annotated[float, Field(ge=-180, le=180)]
MOST_OUT_MM = 0.45
"""How far off a peg's axis a disk may be let go by the setting. Friction adds to that."""
STEEL_G_MM3 = 7.85e-3


class Nest(Table):
    """A blunt cone on each disk and plinth. It fits a hollow under the next disk, to centre it."""

    top_mm: Length
    base_mm: Length
    height_mm: Length
    washer_mm: LengthOrZero = 0.0
    washer_thickness_mm: Length = 1.0

    @property
    def capture_mm(self) -> float:
        """How far off centre a hollow still comes down on the cone's slope."""
        return (self.base_mm - self.top_mm) / 2

    @property
    def washer_g(self) -> float:
        """The mass of the steel washer. A common washer's hole takes away a fifth of it."""
        return 0.8 * math.pi / 4 * self.washer_mm**2 * self.washer_thickness_mm * STEEL_G_MM3

    @model_validator(mode="after")
    def _is_a_cone(self) -> Self:
        """Refuse a cone that does not widen downward, or a washer as wide as its top."""
        if not self.washer_mm < self.top_mm < self.base_mm:
            raise ValueError("washer_mm, top_mm and base_mm must each be more than the one before")
        return self


class Disks(Table):
    """The `[disks]` table. Disk 1 is the smallest."""

    diameters_mm: Annotated[tuple[Length, ...], Field(strict=False, min_length=1, max_length=64)]
    thickness_mm: Length
    hole_mm: LengthOrZero
    density_g_cm3: Annotated[float, Field(gt=0, le=20)] = 0.7
    nest: Nest | None = None

    @property
    def count(self) -> int:
        """The number of disks that the rig has."""
        return len(self.diameters_mm)

    @property
    def cone_height_mm(self) -> float:
        """How far a disk's very top stands above the face on which the next one lies."""
        return self.nest.height_mm if self.nest else 0.0

    def diameter_mm(self, disk: int) -> float:
        """Return a disk's diameter. Disk 1 is the smallest."""
        return self.diameters_mm[disk - 1]

    def mass_g(self, disk: int) -> float:
        """Return a disk's mass, with its washer if it has one."""
        face_mm2 = math.pi / 4 * (self.diameter_mm(disk) ** 2 - self.hole_mm**2)
        washer_g = self.nest.washer_g if self.nest else 0.0
        return face_mm2 * self.thickness_mm / 1000 * self.density_g_cm3 + washer_g

    @model_validator(mode="after")
    def _are_rings_of_growing_size(self) -> Self:
        """Refuse disks that are out of order, or whose hole or hollow does not fit the smallest."""
        for smaller, larger in pairwise(self.diameters_mm):
            if smaller >= larger:
                raise ValueError(
                    f"diameters_mm has {larger:g} after {smaller:g}; list the disks from the "
                    "smallest up, and write fractions with a point, not a decimal comma"
                )
        if self.hole_mm >= self.diameters_mm[0]:
            raise ValueError(
                f"hole_mm ({self.hole_mm:g}) must be less than the smallest disk's diameter "
                f"({self.diameters_mm[0]:g})"
            )
        nest = self.nest
        if nest and (
            self.hole_mm
            or nest.base_mm >= self.diameters_mm[0]
            or nest.height_mm >= self.thickness_mm
        ):
            raise ValueError(
                "the nest's hollow must fit within the smallest disk, and hole_mm must be 0"
            )
        return self


class Place(Table):
    """Where a peg stands: as x and y, or as a radius and an angle from the base axis."""

    x_mm: Coordinate | None = None
    y_mm: Coordinate | None = None
    radius_mm: Length | None = None
    angle_deg: Bearing | None = None
    z_mm: Coordinate = 0.0

    @property
    def xy_mm(self) -> tuple[float, float]:
        """The peg's x and y, whichever way its place was given."""
        if self.radius_mm is None or self.angle_deg is None:
            return self.x_mm or 0.0, self.y_mm or 0.0
        return Spot(self.angle_deg, self.radius_mm, self.z_mm).xy_mm

    @model_validator(mode="after")
    def _is_given_one_way(self) -> Self:
        """Refuse a place unless it has exactly one whole pair of coordinates."""
        given = {key for key, value in self if value is not None} - {"z_mm"}
        if given not in ({"x_mm", "y_mm"}, {"radius_mm", "angle_deg"}):
            raise ValueError("give either x_mm and y_mm, or radius_mm and angle_deg")
        return self


class Board(Table):
    """One base board under a row of pegs. It is as wide as a plinth, and its top is as high."""

    length_mm: Length
    thickness_mm: Length


class Pegs(Table):
    """Pegs of one shape, each on a square plinth or all on one board. Height 0 means no pegs."""

    diameter_mm: LengthOrZero = 0.0
    height_mm: LengthOrZero
    cone_mm: LengthOrZero = 0.0
    capped_mm: Length | None = None
    """The diameter of a flat peg under a printed cone cap. The other figures include the cap."""
    plinth_width_mm: Length
    plinth_height_mm: LengthOrZero
    board: Board | None = None
    at: Annotated[dict[str, Place], Field(min_length=3, max_length=5)]

    @property
    def names(self) -> tuple[str, ...]:
        """The pegs' names, in the order of the rig file."""
        return tuple(self.at)

    @field_validator("at")
    @classmethod
    def _names_can_be_typed(cls, places: dict[str, Place]) -> dict[str, Place]:
        """Refuse peg names that could not be typed in an arrangement such as `A:3,1 B:2`."""
        try:
            Arrangement.tower(1, next(iter(places)), tuple(places))
        except InputError as error:
            raise ValueError(str(error).rstrip(".")) from None
        return places

    @model_validator(mode="after")
    def _have_a_shape(self) -> Self:
        """Refuse sizes of the peg, its cone, its cap and its board that contradict each other."""
        if self.height_mm and not self.diameter_mm:
            raise ValueError("diameter_mm is 0; for a puzzle without pegs, set height_mm to 0")
        if self.height_mm and self.cone_mm > self.height_mm:
            raise ValueError(
                f"cone_mm ({self.cone_mm:g}) must not exceed height_mm ({self.height_mm:g})"
            )
        if self.capped_mm and not (self.cone_mm and self.capped_mm < self.diameter_mm):
            raise ValueError(
                "capped_mm is the peg under a cap; give the cap's cone_mm, and its diameter_mm, "
                "which is wider"
            )
        if self.board and self.board.thickness_mm > self.plinth_height_mm:
            raise ValueError(
                f"plinth_height_mm ({self.plinth_height_mm:g}) is the height of the board's top; "
                f"make it at least board.thickness_mm ({self.board.thickness_mm:g})"
            )
        return self


class Rest(Table):
    """Where the hand lies on the table, or on a block, while the arm has no power."""

    radius_mm: Length
    angle_deg: Bearing
    support_height_mm: LengthOrZero = 0.0
    grip_mm: LengthOrZero = 0.0
    tilt_deg: Annotated[float, Field(ge=0, le=30)] = 0.0


class MotionSettings(Table):
    """How a disk is picked up and put down. The three that default to 0 are for jaws alone."""

    grip_height_mm: Length = 0.0
    grip_depth_mm: LengthOrZero = 0.0
    lift_clearance_mm: Length
    jaw_clearance_mm: Length = 0.0
    squeeze_mm: Length = 0.0
    set_down_mm: LengthOrZero = 2.0
    let_go_below_tip_mm: Length | None = None
    let_go_out_mm: Annotated[float, Field(ge=-MOST_OUT_MM, le=MOST_OUT_MM)] = 0.0
    pace: Annotated[float, Field(ge=0.1, le=1)] = 1.0
    hardware_speed: Annotated[float, Field(ge=0.05, le=1)] = 0.5
    accel_for_sag_deg_per_nm: Annotated[float, Field(gt=0, le=1000)] | None = None
