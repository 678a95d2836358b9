"""An Uno's bootloader behind a pseudo-terminal: as much of STK500 as Optiboot speaks."""

import os
import threading
import tty
from contextlib import suppress

_IN_SYNC = b"\x14"
_OK = b"\x10"
_SIGNATURE = b"\x1e\x95\x0f"
_ARGUMENT_BYTES = {b"A": 1, b"B": 20, b"E": 5, b"U": 2, b"V": 4, b"d": 3, b"t": 3}


class Bootloader:
    def __init__(self):
        self.flash = bytearray(b"\xff" * 32768)
        self._address = 0
        self._master, self._slave = os.openpty()
        tty.setraw(self._slave)
        self.port = os.ttyname(self._slave)
        self._thread = threading.Thread(target=self._serve)
        self._thread.start()

    def close(self):
        os.close(self._slave)
        self._thread.join()

    def _serve(self):
        with os.fdopen(self._master, "rb") as wire, suppress(OSError):
            while command := wire.read(1):
                answer = self._obey(command, wire.read(_ARGUMENT_BYTES.get(command, 0)), wire)
                wire.read(1)  # Every command ends with a space.
                os.write(self._master, _IN_SYNC + answer + _OK)

    def _obey(self, command, arguments, wire):
        size = int.from_bytes(arguments[:2], "big")
        page = slice(self._address, self._address + size)
        if command == b"U":
            self._address = 2 * int.from_bytes(arguments, "little")
        elif command == b"d":
            self.flash[page] = wire.read(size)
        return {b"A": b"\x03", b"V": b"\0", b"t": self.flash[page], b"u": _SIGNATURE}.get(
            command, b""
        )
