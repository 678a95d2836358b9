"""The staff's view of the camera, and the supervised mode."""

import pytest
from playwright.sync_api import expect

from hanoi_robot.planner import Arrangement
from testbed.exhibit.fingers import click, enter, expected, press, sees, sign_in
from testbed.exhibit.live import PIN
from tests.exhibit.browser.test_screens import AUDIT

SPREAD = Arrangement.from_dict({"A": [], "B": [2], "C": [1]})


@pytest.fixture
def exhibit_options():
    return {"disks": 2, "camera": "sim", "settings": {"supervised": True}}


def audit(page, name):
    assert not page.evaluate(AUDIT), name


def test_staff_alone_see_what_the_camera_sees(exhibit, visit):
    page = visit()
    twin = exhibit.twin
    client = exhibit.client

    def drop_between_pegs(scene):
        if scene.held and abs(scene.disks[0].y_mm - scene.disks[1].y_mm) > 45:
            twin.fumble()

    exhibit.runner.show.machine.controller.on_scene.append(drop_between_pegs)
    exhibit.wind(until=lambda show: show.arm.scene.fault)
    sees(page, "The robot needs a helping hand")
    exhibit.pace = 2
    sign_in(page)
    press(page, "Look")
    sees(page, "The camera cannot tell")
    expect(page.locator(".view img")).to_be_visible()
    audit(page, "look")
    press(page, "Camera")
    page.get_by_role("group", name="Pictures of faults").get_by_role("button").click()
    expect(page.locator("img.kept")).to_be_visible()
    audit(page, "camera")
    exhibit.runner.submit(lambda: twin.arrange(SPREAD)).result()
    sees(page, "The camera sees every disk")  # Though the arm is off.
    press(page, "Arm", "Look")
    sees(page, "the arm will move")
    assert (exhibit.state()["arrangement"], exhibit.state()["energised"]) == (
        SPREAD.to_dict(),
        False,
    )
    expected(page, "409")

    token = client.post("/staff/session", json={"pin": PIN}).json()["token"]
    key = {"Authorization": f"Bearer {token}"}
    (name,) = client.get("/staff/camera", headers=key).json()["pictures"]
    for path in "/staff/camera/view", f"/staff/camera/pictures/{name}":
        assert client.get(path).status_code == 401
        reply = client.get(path, headers=key)
        assert (reply.content[:2], reply.headers["Cache-Control"]) == (b"\xff\xd8", "no-store")
    assert client.get("/staff/camera/pictures/robot.log", headers=key).status_code == 404
    assert name not in "".join(exhibit.runner.latest)


def test_a_visitor_stacks_the_disks(exhibit, visit):
    page = visit()
    twin = exhibit.twin
    twin.hand = True
    exhibit.pace = 2
    sees(page, "Please stand clear", "#caption")
    audit(page, "wait")
    enter(page, "Stack it yourself")
    go = page.get_by_role("button", name="Go", exact=True)
    expect(go).to_be_enabled()
    sees(page, "step back, shut the guard and press Go")
    audit(page, "stacking")
    click(go)
    sees(page, "Please stand clear. To try again, shut the guard and press Go.")
    audit(page, "problem")
    exhibit.runner.submit(lambda: twin.arrange(SPREAD)).result()
    twin.hand = False
    expect(go).to_be_enabled()
    exhibit.pace = 0
    click(go)
    exhibit.wait_for(lambda state: state["turn"]["phase"] != "stacking")
    exhibit.wind(until=lambda show: show.turn.phase == "countdown")
    sees(page, "the arm is about to move")
    assert not exhibit.state()["energised"]
    audit(page, "countdown")
    exhibit.wind(until=lambda show: show.turn.result)
    sees(page, "Solved!")
    audit(page, "done")
    assert [2, 1] in exhibit.world().stacks.values()
