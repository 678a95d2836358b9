import sys

import pytest

from hanoi_robot.rig.loading import rig_path
from testbed.pi.fake_pi import OUTPUTS, POWER_PIN, REST_US, FakePi, Route
from tests.workshop.computer import troubles


@pytest.fixture
def pi(monkeypatch, tmp_path):
    return FakePi(monkeypatch, tmp_path / "pi")


@pytest.fixture
def switched(tmp_path):
    """Options for the reference rig with every optional pin wired."""
    text = rig_path("braccio").read_text()
    for key in ("power_pin = 23", "stop_pin = 24", "enable_pin = 22"):
        text = text.replace(f"# {key}", key)
    (tmp_path / "rig.toml").write_text(text)
    return "--rig", tmp_path / "rig.toml"


@pytest.mark.parametrize("name", ["gpio-pigpio", "pwm-pi5", "pca9685"])
def test_a_sound_pi_passes_and_a_held_arm_is_not_disturbed(
    cli, name, switched, monkeypatch, tmp_path
):
    route = Route(name, monkeypatch, tmp_path / "pi")
    route.output.start(REST_US)
    route.output.close()
    held_us = route.pulses_us
    assert not troubles(cli, *switched, "--backend", route.backend)
    assert route.pulses_us == held_us is not None


@pytest.mark.parametrize("backend", OUTPUTS)
def test_another_computer_is_told_so_once(cli, backend, switched, pi, monkeypatch, tmp_path):
    monkeypatch.setattr("hanoi_robot.drivers.operating_system.ROOT", tmp_path / "laptop")
    result = cli("doctor", *switched, "--backend", backend)
    assert (result.status, result.out.count("not a Raspberry Pi")) == (1, 1)


def test_the_overlay_lines_are_this_rigs_and_cure_the_problem(cli, pi):
    options = ("--rig", "mearm", "--backend", "pwm")
    advice, *lines = troubles(cli, *options)["overlay_missing"].remedy.splitlines()
    assert "/boot/firmware/config.txt" in advice
    assert [line.strip() for line in lines] == [
        "[all]",
        "dtoverlay=pwm-2chan,pin=12,func=4,pin2=13,func2=4",
        "dtoverlay=pwm-pio,gpio=18",
        "dtoverlay=pwm-pio,gpio=19",
    ]
    pi.pwm.boot(lines)
    assert not troubles(cli, *options)
    pi.forbidden.add(pi.pwm.folders[18].with_name("export"))
    assert list(troubles(cli, *options)) == ["no_permission"]


def test_i2c_off_forbidden_and_unanswered_are_told_apart(cli, pi):
    pi.pca9685.address = 0x41
    assert "i2cdetect -y 1" in troubles(cli, "--backend", "pca9685")["no_chip"].remedy
    pi.forbidden.add(pi.path("/dev/i2c-1"))
    assert list(troubles(cli, "--backend", "pca9685")) == ["no_permission"]
    pi.path("/dev/i2c-1").unlink()
    assert "do_i2c 0" in troubles(cli, "--backend", "pca9685")["i2c_off"].remedy


def test_problems_that_do_not_depend_on_each_other_come_together(cli, pi, switched, monkeypatch):
    monkeypatch.setitem(sys.modules, "lgpio", None)
    found = troubles(cli, *switched, "--backend", "pwm")
    assert list(found) == ["overlay_missing", "library_missing"]


def test_gpio_reports_its_timing_a_taken_pin_and_an_open_switch(cli, pi, switched):
    pi.lgpio.lines[POWER_PIN].owner = "onewire"
    pi.grounded = set()
    found = troubles(cli, *switched, "--backend", "gpio")
    assert list(found) == ["software_timing", "pin_taken", "stop_switch_open"]
    assert "GPIO 23, for power_pin, is not free (held by onewire)" in found["pin_taken"].message


@pytest.mark.parametrize("pin", [4, 14])
def test_a_servo_pin_that_is_live_at_boot_is_warned_of(cli, pi, switched, pin):
    switched[1].write_text(switched[1].read_text().replace("gripper = 26", f"gripper = {pin}"))
    warning = troubles(cli, *switched, "--backend", "gpio")["pin_live_at_boot"]
    assert f"GPIO {pin} (gripper)" in warning.message


def test_a_kernel_that_pwm_pio_crashes_is_offered_lines_that_work(cli, monkeypatch, tmp_path):
    def boot(name):
        pi = FakePi(monkeypatch, tmp_path / name)
        pi.write("/proc/sys/kernel/osrelease", "6.18.34+rpt-rpi-2712\n")
        return pi

    options = ("--rig", "mearm", "--backend", "pwm")
    pi = boot("before")
    assert "pwm-pio" not in troubles(cli, *options)["overlay_missing"].remedy
    pi.pwm.boot(f"dtoverlay=pwm-pio,gpio={pin}" for pin in (12, 13, 18, 19))
    remedy = troubles(cli, *options)["kernel_unfit"].remedy
    boot("after").pwm.boot(line for line in remedy.splitlines() if "dtoverlay" in line)
    assert list(troubles(cli, *options)) == ["software_timing"]
