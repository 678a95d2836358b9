"""The servos' registers, read and written by servo name through rustypot.

Addresses are from LeRobot's `motors/feetech/tables.py`, and error bits from Feetech's own SDK.
"""

import re
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from hanoi_robot import extras
from hanoi_robot.drivers.driver import fault_error
from hanoi_robot.drivers.operating_system import SetupError, no_permission
from hanoi_robot.drivers.serial.ports import Candidate, PortBusyError, SeveralPortsError, all_ports
from hanoi_robot.errors import Fault, FaultCode
from hanoi_robot.rig.servo_setup import ServoSetup

if TYPE_CHECKING:
    from rustypot import Sts3215PyController

ADAPTERS = {(0x1A86, 0x55D3): "CH343", (0x1A86, 0x7523): "CH340"}
TIMEOUTS_S = (0.01, 0.01, 0.02, 0.02, 0.04, 0.05, 0.1, 0.25)
"""One for each try. With 1 % of packets lost, all eight fail in one frame in two billion."""
ROLL_CALL_S = (0.02, 0.03)
"""The timeouts with which each servo is asked alone, to find the silent ones."""
BUSY_TRIES = 10
BUSY_WAIT_S = 0.05
"""The tool watchdog has the port for a moment, which must not turn a new host away."""
_GARBLED = re.compile("timed out|Parsing|Checksum|Incorrect")
"""rustypot has one exception class. Any other text is the operating system's, about the port."""
_BUSY = re.compile("lock|busy|Access is denied")
"""On Windows, "access is denied" means that the port is in use."""


class Register(NamedTuple):
    """The address and size in bytes of a servo's register, or of a block of registers."""

    address: int
    size: int = 1
    sign_bit: int = 15


FIRMWARE_MAJOR = Register(0)
FIRMWARE_MINOR = Register(1)
MIN_TICKS = Register(9, 2)
MAX_TICKS = Register(11, 2)
SAVED_TORQUE_LIMIT = Register(16, 2)
OPTIONS = Register(18)
GAIN = Register(21)
OFFSET = Register(31, 2, sign_bit=11)
MODE = Register(33)
POSITION = Register(56, 2)
DECIVOLTS = Register(62)
HEAT_C = Register(63)

# Only these are ever written. None is in the EEPROM, which ends at 39.
TORQUE = Register(40)
ACCELERATION = Register(41)
GOAL = Register(42, 2)
SPEED = Register(46, 2)
TORQUE_LIMIT = Register(48, 2)
LOCK = Register(55)
ACCELERATION_CAP = Register(85)

PRESENT = Register(40, 24)
"""The block that is read in every tick: from `TORQUE` to `HEAT_C`."""
EVERYTHING = Register(0, 64)

VOLTAGE_BIT = 1
SENSOR_BIT = 2
HEAT_BIT = 4
STRAIN_BITS = 8 | 32  # Too much current, or too much load.


class Reply(NamedTuple):
    """One servo's registers from address `first` on, and its error bits."""

    first: int
    data: bytes
    errors: int

    def value(self, register: Register) -> int:
        """Decode a register: little-endian, as a sign bit and a magnitude."""
        at = register.address - self.first
        raw = int.from_bytes(self.data[at : at + register.size], "little")
        sign = 1 << register.sign_bit
        magnitude = raw & (sign - 1)
        return -magnitude if raw & sign else magnitude

    @property
    def setup(self) -> ServoSetup:
        """The servo's limits and offset. The reply must cover `EVERYTHING`."""
        return ServoSetup(self.value(MIN_TICKS), self.value(MAX_TICKS), self.value(OFFSET))

    def alarm(self, servo: str, ignored: int = 0) -> Fault | None:
        """Return the fault that the servo's error bits stand for, apart from `ignored`, or None.

        `servo` is its name in the message. The reply must cover `PRESENT`.
        """
        errors = self.errors & ~ignored
        if errors & VOLTAGE_BIT:
            return Fault(
                FaultCode.SERVO_VOLTAGE,
                f"The {servo} gets {self.value(DECIVOLTS) / 10:g} V. That is outside its limits. "
                "Check that the supply is the one for these servos.",
            )
        if errors & HEAT_BIT:
            return Fault(
                FaultCode.SERVO_HOT,
                f"The {servo} has overheated, at {self.value(HEAT_C)} C. It goes limp, so support "
                "the arm. Switch the supply off until it has cooled.",
            )
        if errors & STRAIN_BITS:
            return Fault(
                FaultCode.SERVO_OVERLOAD,
                f"The {servo} is overloaded, and has cut its torque. Support the arm and free the "
                "joint. If the fault stays, switch the supply off and on again.",
            )
        if errors & SENSOR_BIT:
            return Fault(
                FaultCode.OUTPUT_FAILED,
                f"The {servo} reports a failed angle sensor. Support the arm, and switch the "
                "supply off and on again. If it recurs, replace the servo.",
            )
        return None


def find_adapter() -> str:
    """Return the only port with a bus adapter's USB id. Raise if there are none or several."""
    found = [
        Candidate(port.device, f"{ADAPTERS[port.vid, port.pid]} USB serial chip", None)
        for port in all_ports()
        if (port.vid, port.pid) in ADAPTERS
    ]
    if len(found) > 1:
        raise SeveralPortsError(found)
    if not found:
        raise SetupError(
            "no_port",
            "No servo bus adapter is plugged in.",
            "Plug it in with a cable that carries data, or name its port with --port.",
        )
    return found[0].device


class Bus:
    """A servo bus. It opens its port on first use and after a loss. It raises MachineError."""

    def __init__(self, port: str, baud: int, ids: Mapping[str, int]) -> None:
        self.port = port
        self.baud = baud
        self.ids = dict(ids)
        self._controller: Sts3215PyController | None = None

    def called(self, name: str) -> str:
        """Return how a message names this servo, such as "elbow servo (id 3)"."""
        return f"{name} servo (id {self.ids[name]})"

    def read(self, block: Register) -> dict[str, Reply]:
        """Read from every servo in one sync read, or raise a fault that names the silent ones."""
        if replies := self._sync_read(list(self.ids.values()), block, TIMEOUTS_S):
            return dict(zip(self.ids, replies, strict=True))
        silent = [name for name in self.ids if not self.read_one(name, TORQUE)]
        if not silent:
            raise fault_error(
                FaultCode.LINK_NOISE,
                "The servos' answers keep arriving damaged. Check their cables and their supply.",
            )
        if len(silent) == len(self.ids):
            message = f"No servo answers on {self.port}. Check their supply and the first cable"
        else:
            names = " or the ".join(map(self.called, silent))
            message = f"There is no answer from the {names}. Support the arm and check the cables"
        raise fault_error(FaultCode.SERVO_SILENT, f"{message}, then run `hanoi-robot doctor`.")

    def read_one(
        self, name: str, block: Register, timeouts_s: Sequence[float] = ROLL_CALL_S
    ) -> Reply | None:
        """Read a block of registers from one servo, or return None if it does not answer."""
        replies = self._sync_read([self.ids[name]], block, timeouts_s)
        return replies[0] if replies else None

    def write(self, register: Register, values: Mapping[str, int]) -> None:
        """Write a register of these servos in one packet. It is unanswered, and may be lost."""
        if not values:
            return
        data = [list(value.to_bytes(register.size, "little")) for value in values.values()]
        with self._ignoring_damage():
            self._open().sync_write_raw_data([self.ids[n] for n in values], register.address, data)

    def set(self, register: Register, values: Mapping[str, int]) -> None:
        """Write a register of these servos until the values read back, or raise FaultError."""
        for _ in TIMEOUTS_S:
            self.write(register, values)
            replies = self.read(register)
            wrong = [name for name in values if replies[name].value(register) != values[name]]
            if not wrong:
                return
        raise fault_error(
            FaultCode.OUTPUT_FAILED,
            f"The {self.called(wrong[0])} does not accept {values[wrong[0]]} in its register "
            f"{register.address}. Support the arm, and switch its supply off and on again.",
        )

    def close(self) -> None:
        """Close the port. The servos keep their goals and their torque."""
        if self._controller:
            with suppress(RuntimeError):
                self._controller.close()
        self._controller = None

    def _sync_read(
        self, ids: list[int], block: Register, timeouts_s: Sequence[float]
    ) -> list[Reply]:
        """Read a block from these servos, trying once for each timeout. Return [] if all fail."""
        for timeout_s in timeouts_s:
            with self._ignoring_damage():
                controller = self._open()
                controller.set_timeout(timeout_s)
                answers = controller.sync_read_raw_data_with_error(ids, block.address, block.size)
                if all(len(data) == block.size for data, _ in answers):  # Else a late answer.
                    return [Reply(block.address, bytes(data), bits) for data, bits in answers]
        return []

    @contextmanager
    def _ignoring_damage(self) -> Iterator[None]:
        """Swallow rustypot's error for a lost or damaged packet. Raise FaultError for any other."""
        try:
            yield
        except RuntimeError as error:
            if not _GARBLED.search(str(error)):
                self.close()
                raise fault_error(
                    FaultCode.CABLE_UNPLUGGED,
                    f"{self.port} has gone: the USB cable is out. The servos hold for as long as "
                    "they have their supply. Plug the cable in again.",
                ) from error

    def _open(self) -> "Sts3215PyController":
        """Return rustypot's connection to the bus, opening the port if it is closed."""
        self._controller = self._controller or self._connect()
        return self._controller

    def _connect(self) -> "Sts3215PyController":
        """Open the port, waiting briefly if it is busy. Raise an error that says why it fails."""
        try:
            from rustypot import Sts3215PyController
        except ImportError as error:
            problem = extras.FEETECH.problem or f"The library rustypot does not load ({error})."
            raise SetupError("library_missing", problem, extras.FEETECH.remedy) from error
        for _ in range(BUSY_TRIES):
            try:
                return Sts3215PyController(self.port, self.baud, TIMEOUTS_S[0])
            except OSError as error:
                if not _BUSY.search(str(error)):
                    raise self._why_not_open(str(error)) from error
            time.sleep(BUSY_WAIT_S)
        raise PortBusyError(f"Another program, such as LeRobot, is using {self.port}. Close it.")

    def _why_not_open(self, text: str) -> SetupError:
        """Return our error for rustypot's failure to open the port, which comes with no errno."""
        if "Permission denied" in text:
            return no_permission(Path(self.port))
        return SetupError(
            "no_port",
            f"{self.port} does not open as a serial port: {text}.",
            "Plug the adapter in, and check --port or `port` in the rig file.",
        )
