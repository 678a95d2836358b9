"""Whether the limits that bus servos hold leave room for the rig's work.

LeRobot's calibration stores in each servo the ends of a sweep by hand. A servo ignores any goal
beyond them, and cannot turn through the place where its reading wraps from 4095 to 0.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from hanoi_robot.errors import Fault, FaultCode, FaultError
from hanoi_robot.rig.calibration.reach import targets_either_way_deg, working_poses
from hanoi_robot.rig.kinematics import rest_pose
from hanoi_robot.rig.model import Rig
from hanoi_robot.rig.servo_setup import ServoSetup, near_the_wrap
from hanoi_robot.rig.servos import TICKS_A_TURN

Setups = Mapping[str, ServoSetup]
"""What each bus servo holds in its EEPROM, by the servo's name. Other servos have no entry."""
_SWEEP_AGAIN = "Repeat LeRobot's calibration, and sweep the {} from one stop to the other."
_CENTRE_AGAIN = (
    "Repeat LeRobot's calibration, with the {} in the middle of its travel when it asks for the "
    "middle pose."
)


class LimitProblem(NamedTuple):
    """What is wrong with one servo's limits. The code is that of the doctor's finding."""

    servo: str
    code: str
    message: str
    remedy: str
    certain: bool = True
    """False if the arm may work all the same."""

    def __str__(self) -> str:
        """Return the problem and its remedy as one message."""
        return f"{self.message} {self.remedy}"


def stored_limit_problems(rig: Rig, setups: Setups) -> list[LimitProblem]:
    """Return the problems that the servos' stored limits show without knowing the zeros."""
    problems = []
    work_ticks = _work_ticks(rig) if setups else {}
    for name, setup in setups.items():
        if rig.servos[name].held:  # LeRobot gives the roll the whole turn.
            continue
        lowest, highest = work_ticks[name]
        ticks_a_deg = abs(rig.servos[name].encoding.per_deg)
        if setup.most - setup.least < highest - lowest:
            message = (
                f"The {name} may turn only {(setup.most - setup.least) / ticks_a_deg:.0f} degrees, "
                f"by the limits that its servo holds, and the work needs "
                f"{(highest - lowest) / ticks_a_deg:.0f}."
            )
            remedy = _SWEEP_AGAIN.format(name)
            problems.append(LimitProblem(name, "joint_not_swept", message, remedy))
        elif (setup.least, setup.most) == (0, TICKS_A_TURN - 1):
            message = (
                f"The {name} servo holds no limits. Either it was never calibrated in LeRobot, or "
                "its encoder wraps from 4095 to 0 inside the joint's travel."
            )
            remedy = _CENTRE_AGAIN.format(name)
            problems.append(LimitProblem(name, "no_limits", message, remedy, certain=False))
        elif near_the_wrap(setup.least) or near_the_wrap(setup.most):
            problems.append(_wrap_problem(name, setup, "the joint's travel"))
    return problems


def work_problems(rig: Rig, setups: Setups) -> list[LimitProblem]:
    """Return a problem for each servo whose stored limits rule out some of this rig's work."""
    problems = []
    work_ticks = _work_ticks(rig) if setups else {}
    for name, setup in setups.items():
        servo = rig.servos[name]
        lowest, highest = (ticks - setup.shift_ticks(servo) for ticks in work_ticks[name])
        beyond_ticks = max(setup.least - lowest, highest - setup.most)
        if near_the_wrap(lowest) or near_the_wrap(highest):
            problems.append(_wrap_problem(name, setup, "the work"))
        elif beyond_ticks > 0:
            beyond_deg = max(beyond_ticks / abs(servo.encoding.per_deg), 0.1)  # Never "0.0".
            message = (
                f"The work takes the {name} {beyond_deg:.1f} degrees beyond the limits that its "
                f"servo holds, {setup.least} to {setup.most} ticks."
            )
            remedy = (
                f"{_SWEEP_AGAIN.format(name)} If it was swept so, move the puzzle or the resting "
                "place. Then run `hanoi-robot calibrate`, unless only the sweep has changed."
            )
            problems.append(LimitProblem(name, "limits_too_narrow", message, remedy))
    return problems


def raise_if_certain(problems: list[LimitProblem]) -> None:
    """Raise FaultError, naming them all, if any of the problems is certain to stop the arm."""
    if certain := [str(problem) for problem in problems if problem.certain]:
        raise FaultError(Fault(FaultCode.PULSE_REFUSED, " ".join(certain)))


def _work_ticks(rig: Rig) -> dict[str, tuple[int, int]]:
    """Return the least and the greatest command that each servo gets in the arm's work."""
    poses = np.vstack([working_poses(rig), rest_pose(rig)])
    poses = poses[np.isfinite(poses).all(axis=1)]  # `shortfalls` reports those out of reach.
    ranges = {}
    for name, wanted_deg in targets_either_way_deg(rig, poses).items():
        encoding = rig.servos[name].encoding
        commands = encoding.command(wanted_deg).tolist() or [encoding.centre]
        ranges[name] = round(min(commands)), round(max(commands))
    return ranges


def _wrap_problem(name: str, setup: ServoSetup, where: str) -> LimitProblem:
    """Describe a servo whose encoder wraps round inside the range that `where` names."""
    return LimitProblem(
        name,
        "encoder_wraps",
        f"The {name} servo's encoder wraps from 4095 to 0 inside {where}. Its limits are "
        f"{setup.least} to {setup.most} ticks.",
        _CENTRE_AGAIN.format(name),
    )
