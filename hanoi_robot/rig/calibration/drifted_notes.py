"""Brings old measurements up to date with a drift, so that they can be fitted beside new ones."""

import numpy as np

from hanoi_robot.rig.calibration.fit import poses_of
from hanoi_robot.rig.calibration.measurements import Notes, Sighting
from hanoi_robot.rig.calibration.models import model_for
from hanoi_robot.rig.drift import Drift
from hanoi_robot.rig.model import Rig


def after_drift(notes: Notes, measured: Rig, drift: Drift) -> Notes:
    """Return the measurements as they would be taken now that the `measured` arm has drifted."""
    drifted = drift.apply(measured)
    servos = {}
    for name, seen in notes.servos.items():
        # A person holds the arm while a servo is read, so its sag plays no part.
        slip = drifted.servos[name].encoding.centre - measured.servos[name].encoding.centre
        readings = (reading.but(command=reading.command + slip) for reading in seen.readings)
        servos[name] = seen.but(readings=tuple(readings))
    sightings = (_sighted_again(sighting, measured, drifted) for sighting in notes.sightings)
    return notes.but(servos=servos, sightings=tuple(sightings))


def _sighted_again(sighting: Sighting, measured: Rig, drifted: Rig) -> Sighting:
    """Return a sighting with the servo values that put the drifted arm in the same pose."""
    before = _joint_values(measured, sighting, measured)
    after = _joint_values(drifted, sighting, measured)
    commands = dict(sighting.commands)
    for name in commands.keys() & before.keys():
        commands[name] += after[name] - before[name]
    return sighting.but(commands=commands)


def _joint_values(rig: Rig, sighting: Sighting, sighted_on: Rig) -> dict[str, float]:
    """Return what a rig's joints would record in the pose that `sighted_on` had at a sighting."""
    joints = rig.arm.joint_names
    poses = poses_of(sighted_on, [sighting])
    sides = np.array([sighting.mark.side])
    directions = np.array([[sighting.directions.get(name, 0.0) for name in joints]])
    angles_deg = rig.arm.driven_deg(poses) + model_for(rig).leads_deg(rig, poses, sides, directions)
    return {
        name: rig.servos[name].encoding.command(angle_deg)
        for name, angle_deg in zip(joints, angles_deg[0].tolist(), strict=True)
    }
