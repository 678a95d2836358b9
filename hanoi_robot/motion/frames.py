"""From intended poses to frames, and the checks that every frame is within the arm's ranges."""

from typing import NamedTuple

import numpy as np

from hanoi_robot.drivers.driver import Allowance, Frame
from hanoi_robot.errors import InputError
from hanoi_robot.rig import Pose, Rig
from hanoi_robot.rig.kinematics import joint_margins_deg
from hanoi_robot.rig.mechanics import offsets, targets_deg
from hanoi_robot.rig.pose import Floats
from hanoi_robot.rig.tools import Power, ToolState

TURNING_BACK_DEG = 0.2
"""A joint's allowance for friction changes sides over this much travel the other way."""
TURNING_BACK_FRAMES = 4
"""And it takes at least this long, so that the command does not jump."""


class Stance(NamedTuple):
    """How the arm stands between two segments of motion."""

    pose: Pose
    base_side: float = 0.0
    """From -1 to 1: how far, and which way, the base's servo leads the arm within its play."""
    load_g: float = 0.0
    """The weight in the jaws."""
    open_to_mm: float = 0.0
    """The gap that the jaws must open to as they leave a disk."""
    directions: tuple[float, ...] = ()
    """The way that each joint last turned, from -1 to 1. Empty stands for 0 at every joint."""
    power: Power = Power.OFF

    @property
    def tool(self) -> ToolState:
        """What the tool was last told."""
        return ToolState(self.pose.grip_mm, self.power)


def directions_along(rig: Rig, start: Stance, poses: Floats) -> Floats:
    """Return each joint's direction of travel, from -1 to 1, at each pose after a stance.

    A joint that stops keeps its direction. One that turns back changes over gradually.
    """
    directions = np.zeros((len(poses), len(rig.arm.joint_names)))
    if not rig.has_friction:
        return directions
    turns_deg = np.diff(rig.arm.driven_deg(np.vstack([start.pose, poses])), axis=0)
    quickest = 2 / TURNING_BACK_FRAMES
    changes = np.clip(2 * turns_deg / TURNING_BACK_DEG, -quickest, quickest)
    for joint, direction in enumerate(start.directions or directions[0].tolist()):
        for row, change in enumerate(changes[:, joint].tolist()):
            direction = min(max(direction + change, -1.0), 1.0)
            directions[row, joint] = direction
    return directions


def last_directions(directions: Floats) -> tuple[float, ...]:
    """Return the last row of joint directions, rounded so that similar stances share a plan."""
    last = directions[-1].round(1)
    return tuple(last.tolist()) if last.any() else ()


def make_frames(
    rig: Rig,
    poses: Floats,
    *,
    base_side: Floats,
    load_g: Floats,
    directions: Floats,
    at_rest: list[bool],
    powers: list[Power],
    what: str,
    aimed: Floats | None = None,
) -> tuple[Frame, ...]:
    """Return a frame for each pose, with the servos' targets corrected for sag, play and friction.

    The other arguments have an entry for each pose. The servos are sent to the poses `aimed`, if
    those are given. Raise InputError, naming the motion as `what`, if a target is outside its
    servo's range of commands.
    """
    aimed = poses if aimed is None else aimed
    targets = targets_deg(rig, aimed, base_side, load_g, directions, powers)
    require_commands(rig, targets, what)
    allowances: list[list[list[float]]] = [[]] * len(poses)
    if rig.measured_joints:  # Only a feedback loop needs them, to build its trims on.
        fields = *offsets(rig, poses, base_side, load_g), directions, np.zeros_like(directions)
        allowances = np.stack(fields, axis=-1).tolist()
    rows = zip(poses.tolist(), targets.tolist(), at_rest, allowances, powers, strict=True)
    return tuple(
        Frame(Pose(*pose), tuple(target), still, tuple(map(Allowance._make, joints)), power=power)
        for pose, target, still, joints, power in rows
    )


def joint_margin(rig: Rig, poses: Floats, what: str) -> tuple[float, str]:
    """Return how near any joint comes to its limit in these poses, in degrees, and its name.

    Raise InputError, naming the motion as `what`, if a pose is out of reach or past a limit.
    """
    margins = joint_margins_deg(rig, poses).min(axis=0)
    least = float(margins.min())
    name = rig.arm.joint_names[int(margins.argmin())]
    if least == -np.inf:
        raise refusal(what, "the links cannot span that distance")
    if least < -1e-9:
        raise refusal(what, f"the {name} would go {max(-least, 0.1):.1f} degrees past its limit")
    return least, name


def require_commands(rig: Rig, targets: Floats, what: str) -> None:
    """Raise InputError if any target angle needs a command outside its servo's range."""
    for (name, servo), column in zip(rig.servos.items(), targets.T, strict=True):
        encoding = servo.encoding
        for command in (round(encoding.command(end)) for end in (column.min(), column.max())):
            if not encoding.least <= command <= encoding.most:
                needed = f"{command} {encoding.unit}, not {encoding.allowed}"
                raise refusal(what, f"the {name} servo would need {needed}")


def refusal(what: str, why: str) -> InputError:
    """Return the error for a motion that the arm cannot make, with its reason and a next step."""
    return InputError(f"The arm cannot {what}: {why}. `hanoi-robot check` shows what would help.")
