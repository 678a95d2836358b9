"""What each teaching method measures, and what its raw values mean. Each has one file."""

from typing import Protocol

from hanoi_robot.rig.calibration.least_squares import Prior
from hanoi_robot.rig.calibration.measurements import Mark, Notes
from hanoi_robot.rig.calibration.models.by_hand import EncoderModel
from hanoi_robot.rig.calibration.models.jogging import CommandModel
from hanoi_robot.rig.model import Rig
from hanoi_robot.rig.pose import Floats


class MeasurementModel(Protocol):
    """The part of a teaching method that needs no arm: its plan, and how to fit its results."""

    zero_sigma_deg: float
    """How far a servo's zero may be from its first estimate, as one standard deviation."""
    stored_keys: tuple[str, ...]
    """The keys of a servo that only this method measures, and that the calibration file keeps."""

    def marks(self, rig: Rig) -> list[Mark]:
        """Return the marks to teach, in order."""

    def reading_angles_deg(self, rig: Rig, joint: str) -> list[float]:
        """Return the angles at which a joint's servo is read by itself, before the marks."""

    def upgraded(self, notes: Notes) -> Notes:
        """Return notes from an earlier release in the form in which teaching can add to them."""

    def friction_priors(self, rig: Rig) -> dict[str, Prior]:
        """Return a prior for each friction parameter that the marks can show, by its name."""

    def leads_deg(self, rig: Rig, poses: Floats, base_sides: Floats, directions: Floats) -> Floats:
        """Return how far each recorded servo value is ahead of its joint's true angle.

        The result has a row for each pose and a column for each joint. `base_sides` and
        `directions` are the ways, from -1 to 1, that the base and the joints last turned.
        """


def model_for(rig: Rig) -> MeasurementModel:
    """Choose how an arm is taught: by hand if its servos report their angles, else by jogging."""
    return EncoderModel() if rig.reports else CommandModel()
