"""Sessions with a board: frames and commands arrive once and in order, over a lossy wire."""

import logging
from collections import deque
from collections.abc import Iterable
from itertools import islice
from typing import Self

from hanoi_robot.drivers.clock import Clock
from hanoi_robot.drivers.driver import FRAME_S, fault_error
from hanoi_robot.drivers.playback import Point
from hanoi_robot.drivers.pulses import OFF
from hanoi_robot.drivers.serial import messages
from hanoi_robot.drivers.serial.held_session import HeldSession
from hanoi_robot.drivers.serial.messages import (
    BAUD,
    FRESH_HELLO,
    BoardFault,
    BoardSetup,
    BoardStatus,
    Command,
    PulseMode,
)
from hanoi_robot.drivers.serial.packets import Unpacker, pack
from hanoi_robot.drivers.serial.ports import Port
from hanoi_robot.drivers.serial.probe import BOOT_S
from hanoi_robot.errors import FaultCode, FaultError, MachineError

log = logging.getLogger(__name__)

_BYTE_S = 10 / BAUD  # With its start and stop bits.
_BACKLOG_S = 0.8 * FRAME_S
"""Frames go out only while the wire is this close to idle: a stop cannot overtake sent bytes."""
_POLL_S = FRAME_S / 2
_COMMANDS_AT_ONCE = 8
_LOG_RETRIES_S = 10.0
_SWITCHING_OFF_S = 2.0
_PATIENCE_S = BOOT_S
"""How long the board may confirm nothing, before the host suspects noise or a reset."""
_LISTENING_S = 5.5
"""Any byte holds a Mega that has reset in its bootloader, until it has heard none for 5 s."""
_LONGEST_STEP_S = 0.1
"""The most that one check counts, so that a stalled host does not blame the board."""
_LAST_BYTES_S = 0.5  # A cable that is cut may first deliver part of a packet.
_PATH_BROKEN = (BoardFault.OUT_OF_RANGE, BoardFault.STEP_TOO_LARGE, BoardFault.ON_TOO_LONG)


class SerialLink:
    """Sends frames and commands reliably, going back to the first that the board missed.

    The wire keeps bytes in order, so the answer to a poll tells the fate of everything sent
    before that poll. Retries therefore need no timer, whatever the USB adapter's latency.
    """

    def __init__(self, port: Port, clock: Clock, session: int, energise: bytes) -> None:
        """Use `beginning` or `joining`. Until the board answers, it is sent `energise`."""
        self.board: BoardStatus | None = None
        """The latest answer in this session."""
        self.commands: deque[Command] = deque()
        """The commands that the board has not confirmed."""
        self.executed = 0
        self.retries = 0
        self._port = port
        self._clock = clock
        self._session = session
        self._energise = energise
        self._unpacker = Unpacker()
        self._monitor = _LinkMonitor(port.device, clock)
        self._frames: deque[Point] = deque()  # Those that the board has not confirmed.
        self._received = 0  # The number of the last frame that the board has confirmed.
        self._written = 0  # The number of the last frame that was put on the wire.
        self._commands_done = 0
        self._token = 0
        self._written_at_poll: dict[int, int] = {}
        self._idle_at_s = clock.now()
        self._poll_at_s = clock.now()
        self._log_at_s = clock.now()

    @classmethod
    def beginning(
        cls, port: Port, clock: Clock, session: int, setup: BoardSetup, first: Point
    ) -> Self:
        """Return a link whose first `exchange` begins a session, by energising at `first`."""
        return cls(port, clock, session, messages.energise(session, setup, first))

    @classmethod
    def joining(cls, port: Port, clock: Clock, held: HeldSession) -> Self:
        """Return a link that goes on with the numbers of a session that is under way."""
        link = cls(port, clock, held.status.session, energise=b"")
        link.board = held.status
        link.executed = held.status.executed
        link._received = link.executed + held.queued
        link._commands_done = held.status.commands_done
        return link

    @property
    def queued(self) -> int:
        """How many frames were given to `send` and are not yet executed by the board."""
        return self._received + len(self._frames) - self.executed

    @property
    def command_numbers(self) -> range:
        """Every number that the board may expect next, given the unconfirmed commands."""
        return range(self._commands_done + 1, self._commands_done + len(self.commands) + 2)

    def send(self, points: Iterable[Point]) -> None:
        """Queue frames for the board, and write as many as the wire has room for now."""
        self._frames.extend(points)
        if not self._monitor.listening:
            self._write_frames()

    def order(self, command: Command) -> None:
        """Queue a command for the board, and write it at once.

        While the host keeps quiet to hear whether the board has reset, only a new stop is written.
        """
        new_stop = command == Command.STOP and command not in self.commands
        self.commands.append(command)
        if new_stop or not self._monitor.listening:  # A board that is not heard may yet hear.
            self._monitor.note_bytes_sent()
            self._write_commands()
            self._write_poll()

    def exchange(self) -> None:
        """Read the answers, then write what is due. Raise `FaultError` if the board is lost."""
        data = self._port.read()
        for message in self._unpacker.take(data):
            if status := BoardStatus.read(message):
                self._on_status(status)
            elif self.board is not None and message.startswith(FRESH_HELLO):
                raise _board_reset(self._port.device, self.executed)
        self._monitor.check(bytes_arrived=bool(data))
        if self._clock.now() >= self._poll_at_s and not self._monitor.listening:
            if self.board is None:
                self._write(self._energise)
            self._write_commands()
            self._write_frames()
            self._write_poll()

    def _on_status(self, status: BoardStatus) -> None:
        """Act on a status from the board, and resend the frames that it shows were lost.

        Raise FaultError if its session has changed, which means that the board has reset.
        """
        if status.session != self._session:
            if self.board is not None:
                raise _board_reset(self._port.device, self.executed)
        elif self._confirm(status):
            self.board = status
            if status.fault in _PATH_BROKEN:
                self._frames.clear()  # The board will take no more.
            if self._written_at_poll.pop(status.token, 0) > self._received and self._frames:
                self._go_back()

    def _confirm(self, status: BoardStatus) -> bool:
        """Drop the commands and frames that a status confirms, and return True.

        Return False, changing nothing, if its counters are impossible: a CRC can miss damage.
        """
        commands = (status.commands_done - self._commands_done) % 2**8
        frames = (status.received - self._received) % 2**16
        executed = self.executed + (status.executed - self.executed) % 2**16
        too_many = commands > len(self.commands) or frames > len(self._frames)
        if too_many or executed > self._received + frames:
            return False
        self.commands = deque(islice(self.commands, commands, None))
        self._frames = deque(islice(self._frames, frames, None))
        self._commands_done += commands
        self._received += frames
        self.executed = executed
        if commands or frames or not (self.commands or self._frames):
            self._monitor.note_progress()
        return True

    def _go_back(self) -> None:
        """Arrange to write the frames again, from the first that the board did not receive."""
        self._written = self._received
        self._written_at_poll.clear()  # Their answers would report this same gap.
        self.retries += 1
        if self._clock.now() >= self._log_at_s:  # A bad cable must not flood the log.
            self._log_at_s = self._clock.now() + _LOG_RETRIES_S
            log.warning(
                "%s: sending frame %d again (retries so far: %d, damaged answers: %d)",
                self._port.device,
                self._received + 1,
                self.retries,
                self._unpacker.damaged,
            )

    def _write_commands(self) -> None:
        """Write the oldest unconfirmed commands, each under its own number."""
        for ahead, command in enumerate(islice(self.commands, _COMMANDS_AT_ONCE), start=1):
            self._write(messages.command(self._commands_done + ahead, command))

    def _write_frames(self) -> None:
        """Write unsent frames while the wire has room, unless a command is unconfirmed."""
        if self.commands:  # If a pause was lost, these frames would set the arm going.
            return
        self._written = max(self._written, self._received)
        for point in islice(self._frames, self._written - self._received, None):
            if self._idle_at_s > self._clock.now() + _BACKLOG_S:
                return
            self._written += 1
            self._write(messages.frame(self._written, point))

    def _write_poll(self) -> None:
        """Ask for the board's status, and note which frames its answer must account for."""
        self._token = (self._token + 1) % 2**8
        self._written_at_poll[self._token] = self._written
        self._poll_at_s = self._clock.now() + _POLL_S
        self._write(messages.poll(self._token))

    def _write(self, message: bytes) -> None:
        """Write one message, and update the estimate of when the wire will be idle."""
        packet = pack(message)
        self._idle_at_s = max(self._idle_at_s, self._clock.now()) + len(packet) * _BYTE_S
        self._port.write(packet)


class StopSwitchWatch:
    """Keeps the board in a session that has the stop pin, no power pin and no pulses.

    The board latches an opening of the switch, even one that falls between two polls.
    """

    def __init__(self, port: Port, clock: Clock, setup: BoardSetup, board_session: int) -> None:
        self.session = board_session
        """The latest session that was asked for. The next energise must use another."""
        self._port = port
        self._clock = clock
        self._setup = BoardSetup(setup.channels[:1], stop_pin=setup.stop_pin)
        self._is_open = False
        self._link = self._new_session()

    def is_open(self) -> bool:
        """Return whether the stop switch is or was just open. Raise MachineError if unanswered."""
        self._link.exchange()
        board = self._link.board
        if board and board.fault == BoardFault.STOP_SWITCH:
            self._is_open = True
            self._link = self._new_session()  # The board refuses it until the switch is closed.
        elif board and board.mode == PulseMode.ON:
            self._is_open = False
        return self._is_open

    def _new_session(self) -> SerialLink:
        """Return a link that starts a new session, which watches the switch and makes no pulse."""
        self.session = messages.next_session(self.session)
        no_pulse = Point((OFF,), True)
        return SerialLink.beginning(self._port, self._clock, self.session, self._setup, no_pulse)


class _LinkMonitor:
    """Detects a lost board, by timing how long polls go without progress."""

    def __init__(self, device: str, clock: Clock) -> None:
        self.listening = False
        """Whether the host should keep quiet, so that a board that has reset can say so."""
        self._device = device
        self._clock = clock
        self._checked_at_s = clock.now()
        self._stuck_s = 0.0  # Since the board last confirmed anything.
        self._quiet_s = 0.0  # Since any byte arrived.

    def note_bytes_sent(self) -> None:
        """Restart the time for which the host keeps quiet, if it is doing so.

        Any byte keeps a Mega that has reset in its bootloader, so its hello will come later.
        """
        if self.listening:
            self._stuck_s = _PATIENCE_S

    def note_progress(self) -> None:
        """Note that the board has confirmed what was sent, so the link works.

        The host no longer needs to keep quiet and listen for a board that has reset.
        """
        self._stuck_s = 0.0
        self.listening = False

    def check(self, *, bytes_arrived: bool) -> None:
        """Raise FaultError once the board has confirmed nothing for too long.

        If bytes still arrive, even damaged ones, the cause is noise. If none do, the host first
        keeps quiet for a while, so that a board which has reset can leave its bootloader and
        say so.
        """
        now_s = self._clock.now()
        step_s = min(now_s - self._checked_at_s, _LONGEST_STEP_S)
        self._checked_at_s = now_s
        self._stuck_s += step_s
        self._quiet_s = step_s if bytes_arrived else self._quiet_s + step_s
        if self._stuck_s > _PATIENCE_S + _LISTENING_S:
            raise fault_error(
                FaultCode.BOARD_SILENT,
                f"The board on {self._device} has stopped answering, so the arm may have fallen. "
                "Support the arm, then check the cable and the board's power.",
            )
        if self._stuck_s > _PATIENCE_S and not self.listening:
            if self._quiet_s <= _PATIENCE_S - _LAST_BYTES_S:
                raise fault_error(
                    FaultCode.LINK_NOISE,
                    f"Noise on {self._device} has let nothing through for {_PATIENCE_S:g} s. "
                    "Support the arm, then try a short, shielded USB cable, away from the servo "
                    "leads.",
                )
            self.listening = True
            log.warning(
                "%s does not answer. Waiting to hear whether its board has reset.", self._device
            )


def switch_off(port: Port, clock: Clock, numbers: Iterable[int] = ()) -> None:
    """End the pulses, whoever started them. Raise `MachineError` unless the board confirms it.

    A release goes out at once under each of `numbers`, for a board that hears but is not heard.
    A CRC can be fooled, so it takes two answers in a row, both to polls of this call. Their
    tokens count down, which late answers to a link's polls never do.
    """
    unpacker = Unpacker()
    off: BoardStatus | None = None
    port.read()
    for number in numbers:
        port.write(pack(messages.command(number, Command.RELEASE)))
    for token in reversed(range(round(_SWITCHING_OFF_S / FRAME_S))):
        port.write(pack(messages.poll(token)))
        clock.sleep(FRAME_S)
        for status in filter(None, map(BoardStatus.read, unpacker.take(port.read()))):
            if status.mode != PulseMode.OFF:
                off = None
                port.write(pack(messages.command(status.commands_done + 1, Command.RELEASE)))
            elif off and token <= status.token < off.token:
                clock.sleep(FRAME_S)  # A round of pulses that has begun is finished.
                return
            else:
                off = status
    raise MachineError(
        f"The board on {port.device} does not confirm that its servos are off. Support the arm, "
        "switch the servo supply off, then check the cable."
    )


def _board_reset(device: str, executed: int) -> FaultError:
    """Return the error for a board that restarted after executing this many frames."""
    return fault_error(
        FaultCode.BOARD_RESET,
        f"The board on {device} restarted after frame {executed} and let go of the arm. The usual "
        "cause is a dip in its power: give the servos a supply of their own.",
    )
