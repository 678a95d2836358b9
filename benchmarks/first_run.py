"""Type the README's commands into one terminal, in order, in a fresh clone of the last commit.

python -m benchmarks.first_run [--python PATH] [--tests]

`make test` is left out unless you give --tests. The exit status is 1 if any command fails.
"""

import argparse
import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path
from typing import NamedTuple
from urllib.request import urlopen

CHECKOUT = Path(__file__).parents[1]
END_MARK = "--- exit status"
PAGE_ADDRESS = re.compile(r"http://127\.0\.0\.1:\d+\S*")
INTERRUPTED = 130


def commands_of(readme):
    """Return each line of the shell blocks, and for each Python block a command that runs it."""
    commands = []
    for language, block in re.findall(r"```(sh|python)\n(.*?)```", readme, re.S):
        if language == "sh":
            commands += block.splitlines()
        else:
            commands.append(f"python -c {shlex.quote(block)}")
    return commands


class Typed(NamedTuple):
    worked: bool
    output: str


class Terminal:
    """One shell, so that what a command activates is still active for the next."""

    def __init__(self, folder, environment):
        self._shell = subprocess.Popen(
            ["bash"],
            cwd=folder,
            env=environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
        )
        print("trap : INT", file=self._shell.stdin)  # Ctrl-C ends a command, and not the shell.

    def type(self, command):
        """Run a command. If its comment says Ctrl-C, it must first serve the page that it names."""
        script = f'{{ {command}\n}} </dev/null; echo "{END_MARK} $?"'
        print(script, file=self._shell.stdin, flush=True)
        serves = "Ctrl-C" in command
        served = False
        output = ""
        while END_MARK not in (line := next(self._shell.stdout)):
            output += line
            if serves and not served and (address := PAGE_ADDRESS.search(line)):
                with urlopen(address[0], timeout=60) as page:
                    served = b"<html" in page.read()
                os.killpg(self._shell.pid, signal.SIGINT)
        status = int(line.split()[-1])
        if serves:
            return Typed(served and status in (0, INTERRUPTED), output)
        return Typed(status == 0, output)

    def close(self):
        os.killpg(self._shell.pid, signal.SIGKILL)
        self._shell.communicate()


def newcomers_environment(folder, python):
    """Return an environment whose `python3` is this one, with nothing of ours installed."""
    tools = folder / "bin"
    tools.mkdir()
    (tools / "python3").symlink_to(Path(python).resolve())
    paths = [path for path in os.get_exec_path() if not shutil.which("hanoi-robot", path=path)]
    environment = dict(os.environ)
    environment.pop("PYTHONPATH", None)
    environment["PATH"] = os.pathsep.join([str(tools), *paths])
    environment["HANOI_ROBOT_STATE_DIR"] = str(folder / "state")
    return environment


def main(folder):
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--python", default=sys.executable)
    parser.add_argument("--tests", action="store_true")
    options = parser.parse_args()

    clone = folder / "hanoi_robot"
    subprocess.run(["git", "clone", "--quiet", CHECKOUT, clone], check=True)
    commands = commands_of((clone / "README.md").read_text("utf-8"))
    if not options.tests:
        commands.remove("make test")
    with closing(Terminal(clone, newcomers_environment(folder, options.python))) as terminal:
        for command in commands:
            began = time.perf_counter()
            typed = terminal.type(command)
            print(f"$ {command}\n{typed.output}({time.perf_counter() - began:.0f} s)\n", flush=True)
            if not typed.worked:
                print("That command failed.")
                return 1
    print(f"All {len(commands)} commands worked.")
    return 0


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(main(Path(scratch)))
