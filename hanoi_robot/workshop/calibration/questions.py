"""What the wizard asks, and who answers. A question is words for a person and facts for an eye."""

from dataclasses import KW_ONLY, dataclass
from enum import StrEnum
from typing import ClassVar, Protocol

from hanoi_robot.planner import Arrangement
from hanoi_robot.rig.calibration.measurements import Mark


class Key(StrEnum):
    """An answer. Its value is the key that a person presses."""

    ENTER = "enter"
    YES = "y"
    NO = "n"
    AGAIN = "r"
    CANNOT = "x"
    BACK = "b"
    LEFT = "left"
    RIGHT = "right"
    UP = "up"
    DOWN = "down"
    OUT = "o"
    IN = "i"
    NOSE_UP = "u"
    NOSE_DOWN = "d"
    FINER = "-"
    COARSER = "+"


Legend = dict[tuple[Key, ...], str]
_STEPPING: Legend = {
    (Key.FINER, Key.COARSER): "step",
    (Key.ENTER,): "it is there",
    (Key.CANNOT,): "it cannot get there",
}
_YES_OR_NO: Legend = {(Key.YES,): "yes", (Key.NO,): "no"}


@dataclass(frozen=True)
class Question:
    """Something to do before pressing Enter, unless a subclass says otherwise."""

    text: str
    _: KW_ONLY
    drawing: str = ""
    back: bool = False
    """Whether there is a step to go back to."""
    progress: tuple[int, int] = (0, 0)
    """The steps that are done, and how many there are."""
    LEGEND: ClassVar[Legend] = {(Key.ENTER,): "go on"}

    @property
    def legend(self) -> Legend:
        """The keys that answer it, and what they do."""
        return self.LEGEND | ({(Key.BACK,): "go back"} if self.back else {})

    @property
    def keys(self) -> list[Key]:
        return [key for keys in self.legend for key in keys]


@dataclass(frozen=True)
class Direction(Question):
    """Did the servo's angle grow since the question before?"""

    servo: str
    LEGEND: ClassVar[Legend] = {
        (Key.YES,): "yes",
        (Key.NO,): "the other way",
        (Key.AGAIN,): "show me again",
        (Key.CANNOT,): "it did not move",
    }


@dataclass(frozen=True)
class Refit(Question):
    """Put a horn on again, while its servo holds the middle."""

    LEGEND: ClassVar[Legend] = {(Key.YES,): "refitted", (Key.NO,): "not now"}


@dataclass(frozen=True)
class Trial(Question):
    """Did the move end like this?"""

    arrangement: Arrangement
    LEGEND: ClassVar[Legend] = _YES_OR_NO


@dataclass(frozen=True)
class Holds(Question):
    """Do these joints bear the arm's weight, at about these angles?"""

    angles_deg: dict[str, float]
    LEGEND: ClassVar[Legend] = _YES_OR_NO


@dataclass(frozen=True)
class Guide(Question):
    """Move the limp arm by hand. Whatever is not given here stays as it is."""

    gap_mm: float | None = None
    """How wide the thing is that the fingers close on."""
    mark: Mark | None = None
    disk: int | None = None
    """The hand goes to this disk, where it lies."""
    to_rest: bool = False


@dataclass(frozen=True)
class Jog(Question):
    """Asked again after each key, until Enter."""

    step: float
    finest: bool
    UNIT: ClassVar[str] = "mm"


@dataclass(frozen=True)
class Align(Jog):
    """Turn one joint to an angle."""

    servo: str
    angle_deg: float
    UNIT: ClassVar[str] = "deg"
    LEGEND: ClassVar[Legend] = {(Key.UP, Key.DOWN): "turn"} | _STEPPING


@dataclass(frozen=True)
class Pinch(Jog):
    """Close the jaws until they touch a disk."""

    diameter_mm: float
    LEGEND: ClassVar[Legend] = {(Key.UP, Key.DOWN): "open, close"} | _STEPPING


@dataclass(frozen=True)
class Aim(Jog):
    """Put the hand on a mark."""

    mark: Mark
    depth_mm: float
    LEGEND: ClassVar[Legend] = _STEPPING

    @property
    def legend(self) -> Legend:
        moving: Legend = {
            (Key.LEFT, Key.RIGHT, Key.UP, Key.DOWN): "move",
            (Key.IN, Key.OUT): "in, out",
        }
        if self.mark.level:
            moving[Key.NOSE_UP, Key.NOSE_DOWN] = "tilt up, down"
        return moving | super().legend


class Operator(Protocol):
    """The person at the terminal, or a simulated one. To give up, it raises KeyboardInterrupt."""

    def ask(self, question: Question) -> Key:
        """Return one of the question's keys."""

    def tell(self, news: str) -> None:
        """Take in something that needs no answer."""


class Steps:
    """The size of a jog, which two keys change."""

    def __init__(self, sizes: tuple[float, ...], start: int = 0) -> None:
        self._sizes, self._index = sizes, start

    @property
    def size(self) -> float:
        return self._sizes[self._index]

    @property
    def finest(self) -> bool:
        return self._index == len(self._sizes) - 1

    def take(self, key: Key) -> None:
        change = {Key.FINER: 1, Key.COARSER: -1}.get(key, 0)
        self._index = min(max(self._index + change, 0), len(self._sizes) - 1)
