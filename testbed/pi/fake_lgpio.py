"""Stands in for the lgpio module, under the real gpiozero. It follows lg's lgGpio.c."""

from dataclasses import dataclass


class LgpioError(Exception):
    pass


@dataclass
class Line:
    owner: object = None
    """A handle of ours, or another user's name."""
    output: bool = False
    level: int = 0
    flags: int = 0
    width_us: int | None = None
    """None while lgpio's thread is not cycling this line."""
    pulsed_until_s: float = float("-inf")


class FakeLgpio:
    error = LgpioError
    RISING_EDGE = 1
    FALLING_EDGE = 2
    BOTH_EDGES = 3
    SET_PULL_UP = 32
    SET_PULL_DOWN = 64
    SET_PULL_NONE = 128

    def __init__(self, pi, labels):
        self.lines = {pin: Line() for pin in range(28)}
        self.handles = {}
        self.cut_short = []
        """Pins whose cycling was ended while a pulse may have been under way."""
        self._pi = pi
        self._labels = labels
        for number in labels:
            pi.write(f"/dev/gpiochip{number}", "")

    def gpiochip_open(self, number):
        if number not in self._labels or self._pi.forbids(f"/dev/gpiochip{number}"):
            raise LgpioError("can not open gpiochip")
        handle = max(self.handles, default=0) + 1
        self.handles[handle] = self._labels[number]
        return handle

    def gpiochip_close(self, handle):
        for pin, line in self.lines.items():
            if line.owner == handle:
                self.gpio_free(handle, pin)
        del self.handles[handle]

    def gpio_get_chip_info(self, handle):
        return [0, 54, "gpiochip", self.handles[handle]]

    def gpio_get_line_info(self, handle, pin):
        owner = self.lines[pin].owner
        user = "lg" if isinstance(owner, int) else owner or ""
        return [0, pin, int(owner is not None), f"GPIO{pin}", user]

    def gpio_free(self, handle, pin):
        """The Pi's kernel leaves a freed output at its level."""
        self._stop_cycling(pin)
        self._claim(handle, pin).owner = None

    def gpio_claim_input(self, handle, pin, flags=0):
        line = self._claim(handle, pin)
        self._stop_cycling(pin)
        line.output = False
        line.flags = flags

    def gpio_claim_output(self, handle, pin, level=0, flags=0):
        line = self._claim(handle, pin)
        if not line.output:
            line.output = True
            line.level = level

    def gpio_get_mode(self, handle, pin):
        return self.lines[pin].flags | 2 * self.lines[pin].output

    def gpio_read(self, handle, pin):
        line = self._claim(handle, pin)
        return line.level if line.output else self._pi.input(pin, line.flags == self.SET_PULL_UP)

    def gpio_write(self, handle, pin, level):
        line = self._claim(handle, pin)
        line.output = True
        line.level = int(level)
        self._pi.note(pin, line.level)

    def tx_pwm(self, handle, pin, frequency, duty_percent):
        line = self._claim(handle, pin)
        if not frequency:
            return self._stop_cycling(pin)
        assert frequency == 50
        assert 0 <= duty_percent <= 100
        if line.width_us:  # New settings take over when the cycle ends.
            line.pulsed_until_s = self._pi.now_s + 1 / frequency
        line.width_us = int(duty_percent / 100 * 20_000 + 0.5)
        return None

    def _stop_cycling(self, pin):
        line = self.lines[pin]
        if line.width_us or self._pi.now_s < line.pulsed_until_s:
            self.cut_short.append(pin)
        line.width_us = None

    def _claim(self, handle, pin):
        assert self.handles[handle].startswith("pinctrl-"), "this chip is not the header's"
        line = self.lines[pin]
        if line.owner not in (None, handle):
            raise LgpioError("GPIO busy")
        line.owner = handle
        return line
