"""A machine-wide marker that a board may be holding an arm, seen by every user and state folder.

A marker is an empty file in a shared folder. Its name says it all, so no file that another user
could have planted is ever opened. It is only a precaution: failing to leave one stops nothing.
A note of the board's family is kept in the same way.
"""

import hashlib
import logging
import os
import stat
import tempfile
from contextlib import suppress
from pathlib import Path

from hanoi_robot.drivers import operating_system
from hanoi_robot.drivers.serial.ports import canonical_port

log = logging.getLogger(__name__)

_HELD = ".held"
_VOID = ".void"
_FAMILY = ".family"
_DIGEST_LENGTH = 16


def mark(device: str) -> None:
    """Leave a marker file which warns that the board on this port may be holding an arm."""
    if prefix := connection_id(device):
        _sweep(prefix)
        try:
            os.close(tempfile.mkstemp(_HELD, prefix, _folder())[0])
        except OSError as error:
            log.warning("Other users cannot be warned that %s holds an arm: %s", device, error)


def unmark(device: str) -> None:
    """Remove or void this port's markers, once its board is known to make no pulses."""
    for marker in _markers(device):
        with suppress(OSError):
            try:
                marker.unlink()
            except PermissionError:  # In a shared folder only its owner may remove it.
                marker.with_suffix(_VOID).touch(exist_ok=False)


def is_marked(device: str) -> bool:
    """Return whether this port's board was energised, and not since switched off or replugged."""
    return bool(_markers(device))


def note_family(device: str, name: str) -> None:
    """Note which family of board has answered on this port. It holds until a replugging."""
    if prefix := connection_id(device):
        _sweep(prefix)
        with suppress(OSError):
            (_folder() / f"{prefix}{name}{_FAMILY}").touch(exist_ok=False)


def noted_family(device: str) -> str | None:
    """Return the name of the family that was noted for the board now on this port, or None."""
    if prefix := connection_id(device):
        for note in _folder().glob(f"{prefix}*{_FAMILY}"):
            return note.stem.removeprefix(prefix)
    return None


def _sweep(prefix: str) -> None:
    """Remove the files that were left for earlier boards on the port with this connection id."""
    for old in _folder().glob(f"{prefix.rsplit('-', 2)[0]}-*"):
        if not old.name.startswith(prefix):
            with suppress(OSError):
                old.unlink()


def _markers(device: str) -> list[Path]:
    """Return the marker files that are in force for the board now on this port."""
    prefix = connection_id(device)
    found = _folder().glob(f"{prefix}*{_HELD}") if prefix else ()
    return [marker for marker in found if not os.path.lexists(marker.with_suffix(_VOID))]


def _folder() -> Path:
    """Return the markers' folder, which must be the same for every user.

    TMPDIR differs between users and a service may have its own /tmp, so /run/lock is preferred.
    """
    if os.name != "posix":
        return Path(os.environ.get("PUBLIC") or tempfile.gettempdir())
    locks = operating_system.path("/run/lock")
    with suppress(OSError):
        if locks.stat().st_mode & stat.S_IWOTH:
            return locks
    return operating_system.path("/tmp")


def connection_id(device: str) -> str | None:
    """Return an id for this port that changes when it is replugged, or None if there is no port.

    The names of its markers begin with it.
    """
    port = canonical_port(device)
    instance = ""  # Windows has no device file that would show a replugging.
    if os.name == "posix":
        try:
            node = Path(port).stat()
        except OSError:
            return None
        # Plugging in makes a new inode, but a pseudo-terminal's number is used again. A real
        # port's change time is no guide: udev changes its permissions while it is in use.
        made_ns = node.st_ctime_ns if port.startswith("/dev/pts/") else 0
        boot = operating_system.read_text(operating_system.path("/proc/sys/kernel/random/boot_id"))
        instance = f"{boot} {node.st_ino} {made_ns}"
    digests = (
        hashlib.sha256(os.fsencode(each)).hexdigest()[:_DIGEST_LENGTH] for each in (port, instance)
    )
    return f"hanoi-robot-{'-'.join(digests)}-"
