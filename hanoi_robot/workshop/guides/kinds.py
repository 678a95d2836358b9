"""The kinds of puzzle that `design` can make."""

from enum import StrEnum


class PuzzleKind(StrEnum):
    """A kind of new puzzle, by the name that `design --puzzle` takes."""

    PEGS = "pegs"
    NESTING = "nesting"

    def describe(self, disks: str) -> str:
        """Return words that can begin a sentence, for a puzzle of so many `disks`: "5 disks"."""
        if self is PuzzleKind.PEGS:
            return f"A puzzle of {disks} on pegs"
        return f"A nesting puzzle of {disks}, without pegs,"
