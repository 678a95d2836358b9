"""Messages on the wire: a CRC-16 is added, COBS removes the zeros, and zeros mark the ends."""

from binascii import crc_hqx

LONGEST_PACKET = 255
"""No version of the protocol needs more, so COBS never has to split a block."""
_CRC_START = 0xFFFF
_CRC_BYTES = 2


def pack(message: bytes) -> bytes:
    """Return the packet for a message: with its CRC, COBS-encoded, between two zeros."""
    checked = message + crc_hqx(message, _CRC_START).to_bytes(_CRC_BYTES, "big")
    blocks = (bytes([len(block) + 1]) + block for block in checked.split(b"\0"))
    return b"\0" + b"".join(blocks) + b"\0"


class Unpacker:
    """Finds whole, undamaged messages in a stream of bytes."""

    def __init__(self) -> None:
        self.damaged = 0
        """How many packets have been dropped so far."""
        self._unfinished = b""

    def take(self, data: bytes) -> list[bytes]:
        """Add received bytes, and return the undamaged messages that they complete."""
        *packets, unfinished = (self._unfinished + data).split(b"\0")
        self._unfinished = unfinished[: LONGEST_PACKET + 1]  # Another sketch may never send a zero.
        found = [_unpack(packet) for packet in packets if packet]
        self.damaged += found.count(None)
        return [message for message in found if message is not None]


def _unpack(packet: bytes) -> bytes | None:
    """Undo COBS and strip the CRC. Return the message, or None if the packet is damaged."""
    blocks = []
    start = 0
    while start < len(packet) <= LONGEST_PACKET:
        end = start + packet[start]
        blocks.append(packet[start + 1 : end])
        start = end
    checked = b"\0".join(blocks)
    whole = start == len(packet) and len(checked) > _CRC_BYTES
    return checked[:-_CRC_BYTES] if whole and crc_hqx(checked, _CRC_START) == 0 else None
