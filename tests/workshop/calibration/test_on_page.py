"""The wizard on the workshop's page, with no browser: its pictures, going back, and going on."""

from itertools import pairwise

import numpy as np
import pytest

from hanoi_robot.backends.choice import choose_arm
from hanoi_robot.control.journal import recall
from hanoi_robot.drivers.clock import ManualClock
from hanoi_robot.rig import Pose
from hanoi_robot.rig.calibration.calibration_file import load_calibration, load_unfinished
from hanoi_robot.rig.kinematics import rest_pose
from hanoi_robot.rig.loading import shipped_rigs
from hanoi_robot.workshop.calibration import close_ups
from hanoi_robot.workshop.calibration.goals import JawsAtGap, JointAtAngle
from hanoi_robot.workshop.calibration.marks import servo_targets
from hanoi_robot.workshop.calibration.methods.jogging import HandOnMark
from hanoi_robot.workshop.calibration.on_page import OwnerQuitError, calibrate_on_page
from hanoi_robot.workshop.calibration.questions import JogKeys, Key
from hanoi_robot.workshop.parts.angle_card import card_angles_deg
from testbed.rigs import shipped
from testbed.setup_owner import AnsweredPage, CrashError, Wizardry

CRANE = {"rig": "crane", "arm_seed": 4}


def gap_mm(close_up):
    """Return how far the middle of the pink lines is from that of the green, in the picture."""
    bearing = np.radians(close_up.bearing_deg)
    towards_the_eye = (0, 0, 1) if close_up.from_above else (np.cos(bearing), np.sin(bearing), 0)
    part, target = (
        np.array([line.points_mm for line in close_up.lines if line.role == role])
        for role in ("part", "target")
    )
    if np.allclose(part[0, 0], target[0, 0]):  # Both start at a joint, and only directions count.
        ways = [(end - start) / np.linalg.norm(end - start) for start, end in (part[0], target[0])]
        return 100 * np.linalg.norm(ways[0] - ways[1])
    apart = part.mean(axis=(0, 1)) - target.mean(axis=(0, 1))
    return np.linalg.norm(np.cross(apart, towards_the_eye))


def test_the_wanted_pose_has_its_pink_on_the_green_and_the_resting_arm_has_not(first_calibration):
    rig = shipped("braccio")
    jogs = [question for question in first_calibration[1].eye.asked if question.step]
    assert {type(question.goal) for question in jogs} == {JointAtAngle, JawsAtGap, HandOnMark}
    for question in {(each.title, each.text): each for each in jogs}.values():
        views = question.goal.close_ups(rig, question.pose)
        shown = {arrow.label for view in views for arrow in view.arrows}
        if "roll" not in question.title:
            assert shown == {label for keys in question.jogs for label in keys[1::2]}
            assert gap_mm(views[0]) < 0.05, question.text
        if isinstance(question.goal, HandOnMark):
            assert gap_mm(views[1]) < 0.05
            assert gap_mm(question.goal.close_ups(rig, rest_pose(rig))[0]) > 10


@pytest.mark.parametrize("name", shipped_rigs())
def test_an_arrow_points_the_way_that_its_button_turns_the_joint(name):
    rig = shipped(name)
    keys = JogKeys(Key.DOWN, "less", Key.UP, "more")
    driven_deg = rig.arm.driven_deg(np.array(rest_pose(rig)))
    for index, joint in enumerate(rig.arm.joint_names):
        views = []
        for turn_deg in (0.0, 5.0):
            angles_deg = driven_deg + turn_deg * np.eye(len(driven_deg))[index]
            pose = Pose(*rig.arm.pose_deg(angles_deg.tolist()), 0.0)
            views.append(close_ups.servo_close_up(rig, pose, joint, driven_deg[index], keys))
        tips = [
            next(line.points_mm[-1] for line in view.lines if line.role == "part") for view in views
        ]
        more = next(arrow for arrow in views[0].arrows if arrow.label == "more")
        assert np.subtract(tips[1], tips[0]) @ more.direction > 1, joint
        assert gap_mm(views[0]) < 0.05 < 1 < gap_mm(views[1]), joint


def test_the_printed_card_has_a_line_for_every_angle_that_is_asked_for():
    rig = shipped("sixdof")
    asked = {abs(each.angle_deg) for each in servo_targets(rig, "shoulder")}
    assert asked | {0, 45} == card_angles_deg(rig)
    assert card_angles_deg(shipped("crane")) == set()


class Meddler(Wizardry):
    """Answers as the simulated owner, but once presses `button` at the question of this title."""

    def __init__(self, title, button):
        super().__init__(tries_speeds=False)
        self.meddling = {title: button}
        self.titles = []

    def answer_to(self, question, machine, news):
        self.titles.append(question.title)
        answer = super().answer_to(question, machine, news)
        return self.meddling.pop(question.title[:6], answer)


def sit(wizardry, *script):
    page = AnsweredPage(wizardry, *script)
    with wizardry.watching():
        calibrate_on_page(page, choose_arm(**CRANE), ManualClock())
    return page


def test_no_mark_is_lost_to_a_crash_or_to_quitting_and_back_takes_one_back(short_trial):
    arm = choose_arm(**CRANE)
    with pytest.raises(CrashError):
        sit(Meddler("Mark 3", None))
    first_two = load_unfinished(arm.folder).notes.sightings
    assert len(first_two) == 2

    quitting = Meddler("Mark 5", "quit")
    with pytest.raises(OwnerQuitError):
        sit(quitting, "rest")
    belief = recall(arm.folder, arm.rig).belief
    assert (belief.parked, belief.powered) == (True, False)
    assert "The base servo" not in quitting.titles

    going_back = Meddler("Mark 6", Key.BACK)
    page = sit(going_back)
    marks = [title[:6] for title, after in pairwise(going_back.titles) if title != after]
    assert [title for title in marks if "Mark" in title] == ["Mark 5", "Mark 6"] * 2
    assert load_calibration(arm.folder).notes.sightings[:2] == first_two
    words = " ".join(f"{screen.news} {screen.text}" for screen in page.screens)
    assert not any(word in words for word in ("`", "--", "too high", "too far"))
