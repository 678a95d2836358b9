"""A machine-wide note that a board may be holding an arm, for every user and state folder.

A marker is an empty file in a shared folder. Its name says it all, so no file that another user
could have planted is ever opened. It is only a precaution: failing to leave one stops nothing.
"""

import hashlib
import logging
import os
import stat
import tempfile
from contextlib import suppress
from pathlib import Path

from hanoi_robot.drivers import operating_system

log = logging.getLogger(__name__)

_HELD, _VOID = ".held", ".void"


def mark(device: str) -> None:
    """Note that this board is about to be energised."""
    if prefix := plugging(device):
        for old in _folder().glob(f"{prefix.rsplit('-', 2)[0]}-*"):
            if not old.name.startswith(prefix):  # From an earlier board on the same port.
                with suppress(OSError):
                    old.unlink()
        try:
            os.close(tempfile.mkstemp(_HELD, prefix, _folder())[0])
        except OSError as error:
            log.warning("Other users cannot be warned that %s holds an arm: %s", device, error)


def unmark(device: str) -> None:
    """Note that this board is known to make no pulses."""
    for marker in _markers(device):
        with suppress(OSError):
            try:
                marker.unlink()
            except PermissionError:  # In a shared folder only its owner may remove it.
                marker.with_suffix(_VOID).touch(exist_ok=False)


def is_marked(device: str) -> bool:
    """Whether this board was energised, and has not been switched off or plugged in again."""
    return bool(_markers(device))


def _markers(device: str) -> list[Path]:
    found = _folder().glob(f"{prefix}*{_HELD}") if (prefix := plugging(device)) else ()
    return [marker for marker in found if not os.path.lexists(marker.with_suffix(_VOID))]


def _folder() -> Path:
    """Return the same folder to everybody. TMPDIR differs, and a service may have its own /tmp."""
    if os.name != "posix":
        return Path(os.environ.get("PUBLIC") or tempfile.gettempdir())
    with suppress(OSError):
        if (locks := operating_system.path("/run/lock")).stat().st_mode & stat.S_IWOTH:
            return locks
    return operating_system.path("/tmp")


def plugging(device: str) -> str | None:
    """Return a name for this port that lasts until it is unplugged, or None if there is no port.

    The names of its markers begin with it.
    """
    port, instance = device.upper(), ""  # Windows has no device file to tell pluggings apart.
    if os.name == "posix":
        port = os.path.realpath(device)
        try:
            node = Path(port).stat()
        except OSError:
            return None
        # Plugging in makes a new inode, but a pseudo-terminal's number is used again. A real
        # port's change time is no guide: udev changes its permissions while it is in use.
        made_ns = node.st_ctime_ns if port.startswith("/dev/pts/") else 0
        boot = operating_system.read_text(operating_system.path("/proc/sys/kernel/random/boot_id"))
        instance = f"{boot} {node.st_ino} {made_ns}"
    digests = (hashlib.sha256(os.fsencode(each)).hexdigest()[:16] for each in (port, instance))
    return f"hanoi-robot-{'-'.join(digests)}-"
