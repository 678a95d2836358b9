"""The Pi's pins, through gpiozero. The pin library is chosen here, not by gpiozero's fallback."""

import os
import sys
import tempfile
from contextlib import chdir
from importlib import import_module
from types import ModuleType
from typing import Any

from hanoi_robot.drivers.operating_system import SetupError
from hanoi_robot.drivers.pi import board

LIBRARY_VARIABLE = "GPIOZERO_PIN_FACTORY"
START_PIGPIO = "    sudo apt install pigpio python3-pigpio && sudo systemctl enable --now pigpiod"
_SEE_APT_PACKAGES = "A virtual environment must be made with --system-site-packages to see it."
_CONTROL_DEVICES: dict[str, tuple[str, dict[str, bool]]] = {
    # The switch is closed to ground while all is well, so a broken wire stops the arm too.
    "stop_pin": ("InputDevice", {"pull_up": True}),
    "power_pin": ("OutputDevice", {}),
    "enable_pin": ("OutputDevice", {"active_high": False}),
}
"""The gpiozero class and its settings, for each pin beside the servos, by its rig file key."""


class Header:
    """Claims pins for gpiozero devices. Closing it leaves every output as it is."""

    def __init__(self, *, for_servos: bool = False) -> None:
        """Open the pin library that GPIOZERO_PIN_FACTORY names, or else lgpio.

        `for_servos` prefers pigpio, whose pulses are steadier, if its daemon answers.
        """
        chosen = os.environ.get(LIBRARY_VARIABLE, "").lower()
        self.library = chosen or ("pigpio" if for_servos and _pigpio_answers() else "lgpio")
        if self.library not in _FACTORIES:
            raise SetupError(
                "library_unfit",
                f"{LIBRARY_VARIABLE} is {chosen}, but only {', '.join(_FACTORIES)} are supported.",
                f"Unset {LIBRARY_VARIABLE}.",
            )
        self.factory = _FACTORIES[self.library]()
        self._devices: dict[int, Any] = {}

    def claim(self, kind: str, pin: int, use: str, **settings: object) -> Any:
        """Return a gpiozero device of class `kind` on a pin, or raise SetupError if it is taken.

        `use` says in the message what the pin was wanted for.
        """
        try:
            self.factory.pin(pin)
            self._devices[pin] = getattr(import_module("gpiozero"), kind)(
                pin, pin_factory=self.factory, **settings
            )
        except Exception as error:  # Each pin library has an exception class of its own.
            raise pin_taken(pin, use, str(error)) from error
        return self._devices[pin]

    def control_pin(self, use: str, pin: int) -> Any:
        """Return the device on the stop, power or enable pin, claiming it on first use.

        An output starts off. The stop pin's `value` is true while its switch is closed.
        """
        if pin not in self._devices:
            kind, settings = _CONTROL_DEVICES[use]
            self.claim(kind, pin, use, **settings)
        return self._devices[pin]

    def user_of(self, pin: int) -> str | None:
        """Return who is using a pin, or None if it is free or the pin library cannot tell."""
        return self.factory.user_of(pin) if self.library == "lgpio" else None

    def close(self) -> None:
        """Close the claimed devices and the pin library, leaving every output as it is."""
        while self._devices:
            self._devices.popitem()[1].close()
        self.factory.close()


def pin_taken(pin: int, use: str, why: str) -> SetupError:
    """Return the error for a GPIO pin that something else is using."""
    return SetupError(
        "pin_taken",
        f"GPIO {pin}, for {use}, is not free ({why}).",
        f"End the program that uses it, remove its overlay from {board.boot_folder()}/config.txt, "
        "or choose another pin in the rig file.",
    )


def _pigpio_answers() -> bool:
    """Return whether the pigpio module is installed and its daemon is running."""
    try:
        connection = import_module("pigpio").pi(show_errors=False)
    except ImportError:
        return False
    answers = bool(connection.connected)
    connection.stop()
    return answers


def _pigpio_factory() -> Any:
    """Return a gpiozero pin factory for pigpio, or raise SetupError if pigpio is unusable."""
    if not _pigpio_answers():
        raise SetupError(
            "library_missing",
            f"{LIBRARY_VARIABLE} asks for pigpio, but its module is missing or its daemon does "
            "not answer.",
            f"Unset {LIBRARY_VARIABLE}, or on a Pi 4 or older start the daemon:\n{START_PIGPIO}",
        )
    from hanoi_robot.drivers.pi.pigpio_pins import PigpioFactory

    return PigpioFactory()


def _lgpio_factory() -> Any:
    """Return a gpiozero pin factory for lgpio, or raise SetupError if lgpio is unusable."""
    board.require_pi()
    # Without a wheel for this Python, pip settles for version 0.0.0.2, whose module is empty.
    if not hasattr(_import_lgpio(), "gpiochip_open"):
        raise SetupError(
            "library_missing",
            "The lgpio module is an empty placeholder from PyPI.",
            f"Replace it with the system's. {_SEE_APT_PACKAGES}\n"
            "    pip uninstall lgpio && sudo apt install python3-lgpio",
        )
    from hanoi_robot.drivers.pi.lgpio_pins import LgpioFactory

    return LgpioFactory()


def _import_lgpio() -> ModuleType:
    """Import lgpio, or raise SetupError with the command that installs it."""
    if loaded := sys.modules.get("lgpio"):
        return loaded
    # On import it makes a pipe in the working folder, and fails where it may not write.
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        try:
            return import_module("lgpio")
        except ImportError as error:
            raise SetupError(
                "library_missing",
                f"The pin library lgpio does not load ({error}).",
                f"Install it. {_SEE_APT_PACKAGES}\n    sudo apt install python3-lgpio",
            ) from error


def _mock_factory() -> Any:
    """Return gpiozero's mock pin factory, which drives no real pin."""
    from gpiozero.pins.mock import MockFactory, MockPWMPin

    return MockFactory(pin_class=MockPWMPin)


_FACTORIES = {"pigpio": _pigpio_factory, "lgpio": _lgpio_factory, "mock": _mock_factory}
