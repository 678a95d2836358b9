"""The families of boards that run our firmware: their pins, and what opening their port does."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Mapping
from itertools import combinations

_PICO_PWM_OUTPUTS = 16
_PICO_PINS = (*range(23), 26, 27, 28)
_PICO_POSITIONS = (
    *(1, 2, 4, 5, 6, 7, 9, 10, 11, 12, 14, 15, 16, 17, 19, 20),  # Down the left side.
    *(21, 22, 24, 25, 26, 27, 29, 31, 32, 34),  # Up the right side.
)
_PICO_HEADER = dict(zip(_PICO_PINS, _PICO_POSITIONS, strict=True))


class BoardFamily(ABC):
    """What a rig file, a wiring diagram and the host must know about one family of boards."""

    name: str
    """As `board` in `[wiring.serial]` has it."""
    title: str
    with_article: str
    """What a sentence calls one such board."""
    logic_volts: float
    ground_label = "GND"
    takes_shields: bool
    """Whether an Arduino shield, such as the Braccio's, fits it."""
    resets_on_open: bool
    """Whether opening its port restarts it, which drops an arm that it holds."""
    pin_rule: str
    """A sentence that says which pins may be used."""
    cautions: tuple[str, ...]
    """What a person must know before wiring it."""

    @abstractmethod
    def has_pin(self, pin: int) -> bool:
        """Return whether some board of the family has this pin free for a servo or a switch."""

    @abstractmethod
    def pin_label(self, pin: int) -> str:
        """Return a pin's name, as it is printed on the board or its pinout."""

    def header_position(self, pin: int) -> int | None:
        """Return a pin's place on a header whose places are numbered, or else None."""
        return None

    def pin_problems(self, pins: Mapping[str, int], pulsed: Collection[str]) -> Iterator[str]:
        """Yield a sentence for each reason why these pins, by use, do not work on such a board.

        `pulsed` names the uses that get servo pulses.
        """
        for use, pin in pins.items():
            if not self.has_pin(pin):
                yield f"{use} cannot be on pin {pin}. {self.pin_rule}"


class ArduinoFamily(BoardFamily):
    """The Uno, the Nano and the Mega."""

    name = "arduino"
    title = "Arduino"
    with_article = "an Arduino"
    logic_volts = 5.0
    takes_shields = True
    resets_on_open = True
    pin_rule = (
        "An Uno or Nano has pins 2 to 19 and a Mega 2 to 69, except pin 13, which blinks at every "
        "start."
    )
    cautions = (
        "Never feed servos from the Arduino's 5 V pin. Their current makes the Arduino restart.",
        "An Arduino restarts whenever a program connects. An arm that is not parked then falls.",
    )

    def has_pin(self, pin: int) -> bool:
        """Return whether a Mega has this pin free. Pins 0 and 1 carry the serial link."""
        return 2 <= pin <= 69 and pin != 13

    def pin_label(self, pin: int) -> str:
        """Return a name such as D11."""
        return f"D{pin}"


class PicoFamily(BoardFamily):
    """The Raspberry Pi Pico and Pico W, which have an RP2040."""

    name = "pico"
    title = "Raspberry Pi Pico"
    with_article = "a Raspberry Pi Pico"
    logic_volts = 3.3
    takes_shields = False
    resets_on_open = False
    pin_rule = (
        "A Pico has GP0 to GP22 and GP26 to GP28, and two pins with pulses must not be 16 apart."
    )
    cautions = (
        "A Pico's pins give 3.3 V, and 5 V destroys them. Keep the servos' red wires off them.",
        "Never feed servos from the Pico's VBUS, VSYS or 3V3 pin.",
        "A power module, or a magnet's MOSFET, must switch fully on at 3.3 V, and must not pull "
        "its input up to 5 V.",
        "Most servos take 3.3 V pulses. One that twitches or ignores them needs a level shifter.",
        "The Braccio's shield does not fit a Pico.",
    )

    def has_pin(self, pin: int) -> bool:
        """Return whether the pin is on the header. The other four serve the board itself."""
        return pin in _PICO_HEADER

    def pin_label(self, pin: int) -> str:
        """Return a name such as GP11."""
        return f"GP{pin}"

    def header_position(self, pin: int) -> int | None:
        """Return a pin's place among the header's 40, counted from GP0 beside the USB socket."""
        return _PICO_HEADER.get(pin)

    def pin_problems(self, pins: Mapping[str, int], pulsed: Collection[str]) -> Iterator[str]:
        """Yield the pins that it lacks, and each pair of pulsed pins that share a PWM output."""
        yield from super().pin_problems(pins, pulsed)
        for one, other in combinations((use for use in pins if use in pulsed), 2):
            if abs(pins[one] - pins[other]) == _PICO_PWM_OUTPUTS:
                yield (
                    f"{one} on GP{pins[one]} and {other} on GP{pins[other]} are 16 apart, so on a "
                    "Pico they share one pulse output. Move one of them to another pin."
                )


ARDUINO = ArduinoFamily()
PICO = PicoFamily()
FAMILIES: dict[str, BoardFamily] = {each.name: each for each in (ARDUINO, PICO)}
