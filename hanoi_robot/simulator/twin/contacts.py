"""Whether the twin's links, its palm or the outside of its tool have run into anything."""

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
from hanoi_robot.simulator.twin.stack import BRUSH_MM, Stack, mishap

RESTING_ZONE_MM = 45.0
"""Within this of its resting place, the hand may lie or press on its support."""
TOUCHING_MM = 0.01
LINK_POINTS = 8
BOX_POINTS = 7
"""A link, and a part of the hand, are tested at this many points along their length."""
Boxes = tuple[HandBox[float], ...]
"""The palm, then the tool's parts."""


class Contacts:
    """Tests the arm against the disks, pegs, plinths, rest block and table of one rig."""

    def __init__(self, rig: Rig) -> None:
        self._rig = rig
        self._palm = palm_box(rig)
        self._links = rig.arm.links  # The rig builds these anew each time.
        self._link_radius_mm = rig.arm.link_width_mm / 2
        self._pad_length_mm = 2 * rig.gripper.ahead_mm
        self._plinths = plinths(rig)
        self._rest_block = rest_block(rig)
        self._rest_xy = rest_spot(rig).xy_mm
        self._clear_height_mm = self._lowest_clear_height_mm()
        nearest_mm = min(math.hypot(peg.x_mm, peg.y_mm) for peg in stations(rig).values())
        self._clear_radius_mm = nearest_mm - rig.disks.diameters_mm[-1] - self._link_radius_mm
        self._cached_shape = lru_cache(1)(self._shape)  # It stays the same while a disk is held.
        self._last_clear: object = None

    def is_aloft(self, hand: Hand) -> bool:
        """Say whether all of the arm that is over the puzzle, and any disk, is too high to hit."""
        fingertips_mm = hand.z_mm + math.sin(hand.tilt_rad) * self._pad_length_mm
        _, *moving = hand.hinges
        lowest_mm = min(fingertips_mm, hand.z_mm, *(z_mm for _, z_mm in moving))
        return lowest_mm > self._clear_height_mm and all(
            out_mm < self._clear_radius_mm for out_mm, _ in moving[:-1]
        )

    def is_lying(self, hand: Hand) -> bool:
        """Say whether the hand is down on its support, at its resting place."""
        underside_mm = hand.lower_end_mm - self._palm.height_mm / 2
        return underside_mm < self._rest_block.top_mm + TOUCHING_MM and self._is_near_rest(hand)

    def check(self, hand: Hand, gap_mm: float, stacks: list[Stack]) -> None:
        """Raise a collision if the arm, with its jaws `gap_mm` apart, is inside anything."""
        disks = [(d.radius_mm, d.x_mm, d.y_mm, d.z_mm) for stack in stacks for d in stack.disks]
        if (hand, gap_mm, disks) == self._last_clear:
            return
        boxes, span_mm, tallest_mm = self._cached_shape(gap_mm, hand.setback_mm, hand.side_mm)
        widest_mm = self._rig.disks.diameters_mm[-1]
        links_end_mm = max(hand.hinges)[0] + self._link_radius_mm - hand.radius_mm
        for stack in stacks:
            ahead_mm, left_mm = hand.to_hand(stack.peg.x_mm, stack.peg.y_mm)
            if abs(left_mm) < span_mm + widest_mm:
                under_links = ahead_mm - widest_mm < links_end_mm
                floor_mm = 0.0 if under_links else hand.lower_end_mm - tallest_mm
                self._check_stack(hand, gap_mm, boxes, stack, floor_mm)
        self._check_ground(hand, boxes, span_mm + abs(hand.side_mm))
        self._last_clear = hand, gap_mm, disks

    def _lowest_clear_height_mm(self) -> float:
        """Return the height above which no part of the arm, nor a carried disk, hits anything."""
        disks = self._rig.disks
        stack_mm = disks.count * disks.thickness_mm
        tops_mm = [max(p.tip_mm, p.floor_mm + stack_mm) for p in stations(self._rig).values()]
        disk_hangs_mm = self._rig.gripper.below_mm + disks.thickness_mm + 2 * disks.cone_height_mm
        hangs_mm = max(disk_hangs_mm, self._palm.height_mm / 2, self._link_radius_mm)
        return max(self._rest_block.top_mm, *tops_mm) + hangs_mm

    def _is_near_rest(self, hand: Hand) -> bool:
        """Say whether the hand is over its resting place, at any height."""
        return math.hypot(*hand.to_hand(*self._rest_xy)) < RESTING_ZONE_MM

    def _shape(
        self, gap_mm: float, setback_mm: float, side_mm: float
    ) -> tuple[Boxes, float, float]:
        """Return the hand's parts, how far they reach to either side, and their greatest height.

        The parts are placed from the middle of the opening, which moves as a claw opens.
        """
        palm = self._palm._replace(
            back_mm=self._palm.back_mm + setback_mm, front_mm=self._palm.front_mm + setback_mm
        )
        boxes = tuple(
            box._replace(side_mm=box.side_mm - side_mm)
            for box in (palm, *self._rig.gripper.solids(gap_mm))
        )
        span_mm = max(self._link_radius_mm, *(abs(box.side_mm) + box.width_mm / 2 for box in boxes))
        return boxes, span_mm, max(box.drop_mm + box.height_mm for box in boxes)

    def _check_stack(
        self, hand: Hand, gap_mm: float, boxes: Boxes, stack: Stack, floor_mm: float
    ) -> None:
        """Raise a collision if the arm is inside a stack's disks or peg, above `floor_mm`."""
        for disk in stack.disks:
            top_mm = disk.z_mm + self._rig.disks.thickness_mm
            if top_mm > floor_mm:
                ahead_mm, left_mm = hand.to_hand(disk.x_mm, disk.y_mm)
                # The tool judges what its jaws do to a disk between them, so only the palm counts.
                parts = (boxes[0],) if abs(left_mm) <= gap_mm / 2 else boxes
                if part := self._part_in(hand, parts, ahead_mm, left_mm, disk.radius_mm, top_mm):
                    raise mishap(
                        FaultCode.COLLISION,
                        f"the {part} struck disk {disk.number} on {stack.peg.name}",
                    )
        for name, radius_mm, top_mm in stack.posts():
            if top_mm > floor_mm:
                ahead_mm, left_mm = hand.to_hand(stack.peg.x_mm, stack.peg.y_mm)
                if part := self._part_in(hand, boxes, ahead_mm, left_mm, radius_mm, top_mm):
                    raise mishap(FaultCode.COLLISION, f"the {part} struck {name}")

    def _part_in(
        self,
        hand: Hand,
        boxes: Boxes,
        ahead_mm: float,
        left_mm: float,
        radius_mm: float,
        top_mm: float,
    ) -> str | None:
        """Return the name of a part of the arm that is inside an upright cylinder, or None.

        The cylinder's axis is `ahead_mm` and `left_mm` from the middle of the tool's opening.
        """
        for box in boxes:
            aside_mm = max(abs(left_mm - box.side_mm) - box.width_mm / 2, 0.0)
            nearest_mm = max(box.back_mm, min(ahead_mm, box.front_mm))
            points = _side_view(hand, box) if hand.steep else _underside(hand, box, [nearest_mm])
            for run_mm, z_mm in points:
                inside_mm = radius_mm - math.hypot(ahead_mm - run_mm, aside_mm)
                if inside_mm > min(BRUSH_MM, radius_mm / 2) and z_mm < top_mm - BRUSH_MM:
                    return box.name
        out_mm = hand.radius_mm + ahead_mm
        reach_mm = radius_mm + self._link_radius_mm - BRUSH_MM
        if out_mm - reach_mm < max(hand.hinges)[0]:
            for name, link_out_mm, z_mm in self._link_points(hand):
                apart_mm = math.hypot(out_mm - link_out_mm, left_mm + hand.side_mm)
                if apart_mm < reach_mm and z_mm < top_mm - BRUSH_MM:
                    return name
        return None

    def _link_points(self, hand: Hand) -> Iterator[tuple[str, float, float]]:
        """Yield points along the underside of each link: its name, the radius and the height."""
        for link, (root, end) in zip(self._links, pairwise(hand.hinges), strict=False):
            for step in range(1, LINK_POINTS + 1):
                out_mm = root[0] + (end[0] - root[0]) * step / LINK_POINTS
                z_mm = root[1] + (end[1] - root[1]) * step / LINK_POINTS
                yield link.name, out_mm, z_mm - self._link_radius_mm

    def _check_ground(self, hand: Hand, boxes: Boxes, span_mm: float) -> None:
        """Raise a collision if the arm is inside the table, a plinth or the rest block.

        The hand reaches `span_mm` to either side. At its resting place it may press on its support.
        """
        resting = self._is_near_rest(hand)
        blocks_in_line = [
            block
            for block in (self._plinths if resting else [*self._plinths, self._rest_block])
            if abs(hand.to_hand(block.x_mm, block.y_mm)[1])
            < span_mm + math.hypot(block.length_mm, block.width_mm) / 2
        ]
        ceiling_mm = max([0.0, *(block.top_mm for block in blocks_in_line)]) - BRUSH_MM
        for part, x_mm, y_mm, z_mm in self._points_below(hand, boxes, ceiling_mm):
            if z_mm < -BRUSH_MM and not resting:
                raise mishap(FaultCode.COLLISION, f"the {part} struck the table")
            for block in blocks_in_line:
                along_mm, across_mm = block.local(x_mm, y_mm)
                if (
                    z_mm < block.top_mm - BRUSH_MM
                    and abs(along_mm) < block.length_mm / 2 - BRUSH_MM
                    and abs(across_mm) < block.width_mm / 2 - BRUSH_MM
                ):
                    raise mishap(FaultCode.COLLISION, f"the {part} struck {block.name}")

    def _points_below(
        self, hand: Hand, boxes: Boxes, ceiling_mm: float
    ) -> Iterator[tuple[str, float, float, float]]:
        """Yield the part's name, x, y and z for each test point of the arm below a height."""
        for link, (out_mm, z_mm) in zip(self._links[1:], hand.hinges[1:], strict=True):
            underside_mm = z_mm - self._link_radius_mm
            if underside_mm < ceiling_mm:
                yield link.root, out_mm * hand.base_cos, out_mm * hand.base_sin, underside_mm
        for box in boxes:
            points = _side_view(hand, box) if hand.steep else _underside(hand, box, _along(box))
            for run_mm, z_mm in points:
                if z_mm < ceiling_mm:
                    for edge_mm in (-box.width_mm / 2, 0.0, box.width_mm / 2):
                        yield box.name, *hand.to_table(run_mm, box.side_mm + edge_mm), z_mm


@lru_cache(8)
def _along(box: HandBox[float]) -> list[float]:
    """Return evenly spaced distances ahead, from the back of a part of the hand to its front."""
    length_mm = box.front_mm - box.back_mm
    return [box.back_mm + length_mm * step / (BOX_POINTS - 1) for step in range(BOX_POINTS)]


def _underside(hand: Hand, box: HandBox[float], runs_mm: list[float]) -> list[tuple[float, float]]:
    """Return (distance ahead, height) of points under a part of a hand that is nearly level."""
    under_mm = hand.z_mm - box.below_mm
    return [(run_mm, under_mm + run_mm * math.tan(hand.tilt_rad)) for run_mm in runs_mm]


def _side_view(hand: Hand, box: HandBox[float]) -> list[tuple[float, float]]:
    """Return (distance ahead, height) of points along the top and bottom of a part of the hand.

    This holds at any tilt, at which either face may be the lower.
    """
    cos = math.cos(hand.tilt_rad)
    sin = math.sin(hand.tilt_rad)
    return [
        (run_mm * cos - up_mm * sin, hand.z_mm + run_mm * sin + up_mm * cos)
        for run_mm in _along(box)
        for up_mm in (-box.below_mm, box.height_mm - box.below_mm)
    ]
