"""Writes a `hanoi-robot` command in a form that can be pasted."""

import shlex
import subprocess
import sys


def command_line(*arguments: object, **options: object) -> str:
    """Return a `hanoi-robot` command line, quoted for this system's shell.

    `arm_seed=1` becomes `--arm-seed 1`. An option that is None is left out.
    """
    words = ["hanoi-robot", *map(str, arguments)]
    for option, value in options.items():
        if value is not None:
            words += [f"--{option.replace('_', '-')}", str(value)]
    return subprocess.list2cmdline(words) if sys.platform == "win32" else shlex.join(words)
