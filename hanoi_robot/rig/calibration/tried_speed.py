"""The speed that an arm was found fit for, and how to tell whether that still holds."""

import hashlib
import json
from typing import Annotated

from pydantic import Field

from hanoi_robot.rig.model import Rig
from hanoi_robot.rig.table import Table

ShareOfFullSpeed = Annotated[float, Field(ge=0.05, le=1)]


class TriedSpeed(Table):
    """What the speed rounds found. It is kept with the calibration."""

    speed: ShareOfFullSpeed
    """The quickest clean round, less a margin."""
    failed_at: ShareOfFullSpeed | None = None
    """The slowest round that was not clean, if there was one."""
    instead_of: ShareOfFullSpeed
    """The speed that the arm would have had without the rounds."""
    work: str
    """The `work_digest` of the rig that was tried, or "" once the arm has been measured again."""

    def holds_for(self, rig: Rig) -> bool:
        """Return whether the rounds were made on this very arm, with this rig file's work."""
        return self.work == work_digest(rig)


def work_digest(rig: Rig) -> str:
    """Return a hash of what makes a move hard: the puzzle, the tool, and how quickly it is planned.

    Defaults are left out, so a key that a later release adds does not change it.
    """
    figures = rig.model_dump(
        mode="json",
        include={"disks", "pegs", "gripper", "joints", "motion"},
        exclude={"motion": {"hardware_speed"}},
        exclude_defaults=True,
    )
    figures["servos"] = {
        name: (servo.usable_speed_deg_s, servo.joint_stall_nm) for name, servo in rig.servos.items()
    }
    return hashlib.sha256(json.dumps(figures, sort_keys=True).encode()).hexdigest()[:12]
