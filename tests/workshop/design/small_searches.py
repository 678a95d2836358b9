"""Makes a whole design quick, by giving it fewer simulated arms and less effort."""

from functools import partial

from hanoi_robot.workshop.check.reliability import Trials
from hanoi_robot.workshop.design.search import TRIAL_ARMS

CHECKED_ARMS = 4


def use_few_arms(mocker):
    mocker.patch("hanoi_robot.workshop.design.EFFORT", 20)
    for module in ("workshop.design.search", "workshop.design.advice"):
        mocker.patch(f"hanoi_robot.{module}.TRIAL_ARMS", TRIAL_ARMS[:2])
    for module in ("workshop.design.designer", "cli.design"):
        mocker.patch(f"hanoi_robot.{module}.Trials", partial(Trials, CHECKED_ARMS))
