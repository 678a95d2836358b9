"""The watchdog: it waits for its host to end, and then switches off a tool that was left on.

Its standard input is a pipe from the host. First comes a pickled `WatchdogJob`, and then a line
for each change: `on SECONDS` with the time on the monotonic clock, `off`, or `end`. It opens no
device until the tool is due to go off, so that it is never in a later host's way.
"""

import os
import pickle
import signal
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Protocol

from filelock import FileLock

from hanoi_robot.drivers.clock import Clock, WallClock
from hanoi_robot.drivers.tool_watchdog import record
from hanoi_robot.drivers.tool_watchdog.record import ToolPhase, WatchdogRecord

POLL_S = 0.25
RETRY_S = 2.0
_SHORTEST_SLEEP_S = 0.001


class ToolRelease(Protocol):
    """How one kind of tool is switched off from another process. It must be picklable."""

    tool: str
    """What to call the tool in a message."""
    hold_s: float
    """How long the tool may have been on, before it is switched off."""
    patience_s: float
    """How long to keep trying a device that is busy or does not answer."""

    def is_gone(self) -> bool:
        """Return whether the device has gone, and could not be recognised if it came back."""

    def switch_off(self) -> bool:
        """Switch off the tool and no joint, and close the device. Return whether it was on."""


@dataclass(frozen=True)
class WatchdogJob:
    """What a host tells its watchdog: the arm's state folder, their token, and how to act."""

    folder: Path
    owner: str
    host_pid: int
    release: ToolRelease


def enforce_time_limit(
    job: WatchdogJob, on_for_s: float, clock: Clock, hurried: Callable[[], bool]
) -> None:
    """Wait until a tool that has been on for `on_for_s` reaches its limit, then switch it off.

    Return early if a later host takes over. Once `hurried()` is true, try once without waiting.
    If the device never answers, the record stays, so that `status` and `doctor` can warn.
    """
    left_s = max(job.release.hold_s - on_for_s, 0.0)
    due_s = clock.now() + left_s
    with suppress(OSError):  # A full disk must not keep the tool on.
        _replace_record(
            job,
            WatchdogRecord(job.owner, job.release.tool, ToolPhase.WAITING, time.time() + left_s),
        )
    while record.is_owned_by(job.folder, job.owner) and not job.release.is_gone():
        left_s = due_s - clock.now()
        if left_s > 0 and not hurried():
            clock.sleep(max(min(left_s, POLL_S), _SHORTEST_SLEEP_S))
        elif _try_to_switch_off(job) or hurried() or -left_s > job.release.patience_s:
            return
        else:
            clock.sleep(RETRY_S)


def _try_to_switch_off(job: WatchdogJob) -> bool:
    """Switch the tool off unless a later host has taken over. Return False if that failed."""
    try:
        with record.change_lock(job.folder):
            if not record.is_owned_by(job.folder, job.owner):
                return True
            if job.release.switch_off():
                record.write(
                    job.folder,
                    WatchdogRecord(job.owner, job.release.tool, ToolPhase.RELEASED, time.time()),
                )
            else:
                record.remove(job.folder)
    except Exception:  # Each pin library has an exception class of its own.
        return False
    return True


def _replace_record(job: WatchdogJob, new: WatchdogRecord | None) -> None:
    """Replace or remove the record, unless another host has taken over."""
    with record.change_lock(job.folder):
        if not record.is_owned_by(job.folder, job.owner):
            return
        if new:
            record.write(job.folder, new)
        else:
            record.remove(job.folder)


def _wait_for_the_host(pipe: IO[bytes], host_pid: int) -> float | None:
    """Wait for the host to end. Return the monotonic time when the tool went on, or None."""
    on_since_s: float | None = None

    def listen() -> None:
        """Track the host's `on` and `off` lines, until it says `end` or the pipe closes."""
        nonlocal on_since_s
        for line in pipe:
            word, _, seconds = line.strip().partition(b" ")
            if word == b"end":
                return
            on_since_s = float(seconds) if word == b"on" else None

    listener = threading.Thread(target=listen, daemon=True)
    listener.start()
    orphaned = False
    while listener.is_alive() and not orphaned:
        # A child that the host has forked keeps the pipe open after the host's death.
        orphaned = os.name == "posix" and os.getppid() != host_pid
        listener.join(POLL_S)
    return on_since_s


def main() -> None:
    """Run the watchdog: read its job, wait for the host to end, and switch off a tool left on."""
    # systemd sends SIGTERM to what is left of a service, and soon kills it. So that means "now".
    terminated = threading.Event()
    signal.signal(signal.SIGTERM, lambda *_: terminated.set())
    # Python aborts at exit if a thread is still reading `sys.stdin` itself.
    pipe = os.fdopen(os.dup(sys.stdin.fileno()), "rb")
    job: WatchdogJob = pickle.load(pipe)
    life_lock = record.life_lock_path(job.folder, job.owner)
    with FileLock(life_lock):
        on_since_s = _wait_for_the_host(pipe, job.host_pid)
        if on_since_s is None:
            _replace_record(job, None)
        else:
            enforce_time_limit(job, time.monotonic() - on_since_s, WallClock(), terminated.is_set)
    life_lock.unlink(missing_ok=True)
