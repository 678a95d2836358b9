"""The session in which a Pico goes on holding an arm, after the host that began it has ended."""

from typing import NamedTuple

from hanoi_robot.drivers.clock import Clock
from hanoi_robot.drivers.driver import FRAME_S
from hanoi_robot.drivers.serial import messages
from hanoi_robot.drivers.serial.messages import BoardFault, BoardStatus, PulseMode
from hanoi_robot.drivers.serial.packets import Unpacker, pack
from hanoi_robot.drivers.serial.ports import Port
from hanoi_robot.errors import Fault, MachineError

FRAME_NUMBERS = 2**16
"""The board's counts of frames wrap at this."""
_SETTLING_S = 4.0
"""A board plays its last frames and brakes in well under this, and a noisy line needs the rest."""
# A stop order is not among these: whoever gave it may have seen something in the arm's way.
_RESUMABLE = (BoardFault.NONE, BoardFault.HOST_SILENT, BoardFault.STOP_SWITCH)


class HeldSession(NamedTuple):
    """Where a board stands still in another process's session."""

    status: BoardStatus
    pulses_us: tuple[int, ...]
    """The widths that it holds, in the rig's order of servos. A plain pin has 0."""
    fault: Fault | None

    @property
    def queued(self) -> int:
        """How many frames it has received and not executed. It plays them when it goes on."""
        return (self.status.received - self.status.executed) % FRAME_NUMBERS

    @property
    def can_go_on(self) -> bool:
        """Whether another process may have it carry on along its path."""
        return self.status.mode == PulseMode.ON and self.status.fault in _RESUMABLE


def wait_until_still(port: Port, clock: Clock) -> BoardStatus:
    """Poll a board until two answers in a row show it standing, and return the second.

    Nothing is ordered. Raise MachineError if it does not come to that.
    """
    unpacker = Unpacker()
    before = None
    for token in range(round(_SETTLING_S / FRAME_S)):
        port.write(pack(messages.poll(token)))
        clock.sleep(FRAME_S)
        for status in filter(None, map(BoardStatus.read, unpacker.take(port.read()))):
            if not status.moving and status._replace(token=0) == before:
                return status
            before = status._replace(token=0)
    raise MachineError(
        f"The board on {port.device} makes pulses, but does not say where it stands. Support the "
        "arm, then check the cable."
    )
