"""`hanoi-robot check`: can this arm solve this puzzle?"""

import json
from dataclasses import replace
from typing import Annotated

import typer

from hanoi_robot.backends import TWIN, RealBackend
from hanoi_robot.backends.choice import choose_arm
from hanoi_robot.cli import rig_options as options
from hanoi_robot.cli.check_display import progress, report_rows, show_rows
from hanoi_robot.cli.dialogue import TerminalPresenter, say
from hanoi_robot.cli.next_step import say_next
from hanoi_robot.cli.puzzle_options import JsonOption
from hanoi_robot.cli.supervisor import Supervisor
from hanoi_robot.cli.task import take_arm
from hanoi_robot.control.assembly import Machine, assemble
from hanoi_robot.control.presenter import require_somebody
from hanoi_robot.control.signals import INTERRUPTED
from hanoi_robot.control.start_up import start_up_for
from hanoi_robot.errors import SAME_ARM, FaultError
from hanoi_robot.rig.footprints import unbuildable
from hanoi_robot.rig.loading import load_rig_strictly
from hanoi_robot.workshop.check import rehearsal
from hanoi_robot.workshop.check.reliability import Trials
from hanoi_robot.workshop.check.report import CheckReport, check_rig
from hanoi_robot.workshop.design.advice import with_advice


def check(
    rig: options.RigOption = options.DEFAULT_RIG,
    backend: options.BackendOption = None,
    port: options.PortOption = None,
    arm_seed: options.ArmSeedOption = None,
    true_rig: options.TrueRigOption = None,
    speed: Annotated[
        float, typer.Option(metavar="FRACTION", help="Judge the arm at this share of full speed.")
    ] = 1.0,
    arms: Annotated[
        int,
        typer.Option(
            min=1,
            max=10_000,
            metavar="N",
            help="How many arms to simulate, each with its own errors within the rig's tolerances.",
        ),
    ] = 40,
    yes: options.YesOption = False,
    as_json: JsonOption = False,
) -> None:
    """Say whether this arm can solve this puzzle, and what would help most.

    With a real backend, the empty hand then hovers slowly over each peg.
    """
    arm = choose_arm(load_rig_strictly(rig), backend, port, arm_seed, true_rig)
    with assemble(replace(arm, backend=TWIN, port=None), journal="never") as model:
        trials = Trials(arms, arm.backend, model.true_rig if arm.has_hidden_errors else None)

    def require_pass() -> None:
        """Judge the rig on simulated arms and print the report. Exit with status 1 if it fails."""
        with progress() as on_step:
            report = check_rig(model.rig, speed, trials, on_step, unbuildable(arm.rig))
            report = with_advice(model.rig, speed, trials, report, on_step)
        if as_json:
            print(json.dumps(report.as_json()), flush=True)
        else:
            _print_report(report, rig)
        if not report.passed:
            raise typer.Exit(1)

    if isinstance(arm.backend, RealBackend):
        require_somebody(TerminalPresenter(yes))  # Refuse now, and not after the long simulation.
        require_pass()
        with take_arm(arm, rehearsal.SPEED, fast=False, journal="always") as machine:
            _rehearse(machine, yes=yes)
        say_next("solve", "run", rig=rig, backend=backend, port=port)
    else:
        if model.notice:
            say(model.notice)
        require_pass()
        if not as_json:
            say_next("if the puzzle is not built yet", "parts", "my-parts", rig=rig)


def _print_report(report: CheckReport, rig: str) -> None:
    """Print the report's rows and its verdict, and for an unreliable rig the next command."""
    show_rows(report_rows(report))
    if report.passed:
        verdict = "can solve this puzzle, once it is calibrated to the rig's tolerances"
    else:
        verdict = f"cannot {'reliably ' if report.solves else ''}solve this puzzle"
    print(f"\nThis arm {verdict}.", flush=True)
    if not report.reliable:
        purpose = "have a puzzle designed (add --keep-puzzle to keep your own)"
        if report.advice:
            purpose = f"make that change and check again, or {purpose}"
        say_next(purpose, "design", "new.toml", rig=rig)


def _rehearse(machine: Machine, *, yes: bool) -> None:
    """Ask to energise the arm, hover its empty hand over each peg, and park it."""
    rehearsal.plan_hovers(machine)  # An impossible path is refused before the power is on.
    start_up = start_up_for(machine, TerminalPresenter(yes))
    start_up.recover_arm()
    start_up.confirm(
        "The empty hand will hover over each peg. It should be centred on the peg, "
        f"{rehearsal.hover_mm(machine):g} mm above the {machine.rig.guide.hover_landmark}. "
        "Space pauses, and s stops."
    )
    supervisor = Supervisor(machine)
    scene = supervisor.carry_out(lambda: rehearsal.plan_hovers(machine))
    if scene.fault:
        raise FaultError(scene.fault)
    if supervisor.cut_short:
        raise typer.Exit(INTERRUPTED)
    say(f"The arm is parked. If the hand was off centre, run `hanoi-robot calibrate` {SAME_ARM}.")
