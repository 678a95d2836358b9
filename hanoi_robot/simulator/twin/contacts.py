"""Whether the links, the palm or the outside of a jaw have run into anything."""

import math
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

from hanoi_robot.errors import FaultCode
from hanoi_robot.rig import Rig
from hanoi_robot.rig.kinematics import rest_spot
from hanoi_robot.rig.solids import palm_box, plinths, rest_block, stations
from hanoi_robot.rig.tools import HandBox
from hanoi_robot.simulator.twin.arm import Hand
from hanoi_robot.simulator.twin.table import BRUSH_MM, Stack, mishap

RESTING_ZONE_MM = 45.0
"""Within this of its resting place, the hand may lie or press on its support."""
Boxes = tuple[HandBox[float], ...]
"""The palm, then the tool's parts."""


class Contacts:
    def __init__(self, rig: Rig) -> None:
        self._rig, self._palm, self._link_mm = rig, palm_box(rig), rig.arm.link_width_mm / 2
        self._links, self._pad_mm = rig.arm.links, 2 * rig.gripper.ahead_mm
        self._plinths, self._block, rest = plinths(rig), rest_block(rig), rest_spot(rig)
        angle = math.radians(rest.angle_deg)
        self._rest_xy = rest.radius_mm * math.cos(angle), rest.radius_mm * math.sin(angle)
        pegs, stack_mm = stations(rig).values(), rig.disks.count * rig.disks.thickness_mm
        tallest_mm = max(self._block.top_mm, *(max(p.tip_mm, p.floor_mm + stack_mm) for p in pegs))
        disk_hangs_mm = rig.gripper.below_mm + rig.disks.thickness_mm + 2 * rig.disks.cone_height_mm
        self._aloft_mm = tallest_mm + max(disk_hangs_mm, self._palm.height_mm / 2, self._link_mm)
        nearest_mm = min(math.hypot(peg.x_mm, peg.y_mm) for peg in pegs)
        self._free_radius_mm = nearest_mm - rig.disks.diameters_mm[-1] - self._link_mm
        self._shape = lru_cache(1)(self._work_out_shape)  # It stays the same while a disk is held.

    def aloft(self, hand: Hand) -> bool:
        """Whether all that is over the puzzle, a carried disk included, is too high to touch it."""
        fingertips_mm = hand.z_mm + math.sin(hand.tilt_rad) * self._pad_mm
        _, *moving = hand.hinges
        lowest_mm = min(fingertips_mm, hand.z_mm, *(z_mm for _, z_mm in moving))
        inboard = all(out_mm < self._free_radius_mm for out_mm, _ in moving[:-1])
        return lowest_mm > self._aloft_mm and inboard

    def lying(self, hand: Hand) -> bool:
        """Whether the hand is down on its support, at its resting place."""
        lowest_mm = min(hand.z_mm, hand.wrist[1]) - self._palm.height_mm / 2
        return lowest_mm < self._block.top_mm + 0.01 and self._near_rest(hand)

    def _near_rest(self, hand: Hand) -> bool:
        return math.hypot(*hand.local(*self._rest_xy)) < RESTING_ZONE_MM

    def check(self, hand: Hand, gap_mm: float, stacks: list[Stack]) -> None:
        boxes, span_mm, tallest_mm = self._shape(gap_mm, hand.setback_mm, hand.side_mm)
        widest_mm = self._rig.disks.diameters_mm[-1]
        lowest_mm = min(hand.z_mm, hand.wrist[1]) - tallest_mm
        links_end_mm = max(hand.hinges)[0] + self._link_mm - hand.radius_mm
        for stack in stacks:
            ahead_mm, left_mm = hand.local(stack.peg.x_mm, stack.peg.y_mm)
            if abs(left_mm) < span_mm + widest_mm:
                under_links = ahead_mm - widest_mm < links_end_mm
                self._check_stack(hand, gap_mm, boxes, stack, 0.0 if under_links else lowest_mm)
        self._check_ground(hand, boxes, span_mm)

    def _work_out_shape(
        self, gap_mm: float, nearer_mm: float, side_mm: float
    ) -> tuple[Boxes, float, float]:
        """Return the hand's parts, how far they reach aside, and the height of the tallest."""
        palm = self._palm
        palm = palm._replace(back_mm=palm.back_mm + nearer_mm, front_mm=palm.front_mm + nearer_mm)
        boxes = (palm, *self._rig.gripper.solids(gap_mm))
        if side_mm:
            boxes = tuple(box._replace(side_mm=box.side_mm - side_mm) for box in boxes)
        span_mm = max(self._link_mm, *(abs(box.side_mm) + box.width_mm / 2 for box in boxes))
        return boxes, span_mm, max(box.drop_mm + box.height_mm for box in boxes)

    def _check_stack(
        self, hand: Hand, gap_mm: float, boxes: Boxes, stack: Stack, above_mm: float
    ) -> None:
        """Nothing that ends below `above_mm` can be touched."""
        peg, thickness_mm = stack.peg, self._rig.disks.thickness_mm
        for disk in (disk for disk in stack.disks if disk.z_mm + thickness_mm > above_mm):
            ahead_mm, left_mm = hand.local(disk.x_mm, disk.y_mm)
            # What the jaws do to a disk between them is for the tool to say.
            outside = boxes[:1] if abs(left_mm) <= gap_mm / 2 else boxes
            top_mm = disk.z_mm + thickness_mm
            if part := self._striking(hand, outside, ahead_mm, left_mm, disk.radius_mm, top_mm):
                what = f"the {part} struck disk {disk.number} on {peg.name}"
                raise mishap(FaultCode.COLLISION, what)
        if self._rig.pegs.height_mm and peg.tip_mm > above_mm:
            where, radius_mm = hand.local(peg.x_mm, peg.y_mm), self._rig.pegs.diameter_mm / 2
            if part := self._striking(hand, boxes, *where, radius_mm, peg.tip_mm):
                raise mishap(FaultCode.COLLISION, f"the {part} struck peg {peg.name}")

    def _striking(
        self,
        hand: Hand,
        boxes: Boxes,
        ahead_mm: float,
        left_mm: float,
        radius_mm: float,
        top_mm: float,
    ) -> str | None:
        """Name the part that is inside a column that stands at a place relative to the hand."""
        for box in boxes:
            aside_mm = max(abs(left_mm - box.side_mm) - box.width_mm / 2, 0.0)
            if hand.steep:
                points = _outline(hand, box)
            else:
                nearest_mm = max(box.back_mm, min(ahead_mm, box.front_mm))
                points = [(nearest_mm, hand.z_mm + nearest_mm * hand.slope - box.below_mm)]
            for run_mm, z_mm in points:
                inside_mm = radius_mm - math.hypot(ahead_mm - run_mm, aside_mm)
                if inside_mm > min(BRUSH_MM, radius_mm / 2) and z_mm < top_mm - BRUSH_MM:
                    return box.name
        out_mm, reach_mm = hand.radius_mm + ahead_mm, radius_mm + self._link_mm - BRUSH_MM
        if out_mm - reach_mm < max(hand.hinges)[0]:
            for part, link_out_mm, z_mm in self._link_points(hand):
                if (
                    math.hypot(out_mm - link_out_mm, left_mm + hand.side_mm) < reach_mm
                    and z_mm < top_mm - BRUSH_MM
                ):
                    return part
        return None

    def _link_points(self, hand: Hand) -> Iterator[tuple[str, float, float]]:
        """Points along the underside of each link, by radius and height."""
        for link, (near, far) in zip(self._links, pairwise(hand.hinges), strict=False):
            for eighth in range(1, 9):
                out_mm, z_mm = (n + (f - n) * eighth / 8 for n, f in zip(near, far, strict=True))
                yield link.name, out_mm, z_mm - self._link_mm

    def _low_points(
        self, hand: Hand, boxes: Boxes, ceiling_mm: float
    ) -> Iterator[tuple[str, float, float, float]]:
        """Points on the underside of the arm's parts that reach below a height."""
        for link, (out_mm, z_mm) in zip(self._links[1:], hand.hinges[1:], strict=True):
            if z_mm - self._link_mm < ceiling_mm:
                yield link.root, out_mm * hand.cos, out_mm * hand.sin, z_mm - self._link_mm
        for box in boxes:
            for run_mm, z_mm in _outline(hand, box) if hand.steep else _underside(hand, box):
                if z_mm >= ceiling_mm:
                    continue
                for edge_mm in (-box.width_mm / 2, 0.0, box.width_mm / 2):
                    x_mm, y_mm = hand.placed(run_mm, box.side_mm + edge_mm)
                    yield box.name, x_mm, y_mm, z_mm

    def _check_ground(self, hand: Hand, boxes: Boxes, span_mm: float) -> None:
        resting, span_mm = self._near_rest(hand), span_mm + abs(hand.side_mm)
        in_line = [
            block
            for block in (self._plinths if resting else (*self._plinths, self._block))
            if abs(hand.local(block.x_mm, block.y_mm)[1])
            < span_mm + math.hypot(block.length_mm, block.width_mm) / 2
        ]
        ceiling_mm = max([0.0, *(block.top_mm for block in in_line)]) - BRUSH_MM
        for part, x_mm, y_mm, z_mm in self._low_points(hand, boxes, ceiling_mm):
            if z_mm < -BRUSH_MM and not resting:
                raise mishap(FaultCode.COLLISION, f"the {part} struck the table")
            for block in in_line:
                along_mm, across_mm = block.local(x_mm, y_mm)
                if (
                    z_mm < block.top_mm - BRUSH_MM
                    and abs(along_mm) < block.length_mm / 2 - BRUSH_MM
                    and abs(across_mm) < block.width_mm / 2 - BRUSH_MM
                ):
                    raise mishap(FaultCode.COLLISION, f"the {part} struck {block.name}")


def _lengthways(box: HandBox[float]) -> list[float]:
    return [box.back_mm + (box.front_mm - box.back_mm) * sixth / 6 for sixth in range(7)]


def _underside(hand: Hand, box: HandBox[float]) -> list[tuple[float, float]]:
    """Return points under a part of a hand that is nearly level: how far ahead, and how high."""
    under_mm = hand.z_mm - box.below_mm
    slope = hand.slope
    return [(ahead_mm, under_mm + ahead_mm * slope) for ahead_mm in _lengthways(box)]


def _outline(hand: Hand, box: HandBox[float]) -> list[tuple[float, float]]:
    """Return such points on both faces of a part, since either may be the lower at any tilt."""
    cos = math.cos(hand.tilt_rad)
    sin = math.sin(hand.tilt_rad)
    return [
        (ahead_mm * cos - up_mm * sin, hand.z_mm + ahead_mm * sin + up_mm * cos)
        for ahead_mm in _lengthways(box)
        for up_mm in (-box.below_mm, box.height_mm - box.below_mm)
    ]
