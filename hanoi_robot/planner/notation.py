"""Peg names, disk counts and arrangements as people type them, and the limits on each."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

from hanoi_robot.errors import InputError

PEGS = ("A", "B", "C")
MAX_PEGS = 5
MAX_DISKS = 64
_MAX_TYPED_CHARACTERS = 2000

# Brackets and quotes separate too, so that an arrangement pasted as JSON reads the same.
_SEPARATORS = r"""\s,;、。|/()\[\]{}"'"""


def fold(text: str) -> str:
    """Return text in lower case and without full-width forms, so that names can be compared."""
    return unicodedata.normalize("NFKC", text).casefold()


def check_disk_count(disks: int) -> int:
    """Return the count, or raise InputError if no puzzle has that many disks."""
    if type(disks) is not int or not 1 <= disks <= MAX_DISKS:
        raise InputError(f"A puzzle has 1 to {MAX_DISKS} disks, not {disks!r}.")
    return disks


def check_pegs(pegs: Sequence[str]) -> tuple[str, ...]:
    """Return the names as a tuple, or raise InputError if they cannot name a puzzle's pegs."""
    if not len(PEGS) <= len(pegs) <= MAX_PEGS:
        raise InputError(
            f"A puzzle has 3 to {MAX_PEGS} pegs, not {len(pegs)}. List their names like A,B,C."
        )
    for peg in pegs:
        if not isinstance(peg, str) or not re.fullmatch(r"\w+([ .+#-]\w+)*", fold(peg)):
            raise InputError(f"{peg!r} cannot name a peg. Use letters or digits, in any script.")
    if len({fold(peg) for peg in pegs}) < len(pegs):
        raise InputError(f"Two of the pegs {', '.join(pegs)} share a name. Give each its own.")
    return tuple(pegs)


def read_pegs(text: str) -> tuple[str, ...]:
    """Read a list of peg names such as `A,B,C`."""
    names = re.split("[,;，；、]", text)
    if len(names) == 1:
        names = text.split()
    return check_pegs([name.strip() for name in names if name.strip()])


def peg_named(name: str, pegs: tuple[str, ...], advice: str = "") -> str:
    """Return the peg that `name` matches, ignoring case and surrounding spaces.

    If there is none, raise InputError with `advice` at the end of its message.
    """
    for peg in pegs:
        if fold(peg) == fold(str(name)).strip():
            return peg
    raise InputError(f"{unknown_peg_message([str(name).strip()], pegs)}{advice}")


def unknown_peg_message(names: Iterable[str], pegs: Sequence[str]) -> str | None:
    """Return an error message for the first name that is not in `pegs`, or None if all are."""
    for name in names:
        if name not in pegs:
            return f"There is no peg {name!r}. The pegs are {', '.join(pegs)}."
    return None


def how_to_type(pegs: tuple[str, ...]) -> str:
    """Return a line that shows how to type an arrangement, for the end of an error message."""
    return f'\nType each peg with its disks from bottom to top, like "{pegs[0]}:3,1 {pegs[1]}:2".'


def is_bare_peg(text: str) -> bool:
    """Return whether a typed arrangement is only a peg's name, like `B`, and lists no disks."""
    return not re.search("[:=]", fold(text))


def read_stacks(text: str, pegs: tuple[str, ...]) -> list[tuple[str, list[int]]]:
    """Split `A:3,1 B:2` into pegs and their disks. The disks are not checked here."""
    if len(text) > _MAX_TYPED_CHARACTERS:
        raise InputError(
            f"An arrangement is at most {_MAX_TYPED_CHARACTERS} characters long.{how_to_type(pegs)}"
        )
    known = "|".join(re.escape(peg) for peg in sorted(map(fold, pegs), key=len, reverse=True))
    # After any leading text, the pieces alternate between a peg's name and its disks.
    before, *pieces = re.split(rf"""({known}|[^\W\d]\w*)["']?\s*[:=]""", fold(text))
    stacks = [
        (peg_named(name, pegs), re.findall(f"[^{_SEPARATORS}]+", disks))
        for name, disks in zip(pieces[::2], pieces[1::2], strict=True)
    ]
    strays = re.findall(f"[^{_SEPARATORS}]+", before)
    strays += [word for _, words in stacks for word in words if not word.isdecimal()]
    if strays:
        raise InputError(f"Cannot read {strays[0]!r} in {text!r}.{how_to_type(pegs)}")
    return [(peg, [int(word) for word in words]) for peg, words in stacks]
