"""The questions that `init` asks: which kit an arm is, and its measured lengths."""

import re
import unicodedata
from dataclasses import dataclass

import tomlkit

from hanoi_robot.cli.dialogue import ask, say
from hanoi_robot.errors import InputError
from hanoi_robot.rig.loading import parse_rig, read_rig_text, shipped_rigs
from hanoi_robot.workshop.design.rig_toml import without_puzzle_in_title

MM_PER_UNIT = {"": 1.0, "mm": 1.0, "cm": 10.0, "in": 25.4, "inch": 25.4, "inches": 25.4, '"': 25.4}
DOUBTFUL_RATIO = 3.0
"""A length this many times above or below the kit's is probably in the wrong unit."""

_COMMENT_COLUMN = 28


def ask_kit() -> str:
    """List the shipped rigs, ask which is most like the arm, and return its name."""
    kits = shipped_rigs()
    numbered = {str(number): name for number, name in enumerate(kits, 1)}

    def kit_named(answer: str) -> str:
        """Return the kit that an answer names by number or by name, or raise InputError."""
        name = numbered.get(answer, answer.casefold())
        if name not in kits:
            raise InputError(f"Type a number from 1 to {len(kits)}: the kit most like your arm.")
        return name

    for number, name in numbered.items():
        title = without_puzzle_in_title(read_rig_text(kits[name])).splitlines()[0].strip("# .")
        say(f"  {number}  {name:{max(map(len, kits))}}  {title}")
    return ask("Which kit is your arm?", kit_named)


def ask_lengths(text: str) -> str:
    """Ask for each length of a kit's arm and tool, and return its rig text with the answers in."""
    rig = parse_rig(text, "the kit", feasible=False)
    lengths = [
        _LengthQuestion(table, key, between, getattr(part, key))
        for table, part in (("arm", rig.arm), ("gripper", rig.gripper))
        for key, between in part.lengths.items()
    ]
    say(rig.arm.drawing)
    say("Measure in millimetres; a ruler is good enough. Enter keeps the kit's figure.")
    for number, length in enumerate(lengths, 1):
        text = length.ask(number, text)
    return text


def millimetres(answer: str) -> float:
    """Convert a typed length, such as 105, 105 mm, 10,5 cm or 4.1 in, to mm with one decimal.

    Raise InputError if it is not a length.
    """
    typed = unicodedata.normalize("NFKC", answer).casefold()  # Some keyboards type wide digits.
    found = re.fullmatch(rf"(\d+[.,]?\d*|[.,]\d+) *({'|'.join(MM_PER_UNIT)})", typed)
    if not found:
        raise InputError("That is not a length. Type one such as 105, 105 mm or 10.5 cm.")
    return round(float(found[1].replace(",", ".")) * MM_PER_UNIT[found[2]], 1)


@dataclass
class _LengthQuestion:
    """The question for one length in the rig file."""

    table: str
    key: str
    where: str
    kit_mm: float
    doubted_mm: float | None = None
    """The last answer that seemed unlikely. It is accepted if it is typed again."""

    def ask(self, number: int, text: str) -> str:
        """Ask for the length, and return the rig file's text with it. Enter changes nothing."""
        name = self.key.removesuffix("_mm").replace("_", " ").capitalize()
        question = f"({number}) {name}, {self.where} [{self.kit_mm:g}]:"
        return ask(question, lambda typed: self._apply(millimetres(typed), text) if typed else text)

    def _apply(self, length_mm: float, text: str) -> str:
        """Return the rig file's text with this length in it.

        Raise InputError if the length makes the rig invalid, or is unlikely and not yet confirmed.
        """
        doubtful = not 1 / DOUBTFUL_RATIO <= length_mm / self.kit_mm <= DOUBTFUL_RATIO
        if doubtful and length_mm not in (0, self.doubted_mm):
            self.doubted_mm = length_mm
            raise InputError(
                f"{length_mm:g} mm is far from the kit's {self.kit_mm:g} mm. For centimetres or "
                "inches, add cm or in. If it is right, type it again."
            )
        document = tomlkit.parse(text)
        written = f"{length_mm:g}"
        document[self.table][self.key] = tomlkit.value(written)
        trivia = document[self.table][self.key].trivia
        trivia.comment_ws = " " * max(_COMMENT_COLUMN - len(f"{self.key} = {written}"), 2)
        trivia.comment = f"# Measured {self.where}."
        text = document.as_string()
        try:
            parse_rig(text, "That length does not fit the rest of the arm", feasible=False)
        except InputError as error:
            raise InputError(
                f"{error}\nMeasure again, or press Enter and edit the file afterwards."
            ) from None
        return text
