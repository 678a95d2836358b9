"""Converts a frame's target angles to servo commands, and checks those against their limits."""

import math

from hanoi_robot.drivers.driver import FRAME_S, Frame
from hanoi_robot.drivers.playback import Point
from hanoi_robot.drivers.switching import switch_outputs
from hanoi_robot.errors import MachineError
from hanoi_robot.rig import Rig

OFF = 0
"""The width for a servo that gets no pulses. A target of NaN asks for it."""


class PulseMap:
    """Converts frames for one rig. Commands are pulse widths, or ticks for bus servos."""

    def __init__(self, rig: Rig) -> None:
        self.names = tuple(rig.servos)
        self.encodings = tuple(servo.encoding for servo in rig.servos.values())
        self.step_limits_us = tuple(
            math.ceil(servo.speed_deg_s * servo.scale * FRAME_S) for servo in rig.servos.values()
        )
        """The most that a pulse may change in a frame: what the unloaded servo can follow."""
        self.switches = switch_outputs(rig)

    def first_point(self, frame: Frame) -> Point:
        """Return the point to start at. Raise MachineError if out of range or a switch is on."""
        first = self.point(frame)
        if objection := self.objection(first.pulses_us, first.pulses_us):
            raise MachineError(f"The arm cannot start: {objection}. Check [rest] in the rig file.")
        for switch in self.switches:
            if first.pulses_us[switch.place] not in (OFF, switch.off_us):
                raise MachineError(f"The arm cannot start with its {switch.name} switched on.")
        return first

    def point(self, frame: Frame) -> Point:
        """Return the servo commands for a frame's target angles, unchecked."""
        pulses_us = tuple(
            OFF if math.isnan(target) else round(encoding.command(target))
            for encoding, target in zip(self.encodings, frame.targets_deg, strict=True)
        )
        return Point(pulses_us, frame.at_rest, frame)

    def objection(self, pulses_us: tuple[int, ...], before_us: tuple[int, ...]) -> str | None:
        """Return why `pulses_us` are out of range or too far from `before_us`, or None if fine."""
        for name, encoding, limit, pulse, before in zip(
            self.names, self.encodings, self.step_limits_us, pulses_us, before_us, strict=True
        ):
            if pulse != OFF and not encoding.least <= pulse <= encoding.most:
                return (
                    f"the {name} servo would need {pulse} {encoding.unit}, outside its range of "
                    f"{encoding.allowed}"
                )
            if abs(pulse - before) > limit:
                return (
                    f"the {name} servo would step {abs(pulse - before)} {encoding.unit} in one "
                    f"frame, where it can follow {limit} {encoding.unit}"
                )
        return None
