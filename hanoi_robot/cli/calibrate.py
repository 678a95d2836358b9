"""`hanoi-robot calibrate`: a keyboard wizard that finds out how this arm differs from its file."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Annotated

import typer

from hanoi_robot.backends import Backend
from hanoi_robot.backends.choice import ArmChoice, choose_arm
from hanoi_robot.cli import rig_options as options
from hanoi_robot.cli.dialogue import TerminalPresenter, choose_port, say, showing_warnings
from hanoi_robot.cli.keyboard import person_present
from hanoi_robot.cli.next_step import say_next
from hanoi_robot.cli.wizard_terminal import catching, terminal
from hanoi_robot.control.assembly import Machine, assemble
from hanoi_robot.control.start_up import StartUp
from hanoi_robot.drivers.clock import ManualClock
from hanoi_robot.errors import InputError
from hanoi_robot.rig.calibration.calibration_file import UNFINISHED, load_calibration
from hanoi_robot.workshop.calibration.notebook import Notebook
from hanoi_robot.workshop.calibration.questions import Key, Operator, Question
from hanoi_robot.workshop.calibration.report import report
from hanoi_robot.workshop.calibration.simulated_operator import SimulatedOperator, SimulatedView
from hanoi_robot.workshop.calibration.wizard import run_wizard


def calibrate(
    rig: options.RigOption = options.DEFAULT_RIG,
    backend: options.BackendOption = None,
    port: options.PortOption = None,
    arm_seed: options.ArmSeedOption = None,
    true_rig: options.TrueRigOption = None,
    auto: Annotated[
        bool, typer.Option("--auto", help="On a simulator, let a simulated eye answer.")
    ] = False,
    peg: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Teach only this peg again.")
    ] = None,
    servo: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Teach only this servo again.")
    ] = None,
    restart: Annotated[
        bool, typer.Option("--restart", help="Set an unfinished calibration aside.")
    ] = False,
    fast: options.FastOption = False,
) -> None:
    """Teach the arm where the pegs are, by keys or by hand. On a simulator it is a rehearsal."""
    arm = choose_arm(rig, backend, port, arm_seed, true_rig)
    _require_an_operator(arm.backend, auto=auto, fast=fast)
    clock = ManualClock() if auto or fast else None
    as_it_is = _as_calibrated(arm) if peg or servo else arm
    with assemble(choose_port(as_it_is), clock=clock, believed=arm.rig) as machine:
        notebook = Notebook.open(
            arm.rig, arm.backend, arm.folder, pegs=peg or (), servos=servo or (), restart=restart
        )
        # This controller does not know the arm's zeros, so it cannot park it.
        StartUp(machine, TerminalPresenter()).recover_arm(may_park=False)
        with _saying_what_is_left(machine), _operator(machine, auto) as operator:
            result = run_wizard(machine, operator, notebook)
    print(report(arm.rig, result.fit))
    say(f"Saved in {result.path}.")
    if arm.backend.real:
        say_next("rehearse empty-handed", "check", rig=rig, backend=backend, port=port)
    elif arm.has_hidden_errors:
        say_next("solve", "run", rig=rig, backend=backend, arm_seed=arm_seed, true_rig=true_rig)
    else:
        say(f"Nothing uses it: without --arm-seed, a simulator mirrors the real {arm.rig.name}.")


def _as_calibrated(arm: ArmChoice) -> ArmChoice:
    """Return the arm that the kept marks were jogged on. A simulator once had no friction."""
    if arm.rig.reports or (stored := load_calibration(arm.folder)) is None:
        return arm
    return replace(arm, rig=stored.as_taught(arm.rig))


def _require_an_operator(backend: Backend, *, auto: bool, fast: bool) -> None:
    if (auto or fast) and backend.real:
        flag = "--auto" if auto else "--fast"
        raise InputError(f"{flag} is for a simulator. On {backend.name}, leave it out.")
    if not auto and not person_present():
        instead = "" if backend.real else ", or add --auto"
        raise InputError(f"The wizard asks questions. Run it at a terminal{instead}.")


class _PrintingOperator(SimulatedOperator):
    """Prints what it is told. Ctrl-C takes effect at a question, never in mid-tick."""

    interrupted = False

    def tell(self, news: str) -> None:
        super().tell(news)
        say(news)

    def ask(self, question: Question) -> Key:
        if self.interrupted:
            raise KeyboardInterrupt
        return super().ask(question)


@contextmanager
def _operator(machine: Machine, auto: bool) -> Iterator[Operator]:
    view = None
    if machine.simulator and machine.true_rig:
        view = SimulatedView(machine.true_rig, machine.simulator, machine.arm.seed or 0)
    if auto and view:
        eye = _PrintingOperator(view, machine.arm.seed or 0)
        with catching((signal.SIGINT,), lambda *_: setattr(eye, "interrupted", True)):
            yield eye
        return
    if view:
        say("This is a rehearsal. Each prompt says what you would see.")
    say("Face the arm across the pegs. The space bar stops it while it moves.")
    describe = view.describe if view else None
    with showing_warnings(), terminal(machine.controller, describe) as person:
        yield person


@contextmanager
def _saying_what_is_left(machine: Machine) -> Iterator[None]:
    try:
        yield
    finally:
        if (machine.folder / UNFINISHED).exists():
            say("What you have taught is kept: the same command goes on from there.")
        if machine.real and machine.controller.scene.belief.powered:
            say("The servos may still be on, or go limp now. Support the arm.")
