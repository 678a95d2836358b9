"""A crane: one servo turns a mast, and one raises a boom along it. The radius is fixed."""

from collections.abc import Mapping, Sequence
from typing import Annotated, ClassVar, Literal

import numpy as np
from pydantic import Field

from hanoi_robot.rig.linkages.linkage import KG_M2_PER_G_MM2, NM_PER_G_MM, Link, Linkage, Upright
from hanoi_robot.rig.pose import Floats, Number, Pose, cos_deg
from hanoi_robot.rig.servos import Joint
from hanoi_robot.rig.table import Length, Mass

ON_THE_ARC_MM = 0.5
"""A place this near the hand's circle counts as on it."""


class TurnAndLift(Linkage):
    """The `lift` angle is that of the pinion, drum or lever that raises the carriage."""

    kind: Literal["turn and lift"]
    lift: Literal["rack", "drum", "lever"]
    lift_radius_mm: Annotated[float, Field(ge=2, le=500)]
    height_mm: Length
    radius_mm: Length
    boom_g: Mass

    pose_joints = ("base", "lift")
    drives: ClassVar = {"base": ("base",), "lift": ("lift",)}
    limited_joints = pose_joints
    lift_joint = "lift"
    hand_axes = ("across", "up")
    aiming_note = (
        "The arm cannot go in or out. If it is over 2 mm off that way, move the plinth and screw "
        "it down again."
    )
    lengths: ClassVar = {
        "height_mm": "from the table to the boom's axis, with the lift at the middle of its travel",
        "radius_mm": "from the mast's turning axis to the tool's",
        "lift_radius_mm": "from the lift servo's shaft to the rack's teeth, the cord or the pin",
    }
    upward: ClassVar = {"lift": "Did the boom rise?"}
    drawing = r"""
             mast ||
                  ||<-------- (2) -------->|
         ---     [||]======================+   boom
          ^    (3)||                       |
          |  O--->||  O is the lift's     [_]  tool
         (1)      ||  shaft.
          |     [base]
      ____v_______||____________________________________ table
    """

    @property
    def root_mm(self) -> tuple[float, float]:
        """The radius and the height at which the boom begins, with the lift at mid travel."""
        return 0.0, self.height_mm

    @property
    def links(self) -> tuple[Link, ...]:
        """The boom and the hand, which together reach `radius_mm`."""
        return (
            Link("boom", self.radius_mm - self.hand_mm, self.boom_g, "carriage"),
            Link("hand", self.hand_mm, self.hand_g, "boom"),
        )

    @property
    def figures(self) -> tuple[float, ...]:
        """The values of the crane that a stored calibration depends on, in a fixed order."""
        sizes = self.height_mm, self.radius_mm, self.lift_radius_mm, self.boom_g, self.hand_g
        return *sizes, float(self.lift == "lever")

    def rise_mm(self, lift_deg: Number) -> Number:
        """Return how far the carriage is above the middle of its travel.

        A lever's pin runs in a level slot of the carriage. A rack and a drum are both linear.
        """
        turn = np.radians(lift_deg)
        rise_mm: Number = self.lift_radius_mm * (np.sin(turn) if self.lift == "lever" else turn)
        return rise_mm

    def slopes_deg(self, angles_deg: Sequence[Number]) -> list[Number]:
        """Return a slope of 0 for each link, since the boom and the hand are always level."""
        return [0.0 * angles_deg[0] for _ in self.links]

    def root_height_mm(self, angles_deg: Sequence[Number]) -> Number:
        """Return the height of the boom's axis, given the base's and the lift's angles."""
        _, lift_deg = angles_deg
        return self.height_mm + self.rise_mm(lift_deg)

    def uprights(self, joints: Mapping[str, Joint], root_height_mm: Floats) -> list[Upright]:
        """Return the mast, as tall as the lift's travel, and the carriage at this height."""
        width_mm = self.link_width_mm
        mast_mm = self.height_mm + self.rise_mm(joints["lift"].max_deg)
        return [
            Upright("mast", 0.0, mast_mm, 2 * width_mm),
            Upright(
                "carriage", root_height_mm - width_mm, root_height_mm + width_mm, 2.5 * width_mm
            ),
        ]

    def traced_deg(self, pose: Pose) -> tuple[float, ...]:
        """Return a crane's base, shoulder, elbow and wrist columns for the `--trace` CSV file.

        That file has the same columns for every arm. The lift goes in the shoulder's, and the
        other two are filled in so that the hand reads as level.
        """
        base_deg, lift_deg = pose.angles_deg
        return base_deg, lift_deg, -lift_deg, 0.0

    def radii_mm(self, step_mm: float) -> Floats:
        """Return the one radius that the crane's hand can reach."""
        return np.array([self.span_mm])

    def in_words(self, joint: str, angle_deg: float) -> str | None:
        """Describe the lift's angle as the boom's height. Return None for the base."""
        height_mm = self.height_mm + self.rise_mm(angle_deg)
        return f"the boom's axis is {height_mm:.0f} mm above the table" if joint == "lift" else None

    def inverse(self, spots: Floats, setback_mm: float, tilt_deg: float) -> Floats:
        """Return the base's and the lift's angles. A spot off the hand's circle gives NaN."""
        turn = (spots[..., 2] - self.height_mm) / self.lift_radius_mm
        with np.errstate(invalid="ignore"):
            lift_deg = np.degrees(np.arcsin(turn) if self.lift == "lever" else turn)
        off_mm = np.abs(spots[..., 1] + setback_mm - self.radius_mm)
        lift_deg = np.where(off_mm <= ON_THE_ARC_MM, lift_deg, np.nan)
        return np.stack([spots[..., 0], lift_deg], axis=-1)

    def gravity_nm(self, angles_deg: Sequence[Number], load_g: Number) -> tuple[Number, ...]:
        """Return the torque that the boom, the hand and the load put on the lift's servo."""
        lifted_g = self.boom_g + self.hand_g + load_g
        return (lifted_g * self._lever_mm(angles_deg) * NM_PER_G_MM,)

    def inertia_kg_m2(self, pose: Pose, load_g: float) -> Floats:
        """Return the mass matrix, taking the boom and the hand as rods and the load as a point."""
        end_mm = self.radius_mm
        boom_mm = end_mm - self.hand_mm
        hand = self.hand_g * (boom_mm**2 + boom_mm * end_mm + end_mm**2) / 3
        turning = self.boom_g * boom_mm**2 / 3 + hand + load_g * end_mm**2
        lifting = (self.boom_g + self.hand_g + load_g) * self._lever_mm(pose.angles_deg) ** 2
        return np.diag([turning * KG_M2_PER_G_MM2, lifting * KG_M2_PER_G_MM2])

    def levers_mm(self, pose: Pose) -> Floats:
        """Return how far the hand rises for a radian of the lift, as an array of one value."""
        return np.array([self._lever_mm(pose.angles_deg)])

    def _lever_mm(self, angles_deg: Sequence[Number]) -> Number:
        """Return how far the carriage rises for a radian of the lift."""
        _, lift_deg = angles_deg
        lever_deg = lift_deg if self.lift == "lever" else 0.0 * lift_deg
        return self.lift_radius_mm * cos_deg(lever_deg)
