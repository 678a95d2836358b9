"""What the owner has typed and chosen in the first three steps, and what was designed from it."""

from pydantic import Field

from hanoi_robot.json_store import StrictModel


class MeasuredArm(StrictModel):
    """A kit, with the lengths that its owner has confirmed."""

    kit: str
    text: str
    """The kit's rig file, with those lengths in it."""


class PuzzleWish(StrictModel):
    """What a design was asked for. The same wish always gives the same design."""

    kind: str | None = None
    """The `PuzzleKind` of a new puzzle, or None for one that the owner has."""
    measurements: dict[str, float | tuple[float, ...]] = Field(default_factory=dict)
    """Those of a puzzle that the owner has, as the fields of `BoughtPuzzle`."""


class StoredDesign(StrictModel):
    """A design. It takes a minute or more to find, and the parts are made to it."""

    arm: MeasuredArm
    wish: PuzzleWish
    text: str
    rows: tuple[tuple[str, str], ...]
    """What it chose, as labels and texts."""
    trial: str
    """How it did in its check."""
    change: str | None = None
    """What the owner has agreed to do first, such as "drill the holes to 9 mm"."""
    other_kind: str | None = None
    other_result: str = ""
    """A sentence on what a puzzle of `other_kind` would give."""
    is_built: bool = False


class SetupAnswers(StrictModel):
    """The answers so far. Typed text is kept as it was typed, even if it is no length."""

    kit: str | None = None
    """The kit whose lengths were last asked for."""
    typed_lengths: dict[str, dict[str, str]] = Field(default_factory=dict)
    """By kit, and then by dimension."""
    arm: MeasuredArm | None = None
    is_measuring_puzzle: bool = False
    typed_puzzle: dict[str, str] = Field(default_factory=dict)
    design: StoredDesign | None = None
    board: str | None = None
    """The name of a `BoardChoice`."""
    written: str | None = None
    """The text that `setup` wrote to the rig file. A file with any other is a person's own."""

    @property
    def current_design(self) -> StoredDesign | None:
        """The design, unless it is for another kit or other lengths than the arm has now."""
        return self.design if self.design and self.design.arm == self.arm else None
