"""Which contacts are collisions. An arm may brush against things, but may not shove them."""

import math
from collections import defaultdict

from hanoi_robot.drivers.driver import FRAME_S
from hanoi_robot.rig import Rig
from hanoi_robot.rig.kinematics import rest_spot
from hanoi_robot.rig.solids import stations
from hanoi_robot.simulator.physics.engine_state import FACING, EngineState, Touch
from hanoi_robot.simulator.world import DiskPlace

MEMORY_S = 0.05
"""A force is averaged over about this long, so that a blow counts by its momentum."""
BRUSH = 0.25
"""The force that any contact may have, as a share of that which stalls the outstretched arm."""
GUIDANCE = 0.75
"""The same for contacts that are part of a move: a peg in a hole, a disk set down, a grip."""
FORGOTTEN_LOAD = 0.01

Loads = dict[tuple[str, str], float]
"""The force between each two named things, as a share of what is allowed between them."""


class Collisions:
    """Keeps a running mean of the force at each contact, and reports one that is too hard."""

    def __init__(self, rig: Rig) -> None:
        self._rig = rig
        stall_nm = min(rig.servos[name].joint_stall_nm for name in ("base", rig.arm.lift_joint))
        self._stall_n = stall_nm * 1000 / rig.arm.span_mm
        self._rest_xy = rest_spot(rig).xy_mm
        self._pegs = {f"peg {name}": peg for name, peg in stations(rig).items()}
        self._loads: Loads = {}
        self._excused: set[tuple[str, str]] = set()

    def excuse(self) -> None:
        """Overlook whatever the arm is pressing on now, until it has backed away from that."""
        self._excused = set(self._loads)

    def judge(self, seen: EngineState) -> str | None:
        """Take in one frame's contacts. Return a sentence that names a collision, or None."""
        now = self._frame_loads(seen)
        weight = 1 - math.exp(-FRAME_S / MEMORY_S)
        means = {
            pair: self._loads.get(pair, 0.0) * (1 - weight) + abs(now.get(pair, 0.0)) * weight
            for pair in self._loads | now
        }
        self._loads = {pair: load for pair, load in means.items() if load > FORGOTTEN_LOAD}
        self._excused.intersection_update(self._loads)
        for pair, load in self._loads.items():
            if load > 1 and pair not in self._excused:
                one, other = (
                    name if name.startswith(("disk", "peg", "plinth")) else f"the {name}"
                    for name in pair
                )
                return f"{one[0].upper()}{one[1:]} ran into {other}"
        return None

    def _frame_loads(self, seen: EngineState) -> Loads:
        """Return one frame's forces on the arm and its disk, as shares of what is allowed."""
        loads: Loads = defaultdict(float)
        held = seen.tool.held
        at_rest = math.dist(seen.grip_centre_mm[:2], self._rest_xy) < self._rig.arm.hand_width_mm
        for touch in seen.tool.touches:
            share = touch.force_n / self._stall_n
            if touch.pinch:  # The two jaws cancel out. What is left over shoves the thing aside.
                loads["jaws", touch.other] += share / GUIDANCE * touch.pinch
            elif touch.by_arm:
                lying = at_rest and touch.other in ("table", "rest block") and touch.down > FACING
                loads[touch.one, touch.other] += 0 if lying else share / BRUSH
            elif held and touch.one == f"disk {held}":
                loads[touch.one, touch.other] += share / self._allowed(touch, seen.disks[held - 1])
        return loads

    def _allowed(self, touch: Touch, disk: DiskPlace) -> float:
        """Return how hard the held disk may press at a contact, as a share of the stall force."""
        peg = self._pegs.get(touch.other)
        if peg is None:
            return GUIDANCE if abs(touch.down) > FACING else BRUSH
        threaded = disk.off_axis_mm(peg) < self._rig.disks.hole_mm / 2 and touch.down < FACING
        return GUIDANCE if threaded else BRUSH
