"""What the wizard asks, as data that any screen can present, and the interface of who answers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import NamedTuple, Protocol

from hanoi_robot.planner import Arrangement
from hanoi_robot.rig import Pose, Rig
from hanoi_robot.simulator.world import World
from hanoi_robot.workshop.page.pictures import CloseUp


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
    """The sizes of step that a jog has, from coarse to fine, and which one a key now takes."""

    sizes: Sequence[float]
    unit: str
    chosen: int

    @property
    def size(self) -> float:
        """How far one key moves the arm."""
        return self.sizes[self.chosen]

    @property
    def finest(self) -> bool:
        """Whether there is no finer step."""
        return self.chosen == len(self.sizes) - 1


class JogKeys(NamedTuple):
    """The two keys that move the arm along one line, each with a word for its way."""

    less: Key
    less_label: str
    more: Key
    more_label: str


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

    def close_ups(self, rig: Rig, pose: Pose) -> list[CloseUp]:
        """Return the close views in which a person judges an arm that has this shape and pose."""
        return []

    def rehearsed(self, state: TrueState, wanted: Pose | None) -> tuple[Pose, list[CloseUp]]:
        """Return the pose in which a person sees a simulated arm, and their close views of it."""
        return state.world.pose, self.close_ups(state.rig, state.world.pose)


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
    title: str = ""
    """A few words that say what the question belongs to."""
    jogs: tuple[JogKeys, ...] = ()
    """In a jog, the keys that move the arm."""
    disks: Arrangement | None = None
    """How the disks are to lie, for an operator that can draw them, if the question says."""
    releases: bool = False
    """Whether the answer makes the arm go limp, so that it must be given on purpose."""

    @property
    def legend(self) -> Choices:
        """The question's jogs and choices, with the key for going back if that is possible."""
        jogs: Choices = {
            (keys.less, keys.more): f"{keys.less_label}, {keys.more_label}" for keys in self.jogs
        }
        return jogs | self.choices | ({(Key.BACK,): "go back"} if self.back else {})

    @property
    def keys(self) -> list[Key]:
        """Every key that answers the question."""
        return [key for keys in self.legend for key in keys]


class Operator(Protocol):
    """Who answers the wizard: a person at a terminal or on the page, or a simulated one."""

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

    Each key of the question's `jogs` calls `move` with the key and the step's size. The operator
    picks that from `sizes`, which run from coarse to fine, starting at `sizes[index]`.
    """
    choices: Choices = {
        (Key.FINER, Key.COARSER): "finer, coarser",
        (Key.ENTER,): "it is there",
        (Key.CANNOT,): "it cannot get there",
    }
    while True:
        step = JogStep(sizes, unit, index)
        key = operator.ask(replace(question, choices=choices, step=step))
        if key in (Key.ENTER, Key.CANNOT, Key.BACK):
            return key
        if key is Key.FINER:
            index = min(index + 1, len(sizes) - 1)
        elif key is Key.COARSER:
            index = max(index - 1, 0)
        else:
            move(key, step.size)
