"""The towers, drawn in a terminal."""

from collections.abc import Mapping, Sequence

from rich.cells import cell_len
from rich.text import Text

from hanoi_robot.planner.colours import ADVISED_COLOURS, Colour, colour_of, hex_code, ink_on

MAX_DRAWN_DISKS = 16


def draw_towers(
    stacks: Mapping[str, Sequence[int]],
    disks: int,
    columns: int,
    held: tuple[int, str] | None = None,
    colours: Sequence[Colour] = ADVISED_COLOURS,
) -> Text:
    """Draw each peg's disks as text art, or list them if that is wider than `columns`.

    `disks` is the puzzle's size. `held` is a disk in the arm's hand, and the peg to draw it over.
    """
    width = max(2 * disks + 3, *(cell_len(peg) + 2 for peg in stacks))
    if disks > MAX_DRAWN_DISKS or width * len(stacks) > columns:
        return Text("\n".join(f"{peg}: {' '.join(map(str, s))}" for peg, s in stacks.items()))
    rows = [[_draw_disk(held[0], colours) if held and held[1] == peg else Text() for peg in stacks]]
    for level in range(disks, -1, -1):
        rows.append(
            [
                _draw_disk(s[level], colours) if level < len(s) else Text("│")
                for s in stacks.values()
            ]
        )
    rows.append([Text("┴".center(width - 2, "─")) for _ in stacks])
    rows.append([Text(peg, "bold") for peg in stacks])
    for cell in (cell for row in rows for cell in row):
        cell.align("center", width)
    return Text("\n").join(Text().join(row) for row in rows)


def _draw_disk(disk: int, colours: Sequence[Colour]) -> Text:
    """Return a disk as coloured text. The brackets show its width where there is no colour."""
    colour = colour_of(disk, colours)
    style = f"{hex_code(ink_on(colour))} on {hex_code(colour)}"
    return Text.assemble((f"({str(disk).center(2 * disk - 1)})", style))
