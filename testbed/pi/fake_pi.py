"""A Raspberry Pi at the boundary of its libraries: gpiozero and smbus2 run for real on top."""

import os
import sys
from pathlib import Path

import pytest

from hanoi_robot.drivers import operating_system
from hanoi_robot.drivers.pi.gpio import GpioOutput
from hanoi_robot.drivers.pi.pca9685 import Pca9685Output
from hanoi_robot.drivers.pi.pwm import PwmOutput
from hanoi_robot.drivers.pi.pwm_channels import overlay_lines
from hanoi_robot.rig import load_rig
from hanoi_robot.rig.servos import Switch
from testbed.pi.fake_lgpio import FakeLgpio
from testbed.pi.fake_pca9685 import FakePca9685
from testbed.pi.fake_pigpio import FakePigpio
from testbed.pi.fake_pwm import TREE, FakePwm

ENABLE_PIN = 22
POWER_PIN = 23
STOP_PIN = 24
OUTPUTS = {"gpio": GpioOutput, "pwm": PwmOutput, "pca9685": Pca9685Output}
ROUTES = ("gpio-lgpio", "gpio-pigpio", "pwm-pi4", "pwm-pi5", "pca9685")
_MODELS = {
    4: (0xC03111, "bcm2711", {0: "pinctrl-bcm2711", 1: "raspberrypi-exp-gpio"}),
    # As before kernel 6.6.45, when the header was not on chip 0.
    5: (0xD04170, "bcm2712", {0: "gpio-brcmstb@107d508500", 4: "pinctrl-rp1"}),
}
_BOUND_TO_A_LIBRARY = [
    *("gpiozero.pins.lgpio", "hanoi_robot.drivers.pi.lgpio_pins"),
    *("gpiozero.pins.pigpio", "hanoi_robot.drivers.pi.pigpio_pins"),
]
REST_US = (1472, 1300, 1700, 1000, 1472, 900)


def on(*routes):
    """Run a test with the `route` fixture on these routes."""
    return pytest.mark.parametrize("route", routes, indirect=True)


def rewired(rig, backend, **changes):
    table = getattr(rig.wiring, backend).but(**changes)
    return rig.but(wiring=rig.wiring.but(**{backend: table}))


def _as_width(servo, signal_us):
    """A MOSFET follows its pin, so a plain switch needs a steady level."""
    if isinstance(servo, Switch) and servo.output == "pin":
        return {0: servo.off_us, 20_000: servo.on_us}[signal_us]
    return signal_us


class FakePi:
    def __init__(self, monkeypatch, root, generation=5):
        self.root = root
        self.generation = generation
        self.revision, processor, labels = _MODELS[generation]
        self.grounded = {STOP_PIN}
        self.forbidden = set()
        self.now_s = 0.0
        """Sleeping advances this and returns at once."""
        self.note = lambda pin, level: None
        """Called whenever a plain output is written."""
        self.write(f"{TREE}/model", f"Raspberry Pi {generation} Model B Rev 1.0\0")
        self.write(f"{TREE}/compatible", f"raspberrypi,{generation}-model-b\0brcm,{processor}\0")
        self.write("/boot/firmware/config.txt", "")
        self.write("/dev/i2c-1", "")
        self.write("/proc/sys/kernel/osrelease", "6.12.75+rpt-rpi-2712\n")
        self.lgpio = FakeLgpio(self, labels)
        self.pigpio = FakePigpio(self, running=False)
        self.pwm = FakePwm(self)
        self.pca9685 = FakePca9685()
        self._install(monkeypatch)

    def path(self, name):
        return self.root / str(name).lstrip("/")

    def write(self, name, data):
        self.path(name).parent.mkdir(parents=True, exist_ok=True)
        self.path(name).write_bytes(data.encode() if isinstance(data, str) else data)
        return self.path(name)

    def forbids(self, name):
        return self.path(name) in self.forbidden

    def input(self, pin, pulled_up):
        assert pulled_up, "an input without its pull-up floats"
        return int(pin not in self.grounded)

    def level(self, pin):
        """What the Pi drives on a pin, or None if the pin is an input."""
        if self.pigpio.running:
            return self.pigpio.pins[pin].level if self.pigpio.pins[pin].mode else None
        return self.lgpio.lines[pin].level if self.lgpio.lines[pin].output else None

    def _sleep(self, seconds):
        self.now_s += seconds

    def _install(self, monkeypatch):
        monkeypatch.setattr("time.sleep", self._sleep)
        monkeypatch.setattr(operating_system, "ROOT", self.root)
        monkeypatch.delenv("GPIOZERO_PIN_FACTORY", raising=False)
        monkeypatch.setattr("gpiozero.pins.local.get_pi_revision", lambda: self.revision)
        monkeypatch.setattr("smbus2.smbus2.ioctl", self.pca9685.ioctl)
        monkeypatch.setitem(sys.modules, "lgpio", self.lgpio)
        monkeypatch.setitem(sys.modules, "pigpio", self.pigpio)
        for name in _BOUND_TO_A_LIBRARY:
            sys.modules.pop(name, None)
        access = os.access
        write_text = Path.write_text
        sysfs = self.path("/sys")

        def write(file, text, **options):
            if file in self.forbidden:
                raise PermissionError(file)
            store = self.pwm.store if sysfs in file.parents else write_text
            return store(file, text, **options)

        monkeypatch.setattr(Path, "write_text", write)
        monkeypatch.setattr(
            os, "access", lambda file, mode: file not in self.forbidden and access(file, mode)
        )


class Route:
    """An output on a Pi that is ready for it, with every switch wired, and its servos' leads."""

    def __init__(self, name, monkeypatch, root, rig=None):
        self.backend = name.partition("-")[0]
        self.pi = FakePi(monkeypatch, root, 4 if name in ("gpio-pigpio", "pwm-pi4") else 5)
        self.pi.pigpio.running = name == "gpio-pigpio"
        enable = {"enable_pin": ENABLE_PIN} if self.backend == "pca9685" else {}
        switches = {"power_pin": POWER_PIN, "stop_pin": STOP_PIN, **enable}
        self.rig = rewired(rig or load_rig("braccio"), self.backend, **switches)
        if self.backend == "pwm":
            pins = self.rig.wiring.pwm.pins.values()
            self.pi.pwm.boot(overlay_lines(pins, rp1=self.pi.generation == 5))
        self.output = OUTPUTS[self.backend](self.rig)

    @property
    def signals_us(self):
        """The widths that the device makes, in the rig's order."""
        wiring = getattr(self.rig.wiring, self.backend)
        numbers = wiring.channels if self.backend == "pca9685" else wiring.pins
        return tuple(self._width_us(numbers[name]) for name in self.rig.servos)

    @property
    def pulses_us(self):
        """The widths that the servos act on, or None if they are limp."""
        enabled = self.backend != "pca9685" or self.pi.level(ENABLE_PIN) == 0
        signals_us = self.signals_us
        if not (self.pi.level(POWER_PIN) and enabled and any(signals_us)):
            return None
        return tuple(map(_as_width, self.rig.servos.values(), signals_us))

    def set_stop_switch(self, *, closed):
        self.pi.grounded = {STOP_PIN} if closed else set()

    def _width_us(self, number):
        if self.backend != "gpio":
            return getattr(self.pi, self.backend).width_us(number)
        if self.pi.pigpio.running:
            return self.pi.pigpio.width_us(number)
        return self.pi.lgpio.lines[number].width_us or 0
