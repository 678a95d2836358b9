"""The tables that say, for each real backend, what is connected to which pin."""

from collections.abc import Mapping
from typing import Annotated, ClassVar, Literal, Self

from pydantic import Field, model_validator

from hanoi_robot.rig.boards import FAMILIES, BoardFamily
from hanoi_robot.rig.servos import Servo, Switch
from hanoi_robot.rig.table import Table

BoardPin = Annotated[int, Field(ge=0, le=69)]
PiPin = Annotated[int, Field(ge=0, le=27)]  # Broadcom numbers.
Channel = Annotated[int, Field(ge=0, le=15)]


def _refuse_sharing(noun: str, uses: dict[str, int | None]) -> None:
    """Raise ValueError if two uses have the same number. `noun` is pin, channel or id."""
    users: dict[int, list[str]] = {}
    for user, number in uses.items():
        if number is not None:
            users.setdefault(number, []).append(user)
    clashes = [
        f"{noun} {number} is used twice, for {' and '.join(names)}"
        for number, names in users.items()
        if len(names) > 1
    ]
    if clashes:
        raise ValueError(f"{'; '.join(clashes)}; give each its own {noun}")


class ServoWiring(Table):
    """A backend's table. One of its keys gives each servo a pin, a channel or an id."""

    servos_key: ClassVar[str] = "pins"
    servo_kind: ClassVar[str] = "pulse"
    """The kind of command that its backend gives."""

    @property
    def wired_servos(self) -> list[str]:
        """The names of the servos that this table gives a pin, a channel or an id."""
        return list(getattr(self, self.servos_key))


class SerialWiring(ServoWiring):
    """An Arduino or a Raspberry Pi Pico with our firmware."""

    board: Literal["arduino", "pico"] | None = None
    pins: dict[str, BoardPin]
    power_pin: BoardPin | None = None
    soft_start: bool = False
    stop_pin: BoardPin | None = None
    port: str | None = None

    @property
    def family(self) -> BoardFamily | None:
        """The family of board that the file names. With none, any board may be plugged in."""
        return FAMILIES[self.board] if self.board else None

    @property
    def all_pins(self) -> dict[str, int]:
        """Every pin that is wired, by its servo's name or its key."""
        pins = {**self.pins, "power_pin": self.power_pin, "stop_pin": self.stop_pin}
        return {use: pin for use, pin in pins.items() if pin is not None}

    def problems_on(self, family: BoardFamily, servos: Mapping[str, Servo]) -> list[str]:
        """Return a sentence for each reason why these pins do not work on such a board."""
        pulsed = [
            name
            for name, servo in servos.items()
            if not (isinstance(servo, Switch) and servo.output == "pin")
        ]
        return list(family.pin_problems(self.all_pins, pulsed))

    @model_validator(mode="after")
    def _pins_are_sound(self) -> Self:
        """Refuse a pin that is used twice or is the link's, and a soft start with no power pin."""
        _refuse_sharing("pin", {**self.all_pins})
        if self.board is None and {0, 1} & set(self.all_pins.values()):
            raise ValueError(
                "pins 0 and 1 carry an Arduino's serial link; use others, or on a Pico add "
                'board = "pico"'
            )
        if self.soft_start and self.power_pin is None:
            raise ValueError("soft_start pulses the power pin; set power_pin too")
        return self


class PiSwitches(Table):
    """The pins that any Raspberry Pi backend may have beside its servos."""

    power_pin: PiPin | None = None
    stop_pin: PiPin | None = None

    @property
    def switch_pins(self) -> dict[str, int]:
        """The power, stop and enable pins that are wired, by their keys."""
        return {key: pin for key, pin in self if key.endswith("_pin") and pin is not None}


class PiWiring(PiSwitches, ServoWiring):
    """Servos on a Raspberry Pi's own pins."""

    pins: dict[str, PiPin]

    @model_validator(mode="after")
    def _pins_are_sound(self) -> Self:
        """Refuse a pin that is used twice, by servos or switches."""
        _refuse_sharing("pin", {**self.pins, **self.switch_pins})
        return self


class Pca9685Wiring(PiSwitches, ServoWiring):
    """A PCA9685 board on a Raspberry Pi's I2C bus."""

    servos_key: ClassVar[str] = "channels"

    channels: dict[str, Channel]
    bus: Annotated[int, Field(ge=0, le=255)] = 1
    address: Annotated[int, Field(ge=0x40, le=0x7F)] = 0x40
    oscillator_mhz: Annotated[float, Field(ge=20, le=30)] = 25.0
    enable_pin: PiPin | None = None

    @model_validator(mode="after")
    def _pins_are_sound(self) -> Self:
        """Refuse a channel or a pin that is used twice. I2C bus 1 takes pins 2 and 3."""
        _refuse_sharing("channel", {**self.channels})
        bus_pins = {"I2C data": 2, "I2C clock": 3} if self.bus == 1 else {}
        _refuse_sharing("pin", {**self.switch_pins, **bus_pins})
        return self


class FeetechWiring(ServoWiring):
    """Feetech servos on one bus, behind a USB adapter."""

    servos_key: ClassVar[str] = "ids"
    servo_kind: ClassVar[str] = "bus"

    ids: dict[str, Annotated[int, Field(ge=0, le=253)]]
    baud: Annotated[int, Field(ge=4800, le=1_000_000)] = 1_000_000
    port: str | None = None

    @model_validator(mode="after")
    def _ids_are_sound(self) -> Self:
        """Refuse an id that two servos share."""
        _refuse_sharing("id", {**self.ids})
        return self


class Wiring(Table):
    """The `[wiring]` tables, one for each real backend. A backend without its table is refused."""

    serial: SerialWiring | None = None
    gpio: PiWiring | None = None
    pwm: PiWiring | None = None
    pca9685: Pca9685Wiring | None = None
    feetech: FeetechWiring | None = None
