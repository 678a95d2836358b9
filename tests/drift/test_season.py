"""A slice of `benchmarks.drift_season`, with short spells of work and a slip in every rest."""

import numpy as np
import pytest

from benchmarks import drift_season
from benchmarks.drift_season import Season, Wander, table
from hanoi_robot.drift.bound import Bound
from hanoi_robot.exhibit.settings import Settings
from hanoi_robot.rig import load_rig
from testbed.drift import DriftingArm

BRACCIO = load_rig("braccio")
SEED = 1


@pytest.fixture
def eventful(monkeypatch):
    monkeypatch.setattr(drift_season, "SETTINGS", Settings(work_min=1))
    monkeypatch.setattr(drift_season, "JUMP_CHANCE", 1.0)
    monkeypatch.setattr(drift_season, "JUMP_DEG", 2.0)


def test_an_arm_that_checks_itself_plays_on(eventful, recorded):
    tally = Season(recorded(), SEED, landings=0.5).run(20)
    counts = tally.counts
    assert tally.calls == []
    assert counts["moves"] == 20
    assert counts["checks after a rest"] == counts["jumps"] == counts["corrections"] == 1
    assert counts["landings read"] > 0
    assert tally.worst_error_mm < 3 < tally.worst_drift_mm / 2
    assert "| collisions | 0 |" in table([tally])


def test_such_drift_stops_an_arm_that_has_no_record(eventful, monkeypatch):
    monkeypatch.setattr(drift_season, "MOST_CALLS", 1)
    tally = Season(DriftingArm(BRACCIO), SEED, landings=0.5).run(31)
    assert tally.counts["moves"] < 31
    assert tally.counts["collisions"] == tally.counts["calls for staff"] == 1
    assert tally.checking_s == 0


def test_drift_wanders_through_most_of_the_bound_and_never_beyond():
    wander = Wander(BRACCIO.arm.joint_names, np.random.default_rng(SEED))
    shares = []
    for _ in range(500):
        wander.step(**drift_season.REST_STEP)
        wander.jump()
        shares.append(Bound().used_by(wander.drift))
    assert 0.75 < max(shares) < 1
