"""What every backend must say of itself, and the texts that calibration files hold."""

from typing import get_args

import pytest

from hanoi_robot.backends import BACKENDS, REAL_BACKENDS
from hanoi_robot.backends.choice import choose_arm
from hanoi_robot.errors import InputError
from hanoi_robot.rig.model import BackendName
from hanoi_robot.rig.wiring import Wiring
from hanoi_robot.workshop.doctor import EXAMINATIONS
from testbed.rigs import shipped

RIG = shipped("braccio")
REAL = [backend.name for backend in REAL_BACKENDS]


def test_every_table_has_every_backend():
    assert list(BACKENDS) == list(get_args(BackendName))
    assert set(EXAMINATIONS) == set(BACKENDS)
    assert list(Wiring.model_fields) == REAL


@pytest.mark.parametrize("name", REAL)
def test_a_real_backend_wires_every_servo_and_keeps_the_real_arms_state(name, state_dir):
    rig = shipped("so101") if name == "feetech" else RIG
    assert set(getattr(rig.wiring, name).wired_servos) == set(rig.servos)
    assert choose_arm(rig, name.upper()).folder == state_dir / rig.name / "real"


def test_a_rig_is_sent_only_to_a_backend_that_drives_all_its_servos():
    so101 = shipped("so101")
    with pytest.raises(InputError, match="Use --backend feetech, or another"):
        choose_arm(so101, "serial")
    mixed = so101.but(servos=so101.servos | {"gripper": RIG.servos["gripper"]})
    with pytest.raises(InputError, match="Use servos of one kind, or another"):
        choose_arm(mixed, "feetech")


def test_pulse_sources_are_as_stored():
    assert {name: backend.pulse_source(RIG) for name, backend in BACKENDS.items()} == {
        "sim": None,
        "physics": None,
        "serial": "serial",
        "gpio": "gpio",
        "pwm": "pwm",
        "pca9685": "pca9685 0x40 on bus 1 at 25 MHz",
        "feetech": "feetech",
    }
