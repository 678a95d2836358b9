"""The `pca9685` backend: a 16-channel PWM chip on the I2C bus."""

import time
from itertools import groupby

from hanoi_robot.drivers.driver import FRAME_S
from hanoi_robot.drivers.operating_system import SetupError
from hanoi_robot.drivers.pi.i2c import I2cChip
from hanoi_robot.drivers.pi.output import HIGH, PiOutput, wired
from hanoi_robot.drivers.pulses import OFF
from hanoi_robot.drivers.tool_watchdog.host import ToolWatchdog
from hanoi_robot.errors import Fault, FaultCode
from hanoi_robot.rig import Rig

MODE1, MODE2, CHANNEL_0, PRESCALE = 0x00, 0x01, 0x06, 0xFE
SLEEP, AUTO_INCREMENT = 0x10, 0x20  # In MODE1.
PUSH_PULL = 0x04  # In MODE2.
FULLY_OFF = FULLY_ON = 0x1000  # In the count at which a pulse falls, or rises.
COUNTS = 4096
_WAKING_S = 0.001


def count_us(oscillator_mhz: float) -> float:
    """Return the length of one of the period's 4096 counts: a whole number of oscillator ticks."""
    return round(oscillator_mhz * 1e6 * FRAME_S / COUNTS) / oscillator_mhz


class Pca9685Output(PiOutput):
    """The chip pulses by itself, in steps of about 4.9 us, until it is told otherwise."""

    _chip: I2cChip

    def __init__(self, rig: Rig, watchdog: ToolWatchdog | None = None) -> None:
        self._wiring = wiring = wired(rig.wiring.pca9685, "pca9685")
        super().__init__(wiring, rig, watchdog)
        self._channels = [wiring.channels[name] for name in rig.servos]
        divider = round(wiring.oscillator_mhz * 1e6 * FRAME_S / COUNTS)
        self._prescale, self._count_us = divider - 1, divider / wiring.oscillator_mhz

    def _open(self) -> None:
        self._chip = chip = I2cChip(self._wiring.bus, self._wiring.address)
        self._opened.callback(chip.close)
        chip.require_answer()
        # Sleep cuts pulses short, so a chip that may be holding an arm is left awake.
        if not self._awake() or chip.read(PRESCALE) != self._prescale:
            self._set_rate()
        chip.write(MODE2, PUSH_PULL)

    def _pulse(self, pulses_us: tuple[int, ...]) -> None:
        """Neighbouring channels go in one transfer, and all change together when it ends."""
        widths_us = dict(zip(self._channels, pulses_us, strict=True))
        for _, run in groupby(enumerate(sorted(widths_us)), lambda pair: pair[1] - pair[0]):
            channels = [channel for _, channel in run]
            data = b"".join(self._registers(widths_us[channel]) for channel in channels)
            self._chip.write(CHANNEL_0 + 4 * channels[0], *data)

    def _pulsing(self) -> bool:
        high_bytes = (self._chip.read(CHANNEL_0 + 4 * channel + 3) for channel in self._channels)
        return not all(high << 8 & FULLY_OFF for high in high_bytes)

    def _check(self) -> Fault | None:
        """Report a chip that a dip in power has put to sleep. It still acknowledges writes."""
        if self._awake():
            return None
        message = "The PCA9685 has restarted and let go of the arm. Check the wire to its VCC."
        return Fault(FaultCode.OUTPUT_FAILED, message)

    def _awake(self) -> bool:
        return self._chip.read(MODE1) & (SLEEP | AUTO_INCREMENT) == AUTO_INCREMENT

    def _set_rate(self) -> None:
        self._chip.write(MODE1, SLEEP | AUTO_INCREMENT)  # Only a sleeping chip takes a prescale.
        self._chip.write(PRESCALE, self._prescale)
        if self._chip.read(PRESCALE) != self._prescale:
            raise SetupError(
                "no_chip",
                f"The chip at {self._chip} is no PCA9685.",
                "Set `address` in the rig file to match the board's solder jumpers.",
            )
        self._pulse((OFF,) * len(self._channels))  # Old widths are wrong at the new rate.
        self._chip.write(MODE1, AUTO_INCREMENT)
        time.sleep(_WAKING_S)

    def _registers(self, width_us: int) -> bytes:
        """The count at which the pulse rises, and the count at which it falls."""
        if width_us == HIGH:
            return FULLY_ON.to_bytes(2, "little") + bytes(2)
        falls = FULLY_OFF if width_us == OFF else round(width_us / self._count_us)
        return bytes(2) + falls.to_bytes(2, "little")
