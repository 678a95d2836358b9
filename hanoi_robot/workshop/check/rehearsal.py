"""An empty hand hovers over each peg, to show a person whether the arm agrees with the pegs."""

import math

from hanoi_robot.control.assembly import Machine
from hanoi_robot.control.requests import Job, Play
from hanoi_robot.drivers.driver import FRAME_S
from hanoi_robot.motion import Stance
from hanoi_robot.motion.commands import Travel
from hanoi_robot.rig.pose import Spot
from hanoi_robot.rig.solids import stations
from hanoi_robot.rig.tools import ToolState

SPEED = 0.25
LOOK_S = 3.0
HOVER_MM = 15.0
UNCALIBRATED_DROOP = 0.1
"""Of the reach. Two degrees of error in each servo can leave the hand that much too low."""


def hover_mm(machine: Machine) -> float:
    """Return how far the pads stay above a peg's tip, or without pegs above a full stack."""
    reach_mm = max(math.hypot(*place.xy_mm) for place in machine.rig.pegs.at.values())
    return HOVER_MM + (0 if machine.calibrated else round(UNCALIBRATED_DROOP * reach_mm))


def hovers(machine: Machine) -> list[Job]:
    """Plan the round from where the arm is, or raise InputError if it cannot be made."""
    rig, motion, scene = machine.rig, machine.controller.motion, machine.controller.scene
    stance, jobs = Stance(scene.frame.pose), list[Job]()
    for peg in stations(rig).values():
        top_mm = max(peg.tip_mm, peg.floor_mm + rig.disks.count * rig.disks.thickness_mm)
        top_mm += rig.disks.cone_height_mm
        height_mm = top_mm + hover_mm(machine) + rig.gripper.below_mm
        spot = Spot.at(peg.x_mm, peg.y_mm, height_mm)
        command = Travel(f"peg {peg.name}", spot, ToolState(rig.grasp(1).holding_mm))
        way = motion.travel(stance, scene.arrangement, command)
        jobs.append(Play(way.frames + way.frames[-1:] * round(LOOK_S / FRAME_S)))
        stance = way.end
    return jobs
