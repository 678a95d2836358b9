"""Stands in for the pigpio module and its daemon, under the real gpiozero. It opens no socket."""

from collections import defaultdict
from types import SimpleNamespace

_REAL_RANGE = 4000  # At 50 Hz and the daemon's default sample time of 5 us.


class FakePigpio:
    error = type("error", (Exception,), {})
    INPUT = 0
    OUTPUT = 1
    ALT0 = 4
    ALT1 = 5
    ALT2 = 6
    ALT3 = 7
    ALT4 = 3
    ALT5 = 2
    PUD_OFF, PUD_DOWN, PUD_UP = range(3)
    RISING_EDGE, FALLING_EDGE, EITHER_EDGE = range(3)

    def __init__(self, pi, running):
        self.running = running
        self.board = pi
        self.pins = defaultdict(
            lambda: SimpleNamespace(mode=0, pull=0, level=0, hertz=800, range=255, duty=0)
        )

    def pi(self, host=None, port=None, show_errors=True):
        if show_errors and not self.running:
            print("Can't connect to pigpio")
        return Connection(self)

    def width_us(self, number):
        pin = self.pins[number]
        assert not pin.duty or pin.hertz == 50
        assert pin.duty <= pin.range, "the daemon refuses this duty cycle"
        return 5 * (pin.duty * _REAL_RANGE // pin.range)


class Connection:
    def __init__(self, daemon):
        self.connected = daemon.running
        self.sl = SimpleNamespace(s=object() if daemon.running else None)
        self._daemon = daemon

    def stop(self):
        self.connected = False
        self.sl.s = None

    def get_hardware_revision(self):
        return self._daemon.board.revision

    def set_mode(self, number, mode):
        if mode != self._pin(number).mode:
            self._pin(number).mode = mode
            self._pin(number).duty = 0

    def read(self, number):
        pin = self._pin(number)
        pulled_up = pin.pull == FakePigpio.PUD_UP
        return pin.level if pin.mode else self._daemon.board.input(number, pulled_up)

    def write(self, number, level):
        pin = self._pin(number)
        pin.mode = FakePigpio.OUTPUT
        pin.level = int(level)
        pin.duty = 0
        self._daemon.board.note(number, pin.level)

    def set_glitch_filter(self, number, steady_us):
        assert steady_us == 0

    def __getattr__(self, name):
        """The plain getters and setters."""
        verb, _, noun = name.partition("_")
        field = _FIELDS[noun]
        if verb == "get":
            return lambda number: getattr(self._pin(number), field)
        return lambda number, value: setattr(self._pin(number), field, value)

    def _pin(self, number):
        if not self._daemon.running:
            raise ConnectionResetError("Connection reset by peer")
        return self._daemon.pins[number]


_FIELDS = {
    "mode": "mode",
    "pull_up_down": "pull",
    "PWM_frequency": "hertz",
    "PWM_range": "range",
    "PWM_dutycycle": "duty",
}
