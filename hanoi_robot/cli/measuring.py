"""The questions of `init`: which kit an arm is, and what a ruler says of it."""

import re
import unicodedata
from dataclasses import dataclass

import tomlkit

from hanoi_robot.cli.dialogue import ask, say
from hanoi_robot.errors import InputError
from hanoi_robot.rig.loading import parse_rig, read_rig_text, shipped_rigs

MM_PER_UNIT = {"": 1.0, "mm": 1.0, "cm": 10.0, "in": 25.4, "inch": 25.4, "inches": 25.4, '"': 25.4}
DOUBTFUL_RATIO = 3.0
"""To the kit's figure. Builds of one kit differ by less, and a wrong unit by 10 or more."""

_LENGTH = re.compile(rf"(\d+[.,]?\d*|[.,]\d+) *({'|'.join(MM_PER_UNIT)})")
_COMMENT_COLUMN = 28


def ask_kit() -> str:
    """Return the name of the shipped rig that the person chooses, by its number or its name."""
    kits = shipped_rigs()
    numbered = {str(number): name for number, name in enumerate(kits, 1)}

    def read(answer: str) -> str:
        if (name := numbered.get(answer, answer.casefold())) not in kits:
            raise InputError(f"Type a number from 1 to {len(kits)}: the kit most like your arm.")
        return name

    for number, name in numbered.items():
        say(f"  {number}  {name:{max(map(len, kits))}}  {_title(read_rig_text(kits[name]))}")
    return ask("Which kit is your arm?", read)


def ask_lengths(text: str) -> str:
    """Return a rig's text with the lengths that the person measures. Its puzzle may not fit."""
    rig = parse_rig(text, "the kit", feasible=False)
    lengths = [
        _Length(table, key, between, getattr(part, key))
        for table, part in (("arm", rig.arm), ("gripper", rig.gripper))
        for key, between in part.lengths.items()
    ]
    say(rig.arm.drawing)
    say("Measure in millimetres; a ruler is good enough. Enter keeps the kit's figure.")
    for number, length in enumerate(lengths, 1):
        text = length.ask(number, text)
    return text


def millimetres(answer: str) -> float:
    """Read a length such as 105, 105 mm, 10,5 cm or 4.1 in, to a tenth. Or raise InputError."""
    typed = unicodedata.normalize("NFKC", answer).casefold()  # Some keyboards type wide digits.
    if not (found := _LENGTH.fullmatch(typed)):
        raise InputError("That is not a length. Type one such as 105, 105 mm or 10.5 cm.")
    return round(float(found[1].replace(",", ".")) * MM_PER_UNIT[found[2]], 1)


def _title(text: str) -> str:
    """Return the arm's name from a rig's first line, which goes on to name its puzzle."""
    line = text.partition("\n")[0].strip("# .")
    return re.sub(r",? (with|and) an? [\w-]+ puzzle.*", "", line)


@dataclass
class _Length:
    """The question for one key of the rig file."""

    table: str
    key: str
    where: str
    kit_mm: float
    doubted_mm: float | None = None

    def ask(self, number: int, text: str) -> str:
        """Return the text with the answer in it."""
        name = self.key.removesuffix("_mm").replace("_", " ").capitalize()
        question = f"({number}) {name}, {self.where} [{self.kit_mm:g}]:"
        return ask(question, lambda typed: self._put(millimetres(typed), text) if typed else text)

    def _put(self, length_mm: float, text: str) -> str:
        doubtful = not 1 / DOUBTFUL_RATIO <= length_mm / self.kit_mm <= DOUBTFUL_RATIO
        if doubtful and length_mm not in (0, self.doubted_mm):
            self.doubted_mm = length_mm
            raise InputError(
                f"{length_mm:g} mm is far from the kit's {self.kit_mm:g} mm. For centimetres or "
                "inches, add cm or in. If it is right, type it again."
            )
        document, written = tomlkit.parse(text), f"{length_mm:g}"
        document[self.table][self.key] = tomlkit.value(written)
        trivia = document[self.table][self.key].trivia
        trivia.comment_ws = " " * max(_COMMENT_COLUMN - len(f"{self.key} = {written}"), 2)
        trivia.comment = f"# Measured {self.where}."
        text = document.as_string()
        try:
            parse_rig(text, "The rig file cannot take that", feasible=False)
        except InputError as error:
            raise InputError(
                f"{error}\nMeasure again, or press Enter and edit the file afterwards."
            ) from None
        return text
