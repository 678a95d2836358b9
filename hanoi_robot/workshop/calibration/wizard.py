"""The order of events, and how the arm is left safe however they end."""

from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from hanoi_robot.control.assembly import Machine
from hanoi_robot.control.recovery import RecoveryStep
from hanoi_robot.errors import SAME_ARM, FaultError, InputError, MachineError
from hanoi_robot.motion import Choreographer
from hanoi_robot.motion.sequence import plan_sequence
from hanoi_robot.planner import Arrangement, solve
from hanoi_robot.rig import Rig
from hanoi_robot.rig.calibration import sweep
from hanoi_robot.rig.calibration.fit import Fit
from hanoi_robot.rig.calibration.reach import overloads_nm, shortfalls
from hanoi_robot.rig.kinematics import driven_deg
from hanoi_robot.workshop.calibration import marks, words
from hanoi_robot.workshop.calibration.by_hand import teach_by_hand
from hanoi_robot.workshop.calibration.direct_drive import DirectDrive
from hanoi_robot.workshop.calibration.jogging import JogProbe
from hanoi_robot.workshop.calibration.mark_stage import reliable_fit, teach_marks
from hanoi_robot.workshop.calibration.mover import Mover
from hanoi_robot.workshop.calibration.notebook import Notebook
from hanoi_robot.workshop.calibration.questions import Holds, Key, Operator, Question, Trial
from hanoi_robot.workshop.calibration.self_measurement import measure_itself
from hanoi_robot.workshop.calibration.servo_stage import ServoStage

PLANNED_MOVES = 31
"""So many moves of the whole tower must have a path before the trial."""


@dataclass(frozen=True)
class Result:
    fit: Fit
    path: Path


class _ShowingProgress:
    """An `Operator` that adds to each question how far the whole calibration has got."""

    def __init__(self, operator: Operator, notebook: Notebook) -> None:
        self.tell, self.tried = operator.tell, 0
        self._operator, self._book = operator, notebook
        self._steps = notebook.steps_left + len(notebook.rig.pegs.names)

    def ask(self, question: Question) -> Key:
        left = self._book.steps_left + len(self._book.rig.pegs.names) - self.tried
        self._steps = max(self._steps, left)  # A mark that is doubted may be from an earlier day.
        return self._operator.ask(replace(question, progress=(self._steps - left, self._steps)))


def run_wizard(machine: Machine, operator: Operator, notebook: Notebook) -> Result:
    """Teach what the notebook lacks, try the result on the disks, and only then put it to use."""
    rig, layout = notebook.rig, marks.layout(notebook.rig)
    for name, load_nm in overloads_nm(rig).items():
        raise InputError(words.too_weak(rig, name, load_nm))
    drive = DirectDrive(machine, notebook.backend.command_step(rig))
    operator = _ShowingProgress(operator, notebook)
    operator.tell(notebook.opening)
    setups = drive.setups()
    _require_swept(operator, rig, setups)
    notebook.note_setups(setups)
    servos = ServoStage(drive, operator, notebook)
    if not rig.reports:
        servos.run()
    while operator.ask(Question(words.lay_out(rig, layout), back=servos.may_go_back)) is Key.BACK:
        servos.go_back()
        servos.run()
    drive.believe(layout)
    if rig.reports:
        fit = teach_by_hand(drive, operator, notebook)
    else:
        fit = reliable_fit(notebook, notebook.fit())
    mover = Mover(drive, fit, layout)
    sweep.refuse_for(sweep.work_problems(mover.rig, setups))
    try:
        mover.energise()
        if not rig.reports:
            operator.tell(words.WATCH_IT_LIFT)
            with mover.raised_at_each_joint():
                _require_strength(operator, mover)
    except (MachineError, KeyboardInterrupt) as error:  # It has not left its resting place.
        _hand_over(drive, operator, error)
        raise
    try:
        if rig.reports:
            fit = measure_itself(fit, drive, mover)
        else:
            fit = teach_marks(notebook, JogProbe(notebook, drive, mover, operator), operator.tell)
        operator.tell(words.fitted(fit))
        _require_reach(rig, mover.rig)
        _plan_the_tower(mover.rig)
        _try_each_peg(drive, operator, mover)
        path = notebook.finish(fit.rig)
    except FaultError as error:
        _hand_over(drive, operator, error)
        raise
    except InputError as refusal:  # The arm has moved, so this is no longer a matter of input.
        _put_away(drive, operator, mover)
        _require_reach(rig, mover.rig)
        raise MachineError(words.cannot_work(rig, refusal)) from None
    except (MachineError, KeyboardInterrupt):
        _put_away(drive, operator, mover)
        raise
    _put_away(drive, operator, mover)
    operator.ask(Question(words.restack(_tower(rig))))
    drive.believe(_tower(rig))
    return Result(fit, path)


def _tower(rig: Rig) -> Arrangement:
    return Arrangement.tower(rig.disks.count, rig.pegs.names[0], rig.pegs.names)


def _require_swept(operator: Operator, rig: Rig, setups: sweep.Setups) -> None:
    """Stop before anything is taught, if the limits that bus servos hold rule out the work."""
    problems = sweep.sweep_problems(rig, setups)
    sweep.refuse_for(problems)
    for doubt in problems:
        operator.tell(f"Warning: {doubt}")


def _require_strength(operator: Operator, mover: Mover) -> None:
    """Stop, while the hand is still over its resting place, if a joint cannot lift the arm."""
    arm = mover.rig.arm
    driven = zip(arm.joint_names, driven_deg(mover.rig, mover.stance.pose).tolist(), strict=True)
    angles_deg = {name: angle for name, angle in driven if name in arm.loaded_joints}
    if operator.ask(Holds(words.HOLDS_ITSELF_UP, angles_deg)) is Key.YES:
        return
    for name, angle_deg in angles_deg.items():
        if operator.ask(Holds(words.joint_holds(name), {name: angle_deg})) is Key.NO:
            raise MachineError(words.gives_way(mover.rig, name))
    raise MachineError(words.did_not_rise(mover.rig))


def _require_reach(rig: Rig, measured: Rig) -> None:
    for name, short_deg, of_travel in shortfalls(measured):
        if not of_travel:
            raise MachineError(words.past_its_limit(rig, measured, name, short_deg))
        again = f"Then run `hanoi-robot calibrate --servo {name}` {SAME_ARM}."
        raise MachineError(f"{words.refit(rig, name, short_deg)} {again}")


def _plan_the_tower(rig: Rig) -> None:
    """Raise InputError if a move of the tower has no path."""
    list(plan_sequence(Choreographer(rig), _tower(rig), islice(solve(_tower(rig)), PLANNED_MOVES)))


def _try_each_peg(drive: DirectDrive, operator: _ShowingProgress, mover: Mover) -> None:
    """Take the smallest disk once round the pegs, which picks from each and lands on each."""
    names = mover.rig.pegs.names
    operator.ask(Question(words.TRIAL))
    for source, target in zip(names, (*names[1:], names[0]), strict=True):
        move = mover.arrangement.move(source, target)
        drive.believe(None)  # Only the person knows how it went.
        mover.make(move)
        if operator.ask(Trial(words.trial(move), mover.arrangement)) is Key.NO:
            raise MachineError(words.trial_failed(move))
        operator.tried += 1
    drive.believe(mover.arrangement)


def _put_away(drive: DirectDrive, operator: Operator, mover: Mover) -> None:
    try:
        if drive.energised and mover.go_home():
            drive.put_away(lambda step: None)  # It has laid itself down.
    except (FaultError, InputError) as error:
        operator.tell(words.without_advice(error))
    _hand_over(drive, operator)


def _hand_over(drive: DirectDrive, operator: Operator, why: BaseException | None = None) -> None:
    """Have a person take an arm that is still up. If nobody answers, it is left holding."""
    stopped = f"Stopped. {why.fault.message} " if isinstance(why, FaultError) else ""
    texts = {
        RecoveryStep.POWER_OFF: stopped + words.SUPPORT,
        RecoveryStep.LAY_AT_REST: words.LAY_AT_REST,
    }
    if drive.energised:
        drive.put_away(lambda step: step in texts and operator.ask(Question(texts[step])))
