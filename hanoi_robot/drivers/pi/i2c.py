"""One chip on an I2C bus."""

import errno
import os
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from hanoi_robot.drivers import operating_system
from hanoi_robot.drivers.operating_system import SetupError
from hanoi_robot.drivers.pi import board

_RETRIES = 2
Result = TypeVar("Result")


class I2cChip:
    """A chip on an I2C bus. Servo current puts noise on the bus, so transfers are retried."""

    def __init__(self, bus: int, address: int) -> None:
        """Open the bus, or raise SetupError if it is switched off or forbidden."""
        node = operating_system.path(f"/dev/i2c-{bus}")
        if not node.exists():
            board.require_pi()
            raise SetupError(
                "i2c_off",
                f"I2C bus {bus} is off: there is no /dev/i2c-{bus}.",
                "Switch it on, and reboot:\n    sudo raspi-config nonint do_i2c 0"
                if bus == 1
                else "Header pins 3 and 5 are bus 1. Set `bus = 1`, or add this bus's overlay.",
            )
        if not os.access(node, os.R_OK | os.W_OK):
            raise operating_system.no_permission(node)
        from smbus2 import SMBus  # It needs fcntl, which Windows lacks.

        self._bus = SMBus(str(node))
        self._bus_number = bus
        self._address = address

    def __str__(self) -> str:
        return f"address {self._address:#x} on I2C bus {self._bus_number}"

    def require_answer(self) -> None:
        """Raise SetupError, with the likely cause, unless the chip answers a read."""
        try:
            self.read(0)
        except OSError as error:
            if error.errno == errno.EBUSY:
                raise SetupError(
                    "chip_taken",
                    f"A kernel driver holds {self}.",
                    f"Remove its overlay from {board.boot_folder() / 'config.txt'}, and reboot.",
                ) from error
            raise SetupError(
                "no_chip",
                f"Nothing answers at {self}.",
                "Check the board's VCC, GND, SDA and SCL wires, and that `address` in the rig file "
                "matches its solder jumpers. To list the addresses that answer:\n"
                f"    sudo apt install i2c-tools && sudo i2cdetect -y {self._bus_number}",
            ) from error

    def read(self, register: int) -> int:
        """Return the byte in one of the chip's registers."""
        return _retried(lambda: self._bus.read_byte_data(self._address, register))

    def write(self, register: int, *values: int) -> None:
        """Write up to 32 bytes in one transfer, starting at this register."""
        _retried(lambda: self._bus.write_i2c_block_data(self._address, register, list(values)))

    def close(self) -> None:
        """Close the bus. The chip goes on as it was."""
        self._bus.close()


def _retried(transfer: Callable[[], Result]) -> Result:
    """Run an I2C transfer, retrying on OSError. The last try's error is raised."""
    for _ in range(_RETRIES):
        with suppress(OSError):
            return transfer()
    return transfer()
