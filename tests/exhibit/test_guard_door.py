"""A guard door that is opened while the servos rest."""

from hanoi_robot.planner import Arrangement
from testbed.exhibit.hall import Hall


def rest(hall):
    hall.tire_after(0.5)
    hall.until(lambda: hall.show.rest_timer.due and hall.show.arm.is_off)
    hall.run(0.1)


def open_and_shut(hall):
    hall.twin.door_open = True
    hall.run(0.1)
    hall.twin.door_open = False
    hall.tire_after(900)  # Which ends the rest.


def test_without_a_camera_staff_must_check_the_disks_even_after_a_restart():
    with Hall(rest_min=1) as hall:
        rest(hall)
        open_and_shut(hall)
        hall.run(0.5)
        assert hall.show.wait_reason == "door"
        assert hall.staff.needs == ["disks", "start"]
        hall.restart()
        hall.run(0.2)
        assert hall.show.arm.is_off
        assert hall.recover() == ["disks", "start"]
        hall.until(lambda: hall.scene.held, within_s=10)


def test_staff_may_confirm_the_disks_before_they_shut_the_door():
    with Hall() as hall:
        hall.staff.park()
        hall.twin.door_open = True
        hall.run(0.1)
        hall.staff.set_disks(hall.table())
        hall.run(0.1)
        assert hall.staff.needs == ["start"]


def test_a_camera_reads_the_disks_before_the_arm_wakes():
    with Hall(camera="sim", rest_min=1) as hall:
        rest(hall)
        open_and_shut(hall)
        assert not hall.scene.belief.known
        hall.twin.arrange(moved := Arrangement.parse("B:2 C:1"))
        hall.until(lambda: hall.scene.energised, within_s=10)
        assert hall.scene.belief.known
        assert hall.scene.arrangement == moved
