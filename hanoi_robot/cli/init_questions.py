"""The questions that `init` asks: which kit an arm is, its lengths, and those of its puzzle."""

from dataclasses import dataclass
from typing import Any

from hanoi_robot.cli.dialogue import ask, say
from hanoi_robot.errors import InputError
from hanoi_robot.workshop.measuring.bought_puzzle import (
    PUZZLE_DIMENSIONS,
    PUZZLE_DRAWING,
    BoughtPuzzle,
    measurement_doubt,
    read_measurement,
    takes_bought_puzzles,
)
from hanoi_robot.workshop.measuring.kits import ArmKit, arm_kits, with_length
from hanoi_robot.workshop.measuring.lengths import Dimension, millimetres

BACK = ("b", "back")


def ask_kit() -> ArmKit:
    """List the kits, and ask which is most like the arm."""
    kits = arm_kits()
    numbered = {str(number): name for number, name in enumerate(kits, 1)}

    def kit_named(answer: str) -> ArmKit:
        """Return the kit that an answer names by number or by name, or raise InputError."""
        name = numbered.get(answer, answer.casefold())
        if name not in kits:
            raise InputError(f"Type a number from 1 to {len(kits)}: the kit most like your arm.")
        return kits[name]

    for number, name in numbered.items():
        say(f"  {number}  {name:{max(map(len, kits))}}  {kits[name].title}")
    return ask("Which kit is your arm?", kit_named)


def ask_lengths(kit: ArmKit) -> str:
    """Ask for each length of a kit's arm and tool, and return its rig text with the answers in."""
    say(kit.rig.arm.drawing)
    say("Measure in millimetres; a ruler is good enough. Enter keeps the kit's figure.")
    text = kit.text
    for number, dimension in enumerate(kit.dimensions, 1):
        text = _ask_length(number, dimension, text)
    return text


def ask_puzzle(kit: ArmKit) -> BoughtPuzzle | None:
    """Ask whether the owner has a puzzle, and return its measurements if so."""
    if not takes_bought_puzzles(kit.rig):
        say("This kit's tool cannot take disks off pegs, so it gets a puzzle of its own.")
        return None
    if not ask_yes("Do you own a puzzle, with three pegs in a row? If not, one is designed."):
        return None
    say(PUZZLE_DRAWING)
    say("Measure in millimetres. Type b to go back one question.")
    measured: dict[str, Any] = {}
    while len(measured) < len(PUZZLE_DIMENSIONS):
        dimension = PUZZLE_DIMENSIONS[len(measured)]
        answer = _ask_measurement(len(measured) + 1, dimension, measured)
        if answer is not None:
            measured[dimension.key] = answer
        elif measured:
            measured.popitem()
        else:
            return ask_puzzle(kit)
    return BoughtPuzzle(**measured)


def ask_yes(question: str) -> bool:
    """Ask a yes-or-no question until it is answered. Enter is no."""

    def is_yes(answer: str) -> bool:
        """Return whether an answer is yes, or raise InputError if it is neither."""
        if answer.casefold() not in ("y", "yes", "n", "no", ""):
            raise InputError("Type y or n.")
        return answer.casefold().startswith("y")

    return ask(f"{question} [y/N]", is_yes)


@dataclass
class _SecondThoughts:
    """Refuses an unlikely answer once, and accepts it if it is typed again."""

    doubted: object = None

    def require_sure(self, answer: object, doubt: str | None) -> None:
        """Raise InputError if there is a doubt about an answer, unless it is being repeated."""
        if doubt and answer != self.doubted:
            self.doubted = answer
            raise InputError(f"{doubt} If it is right, type it again.")


def _ask_length(number: int, dimension: Dimension, text: str) -> str:
    """Ask for one of a kit's lengths, and return its rig text with it. Enter changes nothing."""
    thoughts = _SecondThoughts()

    def read(typed: str) -> str:
        """Return the text with a typed length in it, or raise InputError."""
        if not typed:
            return text
        length_mm = millimetres(typed)
        thoughts.require_sure(length_mm, dimension.doubt(length_mm))
        try:
            return with_length(text, dimension, length_mm)
        except InputError as error:
            raise InputError(
                f"{error}\nMeasure again, or press Enter and edit the file afterwards."
            ) from None

    return ask(f"({number}) {dimension.name}, {dimension.where} [{dimension.usual_mm:g}]:", read)


def _ask_measurement(
    number: int, dimension: Dimension, earlier: dict[str, Any]
) -> float | tuple[float, ...] | None:
    """Ask for one of a puzzle's measurements. Return None if the owner wants to go back."""
    thoughts = _SecondThoughts()

    def read(typed: str) -> float | tuple[float, ...] | None:
        """Return a typed measurement, or None for going back, or raise InputError."""
        if typed.casefold() in BACK:
            return None
        measured = read_measurement(dimension, typed, earlier)
        thoughts.require_sure(measured, measurement_doubt(dimension, measured))
        return measured

    return ask(f"({number}) {dimension.name}, {dimension.where}:", read)
