"""Marks that were jogged to. Each records the commands that the servos were sent."""

import numpy as np

from hanoi_robot.rig.calibration.least_squares import Prior
from hanoi_robot.rig.calibration.measurements import Notes
from hanoi_robot.rig.mechanics import targets_deg
from hanoi_robot.rig.model import Rig
from hanoi_robot.rig.pose import Floats
from hanoi_robot.rig.servos import USUAL_FRICTION_SHARE, USUAL_FRICTION_STALL_SHARE

FRICTION_SIGMA = 0.4
"""How far friction may be from the rig file's, as a share of it, at one standard deviation."""


class CommandModel:
    """The `MeasurementModel` for servos that do not report their angles."""

    zero_sigma_deg = 2.0  # Each servo has already been lined up by eye.
    stored_keys: tuple[str, ...] = ()

    def upgraded(self, notes: Notes) -> Notes:
        """Return the notes unchanged. Marks that were jogged without friction cannot show it."""
        return notes

    def friction_priors(self, rig: Rig) -> dict[str, Prior]:
        """Return priors for every joint's dry friction, and for the part that grows with load."""
        priors = {}
        for name in rig.arm.joint_names:
            servo = rig.servos[name]
            usual_nm = USUAL_FRICTION_STALL_SHARE * servo.joint_stall_nm
            priors[f"servos.{name}.friction_nm"] = friction_prior(servo.friction_nm, usual_nm)
            if name in rig.arm.loaded_joints:
                share = friction_prior(servo.friction_share, USUAL_FRICTION_SHARE)
                priors[f"servos.{name}.friction_share"] = share
        return priors

    def leads_deg(self, rig: Rig, poses: Floats, base_sides: Floats, directions: Floats) -> Floats:
        """Return how far each command must lead its joint, for sag, play and friction."""
        targets = targets_deg(rig, poses, base_sides, np.zeros(len(poses)), directions)
        joint_columns = [list(rig.servos).index(name) for name in rig.arm.joint_names]
        return targets[:, joint_columns] - rig.arm.driven_deg(poses)


def friction_prior(stated: float, usual: float) -> Prior:
    """Return the prior for a friction parameter that the rig file gives as `stated`.

    If the file gives none, a `usual` servo's friction is one standard deviation away.
    """
    return Prior(stated, sigma=FRICTION_SIGMA * stated if stated else usual, least=0.0)
