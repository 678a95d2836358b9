"""Single keys from the terminal, without waiting for them or for Enter."""

import os
import re
import sys
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress

Keys = Callable[[], str | None]
"""Returns the next key or None: a character, or up, down, left, right, enter or escape."""

_NAMES = {"\r": "enter", "\n": "enter", "\x1b": "escape"}
_ARROWS = {"A": "up", "B": "down", "C": "right", "D": "left"}
_WINDOWS_ARROWS = {"H": "up", "P": "down", "M": "right", "K": "left"}


def person_present() -> bool:
    """Return whether standard input is a terminal, and this process is in its foreground."""
    if not sys.stdin.isatty():
        return False
    if sys.platform != "win32":
        with suppress(OSError):
            return os.tcgetpgrp(sys.stdin.fileno()) == os.getpgrp()
    return True


def keyboard() -> AbstractContextManager[Keys]:
    """Return a context that gives a function for the next pressed key, or None, without waiting.

    Ctrl-C still sends its signal. Without a terminal, the function always returns None.
    """
    return _terminal_keys() if person_present() else nullcontext(lambda: None)


def _key_names(typed: str) -> Iterator[str]:
    """Yield each key in raw terminal input. Drop escape sequences other than the arrows."""
    for key in re.findall(r"\x1b[\[O][\d;]*[A-Za-z~]|.", typed, flags=re.DOTALL):
        if len(key) == 1:
            yield _NAMES.get(key, key)
        elif key[-1] in _ARROWS:
            yield _ARROWS[key[-1]]


if sys.platform == "win32":
    import msvcrt

    @contextmanager
    def _terminal_keys() -> Iterator[Keys]:
        """Yield a function that polls the Windows console for a key."""

        def key() -> str | None:
            """Return the next pressed key, or None if there is none."""
            if not msvcrt.kbhit():
                return None
            first = msvcrt.getwch()
            if first in "\0\xe0":  # A special key comes in two parts.
                return _WINDOWS_ARROWS.get(msvcrt.getwch())
            return _NAMES.get(first, first)

        yield key

else:

    @contextmanager
    def _terminal_keys() -> Iterator[Keys]:
        """Turn off the terminal's line buffering for the block, and yield a function to poll it."""
        try:
            import select
            import termios
            import tty
        except ImportError:  # Not every build of Python has them.
            yield lambda: None
            return

        terminal = sys.stdin.fileno()
        settings = termios.tcgetattr(terminal)
        waiting: deque[str] = deque()

        def key() -> str | None:
            """Return the next pressed key, or None if there is none."""
            with suppress(OSError):  # The connection may have dropped.
                if select.select([terminal], [], [], 0)[0]:
                    waiting.extend(_key_names(os.read(terminal, 1024).decode(errors="ignore")))
            return waiting.popleft() if waiting else None

        tty.setcbreak(terminal, termios.TCSANOW)
        try:
            yield key
        finally:
            with suppress(termios.error):
                termios.tcsetattr(terminal, termios.TCSANOW, settings)
