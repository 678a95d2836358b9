import shutil

import pytest

from testbed.rigs import shipped
from tests.workshop.calibration.workbench import Session, arm


@pytest.fixture(scope="session")
def first_calibration(tmp_path_factory):
    """The folder and the session of one whole calibration of the Braccio `arm()`."""
    folder = tmp_path_factory.mktemp("calibrated")
    return folder, Session(shipped("braccio"), arm(), folder).run()


@pytest.fixture
def calibrated_folder(first_calibration, tmp_path):
    return shutil.copytree(first_calibration[0], tmp_path / "arm")


@pytest.fixture
def short_trial(monkeypatch):
    """Plan only one move of the tower before the trial, in place of 31."""
    monkeypatch.setattr("hanoi_robot.workshop.calibration.wizard.PLANNED_MOVES", 1)
