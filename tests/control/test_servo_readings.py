"""What `FeedbackMonitor` and `Cooling` make of scripted readings."""

from unittest.mock import Mock

import pytest

from hanoi_robot.control.belief import Belief
from hanoi_robot.control.cooling import Cooling
from hanoi_robot.control.observers import Observer
from hanoi_robot.control.observers.servo_readings import FeedbackMonitor, holds_disk
from hanoi_robot.drivers.driver import Feedback
from hanoi_robot.planner import Move
from hanoi_robot.rig.kinematics import pose_at
from hanoi_robot.rig.pose import Spot
from hanoi_robot.rig.solids import stations
from testbed.dry_run import tower
from testbed.rigs import shipped

RIG = shipped("so101")
MOVE = Move(1, "A", "C")
GRASP = RIG.grasp(MOVE.disk)
PEGS = stations(RIG)


@pytest.fixture
def store():
    return Mock(belief=Belief(tower(RIG)))


@pytest.fixture
def monitor(store):
    return FeedbackMonitor(RIG, store, Observer())


def carrying_over(peg, *, aside_mm=0.0, above_tip_mm=-20.0):
    """Return the pose that holds the disk there."""
    place = PEGS[peg]
    height_mm = place.tip_mm + above_tip_mm + RIG.grip_height_mm
    spot = Spot.at(place.x_mm, place.y_mm + aside_mm, height_mm)
    return pose_at(RIG, RIG.gripper.neutral_spot(spot, GRASP.holding_mm), GRASP.closed.gap_mm)


def reading(gap_mm):
    return Feedback((0.0,) * 5 + (float(RIG.gripper.servo_deg(gap_mm)),))


@pytest.mark.parametrize(("share_of_squeeze", "holds"), [(0.45, True), (0.55, False)])
def test_a_grip_is_missed_once_the_jaws_close_half_their_squeeze(
    monitor, store, share_of_squeeze, holds
):
    pose = carrying_over("A")
    feedback = reading(GRASP.holding_mm - share_of_squeeze * RIG.motion.squeeze_mm)
    monitor.take_feedback(feedback, pose, MOVE)
    assert holds_disk(RIG, MOVE.disk, pose, feedback) == holds
    assert (monitor.take_mishap() is None) == holds
    assert [call.kwargs for call in store.record.mock_calls] == (
        [] if holds else [{"known": False}]
    )


def test_open_jaws_hold_nothing(monitor):
    pose = carrying_over("A").with_grip(GRASP.open.gap_mm)
    monitor.take_feedback(reading(GRASP.open.gap_mm), pose, MOVE)
    assert not holds_disk(RIG, MOVE.disk, pose, reading(GRASP.open.gap_mm))
    assert monitor.take_mishap() is None


@pytest.mark.parametrize(
    ("pose", "outcome"),
    [
        (carrying_over("A", aside_mm=RIG.guide.play_mm - 1), "on its source"),
        (carrying_over("A", aside_mm=RIG.guide.play_mm + 1), "dropped"),
        (carrying_over("C"), "on its target"),
        (carrying_over("C", aside_mm=1.5), "dropped"),
        (carrying_over("C", above_tip_mm=5), "dropped"),
    ],
)
def test_a_disk_that_slips_is_dropped_unless_a_peg_guides_it(monitor, store, pose, outcome):
    monitor.take_feedback(reading(GRASP.closed.gap_mm), pose, MOVE)
    mishap = monitor.take_mishap()
    if outcome == "on its target":
        assert mishap is None
    elif outcome == "on its source":
        assert mishap.arrangement == store.belief.arrangement
    else:
        assert mishap.arrangement is None


def test_a_slip_is_kept_although_later_readings_look_sound(monitor):
    monitor.take_feedback(reading(GRASP.closed.gap_mm), carrying_over("B"), MOVE)
    monitor.take_feedback(reading(GRASP.closed.gap_mm), carrying_over("C"), MOVE)
    assert monitor.take_mishap()


def test_the_hottest_servo_rests_the_arm_from_60_degrees_down_to_50():
    cooling = Cooling(RIG)
    for heat_c, hot in ((59, False), (60, True), (51, True), (50, False)):
        for _ in range(25):
            cooling.take_reading((30, 30, heat_c, 30, 30, 30))
        assert cooling.due == hot
        assert ("elbow" in (cooling.reason or "")) == hot
