"""Random crashes, cut cables and presses on the staff's page, against the firmware.

    python -m benchmarks.staff_recovery [EXAMPLES]

Whenever the page says that the servos are off, the board's pins must show no pulse.
"""

import sys
from contextlib import suppress
from tempfile import TemporaryDirectory
from unittest.mock import patch

from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, rule

from benchmarks.random_requests import try_examples
from hanoi_robot.backends.choice import choose_arm
from hanoi_robot.control.assembly import assemble
from hanoi_robot.drivers.serial.driver import SerialDriver
from hanoi_robot.exhibit.schemas import StaffAction
from hanoi_robot.web.errors import ApiError
from testbed.exhibit.hall import Hall
from testbed.firmware.bench import Bench
from testbed.firmware.jobs import wired
from testbed.stand_ins import sharing_plans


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

    @rule(action=st.sampled_from(StaffAction), ticks=WAITS)
    def press_anything(self, action, ticks):
        staff = self.hall.staff
        with suppress(ApiError):
            if action == "disks":
                table = self.hall.table()
                staff.set_disks(table)
                self.hall.twin.arrange(table)  # A disk that was in the jaws really goes on a peg.
            else:
                getattr(staff, action)()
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
            self.press_anything(StaffAction(action), ticks)

    def teardown(self):
        """Whatever went before, the page leads back to a running show."""
        with self.folder, self.hall as hall:
            hall.bench.set_stop_switch(closed=True)
            self.press_anything(StaffAction.STOP, 10)
            for _ in range(3):
                self.follow_the_page(6, 30)
            assert (hall.state.status, hall.scene.energised) == ("open", True), hall.staff_status
        self.state_dir.stop()


if __name__ == "__main__":
    count = int(sys.argv[1]) if len(sys.argv) > 1 else 100
    with sharing_plans():
        try_examples(StaffAndMishaps, count)
    print(f"In all {count} sequences, the servos were off whenever the page said so.")
