"""The seam between the controller and any arm: frames go down, status comes back."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol, TypeVar

from hanoi_robot.errors import Fault, FaultCode, FaultError, InputError
from hanoi_robot.rig import Rig
from hanoi_robot.rig.pose import Pose
from hanoi_robot.rig.servo_setup import ServoSetup
from hanoi_robot.rig.tools import Power

FRAME_S = 0.02
STOPPED = Fault(FaultCode.STOPPED, "The arm was told to stop.")
WiringTable = TypeVar("WiringTable")


class Allowance(NamedTuple):
    """The corrections that one joint's target includes, on top of the angle that is wanted."""

    steady_deg: float
    """For sag and play."""
    friction_deg: float
    """Half the band in which friction holds the joint. The target has this times `direction`."""
    direction: float
    """The way that the joint turns, or last turned, from -1 to 1."""
    doubt_deg: float = 0.0
    """While the servo is being measured, how far off it may be. Feedback then leaves it alone."""

    @property
    def total_deg(self) -> float:
        """The target minus the wanted angle: the corrections for sag, play and friction."""
        return self.steady_deg + self.direction * self.friction_deg


class Gate(NamedTuple):
    """How near its target the servos must measure the hand to be, before the next frame plays."""

    level_mm: float
    """The largest horizontal error."""
    upright_mm: float
    """The largest vertical error."""


@dataclass(frozen=True, slots=True)
class Frame:
    """Where the arm should be at one tick of the servos' 50 Hz."""

    pose: Pose
    """The intended pose and jaw gap."""
    targets_deg: tuple[float, ...]
    """What to ask of each servo, in the rig's order, corrected for sag, play and friction."""
    at_rest: bool
    """Whether the joints stand still here, so that the arm may wait without braking."""
    allowances: tuple[Allowance, ...] = ()
    """One for each joint, if the servos report. Without them, their readings are not judged."""
    gate: Gate | None = None
    """If given, this frame waits until the hand has reached the previous frame, a rest."""
    power: Power = Power.OFF
    """The setting of a magnet or a suction cup, from which its targets were made."""


class Feedback(NamedTuple):
    """The latest readings of servos that report their positions, in the rig's order."""

    angles_deg: tuple[float, ...]
    """Where they are, in the terms of `Frame.targets_deg`."""
    heat_c: tuple[float, ...] = ()
    setups: tuple[ServoSetup, ...] = ()
    """Their own limits and offsets. A simulator has none."""
    holding: bool = False
    """Whether any servo has its torque on."""

    def setups_by_name(self, rig: Rig) -> dict[str, ServoSetup]:
        """Return each servo's stored limits and offset by its name. Empty for a simulator."""
        return dict(zip(rig.servos, self.setups, strict=False))


class Sample(NamedTuple):
    """One tick's commands and measured positions, for the trace. Both are in the rig's order."""

    frame: Frame
    commands: tuple[int, ...]
    """What was sent, with any trim."""
    positions: tuple[int, ...]
    """What was read just before that."""


@dataclass(frozen=True, slots=True)
class DriverStatus:
    """A driver's progress and state, as the device has confirmed them."""

    energised: bool = False
    """Whether the servos get pulses and their full power: any soft start is over."""
    executed: int = 0
    """How many frames have been played since `energise`, which is the number of the last one."""
    queued: int = 0
    """How many frames were sent and are not yet executed, those still on the wire included."""
    room: int = 0
    """How many more frames `send` takes now."""
    moving: bool = False
    """False once the arm is still: paused, stopped, or out of frames."""
    fault: Fault | None = None
    feedback: Feedback | None = None
    samples: tuple[Sample, ...] = ()
    """Since the last status, each tick that played a frame or waited at a gate."""


class Driver(Protocol):
    """Plays frames on an arm.

    One thread makes all the calls. Only `locate`, `energise` and `power_off` may raise
    `MachineError`; whatever else fails appears as a latched fault in `status`.
    """

    def locate(self) -> Feedback | None:
        """Return the servos' readings, or None if they cannot report. No servo is driven."""

    def energise(self, frame: Frame) -> None:
        """Open the device and start the pulses at this frame. The servos jump to it."""

    def send(self, frames: Sequence[Frame]) -> None:
        """Queue frames, at most as many as the last status had room for."""

    def pause(self) -> None:
        """Brake along the path and hold, keeping the queue."""

    def resume(self) -> None:
        """Go on playing the queue after `pause`. It does nothing while a fault is latched."""

    def stop(self) -> None:
        """Freeze the pulses, keep the queue and latch the fault `stopped`."""

    def clear(self) -> None:
        """Unlatch a fault whose cause has gone. The driver is then paused, with its queue."""

    def power_off(self) -> None:
        """End the pulses, switch the servo power off and drop the queue. The arm goes limp.

        It opens the device if need be, to end pulses that an earlier process left running. It
        returns only once the device has confirmed it, and otherwise raises `MachineError`. If
        the arm was energised, `status` then has a fault, as the servos may still be on.
        """

    def status(self) -> DriverStatus:
        """Catch up with the clock and report. Call it every tick: it is also the heartbeat."""

    def stop_switch_open(self) -> bool:
        """Return whether the stop switch is open, or has been since the last call.

        Call it every tick, and only while the servos are known to be off. It may open the device,
        and block while it does. It drives no servo and latches no fault. A device that has no such
        switch, or that does not open, gives False.
        """

    def close(self) -> None:
        """Close the device. The servos go on holding the arm, if the device allows that."""


def fault_error(code: FaultCode, message: str) -> FaultError:
    """Return the exception by which a device's code reports a fault to its driver."""
    return FaultError(Fault(code, message))


def require_wiring(table: WiringTable | None, backend: str) -> WiringTable:
    """Return a rig's `[wiring.BACKEND]` table, or raise InputError if the rig has none."""
    if table is None:
        raise InputError(
            f"The rig has no [wiring.{backend}] table, which says where each servo is connected. "
            "Add one; the shipped rigs show how."
        )
    return table
