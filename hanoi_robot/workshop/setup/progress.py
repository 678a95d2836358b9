"""What the owner has entered and done so far. It is saved at every change."""

import threading
from pathlib import Path
from typing import Any

from hanoi_robot.errors import MachineError
from hanoi_robot.json_store import StoredFile, StrictModel
from hanoi_robot.workshop.setup.answers import SetupAnswers

FILE_NAME = "setup.json"


class SetupProgress(StrictModel):
    """All that `setup` must remember, apart from the rig file, the calibration and the camera."""

    answers: SetupAnswers = SetupAnswers()
    backend: str | None = None
    """What drives the arm, once that is chosen. A simulator's name means a rehearsal."""
    port: str | None = None
    without_camera: bool = False
    without_drift_record: bool = False
    has_solved: bool = False
    """Whether the arm has solved its tower since `setup` last calibrated it."""


class ProgressStore:
    """The progress and its file. Any thread may change it."""

    def __init__(self, folder: Path) -> None:
        """Load what is in `folder`. Raise InputError if a newer release wrote it."""
        self._file = StoredFile(folder / FILE_NAME, SetupProgress)
        self._lock = threading.RLock()
        self.current = self._file.load() or SetupProgress()
        self.damage = self._file.damage
        """Why the stored progress could not be used, if it could not."""

    def answer(self, **changes: Any) -> None:
        """Change some of the first steps' answers, as `note` does."""
        with self._lock:
            self.note(answers=dict(self.current.answers) | changes)

    def note(self, **changes: Any) -> None:
        """Change some fields, and return once that is on the disk. Raise MachineError if not."""
        with self._lock:
            self.current = SetupProgress.model_validate(dict(self.current) | changes)
            try:
                self._file.save(self.current)
            except OSError as error:
                raise MachineError(
                    f"{self._file.path} cannot be written: {error.strerror}. Free some space, or "
                    "make that folder writable."
                ) from None
