"""Keeps the result of the speed rounds in an arm's calibration file."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from hanoi_robot.backends import Backend
from hanoi_robot.backends.usual_speed import UsualSpeed, speed_from
from hanoi_robot.errors import InputError
from hanoi_robot.rig import Rig
from hanoi_robot.rig.calibration.calibration_file import load_calibration, save_speed
from hanoi_robot.rig.calibration.tried_speed import TriedSpeed, work_digest


@dataclass(frozen=True)
class SpeedNote:
    """The speed in the calibration of one state folder. `rig` is as its file has it."""

    rig: Rig
    backend: Backend
    folder: Path

    @property
    def in_force(self) -> UsualSpeed:
        """The speed that the arm has now."""
        return speed_from(self._stored(), self.backend.default_speed(self.rig), self.rig)

    def keep(self, speed: float, failed_at: float | None) -> None:
        """Make this the arm's speed. Raise MachineError if the file cannot be written."""
        tried = TriedSpeed(
            speed=speed,
            failed_at=failed_at,
            instead_of=self.backend.default_speed(self.rig),
            work=work_digest(self.rig),
        )
        save_speed(self.folder, tried)

    def carried_over(self, redone: tuple[str, ...]) -> TriedSpeed | None:
        """Return the stored speed, as a new calibration is to have it.

        `redone` names the parts that were taught again, or none for the whole arm. Teaching a peg
        leaves the arm as it was. After anything else the speed is stale, but it is not dropped,
        which would speed up an arm that was found to be slow.
        """
        tried = self._stored()
        only_pegs = bool(redone) and all(part.startswith("pegs.") for part in redone)
        return tried if tried is None or only_pegs else tried.but(work="")

    def _stored(self) -> TriedSpeed | None:
        """Return the speed in the calibration file, if it has one and can be read."""
        with suppress(InputError):  # Calibrating again is the remedy for a damaged file.
            if calibration := load_calibration(self.folder):
                return calibration.speed
        return None
