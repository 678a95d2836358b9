"""The seeded errors of an arm that is out of its box."""

import numpy as np
import pytest

from hanoi_robot.simulator.arm_errors import with_uncalibrated_errors
from testbed.rigs import shipped

RIG = shipped("braccio")


def test_an_unboxed_arm_is_seeded_and_spans_the_stated_errors():
    arms = [with_uncalibrated_errors(RIG, seed) for seed in range(200)]
    assert arms[0] == with_uncalibrated_errors(RIG, 0) != arms[1]
    nominal, servos = RIG.servos["elbow"], [arm.servos["elbow"] for arm in arms]
    spreads = {
        2.0: [abs(s.centre_us - nominal.centre_us) / nominal.us_per_deg for s in servos],
        0.03: [abs(s.us_per_deg / nominal.us_per_deg - 1) for s in servos],
        1.0: [s.play_deg for s in servos],
        0.25: [abs(s.sag_deg_per_nm / nominal.sag_deg_per_nm - 1) for s in servos],
    }
    for most, errors in spreads.items():
        assert 0.95 * most < max(errors) <= most
    assert 1.9 < max(np.hypot(a.pegs.at["B"].x_mm - 360, a.pegs.at["B"].y_mm) for a in arms) <= 2


def test_a_seed_gives_the_arm_that_it_gave_in_the_first_release():
    arm = with_uncalibrated_errors(RIG, 1)
    elbow = arm.servos["elbow"]
    figures = elbow.centre_us, elbow.us_per_deg, elbow.play_deg, elbow.sag_deg_per_nm, elbow.lag_s
    first = (1485.847, 10.26841, 0.76228008, 2.8690226, 0.034044276, 344.98738, 99.084519)
    assert (*figures, *arm.pegs.at["C"].xy_mm) == pytest.approx(first)
    assert not any(servo.nonlinearity_deg for servo in arm.servos.values())
