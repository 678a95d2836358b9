"""The host's frame player: a `Driver` on top of anything that makes pulses."""

import logging
import threading
from collections.abc import Callable, Sequence

from hanoi_robot.drivers.clock import Clock
from hanoi_robot.drivers.driver import FRAME_S, STOPPED, DriverStatus, Feedback, Frame
from hanoi_robot.drivers.outputs import PulseOutput
from hanoi_robot.drivers.playback import Playback
from hanoi_robot.drivers.pulses import PulseMap
from hanoi_robot.drivers.servo_control import ClosedLoop, OpenLoop
from hanoi_robot.drivers.switching import SwitchTimer
from hanoi_robot.errors import Fault, FaultCode, HanoiError, MachineError
from hanoi_robot.rig import Rig

QUEUE_FRAMES = 48
SILENCE_S = 1.0
"""A moving arm brakes if `status` has not been called for this long."""
_ROUNDING_S = 1e-7
"""A tick counts as due this much early, since a sum of 20 ms steps is not exact."""
_HOST_SILENT = Fault(
    FaultCode.HOST_SILENT, "The program stalled for a second in mid-move, so the arm has stopped."
)
log = logging.getLogger(__name__)


class Player:
    """A `Driver` that plays frames on a `PulseOutput`.

    It ticks on a thread of its own in real time, and inside `status` on a manual clock.
    """

    def __init__(self, rig: Rig, output: PulseOutput, clock: Clock) -> None:
        self.worst_lateness_s = 0.0
        self._map = PulseMap(rig)
        self._output = output
        self._clock = clock
        self.control = ClosedLoop(rig, output) if rig.reports else OpenLoop(rig, output)
        self._lock = threading.RLock()
        self._thread: threading.Thread | None = None
        self._playback: Playback | None = None
        """None while the arm is not energised."""
        self._fault: Fault | None = None
        self._next_tick_s = 0.0
        self._last_status_s = 0.0

    def locate(self) -> Feedback | None:
        """Return the servos' readings, or None if they cannot report. No servo is driven."""
        with self._lock:
            if self._playback is None:  # Otherwise the last tick has read them.
                self.control.measure()
            return self.control.feedback()

    def energise(self, frame: Frame) -> None:
        """Start the pulses at this frame, and in real time the thread that plays later ones."""
        playback = Playback(self._map.first_point(frame))
        with self._lock:
            self._output.start(playback.pulses_us)
            self.control.start(playback)
            self._playback = playback
            self._fault = None
            self._timer = SwitchTimer(self._map.switches)
            self._last_status_s = self._clock.now()
            self._next_tick_s = self._last_status_s + FRAME_S
            if self._clock.real_time and self._thread is None:
                self._thread = threading.Thread(target=self._keep_time, name="player", daemon=True)
                self._thread.start()

    def send(self, frames: Sequence[Frame]) -> None:
        """Queue frames. One that a servo cannot follow latches a fault, and the arm brakes."""
        with self._lock:
            if self._playback is None or len(self._playback.queue) + len(frames) > QUEUE_FRAMES:
                raise ValueError("More frames were sent than the status had room for.")
            for point in map(self._map.point, frames):
                before = (
                    self._playback.queue[-1] if self._playback.queue else self._playback.last_played
                )
                if objection := self._map.objection(point.pulses_us, before.pulses_us):
                    self._latch(
                        Fault(
                            FaultCode.PULSE_REFUSED,
                            f"A frame was refused: {objection}. Run `hanoi-robot check`.",
                        ),
                        freeze=False,
                    )
                    return
                self._playback.queue.append(point)

    def pause(self) -> None:
        """Brake along the path and hold, keeping the queue."""
        with self._lock:
            if self._playback:
                self._playback.paused = True

    def resume(self) -> None:
        """Go on playing the queue after a pause, unless a fault is latched."""
        with self._lock:
            if self._playback and not self._fault:
                self._playback.paused = False

    def stop(self) -> None:
        """Freeze the arm where it is, and latch the fault `stopped`."""
        with self._lock:
            self._latch(STOPPED)

    def clear(self) -> None:
        """Unlatch the fault, unless its cause is still there. The arm stays paused."""
        with self._lock:
            self._fault = (self._timer.fault or self._output.sense()) if self._playback else None
            self._last_status_s = self._clock.now()

    def power_off(self) -> None:
        """End the pulses and drop the queue. If that fails, latch a fault and raise."""
        with self._lock:
            was_energised = self._playback is not None
            self._playback = None
            try:
                self._output.end()
            except Exception as error:  # Each pin library has an exception class of its own.
                if was_energised:
                    self._latch(_output_failed(error))
                if isinstance(error, HanoiError):
                    raise
                raise MachineError(_output_failed(error).message) from error
            self._fault = None

    def status(self) -> DriverStatus:
        """Return the progress and state. On a manual clock, first play every tick that is due."""
        with self._lock:
            now_s = self._clock.now()
            if self._playback is None:
                return DriverStatus(fault=self._fault)
            while not self._clock.real_time and self._next_tick_s <= now_s + _ROUNDING_S:
                self._tick(self._playback)
            self._last_status_s = now_s
            samples = tuple(self.control.samples)
            self.control.samples.clear()
            return DriverStatus(
                energised=True,
                executed=self._playback.executed,
                queued=len(self._playback.queue),
                room=QUEUE_FRAMES - len(self._playback.queue),
                moving=self._playback.moving,
                fault=self._fault,
                feedback=self.control.feedback(),
                samples=samples,
            )

    def stop_switch_open(self) -> bool:
        """Return whether the output senses an open stop switch now. No fault is latched."""
        with self._lock:
            fault = self._output.sense()
            return fault is not None and fault.code is FaultCode.STOP_SWITCH

    def close(self) -> None:
        """Close the output and end the player's thread, without releasing the arm."""
        with self._lock:
            thread = self._thread
            self._thread = None
            self._playback = None
            self._guarded(self._output.close)
        if thread:
            thread.join()

    def _keep_time(self) -> None:
        """Run the player's thread: tick every 20 ms while energised, until `close`."""
        while self._thread is threading.current_thread():
            self._clock.sleep(self._next_tick_s - self._clock.now() if self._playback else FRAME_S)
            with self._lock:
                late_s = self._clock.now() - self._next_tick_s
                if self._playback and late_s >= 0:
                    self.worst_lateness_s = max(self.worst_lateness_s, late_s)
                    if late_s > FRAME_S / 2:  # Hurrying to catch up would jerk the arm.
                        self._next_tick_s += late_s
                    self._tick(self._playback)

    def _tick(self, playback: Playback) -> None:
        """Play one 20 ms tick. Brake first if the controller has stopped calling `status`."""
        if self._next_tick_s - self._last_status_s > SILENCE_S and not playback.waiting_at_rest:
            self._latch(_HOST_SILENT, freeze=False)
        self._next_tick_s += FRAME_S
        self._guarded(lambda: self._play(playback))

    def _play(self, playback: Playback) -> None:
        """Read the servos and the stop switch, latch any fault, and write this tick's commands."""
        self.control.measure()
        if fault := self._output.sense():
            self._latch(fault)
        if fault := self.control.check(playback):
            self._latch(fault)
        self._output.write(self._timer.step(self.control.step(playback, self._fault)))
        if self._timer.fault:
            self._latch(self._timer.fault, freeze=False)

    def _guarded(self, action: Callable[[], None]) -> None:
        """Run an action on the output, latching any exception as a fault so the thread lives on."""
        try:
            action()
        except Exception as error:
            if self._fault is None or self._fault.code.can_go_on:
                log.exception("The servo output failed.")
            self._latch(_output_failed(error))

    def _latch(self, fault: Fault, *, freeze: bool = True) -> None:
        """Record a fault and halt the arm: at once with `freeze`, and otherwise by braking.

        An earlier fault is kept, unless the arm could go on after it but not after the new one.
        """
        if self._fault is None or (self._fault.code.can_go_on and not fault.code.can_go_on):
            self._fault = fault
        if self._playback and freeze:
            self._playback.freeze()
        self.pause()


def _output_failed(error: Exception) -> Fault:
    """Return the fault for an exception that a pulse output raised."""
    return Fault(
        FaultCode.OUTPUT_FAILED, f"The servo output failed: {error}. Check its wiring and power."
    )
