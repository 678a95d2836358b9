"""A tool's on/off outputs, and the time limit that keeps their coils from overheating.

The firmware applies the same rules by itself, so that they hold when its host is lost.
"""

from dataclasses import dataclass

from hanoi_robot.drivers.driver import FRAME_S
from hanoi_robot.errors import Fault, FaultCode
from hanoi_robot.rig import Rig
from hanoi_robot.rig.servos import Switch

OFF_PULSES = 5
"""How many off pulses a switch module gets before its pulses end. With none it may stay on."""


@dataclass(frozen=True)
class SwitchOutput:
    """One on/off output of a tool: a magnet, a pump or a valve."""

    name: str
    place: int
    """Its index in the rig's order of servos."""
    off_us: int
    on_us: int
    plain_pin: bool
    """Whether its pin is held high or low. If not, a switch module gets servo pulses."""
    limit_frames: int
    """How long it may stay on without a break."""
    holds_disk: bool
    """True for a magnet or a pump. A valve that times out only closes, which is no fault."""

    def is_on(self, width_us: int) -> bool:
        """Return whether a pulse width is nearer to on than to off. A width of 0 is off."""
        return width_us != 0 and 2 * abs(width_us - self.off_us) > abs(self.on_us - self.off_us)

    @property
    def timeout(self) -> Fault:
        """The fault to report once this switch has been turned off at its time limit."""
        return Fault(
            FaultCode.GRIP_TIMEOUT,
            f"The tool was on for {self.limit_frames * FRAME_S:g} s, so it was switched off to "
            "keep its coil from overheating. Pick up the disk that it held.",
        )


def switch_outputs(rig: Rig) -> tuple[SwitchOutput, ...]:
    """Return the rig's on/off outputs. A claw has none."""
    return tuple(
        SwitchOutput(
            name,
            place,
            servo.off_us,
            servo.on_us,
            plain_pin=servo.output == "pin",
            limit_frames=round(servo.on_limit_s / FRAME_S),
            holds_disk=name == "gripper",
        )
        for place, (name, servo) in enumerate(rig.servos.items())
        if isinstance(servo, Switch)
    )


class SwitchTimer:
    """Gives each switch exactly its on or off width, and off once it has been on for too long."""

    def __init__(self, switches: tuple[SwitchOutput, ...]) -> None:
        self.fault: Fault | None = None
        """Set, and never cleared, once the time limit has made the tool drop its disk."""
        self._on_frames = dict.fromkeys(switches, 0)

    def step(self, pulses_us: tuple[int, ...]) -> tuple[int, ...]:
        """Count one frame of on-time, and return `pulses_us` with each switch on or off."""
        widths_us = list(pulses_us)
        for switch, before in self._on_frames.items():
            if not pulses_us[switch.place]:
                continue
            frames = before + 1 if switch.is_on(pulses_us[switch.place]) else 0
            self._on_frames[switch] = frames
            if frames > switch.limit_frames and switch.holds_disk:
                self.fault = switch.timeout
            on = 0 < frames <= switch.limit_frames
            widths_us[switch.place] = switch.on_us if on else switch.off_us
        return tuple(widths_us)
