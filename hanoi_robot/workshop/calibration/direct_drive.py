"""The wizard's way to the controller: raw commands in, whatever rig they were planned on.

The driver keeps the rig file's zeros and scales throughout, while the wizard's idea of the arm
changes with every answer. A command means the same to both.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import replace

import numpy as np

from hanoi_robot.control import requests as ask
from hanoi_robot.control.assembly import Machine
from hanoi_robot.control.recovery import RecoveryStep, recover_arm
from hanoi_robot.drivers.driver import FRAME_S, Frame, Sample
from hanoi_robot.errors import FaultError
from hanoi_robot.motion.frames import require_commands
from hanoi_robot.planner import Arrangement
from hanoi_robot.rig import Pose, Rig
from hanoi_robot.rig.pose import Floats
from hanoi_robot.rig.servos import ServoSetup

SOURCE = "the calibration wizard"
LONE_SERVO_DEG_S = 30.0
SETTLING_FRAMES = 12
"""A simulated arm is looked at once it has stopped ringing. A person waits unasked."""


def eased(seconds: float) -> Floats:
    """Return the share of a move, from rest to rest, that is done at each frame."""
    frames = max(math.ceil(seconds / FRAME_S), 2)
    shares: Floats = (1 - np.cos(np.pi * np.arange(1, frames + 1) / frames)) / 2
    return shares


class DirectDrive:
    def __init__(self, machine: Machine, step: float) -> None:
        self.asked: dict[str, float] = {}
        """The latest command for each servo that has power."""
        self._machine, self._controller = machine, machine.controller
        self._step = step
        self._loop_closed = False

    @property
    def given(self) -> dict[str, float]:
        """The commands that the servos really get, since a board has only so many."""
        return {
            name: round(round(asked) / self._step) * self._step
            for name, asked in self.asked.items()
        }

    @property
    def energised(self) -> bool:
        return self._controller.scene.energised

    def setups(self) -> dict[str, ServoSetup]:
        """Return the limits and offsets that bus servos hold. A simulator has none."""
        feedback = self._controller.call(ask.Locate()).feedback
        return feedback.setups_by_name(self._machine.rig) if feedback else {}

    def positions(self) -> dict[str, float]:
        """Return where servos that report are, in the unit of their commands."""
        feedback, rig = self._controller.call(ask.Locate()).feedback, self._machine.rig
        assert feedback is not None
        return _commands(rig, feedback.angles_deg)

    @contextmanager
    def recording(self) -> Iterator[list[Sample]]:
        """Collect what servos that report are sent, and what they read, in each frame."""
        samples: list[Sample] = []
        self._controller.on_sample.append(samples.append)
        try:
            yield samples
        finally:
            self._controller.on_sample.remove(samples.append)

    def close_the_loop(self) -> None:
        """From now on let the driver trim, wait at gates and watch for collisions, as in a run.

        Before an arm has been measured, its sag and friction would pass for a collision.
        """
        self._loop_closed = True

    def move_one(self, name: str, commands: Sequence[float]) -> None:
        """Give one servo these commands, a frame each, while the others hold."""
        pose = self._controller.scene.frame.pose
        *under_way, last = commands
        frames = [self._frame(pose, self.asked | {name: each}, False) for each in under_way]
        self._play([*frames, self._frame(pose, self.asked | {name: last}, True)])

    @contextmanager
    def alone(self, name: str, command: float) -> Iterator[None]:
        """Drive one servo only, while a person holds the arm."""
        simulator = self._machine.simulator
        with simulator.supported() if simulator else nullcontext():
            try:
                self._start(self._frame(self._controller.motion.rest.pose, {name: command}, True))
                yield
            finally:
                if self.energised:
                    self._controller.call(ask.PowerOff(supported=True))

    def turn(self, name: str, command: float) -> None:
        """Turn the servo that is `alone`."""
        start, pose = self.asked[name], self._controller.scene.frame.pose
        turn_deg = abs(command - start) / self._machine.rig.servos[name].scale
        way = start + (command - start) * eased(turn_deg / LONE_SERVO_DEG_S)
        *under_way, last = way.tolist()
        frames = [self._frame(pose, {name: passed}, False) for passed in under_way]
        self._play([*frames, self._frame(pose, {name: last}, True)])

    def energise(self, rig: Rig, frame: Frame) -> None:
        self._start(self._rewritten(rig, frame))

    def play(self, rig: Rig, frames: Sequence[Frame]) -> None:
        rewritten = [self._rewritten(rig, frame) for frame in frames]
        targets = np.array([frame.targets_deg for frame in rewritten])
        require_commands(self._machine.rig, targets, "go there")
        self._play(rewritten)

    def put_away(self, present: Callable[[RecoveryStep], object]) -> None:
        """Switch the servos off and have the arm laid at rest. `present` has each step agreed."""
        # The controller cannot park this arm, since it knows only the rig file.
        recover_arm(self._controller, SOURCE, present, may_park=False)

    def believe(self, arrangement: Arrangement | None) -> None:
        """Tell the journal where the disks are. A simulator's are stacked to match."""
        self._controller.call(ask.Correct(arrangement, SOURCE))

    def _start(self, frame: Frame) -> None:
        self._controller.call(ask.Energise(supported=True, frame=frame))
        self._play([frame])

    def _play(self, frames: list[Frame]) -> None:
        settling = SETTLING_FRAMES * bool(self._machine.simulator or self._machine.rig.reports)
        try:
            self._controller.call(ask.Play(frames + frames[-1:] * settling))
        except ask.RefusedError:
            if fault := self._controller.scene.fault:  # It came between two moves.
                raise FaultError(fault) from None
            raise
        self.asked = _commands(self._machine.rig, frames[-1].targets_deg)

    def _rewritten(self, rig: Rig, frame: Frame) -> Frame:
        plain = self._frame(frame.pose, _commands(rig, frame.targets_deg), frame.at_rest)
        return replace(frame, targets_deg=plain.targets_deg) if self._loop_closed else plain

    def _frame(self, pose: Pose, commands: dict[str, float], at_rest: bool) -> Frame:
        servos = self._machine.rig.servos.items()
        targets = tuple(
            servo.encoding.angle_deg(commands.get(name, math.nan)) for name, servo in servos
        )
        return Frame(pose, targets, at_rest)


def _commands(rig: Rig, angles_deg: Sequence[float]) -> dict[str, float]:
    targets = zip(rig.servos.items(), angles_deg, strict=True)
    return {
        name: servo.encoding.command(deg) for (name, servo), deg in targets if not math.isnan(deg)
    }
