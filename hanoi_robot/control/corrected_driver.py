"""Lets the arm's zeros be corrected while its driver is running."""

from collections.abc import Sequence
from dataclasses import replace
from operator import sub
from typing import Any

from hanoi_robot.drift.legs import shifted, zero_shifts_deg
from hanoi_robot.drivers.driver import Driver, DriverStatus, Feedback, Frame
from hanoi_robot.rig import Rig


class CorrectedDriver:
    """A `Driver` that takes frames of a corrected rig, and has them played on the first one.

    The driver inside keeps the rig that it was made with, and so checks every command as before.
    """

    def __init__(self, inner: Driver, rig: Rig) -> None:
        self._inner = inner
        self._first_rig = rig
        self.correct(rig)

    def __getattr__(self, name: str) -> Any:
        """Leave every method that has no angles to the driver inside."""
        return getattr(self._inner, name)

    def correct(self, rig: Rig) -> None:
        """From now on, take frames and give readings by this rig's zeros."""
        self._shifts_deg = zero_shifts_deg(rig, self._first_rig)

    def as_played(self, frame: Frame) -> Frame:
        """Return a frame as the driver inside gets it."""
        return shifted(frame, self._shifts_deg)

    def locate(self) -> Feedback | None:
        """Return the servos' readings, or None if they cannot report."""
        return self._corrected(self._inner.locate())

    def energise(self, frame: Frame) -> None:
        """Start the pulses at this frame."""
        self._inner.energise(self.as_played(frame))

    def send(self, frames: Sequence[Frame]) -> None:
        """Queue frames."""
        self._inner.send([self.as_played(frame) for frame in frames])

    def status(self) -> DriverStatus:
        """Return the driver's progress and state."""
        status = self._inner.status()
        if status.feedback is None:
            return status
        return replace(status, feedback=self._corrected(status.feedback))

    def _corrected(self, feedback: Feedback | None) -> Feedback | None:
        """Return readings by the corrected zeros."""
        if feedback is None:
            return None
        return feedback._replace(angles_deg=tuple(map(sub, feedback.angles_deg, self._shifts_deg)))
