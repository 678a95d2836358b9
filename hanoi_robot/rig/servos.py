"""A joint's limits, a servo's mechanics, and how an angle is encoded as that servo's command."""

from abc import abstractmethod
from typing import Annotated, ClassVar, Literal, NamedTuple, Self

from pydantic import Field, model_validator

from hanoi_robot.rig.pose import Number
from hanoi_robot.rig.table import Angle, Table

TICKS_A_TURN = 4096
USUAL_FRICTION_STALL_SHARE = 0.04
USUAL_FRICTION_SHARE = 0.28
"""What a hobby servo's friction is assumed to be: these shares of its stall torque and its load."""
UNKNOWN_FRICTION_STALL_SHARE = 0.3
SERVO_HEADROOM = 0.85
"""Of a servo's own top speed. The rest is left for the sag and play corrections."""
_LOAD_KEYS = ("play_deg", "sag_deg_per_nm", "stall_nm", "friction_nm", "friction_share")
_ERROR_KEYS = ("scatter_deg", "nonlinearity_deg", "nonlinearity_seed")
_SHAFT_KEYS = ("direction", "centre_deg", "gear_ratio", "speed_deg_s")


class Joint(Table):
    """The limits of one joint. A linkage can make its range slide with the shoulder's angle."""

    min_deg: Angle
    max_deg: Angle
    min_per_shoulder_deg: Annotated[float, Field(ge=-2, le=2)] = 0.0
    max_per_shoulder_deg: Annotated[float, Field(ge=-2, le=2)] = 0.0
    speed_deg_s: Annotated[float, Field(ge=1, le=1000)]
    accel_deg_s2: Annotated[float, Field(ge=10, le=20_000)]

    @model_validator(mode="after")
    def _has_a_range(self) -> Self:
        if self.min_deg >= self.max_deg:
            raise ValueError(f"min_deg ({self.min_deg:g}) must be below max_deg ({self.max_deg:g})")
        return self


class Encoding(NamedTuple):
    """The straight line from a joint's angle to its servo's command, and the commands allowed."""

    unit: str
    least: int
    most: int
    centre: float
    """The command that puts the joint at `centre_deg`."""
    centre_deg: float
    per_deg: float
    """For a degree of the joint, so with the servo's direction and gearing."""

    def command(self, angle_deg: Number) -> Number:
        """Return the command, unrounded, that asks for a joint angle."""
        return self.centre + (angle_deg - self.centre_deg) * self.per_deg

    def angle_deg(self, command: Number) -> Number:
        """Return the joint angle that a command asks for."""
        return self.centre_deg + (command - self.centre) / self.per_deg

    @property
    def range_deg(self) -> tuple[float, float]:
        """The least and the greatest angle that a command can ask for."""
        low, high = sorted((self.angle_deg(self.least), self.angle_deg(self.most)))
        return low, high

    @property
    def allowed(self) -> str:
        """The range of commands, as a message gives it."""
        return f"{self.least} to {self.most} {self.unit}"


class Servo(Table):
    """How a servo moves its joint, and how imperfectly. A subclass adds the encoding's keys."""

    command_kind: ClassVar[str] = "pulse"
    """The kind of command that it takes, "pulse" or "bus", which its backend must give."""
    reports: ClassVar[bool] = False
    """Whether it tells where it is."""
    dynamics_doubt: ClassVar[float] = 0.25
    """The share by which a base's sag and lag may be off after calibration. No mark shows them."""
    unused_tolerances: ClassVar[tuple[str, ...]] = ()
    """The keys of `[tolerances]` that do not apply to an arm of such servos."""
    turns: ClassVar[bool] = True
    """Whether it has a shaft, and so a zero and a scale to be calibrated."""

    kind: str
    centre_deg: Angle = 0.0
    direction: Literal[1, -1] = 1
    gear_ratio: Annotated[float, Field(ge=0.1, le=20)] = 1.0
    held: bool = False
    speed_deg_s: Annotated[float, Field(ge=10, le=2000)] = 300.0
    lag_s: Annotated[float, Field(ge=0.001, le=0.5)] = 0.035
    play_deg: Annotated[float, Field(ge=0, le=10)] = 0.5
    sag_deg_per_nm: Annotated[float, Field(gt=0, le=1000)] = 3.82
    stall_nm: Annotated[float, Field(gt=0, le=100)] = 1.3
    friction_nm: Annotated[float, Field(ge=0, le=100)] = 0.0
    friction_share: Annotated[float, Field(ge=0, le=5)] = 0.0
    delay_s: Annotated[float, Field(ge=0, le=0.5)] = 0.0
    scatter_deg: Annotated[float, Field(ge=0, le=10)] = 0.0
    nonlinearity_deg: Annotated[float, Field(ge=0, le=10)] = 0.0
    nonlinearity_seed: int = 0

    @property
    @abstractmethod
    def encoding(self) -> Encoding:
        """How an angle of its joint becomes a command."""

    @property
    @abstractmethod
    def scale(self) -> float:
        """The change of command for a degree of the servo's own shaft. It is positive."""

    @abstractmethod
    def encoded(
        self, *, centre: float | None = None, scale: float | None = None, widened: int = 0
    ) -> Self:
        """Return a copy with another `Encoding.centre` or `scale`, or more range at each end."""

    def unused_keys(self, name: str) -> dict[str, tuple[str, ...]]:
        """Return the keys that have no effect on the servo of this name, grouped by the reason."""
        if self.held:
            return {"on a servo that is held": _LOAD_KEYS + _ERROR_KEYS}
        unused: dict[str, tuple[str, ...]] = {}
        if name == "base":
            unused["on the base, which lifts no weight"] = ("friction_share",)
        if not (self.nonlinearity_deg or self.scatter_deg):
            unused["without nonlinearity_deg or scatter_deg"] = ("nonlinearity_seed",)
        return unused

    @property
    def homing_offset(self) -> int | None:
        """The offset in the servo at which `encoding` holds, if that is known."""
        return None

    @property
    def joint_stall_nm(self) -> float:
        """The stall torque at the joint, after any gears."""
        return self.stall_nm * self.gear_ratio

    @property
    def lateness_s(self) -> float:
        """How far the joint runs behind a command that changes steadily."""
        return self.lag_s + self.delay_s

    @property
    def has_friction(self) -> bool:
        """Whether the rig file gives it any dry friction."""
        return bool(self.friction_nm or self.friction_share)

    def friction_at_nm(self, load_nm: Number) -> Number:
        """Return the dry friction at the joint, while weight loads it with this torque."""
        return self.friction_nm + self.friction_share * abs(load_nm)

    def push_allowance_nm(self, light_push_nm: float) -> float:
        """Return the torque beyond friction that may hold the joint back without being a collision.

        If the friction was never measured, a share of the stall torque stands for both.
        """
        if self.has_friction:
            return light_push_nm
        return UNKNOWN_FRICTION_STALL_SHARE * self.joint_stall_nm

    @property
    def usable_speed_deg_s(self) -> float:
        """The fastest that motion may ask the joint to turn."""
        return SERVO_HEADROOM * self.speed_deg_s / self.gear_ratio


class PulseServo(Servo):
    """A hobby servo, whose command is a pulse width."""

    kind: Literal["pulse"] = "pulse"
    min_us: Annotated[int, Field(ge=400, le=2700)]
    max_us: Annotated[int, Field(ge=400, le=2700)]
    centre_us: Annotated[float, Field(ge=400, le=2700)]
    us_per_deg: Annotated[float, Field(ge=1, le=50)] = 10.31

    @property
    def encoding(self) -> Encoding:
        """The line from the joint's angle to a pulse width, with the widths allowed."""
        per_deg = self.direction * self.us_per_deg * self.gear_ratio
        return Encoding("us", self.min_us, self.max_us, self.centre_us, self.centre_deg, per_deg)

    @property
    def scale(self) -> float:
        """The change of pulse width, in microseconds, for a degree of the servo's shaft."""
        return self.us_per_deg

    def encoded(
        self, *, centre: float | None = None, scale: float | None = None, widened: int = 0
    ) -> Self:
        """Return a copy with another centre or scale, or `widened` microseconds at each end."""
        return self.but(
            centre_us=self.centre_us if centre is None else centre,
            us_per_deg=self.us_per_deg if scale is None else scale,
            min_us=self.min_us - widened,
            max_us=self.max_us + widened,
        )

    @model_validator(mode="after")
    def _centre_is_in_range(self) -> Self:
        if not self.min_us <= self.centre_us <= self.max_us or self.min_us == self.max_us:
            raise ValueError(
                f"centre_us ({self.centre_us:g}) must lie between min_us ({self.min_us}) "
                f"and max_us ({self.max_us})"
            )
        return self


class BusServo(Servo):
    """A servo on a serial bus, whose command is a position. The defaults are an STS3215's."""

    command_kind = "bus"
    reports = True
    dynamics_doubt = 0.0  # It measures its own.
    unused_tolerances = ("scale_percent",)

    kind: Literal["bus"]
    min_ticks: Annotated[int, Field(ge=1, le=TICKS_A_TURN - 1)] = 1
    max_ticks: Annotated[int, Field(ge=1, le=TICKS_A_TURN - 1)] = TICKS_A_TURN - 1
    centre_ticks: Annotated[float, Field(ge=1, le=TICKS_A_TURN - 1)] = TICKS_A_TURN / 2
    offset_ticks: Annotated[int, Field(ge=-2047, le=2047)] | None = None
    """The servo's own homing offset, at which the other ticks hold. Any other is made up for."""
    speed_deg_s: Annotated[float, Field(ge=10, le=2000)] = 252.0
    sag_deg_per_nm: Annotated[float, Field(gt=0, le=1000)] = 3.22
    stall_nm: Annotated[float, Field(gt=0, le=100)] = 1.62

    @property
    def encoding(self) -> Encoding:
        """The line from the joint's angle to a position in ticks, with the ticks allowed."""
        per_deg = self.direction * self.scale * self.gear_ratio
        limits = self.min_ticks, self.max_ticks
        return Encoding("ticks", *limits, self.centre_ticks, self.centre_deg, per_deg)

    @property
    def scale(self) -> float:
        """The encoder's ticks for a degree of the servo's shaft."""
        return TICKS_A_TURN / 360

    @property
    def homing_offset(self) -> int | None:
        """The offset in the servo's EEPROM at which the rig's ticks hold, if that is known."""
        return self.offset_ticks

    def encoded(
        self, *, centre: float | None = None, scale: float | None = None, widened: int = 0
    ) -> Self:
        """Return a copy with another centre or range. An encoder's scale is exact, so it stays."""
        return self.but(
            centre_ticks=self.centre_ticks if centre is None else centre,
            min_ticks=self.min_ticks - widened,
            max_ticks=self.max_ticks + widened,
        )

    @model_validator(mode="after")
    def _has_a_range(self) -> Self:
        if self.min_ticks >= self.max_ticks:
            raise ValueError(f"min_ticks ({self.min_ticks}) must be below max_ticks")
        return self


class Switch(Servo):
    """An output that is on or off, for a magnet, a pump or a valve. Its angle is 1 or 0.

    Its command is a pulse width, whether it is a plain pin or a module that takes servo pulses.
    A plain pin is high while the width is nearer to `on_us`.
    """

    turns = False

    kind: Literal["switch"]
    output: Literal["pin", "pulse"] = "pin"
    on_us: Annotated[int, Field(ge=400, le=2700)] = 2000
    off_us: Annotated[int, Field(ge=400, le=2700)] = 1000
    on_limit_s: Annotated[int, Field(ge=1, le=600)] = 120
    """After so long without a break it is switched off, before its coil overheats."""
    speed_deg_s: Annotated[float, Field(ge=50, le=2000)] = 50.0

    @property
    def encoding(self) -> Encoding:
        """The line on which an "angle" of 0 gives `off_us`, and 1 gives `on_us`."""
        least, most = sorted((self.off_us, self.on_us))
        return Encoding("us", least, most, self.off_us, 0.0, self.on_us - self.off_us)

    @property
    def scale(self) -> float:
        """The difference between the two pulse widths, in microseconds."""
        return abs(self.on_us - self.off_us)

    def encoded(
        self, *, centre: float | None = None, scale: float | None = None, widened: int = 0
    ) -> Self:
        """Return the switch unchanged, since it has nothing to calibrate."""
        return self

    def unused_keys(self, name: str) -> dict[str, tuple[str, ...]]:
        """Return the keys that have no effect on a switch, grouped by the reason."""
        unused: dict[str, tuple[str, ...]] = {"on a switch": _SHAFT_KEYS + _LOAD_KEYS + _ERROR_KEYS}
        if self.output == "pin":
            unused['without output = "pulse"'] = ("on_us", "off_us")
        return unused

    @model_validator(mode="after")
    def _has_two_states(self) -> Self:
        """Refuse pulse widths for on and off that are too near to be told apart."""
        if self.scale < 200:
            raise ValueError(f"on_us and off_us are {self.scale:g} apart; give at least 200")
        return self

    @model_validator(mode="after")
    def _is_on_when_high(self) -> Self:
        """Refuse an active-low pin, since a pin floats or is pulled low while its board boots."""
        if self.output == "pin" and (self.direction == -1 or self.on_us < self.off_us):
            asked = "direction = -1" if self.direction == -1 else "an on_us below off_us"
            raise ValueError(
                f"{asked} cannot invert a pin, and an active-low relay would be on while the board "
                "boots. Use a MOSFET or a relay module that is on when its input is high (many "
                "have a jumper for that), and remove the setting"
            )
        return self


SERVOS = (PulseServo, BusServo, Switch)
