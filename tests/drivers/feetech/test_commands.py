"""The commands that a bus servo's owner types, on the virtual bus."""

import json
import re
import subprocess
import sys
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import pytest

from hanoi_robot import extras
from hanoi_robot.backends import FEETECH
from hanoi_robot.drivers.clock import WallClock
from hanoi_robot.drivers.feetech.bus import ADAPTERS
from hanoi_robot.motion import Choreographer
from hanoi_robot.rig import load_rig
from testbed.arms import BusArm
from testbed.virtual_bus import SYNC_READ
from tests.left_out import skip_without
from tests.virtual_board import plugged_in

RIG = load_rig("so101")
HOLD_THE_PORT = """
import sys, rustypot
bus = rustypot.Sts3215PyController(sys.argv[1], 1_000_000, 2.0)
bus.write_raw_data(1, 42, bus.read_raw_data(1, 56, 2))
print(flush=True)
input()
"""


@pytest.fixture
def arm():
    with closing(BusArm(RIG)) as arm:
        yield arm


def doctor(cli, *options):
    findings = json.loads(cli("doctor", "--rig", "so101", "--json", *options).out)["findings"]
    problems = [(each["code"], each["message"]) for each in findings if each["level"] == "problem"]
    return problems, [each["message"] for each in findings if each["code"] == "servo"]


def plug_in(monkeypatch, *ports):
    listed = [
        SimpleNamespace(device=device, vid=0x1A86, pid=pid, serial_number=None)
        for device, pid in ports
    ]
    monkeypatch.setattr("serial.tools.list_ports.comports", lambda: listed)


def test_doctor_finds_the_adapter_and_lists_the_servos_by_reading_alone(cli, arm, monkeypatch):
    plug_in(monkeypatch, (arm.bus.device, 0x55D3), ("other", 0x1234))
    problems, servos = doctor(cli, "--backend", "feetech")
    assert (problems, len(servos)) == ([], 6)
    assert "base servo (id 1): 7.4 V, 30 C, firmware 3.10" in servos[0]
    assert set(arm.bus.instructions) == {SYNC_READ}


@pytest.mark.parametrize(
    ("spoil", "code", "said"),
    [
        (lambda bus: bus.silence("wrist"), "servo_missing", "wrist servo (id 4)"),
        (lambda bus: bus.servos["wrist"].write(6, b"\4"), "wrong_baud", "at 115200 baud"),
        (lambda bus: bus.supply(0), "no_supply", "no supply"),
        (lambda bus: bus.heat("wrist"), "servo_alarm", "overheated"),
    ],
)
def test_doctor_names_what_is_wrong_with_the_servos(cli, arm, spoil, code, said):
    spoil(arm.bus)
    arm.clock.sleep(0.02)
    [(found, message)], _ = doctor(cli, "--port", arm.bus.device)
    assert (found, said in message) == (code, True)


def test_doctor_names_what_is_wrong_with_the_port(cli, arm, monkeypatch, tmp_path):
    def code(*options):
        return doctor(cli, "--backend", "feetech", *options)[0][0][0]

    plug_in(monkeypatch)
    assert code() == code("--port", tmp_path / "absent") == "no_port"
    plug_in(monkeypatch, (str(tmp_path / "a"), 0x55D3), (str(tmp_path / "b"), 0x7523))
    assert code() == "several_ports"
    arm.driver.locate()
    assert code("--port", arm.bus.device) == "port_taken"


@pytest.mark.parametrize(("rig", "backend"), [("so101", "serial"), ("braccio", "feetech")])
def test_a_backend_refuses_the_other_kind_of_servo(cli, rig, backend):
    result = cli("run", "--rig", rig, "--backend", backend)
    assert result.status == 2
    assert f"the base servo of the rig {rig} is a" in " ".join(result.err.split())


def test_the_virtual_board_holds_a_killed_hosts_arm_for_the_next(cli, tmp_path):
    skip_without(extras.FEETECH)
    with plugged_in(tmp_path, "--rig", "so101", "--disks", "2") as (_, port, world):
        command = [sys.executable, "-c", HOLD_THE_PORT, port]
        pipe = subprocess.PIPE
        with subprocess.Popen(command, stdin=pipe, stdout=pipe) as host:
            assert host.stdout.readline()
            host.kill()
        assert "torque on" in doctor(cli, "--port", port)[1][0]
        motion = Choreographer(RIG)
        driver = FEETECH.make_driver(RIG, str(port), WallClock())
        with FEETECH.device_locked(RIG, str(port)), closing(driver):
            driver.energise(motion.frame(motion.rest))
            assert driver.status().fault is None
            driver.power_off()
        assert json.loads(world.read_text())["arrangement"]["A"] == [2, 1]


def test_the_udev_rules_name_every_adapter():
    rules = (Path(__file__).parents[3] / "config/99-hanoi-robot.rules").read_text(encoding="utf-8")
    for vendor, product in ADAPTERS:
        assert re.search(f'idVendor}}=="{vendor:04x}".*{product:04x}.*DEVICE_IGNORE', rules)


def test_the_virtual_board_takes_a_pose(tmp_path):
    skip_without(extras.FEETECH)
    pose = "base=5,shoulder=179,wrist_roll=10,gripper=-8"
    with plugged_in(tmp_path, "--rig", "so101", "--pose", pose) as (_, port, _):
        driver = FEETECH.make_driver(RIG, str(port), WallClock())
        with closing(driver):
            angles_deg = driver.locate().angles_deg
    assert angles_deg == pytest.approx((5, 179, -82.3, 80.2, 10, -8), abs=0.1)
