"""The firmware, running: its core built for this computer, or its AVR image in simavr."""

import ctypes
import os
import struct
import weakref
from enum import IntEnum
from typing import NamedTuple

from hanoi_robot.workshop.flash.tools import DEBIAN_HARDWARE
from testbed.firmware import build

BOOTLOADER_S = 1.4
"""How long an Uno takes to start its sketch after a reset."""

_BOOTLOADER_FOLDER = DEBIAN_HARDWARE / "arduino" / "avr" / "bootloaders"
_BOOTLOADERS = {
    # Debian's build is 20 bytes too long for its usual place, 0x7E00. Its jumps are relative.
    "uno": ("optiboot/optiboot_atmega328.hex", 0x7C00),
    "mega": ("stk500v2/stk500boot_v2_mega2560.hex", 0x3E000),
}
_PULSE = struct.Struct("QII")


class Level(IntEnum):
    FLOATING = -1
    LOW = 0
    HIGH = 1
    CHOPPED = 2  # The native board's summary of a soft start; simavr shows every edge.


class Pulse(NamedTuple):
    rise_s: float
    width_us: float
    pin: int


def _nanoseconds(seconds):
    return ctypes.c_uint64(round(seconds * 1e9))


class Emulator:
    """A board whose time moves only in `run_until`. Bytes reach it at 115200 baud."""

    resets_on_open = True

    def __init__(self, library, make, *arguments):
        self._library = build.load(library)
        constructor = getattr(self._library, make)
        constructor.restype = ctypes.c_void_p
        self._board = ctypes.c_void_p(constructor(*arguments))
        self._buffer = ctypes.create_string_buffer(1024 * _PULSE.size)
        weakref.finalize(self, self._library.emulator_free, self._board)
        self.now_s = 0.0
        self.reset(0.0)

    def reset(self, bootloader_s=BOOTLOADER_S):
        self._library.emulator_reset(self._board, _nanoseconds(self.now_s + bootloader_s))

    def run_until(self, time_s):
        self.now_s = time_s
        self._library.emulator_run_until(self._board, _nanoseconds(time_s))

    def write(self, data):
        self._library.emulator_write(self._board, bytes(data), len(data))

    def read(self):
        return self._drain(self._library.emulator_read, 1)

    def take_pulses(self):
        """Return the high pulses, on any pin, since the last call."""
        records = _PULSE.iter_unpack(self._drain(self._library.emulator_pulses, _PULSE.size))
        return [Pulse(rise_ns / 1e9, width_ns / 1e3, pin) for rise_ns, width_ns, pin in records]

    def set_switch(self, pin, closed):
        """Wire a pin to ground, or cut it loose."""
        self._library.emulator_ground(self._board, pin, closed)

    def level(self, pin):
        return Level(self._library.emulator_level(self._board, pin))

    def _drain(self, call, item_size):
        data = b""
        while count := call(self._board, self._buffer, len(self._buffer) // item_size):
            data += ctypes.string_at(self._buffer, count * item_size)
        return data


class NativeBoard(Emulator):
    """The portable core. It needs only a C++ compiler."""

    def __init__(self):
        super().__init__(build.native_library(), "native_new")


class AvrBoard(Emulator):
    """The image that `flash` uploads."""

    def __init__(self, name="uno"):
        image = build.image(name)
        chip = image.board.chip.encode()
        elf = os.fsencode(image.file.with_suffix(".elf"))
        super().__init__(build.simavr_library(), "simavr_new", chip, elf)

    @property
    def baud(self):
        return self._library.simavr_baud(self._board)

    @property
    def untouched_ram_bytes(self):
        return self._library.simavr_untouched_ram(self._board)


class FactoryBoard(AvrBoard):
    """The same image behind Arduino's own bootloader, which is slow to emulate."""

    def __init__(self, name):
        super().__init__(name)
        file, address = _BOOTLOADERS[name]
        lines = (_BOOTLOADER_FOLDER / file).read_text(encoding="ascii").split()
        records = (bytes.fromhex(line[1:]) for line in lines)  # Size, address, kind, data, sum.
        code = b"".join(record[4:-1] for record in records if record[3] == 0)
        self._library.simavr_burn_bootloader(self._board, address, code, len(code))
        self.reset()

    def reset(self, bootloader_s=0.0):
        super().reset(bootloader_s)
