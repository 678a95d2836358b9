"""The very image that `flash` uploads, in simavr."""

import re

import pytest

from benchmarks.link import pulse_error_us
from testbed.firmware import build
from testbed.firmware.emulator import AvrBoard


@pytest.fixture(autouse=True)
def _tools(need):
    build.require_avr_tools(need)


@pytest.mark.parametrize("name", ["uno", "nano", "mega"])
def test_it_builds_without_a_warning_of_ours(name):
    log = build.image(name).log
    warned = re.findall(r"^(\S+?):[\d:]* warning:", log, re.MULTILINE)
    assert "Sketch uses" in log
    assert [path for path in warned if "/cores/arduino/" not in path] == []


@pytest.mark.parametrize("name", ["uno", "mega"])
def test_pulses_are_true_and_ram_is_left_under_full_serial_load(name):
    board = AvrBoard(name)
    assert pulse_error_us(board, swings=2) <= 6
    assert board.untouched_ram_bytes >= 400
    assert board.baud == pytest.approx(115200, rel=0.022)
