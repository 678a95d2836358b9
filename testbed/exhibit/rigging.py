"""What the exhibit's tests and benchmarks put in the place of the table and the calendar."""

from dataclasses import replace
from datetime import datetime, timedelta

from hanoi_robot.errors import Fault, FaultCode
from hanoi_robot.planner import Arrangement
from hanoi_robot.simulator.twin import Twin

MONDAY_MORNING = datetime(2026, 3, 2, 10, 0)


class FaultyTwin(Twin):
    """A twin that can be made to report any fault. It outlives restarts, as a real table does."""

    def __init__(self, rig, disks):
        self.injected = None
        self.door_open = False
        self.hand = False
        self._driven = False
        super().__init__(rig, Arrangement.tower(disks, rig.pegs.names[0], rig.pegs.names))

    def inject(self, code):
        """The door stays open until `door_open` is reset. Any other fault is reported once."""
        if FaultCode(code) is FaultCode.STOP_SWITCH:
            self.door_open = True
        else:
            self.injected = Fault(FaultCode(code), "This fault was injected.")

    def world(self):
        """While `hand` is set, one hovers over the Braccio's peg C."""
        world = super().world()
        return replace(world, visitor_mm=(420, 100, 125)) if self.hand else world

    def start(self, pulses_us):
        super().start(pulses_us)
        self._driven = True

    def end(self):
        super().end()
        self._driven = False

    def sense(self):
        """An injected fault waits until the servos are on."""
        fault = None
        if self._driven:
            fault = self.injected
            self.injected = None
        door = Fault(FaultCode.STOP_SWITCH, "The stop switch is open.") if self.door_open else None
        return super().sense() or fault or door


class ClockCalendar:
    """A calendar that follows the injected clock. The computer booted at `start`."""

    def __init__(self, clock, start=MONDAY_MORNING):
        self._clock = clock
        self.start = start

    def now(self):
        return self.start + self.uptime()

    def uptime(self):
        return timedelta(seconds=self._clock.now())
