"""gpiozero's lgpio pins, adapted for servos."""

from pathlib import Path

import lgpio
from gpiozero.pins.lgpio import LGPIOFactory, LGPIOPin

from hanoi_robot.drivers import operating_system
from hanoi_robot.drivers.operating_system import SetupError

_HEADER_LABELS = ("pinctrl-rp1", "pinctrl-bcm2711", "pinctrl-bcm2835")
_LINE_IN_USE = 1


class LgpioPin(LGPIOPin):  # type: ignore[misc]
    """An lgpio pin that sets its duty cycle exactly, and keeps its level when it is closed."""

    _pwm: tuple[float, float] | None

    def _set_state(self, value: float) -> None:
        """Set the pin's level, or its duty cycle from 0 to 1 without rounding it."""
        # The stock pin cuts the duty to a whole percent: 200 us, or 20 degrees of a servo.
        if self._pwm:
            self._pwm = (self._pwm[0], value * 100)
            lgpio.tx_pwm(self.factory._handle, self._number, *self._pwm)
        else:
            super()._set_state(value)

    def close(self) -> None:
        """Leave the pin as it is. The stock one becomes an input, cutting a held arm's power."""


class LgpioFactory(LGPIOFactory):  # type: ignore[misc]
    """Opens the header's chip, whose number depends on the model and the kernel."""

    def __init__(self) -> None:
        super().__init__(chip=_header_chip())
        self.pin_class = LgpioPin

    def user_of(self, pin: int) -> str | None:
        """Return who is using a GPIO pin, as the kernel reports it, or None if it is free."""
        _, _, flags, _, user = lgpio.gpio_get_line_info(self._handle, pin)
        names = {"lg": "another program that uses lgpio", "": "the kernel"}
        return names.get(user, str(user)) if flags & _LINE_IN_USE else None


def _header_chip() -> int:
    """Return the number of the /dev/gpiochip device for the Pi's header, or raise SetupError."""
    denied: list[Path] = []
    nodes = operating_system.path("/dev").glob("gpiochip[0-9]*")
    for number, node in sorted((int(node.name.removeprefix("gpiochip")), node) for node in nodes):
        try:
            handle = lgpio.gpiochip_open(number)
        except lgpio.error:
            denied.append(node)
            continue
        *_, label = lgpio.gpio_get_chip_info(handle)
        lgpio.gpiochip_close(handle)
        if label in _HEADER_LABELS:
            return number
    if denied:
        raise operating_system.no_permission(denied[0])
    raise SetupError(
        "no_gpio_chip",
        "No /dev/gpiochip device belongs to the Pi's header.",
        "Use the kernel of Raspberry Pi OS. In a container, pass the device in.",
    )
