"""What `doctor` says about cameras."""

import os

from hanoi_robot.drivers import operating_system
from hanoi_robot.drivers.clock import ManualClock
from tests.drivers.cameras.fakes import (
    BY_ID,
    EXPOSURE,
    picture_file,
)
from tests.workshop.computer import troubles


def test_doctor_only_lists_unless_given_a_source(cli, computer):
    assert "camera" not in cli("doctor").out.lower()
    sensor = computer.plug()
    assert BY_ID in cli("doctor").out
    assert not troubles(cli, "--camera", "none")
    assert not sensor.opened


def test_doctor_finds_each_trouble(cli, computer, monkeypatch, tmp_path):
    monkeypatch.setattr("hanoi_robot.workshop.doctor.camera.WallClock", ManualClock)
    sensor = computer.plug()

    def found(source="0"):
        return troubles(cli, "--camera", source)

    assert not found()
    assert not found(picture_file(tmp_path / "a.png"))
    assert [*found("4")] == [*found(tmp_path / "b.png")] == ["no_camera"]
    sensor.refused = {EXPOSURE}
    assert [*found()] == ["exposure_unlocked"]
    sensor.state = "black"
    assert "black" in found()["no_picture"].message
    sensor.busy = True
    operating_system.path("/proc/7/fd").mkdir(parents=True)
    operating_system.path("/proc/7/comm").write_text("motion")
    operating_system.path("/proc/7/fd/3").symlink_to(operating_system.path("/dev/video0"))
    assert "motion (process 7)" in found()["camera_busy"].message
    computer.ribbon().busy = True
    assert [*found("picamera")] == ["camera_busy"]
    assert [*found("picamera:5")] == ["no_camera"]
    monkeypatch.setattr(os, "access", lambda path, _: "video0" not in str(path))
    assert [*found()] == ["no_permission"]
    monkeypatch.setattr("hanoi_robot.extras.find_spec", lambda _: None)
    assert [*found()] == ["library_missing"]
