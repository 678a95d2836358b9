"""One job can be taken back, for as long as its disk has not been gripped."""

import pytest

from hanoi_robot.control import requests as ask
from hanoi_robot.control.scene import ArmState
from hanoi_robot.planner import Move
from testbed.rigs import shipped
from testbed.stand_ins import energised, until

FIRST = Move(1, "A", "B")
SECOND = Move(2, "A", "C")


def is_idle(scene):
    return scene.state is ArmState.IDLE


@pytest.mark.parametrize("rig", ["braccio", "so101"])
def test_a_move_in_hand_is_finished_and_reported_while_the_next_is_withdrawn(rig):
    with energised(rig=shipped(rig)) as (controller, twin):
        first = controller.post(ask.Perform([FIRST]))
        second = controller.post(ask.Perform([SECOND]))
        until(controller, lambda scene: scene.held)
        controller.post(ask.Withdraw(first))
        controller.post(ask.Withdraw(second))
        until(controller, is_idle)
        assert first.exception(0) is None
        assert isinstance(second.exception(0), ask.WithdrawnError)
        assert twin.world().stacks == {"A": [2], "B": [1], "C": []}


def test_a_missed_grip_is_still_mended_if_the_job_that_was_looking_at_it_is_withdrawn():
    with energised(rig=shipped("so101")) as (controller, twin):
        first = controller.post(ask.Perform([FIRST]))
        second = controller.post(ask.Perform([SECOND]))
        until(controller, lambda scene: scene.held)
        twin.fumble()
        until(controller, lambda scene: scene.belief.parked)
        controller.post(ask.Withdraw(second))
        until(controller, is_idle)
        assert first.exception(0) is None
        assert twin.world().stacks == {"A": [2], "B": [1], "C": []}
