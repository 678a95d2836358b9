"""Predicts where the base comes to rest within its play and friction, as no weight settles it."""

import math
from statistics import fmean
from typing import NamedTuple

import numpy as np

from hanoi_robot.drivers.driver import FRAME_S
from hanoi_robot.rig import Pose, Rig
from hanoi_robot.rig.mechanics import coasting_deg_s2
from hanoi_robot.rig.pose import Floats, columns


class BaseStop(NamedTuple):
    """How to aim a turn of the base. Both run from -1 to 1, and 1 asks for a larger angle."""

    side: float
    """Of the play."""
    direction: float
    """Of the band in which friction holds the servo's shaft."""


def base_stop(rig: Rig, poses: Floats) -> BaseStop:
    """Return the allowances that leave the arm where a turn ends. `poses` has one for each frame.

    After a gentle stop the arm trails its servo. After a harder one it coasts across the play,
    and stays at the far side if friction keeps the shaft from springing back. Without that it
    ends anywhere in the play, and the least error is to allow nothing.
    """
    end = Pose(*poses[-1])
    angles_deg = columns(poses).base_deg
    speeds_deg_s = np.abs(np.diff(angles_deg, append=end.base_deg)) / FRAME_S
    braking_deg_s2 = float(-np.diff(speeds_deg_s).min() / FRAME_S)
    trailing = min(max(2 - braking_deg_s2 / coasting_deg_s2(rig, end), 0.0), 1.0)

    servo = rig.servos["base"]
    friction_deg = servo.friction_nm * servo.sag_deg_per_nm
    side = trailing
    direction = 0.0
    if friction_deg:
        # Aim midway between what the springiest and the deadest servo of its kind would do.
        doubt = servo.dynamics_doubt
        overshoots_deg = [
            _overshoot_deg(rig, end, braking_deg_s2, springier) for springier in (doubt, -doubt)
        ]
        band_deg = 2 * friction_deg
        staying = fmean(band_deg / max(each_deg, band_deg) for each_deg in overshoots_deg)
        side -= (1 - trailing) * staying
        direction = fmean(1 - min(each_deg, band_deg) / friction_deg for each_deg in overshoots_deg)
    way = math.copysign(1, angles_deg[-1] - angles_deg[0])
    return BaseStop(way * round(side, 3), way * round(direction, 1))


def _overshoot_deg(rig: Rig, pose: Pose, braking_deg_s2: float, springier: float) -> float:
    """Return how far the base swings past the end of a steady braking, as a damped spring does.

    Its sag is taken to be greater than stated, and its lag smaller, by the share `springier`.
    """
    stated = rig.servos["base"]
    servo = stated.but(
        sag_deg_per_nm=(1 + springier) * stated.sag_deg_per_nm,
        lag_s=(1 - springier) * stated.lag_s,
    )
    inertia_kg_m2 = rig.arm.inertia_kg_m2(pose, 0.0)[0, 0]
    square_s2 = math.radians(servo.sag_deg_per_nm) * inertia_kg_m2  # One over omega squared.
    decay_per_s = servo.lag_s / square_s2 / 2
    ringing = 1 / square_s2 - decay_per_s**2
    if ringing <= 0:  # It is overdamped.
        return 0.0
    omega = math.sqrt(ringing)
    # As the command stops, inertia has carried the arm ahead, and lag has kept it moving.
    ahead_deg = braking_deg_s2 * (square_s2 - servo.lag_s**2)
    speed_deg_s = braking_deg_s2 * servo.lag_s
    phases = np.linspace(0, math.pi, 30)
    sine_deg = (speed_deg_s + decay_per_s * ahead_deg) / omega
    swings_deg = ahead_deg * np.cos(phases) + sine_deg * np.sin(phases)
    return max(float((swings_deg * np.exp(-decay_per_s * phases / omega)).max()), 0.0)
