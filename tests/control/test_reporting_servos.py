"""An arm whose servos report: what it feels, and how it starts from wherever it is."""

import itertools

import numpy as np
import pytest

from benchmarks.feel import RIG, awake, in_a_descent, in_a_swing, obstacle_s, solves
from hanoi_robot.backends.choice import choose_arm
from hanoi_robot.control import requests as ask
from hanoi_robot.control.assembly import assemble
from hanoi_robot.control.recovery import RecoveryStep, recover_arm
from hanoi_robot.control.scene import ArmState
from hanoi_robot.control.start_up import start_up_for
from hanoi_robot.drivers.clock import ManualClock
from hanoi_robot.drivers.player import Player
from hanoi_robot.errors import FaultCode, FaultError, MachineError
from hanoi_robot.exhibit.unattended_start import UnattendedPresenter
from hanoi_robot.planner import Arrangement
from hanoi_robot.rig.kinematics import pose_at, rest_pose
from hanoi_robot.rig.pose import Spot
from hanoi_robot.simulator.physics import Physics
from hanoi_robot.simulator.twin import Twin
from testbed.stand_ins import ticks, until

TWO = Arrangement.tower(2)


@pytest.mark.parametrize("kind", [Twin, Physics])
def test_every_slipped_grip_is_felt_and_tried_again_and_nothing_else_is(kind):
    counts, strain, _ = solves(RIG, RIG, kind, 1, slips=0.5, seed=1, disks=2)
    assert counts["felt"] == counts["slips"] > 0
    assert set(counts) == {"moves", "slips", "felt"}
    assert (counts["moves"], strain < 1) == (3, True)


def test_a_disk_that_slips_out_on_the_way_parks_the_arm_before_the_next_grip():
    twin = Twin(RIG, TWO)
    with awake(RIG, twin, TWO) as controller:
        controller.on_scene.append(lambda s: s.held and s.disks[0].y_mm > -60 and twin.fumble())
        with pytest.raises(FaultError, match="disk_dropped: Disk 1 slipped out"):
            controller.call(ask.Solve())
        scene = controller.tick()
    assert (scene.belief.parked, scene.belief.powered, scene.stacks["A"]) == (True, False, [2])


@pytest.mark.parametrize("ending", ["cancelled", "crashed"])
def test_a_felt_slip_is_never_left_believed_to_be_a_move(ending):
    twin = Twin(RIG, TWO)
    with awake(RIG, twin, TWO) as controller:
        controller.post(ask.Solve())
        until(controller, lambda scene: scene.held)
        twin.fumble()
        if ending == "cancelled":
            controller.post(ask.Cancel())
            belief = controller.call(ask.Park(release=True)).belief
            assert (belief.certain, belief.arrangement) == (True, TWO)
        else:
            assert not until(controller, lambda scene: scene.arrangement != TWO).belief.known


@pytest.mark.parametrize(("obstacle", "within_s"), [(in_a_swing, 0.1), (in_a_descent, 0.17)])
def test_the_commands_freeze_soon_after_the_first_touch_of_an_obstacle(obstacle, within_s):
    assert obstacle_s(RIG, RIG, obstacle) <= within_s


def test_stray_readings_of_heat_do_not_rest_the_arm():
    twin = Twin(RIG, TWO)
    heats_c = itertools.cycle([150, 150, 31, 30, 30, 31, 30])
    measure = twin.measure
    twin.measure = lambda: measure()._replace(heat_c=(next(heats_c), 30, 30, 30, 30, 30))
    with awake(RIG, twin, TWO) as controller:
        solved = controller.post(ask.Solve())
        scene = until(controller, lambda scene: scene.cooling or solved.done())
    assert (scene.cooling, scene.stacks["C"]) == (None, [2, 1])


def test_a_hot_servo_brings_a_rest_between_two_moves_until_it_has_cooled():
    twin, heat_c = Twin(RIG, TWO), [30] * 6
    measure = twin.measure
    twin.measure = lambda: measure()._replace(heat_c=tuple(heat_c))
    with awake(RIG, twin, TWO) as controller:
        solved = controller.post(ask.Solve())
        until(controller, lambda scene: scene.held)
        heat_c[1] = 61
        holding = until(controller, lambda scene: scene.belief.parked).frame
        heat_c[1] = 55
        scene = ticks(controller, 500)
        assert (scene.belief.parked, str(scene.arrangement)) == (True, "B:1 C:2")
        assert "shoulder servo" in scene.cooling
        assert scene.frame.targets_deg[1] < holding.targets_deg[1] - 1
        heat_c[1] = 49
        assert until(controller, lambda _: solved.done()).stacks["C"] == [2, 1]


def taken(twin, clock):
    """Take the twin for a real arm, which keeps its pose from one process to the next."""
    arm = choose_arm(RIG, "feetech", "/dev/so101")
    return assemble(arm, clock=clock, speed=1, driver=Player(RIG, twin, clock))


@pytest.mark.parametrize(
    ("kind", "crash_s"),
    [*((Twin, at_s) for at_s in (0.9, 1.5, 1.8, 2.1, 2.4, 2.7, 3.3)), (Physics, 2.4)],
)
def test_after_a_crash_it_parks_with_nobody_to_hold_it(kind, crash_s):
    world, clock = kind(RIG, TWO), ManualClock()
    world.overlook(frozenset({FaultCode.MISSED_GRIP}))  # A grip that was cut short is given up.
    with taken(world, clock) as machine:
        for request in (ask.Correct(TWO, "a test"), ask.Energise()):
            machine.controller.call(request)
        machine.controller.post(ask.Solve())
        until(machine.controller, lambda scene: scene.time_s > crash_s)
        frozen = machine.controller._driver._playback.pulses_us
    for _ in range(25):  # The servos hold their last goal.
        world.write(frozen)
    with taken(world, clock) as machine:
        asked = []
        recover_arm(machine.controller, "a test", asked.append)
        belief = machine.controller.scene.belief
    assert (asked, belief.parked, belief.powered, world.sense()) == (
        [RecoveryStep.PARK],
        True,
        False,
        None,
    )
    assert belief.contradiction(world.world().stacks) is None
    assert sum(map(len, world.world().stacks.values())) == 2


def test_it_starts_slowly_from_wherever_it_lies_though_the_journal_says_parked():
    twin, clock, frames = Twin(RIG, TWO), ManualClock(), []
    twin.place_arm(lying := pose_at(RIG, Spot(60, 280, 45), 30, tilt_deg=-5))
    with taken(twin, clock) as machine:
        machine.controller.on_frame.append(frames.append)
        machine.controller.call(ask.Energise())
        scene = until(machine.controller, lambda scene: scene.state is ArmState.IDLE)
    assert np.allclose(frames[0].pose, lying, atol=0.2)
    assert np.abs(np.diff([frame.pose[:4] for frame in frames], axis=0)).max() < 45 * 0.02
    assert (scene.belief.parked, scene.frame.pose, twin.sense()) == (True, rest_pose(RIG), None)


def test_a_refused_start_does_not_drop_an_arm_that_is_still_held_up(mocker):
    twin, clock = Twin(RIG, TWO), ManualClock()
    with taken(twin, clock) as machine:
        machine.controller.call(ask.Energise())
    mocker.patch.object(twin, "start", side_effect=MachineError("It is outside its limits."))
    end = mocker.spy(twin, "end")
    with taken(twin, clock) as machine, pytest.raises(MachineError, match="outside"):
        machine.controller.call(ask.Energise())
    assert not end.called


def test_with_no_clear_way_home_a_person_is_asked_to_take_the_arm():
    twin, clock = Twin(RIG, TWO), ManualClock()
    twin.overlook(frozenset(FaultCode))
    with taken(twin, clock) as machine:
        machine.controller.call(ask.Energise())
        machine.controller.post(ask.Solve())
        until(machine.controller, lambda scene: not scene.belief.parked)
    twin.place_arm(pose_at(RIG, Spot(-20, 330, 60), 30))  # Its palm is over a peg.
    with taken(twin, clock) as machine, pytest.raises(MachineError, match=r"cannot park.*terminal"):
        start_up_for(machine, UnattendedPresenter()).recover_arm()
    with taken(twin, clock) as machine:
        recover_arm(machine.controller, "a test", (asked := []).append)
    assert asked == [
        RecoveryStep.PARK,
        RecoveryStep.POWER_OFF,
        RecoveryStep.LAY_AT_REST,
        RecoveryStep.CLEAR,
    ]
