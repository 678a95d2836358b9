"""Rigs and frames for tests of the link, which care about pulses and not about disks."""

import math
import random

from hanoi_robot.drivers.driver import Frame
from hanoi_robot.rig import Pose, load_rig

STOP_PIN = 2
_NO_POSE = Pose(0, 0, 0, 0, 0)


def wired(rig=None, **wiring):
    """Return a rig, by default the reference, with a stop switch and no soft start."""
    rig = rig or load_rig("braccio")
    serial = rig.wiring.serial.but(**{"soft_start": False, "stop_pin": STOP_PIN, **wiring})
    return rig.but(wiring=rig.wiring.but(serial=serial))


def frame_of(rig, pulses_us, at_rest=True):
    """Return the frame that gives these pulses, where 0 is none."""
    servos = zip(rig.servos.values(), pulses_us, strict=True)
    targets = tuple(
        servo.encoding.angle_deg(pulse) if pulse else math.nan for servo, pulse in servos
    )
    return Frame(_NO_POSE, targets, at_rest)


def middle(rig):
    return tuple((servo.min_us + servo.max_us) // 2 for servo in rig.servos.values())


class Job:
    """Every servo swings out from its middle and back, by a seeded amount, and rests there."""

    def __init__(self, rig, swings=1, frames_per_swing=100, seed=0):
        chance = random.Random(seed)
        self.first = frame_of(rig, middle(rig))
        self.pulses_us = [middle(rig)]
        self.frames = []
        for _ in range(swings):
            reaches_us = [chance.choice([-1, 1]) * chance.uniform(200, 350) for _ in rig.servos]
            for step in range(1, frames_per_swing + 1):
                share = math.sin(math.pi * step / frames_per_swing) ** 2
                spans = zip(middle(rig), reaches_us, strict=True)
                self.pulses_us.append(tuple(round(mid + share * reach) for mid, reach in spans))
                self.frames.append(frame_of(rig, self.pulses_us[-1], step == frames_per_swing))
