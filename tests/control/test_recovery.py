"""The steps back to a running arm, and whether "the servos are off" is ever said too soon."""

from contextlib import suppress
from dataclasses import replace
from tempfile import TemporaryDirectory
from unittest.mock import patch

import pytest
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, rule, run_state_machine_as_test

from hanoi_robot.backends.choice import choose_arm
from hanoi_robot.control.assembly import assemble
from hanoi_robot.control.recovery import steps
from hanoi_robot.drivers.serial.driver import SerialDriver
from hanoi_robot.errors import Fault, FaultCode
from hanoi_robot.exhibit.documents import Action
from hanoi_robot.planner import Move
from hanoi_robot.web.errors import ApiError
from testbed.exhibit.hall import Hall
from testbed.firmware.bench import Bench
from testbed.firmware.jobs import wired
from testbed.stand_ins import energised, sharing_plans

STOPPED, RESET = Fault(FaultCode.STOPPED, ""), Fault(FaultCode.BOARD_RESET, "")
MID_MOVE = {"parked": False, "powered": True, "in_doubt": Move(1, "A", "B")}


@pytest.mark.parametrize(
    ("belief", "scene", "checks", "expected"),
    [
        ({}, {}, {}, ""),
        ({"powered": True}, {}, {}, ""),
        ({"powered": True}, {}, {"check_disks": True}, "release disks"),
        (MID_MOVE, {}, {}, "release rest disks"),
        (MID_MOVE, {"fault": STOPPED}, {}, "release clear rest disks"),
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


class BoardHall(Hall):
    """The board, its cable and its clock outlive the program."""

    bench = None

    def assemble(self):
        self.bench = bench = self.bench or Bench(self.rig, self.twin)
        self.clock = bench.clock
        self.driver = SerialDriver(self.rig, self.clock, "bench", open_port=bench.cable.open)
        return assemble(choose_arm(self.rig, "serial"), clock=self.clock, driver=self.driver)

    def crash(self):
        """As after kill -9: the board hears no last word."""
        with patch.object(self.bench.cable, "cut", True):
            self.restart()


WAITS = st.sampled_from([1, 2, 5, 30, 90])


class StaffAndMishaps(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = TemporaryDirectory()
        self.state_dir = patch.dict("os.environ", HANOI_ROBOT_STATE_DIR=self.folder.name)
        self.state_dir.start()
        self.hall = BoardHall(rig=wired(), speed=1, auto_start=True)
        self.hall.recover()

    def wait(self, ticks):
        hall = self.hall
        for _ in range(ticks):
            hall.show.tick()
            said_off = not hall.state.energised or {"rest", "disks"} & set(hall.staff.actions)
            told_to_touch = hall.staff.needs[:1] == ["rest"]
            pulses = len(hall.bench.pulses)
            hall.clock.sleep(0.02)
            if said_off or told_to_touch:
                assert len(hall.bench.pulses) == pulses, hall.staff_status

    @rule(action=st.sampled_from(Action), ticks=WAITS)
    def press_anything(self, action, ticks):
        staff = self.hall.staff
        with suppress(ApiError):
            staff.set_disks(self.hall.table()) if action == "disks" else getattr(staff, action)()
        self.wait(ticks)

    @rule(count=st.integers(1, 5), ticks=WAITS)
    def follow_the_page(self, count, ticks):
        for _ in range(count):
            for action in self.hall.staff.needs[:1]:
                self.press_anything(action, 2)
        self.wait(ticks)

    @rule(ticks=WAITS, resets_on_open=st.booleans())
    def crash(self, ticks, resets_on_open):
        self.hall.bench.cable.resets_on_open = resets_on_open
        self.hall.crash()
        self.wait(ticks)

    @rule(closed=st.booleans(), ticks=WAITS)
    def move_the_door(self, closed, ticks):
        self.hall.bench.set_stop_switch(closed=closed)
        self.wait(ticks)

    @rule(action=st.sampled_from(["release", "park", "start"]), ticks=WAITS)
    def press_with_the_cable_cut(self, action, ticks):
        with patch.multiple(self.hall.bench.cable, cut=True, resets_on_open=False):
            self.press_anything(Action(action), ticks)

    def teardown(self):
        """Whatever went before, the page leads back to a running show."""
        with self.folder, self.hall as hall:
            hall.bench.set_stop_switch(closed=True)
            self.press_anything(Action.STOP, 10)
            for _ in range(3):
                self.follow_the_page(6, 30)
            assert (hall.state.status, hall.scene.energised) == ("open", True), hall.staff_status
        self.state_dir.stop()


def test_whenever_the_servos_are_said_to_be_off_the_pins_show_no_pulse(need):
    need("g++", "g++")
    limits = settings(max_examples=15, stateful_step_count=20, phases=[Phase.generate])
    with sharing_plans():
        run_state_machine_as_test(StaffAndMishaps, settings=limits)
