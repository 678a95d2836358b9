"""The twin's servos: sag, play, lag and top speed, and the frames that it skips."""

import numpy as np
import pytest

from hanoi_robot.drivers.pulses import PulseMap
from hanoi_robot.motion import Choreographer
from hanoi_robot.motion.commands import Travel
from hanoi_robot.rig.kinematics import forward
from hanoi_robot.rig.pose import Spot
from hanoi_robot.rig.tools import ToolState
from hanoi_robot.simulator.twin import Twin
from hanoi_robot.simulator.twin.servos import Joints
from testbed.dry_run import tower
from testbed.rigs import frictionless, shipped
from tests.simulator.helpers import play, with_servo

RIG = shipped("braccio")


def settled_error_mm(believed, truth):
    motion, spot = Choreographer(believed, 0.1), Spot(8, 360, 150)
    frames = motion.travel(motion.rest, tower(RIG), Travel("there", spot, ToolState(50.0))).frames
    world = play(Twin(truth, tower(RIG)), believed, frames + frames[-1:] * 30)
    return forward(RIG, world.pose)[-1] - forward(RIG, frames[-1].pose)[-1]


def test_sag_and_play_are_real_and_are_corrected():
    rig = frictionless("braccio")
    assert np.abs(settled_error_mm(rig, rig)).max() < 0.6
    stiff = rig.but(servos={n: s.but(sag_deg_per_nm=1e-9) for n, s in rig.servos.items()})
    assert -25 < settled_error_mm(stiff, rig)[2] < -15
    loose = with_servo(rig, "base", play_deg=2.0)
    assert settled_error_mm(with_servo(rig, "base", play_deg=0.0), loose)[1] < -5
    assert np.abs(settled_error_mm(loose, loose)).max() < 0.6


def test_a_servo_lags_and_is_only_so_fast():
    rig = with_servo(frictionless("braccio"), "base", play_deg=0.0)
    motion = Choreographer(rig)
    base_us, *others = PulseMap(rig).point(motion.frame(motion.rest)).pulses_us

    def turned_deg(steps_us, rig=rig):
        twin, angles = Twin(rig, tower(rig)), []
        for step_us in steps_us:
            twin.write((base_us - step_us, *others))
            angles.append(rig.rest.angle_deg - twin.world().pose.base_deg)
        return np.array(angles)

    # Behind a steady ramp by its lag, less the half frame by which each pulse comes early.
    behind_deg = 300 / 10.31 - turned_deg(range(10, 301, 10))[-1]
    assert behind_deg == pytest.approx(10 / 10.31 * (0.035 - 0.01) / 0.02, abs=0.06)
    slow = with_servo(rig, "base", speed_deg_s=60.0)
    assert np.diff(turned_deg([400] * 20, slow)).max() == pytest.approx(60 * 0.02)
    assert 1.03 < turned_deg([41] * 30).max() / (41 / 10.31) < 1.3  # The arm's inertia.


def test_a_settled_arm_is_not_simulated_until_something_changes(mocker):
    motion = Choreographer(RIG)
    still = [motion.frame(motion.rest)] * 100
    twin = Twin(RIG, tower(RIG))
    settled = play(twin, RIG, still).pose
    step = mocker.spy(Joints, "step")
    assert play(twin, RIG, still).pose == settled
    assert step.call_count == 0
    with twin.supported():
        assert play(twin, RIG, still).pose != settled


def test_skipping_frames_changes_no_pose():
    """While a slow shaft crosses its play, the pose stays the same but the arm has not settled."""
    loose = with_servo(RIG, "base", play_deg=10.0, speed_deg_s=30.0)

    def poses(*, skipping):
        """Return the pose after each frame of a stand, a turn of the base, and a stand."""
        motion = Choreographer(RIG)
        base_us, *others = PulseMap(RIG).point(motion.frame(motion.rest)).pulses_us
        twin = Twin(loose, tower(RIG))
        found = []
        for turn_us in [0] * 80 + [-100] * 80:
            if not skipping:
                twin._arm._last_inputs = None
            twin.write((base_us + turn_us, *others))
            found.append(twin.world().pose)
        return found

    assert poses(skipping=True) == poses(skipping=False)
