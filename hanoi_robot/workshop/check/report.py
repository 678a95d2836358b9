"""Puts the survey, the odds and the servos' loads together."""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

from hanoi_robot.errors import Fault, InputError
from hanoi_robot.motion import Choreographer
from hanoi_robot.motion.sequence import mean_seconds, plan_sequence
from hanoi_robot.rig import Rig
from hanoi_robot.rig.calibration.reach import steady_loads_nm
from hanoi_robot.rig.kinematics import reach_mm
from hanoi_robot.rig.solids import stations, working_heights_mm
from hanoi_robot.workshop.check.odds import Odds, Trials, mishap, odds, tower_job
from hanoi_robot.workshop.check.script import script
from hanoi_robot.workshop.check.survey import Survey, survey

PASS_SHARE = 0.9
"""A rig passes if at least this share of the arms within its tolerances solve cleanly."""


class Advice(NamedTuple):
    changes: tuple[str, ...]
    odds: Odds
    """With all of them made."""


@dataclass(frozen=True)
class Report:
    """The figures that need a possible solve are None if a move was refused."""

    pegs_at_mm: tuple[float, float]
    reach_mm: tuple[float, float] | None
    load: tuple[float, str]
    """The greatest steady load on the joint that lifts, as a share of stall, and that joint."""
    contradictions: tuple[str, ...]
    survey: Survey
    seconds_per_move: float | None
    odds: Odds | None
    own_fault: Fault | None
    advice: Advice | None = None

    @property
    def reliable(self) -> bool:
        return self.odds is not None and self.odds.clean >= PASS_SHARE * self.odds.arms

    @property
    def passed(self) -> bool:
        return self.reliable and not self.own_fault

    def as_json(self) -> dict[str, Any]:
        nearest, margin, chance = self.survey.clearance, self.survey.joint_margin, self.odds
        return {
            "passed": self.passed,
            "refusal": self.survey.refusal,
            "pegs_at_mm": [round(radius_mm, 1) for radius_mm in self.pegs_at_mm],
            "reach_mm": self.reach_mm,
            "joint_margin": margin and {"deg": round(margin[0], 2), "joint": margin[1]},
            "clearance": nearest
            and {"mm": round(nearest[0], 2), "part": nearest.part, "obstacle": nearest.obstacle},
            "load": {"share_of_stall": round(self.load[0], 3), "joint": self.load[1]},
            "contradictions": self.contradictions,
            "seconds_per_move": self.seconds_per_move and round(self.seconds_per_move, 3),
            "solves": chance and {"clean": chance.clean, "arms": chance.arms},
            "advice": self.advice and " ".join(self.advice.changes),
        }


def examine(
    rig: Rig,
    speed: float,
    trials: Trials,
    on_step: Callable[[str], None],
    refusal: str | None = None,
) -> Report:
    """Judge a rig, unless there is a `refusal` already. `on_step` hears what is being done."""
    motion = Choreographer(rig, speed)
    found, seconds, chance, own_fault = Survey(0, None, None, refusal), None, None, None
    if not refusal:
        on_step("Solving on arms within the tolerances")
        with suppress(InputError):  # The survey plans the same moves, and says which cannot be.
            seconds, chance = seconds_per_move(motion), odds(motion, trials)
        if not chance or chance.arms - chance.clean <= trials.most_faults:
            on_step("Planning every kind of move")
            found = survey(motion)
    if found.refusal:
        seconds = chance = None
    elif trials.own_arm:
        cues = list(script(motion, *tower_job(rig)))
        own_fault = mishap(rig, trials.own_arm, cues, trials.backend)
    joint = rig.arm.lift_joint
    load = steady_loads_nm(rig)[joint] / rig.servos[joint].joint_stall_nm, joint
    contradictions = tuple(rig.gripper.contradictions(rig.guide, rig.motion))
    return Report(*_reach(rig), load, contradictions, found, seconds, chance, own_fault)


def seconds_per_move(motion: Choreographer) -> float:
    """Return the tower's simulated seconds a move, from the first grip to the last release."""
    return mean_seconds(list(plan_sequence(motion, *tower_job(motion.rig))))


def _reach(rig: Rig) -> tuple[tuple[float, float], tuple[float, float] | None]:
    """Return the pegs' least and greatest radius, and those at which the hand can work."""
    pegs, (low_mm, high_mm) = stations(rig).values(), working_heights_mm(rig)
    radii_mm = [math.hypot(peg.x_mm, peg.y_mm) for peg in pegs]
    heights_mm = [low_mm, (low_mm + high_mm) / 2, high_mm]
    return (min(radii_mm), max(radii_mm)), reach_mm(rig, heights_mm, rig.disks.diameters_mm[0])
