"""A board with the firmware of protocol 1 is refused, with a command that cures it."""

import shlex

import pytest

from hanoi_robot.drivers.clock import ManualClock
from hanoi_robot.drivers.serial import power_marker
from hanoi_robot.drivers.serial.packets import Unpacker, pack
from hanoi_robot.workshop import flash
from testbed.stand_ins import as_the_wall_clock
from tests.workshop.computer import UNO, plug_in


class ScriptedBoard:
    """Stands in for pyserial. It says hello for ever, and names its version only once flashed."""

    def __init__(self):
        self.flashed = False
        self.heard = []
        self._unpacker = Unpacker()

    def write(self, data):
        self.heard += self._unpacker.take(data)

    def read(self, _size):
        answer = pack(b"Hhanoi-robot\x01\x00\x30")
        asked = self.heard[-1] if self.heard else b""
        if asked == b"V" and self.flashed:
            answer += pack(b"V\x02")
        if asked.startswith(b"P"):
            answer += pack(b"S" + asked[1:] + bytes(10))  # Its pulses are off.
        return answer

    def close(self):
        pass

    def take_upload(self, _image, _port):
        self.flashed = True


@pytest.fixture
def port(tmp_path, monkeypatch):
    file = tmp_path / "ttyACM0"
    file.touch()
    plug_in(monkeypatch, {file: UNO})
    return str(file)


@pytest.fixture
def board(mocker):
    board = ScriptedBoard()
    mocker.patch("serial.Serial", return_value=board)
    mocker.patch("hanoi_robot.drivers.serial.probe.WallClock", ManualClock)
    mocker.patch.object(flash.jobs, "find_tools").return_value.upload = board.take_upload
    with as_the_wall_clock(ManualClock()):
        yield board


@pytest.mark.parametrize("rig", ["braccio", "crane"])
@pytest.mark.parametrize("command", ["doctor", "run --disks 1 --yes --uncalibrated"])
def test_it_is_never_energised_and_the_advice_works_as_typed(cli, board, port, rig, command):
    arm = ("--rig", rig, "--backend", "serial")
    result = cli(*command.split(), *arm)
    said = result.out + result.err
    assert result.status == 1
    assert f"The firmware on {port} is older than this program" in said
    assert "Flash the board again" in said
    assert not any(message.startswith((b"E", b"F")) for message in board.heard)
    assert not power_marker.is_marked(port)

    [advice] = [line for line in said.splitlines() if line.strip().startswith("hanoi-robot flash")]
    assert cli(*shlex.split(advice)[1:]).status == 0
    assert cli("doctor", *arm).status == 0
