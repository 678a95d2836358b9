"""A magnet and a cup are told a `Power`, which sets their outputs and shows in a trace."""

from itertools import groupby

import numpy as np
import pytest

from hanoi_robot.motion import Choreographer
from hanoi_robot.rig.tools import Power
from hanoi_robot.view.trace import trace_for
from testbed.dry_run import solve_frames, tower
from testbed.rigs import shipped, suction


@pytest.mark.parametrize(
    ("make_rig", "targets", "released"),
    [
        (lambda: shipped("crane"), {"gripper": [0, 1, 0]}, Power.OFF),
        (suction, {"gripper": [0, 1, 0], "valve": [0, 0, 1]}, Power.VENTING),
    ],
    ids=["magnet", "cup"],
)
def test_each_output_is_on_at_one_setting_and_the_gap_stays_0(make_rig, targets, released):
    rig = make_rig()
    asked = rig.gripper.targets_deg(np.zeros(3), [Power.OFF, Power.ON, Power.VENTING])
    assert {name: column.tolist() for name, column in asked.items()} == targets
    assert rig.grasp(1) == ((0, Power.OFF), (0, Power.ON), (0, released), 0)


def test_a_cups_trace_goes_through_off_on_and_venting_as_in_earlier_releases():
    rig = suction()
    trace = trace_for(rig)
    assert trace.header() == (
        "t_s,base_deg,shoulder_deg,elbow_deg,wrist_deg,grip_mm,"
        "base_us,shoulder_us,elbow_us,gripper_us,valve_us\n"
    )
    frames = solve_frames(Choreographer(rig), tower(rig, 2))
    rows = [trace.line(frame).strip().split(",") for frame in frames]
    states = [(row[5], *row[-2:]) for row in rows]
    off = ("0.000", "1000", "1000")
    on = ("1.000", "2000", "1000")
    venting = ("2.000", "1000", "2000")
    assert [(state, len(list(run))) for state, run in groupby(states)] == [
        *[(off, 68), (on, 76), (venting, 61)],
        *[(off, 13), (on, 90), (venting, 61)],
        *[(off, 13), (on, 76), (venting, 97)],
        (off, 24),
    ]
