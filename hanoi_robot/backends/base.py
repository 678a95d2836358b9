"""The `Backend` seam: everything that differs between simulators and the kinds of real device.

A simulator is imported only when it is made, so that every command starts quickly.
"""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import NamedTuple

from hanoi_robot.backends.lock import locked, node_locked
from hanoi_robot.drivers import operating_system
from hanoi_robot.drivers.clock import Clock, ManualClock, WallClock
from hanoi_robot.drivers.driver import Driver, require_wiring
from hanoi_robot.drivers.serial.ports import canonical_port
from hanoi_robot.drivers.tool_watchdog.host import ToolWatchdog, WatchdogProcess
from hanoi_robot.errors import InputError
from hanoi_robot.files import real_arm_dir, state_dir
from hanoi_robot.planner import Arrangement
from hanoi_robot.rig import Rig
from hanoi_robot.simulator.world import Simulator


class Oscillator(NamedTuple):
    """A pulse chip's clock: the frequency in the rig file, and the range that real chips have."""

    stated_mhz: float
    slowest_mhz: float
    fastest_mhz: float


class Backend:
    """What a command can ask of any backend. The defaults are those of a simulator."""

    name: str
    arm_description = "simulated"
    """What a status line calls its arm."""
    time_unit = "simulated seconds"
    """What a report calls the time that passes on it."""
    folder_name = "simulated"
    """The folder, within the rig's, that holds its arm's journal and calibration."""
    pulses_end_with_process = False
    """Whether the arm may fall when the process ends, with no board or chip to hold it."""

    def require_simulator(self, option: str) -> None:
        """Raise InputError on a real arm, saying that `option` is for simulators only."""

    def make_clock(self, *, fast: bool, flag: str = "--fast") -> Clock:
        """Return the wall clock, or with `fast` a clock that skips all waiting.

        Raise InputError if `fast` is asked of a real arm. `flag` is the option that asked for it.
        """
        if fast:
            self.require_simulator(flag)
            return ManualClock()
        return WallClock()

    def require_compatible(self, rig: Rig) -> None:
        """Raise InputError unless this backend can drive the rig as its file describes it."""

    def default_speed(self, rig: Rig) -> float:
        """Return the share of full speed for an arm whose own speed has not been found."""
        return 1.0

    def make_simulator(self, rig: Rig, arrangement: Arrangement) -> Simulator:
        """Return a simulator in which the arm lies at rest beside these disks.

        It is the twin unless the backend has a simulator of its own, so a real backend can be
        rehearsed too.
        """
        from hanoi_robot.simulator.twin import Twin

        return Twin(rig, arrangement)

    def find_port(self, rig: Rig, port: str | None) -> str | None:
        """Return the serial port to open, or None for a backend that uses none.

        That is `port`, or else the rig file's, or else the only likely one that is plugged in.
        """
        return None

    def device(self, rig: Rig, port: str | None) -> str | None:
        """Return its device's name, the same for every rig file that uses it. None if simulated."""
        return None

    def device_locked(self, rig: Rig, port: str | None) -> AbstractContextManager[None]:
        """Keep other processes off its device, or raise ArmBusyError. Nothing is sent to it."""
        return nullcontext()

    def pulse_source(self, rig: Rig) -> str | None:
        """Name the clock that times a real arm's pulses. A calibration holds for that clock only.

        One per cent of a pulse is 1.4 degrees. The text is stored, so it must never change.
        """
        return None

    def command_step(self, rig: Rig) -> float:
        """Return the smallest change that the backend can make to a servo's command."""
        return 1.0

    def oscillator(self, rig: Rig) -> Oscillator | None:
        """Return its pulse clock, if that is so inexact that calibration has to estimate it."""
        return None


class SimulatedBackend(Backend):
    """A backend whose arm is the simulator from `make_simulator`."""


class RealBackend(Backend, ABC):
    """A backend that drives a physical arm."""

    arm_description = "the real arm"
    time_unit = "seconds"
    folder_name = "real"
    servo_kind = "pulse"
    """The `Servo.command_kind` that it drives."""

    @abstractmethod
    def make_driver(self, rig: Rig, port: str | None, clock: Clock) -> Driver:
        """Return the driver. It opens nothing until it is energised."""

    @abstractmethod
    def device(self, rig: Rig, port: str | None) -> str:
        """Return its device's name, which is the same for every rig file that uses it."""

    def can_run_here(self) -> bool:
        """Return whether this computer is of a kind that can have the backend's device."""
        return True

    def can_drive(self, rig: Rig) -> bool:
        """Return whether all of the rig's servos take the kind of command that it gives."""
        return all(servo.command_kind == self.servo_kind for servo in rig.servos.values())

    def require_simulator(self, option: str) -> None:
        """Raise InputError, since this option is for simulators and the arm is real."""
        raise InputError(f"{option} is for simulators. Leave it out for {self.name}.")

    def require_compatible(self, rig: Rig) -> None:
        """Raise InputError if the rig has another kind of servo, or no wiring for this backend."""
        from hanoi_robot.backends import REAL_BACKENDS

        for name, servo in rig.servos.items():
            if servo.command_kind != self.servo_kind:
                others = " or ".join(each.name for each in REAL_BACKENDS if each.can_drive(rig))
                remedy = f"Use --backend {others}" if others else "Use servos of one kind"
                raise InputError(
                    f"The backend {self.name} drives {self.servo_kind} servos, but the {name} "
                    f"servo of the rig {rig.name} is a {servo.kind} servo. {remedy}, or another "
                    "--rig."
                )
        require_wiring(getattr(rig.wiring, self.name), self.name)

    def default_speed(self, rig: Rig) -> float:
        """Return the share of full speed that the rig file sets for a real arm."""
        return rig.motion.hardware_speed

    def pulse_source(self, rig: Rig) -> str:
        """Return the backend's name, which a calibration stores as what timed its pulses."""
        return self.name

    @contextmanager
    def device_locked(self, rig: Rig, port: str | None) -> Iterator[None]:
        """Keep other processes off the device within the block, or raise ArmBusyError."""
        device = self.device(rig, port)
        name = "-".join(re.findall(r"\w+", device)).lower()
        with locked(state_dir() / ".devices" / f"{name}.lock", device), self._lock_node(device):
            yield

    def _lock_node(self, device: str) -> AbstractContextManager[None]:
        """Lock the device file itself, against a process that uses another state folder."""
        return node_locked(operating_system.path(device))


class PortBackend(RealBackend):
    """A real backend whose device is on a serial port."""

    device_description: str
    """What a message calls the device on the port."""

    @abstractmethod
    def find_port(self, rig: Rig, port: str | None) -> str:
        """Return `port`, or else the rig file's, or else the only likely one that is plugged in."""

    def device(self, rig: Rig, port: str | None) -> str:
        """Return the port's canonical name, so that a link to it gives the same lock."""
        return canonical_port(self.find_port(rig, port))

    def _lock_node(self, device: str) -> AbstractContextManager[None]:
        """Lock nothing: opening a port can reset its board, and the driver locks it on opening."""
        return nullcontext()


def tool_watchdog(rig: Rig, clock: Clock) -> ToolWatchdog:
    """Return the watchdog that limits the tool's on-time, for a device that cannot do so itself.

    Another process cannot follow a manual clock, so with one of those the watchdog does nothing.
    """
    return WatchdogProcess(real_arm_dir(rig.name)) if clock.real_time else ToolWatchdog()
