"""The rotating log: enough to explain a stop the morning after."""

import io
import logging
import re
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from datetime import datetime
from logging.handlers import QueueHandler, QueueListener, RotatingFileHandler
from pathlib import Path
from queue import SimpleQueue
from typing import NamedTuple

FILE_NAME = "robot.log"
FILE_BYTES = 1_000_000
OLD_FILES = 4
_FAULT = re.compile(r"^([-0-9]{10} [:0-9]{8}),\d+ ERROR fault (\w+): (.*)", re.MULTILINE)

package_log = logging.getLogger("hanoi_robot")
package_log.addHandler(logging.NullHandler())  # Or Python would print warnings by itself.


class LoggedFault(NamedTuple):
    """A fault, as it was read back from the log."""

    at: datetime
    """In local time."""
    code: str
    message: str


class _LogFile(RotatingFileHandler):
    """A rotating log that never prints errors of its own."""

    def _open(self) -> io.TextIOWrapper:
        """Open the log without a buffer.

        A buffer has a lock. A child that is forked during a write would wait for that lock for ever
        as it exits, since the thread that holds it exists only in the parent.
        """
        return io.TextIOWrapper(io.FileIO(self.baseFilename, "a"), self.encoding)

    def handleError(self, record: logging.LogRecord) -> None:  # noqa: N802
        """Drop a line that cannot be written. On a full disk, the journal stops the arm."""


@contextmanager
def logging_to(folder: Path) -> Iterator[None]:
    """Write the package's log to this folder during a block, on a thread of its own."""
    file = _LogFile(folder / FILE_NAME, "a", FILE_BYTES, OLD_FILES, "utf-8", delay=True)
    file.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(message)s"))
    with closing(file), logging_through(file):
        yield


@contextmanager
def logging_through(target: logging.Handler) -> Iterator[None]:
    """Pass the package's log to a handler during a block, on a thread where it delays nothing."""
    records: SimpleQueue[logging.LogRecord] = SimpleQueue()
    handler = QueueHandler(records)
    writer = QueueListener(records, target)
    level = package_log.level
    package_log.setLevel(min(package_log.getEffectiveLevel(), logging.INFO))
    package_log.addHandler(handler)
    writer.start()
    try:
        yield
    finally:
        package_log.removeHandler(handler)
        package_log.setLevel(level)
        writer.stop()


def last_logged_fault(folder: Path) -> LoggedFault | None:
    """Return the latest fault that the controller latched, as far back as the log goes."""
    for suffix in "", *(f".{number}" for number in range(1, OLD_FILES + 1)):
        with suppress(OSError, ValueError):
            text = (folder / f"{FILE_NAME}{suffix}").read_text("utf-8", "replace")
            if found := _FAULT.findall(text):
                at, code, message = found[-1]
                return LoggedFault(datetime.fromisoformat(at), code, message)
    return None
