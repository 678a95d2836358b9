from dataclasses import dataclass, field

import pytest

from hanoi_robot.errors import Fault, FaultCode
from hanoi_robot.workshop.check.move_survey import MoveSurvey

FAULT = Fault(FaultCode.MISSED_GRIP, "The jaws missed.")


@dataclass
class Judge:
    """Rules that stand in for the simulated arms. By default every rig is perfect, and as quick."""

    trial_failures: object = lambda rig: 0
    """How many of a search's trial arms fail with a rig."""
    check_failures: object = None
    """How many of `check`'s arms fail. By default, as many as in a trial."""
    seconds: object = lambda rig: 1.0
    refusal: object = lambda rig: None
    tried: list = field(default_factory=list)
    """The rigs that a search has tried, in order."""

    def trial(self, motion, start, moves, arms):
        self.tried.append(motion.rig)
        return self._faults(self.trial_failures(motion.rig), arms)

    def check(self, motion, start, moves, arms, backend):
        return self._faults((self.check_failures or self.trial_failures)(motion.rig), arms)

    def survey(self, motion, every_level=True):
        return MoveSurvey(moves=1, refusal=self.refusal(motion.rig))

    @staticmethod
    def _faults(count, arms):
        return (FAULT if index < count else None for index, _ in enumerate(arms))


@pytest.fixture
def judge(mocker):
    """Let a `Judge` answer for the simulator and the planner. Reach and fit are still real."""
    judge = Judge()
    for name, replacement in {
        "design.search.first_faults": judge.trial,
        "design.search.with_random_errors": lambda rig, tolerances, seed: seed,
        "design.search.seconds_per_move": lambda motion, most_moves: judge.seconds(motion.rig),
        "design.advice.survey_moves": judge.survey,
        "check.reliability.first_faults": judge.check,
        "check.reliability.with_random_errors": lambda rig, tolerances, seed: seed,
        "check.report.seconds_per_move": lambda motion: judge.seconds(motion.rig),
        "check.report.survey_moves": judge.survey,
        "guides.pegs.inward_creep_mm": lambda rig: None,
    }.items():
        mocker.patch(f"hanoi_robot.workshop.{name}", replacement)
    return judge
