"""Where to back off to, so that a jog ends with every joint turning the way that it does in work.

A joint with friction stops short of its goal, so one command leaves it in two different places,
depending on the side that it came from. A mark is worth something only if that side is known.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from hanoi_robot.motion import Stance
from hanoi_robot.rig import Pose, Rig
from hanoi_robot.rig.kinematics import (
    driven_deg,
    driven_directions,
    joint_margins_deg,
    pose_at,
    spot_of,
)
from hanoi_robot.rig.mechanics import offsets
from hanoi_robot.rig.pose import Floats
from hanoi_robot.rig.servos import USUAL_FRICTION_SHARE, USUAL_FRICTION_STALL_SHARE

BASE_BACK_OFF_DEG = 1.0
HOP_MM = 4.0
SPARE_DEG = 0.2
"""What backing off leaves of a joint's range."""


class Arrival(NamedTuple):
    """How the hand is to come to a mark."""

    side: int
    """The way that the base turns."""
    rising: bool
    """Whether the hand goes straight up to it, and not straight down."""


def run_ups(rig: Rig, start: Stance, end: Pose, arrival: Arrival) -> Iterator[Pose]:
    """Yield poses from which to come to `end`, the best first.

    There are none if going straight there already turns every joint the wanted way.
    """
    wanted = driven_directions(rig, end, rising=arrival.rising)
    wanted[0] = arrival.side
    turns_deg = driven_deg(rig, end) - driven_deg(rig, start.pose)
    # A joint that hardly turns stays on the side that it was on.
    ways = np.where(np.abs(turns_deg) > 1e-3, np.sign(turns_deg), start.directions or wanted)
    wrong = ways * wanted < 0.9 * np.abs(wanted)
    if not wrong.any():
        return

    spot = spot_of(rig, end)
    hop_mm = -HOP_MM if arrival.rising else HOP_MM
    hop = pose_at(
        rig, spot._replace(height_mm=spot.height_mm + hop_mm), end.grip_mm, rig.arm.tilt_deg(end)
    )
    if wrong[0]:
        hop = hop.with_base(end.base_deg - arrival.side * BASE_BACK_OFF_DEG)
    room_deg = np.maximum(joint_margins_deg(rig, hop) - SPARE_DEG, 0.0)
    further_deg = np.minimum(_doubt_deg(rig, end), room_deg)
    further_deg[0] = 0.0
    angles_deg = driven_deg(rig, hop) - wanted * further_deg
    yield Pose(*rig.arm.pose_deg(angles_deg.tolist()), end.grip_mm)
    yield hop
    if wrong[0]:
        yield end.with_base(hop.base_deg)


def _doubt_deg(rig: Rig, pose: Pose) -> Floats:
    """Return how much further a joint may have to be asked than is believed, before it moves."""
    usual_servos = {
        name: servo.but(
            friction_nm=USUAL_FRICTION_STALL_SHARE * servo.joint_stall_nm,
            friction_share=USUAL_FRICTION_SHARE,
        )
        for name, servo in rig.servos.items()
    }
    still = np.zeros(1)
    poses = np.array([pose])
    believed_deg = offsets(rig, poses, still, still).friction_deg[0]
    usual_deg = offsets(rig.but(servos=usual_servos), poses, still, still).friction_deg[0]
    doubt_deg: Floats = np.maximum(believed_deg, 2 * usual_deg - believed_deg)
    return doubt_deg
