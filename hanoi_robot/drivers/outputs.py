"""What the frame player needs of the pins, chip, bus or simulator that it plays on."""

from typing import NamedTuple, Protocol

from hanoi_robot.errors import Fault
from hanoi_robot.rig.servo_setup import ServoSetup


class PulseOutput(Protocol):
    """Pins, a chip or a simulator. Widths come in the rig's order, and 0 means no pulses."""

    def start(self, pulses_us: tuple[int, ...]) -> None:
        """Open the device, begin the pulses and switch the power on, or raise `MachineError`."""

    def write(self, pulses_us: tuple[int, ...]) -> None:
        """Set the pulse widths for the next 20 ms. It is called every tick, changed or not."""

    def sense(self) -> Fault | None:
        """Return what is wrong now, such as an open stop switch or a simulated mishap, or None.

        The stop switch is read with or without a `start`.
        """

    def end(self) -> None:
        """End the pulses and switch the power off, with or without a `start`, or else raise."""

    def close(self) -> None:
        """Close the device, leaving the pulses running if it can."""


class Readings(NamedTuple):
    """One raw reading of every servo, in the rig's order. See `Feedback` for the other fields."""

    positions: tuple[int, ...]
    """In the unit of their commands."""
    heat_c: tuple[float, ...] = ()
    setups: tuple[ServoSetup, ...] = ()
    holding: bool = False


class ReportingOutput(PulseOutput, Protocol):
    """The output of a rig whose servos report. Its commands are positions, not pulse widths."""

    def measure(self) -> Readings:
        """Read the servos now. It is called before each `write`, and at any time while off."""
