"""The wizard or one of its stages, a simulated arm and a simulated operator, put together."""

from functools import cache

import numpy as np

from benchmarks.calibration import Board, Unhurried, aiming_errors_mm, on_the_bench
from hanoi_robot.backends import BACKENDS
from hanoi_robot.motion import Choreographer, Stance
from hanoi_robot.rig.calibration.measurements import Sighting
from hanoi_robot.rig.calibration.reach import within_reach
from hanoi_robot.rig.kinematics import driven_directions, pose_at
from hanoi_robot.simulator.arm_errors import with_uncalibrated_errors
from hanoi_robot.simulator.twin import Twin
from hanoi_robot.workshop.calibration.direct_drive import DirectDrive
from hanoi_robot.workshop.calibration.methods.jogging import HandOnMark, jaw_gap_mm
from hanoi_robot.workshop.calibration.methods.jogging_servos import ServoStage
from hanoi_robot.workshop.calibration.notebook import Notebook
from hanoi_robot.workshop.calibration.questions import Key
from hanoi_robot.workshop.calibration.simulated_operator import SimulatedView
from hanoi_robot.workshop.calibration.wizard import run_wizard
from testbed.dry_run import dry_run, tower
from testbed.rigs import shipped


class Witness(Unhurried):
    """An operator who lists what was asked, told and taught. `meddle` may answer in its place."""

    def __init__(self, view, meddle=None, seed=0):
        super().__init__(view, seed)
        self.asked = []
        self.news = []
        self.taught = []
        """The goal of each jog that ended with Enter."""
        self.meddle = meddle

    def tell(self, news):
        super().tell(news)
        self.news.append(news)

    def ask(self, question):
        self.asked.append(question)
        key = (self.meddle and self.meddle(question)) or super().ask(question)
        assert key in question.keys
        if key is Key.ENTER and question.step:
            self.taught.append(question.goal)
        return key

    @property
    def marks(self):
        return [goal.mark for goal in self.taught if isinstance(goal, HandOnMark)]

    def heard(self, words):
        return [news for news in self.news if words in news]


class _FarEnoughError(Exception):
    """Ends a run without the wizard's putting the arm away."""


class Session:
    """One sitting at the wizard, with the rig file `rig` and an arm that is really `true_rig`."""

    def __init__(
        self,
        rig,
        true_rig,
        folder,
        meddle=None,
        backend="sim",
        stretch=1.0,
        kind=Twin,
        seed=0,
        **redo,
    ):
        self.world = kind(true_rig, tower(rig))
        self.view = SimulatedView(true_rig, self.world, seed)
        self.eye = Witness(self.view, meddle, seed)
        self.notebook = Notebook.open(rig, BACKENDS[backend], folder, **redo)
        self.board = Board(self.world, BACKENDS[backend].command_step(rig), stretch)

    def run(self):
        """Run the whole wizard."""
        with on_the_bench(self.notebook.rig, self.board) as machine:
            try:
                self.fit = run_wizard(machine, self.eye, self.notebook)
            finally:
                self.scene = machine.controller.tick()
        return self

    def run_until_fitted(self, mocker):
        """Run the wizard up to its final fit and the check of its reach, but not the trial."""

        def stop(motion, *_):
            self.measured = motion.rig
            raise _FarEnoughError

        mocker.patch("hanoi_robot.workshop.calibration.wizard.plan_sequence", stop)
        try:
            self.run()
        except _FarEnoughError:
            assert self.scene.fault is None
        return self

    def run_servo_stage(self):
        """Teach the servos that the notebook lacks, and nothing else."""
        rig = self.notebook.rig
        with on_the_bench(rig, self.board) as machine:
            drive = DirectDrive(machine, self.notebook.backend.command_step(rig), 0)
            ServoStage(rig, self.notebook, drive, self.eye).run()
        return self


def sighted(true_rig, mark, too_high_mm=0.0, depth_mm=0.0):
    """Return what jogging to a mark would record, with a perfect eye and no motion."""
    goal = HandOnMark(mark, depth_mm)
    gap_mm = jaw_gap_mm(true_rig, mark)
    pose = pose_at(true_rig, goal.spot(true_rig).moved(up_mm=too_high_mm), gap_mm)
    _, *others = driven_directions(true_rig, pose, rising=mark.wide).tolist()
    directions = (float(mark.side), *others)
    targets = (
        Choreographer(true_rig).frame(Stance(pose, mark.side, directions=directions)).targets_deg
    )
    servos = zip(true_rig.servos.items(), targets, strict=True)
    return Sighting(
        mark=mark,
        height_mm=goal.height_mm(true_rig),
        depth_mm=depth_mm,
        gap_mm=gap_mm,
        commands={name: servo.encoding.command(target) for (name, servo), target in servos},
        directions=dict(zip(true_rig.arm.joint_names, directions, strict=True)),
    )


def with_perfect_marks(notebook, true_rig, leave=0):
    """Fill in the marks that a notebook lacks, all but the last `leave`, and return it."""
    missing = notebook.missing_marks
    for mark in missing[: len(missing) - leave]:
        notebook.note_mark(mark, sighted(true_rig, mark))
    return notebook


@cache
def arm(name="braccio", seed=1):
    return with_uncalibrated_errors(shipped(name), seed)


def with_servo(rig, name, horn_deg=0.0, **changes):
    servo = rig.servos[name]
    servo = servo.but(centre_us=servo.centre_us + horn_deg * servo.us_per_deg).but(**changes)
    return rig.but(servos=rig.servos | {name: servo})


def with_arm(rig, finger_mm=None, **lengths_mm):
    gripper = rig.gripper if finger_mm is None else rig.gripper.but(finger_mm=finger_mm)
    return rig.but(arm=rig.arm.but(**lengths_mm), gripper=gripper)


def assert_aims(measured, true_rig, within_mm=2.0):
    """Check where the twin's hand comes down, for every level of every peg."""
    assert np.abs(aiming_errors_mm(within_reach(measured), true_rig)).max() < within_mm


def solves(believed, true_rig, speed=1.0, disks=2):
    """Return whether the twin of `true_rig` solves a tower with moves planned on `believed`."""
    start = tower(believed, disks)
    motion = Choreographer(believed, speed)
    return dry_run(believed, start, simulator=Twin(true_rig, start), motion=motion).fault is None


def assert_solves(measured, true_rig, within_mm=2.0, **options):
    """Check the aim, and that a tower is then solved in the twin."""
    assert_aims(measured, true_rig, within_mm)
    assert solves(within_reach(measured), true_rig, **options)
