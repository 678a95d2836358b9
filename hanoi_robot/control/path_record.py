"""Keeps the path that the arm is on in a file, so that the next process can follow it to its end.

The file is only an aid. Without it, or with one that is behind, a person takes the arm instead.
"""

import gzip
import logging
import zlib
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Literal, NamedTuple

from pydantic import BaseModel, ValidationError

from hanoi_robot.control.sequencer import Sequencer
from hanoi_robot.control.worker import Worker
from hanoi_robot.drivers.clock import Clock
from hanoi_robot.drivers.driver import Frame
from hanoi_robot.errors import InputError
from hanoi_robot.motion import Stance
from hanoi_robot.planner import Arrangement, Move
from hanoi_robot.rig import Pose
from hanoi_robot.rig.tools import Power

FILE_NAME = "path.json.gz"
log = logging.getLogger(__name__)


class PathLeg(NamedTuple):
    """Frames that were planned together. At their end the hand is empty, and the arm can park."""

    first: int
    """The number of its first frame, counted from when the board was energised."""
    frames: Sequence[Frame]
    end: Stance
    arrangement: Arrangement
    """Where the disks are at its end."""
    move: Move | None = None
    """The move whose disk it grips and carries, if any."""

    @property
    def last(self) -> int:
        """The number of its last frame."""
        return self.first + len(self.frames) - 1


class _StoredLeg(BaseModel):
    """A leg as the file has it. A frame is its pose, its targets, `at_rest` and its power."""

    first: int
    frames: list[tuple[tuple[float, ...], tuple[float, ...], bool, Power]]
    end: tuple[tuple[float, ...], float, float, float, tuple[float, ...], Power]
    arrangement: dict[str, list[int]]
    move: Move | None


class _StoredPath(BaseModel):
    """The whole file."""

    version: Literal[1] = 1
    legs: list[_StoredLeg]


class PathRecord:
    """The legs from the one that the arm is on to the last one that is planned."""

    def __init__(self, folder: Path | None, clock: Clock) -> None:
        """With no folder, nothing is read or stored."""
        self._file = folder / FILE_NAME if folder else None
        self._writer = Worker("path", clock)
        self._legs: list[PathLeg] = []
        self._frames_before = 0
        """How many frames the board had executed when this process's timeline began."""

    def read(self) -> list[PathLeg]:
        """Return the stored legs, or none if the file is missing, damaged or of another version."""
        if self._file is None:
            return []
        with suppress(OSError, EOFError, zlib.error, ValidationError, InputError):
            stored = _StoredPath.model_validate_json(gzip.decompress(self._file.read_bytes()))
            return [_restored(leg) for leg in stored.legs]
        return []

    def begin(self, legs: Sequence[PathLeg] = (), frames_before: int = 0) -> None:
        """Start on a new timeline, which opens with what is left of these legs."""
        self._legs = list(legs)
        self._frames_before = frames_before

    def note(self, sequencer: Sequencer) -> None:
        """Store any frames that have joined the timeline. Call it every tick; it never waits."""
        timeline = sequencer.timeline
        noted = self._legs[-1].last - self._frames_before if self._legs else 0
        if self._file is None or noted == timeline.length:
            return
        first = self._frames_before + noted + 1
        frames = timeline.frames_after(noted)
        previous = self._legs[-1] if self._legs else None
        if previous and all(frame is previous.frames[-1] for frame in frames):
            leg = previous._replace(first=first, frames=frames, move=None)  # The arm only waits.
        else:
            in_hand = sequencer.in_hand
            move = in_hand.move if in_hand and in_hand.grips_after >= noted else None
            leg = PathLeg(first, frames, sequencer.stance, sequencer.arrangement, move)
        executed = self._frames_before + timeline.executed
        self._legs = [*(each for each in self._legs if each.last >= executed), leg]
        self._writer.submit(partial(_write, self._file, self._legs))

    def close(self) -> None:
        """Wait for the write that is under way."""
        self._writer.close()


def _write(file: Path, legs: Sequence[PathLeg]) -> None:
    """Replace the file. It is not synced, to spare an SD card: gzip's CRC shows a torn one."""
    text = _StoredPath(legs=[_stored(leg) for leg in legs]).model_dump_json()
    try:
        file.write_bytes(gzip.compress(text.encode(), compresslevel=1))
    except OSError as error:
        log.warning("After a crash, the arm could not carry on by itself: %s", error)


def _stored(leg: PathLeg) -> _StoredLeg:
    """Return a leg as the file has it."""
    return _StoredLeg(
        first=leg.first,
        frames=[(each.pose, each.targets_deg, each.at_rest, each.power) for each in leg.frames],
        end=leg.end,
        arrangement=leg.arrangement.to_dict(),
        move=leg.move,
    )


def _restored(leg: _StoredLeg) -> PathLeg:
    """Return the leg that the file describes."""
    frames = [
        Frame(Pose(*pose), targets_deg, at_rest, power=power)
        for pose, targets_deg, at_rest, power in leg.frames
    ]
    end = Stance(Pose(*leg.end[0]), *leg.end[1:])
    return PathLeg(leg.first, frames, end, Arrangement.from_dict(leg.arrangement), leg.move)
