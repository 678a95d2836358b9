import pytest

from benchmarks.crashes import crash_and_resume
from hanoi_robot.control.sequencer import Sequencer
from testbed.rigs import SHIPPED

SEEDS = range(len(SHIPPED), 2 * len(SHIPPED))
"""One crash for each shipped rig. The second test shows that they are hard enough."""


@pytest.mark.parametrize("seed", SEEDS)
def test_the_journal_is_right_after_a_crash_and_the_resume_is_shortest(seed, tmp_path):
    _, verdict = crash_and_resume(seed, tmp_path)
    assert verdict.startswith(("agrees", "names the disk"))


def test_these_crashes_catch_an_arm_that_does_not_wait_for_its_journal(tmp_path, monkeypatch):
    def hasty(sequencer, ticket, event, **changes):
        sequencer.store.record(event, **changes)
        yield

    monkeypatch.setattr(Sequencer, "_commit", hasty)
    with pytest.raises(AssertionError):
        list(map(crash_and_resume, SEEDS, [tmp_path] * len(SEEDS)))
