import gc
import os
import shutil
from typing import NamedTuple

import pytest
from hypothesis import settings

from hanoi_robot import extras
from hanoi_robot.cli.app import main
from testbed.remembering import remembering
from tests.left_out import skip_without

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    """Begin with the journeys through `setup`, so that no long test is left running alone."""
    items.sort(key=lambda item: item.path.name != "test_journey_in_a_browser.py")


def pytest_collection_finish():
    """Spare the garbage collector from walking every library's objects again and again."""
    gc.freeze()
    gc.set_threshold(20_000)


@pytest.fixture(autouse=True)
def state_dir(tmp_path, monkeypatch):
    """Keep every test away from the user's own calibrations and journals."""
    folder = tmp_path / "state"
    monkeypatch.setenv("HANOI_ROBOT_STATE_DIR", str(folder))
    return folder


@pytest.fixture(autouse=True)
def costly_results_are_shared():
    with remembering():
        yield


@pytest.fixture(scope="session", autouse=True)
def left_out_libraries_skip_tests(session_mocker):
    """Where an extra leaves its library out, skip a test when it makes what needs that library."""
    for extra, maker in (
        (extras.FEETECH, "testbed.virtual_bus.VirtualBus.__init__"),
        (extras.PHYSICS, "hanoi_robot.simulator.physics.Physics.__init__"),
    ):
        if extra.is_left_out and extra.problem:
            session_mocker.patch(maker, lambda *_, extra=extra, **__: skip_without(extra))


class Result(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def cli(capsys):
    """Run `hanoi-robot` in this process."""

    def run(*arguments):
        with pytest.raises(SystemExit) as ended:
            main([str(argument) for argument in arguments])
        return Result(ended.value.code or 0, *capsys.readouterr())

    return run


@pytest.fixture(scope="session")
def need():
    """Skip a test whose system package is missing; in CI, fail it."""

    def check(program, packages, found=None):
        if not (found := shutil.which(program) if found is None else found):
            message = f"{program} is missing: sudo apt-get install {packages}"
            (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(message)
        return found

    return check
