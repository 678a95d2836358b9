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
RP2040 = Path(__file__).parent / "rp2040"
BUILT = Path(__file__).parents[2] / "build" / "firmware-tests"
RECIPES = [Path(__file__), Path(flash.tools.__file__), Path(flash.models.__file__)]
SIMAVR_HEADERS = Path("/usr/include/simavr")
COMPILER = os.environ.get("CXX", "c++")
STRICT = ["-std=c++11", "-Wall", "-Wextra", "-Werror"]
SHARED = ["-O2", "-shared", "-fPIC"]
ARM_COMPILER = "arm-none-eabi-g++"
BARE_METAL = [
    *("-mcpu=cortex-m0plus", "-mthumb", "-ffreestanding", "-nostdlib"),
    *("-fno-exceptions", "-fno-rtti", "-Wl,--no-warn-rwx-segments"),
]


def built_once(name, make):
    """Return the file or folder that `make(path)` writes. Processes may race to build it."""
    digest = hashlib.sha256()
    for source in sorted([*SKETCH.rglob("*.*"), *HERE.iterdir(), *RP2040.rglob("*.*"), *RECIPES]):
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


@cache
def pico_image(clock_hz):
    """Return the whole sketch for an RP2040, on a stand-in for the arduino-pico core."""
    command = [
        *(ARM_COMPILER, *BARE_METAL, "-T", RP2040 / "image.ld"),
        *("-std=gnu++17", "-Os", "-Wall", "-Wextra", "-Werror"),  # As that core compiles.
        *("-DARDUINO_ARCH_RP2040", f"-DF_CPU={clock_hz}L", "-I", RP2040, "-I", SKETCH),
        *("-include", "Arduino.h", "-x", "c++", flash.SKETCH, "-x", "none"),
        *(*sorted(SKETCH.glob("*.cpp")), *CORE, RP2040 / "runtime.cpp", "-lgcc"),
    ]

    def make(path):
        subprocess.run([*command, "-o", path], check=True)
        subprocess.run(["arm-none-eabi-objcopy", "-O", "binary", path], check=True)

    return built_once(f"pico-{clock_hz}.bin", make)


def require_avr_tools(need):
    need("arduino-builder", flash.DEBIAN_PACKAGES, flash.DebianTools.installed())
    need("libsimavr", "libsimavr-dev libelf-dev", (SIMAVR_HEADERS / "sim_avr.h").exists())
