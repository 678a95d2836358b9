"""Whole calibrations, of good arms and of badly built ones."""

import math
import re

import pytest

from benchmarks.calibration import Board, calibrated, mismeasured, solve
from hanoi_robot.backends import (
    BACKENDS,
)
from hanoi_robot.backends.choice import choose_arm
from hanoi_robot.control.assembly import assemble
from hanoi_robot.errors import InputError, MachineError
from hanoi_robot.rig.calibration.calibration_file import load_calibration
from hanoi_robot.rig.calibration.fit import fit
from hanoi_robot.rig.calibration.measurements import Notes
from hanoi_robot.simulator.physics import Physics
from hanoi_robot.simulator.scatter import unboxed
from hanoi_robot.simulator.twin import Twin
from hanoi_robot.workshop.calibration.marks import layout
from hanoi_robot.workshop.calibration.mover import Mover
from hanoi_robot.workshop.calibration.notebook import Notebook
from hanoi_robot.workshop.calibration.questions import Aim, Direction, Key, Pinch, Refit, Trial
from hanoi_robot.workshop.calibration.report import report
from hanoi_robot.workshop.calibration.run_up import Arrival
from hanoi_robot.workshop.calibration.simulated_operator import SimulatedOperator, SimulatedView
from hanoi_robot.workshop.calibration.wizard import run_wizard
from testbed.dry_run import dry_run, tower
from testbed.firmware.bench import Bench
from testbed.rigs import changed, pegless, shipped
from tests.workshop.calibration.workbench import Session, arm, assert_solves, with_arm, with_servo

BRACCIO = shipped("braccio")


def test_an_arm_that_fails_out_of_the_box_solves_once_calibrated(first_calibration):
    folder, session = first_calibration
    assert solve(BRACCIO, arm())[0] is not None
    measured = load_calibration(folder).apply(BRACCIO)
    assert measured == session.fit.rig
    assert_solves(measured, arm())
    physics = Physics(arm(), tower(BRACCIO, 3))
    assert dry_run(measured, tower(BRACCIO, 3), simulator=physics).fault is None
    assert physics.max_penetration_mm < 2.5


def test_it_needs_few_points_and_leaves_the_arm_parked_by_a_whole_tower(first_calibration):
    session = first_calibration[1]
    jaws = [question for question in session.eye.taught if isinstance(question, Pinch)]
    assert [question.diameter_mm for question in jaws] == [56, 32]
    assert len(session.eye.marks) + len(jaws) <= 15
    assert 0.2 < session.fit.rms_mm < 1.5
    belief = session.scene.belief
    assert (session.scene.energised, belief.parked, belief.certain) == (False, True, True)
    assert belief.arrangement == tower(BRACCIO)


def test_wrong_lengths_another_claw_and_nonlinear_servos():
    true_rig = mismeasured(BRACCIO, 5000)
    assert_solves(calibrated(BRACCIO, true_rig, 5000), true_rig, within_mm=3.0)


def test_an_arm_that_cannot_fold_far_enough_grips_further_back_and_says_so(tmp_path):
    true_rig = with_arm(arm(), 0.0, upper_arm_mm=131.0, forearm_mm=131.0, hand_mm=182.0)
    session = Session(BRACCIO, true_rig, tmp_path).run()
    assert any(sighting.depth_mm for sighting in session.notebook.notes.sightings)
    assert re.search(r"grips disk 1 [6-9]\.\d mm further back", report(BRACCIO, session.fit))
    assert_solves(session.fit.rig, true_rig, within_mm=2.5)


@pytest.mark.parametrize(
    ("off_mm", "joint"), [(14.0, "elbow would go"), (-14.0, "shoulder would go")], ids=str
)
def test_an_arm_that_cannot_reach_stops_untouched_and_names_what_to_measure(off_mm, joint):
    lengths = {key: getattr(BRACCIO.arm, key) + off_mm for key in BRACCIO.arm.lengths}
    true_rig = with_arm(arm(), **lengths | {"shoulder_height_mm": 71.5})
    with pytest.raises(MachineError, match=rf"{joint}.*Measure .*arm.upper_arm_mm"):
        calibrated(BRACCIO, true_rig)


@pytest.mark.parametrize("hopeless_deg", [5.0, 90.0], ids=["after the tips", "at the plinth"])
def test_an_arm_that_just_cannot_fold_stops_before_its_palm_meets_a_plinth(
    monkeypatch, hopeless_deg
):
    monkeypatch.setattr("hanoi_robot.workshop.calibration.jogging.HOPELESS_DEG", hopeless_deg)
    said = "cannot do its work: its elbow" if hopeless_deg == 5 else "cannot get to the disk on A"
    with pytest.raises(MachineError, match=said):
        calibrated(BRACCIO, mismeasured(BRACCIO, 5042), 5042)


def test_the_hand_will_not_be_jogged_until_its_palm_meets_a_plinth(calibrated_folder):
    presses = [Key.OUT] * 40

    def careless(question):
        if isinstance(question, Aim) and question.mark.at == "disk" and question.finest:
            is_down = len(presses) < 40 or abs(session.eye._view.errors(question)[-1][0]) < 2
            return presses.pop() if presses and is_down and not session.eye.heard("palm") else None
        return None

    session = Session(BRACCIO, arm(), calibrated_folder, careless, pegs=["C"])
    session.run()
    assert session.eye.heard("its palm would come up against plinth C")


def test_undeclared_270_degree_servos_are_found_and_allowed_for(tmp_path):
    true_rig = arm()
    for name in ("base", "shoulder", "elbow", "wrist"):
        true_rig = with_servo(true_rig, name, us_per_deg=true_rig.servos[name].us_per_deg / 1.5)
    session = Session(BRACCIO, true_rig, tmp_path).run()
    assert len(session.eye.heard("times as far as the rig file says")) == 4
    assert_solves(session.fit.rig, true_rig, within_mm=2.5)


def test_a_servo_with_too_little_travel_is_named(tmp_path):
    session = Session(BRACCIO, with_servo(arm(), "elbow", us_per_deg=25.0), tmp_path)
    with pytest.raises(MachineError, match=r"elbow servo cannot turn its joint 45 degrees"):
        session.run()


@pytest.mark.parametrize("kind", [Twin, Physics])
@pytest.mark.parametrize(
    ("name", "stall_nm"), [("shoulder", 0.3), ("elbow", 0.15), ("wrist", 0.06)]
)
def test_a_servo_that_is_too_weak_is_named_before_anything_is_touched(
    tmp_path, kind, name, stall_nm
):
    session = Session(BRACCIO, with_servo(arm(), name, stall_nm=stall_nm), tmp_path, kind=kind)
    with pytest.raises(MachineError, match=f"The {name} servo gives way"):
        session.run()
    assert (session.scene.fault, session.scene.energised, session.eye.marks) == (None, False, [])


def test_a_rig_file_whose_servo_is_too_weak_is_refused_before_any_pulse(tmp_path):
    rig = with_servo(BRACCIO, "shoulder", stall_nm=0.3)
    session = Session(rig, rig, tmp_path)
    with pytest.raises(InputError, match=r"shoulder must lift 0\.\d+ Nm.*servos.shoulder.stall_nm"):
        session.run()
    assert not session.eye.asked


def test_a_zero_that_is_wildly_off_is_not_accepted(tmp_path):
    session = Session(BRACCIO, with_servo(arm(), "wrist", horn_deg=-72), tmp_path)
    with pytest.raises(MachineError, match=r"wrist servo's zero seems to be 7\d degrees off"):
        session.run()
    assert "wrist" not in session.notebook.notes.servos


def test_the_other_parallel_arm():
    rig = shipped("eezybotarm")
    assert_solves(calibrated(rig, unboxed(rig, 4), 4), unboxed(rig, 4))


@pytest.mark.parametrize("peg", "BC")
def test_a_stack_that_stands_12_mm_too_high_is_not_touched(peg):
    rig = shipped("crane")
    at = rig.pegs.at | {peg: rig.pegs.at[peg].but(z_mm=12.0)}
    try:
        calibrated(rig, rig.but(pegs=rig.pegs.but(at=at)))
    except MachineError as error:
        refusal = str(error)
        assert "No arm like the rig file's fits" in refusal


def test_coarse_pulses_do_not_bring_a_jaw_down_on_a_disk():
    true_rig = unboxed(BRACCIO, 9311)
    measured = calibrated(BRACCIO, true_rig, 9311, backend="pca9685")
    assert solve(measured, true_rig, step_us=BACKENDS["pca9685"].command_step(BRACCIO))[0] is None


def test_a_jog_at_the_edge_of_the_reach_does_without_a_run_up_that_is_beyond_it(mocker):
    mover = Mover(mocker.Mock(), fit(BRACCIO, Notes()), layout(BRACCIO))
    beyond = changed(mover.rig, mover.stance.pose, shoulder_deg=math.nan, elbow_deg=math.nan)
    mocker.patch("hanoi_robot.workshop.calibration.mover.run_ups", return_value=[beyond])
    height_mm = mover.spot.height_mm
    mover.nudge(Arrival(1, rising=False), 0.0, 0.0, 2.0, 0.0)
    assert mover.spot.height_mm == pytest.approx(height_mm + 2)


def test_a_puzzle_without_pegs():
    rig = pegless()
    assert_solves(
        calibrated(rig, unboxed(rig, 2), 2), unboxed(rig, 2), speed=rig.motion.hardware_speed
    )


def test_through_the_firmware_on_a_real_backend(tmp_path):
    rig, true_rig = shipped("mearm"), arm("mearm")
    world = Twin(true_rig, tower(rig))
    bench = Bench(rig, world)
    options = {"clock": bench.clock, "driver": bench.driver, "simulator": world, "believed": rig}
    with assemble(choose_arm(rig, "serial"), **options) as machine:
        eye = SimulatedOperator(SimulatedView(true_rig, world))
        eye.ask = stacking(world, eye.ask)
        run_wizard(machine, eye, Notebook.open(rig, BACKENDS["serial"], tmp_path))
    bench.tick(3)
    assert bench.pulses_us is None
    assert_solves(load_calibration(tmp_path).apply(rig, "serial"), true_rig)


def stacking(world, ask):
    """On a real backend, it is the person who lays out the disks."""

    def person(question):
        if question.text.startswith("Put disk 1"):
            world.arrange(layout(shipped("mearm")))
        return ask(question)

    return person


def test_reversed_servos_and_horns_fifteen_degrees_off(tmp_path):
    true_rig = with_servo(arm(), "base", horn_deg=-15, direction=-1)
    true_rig = with_servo(true_rig, "shoulder", horn_deg=15)
    true_rig = with_servo(true_rig, "elbow", horn_deg=-15, direction=-1)
    true_rig = with_servo(true_rig, "wrist", horn_deg=15)
    true_rig = with_servo(true_rig, "gripper", centre_us=660.0, direction=1)
    session = Session(BRACCIO, true_rig, tmp_path).run()
    assert len(session.eye.heard("is reversed")) == 3
    assert_solves(session.fit.rig, true_rig)


def test_a_horn_that_costs_needed_travel_is_to_be_refitted(tmp_path):
    session = Session(BRACCIO, with_servo(arm(), "elbow", horn_deg=-15), tmp_path)
    with pytest.raises(MachineError, match=r"elbow servo runs out of travel \d.*Refit its horn"):
        session.run()
    assert not session.eye.marks
    assert not session.scene.energised
    assert load_calibration(tmp_path) is None


def test_a_refitted_horn_is_read_afresh(tmp_path):
    def screwdriver(question):
        if isinstance(question, Refit):
            elbow_us[0] = 0
            return Key.YES
        if question.text.startswith("Put disk 1"):
            raise KeyboardInterrupt
        return None

    class BadHorn(Board):
        def write(self, pulses_us):
            base, shoulder, elbow, *rest = pulses_us
            super().write((base, shoulder, elbow and elbow + elbow_us[0], *rest))

    elbow_us, session = [155], Session(BRACCIO, arm(), tmp_path, screwdriver)
    session.board = BadHorn(session.world)
    with pytest.raises(KeyboardInterrupt):
        session.run()
    assert len(session.eye.heard("Refit its horn")) == 1
    found, true = (rig.servos["elbow"].centre_us for rig in (session.notebook.rough, arm()))
    assert found == pytest.approx(true, abs=35)


def test_jaws_that_cannot_open_for_the_largest_disk_are_to_be_refitted(tmp_path):
    with pytest.raises(MachineError, match="gripper servo runs out of travel"):
        Session(BRACCIO, with_servo(arm(), "gripper", horn_deg=-25), tmp_path).run()


def test_a_servo_that_does_not_move_is_named(tmp_path):
    def unplugged(question):
        return Key.CANNOT if isinstance(question, Direction) and question.servo == "elbow" else None

    session = Session(BRACCIO, arm(), tmp_path, unplugged)
    with pytest.raises(MachineError, match=r"elbow servo did not move.*doctor"):
        session.run()
    assert list(session.notebook.notes.servos) == ["base", "shoulder"]


@pytest.mark.parametrize("true_mhz", [23.8, 26.0])
def test_a_pca9685_whose_oscillator_is_off(tmp_path, true_mhz):
    true_rig, stretch = unboxed(BRACCIO, 2), 25 / true_mhz
    session = Session(BRACCIO, true_rig, tmp_path, backend="pca9685", stretch=stretch).run()
    (news,) = session.eye.heard("PCA9685")
    assert float(news.split()[-2]) == pytest.approx(true_mhz, abs=0.6)  # Zeros blur it.
    start = tower(BRACCIO, 3)
    board = Board(Twin(true_rig, start), BACKENDS["pca9685"].command_step(BRACCIO), stretch)
    assert dry_run(session.fit.rig, start, simulator=board).fault is None


def test_a_failed_trial_leaves_the_calibration_before_it_in_use(calibrated_folder):
    before = load_calibration(calibrated_folder)

    def frown(question):
        return Key.NO if isinstance(question, Trial) else None

    session = Session(BRACCIO, arm(), calibrated_folder, frown, servos=["wrist_roll"])
    with pytest.raises(MachineError, match=r"trial failed.*--peg A"):
        session.run()
    assert load_calibration(calibrated_folder) == before
    assert session.scene.belief.parked
    assert not session.scene.belief.known
