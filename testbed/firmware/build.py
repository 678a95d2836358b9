"""Compiles the firmware for the tests, once for each version of the sources."""

import ctypes
import hashlib
import os
import subprocess
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path

from hanoi_robot.workshop import flash

SKETCH = flash.SKETCH.parent
CORE = sorted((SKETCH / "src").glob("*.cpp"))
HERE = Path(__file__).parent / "cpp"
BUILT = Path(__file__).parents[2] / "build" / "firmware-tests"
RECIPES = [Path(__file__), Path(flash.__file__)]
SIMAVR_HEADERS = Path("/usr/include/simavr")
COMPILER = os.environ.get("CXX", "c++")
STRICT = ["-std=c++11", "-Wall", "-Wextra", "-Werror"]
SHARED = ["-O2", "-shared", "-fPIC"]


def built_once(name, make):
    """Return the file or folder that `make(path)` writes. Processes may race to build it."""
    digest = hashlib.sha256()
    for source in sorted([*SKETCH.rglob("*.*"), *HERE.iterdir(), *RECIPES]):
        digest.update(source.read_bytes())
    product = BUILT / digest.hexdigest()[:16] / name
    if not product.exists():
        product.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=product.parent) as scratch:
            make(Path(scratch, name))
            with suppress(OSError):  # A folder that another process has just built stays.
                Path(scratch, name).replace(product)
    return product


def _compiled(name, *arguments):
    command = [COMPILER, *STRICT, "-I", SKETCH / "src", *arguments]
    return built_once(name, lambda path: subprocess.run([*command, "-o", path], check=True))


@cache
def load(library):
    return ctypes.CDLL(str(library))


@cache
def native_library():
    return _compiled("native.so", *SHARED, HERE / "native.cpp", HERE / "player.cpp", *CORE)


@cache
def simavr_library():
    return _compiled(
        "simavr.so", *SHARED, f"-isystem{SIMAVR_HEADERS}", HERE / "simavr.cpp", "-lsimavr"
    )


@cache
def fuzzer():
    sanitisers = ["-O1", "-g", "-fsanitize=address,undefined", "-fno-sanitize-recover=all"]
    return _compiled("fuzz", *sanitisers, HERE / "fuzz.cpp", *CORE)


@cache
def image(name):
    """Return the sketch as `hanoi-robot flash --board NAME` builds it."""
    board = flash.BOARDS[name]

    def make(folder):
        log = flash.DebianTools().build(board, folder).log
        (folder / "log.txt").write_text(log, encoding="utf-8")

    folder = built_once(name, make)
    hex_file = folder / f"{flash.SKETCH.name}.hex"
    return flash.FirmwareImage(board, hex_file, (folder / "log.txt").read_text(encoding="utf-8"))


def require_avr_tools(need):
    need("arduino-builder", flash.DEBIAN_PACKAGES, flash.DebianTools.installed())
    need("libsimavr", "libsimavr-dev libelf-dev", (SIMAVR_HEADERS / "sim_avr.h").exists())
