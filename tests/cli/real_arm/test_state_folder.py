"""A real arm's journal and lock, as `status` and the other commands meet them."""

import pytest

from hanoi_robot.backends.choice import choose_arm
from hanoi_robot.control.assembly import assemble
from testbed.rigs import shipped
from tests.cli.real_arm.helpers import GO, believed


@pytest.mark.parametrize("command", [("status",), ("resume", "--fast")])
def test_a_dry_runs_journal_is_not_taken_for_the_real_arms(cli, arm, command):
    hint = "For the real arm's, add its --backend."
    cli("run", "--disks", 1, "--fast")
    assert hint not in cli(*command).err
    arm("status", "--set", "B:2,1")
    assert hint in cli(*command).err
    assert hint not in cli(*command, "--backend", "sim").err + arm("status").err


def test_a_damaged_journal_stops_everything_and_is_kept(arm, twin, state_dir):
    path = state_dir / "braccio/real/journal.sqlite"
    path.parent.mkdir(parents=True)
    path.write_text("garbage " * 100)
    for command in [("run", *GO), ("resume", "--yes"), ("status",), ("status", "--set", "A")]:
        status, _, err = arm(*command)
        assert (status, twin.starts, path.read_text()) == (1, [], "garbage " * 100)
        assert f"{path} is damaged" in err


def test_a_state_folder_that_cannot_be_made_stops_a_real_arm(arm, twin, state_dir):
    state_dir.write_text("in the way")
    status, _, err = arm("run", *GO)
    assert (status, twin.starts) == (1, [])
    assert "HANOI_ROBOT_STATE_DIR" in err


def test_status_looks_at_an_arm_in_use_but_cannot_correct_it(arm, state_dir):
    assert "no journal yet" in arm("status").out
    assert not state_dir.exists()
    assert arm("resume", "--yes").status == 2
    with assemble(choose_arm(shipped("braccio"), "gpio")):
        assert believed(arm)["in_use"]
        assert arm("status", "--set", "B").status == arm("run", *GO).status == 1
