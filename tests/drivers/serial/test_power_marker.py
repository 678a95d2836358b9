import os
import time

import pytest

from hanoi_robot.drivers.serial import power_marker, probe
from hanoi_robot.drivers.serial.messages import Hello


@pytest.fixture
def port(monkeypatch, tmp_path):
    """A marked port, on a computer of the test's own making."""
    monkeypatch.setattr("hanoi_robot.drivers.operating_system.ROOT", tmp_path)
    (tmp_path / "run/lock").mkdir(parents=True)
    (tmp_path / "run/lock").chmod(0o1777)
    (tmp_path / "ttyACM0").touch()
    power_marker.mark(str(tmp_path / "ttyACM0"))
    return tmp_path / "ttyACM0"


def test_it_is_seen_through_a_link_and_after_udev_has_changed_the_port(port, tmp_path):
    port.chmod(0o660)
    (tmp_path / "by-id").symlink_to(port)
    assert power_marker.is_marked(str(tmp_path / "by-id"))


def test_plugging_in_again_makes_it_void_and_it_is_swept_up(port, tmp_path):
    port.rename(tmp_path / "gone")
    port.touch()
    assert not power_marker.is_marked(str(port))
    power_marker.mark(str(port))
    assert len(list((tmp_path / "run/lock").iterdir())) == 1


def test_a_reboot_makes_it_void(port, tmp_path):
    (tmp_path / "proc/sys/kernel/random").mkdir(parents=True)
    (tmp_path / "proc/sys/kernel/random/boot_id").write_text("another")
    assert not power_marker.is_marked(str(port))


def test_a_pseudo_terminal_that_is_used_again_is_not_marked(port):
    for _ in range(2):
        master, slave = os.openpty()
        assert not power_marker.is_marked(os.ttyname(slave))
        power_marker.mark(os.ttyname(slave))
        time.sleep(0.02)  # The kernel's file times are coarse.
        os.write(slave, b"traffic")
        assert power_marker.is_marked(os.ttyname(slave))
        os.close(master)
        os.close(slave)


def test_another_users_marker_is_made_void_without_removing_it(port, mocker):
    mocker.patch("pathlib.Path.unlink", side_effect=PermissionError)
    power_marker.unmark(str(port))
    assert not power_marker.is_marked(str(port))
    power_marker.mark(str(port))
    assert power_marker.is_marked(str(port))


@pytest.mark.parametrize("session", [0, 1])
def test_a_probe_removes_it_only_if_the_board_did_reset(port, mocker, session):
    hello = mocker.Mock(return_value=Hello(1, session, 48))
    unasked = {name: mocker.Mock() for name in ("require_current_firmware", "describe")}
    mocker.patch.multiple(probe, SerialPort=mocker.Mock(), greet=hello, **unasked)
    probe.probe(str(port))
    assert power_marker.is_marked(str(port)) == bool(session)
