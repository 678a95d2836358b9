"""The file that says that an arm's tool may be on, and which watchdog is responsible for it."""

import json
import time
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from filelock import BaseFileLock, FileLock

from hanoi_robot.drivers.operating_system import is_locked
from hanoi_robot.errors import SAME_ARM
from hanoi_robot.files import write_atomically

FILE_NAME = "tool-watchdog.json"
FORMAT_VERSION = 1
_LOCK_TIMEOUT_S = 5.0


class ToolPhase(StrEnum):
    """Who is keeping the tool's time limit."""

    DRIVEN = "driven"
    """The host keeps the limit, and the watchdog waits for the host to end."""
    WAITING = "waiting"
    """The host has ended with the tool on."""
    RELEASED = "released"
    """The watchdog has switched the tool off."""


class WatchdogRecord(NamedTuple):
    """The contents of the file."""

    owner: str
    """The watchdog's token."""
    tool: str
    """What to call the tool in a message."""
    phase: ToolPhase
    release_time_s: float = 0.0
    """When the tool is to be switched off, or was, in seconds since the epoch."""


class ToolNotice(NamedTuple):
    """What a person should know about a tool that was left on. The codes are stable."""

    code: str
    message: str
    remedy: str


def read(folder: Path) -> WatchdogRecord | None:
    """Return the watchdog's record, or None. A damaged one reads as a tool with no watchdog."""
    try:
        fields = json.loads((folder / FILE_NAME).read_bytes())
        return WatchdogRecord(
            str(fields["owner"]),
            str(fields["tool"]),
            ToolPhase(fields["phase"]),
            float(fields["release_time_s"]),
        )
    except (FileNotFoundError, NotADirectoryError):
        return None
    except (OSError, ValueError, LookupError, TypeError):
        return WatchdogRecord("unknown", "tool", ToolPhase.DRIVEN)


def write(folder: Path, record: WatchdogRecord) -> None:
    """Replace the watchdog's record in an arm's state folder, in one step."""
    write_atomically(folder / FILE_NAME, json.dumps({"version": FORMAT_VERSION} | record._asdict()))


def remove(folder: Path) -> None:
    """Delete the watchdog's record, if there is one, since the tool is known to be off."""
    (folder / FILE_NAME).unlink(missing_ok=True)


def is_owned_by(folder: Path, owner: str) -> bool:
    """Return whether the watchdog with this token is still responsible for the arm's tool."""
    record = read(folder)
    return record is not None and record.owner == owner


def change_lock(folder: Path) -> BaseFileLock:
    """Return the lock under which the record is changed, and under which a watchdog acts."""
    return FileLock(folder / "tool-watchdog.lock", timeout=_LOCK_TIMEOUT_S)


def life_lock_path(folder: Path, owner: str) -> Path:
    """Return the file that a watchdog keeps locked for as long as it runs."""
    return folder / f"tool-watchdog-{owner}.lock"


def report(folder: Path, *, in_use: bool) -> ToolNotice | None:
    """Return a notice about a tool that was left on when its program ended, or None.

    `in_use` says that a running program has the arm, and so keeps the time limit itself.
    """
    record = read(folder)
    if record is None or (in_use and record.phase is ToolPhase.DRIVEN):
        return None
    resume = f"`hanoi-robot resume` {SAME_ARM}"
    when = time.strftime("%H:%M:%S", time.localtime(record.release_time_s))
    if record.phase is ToolPhase.RELEASED:
        return ToolNotice(
            "tool_released",
            f"The {record.tool} was left on when its program ended. It was switched off at {when}.",
            f"Its disk may have dropped. Check that, then run {resume}.",
        )
    if not is_locked(life_lock_path(folder, record.owner)):
        return ToolNotice(
            "tool_unguarded",
            f"The {record.tool} may have been left on, and no process is left to switch it off.",
            f"It can overheat. Support the arm and switch its supply off, or run {resume} now.",
        )
    deadline = f"at {when}" if record.phase is ToolPhase.WAITING else "within its time limit"
    return ToolNotice(
        "tool_on",
        f"The {record.tool} was left on when its program ended. It will be switched off "
        f"{deadline}.",
        f"Before then, run {resume}, or its disk may drop.",
    )
