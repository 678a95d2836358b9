"""Two jaws with upright pads that stay parallel. They slide, or swing on fingers."""

from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from hanoi_robot.rig.pose import Number
from hanoi_robot.rig.table import LengthOrZero
from hanoi_robot.rig.tools.jaws import Jaws


class TwoJaws(Jaws):
    """Jaws slide if `finger_mm` is 0. Otherwise they swing, and draw back as they open."""

    kind: Literal["jaws"] = "jaws"
    servo_travel_deg: Annotated[float, Field(ge=5, le=270)]
    finger_mm: LengthOrZero = 0.0
    parallel_gap_mm: LengthOrZero = 0.0

    @property
    def figures(self) -> tuple[float, ...]:
        """The values of the jaws that a stored calibration depends on, in a fixed order."""
        return self.opening_mm, self.servo_travel_deg, self.finger_mm, self.parallel_gap_mm

    @property
    def reach_key(self) -> str:
        """The key that an owner should measure again, if the hand falls short."""
        return "finger_mm"

    @property
    def neutral_mm(self) -> float:
        """The gap at which the fingers are parallel, and so reach furthest."""
        return self.parallel_gap_mm

    def setback_mm(self, grip_mm: Number) -> Number:
        """Return how far swinging fingers have drawn the pads back towards the palm, at a gap."""
        if not self.finger_mm:
            return 0.0 * grip_mm
        setback_mm: Number = self.finger_mm * (1 - np.cos(self._spread(grip_mm)))
        return setback_mm

    def servo_deg(self, grip_mm: Number) -> Number:
        """Return the servo's angle at a gap: 0 when shut, and its whole travel when wide open."""
        shut = self._spread(0.0)
        wide = self._spread(self.opening_mm)
        return self.servo_travel_deg * (self._spread(grip_mm) - shut) / (wide - shut)

    def grip_mm(self, servo_deg: Number) -> Number:
        """Return the gap between the pads at an angle of their servo."""
        shut = self._spread(0.0)
        wide = self._spread(self.opening_mm)
        spread = shut + (wide - shut) * servo_deg / self.servo_travel_deg
        if not self.finger_mm:
            return spread
        gap_mm: Number = self.parallel_gap_mm + 2 * self.finger_mm * np.sin(spread)
        return gap_mm

    @property
    def swing(self) -> float:
        """The sine of the fingers' widest angle, or 0 for jaws that slide."""
        return self._shortest_finger_mm / self.finger_mm if self.finger_mm else 0.0

    def with_swing(self, swing: float) -> Self:
        """Return a copy whose fingers have the length that gives this `swing`. At 0 they slide."""
        return self.but(finger_mm=self._shortest_finger_mm / swing if swing else 0.0)

    def _spread(self, gap_mm: Number) -> Number:
        """Return what moves in step with the servo: the fingers' angle, or sliding jaws' gap."""
        if not self.finger_mm:
            return gap_mm
        angle: Number = np.arcsin((gap_mm - self.parallel_gap_mm) / (2 * self.finger_mm))
        return angle

    @property
    def _shortest_finger_mm(self) -> float:
        """The length of the shortest fingers that could span the whole opening."""
        return max(self.parallel_gap_mm, self.opening_mm - self.parallel_gap_mm) / 2

    @model_validator(mode="after")
    def _fingers_span_the_opening(self) -> Self:
        """Refuse swinging fingers that are too short to open as far as `opening_mm`."""
        if self.swing >= 1:
            raise ValueError(
                f"fingers of {self.finger_mm:g} mm cannot open {self.opening_mm:g} mm; "
                f"finger_mm must be over {self._shortest_finger_mm:g}, or 0 for jaws that slide"
            )
        return self
