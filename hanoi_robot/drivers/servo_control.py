"""How each tick's planned commands reach the servos: unchanged, or trimmed by feedback."""

from collections import deque
from typing import cast

from hanoi_robot.drivers.driver import Feedback, Frame, Sample
from hanoi_robot.drivers.outputs import PulseOutput, ReportingOutput
from hanoi_robot.drivers.playback import Playback
from hanoi_robot.drivers.pulses import PulseMap
from hanoi_robot.drivers.servo_loop import ServoLoop
from hanoi_robot.errors import Fault, FaultCode
from hanoi_robot.rig import Rig

KEPT_SAMPLES = 500
"""Ten seconds of samples are kept, for a caller that is late with `status`."""


class OpenLoop:
    """Control of servos that report nothing: they get the planned commands unchanged.

    In each tick, the player calls `measure`, `check` and `step`.
    """

    def __init__(self, rig: Rig, output: PulseOutput) -> None:
        self._rig = rig
        self._map = PulseMap(rig)
        self._output = output
        self.samples: deque[Sample] = deque(maxlen=KEPT_SAMPLES)

    def start(self, playback: Playback) -> None:
        """Prepare to control an arm that has just been energised at the playback's first point."""

    def measure(self) -> None:
        """Read the servos, if they report."""

    def feedback(self) -> Feedback | None:
        """Return what `measure` last read, or None if the servos do not report."""
        return None

    def check(self, playback: Playback) -> Fault | None:
        """Return the fault that the latest readings show, if any."""
        return None

    def step(self, playback: Playback, fault: Fault | None) -> tuple[int, ...]:
        """Advance the playback by a tick and return the commands. `fault` is the latched one."""
        playback.tick()
        return playback.pulses_us


class ClosedLoop(OpenLoop):
    """Control of servos that report: a `ServoLoop` trims their goals and detects collisions."""

    def start(self, playback: Playback) -> None:
        """Start a fresh feedback loop from the servos' present positions, and take a sample."""
        self.servo_loop = ServoLoop(self._rig)
        self.measure()
        self.servo_loop.read(self._readings.positions)
        self.samples.clear()
        self._trimmed_commands(playback, frozen=False, sampled=True)

    def measure(self) -> None:
        """Read the servos, and keep the readings for this tick."""
        self._readings = cast(ReportingOutput, self._output).measure()

    def feedback(self) -> Feedback:
        """Return the latest readings, with each position converted to an angle."""
        readings = self._readings
        angles_deg = tuple(
            encoding.angle_deg(position)
            for encoding, position in zip(self._map.encodings, readings.positions, strict=True)
        )
        return Feedback(angles_deg, readings.heat_c, readings.setups, readings.holding)

    def check(self, playback: Playback) -> Fault | None:
        """Return a collision or off-target fault, and note whether a gate blocks the next frame."""
        self.servo_loop.read(self._readings.positions)
        next_frame = playback.queue[0].frame if playback.about_to_set_off else None
        self._waiting_at_gate = not self.servo_loop.lets_pass(
            next_frame.gate if next_frame else None
        )
        return self.servo_loop.fault

    def step(self, playback: Playback, fault: Fault | None) -> tuple[int, ...]:
        """Advance the playback unless it waits at a gate, and return the trimmed commands."""
        executed = playback.executed
        if not self._waiting_at_gate:
            playback.tick()
        # After `off_target` the commands still change, since the trims are being taken back.
        frozen = fault is not None and not playback.moving and fault.code != FaultCode.OFF_TARGET
        sampled = self._waiting_at_gate or playback.executed != executed
        return self._trimmed_commands(playback, frozen=frozen, sampled=sampled)

    def _trimmed_commands(
        self, playback: Playback, *, frozen: bool, sampled: bool
    ) -> tuple[int, ...]:
        """Return this tick's commands, the last ones if `frozen`. Keep a sample if `sampled`."""
        frame = cast(Frame, playback.last_played.frame)
        commands = (
            self.servo_loop.freeze()
            if frozen
            else self.servo_loop.commands(playback.pulses_us, frame)
        )
        if sampled:
            self.samples.append(Sample(frame, commands, self._readings.positions))
        return commands
