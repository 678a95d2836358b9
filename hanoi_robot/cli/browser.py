"""Show a page in the person's browser, where the computer has one."""

import os
import sys
import webbrowser
from pathlib import Path

from hanoi_robot.cli.dialogue import say

_SIGNS_OF_A_SCREEN = ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")
"""On Linux without any of these variables, `webbrowser` would start a text browser."""


def has_screen() -> bool:
    """Return whether this computer can show a web page."""
    return sys.platform != "linux" or any(map(os.environ.get, _SIGNS_OF_A_SCREEN))


def open_replay(replay: Path) -> None:
    """Open a replay in the browser and say where it is. With no browser, say how to watch it."""
    file = replay.resolve()
    if has_screen() and webbrowser.open(file.as_uri()):
        say(f"The replay is opening in your browser. If it does not appear, open {file}")
    else:
        say(f"To watch the arm, open this file in a browser, on any computer:\n    {file}")
