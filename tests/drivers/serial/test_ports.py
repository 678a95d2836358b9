import errno
import os
import re
import subprocess
import sys
from types import SimpleNamespace

import pytest
import serial

from hanoi_robot.drivers.serial import ports
from hanoi_robot.workshop.flash.tools import DEBIAN_HARDWARE

termios = pytest.importorskip("termios")

UNO = SimpleNamespace(device="/dev/ttyACM0", vid=0x2341, pid=0x0043)
MEGA = SimpleNamespace(device="/dev/ttyACM1", vid=0x2341, pid=0x0042)
CLONE = SimpleNamespace(device="/dev/ttyUSB0", vid=0x1A86, pid=0x7523)
LEONARDO = SimpleNamespace(device="/dev/ttyACM2", vid=0x2341, pid=0x8036)
BUILT_IN = SimpleNamespace(device="/dev/ttyS0", vid=None, pid=None)


@pytest.fixture
def plug_in(mocker):
    return lambda *found: mocker.patch("serial.tools.list_ports.comports", return_value=found)


@pytest.fixture
def terminal():
    master, slave = os.openpty()
    with os.fdopen(master, "rb", 0) as far_end, os.fdopen(slave, "rb", 0):
        yield SimpleNamespace(far_end=far_end, device=os.ttyname(slave))


def test_the_one_likely_port_is_chosen(plug_in):
    plug_in(BUILT_IN, CLONE, LEONARDO)
    assert ports.find_port() == "/dev/ttyUSB0"


def test_no_likely_port(plug_in):
    plug_in(BUILT_IN)
    with pytest.raises(ports.NoPortError, match="--port"):
        ports.find_port()


def test_several_ports_are_handed_back_for_a_person_to_choose(plug_in):
    plug_in(CLONE, MEGA, UNO)
    with pytest.raises(ports.SeveralPortsError, match=r"ttyACM0 \(Arduino Uno\)") as raised:
        ports.find_port()
    assert [each.board for each in raised.value.candidates] == ["uno", "mega", None]


def test_a_missing_port_and_a_file_that_is_no_port(tmp_path):
    with pytest.raises(ports.NoPortError, match="There is no port"):
        ports.SerialPort(str(tmp_path / "missing"))
    (tmp_path / "plain").touch()
    with pytest.raises(ports.NoPortError, match="does not work as a serial port"):
        ports.SerialPort(str(tmp_path / "plain"))


def test_a_port_has_one_owner_even_through_a_link(terminal, tmp_path):
    (tmp_path / "link").symlink_to(terminal.device)
    first = ports.SerialPort(str(tmp_path / "link"))
    with pytest.raises(ports.PortBusyError):
        ports.SerialPort(terminal.device)
    first.close()
    ports.SerialPort(terminal.device).close()


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ((errno.EACCES, "could not open port"), ports.PortDeniedError),
        ((errno.EBUSY, "could not open port"), ports.PortBusyError),
        (
            ("could not open port 'COM3': PermissionError(13, 'Access is denied.')",),
            ports.PortBusyError,
        ),
        (("could not open port 'COM3': FileNotFoundError(2, 'not found')",), ports.NoPortError),
    ],
)
def test_each_refusal_to_open_has_its_own_error(mocker, arguments, expected):
    mocker.patch("serial.Serial", side_effect=serial.SerialException(*arguments))
    with pytest.raises(expected, match="COM3"):
        ports.SerialPort("COM3")


@pytest.mark.parametrize("error", [serial.SerialException(), OSError(5, "EIO"), termios.error(5)])
def test_all_three_of_pyserials_exceptions_mean_unplugged(mocker, error):
    failing = {f"{call}.side_effect": error for call in ("read", "write", "close")}
    mocker.patch("serial.Serial", return_value=mocker.Mock(**failing))
    port = ports.SerialPort("port")
    with pytest.raises(ports.UnpluggedError):
        port.read()
    with pytest.raises(ports.UnpluggedError):
        port.write(b"x")
    port.close()


def test_a_far_end_that_does_not_read_cannot_hang_the_host(terminal):
    port = ports.SerialPort(terminal.device)
    port.write(b"x" * 1_000_000)
    assert port.read() == b""
    port.close()


def test_the_driver_imports_without_posix_modules():
    blocked = "import sys; sys.modules.update(termios=None, fcntl=None)"
    script = f"{blocked}; import hanoi_robot.drivers.serial.driver"
    subprocess.run([sys.executable, "-c", script], check=True)


def test_every_uno_and_mega_of_the_arduino_core_is_known(need):
    boards = DEBIAN_HARDWARE / "arduino" / "avr" / "boards.txt"
    need("boards.txt", "arduino-core-avr", boards.exists())
    pattern = r"^(\w+)\.vid\.\d=(\w+)\n\1\.pid\.\d=(\w+)"
    listed = re.findall(pattern, boards.read_text(encoding="utf-8"), re.MULTILINE)
    assert len(listed) > 40
    for name, vendor, product in listed:
        found = ports.identify("port", int(vendor, 16), int(product, 16))
        assert (found and found.board) == {"uno": "uno", "unomini": "uno", "mega": "mega"}.get(name)


def test_a_board_that_cannot_run_the_firmware_is_named(plug_in):
    plug_in(BUILT_IN, LEONARDO)
    with pytest.raises(ports.NoPortError, match=r"ttyACM2 is an Arduino Leonardo.* Uno R3"):
        ports.find_port()
