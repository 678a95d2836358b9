"""What `run` and `resume` share: take the arm, show it at work, and report how that ended."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from functools import reduce
from typing import Literal

import typer

from hanoi_robot.backends.choice import ArmChoice
from hanoi_robot.cli.dialogue import PERSON, DeclinedError, TerminalPresenter, ask, choose_port, say
from hanoi_robot.cli.display import Display
from hanoi_robot.cli.keyboard import person_present
from hanoi_robot.cli.supervisor import Supervisor
from hanoi_robot.control.assembly import Machine, assemble
from hanoi_robot.control.cameras import NONE
from hanoi_robot.control.presenter import RUN_RESUME
from hanoi_robot.control.progress import RunProgress
from hanoi_robot.control.recovery import RecoveryStep, steps
from hanoi_robot.control.requests import Clear, Correct, Job, Perform, Solve
from hanoi_robot.control.scene import Scene
from hanoi_robot.control.signals import INTERRUPTED
from hanoi_robot.control.start_up import look
from hanoi_robot.drivers.clock import ManualClock, WallClock
from hanoi_robot.errors import Fault, FaultCode, FaultError, InputError
from hanoi_robot.motion.sequence import forecast_s
from hanoi_robot.planner import Arrangement, Move, Rule, count_moves, solve
from hanoi_robot.planner.formats import counted
from hanoi_robot.view.recordings import Recordings


@dataclass(frozen=True)
class Task:
    """The shortest way from a start to a goal, or somebody's own list of moves."""

    start: Arrangement
    goal: Arrangement
    rule: Rule
    listed: Sequence[Move] | None = None
    list_ends_at: Arrangement | None = None

    @property
    def total(self) -> int:
        if self.listed is None:
            return count_moves(self.start, self.goal, rule=self.rule)
        return len(self.listed)

    @property
    def end(self) -> Arrangement:
        """Where the disks will be. A list may stop short of the goal."""
        return self.list_ends_at or self.goal

    def after(self, made: int) -> list[Job]:
        """Return the work that is left."""
        if self.listed is None:
            return [Solve(self.goal, self.rule)]
        return [Perform(self.listed[made:], self.rule, self.list_ends_at)]

    def rehearse(self, machine: Machine) -> RunProgress:
        """Plan the first moves, and raise InputError if the arm cannot make one of them."""
        moves = solve(self.start, self.goal, rule=self.rule) if self.listed is None else self.listed
        seconds = forecast_s(machine.controller.motion, self.start, moves, self.total)
        return RunProgress(machine, self.total, seconds)

    def __str__(self) -> str:
        moves = counted(self.total, "move")
        return f"The disks are at {self.start}. {moves} will take them to {self.end}."


@contextmanager
def take_arm(
    arm: ArmChoice,
    speed: float | None,
    fast: bool,
    journal: Literal["always", "if free"],
    camera: str | None = NONE,
    mishaps: float = 0.0,
) -> Iterator[Machine]:
    """Assemble the machine, after asking which port it is on if there are several."""
    if fast and arm.backend.real:
        raise InputError("--fast is for simulators. A real arm's pace is set with --speed.")
    clock = ManualClock() if fast else WallClock()
    with assemble(
        choose_port(arm), clock=clock, speed=speed, journal=journal, camera=camera, mishaps=mishaps
    ) as machine:
        if machine.notice:
            say(machine.notice)
        yield machine


def perform(
    machine: Machine, task: Task, progress: RunProgress, recordings: Recordings, *, as_json: bool
) -> None:
    """Carry out a task on an arm that may be energised, and exit with its status."""
    if not progress.total and task.start == machine.controller.scene.belief.goal == task.goal:
        say("The disks are already at the goal.")
    supervisor = Supervisor(machine, lambda: display.showing())
    display = Display(machine, progress, supervisor.interrupts)
    scene, fault = machine.controller.scene, None
    with recordings.running(machine, progress, task.goal):
        try:
            if progress.total or not machine.real:
                scene = supervisor.carry_out(lambda: task.after(progress.made))
                while _helped(machine, task, progress):
                    scene = supervisor.carry_out(lambda: task.after(progress.made))
        except FaultError as error:  # It would not start.
            fault = error.fault
    fault = fault or scene.fault or supervisor.rearranged
    solved = not fault and scene.belief.known and scene.stacks == task.goal.to_dict()
    for problem in (
        *_advice(machine, scene, fault),
        supervisor.refusal,
        *recordings.failures.values(),
    ):
        if problem:
            say(str(problem))
    _report(machine, scene, progress, fault, solved=solved, as_json=as_json)
    if (supervisor.cut_short and not fault) or (fault and fault.code is FaultCode.STOPPED):
        raise typer.Exit(INTERRUPTED)
    if not solved or recordings.failures:
        raise typer.Exit(1)


def _helped(machine: Machine, task: Task, progress: RunProgress) -> bool:
    """If the parked arm asks for help and a person is there, return True once it is given."""
    controller, scene = machine.controller, machine.controller.scene
    asks = (
        scene.fault
        and scene.camera
        and steps(scene) == [RecoveryStep.PLACE_DISKS, RecoveryStep.CLEAR]
    )
    if not (scene.fault and asks and person_present()):
        return False
    say(f"\nThe arm needs help, and its servos are off. {scene.fault.message}")
    while True:
        try:
            ask("Put that right, stand clear, and press Enter to go on. Ctrl-D ends the run.", str)
            if not machine.real:
                say(f"In the simulator, the disks are stacked for you at {scene.arrangement}.")
                controller.call(Correct(scene.arrangement, PERSON))
            seen = look(machine, TerminalPresenter())
        except (DeclinedError, KeyboardInterrupt):
            return False
        if task.listed is None:
            progress.replan(count_moves(seen, task.goal, rule=task.rule))
            break
        before = reduce(Arrangement.after, task.listed[: progress.made], task.start)
        if seen in (before, before.after(task.listed[progress.made])):
            progress.made += seen != before
            break
        say(f"The camera sees {seen}, but the list goes on from {before}.")
    controller.call(Clear())
    return True


def _advice(machine: Machine, scene: Scene, fault: Fault | None) -> list[str]:
    advice = [f"Fault {fault.code}: {fault.message}"] if fault else []
    never_started = scene.no_way_home and not scene.belief.powered
    if machine.real and not scene.belief.parked and not never_started:
        advice.append(f"The arm is not parked, and may fall: support it. {RUN_RESUME}.")
    advice += filter(None, [machine.controller.retries.advice])
    unmeasured = not machine.calibrated and machine.true_rig not in (None, machine.rig)
    if unmeasured and fault and not fault.code.position_known:
        advice.append("This arm is not calibrated. Run `hanoi-robot calibrate --auto` on it.")
    return advice


def _report(
    machine: Machine,
    scene: Scene,
    progress: RunProgress,
    fault: Fault | None,
    *,
    solved: bool,
    as_json: bool,
) -> None:
    if as_json:
        result = {"solved": solved, "moves": progress.made, "final": scene.stacks}
        camera = scene.camera
        result |= {"robot_seconds": progress.robot_s, "fault": fault and asdict(fault)}
        result |= {"retries": machine.controller.retries.by_peg.total()}
        text = json.dumps(result | {"looks": camera.looks if camera else 0})
    else:
        stacks = " ".join(f"{p}:{','.join(map(str, s))}" for p, s in scene.stacks.items() if s)
        if scene.held:
            stacks = f"{stacks}, and " * bool(stacks) + f"disk {scene.held} in the hand"
        took = f"{progress.robot_s:.1f} {'' if machine.real else 'simulated '}seconds"
        how = "Solved in" if solved else "Not solved after"
        text = f"{how} {counted(progress.made, 'move')} and {took}: {stacks}"
    print(text, flush=True)
