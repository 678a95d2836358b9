"""Marks that the limp arm was moved to by hand. Each records what the servos' encoders read."""

import numpy as np

from hanoi_robot.rig.calibration.least_squares import Prior
from hanoi_robot.rig.calibration.measurements import Notes
from hanoi_robot.rig.model import Rig
from hanoi_robot.rig.pose import Floats


class EncoderModel:
    """The `MeasurementModel` for servos that report their angles."""

    zero_sigma_deg = 20.0  # An encoder's zero is wherever the owner's earlier software left it.
    stored_keys: tuple[str, ...] = ("lag_s", "delay_s", "offset_ticks")

    def upgraded(self, notes: Notes) -> Notes:
        """Mark the notes as valid with friction, since friction does not change a reading."""
        return notes.but(with_friction=True)

    def friction_priors(self, rig: Rig) -> dict[str, Prior]:
        """Return no priors. The arm measures its friction while it moves: see `dynamics`."""
        return {}

    def leads_deg(self, rig: Rig, poses: Floats, base_sides: Floats, directions: Floats) -> Floats:
        """Return zeros, since an encoder reads its joint's angle whatever the sag or play."""
        return np.zeros((len(poses), len(rig.arm.joint_names)))
