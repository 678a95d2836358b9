"""Moves that are planned once, down to the servos' commands, and played on many simulated arms."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from hanoi_robot.drivers.driver import FRAME_S, Frame
from hanoi_robot.drivers.pulses import PulseMap
from hanoi_robot.drivers.servo_loop import ServoLoop
from hanoi_robot.errors import Fault, FaultCode
from hanoi_robot.motion import Choreographer
from hanoi_robot.motion.sequence import plan_sequence
from hanoi_robot.planner import Arrangement, Move
from hanoi_robot.rig import Rig
from hanoi_robot.simulator.world import Simulator

SETTLING_FRAMES = 10
"""The arm holds its rest pose for this many frames before it first moves."""


class Cue(NamedTuple):
    """The servo commands of one move, and where the disks must be after them."""

    commands: list[tuple[int, ...]]
    frames: Sequence[Frame]
    """The frame that each command was made from."""
    arrangement: Arrangement


class PlaybackOutcome(NamedTuple):
    """The first fault of a playback, if any, and the clean moves and the time before it."""

    fault: Fault | None
    moves: int
    seconds: float


def plan_cues(motion: Choreographer, start: Arrangement, moves: Iterable[Move]) -> Iterator[Cue]:
    """Plan moves as servo commands. Yield a cue for the first reach, and then one for each move.

    A move's cue includes the path to the next disk, or to rest, so that its disk has time to land.
    """
    pulses = PulseMap(motion.rig)

    def cue(frames: Sequence[Frame], arrangement: Arrangement) -> Cue:
        """Convert frames to servo commands, and pair them with the arrangement that they leave."""
        return Cue([pulses.point(frame).pulses_us for frame in frames], frames, arrangement)

    stance = motion.rest
    arrangement = start
    frames = (motion.frame(stance),) * SETTLING_FRAMES
    for plan, after in plan_sequence(motion, start, moves):
        yield cue(frames + plan.reach.frames, arrangement)
        stance = plan.end
        arrangement = after
        frames = plan.handling
    yield cue(frames + motion.park(stance, arrangement).frames, arrangement)


def play_cues(rig: Rig, cues: Iterable[Cue], simulator: Simulator) -> PlaybackOutcome:
    """Play planned commands on a simulator until the first fault, checking the disks each move.

    `rig` is the one that they were planned for. Servos that report get their feedback loop.
    """
    loop = ServoLoop(rig)
    moves = 0
    ticks = 0
    for number, cue in enumerate(cues):
        if number == 0:
            simulator.start(cue.commands[0])
        # The feedback loop changes only frames with allowances. Skipping it otherwise saves time.
        for row in _corrected(cue, loop, simulator) if cue.frames[0].allowances else cue.commands:
            simulator.write(row)
            ticks += 1
            if fault := simulator.sense() or loop.fault:
                return PlaybackOutcome(fault, moves, ticks * FRAME_S)
        stacks = simulator.world().stacks
        if stacks != cue.arrangement.to_dict():
            message = f"The disks should be at {cue.arrangement}, but are at {stacks}."
            return PlaybackOutcome(Fault(FaultCode.DISK_MISPLACED, message), moves, ticks * FRAME_S)
        moves = number
    return PlaybackOutcome(None, moves, ticks * FRAME_S)


def _corrected(cue: Cue, loop: ServoLoop, simulator: Simulator) -> Iterator[tuple[int, ...]]:
    """Yield each tick's command, corrected from the simulated servos' readings.

    Where a frame waits for the hand to arrive, the previous command is repeated until it has.
    """
    for planned, frame in zip(cue.commands, cue.frames, strict=True):
        loop.read(simulator.measure().positions)
        while not loop.lets_pass(frame.gate):
            yield loop.stay()
            loop.read(simulator.measure().positions)
        yield loop.commands(planned, frame)
