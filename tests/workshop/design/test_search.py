"""The greedy search, on a scripted judge."""

import pytest

from hanoi_robot.errors import Fault, FaultCode
from hanoi_robot.workshop.design.search import TRIAL_ARMS, Search, Tried
from testbed.rigs import shipped

RIG = shipped("braccio")


@pytest.fixture
def search(judge):
    return Search(effort_left=900, on_try=lambda: None)


def setting(key, by):
    return lambda rig: rig.but(motion=rig.motion.but(**{key: getattr(rig.motion, key) + by}))


def squeezing(mm):
    return RIG.but(motion=RIG.motion.but(squeeze_mm=mm))


def test_margins_are_cut_together_and_then_apart_from_the_one_that_fails(search, judge):
    judge.trial_failures = lambda rig: rig.motion.squeeze_mm < 5 or rig.motion.lift_clearance_mm < 8
    cuts = [setting("squeeze_mm", -1), setting("lift_clearance_mm", -1)]
    motion = search.tighten(Tried(RIG, 0), cuts).rig.motion
    assert (motion.squeeze_mm, motion.lift_clearance_mm) == (5, 8)
    first = judge.tried[0].motion
    assert (first.squeeze_mm, first.lift_clearance_mm) == (5, 11)


def test_an_impossible_rig_is_never_simulated(search, judge):
    overlapping = RIG.but(pegs=RIG.pegs.but(plinth_width_mm=120))
    assert [search.try_rig(rig) for rig in (None, overlapping, squeezing(99))] == [None] * 3
    assert judge.tried == []


def test_a_trial_ends_as_soon_as_too_many_arms_have_failed(search, judge):
    judge.trial_failures = lambda rig: 5
    assert search.try_rig(RIG, most_failures=5).failures == 5
    before = search.effort_left
    assert search.try_rig(RIG, most_failures=1) is None
    assert before - search.effort_left == 3 + 2


def test_the_arms_that_failed_go_first_next_time(search, mocker):
    weak = [TRIAL_ARMS[7], TRIAL_ARMS[12]]
    fault = Fault(FaultCode.COLLISION, "Bang.")
    mocker.patch(
        "hanoi_robot.workshop.design.search.first_faults",
        lambda motion, start, moves, seeds: (fault if s in dict(weak) else None for s in seeds),
    )
    assert search.try_rig(RIG) == Tried(RIG, 2, fault)
    assert search.arms == weak + [arm for arm in TRIAL_ARMS if arm not in weak]


@pytest.mark.parametrize(("good_enough", "chosen", "tries"), [(0, 3, 4), (5, 5, 2)])
def test_the_first_good_start_is_taken_or_else_the_best(search, judge, good_enough, chosen, tries):
    judge.trial_failures = lambda rig: rig.motion.squeeze_mm
    best = search.best_of(map(squeezing, (9, 5, 3, 4)), good_enough)
    assert (best.failures, len(judge.tried)) == (chosen, tries)


def test_an_adjustment_is_repeated_while_it_helps_and_others_are_dropped(search, judge):
    judge.trial_failures = lambda rig: abs(rig.motion.squeeze_mm - 9)
    useless = setting("set_down_mm", 1)
    best = search.reduce_failures(Tried(RIG, 3), [useless, setting("squeeze_mm", 1)], good_enough=0)
    assert best == Tried(squeezing(9), 0)


def test_the_search_ends_when_its_effort_is_used_up(search, judge):
    judge.trial_failures = lambda rig: 16 - rig.motion.squeeze_mm
    search.effort_left = 30
    best = search.reduce_failures(Tried(RIG, 10), [setting("squeeze_mm", 1)], good_enough=0)
    assert best.failures == 8


@pytest.mark.parametrize(
    ("failures", "pace"),
    [({1: 1, 0.7: 0}, 1), ({1: 5, 0.7: 1, 0.5: 0}, 0.7), ({1: 5, 0.7: 5, 0.5: 5}, 1)],
)
def test_the_pace_is_lowered_only_as_far_as_is_needed_and_helps(search, judge, failures, pace):
    judge.trial_failures = lambda rig: failures[rig.motion.pace]
    assert search.slow_down(Tried(RIG, failures[1]), []).rig.motion.pace == pace


def test_time_is_saved_only_while_no_more_arms_fail(search, judge):
    judge.seconds = lambda rig: rig.motion.lift_clearance_mm
    judge.trial_failures = lambda rig: 1 if rig.motion.lift_clearance_mm < 8 else 0
    no_quicker = setting("squeeze_mm", 1)
    best = search.speed_up(Tried(RIG, 0), [no_quicker, setting("lift_clearance_mm", -2)])
    assert best.rig.motion == RIG.motion.but(lift_clearance_mm=8)
