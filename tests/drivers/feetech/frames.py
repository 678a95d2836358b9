"""Frames for the SO-101, and ways to look at its servos."""

from dataclasses import replace

from hanoi_robot.motion import Choreographer
from hanoi_robot.rig import load_rig

RIG = load_rig("so101")
MOTION = Choreographer(RIG)
REST = MOTION.frame(MOTION.rest)


def turned(frame, **by_deg):
    pairs = zip(RIG.servos, frame.targets_deg, strict=True)
    return replace(frame, targets_deg=tuple(at + by_deg.get(name, 0) for name, at in pairs))


def swing(servo="base", frames=40):
    return [turned(REST, **{servo: step / 2}) for step in range(1, frames)]


def torques(arm):
    return dict(zip(RIG.servos, map(bool, arm.bus.commands), strict=True))


def squeeze(arm):
    arm.energise(REST)
    arm.bus.block("gripper")
    arm.play([closed := turned(REST, gripper=-step) for step in range(7)])
    return closed
