"""`hanoi-robot exhibit` as the technician and systemd run it."""

import io
import json
import shlex
import signal
import subprocess
import sys
import time
from contextlib import contextmanager

import httpx
import pytest

from hanoi_robot.exhibit.pin import has_pin, set_pin
from hanoi_robot.files import real_arm_dir, shipped
from hanoi_robot.web.server import listen, parse_address

posix = pytest.mark.skipif(sys.platform == "win32", reason="It needs POSIX signals.")


@contextmanager
def running(*arguments):
    command = [sys.executable, "-m", "hanoi_robot.cli.app", *map(str, arguments)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([*command, "--listen", "0"], **pipes) as process:
        try:
            greeting = process.stdout.readline()
            assert "http://127.0.0.1:" in greeting, process.stderr.read()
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


@posix
def test_the_units_command_outlasts_a_damaged_file_runs_with_no_pin_and_parks_on_sigterm(cli):
    damaged = real_arm_dir("braccio") / "calibration.json"
    damaged.parent.mkdir(parents=True)
    damaged.touch()
    unit = (shipped("config") / "hanoi-robot.service").read_text()
    (command,) = (line for line in unit.splitlines() if line.startswith("ExecStart="))
    with running(*shlex.split(command)[1:]) as (process, client):
        assert client.get("/health").json()["cause"] == "cannot_start"
        damaged.unlink()
        assert client.post("/staff/session", json={"pin": "0000"}).json()["error"] == "no_pin"
        wait_for(client, lambda state: state["moves_made"])
        process.terminate()
        assert process.wait(60) == 0
        assert "--set-pin" in process.stderr.read()
    status = json.loads(cli("status", "--json").out)
    assert (status["parked"], status["in_doubt"]) == (True, None)


@posix
def test_a_second_ctrl_c_stops_the_arm_where_it_is(cli):
    with running("exhibit") as (process, client):
        wait_for(client, lambda state: state["moves_made"])
        client.post("/pause")
        process.send_signal(signal.SIGINT)
        wait_for(client, lambda state: state["status"] == "closed")
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 130
        assert "not parked" in process.stderr.read()
    assert not json.loads(cli("status", "--json").out)["parked"]


@posix
def test_staff_start_a_real_arm_and_clear_its_door_switch(tmp_path, need):
    from testbed.rigs import edited_text
    from tests.virtual_board import plugged_in

    need("g++", "g++")
    rig = tmp_path / "rig.toml"
    rig.write_text(edited_text(("# stop_pin = 2\n", "stop_pin = 2\n"), ("soft_start = true", "")))
    set_pin("4711")
    with (
        plugged_in(tmp_path, "--rig", rig, "--start", "A:1") as (board, port, world),
        running(
            "exhibit", "--rig", rig, "--backend", "serial", "--port", port, "--uncalibrated"
        ) as (
            process,
            client,
        ),
    ):
        token = client.post("/staff/session", json={"pin": "4711"}).json()["token"]
        client.headers["Authorization"] = f"Bearer {token}"
        client.patch("/staff/settings", json={"check_every_solves": 1})
        client.post("/staff/rest")
        client.put("/staff/disks", json={"arrangement": {"A": [1], "B": [], "C": []}})
        client.post("/staff/start").raise_for_status()
        # A door that opens while the servos are off is no fault, and only has the disks checked.
        wait_for(client, lambda state: state["moving"])
        board.send_signal(signal.SIGUSR1)
        wait_for(client, lambda state: state["status"] == "out_of_order")
        assert client.get("/staff/status").json()["fault"]["code"] == "stop_switch"
        board.send_signal(signal.SIGUSR1)

        def stays_cleared(_):
            client.post("/staff/clear")
            time.sleep(0.5)  # The board reports again a switch that it still sees open.
            return client.get("/staff/status").json()["fault"] is None

        wait_for(client, stays_cleared)
        client.post("/staff/start").raise_for_status()
        wait_for(client, lambda state: state["arrangement"]["C"] == [1])
        wait_for(client, lambda state: state["status"] == "waiting" and not state["energised"])
        believed = client.get("/state").json()["arrangement"]
        on_the_table = json.loads(world.read_text())
        assert (on_the_table["arrangement"], on_the_table["fault"]) == (believed, None)
        process.terminate()
        assert "not calibrated" in process.stderr.read()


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
