"""The servos' registers, read and written by servo name through rustypot.

Addresses are from LeRobot's `motors/feetech/tables.py`, and error bits from Feetech's own SDK.
"""

import re
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from hanoi_robot.drivers.operating_system import SetupError, no_permission
from hanoi_robot.drivers.serial.ports import Candidate, PortBusyError, SeveralPortsError
from hanoi_robot.errors import Fault, FaultCode, FaultError
from hanoi_robot.rig.servos import ServoSetup

if TYPE_CHECKING:
    from rustypot import Sts3215PyController

ADAPTERS = {(0x1A86, 0x55D3): "CH343", (0x1A86, 0x7523): "CH340"}
TIMEOUTS_S = (0.01, 0.01, 0.02, 0.02, 0.04, 0.05, 0.1, 0.25)
"""One for each try. With 1 % of packets lost, all eight fail in one frame in two billion."""
ROLL_CALL_S = (0.02, 0.03)
BUSY_TRIES = 10
BUSY_WAIT_S = 0.05
"""The tool watchdog has the port for a moment, which must not turn a new host away."""
_GARBLED = re.compile("timed out|Parsing|Checksum|Incorrect")
"""rustypot has one exception class. Any other text is the operating system's, about the port."""


class Register(NamedTuple):
    address: int
    size: int = 1
    sign_bit: int = 15


FIRMWARE_MAJOR, FIRMWARE_MINOR = Register(0), Register(1)
MIN_TICKS, MAX_TICKS = Register(9, 2), Register(11, 2)
OFFSET = Register(31, 2, sign_bit=11)
SAVED_TORQUE_LIMIT, OPTIONS, GAIN, MODE = Register(16, 2), Register(18), Register(21), Register(33)
# Only these are ever written. None is in the EEPROM, which ends at 39.
TORQUE, ACCELERATION, GOAL, SPEED = Register(40), Register(41), Register(42, 2), Register(46, 2)
TORQUE_LIMIT, LOCK, ACCELERATION_CAP = Register(48, 2), Register(55), Register(85)
POSITION, DECIVOLTS, HEAT_C = Register(56, 2), Register(62), Register(63)

PRESENT = Register(40, 24)
"""From the torque switch to the heat."""
EVERYTHING = Register(0, 64)
VOLTAGE_BIT, SENSOR_BIT, HEAT_BIT, STRAIN_BITS = 1, 2, 4, 8 | 32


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
        """Return the fault that the error bits stand for. The reply must cover `PRESENT`."""
        errors = self.errors & ~ignored
        if errors & VOLTAGE_BIT:
            code, said = FaultCode.SERVO_VOLTAGE, f"gets {self.value(DECIVOLTS) / 10:g} V"
            advice = "That is outside its limits. Check that the supply is the one for these servos"
        elif errors & HEAT_BIT:
            code, said = FaultCode.SERVO_HOT, f"has overheated, at {self.value(HEAT_C)} C"
            advice = "It lets go, so support the arm. Switch the supply off until it has cooled"
        elif errors & STRAIN_BITS:
            code, said = FaultCode.SERVO_OVERLOAD, "is overloaded, and has cut its torque"
            advice = "Support the arm and free the joint. If it stays so, switch off and on again"
        elif errors & SENSOR_BIT:
            code, said = FaultCode.OUTPUT_FAILED, "reports a failed angle sensor"
            advice = "Support the arm, and switch off and on again. If it recurs, replace the servo"
        else:
            return None
        return Fault(code, f"The {servo} {said}. {advice}.")


def find_adapter() -> str:
    """Return the one port with a bus adapter's USB id. None is opened."""
    from serial.tools.list_ports import comports

    found = [
        Candidate(port.device, f"{chip} USB serial chip", None)
        for port in sorted(comports(), key=lambda port: port.device)
        if (chip := ADAPTERS.get((port.vid or 0, port.pid or 0)))
    ]
    if len(found) > 1:
        raise SeveralPortsError(found)
    if not found:
        remedy = "Plug it in with a cable that carries data, or name its port with --port."
        raise SetupError("no_port", "No servo bus adapter is plugged in.", remedy)
    return found[0].device


class Bus:
    """Opens its port on first use, and again after a loss. Failures are `MachineError`s."""

    def __init__(self, port: str, baud: int, ids: Mapping[str, int]) -> None:
        self.port, self.baud, self.ids = port, baud, dict(ids)
        self._controller: Sts3215PyController | None = None

    def called(self, name: str) -> str:
        return f"{name} servo (id {self.ids[name]})"

    def read(self, block: Register) -> dict[str, Reply]:
        """Read from every servo in one sync read, or raise a fault that names the silent ones."""
        if replies := self._ask(list(self.ids.values()), block, TIMEOUTS_S):
            return dict(zip(self.ids, replies, strict=True))
        silent = [name for name in self.ids if not self.read_one(name, TORQUE)]
        if not silent:
            raise self._noisy()
        if len(silent) == len(self.ids):
            message = f"No servo answers on {self.port}. Check their supply and the first cable"
        else:
            names = " or the ".join(map(self.called, silent))
            message = f"There is no answer from the {names}. Support the arm and check the cables"
        advice = "then run `hanoi-robot doctor`."
        raise FaultError(Fault(FaultCode.SERVO_SILENT, f"{message}, {advice}"))

    def read_one(
        self, name: str, block: Register, timeouts_s: Sequence[float] = ROLL_CALL_S
    ) -> Reply | None:
        """Read from one servo, or return None if it is silent."""
        replies = self._ask([self.ids[name]], block, timeouts_s)
        return replies[0] if replies else None

    def write(self, register: Register, values: Mapping[str, int]) -> None:
        """Send one sync write. Servos do not answer it, so it may be lost."""
        if not values:
            return
        data = [list(value.to_bytes(register.size, "little")) for value in values.values()]
        try:
            self._open().sync_write_raw_data([self.ids[n] for n in values], register.address, data)
        except RuntimeError as error:
            if not _GARBLED.search(str(error)):
                raise self._unplugged() from error

    def set(self, register: Register, values: Mapping[str, int]) -> None:
        """Write until the values read back, or raise."""
        for _ in TIMEOUTS_S:
            self.write(register, values)
            replies = self.read(register)
            if not (wrong := [n for n in values if replies[n].value(register) != values[n]]):
                return
        message = (
            f"The {self.called(wrong[0])} does not take {values[wrong[0]]} in its register "
            f"{register.address}. Support the arm, and switch its supply off and on again."
        )
        raise FaultError(Fault(FaultCode.OUTPUT_FAILED, message))

    def close(self) -> None:
        controller, self._controller = self._controller, None
        if controller:
            with suppress(RuntimeError):
                controller.close()

    def _ask(self, ids: list[int], block: Register, timeouts_s: Sequence[float]) -> list[Reply]:
        controller = self._open()
        for timeout_s in timeouts_s:
            try:
                controller.set_timeout(timeout_s)
                answers = controller.sync_read_raw_data_with_error(ids, block.address, block.size)
            except RuntimeError as error:
                if not _GARBLED.search(str(error)):
                    raise self._unplugged() from error
            else:
                if all(len(data) == block.size for data, _ in answers):  # Else a late answer.
                    return [Reply(block.address, bytes(data), bits) for data, bits in answers]
        return []

    def _open(self) -> "Sts3215PyController":
        if self._controller is None:
            try:
                from rustypot import Sts3215PyController
            except ImportError as error:
                remedy = (
                    'In the folder of hanoi-robot\'s source, run:\n    pip install ".[feetech]"'
                )
                problem = "rustypot, which talks to the servos, is not installed."
                raise SetupError("library_missing", problem, remedy) from error
            self._controller = self._connect(Sts3215PyController)
        return self._controller

    def _connect(self, controller: type["Sts3215PyController"]) -> "Sts3215PyController":
        for _ in range(BUSY_TRIES):
            try:
                return controller(self.port, self.baud, TIMEOUTS_S[0])
            except OSError as error:
                refusal = self._why_not_open(str(error))
                if not isinstance(refusal, PortBusyError):
                    raise refusal from error
            time.sleep(BUSY_WAIT_S)
        raise refusal

    def _why_not_open(self, text: str) -> Exception:
        """rustypot gives no errno. On Windows, "access is denied" means that the port is in use."""
        if re.search("lock|busy|Access is denied", text):
            return PortBusyError(f"Another program is using {self.port}. Close it (LeRobot?).")
        if "Permission denied" in text:
            return no_permission(Path(self.port))
        remedy = "Plug the adapter in, and check --port or `port` in the rig file."
        return SetupError("no_port", f"{self.port} does not open as a serial port: {text}.", remedy)

    def _noisy(self) -> FaultError:
        message = "The servos' answers keep arriving damaged. Check their cables and their supply."
        return FaultError(Fault(FaultCode.LINK_NOISE, message))

    def _unplugged(self) -> FaultError:
        self.close()
        message = (
            f"{self.port} has gone: the USB cable is out. The servos hold for as long as they "
            "have their supply. Plug the cable in again."
        )
        return FaultError(Fault(FaultCode.CABLE_UNPLUGGED, message))
