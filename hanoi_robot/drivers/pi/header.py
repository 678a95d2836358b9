"""The Pi's pins, through gpiozero and a pin library that is chosen here, never by fall-back."""

import os
import sys
import tempfile
from contextlib import chdir
from importlib import import_module
from types import ModuleType
from typing import Any

from hanoi_robot.drivers.operating_system import SetupError
from hanoi_robot.drivers.pi import board

CHOICE = "GPIOZERO_PIN_FACTORY"
START_PIGPIO = "    sudo apt install pigpio python3-pigpio && sudo systemctl enable --now pigpiod"
_SEE_APT_PACKAGES = "A virtual environment must be made with --system-site-packages to see it."


class Header:
    """Claims pins for gpiozero devices. Closing it leaves every output as it is."""

    def __init__(self, *, for_servos: bool = False) -> None:
        """gpiozero's own variable decides. Without it, servos get pigpio if its daemon answers."""
        chosen = os.environ.get(CHOICE, "").lower()
        self.library = chosen or ("pigpio" if for_servos and _pigpio_answers() else "lgpio")
        if self.library not in _FACTORIES:
            raise SetupError(
                "library_unfit",
                f"{CHOICE} is {chosen}, but only {', '.join(_FACTORIES)} are supported.",
                f"Unset {CHOICE}.",
            )
        self.factory = _FACTORIES[self.library]()
        self._devices: list[Any] = []

    def claim(self, kind: str, pin: int, use: str, **settings: object) -> Any:
        """Return a gpiozero device of that class on that pin."""
        try:
            self.factory.pin(pin)
            device = getattr(import_module("gpiozero"), kind)(
                pin, pin_factory=self.factory, **settings
            )
        except Exception as error:  # Each pin library has an exception class of its own.
            raise pin_taken(pin, use, str(error)) from error
        self._devices.append(device)
        return device

    def user_of(self, pin: int) -> str | None:
        """Name whoever holds a pin, without touching it. Only lgpio can tell."""
        return self.factory.user_of(pin) if self.library == "lgpio" else None

    def close(self) -> None:
        while self._devices:
            self._devices.pop().close()
        self.factory.close()


def pin_taken(pin: int, use: str, why: str) -> SetupError:
    return SetupError(
        "pin_taken",
        f"GPIO {pin}, for {use}, is not free ({why}).",
        f"End the program that uses it, remove its overlay from {board.boot_folder()}/config.txt, "
        "or choose another pin in the rig file.",
    )


def _pigpio_answers() -> bool:
    try:
        connection = import_module("pigpio").pi(show_errors=False)
    except ImportError:
        return False
    answers = bool(connection.connected)
    connection.stop()
    return answers


def _pigpio_factory() -> Any:
    if not _pigpio_answers():
        raise SetupError(
            "library_missing",
            f"{CHOICE} asks for pigpio, but its module is missing or its daemon does not answer.",
            f"Unset {CHOICE}, or on a Pi 4 or older start the daemon:\n{START_PIGPIO}",
        )
    from hanoi_robot.drivers.pi.pigpio_pins import PigpioFactory

    return PigpioFactory()


def _lgpio_factory() -> Any:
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
    from gpiozero.pins.mock import MockFactory, MockPWMPin

    return MockFactory(pin_class=MockPWMPin)


_FACTORIES = {"pigpio": _pigpio_factory, "lgpio": _lgpio_factory, "mock": _mock_factory}
