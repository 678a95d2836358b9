"""The examination for the `feetech` backend. It only reads, so an arm that holds stays up."""

from collections.abc import Iterator
from contextlib import closing, suppress

from hanoi_robot.backends.choice import ArmChoice
from hanoi_robot.backends.feetech import FEETECH
from hanoi_robot.drivers.feetech import bus as reg
from hanoi_robot.drivers.feetech.bus import Bus, Reply
from hanoi_robot.drivers.feetech.gripper import GRIPPER, is_pressing
from hanoi_robot.drivers.operating_system import SetupError
from hanoi_robot.drivers.serial.ports import PortBusyError, SeveralPortsError
from hanoi_robot.errors import SAME_ARM, FaultError, InputError
from hanoi_robot.rig import Rig
from hanoi_robot.rig.calibration import servo_limits
from hanoi_robot.rig.calibration.calibration_file import load_calibration
from hanoi_robot.rig.calibration.reach import within_reach
from hanoi_robot.workshop.doctor import arduino, linux
from hanoi_robot.workshop.doctor.finding import Finding, Level, problem, problem_from

BAUDS = (1_000_000, 500_000, 250_000, 128_000, 115_200, 76_800, 57_600, 38_400, 19_200)
"""Those that Feetech's SDK or rustypot lists for these servos."""
_TIMEOUTS_S = (0.03, 0.05, 0.1)


def examine(arm: ArmChoice, _supported: bool) -> Iterator[Finding]:
    """Yield the findings on the bus adapter, on each servo, and on the servos' stored limits."""
    try:
        with closing(FEETECH.bus(arm.rig, arm.port)) as bus:
            replies = {name: bus.read_one(name, reg.EVERYTHING, _TIMEOUTS_S) for name in bus.ids}
        yield Finding(Level.OK, "port", f"The port is {bus.port}.")
        for name, reply in replies.items():
            if reply:
                yield from _servo(bus.called(name), reply)
        gripper = replies[GRIPPER]
        if gripper and is_pressing(gripper):
            yield Finding(
                Level.WARNING,
                "gripper_squeezing",
                "The gripper is squeezing, which heats its servo.",
                f"Run `hanoi-robot resume` {SAME_ARM}, or support the arm and switch it off.",
            )
        setups = {name: reply.setup for name, reply in replies.items() if reply}
        if len(setups) == len(replies):
            yield from _against_the_rig(arm, setups)
        yield from _silent(bus, [name for name, reply in replies.items() if not reply])
    except SeveralPortsError as error:
        yield arduino.several_ports(error)
    except SetupError as error:
        yield problem_from(error)
    except PortBusyError:
        yield arduino.port_taken(bus.port, linux.holders(bus.port))
    except FaultError:
        yield problem(
            "port_lost", f"{bus.port} disappeared while it was open.", "Try another USB cable."
        )


def _servo(servo: str, reply: Reply) -> Iterator[Finding]:
    """Yield one bus servo's voltage, heat, position and limits, and any alarm that it reports."""
    yield Finding(
        Level.OK,
        "servo",
        f"The {servo}: {reply.value(reg.DECIVOLTS) / 10:.1f} V, {reply.value(reg.HEAT_C)} C, "
        f"firmware {reply.value(reg.FIRMWARE_MAJOR)}.{reply.value(reg.FIRMWARE_MINOR)}, "
        f"P {reply.value(reg.GAIN)}, torque {'on' if reply.value(reg.TORQUE) else 'off'}, "
        f"at {reply.value(reg.POSITION)} ticks of "
        f"{reply.value(reg.MIN_TICKS)} to {reply.value(reg.MAX_TICKS)}.",
    )
    if alarm := reply.alarm(servo):
        yield problem("servo_alarm", alarm.message)


def _against_the_rig(arm: ArmChoice, setups: servo_limits.Setups) -> Iterator[Finding]:
    """Yield the findings on whether the servos' stored limits and offsets suit the rig's moves."""
    if FEETECH.protect_calibration(arm.rig, setups):
        yield Finding(
            Level.WARNING,
            "offsets_noted",
            "This arm's calibration is from a release that stored no homing offsets. The present "
            "ones are now saved beside it, and any later change will be compensated for.",
            "If you have calibrated in LeRobot since then, run `hanoi-robot calibrate`.",
        )
    problems = servo_limits.stored_limit_problems(arm.rig, setups)
    if measured := calibrated_rig(arm):
        if changed := [n for n, setup in setups.items() if setup.shift_ticks(measured.servos[n])]:
            yield Finding(
                Level.NOTE,
                "offsets_changed",
                f"The homing offset has changed since calibration in: {', '.join(changed)}. "
                "The change is compensated for.",
            )
        # With the zeros known, only what is in the way of the work stops the arm.
        in_the_way = servo_limits.work_problems(measured, setups)
        named = {each.servo for each in in_the_way}
        others = [each._replace(certain=False) for each in problems if each.servo not in named]
        problems = in_the_way + others
    for each in problems:
        level = Level.PROBLEM if each.certain else Level.WARNING
        yield Finding(level, each.code, each.message, each.remedy)
    if not problems:
        yield Finding(
            Level.OK, "limits", "The servos' limits allow every move that the puzzle needs."
        )


def calibrated_rig(arm: ArmChoice) -> Rig | None:
    """Return the calibrated rig, or None if there is no usable calibration. `run` says why."""
    with suppress(InputError):
        if calibration := load_calibration(arm.folder):
            return within_reach(calibration.apply(arm.rig))
    return None


def _silent(bus: Bus, names: list[str]) -> Iterator[Finding]:
    """Yield a finding for each servo that did not answer, after trying the other baud rates."""
    bauds: dict[str, int] = {}
    for baud in (baud for baud in BAUDS if baud != bus.baud):
        with closing(Bus(bus.port, baud, bus.ids)) as other:
            bauds |= {n: baud for n in names if n not in bauds and other.read_one(n, reg.TORQUE)}
    if len(names) == len(bus.ids) and not bauds:
        yield problem(
            "no_supply",
            "No servo answers at any baud rate, so the servos probably have no supply.",
            "Plug the supply into the adapter, and check the cable to the first servo.",
        )
        return
    for name in names:
        if name in bauds:
            yield problem(
                "wrong_baud",
                f"The {bus.called(name)} answers at {bauds[name]} baud, not at {bus.baud}.",
                "If all the servos answer at that rate, put it as `baud` under [wiring.feetech]. "
                "Otherwise set this servo up again with LeRobot.",
            )
        else:
            yield problem(
                "servo_missing",
                f"The {bus.called(name)} does not answer.",
                "Check its cable, and `ids` under [wiring.feetech]. A new servo needs its id set, "
                "as LeRobot's motor set-up does.",
            )
