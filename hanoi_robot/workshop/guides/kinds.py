"""The kinds of puzzle that `design` can make."""

from enum import StrEnum


class PuzzleKind(StrEnum):
    """A kind of new puzzle, by the name that `design --puzzle` takes."""

    PEGS = "pegs"
    NESTING = "nesting"

    @property
    def description(self) -> str:
        """The puzzle in a few words, which can begin a sentence."""
        return "Disks on pegs" if self is PuzzleKind.PEGS else "Disks that nest, without pegs,"
