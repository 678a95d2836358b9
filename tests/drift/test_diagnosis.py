"""What moved, from pictures of an arm that is put straight into each stop."""

import numpy as np
import pytest

from hanoi_robot.control.scene import believed_world
from hanoi_robot.drift import report
from hanoi_robot.drift.diagnosis import diagnose
from hanoi_robot.drift.effects import Give, by_joint, turned
from hanoi_robot.drift.record import Shot
from hanoi_robot.planner import Arrangement
from hanoi_robot.rig import Pose
from hanoi_robot.rig.drift import Drift, read_drift
from hanoi_robot.vision.dots import expected_dots, find_dots
from testbed.drift import error_mm, with_pegs_moved

BUMP = (1.0, -0.8, 0.6), (1.5, -2.0, 1.0)
BLACK = (30, 30, 32)


@pytest.fixture
def arm(recorded):
    return recorded()


def look(arm, drift=None, *, room=None, true_rig=None, stops=range(3), extra_deg=None):
    """Diagnose shots with another lamp and other stacks than the record's."""
    rig = arm.rig
    record = arm.record
    true_rig = true_rig or rig
    room = (room or arm.room).with_conditions(lamp=(0.2, 0.6, 0.77), ambient=0.45)
    painter = room.painter(true_rig, seed=1)
    disks = Arrangement.parse("A:3 B:5,2 C:4,1")
    shots = []
    for number in stops:
        stop = record.tour.stops[number]
        poses = np.array([stop.pose])
        give = Give.of(rig, poses, stop.directions(rig))
        turns_deg = give.turns_deg(*by_joint(rig, drift or Drift()))
        turns_deg += (extra_deg or {}).get(number, 0.0)
        picture = painter.paint(
            believed_world(true_rig, disks, Pose(*turned(rig, poses, turns_deg)[0]), None)
        )
        places_mm = np.array(record.dot_places_mm)
        dots_px = find_dots(
            picture, expected_dots(rig, record.viewpoint, Pose(*stop.pose), places_mm)
        )
        shots.append(Shot(number, Drift(), picture, dots_px, np.empty(0)))
    return diagnose(rig, record, Drift(), shots)


@pytest.mark.parametrize("bump", [BUMP, ((-3.0, 2.0, -2.0), (0, 0, 0))], ids=["small", "large"])
def test_a_bumped_camera_is_no_drift(arm, bump):
    found = look(arm, room=arm.room.turned(*bump))
    assert found.mm < arm.record.alarm_mm / 2
    assert report.view_trouble(found) is None


@pytest.mark.parametrize(
    ("spec", "joint", "is_sag"),
    [("base=0.5", "base", False), ("shoulder=-2", "shoulder", False), ("sag=30", "shoulder", True)],
)
def test_drift_is_measured_through_a_bump_and_its_joint_is_named(arm, spec, joint, is_sag):
    drift = read_drift(spec, arm.rig)
    found = look(arm, drift, room=arm.room.turned(*BUMP), stops=range(len(arm.record.seen)))
    assert found.mm == pytest.approx(error_mm(arm.rig, drift, Drift()), abs=0.8)
    assert (found.likely_joint, found.sag_is_likelier) == (joint, is_sag)
    assert not found.blames_the_puzzle


@pytest.mark.parametrize("shift_mm", [(0, 5), (5, 0)], ids=["sideways", "outward"])
def test_a_moved_puzzle_is_not_taken_for_a_joint_even_with_a_bump(arm, shift_mm):
    found = look(arm, room=arm.room.turned(*BUMP), true_rig=with_pegs_moved(arm.rig, *shift_mm))
    assert found.blames_the_puzzle
    assert found.mm == pytest.approx(5, abs=1.2)
    assert report.puzzle_moved(found).message.startswith("The puzzle, or the arm's base, has moved")


def test_one_moved_plinth_is_named(arm):
    found = look(arm, true_rig=with_pegs_moved(arm.rig, 2, -4, only="C"))
    assert found.blames_the_puzzle
    assert "calibrate --peg C" in report.puzzle_moved(found).message


def test_a_plinth_that_is_gone_is_named(arm):
    found = look(arm, true_rig=with_pegs_moved(arm.rig, 0, 400, only="C"))
    assert "plinth of peg C is hidden, or has moved far" in report.view_trouble(found)


def test_a_knocked_dot_is_named_and_the_other_shows_the_hand_in_place(arm):
    found = look(arm, room=arm.room.with_conditions(dots_off_mm=((0, 0), (0, 4))))
    assert found.mm < arm.record.alarm_mm
    assert report.dot_trouble(found, arm.record.alarm_mm).startswith("The lime dot has moved")


def test_a_missing_dot_is_named(arm):
    found = look(arm, room=arm.room.with_conditions(dots=(BLACK, (140, 215, 30))))
    assert found.mm < arm.record.alarm_mm
    assert report.dot_trouble(found, arm.record.alarm_mm).startswith("The turquoise dot is missing")


def test_a_joint_that_stops_elsewhere_each_time_is_loose(arm):
    stops = range(len(arm.record.seen))
    wobbles_deg = {number: np.array([(-1) ** number * 0.9, 0, 0, 0]) for number in stops}
    assert look(arm, stops=stops, extra_deg=wobbles_deg).loose_joint == "base"


def test_a_camera_that_has_turned_too_far_measures_nothing(arm):
    found = look(arm, room=arm.room.turned((0, 9, 0)))
    assert "does not see the puzzle where it was" in report.view_trouble(found)
