"""When a bus servo's gripper counts as squeezing, and how the tool watchdog switches it off."""

from contextlib import closing

from hanoi_robot.drivers.feetech import bus as reg
from hanoi_robot.drivers.feetech.bus import Bus, Reply
from hanoi_robot.drivers.serial import power_marker
from hanoi_robot.drivers.serial.ports import all_ports, same_port
from hanoi_robot.errors import MachineError
from hanoi_robot.rig.servos import TICKS_A_TURN

GRIPPER = "gripper"
TICKS_A_DEG = TICKS_A_TURN / 360
SQUEEZE_DEG = 2
"""A gripper that stays further than this from its goal is pressing on something."""


def is_squeezing(goal_ticks: int, position_ticks: int) -> bool:
    """Return whether a gripper is so far from its goal that it must be pressing on something."""
    return abs(goal_ticks - position_ticks) > SQUEEZE_DEG * TICKS_A_DEG


def is_pressing(gripper: Reply) -> bool:
    """Return whether a gripper servo has its torque on, and something holds it off its goal."""
    squeezing = is_squeezing(gripper.value(reg.GOAL), gripper.value(reg.POSITION))
    return squeezing and bool(gripper.value(reg.TORQUE))


class GripperRelease:
    """A `ToolRelease`. It addresses no servo but the gripper's, so the joints go on holding.

    A port's name passes to whatever is plugged in next, and opening an Arduino resets it. So
    after a replugging, only an adapter with the same USB serial number is opened.
    """

    tool = GRIPPER
    patience_s = 600.0

    def __init__(self, bus: Bus, hold_s: float) -> None:
        self.hold_s = hold_s
        self._port = bus.port
        self._baud = bus.baud
        self._ids = {GRIPPER: bus.ids[GRIPPER]}
        self._connection = power_marker.connection_id(bus.port)
        self._serial_number = next(
            (port.serial_number for port in all_ports() if same_port(port.device, bus.port)), None
        )

    def is_gone(self) -> bool:
        """Return whether the adapter was unplugged, with no serial number to find it again by."""
        return (
            not self._serial_number and power_marker.connection_id(self._port) != self._connection
        )

    def switch_off(self) -> bool:
        """Switch the gripper's torque off if it is squeezing, and return whether it was."""
        with closing(Bus(self._find_port(), self._baud, self._ids)) as bus:
            reply = bus.read_one(GRIPPER, reg.PRESENT)
            if reply is None:
                raise MachineError("The gripper servo does not answer.")
            if not is_pressing(reply):
                return False
            bus.set(reg.TORQUE, {GRIPPER: 0})
            return True

    def _find_port(self) -> str:
        """Return the bus adapter's port, found by its USB serial number if it was replugged."""
        if power_marker.connection_id(self._port) == self._connection:
            return self._port
        for port in all_ports():
            if self._serial_number and port.serial_number == self._serial_number:
                return str(port.device)
        raise MachineError("The bus adapter is unplugged.")
