"""The firmware on a Raspberry Pi Pico, instruction by instruction, in Wokwi's rp2040js.

`python -m testbed.firmware.pico` installs that emulator from npm, into the user's cache.
"""

import atexit
import itertools
import json
import os
import select
import shutil
import subprocess
import weakref
from functools import cache

from platformdirs import user_cache_path

from testbed.firmware import build
from testbed.firmware.emulator import Level, Pulse

VERSION = "1.4.3"
FOLDER = user_cache_path("hanoi-robot") / f"rp2040js-{VERSION}"
MODULES = FOLDER / "node_modules"
PATIENCE_S = 60
CLOCK_HZ = 133_000_000
"""The arduino-pico core's default, which its later versions raise to 200 MHz."""


def install():
    """Fetch the emulator, unless it is there already."""
    if not (MODULES / "rp2040js").is_dir():
        quietly = ["--no-package-lock", "--ignore-scripts", "--no-audit", "--no-fund"]
        command = ["npm", "install", *quietly, "--prefix", FOLDER, f"rp2040js@{VERSION}"]
        subprocess.run(command, check=True)


def missing_tool():
    """Return a line that names the first missing tool and how to install it, or None."""
    if not shutil.which(build.ARM_COMPILER):
        return (
            f"{build.ARM_COMPILER} is missing: "
            "sudo apt-get install --no-install-recommends gcc-arm-none-eabi"
        )
    if not shutil.which("node"):
        return "node is missing: sudo apt-get install nodejs npm"
    if not (MODULES / "rp2040js").is_dir():
        return "rp2040js is missing: make rp2040js"
    return None


def require_tools():
    """Skip the test that is running if a tool is missing; in CI, fail it."""
    import pytest

    if missing := missing_tool():
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(missing)


class _NodeProcess:
    """One Node.js for all of this process's boards, since it is slow to start and to warm up."""

    def __init__(self):
        self.numbers = itertools.count()
        self.unplugged = []
        self._process = subprocess.Popen(
            ["node", build.RP2040 / "boards.cjs"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"NODE_PATH": str(MODULES)},
            start_new_session=True,  # Ctrl-C is for us. It ends when its input does.
        )
        atexit.register(self._process.communicate)

    def call(self, number, calls):
        """Make these calls on one board, and return its report."""
        unplugged = [self.unplugged.pop() for _ in range(len(self.unplugged))]
        self._process.stdin.write(json.dumps([number, calls, unplugged]).encode() + b"\n")
        self._process.stdin.flush()
        if not select.select([self._process.stdout], [], [], PATIENCE_S)[0]:
            self._process.kill()
        answer = self._process.stdout.readline()
        assert answer, "rp2040js has hung, or has ended with an error on standard error."
        return json.loads(answer)


_node = cache(_NodeProcess)


class PicoBoard:
    """Has the methods of an `Emulator`. What it is told takes effect in the next `run_until`."""

    resets_on_open = False

    def __init__(self, clock_hz=CLOCK_HZ):
        self.now_s = 0.0
        self._number = next(_node().numbers)
        self._calls = [("plugIn", str(build.pico_image(clock_hz)), clock_hz)]
        self._received = b""
        self._pulses = []
        weakref.finalize(self, _node().unplugged.append, self._number)
        self.run_until(0.0)

    def reset(self):
        self._calls.append(("reset",))

    def hang(self):
        """Stop the firmware's main loop for good, and leave its interrupts running."""
        self._calls.append(("hang",))

    def run_until(self, time_s):
        self.now_s = time_s
        # A signal's handler may add a call at any moment.
        calls = [self._calls.pop(0) for _ in range(len(self._calls))]
        report = _node().call(self._number, [*calls, ("runUntil", time_s * 1e9)])
        self._received += bytes.fromhex(report["bytes"])
        self._levels = report["levels"]
        for rise_ns, width_ns, pin in report["pulses"]:
            self._pulses.append(Pulse(rise_ns / 1e9, round(width_ns) / 1e3, pin))

    def write(self, data):
        self._calls.append(("write", bytes(data).hex()))

    def read(self):
        data = self._received
        self._received = b""
        return data

    def take_pulses(self):
        pulses = self._pulses
        self._pulses = []
        return pulses

    def set_switch(self, pin, closed):
        self._calls.append(("ground", pin, closed))

    def level(self, pin):
        return Level(self._levels[pin])


if __name__ == "__main__":
    install()
