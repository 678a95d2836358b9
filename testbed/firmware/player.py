"""The firmware's player, dressed as the host's `Playback` so that one test can run on both."""

import ctypes
import weakref

from hanoi_robot.drivers.playback import ONE_FRAME
from hanoi_robot.drivers.serial.messages import MAX_SERVOS
from testbed.firmware import build


class _Point(ctypes.Structure):
    _fields_ = (("pulses_us", ctypes.c_uint16 * MAX_SERVOS), ("at_rest", ctypes.c_bool))


class _Queue:
    def __init__(self, call):
        self._call = call

    def __len__(self):
        return self._call("queued")

    def append(self, point):
        self._call("push", ctypes.byref(_Point(point.pulses_us, point.at_rest)))


class FirmwarePlayback:
    def __init__(self, first):
        self._library = build.load(build.native_library())
        self._library.player_new.restype = ctypes.c_void_p
        point = _Point(first.pulses_us, first.at_rest)
        self._player = ctypes.c_void_p(self._library.player_new(ctypes.byref(point)))
        weakref.finalize(self, self._library.player_free, self._player)
        self._servos = range(len(first.pulses_us))
        self.queue = _Queue(self._call)

    def _call(self, name, *arguments):
        return getattr(self._library, f"player_{name}")(self._player, *arguments)

    def _set_paused(self, paused):
        self._call("pause" if paused else "resume")

    paused = property(fset=_set_paused)

    @property
    def executed(self):
        return self._call("executed")

    @property
    def position(self):
        return self.executed + self._call("phase") / ONE_FRAME

    @property
    def moving(self):
        return bool(self._call("moving"))

    @property
    def pulses_us(self):
        return tuple(self._call("pulse_us", servo) for servo in self._servos)

    def freeze(self):
        self._call("freeze")

    def tick(self):
        self._call("tick")
