"""`hanoi-robot resume`: settle what a crash left in doubt, and carry on to the same goal."""

from functools import partial
from typing import Annotated

import typer

from hanoi_robot.backends.choice import choose_arm
from hanoi_robot.cli import puzzle_options as puzzle
from hanoi_robot.cli import rig_options as options
from hanoi_robot.cli.dialogue import TerminalPresenter, mention_real_arm, say
from hanoi_robot.cli.task import Task, perform, take_arm
from hanoi_robot.control.assembly import Machine
from hanoi_robot.control.belief import Belief
from hanoi_robot.control.journal import read_journal
from hanoi_robot.control.request_rules import misfit, read_arrangement
from hanoi_robot.control.start_up import StartUp
from hanoi_robot.errors import InputError
from hanoi_robot.planner import Arrangement
from hanoi_robot.planner.formats import counted
from hanoi_robot.view.recordings import Recordings

DiskOnOption = Annotated[
    str | None, typer.Option("--disk-on", metavar="PEG", help="Where the disk in doubt is now.")
]
AllDisksOption = Annotated[
    str | None,
    typer.Option("--start", metavar="ARR", help='Where all the disks are now, like "A:3,1 B:2".'),
]
AtRestOption = Annotated[
    bool,
    typer.Option("--yes", "-y", help="The arm lies in its rest pose: energise it without asking."),
]


def resume(
    rig: options.RigOption = options.DEFAULT_RIG,
    backend: options.BackendOption = None,
    port: options.PortOption = None,
    arm_seed: options.ArmSeedOption = None,
    true_rig: options.TrueRigOption = None,
    camera: options.CameraOption = None,
    mishaps: options.MishapsOption = 0.0,
    disk_on: DiskOnOption = None,
    start: AllDisksOption = None,
    speed: options.SpeedOption = None,
    fast: options.FastOption = False,
    yes: AtRestOption = False,
    uncalibrated: options.UncalibratedOption = False,
    trace: options.TraceOption = None,
    replay: options.ReplayOption = None,
    as_json: puzzle.JsonOption = False,
) -> None:
    """Carry on after a crash, a fault or Ctrl-C, by the shortest way to the original goal."""
    recordings = Recordings(trace, replay)
    recordings.require_writable(rig, true_rig)
    arm = choose_arm(rig, backend, port, arm_seed, true_rig)
    with take_arm(arm, speed, fast, "always", camera, mishaps) as machine:
        mention_real_arm(machine.rig, backend)
        if not machine.remembered:
            raise InputError(
                f"There is nothing to resume: {machine.rig.name} on {arm.backend.name} has no "
                "journal yet. Give the same --rig and --backend as you gave `hanoi-robot run`."
            )
        controller = machine.controller
        start_up = StartUp(machine, TerminalPresenter(yes), uncalibrated=uncalibrated)
        if _has_work_left(controller.scene.belief):
            start_up.require_calibration()
        start_up.settle(_told(machine, disk_on, start), partial(_all_disks, machine))
        belief = controller.scene.belief
        if not belief.goal_fits:
            say("The journal has no goal to carry on to. The arm is ready for `hanoi-robot run`.")
        goal = belief.goal if belief.goal and belief.goal_fits else belief.arrangement
        task = Task(belief.arrangement, goal, belief.rule)
        progress = task.rehearse(machine)
        if progress.total:
            start_up.require_calibration()
            start_up.confirm(str(task))
        perform(machine, task, progress, recordings, as_json=as_json)


def _has_work_left(belief: Belief) -> bool:
    """Say whether the disks have yet to reach the journal's goal.

    If not, the arm only needs recovering, as after a `check`, and that takes no calibration.
    """
    return belief.goal_fits and belief.goal != belief.arrangement


def _told(machine: Machine, disk_on: str | None, start: str | None) -> Arrangement | None:
    """Return where the flags put the disks."""
    belief = machine.controller.scene.belief
    if start is not None and disk_on is not None:
        raise InputError("--start says where every disk is. Leave out --disk-on.")
    if start is not None:
        return _all_disks(machine, start)
    if belief.known and not machine.controller.camera:
        _require_the_goals_disks(machine, belief.arrangement)
    if disk_on is not None and belief.certain and _settled_so(machine, disk_on):
        return None
    if disk_on is not None and belief.known:
        return belief.with_disk_on(disk_on)
    return None


def _settled_so(machine: Machine, peg: str) -> bool:
    """Whether the disk last in doubt is believed to be on this peg, as when a script retries."""
    entry, now = read_journal(machine.folder, with_doubt=True), machine.controller.scene.arrangement
    move = entry and entry.belief.in_doubt
    return move is not None and move.disk in now.stack(peg)


def _all_disks(machine: Machine, typed: str) -> Arrangement:
    belief = machine.controller.scene.belief
    disks = min((belief.goal or belief.arrangement).disks, machine.rig.disks.count)
    return _require_the_goals_disks(machine, read_arrangement(typed, disks, machine.rig))


def _require_the_goals_disks(machine: Machine, now: Arrangement) -> Arrangement:
    goal = machine.controller.scene.belief.goal
    if goal and goal.disks != now.disks and not misfit(goal, machine.rig):
        raise InputError(
            f"The run's goal is {goal}, but {now} has {counted(now.disks, 'disk')}. Say where all "
            f"{goal.disks} are, or begin another run with `hanoi-robot run --start`."
        )
    return now
