"""Rests the arm while one of its servos reports that it is hot."""

from collections import deque
from statistics import median

from hanoi_robot.control.request_queue import Ticket
from hanoi_robot.control.sequencer import Sequencer
from hanoi_robot.control.worker import Steps, wait_until
from hanoi_robot.rig import Rig

HOT_C = 60.0
"""The arm rests from this temperature on. An STS3215 switches itself off at 70."""
COOL_C = 50.0
"""It goes on once every servo is down to this."""
HEAT_READINGS = 25
"""The median of this many, half a second's, is judged: a motor warms slowly, so a jump is noise."""


class Cooling:
    """An `Interlude` that is due while a servo is hot. Without temperatures it is never due."""

    def __init__(self, rig: Rig) -> None:
        self.reason: str | None = None
        """Why the arm must rest, until it has cooled."""
        self.readings_c: deque[tuple[float, ...]] = deque(maxlen=HEAT_READINGS)
        self._rig = rig

    @property
    def due(self) -> bool:
        """Whether a servo has been too hot, and has not cooled yet."""
        return self.reason is not None

    def take_reading(self, heat_c: tuple[float, ...]) -> None:
        """Take one tick's servo temperatures, if any, and decide whether the arm must rest."""
        if heat_c:
            self.readings_c.append(heat_c)
        if len(self.readings_c) < HEAT_READINGS:
            return
        steady_c = map(median, zip(*self.readings_c, strict=True))
        hottest_c, name = max(zip(steady_c, self._rig.servos, strict=True))
        if hottest_c >= HOT_C:
            self.reason = (
                f"The {name} servo is over {HOT_C:g} °C. The arm rests until it has cooled."
            )
        elif hottest_c <= COOL_C:
            self.reason = None

    def run(self, sequencer: Sequencer, ticket: Ticket) -> Steps[None]:
        """Let the table bear the parked arm's weight until it has cooled, then take it up again."""
        easing_off = sequencer.motion.relax()
        sequencer.add(easing_off)
        yield from wait_until(lambda: not self.due or ticket.withdrawn)
        sequencer.add(easing_off[::-1])
