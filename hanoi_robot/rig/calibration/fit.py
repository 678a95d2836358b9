"""Fits an arm to what was measured of it, by least squares with a prior on every figure.

The marks cannot tell all the figures apart, and need not: the priors share an error out among its
likely causes, and every such share puts the hand in the same place at the pegs.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

import numpy as np

from hanoi_robot.rig.calibration.least_squares import Prior, figures_at, solve
from hanoi_robot.rig.calibration.measurements import Mark, Notes, ServoNotes, ServoReading, Sighting
from hanoi_robot.rig.kinematics import driven_directions, forward
from hanoi_robot.rig.mechanics import targets_deg
from hanoi_robot.rig.model import Rig
from hanoi_robot.rig.pose import Floats, Pose, columns
from hanoi_robot.rig.puzzle import Place
from hanoi_robot.rig.servos import USUAL_FRICTION_SHARE, USUAL_FRICTION_STALL_SHARE, Servo

# How well a measurement is taken, as one sigma.
MARK_SIGMA_MM = 0.8
"""An eye's error, with the half millimetre of the finest key and a command's whole steps."""
ANGLE_SIGMA_DEG = 1.2
GAP_SIGMA_MM = 0.8

# How far a figure may be from the rig file's, as one sigma.
ZERO_SIGMA_DEG = 2.0
"""About a servo's own readings, if it has any."""
ENCODER_ZERO_SIGMA_DEG = 20.0
"""An encoder's zero is wherever its owner's earlier software left it."""
SCALE_SIGMA, TOOL_SCALE_SIGMA, SAG_SIGMA = 0.03, 0.05, 0.25
PLAY_SIGMA_DEG = 1.0
FRICTION_SIGMA = 0.4
"""Of the rig file's friction. A file that gives none may have the usual friction, as one sigma."""
PEG_SIGMA_MM, PLINTH_SIGMA_MM = 2.0, 0.5
SWING_SIGMA, MOST_SWING = 0.5, 0.97

DISAGREES = 25.0
"""The chi squared above which a mark is at odds with the rest: five sigma on one axis."""
OTHER_KIND = 3.0
"""A servo whose readings put its scale this many sigmas off is not of the stated kind."""
SAG_ROUNDS = 3


class Miss(NamedTuple):
    """How well a fit explains one sighting."""

    mark: Mark
    left_over_mm: float
    unseen_mm: float
    """How far from this sighting all the others put the mark."""
    surprise: float


@dataclass(frozen=True)
class Fit:
    rig: Rig
    misses: tuple[Miss, ...]
    shifts: dict[str, float]
    """By how many of its prior's sigmas each named figure has moved."""
    alternatives: tuple[Rig, ...]
    """Arms that are each one sigma from `rig`, in directions that span what is still unknown."""

    @property
    def rms_mm(self) -> float:
        return math.sqrt(fmean(miss.left_over_mm**2 for miss in self.misses))

    @property
    def suspects(self) -> list[Miss]:
        """The sightings that disagree with the rest, the worst first."""
        return sorted((m for m in self.misses if m.surprise > DISAGREES), key=lambda m: -m.surprise)

    def height_sigma_mm(self, pose: Pose) -> float:
        """Return how unsure the hand's height is, when it has come down to a pose."""
        directions, still = driven_directions(self.rig, pose, rising=False), np.zeros(1)
        targets = targets_deg(self.rig, np.array([pose]), still, still, directions)[0].tolist()
        servos = zip(self.rig.servos.items(), targets, strict=True)
        commands = {name: servo.encoding.command(target) for (name, servo), target in servos}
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
    sigma_mm = math.hypot(MARK_SIGMA_MM, _step_mm(rough, command_step) / math.sqrt(12))
    priors = _priors(rough)
    if notes.with_friction and not rig.reports:  # Encoders show it directly: see `dynamics`.
        priors |= _friction_priors(rough)

    def misses(figures: Mapping[str, float]) -> Floats:
        arm = _with_figures(rough, figures)
        at_marks = offsets_mm(arm, notes.sightings).ravel() / sigma_mm
        return np.append(at_marks, _reading_misses(arm, notes))

    solution, found = solve(misses, priors), []
    for index, sighting in enumerate(notes.sightings):
        rows = slice(4 * index, 4 * index + 4)
        unseen, surprise = solution.left_out(rows)
        left_over_mm, unseen_mm = (
            sigma_mm * float(np.linalg.norm(m)) for m in (solution.misses[rows], unseen)
        )
        found.append(Miss(sighting.mark, left_over_mm, unseen_mm, surprise))
    best, *others = (
        _with_figures(rough, figures_at(priors, solution.shifts + step))
        for step in (0.0, *np.linalg.cholesky(solution.covariance).T)
    )
    shifts = dict(zip(priors, solution.shifts.tolist(), strict=True))
    return Fit(best, tuple(found), shifts, tuple(others))


def rough_rig(rig: Rig, notes: Notes, clock_ratio: float = 1.0) -> Rig:
    """Return the rig with each servo's direction, zero and kind as its own readings give them."""
    servos = dict(rig.servos)
    for name, seen in notes.servos.items():
        servo = servos[name].but(direction=seen.direction)
        servo = servo.encoded(scale=servo.scale * clock_ratio)
        if name in rig.arm.joint_names:
            servo = servo.encoded(scale=_scale_of_its_kind(servo, seen))
        if seen.readings:
            shift = fmean(r.command - servo.encoding.command(r.angle_deg) for r in seen.readings)
            servo = servo.encoded(centre=servo.encoding.centre + shift)
        servos[name] = servo
    for name, offset_ticks in notes.offsets_ticks.items():
        servos[name] = servos[name].but(offset_ticks=offset_ticks)
    return rig.but(servos=servos)


def _scale_of_its_kind(servo: Servo, seen: ServoNotes) -> float:
    """Return the stated scale, unless two readings rule it out, as a 270-degree servo's do."""
    if len(seen.readings) < 2:
        return servo.scale
    one, other = seen.readings[0], seen.readings[-1]
    turn_deg = other.angle_deg - one.angle_deg
    ratio = (other.command - one.command) / turn_deg / servo.encoding.per_deg
    sigma = math.hypot(SCALE_SIGMA, ANGLE_SIGMA_DEG / turn_deg)
    return servo.scale * ratio if ratio > 0 and abs(ratio - 1) > OTHER_KIND * sigma else servo.scale


def _step_mm(rig: Rig, command_step: float) -> float:
    """Return how far one step of the base's command moves the hand at the pegs."""
    radius_mm = max(math.hypot(*place.xy_mm) for place in rig.pegs.at.values())
    return radius_mm * math.radians(command_step / abs(rig.servos["base"].encoding.per_deg))


# The figures.


def _priors(rough: Rig) -> dict[str, Prior]:
    """Name every figure that is fitted."""
    priors = {"gripper.swing": Prior(rough.gripper.swing, SWING_SIGMA, 0.0, MOST_SWING)}
    for key in rough.arm.lengths:
        priors[f"arm.{key}"] = Prior(getattr(rough.arm, key), rough.arm.known_to_mm, 1.0)
    for name in (*rough.arm.joint_names, "gripper"):
        servo, share = rough.servos[name], TOOL_SCALE_SIGMA if name == "gripper" else SCALE_SIGMA
        line, sag = servo.encoding, servo.sag_deg_per_nm
        zero_deg = ENCODER_ZERO_SIGMA_DEG if servo.reports else ZERO_SIGMA_DEG
        priors[f"servos.{name}.centre"] = Prior(line.centre, zero_deg * abs(line.per_deg))
        priors[f"servos.{name}.scale"] = Prior(servo.scale, share * servo.scale, servo.scale / 2)
        if name in rough.arm.loaded_joints:
            priors[f"servos.{name}.sag"] = Prior(sag, SAG_SIGMA * sag, sag / 20)
    # Weight keeps the other joints on one side of their play, where it looks like a zero.
    priors["servos.base.play"] = Prior(rough.servos["base"].play_deg, PLAY_SIGMA_DEG, 0.0)
    for name, place in rough.pegs.at.items():
        priors[f"pegs.{name}.x"], priors[f"pegs.{name}.y"] = (
            Prior(along_mm, PEG_SIGMA_MM) for along_mm in place.xy_mm
        )
        priors[f"pegs.{name}.z"] = Prior(place.z_mm, PLINTH_SIGMA_MM)
    return priors


def _friction_priors(rough: Rig) -> dict[str, Prior]:
    def prior(stated: float, usual: float) -> Prior:
        return Prior(stated, FRICTION_SIGMA * stated or usual, 0.0)

    priors = {}
    for name in rough.arm.joint_names:
        servo = rough.servos[name]
        usual_nm = USUAL_FRICTION_STALL_SHARE * servo.joint_stall_nm
        priors[f"servos.{name}.friction_nm"] = prior(servo.friction_nm, usual_nm)
        if name in rough.arm.loaded_joints:
            share = prior(servo.friction_share, USUAL_FRICTION_SHARE)
            priors[f"servos.{name}.friction_share"] = share
    return priors


def _with_figures(rough: Rig, figures: Mapping[str, float]) -> Rig:
    servos = dict(rough.servos)
    for name in (*rough.arm.joint_names, "gripper"):
        key, servo = f"servos.{name}", servos[name]
        servo = servo.encoded(centre=figures[f"{key}.centre"], scale=figures[f"{key}.scale"])
        servos[name] = servo.but(
            sag_deg_per_nm=figures.get(f"{key}.sag", servo.sag_deg_per_nm),
            play_deg=figures.get(f"{key}.play", servo.play_deg),
            friction_nm=figures.get(f"{key}.friction_nm", servo.friction_nm),
            friction_share=figures.get(f"{key}.friction_share", servo.friction_share),
        )
    places = {
        name: Place(**{f"{axis}_mm": figures[f"pegs.{name}.{axis}"] for axis in "xyz"})
        for name in rough.pegs.at
    }
    return rough.but(
        arm=rough.arm.but(**{key: figures[f"arm.{key}"] for key in rough.arm.lengths}),
        gripper=rough.gripper.with_swing(figures["gripper.swing"]),
        servos=servos,
        pegs=rough.pegs.but(at=places),
    )


# What an arm would have shown.


def _reading_misses(rig: Rig, notes: Notes) -> list[float]:
    """Return, in sigmas, how far this rig's servos would have been from each reading."""

    def miss(name: str, seen: ServoReading) -> float:
        angle_deg = rig.servos[name].encoding.angle_deg(seen.command)
        if seen.grip_mm is None:
            return (angle_deg - seen.angle_deg) / ANGLE_SIGMA_DEG
        return (rig.gripper.grip_mm(angle_deg) - seen.grip_mm) / GAP_SIGMA_MM

    return [miss(name, seen) for name, servo in notes.servos.items() for seen in servo.readings]


def offsets_mm(rig: Rig, sightings: Sequence[Sighting]) -> Floats:
    """Return how far from each mark this rig would have had its hand: x, y, z and tilt."""
    if not sightings:
        return np.zeros((0, 4))
    poses, wanted = poses_of(rig, sightings), []
    for sighting in sightings:
        place = rig.pegs.at[sighting.mark.peg]
        (x_mm, y_mm), floor_mm = place.xy_mm, place.z_mm + rig.pegs.plinth_height_mm
        beyond = 1 + sighting.depth_mm / math.hypot(x_mm, y_mm)
        wanted.append((x_mm * beyond, y_mm * beyond, floor_mm + sighting.height_mm))
    tilt_mm = rig.arm.hand_mm * np.radians(rig.arm.slopes_deg(columns(poses).angles_deg)[-1])
    levelled = [sighting.mark.level for sighting in sightings]
    base, side_mm = np.radians(columns(poses).base_deg), rig.gripper.side_mm(columns(poses).grip_mm)
    aside = np.column_stack([-np.sin(base), np.cos(base), 0 * base]) * side_mm[:, None]
    return np.column_stack([forward(rig, poses)[:, -1] + aside - wanted, tilt_mm * levelled])


def poses_of(rig: Rig, sightings: Sequence[Sighting]) -> Floats:
    """Return the poses that this rig would have taken under each sighting's commands."""
    names = rig.arm.joint_names
    commands = [[s.commands.get(n, np.nan) for n in (*names, "gripper")] for s in sightings]
    known = [[*(s.known_deg.get(n, np.nan) for n in names), s.gap_mm] for s in sightings]
    arrivals = None
    if not rig.reports:
        sides = np.array([s.mark.side for s in sightings])
        directions = np.array([[s.directions.get(n, 0.0) for n in names] for s in sightings])
        arrivals = sides, directions
    return _settled(rig, np.array(commands), np.array(known), arrivals)


def pose_under(
    rig: Rig, commands: Mapping[str, float], base_side: float, directions: Floats
) -> Pose:
    """Return the pose in which this rig comes to rest under some commands."""
    row = np.array([[commands[name] for name in (*rig.arm.joint_names, "gripper")]], dtype=float)
    arrival = np.array([base_side]), directions
    return Pose(*_settled(rig, row, row * np.nan, arrival)[0].tolist())


def _settled(
    rig: Rig, commands: Floats, known: Floats, arrivals: tuple[Floats, Floats] | None
) -> Floats:
    """Undo `targets_deg`. The columns are the joints and the tool; a NaN command takes `known`.

    `arrivals` are the base's sides and the joints' directions. Without them the commands are
    encoders' readings, which have no sag, play or friction to undo.
    """
    arm, names = rig.arm, (*rig.arm.joint_names, "gripper")
    *asked_deg, tool_deg = (
        rig.servos[name].encoding.angle_deg(column)
        for name, column in zip(names, commands.T, strict=True)
    )
    grips_mm = np.where(np.isnan(tool_deg), known[:, -1], rig.gripper.grip_mm(tool_deg))
    in_targets = [list(rig.servos).index(name) for name in arm.joint_names]

    def poses_after(given_deg: Floats | float) -> Floats:
        driven = np.where(np.isnan(asked_deg), known[:, :-1].T, np.subtract(asked_deg, given_deg))
        return np.column_stack([*arm.pose_deg(list(driven)), grips_mm])

    poses = poses_after(0.0)
    if arrivals is None:
        return poses
    sides, directions = arrivals
    for _ in range(SAG_ROUNDS):  # Sag hardly changes with the angle, so a few rounds settle it.
        targets = targets_deg(rig, poses, sides, 0.0 * sides, directions)[:, in_targets]
        poses = poses_after((targets - arm.driven_deg(poses)).T)
    return poses
