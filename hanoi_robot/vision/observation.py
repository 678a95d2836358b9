"""The result of a look at the table: an arrangement, or the reason why there is none."""

from dataclasses import dataclass
from enum import StrEnum

from hanoi_robot.planner import Arrangement


class Doubt(StrEnum):
    """Why an observer cannot give an arrangement. The values are stable; see docs/camera.md."""

    HIDDEN = "hidden"
    DISK_MISSING = "disk_missing"
    OFF_PEG = "disk_off_peg"
    ILLEGAL_STACK = "illegal_stack"
    EXTRA_DISK = "extra_disk"
    WRONG_SIZE = "wrong_size"
    CAMERA_MOVED = "camera_moved"
    TOO_DARK = "too_dark"
    TOO_BRIGHT = "too_bright"
    NO_PICTURE = "no_picture"

    @property
    def about_a_disk(self) -> bool:
        """Whether the trouble is a disk that a person must put right, and not a poor view."""
        return self in (
            Doubt.DISK_MISSING,
            Doubt.OFF_PEG,
            Doubt.ILLEGAL_STACK,
            Doubt.EXTRA_DISK,
            Doubt.WRONG_SIZE,
        )


@dataclass(frozen=True)
class Observation:
    """What was seen: either an `arrangement`, or a `reason` and a `message` with the next step."""

    arrangement: Arrangement | None = None
    reason: Doubt | None = None
    message: str = ""
    disk: int | None = None
    """The disk that the reason is about."""
    intruder: bool = False
    """Whether something that is neither the arm nor a disk, such as a hand, is in view."""
    time_s: float = 0.0
    """When the picture arrived, on the program's clock."""

    def __str__(self) -> str:
        """Return the arrangement as text, or else the message that says why there is none."""
        return str(self.arrangement or self.message)
