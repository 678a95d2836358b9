"""The interface of every teaching method."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

from hanoi_robot.rig import Rig
from hanoi_robot.rig.calibration.fit import Fit
from hanoi_robot.workshop.calibration.direct_drive import DirectDrive
from hanoi_robot.workshop.calibration.mover import Mover
from hanoi_robot.workshop.calibration.notebook import Notebook
from hanoi_robot.workshop.calibration.questions import Operator


@dataclass
class WizardStage:
    """What a stage of teaching works with: the rig file, the notes, the arm and the person."""

    rig: Rig
    notebook: Notebook
    drive: DirectDrive
    operator: Operator


class TeachingMethod(WizardStage, ABC):
    """How one kind of arm is measured. The wizard calls its three steps in the order below."""

    settling_frames: ClassVar[int]
    """How many frames the wizard waits after each move of a real arm."""
    joint_columns: ClassVar[tuple[str, ...]]
    """Which of the report's columns "scale", "play" and "late" it measures, besides the zeros."""
    needs: ClassVar[str]
    """What the owner is told before starting: what to have at hand, and how long it takes."""
    caveats: ClassVar[tuple[str, ...]] = ()
    """Sentences for the report, on what this method cannot find out."""

    @abstractmethod
    def teach_before_moving(self) -> Mover:
        """Measure all that comes before the whole arm has power, and have the disks laid out.

        Return a mover that steers by what is known so far.
        """

    @abstractmethod
    def energise(self, mover: Mover) -> None:
        """Switch the whole arm on. If it cannot work, raise MachineError before it sets off."""

    @abstractmethod
    def teach_while_moving(self, mover: Mover) -> Fit:
        """Measure the rest with the arm under power, and return the final fit."""
