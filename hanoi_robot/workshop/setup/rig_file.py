"""The rig file that `setup` writes once the board is known. No file that exists is ever edited."""

import re
from pathlib import Path
from typing import Any

import tomlkit

from hanoi_robot.errors import InputError
from hanoi_robot.rig import Rig, load_rig
from hanoi_robot.rig.loading import parse_rig, read_rig_text
from hanoi_robot.workshop.new_files import named_after, unused_name, write_rig
from hanoi_robot.workshop.setup.bench import Bench
from hanoi_robot.workshop.setup.boards import BoardChoice


def is_brought(bench: Bench) -> bool:
    """Say whether the rig file is a person's own: one that `setup` did not write, or since edited.

    The first steps then only show what it says.
    """
    return bench.file.exists() and not _holds(bench, bench.progress.current.answers.written)


def planned_rig(bench: Bench, board: BoardChoice | None = None) -> Rig:
    """Return the rig that the file has if it was brought, or else the one that it is to have."""
    if is_brought(bench):
        rig = load_rig(bench.file)
        return board.expected_by(rig) if board else rig
    return parse_rig(_planned_text(bench, board), str(bench.file))


def is_up_to_date(bench: Bench, board: BoardChoice) -> bool:
    """Say whether the rig file exists, and there is nothing to write to it."""
    return is_brought(bench) or _holds(bench, _planned_text(bench, board))


def write_planned_rig(bench: Bench, board: BoardChoice) -> Path | None:
    """Write the rig file unless it is up to date, or raise InputError.

    One that `setup` wrote from earlier answers is kept as it is, under the name that is returned.
    """
    if is_up_to_date(bench, board):
        return None
    text = _planned_text(bench, board)
    aside = unused_name(bench.file, "earlier") if bench.file.exists() else None
    if aside:
        try:
            bench.file.rename(aside)
        except OSError as error:
            raise InputError(
                f"{bench.file} cannot be set aside: {error.strerror}. Make its folder writable."
            ) from None
    # Noted first, so that a crash cannot leave a file that looks like a person's own.
    bench.progress.answer(written=text)
    write_rig(bench.file, text)
    return aside


def _holds(bench: Bench, text: str | None) -> bool:
    """Say whether the rig file exists and has exactly this text."""
    return bench.file.exists() and read_rig_text(bench.file) == text


def _planned_text(bench: Bench, board: BoardChoice | None) -> str:
    """Return the design's text, named after the file, and with any board as its default."""
    design = bench.progress.current.answers.current_design
    if design is None:
        raise InputError("There is no puzzle for this arm yet. Go back to step 2.")
    text = design.text
    for dotted_key, value in board.settings.items() if board else ():
        *path, key = dotted_key.split(".")
        document: Any = tomlkit.parse(re.sub(rf"(?m)^# {key} = .*\n", "", text))
        table = document
        for name in path:
            table = table[name]
        table[key] = value
        text = tomlkit.dumps(document)
    return named_after(bench.file, text)
