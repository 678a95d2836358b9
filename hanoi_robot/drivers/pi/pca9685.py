"""The `pca9685` backend: a 16-channel PWM chip on the I2C bus."""

import struct
import time
from contextlib import closing
from itertools import groupby

from hanoi_robot.drivers.driver import FRAME_S
from hanoi_robot.drivers.operating_system import SetupError
from hanoi_robot.drivers.pi.i2c import I2cChip
from hanoi_robot.drivers.pi.output import HIGH, PiOutput
from hanoi_robot.drivers.pulses import OFF
from hanoi_robot.errors import Fault, FaultCode

MODE1 = 0x00
MODE2 = 0x01
CHANNEL_0 = 0x06
PRESCALE = 0xFE
SLEEP = 0x10  # A bit of MODE1.
AUTO_INCREMENT = 0x20  # A bit of MODE1.
PUSH_PULL = 0x04  # A bit of MODE2.
CONSTANT_LEVEL = 0x1000
"""In the count at which a pulse rises, this bit means always on; in the other, always off."""
CHANNEL_BYTES = 4
"""Each channel's registers: those two counts, low byte first."""
COUNTS = 4096
_WAKING_S = 0.001


def count_us(oscillator_mhz: float) -> float:
    """Return the length of one of the period's 4096 counts: a whole number of oscillator ticks."""
    return round(oscillator_mhz * 1e6 * FRAME_S / COUNTS) / oscillator_mhz


class Pca9685Output(PiOutput):
    """Pulses from a PCA9685, which keeps them up by itself, in steps of about 4.9 us."""

    backend = "pca9685"

    def _open(self) -> None:
        """Open the chip and see that it runs at 50 Hz, without disturbing pulses that it makes."""
        self._chip = self._opened.enter_context(
            closing(I2cChip(self._wiring.bus, self._wiring.address))
        )
        self._chip.require_answer()
        self._count_us = count_us(self._wiring.oscillator_mhz)
        prescale = round(self._count_us * self._wiring.oscillator_mhz) - 1
        # Sleep cuts pulses short, so a chip that may be holding an arm is left awake.
        if not self._awake() or self._chip.read(PRESCALE) != prescale:
            self._set_rate(prescale)
        self._chip.write(MODE2, PUSH_PULL)

    def _pulse(self, pulses_us: tuple[int, ...]) -> None:
        """Write the widths. Adjacent channels go in one transfer, and so change together."""
        widths_us = dict(zip(self._leads.values(), pulses_us, strict=True))
        for _, run in groupby(enumerate(sorted(widths_us)), lambda pair: pair[1] - pair[0]):
            channels = [channel for _, channel in run]
            data = b"".join(self._registers(widths_us[channel]) for channel in channels)
            self._chip.write(CHANNEL_0 + CHANNEL_BYTES * channels[0], *data)

    def _pulsing(self) -> bool:
        """Return whether any servo's channel reads back as other than always off."""
        last_bytes = (CHANNEL_0 + CHANNEL_BYTES * (each + 1) - 1 for each in self._leads.values())
        return not all(self._chip.read(register) << 8 & CONSTANT_LEVEL for register in last_bytes)

    def _check(self) -> Fault | None:
        """Return a fault if a dip in power has put the chip to sleep. It still takes writes."""
        if self._awake():
            return None
        return Fault(
            FaultCode.OUTPUT_FAILED,
            "The PCA9685 has restarted and let go of the arm. Check the wire to its VCC.",
        )

    def _awake(self) -> bool:
        """Return whether the chip is running, in the mode that `_set_rate` leaves it in."""
        return self._chip.read(MODE1) & (SLEEP | AUTO_INCREMENT) == AUTO_INCREMENT

    def _set_rate(self, prescale: int) -> None:
        """Set the chip to 50 Hz and wake it with no pulses. Raise SetupError for another chip."""
        self._chip.write(MODE1, SLEEP | AUTO_INCREMENT)  # Only a sleeping chip takes a prescale.
        self._chip.write(PRESCALE, prescale)
        if self._chip.read(PRESCALE) != prescale:
            raise SetupError(
                "no_chip",
                f"The chip at {self._chip} is not a PCA9685.",
                "Set `address` in the rig file to match the board's solder jumpers.",
            )
        self._pulse(self._off)  # Old widths are wrong at the new rate.
        self._chip.write(MODE1, AUTO_INCREMENT)
        time.sleep(_WAKING_S)

    def _registers(self, width_us: int) -> bytes:
        """Return a channel's four register bytes: the counts at which its pulse rises and falls."""
        if width_us == HIGH:
            return struct.pack("<HH", CONSTANT_LEVEL, 0)
        falls = CONSTANT_LEVEL if width_us == OFF else round(width_us / self._count_us)
        return struct.pack("<HH", 0, falls)
