"""A `SerialDriver` on the real firmware, in lock-step with a manual clock."""

from collections import deque
from itertools import pairwise

from hanoi_robot.drivers.clock import ManualClock
from hanoi_robot.drivers.driver import FRAME_S
from hanoi_robot.drivers.serial.driver import SerialDriver
from testbed.firmware.cable import Cable
from testbed.firmware.emulator import NativeBoard
from testbed.firmware.servo_leads import ServoLeads


class BoardClock(ManualClock):
    """Whoever sleeps on this clock lets the board run."""

    def __init__(self, catch_up):
        super().__init__()
        self._catch_up = catch_up

    def sleep(self, seconds):
        super().sleep(seconds)
        self._catch_up(self.now())


class Host:
    """The least that a controller does for a driver."""

    def __init__(self, driver, clock):
        self.driver = driver
        self.clock = clock

    def energise(self, frame):
        """Energise, and wait out any soft start."""
        self.driver.energise(frame)
        return self.run_until(lambda status: status.energised)

    def tick(self, count=1):
        """Let the host look at its driver every 20 ms; return the last status."""
        for _ in range(count):
            self.clock.sleep(FRAME_S)
            status = self.driver.status()
        return status

    def run_until(self, reached, frames=None, limit_s=600):
        """Tick until `reached(status)`, sending from the deque `frames` whenever there is room."""
        status = self.driver.status()
        deadline_s = self.clock.now() + limit_s
        while not reached(status):
            assert self.clock.now() < deadline_s, f"stuck at {status}"
            if frames and status.room:
                self.driver.send([frames.popleft() for _ in range(min(status.room, len(frames)))])
            status = self.tick()
        return status

    def play(self, frames):
        """Stream frames until the arm has played them all, or a fault has brought it to rest."""
        frames = frames if isinstance(frames, deque) else deque(frames)
        return self.run_until(
            lambda now: not now.moving and (now.fault or not (frames or now.queued)), frames
        )


class Bench(Host):
    """Use `driver` and `clock` as any others; `output`, if given, gets what reaches the pins."""

    def __init__(self, rig, output=None, *, board=None, cable=Cable, seed=0):
        self.rig = rig
        self.wiring = rig.wiring.serial
        self.board = board or NativeBoard()
        self.cable = cable(self.board, seed)
        clock = BoardClock(self._catch_up)
        super().__init__(SerialDriver(rig, clock, "bench", open_port=self.cable.open), clock)
        self.rounds = []
        """Every round of pulses so far."""
        self.pulses = []
        """Every pulse so far, on any pin."""
        self._leads = ServoLeads(rig, self.board, output)
        self.set_stop_switch(closed=True)

    @property
    def pulses_us(self):
        """The latest widths at the pins, or None if the pulses have ended."""
        if not self.rounds or self.clock.now() - self.rounds[-1].start_s > 2.5 * FRAME_S:
            return None
        return self.rounds[-1].whole_us

    def played(self, pulses_us):
        """Whether these widths came one a tick, with only the first before and the last after."""
        return _trimmed([each.whole_us for each in self.rounds]) == _trimmed(pulses_us)

    def followed(self, pulses_us):
        """Whether the pins went through these widths in turn, at a frame a tick or slower."""
        legs = list(pairwise(pulses_us))
        possible = {0}
        for each in self.rounds:
            reachable = {at + step for at in possible for step in (0, 1) if at + step < len(legs)}
            possible = {at for at in reachable if all(map(_between, each.whole_us, *legs[at]))}
        return len(legs) - 1 in possible and self.pulses_us == pulses_us[-1]

    def set_stop_switch(self, *, closed):
        if self.wiring.stop_pin is not None:
            self.board.set_switch(self.wiring.stop_pin, closed)

    def _catch_up(self, now_s):
        self.rounds += self._leads.run_until(now_s)
        self.pulses += self._leads.pulses


def _between(value, one_end, other_end):
    return min(one_end, other_end) <= value <= max(one_end, other_end)


def _trimmed(rounds):
    moved = [at for at in range(1, len(rounds)) if rounds[at] != rounds[at - 1]]
    return rounds[moved[0] - 1 : moved[-1] + 1] if moved else rounds[:1]
