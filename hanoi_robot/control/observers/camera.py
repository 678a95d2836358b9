"""The observer that reads a camera's pictures."""

import logging
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

from hanoi_robot.control.belief import Belief
from hanoi_robot.control.observers.observer import Sensor, has_disk_amiss
from hanoi_robot.control.retries import RetryTally
from hanoi_robot.control.scene import CameraStatus
from hanoi_robot.control.worker import Steps, T, Worker, wait_until
from hanoi_robot.drivers.camera import Camera, NoPictureError, Picture, Pixels
from hanoi_robot.drivers.clock import Clock
from hanoi_robot.planner import Arrangement
from hanoi_robot.rig import Pose
from hanoi_robot.vision.observation import Doubt, Observation

if TYPE_CHECKING:
    from hanoi_robot.vision.reader import PictureReader, PictureReading

INTERVAL_S = 0.1
"""The time from one picture that is read to the next."""
STALE_S = 1.0
"""A camera whose newest picture is older than this has frozen."""
LAG_S = 0.3
"""A picture may show the arm where it was this long ago."""
POSE_STRIDE = 7
"""Of the arm's poses within that lag, one in this many is masked out of a picture."""
LANDING_S = 0.15
"""Pictures are ignored for this long after a disk is let go, while it slides down its peg."""
DISK_TROUBLE_S = 1.5
"""How long a disk must look wrong, with nobody in view, before help is asked for."""
SCENERY_S = 10.0
"""Something that stays in view this long, and hides no disk, is taken for background."""
DOUBTS = 3
"""This many readings in a row with a disk amiss raise an alarm."""
FALSE_ALARMS = 2
"""After this many alarms that the parked arm could not confirm, alarms are ignored."""
HAND_IN_VIEW = "A hand, or something else, is at the puzzle. Please stand clear."
log = logging.getLogger(__name__)


@dataclass
class _Evidence:
    """What the pictures that were taken since `since_s` add up to."""

    since_s: float
    candidate: Arrangement | None = None
    """The arrangement in the latest reading that had one."""
    agreed: Observation | None = None
    """The latest reading, if the one before it showed the same arrangement."""
    doubts: int = 0
    """How many readings in a row have had a disk amiss."""
    alarmed: bool = False

    def add(self, seen: Observation) -> None:
        """Count a reading. One that cannot tell changes nothing, as the arm itself hides disks."""
        if seen.intruder:
            self.candidate = None
            self.agreed = None
        elif seen.arrangement:
            self.agreed = seen if seen.arrangement == self.candidate else None
            self.candidate = seen.arrangement


@dataclass
class CameraObserver(Sensor):
    """Reads pictures on a thread of its own, and believes only two readings that agree."""

    camera: Camera
    reader: "PictureReader"
    clock: Clock
    pictures: Path
    """The folder in which pictures of faults are kept."""
    expose: Callable[[], None] = lambda: None
    """Has a simulated camera take its picture. A real one needs no telling."""
    looks: int = 0
    """How many pictures have been read."""
    reading: "PictureReading | None" = None
    """The latest one, to show to a person."""
    _waiting: Observation | None = None
    _poses: deque[tuple[float, Pose]] = field(default_factory=deque)
    _task: Future[Observation | None] | None = None
    _false_alarms: int = 0
    _picture_s: float = -1.0

    def __post_init__(self) -> None:
        self._worker = Worker("camera", self.clock)
        self.forget()

    def require_camera(self) -> None:
        """Raise nothing, since this observer has a camera."""

    def forget(self, for_s: float = 0.0) -> None:
        """Discard what has been seen so far, and ignore the pictures of the next `for_s` s."""
        self._due_s = self.clock.now() + for_s
        self._evidence = _Evidence(since_s=self._due_s)

    def follow(self, pose: Pose) -> None:
        """Keep the arm's recent poses, so that it is not taken for an intruder in a picture."""
        now_s = self.clock.now()
        self._poses.append((now_s, pose))
        while len(self._poses) > 1 and self._poses[1][0] <= now_s - LAG_S:
            self._poses.popleft()

    def glance(self, believed: Arrangement, max_age_s: float) -> Arrangement | None:
        """Return the arrangement that two pictures agreed on within `max_age_s`, or None."""
        evidence = self._evidence
        if seen := self._poll(believed.disks):
            evidence.doubts = evidence.doubts + 1 if has_disk_amiss(seen) else 0
            alarm = seen.intruder or evidence.doubts >= DOUBTS
            evidence.alarmed = evidence.alarmed or alarm
            # Alarms that come only while the arm moves are its own body, leads or reflection.
            evidence.add(replace(seen, intruder=alarm and self._false_alarms < FALSE_ALARMS))
        if evidence.agreed and self.clock.now() - evidence.agreed.time_s < max_age_s:
            return evidence.agreed.arrangement
        return None

    def after_glance(self, belief: Belief) -> None:
        """Reset the count of false alarms if the arm has made a whole reach without an alarm."""
        if not self._evidence.alarmed:
            self._false_alarms = 0

    def after_landing(self, belief: Belief) -> None:
        """Discard the pictures from before the disk came to rest."""
        self.forget(LANDING_S)

    def watch(self, disks: int, give_up: Callable[[], bool]) -> Steps[Observation]:
        """Read pictures until two agree, a disk stays amiss, or `give_up`. Return the verdict."""
        if self._evidence.alarmed:
            self._false_alarms += 1  # Unless the parked arm sees the intruder too.
        self.forget()
        first = Observation(None, Doubt.NO_PICTURE, "The camera has given no picture yet.")
        latest = first
        try:
            while not (self._evidence.agreed or give_up()):
                if seen := self._poll(disks):
                    self._evidence.add(seen)
                    if replace(seen, time_s=first.time_s) != first:
                        first = seen  # The first of a run of equal readings.
                    unchanged_s = seen.time_s - first.time_s
                    latest = self._note_intruder(seen, unchanged_s) if seen.intruder else seen
                    self._waiting = latest if latest.reason else None
                    if has_disk_amiss(latest) and unchanged_s > DISK_TROUBLE_S:
                        return seen
                yield
        finally:
            self._waiting = None
        unsure = Observation(None, Doubt.HIDDEN, "No two pictures agree. Keep the puzzle still.")
        return self._evidence.agreed or (latest if latest.reason else unsure)

    def keep_picture(self) -> str:
        """Have the latest picture saved, and return a sentence with its path, or "" if none."""
        if self.reading is None:
            return ""
        path = self.pictures / f"{datetime.now():%Y%m%d-%H%M%S}-{self.looks}.jpg"
        reading = self.reading
        self._worker.submit(lambda: _write_picture(reading, path))
        return f" What the camera saw is in {path}"

    def examine(self, look: Callable[[Pixels], T]) -> Steps[T]:
        """Return what `look` makes of the next picture to arrive. It runs on the camera's thread.

        Raise NoPictureError if the camera gives none.
        """
        asked_s = self.clock.now()

        def look_if_new() -> list[T]:
            """Return the result for a new picture, or nothing if none has arrived yet."""
            picture = self._fresh_picture()
            return [look(picture.pixels)] if picture.time_s > asked_s else []

        while True:
            yield
            task = self._worker.submit(look_if_new)
            yield from wait_until(task.done)
            for result in task.result():
                return result

    def refresh(self, disks: int) -> None:
        """Have a picture read if one is due, to keep `reading` fresh for a person to see."""
        self._poll(disks)

    def status(self, retries: RetryTally) -> CameraStatus:
        """Return the counts of pictures and missed grips, and what the arm is waiting for."""
        return CameraStatus(self.looks, dict(retries.by_peg), retries.advice, self._waiting)

    def close(self) -> None:
        self._worker.close()
        self.camera.close()

    def _note_intruder(self, seen: Observation, unchanged_s: float) -> Observation:
        """Handle an intruder that the parked arm sees, and return the reason to wait for it.

        The alarm was true, so alarms are heeded again. A thing that lies still for long, and hides
        no disk, becomes part of the background.
        """
        self._false_alarms = 0
        if seen.arrangement and unchanged_s > SCENERY_S and self.reading:
            self.reader.accept_as_scenery(self.reading)
        return Observation(None, Doubt.HIDDEN, HAND_IN_VIEW, intruder=True)

    def _poll(self, disks: int) -> Observation | None:
        """Start reading a picture if one is due. Return a finished reading once, or else None."""
        if self._task is None and self.clock.now() >= self._due_s - 1e-6:
            self._due_s = self.clock.now() + INTERVAL_S
            recent = [pose for _, pose in self._poses]
            masked = recent[::-POSE_STRIDE] + recent[:1]
            self._task = self._worker.submit(lambda: self._read(disks, masked))
        if self._task is None or not self._task.done():
            return None
        seen = self._task.result()
        self._task = None
        return seen if seen and seen.time_s > self._evidence.since_s - INTERVAL_S / 2 else None

    def _fresh_picture(self) -> Picture:
        """Return the newest picture, or raise NoPictureError if there is none or it is old."""
        picture = self.camera.latest()
        if self.clock.now() - picture.time_s > STALE_S:
            raise NoPictureError("The camera has frozen: no picture is new. Check its cable.")
        return picture

    def _read(self, disks: int, poses: list[Pose]) -> Observation | None:
        """Read the newest picture, with the arm masked out at `poses`. None if already read."""
        try:
            picture = self._fresh_picture()
        except NoPictureError as error:
            return Observation(None, Doubt.NO_PICTURE, str(error), time_s=self.clock.now())
        if picture.time_s == self._picture_s:  # One picture must not agree with itself.
            return None
        self._picture_s = picture.time_s
        self.looks += 1
        reading = self.reader.read(picture.pixels, disks, poses)
        seen = replace(reading.observation, time_s=picture.time_s)
        self.reading = replace(reading, observation=seen)
        return seen


def _write_picture(reading: "PictureReading", path: Path) -> None:
    """Save a reading's annotated picture. A failure is only logged."""
    from hanoi_robot.vision.overlay import save_fault_picture

    try:
        save_fault_picture(reading, path)
    except OSError as error:
        log.warning("The picture %s could not be kept: %s", path, error)
