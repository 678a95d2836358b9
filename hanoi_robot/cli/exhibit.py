"""`hanoi-robot exhibit`: run the show and serve its page until told to end."""

import getpass
import logging
import signal
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from types import FrameType
from typing import TYPE_CHECKING, Annotated

import typer

from hanoi_robot.backends.choice import ArmChoice, choose_arm
from hanoi_robot.cli.dialogue import choose_port, say, showing_warnings
from hanoi_robot.cli.keyboard import person_present
from hanoi_robot.cli.rig_options import (
    DEFAULT_RIG,
    ArmSeedOption,
    BackendOption,
    CameraOption,
    MishapsOption,
    PortOption,
    RigOption,
    TrueRigOption,
    UncalibratedOption,
)
from hanoi_robot.control.log_file import logging_through
from hanoi_robot.control.signals import ENDING, SUSPENDING
from hanoi_robot.errors import InputError, MachineError
from hanoi_robot.exhibit import pin

if TYPE_CHECKING:
    from hanoi_robot.exhibit.documents import Obstacle
    from hanoi_robot.exhibit.runner import Runner
    from hanoi_robot.exhibit.show import Show
    from hanoi_robot.exhibit.standby import Standby


def exhibit(
    rig: RigOption = DEFAULT_RIG,
    backend: BackendOption = None,
    port: PortOption = None,
    arm_seed: ArmSeedOption = None,
    true_rig: TrueRigOption = None,
    camera: CameraOption = None,
    mishaps: MishapsOption = 0.0,
    uncalibrated: UncalibratedOption = False,
    listen: Annotated[
        str,
        typer.Option(metavar="HOST:PORT", help="Where to serve the page. 0.0.0.0 is any network."),
    ] = "127.0.0.1:8000",
    allow_host: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Another name by which screens reach this computer."),
    ] = None,
    watch_only: Annotated[
        bool, typer.Option("--watch-only", help="Other computers may watch, but not pause or play.")
    ] = False,
    set_pin: Annotated[
        bool, typer.Option("--set-pin", help="Ask for the staff's new PIN, store it and end.")
    ] = False,
) -> None:
    """Run a show for visitors all day, with a touch-screen page and staff functions."""
    if set_pin:
        return _set_pin()
    from hanoi_robot.exhibit.api.app import serving_exhibit
    from hanoi_robot.exhibit.documents import Obstacle
    from hanoi_robot.exhibit.opener import Opener
    from hanoi_robot.exhibit.runner import Runner
    from hanoi_robot.exhibit.standby import Standby
    from hanoi_robot.web import server

    host, number = server.parse_address(listen)
    names = [host, *(allow_host or ())]
    arm = _ask_if_several_ports(choose_arm(rig, backend, port, arm_seed, true_rig))
    opener = Opener(arm, camera, mishaps, uncalibrated)
    with server.listen(host, number) as listener, ExitStack() as machine:
        url = server.url_of(listener)
        outcome = opener.attempt(machine)
        with showing_warnings(), logging_through(_News()), ExitStack() as web:
            if isinstance(outcome, Obstacle):
                standby = Standby(opener, outcome, watch_only=watch_only)
                serve = web.enter_context(serving_exhibit(standby, listener, names))
                show = _stand_by(standby, outcome, url, machine)
                runner = Runner(show, watch_only=watch_only, notifier=standby.notifier)
                serve(runner)
                standby.hand_over(show)
            else:
                runner = Runner(outcome, watch_only=watch_only)
                web.enter_context(serving_exhibit(runner, listener, names))
            with _ending_on_signals(runner) as signals:
                _greet(runner, url)
                runner.run()
                web.close()  # A signal must not cut this short.
        return _take_leave(runner, signals)


def _ask_if_several_ports(arm: ArmChoice) -> ArmChoice:
    """Have a person choose among several ports. Any other port is looked for at each attempt."""
    from hanoi_robot.drivers.serial.ports import SeveralPortsError

    try:
        with suppress(MachineError):
            arm.backend.find_port(arm.rig, arm.port)
    except SeveralPortsError:
        if person_present():
            return choose_port(arm)
    return arm


def _stand_by(standby: "Standby", obstacle: "Obstacle", url: str, machine: ExitStack) -> "Show":
    """Wait until the show can open, and return it. A signal ends the command instead."""
    signals: list[int] = []

    def handle(number: int, _: FrameType | None) -> None:
        signals.append(number)
        standby.ending = True

    with _handling((signal.SIGINT, *ENDING), handle), standby.notifier.polling(standby.poll):
        say(f"The show cannot start: {obstacle.message}")
        print(f"The exhibit is at {url}", flush=True)
        say("Its page says that it is out of order. It keeps trying, until Ctrl-C ends it.")
        show = standby.wait(machine)
    if show is None or signals:
        standby.close()
        say("The show never started, so the arm is as it was.")
        raise typer.Exit(130 if signal.SIGINT in signals else 0)
    return show


class _News(logging.Handler):
    """Passes faults, changes of state and the staff's steps on to standard error."""

    def emit(self, record: logging.LogRecord) -> None:
        fault = record.name == "hanoi_robot.control.controller" and record.levelno >= logging.ERROR
        if fault or record.name.startswith("hanoi_robot.exhibit."):
            sys.stderr.write(f"{record.getMessage()}\n")  # One write, as other threads print too.


def _set_pin() -> None:
    """Read a new PIN and store it. As an argument it would stay in the shell's history."""
    try:
        typed = getpass.getpass("New PIN, 4 to 12 digits: ") if sys.stdin.isatty() else input()
        if sys.stdin.isatty() and getpass.getpass("Once more: ") != typed:
            raise InputError("The two PINs differ, so nothing was changed. Try again.")
    except (EOFError, UnicodeError):
        raise InputError("No PIN was given. Type it, or pipe it in as one line.") from None
    pin.set_pin(typed)
    say("The PIN is set.")


def _greet(runner: "Runner", url: str) -> None:
    from hanoi_robot.exhibit.health import HOLDS
    from hanoi_robot.exhibit.reports import warnings

    for warning in warnings(runner.show):
        say(f"Warning: {warning.message}")
    if notice := runner.show.machine.notice:
        say(notice)
    if not pin.has_pin():
        say(f"The staff functions are locked, since there is no PIN. {pin.HOW_TO_SET}")
    if hold := runner.show.hold:
        say(f"The show waits for staff to start it from the page: {HOLDS[hold]}.")
    print(f"The exhibit is at {url}", flush=True)
    say("Ctrl-C parks the arm and ends it.")


@contextmanager
def _ending_on_signals(runner: "Runner") -> Iterator[list[int]]:
    """The first signal parks, and Ctrl-C after that stops. Yield the signals that came."""
    signals: list[int] = []

    def handle(number: int, _: FrameType | None) -> None:
        if number in SUSPENDING:  # Suspending the process would freeze a Pi's pulses in mid-swing.
            runner.submit(runner.visitors.pause)
        elif number == signal.SIGINT and signals:
            runner.leave()
        else:
            signals.append(number)
            # Leaving may drop a real arm, so for a person at the terminal a stopped one holds on.
            hold_on = number == signal.SIGINT and runner.show.machine.real
            runner.end(hold_on=hold_on)
            runner.submit(lambda: _tell_of_ending(runner, holding_on=hold_on))

    with _handling((signal.SIGINT, *ENDING, *SUSPENDING), handle):
        yield signals


@contextmanager
def _handling(
    numbers: Iterable[int], handle: Callable[[int, FrameType | None], None]
) -> Iterator[None]:
    """Handle these signals for a block, but for an ending one that is ignored, as by nohup."""
    with ExitStack() as stack:
        for number in numbers:
            if number not in ENDING or signal.getsignal(number) != signal.SIG_IGN:
                stack.callback(signal.signal, number, signal.signal(number, handle))
        yield


def _tell_of_ending(runner: "Runner", *, holding_on: bool) -> None:
    scene = runner.show.arm.scene
    if scene.energised and not scene.fault:
        say("Parking. Ctrl-C now stops the arm where it is.")
    elif scene.energised and holding_on:
        say("The arm is stopped. Recover it from the page, or support it and press Ctrl-C again.")


def _take_leave(runner: "Runner", signals: list[int]) -> None:
    parked = runner.show.arm.scene.belief.parked
    outcome = "The arm is parked." if parked else "The arm is not parked: staff must see to it."
    if not parked and signal.SIGINT not in signals:
        raise MachineError(outcome)
    say(outcome)
    if signal.SIGINT in signals:
        raise typer.Exit(130)
