"""What tells the controller where the disks are: nothing, a simulator's truth, or a camera."""

import logging
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Generator
from concurrent.futures import Future
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

from hanoi_robot.control.belief import Belief
from hanoi_robot.control.retries import RetryTally
from hanoi_robot.control.scene import CameraStatus
from hanoi_robot.control.worker import Worker
from hanoi_robot.drivers.camera import Camera, NoPictureError
from hanoi_robot.drivers.clock import Clock
from hanoi_robot.planner import Arrangement
from hanoi_robot.rig import Pose
from hanoi_robot.simulator.world import Simulator
from hanoi_robot.vision.observation import Doubt, Observation

if TYPE_CHECKING:
    from hanoi_robot.vision.reader import PictureReading, Reader

INTERVAL_S, STALE_S = 0.1, 1.0
LAG_S = 0.3
"""A picture may show the arm where it was this long ago."""
DISK_TROUBLE_S = 1.5
"""How long a disk must look wrong, with nobody in view, before help is asked for."""
SCENERY_S = 10.0
"""Something that stays in view this long, and hides no disk, has been left there."""
DOUBTS, FALSE_ALARMS = 3, 2
"""So many readings running with a disk amiss are an alarm. So many false ones are then ignored."""
HAND_IN_VIEW = "A hand, or something else, is at the puzzle. Please stand clear."
log = logging.getLogger(__name__)


class Observer:
    """The observer of a blind arm, which takes every move to have worked."""

    def objection(self, belief: Belief) -> str | None:
        """Say, at once, how the table differs from a belief, if that is known."""
        return None


class TruthObserver(Observer):
    """Asks a simulator. It only judges: an arm without a camera could put nothing right."""

    def __init__(self, simulator: Simulator) -> None:
        self._simulator = simulator

    def objection(self, belief: Belief) -> str | None:
        return belief.contradiction(self._simulator.world().stacks)


class Sensor(Observer, ABC):
    """An observer by which the arm can put a mistake right: a camera, or its own feel."""

    @abstractmethod
    def glance(self, disks: int, within_s: float) -> Arrangement | None:
        """Return the arrangement while the arm moves, if it has been sure of it that lately."""

    @abstractmethod
    def watch(self, disks: int, give_up: Callable[[], bool]) -> Generator[None, None, Observation]:
        """Yield, while the arm is out of the way, until there is something to act on.

        That is an arrangement, or a disk that a person must put right. After `give_up`, it is
        whatever kept it waiting.
        """

    def take_mishap(self) -> Observation | None:
        """Return, once, what it already knows to have gone wrong with the latest move."""
        return None

    def forget(self, for_s: float = 0.0) -> None:
        """Discard what has been seen, and what will be in the next `for_s` seconds."""

    def confirmed(self) -> None:
        """Be told that a glance was enough."""

    def keep_picture(self) -> str:
        """Have the latest picture stored, if any, and return a sentence that says where."""
        return ""


class CameraObserver(Sensor):
    """Reads pictures off the ticking thread, and believes only two readings that agree."""

    def __init__(self, camera: Camera, reader: "Reader", clock: Clock, pictures: Path) -> None:
        self.camera, self.reader, self.pictures = camera, reader, pictures
        self.looks = 0
        self.reading: PictureReading | None = None
        """The latest, for a person to see."""
        self._waiting: Observation | None = None
        self._clock, self._worker = clock, Worker("camera", clock)
        self._poses: deque[tuple[float, Pose]] = deque()
        self._task: Future[Observation | None] | None = None
        self._false_alarms, self._picture_s = 0, -1.0
        self.forget()

    def status(self, retries: RetryTally) -> CameraStatus:
        return CameraStatus(self.looks, dict(retries.by_peg), retries.advice, self._waiting)

    def follow(self, pose: Pose) -> None:
        """Be told where the arm is, so that it is not taken for an intruder."""
        now_s = self._clock.now()
        self._poses.append((now_s, pose))
        while len(self._poses) > 1 and self._poses[1][0] <= now_s - LAG_S:
            self._poses.popleft()

    def forget(self, for_s: float = 0.0) -> None:
        self._since_s = self._due_s = self._clock.now() + for_s
        self._candidate: Arrangement | None = None
        self._agreed: Observation | None = None
        self._alarmed, self._doubts = False, 0

    def glance(self, disks: int, within_s: float) -> Arrangement | None:
        if seen := self._poll(disks):
            self._doubts = self._doubts + 1 if seen.reason and seen.reason.about_a_disk else 0
            alarm = seen.intruder or self._doubts >= DOUBTS
            self._alarmed |= alarm
            # Alarms that come only while the arm moves are its own body, leads or reflection.
            self._weigh(replace(seen, intruder=alarm and self._false_alarms < FALSE_ALARMS))
        agreed = self._agreed
        fresh = agreed and self._clock.now() - agreed.time_s < within_s
        return agreed.arrangement if agreed and fresh else None

    def refresh(self, disks: int) -> None:
        """Keep `reading` fresh for a person to see, while nothing else looks."""
        self._poll(disks)

    def confirmed(self) -> None:
        self._false_alarms *= self._alarmed

    def watch(self, disks: int, give_up: Callable[[], bool]) -> Generator[None, None, Observation]:
        self._false_alarms += self._alarmed
        self.forget()
        last = first = Observation(None, Doubt.NO_PICTURE, "The camera has given no picture yet.")
        try:
            while not (self._agreed or give_up()):
                if seen := self._poll(disks):
                    self._weigh(seen)
                    if replace(seen, time_s=first.time_s) != first:
                        first = seen
                    last, for_s = _cause(seen), seen.time_s - first.time_s
                    self._waiting = last if last.reason else None
                    if seen.intruder:
                        self._false_alarms = 0
                        if seen.arrangement and for_s > SCENERY_S and self.reading:
                            self.reader.accept_as_scenery(self.reading)
                    elif seen.reason and seen.reason.about_a_disk and for_s > DISK_TROUBLE_S:
                        return seen
                yield
        finally:
            self._waiting = None
        unsure = Observation(None, Doubt.HIDDEN, "No two pictures agree. Keep the puzzle still.")
        return self._agreed or (last if last.reason else unsure)

    def keep_picture(self) -> str:
        from hanoi_robot.vision.overlay import keep

        if (reading := self.reading) is None:
            return ""
        path = self.pictures / f"{datetime.now():%Y%m%d-%H%M%S}-{self.looks}.jpg"

        def write() -> None:
            try:
                keep(reading, path)
            except OSError as error:
                log.warning("The picture %s could not be kept: %s", path, error)

        self._worker.submit(write)
        return f" What the camera saw is in {path}"

    def close(self) -> None:
        self._worker.close()
        self.camera.close()

    def _poll(self, disks: int) -> Observation | None:
        """Have a picture read if one is due, and return each reading once."""
        if self._task is None and self._clock.now() >= self._due_s - 1e-6:
            self._due_s, poses = self._clock.now() + INTERVAL_S, [pose for _, pose in self._poses]
            self._task = self._worker.submit(lambda: self._read(disks, poses[::-7] + poses[:1]))
        if self._task is None or not self._task.done():
            return None
        seen, self._task = self._task.result(), None
        return seen if seen and seen.time_s > self._since_s - INTERVAL_S / 2 else None

    def _read(self, disks: int, poses: list[Pose]) -> Observation | None:
        try:
            picture = self.camera.latest()
            if self._clock.now() - picture.time_s > STALE_S:
                raise NoPictureError("The camera gives no picture that is new. Check its lead.")
        except NoPictureError as error:
            return Observation(None, Doubt.NO_PICTURE, str(error), time_s=self._clock.now())
        if picture.time_s == self._picture_s:  # One picture cannot agree with itself.
            return None
        self._picture_s, self.looks = picture.time_s, self.looks + 1
        self.reading = self.reader.read(picture.pixels, disks, poses)
        return replace(self.reading.observation, time_s=picture.time_s)

    def _weigh(self, seen: Observation) -> None:
        """Count a reading. One that cannot tell changes nothing: the arm itself hides disks."""
        if seen.intruder:
            self._candidate = self._agreed = None
        elif seen.arrangement:
            self._agreed = seen if seen.arrangement == self._candidate else None
            self._candidate = seen.arrangement


def _cause(seen: Observation) -> Observation:
    return Observation(None, Doubt.HIDDEN, HAND_IN_VIEW, None, True) if seen.intruder else seen
