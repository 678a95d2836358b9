"""The moves by which an arm whose servos report measures its own mechanics."""

from dataclasses import replace
from statistics import fmean

import numpy as np

from hanoi_robot.drivers.driver import FRAME_S, Sample
from hanoi_robot.motion.base_stop import base_stop
from hanoi_robot.motion.creep import eased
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
from hanoi_robot.workshop.calibration.direct_drive import DirectDrive
from hanoi_robot.workshop.calibration.mover import Mover

HEADROOM_MM = 45.0
"""How far above its working height the arm moves. One twice as soft as stated hangs that low."""
STROKE_MM = 40.0
REACHES = (1.15, 0.85)
"""Shares of the pegs' distance. The weight on the shoulder differs between them by a third."""
STEP_DEG = 4.0
"""A sudden change of command: more than friction holds, and less than a servo turns in a frame."""
STEP_FRAMES = 15
SWING_DEG = 20.0
SWING_S = 0.7
"""A swing this short brakes at 200 deg/s², several times as hard as the bearing's friction."""
MOST_PLAY_SHARE = 0.8
"""At most this share of the band in which the base stops is play. Gears have some friction."""
SAME_BEARING_DEG = 1.0


def measure_mechanics(drive: DirectDrive, mover: Mover) -> Fit:
    """Move the arm about, and return the mover's fit with the mechanics that its readings show.

    The mover steers by that fit from then on, and the driver's feedback loop is switched on.
    """
    rig = mover.fit.rig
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
                clockwise = spot.angle_deg < mover.spot.angle_deg - SAME_BEARING_DEG
                mover.hover(spot, side=-1 if clockwise else 1)
            mover.adopt(replace(mover.fit, rig=with_mechanics(rig, _joint_log(rig, samples))))

    # The last joint has the least inertia to hide the delay.
    joint = rig.arm.joint_names[-1]
    steps = [
        _turn(rig, drive, joint, np.full(STEP_FRAMES, way * STEP_DEG)) for way in (1, 1, -1, -1)
    ]
    measured = with_delay(mover.fit.rig, joint, steps)
    mover.adopt(replace(mover.fit, rig=_with_base_play(measured, drive, mover.stance.pose)))
    drive.loop_closed = True
    return mover.fit


def _with_base_play(rig: Rig, drive: DirectDrive, pose: Pose) -> Rig:
    """Swing the base briskly each way, and return the rig with its play told from its friction.

    In a gentle turn both leave the base short. After a brisk one, it coasts on through its play.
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
        """Return the rig with this play in its base, and the rest of the lead as friction."""
        friction_nm = (gentle_lead_deg - play_deg / 2) / base.sag_deg_per_nm
        servo = base.but(play_deg=play_deg, friction_nm=max(friction_nm, LEAST_FRICTION_NM))
        return rig.but(servos=rig.servos | {"base": servo})

    def misfit_deg(candidate: Rig) -> float:
        """Return how far a candidate rig's lead after the swing is from the measured one."""
        servo = candidate.servos["base"]
        side, direction = base_stop(candidate, poses)
        lead_deg = side * servo.play_deg / 2 + direction * servo.friction_nm * servo.sag_deg_per_nm
        return abs(lead_deg - fmean(leads_deg))

    plays_deg = np.linspace(0.0, MOST_PLAY_SHARE * 2 * gentle_lead_deg, num=25)
    return min(map(with_play, plays_deg.tolist()), key=misfit_deg)


def _turn(rig: Rig, drive: DirectDrive, joint: str, turned_deg: Floats) -> JointLog:
    """Turn one joint from where it is through `turned_deg`, a frame each, and return the log."""
    commands = drive.asked[joint] + turned_deg * rig.servos[joint].encoding.per_deg
    with drive.recording() as samples:
        drive.move_one(joint, commands.tolist())
    return _joint_log(rig, samples)


def _joint_log(rig: Rig, samples: list[Sample]) -> JointLog:
    """Convert the driver's samples from raw servo values to a log of the joints' angles."""

    def joints_deg(rows: list[tuple[int, ...]]) -> Floats:
        """Convert rows of every servo's raw value to rows of the arm joints' angles."""
        by_name = dict(zip(rig.servos, np.array(rows, dtype=float).T, strict=True))
        return np.column_stack(
            [rig.servos[name].encoding.angle_deg(by_name[name]) for name in rig.arm.joint_names]
        )

    return JointLog(
        commands_deg=joints_deg([sample.commands for sample in samples]),
        readings_deg=joints_deg([sample.positions for sample in samples]),
        tick_s=FRAME_S,
    )
