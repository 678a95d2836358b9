"""The examination for the `feetech` backend. It only reads, so an arm that holds stays up."""

from collections.abc import Iterator
from contextlib import closing, suppress

from hanoi_robot.backends.choice import ArmChoice
from hanoi_robot.backends.feetech import FEETECH
from hanoi_robot.drivers.feetech import bus as reg
from hanoi_robot.drivers.feetech.bus import Bus, Reply
from hanoi_robot.drivers.feetech.gripper import GRIPPER, is_squeezing
from hanoi_robot.drivers.operating_system import SetupError
from hanoi_robot.drivers.serial.ports import PortBusyError, SeveralPortsError
from hanoi_robot.errors import SAME_ARM, FaultError, InputError
from hanoi_robot.rig import Rig
from hanoi_robot.rig.calibration import sweep
from hanoi_robot.rig.calibration.calibration_file import load_calibration
from hanoi_robot.rig.calibration.reach import within_reach
from hanoi_robot.workshop.doctor import arduino, linux
from hanoi_robot.workshop.doctor.finding import Finding, Level

BAUDS = (1_000_000, 500_000, 250_000, 128_000, 115_200, 76_800, 57_600, 38_400, 19_200)
"""Those that Feetech's SDK or rustypot lists for these servos."""
_PATIENT_S = (0.03, 0.05, 0.1)


def examine(arm: ArmChoice, _supported: bool) -> Iterator[Finding]:
    """Find the adapter and ask each servo, then look for silent ones at the other baud rates."""
    try:
        with closing(bus := FEETECH.bus(arm.rig, arm.port)):
            replies = {name: bus.read_one(name, reg.EVERYTHING, _PATIENT_S) for name in bus.ids}
        yield Finding(Level.OK, "port", f"The port is {bus.port}.")
        for name, reply in replies.items():
            if reply:
                yield from _servo(bus.called(name), reply)
        if gripper := replies[GRIPPER]:
            yield from _squeeze(gripper)
        setups = {name: reply.setup for name, reply in replies.items() if reply}
        if len(setups) == len(replies):
            yield from _against_the_rig(arm, setups)
        yield from _silent(bus, [name for name, reply in replies.items() if not reply])
    except SeveralPortsError as error:
        yield arduino.several(list(error.candidates))
    except SetupError as error:
        yield Finding.of(error)
    except PortBusyError:
        yield arduino.taken(bus.port, linux.holders(bus.port))
    except FaultError:
        message = f"{bus.port} went away while it was open."
        yield Finding(Level.PROBLEM, "port_lost", message, "Try another USB cable.")


def _servo(servo: str, reply: Reply) -> Iterator[Finding]:
    value = reply.value
    yield Finding(
        Level.OK,
        "servo",
        f"The {servo}: {value(reg.DECIVOLTS) / 10:.1f} V, {value(reg.HEAT_C)} C, firmware "
        f"{value(reg.FIRMWARE_MAJOR)}.{value(reg.FIRMWARE_MINOR)}, P {value(reg.GAIN)}, torque "
        f"{'on' if value(reg.TORQUE) else 'off'}, at {value(reg.POSITION)} ticks of "
        f"{value(reg.MIN_TICKS)} to {value(reg.MAX_TICKS)}.",
    )
    if alarm := reply.alarm(servo):
        yield Finding(Level.PROBLEM, "servo_alarm", alarm.message)


def _squeeze(gripper: Reply) -> Iterator[Finding]:
    """Report a gripper that is pressing on something, whichever program left it so."""
    value = gripper.value
    if value(reg.TORQUE) and is_squeezing(value(reg.GOAL), value(reg.POSITION)):
        remedy = f"Run `hanoi-robot resume` {SAME_ARM}, or support the arm and switch it off."
        message = "The gripper is squeezing, which heats its servo."
        yield Finding(Level.WARNING, "gripper_squeezing", message, remedy)


def _against_the_rig(arm: ArmChoice, setups: sweep.Setups) -> Iterator[Finding]:
    """Judge the servos' limits and offsets, by the calibration if there is one that fits."""
    if FEETECH.protect_calibration(arm.rig, setups):
        message = (
            "This arm's calibration is from a release that stored no homing offsets. Today's are "
            "now noted beside it, and any later change is made up for."
        )
        remedy = "If you have calibrated in LeRobot since then, run `hanoi-robot calibrate`."
        yield Finding(Level.WARNING, "offsets_noted", message, remedy)
    problems = sweep.sweep_problems(arm.rig, setups)
    if measured := _calibrated(arm):
        if changed := [n for n, setup in setups.items() if setup.shift_ticks(measured.servos[n])]:
            message = (
                f"The homing offset has changed since calibration in: {', '.join(changed)}. "
                "That is made up for."
            )
            yield Finding(Level.NOTE, "offsets_changed", message)
        # With the zeros known, only what is in the way of the work stops the arm.
        in_the_way = sweep.work_problems(measured, setups)
        named = {problem.servo for problem in in_the_way}
        others = [each._replace(certain=False) for each in problems if each.servo not in named]
        problems = in_the_way + others
    for problem in problems:
        level = Level.PROBLEM if problem.certain else Level.WARNING
        yield Finding(level, problem.code, problem.message, problem.remedy)
    if not problems:
        yield Finding(Level.OK, "limits", "The servos' limits leave room for the work.")


def _calibrated(arm: ArmChoice) -> Rig | None:
    """Return the rig as measured. `run` explains a calibration that is damaged or stale."""
    with suppress(InputError):
        if calibration := load_calibration(arm.folder):
            return within_reach(calibration.apply(arm.rig))
    return None


def _silent(bus: Bus, names: list[str]) -> Iterator[Finding]:
    bauds: dict[str, int] = {}
    for baud in (baud for baud in BAUDS if baud != bus.baud):
        with closing(Bus(bus.port, baud, bus.ids)) as other:
            bauds |= {n: baud for n in names if n not in bauds and other.read_one(n, reg.TORQUE)}
    if len(names) == len(bus.ids) and not bauds:
        message = "No servo answers at any baud rate, so they probably have no supply."
        remedy = "Plug the supply into the adapter, and check the cable to the first servo."
        yield Finding(Level.PROBLEM, "no_supply", message, remedy)
        return
    for name in names:
        if name in bauds:
            message = f"The {bus.called(name)} answers at {bauds[name]} baud, not at {bus.baud}."
            remedy = (
                "If they all do, put that as `baud` under [wiring.feetech]. Otherwise set this "
                "one up again with LeRobot."
            )
            yield Finding(Level.PROBLEM, "wrong_baud", message, remedy)
        else:
            remedy = (
                "Check its cable, and `ids` under [wiring.feetech]. A new servo needs its id set, "
                "as LeRobot's motor set-up does."
            )
            message = f"The {bus.called(name)} does not answer."
            yield Finding(Level.PROBLEM, "servo_missing", message, remedy)
