"""All that `check` finds out about a rig: its reach, load, margins, speed and solve rate.

Reach and load follow from the rig alone. `move_survey` finds the margins by planning, and
`reliability` the solve rate by simulation. That rate holds only for an arm that is calibrated to
within the rig's tolerances, and whose friction is as the rig says.
"""

import math
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

from hanoi_robot.backends.choice import ArmChoice
from hanoi_robot.backends.usual_speed import usual_speed
from hanoi_robot.errors import Fault, InputError
from hanoi_robot.motion import Choreographer
from hanoi_robot.motion.sequence import mean_seconds, plan_sequence
from hanoi_robot.rig import Rig
from hanoi_robot.rig.calibration.reach import steady_loads_nm
from hanoi_robot.rig.kinematics import reach_mm
from hanoi_robot.rig.solids import working_heights_mm
from hanoi_robot.workshop.check.move_survey import MoveSurvey, survey_moves
from hanoi_robot.workshop.check.reliability import (
    SolveRate,
    Trials,
    first_faults,
    solve_rate,
    tower_solution,
)

PASS_SHARE = 0.9
"""A rig passes if at least this share of the arms within its tolerances solve cleanly."""


class Advice(NamedTuple):
    """Changes to a rig, as sentences, and its solve rate once all of them are made."""

    changes: tuple[str, ...]
    solves: SolveRate


class CheckReport(NamedTuple):
    """What `check` found. The speed and the solve rate are None if some move is impossible."""

    pegs_at_mm: tuple[float, float]
    """The least and the greatest radius of a peg."""
    reach_mm: tuple[float, float] | None
    """The least and the greatest radius at which the hand can work."""
    load: tuple[float, str]
    """The greatest steady load on the joint that lifts, as a share of stall, and that joint.

    Holding much all day wears a servo out.
    """
    contradictions: tuple[str, ...]
    survey: MoveSurvey
    seconds_per_move: float | None = None
    solves: SolveRate | None = None
    own_arm_tried: bool = False
    """Whether the tower was also solved on `Trials.own_arm`."""
    own_fault: Fault | None = None
    """The first fault of `Trials.own_arm`."""
    advice: Advice | None = None
    speed: float = 1.0
    """The share of full speed at which it was judged."""

    @property
    def reliable(self) -> bool:
        """Whether enough of the arms within the rig's tolerances solved the tower."""
        return self.solves is not None and self.solves.clean >= PASS_SHARE * self.solves.arms

    @property
    def passed(self) -> bool:
        """Whether the rig is reliable, and any particular arm that was named also solved."""
        return self.reliable and not self.own_fault

    def as_json(self) -> dict[str, Any]:
        """Return the object that `check --json` prints. What is not known is None."""
        gap = self.survey.clearance
        margin = self.survey.joint_margin
        return {
            "passed": self.passed,
            "refusal": self.survey.refusal,
            "pegs_at_mm": [round(radius_mm, 1) for radius_mm in self.pegs_at_mm],
            "reach_mm": self.reach_mm,
            "joint_margin": {"deg": round(margin[0], 2), "joint": margin[1]} if margin else None,
            "clearance": (
                {"mm": round(gap.distance_mm, 2), "part": gap.part, "obstacle": gap.obstacle}
                if gap
                else None
            ),
            "load": {"share_of_stall": round(self.load[0], 3), "joint": self.load[1]},
            "contradictions": self.contradictions,
            "seconds_per_move": round(self.seconds_per_move, 3) if self.seconds_per_move else None,
            "solves": {"clean": self.solves.clean, "arms": self.solves.arms}
            if self.solves
            else None,
            "advice": " ".join(self.advice.changes) if self.advice else None,
        }


def check_rig(
    rig: Rig,
    speed: float,
    trials: Trials,
    on_step: Callable[[str], None],
    refusal: str | None = None,
) -> CheckReport:
    """Solve the tower on simulated arms, plan every kind of move, and report the results.

    If a `refusal` already says why the rig is impossible, nothing is simulated or planned.
    `on_step` is called with a description of each stage.
    """
    motion = Choreographer(rig, speed)
    report = _static_report(rig, refusal)._replace(speed=speed)
    if refusal:
        return report
    on_step("Solving on arms within the tolerances")
    with suppress(InputError):  # The survey plans the same moves, and names the impossible one.
        report = report._replace(
            seconds_per_move=seconds_per_move(motion), solves=solve_rate(motion, trials)
        )
    if report.solves and report.solves.arms - report.solves.clean > trials.most_faults:
        return report
    on_step("Planning every kind of move")
    report = report._replace(survey=survey_moves(motion))
    if report.survey.refusal:
        return report._replace(seconds_per_move=None, solves=None)
    if trials.own_arm:
        (fault,) = first_faults(motion, *tower_solution(rig), [trials.own_arm], trials.backend)
        return report._replace(own_arm_tried=True, own_fault=fault)
    return report


def checked_speed(arm: ArmChoice) -> float:
    """Return the share of full speed to judge an arm at: what its calibration found, or else 1."""
    usual = usual_speed(arm)
    return 1.0 if usual.source == "default" else usual.share


def seconds_per_move(motion: Choreographer, most_moves: int | None = None) -> float:
    """Return the mean time of a move in the tower's solution, from first grip to last release."""
    start, moves = tower_solution(motion.rig)
    return mean_seconds(list(plan_sequence(motion, start, moves[:most_moves])))


def _static_report(rig: Rig, refusal: str | None) -> CheckReport:
    """Return a report with only what needs no planned move: reach, load and doubtful settings."""
    radii_mm = [math.hypot(*place.xy_mm) for place in rig.pegs.at.values()]
    low_mm, high_mm = working_heights_mm(rig)
    joint = rig.arm.lift_joint
    return CheckReport(
        pegs_at_mm=(min(radii_mm), max(radii_mm)),
        reach_mm=reach_mm(
            rig, [low_mm, (low_mm + high_mm) / 2, high_mm], rig.disks.diameters_mm[0]
        ),
        load=(steady_loads_nm(rig)[joint] / rig.servos[joint].joint_stall_nm, joint),
        contradictions=tuple(rig.gripper.contradictions(rig.guide, rig.motion)),
        survey=MoveSurvey(moves=0, refusal=refusal),
    )
