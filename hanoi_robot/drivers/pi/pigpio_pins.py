"""gpiozero's pigpio pins, adapted to round to the nearest step and to outlast this program."""

from gpiozero.pins.pigpio import PiGPIOFactory, PiGPIOPin

_HALF_A_STEP = 2.5 / 20_000
"""As a duty cycle. The daemon makes 5 us steps, and both it and gpiozero round down."""


class PigpioPin(PiGPIOPin):  # type: ignore[misc]
    """The daemon goes on with this pin's pulses after it is closed, so the arm holds."""

    def _set_state(self, value: float) -> None:
        """Set the pin's level, or its duty cycle rounded to the daemon's nearest step."""
        super()._set_state(min(value + _HALF_A_STEP, 1) if self._pwm and value else value)

    def _set_frequency(self, value: float | None) -> None:
        """Set the PWM frequency, but ignore the None with which a closing device ends the PWM."""
        if value is not None:
            super()._set_frequency(value)

    def close(self) -> None:
        """Leave the pin as it is. The stock one becomes an input."""


class PigpioFactory(PiGPIOFactory):  # type: ignore[misc]
    """Makes pins of our class `PigpioPin`."""

    def __init__(self) -> None:
        super().__init__()
        self.pin_class = PigpioPin
