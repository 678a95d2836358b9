"""What USB and ribbon cameras share: draining frames, locking settings, and reopening.

Disks are known by their colours, which automatic exposure and white balance would shift whenever
the arm or a visitor came into view. So those settle once, and are then locked and read back. What
a camera refuses to lock stays automatic.

A camera that fails may go silent, go black or repeat one frame. Each counts as no picture, so that
an old view is never taken for the present one. The camera is then reopened until it returns: by its
stable name, since its number may change, and with the same settings, so that the colours still fit.
"""

import logging
import math
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Protocol, Self

import numpy as np

from hanoi_robot.drivers.camera import NoPictureError, Picture, Pixels
from hanoi_robot.drivers.clock import Clock
from hanoi_robot.errors import HanoiError

log = logging.getLogger(__name__)

SIZE_PX = (640, 480)
FIRST_PICTURE_S = 10.0
"""A camera that has opened must give a good picture within this time."""
REOPEN_S = 3.0
"""A camera that gives no good frame for this long is closed and opened again."""
_SETTLE_S = 2.0
"""The time that automatic exposure and white balance need."""
_APPLY_S = 0.5
"""The time that a new setting needs to show, behind the frames that are already queued."""
_STALE_S = 0.5
"""A picture that is older than this is not handed out."""
_BLACK_LEVEL = 20
"""A frame is black if 99 % of it is darker than this, out of 255."""
_POLL_S = 0.02

_SILENT = (
    "The camera {} sends no picture. Check its cable, and give it a USB port of its own, not a "
    "hub's."
)
_FROZEN = "The camera {} is frozen: it repeats one picture. Unplug it and plug it in again."
_BLACK = "The camera {} shows only black. Uncover its lens, or switch on the light."


class CaptureDevice(Protocol):
    """A camera that was just opened, on automatic. Calls never overlap, and any may block."""

    lockable: tuple[str, ...]
    """The settings for which the owner is warned if they cannot be locked."""

    def read(self) -> Pixels | None:
        """Wait for the next frame. Return None if none comes."""

    def measure(self) -> dict[str, float]:
        """Return the exposure and colour settings that are in force, automatic or not."""

    def lock(self, settings: Mapping[str, float]) -> set[str]:
        """Fix these settings, and return the names of those that the camera accepted."""

    def close(self) -> None:
        """Release the camera, so that it can be opened again."""


class LiveCamera:
    """A `Camera` that keeps a `CaptureDevice` open, drained and locked to constant settings.

    Only `step` touches the device. `start` takes the first step. After that, a thread takes them on
    a real-time clock, and on any other clock `latest` takes one.
    """

    def __init__(
        self,
        name: str,
        connect: Callable[[], CaptureDevice],
        clock: Clock,
        settings: Mapping[str, float] | None,
    ) -> None:
        """Prepare a camera that `connect` opens. Without `settings`, it locks its own."""
        self.settings: dict[str, float] = {}
        self._name = name
        self._connect = connect
        self._clock = clock
        self._wanted = dict(settings) if settings else None
        self._device: CaptureDevice | None = None
        self._picture: Picture | None = None
        self._previous = Picture(np.zeros(0, np.uint8), -math.inf)
        self._trouble = _SILENT.format(name)
        """Why there is no picture, should there be none."""
        self._refusal: HanoiError | None = None
        """Why the device would not open. It ends the wait for a first picture."""
        self._open_at_s = -math.inf
        self._closed = threading.Event()
        self._stepping = threading.Lock()
        self._thread = threading.Thread(target=self._drain, name="camera", daemon=True)

    def start(self) -> Self:
        """Open the camera and wait for its first picture, or close it and raise the cause."""
        try:
            # The first opening is on the caller's thread, because macOS shows its permission
            # prompt only for the main one. It is not timed: on Windows it can take a minute.
            self.step()
            deadline_s = self._clock.now() + FIRST_PICTURE_S
            if self._clock.real_time and not self._refusal:
                self._thread.start()
            while not self._refusal and self._clock.now() < deadline_s:
                with suppress(NoPictureError):
                    self.latest()
                    return self
                self._clock.sleep(_POLL_S)
            raise self._refusal or NoPictureError(self._trouble)
        except BaseException:
            self.close()
            raise

    def latest(self) -> Picture:
        """Return a copy of the newest good picture, or raise NoPictureError if that is stale."""
        if self._closed.is_set():
            raise NoPictureError(f"The camera {self._name} has been closed.")
        if not self._clock.real_time:
            self.step()
        picture = self._picture
        if picture is None or self._clock.now() - picture.time_s > _STALE_S:
            raise NoPictureError(self._trouble)
        return Picture(picture.pixels.copy(), picture.time_s)

    def close(self) -> None:
        """Release the device. If a read is stalled, the thread does so when that read returns."""
        self._closed.set()
        if self._thread.is_alive():
            self._thread.join(_STALE_S)
        else:
            self._disconnect()

    def step(self) -> bool:
        """Read one frame, or open a closed device if that is due. Return whether a frame came.

        If the device fails, it is closed, and a later step opens it again.
        """
        with self._stepping:
            try:
                if self._device is not None:
                    return self._read(self._device)
                if self._clock.now() >= self._open_at_s:
                    self._open()
            except Exception as error:  # OpenCV and libcamera raise many kinds.
                self._disconnect()
                self._open_at_s = self._clock.now() + REOPEN_S / 3
                self._trouble = f"The camera {self._name} failed ({error}). Plug it in again."
                if isinstance(error, HanoiError):
                    self._refusal = error
                    self._trouble = str(error)
            return False

    def _drain(self) -> None:
        """Read frames until the camera is closed, so that none waits in the driver's queue."""
        while not self._closed.is_set():
            if not self.step():
                self._closed.wait(_POLL_S)
        self._disconnect()

    def _open(self) -> None:
        """Open the device, whose settings must then be locked before a picture is handed out."""
        self._device = self._connect()
        self._last_good_s = self._clock.now()
        self._due_s = math.inf
        """When to lock the settings or, once they have been sent, to read them back."""
        self._accepted: set[str] | None = None
        self._ready = False

    def _read(self, device: CaptureDevice) -> bool:
        """Read a frame and say whether one came. Close a device that has long had no good one."""
        pixels = device.read()
        now_s = max(self._clock.now(), math.nextafter(self._previous.time_s, math.inf))
        if pixels is not None:
            self._take(device, Picture(pixels, now_s))
        if now_s - self._last_good_s > REOPEN_S:
            self._disconnect()
        return pixels is not None

    def _take(self, device: CaptureDevice, picture: Picture) -> None:
        """Publish a frame, unless it is black or repeated, or the settings are not yet locked."""
        sample = picture.pixels[::8, ::8]
        repeated = np.array_equal(picture.pixels, self._previous.pixels)
        self._previous = picture
        if self._accepted is not None and not self._ready and picture.time_s >= self._due_s:
            self._read_back(device, self._accepted, float(sample.mean()))
        elif (sample >= _BLACK_LEVEL).mean() < 0.01:
            self._trouble = _BLACK.format(self._name)
            self._picture = None
        elif repeated:
            self._trouble = _FROZEN.format(self._name)
        else:
            self._trouble = _SILENT.format(self._name)
            self._last_good_s = picture.time_s
            if self._ready:
                self._picture = picture
            elif self._accepted is None:
                self._lock_if_due(device, float(sample.mean()))

    def _lock_if_due(self, device: CaptureDevice, brightness: float) -> None:
        """Lock the wanted settings at once or, without any, the automatic ones once settled."""
        self._due_s = min(self._due_s, self._last_good_s + _SETTLE_S)
        if self._wanted is not None or self._last_good_s >= self._due_s:
            self._accepted = device.lock(device.measure() if self._wanted is None else self._wanted)
            self._automatic_brightness = brightness
            self._due_s = self._clock.now() + _APPLY_S

    def _read_back(self, device: CaptureDevice, accepted: set[str], brightness: float) -> None:
        """Record the settings that the camera has locked, and warn of those that it has not.

        If locking changed the `brightness` by half, the camera misreported its exposure. It is
        then opened again, with the exposure left automatic.
        """
        locked = {name: value for name, value in device.measure().items() if name in accepted}
        if self._wanted is None and not 2 / 3 < brightness / self._automatic_brightness < 3 / 2:
            self._wanted = {name: locked[name] for name in locked.keys() - {"exposure", "gain"}}
            self._disconnect()
            return
        if refused := [name for name in device.lockable if name not in locked]:
            log.warning(
                "The camera %s cannot lock: %s. The disks' colours may drift, so keep the light "
                "steady.",
                self._name,
                ", ".join(refused),
            )
        if self._wanted is None:
            self._wanted = dict(locked)
        self.settings = locked
        self._ready = True

    def _disconnect(self) -> None:
        """Drop the last picture and close the device, if it is open, ignoring any error."""
        device = self._device
        self._device = None
        self._picture = None
        if device:
            with suppress(Exception):
                device.close()
