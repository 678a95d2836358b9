"""The backends `gpio`, `pwm` and `pca9685`: a Raspberry Pi plays the frames itself."""

from hanoi_robot.backends.base import Oscillator, RealBackend, tool_watchdog
from hanoi_robot.drivers.clock import Clock
from hanoi_robot.drivers.driver import Driver, require_wiring
from hanoi_robot.drivers.pi import board, gpio, pca9685, pwm
from hanoi_robot.drivers.pi.output import PiOutput
from hanoi_robot.drivers.player import Player
from hanoi_robot.rig import Rig

PCA9685_RANGE_MHZ = (23.0, 27.0)
"""The oscillator frequencies that have been measured on these chips."""


class PiBackend(RealBackend):
    """A backend in which the Pi plays the frames on one of its pulse outputs."""

    output_class: type[PiOutput]

    def make_driver(self, rig: Rig, port: str | None, clock: Clock) -> Driver:
        """Return a player on this backend's output, with a watchdog for the tool's time limit."""
        return Player(rig, self.output_class(rig, tool_watchdog(rig, clock)), clock)

    def can_run_here(self) -> bool:
        """Return whether this computer is a Raspberry Pi."""
        return board.model() is not None

    def device(self, rig: Rig, port: str | None) -> str:
        """Return the header's GPIO chip. `gpio` and `pwm` share the pins, and so share a lock."""
        return "/dev/gpiochip0"


class GpioBackend(PiBackend):
    """Servos on the Pi's own pins, pulsed by a pin library."""

    name = "gpio"
    output_class = gpio.GpioOutput
    pulses_end_with_process = True  # lgpio's do. Only pigpio's daemon keeps them up.


class PwmBackend(PiBackend):
    """Servos on the Pi's own pins, pulsed by the kernel."""

    name = "pwm"
    output_class = pwm.PwmOutput


class Pca9685Backend(PiBackend):
    """Servos on a PCA9685 board, on the Pi's I2C bus."""

    name = "pca9685"
    output_class = pca9685.Pca9685Output

    def device(self, rig: Rig, port: str | None) -> str:
        """Return the device file of the I2C bus that the chip is on."""
        return f"/dev/i2c-{require_wiring(rig.wiring.pca9685, self.name).bus}"

    def pulse_source(self, rig: Rig) -> str:
        """Name this very chip and its stated clock, since each chip's oscillator differs."""
        chip = require_wiring(rig.wiring.pca9685, self.name)
        return f"pca9685 {chip.address:#x} on bus {chip.bus} at {chip.oscillator_mhz:g} MHz"

    def command_step(self, rig: Rig) -> float:
        """Return the chip's resolution of a pulse width, about 4.9 us."""
        return pca9685.count_us(self.oscillator(rig).stated_mhz)

    def oscillator(self, rig: Rig) -> Oscillator:
        """Return the chip's stated clock frequency, and the range that the true one may lie in."""
        stated_mhz = require_wiring(rig.wiring.pca9685, self.name).oscillator_mhz
        return Oscillator(stated_mhz, *PCA9685_RANGE_MHZ)


GPIO = GpioBackend()
PWM = PwmBackend()
PCA9685 = Pca9685Backend()
