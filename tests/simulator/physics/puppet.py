"""Moves a simulated arm by pulses along straight lines, including lines that no planner would."""

import numpy as np

from hanoi_robot.planner import Arrangement
from hanoi_robot.rig.kinematics import driven_deg, pose_at, rest_spot
from hanoi_robot.rig.pose import Spot
from hanoi_robot.rig.solids import stations
from hanoi_robot.simulator.physics import Physics


def pulses(rig, pose, *, corrected=True):
    """Return the widths for a pose, raised by the sag and the play of the unloaded arm."""
    angles = dict(zip(rig.arm.joint_names, driven_deg(rig, pose), strict=True))
    torques = rig.arm.gravity_nm(tuple(pose[:-1]), 0.0)
    for name, torque in zip(rig.arm.joint_names[1:], torques, strict=True):
        servo = rig.servos[name]
        angles[name] += corrected * (torque * servo.sag_deg_per_nm + servo.play_deg / 2)
    angles["gripper"] = rig.gripper.servo_deg(pose[4])
    return tuple(
        round(s.encoding.command(angles.get(n, s.centre_deg))) for n, s in rig.servos.items()
    )


class Puppet:
    """Believes in `rig`, while the world is built from `real` if that is given.

    The arm keeps still as the jaws move, so the grip centre is `at` its place at one gap only.
    """

    def __init__(self, rig, start="A:2,1", real=None):
        self.rig = rig
        self.physics = Physics(real or rig, Arrangement.parse(start, pegs=rig.pegs.names))
        self.at = np.array([*rest_spot(rig), rig.rest.grip_mm])
        self._centred_at_mm = rig.rest.grip_mm
        self.high_mm = (
            max(peg.tip_mm for peg in stations(rig).values()) + 3 * rig.disks.thickness_mm
        )

    @property
    def code(self):
        return fault.code if (fault := self.physics.sense()) else None

    def go(self, *, angle=None, radius=None, height=None, gap=None, seconds=0.5):
        wanted = (angle, radius, height, gap)
        goal = np.array([a if w is None else w for a, w in zip(self.at, wanted, strict=True)])
        for t in np.linspace(0, 1, round(seconds * 50) + 1)[1:]:
            now = self.at + (goal - self.at) * t * t * (3 - 2 * t)
            pose = pose_at(self.rig, now[:3], self._centred_at_mm).with_grip(now[3])
            self.physics.write(pulses(self.rig, pose))
        self.at = goal
        return self

    def over(self, name, *, out_mm=0.0):
        peg = stations(self.rig)[name]
        spot = Spot.at(peg.x_mm, peg.y_mm, 0)
        if self.at[2] != self.high_mm:
            self.go(height=self.high_mm)
        return self.go(angle=spot.angle_deg, radius=spot.radius_mm + out_mm, seconds=0.7)

    def down(self, level):
        """Go to the gripping height of the disk that has `level` disks under it."""
        above_mm = level * self.rig.disks.thickness_mm + self.rig.motion.grip_height_mm
        return self.go(height=self.rig.pegs.plinth_height_mm + above_mm, seconds=0.6)

    def open(self):
        return self.go(gap=self.rig.gripper.opening_mm, seconds=0.2)

    def grip(self, disk):
        gap_mm = self.rig.disks.diameter_mm(disk) - self.rig.motion.squeeze_mm
        return self.go(gap=gap_mm, seconds=0.2).go(seconds=0.1)

    def pick(self, disk, peg, level):
        setback_mm, gap_mm = self.rig.gripper.setback_mm, self.rig.disks.diameter_mm(disk)
        self.at[1] += setback_mm(self._centred_at_mm) - setback_mm(gap_mm)
        self._centred_at_mm = gap_mm
        return self.open().over(peg).down(level).grip(disk).go(height=self.high_mm)

    def place(self, peg, level):
        return self.over(peg).down(level + 0.15).open().go(seconds=0.2)
