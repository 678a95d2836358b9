"""Parse every record of a text. A long list repeats a few records, so each is parsed only once."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain, repeat
from typing import NamedTuple

from hanoi_robot.move_lists.grammar import Phrase, RecordForm, RecordStyle, parse_record
from hanoi_robot.move_lists.records import normalise, split_records
from hanoi_robot.move_lists.tables import TableColumns
from hanoi_robot.move_lists.templates import MAX_DIGITS, find_peg_words, reparse_by_template
from hanoi_robot.planner.notation import fold

_PLACEHOLDERS = "\ue000\ue001\ue002\ue003\ue004"  # Private-use characters, which no real text has.


@dataclass(frozen=True, eq=False, slots=True)
class ListEntry:
    """A move as it is written, or a record that is no move. Its style tells which.

    Equal entries of a text are one object, so they compare and hash quickly.
    """

    style: RecordStyle
    source: str | None
    target: str | None
    disk: int | None
    unlabelled: int | None
    """A number that could be the disk or the step."""


class Listing(NamedTuple):
    """Entries in order, and the line number of each."""

    entries: list[ListEntry]
    lines: list[int]

    def subset(self, indices: Sequence[int]) -> "Listing":
        """Return a listing of only the entries at these indices."""
        return Listing([self.entries[i] for i in indices], [self.lines[i] for i in indices])


def parse_entries(text: str, pegs: Sequence[str], columns: TableColumns | None = None) -> Listing:
    """Return an entry for each move in a text, and for each other record that is not blank.

    `pegs` are peg names to recognise beyond the usual ones. `columns` is what `--columns` said.
    """
    text, name_of = _with_placeholders(normalise(text), pegs)
    # A long number is no disk or peg. With those made equal, numbered steps repeat too.
    records, lines = split_records(re.sub(r"[1-9]\d{3,}", "9999", text))
    # A record's shape is its text with every number written as 0.
    shape_and_numbers = {
        record: (re.sub(r"\d+", "0", record), re.findall(r"\d+", record))
        for record in dict.fromkeys(records)
    }
    shapes = dict.fromkeys(shape for shape, _ in shape_and_numbers.values())
    peg_words = {*name_of, *find_peg_words(shapes)}
    phrases = _parse_shapes(shapes, peg_words, columns)
    phrases |= reparse_by_template(shape_and_numbers.values(), phrases, peg_words)
    shared_entry = cache(ListEntry)

    def fill_in(phrase: Phrase, numbers: list[str]) -> ListEntry:
        """Make an entry from a phrase, by looking up its slots in its record's numbers."""
        peg_names = (
            numbers[slot] if isinstance(slot, int) else name_of.get(slot or "", slot)
            for slot in (phrase.source, phrase.target)
        )
        disk_numbers = (
            int(numbers[slot][-MAX_DIGITS:]) if isinstance(slot, int) else None
            for slot in (phrase.disk, phrase.unlabelled)
        )
        return shared_entry(phrase.style, *peg_names, *disk_numbers)

    entries_of = {
        record: [fill_in(phrase, numbers) for phrase in phrases[shape]]
        for record, (shape, numbers) in shape_and_numbers.items()
    }
    entries = [entries_of[record] for record in records]
    entry_lines = map(repeat, lines, map(len, entries))
    return Listing(list(chain.from_iterable(entries)), list(chain.from_iterable(entry_lines)))


def _parse_shapes(
    shapes: Iterable[str], pegs: set[str], stated_columns: TableColumns | None
) -> dict[str, list[Phrase]]:
    """Return the phrases of each distinct line of a move list.

    Lines are read as table rows if the user named the columns, or if a table heading comes
    before the first move. The heading itself gets no phrase.
    """
    phrases: dict[str, list[Phrase]] = {}
    columns = stated_columns
    moves_have_begun = False
    for shape in shapes:
        heading = None if moves_have_begun else TableColumns.from_heading(shape, pegs)
        if heading:
            columns = stated_columns or heading
            phrases[shape] = []
        else:
            phrases[shape] = (
                columns.parse_row(shape, pegs) if columns else parse_record(shape, pegs)
            )
            moves_have_begun |= any(each.style.form is RecordForm.MOVE for each in phrases[shape])
    return phrases


def _with_placeholders(text: str, pegs: Sequence[str]) -> tuple[str, dict[str, str]]:
    """Replace each peg name that is not one token, such as `peg 1`, by a single character.

    Return the new text, and each peg's name by the token that now stands for it.
    """
    name_of = {}
    longest_first = sorted(map(fold, pegs), key=len, reverse=True)
    for name, placeholder in zip(longest_first, _PLACEHOLDERS, strict=False):
        if re.fullmatch("[a-z]+|[0-9]{1,3}", name):
            name_of[name] = name
        else:
            name_of[placeholder] = name
            text = re.sub(rf"(?<![a-z0-9]){re.escape(name)}(?![a-z0-9])", placeholder, text)
    return text, name_of
