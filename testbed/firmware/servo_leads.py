"""What the servos see: the pulses at a board's pins, gathered into rounds of 20 ms."""

from typing import NamedTuple

from hanoi_robot.rig.servos import Switch
from testbed.firmware.emulator import Level

_ROUND_S = 0.019  # Every pulse of a round has ended by then, and the next round has not begun.
_LIMP_AFTER_S = 0.045
_PROBE_S = 0.005  # How often plain pins are looked at, so that a level joins the right round.


class Round(NamedTuple):
    start_s: float
    widths_us: tuple[float, ...]
    """In the order of the pins, with 0 for a servo that got no pulse."""

    @property
    def whole_us(self):
        return tuple(map(round, self.widths_us))


class ServoLeads:
    """Passes each round to a `PulseOutput`, such as the twin, as a driver on the host would."""

    def __init__(self, rig, board, output):
        self.pulses = []
        """Those of the latest `run_until`, on any pin."""
        self._pins = [rig.wiring.serial.pins[name] for name in rig.servos]
        self._plain = {
            pin: servo
            for pin, servo in zip(self._pins, rig.servos.values(), strict=True)
            if isinstance(servo, Switch) and servo.output == "pin"
        }
        self._board = board
        self._output = output
        self._start_s = 0.0
        self._widths_us = {}
        self._live = False

    def run_until(self, until_s):
        """Run the board, and return the rounds that it completes."""
        rounds = []
        self.pulses = []
        while (now_s := self._board.now_s) < until_s:
            self._board.run_until(min(now_s + _PROBE_S, until_s) if self._plain else until_s)
            for pulse in self._board.take_pulses():
                self.pulses.append(pulse)
                if pulse.pin in self._pins and pulse.pin not in self._plain:
                    rounds += self._catch_up(pulse.rise_s)
                    if not self._widths_us:
                        self._start_s = pulse.rise_s
                        self._widths_us = self._levels_as_widths()
                    self._widths_us[pulse.pin] = pulse.width_us
            rounds += self._catch_up(self._board.now_s)
        return rounds

    def _levels_as_widths(self):
        return {
            pin: switch.on_us if self._board.level(pin) == Level.HIGH else switch.off_us
            for pin, switch in self._plain.items()
        }

    def _catch_up(self, now_s):
        rounds = []
        if self._widths_us and now_s - self._start_s > _ROUND_S:
            widths_us = tuple(self._widths_us.pop(pin, 0) for pin in self._pins)
            rounds.append(Round(self._start_s, widths_us))
            if self._output:
                (self._output.write if self._live else self._output.start)(widths_us)
            self._live = True
        if self._live and now_s - self._start_s > _LIMP_AFTER_S:
            self._live = False
            if self._output:
                self._output.end()
        return rounds
