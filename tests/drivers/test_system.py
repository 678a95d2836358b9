from types import SimpleNamespace

import pytest

from hanoi_robot.drivers import operating_system


@pytest.mark.parametrize(
    ("gid", "mode", "members", "session_groups", "remedy"),
    [
        (14, 0o660, [], [], "sudo usermod -aG uucp ada"),
        (14, 0o660, ["ada"], [], "after you logged in"),
        (14, 0o660, ["ada"], [14], "sandbox"),
        (14, 0o600, [], [], "/etc/udev/rules.d"),
        (0, 0o660, [], [], "/etc/udev/rules.d"),
    ],
)
def test_the_way_into_a_device_depends_on_its_group(
    mocker, gid, mode, members, session_groups, remedy
):
    group = SimpleNamespace(gr_gid=gid, gr_name="uucp", gr_mem=members)
    mocker.patch("grp.getgrall", return_value=[group])
    mocker.patch("getpass.getuser", return_value="ada")
    mocker.patch("os.getgroups", return_value=session_groups)
    device = SimpleNamespace(stat=lambda: SimpleNamespace(st_gid=gid, st_mode=mode))
    assert remedy in operating_system.no_permission(device).remedy


def test_a_device_that_cannot_even_be_looked_at_still_gets_a_remedy(tmp_path):
    assert "folder" in operating_system.no_permission(tmp_path / "hidden" / "port").remedy


def test_the_udev_rules_that_remedies_name_are_shipped():
    assert "ID_MM_DEVICE_IGNORE" in operating_system.UDEV_RULES.read_text()


def test_the_exhibits_unit_starts_after_pigpiod():
    unit = operating_system.UDEV_RULES.with_name("hanoi-robot.service").read_text(encoding="utf-8")
    assert any("pigpiod.service" in line for line in unit.splitlines() if line.startswith("After="))
