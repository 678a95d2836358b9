"""Whole checks, by the controller, on a twin that is seen only through pixels."""

from contextlib import suppress
from itertools import groupby

import numpy as np
import pytest

from hanoi_robot.control import requests as ask
from hanoi_robot.drift.report import DriftOutcome
from hanoi_robot.drivers.camera import NoPictureError
from hanoi_robot.drivers.pulses import PulseMap
from hanoi_robot.errors import FaultCode, FaultError
from hanoi_robot.rig.drift import Drift, read_drift
from hanoi_robot.rig.kinematics import forward
from hanoi_robot.simulator.twin import Twin
from testbed.drift import checked, error_mm, with_pegs_moved
from testbed.dry_run import tower

BLACK = (30, 30, 32)
LIME = (140, 215, 30)


class SlippingTwin(Twin):
    """Its base is `slip_us` further round than it is told. It keeps every command."""

    slip_us = 0

    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.commands = []

    def write(self, commands):
        self.commands.append(commands)
        super().write((commands[0] + self.slip_us, *commands[1:]))


def drift_of(arm, spec):
    return read_drift(spec, arm.rig)


def visits(machine):
    """Return a list that grows by the pose of each stop at which the camera looks."""
    poses = []
    examine = machine.camera.examine

    def noting(look):
        pose = machine.controller.scene.frame.pose
        if pose not in poses[-1:]:
            poses.append(pose)
        return examine(look)

    machine.camera.examine = noting
    return poses


def test_the_record_learns_the_arms_scatter_and_sets_its_alarm_by_it(recorded):
    record = recorded().record
    assert record.scatter_deg == pytest.approx(0.1 / np.sqrt(3), rel=0.3)
    assert 1.4 < record.alarm_mm < 2.3


def test_an_arm_in_place_is_left_alone_within_twelve_seconds(recorded):
    arm = recorded()
    report, seconds, fault = arm.check(room=arm.room.bumped(arm.random).relit(arm.random))
    assert (report.outcome, report.measured_more, fault) == (DriftOutcome.IN_PLACE, False, None)
    assert seconds < 12
    assert arm.correction == Drift()


@pytest.mark.parametrize(
    ("name", "spec"),
    [
        ("braccio", "base=4,shoulder=-4,elbow=3,wrist=-3,sag=50"),
        ("crane", "base=-4,lift=4,sag=-40"),
        ("so101", "base=3,shoulder=-3,elbow=2,wrist=-4,sag=40"),
    ],
)
def test_a_drifted_arm_corrects_itself_before_its_first_grip_and_solves(recorded, name, spec):
    arm = recorded(name)
    drift = drift_of(arm, spec)
    with arm.session(drift, disks=tower(arm.rig, 2), kind=SlippingTwin) as machine:
        controller = machine.controller
        ended_s = []
        machine.drift.on_report.append(lambda _: ended_s.append(controller.clock.now()))
        frames = []
        controller.on_frame.append(frames.append)
        scene = controller.call(ask.Solve())
    assert scene.stacks["C"] == [2, 1]
    assert machine.drift.summary == {
        "mm": pytest.approx(error_mm(arm.rig, drift, Drift()), rel=0.1),
        "corrected": True,
    }
    assert error_mm(arm.rig, drift, arm.correction) < 1.5
    [seconds] = ended_s
    assert seconds < 30
    if not arm.rig.reports:  # A trace converts frames by `machine.rig`, so they must suit that.
        assert PulseMap(machine.rig).point(frames[-1]).pulses_us == machine.simulator.commands[-1]


def test_a_stored_correction_is_taken_back_when_the_horn_is_mended(recorded):
    arm = recorded("crane")
    arm.correction = drift_of(arm, "base=3")
    assert arm.check().report.outcome is DriftOutcome.CORRECTED
    assert error_mm(arm.rig, Drift(), arm.correction) < 0.5


def test_past_the_bound_nothing_is_corrected_and_the_hand_is_laid_down_gently(recorded):
    arm = recorded()
    with arm.session(drift_of(arm, "elbow=6.5")) as machine:
        report, _, fault = checked(machine)
        scene = machine.controller.scene
    assert (report.outcome, fault.code) == (DriftOutcome.BEYOND_BOUND, FaultCode.DRIFT)
    assert "the elbow has slipped" in fault.message
    assert "calibrate --servo elbow" in fault.message
    assert (arm.correction, scene.belief.parked, scene.energised) == (Drift(), True, False)
    above_its_rest_mm = forward(arm.rig, scene.pose)[-1, 2] - arm.rig.arm.hand_height_mm / 2
    assert abs(above_its_rest_mm) < 8


def test_a_hand_that_is_too_low_does_not_cross_the_pegs(recorded):
    arm = recorded()
    with arm.session(drift_of(arm, "shoulder=-10,elbow=-8")) as machine:
        stops = visits(machine)
        report, _, fault = checked(machine)
    assert (report.outcome, fault.code) == (DriftOutcome.BEYOND_BOUND, FaultCode.DRIFT)
    assert "mm too low" in fault.message
    assert (len(stops), machine.drift.store.days) == (1, ())


def test_a_correction_that_the_second_look_does_not_confirm_is_dropped(recorded):
    arm = recorded("crane")
    with arm.session(drift_of(arm, "base=2"), kind=SlippingTwin) as machine:
        stops = visits(machine)

        def slip_again(scene):
            has_left = stops and scene.frame.pose != stops[-1]
            if len(stops) >= len(arm.record.seen) and has_left:
                machine.simulator.slip_us = 15

        machine.controller.on_scene.append(slip_again)
        report, _, fault = checked(machine)
    assert report.outcome is DriftOutcome.NOT_CONFIRMED
    assert "the base is loose" in fault.message
    assert arm.correction == Drift()


def test_a_correction_for_which_the_servo_has_no_travel_is_refused(recorded):
    arm = recorded("crane")
    lift = arm.believed.servos["lift"]
    lowest_us = round(lift.encoding.command(-71))
    arm.believed = arm.believed.but(
        servos=arm.believed.servos | {"lift": lift.but(min_us=lowest_us)}
    )
    report, _, fault = arm.check(drift_of(arm, "lift=4"))
    assert "lift servo has no travel left" in fault.message
    assert (report.outcome, arm.correction) == (DriftOutcome.BEYOND_BOUND, Drift())


def test_a_moved_puzzle_stops_the_arm_and_corrects_no_joint(recorded):
    arm = recorded("crane")
    report, _, fault = arm.check(true_rig=with_pegs_moved(arm.true_rig, 0, 3))
    assert (report.outcome, fault.code) == (DriftOutcome.PUZZLE_MOVED, FaultCode.DRIFT)
    assert arm.correction == Drift()


def test_a_puzzle_that_has_moved_a_little_is_blamed_once_every_stop_has_been_shown(recorded):
    arm = recorded("crane")
    nudged = with_pegs_moved(arm.true_rig, 0, 3 * arm.record.alarm_mm)
    with arm.session(true_rig=nudged) as machine:
        stops = visits(machine)
        report, _, fault = checked(machine)
    assert (report.outcome, fault.code) == (DriftOutcome.PUZZLE_MOVED, FaultCode.DRIFT)
    assert arm.correction == Drift()
    poses_in_turn = list(groupby(stop.pose for stop in arm.record.tour.stops))
    assert len(stops) == len(poses_in_turn)  # No correction was given a second look.


def test_suspicious_landings_leave_the_arm_alone_if_the_puzzle_is_within_the_alarm(recorded):
    arm = recorded()
    nudged = with_pegs_moved(arm.true_rig, 0, 0.7 * arm.record.alarm_mm)
    with arm.session(true_rig=nudged) as machine:
        machine.drift._landings.suspects_drift = True
        report, _, fault = checked(machine)
    assert (report.outcome, report.measured_more, fault) == (DriftOutcome.IN_PLACE, True, None)
    assert report.mm > arm.record.alarm_mm / 2
    assert arm.correction == Drift()


@pytest.mark.parametrize(
    "conditions",
    [{"dots": (BLACK, LIME)}, {"dots_off_mm": ((0, 2), (0, 0))}],
    ids=["gone", "knocked"],
)
def test_one_sound_dot_lets_the_arm_play_but_never_corrects_it(recorded, conditions):
    arm = recorded("crane")
    room = arm.room.with_conditions(**conditions)
    report, _, fault = arm.check(room=room)
    assert (report.outcome, fault) == (DriftOutcome.IN_PLACE, None)
    assert "The turquoise dot" in report.warning
    report, _, fault = arm.check(drift_of(arm, "base=2"), room=room)
    assert (report.outcome, fault.code) == (DriftOutcome.DOT_MOVED, FaultCode.DRIFT)
    assert arm.correction == Drift()


def test_suspicious_landings_lower_the_alarm_unless_a_dot_is_gone(recorded):
    arm = recorded()
    outcomes = []
    for room in (arm.room.with_conditions(dots=(BLACK, LIME)), arm.room):
        with arm.session(drift_of(arm, "base=0.23"), room=room) as machine:
            machine.drift._landings.suspects_drift = True
            outcomes.append(checked(machine).report.outcome)
    assert outcomes == [DriftOutcome.IN_PLACE, DriftOutcome.CORRECTED]


def test_a_lower_speed_takes_effect_in_mid_check(recorded):
    arm = recorded("crane")
    with arm.session() as machine:
        stops = visits(machine)
        machine.controller.on_scene.append(
            lambda scene: stops and scene.speed == 1 and machine.controller.post(ask.SetSpeed(0.1))
        )
        machine.controller.post(machine.drift.check_job())
        machine.controller.run_until(lambda: len(stops) == 3)
        assert machine.controller.clock.now() > 10


def test_a_camera_that_fails_for_a_moment_costs_one_more_attempt(recorded):
    arm = recorded("crane")
    with arm.session() as machine:
        camera = machine.camera.camera
        latest = camera.latest

        def unplugged():
            camera.latest = latest
            raise NoPictureError("It is unplugged.")

        camera.latest = unplugged
        assert checked(machine).report.outcome is DriftOutcome.IN_PLACE


def test_an_arm_without_dots_moves_no_disk(recorded):
    arm = recorded("crane")
    room = arm.room.with_conditions(dots=(BLACK, BLACK))
    with arm.session(room=room) as machine, pytest.raises(FaultError, match="not find the dots"):
        machine.controller.call(ask.Solve())
    scene = machine.controller.scene
    assert (scene.stacks["A"], scene.belief.parked) == ([5, 4, 3, 2, 1], True)
    assert machine.drift.summary == {"mm": None, "corrected": False}


def test_a_cancel_at_a_low_stop_brings_a_drifted_arm_home_without_a_touch(recorded):
    arm = recorded()
    heights = [forward(arm.rig, stop.pose)[-1, 2] for stop in arm.record.tour.stops]
    lowest = int(np.argmin(heights))
    assert lowest >= len(arm.record.tour.first)
    with arm.session(drift_of(arm, "shoulder=-4,elbow=-4,wrist=-4")) as machine:
        controller = machine.controller
        stops = visits(machine)
        controller.post(machine.drift.check_job())
        controller.run_until(
            lambda: np.allclose(stops[-1:] or 0, arm.record.tour.stops[lowest].pose)
        )
        controller.post(ask.Cancel())
        scene = controller.call(ask.Park())
    assert (scene.fault, scene.belief.parked, arm.correction) == (None, True, Drift())
    assert machine.drift.due


def test_a_long_pause_at_a_stop_does_not_spoil_the_check(recorded):
    arm = recorded("crane")
    with arm.session() as machine:
        controller = machine.controller
        stops = visits(machine)
        answer = controller.post(machine.drift.check_job())
        controller.run_until(lambda: stops)
        controller.call(ask.Pause())
        until_s = controller.clock.now() + 3
        controller.run_until(lambda: controller.clock.now() > until_s)
        controller.call(ask.GoOn())
        controller.run_until(answer.done)
    assert (machine.drift.latest.outcome, len(stops)) == (DriftOutcome.IN_PLACE, 3)


def test_it_checks_after_a_missed_grip_and_after_a_rest_but_not_before_every_move(recorded):
    arm = recorded("crane")
    with arm.session(disks=tower(arm.rig, 2)) as machine:
        controller = machine.controller
        story = []
        machine.drift.on_report.append(lambda _: story.append("check"))
        controller.on_move.append(lambda _: story.append("move"))
        controller.on_surprise.append(lambda _: story.append("miss"))

        def fumble_the_second_grip(scene):
            if scene.held and story == ["check", "move"]:
                machine.simulator.fumble()

        controller.on_scene.append(fumble_the_second_grip)
        controller.call(ask.Solve())
        controller.call(ask.Park(release=True))
        assert story == ["check", "move", "miss", "check", "move", "move"]
        assert machine.drift.due


def test_recording_again_first_corrects_the_drift_since_the_last_record(recorded):
    arm = recorded("crane")
    drift = drift_of(arm, "base=2")
    arm.make_record(drift=drift)
    assert error_mm(arm.rig, drift, arm.correction) < 0.5
    assert arm.check(drift).report.outcome is DriftOutcome.IN_PLACE


def test_dots_that_were_stuck_on_afresh_are_recorded_and_not_taken_for_drift(recorded):
    arm = recorded()
    room = arm.room.with_conditions(dots_off_mm=((0, 3.0), (0.8, 3.6)))
    with pytest.raises(FaultError, match="add --trust-aim"):
        arm.make_record(room=room)
    assert arm.correction == Drift()
    arm.make_record(room=room, trust_aim=True)
    assert arm.correction == Drift()
    assert arm.check(room=room).report.warning is None


def test_a_recording_without_dots_says_so_and_keeps_the_old_record(recorded):
    arm = recorded("crane")
    before = arm.record
    with arm.session(room=arm.room.with_conditions(dots=(BLACK, BLACK))) as machine:
        with suppress(FaultError):
            machine.controller.call(machine.drift.record_job(trust_aim=True))
        scene = machine.controller.scene
    assert "Nothing was recorded" in scene.fault.message
    assert "the turquoise dot in 0 and the lime dot in 0" in scene.fault.message
    assert (arm.record, scene.belief.parked) == (before, True)
