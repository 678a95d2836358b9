"""What a look at the table gives: an arrangement, or the reason why there is none."""

from dataclasses import dataclass
from enum import StrEnum

from hanoi_robot.planner import Arrangement


class Doubt(StrEnum):
    """Why an observer cannot tell. The values are stable; docs/camera.md lists them."""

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
        """Whether the view is good, and a person must put a disk right."""
        return self in (
            Doubt.DISK_MISSING,
            Doubt.OFF_PEG,
            Doubt.ILLEGAL_STACK,
            Doubt.EXTRA_DISK,
            Doubt.WRONG_SIZE,
        )


@dataclass(frozen=True)
class Observation:
    """It has either an `arrangement`, or a `reason` and a `message` that says what to do."""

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
        return str(self.arrangement) if self.arrangement else self.message
