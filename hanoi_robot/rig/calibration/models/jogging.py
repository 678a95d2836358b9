"""Marks that were jogged to. Each records the commands that the servos were sent."""

import numpy as np

from hanoi_robot.rig.calibration.least_squares import Prior
from hanoi_robot.rig.calibration.measurements import SIDES, Mark, Notes
from hanoi_robot.rig.calibration.reach import working_poses
from hanoi_robot.rig.mechanics import offsets
from hanoi_robot.rig.model import Rig
from hanoi_robot.rig.pose import Floats
from hanoi_robot.rig.servos import USUAL_FRICTION_SHARE, USUAL_FRICTION_STALL_SHARE, Servo

FRICTION_SIGMA = 0.4
"""How far friction may be from the rig file's, as a share of it, at one standard deviation."""
TURNS_DEG = (45.0, 30.0, 15.0)
"""Turns that an eye can judge, the best first."""
SPARE_DEG = 12.0
"""What such a turn must leave of a servo's range, in case its horn is off."""
MOST_TIP_MARKS = 6
"""Three marks with the jaws wide are enough for the claw, and more pegs give more marks already."""
WIDE_DISK_MARKS = 3


class CommandModel:
    """The `MeasurementModel` for servos that do not report their angles."""

    zero_sigma_deg = 2.0  # Each servo has already been lined up by eye.
    stored_keys: tuple[str, ...] = ()

    def marks(self, rig: Rig) -> list[Mark]:
        """Return the marks to jog to. The tips come first, since the hand stays above those.

        Each tip is taught with the jaws narrow and then wide, and each disk from both sides. A hand
        that can tilt is levelled at the first tip and at the two outermost marks on disks.

        The two sides show the base's play. The hand comes up to a wide mark and down to any other,
        and the difference shows the joints' friction. An arch that cuts its corners depends on
        that, so there the disks get wide marks, if the tool can pass them.
        """
        pegs = rig.pegs.names
        levelled = []
        if "tilt" in rig.arm.hand_axes:
            levelled = [(pegs[0], "tip", 1), (pegs[0], "disk", -1), (pegs[-1], "disk", 1)]
        tips = [Mark(peg=peg, at="tip", side=1, level=(peg, "tip", 1) in levelled) for peg in pegs]
        wide = [Mark(peg=peg, at="tip", side=-1, wide=True) for peg in reversed(pegs)]
        disks = [
            Mark(peg=peg, at="disk", side=side, level=(peg, "disk", side) in levelled)
            for peg in pegs
            for side in reversed(SIDES)
        ]
        if rig.guide.cuts_corners and rig.gripper.opening_mm > rig.disks.diameters_mm[-1]:
            disks += [mark.but(at="disk") for mark in wide[:WIDE_DISK_MARKS]]
        marks = tips + wide[: MOST_TIP_MARKS - len(tips)] + disks
        return [mark for mark in marks if mark.at in rig.guide.landmarks]

    def reading_angles_deg(self, rig: Rig, joint: str) -> list[float]:
        """Return the servo's centre and, if there is room, a second angle towards its work."""
        centre_deg = rig.servos[joint].centre_deg
        low_deg, high_deg = rig.servos[joint].encoding.range_deg
        working_deg = rig.arm.driven_deg(working_poses(rig))[:, rig.arm.joint_names.index(joint)]
        way = 1 if np.mean(working_deg) >= centre_deg else -1
        room_deg = (high_deg - centre_deg if way > 0 else centre_deg - low_deg) - SPARE_DEG
        turn_deg = next((turn for turn in TURNS_DEG if turn <= room_deg), None)
        return [centre_deg] if turn_deg is None else [centre_deg, centre_deg + way * turn_deg]

    def upgraded(self, notes: Notes) -> Notes:
        """Return the notes unchanged. Marks that were jogged without friction cannot show it."""
        return notes

    def friction_priors(self, rig: Rig) -> dict[str, Prior]:
        """Return priors for every joint's dry friction, and for the part that grows with load."""
        priors = {}
        for name in rig.arm.joint_names:
            dry, share = servo_friction_priors(rig.servos[name])
            priors[f"servos.{name}.friction_nm"] = dry
            if name in rig.arm.loaded_joints:
                priors[f"servos.{name}.friction_share"] = share
        return priors

    def leads_deg(self, rig: Rig, poses: Floats, base_sides: Floats, directions: Floats) -> Floats:
        """Return how far each command must lead its joint, for sag, play and friction."""
        steady_deg, friction_deg = offsets(rig, poses, base_sides, np.zeros(len(poses)))
        joints_deg = rig.arm.driven_deg(poses)
        commands_deg = joints_deg + steady_deg + directions * friction_deg
        return commands_deg - joints_deg


def servo_friction_priors(servo: Servo) -> list[Prior]:
    """Return the priors for a servo's `friction_nm` and `friction_share`, in that order.

    Where the rig file gives none, a usual servo's friction is one standard deviation away.
    """
    return [
        Prior(stated, sigma=FRICTION_SIGMA * stated if stated else usual, least=0.0)
        for stated, usual in (
            (servo.friction_nm, USUAL_FRICTION_STALL_SHARE * servo.joint_stall_nm),
            (servo.friction_share, USUAL_FRICTION_SHARE),
        )
    ]
