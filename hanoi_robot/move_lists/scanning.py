"""Reads a whole text. A long list says the same few things over and over: each is read once."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain, repeat

from hanoi_robot.move_lists import templates
from hanoi_robot.move_lists.grammar import NO_SOURCE, Form, Phrase, Style, parse
from hanoi_robot.move_lists.tables import Columns
from hanoi_robot.move_lists.text import records
from hanoi_robot.move_lists.tokens import Slot, kinds_of, tokenise
from hanoi_robot.planner.notation import fold

_NUMBER = re.compile(r"(\d+)")
_LONG_NUMBER = re.compile(r"[1-9]\d{3,}")  # No disk or peg. Made equal, step numbers repeat too.
_WORDY = re.compile("[^<>]*[wk][^<>]*")  # Kinds with an unknown word, and no arrow.
_STAND_INS = "\ue000\ue001\ue002\ue003\ue004"  # Private-use characters, which no real text has.
Parsed = dict[str, list[Phrase]]  # By shape.


@dataclass(frozen=True, eq=False, slots=True)
class Entry:
    """A phrase with its values filled in. Equal entries of a text are one object."""

    style: Style
    source: str | None
    target: str | None
    disk: int | None
    loose: int | None


def scan(text: str, pegs: Sequence[str], columns: Columns | None) -> tuple[list[Entry], list[int]]:
    """Return an entry for everything that a `plain` text says, and the line of each."""
    text, names = _with_stand_ins(text, pegs)
    text = _LONG_NUMBER.sub("9999", text)
    lines, found = records(text)
    split = {record: _NUMBER.split(record) for record in dict.fromkeys(found)}
    said = {record: ("0".join(pieces[::2]), pieces[1::2]) for record, pieces in split.items()}
    shapes = dict.fromkeys(shape for shape, _ in said.values())
    known = {*names, *templates.peg_words(shapes)}
    phrases = _parsed(shapes, known, columns)
    phrases |= _by_template(said.values(), phrases, known)
    entry = cache(Entry)

    def filled(phrase: Phrase, numbers: list[str]) -> Entry:
        pegs = (numbers[s] if isinstance(s, int) else s and names.get(s, s) for s in phrase[1:3])
        disks = (int(numbers[s][-18:]) if isinstance(s, int) else None for s in phrase[3:])
        return entry(phrase.style, *pegs, *disks)

    read = {r: [filled(p, numbers) for p in phrases[shape]] for r, (shape, numbers) in said.items()}
    each = list(map(read.__getitem__, found))
    return list(chain.from_iterable(each)), list(
        chain.from_iterable(map(repeat, lines, map(len, each)))
    )


def _parsed(shapes: Iterable[str], pegs: set[str], given: Columns | None) -> Parsed:
    """Parse each shape, under the last heading that came before the first move."""
    phrases, columns, has_moves = Parsed(), given, False
    for shape in shapes:
        if not has_moves and (heading := Columns.of_heading(shape, pegs)):
            columns, phrases[shape] = given or heading, []
        else:
            phrases[shape] = (columns.parse if columns else parse)(shape, pegs)
            has_moves |= any(phrase.style.form is Form.MOVE for phrase in phrases[shape])
    return phrases


def _by_template(said: Iterable[tuple[str, list[str]]], phrases: Parsed, pegs: set[str]) -> Parsed:
    """Return a better reading of the shapes that the grammar's words leave in doubt."""
    rows, members = defaultdict(list), defaultdict[tuple[Slot, ...], dict[str, list[Slot]]](dict)
    tokens_of = cache(lambda shape: tokenise(shape, pegs))
    for shape, numbers in said:
        if len(phrases[shape]) == 1 and len(tokens := tokens_of(shape)) <= templates.MOST_TOKENS:
            key = tuple("" if token.kind in "PLN" else token.slot for token in tokens)
            key = key[: len(kinds_of(tokens).rstrip("wk"))]  # A remark may follow a move.
            slots = members[key][shape] = [token.slot for token in tokens if token.kind in "PLN"]
            rows[key].append([numbers[slot] if isinstance(slot, int) else slot for slot in slots])
    better, roles = {}, {key: templates.roles(rows[key][: templates.SAMPLE]) for key in rows}
    for key, shapes in members.items():  # A prompt may stand before the first move, on its line.
        found = next(filter(None, (roles.get(key[n:]) for n in range(len(key)))), [])
        sources = {phrases[shape][0].source for shape in shapes}
        for shape, slots in shapes.items():
            (phrase,), kinds = phrases[shape], kinds_of(tokens_of(shape))
            form, problem, width, *_ = style = phrase.style
            if not found:  # In `disco 1 a C`, the `a` is no peg.
                is_fixed = len(sources - {None}) == 1 and len(shapes) >= templates.REPEATED
                if width and not problem and "w" in kinds and is_fixed:
                    better[shape] = [Phrase(style._replace(problem=NO_SOURCE))]
            elif form is Form.SUMMARY and shape.rstrip().endswith(":") and "x" not in kinds:
                better[shape] = [phrase._replace(style=style._replace(form=Form.TEMPLATE))]
            elif None in sources and (problem or width) and _WORDY.fullmatch(kinds):
                source, target, disk, *_ = *(slots[at] for at in found), None
                style = Style(Form.TEMPLATE, "", 2, style.words)
                better[shape] = [Phrase(style, source, target, loose=disk)]
    return better


def _with_stand_ins(text: str, pegs: Sequence[str]) -> tuple[str, dict[str, str]]:
    """Put one character for each name such as `peg 1`. Also return what each token stands for."""
    names = {}
    for name, stand_in in zip(sorted(map(fold, pegs), key=len)[::-1], _STAND_INS, strict=False):
        if re.fullmatch("[a-z]+|[0-9]{1,3}", name):
            names[name] = name
        else:
            names[stand_in] = name
            text = re.sub(rf"(?<![a-z0-9]){re.escape(name)}(?![a-z0-9])", stand_in, text)
    return text, names
