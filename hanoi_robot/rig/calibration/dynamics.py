"""Sag, play, friction, lag and delay, from the commands and readings of servos that report.

While a joint turns gently, its command leads its reading by

    lateness * speed + sag * load + side * play / 2 + direction * sag * (friction + share * |load|)

Weight pulls the same way whichever way the joint turns, and friction does not. So turns in both
directions tell the two apart. A prior on each figure shares out what the turns cannot separate.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hanoi_robot.rig.calibration.least_squares import Prior
from hanoi_robot.rig.calibration.models.jogging import servo_friction_priors
from hanoi_robot.rig.mechanics import SPIN_UP_S, torques_nm
from hanoi_robot.rig.model import Rig
from hanoi_robot.rig.pose import Floats, Pose
from hanoi_robot.rig.servos import Servo

SPEED_WINDOW_S = 0.06
"""Speed is taken over this long before and after a reading, to smooth the encoder's steps."""
TURNING_DEG_S = 3.0
"""A slower joint may be stuck, and friction then takes any value within its band."""
GENTLE_DEG_S2 = 150.0
"""Harder acceleration bends the joint by more than an encoder's step or two."""
READING_SIGMA_DEG = 0.5
"""Ten readings in a row share one error of about 0.15 degrees."""

# The standard deviation of each parameter about its expected value.
SOFTNESS_SIGMA = 1.0
"""A share of the lifting joint's sag. The gain and the supply can make an arm 3 times as soft."""
SAG_SIGMA = 0.2
"""A share of any other joint's sag. It is small, since all have the same gain and supply."""
PLAY_SIGMA_DEG = 0.5
LATENESS_SIGMA_S = 0.05

LEAST_FRICTION_NM = 0.001
"""Every gear train has some friction, and a rig with none would run without its feedback loop."""
LEAST_LAG_S = 0.01
DELAY_STEP_S = 0.002


class JointLog(NamedTuple):
    """Commanded and measured angles, with a row for each tick and a column for each joint."""

    commands_deg: Floats
    readings_deg: Floats
    """Each was taken just before the command in its row was sent."""
    tick_s: float


def with_mechanics(rig: Rig, turns: JointLog) -> Rig:
    """Return the rig with each joint's sag, play, friction and lag fitted to a log of gentle turns.

    A joint that did not turn keeps its expected values. Each delay stays as it is.
    """
    poses = np.column_stack(
        [*rig.arm.pose_deg(list(turns.readings_deg.T)), np.zeros(len(turns.readings_deg))]
    )
    loads_nm = torques_nm(rig, poses, np.zeros(len(poses)))
    servos = dict(rig.servos)

    # The joint with the most weight on it shows best how soft the servos are.
    lifting = rig.arm.lift_joint
    servos[lifting] = _fit_servo(rig, lifting, turns, loads_nm[lifting], 1.0, SOFTNESS_SIGMA)
    softness = servos[lifting].sag_deg_per_nm / rig.servos[lifting].sag_deg_per_nm
    for name in rig.arm.joint_names:
        if name != lifting:
            servos[name] = _fit_servo(rig, name, turns, loads_nm.get(name), softness, SAG_SIGMA)
    return rig.but(servos=servos)


def with_delay(rig: Rig, joint: str, steps: list[JointLog]) -> Rig:
    """Return the rig with each joint's lateness split into a pure delay and a lag.

    Each of `steps` begins at the tick in which `joint` got a sudden new command. Nothing moves
    during a delay, and a lag only slows the joint. All the servos share one bus, and its delay.
    """
    column = rig.arm.joint_names.index(joint)
    servo = rig.servos[joint]
    pose = Pose(*rig.arm.pose_deg(steps[0].readings_deg[0].tolist()), 0.0)
    link_inertia = math.radians(rig.arm.inertia_kg_m2(pose, 0.0)[column, column])
    rotor_inertia = SPIN_UP_S * servo.joint_stall_nm * servo.gear_ratio / servo.speed_deg_s
    square_s2 = servo.sag_deg_per_nm * (link_inertia + rotor_inertia)

    def squared_error(delay_s: float) -> float:
        """Return the sum of squares by which the logged steps differ from this delay's model."""
        total = 0.0
        for step in steps:
            turned_deg = step.readings_deg[:, column] - step.readings_deg[0, column]
            acting_s = np.maximum(np.arange(len(turned_deg)) * step.tick_s - delay_s, 0.0)
            shares = _step_response(acting_s, servo.lateness_s - delay_s, square_s2)
            total += float(np.sum((turned_deg - shares * turned_deg[-1]) ** 2))
        return total

    # No joint's delay can be longer than its whole lateness, less the least lag.
    soonest_s = min(rig.servos[name].lateness_s for name in rig.arm.joint_names)
    candidates_s = np.arange(0.0, soonest_s - LEAST_LAG_S + DELAY_STEP_S / 2, DELAY_STEP_S)
    delay_s = round(min(candidates_s.tolist(), key=squared_error), 3)
    servos = dict(rig.servos)
    for name in rig.arm.joint_names:
        servos[name] = servos[name].but(delay_s=delay_s, lag_s=servos[name].lateness_s - delay_s)
    return rig.but(servos=servos)


def _step_response(times_s: Floats, lag_s: float, square_s2: float) -> Floats:
    """Return the unit step response of a damped spring at some times. `square_s2` is 1 / omega²."""
    slow, fast = np.roots([square_s2, lag_s, 1.0]).astype(complex)
    left = (fast * np.exp(slow * times_s) - slow * np.exp(fast * times_s)) / (fast - slow)
    return np.asarray(1 - left.real)


def _fit_servo(
    rig: Rig,
    name: str,
    turns: JointLog,
    loads_nm: Floats | None,
    softness: float,
    sag_sigma: float,
) -> Servo:
    """Return one joint's servo with its lag, sag, play and friction fitted to a log of its turns.

    `loads_nm` is the weight's torque in each tick, or None if the joint bears none. The sag is
    expected to be `softness` times the stated one, give or take the share `sag_sigma`.
    """
    from scipy.optimize import lsq_linear

    servo = rig.servos[name]
    column = rig.arm.joint_names.index(name)
    readings_deg = turns.readings_deg[:, column]
    speeds_deg_s, gentle = _speeds_deg_s(readings_deg, turns.tick_s)
    directions = np.sign(speeds_deg_s)
    if loads_nm is None:  # With no weight on it, the link trails in its play.
        loads_nm = np.zeros(len(readings_deg))
        sides = directions
    else:
        sides = np.sign(loads_nm)
    # A command is held for a whole tick, which makes it half a tick late on average.
    leads_deg = turns.commands_deg[:, column] - readings_deg - speeds_deg_s * turns.tick_s / 2

    sag = softness * servo.sag_deg_per_nm
    dry, loaded = servo_friction_priors(servo)
    # For each parameter: the lead that one unit of it causes in each tick, and its prior.
    terms = [
        (speeds_deg_s, Prior(servo.lateness_s, LATENESS_SIGMA_S, least=LEAST_LAG_S)),
        (loads_nm, Prior(sag, sag_sigma * sag, least=sag / 20)),
        (sides / 2, Prior(servo.play_deg, PLAY_SIGMA_DEG, least=0.0)),
        (directions, Prior(sag * dry.value, sag * dry.sigma, least=0.0)),
        (directions * np.abs(loads_nm), Prior(sag * loaded.value, sag * loaded.sigma, least=0.0)),
    ]
    effects, priors = zip(*terms, strict=True)
    expected, sigmas, least, most = np.array(priors).T
    weights = READING_SIGMA_DEG / sigmas
    rows = np.vstack([np.column_stack(effects)[gentle], np.diag(weights)])
    wanted = np.append(leads_deg[gentle], weights * expected)
    found = lsq_linear(rows, wanted, bounds=(least, most), method="bvls").x
    lateness_s, sag, play_deg, friction_deg, share_deg_per_nm = found.tolist()

    delay_s = min(servo.delay_s, lateness_s - LEAST_LAG_S)
    return servo.but(
        sag_deg_per_nm=sag,
        play_deg=play_deg,
        friction_nm=max(friction_deg / sag, LEAST_FRICTION_NM),
        friction_share=share_deg_per_nm / sag,
        lag_s=lateness_s - delay_s,
        delay_s=delay_s,
    )


def _speeds_deg_s(readings_deg: Floats, tick_s: float) -> tuple[Floats, NDArray[np.bool_]]:
    """Return a joint's speed at each reading, and whether it turns steadily there."""
    ticks = round(SPEED_WINDOW_S / tick_s)
    padded_deg = np.pad(readings_deg, ticks, mode="edge")
    before_deg_s = (readings_deg - padded_deg[: -2 * ticks]) / (ticks * tick_s)
    after_deg_s = (padded_deg[2 * ticks :] - readings_deg) / (ticks * tick_s)
    speeds_deg_s = (before_deg_s + after_deg_s) / 2
    turning = (before_deg_s * after_deg_s > 0) & (np.abs(speeds_deg_s) > TURNING_DEG_S)
    steady = np.abs(after_deg_s - before_deg_s) < GENTLE_DEG_S2 * ticks * tick_s
    return speeds_deg_s, turning & steady
