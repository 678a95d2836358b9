"""Makes the systemd unit for this installation, from the example in config/."""

import os
import re
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from hanoi_robot.errors import InputError
from hanoi_robot.files import shipped

UNIT_NAME = "hanoi-robot.service"
_PROTECTED_FOLDERS = ("/usr", "/boot", "/efi", "/etc")
"""The unit's ProtectSystem makes these read-only."""
_PLAIN_WORD = re.compile(r"[\w@%+=:,./-]+", re.ASCII)
_UNWRITABLE = re.compile("[\x00-\x1f\x7f\ud800-\udfff]")
"""Control characters, and the bytes of a file's name that are not UTF-8."""


def unit_text(user: str, command: Sequence[str], variables: Mapping[str, str], state: Path) -> str:
    """Return a unit that runs `command` as `user`, with these variables and this state folder.

    Every path must be absolute. Raise InputError for a word that a unit cannot hold.
    """
    environment = [_quoted(f"{name}={value}") for name, value in variables.items()]
    lines = {
        "User": user.replace("%", "%%"),
        "Environment": " ".join(environment),
        "ExecStart": _command_line(command),
    }
    example = (shipped("config") / UNIT_NAME).read_text(encoding="utf-8")
    unit = ["# Runs the exhibit from boot. `hanoi-robot exhibit --write-unit` wrote it.", ""]
    for line in example[example.index("[Unit]") :].splitlines():
        key = line.partition("=")[0]
        unit.append(f"{key}={lines[key]}" if key in lines else line)
        if key == "ProtectSystem" and any(map(state.is_relative_to, _PROTECTED_FOLDERS)):
            unit.append(f"ReadWritePaths={_quoted(str(state))}")
    return "\n".join(unit) + "\n"


def this_program() -> list[str]:
    """Return the words that start this installation's `hanoi-robot` from any folder."""
    script = Path(sys.argv[0]).absolute()
    if script.name == "hanoi-robot":
        return [str(script)]
    return [sys.executable, "-P", "-m", "hanoi_robot.cli.app"]


def this_user() -> str:
    """Return the name of the user who runs this process, or the number of one who has no name."""
    import pwd

    try:
        return pwd.getpwuid(os.geteuid()).pw_name
    except KeyError:
        return str(os.geteuid())


def _command_line(command: Sequence[str]) -> str:
    """Return a command as the value of ExecStart, which expands `$` in all but the first word."""
    if re.search(r"""["'\\$]""", command[0]):  # systemd starts no program with these in its path.
        command = ["/usr/bin/env", *command]
    return " ".join(_quoted(word.replace("$", "$$")) for word in command)


def _quoted(word: str) -> str:
    """Return a word as systemd reads it back unchanged. Raise InputError if there is no way."""
    if _UNWRITABLE.search(word):
        raise InputError(f"A unit cannot hold the characters in {word!a}. Use a plainer name.")
    word = word.replace("%", "%%")
    if _PLAIN_WORD.fullmatch(word):
        return word
    escaped = word.replace("\\", "\\\\").replace('"', '\\"')
    return f'"{escaped}"'
