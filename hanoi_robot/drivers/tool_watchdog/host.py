"""The host's end of the tool watchdog: starts it, and tells it when the tool is on."""

import logging
import os
import pickle
import secrets
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import IO, cast

from hanoi_robot.drivers.tool_watchdog import record
from hanoi_robot.drivers.tool_watchdog.process import ToolRelease, WatchdogJob
from hanoi_robot.drivers.tool_watchdog.record import ToolPhase, WatchdogRecord
from hanoi_robot.errors import MachineError

COMMAND = [sys.executable, "-P", "-m", "hanoi_robot.drivers.tool_watchdog"]
log = logging.getLogger(__name__)


class ToolWatchdog:
    """The calls that an output makes to its tool's watchdog. This base does nothing."""

    def take_over(self, release: ToolRelease) -> None:
        """Start guarding the tool, in place of any earlier watchdog, or raise MachineError."""

    def note_tool(self, *, on: bool) -> None:
        """Tell the watchdog that the tool is about to be on, or is off. Call it at every tick."""

    def leave(self) -> None:
        """Stop driving the tool. If it is on, the watchdog keeps its limit from here."""

    def dismiss(self) -> None:
        """End every watchdog of this arm, since the device has confirmed that all is off."""

    def needs_the_device(self) -> bool:
        """Return whether a watchdog of this arm may yet have to open the device."""
        return False


class WatchdogProcess(ToolWatchdog):
    """Runs one process from `take_over` until the tool is off and no longer driven."""

    def __init__(self, folder: Path) -> None:
        """`folder` holds the real arm's state."""
        self._folder = folder.absolute()
        self._process: subprocess.Popen[bytes] | None = None
        self._tool_on = False

    def take_over(self, release: ToolRelease) -> None:
        """Start a watchdog process and make it responsible for the tool, or raise MachineError."""
        self.leave()
        self._owner = secrets.token_hex(8)
        self._tool_on = False
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            self._process = _spawn()
            self._pipe = cast(IO[bytes], self._process.stdin)
            self._write(pickle.dumps(WatchdogJob(self._folder, self._owner, os.getpid(), release)))
            with record.change_lock(self._folder):
                record.write(
                    self._folder, WatchdogRecord(self._owner, release.tool, ToolPhase.DRIVEN)
                )
        except OSError as error:
            self._end_process()
            raise MachineError(
                f"The process that keeps the {release.tool}'s time limit does not start: {error}. "
                f"Check that there is free memory, and that you can write to {self._folder}."
            ) from error

    def note_tool(self, *, on: bool) -> None:
        """Tell the watchdog process when the tool goes on or off. A repeat sends nothing."""
        if self._process is None or on == self._tool_on:
            return
        self._tool_on = on
        try:
            self._write(f"on {time.monotonic()}\n".encode() if on else b"off\n")
        except OSError:
            if on:
                log.warning(
                    "The tool's watchdog has ended, so the tool would stay on if this program "
                    "were killed. Restart the program when it is safe to."
                )

    def leave(self) -> None:
        """Hand a tool that is on over to the watchdog process. If it is off, end the process."""
        if self._process and self._tool_on:
            with suppress(OSError):
                self._write(b"end\n")
            self._detach(self._process)
        elif self._process:
            self.dismiss()

    def dismiss(self) -> None:
        """Delete the file that says that the tool may be on, and kill our watchdog process.

        The watchdog of an earlier process ends too, once that file is gone.
        """
        if record.read(self._folder):
            with suppress(OSError), record.change_lock(self._folder):
                record.remove(self._folder)
        self._end_process()

    def needs_the_device(self) -> bool:
        """Return whether a watchdog's record says that the tool has yet to be switched off."""
        found = record.read(self._folder)
        return found is not None and found.phase is not ToolPhase.RELEASED

    def _write(self, data: bytes) -> None:
        """Send bytes down the pipe to the watchdog process at once."""
        self._pipe.write(data)
        self._pipe.flush()

    def _end_process(self) -> None:
        """Kill this host's watchdog process, if it has one, and delete its lock file."""
        if self._process:
            self._process.kill()
            self._process.wait()
            self._detach(self._process)
            with suppress(OSError):
                record.life_lock_path(self._folder, self._owner).unlink()

    def _detach(self, process: subprocess.Popen[bytes]) -> None:
        """Close the pipe to the watchdog, and see that it leaves no zombie when it ends."""
        self._process = None
        with suppress(OSError):
            self._pipe.close()
        if process.poll() is None:
            with suppress(RuntimeError):  # No thread starts while Python is exiting.
                threading.Thread(target=process.wait, name="watchdog", daemon=True).start()


def _spawn() -> subprocess.Popen[bytes]:
    """Start the watchdog out of reach of Ctrl-C and of a terminal that closes."""
    flags = 0
    if sys.platform == "win32":
        flags = subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.CREATE_NO_WINDOW
    search_path = os.pathsep.join(str(Path(entry).absolute()) for entry in sys.path)
    return subprocess.Popen(
        COMMAND,
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        env=os.environ | {"PYTHONPATH": search_path},
        start_new_session=True,
        creationflags=flags,
    )
