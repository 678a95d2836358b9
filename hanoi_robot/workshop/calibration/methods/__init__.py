"""The ways to measure an arm's servos and marks, one file each. The wizard never asks which.

method   the interface
jogging  for servos that do not report; `jogging_servos` is its one long stage
by_hand  for servos that do; `by_hand_mechanics` is its one long stage

`rig.calibration.models` chooses the method, and has the half of it that needs no arm.
"""

from hanoi_robot.rig import Rig
from hanoi_robot.rig.calibration.models import MeasurementModel, model_for
from hanoi_robot.rig.calibration.models.by_hand import EncoderModel
from hanoi_robot.rig.calibration.models.jogging import CommandModel
from hanoi_robot.workshop.calibration.methods.by_hand import TeachingByHand
from hanoi_robot.workshop.calibration.methods.jogging import TeachingByJogging
from hanoi_robot.workshop.calibration.methods.method import TeachingMethod

TEACHING_METHODS: dict[type[MeasurementModel], type[TeachingMethod]] = {
    CommandModel: TeachingByJogging,
    EncoderModel: TeachingByHand,
}


def method_for(rig: Rig) -> type[TeachingMethod]:
    """Return the class that carries out this rig's teaching method."""
    return TEACHING_METHODS[type(model_for(rig))]
