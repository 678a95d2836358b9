"""The moves by which an arm whose servos report measures its own mechanics."""

from dataclasses import replace
from statistics import fmean

import numpy as np

from hanoi_robot.drivers.driver import FRAME_S, Sample
from hanoi_robot.motion.base_stop import base_stop
from hanoi_robot.rig import Pose, Rig
from hanoi_robot.rig.calibration.dynamics import (
    LEAST_FRICTION_NM,
    JointLog,
    with_delay,
    with_mechanics,
)
from hanoi_robot.rig.calibration.fit import Fit
from hanoi_robot.rig.pose import Floats, Spot
from hanoi_robot.rig.solids import stations, working_heights_mm
from hanoi_robot.workshop.calibration.direct_drive import DirectDrive, eased
from hanoi_robot.workshop.calibration.mover import Mover

HEADROOM_MM = 45.0
"""Above the working height. An arm twice as soft as its rig file says hangs about that low."""
STROKE_MM = 40.0
REACHES = (1.15, 0.85)
"""Shares of the pegs' distance. The weight on the shoulder differs between them by a third."""
STEP_DEG = 4.0
"""A sudden change of command: more than friction holds, and less than a servo turns in a frame."""
STEP_FRAMES = 15
SWING_DEG = 20.0
SWING_S = 0.7
"""It brakes at 200 deg/s², several times as hard as a bearing's friction would."""
MOST_PLAY_SHARE = 0.8
"""Of the band in which the base stops. Gears have some friction."""


def measure_itself(fit: Fit, drive: DirectDrive, mover: Mover) -> Fit:
    """Return the fit with measured mechanics. The mover adopts it, and the loop is then closed."""
    rig = fit.rig
    height_mm = working_heights_mm(rig)[1] + HEADROOM_MM
    over_the_pegs = [Spot.at(peg.x_mm, peg.y_mm, height_mm) for peg in stations(rig).values()]
    over_the_rest = [
        Spot(rig.rest.angle_deg, share * over_the_pegs[0].radius_mm, height_mm + up_mm)
        for share in REACHES
        for up_mm in (0.0, STROKE_MM, 0.0)
    ]
    # It learns how low it hangs before it swings over the pegs.
    with drive.recording() as samples:
        for spots in ([*over_the_rest, over_the_rest[0]], [*over_the_pegs, over_the_pegs[0]]):
            for spot in spots:
                mover.hover(spot, 1 if spot.angle_deg >= mover.spot.angle_deg - 1 else -1)
            fit = replace(fit, rig=with_mechanics(rig, _recording(rig, samples)))
            mover.adopt(fit)

    # The last joint has the least inertia to hide the delay.
    joint = rig.arm.joint_names[-1]
    steps = [
        _turn(rig, drive, joint, np.full(STEP_FRAMES, way * STEP_DEG)) for way in (1, 1, -1, -1)
    ]
    measured = with_delay(fit.rig, joint, steps)
    fit = replace(fit, rig=_with_base_play(measured, drive, mover.stance.pose))
    mover.adopt(fit)
    drive.close_the_loop()
    return fit


def _with_base_play(rig: Rig, drive: DirectDrive, pose: Pose) -> Rig:
    """Tell the base's play from its friction, by a brisk swing each way.

    In a gentle turn both leave it short. After a brisk one, it coasts ahead through its play.
    """
    swing_deg = SWING_DEG * eased(SWING_S)
    leads_deg = []
    for way in (1, -1):
        turn = _turn(rig, drive, "base", way * swing_deg)
        leads_deg.append(way * (turn.commands_deg[-1, 0] - turn.readings_deg[-1, 0]))
    poses = np.array([pose.with_base(angle_deg) for angle_deg in swing_deg.tolist()])
    base = rig.servos["base"]
    gentle_lead_deg = base.play_deg / 2 + base.friction_nm * base.sag_deg_per_nm

    def with_play(play_deg: float) -> Rig:
        friction_nm = (gentle_lead_deg - play_deg / 2) / base.sag_deg_per_nm
        servo = base.but(play_deg=play_deg, friction_nm=max(friction_nm, LEAST_FRICTION_NM))
        return rig.but(servos=rig.servos | {"base": servo})

    def misfit_deg(candidate: Rig) -> float:
        servo = candidate.servos["base"]
        side, direction = base_stop(candidate, poses)
        lead_deg = side * servo.play_deg / 2 + direction * servo.friction_nm * servo.sag_deg_per_nm
        return abs(lead_deg - fmean(leads_deg))

    plays_deg = np.linspace(0.0, MOST_PLAY_SHARE * 2 * gentle_lead_deg, 25)
    return min(map(with_play, plays_deg.tolist()), key=misfit_deg)


def _turn(rig: Rig, drive: DirectDrive, joint: str, turned_deg: Floats) -> JointLog:
    """Turn one joint from where it is, by so much in each frame, and let it come to rest."""
    commands = drive.asked[joint] + turned_deg * rig.servos[joint].encoding.per_deg
    with drive.recording() as samples:
        drive.move_one(joint, commands.tolist())
    return _recording(rig, samples)


def _recording(rig: Rig, samples: list[Sample]) -> JointLog:
    def joints_deg(rows: list[tuple[int, ...]]) -> Floats:
        by_name = dict(zip(rig.servos, np.array(rows, dtype=float).T, strict=True))
        return np.column_stack(
            [rig.servos[name].encoding.angle_deg(by_name[name]) for name in rig.arm.joint_names]
        )

    commands_deg = joints_deg([sample.commands for sample in samples])
    readings_deg = joints_deg([sample.positions for sample in samples])
    return JointLog(commands_deg, readings_deg, FRAME_S)
