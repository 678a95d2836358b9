"""The steps back to a running arm, and whether "the servos are off" is ever said too soon."""

from dataclasses import replace

import pytest

from benchmarks.random_requests import try_examples
from benchmarks.staff_recovery import StaffAndMishaps
from hanoi_robot.control.recovery import steps
from hanoi_robot.errors import Fault, FaultCode
from hanoi_robot.planner import Move
from testbed.stand_ins import energised

STOPPED, RESET = Fault(FaultCode.STOPPED, ""), Fault(FaultCode.BOARD_RESET, "")
MID_MOVE = {"parked": False, "powered": True, "in_doubt": Move(1, "A", "B")}


@pytest.mark.parametrize(
    ("belief", "scene", "checks", "expected"),
    [
        ({}, {}, {}, ""),
        ({"powered": True}, {}, {}, ""),
        ({"powered": True}, {}, {"check_disks": True}, "release disks"),
        (MID_MOVE, {}, {}, "release rest disks"),
        ({}, {}, {"check_drift": True}, "check_drift"),
        (MID_MOVE, {"fault": RESET}, {"check_drift": True}, "release rest disks clear check_drift"),
        (MID_MOVE, {"fault": STOPPED}, {}, "release rest clear disks"),
        (MID_MOVE | {"powered": False}, {}, {}, "rest disks"),
        (MID_MOVE, {"energised": True, "fault": STOPPED}, {}, "clear"),
        (
            MID_MOVE,
            {"energised": True, "fault": STOPPED},
            {"check_disks": True},
            "clear park disks",
        ),
        (MID_MOVE, {"energised": True, "fault": RESET}, {}, "release rest disks clear"),
        (MID_MOVE, {"energised": True, "no_way_home": True}, {}, "release rest disks"),
        (MID_MOVE, {"energised": True}, {"may_park": False}, "release rest disks"),
    ],
)
def test_the_steps(belief, scene, checks, expected):
    with energised() as (controller, _):
        limp = replace(controller.scene.belief, powered=False)
        seen = replace(controller.scene, energised=False, belief=replace(limp, **belief))
    seen = replace(seen, can_start=seen.belief.parked, **scene)
    assert " ".join(steps(seen, **checks)) == expected


def test_whenever_the_servos_are_said_to_be_off_the_pins_show_no_pulse(need):
    need("g++", "g++")
    try_examples(StaffAndMishaps, 5)
