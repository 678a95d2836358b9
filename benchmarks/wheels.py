"""Find what pip would have to compile, on each computer and Python that we support.

python -m benchmarks.wheels

pip takes the newest version that has a wheel for the computer *or* a source archive. So the
resolution here allows source archives too: one with wheels only would settle on an older version,
and hide the build that pip starts. Nothing is installed. The exit status is 1 if any install fails.
"""

import os
import subprocess
import sys
import tomllib
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from pathlib import Path
from typing import NamedTuple

PYPROJECT = Path(__file__).parents[1] / "pyproject.toml"
PYTHONS = ("3.11", "3.12", "3.13", "3.14")
INSTALLS = ("camera,parts,physics", "dev")
"""The README's extras, and `dev`, which includes `alerts` and `feetech`."""
PARALLEL = 4
"""A resolution spends most of its time waiting for the index."""
PURE_PYTHON = {"font-roboto", "ftservo-python-sdk"}
"""Source archives that install without a compiler."""


class Computer(NamedTuple):
    name: str
    uv_platform: str
    sys_platform: str
    machine: str
    macos: str = ""


COMPUTERS = (
    Computer("Linux x86-64, glibc 2.28", "x86_64-manylinux_2_28", "linux", "x86_64"),
    Computer("Linux aarch64, glibc 2.28", "aarch64-manylinux_2_28", "linux", "aarch64"),
    Computer("Apple silicon, macOS 13", "aarch64-apple-darwin", "darwin", "arm64", "13.0"),
    Computer("Intel Mac, macOS 12", "x86_64-apple-darwin", "darwin", "x86_64", "12.0"),
    Computer("Windows x86-64", "x86_64-pc-windows-msvc", "win32", "AMD64"),
)
"""Each has the oldest glibc or macOS that we support. A later one takes the same wheels."""


def resolve(computer, python, extras):
    """Return the packages that pip would choose, each with the wheels that fit the computer."""
    command = [sys.executable, "-m", "uv", "pip", "compile", PYPROJECT, "--quiet"]
    command += ["--format", "pylock.toml", "--python-version", python]
    command += ["--python-platform", computer.uv_platform]
    command += [f"--extra={extra}" for extra in extras.split(",")]
    environment = dict(os.environ)
    if computer.macos:
        environment["MACOSX_DEPLOYMENT_TARGET"] = computer.macos
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=True)
    return tomllib.loads(done.stdout)["packages"]


def failure(computer, python, extras):
    """Return why this install fails without a compiler, or None if it does not."""
    try:
        packages = resolve(computer, python, extras)
    except subprocess.CalledProcessError as error:
        return " ".join(error.stderr.split())
    compiled = [
        f"{package['name']} {package['version']}"
        for package in packages
        if not package.get("wheels") and package["name"] not in PURE_PYTHON
    ]
    return f"compiles {', '.join(compiled)}" if compiled else None


def main():
    cases = list(product(COMPUTERS, PYTHONS, INSTALLS))
    status = 0
    with ThreadPoolExecutor(PARALLEL) as pool:
        failures = pool.map(lambda case: failure(*case), cases)
        for (computer, python, extras), why in zip(cases, failures, strict=True):
            print(f"{computer.name}, Python {python}, [{extras}]: {why or 'ok'}", flush=True)
            if why:
                status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
