"""What every backend tells the rest of the program. A driver is imported only when it is made."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from hanoi_robot.backends.lock import locked, node_locked
from hanoi_robot.drivers import operating_system
from hanoi_robot.drivers.clock import Clock
from hanoi_robot.drivers.driver import Driver
from hanoi_robot.drivers.tool_watchdog.host import ToolWatchdog, WatchdogProcess
from hanoi_robot.files import real_arm_dir, state_dir
from hanoi_robot.planner import Arrangement
from hanoi_robot.rig import Rig
from hanoi_robot.rig.wiring import ServoWiring
from hanoi_robot.simulator.world import Simulator


class Oscillator(NamedTuple):
    """A pulse clock that differs from chip to chip: the rig file's figure, and what it may be."""

    stated_mhz: float
    slowest_mhz: float
    fastest_mhz: float


class Backend:
    """The facts that real and simulated backends share, each with its most usual value."""

    name: str
    real: bool
    takes_port = False
    needs_pi = False
    pulses_end_with_process = False
    """Whether the arm may fall when the process ends, with no board or chip to hold it."""

    def find_port(self, rig: Rig, port: str | None) -> str | None:
        """Return the port to open: `port`, the rig file's, or the only one. None if it has none."""
        return None

    def pulse_source(self, rig: Rig) -> str | None:
        """Name the clock that times a real arm's pulses. A calibration holds for that clock only.

        One per cent of a pulse is 1.4 degrees. The text is stored, so it must never change.
        """
        return self.name if self.real else None

    def command_step(self, rig: Rig) -> float:
        """Return the smallest change that it can make to a command."""
        return 1.0

    def oscillator(self, rig: Rig) -> Oscillator | None:
        """Return its pulse clock, if that is so inexact that calibration has to estimate it."""
        return None


class SimulatedBackend(Backend, ABC):
    real = False

    @abstractmethod
    def make_simulator(self, rig: Rig, arrangement: Arrangement) -> Simulator:
        """Return a world in which the arm `rig` lies at rest beside these disks."""


class RealBackend(Backend, ABC):
    real = True
    servo_kind = "pulse"
    opening_resets_device = False
    driver_locks_device = False
    """Whether the driver locks the device file itself, once it opens it."""

    @abstractmethod
    def make_driver(self, rig: Rig, port: str | None, clock: Clock) -> Driver:
        """Return the driver. It opens nothing until it is energised."""

    @abstractmethod
    def device(self, rig: Rig, port: str | None) -> str:
        """Name the device alike for every rig file that could drive it."""

    def wiring(self, rig: Rig) -> ServoWiring | None:
        """Return the rig's `[wiring.NAME]` table, if it has one."""
        table: ServoWiring | None = getattr(rig.wiring, self.name)
        return table

    @contextmanager
    def device_locked(self, rig: Rig, port: str | None) -> Iterator[None]:
        """Keep other processes off the device, or raise ArmBusyError. Nothing is sent to it."""
        device = self.device(rig, port)
        name = "-".join(re.findall(r"\w+", device)).lower()
        with locked(state_dir() / ".devices" / f"{name}.lock", device):
            if self.driver_locks_device:
                yield
            else:
                with node_locked(operating_system.path(device)):
                    yield


def tool_watchdog(rig: Rig, clock: Clock) -> ToolWatchdog:
    """Return the watchdog for a device that keeps no time limit by itself.

    Another process cannot follow a hand-wound clock, so with one of those there is none.
    """
    return WatchdogProcess(real_arm_dir(rig.name)) if clock.real_time else ToolWatchdog()
