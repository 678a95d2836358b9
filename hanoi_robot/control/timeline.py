"""The frames on their way to the arm, and what is to happen as the arm passes them."""

import math
from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from itertools import chain, islice

from hanoi_robot.drivers.driver import Driver, Frame
from hanoi_robot.rig import Pose

SAME_POSE = 1e-4
"""Two intended poses that are nearer than this, in degrees and millimetres, are the same."""


def has_limp_joint(frame: Frame) -> bool:
    """Return whether a frame leaves any servo without pulses, which a target of NaN means."""
    return any(map(math.isnan, frame.targets_deg))


def is_rest(frame: Frame, rest: Pose) -> bool:
    """Return whether a frame holds the arm in its rest pose, with every servo driven."""
    return math.dist(frame.pose, rest) < SAME_POSE and not has_limp_joint(frame)


@dataclass
class Timeline:
    """A queue of frames with actions among them. Frames count from 1, as in the driver."""

    last_executed: Frame
    last_added: Frame
    on_frame: Callable[[Frame], None]
    """Called with each frame that the driver has executed."""
    executed: int = 0
    sent: int = 0
    _unsent: deque[Frame] = field(default_factory=deque)
    _unplayed: deque[Frame] = field(default_factory=deque)
    _cues: deque[tuple[int, Callable[[], object]]] = field(default_factory=deque)

    @property
    def length(self) -> int:
        """How many frames have been added in all."""
        return self.sent + len(self._unsent)

    @property
    def all_sent(self) -> bool:
        """Whether the driver has been given every frame that was added."""
        return not self._unsent

    @property
    def all_played(self) -> bool:
        """Whether every frame has been executed, and every action among them has run."""
        return self.executed == self.length and not self._cues

    def frames_after(self, number: int) -> list[Frame]:
        """Return the frames that follow the one with this number. None of them may be executed."""
        return list(islice(chain(self._unplayed, self._unsent), number - self.executed, None))

    def count_as_sent(self, count: int) -> None:
        """Note that the driver has this many of the waiting frames, from an earlier process."""
        self._unplayed.extend(self._unsent.popleft() for _ in range(count))
        self.sent += count

    def add(self, frames: Iterable[Frame]) -> None:
        """Append frames, to be sent when the driver has room."""
        self._unsent.extend(frames)
        if self._unsent:
            self.last_added = self._unsent[-1]

    def then(self, action: Callable[[], object]) -> None:
        """Have `action` called once all the frames that were added so far have been executed."""
        self._cues.append((self.length, action))

    def send(self, driver: Driver, room: int) -> int:
        """Send the driver up to `room` of the waiting frames, and return the room that is left."""
        frames = [self._unsent.popleft() for _ in range(min(room, len(self._unsent)))]
        if frames:
            driver.send(frames)
            self._unplayed.extend(frames)
            self.sent += len(frames)
        return room - len(frames)

    def advance(self, executed: int) -> None:
        """Catch up with the driver's count of executed frames, and run the actions that are due."""
        while self.executed < executed:
            self.last_executed = self._unplayed.popleft()
            self.executed += 1
            self.on_frame(self.last_executed)
        while self._cues and self._cues[0][0] <= executed:
            _, action = self._cues.popleft()
            action()
