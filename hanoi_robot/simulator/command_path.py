"""What happens to a command before a servo's motor acts on it. Both simulators use this."""

import math
import random
from collections import deque
from collections.abc import Callable

from hanoi_robot.drivers.driver import FRAME_S
from hanoi_robot.drivers.pulses import OFF
from hanoi_robot.rig import Rig
from hanoi_robot.rig.servos import Servo

FRAMES_IN_A_STOP = 3
"""A servo counts as stopped once its command has stayed the same for this many frames."""
RIPPLES = (1, 2, 3)
"""A servo's nonlinearity is a sum of sines, with these many periods in half a turn. Assumed."""


class CommandPath:
    """Applies each servo's `scatter_deg` and `delay_s` to its commands, a frame at a time."""

    def __init__(self, rig: Rig) -> None:
        """Give each servo that has them a random error at each stop, and then a delay."""
        self._stages: list[tuple[int, _Delay | _Scatter]] = []
        for channel, (name, servo) in enumerate(rig.servos.items()):
            if servo.scatter_deg:
                self._stages.append((channel, _Scatter(name, servo)))
            if servo.delay_s:
                self._stages.append((channel, _Delay(servo.delay_s)))

    def step(self, commands: tuple[float, ...]) -> tuple[float, ...]:
        """Take the commands that are sent in one frame, and return those that act during it."""
        acting = list(commands)
        for channel, stage in self._stages:
            acting[channel] = stage.step(acting[channel])
        return tuple(acting)


class _Delay:
    """Delays one servo's commands. Switching the servo off or on takes effect at once."""

    def __init__(self, delay_s: float) -> None:
        whole_frames, self._older_share = divmod(delay_s / FRAME_S, 1)
        self._length = int(whole_frames) + 2
        self._recent: deque[float] = deque(maxlen=self._length)

    def step(self, command: float) -> float:
        """Take a frame's command, and return the delayed one.

        A delay that is no whole number of frames gives a blend of two earlier commands.
        """
        if command == OFF:
            self._recent.clear()
            return OFF
        if not self._recent:
            self._recent.extend([command] * self._length)
        self._recent.append(command)
        return self._recent[1] + self._older_share * (self._recent[0] - self._recent[1])


class _Scatter:
    """Makes one servo stop in a slightly different place each time."""

    def __init__(self, name: str, servo: Servo) -> None:
        self._random = random.Random(f"scatter {name} {servo.nonlinearity_seed}")
        self._most_error = servo.scatter_deg * abs(servo.encoding.per_deg)
        self._error = 0.0
        self._last_command = 0.0
        self._last_change = 0.0
        self._still_frames = FRAMES_IN_A_STOP

    def step(self, command: float) -> float:
        """Return the command plus an error, drawn afresh when the servo sets off or reverses."""
        change = command - self._last_command
        self._last_command = command
        if change:
            if self._still_frames >= FRAMES_IN_A_STOP or change * self._last_change < 0:
                self._error = self._random.uniform(-self._most_error, self._most_error)
            self._last_change = change
            self._still_frames = 0
        else:
            self._still_frames += 1
        return OFF if command == OFF else command + self._error


def servo_response(name: str, servo: Servo) -> Callable[[float], float]:
    """Return the function from a command to the joint angle at which a simulated servo aims.

    It strays from the encoding's straight line by at most `nonlinearity_deg` of the servo's shaft.
    """
    line = servo.encoding
    if not servo.nonlinearity_deg:
        return line.angle_deg
    chance = random.Random(f"{name} {servo.nonlinearity_seed}")
    waves = [(k, chance.uniform(0, 1) / k, chance.uniform(0, math.tau)) for k in RIPPLES]

    def ripple(shaft_deg: float) -> float:
        """Return the unscaled error of the servo's shaft at an angle."""
        return sum(
            size * math.sin(math.tau * periods * shaft_deg / 180 + phase)
            for periods, size, phase in waves
        )

    gain = servo.nonlinearity_deg / servo.gear_ratio / max(abs(ripple(deg)) for deg in range(180))
    return lambda command: (
        line.angle_deg(command) + gain * ripple((command - line.centre) / servo.scale)
    )
