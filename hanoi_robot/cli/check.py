"""`hanoi-robot check`: can this arm solve this puzzle?"""

import json
from dataclasses import replace
from typing import Annotated

import typer

from hanoi_robot.backends import TWIN, SimulatedBackend
from hanoi_robot.backends.choice import choose_arm
from hanoi_robot.cli.dialogue import TerminalPresenter, say
from hanoi_robot.cli.next_step import say_next
from hanoi_robot.cli.puzzle_options import JsonOption
from hanoi_robot.cli.reports import progress, report_rows, show_rows
from hanoi_robot.cli.rig_options import (
    DEFAULT_RIG,
    ArmSeedOption,
    BackendOption,
    PortOption,
    RigOption,
    TrueRigOption,
    YesOption,
)
from hanoi_robot.cli.supervisor import Supervisor
from hanoi_robot.cli.task import take_arm
from hanoi_robot.control.assembly import Machine, assemble
from hanoi_robot.control.presenter import require_somebody
from hanoi_robot.control.signals import INTERRUPTED
from hanoi_robot.control.start_up import StartUp
from hanoi_robot.errors import SAME_ARM, FaultError
from hanoi_robot.rig.footprints import unbuildable
from hanoi_robot.rig.loading import load_rig_strictly
from hanoi_robot.workshop.check import Report, Trials, examine, rehearsal
from hanoi_robot.workshop.design.advice import advised


def check(
    rig: RigOption = DEFAULT_RIG,
    backend: BackendOption = None,
    port: PortOption = None,
    arm_seed: ArmSeedOption = None,
    true_rig: TrueRigOption = None,
    speed: Annotated[
        float, typer.Option(metavar="FRACTION", help="The share of full speed to judge it at.")
    ] = 1.0,
    arms: Annotated[
        int, typer.Option(min=1, max=10_000, metavar="N", help="How many arms to simulate.")
    ] = 40,
    yes: YesOption = False,
    as_json: JsonOption = False,
) -> None:
    """Say whether this arm can solve this puzzle, and what would help most.

    With a real backend, the empty hand then hovers slowly over each peg.
    """
    arm = choose_arm(load_rig_strictly(rig), backend, port, arm_seed, true_rig)
    if arm.backend.real:
        require_somebody(TerminalPresenter(yes))
    simulator = arm.backend if isinstance(arm.backend, SimulatedBackend) else TWIN
    with assemble(replace(arm, backend=TWIN, port=None), journal="never") as model:
        if model.notice and not arm.backend.real:  # A real arm's comes with its rehearsal.
            say(model.notice)
        trials = Trials(arms, simulator, model.true_rig if arm.has_hidden_errors else None)
    with progress() as on_step:
        report = examine(model.rig, speed, trials, on_step, unbuildable(arm.rig))
        report = advised(model.rig, speed, trials, report, on_step)
    if as_json:
        print(json.dumps(report.as_json()), flush=True)
    else:
        show_rows(report_rows(report))
        print(f"\n{_verdict(report)}", flush=True)
        if not (arm.backend.real and report.passed):
            _name_the_next_step(report, rig)
    if not report.passed:
        raise typer.Exit(1)
    if arm.backend.real:
        with take_arm(arm, rehearsal.SPEED, False, "always") as machine:
            _rehearse(machine, yes=yes)
        say_next("solve", "run", rig=rig, backend=backend, port=port)


def _rehearse(machine: Machine, *, yes: bool) -> None:
    rehearsal.hovers(machine)  # A round that cannot be made is refused before the power is on.
    over = machine.rig.guide.hover_landmark
    what = (
        "The empty hand will hover over each peg. It should be centred on the peg, "
        f"{rehearsal.hover_mm(machine):g} mm above the {over}. Space pauses, and s stops."
    )
    start_up = StartUp(machine, TerminalPresenter(yes))
    start_up.recover_arm()
    start_up.confirm(what)
    supervisor = Supervisor(machine)
    scene = supervisor.carry_out(lambda: rehearsal.hovers(machine))
    if scene.fault:
        raise FaultError(scene.fault)
    if supervisor.cut_short:
        raise typer.Exit(INTERRUPTED)
    say(f"The arm is parked. If the hand was off, run `hanoi-robot calibrate` {SAME_ARM}.")


def _verdict(report: Report) -> str:
    if report.passed:
        return "This arm can solve this puzzle, once it is calibrated to the rig's tolerances."
    return f"This arm cannot {'reliably ' if report.odds else ''}solve this puzzle."


def _name_the_next_step(report: Report, rig: str) -> None:
    if report.passed:
        say_next("if the puzzle is not built yet", "parts", "my-parts", rig=rig)
    elif not report.reliable:
        purpose = "make that change and check again, or " if report.advice else ""
        purpose += "have a puzzle designed; add --keep-puzzle for your own"
        say_next(purpose, "design", "new.toml", rig=rig)
