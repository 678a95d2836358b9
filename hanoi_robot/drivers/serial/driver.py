"""The `serial` backend: a board plays the frames, and this end keeps its queue full."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace

from hanoi_robot.drivers.clock import Clock
from hanoi_robot.drivers.driver import FRAME_S, STOPPED, DriverStatus, Frame, require_wiring
from hanoi_robot.drivers.playback import Point
from hanoi_robot.drivers.pulses import PulseMap
from hanoi_robot.drivers.serial import messages, power_marker
from hanoi_robot.drivers.serial.faults import explain
from hanoi_robot.drivers.serial.held_session import HeldSession, wait_until_still
from hanoi_robot.drivers.serial.identity import WrongBoardError, family_on, opening_resets
from hanoi_robot.drivers.serial.link import SerialLink, StopSwitchWatch, switch_off
from hanoi_robot.drivers.serial.messages import (
    MAX_SERVOS,
    BoardSetup,
    Channel,
    Command,
    Hello,
    PulseMode,
)
from hanoi_robot.drivers.serial.ports import Port, SerialPort, UnpluggedError, find_port, named_port
from hanoi_robot.drivers.serial.probe import (
    NoFirmwareError,
    describe,
    greet,
    require_current_firmware,
)
from hanoi_robot.drivers.switching import OFF_PULSES
from hanoi_robot.errors import Fault, FaultCode, FaultError, HanoiError, InputError, MachineError
from hanoi_robot.rig import Rig
from hanoi_robot.rig.boards import ARDUINO, BoardFamily

log = logging.getLogger(__name__)

_CLOSING_TICKS = 25
"""How long `close` goes on repeating commands that the board has not confirmed."""
_OFF_PULSES_S = 2 * OFF_PULSES * FRAME_S
"""The wait after a release. A new session any sooner would cut off a switch's off pulses."""
_REOPEN_S = 30.0
"""The wait between tries to watch a silent board's stop switch, since each try blocks."""
_LEFT_ON = "Another program left the servos on, and a new session would drop the arm."


class SerialDriver:
    """A `Driver` for our firmware. Its status is the board's last answer, plus any later orders."""

    def __init__(
        self,
        rig: Rig,
        clock: Clock,
        device: str | None = None,
        *,
        open_port: Callable[[str], Port] = SerialPort,
    ) -> None:
        """Without `device`, the port is the rig's, or else the only one that looks like a board."""
        self._map = PulseMap(rig)
        self._setup = board_setup(rig)
        self._device = named_port(rig, device)
        self._named_family = require_wiring(rig.wiring.serial, "serial").family
        self._family: BoardFamily = ARDUINO
        """That of the board which answered last."""
        self._clock = clock
        self._open_port = open_port
        self._port: Port | None = None
        self._link: SerialLink | None = None
        self._lost: Fault | None = None
        """Why the board is out of reach, once it is."""
        self._queue_frames = 0
        self._executed_before = 0
        """The board's count of frames when this process joined its session."""
        self._watch: StopSwitchWatch | None = None
        self._watch_from_s = clock.now()

    @property
    def outlasts_host(self) -> bool:
        """Whether the board that was energised would go on holding the arm for another process."""
        return not self._family.resets_on_open

    def held_session(self) -> HeldSession | None:
        """Return the session in which the board holds the arm for an earlier process, or None.

        It disturbs nothing, so a port that might reset its board stays shut. Raise MachineError if
        a board that can be asked does not answer.
        """
        if self._link or not self._can_ask_undisturbed():
            return None
        was_closed = self._port is None
        try:
            port, _ = self._connect()
            board = describe(port, self._clock)
            if not board.holding:
                return None
            status = wait_until_still(port, self._clock)
            pulses_us = describe(port, self._clock, board.family).pulses_us
        finally:
            if was_closed:
                self.close()
        if status.mode == PulseMode.OFF or not pulses_us:  # Those were a switch's last off pulses.
            return None
        return HeldSession(status, pulses_us, explain(status, self._setup, board.family))

    def rejoin(self, held: HeldSession) -> None:
        """Take over a held session in place of `energise`, and have the arm go on along its path.

        Frames count from the one that it executed last. The next that is sent follows its queue.
        """
        port, hello = self._connect()
        self._family = describe(port, self._clock).family
        self._link = SerialLink.joining(port, self._clock, held)
        self._lost = None
        self._watch = None
        self._queue_frames = hello.queue_frames
        self._executed_before = self._link.executed
        power_marker.mark(port.device)
        self.clear()
        self.resume()
        log.info("%s: joined the session after frame %d", port.device, self._executed_before)

    def locate(self) -> None:
        """Return None, since hobby servos cannot report their positions."""

    def energise(self, frame: Frame) -> None:
        """Start the pulses at this frame. With a soft start, `status` is energised 6 s later."""
        first = self._map.first_point(frame)
        try:
            self._start(first)
        except MachineError:
            self.close()
            raise

    def send(self, frames: Sequence[Frame]) -> None:
        """Queue frames for the board. They are dropped if the board is out of reach."""
        if self._link is None or self._link.queued + len(frames) > self._queue_frames:
            raise ValueError("More frames were sent than the status had room for.")
        if not self._lost:
            with self._catching_link_loss():
                self._link.send(map(self._map.point, frames))

    def pause(self) -> None:
        self._order(Command.PAUSE)

    def resume(self) -> None:
        self._order(Command.RESUME)

    def stop(self) -> None:
        self._order(Command.STOP)

    def clear(self) -> None:
        self._order(Command.CLEAR)

    def power_off(self) -> None:
        """End the pulses and switch the servo power off, or raise MachineError if unconfirmed."""
        link = self._link
        self._link = None
        self._watch = None
        try:
            port = self._switch_off(link.command_numbers if link else ())
        except MachineError as error:
            self.close()
            if link:
                self._lose(Fault(FaultCode.BOARD_SILENT, str(error)))
            raise
        self._lost = None
        self._watch_from_s = self._clock.now() + _OFF_PULSES_S
        power_marker.unmark(port.device)

    def status(self) -> DriverStatus:
        """Exchange messages with the board, and return its state. A lost link is a fault."""
        if self._link is None:
            return DriverStatus(fault=self._lost)
        if not self._lost:
            with self._catching_link_loss():
                self._link.exchange()
        status = self._status_of(self._link)
        if self._lost is None:
            return status
        energised = status.energised and self._lost.code != FaultCode.BOARD_RESET
        return replace(status, energised=energised, room=0, moving=False, fault=self._lost)

    def stop_switch_open(self) -> bool:
        """Return whether the stop switch is open, or has been since the last call.

        Losing a board that was being watched counts as one opening, as the door may have moved.
        """
        if self._setup.stop_pin is None or self._link or self._clock.now() < self._watch_from_s:
            return False
        try:
            self._watch = self._watch or self._begin_watch()
            return self._watch.is_open()
        except HanoiError as error:
            log.info("The stop switch cannot be watched: %s", error)
            was_watching = self._watch is not None
            self.close()
            self._watch_from_s = self._clock.now() + _REOPEN_S
            return was_watching

    def close(self) -> None:
        """Close the port. The board goes on holding the arm: an Arduino until the next opening."""
        for _ in range(_CLOSING_TICKS):  # A last stop must not be lost to noise.
            if self._link is None or self._lost or not self._link.commands:
                break
            self._clock.sleep(FRAME_S)
            self.status()
        if self._port is not None:
            self._port.close()
        self._port = None
        self._link = None
        self._watch = None

    def _connect(self) -> tuple[Port, Hello]:
        """Greet the board on the open port, or else open it afresh, which resets an Arduino."""
        if self._port:
            with suppress(NoFirmwareError):  # Asking keeps a reset Mega in its bootloader.
                return self._port, greet(self._port, self._clock, after_reset=False)
            self.close()
        device = self._device or find_port()
        self._require_named_family(device, family_on(device))
        resets = opening_resets(device)
        self._port = self._open_port(device)
        return self._port, greet(self._port, self._clock, after_reset=resets)

    def _can_ask_undisturbed(self) -> bool:
        """Return whether the board is there, and is known not to reset when its port is opened."""
        try:
            return not opening_resets(self._device or find_port())
        except HanoiError:  # Energising says what is wrong with the port.
            return False

    def _require_named_family(self, device: str, found: BoardFamily | None) -> None:
        """Raise WrongBoardError if the board is known not to be what the rig file says."""
        if found and self._named_family and found is not self._named_family:
            raise WrongBoardError(device, found, self._named_family)

    def _begin_watch(self) -> StopSwitchWatch:
        """Start watching the stop switch, unless that could drop a held arm."""
        was_closed = self._port is None
        if was_closed and power_marker.is_marked(self._device or find_port()):
            raise MachineError(_LEFT_ON)
        port, hello = self._connect()
        # A marker ends when the computer restarts, and a Pico with power of its own does not.
        if was_closed and hello.session and describe(port, self._clock).holding:
            raise MachineError(_LEFT_ON)
        return StopSwitchWatch(port, self._clock, self._setup, hello.session)

    def _switch_off(self, numbers: Sequence[int]) -> Port:
        """Release the servos and return the port. If that fails on the open port, open it afresh.

        `numbers` are those that the board may expect its next command to have.
        """
        if self._port:
            with suppress(MachineError):
                switch_off(self._port, self._clock, numbers)
                return self._port
            self.close()
        port, _ = self._connect()
        switch_off(port, self._clock)
        return port

    def _start(self, first: Point) -> None:
        """Connect, check the firmware and start the pulses. Raise if the board refuses."""
        if self._lost:
            self.close()
        self._link = None
        self._lost = None
        port, hello = self._connect()
        require_current_firmware(port, self._clock)
        self._family = describe(port, self._clock, self._named_family).family
        self._require_named_family(port.device, self._family)
        power_marker.mark(port.device)
        # A hello may be older than the watch's session, which the board would take for a repeat.
        session = messages.next_session(self._watch.session if self._watch else hello.session)
        self._watch = None
        link = SerialLink.beginning(port, self._clock, session, self._setup, first)
        not_ready = {PulseMode.ACCEPTED}
        if not self._setup.soft_start:  # A soft start takes 6 s, which must not block the caller.
            not_ready.add(PulseMode.STARTING)
        link.exchange()
        while link.board is None or link.board.mode in not_ready:
            self._clock.sleep(FRAME_S)
            link.exchange()
        if link.board.mode == PulseMode.OFF:
            power_marker.unmark(port.device)
            raise FaultError(explain(link.board, self._setup, self._family) or STOPPED)
        self._link = link
        self._executed_before = 0
        self._queue_frames = hello.queue_frames
        log.info("%s: energised", port.device)

    def _order(self, command: Command) -> None:
        """Send a command to the board, if it is energised.

        A board that no longer answers may still hear us, so it is sent a stop but nothing else.
        """
        if self._link and (not self._lost or command == Command.STOP):
            with self._catching_link_loss():
                self._link.order(command)

    def _status_of(self, link: SerialLink) -> DriverStatus:
        """Return the board's last status, as it will be once the unconfirmed commands arrive."""
        assert link.board is not None
        fault = explain(link.board, self._setup, self._family)
        for command in link.commands:
            if command == Command.STOP:
                fault = fault or STOPPED
            elif command == Command.CLEAR and fault and fault.code.can_go_on:
                fault = None
        return DriverStatus(
            energised=link.board.mode == PulseMode.ON,
            executed=link.executed - self._executed_before,
            queued=link.queued,
            room=self._queue_frames - link.queued,
            # Until the board confirms a pause, it may have set off on frames that it holds.
            moving=link.board.moving or bool(link.commands and link.queued),
            fault=fault,
        )

    @contextmanager
    def _catching_link_loss(self) -> Iterator[None]:
        """Catch an unplugged cable or a failed link within the block, and latch it as a fault."""
        try:
            yield
        except UnpluggedError as error:
            self._lose(Fault(FaultCode.CABLE_UNPLUGGED, str(error)))
        except FaultError as error:
            self._lose(error.fault)

    def _lose(self, fault: Fault) -> None:
        """Record and log why the board is out of reach, unless a cause is already recorded."""
        if self._lost is None:
            self._lost = fault
            log.error("%s: %s", fault.code, fault.message)


def board_setup(rig: Rig) -> BoardSetup:
    """Return the pins and limits to send to a board. Raise InputError for an unfit rig."""
    wiring = require_wiring(rig.wiring.serial, "serial")
    if len(rig.servos) > MAX_SERVOS:
        raise InputError(
            f"The rig has {len(rig.servos)} servos, but the firmware drives at most {MAX_SERVOS}. "
            "Remove some from the rig file, or use a Raspberry Pi backend."
        )
    pulses = PulseMap(rig)
    channels = tuple(
        Channel(name, wiring.pins[name], line.least, line.most, step_us)
        for name, line, step_us in zip(
            pulses.names, pulses.encodings, pulses.step_limits_us, strict=True
        )
    )
    return BoardSetup(
        channels, wiring.power_pin, wiring.soft_start, wiring.stop_pin, pulses.switches
    )
