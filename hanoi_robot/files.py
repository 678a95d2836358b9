"""Where the package finds its own files and keeps the user's, and how it writes them safely."""

import logging
import os
import re
import sys
from contextlib import suppress
from pathlib import Path

STATE_VARIABLE = "HANOI_ROBOT_STATE_DIR"


def shipped(folder: str) -> Path:
    """Return the path of a folder that ships with the package: `config` or `firmware`.

    It is inside an installed package, and beside the package in a checkout.
    """
    package = Path(__file__).parent
    return package / folder if (package / folder).is_dir() else package.parent / folder


def state_dir() -> Path:
    """Return the folder for calibrations, journals and logs. It may not exist yet."""
    if chosen := os.environ.get(STATE_VARIABLE):
        return Path(chosen)
    from platformdirs import user_state_path

    return user_state_path("hanoi-robot", appauthor=False)


def rig_dir(rig_name: str) -> Path:
    """Return the folder that has a folder for each real or simulated arm of this name."""
    # The name is UTF-8 on the disk in any locale, so a service and a login find the same journal.
    return state_dir() / os.fsdecode(rig_name.encode())


def real_arm_dir(rig_name: str) -> Path:
    """Return the folder for the state of the real arm that has this name."""
    return rig_dir(rig_name) / "real"


def decode_text(data: bytes, *encodings: str) -> str:
    """Return a file's bytes as text, with `\\n` for every line end.

    A byte-order mark decides the encoding. Without one, it is the first that fits of UTF-8,
    `encodings`, Windows-1252 and Latin-1. So UTF-16 without the mark is misread, and the result has
    null characters by which the caller can refuse it.
    """
    from bs4.dammit import UnicodeDammit

    logging.getLogger("bs4.dammit").setLevel(logging.ERROR)  # It warns about an empty file.
    # Latin-1 fits any bytes, so the library never goes on to guess.
    order = ["utf-8", *encodings, "cp1252", "latin-1"]
    text = UnicodeDammit(data, user_encodings=order).unicode_markup or ""
    return re.sub("\r{1,2}\n|[\r\x85\u2028\u2029]", "\n", text)


def write_atomically(path: Path, content: str | bytes, *, private: bool = False) -> None:
    """Replace a file so that a power cut at any instant leaves the old one or the new one.

    Text is written as UTF-8. Only its owner can read a `private` file.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f"{path.name}.{os.getpid()}.draft")
    try:
        draft.touch(0o600 if private else 0o666)
        with draft.open("wb") as file:
            file.write(content.encode() if isinstance(content, str) else content)
            file.flush()
            _sync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
    sync_folder(path.parent)


def sync_folder(folder: Path) -> None:
    """Flush a folder's list of names to the disk. Only then does a new name survive a power cut."""
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            _sync(descriptor)
        finally:
            os.close(descriptor)


def _sync(descriptor: int) -> None:
    """Flush an open file to the disk itself. On macOS, fsync alone stops at the drive's cache."""
    os.fsync(descriptor)
    if sys.platform == "darwin":
        import fcntl

        with suppress(OSError):  # A network share does not have it.
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
