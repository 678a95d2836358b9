"""The board, spoken to by a client that is written from docs/protocol.md and not from ours."""

import re
import struct
from pathlib import Path
from types import SimpleNamespace

import pytest

from hanoi_robot.drivers.serial.packets import Unpacker, pack
from testbed.firmware import pico
from testbed.firmware.emulator import Level, NativeBoard

PAUSE, RESUME, STOP, CLEAR, RELEASE = range(1, 6)
STATUS_FIELDS = "token session commands received executed mode moving fault culprit"
SERVO = {"pin": 9, "min_us": 1000, "max_us": 2000, "step_us": 50, "first_us": 1500}


class Client:
    def __init__(self, board):
        self.board = board

    def say(self, *messages, wait_s=0.1):
        self.board.write(b"".join(map(pack, messages)))
        self.board.run_until(self.board.now_s + wait_s)
        return Unpacker().take(self.board.read())

    def status(self):
        [answer] = [message for message in self.say(b"P\x07") if message[:1] == b"S"]
        fields = struct.unpack("<xBBBHHBBBB", answer)
        return SimpleNamespace(**dict(zip(STATUS_FIELDS.split(), fields, strict=True)))

    def widths(self):
        return [pulse.width_us for pulse in self.board.take_pulses()]


def energise(session=1, power_pin=255, stop_pin=255, **servo):
    head = bytes([session, power_pin, 0, stop_pin, 1, 1])
    return b"E" + head + struct.pack("<BHHHH", *(SERVO | servo).values())


def frame(number, pulse_us, at_rest=True):
    return b"F" + struct.pack("<HBH", number, at_rest, pulse_us)


def command(number, order):
    return b"C" + bytes([number, order])


@pytest.fixture(params=["core", "pico"])
def board(request):
    if request.param == "core":
        return NativeBoard()
    pico.require_tools()
    return pico.PicoBoard()


@pytest.fixture
def client(board):
    client = Client(board)
    client.say(energise())
    return client


def test_a_fresh_board_says_hello_and_drives_no_pin(board):
    client = Client(board)
    assert (
        client.say(frame(1, 1500), command(1, RESUME), wait_s=0.5) == [b"Hhanoi-robot\1\0\x30"] * 3
    )
    assert {client.board.level(pin) for pin in range(2, 20)} == {Level.FLOATING}
    assert not client.widths()


def test_the_documented_exchange_is_what_a_board_does(board):
    page = (Path(__file__).parents[2] / "docs" / "protocol.md").read_text(encoding="utf-8")
    lines = re.findall(r"^(host|board) +((?:[0-9a-f]{2} )+)", page, re.MULTILINE)
    assert len(lines) >= 6
    for speaker, digits in lines:
        if speaker == "host":
            board.write(bytes.fromhex(digits))
        board.run_until(board.now_s + 0.06)
        assert speaker == "host" or board.read() == bytes.fromhex(digits)


def test_frames_run_once_and_in_order(client):
    client.say(frame(1, 1510), frame(1, 1490), frame(3, 1530), frame(2, 1520), frame(1, 1510))
    assert list(dict.fromkeys(client.widths())) == [1500, 1510, 1520]
    assert (client.status().received, client.status().executed) == (2, 2)


def test_commands_run_once_and_in_order(client):
    client.say(command(1, STOP), command(2, CLEAR), command(1, STOP), command(4, RELEASE))
    status = client.status()
    assert (status.commands, status.fault, status.mode) == (2, 0, 3)


def test_a_repeated_energise_does_not_start_again(client):
    client.say(frame(1, 1540))
    client.say(energise())
    assert client.widths()[-1] == 1540


def test_a_full_queue_takes_no_more(client):
    client.say(command(1, PAUSE), *(frame(number, 1500) for number in range(1, 60)))
    assert client.status().received == 48


@pytest.mark.parametrize(("pulse_us", "fault"), [(999, 4), (2001, 4), (0, 4), (1551, 5), (1449, 5)])
def test_a_bad_frame_ends_the_path_for_good(client, pulse_us, fault):
    client.say(frame(1, pulse_us), frame(1, 1510), command(1, CLEAR), command(2, RESUME))
    assert (client.status().fault, client.status().received) == (fault, 0)
    assert set(client.widths()) == {1500}


def test_the_largest_step_and_the_end_of_the_range_are_allowed(client):
    client.say(*(frame(number, 1500 + 50 * number) for number in range(1, 11)), wait_s=0.3)
    assert client.widths()[-1] == 2000


@pytest.mark.parametrize(
    ("setup", "fault", "culprit"),
    [
        ({"pin": 25}, 6, 25),
        ({"power_pin": 9}, 6, 9),
        ({"power_pin": 4, "stop_pin": 4}, 6, 4),
        ({"min_us": 299}, 7, 0),
        ({"max_us": 2751}, 7, 0),
        ({"min_us": 2001}, 7, 0),
        ({"first_us": 999}, 4, 0),
        ({"stop_pin": 2}, 2, 2),
    ],
)
def test_a_refused_setup_makes_no_pulse(board, setup, fault, culprit):
    client = Client(board)
    client.say(energise(**setup))
    status = client.status()
    assert (status.session, status.mode, status.fault, status.culprit) == (1, 0, fault, culprit)
    assert not client.widths()


@pytest.mark.parametrize("pin", [1, 13, 20])
def test_an_uno_refuses_its_link_its_led_and_a_pin_that_it_lacks(pin):
    client = Client(NativeBoard())
    client.say(energise(pin=pin))
    assert (client.status().fault, client.status().culprit, client.widths()) == (6, pin, [])


@pytest.mark.parametrize("message", [frame(1, 1510), command(1, STOP), energise(2), b"P\1", b"V"])
def test_a_message_of_the_wrong_length_is_ignored(client, message):
    before = client.status()
    assert client.say(message + b"\1", *(message[:size] for size in range(len(message)))) == []
    assert client.status() == before


def test_a_modem_probe_does_not_spoil_the_next_packet(client):
    client.board.write(b"AT+GCAP\r" * 40)
    client.say(frame(1, 1510))
    assert client.status().executed == 1


def test_a_bad_frame_pauses_those_before_it_and_outranks_a_stop(client):
    client.say(*(frame(n, 1500, at_rest=False) for n in range(1, 41)), frame(41, 999), wait_s=0.9)
    assert client.status().executed < 20
    client.say(energise(2))
    client.say(command(1, STOP), frame(1, 999), command(2, STOP))
    assert client.status().fault == 4


def test_a_new_session_drops_a_broken_path_and_session_0_is_ignored(client):
    client.say(frame(1, 999), energise(0))
    assert client.status().session == 1
    client.say(energise(2), frame(1, 1510))
    assert client.status().executed == 1


def test_the_first_pulse_comes_before_the_power(board):
    client = Client(board)
    client.say(energise(power_pin=4), wait_s=0.001)
    while client.board.level(4) != Level.HIGH and client.board.now_s < 1:
        client.say(wait_s=0.001)
    assert client.board.level(4) == Level.HIGH
    assert client.widths()


def switch(place=0, limit_ticks=10, plain=True, holds_disk=True):
    return struct.pack("<BH??", place, limit_ticks, plain, holds_disk)


MAGNET = {"step_us": 1000, "first_us": 1000}


def test_the_newest_version_is_told_only_to_a_client_that_asks(client):
    assert client.say(b"V") == [b"V\2"]


def test_a_switch_goes_off_by_itself_and_its_fault_cannot_be_cleared(board):
    client = Client(board)
    client.say(energise(**MAGNET) + switch())
    assert client.board.level(9) == Level.LOW
    client.say(frame(1, 2000))
    assert client.board.level(9) == Level.HIGH
    client.say(wait_s=0.15)
    client.say(command(1, CLEAR), command(2, RESUME), frame(2, 1000), frame(3, 2000))
    status = client.status()
    assert (client.board.level(9), status.fault, status.received) == (Level.LOW, 8, 1)
    assert [width_us for width_us in client.widths() if width_us < 20_000] == []  # Never pulsed.


def test_a_valve_that_times_out_closes_with_no_fault(board):
    client = Client(board)
    client.say(energise(**MAGNET) + switch(holds_disk=False), frame(1, 2000))
    assert client.board.level(9) == Level.HIGH
    client.say(wait_s=0.2)
    assert (client.board.level(9), client.status().fault) == (Level.LOW, 0)


def test_a_switch_that_would_start_half_on_is_refused(board):
    client = Client(board)
    client.say(energise(first_us=1600) + switch())
    assert (client.status().fault, client.board.level(9)) == (7, Level.FLOATING)


@pytest.mark.parametrize("bad", [switch(place=1), switch(limit_ticks=0), switch()[:-1]])
def test_a_switch_that_is_ill_described_spoils_the_whole_message(board, bad):
    client = Client(board)
    client.say(energise(**MAGNET) + bad)
    assert (client.status().session, client.widths()) == (0, [])
