"""A question is data that any operator can present, and a jog follows a script of keys."""

import numpy as np
import pytest

from hanoi_robot.errors import MachineError
from hanoi_robot.rig.kinematics import driven_deg, spot_of
from hanoi_robot.simulator.twin import Twin
from hanoi_robot.workshop.calibration.goals import JawsAtGap, JointAtAngle
from hanoi_robot.workshop.calibration.methods.jogging import HandOnMark
from hanoi_robot.workshop.calibration.questions import JogKeys, Key, Question, jog
from hanoi_robot.workshop.calibration.simulated_operator import SimulatedOperator, SimulatedView
from testbed.dry_run import tower
from testbed.rigs import shipped

BRACCIO = shipped("braccio")
UP_OR_DOWN = JogKeys(Key.DOWN, "down", Key.UP, "up")


def test_a_jog_moves_by_the_chosen_step_and_stays_within_its_steps(mocker):
    keys = [Key.COARSER, Key.UP, Key.FINER, Key.FINER, Key.DOWN, Key.CANNOT]
    operator = mocker.Mock(**{"ask.side_effect": keys})
    move = mocker.Mock()
    question = Question("Turn it.", jogs=(UP_OR_DOWN,))
    assert jog(operator, question, move, (4.0, 1.0), "deg") is Key.CANNOT
    assert [call.args for call in move.call_args_list] == [(Key.UP, 4.0), (Key.DOWN, 1.0)]
    (last,) = operator.ask.call_args.args
    assert (last.step.size, last.step.finest) == (1.0, True)
    assert set(last.keys) == {*keys, Key.ENTER}


def test_the_simulated_operator_gives_up_a_jog_that_moves_nothing():
    operator = SimulatedOperator(SimulatedView(BRACCIO, Twin(BRACCIO, tower(BRACCIO))))
    question = Question("Shut the jaws.", goal=JawsAtGap(0.0, 1, UP_OR_DOWN), jogs=(UP_OR_DOWN,))
    with pytest.raises(MachineError, match=r"gave up.*Shut the jaws"):
        jog(operator, question, lambda *_: None, (1.0,), "mm")


def test_every_jog_carries_the_pose_that_it_asks_for(first_calibration):
    jogs = [question for question in first_calibration[1].eye.asked if question.step]
    assert {type(question.goal) for question in jogs} == {JointAtAngle, JawsAtGap, HandOnMark}
    for question in jogs:
        match question.goal:
            case JointAtAngle(servo, angle_deg) if servo in BRACCIO.arm.joint_names:
                joint = BRACCIO.arm.joint_names.index(servo)
                assert driven_deg(BRACCIO, question.pose)[joint] == angle_deg
            case JawsAtGap(gap_mm):
                assert question.pose.grip_mm == gap_mm
            case HandOnMark() as goal:
                assert np.allclose(spot_of(BRACCIO, question.pose), goal.spot(BRACCIO))
                assert (Key.NOSE_UP in question.keys) == goal.mark.level
