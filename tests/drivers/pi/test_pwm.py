import pytest

from hanoi_robot.drivers.operating_system import SetupError
from hanoi_robot.drivers.pi.pwm import PwmOutput
from hanoi_robot.drivers.pi.pwm_channels import find_channels, overlay_lines
from hanoi_robot.rig import load_rig
from testbed.pi.fake_pi import REST_US, FakePi, on
from testbed.pi.fake_pwm import cells


def refusal(pins):
    with pytest.raises(SetupError) as caught:
        find_channels({f"servo{pin}": pin for pin in pins})
    assert caught.value.code == "overlay_missing"
    return caught.value


def test_overlay_lines_for_the_reference_rig():
    pins = load_rig().wiring.pwm.pins.values()
    block = "dtoverlay=pwm-2chan,pin=12,func=4,pin2=13,func2=4"
    assert overlay_lines(pins, rp1=True) == [
        block,
        *(f"dtoverlay=pwm-pio,gpio={pin}" for pin in (18, 19, 16, 26)),
    ]
    assert overlay_lines(pins, rp1=False) == [
        "dtparam=audio=off",
        block,
        *(f"dtoverlay=pwm-gpio,gpio={pin}" for pin in (18, 19, 16, 26)),
    ]


@pytest.mark.parametrize("generation", [4, 5])
@pytest.mark.parametrize("pins", [[19], [18, 12], [13, 18, 4], [4, 5, 6, 7, 8, 9, 10, 11]])
def test_the_remedy_gives_every_pin_a_channel(monkeypatch, tmp_path, generation, pins):
    pi = FakePi(monkeypatch, tmp_path, generation)
    pi.pwm.boot(refusal(pins).remedy.splitlines()[1:])
    channels = find_channels({f"servo{pin}": pin for pin in pins})
    assert [channel.folder for channel in channels.values()] == [*map(pi.pwm.folders.get, pins)]


def test_a_pin_that_the_block_could_reach_but_does_not_is_refused(monkeypatch, tmp_path):
    FakePi(monkeypatch, tmp_path).pwm.boot(["dtoverlay=pwm-2chan,pin=12,func=4,pin2=13,func2=4"])
    assert "for GPIO 18 (servo18)." in refusal([12, 18]).problem


def test_two_pins_of_a_pi_4_cannot_share_a_channel(monkeypatch, tmp_path):
    pi = FakePi(monkeypatch, tmp_path, 4)
    pi.pwm.add_block("pwm@7e20c000", {"brcm,pins": cells(12, 18)}, {12: 0, 18: 0})
    assert "GPIO 18" in refusal([12, 18]).problem


def test_a_custom_overlay_with_all_four_channels_is_understood(monkeypatch, tmp_path):
    group = {"pins": b"gpio12\0gpio13\0gpio18\0gpio19\0"}
    FakePi(monkeypatch, tmp_path).pwm.add_block("pwm@98000", group, {})
    channels = find_channels(load_rig("mearm").wiring.pwm.pins)
    assert [channel.number for channel in channels.values()] == [0, 1, 2, 3]


def test_a_kernel_without_the_overlay_is_told_to_upgrade(monkeypatch, tmp_path):
    pi = FakePi(monkeypatch, tmp_path)
    pi.write("/boot/firmware/overlays/pwm.dtbo", "")
    assert "upgrade" not in refusal([12]).remedy
    assert "too old for pwm-pio, so" in refusal([12, 4]).remedy


@on("pwm-pi5")
def test_a_pi_5_times_six_servos_in_hardware_and_its_fan_is_left_alone(route, caplog):
    route.output.start(REST_US)
    assert not caplog.messages
    assert not list(route.pi.pwm.fan.glob("pwm*"))


@on("pwm-pi4")
def test_a_pi_4_names_the_servos_that_are_timed_in_software(route, caplog):
    route.output.start(REST_US)
    assert "elbow, wrist, wrist_roll, gripper in software" in caplog.text


@on("pwm-pi5")
def test_without_switch_pins_no_pin_library_is_needed(route):
    route.pi.lgpio.gpiochip_open = None
    PwmOutput(load_rig()).start(REST_US)
    assert route.signals_us == REST_US


@on("pwm-pi5")
def test_it_waits_for_udev_to_hand_over_a_new_channel(route, monkeypatch):
    waits = []

    def udev(seconds):
        waits.append(seconds)
        if len(waits) % 5 == 0:
            route.pi.forbidden.clear()

    route.pi.pwm.on_export = lambda folder: route.pi.forbidden.update(folder.iterdir())
    monkeypatch.setattr("time.sleep", udev)
    route.output.start(REST_US)
    assert route.pulses_us == REST_US


@on("pwm-pi5")
def test_a_channel_that_stays_forbidden_is_reported(route, monkeypatch):
    route.pi.pwm.on_export = lambda folder: route.pi.forbidden.update(folder.iterdir())
    monkeypatch.setattr("time.sleep", lambda seconds: None)
    with pytest.raises(SetupError, match=r"You may not use .*pwm0/period"):
        route.output.start(REST_US)


@on("pwm-pi5")
def test_a_channel_of_a_kernel_driver_is_reported(route):
    route.pi.pwm.kernel_owned.add(route.pi.pwm.folders[13])
    with pytest.raises(SetupError, match="kernel driver holds channel 1"):
        route.output.start(REST_US)


@on("pwm-pi5")
def test_another_programs_settings_are_replaced(route):
    folder = route.pi.pwm.folders[12]
    folder.with_name("export").write_text("0")
    settings = {"period": 10**9, "duty_cycle": 10**8, "polarity": "inversed", "enable": 1}
    for name, value in settings.items():
        (folder / name).write_text(str(value))
    route.output.start(REST_US)
    assert route.pulses_us == REST_US


@on("pwm-pi5")
@pytest.mark.parametrize("kernel", ["6.12.25", "6.12.34", "6.18.29", "6.18.34"])
def test_pwm_pio_is_never_written_on_a_kernel_that_it_crashes(route, kernel):
    route.pi.write("/proc/sys/kernel/osrelease", f"{kernel}+rpt-rpi-2712\n")
    for action in (lambda: route.output.start(REST_US), route.output.end):
        with pytest.raises(SetupError, match=f"kernel {kernel}.* pwm-pio can crash"):
            action()
    assert not list(route.pi.path("/sys/class/pwm").glob("*/pwm*"))


@on("pwm-pi5")
@pytest.mark.parametrize("kernel", ["6.6.74", "6.12.75", "6.18.40"])
def test_other_kernels_keep_pwm_pio(route, kernel):
    route.pi.write("/proc/sys/kernel/osrelease", f"{kernel}+rpt-rpi-2712\n")
    route.output.start(REST_US)
    assert route.pulses_us == REST_US


@on("pwm-pi5")
def test_taking_over_a_channel_does_not_interrupt_its_pulses(route, mocker):
    route.output.start(REST_US)
    store = mocker.spy(route.pi.pwm, "store")
    route.output.start(REST_US)
    assert "0" not in [call.args[1] for call in store.call_args_list]
