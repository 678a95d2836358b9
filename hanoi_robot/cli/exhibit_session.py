"""Runs the exhibit at a terminal or under systemd: its messages, its signals and its exit."""

import logging
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress

import typer

from hanoi_robot.backends.choice import ArmChoice
from hanoi_robot.cli.dialogue import choose_port, say, showing_warnings
from hanoi_robot.cli.keyboard import person_present
from hanoi_robot.control.log_file import logging_through
from hanoi_robot.control.signals import ENDING, INTERRUPTED, SUSPENDING, handling_signals
from hanoi_robot.drivers.serial.ports import SeveralPortsError
from hanoi_robot.errors import MachineError
from hanoi_robot.exhibit import pin
from hanoi_robot.exhibit.api.app import serving_exhibit
from hanoi_robot.exhibit.backup.contents import RigFile
from hanoi_robot.exhibit.health_monitor import WAIT_EXPLANATIONS
from hanoi_robot.exhibit.launcher import ShowLauncher
from hanoi_robot.exhibit.service import ExhibitService
from hanoi_robot.exhibit.show import Show
from hanoi_robot.exhibit.show_lock import show_locked
from hanoi_robot.exhibit.show_runner import ShowRunner
from hanoi_robot.exhibit.standby import Standby
from hanoi_robot.exhibit.teaching_standby import TeachingStandby
from hanoi_robot.web import server


def run_exhibit(
    arm: ArmChoice,
    camera: str | None,
    mishaps: float,
    uncalibrated: bool,
    address: str,
    host_names: list[str],
    watch_only: bool,
    rig_file: RigFile | None = None,
) -> None:
    """Serve the page at `address` and run the show, until a signal ends it.

    If the show cannot start, serve an out-of-order page and keep trying. `rig_file` goes into
    the staff's backups.
    """
    host, port = server.parse_address(address)
    launcher = ShowLauncher(_ask_if_several_ports(arm), camera, mishaps, uncalibrated)
    with server.listen(host, port) as listener, ExitStack() as machine:
        url = server.url_of(listener)
        outcome = launcher.attempt(machine)
        with (
            show_locked(arm),
            showing_warnings(),
            logging_through(_StderrHandler()),
            ExitStack() as web,
        ):
            service: ShowRunner | Standby = (
                ShowRunner(outcome) if isinstance(outcome, Show) else Standby(launcher, outcome)
            )
            switch_to = web.enter_context(
                serving_exhibit(
                    service, listener, [host, *host_names], watch_only=watch_only, rig_file=rig_file
                )
            )
            while True:
                runner = _running(service, url, machine, switch_to)
                with _ending_on_signals(runner) as signals:
                    _announce_start(runner, url)
                    runner.run()
                    if signals or runner.staff.reteaching is None:
                        web.close()  # A signal must not cut this short.
                        break
                service = TeachingStandby(
                    launcher, runner.staff.reteaching, runner.monitor.notifier
                )
                switch_to(service)
                machine.close()
                _teach_again(service)
        _announce_end(runner, interrupted=signal.SIGINT in signals)


def _running(
    service: ShowRunner | Standby,
    url: str,
    machine: ExitStack,
    switch_to: Callable[[ExhibitService], None],
) -> ShowRunner:
    """Return a service that is a show's runner. For a standby, wait until the show can start."""
    if isinstance(service, ShowRunner):
        return service
    show = service.retry(machine) if isinstance(service, TeachingStandby) else None
    runner = ShowRunner(show or _wait_for_show(service, url, machine), service.notifier)
    switch_to(runner)
    service.hand_over(runner.show)
    return runner


def _teach_again(standby: TeachingStandby) -> None:
    """Let staff teach a peg or a servo again. A signal ends the command instead."""
    say(standby.obstacle.message)
    with (
        _handling((signal.SIGINT, *ENDING), lambda _: setattr(standby, "ending", True)),
        standby.notifier.polling(standby.poll),
    ):
        try:
            standby.teach_again()
        except KeyboardInterrupt as interruption:
            standby.close()
            say(str(interruption) or "The teaching was cut short.")
            raise


def _ask_if_several_ports(arm: ArmChoice) -> ArmChoice:
    """Return the choice of arm, with the port that a person picks if several could be the arm's.

    Otherwise it is unchanged, and the port is looked for at each attempt to start.
    """
    try:
        with suppress(MachineError):
            arm.backend.find_port(arm.rig, arm.port)
    except SeveralPortsError:
        if person_present():
            return choose_port(arm)
    return arm


def _wait_for_show(standby: Standby, url: str, machine: ExitStack) -> Show:
    """Wait until the show can start, and return it. A signal ends the command instead."""
    signals: list[int] = []

    def on_signal(number: int) -> None:
        """Remember the signal, and have the standby stop waiting."""
        signals.append(number)
        standby.ending = True

    with _handling((signal.SIGINT, *ENDING), on_signal), standby.notifier.polling(standby.poll):
        say(f"The show cannot start: {standby.obstacle.message}")
        print(f"The exhibit is at {url}", flush=True)
        say("The page says that the exhibit is out of order. It keeps trying until Ctrl-C ends it.")
        show = standby.wait(machine)
    if show is None or signals:
        standby.close()
        say("The show never started, so the arm was not moved.")
        raise typer.Exit(INTERRUPTED if signal.SIGINT in signals else 0)
    return show


class _StderrHandler(logging.Handler):
    """A log handler that tells the terminal, or systemd's journal, what the show does."""

    def emit(self, record: logging.LogRecord) -> None:
        """Print the controller's faults, the drift checks and the exhibit's own records."""
        is_controller = record.name == "hanoi_robot.control.controller"
        is_fault = is_controller and record.levelno >= logging.ERROR
        is_drift_check = record.name == "hanoi_robot.control.drift_watch"
        if is_fault or is_drift_check or record.name.startswith("hanoi_robot.exhibit."):
            sys.stderr.write(f"{record.getMessage()}\n")  # One write, as other threads print too.


def _announce_start(runner: ShowRunner, url: str) -> None:
    """Print the page's address, and any warning or reason why the show waits for staff."""
    notice = runner.show.machine.notice or ""
    for warning in runner.staff_status().warnings:
        if warning.message not in notice:
            say(f"Warning: {warning.message}")
    if notice:
        say(notice)
    if not pin.has_pin():
        say(f"The staff functions are locked, since there is no PIN. {pin.HOW_TO_SET}")
    if reason := runner.show.wait_reason:
        say(f"The show waits for staff to start it from the page: {WAIT_EXPLANATIONS[reason]}.")
    print(f"The exhibit is at {url}", flush=True)
    say("Ctrl-C parks the arm and ends the exhibit.")


@contextmanager
def _ending_on_signals(runner: ShowRunner) -> Iterator[list[int]]:
    """Have a signal park the arm and end the show, and Ctrl-C after that stop the arm at once.

    Yield the list to which the ending signals are added.
    """
    signals: list[int] = []

    def on_signal(number: int) -> None:
        """Pause on Ctrl-Z, abort on a second Ctrl-C, and otherwise park and end."""
        if number in SUSPENDING:  # Suspending the process would freeze a Pi's pulses in mid-swing.
            runner.submit(runner.visitors.pause)
        elif number == signal.SIGINT and signals:
            runner.abort()
        else:
            signals.append(number)
            # Exiting may drop a real arm, so a stopped one waits for a person at the terminal.
            runner.end(wait_for_recovery=number == signal.SIGINT)
            runner.submit(lambda: _announce_ending(runner))

    with _handling((signal.SIGINT, *ENDING, *SUSPENDING), on_signal):
        yield signals


def _handling(numbers: tuple[int, ...], on_signal: Callable[[int], None]) -> ExitStack:
    """Return a context during which these signals call `on_signal` with their number."""
    return handling_signals(numbers, lambda number, _: on_signal(number))


def _announce_ending(runner: ShowRunner) -> None:
    """After a signal, say that the arm is parking, or that a fault has stopped it in the air."""
    scene = runner.show.arm.scene
    if scene.energised and not scene.fault:
        say("The arm is parking. Another Ctrl-C stops it where it is.")
    elif runner.is_holding_on:
        say("The arm is stopped. Recover it from the page, or support it and press Ctrl-C again.")


def _announce_end(runner: ShowRunner, *, interrupted: bool) -> None:
    """Say whether the arm is parked. Exit with 130 after Ctrl-C, or else fail if it is not."""
    parked = runner.show.arm.scene.belief.parked
    outcome = "The arm is parked." if parked else "The arm is not parked: staff must see to it."
    if not parked and not interrupted:
        raise MachineError(outcome)
    say(outcome)
    if interrupted:
        raise typer.Exit(INTERRUPTED)
