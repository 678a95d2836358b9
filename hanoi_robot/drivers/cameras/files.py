"""A picture file or a video file in a camera's place."""

import math
import threading
from dataclasses import dataclass, field
from pathlib import Path

from hanoi_robot.drivers.camera import NoPictureError, Picture, Pixels
from hanoi_robot.drivers.cameras.pictures import file_size, read_picture, require_few_pixels
from hanoi_robot.drivers.clock import Clock
from hanoi_robot.errors import InputError

VIDEO_SUFFIXES = (".avi", ".m4v", ".mkv", ".mov", ".mp4", ".webm")
_SEEK_FRAMES = 30
"""To get further ahead than this, a video seeks instead of decoding every frame."""


@dataclass
class _FileCamera:
    """What both kinds of file have. Neither has any settings to lock."""

    path: Path
    clock: Clock
    settings: dict[str, float] = field(default_factory=dict)
    _lock: threading.Lock = field(default_factory=threading.Lock)


@dataclass
class PictureFile(_FileCamera):
    """A `Camera` that always shows what a picture file now holds."""

    def __post_init__(self) -> None:
        """Read the file, or raise InputError if it is not a picture."""
        self._pixels: Pixels | None = read_picture(self.path)
        self._time_s = -math.inf
        self._version: tuple[int, ...] = ()

    def latest(self) -> Picture:
        """Return the file's picture with a new time, reading the file again if it has changed."""
        with self._lock:
            if self._pixels is None:
                raise NoPictureError(f"The picture file {self.path} has been closed as a camera.")
            try:
                status = self.path.stat()
                version = (status.st_ino, status.st_size, status.st_ctime_ns, status.st_mtime_ns)
                if version != self._version:
                    self._pixels = read_picture(self.path)
                    self._version = version
            except (OSError, InputError) as error:
                raise NoPictureError(f"Put the picture {self.path} back: {error}") from None
            self._time_s = max(self.clock.now(), math.nextafter(self._time_s, math.inf))
            return Picture(self._pixels.copy(), self._time_s)

    def close(self) -> None:
        """Drop the picture, so that `latest` raises NoPictureError from now on."""
        with self._lock:
            self._pixels = None


@dataclass
class VideoFile(_FileCamera):
    """A `Camera` that plays a video file once, by the clock, from when it is opened."""

    def __post_init__(self) -> None:
        """Open the video at its first frame, or raise InputError if it cannot be played."""
        import cv2

        file_size(self.path)  # OpenCV would not say that it is missing or empty.
        self._capture = cv2.VideoCapture(str(self.path))
        sides = (cv2.CAP_PROP_FRAME_WIDTH, cv2.CAP_PROP_FRAME_HEIGHT)
        require_few_pixels(str(self.path), *(round(self._capture.get(side)) for side in sides))
        self._rate_hz = self._capture.get(cv2.CAP_PROP_FPS)
        self._frame = 0
        _, self._pixels = self._capture.read()
        if self._pixels is None or not 0 < self._rate_hz < math.inf:
            self.close()
            raise InputError(
                f"{self.path} is not a video that OpenCV can play. Give an MP4 or AVI."
            )
        self._start_s = self.clock.now()

    def latest(self) -> Picture:
        """Return the frame that is due by the clock, or raise NoPictureError after the last."""
        import cv2

        with self._lock:
            due = int((self.clock.now() - self._start_s) * self._rate_hz + 1e-6)
            if self._pixels is not None and due > self._frame:
                far_ahead = due - self._frame > _SEEK_FRAMES
                if far_ahead and self._capture.set(cv2.CAP_PROP_POS_FRAMES, due):
                    self._frame = due - 1
                playing = all(self._capture.grab() for _ in range(due - self._frame))
                self._pixels = self._capture.retrieve()[1] if playing else None
                self._frame = due
            if self._pixels is None:
                raise NoPictureError(f"The video {self.path} has ended. Give a longer one.")
            return Picture(self._pixels.copy(), self._start_s + due / self._rate_hz)

    def close(self) -> None:
        """Release the video file, so that `latest` raises NoPictureError from now on."""
        with self._lock:
            self._pixels = None
            self._capture.release()
