"""Marks that the limp arm was moved to by hand. Each records what the servos' encoders read."""

import numpy as np

from hanoi_robot.rig.calibration.least_squares import Prior
from hanoi_robot.rig.calibration.measurements import SIDES, Mark, Notes
from hanoi_robot.rig.model import Rig
from hanoi_robot.rig.pose import Floats


class EncoderModel:
    """The `MeasurementModel` for servos that report their angles."""

    zero_sigma_deg = 20.0  # An encoder's zero is wherever the owner's earlier software left it.
    stored_keys: tuple[str, ...] = ("lag_s", "delay_s", "offset_ticks")

    def marks(self, rig: Rig) -> list[Mark]:
        """Return every landmark of every peg twice over, since a person's hand is unsteady."""
        return [
            Mark(peg=peg, at=landmark, side=side, level="tilt" in rig.arm.hand_axes)
            for landmark in rig.guide.landmarks
            for side in SIDES
            for peg in rig.pegs.names
        ]

    def reading_angles_deg(self, rig: Rig, joint: str) -> list[float]:
        """Return no angles: an encoder's scale is exact, and the marks give its zero."""
        return []

    def upgraded(self, notes: Notes) -> Notes:
        """Mark the notes as valid with friction, since friction does not change a reading."""
        return notes.but(with_friction=True)

    def friction_priors(self, rig: Rig) -> dict[str, Prior]:
        """Return no priors. The arm measures its friction while it moves: see `dynamics`."""
        return {}

    def leads_deg(self, rig: Rig, poses: Floats, base_sides: Floats, directions: Floats) -> Floats:
        """Return zeros, since an encoder reads its joint's angle whatever the sag or play."""
        return np.zeros((len(poses), len(rig.arm.joint_names)))
