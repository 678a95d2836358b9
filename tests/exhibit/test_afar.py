"""What a technician who is elsewhere meets: the routes, systemd, the log and `status`."""

import asyncio
import json
import os
import socket
import sys
import threading
from contextlib import ExitStack, suppress
from tempfile import TemporaryDirectory

import httpx
import pytest

from hanoi_robot.drivers.clock import ManualClock
from hanoi_robot.exhibit.api import watch_only
from hanoi_robot.exhibit.api.app import build_app
from hanoi_robot.exhibit.pin import StaffLogin, set_pin
from hanoi_robot.exhibit.runner import Runner
from hanoi_robot.exhibit.watchdog import Watchdog
from hanoi_robot.files import shipped
from hanoi_robot.web.errors import ApiError
from testbed.exhibit.hall import Hall
from testbed.exhibit.live import PIN, LiveExhibit
from tests.exhibit.mailbox import SECRET, Mailbox, soon
from tests.exhibit.test_api import events, refusal, staff
from tests.exhibit.test_command import posix, running, wait_for


@pytest.fixture
def box():
    with Mailbox() as box:
        yield box


@pytest.fixture
def exhibit():
    with LiveExhibit(pace=5, disks=2, patient=True) as exhibit:
        exhibit.client.headers.update(staff(exhibit))
        yield exhibit


@pytest.fixture
def systemd(monkeypatch):
    with TemporaryDirectory() as folder, socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as ours:
        ours.bind(path := f"{folder}/notify")
        ours.settimeout(30)
        monkeypatch.setenv("NOTIFY_SOCKET", path)
        yield ours


def test_a_fault_is_told_and_the_addresses_stay_secret(exhibit, box):
    client, folder = exhibit.client, exhibit.runner.show.machine.folder
    assert client.post("/staff/alerts/test").json() == {"alerts": "off", "heartbeat": "off"}
    assert client.patch("/staff/settings", json=box.settings).json()["alert_urls"]
    assert client.post("/staff/alerts/test").json() == {"alerts": "sent", "heartbeat": "sent"}
    health = client.get("/health")
    assert (health.status_code, health.json()) == (
        200,
        {"ok": True, "status": "open", "cause": None},
    )
    box.status = 500
    assert client.post("/staff/alerts/test").json() == {"alerts": "failed", "heartbeat": "failed"}
    exhibit.inject("collision")
    soon(lambda: "Staff are needed (collision)" in box.titles)
    health = client.get("/health")
    assert (health.status_code, health.json()["cause"]) == (503, "collision")
    figures = folder / "exhibit-figures.json"
    soon(lambda: figures.exists() and "collision" in figures.read_text())
    for path in "state", "health", "openapi.json", "staff/status", "staff/figures.csv":
        assert SECRET not in client.get(path).text
    exhibit.stop()
    (secret,) = (file for file in folder.glob("*.*") if SECRET.encode() in file.read_bytes())
    assert secret.name == "exhibit-settings.json"
    assert os.name != "posix" or secret.stat().st_mode & 0o077 == 0


def test_a_bad_address_is_refused_by_name_and_not_quoted(exhibit):
    good = "json://127.0.0.1:9"
    bad = {
        "alert_urls": [good, None, [7], [""], [good, f"nothing://{SECRET}"], [good] * 6],
        "heartbeat_url": [
            *(None, SECRET, f"file://localhost/{SECRET}", "http://", f"http://127.0.0.1:{SECRET}"),
            *("http://127.0.0.1/a b", "http://[", f"http://me:{SECRET}@127.0.0.1"),
        ],
    }
    for field, values in bad.items():
        for value in values:
            answer = exhibit.client.patch("/staff/settings", json={field: value})
            assert (answer.status_code, answer.json().get("field")) == (422, field), value
            assert SECRET not in answer.text


def test_without_apprise_saved_addresses_stay_and_new_ones_are_refused(exhibit, box, monkeypatch):
    exhibit.client.patch("/staff/settings", json=box.settings).raise_for_status()
    monkeypatch.setitem(sys.modules, "apprise", None)
    exhibit.restart()
    client = exhibit.client
    client.headers.update(staff(exhibit))
    assert client.post("/staff/alerts/test").json() == {"alerts": "failed", "heartbeat": "sent"}
    client.patch("/staff/settings", json=box.settings).raise_for_status()
    refused = client.patch("/staff/settings", json={"alert_urls": [f"{box.alert_url}2"]})
    assert "hanoi-robot[alerts]" in refused.json()["message"]


def test_equal_hours_matter_only_by_the_clock(exhibit):
    exhibit.client.patch("/staff/settings", json={"opens": "17:00"}).raise_for_status()
    assert exhibit.client.patch("/staff/settings", json={"hours": "clock"}).status_code == 422


def test_a_bad_turn_names_its_key(exhibit):
    for body, field in (
        ({"mode": "play", "disks": "3"}, "disks"),
        ({"mode": "race", "disks": 1.5}, "disks"),
        ({"mode": "play", "disks": 9}, "disks"),
        ({"mode": "challenge", "goal": {"A": ["x"]}}, "goal"),
        ({"mode": "challenge"}, "goal"),
        ({"mode": "stack", "disks": 1}, "disks"),
        ({"mode": "dance"}, "mode"),
        ({}, "mode"),
    ):
        assert exhibit.client.post("/turn", json=body).json()["field"] == field


def test_a_session_ends_with_its_pin_but_not_with_a_file_that_cannot_be_read(state_dir):
    set_pin("4711")
    login = StaffLogin(ManualClock())
    old = login.log_in("4711")
    set_pin("4712")
    for _ in "before anybody has used the new PIN", "and after":
        with pytest.raises(ApiError):
            login.admit(old, renew=True)
        new = login.log_in("4712")
    (state_dir / "exhibit-pin.json").write_text("{")
    login.admit(new, renew=True)


@pytest.mark.parametrize(
    ("flag", "peer", "watches"),
    [
        (True, "192.0.2.7", True),
        (True, "192.0.2.1", False),
        (True, "::1", False),
        (True, "::ffff:127.0.0.1", False),
        (False, "192.0.2.7", False),
    ],
)
def test_only_another_computer_is_kept_to_watching(flag, peer, watches):
    async def get_state(app):  # The application is called in this process, with no socket.
        transport = httpx.ASGITransport(app, client=(peer, 50000))
        async with httpx.AsyncClient(transport=transport) as client:
            return (await client.get("http://192.0.2.1/api/v1/state")).json()

    with Hall() as hall:
        app = build_app(Runner(hall.show, watch_only=flag))
        assert asyncio.run(get_state(app))["watch_only"] is watches


def test_a_watching_screen_cannot_pause_or_play_but_staff_can_stop(monkeypatch):
    monkeypatch.setattr("testbed.exhibit.live.Runner", lambda show: Runner(show, watch_only=True))
    monkeypatch.setattr(watch_only, "_is_local", lambda _: False)
    with LiveExhibit(disks=2, settings={"title": (title := '"watch_only":false')}) as exhibit:
        client = exhibit.client
        for path in "/pause", "/resume", "/turn", "/turn/go":
            assert refusal(client.post(path, json={"mode": "play"})) == (403, "watch_only")
        with client.stream("GET", "/stream") as live:
            streamed = next(events(live))[1]
        for state in streamed, exhibit.state():
            assert (state["watch_only"], state["title"], state["turn"]) == (True, title, None)
        assert client.post("/staff/stop", headers=staff(exhibit)).status_code == 200


@posix
def test_a_hung_control_loop_misses_its_watchdog(systemd, exhibit):
    unit = (shipped("config") / "hanoi-robot.service").read_text().splitlines()
    assert {"Type=notify", "WatchdogSec=30", "Restart=on-failure"} <= set(unit)
    assert [systemd.recv(99), systemd.recv(99)] == [b"READY=1\nWATCHDOG=1", b"WATCHDOG=1"]
    hung, freed = threading.Event(), threading.Event()
    exhibit.runner.submit(lambda: (hung.set(), freed.wait(30)))
    assert hung.wait(30)
    systemd.settimeout(0)
    with suppress(BlockingIOError):
        while systemd.recv(99):
            pass
    ManualClock.sleep(exhibit.clock, 30)
    assert exhibit.client.get("/health").status_code == 503
    systemd.settimeout(1.5)
    with pytest.raises(TimeoutError):
        systemd.recv(99)
    freed.set()
    systemd.settimeout(30)
    assert systemd.recv(99) == b"WATCHDOG=1"


@posix
def test_a_systemd_that_does_not_read_never_holds_up_the_loop(systemd):
    watchdog = Watchdog(clock := ManualClock())
    for _ in range(5000):
        clock.sleep(1)
        watchdog.feed()
    watchdog.close()


@posix
def test_a_server_that_hangs_does_not_keep_the_process_from_ending(box):
    set_pin(PIN)
    box.answering.clear()
    with running("exhibit") as (process, client):
        token = client.post("/staff/session", json={"pin": PIN}).json()["token"]
        client.headers["Authorization"] = f"Bearer {token}"
        client.patch("/staff/settings", json={"alert_urls": [f"{box.alert_url}?rto=600"]})
        client.post("/staff/park")
        soon(lambda: box.alerts)
        process.terminate()
        assert process.wait(20) == 0


def test_status_names_the_last_fault_after_the_log_has_gone(cli):
    assert json.loads(cli("status", "--json").out)["last_fault"] is None
    with LiveExhibit(disks=2) as exhibit:
        exhibit.inject("collision")
        exhibit.wait_for(lambda state: state["status"] == "out_of_order")
        exhibit.stop()
    folder = exhibit.runner.show.machine.folder
    figures = (folder / "exhibit-figures.json").rename(folder / "aside")
    log = (folder / "robot.log").rename(folder / "robot.log.2")
    assert "collision" in cli("status").out.partition("Fault:")[2]
    log.unlink()
    figures.rename(folder / "exhibit-figures.json")
    assert json.loads(cli("status", "--json").out)["last_fault"]["code"] == "collision"


@posix
def test_a_board_is_unplugged_while_closed_and_then_in_mid_show(tmp_path, need, box, cli):
    from testbed.rigs import edited_text
    from tests.virtual_board import plugged_in

    def plug_in():
        return stack.enter_context(plugged_in(tmp_path, "--rig", rig, "--start", "A:2,1"))

    def unplug():
        box.alerts.clear()
        board.terminate()
        took_s = soon(lambda: "Staff are needed (cable_unplugged)" in box.titles)
        health = client.get("/health")
        assert (health.status_code, health.json()["cause"]) == (503, "cable_unplugged")
        print(f"The alert came after {took_s:.2f} s.", file=sys.__stderr__)

    def start(**settings):
        client.patch("/staff/settings", json=settings).raise_for_status()
        client.post("/staff/start").raise_for_status()

    need("g++", "g++")
    rig = tmp_path / "rig.toml"
    rig.write_text(edited_text(("soft_start = true", "")))
    set_pin(PIN)
    with ExitStack() as stack:
        board, port, _ = plug_in()
        arm = "--rig", rig, "--backend", "serial", "--port", port
        process, client = stack.enter_context(
            running("exhibit", "--watch-only", "--uncalibrated", *arm)
        )
        token = client.post("/staff/session", json={"pin": PIN}).json()["token"]
        client.headers["Authorization"] = f"Bearer {token}"
        client.post("/staff/rest")
        client.put("/staff/disks", json={"arrangement": {"A": [2, 1]}})
        client.post("/pause").raise_for_status()
        start(speed=1, **box.settings)
        wait_for(client, lambda state: state["moving"])
        client.patch("/staff/settings", json={"hours": "clock", "closed_days": [*range(1, 8)]})
        wait_for(client, lambda state: not state["energised"])
        assert client.get("/health").json() == {"ok": True, "status": "closed", "cause": None}
        unplug()
        board, *_ = plug_in()
        start(hours="always")
        wait_for(client, lambda state: state["energised"] or state["status"] != "open")
        wait_for(client, lambda state: state["moving"] or state["status"] != "open")
        assert client.get("/staff/status").json()["fault"] is None
        unplug()
        process.kill()
        said = process.stderr.read()
    assert (said.count("fault cable_unplugged: "), SECRET in said) == (2, False)
    assert "the show is closed" in said
    assert "last was cable_unplugged" in cli("status", *arm).out
