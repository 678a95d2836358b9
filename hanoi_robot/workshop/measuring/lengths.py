"""What there is to measure, and how a length is read as people type it."""

import re
import unicodedata
from typing import NamedTuple

from hanoi_robot.errors import InputError

MM_PER_UNIT = {"": 1.0, "mm": 1.0, "cm": 10.0, "in": 25.4, "inch": 25.4, "inches": 25.4, '"': 25.4}
DOUBTFUL_RATIO = 3.0
"""A length this many times above or below the usual one is probably in the wrong unit."""

_NUMBER = r"\d+[.,]?\d*|[.,]\d+"
_UNIT = "|".join(sorted(MM_PER_UNIT, key=len, reverse=True))


class Dimension(NamedTuple):
    """Something to measure."""

    key: str
    name: str
    where: str
    """Between what it is measured, as words to follow the name."""
    usual_mm: float

    def doubt(self, length_mm: float) -> str | None:
        """Return why a length is probably in the wrong unit, or None if it is plausible."""
        if not length_mm or 1 / DOUBTFUL_RATIO <= length_mm / self.usual_mm <= DOUBTFUL_RATIO:
            return None
        return (
            f"{length_mm:g} mm is far from the usual {self.usual_mm:g} mm. For centimetres or "
            "inches, add cm or in."
        )


def millimetres(answer: str) -> float:
    """Convert a typed length, such as 105, 105 mm, 10,5 cm or 4.1 in, to mm with one decimal.

    Raise InputError if it is not a length.
    """
    found = re.fullmatch(rf"({_NUMBER}) *({_UNIT})", _plain(answer))
    if not found:
        raise InputError("That is not a length. Type one such as 105, 105 mm or 10.5 cm.")
    return round(float(found[1].replace(",", ".")) * MM_PER_UNIT[found[2]], 1)


def several_millimetres(answer: str) -> list[float]:
    """Convert typed lengths, such as 25 30 35, or 25,30,35, or 2,5; 3; 3,5 cm, to mm.

    A unit after the last one holds for all that have none. Raise InputError for anything else.
    """
    typed = _plain(answer)
    if re.search(r",[\d.]+,|\.\d+,\d|,\d+\.\d", typed):  # These cannot be decimal commas.
        typed = typed.replace(",", " ")
    length = rf"((?>{_NUMBER})) *({_UNIT})(?:[ ,;]+|$)"
    if not re.fullmatch(f"(?:{length})++", typed):
        raise InputError("That is not a list of lengths. Type one such as 25 30 35 40.")
    lengths = re.findall(length, typed)
    last_unit = lengths[-1][1]
    return [millimetres(number + (unit or last_unit)) for number, unit in lengths]


def _plain(answer: str) -> str:
    """Return an answer in lower case and ordinary digits. Some keyboards type wide ones."""
    return unicodedata.normalize("NFKC", answer).casefold().strip()
