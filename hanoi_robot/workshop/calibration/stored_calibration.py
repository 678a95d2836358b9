"""What an arm's stored calibration means for the commands that come to teach it."""

from dataclasses import replace

from hanoi_robot.backends.choice import ArmChoice, real_arm_folder
from hanoi_robot.errors import InputError
from hanoi_robot.rig.calibration.calibration_file import load_calibration, load_up_to_date
from hanoi_robot.workshop.calibration.notebook import rig_to_teach_on


def is_calibrated(arm: ArmChoice) -> bool:
    """Return whether an arm has a usable calibration, or is a simulator that needs none."""
    if not arm.has_hidden_errors and arm.folder != real_arm_folder(arm.rig):
        return True
    try:
        stored = load_up_to_date(arm.folder, arm.rig)
        if stored:
            stored.require_current(arm.rig, arm.backend.pulse_source(arm.rig))
    except InputError:
        return False
    return stored is not None


def as_last_taught(arm: ArmChoice) -> ArmChoice:
    """Return the arm with the rig that its stored marks were taught on.

    A simulated arm that was calibrated before friction was modelled must be built without it.
    """
    stored = load_calibration(arm.folder)
    return replace(arm, rig=rig_to_teach_on(arm.rig, stored.notes)) if stored else arm
