"""The belief on disk: an SQLite file that a crash leaves at one commit or the next."""

import json
import math
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from datetime import UTC, datetime
from itertools import takewhile
from pathlib import Path
from typing import Any, NamedTuple

from hanoi_robot.control.belief import Belief, misfit
from hanoi_robot.errors import SAME_ARM, InputError, MachineError
from hanoi_robot.planner import Arrangement, Move, Rule
from hanoi_robot.rig import Rig
from hanoi_robot.rig.puzzle import Place

FILE_NAME = "journal.sqlite"
VERSION = 2
KEPT_ENTRIES = 1000
SAME_REST_MM = 25.0
"""A resting place that is edited by less than this is the same place, measured again."""
LOST = "found the journal empty or missing"
FAULT_EVENT = "fault "
"""How the event of a fault's entry begins. The fault's code follows."""
_APPLICATION_ID = int.from_bytes(b"Hnoi")
_SCHEMA = f"""
BEGIN;
PRAGMA application_id = {_APPLICATION_ID};
CREATE TABLE entries (
    number INTEGER PRIMARY KEY, time TEXT NOT NULL, event TEXT NOT NULL, belief TEXT NOT NULL
);
COMMIT;
"""


class JournalError(MachineError):
    """The journal cannot be read or written. The file is left as it is."""


class DamagedJournalError(JournalError):
    """The file is not a journal, or fails its integrity checks."""

    def __init__(self, path: Path) -> None:
        super().__init__(
            f"The journal {path} is damaged, and has been left as it is. Move it away, then run "
            f"`hanoi-robot resume` {SAME_ARM}, which asks where the arm and the disks are."
        )
        self.path = path


class JournalEntry(NamedTuple):
    """One commit: when, why, and the whole belief after it."""

    time: datetime
    event: str
    belief: Belief
    layout: dict[str, Any] | None = None
    """What the belief's names and numbers meant in the rig file. The first format has none."""


class Journal:
    """One arm's journal, open for writing. Its caller holds the arm's lock."""

    def __init__(self, folder: Path, rig: Rig, *, durable: bool = True) -> None:
        """Open or create it. `durable` syncs each commit, so that it survives a power cut."""
        self.path = folder / FILE_NAME
        self._layout = _layout(rig)
        self.latest = recall(folder, rig)
        with _explained(self.path, "written"):
            folder.mkdir(parents=True, exist_ok=True)
            self._database = sqlite3.connect(self.path, check_same_thread=False)
            # With a rollback file that is emptied and synced, the commit itself survives a cut.
            self._database.execute("PRAGMA journal_mode = TRUNCATE")
            self._database.execute(f"PRAGMA synchronous = {'EXTRA' if durable else 'OFF'}")
            self._database.execute("PRAGMA fullfsync = ON")  # A plain sync on macOS only caches.
            if _is_blank(self._database):
                self._database.executescript(_SCHEMA)
            self._database.execute(f"PRAGMA user_version = {VERSION}")
        if self.latest and self.latest.event == LOST:  # Or it would pass for a new one next time.
            self.write(self.latest.belief, LOST)

    def write(self, belief: Belief, event: str) -> None:
        """Commit a belief, and drop the oldest entry so that the file stops growing."""
        now = datetime.now(UTC).isoformat(timespec="seconds")
        with _explained(self.path, "written"), self._database as database:
            row = (now, event, _encoded(belief, self._layout))
            added = database.execute("INSERT INTO entries VALUES (NULL, ?, ?, ?)", row).lastrowid
            database.execute("DELETE FROM entries WHERE number <= ? - ?", (added, KEPT_ENTRIES))

    def close(self) -> None:
        """Close the database. Every write has been committed already."""
        self._database.close()


def initial_belief(rig: Rig) -> Belief:
    """Return the belief for an arm with no journal: parked, with a full tower on the first peg."""
    return Belief(Arrangement.tower(rig.disks.count, rig.pegs.names[0], rig.pegs.names))


def recall(folder: Path, rig: Rig) -> JournalEntry | None:
    """Return the latest journal entry, or None for an arm that has never run.

    Its belief is weakened where the rig file has been edited since. If the journal has been lost,
    the entry says that nothing is known.
    """
    entry = read_journal(folder)
    if entry is None:
        lost = replace(initial_belief(rig), known=False, parked=False, powered=True)
        return JournalEntry(datetime.now(UTC), LOST, lost) if has_run(folder) else None
    belief = entry.belief
    now = _layout(rig)
    then = entry.layout or now
    if misfit(belief.arrangement, rig):
        belief = replace(
            belief, arrangement=initial_belief(rig).arrangement, in_doubt=None, known=False
        )
    elif not (
        _same(then["pegs"], now["pegs"])
        and _same(then["disks"], now["disks"], belief.arrangement.disks)
    ):
        belief = replace(belief, known=False)
    same_rest = math.dist(then["rest"], now["rest"]) < SAME_REST_MM
    return entry._replace(belief=replace(belief, parked=belief.parked and same_rest))


def has_run(folder: Path) -> bool:
    """Return whether a state folder shows that its arm has run, although its journal is empty."""
    path = folder / FILE_NAME
    emptied = path.stat().st_size <= 1 if path.exists() else any(folder.glob("robot.log*"))
    return emptied or any(folder.glob("calibration*.json"))


def _layout(rig: Rig) -> dict[str, Any]:
    """Return the places and sizes that a belief depends on, so that later edits can be noticed."""
    rest = Place(radius_mm=rig.rest.radius_mm, angle_deg=rig.rest.angle_deg).xy_mm
    return {
        "pegs": [place.xy_mm for place in rig.pegs.at.values()],
        "disks": [[diameter_mm] for diameter_mm in rig.disks.diameters_mm],
        "rest": [*rest, rig.rest.support_height_mm],
    }


def _same(then: Sequence[Any], now: Sequence[Any], count: int | None = None) -> bool:
    """Return whether two lists of points name the same things in the same order.

    That is so if each of the first `count` points in either list is nearest to the point at the
    same index in the other. Without a `count`, all are compared.
    """
    return all(
        min(range(len(others)), key=lambda at: math.dist(thing, others[at])) == index
        for things, others in ((then, now), (now, then))
        for index, thing in enumerate(things[:count])
    )


def read_journal(folder: Path, *, with_doubt: bool = False) -> JournalEntry | None:
    """Return the latest entry, or with `with_doubt` the latest that has a disk in doubt.

    Return None if there is none. Another process may be writing meanwhile.
    """
    with _newest_first(folder) as entries:
        return next((each for each in entries if each.belief.in_doubt or not with_doubt), None)


def fault_unsettled_disks(folder: Path) -> bool:
    """Return whether a fault has disturbed the disks since their places were last known."""
    with _newest_first(folder) as entries:
        since_known = takewhile(lambda each: not each.belief.known, entries)
        return any(each.event.startswith(FAULT_EVENT) for each in since_known)


@contextmanager
def _newest_first(folder: Path) -> Iterator[Iterator[JournalEntry]]:
    """Yield a journal's entries, of which there may be none. Raise JournalError if damaged."""
    path = folder / FILE_NAME
    with _explained(path, "read"):
        if not path.exists():
            yield iter(())
            return
        # Not read-only: after a crash in mid-commit, the first reader has to roll that back.
        uri = f"{path.resolve().as_uri()}?mode=rw"
        with closing(sqlite3.connect(uri, uri=True)) as database:
            database.execute("BEGIN")
            if _is_blank(database):
                yield iter(())
                return
            _require_sound(database, path)
            rows = database.execute("SELECT time, event, belief FROM entries ORDER BY number DESC")
            try:
                yield (_decoded(*row) for row in rows)
            except (ValueError, KeyError, TypeError, InputError):
                raise DamagedJournalError(path) from None
            finally:
                rows.close()


def _is_blank(database: sqlite3.Connection) -> bool:
    """Return whether a database has no tables yet."""
    return not database.execute("SELECT 1 FROM sqlite_master").fetchone()


def _require_sound(database: sqlite3.Connection, path: Path) -> None:
    """Raise JournalError unless the database is an undamaged journal that this release can read."""
    application_id, integrity, version = (
        database.execute(f"PRAGMA {name}").fetchone()[0]
        for name in ("application_id", "quick_check", "user_version")
    )
    if application_id != _APPLICATION_ID or integrity != "ok":
        raise DamagedJournalError(path)
    if version > VERSION:
        raise JournalError(
            f"The journal {path} is from a newer release: its format is {version}, and this one "
            f"reads {VERSION}. Upgrade hanoi-robot."
        )


def _encoded(belief: Belief, layout: dict[str, Any]) -> str:
    """Return a belief, and the layout that it refers to, as the JSON of a journal row."""
    stacks = {
        "arrangement": belief.arrangement.to_dict(),
        "goal": belief.goal and belief.goal.to_dict(),
    }
    return json.dumps(vars(belief) | stacks | {"layout": layout})


def _decoded(time: str, event: str, text: str) -> JournalEntry:
    """Return the entry for a journal row of any format. Raise if the row makes no sense."""
    fields = json.loads(text)
    arrangement = Arrangement.from_dict(fields["arrangement"])
    in_doubt = Move(*fields["in_doubt"]) if fields["in_doubt"] else None
    if in_doubt:
        arrangement.after(in_doubt)  # This raises for an illegal move.
    goal = Arrangement.from_dict(fields["goal"]) if fields["goal"] else None
    known = fields["known"] is True
    parked = fields["parked"] is True
    powered = fields.get("powered", not parked) is not False  # The first format lacks it.
    rule = Rule(fields["rule"])
    show_disks = fields.get("show_disks")
    if not (show_disks is None or (isinstance(show_disks, int) and show_disks > 0)):
        raise ValueError(f"{show_disks!r} is no count of disks.")
    belief = Belief(arrangement, in_doubt, known, parked, goal, rule, powered, show_disks)
    return JournalEntry(datetime.fromisoformat(time), event, belief, fields.get("layout"))


@contextmanager
def _explained(path: Path, done: str) -> Iterator[None]:
    """Turn a block's database and file errors into JournalError. `done` is "read" or "written"."""
    try:
        yield
    except (sqlite3.Error, OSError, UnicodeError) as error:
        name = getattr(error, "sqlite_errorname", "")
        if name in ("SQLITE_NOTADB", "SQLITE_CORRUPT", "SQLITE_ERROR"):
            raise DamagedJournalError(path) from error
        raise JournalError(
            f"The journal {path} cannot be {done}: {getattr(error, 'strerror', None) or error}. "
            "Check that the disk has room and that you may write to that file and its folder."
        ) from error
