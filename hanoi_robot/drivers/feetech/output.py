"""Bus servos as a `ReportingOutput`. It writes no EEPROM register, so LeRobot's set-up stays."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from hanoi_robot.drivers.clock import Clock
from hanoi_robot.drivers.driver import FRAME_S, fault_error
from hanoi_robot.drivers.feetech import bus as reg
from hanoi_robot.drivers.feetech.bus import Bus, Reply
from hanoi_robot.drivers.feetech.gripper import GRIPPER, TICKS_A_DEG, GripperRelease, is_squeezing
from hanoi_robot.drivers.outputs import Readings
from hanoi_robot.drivers.pulses import OFF
from hanoi_robot.drivers.tool_watchdog.host import ToolWatchdog
from hanoi_robot.errors import Fault, FaultCode, FaultError, MachineError
from hanoi_robot.rig import Rig
from hanoi_robot.rig.servo_setup import ServoSetup, most_beyond_limit_deg, near_the_wrap

FARTHEST_START_DEG = 15
"""The ramp to the first command is not checked for clearance, so a longer one is refused."""
RAMP_DEG_S = 20
LONGEST_SQUEEZE_S = 120
"""A gripper that presses on a disk is stalled and heats up, so it lets go after this long."""
STALL_NM = 1.62
"""The stall torque of the standard STS3215."""
STALL_12_V_NM = 2.94
"""That of the 12 V model, which is known by a supply above `STANDARD_MOST_DECIVOLTS`."""
STANDARD_MOST_DECIVOLTS = 90
FULL_TORQUE = 1000
NO_PROFILE = 0
"""The acceleration and cap for no ramp. LeRobot's 254 delayed a servo on a bench by 35 to 50 ms."""
PROFILE_WRITES = 3
"""A write may be lost, and these are not read back: no source says what each firmware answers."""
ZERO_IS_FASTEST = 8
"""The option bit without which a speed of 0 means standing still."""
_OUT_OF_REACH = (FaultCode.SERVO_SILENT, FaultCode.LINK_NOISE, FaultCode.CABLE_UNPLUGGED)
"""The faults after which the bus is no longer read."""


class FeetechOutput:
    """In each tick, `measure` is one sync read, and `write` is one sync write of the goals.

    The read comes first and a fault ends the writing, because a new goal would switch a servo's
    torque back on and clear its overload protection. The readings show the effect of the
    frame before, as a servo has had no time to follow this one.

    Commands and readings are in the rig's ticks. If a servo's homing offset is no longer the one
    that the rig names, its own ticks differ from those, and only this class sees them.
    """

    def __init__(
        self,
        rig: Rig,
        bus: Bus,
        clock: Clock,
        on_setups: Callable[[dict[str, ServoSetup]], object] = lambda _: None,
        watchdog: ToolWatchdog | None = None,
    ) -> None:
        """`on_setups` is called with the servos' limits and offsets, at first and on any change."""
        self._rig = rig
        self._bus = bus
        self._clock = clock
        self._on_setups = on_setups
        self._watchdog = watchdog or ToolWatchdog()
        self._running = False
        self._fault: Fault | None = None
        self._setups: dict[str, ServoSetup] = {}
        self._shifts: dict[str, int] = {}
        self._latest: dict[str, Reply] = {}
        self._goals: dict[str, int] = {}
        self._relaxed_s = 0.0

    def measure(self) -> Readings:
        """Read the servos. While they are driven, a failure is kept for `sense`, and not raised."""
        if not self._running:
            with self._yielding_to_the_watchdog():
                self._read_everything()
        elif not (self._fault and self._fault.code in _OUT_OF_REACH):
            with self._keeping_faults():
                self._read()
        replies = {name: self._latest[name] for name in self._rig.servos}
        return Readings(
            tuple(reply.value(reg.POSITION) + self._shifts[n] for n, reply in replies.items()),
            tuple(float(reply.value(reg.HEAT_C)) for reply in replies.values()),
            tuple(self._setups[name] for name in replies),
            any(reply.value(reg.TORQUE) for reply in replies.values()),
        )

    def start(self, commands: tuple[int, ...]) -> None:
        """Switch the torque on and ramp to `commands`. A refusal leaves the torque as it is."""
        self._running = False
        self._fault = None
        self._goals = {}
        with self._yielding_to_the_watchdog():
            self._switch_on(commands)

    def write(self, commands: tuple[int, ...]) -> None:
        """Send this tick's goals unless there is a fault, and keep the gripper's time limit."""
        if not self._fault:
            with self._keeping_faults():
                self._send(self._checked(commands))
        self._limit_squeeze()

    def sense(self) -> Fault | None:
        """Return the fault that reading or writing the servos has found, if any."""
        return self._fault

    def end(self) -> None:
        """Switch the torque off and read that back, then give the gripper its own limit again."""
        self._running = False
        self._fault = None
        with self._yielding_to_the_watchdog():
            off = dict.fromkeys(self._rig.servos, 0)
            try:
                self._bus.set(reg.TORQUE, off)
            except FaultError as error:
                if error.fault.code != FaultCode.CABLE_UNPLUGGED:
                    raise
                self._bus.set(reg.TORQUE, off)  # It may have been plugged in again since.
            self._watchdog.dismiss()
            saved = self._bus.read(reg.SAVED_TORQUE_LIMIT)[GRIPPER].value(reg.SAVED_TORQUE_LIMIT)
            self._bus.set(reg.TORQUE_LIMIT, {GRIPPER: saved})

    def close(self) -> None:
        """Close the port. The gripper keeps its disk until the watchdog switches it off."""
        self._running = False
        self._bus.close()
        self._watchdog.leave()

    @contextmanager
    def _yielding_to_the_watchdog(self) -> Iterator[None]:
        """After the block, unless the servos are driven, close the port if a watchdog needs it.

        A host that is not driving may wait at a question for longer than the gripper can squeeze.
        """
        try:
            yield
        finally:
            if not self._running:
                self._watchdog.leave()
                if self._watchdog.needs_the_device():
                    self._bus.close()

    def _switch_on(self, commands: tuple[int, ...]) -> None:
        """Check every servo, switch its torque on where it is, and ramp slowly to `commands`."""
        self._bus.set(reg.LOCK, dict.fromkeys(self._rig.servos, 1))
        found = self._read_everything()
        goals = self._checked(commands)
        origins = {name: self._first_goal(name, found[name], goal) for name, goal in goals.items()}
        self._configure(found)
        self._watchdog.take_over(GripperRelease(self._bus, LONGEST_SQUEEZE_S))
        self._watchdog.note_tool(on=True)  # An earlier host may have left it squeezing.
        self._bus.set(reg.TORQUE, {name: 0 for name in found if name not in goals})
        self._bus.set(reg.GOAL, origins)
        self._bus.set(reg.TORQUE, dict.fromkeys(goals, 1))
        self._goals = origins
        farthest = max((abs(goals[name] - origins[name]) for name in goals), default=0)
        steps = max(math.ceil(farthest / (RAMP_DEG_S * TICKS_A_DEG * FRAME_S)), 1)
        for step in range(1, steps + 1):
            self._clock.sleep(FRAME_S)
            self._read()
            self._send({n: round(at + (goals[n] - at) * step / steps) for n, at in origins.items()})
        self._running = True
        self._relaxed_s = self._clock.now()

    @contextmanager
    def _keeping_faults(self) -> Iterator[None]:
        """Catch a FaultError within the block, and keep its fault for `sense` to return.

        An earlier fault stays, unless the new one says that the bus is out of reach.
        """
        try:
            yield
        except FaultError as error:
            if not self._fault or error.fault.code in _OUT_OF_REACH:
                self._fault = error.fault

    def _checked(self, commands: tuple[int, ...]) -> dict[str, int]:
        """Return the goal of each driven servo, in its own ticks. Raise if beyond its limits."""
        goals = {
            name: command - self._shifts[name]
            for name, command in zip(self._rig.servos, commands, strict=True)
            if command != OFF
        }
        for name, goal in goals.items():
            least, most, _ = self._setups[name]
            if not least <= goal <= most:
                raise fault_error(
                    FaultCode.PULSE_REFUSED,
                    f"The {self._bus.called(name)} would need {goal} ticks, outside the limits "
                    f"stored in it, {least} to {most}. Run `hanoi-robot calibrate`; or, if the "
                    "joint can turn further, sweep its whole range in LeRobot's calibration.",
                )
        return goals

    def _first_goal(self, name: str, found: Reply, goal: int) -> int:
        """Return the goal at which a servo stays where it is when its torque goes on.

        Raise MachineError if it is not safe to start this servo and ramp it to `goal`.
        """
        servo = self._bus.called(name)
        at = found.value(reg.POSITION)
        least, most, _ = self._setups[name]
        if alarm := found.alarm(servo, ignored=reg.STRAIN_BITS):  # A new goal clears those.
            raise FaultError(alarm)
        by_hand = "Support the arm, switch its supply off, and turn the joint towards its middle."
        if mode := found.value(reg.MODE):
            raise MachineError(
                f"The {servo} is in mode {mode}, not in position mode, 0. "
                "Connecting once with LeRobot sets that."
            )
        if near_the_wrap(at):
            raise MachineError(
                f"The {servo} is at {at} ticks, near where its reading jumps from 4095 to 0. "
                f"{by_hand} If it is there already, repeat LeRobot's calibration."
            )
        # An arm that is folded against its stops presses a little further than it was swept.
        nearest = min(max(at, least), most)
        if abs(nearest - at) > most_beyond_limit_deg(name) * TICKS_A_DEG:
            raise MachineError(
                f"The {servo} is at {at} ticks, outside the limits stored in it, {least} to "
                f"{most}, so it would jump. {by_hand}"
            )
        farthest = FARTHEST_START_DEG * TICKS_A_DEG
        if abs(goal - at) > farthest:
            raise MachineError(
                f"The {servo} is {abs(goal - at) / TICKS_A_DEG:.0f} degrees from where it should "
                f"start, and at most {FARTHEST_START_DEG} are allowed. Keep the arm still and "
                "try again."
            )
        # A servo that is holding keeps its goal: at its position it would sag, or drop its disk.
        held = found.value(reg.GOAL)
        holding = found.value(reg.TORQUE) and not found.errors and least <= held <= most
        return held if holding and (name == GRIPPER or abs(held - at) <= farthest) else nearest

    def _configure(self, found: dict[str, Reply]) -> None:
        """Let the servos follow each frame at once, and cap the gripper's torque."""
        for _ in range(PROFILE_WRITES):
            # The cap takes effect only at the next write of the acceleration.
            self._bus.write(reg.ACCELERATION_CAP, dict.fromkeys(found, NO_PROFILE))
            self._bus.write(reg.ACCELERATION, dict.fromkeys(found, NO_PROFILE))
        speeds = {
            name: 0
            if found[name].value(reg.OPTIONS) & ZERO_IS_FASTEST
            else round(servo.speed_deg_s * TICKS_A_DEG)
            for name, servo in self._rig.servos.items()
        }
        self._bus.set(reg.SPEED, speeds)
        gripper = found[GRIPPER]
        stall_nm = (
            STALL_12_V_NM if gripper.value(reg.DECIVOLTS) > STANDARD_MOST_DECIVOLTS else STALL_NM
        )
        cap = round(FULL_TORQUE * self._rig.servos[GRIPPER].stall_nm / stall_nm)
        self._bus.set(reg.TORQUE_LIMIT, {GRIPPER: min(cap, gripper.value(reg.SAVED_TORQUE_LIMIT))})

    def _read_everything(self) -> dict[str, Reply]:
        """Read all registers of every servo, and take in any change of their limits or offsets."""
        self._latest = self._bus.read(reg.EVERYTHING)
        setups = {name: reply.setup for name, reply in self._latest.items()}
        if setups != self._setups:
            self._on_setups(setups)
            self._setups = setups
            self._shifts = {n: setups[n].shift_ticks(s) for n, s in self._rig.servos.items()}
        return self._latest

    def _read(self) -> None:
        """Read the driven servos. Raise FaultError if one reports an alarm or has gone limp."""
        self._latest = self._bus.read(reg.PRESENT)
        for name, reply in self._latest.items():
            if alarm := reply.alarm(self._bus.called(name)):
                raise FaultError(alarm)
        for name in self._goals:
            # A servo comes out of a reset limp, and with no error bit.
            if not self._latest[name].value(reg.TORQUE):
                raise fault_error(
                    FaultCode.SERVO_RESTARTED,
                    f"The {self._bus.called(name)} has restarted and gone limp, so its supply "
                    "probably dipped. Support the arm. Check its cables, and that the supply "
                    "gives enough current for all the servos.",
                )

    def _send(self, goals: dict[str, int]) -> None:
        """Write these goals, and switch the torque off in any servo that no longer has one."""
        if dropped := self._goals.keys() - goals.keys():
            self._bus.set(reg.TORQUE, dict.fromkeys(dropped, 0))
        self._watchdog.note_tool(on=self._would_squeeze(goals))
        self._bus.write(reg.GOAL, goals)
        self._goals = goals

    def _would_squeeze(self, goals: dict[str, int]) -> bool:
        """Return whether the gripper's goal among these is far from where it was last measured."""
        position = self._latest[GRIPPER].value(reg.POSITION)
        return GRIPPER in goals and is_squeezing(goals[GRIPPER], position)

    def _limit_squeeze(self) -> None:
        """Switch off a gripper that has pressed for too long, even after another fault."""
        squeezing = self._would_squeeze(self._goals)
        self._watchdog.note_tool(on=squeezing and bool(self._latest[GRIPPER].value(reg.TORQUE)))
        if not squeezing:
            self._relaxed_s = self._clock.now()
        elif self._clock.now() - self._relaxed_s > LONGEST_SQUEEZE_S:
            self._fault = self._fault or Fault(
                FaultCode.GRIP_TIMEOUT,
                f"The gripper has squeezed for {LONGEST_SQUEEZE_S} s, so it was switched off to "
                "keep its servo from overheating. Take the disk out of the fingers.",
            )
            with suppress(MachineError):  # It is sent again in every frame.
                self._bus.write(reg.TORQUE, {GRIPPER: 0})
