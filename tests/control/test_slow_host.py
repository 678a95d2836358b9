"""A slow card or a slow planner may delay a move, but never changes how the arm moves."""

import threading
from itertools import groupby

import pytest

from hanoi_robot.control import requests as ask
from hanoi_robot.control.journal import Journal, JournalError, read_journal
from hanoi_robot.control.scene import ArmState
from hanoi_robot.drivers.clock import WallClock
from hanoi_robot.errors import FaultCode
from hanoi_robot.planner import Move
from testbed.stand_ins import SlowClock, energised, ticks, until


def pulses_with_slow(module, delay_s, watch=None):
    clock = SlowClock()
    with (
        clock.slowing(module, lambda: delay_s),
        energised(clock=clock, journal="always") as (controller, twin),
    ):
        controller.on_scene += [watch] if watch else []
        controller.post(ask.Solve())
        controller.call(ask.Park())
    return twin.written


def path(written):
    return [pulses for pulses, _ in groupby(written)]


def away_from_rest(written):
    return [pulses for pulses in written if pulses != written[0]]


def test_on_a_slow_card_the_arm_waits_empty_handed_and_keeps_to_the_same_pulses(state_dir):
    def no_grip_before_its_commit(scene):
        if scene.held:
            assert read_journal(state_dir / "braccio/simulated").belief.in_doubt.disk == scene.held

    slow = pulses_with_slow("belief_store", 2.0, no_grip_before_its_commit)
    quick = pulses_with_slow("belief_store", 0)
    assert len(away_from_rest(slow)) > len(away_from_rest(quick)) + 100
    assert path(slow) == path(quick)


@pytest.mark.parametrize(("module", "delay_s"), [("controller", 0.7), ("belief_store", 0.1)])
def test_the_arm_does_not_wait_for_a_host_as_slow_as_a_pi(module, delay_s):
    slow, quick = pulses_with_slow(module, delay_s), pulses_with_slow(module, 0)
    assert away_from_rest(slow) == away_from_rest(quick)


def test_one_commit_a_move(monkeypatch):
    events = []
    monkeypatch.setattr(Journal, "write", lambda _, belief, event: events.append(event))
    with energised(journal="always") as (controller, _):
        events.clear()
        controller.call(ask.Solve())
        assert events == [
            "left the rest pose",
            *(f"about to move disk {disk}" for disk in (1, 2, 1)),
            "moved disk 1",
        ]


def test_a_card_that_fills_up_stops_the_arm_before_its_next_grip(monkeypatch, state_dir):
    def full(*_):
        raise JournalError("The disk is full.")

    with energised(journal="always") as (controller, twin):
        solved = controller.post(ask.Solve())
        until(controller, lambda scene: scene.held)
        with monkeypatch.context() as patched:
            patched.setattr(Journal, "write", full)
            until(controller, lambda scene: scene.fault)
            scene = ticks(controller, 200)
            assert (scene.fault.code, scene.held) == (FaultCode.JOURNAL_FAILED, None)
            assert scene.stacks == {"A": [2], "B": [1], "C": []}
            assert scene.belief.in_doubt is None
            assert read_journal(state_dir / "braccio/simulated").belief.in_doubt == Move(
                1, "A", "B"
            )
            controller.post(ask.Clear())
            controller.post(ask.GoOn())
            assert ticks(controller, 3).state is ArmState.STOPPED
        controller.post(ask.Clear())
        controller.post(ask.GoOn())
        assert until(controller, lambda _: solved.done()).stacks["C"] == [2, 1]
        assert twin.sense() is None


def test_an_arm_can_park_without_its_journal_and_then_says_so(monkeypatch):
    def full(*_):
        raise JournalError("The disk is full.")

    def park():
        with energised(journal="always") as (controller, twin):
            controller.post(ask.Solve())
            until(controller, lambda scene: scene.held)
            monkeypatch.setattr(Journal, "write", full)
            until(controller, lambda scene: scene.fault)
            for request in (ask.Cancel(), ask.Clear(), ask.GoOn(), ask.Park(release=True)):
                controller.call(request)
            assert twin.ended_at == twin.starts

    with pytest.raises(JournalError):
        park()


def test_in_real_time_the_journal_is_written_on_another_thread(monkeypatch):
    writers = set()
    monkeypatch.setattr(Journal, "write", lambda *_: writers.add(threading.current_thread()))
    with energised(clock=WallClock(), journal="always"):
        pass
    assert writers
    assert threading.current_thread() not in writers
