"""The stops that are chosen for each arm: physics judges that they are clear at the bound."""

import itertools
from functools import cache

import numpy as np
import pytest

from hanoi_robot.drift.bound import Bound
from hanoi_robot.drift.effects import spots_of
from hanoi_robot.drift.legs import Legs
from hanoi_robot.drift.model import DotCamera
from hanoi_robot.drift.stops import LOOK_S, plan_tour
from hanoi_robot.drivers.driver import FRAME_S
from hanoi_robot.drivers.pulses import PulseMap
from hanoi_robot.errors import InputError
from hanoi_robot.motion import Choreographer
from hanoi_robot.rig import Pose
from hanoi_robot.rig.dots import dot_places_mm
from hanoi_robot.rig.drift import Drift
from hanoi_robot.rig.viewpoint import Viewpoint, advised_viewpoint, puzzle_centre_mm
from hanoi_robot.simulator.physics import Physics
from testbed.dry_run import tower
from testbed.rigs import shipped


def tour_for(rig, viewpoint=None, blind_poses=()):
    camera = DotCamera(rig, viewpoint or advised_viewpoint(rig), dot_places_mm(rig))
    return plan_tour(camera, blind_poses)


@cache
def usual_tour(name):
    return tour_for(shipped(name))


def frames_of_a_check(rig, tour):
    motion = Choreographer(rig)
    legs = Legs(motion, tour, tower(rig))
    frames = [motion.frame(motion.rest)]
    stance = motion.rest
    for stop in tour.first:
        way = legs.to_stop(stance, stop)
        frames += way.frames
        stance = way.end
    return [*frames, *legs.home(stance).frames]


def mishaps(rig, frames, drift, peg):
    """Return any fault in physics, and what the arm touched, other than what it lies on."""
    world = Physics(drift.apply(rig), tower(rig, peg=peg))
    pulses = PulseMap(rig)
    touched = set()
    for frame in frames:
        world.write(pulses.point(frame).pulses_us)
        touched.update(touch.other for touch in world.touches if touch.by_arm)
    return world.sense(), touched - {"table", "rest block"}


@pytest.mark.parametrize("name", ["braccio", "crane", "eezybotarm", "mearm", "sixdof", "so101"])
def test_a_check_is_quick_and_clear_with_the_hand_as_low_as_the_bound_lets_it_be(name):
    rig = shipped(name)
    tour = usual_tour(name)
    frames = frames_of_a_check(rig, tour)
    assert tour.bound == Bound()
    assert len(frames) * FRAME_S + len(tour.first) * LOOK_S < 12
    lowered = dict.fromkeys(rig.arm.loaded_joints, -tour.bound.zero_deg)
    softer = dict.fromkeys(rig.arm.joint_names, tour.bound.sag_percent)
    for base_deg, peg in ((tour.bound.zero_deg, 0), (-tour.bound.zero_deg, -1)):
        drift = Drift(zeros_deg=lowered | {"base": base_deg}, sags_percent=softer)
        assert mishaps(rig, frames, drift, peg) == (None, set())


def test_every_joint_turns_in_each_creep_and_the_base_always_the_same_way():
    rig = shipped("braccio")
    for stop in usual_tour("braccio").stops:
        turns_deg = np.subtract(stop.pose, stop.start)[:-1]
        assert turns_deg[0] > rig.servos["base"].play_deg
        assert np.abs(turns_deg).min() > 0.9


def test_an_arm_that_rests_close_to_a_peg_gets_a_smaller_bound():
    rig = shipped("eezybotarm")
    tour = tour_for(rig.but(rest=rig.rest.but(angle_deg=-25.5)))
    assert 1 <= tour.bound.zero_deg < Bound().zero_deg


def test_no_stop_is_chosen_near_a_pose_at_which_the_dots_were_hidden():
    rig = shipped("crane")
    blind = Pose(*usual_tour("crane").first[0].pose)
    poses = np.array([stop.pose for stop in tour_for(rig, blind_poses=[blind]).stops])
    for spot, hidden in itertools.product(spots_of(rig, poses), spots_of(rig, np.array([blind]))):
        assert abs(spot[0] - hidden[0]) > 7 or abs(spot[2] - hidden[2]) > 15


def test_a_camera_that_looks_from_above_is_refused():
    rig = shipped("crane")
    with pytest.raises(InputError, match=r"would not see the dots.*in front of the pegs"):
        tour_for(rig, Viewpoint.facing(puzzle_centre_mm(rig), 300, up_deg=88))
