"""Whole calibrations: the trial, what is saved, and how the arm is left."""

from collections import Counter
from contextlib import suppress

import pytest

from benchmarks.calibration import solve
from hanoi_robot.backends import BACKENDS
from hanoi_robot.backends.choice import choose_arm
from hanoi_robot.control.assembly import assemble
from hanoi_robot.errors import InputError, MachineError
from hanoi_robot.rig.calibration.calibration_file import load_calibration, load_unfinished
from hanoi_robot.simulator.physics import Physics
from hanoi_robot.simulator.twin import Twin
from hanoi_robot.workshop.calibration.goals import DisksArranged, JawsAtGap
from hanoi_robot.workshop.calibration.marks import layout
from hanoi_robot.workshop.calibration.notebook import Notebook
from hanoi_robot.workshop.calibration.questions import Key
from hanoi_robot.workshop.calibration.simulated_operator import SimulatedView
from hanoi_robot.workshop.calibration.wizard import run_wizard
from testbed.dry_run import dry_run, tower
from testbed.firmware.bench import Bench
from testbed.rigs import shipped
from tests.workshop.calibration.workbench import (
    Session,
    Witness,
    arm,
    assert_aims,
    assert_solves,
    sighted,
    with_perfect_marks,
    with_servo,
)

BRACCIO = shipped("braccio")
pytestmark = pytest.mark.usefixtures("short_trial")


def test_an_arm_that_fails_out_of_the_box_solves_once_calibrated(first_calibration):
    folder, session = first_calibration
    assert solve(BRACCIO, arm())[0] is not None
    measured = load_calibration(folder).apply(BRACCIO)
    assert measured == session.fit.rig
    assert_solves(measured, arm(), disks=5)
    physics = Physics(arm(), tower(BRACCIO, 2))
    assert dry_run(measured, tower(BRACCIO, 2), simulator=physics).fault is None
    assert physics.max_penetration_mm < 2.5


def test_it_needs_few_points_and_leaves_the_arm_parked_by_a_whole_tower(first_calibration):
    session = first_calibration[1]
    jaws = [goal for goal in session.eye.taught if isinstance(goal, JawsAtGap)]
    assert [goal.gap_mm for goal in jaws] == [56, 32]
    assert len(session.eye.marks) + len(jaws) <= 15
    assert 0.2 < session.fit.rms_mm < 1.5
    first, *_, last = (question.progress for question in session.eye.asked)
    assert (first, last) == ((0, 26), (26, 26))
    belief = session.scene.belief
    assert (session.scene.energised, belief.parked, belief.certain) == (False, True, True)
    assert belief.arrangement == tower(BRACCIO)


def test_a_rig_file_whose_servo_is_too_weak_is_refused_before_any_pulse(tmp_path):
    rig = with_servo(BRACCIO, "shoulder", stall_nm=0.3)
    session = Session(rig, rig, tmp_path)
    with pytest.raises(InputError, match=r"shoulder must lift 0\.\d+ Nm.*servos.shoulder.stall_nm"):
        session.run()
    assert not session.eye.asked


def test_through_the_firmware_on_a_real_backend(tmp_path):
    def lay_out_the_disks(question):
        if question.text.startswith("Put disk 1"):
            world.arrange(layout(rig))

    rig = shipped("mearm")
    world = Twin(arm("mearm"), tower(rig))
    bench = Bench(rig, world)
    options = {"clock": bench.clock, "driver": bench.driver, "simulator": world, "believed": rig}
    with assemble(choose_arm(rig, "serial"), **options) as machine:
        person = Witness(SimulatedView(arm("mearm"), world), lay_out_the_disks)
        notebook = Notebook.open(rig, BACKENDS["serial"], tmp_path)
        run_wizard(machine, person, with_perfect_marks(notebook, arm("mearm"), leave=2))
    bench.tick(3)
    assert bench.pulses_us is None
    assert_aims(load_calibration(tmp_path).apply(rig, "serial"), arm("mearm"))


def test_a_failed_trial_leaves_the_calibration_before_it_in_use(calibrated_folder):
    def frown(question):
        return Key.NO if isinstance(question.goal, DisksArranged) else None

    before = load_calibration(calibrated_folder)
    session = Session(BRACCIO, arm(), calibrated_folder, frown, servos=["wrist_roll"])
    with pytest.raises(MachineError, match=r"trial failed.*--peg A"):
        session.run()
    assert load_calibration(calibrated_folder) == before
    assert session.scene.belief.parked
    assert not session.scene.belief.known


def test_marks_that_fit_no_arm_are_not_put_to_use(calibrated_folder):
    before = load_calibration(calibrated_folder)
    session = Session(BRACCIO, arm(), calibrated_folder, pegs="BC")
    for mark in session.notebook.missing_marks:
        too_high_mm = 20.0 if (mark.at, mark.side) == ("disk", 1) else 0.0
        session.notebook.note_mark(mark, sighted(arm(), mark, too_high_mm))
    with pytest.raises(MachineError, match=r"No arm like the rig file's fits.*--peg [BC]"):
        session.run()
    assert load_calibration(calibrated_folder) == before
    assert (session.scene.belief.parked, session.scene.fault) == (True, None)


def test_nothing_is_lost_when_it_is_interrupted_at_every_kind_of_prompt(tmp_path):
    """It quits once at each prompt, but among the marks only where the arm is left differently."""
    rig = shipped("mearm")
    passed = (
        "Support the arm",
        *(f"Mark {n} of" for n in (2, 4, 5, 6, 7, 9, 10, 11, 12)),
        "from B",
        "from C",
    )
    seen = set()
    taught = Counter()

    def give_up_once(question):
        asked = f"{question.title}. {question.text}"
        if asked not in seen and not any(words in asked for words in passed):
            seen.add(asked)
            raise KeyboardInterrupt

    while load_calibration(tmp_path) is None:
        session = Session(rig, arm("mearm"), tmp_path, give_up_once)
        with suppress(KeyboardInterrupt):
            session.run()
        assert not session.scene.energised
        assert session.world.sense() is None
        taught.update(session.eye.taught)
    assert len(seen) > 25
    assert list(taught.values()) == [1] * (6 + 2 + 12)
    assert load_unfinished(tmp_path) is None
    assert_aims(load_calibration(tmp_path).apply(rig), arm("mearm"))
