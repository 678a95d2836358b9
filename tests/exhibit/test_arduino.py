"""The show on the real firmware, in lock-step."""

import pytest

from hanoi_robot.backends.choice import choose_arm
from hanoi_robot.control.assembly import assemble
from testbed.exhibit.hall import Hall
from testbed.firmware.bench import Bench
from testbed.firmware.jobs import wired


class ArduinoHall(Hall):
    def assemble(self):
        self.bench = Bench(self.rig, self.twin)
        self.clock = self.bench.clock
        return assemble(choose_arm(self.rig, "serial"), clock=self.clock, driver=self.bench.driver)


@pytest.fixture
def hall(need):
    need("g++", "g++")
    with ArduinoHall(rig=wired(soft_start=True), speed=1, rest_min=0.05) as hall:
        hall.recover()
        yield hall


def solves_again(hall):
    solves = hall.show.statistics.today.solves
    hall.until(lambda: hall.show.statistics.today.solves > solves, within_s=30)
    assert hall.twin.world().stacks == hall.scene.arrangement.to_dict()


def test_a_rest_ends_the_pulses_and_the_show_wakes_the_board_again(hall):
    hall.tire_after(9)
    hall.until(lambda: hall.show.rest_timer.due and not hall.scene.energised)
    hall.run(1)
    assert hall.bench.pulses_us is None
    hall.tire_after(900)
    solves_again(hall)
    assert hall.show.statistics.today.faults == 0


def test_staff_recover_from_the_door_a_reset_and_a_pulled_cable(hall):
    bench = hall.bench
    for code, mishap in (
        ("stop_switch", lambda: bench.set_stop_switch(closed=False)),
        ("board_reset", bench.board.reset),
        ("cable_unplugged", bench.cable.unplug),
    ):
        hall.until(lambda: hall.scene.moving and not hall.scene.held)
        mishap()
        hall.until(lambda: hall.show.arm.scene.fault, within_s=5)
        assert hall.staff_status.fault.code == code
        bench.set_stop_switch(closed=True)
        hall.run(0.1)
        assert hall.recover()[-1] == "start"
        solves_again(hall)


def test_a_door_that_is_open_at_the_end_of_a_rest_keeps_the_arm_off(hall):
    hall.tire_after(7)
    hall.until(lambda: hall.show.rest_timer.due and hall.show.arm.is_off)
    hall.run(0.5)
    hall.bench.set_stop_switch(closed=False)
    hall.run(4)
    assert hall.show.wait_reason == "door"
    assert hall.bench.pulses_us is None
