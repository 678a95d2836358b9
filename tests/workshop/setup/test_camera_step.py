"""The camera's step of a rehearsal, whose teaching is tested with `camera teach`."""

from contextlib import suppress

import pytest

from hanoi_robot.errors import MachineError
from hanoi_robot.workshop.setup.bench import SetupFlags, open_bench
from hanoi_robot.workshop.setup.journey import STEPS, lead
from hanoi_robot.workshop.setup.steps import camera
from testbed.setup_owner import AnsweredPage, CrashError, Wizardry


@pytest.fixture
def go_through(cli, tmp_path, mocker):
    """Return a function that answers a calibrated crane's camera step, and returns its bench."""
    file = tmp_path / "my-arm.toml"
    assert cli("init", file, "--rig", "crane").status == 0
    assert cli("calibrate", "--rig", file, "--arm-seed", 1, "--auto").status == 0
    mocker.patch.object(camera, "_is_taught", return_value=True)
    taught = mocker.patch("hanoi_robot.control.cameras.load_camera")
    taught.return_value.source = "sim"

    def answer(*script):
        bench = open_bench(
            AnsweredPage(Wizardry(), *script), file, SetupFlags(arm_seed=1, fast=True)
        )
        bench.progress.note(backend="sim")
        with suppress(CrashError):
            lead(bench, STEPS[-2:-1])
        return bench

    return answer


def test_a_record_that_failed_leads_back_to_the_camera_and_can_be_made_again(go_through, mocker):
    failing = mocker.patch.object(camera, "_record", side_effect=MachineError("No dots."))
    bench = go_through("record", "back")
    shown = [(screen.title, screen.problem) for screen in bench.page.screens]
    assert shown[1:] == [("The drift record", "No dots."), ("Is there a camera?", "")]

    mocker.stop(failing)
    bench = go_through("keep", "record")
    assert camera._has_record(bench.arm())
