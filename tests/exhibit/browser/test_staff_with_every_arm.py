"""What staff read is so, and their edits are kept, however the arm senses its disks."""

from datetime import timedelta

from playwright.sync_api import expect

from testbed.exhibit.fingers import (
    button,
    expected,
    hide_picture,
    hold_the_arm,
    press,
    sees,
    sign_in,
)
from tests.exhibit.browser.arms import with_arms
from tests.exhibit.clients import refusal, staff


@with_arms(disks=2, settings={"hours": "clock"})
def test_a_stopped_arm_is_not_asleep_at_closing_and_is_said_to_be_off_once_it_is(
    exhibit, visit, mocker
):
    page = visit()
    exhibit.wind(until=lambda show: show.arm.scene.held)
    exhibit.do(exhibit.runner.staff.stop)
    exhibit.do(exhibit.runner.staff.clear)
    exhibit.calendar.start += timedelta(hours=8)
    exhibit.wind(1)
    sees(page, "Please do not reach in")
    health = exhibit.client.get("/health")
    assert (health.status_code, health.json()["cause"]) == (503, "fault")
    assert exhibit.world().held

    end = mocker.patch.object(exhibit.twin, "end", side_effect=OSError("the bus has gone"))
    sign_in(page)
    hold_the_arm(page)
    press(page, "Switch the servos off")
    sees(page, "may still be on", ".condition")
    mocker.stop(end)
    hold_the_arm(page)
    press(page, "Switch the servos off")
    sees(page, "lay the hand on its resting place")
    sees(page, "The servos are off", ".condition")
    expect(page.locator("#panel")).not_to_contain_text("may still")
    assert exhibit.runner.statistics.today.faults == 2
    expected(page, "409")


@with_arms(disks=2)
def test_a_fault_in_a_run_is_not_called_a_power_cut(exhibit, visit, cli, exhibit_options):
    exhibit.stop()
    rig = exhibit_options.get("rig", "braccio")
    run = cli("run", "--rig", rig, "--disks", 2, "--fast", "--true-drift", "shoulder=-9")
    assert "collision" in run.err
    exhibit.start()
    page = visit()
    sign_in(page)
    sees(page, "A fault stopped the show")
    assert exhibit.client.get("/health").json()["cause"] == "fault"


@with_arms(disks=5)
def test_edits_outlive_idling_and_a_reload_and_nobody_starts_on_unconfirmed_disks(exhibit, visit):
    page = visit(second=True)
    exhibit.do(exhibit.runner.staff.park)
    exhibit.wind(until=lambda show: show.arm.is_off)
    sign_in(page)
    press(page, "Settings")
    page.get_by_label("Title").fill("Hall 3")
    press(page, "Disks")
    if exhibit.runner.show.arm.sees_disks:
        press(page, "Enter them instead")
    press(page, "One disk fewer", "One disk fewer")
    expect(page.locator(".board .disk")).to_have_count(3)
    page.clock.fast_forward("03:01")
    sees(page, "waiting for a member of staff")
    elsewhere = exhibit.client.post("/staff/start", headers=staff(exhibit))
    assert refusal(elsewhere) == (409, "not_now")

    page.reload()
    hide_picture(page)
    sign_in(page)
    sees(page, "are not confirmed")
    sees(page, "are not saved yet")
    expect(button(page, "Start the show")).to_have_count(0)
    paint = exhibit.client.get("/rig").json()["disk_colours"][1]
    assert paint["paint"] == list(exhibit.runner.show.machine.disk_colours[1])
    disk = page.locator(".board .disk").nth(1)
    expect(disk).to_have_css("background-color", "rgb({}, {}, {})".format(*paint["paint"]))
    expect(disk).to_have_css("color", "rgb({}, {}, {})".format(*paint["ink"]))
    press(page, "The table looks like this", "Start the show", "Settings")
    expect(page.get_by_label("Title")).to_have_value("Hall 3")
    exhibit.wind(until=lambda show: show.arm.queue)
    assert len(exhibit.world().disks) == exhibit.runner.show.arm.job.goal.disks == 3
    expected(page, "401")  # The page may ask for its status just as idling signs it out.
