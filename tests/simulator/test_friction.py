"""Friction, delay and scatter in both simulators, and the benchmark that plays real logs."""

import json

import numpy as np
import pytest

from benchmarks import servo_logs
from hanoi_robot.errors import FaultCode
from hanoi_robot.rig.calibration.earlier_rigs import before_friction
from hanoi_robot.rig.kinematics import driven_deg, pose_at
from hanoi_robot.rig.mechanics import torques_nm
from hanoi_robot.rig.pose import Spot
from hanoi_robot.simulator.arm_errors import with_uncalibrated_errors
from testbed.dry_run import tower
from testbed.rigs import shipped
from tests.simulator.helpers import both

SO101 = shipped("so101")
ALOFT = pose_at(SO101, Spot(-60, 300, 200), 40)


def with_servo(name, **changes):
    return SO101.but(servos=SO101.servos | {name: SO101.servos[name].but(**changes)})


def follow(kind, rig, joint, offsets_deg):
    """Ask one joint for these offsets from `ALOFT`, a frame each. Return its angle after each."""
    world = kind(rig, tower(rig))
    world.overlook(frozenset(FaultCode))
    world.place_arm(ALOFT)
    place = list(rig.servos).index(joint)
    commands = list(world.measure().positions)
    start = commands[place]
    world.start(tuple(commands))
    angles_deg = []
    for offset_deg in offsets_deg:
        commands[place] = round(start + offset_deg * rig.servos[joint].encoding.per_deg)
        world.write(tuple(commands))
        angles_deg.append(driven_deg(rig, world.world().pose)[rig.arm.joint_names.index(joint)])
    return np.array(angles_deg)


def band_deg(kind, rig, joint):
    """Return how much higher a joint stops when it comes from above than from below."""
    away = np.concatenate([np.linspace(0, 10, 30), np.linspace(10, 0, 90), np.zeros(20)])
    return follow(kind, rig, joint, away)[-1] - follow(kind, rig, joint, -away)[-1]


@both
@pytest.mark.parametrize("joint", SO101.arm.joint_names)
def test_a_joint_sticks_in_a_band_that_grows_with_its_load(kind, joint):
    servo = SO101.servos[joint]
    load_nm = torques_nm(SO101, np.array([ALOFT]), np.zeros(1)).get(joint, [0.0])[0]
    friction_nm = servo.friction_nm + servo.friction_share * load_nm
    found_deg = band_deg(kind, SO101, joint)
    assert found_deg == pytest.approx(2 * friction_nm * servo.sag_deg_per_nm, rel=0.15)


@both
def test_without_friction_it_stops_in_one_place(kind):
    rig = with_servo("elbow", friction_nm=0.0, friction_share=0.0)
    assert abs(band_deg(kind, rig, "elbow")) < 0.2


@both
def test_nothing_moves_during_a_delay(kind):
    step = [0] * 10 + [4] * 12
    prompt = follow(kind, with_servo("base", delay_s=0.0), "base", step)
    late = follow(kind, with_servo("base", delay_s=0.06), "base", step)
    assert prompt[11] - prompt[9] > 0.3
    assert late[12] == pytest.approx(late[9], abs=0.02)
    assert late[13:] == pytest.approx(prompt[10:-3], abs=0.1)


@both
def test_scatter_is_bounded_and_seeded_and_differs_from_stop_to_stop(kind):
    there_and_back = [*np.linspace(6, 0, 20), *[0] * 15, *np.linspace(0, 6, 20), *[6] * 15] * 4

    def stops_deg(**changes):
        return follow(kind, with_servo("base", **changes), "base", there_and_back)[104::70]

    scattered_deg = stops_deg(scatter_deg=0.5)
    errors_deg = scattered_deg - stops_deg()
    assert np.abs(errors_deg).max() < 0.55
    assert np.ptp(errors_deg) > 0.1
    assert stops_deg(scatter_deg=0.5) == pytest.approx(scattered_deg)


def test_a_seed_varies_friction_by_half_and_leaves_its_other_errors_alone():
    shares = [
        with_uncalibrated_errors(SO101, seed).servos["elbow"].friction_share / 1.2
        for seed in range(200)
    ]
    assert (min(shares), max(shares)) == pytest.approx((0.5, 1.5), abs=0.02)
    braccio = shipped("braccio")
    assert with_uncalibrated_errors(before_friction(braccio), 3) == before_friction(
        with_uncalibrated_errors(braccio, 3)
    )


def test_the_twin_follows_a_trace_of_physics_as_it_does_a_real_log(cli, tmp_path, capsys):
    flags = "--rig", "so101", "--backend", "physics", "--disks", 1, "--fast"
    assert cli("run", *flags, "--trace", tmp_path / "run.csv").status == 0
    servo_logs.main([str(tmp_path), "--json"])
    rms_deg = json.loads(capsys.readouterr().out)["rms_deg"]
    assert list(rms_deg) == ["base", "shoulder", "elbow", "wrist"]
    assert 0 < max(rms_deg.values()) < 0.7
    errors_deg = servo_logs.errors_deg(
        before_friction(SO101), servo_logs.read_log(tmp_path / "run.csv")
    )
    assert servo_logs.rms_deg(errors_deg)["elbow"] > 1.5


@pytest.mark.parametrize(
    ("text", "complaint"), [(None, "no *.csv"), ("t_s\n0\n1\n", "column base_command_deg")]
)
def test_a_folder_without_logs_is_explained(tmp_path, capsys, text, complaint):
    if text:
        (tmp_path / "log.csv").write_text(text)
    with pytest.raises(SystemExit):
        servo_logs.main([str(tmp_path)])
    assert complaint in capsys.readouterr().err
