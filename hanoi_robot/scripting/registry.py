"""The robots that are open in this process, so that each is sure to be closed in the end."""

import atexit
import signal
import sys
import threading
import warnings
import weakref
from collections.abc import Iterator, Set
from contextlib import contextmanager, suppress
from typing import NamedTuple

from hanoi_robot.control.signals import ENDING, INTERRUPTED
from hanoi_robot.control.start_up import start_up_for
from hanoi_robot.errors import HanoiError, InputError
from hanoi_robot.scripting.connection import CLOSED, ArmConnection
from hanoi_robot.scripting.presenter import RECOVER, AskPerson, ScriptPresenter

_REPLACED = "This robot was closed by a later open_robot(...). Use the robot that it returned."


class _Registration(NamedTuple):
    """An open robot, the devices and files that it claims, and the thread that opened it."""

    robot: weakref.ref[object]
    claims: Set[object]
    thread: threading.Thread


_open: dict[ArmConnection, _Registration] = {}
_exiting = threading.Event()


@contextmanager
def registered(
    connection: ArmConnection, robot: weakref.ref[object], claims: Set[object]
) -> Iterator[None]:
    """List a robot as open during the block, with the devices and files that it `claims`.

    While any is open, SIGTERM and SIGHUP raise SystemExit, so that the arm can be parked.
    """
    _open[connection] = _Registration(robot, claims, threading.current_thread())
    _swap_signal_handlers(signal.SIG_DFL, _exit_on_signal)
    try:
        yield
    finally:
        del _open[connection]
        if all(other.thread is not threading.main_thread() for other in list(_open.values())):
            _swap_signal_handlers(_exit_on_signal, signal.SIG_DFL)


def close_at_exit(connection: ArmConnection) -> None:
    """Have a robot parked and closed when Python ends. Call this once its device is open.

    Exit handlers run last to first, so this one then precedes those of the pin libraries.
    """

    def close() -> None:
        """Cut short any call on another thread, and close the robot without raising."""
        _exiting.set()
        connection.cut_short()
        with suppress(SystemExit, KeyboardInterrupt):  # Python is ending anyway.
            _close_or_warn(connection, CLOSED)

    atexit.register(close)
    connection.resources.callback(atexit.unregister, close)


def close_superseded(claims: Set[object], ask: AskPerson | None) -> None:
    """Close this thread's earlier robots that use a device or file that a new one `claims`.

    Also close those that nothing refers to any more, unless real servos may be on. A robot in a
    `with` block is left alone.
    """
    for connection, other in list(_open.items()):
        is_closable = other.thread is threading.current_thread() and not connection.in_with_block
        is_abandoned = other.robot() is None and not connection.machine.may_be_live
        if is_closable and (other.claims & claims or is_abandoned):
            _support_if_stopped(connection, ask)
            _close_or_warn(connection, _REPLACED)


def _support_if_stopped(connection: ArmConnection, ask: AskPerson | None) -> None:
    """If a fault has stopped a real arm in the air, have a person lay it down before it is closed.

    On some backends, closing drops the arm. Raise InputError if there is nobody to `ask`.
    """
    scene = connection.controller.tick()
    if not (scene.fault and scene.energised and connection.machine.may_fall):
        return
    if ask is None:
        clear = "Call its clear() and try again. Or: " if scene.fault.code.can_go_on else ""
        raise InputError(
            f"Your earlier robot has this arm, and is stopped ({scene.fault.code}). "
            f"{clear}{RECOVER}."
        )
    start_up_for(connection.machine, ScriptPresenter(ask)).recover_arm(may_park=False)


def _close_or_warn(connection: ArmConnection, refusal: str) -> None:
    """Close a robot, and turn any error into a warning. Its later calls raise `refusal`."""
    try:
        connection.close(refusal=refusal)
    except HanoiError as error:
        warnings.warn(f"While closing a robot that was left open: {error}", stacklevel=4)


def _swap_signal_handlers(old: object, new: "signal._HANDLER") -> None:
    """Give each terminating signal the handler `new`, if it now has `old`.

    Python allows that only on the main thread, so elsewhere it does nothing.
    """
    if threading.current_thread() is threading.main_thread():
        for number in ENDING:
            if signal.getsignal(number) == old:
                signal.signal(number, new)


def _exit_on_signal(*_: object) -> None:
    """Raise SystemExit for a signal, unless the program is already exiting.

    A dropped connection sends SIGHUP twice, and a second exception would cut the parking short.
    """
    if not (_exiting.is_set() or isinstance(sys.exception(), SystemExit)):
        sys.exit(INTERRUPTED)
