"""`--true-drift`: reading it, and what it does to a simulated arm."""

import pytest

from hanoi_robot.backends.choice import choose_arm
from hanoi_robot.errors import InputError
from hanoi_robot.rig.drift import Drift, read_drift
from testbed.rigs import shipped

BRACCIO = shipped("braccio")


@pytest.mark.parametrize(
    "spec", ["base=1.5,elbow=-1,sag=30", " Base = +1.5° , ELBOW=-1.0, sag=30% ,"]
)
def test_a_spec_gives_degrees_for_zeros_and_one_percent_for_every_sag(spec):
    assert read_drift(spec, BRACCIO) == Drift(
        zeros_deg={"base": 1.5, "elbow": -1.0},
        sags_percent=dict.fromkeys(("base", "shoulder", "elbow", "wrist"), 30.0),
    )


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        ("", "where NAME=NUMBER belongs"),
        ("base=1,5", "'5' where NAME=NUMBER belongs"),
        ("lift=1", "'lift', which is no joint"),
        ("gripper=1", "'gripper', which is no joint"),
        ("base=1,base=2", "base twice"),
        ("base=nan", "no number from -45 to 45"),
        ("base=1%", "no number"),
        ("base=46", "no number from -45 to 45"),
        ("sag=-100", "no number from -90 to 500"),
    ],
)
def test_a_wrong_spec_is_refused_with_its_cause_and_an_example(spec, cause):
    with pytest.raises(InputError, match=f"{cause}.*like base=1.5,shoulder=-1,sag=30"):
        read_drift(spec, BRACCIO)


@pytest.mark.parametrize("name", ["braccio", "eezybotarm", "so101"])
def test_a_slipped_joint_stands_further_round_under_the_same_command(name):
    rig = shipped(name)
    before = rig.servos["base"]
    after = read_drift("base=2,sag=50", rig).apply(rig).servos["base"]
    assert after.encoding.angle_deg(before.encoding.command(10.0)) == pytest.approx(12.0)
    assert after.sag_deg_per_nm == pytest.approx(1.5 * before.sag_deg_per_nm)


def test_a_drifted_arm_is_the_same_arm_and_only_a_simulator_can_be_one():
    assert choose_arm("braccio", true_drift="base=1").folder == choose_arm("braccio").folder
    with pytest.raises(InputError, match="--true-drift is for simulators"):
        choose_arm("braccio", "serial", true_drift="base=1")
