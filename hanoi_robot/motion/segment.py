"""Planned motion from one rest to the next, and the ways to put such pieces together."""

from dataclasses import dataclass, replace

import numpy as np

from hanoi_robot.drivers.driver import FRAME_S, Allowance, Frame, Gate
from hanoi_robot.motion.clearance import Clearance
from hanoi_robot.motion.commands import PickAndPlace
from hanoi_robot.motion.frames import Stance
from hanoi_robot.motion.paths import Route


@dataclass(frozen=True)
class Segment:
    """Frames from just after one stance up to the next, where the arm is at rest."""

    frames: tuple[Frame, ...]
    end: Stance
    joint_margin: tuple[float, str]
    """The least distance to a joint's limit, in degrees, and that joint."""
    clearance: Clearance | None = None
    route: Route | None = None


@dataclass(frozen=True)
class MovePlan:
    """The four commands of a move, and the segments that carry them out."""

    commands: PickAndPlace
    reach: Segment
    grip: Segment
    carry: Segment
    """It ends with the release."""

    @property
    def handling(self) -> tuple[Frame, ...]:
        """The frames that touch the disk: all after `reach`."""
        return self.grip.frames + self.carry.frames

    @property
    def end(self) -> Stance:
        """How the arm stands after the release."""
        return self.carry.end


def joined(first: Segment, second: Segment) -> Segment:
    """Return two segments as one. It has the clearance and the route of whichever has a route."""
    margin = min(first.joint_margin, second.joint_margin)
    main = first if first.route else second
    return replace(main, frames=first.frames + second.frames, end=second.end, joint_margin=margin)


def blended(start: Frame, end: Frame, seconds: float) -> tuple[Frame, ...]:
    """Return frames that hold one pose, while their targets go from one frame's to another's."""
    count = round(seconds / FRAME_S)
    targets = np.linspace(start.targets_deg, end.targets_deg, count).tolist()
    allowances = np.linspace(start.allowances, end.allowances, count).tolist()
    return tuple(
        Frame(end.pose, tuple(target), True, tuple(map(Allowance._make, joints)), power=end.power)
        for target, joints in zip(targets, allowances, strict=True)
    )


def gated(segment: Segment, gate: Gate) -> Segment:
    """Return a segment that begins only once the hand is measured to be at its start."""
    first, *others = segment.frames
    return replace(segment, frames=(replace(first, gate=gate), *others))
