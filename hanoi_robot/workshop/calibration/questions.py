"""What the wizard asks, as data that any screen can present, and the interface of who answers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import NamedTuple, Protocol

from hanoi_robot.rig import Pose, Rig
from hanoi_robot.simulator.world import World


class Key(StrEnum):
    """An answer. Its value is the key that a person presses at a terminal."""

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


Choices = dict[tuple[Key, ...], str]
"""The keys that answer a question, in groups, each with a label that says what it does."""
YES_OR_NO: Choices = {(Key.YES,): "yes", (Key.NO,): "no"}


class JogStep(NamedTuple):
    """How far one key moves the arm, and whether there is no finer step."""

    size: float
    unit: str
    finest: bool


class JogAxis(NamedTuple):
    """A direction that can be jogged: the key that mends an error each way, and its name."""

    less: Key
    more: Key
    too_much: str
    too_little: str


class TrueState(NamedTuple):
    """A simulated arm as a bystander sees it: its true shape, its world, and its pose before."""

    rig: Rig
    world: World
    pose_at_last_question: Pose


class Goal:
    """What a question is about. A simulated operator judges a simulated arm against it.

    This base class is for a question that only waits for Enter. `goals` has the others.
    """

    def true_answer(self, state: TrueState) -> Key | None:
        """Return the right answer to a question of yes or no, or None for any other question."""
        return None

    def errors(self, state: TrueState) -> dict[JogAxis, float]:
        """Return how far a jogged arm is from the goal on each axis, in the order to mend them."""
        return {}

    def pose_by_hand(self, state: TrueState, shake_mm: Callable[[], float]) -> Pose | None:
        """Return the pose that a person moves the limp arm to, or None if it is not to be moved.

        Each call of `shake_mm` gives a new random error of that person's hand.
        """
        return None


@dataclass(frozen=True)
class Question:
    """One prompt of the wizard. By default it names something to do before pressing Enter."""

    text: str
    choices: Choices = field(default_factory=lambda: {(Key.ENTER,): "go on"})
    goal: Goal = field(default_factory=Goal)
    pose: Pose | None = None
    """The wanted pose of the arm, for an operator that can draw one."""
    sketch: str = ""
    """A close view in ASCII, for an operator that has only text."""
    step: JogStep | None = None
    """In a jog, the present step. The question is asked again after each key."""
    back: bool = False
    """Whether there is an earlier question to go back to."""
    progress: tuple[int, int] = (0, 0)
    """How many steps of the calibration are done, and how many there are."""

    @property
    def legend(self) -> Choices:
        """The question's choices, with the key for going back if that is possible."""
        return self.choices | ({(Key.BACK,): "go back"} if self.back else {})

    @property
    def keys(self) -> list[Key]:
        """Every key that answers the question."""
        return [key for keys in self.legend for key in keys]


class Operator(Protocol):
    """Who answers the wizard: a person at a terminal, or a simulated one."""

    def ask(self, question: Question) -> Key:
        """Present a question and return one of its keys. Raise KeyboardInterrupt to quit."""

    def tell(self, news: str) -> None:
        """Present a message that needs no answer."""


def jog(
    operator: Operator,
    question: Question,
    move: Callable[[Key, float], None],
    sizes: Sequence[float],
    unit: str,
    index: int = 0,
) -> Key:
    """Ask a question until the operator ends it with ENTER, CANNOT or BACK, and return that key.

    Each of the question's own keys calls `move` with the key and the step's size. The operator
    picks that from `sizes`, which run from coarse to fine, starting at `sizes[index]`.
    """
    choices = question.choices | {
        (Key.FINER, Key.COARSER): "finer, coarser",
        (Key.ENTER,): "it is there",
        (Key.CANNOT,): "it cannot get there",
    }
    while True:
        step = JogStep(sizes[index], unit, finest=index == len(sizes) - 1)
        key = operator.ask(replace(question, choices=choices, step=step))
        if key in (Key.ENTER, Key.CANNOT, Key.BACK):
            return key
        if key is Key.FINER:
            index = min(index + 1, len(sizes) - 1)
        elif key is Key.COARSER:
            index = max(index - 1, 0)
        else:
            move(key, step.size)
