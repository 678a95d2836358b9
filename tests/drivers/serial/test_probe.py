import pytest

from hanoi_robot.drivers.clock import ManualClock
from hanoi_robot.drivers.serial.packets import pack
from hanoi_robot.drivers.serial.probe import (
    NoFirmwareError,
    OtherSketchError,
    OtherVersionError,
    greet,
)
from testbed.firmware.bench import Bench
from testbed.firmware.emulator import BOOTLOADER_S
from testbed.firmware.jobs import Job, wired


class Stranger:
    """A board that says the same thing over and over, or else echoes."""

    device = "COM3"

    def __init__(self, says):
        self.says = says
        self.heard = b""

    def read(self):
        return self.heard if self.says is None else self.says

    def write(self, data):
        self.heard = data


@pytest.mark.parametrize(
    ("says", "error", "words"),
    [
        (b"", NoFirmwareError, "Nothing answers on COM3"),
        (b"Grbl 1.1h ['$' for help]\r\n", OtherSketchError, 'says "Grbl 1.1h'),
        (b"\x80\x00\xf8\x1b", OtherSketchError, "make no sense"),
        (None, OtherSketchError, "another sketch"),
        (pack(b"Hhanoi-robot\x02whatever comes next"), OtherVersionError, "newer than"),
        (pack(b"Hhanoi-robot\x00"), OtherVersionError, "older than"),
    ],
)
def test_strangers_are_told_apart(says, error, words):
    with pytest.raises(error, match=words) as raised:
        greet(Stranger(says), ManualClock(), after_reset=True)
    assert "hanoi-robot flash" in str(raised.value)


def test_nothing_is_sent_to_the_bootloader(mocker):
    bench = Bench(wired())
    write = mocker.spy(bench.cable, "write")
    hello = greet(bench.cable.open("port"), bench.clock, after_reset=True)
    assert (hello.version, hello.queue_frames) == (1, 48)
    assert BOOTLOADER_S < bench.clock.now() < BOOTLOADER_S + 0.1
    write.assert_not_called()


def test_a_board_that_did_not_reset_is_asked():
    bench = Bench(wired())
    bench.energise(Job(bench.rig).first)
    bench.cable.resets_on_open = False
    assert greet(bench.cable.open("port"), bench.clock, after_reset=True).session == 1
