"""The one start-up: where the disks are, whether the arm may be energised, and what to ask.

`run`, `resume`, `open_robot` and the exhibit only present it, each through a `Presenter`.
"""

from contextlib import suppress

from hanoi_robot.control import requests as ask
from hanoi_robot.control.assembly import Machine
from hanoi_robot.control.belief import Belief
from hanoi_robot.control.presenter import (
    RUN_RESUME,
    Presenter,
    ReadAnswer,
    question_before,
    require_somebody,
)
from hanoi_robot.control.recovery import RecoveryStep, recover_arm, steps
from hanoi_robot.control.request_rules import misfit, read_arrangement
from hanoi_robot.errors import SAME_ARM, Fault, InputError, MachineError
from hanoi_robot.planner import Arrangement, Move
from hanoi_robot.planner.notation import is_bare_peg

Stated = Arrangement | str | None
"""Where somebody says that the disks are, if they say. A bare peg's name stands for a tower."""

UNCALIBRATED = (
    "This arm is not calibrated, so it will probably miss a disk or strike a peg. "
    f"Run `hanoi-robot calibrate` {SAME_ARM}."
)


def look(machine: Machine, presenter: Presenter, disks: int | None = None) -> Arrangement:
    """Return where the camera sees the disks. At a real arm, a person may mend what is amiss."""
    while True:
        try:
            return machine.controller.call(ask.Look(disks)).arrangement
        except ask.CannotSeeError as error:
            if not machine.real:
                raise
            presenter.have_mended(error)


class StartUp:
    """Brings a machine from whatever the last process left to being ready for `Energise`.

    A new run calls `require_calibration`, `survey` and `begin`. A run that carries on calls
    `settle` in place of `survey`. Each refuses by raising InputError.
    """

    def __init__(
        self, machine: Machine, presenter: Presenter, *, uncalibrated: bool = False
    ) -> None:
        """`uncalibrated` lets a real arm that has no calibration move disks."""
        self._machine = machine
        self._controller = machine.controller
        self._presenter = presenter
        self._may_be_uncalibrated = uncalibrated
        self._set_down: Move | None = None
        self._told_of: Fault | None = None
        if machine.real and self._controller.scene.finds_itself:
            # Another program may have left the torque on. Energising reports a bus that is silent.
            with suppress(MachineError):
                self._controller.call(ask.Locate())

    @property
    def _belief(self) -> Belief:
        return self._controller.scene.belief

    def require_calibration(self) -> None:
        machine = self._machine
        if machine.real and not machine.calibrated and not self._may_be_uncalibrated:
            flag = self._presenter.spelling.uncalibrated
            raise InputError(f"{UNCALIBRATED} To try it all the same, add {flag}.")

    # Where the disks are.

    def survey(self, start: Stated, disks: int | None) -> Stated:
        """Return what a real arm's camera sees, or else `start`, or else a real arm's journal."""
        machine = self._machine
        if machine.real and self._controller.camera:
            self.recover_arm()
            return self._look(None if start is None else self.read(start, disks), disks)
        if start is not None or not (machine.real and machine.remembered):
            return start
        belief = self._belief
        spelling = self._presenter.spelling
        if belief.doubt:
            raise InputError(
                f"{belief.doubt} {spelling.recover}, or say where all the disks are with "
                f"{spelling.start}."
            )
        if disks not in (None, belief.arrangement.disks):
            raise InputError(
                f"The journal has {belief.arrangement.disks} disks on the table "
                f"({belief.arrangement}), not {disks}. Add or remove disks by hand, then say where "
                f"they are with {spelling.start}."
            )
        return belief.arrangement

    def read(self, start: Stated, disks: int | None) -> Arrangement:
        """Return a start as an arrangement. With none, it is the tower on the first peg."""
        rig = self._machine.rig
        count = disks
        if count is None:
            count = self._belief.arrangement.disks if self._machine.real else rig.disks.count
        first = read_arrangement(rig.pegs.names[0] if start is None else start, count, rig)
        if disks not in (None, first.disks):
            raise InputError(
                f"The start {first} has {first.disks} disks, not {disks}. Give one count."
            )
        return first

    def settle(self, told: Arrangement | None, read_all: ReadAnswer) -> Arrangement:
        """Recover the arm, and return where the disks are once the journal is sure of it.

        Unless it is `told`, a camera or a person settles any doubt. `read_all` reads a whole
        arrangement that a person types.
        """
        camera = self._controller.camera
        if not (told or camera or self._controller.scene.finds_itself):
            self._require_somebody_to_ask()
        self.recover_arm(vouched_for=True)  # The disk in doubt may still be in the jaws.
        if told and not (camera and self._machine.real):
            # Carrying on after a crash, a person says where the disks are now, restacked or not.
            if self._belief.certain:
                self._require_agreement(told)
            self._require_set_down_disk(told)
            self.believe(told)
        if camera:
            goal = self._belief.goal
            fits = goal is not None and not misfit(goal, self._machine.rig)
            self._look(told, goal.disks if goal and fits else None)
        elif self._belief.doubt:
            self._require_somebody_to_ask()
            self.believe(self._ask_where(read_all))
        return self._belief.arrangement

    def begin(
        self, first: Arrangement, summary: str | None, goal: ask.SetGoal | None = None
    ) -> None:
        """Return once the journal has the disks at `first`, and the arm may be energised.

        `summary` says what the arm is about to do. With none, it is not going to move.
        """
        self.require_calibration()
        self._require_parked()
        self._require_agreement(first)
        # An arm that was cut short may have a disk in its jaws, even with no move to make.
        if summary is not None or self._belief.in_doubt or not self._belief.parked:
            self.recover_arm()
            self._require_set_down_disk(first)
        if summary is not None:
            self.confirm(summary)
        if goal:
            self._controller.call(goal)
        # A simulator's disks are stacked to match.
        if not self._machine.real or self._belief.doubt or self._belief.arrangement != first:
            self.believe(first)
        if self._controller.camera and not self._machine.real:
            self._look(first, None)

    def _look(self, stated: Arrangement | None, disks: int | None) -> Arrangement:
        seen = look(self._machine, self._presenter, stated.disks if stated else disks)
        if stated not in (None, seen):
            raise InputError(
                f"The start is given as {stated}, but the camera sees {seen}. Leave "
                "the start out, or stack the disks so."
            )
        return seen

    def _require_agreement(self, stated: Arrangement) -> None:
        """Refuse a start that contradicts what the journal is sure of, unless a person confirms it.

        A start with another number of disks is a new puzzle, and contradicts nothing.
        """
        self._require_set_down_disk(stated)
        belief = self._belief
        believed = belief.arrangement
        sure = self._machine.real and self._machine.remembered and belief.known
        if not sure or stated.disks != believed.disks or not belief.contradiction(stated.to_dict()):
            return
        conflict = f"The start is given as {stated}, but the journal has the disks at {believed}."
        if not self._presenter.can_ask and belief.in_doubt:
            raise InputError(f"{conflict} {belief.doubt} {self._presenter.spelling.recover}.")
        if not self._presenter.can_ask:
            raise InputError(
                f"{conflict} If they are still there, leave the start out. If you have moved them, "
                f'first run `hanoi-robot status --set "{stated}"` {SAME_ARM}.'
            )
        self._presenter.confirm(conflict, f"Have they been moved by hand to {stated} since?")

    def _require_set_down_disk(self, stated: Arrangement) -> None:
        """Refuse a start that was given before the arm itself moved a disk."""
        move = self._set_down
        if move and (move.disk > stated.disks or stated.peg_of(move.disk) != move.target):
            raise InputError(
                f"Disk {move.disk} is now on {move.target}, so the disks are not at {stated}. "
                f"{RUN_RESUME}, without saying where they are."
            )

    def _require_somebody_to_ask(self) -> None:
        belief = self._belief
        if belief.doubt and not self._presenter.can_ask:
            if belief.known:
                raise InputError(f"{belief.doubt} Say where it is now with --disk-on PEG.")
            raise InputError(f"{belief.doubt} Say where, with --start ARR.")

    def _ask_where(self, read_all: ReadAnswer) -> Arrangement:
        """The answer is the peg of the one disk in doubt, or else a whole arrangement."""
        belief = self._belief

        def read(answer: str) -> Arrangement:
            if belief.known and is_bare_peg(answer):
                return belief.with_disk_on(answer)
            return read_all(answer)

        question = f'Stack them, and type where, like "{belief.arrangement}":'
        if belief.known:
            question = "Which peg is it on now?"
        return self._presenter.ask(f"{belief.doubt} {question}", read)

    def believe(self, arrangement: Arrangement) -> None:
        """Put an arrangement in the journal, on the presenter's word."""
        self._controller.call(ask.Correct(arrangement, self._presenter.source))

    # Whether the arm may be energised.

    def recover_arm(self, *, vouched_for: bool = False, may_park: bool = True) -> None:
        """Bring the arm to lie limp at rest, if it needs to.

        Where nobody confirms each step, a real arm that cannot find itself is refused, unless the
        caller has `vouched_for` its lying there. Unless it `may_park`, a person lays it there.
        """
        presenter = self._presenter
        if self._machine.real:
            require_somebody(presenter)
        if not vouched_for:
            self._require_parked()
        before = self._belief
        try:
            recover_arm(self._controller, presenter.source, self._present, may_park=may_park)
            if self._told_of and self._controller.scene.fault:  # A person has taken the arm.
                self._controller.call(ask.Clear())
        finally:
            if before.in_doubt and self._belief.arrangement != before.arrangement:
                self._set_down = move = before.in_doubt
                presenter.warn(f"Disk {move.disk} was in the jaws, and is now on {move.target}.")

    def confirm(self, summary: str) -> None:
        """Say what a real arm is about to do, and return only if it may be energised."""
        if not self._machine.real:
            return
        presenter = self._presenter
        if not self._machine.calibrated:
            presenter.warn(UNCALIBRATED)
        speed = f"It will move at {self._controller.motion.speed:.0%} of full speed."
        if not presenter.confirms:
            presenter.tell(f"{summary}\n{speed}")
            return
        check = "Check the disks, that the arm lies in its rest pose, and that everybody is clear."
        presenter.confirm(f"{summary}\n{speed}\n{check}", "Energise the arm?")

    def _require_parked(self) -> None:
        unseen = self._machine.real and not self._presenter.confirms
        if unseen and RecoveryStep.LAY_AT_REST in steps(self._controller.scene):
            raise InputError(
                "The arm was not parked when it was last used, so its servos could jump. "
                f"{self._presenter.spelling.recover}."
            )

    def _present(self, step: RecoveryStep) -> None:
        scene = self._controller.scene
        if not self._machine.real:
            return
        stuck = scene.fault if scene.finds_itself and step is not RecoveryStep.CLEAR else None
        if scene.no_way_home:
            stuck = scene.fault
        if self._presenter.confirms:
            if stuck and stuck != self._told_of:
                self._presenter.tell(stuck.message)
                self._told_of = stuck
            if words := question_before(step, scene, self._machine.rig):
                self._presenter.confirm(*words)
        elif stuck:
            # A limp arm's fault says what to do. One that is in the air needs a person.
            advice = f" {RUN_RESUME}, at a terminal and without --yes."
            raise MachineError(stuck.message + (advice if scene.belief.powered else ""))
