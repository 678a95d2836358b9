"""What stands in the hand's way between two spots, as heights that it must be above."""

import math
from typing import NamedTuple

from hanoi_robot.motion.commands import Travel
from hanoi_robot.motion.corners import Hurdle
from hanoi_robot.planner import Arrangement
from hanoi_robot.rig import Rig
from hanoi_robot.rig.pose import Spot
from hanoi_robot.rig.solids import rest_block, stations

LEAST_LEG_MM = 1.0
"""An arch begins by going straight up, and ends by coming straight down, at least this far."""


class Crossing(NamedTuple):
    """One travel of the neutral grip centre, among the stacks of an arrangement."""

    rig: Rig
    arrangement: Arrangement
    command: Travel
    start: Spot
    end: Spot
    gap_mm: float
    """The widest that the tool is open on the way."""

    def hurdles(self, over_tips_mm: float) -> tuple[Hurdle, ...]:
        """Return what the grip centre must clear. A single hurdle spans the whole way.

        The hand passes `over_tips_mm` above each peg, and the rig's lift clearance above anything
        else. Corners are cut only from one stack to another, and if the guide allows it.
        """
        source = self._stack_under(self.start)
        target = self._stack_under(self.end)
        may_cut = self.rig.guide.cuts_corners and not self.command.over_mm
        if may_cut and source and target and self._swing_mm > self._widest_mm:
            return self._separate_hurdles(source, target)
        return (Hurdle(max(self._clear_height_mm(over_tips_mm), self.command.over_mm)),)

    def _clear_height_mm(self, over_tips_mm: float) -> float:
        """Return the least height of the grip centre that clears everything near the way."""
        rig = self.rig
        over_mm = rig.motion.lift_clearance_mm
        tops = [self._over_the_rest_block()]
        for peg in stations(rig).values():
            stack_mm = self._face(peg.name, self.command.stacks_unknown).height_mm
            top_mm = max(peg.tip_mm + over_tips_mm, stack_mm + rig.disks.cone_height_mm + over_mm)
            tops.append((Spot.at(peg.x_mm, peg.y_mm, top_mm), self._widest_mm / 2))

        half_span_mm = max(rig.gripper.aside_mm(rig.gripper.opening_mm), rig.arm.hand_width_mm / 2)
        low_deg, high_deg = sorted((self.start.angle_deg, self.end.angle_deg))
        needed_mm = max(self.start.height_mm, self.end.height_mm) + LEAST_LEG_MM
        for top, radius_mm in tops:
            aside_deg = max(low_deg - top.angle_deg, top.angle_deg - high_deg, 0.0)
            aside_mm = math.radians(aside_deg) * top.radius_mm
            if max(aside_mm, top.radius_mm - self._furthest_mm) < half_span_mm + radius_mm:
                hang_mm, _ = self._outline_mm(top, radius_mm)
                needed_mm = max(needed_mm, top.height_mm + hang_mm)
        return needed_mm

    def _separate_hurdles(self, source: str, target: str) -> tuple[Hurdle, ...]:
        """Return hurdles for each stack and its cone, that span only where the hand is near it."""
        rig = self.rig
        radius_mm = max(self._widest_mm, rig.pegs.plinth_width_mm) / 2
        # Within the run of a cone's slope, a disk's hollow is still over the cone, and not its rim.
        slope_share = rig.guide.capture_mm / math.dist(self.start.xy_mm, self.end.xy_mm)
        hurdles = [
            Hurdle(self.start.height_mm + LEAST_LEG_MM, to_share=0.0),
            Hurdle(self.end.height_mm + LEAST_LEG_MM, from_share=1.0),
            self._hurdle_over(*self._over_the_rest_block()),
        ]
        for peg in rig.pegs.names:
            face = self._face(peg, self.command.stacks_unknown and peg != source)
            stack = self._hurdle_over(face.moved(up_mm=rig.motion.lift_clearance_mm), radius_mm)
            cone = stack._replace(height_mm=stack.height_mm + rig.disks.cone_height_mm)
            if peg == source:
                cone = cone._replace(from_share=slope_share)
            if peg == target and not self.command.gate:  # A hand may reach its gate far off.
                cone = cone._replace(to_share=1 - slope_share)
            hurdles += [stack, cone]
        return tuple(hurdle for hurdle in hurdles if hurdle.from_share <= hurdle.to_share)

    def _hurdle_over(self, top: Spot, radius_mm: float) -> Hurdle:
        """Return the hurdle of a round thing, with the lift clearance to each side of it.

        If the hand never comes near it, the hurdle ends before it begins.
        """
        hang_mm, half_span_mm = self._outline_mm(top, radius_mm)
        near_mm = half_span_mm + radius_mm + self.rig.motion.lift_clearance_mm
        turn_deg = self.end.angle_deg - self.start.angle_deg
        middle = (top.angle_deg - self.start.angle_deg) / turn_deg
        near = math.degrees(math.asin(min(near_mm / top.radius_mm, 1.0))) / abs(turn_deg)
        return Hurdle(top.height_mm + hang_mm, max(middle - near, 0.0), min(middle + near, 1.0))

    def _outline_mm(self, top: Spot, radius_mm: float) -> tuple[float, float]:
        """Return how far the parts that pass over a round thing reach down, and to each side."""
        rig = self.rig
        hang_mm = rig.gripper.below_mm
        half_span_mm = rig.gripper.aside_mm(self.gap_mm)
        if disk := self.command.disk:
            hang_mm = max(hang_mm, rig.grip_height_mm)
            half_span_mm = max(
                rig.gripper.aside_mm(rig.grasp(disk).holding_mm), rig.disks.diameter_mm(disk) / 2
            )
        if top.radius_mm - radius_mm < self._furthest_mm - rig.gripper.throat_mm:
            hang_mm = max(hang_mm, rig.arm.hand_height_mm / 2)
            half_span_mm = max(half_span_mm, rig.arm.hand_width_mm / 2)
        return hang_mm, half_span_mm

    def _face(self, peg: str, unknown: bool) -> Spot:
        """Return the middle of a stack's top face. An `unknown` one may have every disk on it."""
        standing = [disk for disk in self.arrangement.stack(peg) if disk != self.command.disk]
        count = self.arrangement.disks if unknown else len(standing)
        station = stations(self.rig)[peg]
        height_mm = station.floor_mm + count * self.rig.disks.thickness_mm
        return Spot.at(station.x_mm, station.y_mm, height_mm)

    def _over_the_rest_block(self) -> tuple[Spot, float]:
        """Return the spot that is the lift clearance above the rest block, and its half width."""
        block = rest_block(self.rig)
        over_mm = block.top_mm + self.rig.motion.lift_clearance_mm
        return Spot.at(block.x_mm, block.y_mm, over_mm), block.width_mm / 2

    def _stack_under(self, spot: Spot) -> str | None:
        """Return the name of the stack at which the hand is, if it is at one."""
        distance_mm, name = min(
            (math.dist(spot.xy_mm, place.xy_mm), name) for name, place in self.rig.pegs.at.items()
        )
        return name if distance_mm < self._widest_mm else None

    @property
    def _swing_mm(self) -> float:
        """How far the base's turn takes the hand."""
        return abs(math.radians(self.end.angle_deg - self.start.angle_deg)) * self._furthest_mm

    @property
    def _furthest_mm(self) -> float:
        """The hand's greatest distance from the base axis."""
        return max(self.start.radius_mm, self.end.radius_mm)

    @property
    def _widest_mm(self) -> float:
        """The largest disk's diameter."""
        return self.rig.disks.diameters_mm[-1]
