"""The models of board that the firmware can be built for, and the Arduino cores that build it."""

from typing import NamedTuple

from hanoi_robot.errors import InputError
from hanoi_robot.rig.boards import ARDUINO, PICO, BoardFamily

_PICO_INDEX = (
    "https://github.com/earlephilhower/arduino-pico/releases/download/global/"
    "package_rp2040_index.json"
)


class ArduinoCore(NamedTuple):
    """The compiler and libraries that the Arduino tools need for one kind of chip."""

    title: str
    install_command: str
    image_type: str
    """The ending of the file that it builds."""
    in_debian: bool
    ide_steps: tuple[str, ...] = ()
    """What a person must do to get it into the Arduino IDE."""


AVR_CORE = ArduinoCore("AVR", "arduino-cli core install arduino:avr", "hex", in_debian=True)
PICO_CORE = ArduinoCore(
    "arduino-pico",
    f"arduino-cli core install rp2040:rp2040 --additional-urls {_PICO_INDEX}",
    "uf2",
    in_debian=False,
    ide_steps=(
        f"Under Preferences, add this Boards Manager URL: {_PICO_INDEX}",
        'In the Boards Manager, install "Raspberry Pi Pico/RP2040" by Earle F. Philhower.',
    ),
)


class BoardModel(NamedTuple):
    """How to build for one model of board, from its core's boards.txt."""

    title: str
    fqbn: str
    chip: str = "atmega328p"
    bootloader: str = "arduino"
    baud: int = 115200
    """At which an AVR's bootloader listens."""
    family: BoardFamily = ARDUINO
    core: ArduinoCore = AVR_CORE


BOARDS = {
    "uno": BoardModel("Arduino Uno", "arduino:avr:uno"),
    "nano": BoardModel("Arduino Nano", "arduino:avr:nano:cpu=atmega328"),
    "nano-old": BoardModel(
        "Arduino Nano (Old Bootloader)", "arduino:avr:nano:cpu=atmega328old", baud=57600
    ),
    "mega": BoardModel(
        "Arduino Mega 2560", "arduino:avr:mega:cpu=atmega2560", "atmega2560", "wiring"
    ),
    # The firmware leaves the Pico W's radio alone, so one image serves both.
    "pico": BoardModel(
        PICO.title, "rp2040:rp2040:rpipico", "rp2040", "uf2", family=PICO, core=PICO_CORE
    ),
}


def board_named(name: str) -> BoardModel:
    """Return the model that --board names, or raise InputError."""
    if board := BOARDS.get(name.lower()):
        return board
    raise InputError(f"There is no board {name!r}. Choose from {', '.join(BOARDS)}.")


def only_model(family: BoardFamily | None) -> BoardModel | None:
    """Return a family's model if it has just one, or else None."""
    models = [each for each in BOARDS.values() if each.family is family]
    return models[0] if len(models) == 1 else None
