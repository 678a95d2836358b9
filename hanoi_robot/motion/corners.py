"""How an arch cuts its corners, where no peg holds the hand to an upright axis.

The hand makes one flat-out rise and one flat-out descent, and the base swings meanwhile. The swing
begins as soon as each stack on the way would be cleared, and ends as late.
"""

from typing import NamedTuple

import numpy as np

from hanoi_robot.rig.pose import Floats

APEXES = 25
"""This many heights are tried for the top of an arch."""


class Hurdle(NamedTuple):
    """A height that the grip centre must be above, between two shares of the way across."""

    height_mm: float
    from_share: float = 0.0
    to_share: float = 1.0


class Sprint(NamedTuple):
    """A flat-out motion along one axis, from rest to rest. `length` may be an array of several."""

    length: Floats | float
    top_speed: float
    accel: float

    @property
    def ramp_s(self) -> Floats:
        """How long it speeds up for, and so also how long it slows down for."""
        return np.minimum(self.top_speed / self.accel, np.sqrt(np.divide(self.length, self.accel)))

    @property
    def duration_s(self) -> Floats:
        """How long the whole sprint takes."""
        return np.asarray(self.length / (self.accel * self.ramp_s) + self.ramp_s)

    def distance(self, time_s: Floats) -> Floats:
        """Return how far it has gone at some times since its start."""
        time_s = np.clip(time_s, 0.0, self.duration_s)
        speeding_s = np.minimum(time_s, self.ramp_s)
        slowing_s = np.maximum(time_s - self.duration_s + self.ramp_s, 0.0)
        cruising_s = time_s - speeding_s
        square_s2 = (speeding_s**2 - slowing_s**2) / 2 + self.ramp_s * cruising_s
        return np.asarray(self.accel * square_s2)

    def time_s(self, distance: Floats) -> Floats:
        """Return when it has gone some distances. This undoes `distance`."""
        distance = np.clip(distance, 0.0, self.length)
        ramp = self.accel * self.ramp_s**2 / 2
        speeding = np.minimum(distance, ramp)
        to_go = np.minimum(self.length - distance, ramp)
        cruised = np.clip(distance, ramp, np.maximum(self.length - ramp, ramp)) - ramp
        speeding_s = np.sqrt(2 * speeding / self.accel)
        slowing_s = self.ramp_s - np.sqrt(2 * to_go / self.accel)
        return np.asarray(speeding_s + cruised / (self.accel * self.ramp_s) + slowing_s)


class Leap(NamedTuple):
    """A rise, a swing and a descent that overlap, as if each were free of the others."""

    apex_mm: float
    rise: Sprint
    descent: Sprint
    leaves_s: float
    """When the swing begins."""
    duration_s: float

    def height_mm(self, time_s: Floats) -> Floats:
        """Return the grip centre's height at some times. It waits at the apex if it is early."""
        to_rise_mm = self.rise.length - self.rise.distance(time_s)
        fallen_mm = self.descent.length - self.descent.distance(self.duration_s - time_s)
        return self.apex_mm - to_rise_mm - fallen_mm

    @property
    def knots_s(self) -> list[float]:
        """The times at which the upright acceleration jumps."""

        def jumps_s(sprint: Sprint) -> Floats:
            """Return when one sprint stops speeding up, begins to slow, and ends."""
            return np.array([sprint.ramp_s, sprint.duration_s - sprint.ramp_s, sprint.duration_s])

        return [*jumps_s(self.rise), *(self.duration_s - jumps_s(self.descent))]


def quickest_leap(
    start_mm: float,
    end_mm: float,
    hurdles: tuple[Hurdle, ...],
    swing: Sprint,
    upright: tuple[float, float],
    throw: float = 1.0,
) -> Leap:
    """Return the quickest leap from one height to another that clears every hurdle.

    `swing` has the length 1. `upright` is the top speed and acceleration, in millimetres. A higher
    apex lets the hand pass the hurdles faster, and `throw` is the share of that which is allowed.
    """
    heights_mm, from_shares, to_shares = np.array(hurdles).T
    most_throw_mm = throw * upright[1] * float(swing.duration_s) ** 2 / 8
    apexes_mm = heights_mm.max() + np.linspace(0.0, most_throw_mm, APEXES)[:, None]
    rise = Sprint(apexes_mm - start_mm, *upright)
    descent = Sprint(apexes_mm - end_mm, *upright)

    # The swing waits for the hurdle that the rise is latest for. The descent mirrors that.
    before_s = (rise.time_s(heights_mm - start_mm) - swing.time_s(from_shares)).max(axis=1)
    after_s = (descent.time_s(heights_mm - end_mm) - swing.time_s(1 - to_shares)).max(axis=1)
    upright_s = (rise.duration_s + descent.duration_s)[:, 0]
    durations_s = np.maximum(before_s + swing.duration_s + after_s, upright_s)

    best = int(durations_s.argmin())
    apex_mm = float(apexes_mm[best, 0])
    return Leap(
        apex_mm,
        Sprint(apex_mm - start_mm, *upright),
        Sprint(apex_mm - end_mm, *upright),
        leaves_s=float(before_s[best]),  # Any time to spare lets the base settle, at the end.
        duration_s=float(durations_s[best]),
    )
