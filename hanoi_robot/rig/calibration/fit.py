"""Fits an arm to its measurements, by least squares with a prior on every parameter.

The marks cannot tell all the parameters apart, and need not: the priors share an error out among
its likely causes, and every such share puts the hand in the same place at the pegs.

More sag, for one, looks much like a shorter link. So no single fitted figure is a measurement, and
the arm is less accurate away from the pegs. An error that the marks of every peg share can pass for
a property of the arm. Lag and delay are not fitted here, since an eye cannot see them.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

import numpy as np

from hanoi_robot.rig.calibration.least_squares import Prior, parameters_at, solve
from hanoi_robot.rig.calibration.measurements import Mark, Notes, ServoNotes, ServoReading, Sighting
from hanoi_robot.rig.calibration.models import MeasurementModel, model_for
from hanoi_robot.rig.calibration.models.jogging import CommandModel
from hanoi_robot.rig.kinematics import driven_directions, forward
from hanoi_robot.rig.mechanics import targets_deg
from hanoi_robot.rig.model import Rig
from hanoi_robot.rig.pose import Floats, Pose, columns
from hanoi_robot.rig.puzzle import Place
from hanoi_robot.rig.servos import Servo

# The standard deviation of each kind of measurement.
MARK_SIGMA_MM = 0.8
"""An eye's error, with the half millimetre of the finest key and a command's whole steps."""
ANGLE_SIGMA_DEG = 1.2
GAP_SIGMA_MM = 0.8

# The standard deviation of each parameter about the rig file's. Those without a unit are shares.
SCALE_SIGMA = 0.03
TOOL_SCALE_SIGMA = 0.05
SAG_SIGMA = 0.25
PLAY_SIGMA_DEG = 1.0
PEG_SIGMA_MM = 2.0
PLINTH_SIGMA_MM = 0.5
SWING_SIGMA = 0.5

MOST_SWING = 0.97
OUTLIER_CHI_SQUARED = 25.0
"""A mark with a greater chi squared disagrees with the rest. It is five sigma on one axis."""
OTHER_SERVO_SIGMAS = 3.0
"""A servo whose readings put its scale this many sigmas off is not the model that is stated."""
SAG_ROUNDS = 3
"""Sag hardly changes with a joint's angle, so this many fixed-point iterations settle it."""
AXES_PER_MARK = 4
"""Each mark has a residual in x, y, z and tilt."""


class MarkResidual(NamedTuple):
    """How well a fit explains one mark."""

    mark: Mark
    distance_mm: float
    held_out_mm: float
    """How far this mark is from where all the other marks put it."""
    chi_squared: float


@dataclass(frozen=True)
class Fit:
    """The likeliest arm, how well it explains the marks, and how uncertain it still is."""

    rig: Rig
    residuals: tuple[MarkResidual, ...]
    shifts: dict[str, float]
    """By how many of its prior's sigmas each named parameter has moved."""
    alternatives: tuple[Rig, ...]
    """Arms that are each one sigma from `rig`, in directions that span what is still unknown."""
    chi_squared: float = 0.0
    """The sum that was minimised: of all the squared residuals and shifts, in sigmas."""

    @property
    def rms_mm(self) -> float:
        """The root mean square of the marks' distances from where the fitted arm puts them."""
        return math.sqrt(fmean(residual.distance_mm**2 for residual in self.residuals))

    @property
    def outliers(self) -> list[MarkResidual]:
        """The marks that disagree with the rest, the worst first."""
        return sorted(
            (residual for residual in self.residuals if residual.chi_squared > OUTLIER_CHI_SQUARED),
            key=lambda residual: -residual.chi_squared,
        )

    def height_sigma_mm(self, pose: Pose) -> float:
        """Return the standard deviation of the hand's true height, once it is lowered to a pose."""
        directions = driven_directions(self.rig, pose, rising=False)
        targets = targets_deg(self.rig, np.array([pose]), np.zeros(1), np.zeros(1), directions)
        commands = commands_for(self.rig, targets[0].tolist())
        expected_mm, *others_mm = (
            float(forward(rig, pose_under(rig, commands, 0.0, directions))[-1, 2])
            for rig in (self.rig, *self.alternatives)
        )
        return math.dist(others_mm, [expected_mm] * len(others_mm))


def fit(rig: Rig, notes: Notes, command_step: float = 1.0, clock_ratio: float = 1.0) -> Fit:
    """Return the likeliest arm, given its rig file and any number of readings and sightings.

    Commands come in steps of `command_step`, from a clock that runs `clock_ratio` times too fast.
    """
    rough = rough_rig(rig, notes, clock_ratio)
    # Rounding to a step adds a uniform error, whose standard deviation is the step over root 12.
    sigma_mm = math.hypot(MARK_SIGMA_MM, _step_mm(rough, command_step) / math.sqrt(12))
    priors = _priors(rough)
    if notes.with_friction:
        priors |= model_for(rig).friction_priors(rough)

    def residuals_of(parameters: Mapping[str, float]) -> Floats:
        """Return a candidate arm's residuals in sigmas: at the marks, then at the readings."""
        candidate = _with_parameters(rough, parameters)
        at_readings = [
            _reading_residual(candidate, name, reading)
            for name, servo_notes in notes.servos.items()
            for reading in servo_notes.readings
        ]
        return np.append(_mark_errors_mm(candidate, notes.sightings) / sigma_mm, at_readings)

    solution = solve(residuals_of, priors)
    residuals = []
    for index, sighting in enumerate(notes.sightings):
        rows = slice(AXES_PER_MARK * index, AXES_PER_MARK * (index + 1))
        held_out, chi_squared = solution.left_out(rows)
        residuals.append(
            MarkResidual(
                sighting.mark,
                distance_mm=sigma_mm * float(np.linalg.norm(solution.residuals[rows])),
                held_out_mm=sigma_mm * float(np.linalg.norm(held_out)),
                chi_squared=chi_squared,
            )
        )
    best, *alternatives = (
        _with_parameters(rough, parameters_at(priors, solution.shifts + step))
        for step in (0.0, *np.linalg.cholesky(solution.covariance).T)
    )
    shifts = dict(zip(priors, solution.shifts.tolist(), strict=True))
    total = float(solution.residuals @ solution.residuals + solution.shifts @ solution.shifts)
    return Fit(best, tuple(residuals), shifts, tuple(alternatives), total)


def rough_rig(rig: Rig, notes: Notes, clock_ratio: float = 1.0) -> Rig:
    """Return a first estimate of the arm, from each servo's own readings and without the marks.

    It has each servo's direction, zero and homing offset, and its scale if that is far off.
    """
    servos = dict(rig.servos)
    for name, seen in notes.servos.items():
        servo = servos[name].but(direction=seen.direction)
        servo = servo.encoded(scale=servo.scale * clock_ratio)
        if name in rig.arm.joint_names:
            servo = servo.encoded(scale=_rough_scale(servo, seen))
        if seen.readings:
            shift = fmean(r.command - servo.encoding.command(r.angle_deg) for r in seen.readings)
            servo = servo.encoded(centre=servo.encoding.centre + shift)
        servos[name] = servo
    for name, offset_ticks in notes.offsets_ticks.items():
        servos[name] = servos[name].but(offset_ticks=offset_ticks)
    return rig.but(servos=servos)


def _rough_scale(servo: Servo, seen: ServoNotes) -> float:
    """Return a servo's stated scale, or the measured one if its readings rule the stated one out.

    They do so for a 270-degree servo that the rig file takes for a 180-degree one.
    """
    if len(seen.readings) < 2:
        return servo.scale
    first, *_, last = seen.readings
    turn_deg = last.angle_deg - first.angle_deg
    ratio = (last.command - first.command) / turn_deg / servo.encoding.per_deg
    sigma = math.hypot(SCALE_SIGMA, ANGLE_SIGMA_DEG / turn_deg)
    ruled_out = ratio > 0 and abs(ratio - 1) > OTHER_SERVO_SIGMAS * sigma
    return servo.scale * ratio if ruled_out else servo.scale


def _step_mm(rig: Rig, command_step: float) -> float:
    """Return how far one step of the base's command moves the hand at the furthest peg."""
    radius_mm = max(math.hypot(*place.xy_mm) for place in rig.pegs.at.values())
    return radius_mm * math.radians(command_step / abs(rig.servos["base"].encoding.per_deg))


# The parameters.


def _priors(rough: Rig) -> dict[str, Prior]:
    """Return a prior for every fitted parameter except friction, centred on a first estimate."""
    priors = {"gripper.swing": Prior(rough.gripper.swing, SWING_SIGMA, least=0.0, most=MOST_SWING)}
    for key in rough.arm.lengths:
        priors[f"arm.{key}"] = Prior(getattr(rough.arm, key), rough.arm.known_to_mm, least=1.0)
    for name in (*rough.arm.joint_names, "gripper"):
        servo = rough.servos[name]
        centre_sigma = model_for(rough).zero_sigma_deg * abs(servo.encoding.per_deg)
        priors[f"servos.{name}.centre"] = Prior(servo.encoding.centre, centre_sigma)
        scale_sigma = (TOOL_SCALE_SIGMA if name == "gripper" else SCALE_SIGMA) * servo.scale
        priors[f"servos.{name}.scale"] = Prior(servo.scale, scale_sigma, least=servo.scale / 2)
        if name in rough.arm.loaded_joints:
            sag = servo.sag_deg_per_nm
            priors[f"servos.{name}.sag"] = Prior(sag, SAG_SIGMA * sag, least=sag / 20)
    # Weight keeps the other joints on one side of their play, where it looks like a zero.
    priors["servos.base.play"] = Prior(rough.servos["base"].play_deg, PLAY_SIGMA_DEG, least=0.0)
    for name, place in rough.pegs.at.items():
        priors[f"pegs.{name}.x"] = Prior(place.xy_mm[0], PEG_SIGMA_MM)
        priors[f"pegs.{name}.y"] = Prior(place.xy_mm[1], PEG_SIGMA_MM)
        priors[f"pegs.{name}.z"] = Prior(place.z_mm, PLINTH_SIGMA_MM)
    return priors


def _with_parameters(rough: Rig, values: Mapping[str, float]) -> Rig:
    """Return the rig with the fit's named parameter values in place of its own."""
    servos = dict(rough.servos)
    for name in (*rough.arm.joint_names, "gripper"):
        key = f"servos.{name}"
        servo = servos[name].encoded(centre=values[f"{key}.centre"], scale=values[f"{key}.scale"])
        servos[name] = servo.but(
            sag_deg_per_nm=values.get(f"{key}.sag", servo.sag_deg_per_nm),
            play_deg=values.get(f"{key}.play", servo.play_deg),
            friction_nm=values.get(f"{key}.friction_nm", servo.friction_nm),
            friction_share=values.get(f"{key}.friction_share", servo.friction_share),
        )
    places = {
        name: Place(**{f"{axis}_mm": values[f"pegs.{name}.{axis}"] for axis in "xyz"})
        for name in rough.pegs.at
    }
    return rough.but(
        arm=rough.arm.but(**{key: values[f"arm.{key}"] for key in rough.arm.lengths}),
        gripper=rough.gripper.with_swing(values["gripper.swing"]),
        servos=servos,
        pegs=rough.pegs.but(at=places),
    )


# What a candidate arm would have shown.


def _reading_residual(rig: Rig, name: str, reading: ServoReading) -> float:
    """Return how far this rig's servo would have been from one of its readings, in sigmas."""
    angle_deg = rig.servos[name].encoding.angle_deg(reading.command)
    if reading.grip_mm is None:
        return (angle_deg - reading.angle_deg) / ANGLE_SIGMA_DEG
    return (rig.gripper.grip_mm(angle_deg) - reading.grip_mm) / GAP_SIGMA_MM


def _mark_errors_mm(rig: Rig, sightings: Sequence[Sighting]) -> Floats:
    """Return how far from each mark this rig would have had its hand: rows of x, y, z and tilt."""
    if not sightings:
        return np.zeros((0, AXES_PER_MARK))
    poses = poses_of(rig, sightings)
    base_deg, angles_deg, grips_mm = columns(poses)
    base = np.radians(base_deg)
    leftward = np.column_stack([-np.sin(base), np.cos(base), np.zeros(len(base))])
    openings_mm = forward(rig, poses)[:, -1] + leftward * rig.gripper.side_mm(grips_mm)[:, None]
    marks_mm = [_mark_position_mm(rig, sighting) for sighting in sightings]
    tilts_mm = rig.arm.hand_mm * np.radians(rig.arm.slopes_deg(angles_deg)[-1])
    levelled = [sighting.mark.level for sighting in sightings]
    return np.column_stack([openings_mm - marks_mm, np.where(levelled, tilts_mm, 0.0)])


def _mark_position_mm(rig: Rig, sighting: Sighting) -> tuple[float, float, float]:
    """Return x, y and z of the middle of the tool's opening when it is on a sighting's mark."""
    place = rig.pegs.at[sighting.mark.peg]
    x_mm, y_mm = place.xy_mm
    beyond = 1 + sighting.depth_mm / math.hypot(x_mm, y_mm)
    return x_mm * beyond, y_mm * beyond, place.z_mm + rig.pegs.plinth_height_mm + sighting.height_mm


def poses_of(rig: Rig, sightings: Sequence[Sighting]) -> Floats:
    """Return the pose that this rig would have had at each sighting, going by its servo values."""
    joints = rig.arm.joint_names
    values = [[s.commands.get(name, np.nan) for name in (*joints, "gripper")] for s in sightings]
    known = [[*(s.known_deg.get(name, np.nan) for name in joints), s.gap_mm] for s in sightings]
    return _settled_poses(
        rig,
        model_for(rig),
        np.array(values),
        np.array(known),
        base_sides=np.array([s.mark.side for s in sightings]),
        directions=np.array([[s.directions.get(name, 0.0) for name in joints] for s in sightings]),
    )


def pose_under(
    rig: Rig, commands: Mapping[str, float], base_side: float, directions: Floats
) -> Pose:
    """Return the pose in which this rig comes to rest when its servos get these commands.

    `base_side` and `directions` are the ways, from -1 to 1, that the base and joints last turned.
    """
    row = np.array([[commands[name] for name in (*rig.arm.joint_names, "gripper")]], dtype=float)
    unknown = np.full_like(row, np.nan)
    poses = _settled_poses(rig, CommandModel(), row, unknown, np.array([base_side]), directions)
    return Pose(*poses[0].tolist())


def commands_for(rig: Rig, angles_deg: Sequence[float]) -> dict[str, float]:
    """Convert the servos' angles, in the rig's order, to commands by name. NaN is left out."""
    return {
        name: servo.encoding.command(angle_deg)
        for (name, servo), angle_deg in zip(rig.servos.items(), angles_deg, strict=True)
        if not math.isnan(angle_deg)
    }


def _settled_poses(
    rig: Rig,
    model: MeasurementModel,
    values: Floats,
    known: Floats,
    base_sides: Floats,
    directions: Floats,
) -> Floats:
    """Return the poses that rows of raw servo values stand for, less any sag, play and friction.

    `values` has a column for each joint and one for the tool. Where a value is NaN, the angle or
    the gap in `known` is used instead.
    """
    *recorded_deg, tool_deg = (
        rig.servos[name].encoding.angle_deg(column)
        for name, column in zip((*rig.arm.joint_names, "gripper"), values.T, strict=True)
    )
    grips_mm = np.where(np.isnan(tool_deg), known[:, -1], rig.gripper.grip_mm(tool_deg))
    missing = np.isnan(recorded_deg)

    def poses_behind(leads_deg: Floats | float) -> Floats:
        """Return the poses whose joints are `leads_deg` behind the recorded angles."""
        driven_deg = np.where(missing, known[:, :-1].T, np.subtract(recorded_deg, leads_deg))
        return np.column_stack([*rig.arm.pose_deg(list(driven_deg)), grips_mm])

    poses = poses_behind(0.0)
    for _ in range(SAG_ROUNDS):
        poses = poses_behind(model.leads_deg(rig, poses, base_sides, directions).T)
    return poses
