import math
from dataclasses import replace
from itertools import accumulate

import pytest

from hanoi_robot.backends.choice import choose_arm
from hanoi_robot.control import requests as ask
from hanoi_robot.control.assembly import assemble
from hanoi_robot.control.requests import NoPathError, RefusedError, WithdrawnError
from hanoi_robot.control.scene import ArmState, believed_world
from hanoi_robot.drivers.clock import ManualClock
from hanoi_robot.errors import Fault, FaultCode, FaultError, InputError
from hanoi_robot.motion import Stance
from hanoi_robot.motion.commands import Travel
from hanoi_robot.motion.creep import creep
from hanoi_robot.planner import Arrangement, IllegalMoveError, Move, solve
from hanoi_robot.rig.pose import Spot
from hanoi_robot.rig.tools import ToolState
from testbed.rigs import shipped
from testbed.stand_ins import WatchedTwin, energised, shared_motion, ticks, until

parse = Arrangement.parse


def holding(disk):
    return lambda scene: scene.held == disk


def test_a_solve_makes_the_planners_moves_and_ends_released_at_rest():
    with energised("A:3,2,1") as (controller, twin):
        made, states = [], []
        controller.on_move.append(made.append)
        controller.on_scene.append(lambda scene: states.append(scene.state))
        controller.post(ask.Solve())
        scene = controller.call(ask.Park(release=True))
    assert made == list(solve(parse("A:3,2,1")))
    assert list(dict.fromkeys(states)) == [ArmState.MOVING, ArmState.OFF]
    assert (scene.belief.parked, scene.belief.powered) == (True, False)
    assert scene.stacks == scene.arrangement.to_dict() == {"A": [], "B": [], "C": [3, 2, 1]}
    assert twin.ended_at == twin.starts


@pytest.mark.parametrize("ending", ["closed", "a fault of the controller's own"])
def test_the_driver_is_told_to_brake(ending, mocker):
    with energised() as (controller, _):
        pause = mocker.spy(controller._driver, "pause")
        controller.post(ask.Solve())
        until(controller, holding(1))
        if ending == "closed":
            controller.close()
        else:
            controller._latch(Fault(FaultCode.JOURNAL_FAILED, "The card is full."))
        assert pause.called


def test_jobs_posted_while_the_arm_moves_follow_without_a_wait():
    def frames_for(post):
        with energised() as (controller, twin):
            post(controller)
            controller.call(ask.Park())
            return [pulses for pulses in twin.written if pulses != twin.starts[0]]

    def one_by_one(controller):
        for move in solve(parse("A:2,1")):
            controller.post(ask.Perform([move]))
            ticks(controller, 20)

    assert frames_for(one_by_one) == frames_for(lambda controller: controller.post(ask.Solve()))


def test_cancel_finishes_the_move_in_hand_and_a_new_goal_starts_from_there():
    with energised("A:3,2,1") as (controller, _):
        first = controller.post(ask.Solve())
        until(controller, holding(2))
        controller.post(ask.Cancel())
        controller.on_move.append((made := []).append)
        scene = controller.call(ask.Solve(parse("A:3 B:2,1")))
    assert isinstance(first.exception(), WithdrawnError)
    assert (scene.stacks, len(made)) == ({"A": [3], "B": [2, 1], "C": []}, 2)


@pytest.mark.parametrize("after_ticks", range(0, 200, 13))
def test_cancel_at_any_time_leaves_no_doubt_and_parks(after_ticks):
    with energised() as (controller, twin):
        controller.post(ask.Solve())
        ticks(controller, after_ticks)
        controller.on_move.append((made := []).append)
        controller.post(ask.Cancel())
        scene = controller.call(ask.Park(release=True))
    assert (scene.belief.certain, scene.belief.parked, scene.fault) == (True, True, None)
    assert scene.stacks == scene.arrangement.to_dict()
    assert len(made) <= 1
    assert twin.ended_at == twin.starts


def test_a_pause_anywhere_in_a_move_comes_to_rest_and_the_solve_finishes():
    motion = shared_motion(shipped("braccio"))
    plan = motion.move(motion.rest, parse("A:1"), Move(1, "A", "B"))
    ends = accumulate(len(part.frames) for part in (plan.reach, plan.grip, plan.carry))
    joins = [end + offset for end in ends for offset in (-1, 0, 1)]
    for frame in [*range(0, joins[-1], 9), *joins]:
        with energised("A:1") as (controller, twin):
            solved = controller.post(ask.Solve(parse("B:1")))
            ticks(controller, frame)
            controller.post(ask.Pause())
            scene = ticks(controller, 27)
            assert (scene.state, scene.moving) == (ArmState.PAUSED, False)
            assert len(set(twin.written[-3:])) == 1
            controller.post(ask.GoOn())
            scene = until(controller, lambda scene: scene.state is ArmState.IDLE)
            assert (solved.exception(), scene.stacks["B"]) == (None, [1]), frame


def test_a_stop_latches_until_cleared_and_then_waits_to_go_on():
    with energised() as (controller, twin):
        solved = controller.post(ask.Solve())
        until(controller, holding(1))
        assert controller.call(ask.Stop()).fault.code is FaultCode.STOPPED
        twin.written.clear()
        for request in (ask.GoOn(), ask.Park(), ask.Solve(), ask.PowerOff()):
            with pytest.raises(RefusedError):
                controller.call(request)
        assert controller.call(ask.Clear()).state is ArmState.PAUSED
        ticks(controller, 100)
        assert len(set(twin.written)) == 1
        controller.call(ask.GoOn())
        assert until(controller, lambda _: solved.done()).stacks["C"] == [2, 1]


def test_an_open_stop_switch_cannot_be_cleared():
    with energised() as (controller, twin):
        twin.switch_open = True
        ticks(controller, 2)
        assert controller.call(ask.Clear()).fault.code is FaultCode.STOP_SWITCH
        twin.switch_open = False
        assert controller.call(ask.Clear()).fault is None


def test_letting_go_in_mid_carry_leaves_that_disk_in_doubt():
    with energised() as (controller, _):
        solved = controller.post(ask.Solve())
        until(controller, holding(2))
        belief = controller.call(ask.PowerOff(supported=True)).belief
        assert (belief.in_doubt, belief.parked) == (Move(2, "A", "C"), False)
        assert isinstance(solved.exception(), WithdrawnError)
        with pytest.raises(RefusedError, match="would jump"):
            controller.call(ask.Energise())
        controller.call(ask.Energise(supported=True))
        with pytest.raises(RefusedError, match="Disk 2 was on its way"):
            controller.call(ask.Solve())


def test_letting_go_before_the_jaws_touch_leaves_no_doubt():
    with energised() as (controller, _):
        controller.post(ask.Solve())
        assert ticks(controller, 10).belief.in_doubt
        controller.post(ask.Stop())
        ticks(controller, 2)
        assert controller.call(ask.PowerOff(supported=True)).belief.certain


def test_after_a_mishap_a_person_stacks_the_disks_and_the_solve_goes_on():
    with energised("A:3,2,1") as (controller, twin):
        twin.arrange(parse("B:3,2,1"))
        with pytest.raises(FaultError) as failed:
            controller.call(ask.Solve())
        assert not failed.value.fault.code.position_known
        assert not controller.scene.belief.known
        with pytest.raises(RefusedError, match="release it first"):
            controller.call(ask.Clear())
        for request in (
            ask.PowerOff(supported=True),
            ask.Correct(parse("A:2 B:1"), "staff"),
            ask.LaidAtRest("staff"),
            ask.Clear(),
            ask.Energise(),
        ):
            controller.call(request)
        assert not controller.scene.belief.goal_fits  # It was for three disks.
        assert controller.call(ask.Solve()).stacks == {"A": [], "B": [], "C": [2, 1]}


@pytest.mark.parametrize("then", [[], [ask.Park()], [ask.Perform([Move(1, "C", "A")])]])
def test_a_disk_that_is_not_where_it_is_believed_is_a_fault(then):
    with energised("A:1 B:3,2") as (controller, twin):
        twin.arrange(parse("A:1 B:2 C:3"))
        for job in (ask.Perform([Move(1, "A", "C")]), *then):
            controller.post(job)
        scene = until(controller, lambda scene: scene.fault)
    assert scene.fault.code is FaultCode.DISK_MISPLACED
    assert "Disk 3 should be on B" in scene.fault.message


def test_an_illegal_move_ends_its_job_and_nothing_else():
    with energised() as (controller, _):
        with pytest.raises(IllegalMoveError):
            controller.call(ask.Perform([Move(1, "A", "B"), Move(2, "A", "B")]))
        assert controller.call(ask.Solve()).stacks["C"] == [2, 1]


def test_a_move_without_a_path_parks_the_arm(monkeypatch):
    with energised() as (controller, twin):
        plan = controller.motion.move

        def fussy(stance, arrangement, move):
            if move.disk == 2:
                raise InputError("The arm cannot.")
            return plan(stance, arrangement, move)

        monkeypatch.setattr(controller.motion, "move", fussy)
        solved = controller.post(ask.Solve())
        controller.post(ask.Park(release=True))
        scene = until(controller, lambda scene: scene.state is ArmState.OFF)
    assert isinstance(solved.exception(), NoPathError)
    assert (scene.stacks["B"], scene.belief.parked, twin.ended_at) == ([1], True, twin.starts)


def test_jogging_goes_through_the_same_machine():
    with energised() as (controller, _):
        motion, over_b = controller.motion, Travel("peg B", Spot.at(360, 0, 140), ToolState(40))
        scene = controller.call(ask.Play(motion.travel(motion.rest, parse("A:2,1"), over_b).frames))
        assert scene.frame.pose.base_deg == pytest.approx(0)
        turned = scene.frame.pose.with_base(5.0)
        jog = creep(controller.motion.rig, Stance(scene.frame.pose), turned)
        with pytest.raises(RefusedError, match="at rest"):
            controller.call(ask.Play(jog.frames[:2]))
        scene = controller.call(ask.Play(jog.frames))
        assert (scene.frame, scene.belief.parked) == (jog.frames[-1], False)
        assert controller.call(ask.Park()).belief.parked


def test_one_servo_may_be_pulsed_alone_while_a_person_holds_the_arm():
    rig = shipped("braccio")
    twin = WatchedTwin(rig, parse("A:1"))
    with assemble(choose_arm(rig), clock=ManualClock(), journal="never", simulator=twin) as machine:
        controller = machine.controller
        frame = replace(controller.scene.frame, targets_deg=(0.0, *[math.nan] * 5))
        with pytest.raises(RefusedError):
            controller.call(ask.Energise(frame=frame))
        assert not controller.call(ask.Energise(supported=True, frame=frame)).belief.parked
        with pytest.raises(RefusedError, match="only be jogged"):
            controller.call(ask.Park())
    assert [bool(width) for width in twin.starts[0]] == [True] + [False] * 5


def test_a_new_speed_stretches_later_moves():
    def seconds(controller, goal):
        began_s = controller.scene.time_s
        controller.post(ask.Solve(parse(goal)))
        return controller.call(ask.Park()).time_s - began_s

    with energised("A:1") as (controller, _):
        full_s = seconds(controller, "C:1")
        seconds(controller, "A:1")
        controller.call(ask.SetSpeed(0.5))
        assert seconds(controller, "C:1") == pytest.approx(2 * full_s, rel=0.1)
        with pytest.raises(InputError):
            controller.call(ask.SetSpeed(math.nan))


def test_a_correction_must_fit_the_rig_and_wait_for_the_arm():
    with energised() as (controller, _):
        with pytest.raises(RefusedError, match="has 5 disks"):
            controller.call(ask.Correct(Arrangement.tower(6), "staff"))
        controller.post(ask.Solve())
        with pytest.raises(RefusedError, match="mid-job"):
            controller.call(ask.Correct(parse("B:1"), "staff"))


def test_power_that_cannot_be_switched_off_is_a_fault():
    with energised() as (controller, twin):
        twin.end = lambda: 1 / 0
        with pytest.raises(FaultError, match="output_failed: The servos may still be on"):
            controller.call(ask.Park(release=True))
        assert controller.scene.belief.powered
        with pytest.raises(RefusedError, match="may be on"):
            controller.call(ask.LaidAtRest("staff"))
        del twin.end
        assert controller.call(ask.PowerOff()).fault.message.startswith("The servos are off now")


@pytest.mark.parametrize("grave_first", [False, True])
def test_a_graver_fault_replaces_a_lighter_one_and_never_the_reverse(grave_first):
    with energised() as (controller, _):
        light, grave = ask.Stop(), ask.Stop("It fell.", FaultCode.BOARD_RESET)
        for request in (grave, light) if grave_first else (light, grave):
            controller.call(request)
        assert controller.scene.fault.code is FaultCode.BOARD_RESET


def test_a_lost_board_may_have_played_every_frame_that_it_was_sent():
    with energised() as (controller, twin):
        controller.post(ask.Solve())
        reach = controller.motion.move(
            controller.motion.rest, parse("A:2,1"), Move(1, "A", "B")
        ).reach
        until(controller, lambda scene: scene.frame == reach.frames[-10])
        twin.broken = True
        assert ticks(controller, 2).held is None
        assert controller.call(ask.PowerOff(supported=True)).belief.in_doubt == Move(1, "A", "B")


@pytest.mark.parametrize("carrying", [False, True])
def test_only_a_long_wait_with_a_disk_in_the_jaws_puts_the_gripper_at_risk(carrying):
    with energised() as (controller, _):
        controller.post(ask.Solve())
        until(controller, holding(1) if carrying else lambda scene: scene.move)
        controller.post(ask.Pause())
        assert not ticks(controller, 29 * 50).gripper_at_risk
        assert ticks(controller, 2 * 50).gripper_at_risk == carrying
        controller.post(ask.GoOn())
        assert not ticks(controller, 5).gripper_at_risk


def test_the_scene_of_a_real_arm_is_near_what_the_twin_sees():
    with energised() as (controller, _):
        controller.post(ask.Solve())
        until(controller, holding(2))
        ticks(controller, 10)
        controller.post(ask.Pause())
        scene = ticks(controller, 50)
        believed = believed_world(controller.motion.rig, scene.arrangement, scene.frame.pose, 2)
    assert (believed.stacks, believed.held) == (scene.stacks, scene.held)
    assert max(map(math.dist, believed.disks, scene.disks)) < 10  # Play allows about 6 mm.


@pytest.mark.parametrize(
    ("request_", "why"), [(ask.Park(), "not energised"), (ask.Look(), "no camera")]
)
def test_a_blind_hobby_arm_that_is_off_neither_parks_itself_nor_looks(request_, why):
    with assemble(choose_arm("braccio"), clock=ManualClock()) as machine:
        with pytest.raises(RefusedError, match=why):
            machine.controller.call(request_)
        assert not machine.controller.scene.belief.powered


def test_a_disk_counts_as_carried_from_the_last_frame_of_its_grip():
    motion = shared_motion(shipped("braccio"))
    plan = motion.move(motion.rest, parse("A:1"), Move(1, "A", "B"))
    with energised("A:1") as (controller, _):
        controller.post(ask.Solve(parse("B:1")))
        scene = until(controller, lambda _: controller._jobs.sequencer.carried)
    assert scene.frame == plan.grip.frames[-1]
