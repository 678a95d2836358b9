"""What a Pi's three pulse outputs share: the order in which pulses and power come and go."""

import logging
import time
from abc import ABC, abstractmethod
from contextlib import ExitStack, suppress
from typing import Any

from hanoi_robot.drivers.driver import FRAME_S, require_wiring
from hanoi_robot.drivers.pi.header import Header
from hanoi_robot.drivers.pulses import OFF
from hanoi_robot.drivers.switching import OFF_PULSES, switch_outputs
from hanoi_robot.drivers.tool_watchdog.host import ToolWatchdog
from hanoi_robot.errors import Fault, FaultCode, FaultError, HanoiError, MachineError
from hanoi_robot.rig import Rig

log = logging.getLogger(__name__)
_UNKNOWN = -1
"""Stands for a width after a write that failed, which may or may not have arrived."""
_RETRY_S = 5.0
HIGH = round(FRAME_S * 1e6)
"""The width for a plain pin that is on: the whole period."""


class PiOutput(ABC):
    """A `PulseOutput` that opens its device afresh at every `start`, and closes it at `end`."""

    backend: str
    """The name of its table under [wiring] in the rig file."""
    _servos_on_header = False

    def __init__(self, rig: Rig, watchdog: ToolWatchdog | None = None) -> None:
        self._rig = rig
        self._watchdog = watchdog or ToolWatchdog()
        self._wiring = require_wiring(getattr(rig.wiring, self.backend), self.backend)
        numbers = getattr(self._wiring, self._wiring.servos_key)
        self._leads: dict[str, int] = {name: numbers[name] for name in rig.servos}
        """Each servo's pin or channel, in the rig's order."""
        self._off = (OFF,) * len(rig.servos)
        self._tool = switch_outputs(rig)
        self._opened = ExitStack()
        self._header: Header | None = None
        self._pulses_us: tuple[int, ...] = ()
        """What the device was last given. Empty unless this output is driving it."""
        self._warned = False
        self._read_again_s = 0.0

    def start(self, pulses_us: tuple[int, ...]) -> None:
        """Open the device, begin the pulses and switch the power on, or raise MachineError."""
        try:
            self._close_device()
            self._start(pulses_us)
        except Exception as error:
            self._close_device()
            self._watchdog.leave()
            if isinstance(error, HanoiError):
                raise
            raise MachineError(
                f"The servo pulses could not be started: {error}. Run `hanoi-robot doctor`."
            ) from error

    def write(self, pulses_us: tuple[int, ...]) -> None:
        """Set the widths for the next tick, and tell the watchdog whether the tool is on."""
        widths_us = list(pulses_us)
        for each in self._tool:
            if each.plain_pin:
                widths_us[each.place] = HIGH if each.is_on(pulses_us[each.place]) else OFF
        tool_on = any(each.is_on(pulses_us[each.place]) for each in self._tool)
        if tool_on:
            self._watchdog.note_tool(on=True)
        self._pulse_if_changed(tuple(widths_us))
        self._watchdog.note_tool(on=tool_on)  # It counts as off only once the write has succeeded.

    def sense(self) -> Fault | None:
        """Return the fault for an open stop switch or a failed device, or None."""
        return self._sense_while_driving() if self._pulses_us else self._sense_while_off()

    def end(self) -> None:
        """Switch the servo power off, end the pulses and close the device. Raise if that fails."""
        with ExitStack() as steps:  # In reverse order, and each even if the one before failed.
            steps.callback(self._watchdog.leave)
            steps.callback(self._close_device)
            steps.callback(self._switch_pin_off, "enable_pin")
            steps.callback(time.sleep, FRAME_S)  # A last pulse cut short would fling its servo.
            steps.callback(self._end_pulses)
            steps.callback(self._switch_pin_off, "power_pin")

    def close(self) -> None:
        """Switch the tool off and close the device. If that fails, the watchdog tries again."""
        try:
            if self._pulses_us and _UNKNOWN not in self._pulses_us:
                self._switch_tool_off(self._pulses_us)
        finally:
            self._close_device()
            self._watchdog.leave()

    def switch_off_a_tool_left_on(self) -> None:
        """Open the device, switch the tool off and close the device again.

        Every other output of the rig would lose its pulses, so it must list only the switches.
        """
        try:
            self._open()
            self._switch_tool_off(self._off)
        finally:
            self._close_device()

    @abstractmethod
    def _open(self) -> None:
        """Get the device ready, leaving in `_opened` whatever must be closed."""

    @abstractmethod
    def _pulse(self, pulses_us: tuple[int, ...]) -> None:
        """Give the device new widths."""

    @abstractmethod
    def _pulsing(self) -> bool:
        """Read the device back, and return whether any servo is still getting pulses."""

    def _check(self) -> Fault | None:
        """Return a fault if the device has stopped pulsing by itself, or else None."""
        return None

    def _sense_while_driving(self) -> Fault | None:
        """Return the fault for a failed device or an open stop switch, or None."""
        try:
            return self._check() or self._read_stop_switch()
        except Exception as error:  # Each pin library has an exception class of its own.
            return Fault(
                FaultCode.OUTPUT_FAILED,
                f"The pulse output does not answer: {error}. Check its wiring and power.",
            )

    def _sense_while_off(self) -> Fault | None:
        """Return the fault for an open stop switch, claiming no other pin.

        If the pin cannot be read, return None and retry later: `start` will report the cause.
        """
        if time.monotonic() < self._read_again_s:
            return None
        try:
            return self._read_stop_switch()
        except Exception:  # Each pin library has an exception class of its own.
            self._read_again_s = time.monotonic() + _RETRY_S
            with suppress(Exception):
                self._close_device()
            return None

    def _pulse_if_changed(self, widths_us: tuple[int, ...]) -> None:
        """Give the device these widths unless it has them. After a failure, they are unknown."""
        if widths_us != self._pulses_us:
            try:
                self._pulse(widths_us)
            except Exception:
                self._pulses_us = (_UNKNOWN,) * len(widths_us)
                raise
            self._pulses_us = widths_us

    def _close_device(self) -> None:
        """Close all that is open. It ends no pulses that the device can keep up by itself."""
        self._header = None
        self._pulses_us = ()
        self._opened.close()

    def _switch_tool_off(self, others_us: tuple[int, ...]) -> None:
        """Send the tool's switches their off pulses and wait for them. Servos get `others_us`."""
        if self._tool:
            off_us = {each.place: each.off_us for each in self._tool}
            self.write(tuple(off_us.get(at, width) for at, width in enumerate(others_us)))
            time.sleep(OFF_PULSES * FRAME_S)

    def _switch_pin_off(self, use: str) -> None:
        """Switch off the power pin or the enable pin, if the rig has it."""
        if use in self._wiring.switch_pins:
            self._control_pin(use).off()

    def _end_pulses(self) -> None:
        """End every servo's pulses, and raise MachineError unless the device confirms that."""
        if not self._pulses_us:  # Any pulses are an earlier process's.
            self._open()
        self._pulses_us = ()  # Every servo is written, whatever it is thought to have.
        self._switch_tool_off(self._off)
        self.write(self._off)
        if self._pulsing():
            raise MachineError(
                "The servos' pulses go on although they were switched off. Support the arm, "
                "switch the servo supply off, then run `hanoi-robot doctor`."
            )
        self._watchdog.dismiss()

    def _start(self, pulses_us: tuple[int, ...]) -> None:
        """Open the device, check the stop switch, start the pulses and then the servo power."""
        self._open()
        for use in self._wiring.switch_pins:
            self._control_pin(use)
        # Servos jump to their first pulse, so the door must be shut.
        if fault := self._sense_while_driving():
            raise FaultError(fault)
        self.write(pulses_us)
        if self._tool:
            self._watchdog.take_over(SwitchRelease(type(self), self._rig))
        for use in ("enable_pin", "power_pin"):
            if use in self._wiring.switch_pins:
                time.sleep(FRAME_S)  # The pulses come first, so no servo wakes without a target.
                self._control_pin(use).on()

    def _open_header(self) -> Header:
        """Return the Pi's header, opening the pin library on first use."""
        if self._header is None:
            self._header = Header(for_servos=self._servos_on_header)
            self._opened.callback(self._header.close)
        return self._header

    def _control_pin(self, use: str) -> Any:
        """Return the gpiozero device on the stop, power or enable pin, claiming it if need be."""
        return self._open_header().control_pin(use, self._wiring.switch_pins[use])

    def _read_stop_switch(self) -> Fault | None:
        """Return the fault for an open stop switch, or None if it is closed or there is none."""
        if self._wiring.stop_pin is None or self._control_pin("stop_pin").value:
            return None
        return Fault(
            FaultCode.STOP_SWITCH,
            f"The stop switch on GPIO {self._wiring.stop_pin} is open. Close it; if it is closed, "
            "check its wires.",
        )

    def _changes(self, pulses_us: tuple[int, ...]) -> list[tuple[int, int]]:
        """Return the index and the new width of each servo whose width differs from its last."""
        before = dict(enumerate(self._pulses_us))
        return [(at, width) for at, width in enumerate(pulses_us) if width != before.get(at)]

    def _warn_once(self, sentences: tuple[str, ...]) -> None:
        """Log a warning, if there is one, but only the first time that the device is opened."""
        if sentences and not self._warned:
            self._warned = True
            log.warning(" ".join(sentences))


class SwitchRelease:
    """A `ToolRelease` for a magnet, a pump or a valve. It touches no servo and no power pin.

    It acts at once, as `PiOutput.close` does: no later host could go on carrying the disk.
    """

    hold_s = 0.0
    patience_s = 10.0

    def __init__(self, output_class: type[PiOutput], rig: Rig) -> None:
        self.tool = f"{rig.gripper.kind} tool"
        self._output_class = output_class
        switches = {each.name: rig.servos[each.name] for each in switch_outputs(rig)}
        self._rig = rig.but(servos=switches)

    def is_gone(self) -> bool:
        """Return False, since a Pi's own outputs cannot be unplugged."""
        return False

    def switch_off(self) -> bool:
        """Switch the tool off, and return True: it is taken to have been on."""
        self._output_class(self._rig).switch_off_a_tool_left_on()
        return True
