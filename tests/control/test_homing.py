"""An arm whose servos report starts from wherever it lies, or says why it cannot."""

import io
from contextlib import contextmanager

import numpy as np
import pytest

from hanoi_robot.backends.choice import choose_arm
from hanoi_robot.control import requests as ask
from hanoi_robot.control.assembly import assemble
from hanoi_robot.control.belief import Belief
from hanoi_robot.control.homing import plan_way_home
from hanoi_robot.control.recovery import RecoveryStep, steps
from hanoi_robot.drivers.clock import ManualClock
from hanoi_robot.drivers.driver import Feedback
from hanoi_robot.drivers.player import Player
from hanoi_robot.errors import FaultError, InputError
from hanoi_robot.motion import Choreographer, unfolding
from hanoi_robot.motion.free_clearance import TABLE, approaches
from hanoi_robot.planner import Arrangement
from hanoi_robot.rig import Pose, load_rig
from hanoi_robot.rig.kinematics import forward, pose_at, rest_pose
from hanoi_robot.rig.pose import Spot
from hanoi_robot.simulator.physics import Physics
from hanoi_robot.simulator.twin import Twin
from testbed.exhibit.hall import Hall
from testbed.stand_ins import standing_in_for_hardware, until

RIG = load_rig("so101")
MOTION = Choreographer(RIG)
TOWER = Arrangement.tower(5)
PORT = "no-such-port"
FOLDED = Pose(0, 179, -170, -60, 0)
LEANING = pose_at(RIG, Spot(-20, 345, 60), 30)
POSES = {
    "folded": FOLDED,
    "just inside its stops, facing the tower": Pose(-20, 175.5, -170, -30, 0),
    "thrown back": Pose(5, 179, -82, 80, 8),
    "fingers down in front of a peg": Pose(0, 97, -133, -31, 60),
    "jaws round a peg": pose_at(RIG, Spot(19, 300, 50), 30),
}


@contextmanager
def lying(pose, kind=Twin):
    world = kind(RIG, TOWER)
    world.place_arm(pose)
    clock = ManualClock()
    arm = choose_arm(RIG, "feetech", PORT)
    with assemble(arm, clock=clock, driver=Player(RIG, world, clock)) as machine:
        yield world, machine


def way_home(pose, roll_deg=92.8, in_doubt=None):
    feedback = Feedback((*pose[:4], roll_deg, float(RIG.gripper.servo_deg(pose.grip_mm))))
    return plan_way_home(MOTION, feedback, Belief(TOWER, in_doubt))


@pytest.mark.parametrize(
    ("name", "kind"),
    [*((name, Twin) for name in POSES), ("folded", Physics)],
    ids=lambda value: getattr(value, "__name__", None),
)
def test_it_comes_to_rest_slowly_and_touches_nothing(name, kind):
    frames = []
    with lying(POSES[name], kind) as (world, machine):
        machine.controller.on_frame.append(frames.append)
        scene = machine.controller.call(ask.Park(release=True))
    assert np.allclose(frames[0].pose, POSES[name], atol=0.3)
    assert np.abs(np.diff([frame.targets_deg[:5] for frame in frames], axis=0)).max() < 3
    assert np.abs(np.diff([frame.pose[:4] for frame in frames], axis=0)).max() < 45 * 0.02
    assert (scene.belief.parked, world.sense()) == (True, None)
    assert world.world().stacks == TOWER.to_dict()


def test_the_roll_and_the_jaws_wait_until_the_hand_is_aloft():
    way = way_home(rest_pose(RIG).with_grip(0), roll_deg=10)
    first = way.first
    frames = way.frames
    assert first.targets_deg[4] == pytest.approx(10)
    changing = [f for f in frames if 10.01 < f.targets_deg[4] < 92.79 or 0 < f.pose.grip_mm < 39]
    assert forward(RIG, [frame.pose for frame in changing])[:, -1, 2].min() > 170
    assert frames[-1] == MOTION.frame(MOTION.rest)


@pytest.mark.parametrize(
    ("pose", "roll_deg", "why"),
    [
        (LEANING, 92.8, "is against disk"),
        (pose_at(RIG, Spot(-3, 270, 40), 30, tilt_deg=-60), 92.8, "would strike peg B"),
        (Pose(0, 200, -170, -60, 0), 92.8, "shoulder reads 24 degrees past its limit"),
        (Pose(0, 179, -150, -60, 0), 92.8 + 90, "wrist_roll is turned past"),
    ],
)
def test_what_has_no_safe_way_is_refused(pose, roll_deg, why):
    with pytest.raises(InputError, match=why):
        way_home(pose, roll_deg)


def test_a_hand_is_not_rolled_through_a_peg(monkeypatch):
    monkeypatch.setattr(unfolding, "HEADROOMS_MM", (0.0,))  # As for an arm that cannot lift high.
    over_a_peg = pose_at(RIG, Spot(0, 300, 141), 80)
    assert way_home(over_a_peg).frames
    with pytest.raises(InputError, match="jaw would strike peg B"):
        way_home(over_a_peg, roll_deg=92.8 - 180)


def test_the_arms_own_base_is_an_obstacle():
    poses = unfolding.in_step(Pose(60, 100, -100, -90, 20), Pose(60, 100, -150, -90, 20))
    with pytest.raises(InputError, match="strike its own base"):
        unfolding.require_clear(RIG, poses, np.zeros(len(poses)), TOWER)


def test_fingers_that_are_on_the_table_leave_it_without_dragging():
    poses = np.vstack(unfolding.way_aloft(RIG, Pose(60, 139, -146, -85, 20), 0.0, TOWER))
    nearness = approaches(RIG, poses, np.zeros(len(poses)), TOWER)
    heights_mm = np.min([near.distances_mm for near in nearness if near.obstacle == TABLE], axis=0)
    low_mm = forward(RIG, poses)[heights_mm < heights_mm[0] + 2, -1]
    assert np.linalg.norm(low_mm - low_mm[0], axis=1).max() < 12


def test_a_disk_that_may_be_in_a_tilted_hand_is_not_carried_off():
    with pytest.raises(InputError, match="disk 1 may be in its hand"):
        way_home(FOLDED.with_grip(32), in_doubt=TOWER.move("A", "C"))


def test_a_limp_arm_with_no_way_home_stays_limp_and_its_steps_of_recovery_work(mocker):
    with lying(LEANING) as (twin, machine):
        controller = machine.controller
        start = mocker.spy(twin, "start")
        with pytest.raises(FaultError, match=r"not switched on.*335 mm from the base"):
            controller.call(ask.Energise())
        assert not start.called
        assert not controller.scene.belief.powered
        assert steps(controller.scene) == [RecoveryStep.LAY_AT_REST, RecoveryStep.CLEAR]
        twin.place_arm(rest_pose(RIG))
        for request in (ask.LaidAtRest("a test"), ask.Clear(), ask.Energise()):
            scene = controller.call(request)
        assert (scene.energised, scene.fault) == (True, None)


def test_the_exhibit_starts_from_folded_and_its_staff_lay_down_an_arm_that_cannot():
    with Hall(rig=RIG.but(disks=RIG.disks.but(diameters_mm=(32, 38))), speed=1) as hall:
        hall.twin.place_arm(LEANING)
        hall.recover()
        hall.until(lambda: hall.scene.fault, within_s=5)
        assert not hall.scene.belief.powered
        hall.twin.place_arm(FOLDED)
        assert "rest" in hall.recover()
        hall.until(lambda: hall.scene.held, within_s=40)
        assert hall.twin.sense() is None


def test_calibrate_has_a_person_lay_the_arm_down_since_it_knows_no_zeros(cli, monkeypatch):
    with lying(FOLDED) as (twin, machine):
        machine.controller.post(ask.Energise())
        until(machine.controller, lambda scene: scene.moving)
    monkeypatch.setattr("hanoi_robot.cli.calibrate.person_present", lambda: True)
    monkeypatch.setattr("hanoi_robot.cli.dialogue.person_present", lambda: True)
    monkeypatch.setattr("sys.stdin", io.StringIO("n\n"))
    with standing_in_for_hardware(twin):
        result = cli("calibrate", "--rig", "so101", "--backend", "feetech", "--port", PORT)
    assert "Are you supporting the arm" in result.err
