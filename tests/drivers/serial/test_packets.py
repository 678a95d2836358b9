from hypothesis import given
from hypothesis import strategies as st

from hanoi_robot.drivers.serial.packets import Unpacker, pack

messages = st.binary(min_size=1, max_size=100)


def test_the_published_check_value_of_the_crc():
    assert pack(b"123456789") == b"\0\x0c123456789\x29\xb1\0"


@given(st.lists(messages), st.integers(1, 30))
def test_messages_survive_however_the_stream_is_cut_up(sent, piece):
    stream = b"".join(map(pack, sent))
    unpacker = Unpacker()
    pieces = (stream[start : start + piece] for start in range(0, len(stream), piece))
    assert [message for each in pieces for message in unpacker.take(each)] == sent


@given(st.binary(max_size=1000), messages)
def test_a_packet_is_found_after_any_rubbish(rubbish, message):
    assert Unpacker().take(rubbish + pack(message))[-1] == message


def test_no_flipped_bit_or_dropped_byte_gets_through():
    packet = pack(b"F\x01\x00\x00\xdc\x05\x00\x04")
    for at in range(1, len(packet) - 1):
        flips = [bytes([packet[at] ^ 1 << bit]) for bit in range(8)]
        for damage in [b"", *flips]:
            unpacker = Unpacker()
            assert unpacker.take(packet[:at] + damage + packet[at + 1 :]) == []
            assert unpacker.damaged
