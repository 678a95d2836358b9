"""`hanoi-robot status`: what the journal believes. It never opens the arm's device."""

import json
import sys
from contextlib import closing, suppress
from pathlib import Path
from typing import Annotated

import typer

from hanoi_robot.backends.choice import choose_arm
from hanoi_robot.backends.lock import LOCK_NAME, is_locked, locked
from hanoi_robot.cli import rig_options as options
from hanoi_robot.cli.dialogue import mention_real_arm
from hanoi_robot.cli.puzzle_options import JsonOption
from hanoi_robot.control.belief import Belief
from hanoi_robot.control.belief_store import BeliefStore
from hanoi_robot.control.journal import Journal, JournalEntry, first_belief, recall
from hanoi_robot.control.log_file import FILE_NAME, LoggedFault, last_logged_fault, logging_to
from hanoi_robot.control.presenter import RUN_RESUME
from hanoi_robot.control.request_rules import read_arrangement
from hanoi_robot.drivers.clock import ManualClock
from hanoi_robot.drivers.tool_watchdog import record
from hanoi_robot.errors import InputError
from hanoi_robot.exhibit import figures
from hanoi_robot.exhibit.json_store import StoredFile
from hanoi_robot.planner.formats import move_as_dict
from hanoi_robot.rig import Rig

SetOption = Annotated[
    str | None,
    typer.Option("--set", metavar="ARR", help='Correct the journal: the disks are at "A:3,1 B:2".'),
]


def status(
    rig: options.RigOption = options.DEFAULT_RIG,
    backend: options.BackendOption = None,
    port: options.PortOption = None,
    arm_seed: options.ArmSeedOption = None,
    true_rig: options.TrueRigOption = None,
    correction: SetOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show where the disks are believed to be, whether the arm was parked, and its last fault."""
    arm = choose_arm(rig, backend, port, arm_seed, true_rig)
    rig_file, folder = arm.rig, arm.folder
    mention_real_arm(rig_file, backend)
    if correction is not None:
        _correct(rig_file, folder, correction, real=arm.backend.real)
    entry, in_use = recall(folder, rig_file), is_locked(folder / LOCK_NAME)
    belief = entry.belief if entry else first_belief(rig_file)
    fault = _last_fault(folder)
    tool = record.report(folder, in_use=in_use)
    if as_json:
        last = fault and fault._asdict() | {"at": fault.at.astimezone().isoformat()}
        more = {"in_use": in_use, "updated": entry and entry.time.isoformat(), "last_fault": last}
        print(json.dumps(_as_dict(belief) | more | {"tool": tool and tool._asdict()}))
        return
    print(f"{rig_file.name}, {'the real arm' if arm.backend.real else 'simulated'}")
    if sys.stdout.isatty():
        _draw(belief)
    print("\n".join(_in_words(belief, entry, fault, folder, in_use=in_use)))
    if tool:
        print(f"Tool:     {tool.message} {tool.remedy}")


def _correct(rig: Rig, folder: Path, typed: str, *, real: bool) -> None:
    with locked(folder / LOCK_NAME, f"the arm {rig.name}"):
        entry = recall(folder, rig)
        belief = entry.belief if entry else first_belief(rig)
        arrangement = read_arrangement(typed, belief.arrangement.disks, rig)
        if real and rig.reports and belief.powered and belief.in_doubt:
            raise InputError(
                f"The arm may still hold disk {belief.in_doubt.disk}, and would then drop it. "
                f"{RUN_RESUME}, which sets it down."
            )
        with closing(Journal(folder, rig)) as journal, logging_to(folder):
            store = BeliefStore(belief, journal, ManualClock())
            store.correct(arrangement, "the command line").result()


def _last_fault(folder: Path) -> LoggedFault | None:
    """The log has every command's faults. The exhibit's figures keep theirs for longer."""
    if logged := last_logged_fault(folder):
        return logged
    with suppress(InputError):
        if (tally := StoredFile(folder / figures.FILE_NAME, figures.Tally).load()) and tally.faults:
            return LoggedFault(**dict(tally.faults[0]))
    return None


def _as_dict(belief: Belief) -> dict[str, object]:
    return {
        "arrangement": belief.arrangement.to_dict(),
        "known": belief.known,
        "in_doubt": belief.in_doubt and move_as_dict(belief.in_doubt),
        "parked": belief.parked,
        "goal": belief.goal.to_dict() if belief.goal and belief.goal_fits else None,
    }


def _draw(belief: Belief) -> None:
    from rich.console import Console

    from hanoi_robot.cli.towers import draw_towers

    console, arrangement = Console(), belief.arrangement
    console.print(draw_towers(arrangement.to_dict(), arrangement.disks, console.width), "")


def _in_words(
    belief: Belief,
    entry: JournalEntry | None,
    fault: LoggedFault | None,
    folder: Path,
    *,
    in_use: bool,
) -> list[str]:
    if entry is None:
        return [f"There is no journal yet, so the disks are taken to be at {belief.arrangement}."]
    lines = [f"Disks:    {belief.arrangement}"]
    if belief.doubt:
        lines.append(f"In doubt: {belief.doubt}")
    unfinished = belief.goal_fits and belief.goal != belief.arrangement
    if unfinished:
        lines.append(f"Goal:     {belief.goal}")
    lines.append(f"Arm:      {'parked' if belief.parked else 'not parked'}{', in use' * in_use}")
    when = entry.time.astimezone()
    lines.append(f"Last:     {entry.event}, {when:%Y-%m-%d %H:%M:%S}")
    if fault:
        lines.append(
            f"Fault:    last was {fault.code}, {fault.at:%Y-%m-%d %H:%M:%S}. {fault.message}"
        )
    lines.append(f"Log:      {folder / FILE_NAME}")
    if not in_use and (unfinished or belief.doubt or not belief.parked):
        lines.append(f"{RUN_RESUME} to carry on.")
    return lines
