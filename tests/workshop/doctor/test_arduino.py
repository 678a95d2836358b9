import os
import subprocess
import sys
from contextlib import contextmanager

import pytest

from hanoi_robot.backends.choice import choose_arm, real_arm_folder
from hanoi_robot.control.assembly import assemble
from hanoi_robot.drivers.clock import ManualClock
from hanoi_robot.drivers.serial import ports, power_marker, probe
from hanoi_robot.rig.boards import ARDUINO
from testbed.firmware.bench import Bench
from testbed.firmware.jobs import Job, wired
from tests.virtual_board import plugged_in
from tests.workshop.computer import CH340, UNO, UNO_R4, leave_unparked, plug_in, troubles

SERIAL = ("--backend", "serial")
AN_ARDUINO = probe.BoardReport(ARDUINO)


@pytest.fixture(autouse=True)
def nothing_plugged_in(monkeypatch):
    plug_in(monkeypatch, {})


@pytest.fixture
def write(monkeypatch, tmp_path):
    """Give the computer a /proc, /sys and /etc of the test's own making."""
    monkeypatch.setattr("hanoi_robot.drivers.operating_system.ROOT", tmp_path)

    def write(name, text):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return write


@pytest.fixture
def silent_port(monkeypatch):
    monkeypatch.setattr(probe, "WallClock", ManualClock)
    master, slave = os.openpty()
    yield os.ttyname(slave)
    os.close(master)
    os.close(slave)


@contextmanager
def held_by_another_process(port, exclusive):
    script = f"import serial; s = serial.Serial({port!r}, exclusive={exclusive}); print(); input()"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-uc", script], **pipes) as holder:
        holder.stdout.readline()
        yield holder
        holder.communicate(b"\n")


def test_the_real_firmware_passes_and_the_arm_stays_still(cli, tmp_path):
    with plugged_in(tmp_path) as (_, port, world):
        before = world.read_text()
        result = cli("doctor", "--port", port)
        assert world.read_text() == before
    assert result.status == 0
    assert result.out.splitlines()[-2:] == [
        f"ok       The firmware on {port} speaks protocol 2.",
        "ok       The board is an Arduino.",
    ]
    assert result.err.endswith(f"calibrate --rig braccio --backend serial --port {port}\n")


def test_without_a_real_backend_ports_are_listed_but_not_opened(cli, monkeypatch, mocker):
    plug_in(monkeypatch, {"/dev/ttyACM0": UNO})
    opened = mocker.patch.object(probe, "probe")
    result = cli("doctor")
    assert (result.status, opened.called) == (0, False)
    assert "/dev/ttyACM0 (Arduino Uno) could be an arm's" in result.out
    assert "hanoi-robot doctor --backend serial" in result.out


@pytest.mark.parametrize(
    ("computer", "advice"),
    [("Linux", "dmesg"), ("Windows", "Device Manager"), ("Darwin", "/dev/cu.")],
)
def test_no_port_gets_the_remedy_for_this_system(cli, write, monkeypatch, computer, advice):
    monkeypatch.setattr("platform.system", lambda: computer)
    remedy = troubles(cli, *SERIAL)["no_port"].remedy
    assert advice in remedy
    assert ("sudo" in remedy) == (computer == "Linux")


@pytest.mark.parametrize("ids", [UNO, (0x1234, 0x5678)], ids=["known", "unknown"])
def test_a_wrong_port_is_answered_with_those_that_exist(cli, write, monkeypatch, tmp_path, ids):
    plug_in(monkeypatch, {"/dev/ttyACM3": ids})
    assert "/dev/ttyACM3" in troubles(cli, "--port", tmp_path / "gone")["no_port"].remedy


def test_several_ports_are_listed_and_none_is_opened(cli, monkeypatch):
    plug_in(monkeypatch, {"COM3": UNO, "COM4": CH340})
    assert "COM3 (Arduino Uno), COM4 (CH340" in troubles(cli, *SERIAL)["several_ports"].message


@pytest.mark.parametrize(
    ("files", "code"),
    [
        ({"proc/77/comm": "brltty\n"}, "brltty"),
        ({"usr/lib/udev/rules.d/85-brltty.rules": "rules"}, "brltty"),
        (
            {
                "usr/lib/udev/rules.d/85-brltty.rules": "rules",
                "etc/udev/rules.d/85-brltty.rules": "",
            },
            "no_driver",
        ),
        ({}, "no_driver"),
    ],
)
def test_a_board_on_the_bus_without_a_port_is_explained(cli, write, files, code):
    usb = {
        "sys/bus/usb/devices/1-1/idVendor": "1a86\n",
        "sys/bus/usb/devices/1-1/idProduct": "7523\n",
    }
    for name, text in (usb | files).items():
        write(name, text)
    assert "CH340" in troubles(cli, *SERIAL)[code].message


def test_brltty_is_not_blamed_when_nothing_is_plugged_in(cli, write):
    write("proc/77/comm", "brltty\n")
    assert list(troubles(cli, *SERIAL)) == ["no_port"]


@pytest.mark.parametrize(
    ("error", "code", "words"),
    [
        (probe.OtherVersionError("port", 0), "firmware_version", "is older"),
        (probe.OtherVersionError("port", 9), "firmware_version", "is newer"),
        (probe.OtherSketchError("port", b"hello there"), "other_sketch", "another sketch"),
        (ports.UnpluggedError(), "port_lost", "disappeared"),
        (ports.PortDeniedError(), "no_permission", "may not use"),
    ],
)
def test_each_answer_of_the_port_has_its_own_finding(cli, write, mocker, error, code, words):
    mocker.patch.object(probe, "probe", side_effect=error)
    assert words in troubles(cli, "--port", write("dev/ttyACM0", ""))[code].message


def test_a_silent_board_needs_the_firmware(cli, silent_port):
    remedy = troubles(cli, "--port", silent_port)["no_firmware"].remedy
    assert f"hanoi-robot flash --port {silent_port}" in remedy


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux has /proc.")
@pytest.mark.parametrize("exclusive", [True, False])
def test_the_process_that_holds_the_port_is_named(cli, silent_port, exclusive):
    with held_by_another_process(silent_port, exclusive) as holder:
        message = troubles(cli, "--port", silent_port)["port_taken"].message
    assert f"(process {holder.pid})" in message


def test_a_busy_port_on_windows_gets_no_unix_advice(cli, write, monkeypatch, mocker):
    monkeypatch.setattr("platform.system", lambda: "Windows")
    mocker.patch.object(probe, "probe", side_effect=ports.PortBusyError())
    remedy = troubles(cli, "--port", "COM3")["port_taken"].remedy
    assert "serial monitor" in remedy
    assert "sudo" not in remedy


def test_modem_manager_is_suspected_until_the_rules_are_installed(cli, write, monkeypatch, mocker):
    plug_in(monkeypatch, {write("dev/ttyACM0", ""): UNO})
    write("proc/90/comm", "ModemManager\n")
    asked = mocker.patch.object(probe, "probe", side_effect=ports.PortBusyError())
    asked.return_value = AN_ARDUINO
    finding = troubles(cli, *SERIAL)["modem_manager"]
    assert finding.level == "problem"
    assert "99-hanoi-robot.rules /etc/udev/rules.d/" in finding.remedy
    asked.side_effect = None
    assert troubles(cli, *SERIAL)["modem_manager"].level == "warning"
    write("etc/udev/rules.d/99-hanoi-robot.rules", "rules")
    assert not troubles(cli, *SERIAL)


def test_no_board_is_reset_under_an_arm_that_was_not_parked(cli, write, mocker):
    leave_unparked("mearm")
    port = write("dev/ttyACM0", "")
    asked = mocker.patch.object(probe, "probe", return_value=AN_ARDUINO)
    assert "mearm" in troubles(cli, "--port", port)["arm_not_parked"].message
    assert not asked.called
    assert not troubles(cli, "--port", port, "--yes")
    assert asked.called


def test_an_arm_that_is_running_is_left_alone(cli, silent_port):
    with assemble(choose_arm("braccio", "serial", silent_port)):
        assert list(troubles(cli, "--port", silent_port)) == ["arm_in_use"]


@pytest.mark.parametrize("options", [("--backend", "usb"), ("--backend", "pwm", "--port", "COM3")])
def test_options_that_do_not_fit_are_bad_input(cli, options):
    assert cli("doctor", *options).status == 2


@pytest.mark.parametrize(
    ("ids", "name"), [(UNO_R4, "Uno R4 Minima"), ((0x2341, 0x70), "2341:0070")]
)
def test_a_board_that_cannot_be_flashed_is_named(cli, monkeypatch, silent_port, ids, name):
    plug_in(monkeypatch, {silent_port: ids})
    assert name in cli("doctor").out
    for options in (SERIAL, ("--port", silent_port)):
        finding = troubles(cli, *options)["board_unfit"]
        assert name in finding.message
        assert "Uno R3" in finding.remedy


def test_a_board_left_on_from_another_state_folder_is_not_reset(cli, write, silent_port, mocker):
    write("tmp/other", "")
    asked = mocker.patch.object(probe, "probe", return_value=AN_ARDUINO)
    bench = Bench(wired())
    bench.cable.device = silent_port
    bench.energise(Job(bench.rig).first)
    bench.driver.close()
    assert "servos on" in troubles(cli, "--port", silent_port)["arm_not_parked"].message
    assert not asked.called
    bench.cable.cut = True
    with pytest.raises(probe.NoFirmwareError):
        bench.driver.power_off()
    assert power_marker.is_marked(silent_port)
    bench.cable.cut = False
    bench.driver.power_off()
    assert not troubles(cli, "--port", silent_port)


def test_a_damaged_journal_vouches_for_nothing(cli, write):
    leave_unparked("mearm")
    for file in real_arm_folder(choose_arm("mearm", "serial", "port").rig).iterdir():
        file.write_bytes(b"junk" * 100)
    assert "arm_not_parked" in troubles(cli, "--port", write("dev/ttyACM0", ""))


def test_on_windows_a_port_is_no_file_and_is_guarded_all_the_same(cli, write, monkeypatch):
    monkeypatch.setattr("platform.system", lambda: "Windows")
    leave_unparked("mearm")
    assert "arm_not_parked" in troubles(cli, "--port", "COM3")
