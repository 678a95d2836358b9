"""The closed loop with a camera. Only the tests that say so draw and read its pictures."""

from contextlib import contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from benchmarks.mishaps import Judge, trial
from hanoi_robot import MachineError, open_robot
from hanoi_robot.backends.choice import choose_arm
from hanoi_robot.control import requests as ask
from hanoi_robot.control.assembly import assemble
from hanoi_robot.control.recovery import RecoveryStep, steps
from hanoi_robot.control.retries import RETRIES
from hanoi_robot.control.scene import ArmState
from hanoi_robot.drivers.camera import NoPictureError, Picture
from hanoi_robot.drivers.clock import ManualClock
from hanoi_robot.errors import FaultCode, FaultError
from hanoi_robot.planner import Arrangement, Move, solve
from hanoi_robot.simulator.painter import Painter, PictureConditions
from hanoi_robot.vision.observation import Doubt
from testbed.rigs import shipped
from tests.sights import braccio_reader, without_pictures

TWO, GOAL = Arrangement.tower(2), Arrangement.tower(2, "C")


@pytest.fixture(autouse=True)
def taught_already(monkeypatch):
    monkeypatch.setattr("hanoi_robot.control.cameras.self_taught", braccio_reader)


class Bench:
    def __init__(self, machine, start):
        self.controller, self.world = machine.controller, machine.simulator
        self.call, self.camera = self.controller.call, machine.camera
        self.judge, self.moves, self.news, self.grips = Judge(machine), [], [], []
        self.controller.on_move.append(self.moves.append)
        self.controller.on_surprise.append(lambda news: self.news.append(str(news)))
        self.when(lambda scene: scene.held, lambda: self.grips.append(self.scene.frame.pose), 99)
        self.call(ask.Correct(start, "a test"))
        self.call(ask.Energise())

    @property
    def scene(self):
        return self.controller.scene

    def when(self, condition, action, times=1):
        """Act each time that a condition of the scene becomes true, so many times."""
        was, left = False, times

        def watch(scene):
            nonlocal was, left
            before, was = was, bool(condition(scene))
            if was and not before and left:
                left -= 1
                action()

        self.controller.on_scene.append(watch)

    def after_a_release(self, action):
        self.when(lambda scene: self.grips and not scene.held, action)

    def wait(self, seconds):
        until_s = self.scene.time_s + seconds
        return self.controller.run_until(lambda: self.scene.time_s >= until_s)

    def show(self, change):
        """Have the camera paint the world with a change, until None is given."""
        lens = self.camera.camera
        lens._world = (lambda: change(self.world.world())) if change else self.world.world


@contextmanager
def bench(start=TWO, backend="sim", camera="sim", pictures=False):
    arm = choose_arm("braccio", backend)
    with (
        nullcontext() if pictures else without_pictures(),
        assemble(arm, clock=ManualClock(), journal="never", camera=camera) as machine,
    ):
        yield (each := Bench(machine, start))
    assert each.judge.counts["grips on a wrong belief"] == 0


def hand_at_c(world):
    return replace(world, visitor_mm=(435, 150, 110))


@pytest.mark.parametrize(
    ("backend", "which"),
    [("sim", 0), ("sim", 2), ("physics", 0)],
    ids=["first move", "last move", "in physics"],
)
def test_a_slip_is_tried_again_with_another_grip(backend, which):
    with bench(backend=backend) as arm:
        arm.when(lambda scene: scene.held and len(arm.moves) == which, arm.world.fumble)
        scene = arm.call(ask.Solve())
    assert (scene.stacks, arm.moves) == (GOAL.to_dict(), list(solve(TWO)))
    peg = arm.moves[which].source
    assert arm.news == [f"The grip on disk 1 at {peg} missed. Trying again, 1 of {RETRIES}."]
    assert scene.camera.retries == {peg: 1}
    assert not np.allclose(arm.grips[which], arm.grips[which + 1], atol=0.1)


def test_moves_that_are_handed_over_singly_are_answered_only_once_seen():
    with bench() as arm:
        arm.when(lambda scene: scene.held, arm.world.fumble)
        answers = [arm.controller.post(ask.Perform([move])) for move in solve(TWO)]
        arm.controller.run_until(answers[0].done)
        assert arm.scene.stacks == {"A": [2], "B": [1], "C": []}
        arm.controller.run_until(answers[-1].done)
    assert answers[-1].result().stacks == GOAL.to_dict()


def test_a_grip_that_keeps_missing_ends_parked_and_advises_calibration():
    with bench() as arm:
        arm.when(lambda scene: scene.held, arm.world.fumble, times=99)
        with pytest.raises(FaultError, match="missed_grip: Disk 1 stayed on A in 4 grips"):
            arm.call(ask.Solve())
    assert len(arm.grips) == 1 + RETRIES
    assert (arm.scene.belief.parked, arm.scene.belief.powered) == (True, False)
    assert "calibrate --peg A" in arm.scene.camera.advice


def test_a_dropped_disk_parks_the_arm_which_goes_on_only_once_it_is_seen_put_right():
    with bench(pictures=True) as arm:
        arm.when(lambda scene: scene.held and scene.disks[1].y_mm > -50, arm.world.fumble)
        with pytest.raises(FaultError, match="disk_dropped: Disk 2 ") as raised:
            arm.call(ask.Solve())
        assert len(arm.grips) == 2
        assert steps(arm.scene) == [RecoveryStep.PLACE_DISKS, RecoveryStep.CLEAR]
        assert Path(raised.value.fault.message.rpartition(" is in ")[2]).stat().st_size
        with pytest.raises(ask.CannotSeeError, match="Disk 2 "):
            arm.call(ask.Look())
        arm.world.arrange(Arrangement.parse("A:2 C:1"))
        assert steps(arm.call(ask.Look())) == [RecoveryStep.CLEAR]
        for request in (ask.Clear(), ask.Energise(), ask.Solve(GOAL)):
            scene = arm.call(request)
    assert scene.stacks == GOAL.to_dict()


def test_a_misordered_stack_is_named():
    with bench(pictures=True) as arm:
        arm.show(lambda world: replace(world, disks=world.disks[::-1]))
        with pytest.raises(FaultError, match="larger_on_smaller: Disk 2 lies above"):
            arm.call(ask.Solve())
    assert not arm.grips


def test_swapped_paint_stops_the_arm_before_any_grip():
    with bench(Arrangement.parse("A:2 B:1"), pictures=True) as arm:
        lens = arm.camera.camera
        first, second, *others = PictureConditions().disks
        repainted = PictureConditions(disks=(second, first, *others))
        lens.painter = Painter(shipped("braccio"), lens.viewpoint, repainted, 0)
        with pytest.raises(FaultError, match="disk_misplaced: Disk 1 has the size of disk 2"):
            arm.call(ask.Solve(GOAL))
    assert not arm.grips


def test_disks_moved_by_hand_are_planned_for_without_a_jaw_striking_a_wider_one():
    start, goal = Arrangement.parse("A:5,4,3 B:2 C:1"), Arrangement.parse("A:5,4,3 B:2,1")
    with bench(start) as arm:
        arm.world.arrange(Arrangement.parse("A:4,3 B:2,1 C:5"))
        arm.world._disks[4].y_mm += 5
        answer = arm.controller.post(ask.Solve(goal))
        arm.controller.run_until(lambda: arm.moves or answer.done())
    assert arm.news == ["The disks have been moved, to A:4,3 B:2,1 C:5. Going on from there."]
    assert arm.scene.fault is None


def test_a_fixed_list_stops_and_parks_when_disks_are_moved():
    with bench() as arm:
        arm.after_a_release(lambda: arm.world.arrange(Arrangement.parse("B:1 C:2")))
        with pytest.raises(ask.RearrangedError, match="they are at B:1 C:2, not A:2 B:1"):
            arm.call(ask.Perform(list(solve(TWO))))
        scene = arm.wait(2)
    assert (arm.moves, len(arm.grips)) == ([Move(1, "A", "B")], 1)
    assert (scene.belief.parked, scene.fault, str(scene.arrangement)) == (True, None, "B:1 C:2")


@pytest.mark.parametrize("trouble", ["unplugged", "frozen", "dark", "hand"])
def test_while_it_cannot_see_it_waits_with_an_empty_hand_and_says_why(trouble, monkeypatch):
    def unplugged():
        raise NoPictureError("The camera is unplugged.")

    def begin():
        lens = arm.camera.camera
        last, latest = lens.latest(), lens.latest
        cameras = {
            "unplugged": unplugged,
            "frozen": lambda: last,
            "dark": lambda: Picture(latest().pixels // 20, latest().time_s),
        }
        arm.show(hand_at_c) if trouble == "hand" else patch.setattr(
            lens, "latest", cameras[trouble]
        )

    with bench(pictures=trouble == "dark") as arm:
        with monkeypatch.context() as patch:
            arm.after_a_release(begin)
            answer = arm.controller.post(ask.Solve())
            scene = arm.wait(6)
        assert (len(arm.grips), scene.held, scene.belief.parked) == (1, None, True)
        why = {"unplugged": "unplugged", "frozen": "no picture", "dark": "dark", "hand": "A hand"}
        assert why[trouble] in scene.camera.waiting.message
        arm.show(None)
        scene = arm.controller.run_until(answer.done)
    assert (scene.stacks, scene.camera.waiting, len(arm.moves)) == (GOAL.to_dict(), None, 3)


def test_a_wait_can_be_cancelled():
    with bench() as arm:
        arm.show(hand_at_c)
        arm.controller.post(ask.Solve())
        arm.wait(4)
        arm.call(ask.Cancel())
        assert arm.call(ask.Park(release=True)).state is ArmState.OFF


def test_a_thing_that_is_left_in_view_and_hides_nothing_stops_holding_the_arm_back():
    with bench() as arm:
        arm.show(hand_at_c)
        assert 12 < arm.call(ask.Solve()).time_s < 20


def test_in_pictures_too_a_hand_holds_a_look_back_until_it_has_become_scenery(monkeypatch):
    monkeypatch.setattr("hanoi_robot.control.observers.camera.SCENERY_S", 0.5)
    with bench(pictures=True) as arm:
        arm.show(hand_at_c)
        arm.wait(1)
        with pytest.raises(ask.CannotSeeError, match="A hand"):
            arm.call(ask.Look(patience_s=0.4))
        assert arm.call(ask.Look()).arrangement == TWO


def test_one_stray_reading_changes_nothing(monkeypatch):
    with bench() as arm:
        read, other = arm.camera.reader.read, Arrangement.tower(2, "B")

        def now_and_then_wrong(*arguments):
            reading = read(*arguments)
            if arm.camera.looks % 3 == 1:
                reading.observation = replace(reading.observation, arrangement=other)
            return reading

        monkeypatch.setattr(arm.camera.reader, "read", now_and_then_wrong)
        arm.wait(1)
        assert arm.call(ask.Look()).arrangement == TWO
        assert arm.call(ask.Solve()).stacks == GOAL.to_dict()
    assert arm.news == []


def test_one_picture_cannot_agree_with_itself(monkeypatch):
    with bench() as arm:
        arm.wait(1)
        picture = arm.camera.camera.latest()._replace(time_s=arm.controller.clock.now() + 0.1)
        monkeypatch.setattr(arm.camera.camera, "latest", lambda: picture)
        with pytest.raises(ask.CannotSeeError):
            arm.call(ask.Look())


def test_what_was_seen_before_a_move_is_not_held_against_it():
    with bench() as arm:
        arm.when(lambda scene: scene.held, lambda: arm.show(lambda w: replace(w, disks=())))
        arm.controller.post(ask.Solve())
        arm.controller.run_until(lambda: arm.grips and not arm.scene.held)
        arm.wait(0.3)
        assert arm.camera.glance(TWO, 99) is None


def test_what_was_seen_before_a_pause_does_not_let_a_grip_follow():
    with bench() as arm:
        answer = arm.controller.post(ask.Solve())
        arm.wait(0.4)
        arm.call(ask.Pause())
        arm.show(lambda world: replace(world, disks=world.disks[:1]))
        arm.wait(3)
        arm.call(ask.GoOn())
        arm.controller.run_until(answer.done)
    assert not arm.grips


def test_a_disk_that_vanishes_during_a_slow_reach_is_not_gripped_on_the_earlier_readings():
    with bench() as arm:
        arm.call(ask.SetSpeed(0.5))
        answer = arm.controller.post(ask.Solve())
        arm.wait(0.8)
        arm.show(lambda world: replace(world, disks=world.disks[:1]))
        arm.controller.run_until(answer.done)
    assert not arm.grips


def test_a_view_that_the_working_arm_always_blocks_is_slow_but_solves():
    with bench() as arm:
        arm.show(lambda world: world if arm.scene.pose.base_deg < -30 else replace(world, disks=()))
        assert arm.call(ask.Solve()).stacks == GOAL.to_dict()


def test_an_intruder_that_comes_only_with_the_arm_is_soon_ignored():
    with bench(Arrangement.tower(3)) as arm:
        arm.show(lambda world: world if arm.scene.pose.base_deg < -30 else hand_at_c(world))
        assert arm.call(ask.Solve()).time_s < 25


def test_without_a_camera_a_simulator_objects_before_the_next_grip_is_sent():
    with bench(camera="none") as arm:
        arm.when(lambda scene: scene.held, arm.world.fumble)
        with pytest.raises(FaultError, match="Disk 1 should be on B, but is on A"):
            arm.call(ask.Solve())
        assert not arm.controller._jobs.sequencer.touched_disk(trust_count=False)
        with pytest.raises(ask.RefusedError):
            arm.call(ask.Look())


def test_a_collision_still_ends_a_simulation_with_a_camera():
    arm = choose_arm("braccio", arm_seed=0)
    with without_pictures(), assemble(arm, clock=ManualClock(), camera="sim") as machine:
        machine.controller.call(ask.Energise())
        with pytest.raises(FaultError) as raised:
            machine.controller.call(ask.Solve())
    assert raised.value.fault.code is FaultCode.COLLISION


def test_seeded_mishaps_of_every_kind_are_put_right_or_noticed():
    with without_pictures():
        counts = trial(1, moves=1, rate=0.4, disks=3)
    assert min(counts[kind] for kind in ("slip", "drop", "rearrangement")) > 0
    assert counts["retries"] == counts["slip"]
    assert counts["asked for help, with a disk really amiss"] == counts["drop"]
    assert [what for what in +counts if "wrong" in what or "otherwise" in what] == []


def test_the_camera_adds_under_three_percent_to_a_move():
    def seconds_from_first_grip_to_last(camera):
        times_s = []
        with bench(camera=camera, pictures=True) as arm:
            arm.when(lambda scene: scene.held, lambda: times_s.append(arm.scene.time_s), times=3)
            arm.controller.post(ask.Solve())
            arm.controller.run_until(lambda: len(times_s) == 3)
        return times_s[-1] - times_s[0]

    assert seconds_from_first_grip_to_last("sim") < 1.03 * seconds_from_first_grip_to_last("none")


def test_a_script_looks_and_goes_on_after_giving_help():
    with without_pictures(), open_robot(camera="sim", disks=2, fast=True) as robot:
        world = robot._controller._world.simulator
        world.arrange(Arrangement.parse("A:1 B:2"))
        assert str(robot.look()) == "A:1 B:2"
        robot._controller.on_scene.append(
            drop := lambda scene: scene.held and scene.disks[1].y_mm > 40 and world.fumble()
        )
        with pytest.raises(FaultError, match="Disk 2"):
            robot.solve("C")
        robot._controller.on_scene.remove(drop)
        with pytest.raises(MachineError, match="cannot tell") as raised:
            robot.look()
        assert raised.value.observation.reason is Doubt.DISK_MISSING
        robot.correct("A:1 C:2")
        assert str(robot.look()) == "A:1 C:2"
        assert robot.solve("C") == 1
