"""`hanoi-robot exhibit` as the technician and systemd run it."""

import io
import json
import shlex
import signal
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager

import httpx
import pytest

from hanoi_robot.exhibit.pin import has_pin, set_pin
from hanoi_robot.files import real_arm_dir, shipped
from hanoi_robot.web.server import listen, parse_address
from testbed.exhibit.live import PIN
from testbed.rigs import edited_text
from tests.exhibit.clients import posix
from tests.exhibit.mailbox import SECRET, soon

TWO_DISKS = "[32, 38, 44, 50, 56]", "[32, 38]"
NO_SOFT_START = "soft_start = true", ""


@contextmanager
def running(*arguments):
    command = [sys.executable, "-m", "hanoi_robot.cli.app", *map(str, arguments)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([*command, "--listen", "0"], **pipes) as process:
        try:
            greeting = process.stdout.readline()
            assert greeting, process.stderr.read()
            assert "http://127.0.0.1:" in greeting
            url = f"{greeting.split()[-1]}/api/v1"
            with httpx.Client(base_url=url, timeout=60, trust_env=False) as client:
                yield process, client
        finally:
            process.kill()


def wait_for(client, condition):
    deadline_s = time.monotonic() + 60
    while not condition(state := client.get("/state").json()):
        assert time.monotonic() < deadline_s, state
        time.sleep(0.1)


def sign_in(client):
    token = client.post("/staff/session", json={"pin": PIN}).json()["token"]
    client.headers["Authorization"] = f"Bearer {token}"


@posix
def test_the_unit_outlasts_a_damaged_file_no_pin_and_a_hung_alert_and_parks_on_sigterm(cli, box):
    damaged = real_arm_dir("braccio") / "calibration.json"
    damaged.parent.mkdir(parents=True)
    damaged.touch()
    unit = (shipped("config") / "hanoi-robot.service").read_text()
    (command,) = (line for line in unit.splitlines() if line.startswith("ExecStart="))
    with running(*shlex.split(command)[1:]) as (process, client):
        assert client.get("/health").json()["cause"] == "cannot_start"
        damaged.unlink()
        assert client.post("/staff/session", json={"pin": "0000"}).json()["error"] == "no_pin"
        wait_for(client, lambda state: state["status"] == "open" and state["move"])
        set_pin(PIN)
        sign_in(client)
        box.answering.clear()
        client.patch("/staff/settings", json={"alert_urls": [f"{box.alert_url}?rto=600"]})
        client.post("/staff/park")
        soon(lambda: box.alerts)
        client.post("/staff/start").raise_for_status()
        wait_for(client, lambda state: state["status"] == "open" and state["move"])
        process.terminate()
        assert process.wait(30) == 0
        assert "--set-pin" in process.stderr.read()
    status = json.loads(cli("status", "--json").out)
    assert status["parked"]
    assert status["in_doubt"] is None


@posix
def test_a_second_ctrl_c_stops_the_arm_where_it_is(cli, tmp_path):
    rig = tmp_path / "rig.toml"
    rig.write_text(edited_text(TWO_DISKS, NO_SOFT_START))
    with running("exhibit", "--rig", rig) as (process, client):
        wait_for(client, lambda state: state["moves_made"])
        client.post("/pause")
        process.send_signal(signal.SIGINT)
        wait_for(client, lambda state: state["status"] == "closed")
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 130
        assert "not parked" in process.stderr.read()
    assert not json.loads(cli("status", "--json", "--rig", rig).out)["parked"]


@posix
def test_staff_see_a_real_arm_through_its_door_switch_and_a_pulled_cable(tmp_path, need, box, cli):
    from tests.virtual_board import plugged_in

    def plug_in(start):
        return stack.enter_context(plugged_in(tmp_path, "--rig", rig, "--start", start))

    def unplug():
        box.alerts.clear()
        board.terminate()
        soon(lambda: "Staff are needed (cable_unplugged)" in box.titles)
        health = client.get("/health")
        assert (health.status_code, health.json()["cause"]) == (503, "cable_unplugged")

    def start(**settings):
        client.patch("/staff/settings", json=settings).raise_for_status()
        client.post("/staff/start").raise_for_status()

    def stays_cleared(_):
        client.post("/staff/clear")
        time.sleep(0.5)  # The board reports again a switch that it still sees open.
        return client.get("/staff/status").json()["fault"] is None

    need("g++", "g++")
    rig = tmp_path / "rig.toml"
    rig.write_text(edited_text(("# stop_pin = 2\n", "stop_pin = 2\n"), TWO_DISKS, NO_SOFT_START))
    set_pin(PIN)
    with ExitStack() as stack:
        board, port, world = plug_in("A:1")
        arm = "--rig", rig, "--backend", "serial", "--port", port
        process, client = stack.enter_context(
            running("exhibit", "--watch-only", "--uncalibrated", *arm)
        )
        sign_in(client)
        client.post("/staff/rest")
        client.put("/staff/disks", json={"arrangement": {"A": [1]}})
        client.post("/pause").raise_for_status()  # This computer may do more than watch.
        start(speed=1, **box.settings)

        # A door that opens while the servos are off is no fault, and only has the disks checked.
        wait_for(client, lambda state: state["moving"])
        board.send_signal(signal.SIGUSR1)
        wait_for(client, lambda state: state["status"] == "out_of_order")
        assert client.get("/staff/status").json()["fault"]["code"] == "stop_switch"
        board.send_signal(signal.SIGUSR1)
        wait_for(client, stays_cleared)
        start()
        wait_for(client, lambda state: state["arrangement"]["C"] == [1])

        client.patch("/staff/settings", json={"hours": "clock", "closed_days": [*range(1, 8)]})
        wait_for(client, lambda state: not state["energised"])
        assert client.get("/health").json() == {"ok": True, "status": "closed", "cause": None}
        on_the_table = json.loads(world.read_text())
        assert on_the_table["arrangement"] == client.get("/state").json()["arrangement"]
        assert on_the_table["fault"] is None
        unplug()

        (peg,) = (peg for peg, disks in on_the_table["arrangement"].items() if disks)
        board, *_ = plug_in(f"{peg}:1")
        start(hours="always")
        wait_for(client, lambda state: state["moving"] or state["status"] != "open")
        assert client.get("/staff/status").json()["fault"] is None
        unplug()
        process.kill()
        said = process.stderr.read()
    assert said.count("fault cable_unplugged: ") == 2
    assert SECRET not in said
    assert "not calibrated" in said
    assert "the show is closed" in said
    assert "last was cable_unplugged" in cli("status", *arm).out


def test_a_port_in_use_is_known_before_the_arm_is_taken(cli, state_dir):
    with listen("127.0.0.1", 0) as taken:
        result = cli("exhibit", "--listen", f"127.0.0.1:{taken.getsockname()[1]}")
    assert (result.status, "in use" in result.err, state_dir.exists()) == (1, True, False)


def test_a_real_arm_is_refused_without_a_pin(cli):
    result = cli("exhibit", "--backend", "pwm", "--listen", "0")
    assert (result.status, "--set-pin" in result.err) == (2, True)


@pytest.mark.parametrize("address", ["", "localhost", "http://localhost:80", ":65536", "::1:80"])
def test_a_bad_address(cli, address):
    result = cli("exhibit", "--listen", address)
    assert (result.status, "HOST:PORT" in result.err) == (2, True)


def test_an_address_is_on_loopback_unless_it_says_otherwise():
    assert parse_address("80") == parse_address(":80") == ("127.0.0.1", 80)
    assert parse_address("0.0.0.0:80") == ("0.0.0.0", 80)
    assert parse_address("[::1]:80") == ("::1", 80)


@pytest.mark.parametrize(("typed", "status"), [("471108\n", 0), ("", 2), ("secret\n", 2)])
def test_setting_the_pin(cli, monkeypatch, typed, status):
    monkeypatch.setattr(sys, "stdin", io.StringIO(typed))
    assert cli("exhibit", "--set-pin").status == status
    assert has_pin() == (status == 0)


def test_a_pin_that_is_too_short_is_refused_before_it_is_typed_again(cli, mocker):
    mocker.patch.object(sys, "stdin").isatty.return_value = True
    prompt = mocker.patch("getpass.getpass", return_value="12")
    assert "4 to 12 digits" in cli("exhibit", "--set-pin").err
    prompt.assert_called_once()
