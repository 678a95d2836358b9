"""Rigs for tests and benchmarks: the shipped ones, edited ones and random ones."""

import random
from functools import cache

import tomlkit

from hanoi_robot.errors import InputError
from hanoi_robot.rig import Pose, Rig, load_rig
from hanoi_robot.rig.calibration.earlier_rigs import before_friction
from hanoi_robot.rig.loading import parse_rig, read_rig_text, rig_path
from hanoi_robot.workshop.design.bare_arm import read_bare_arm
from hanoi_robot.workshop.design.designer import Designer
from hanoi_robot.workshop.guides.kinds import PuzzleKind

SHIPPED = ("braccio", "mearm", "eezybotarm")
shipped = cache(load_rig)
SMALL_HAND = (
    ("hand_width_mm = 77", "hand_width_mm = 50"),
    ("hand_height_mm = 49", "hand_height_mm = 30"),
    ("finger_mm = 40", "finger_mm = 0"),
)
"""Changes that give the Braccio a slim palm and jaws that slide."""


@cache
def frictionless(name):
    """A shipped rig for closed-form checks, whose servos neither stick nor are late."""
    return before_friction(shipped(name))


def edited_text(*changes, name="braccio"):
    """Return a shipped rig file with the first `old` of each (old, new) pair replaced."""
    text = read_rig_text(rig_path(name))
    for old, new in changes:
        assert old in text, old
        text = text.replace(old, new, 1)
    return text


def edited(*changes, name="braccio"):
    return parse_rig(edited_text(*changes, name=name), "rig.toml")


def pegless():
    return edited(("height_mm = 87", "height_mm = 0"), ("hole_mm = 20", "hole_mm = 0"))


def with_suction(name="eezybotarm"):
    """Return the text of a shipped arm with a cup in place of its claw. Its puzzle does not fit."""
    tables = tomlkit.parse(edited_text(name=name))
    tables["servos"].update(gripper={"kind": "switch"}, valve={"kind": "switch"})
    tables["gripper"] = {
        **{"kind": "suction", "diameter_mm": 12, "length_mm": 30, "give_mm": 8},
        **{"hold_n": 2, "take_s": 0.5, "release_s": 0.5},
    }
    for backend, table in tables["wiring"].items():
        table["channels" if backend == "pca9685" else "pins"]["valve"] = 7
    return tomlkit.dumps(tables)


@cache
def suction():
    """The EEZYbotARM with a cup, and three disks that suit it."""
    arm = read_bare_arm(with_suction(), "rig", keep_puzzle=False)
    _, (rig, *_) = Designer(keep_puzzle=False, effort=0, on_step=print).layouts(arm, 3)
    return rig.but(motion=rig.motion.but(pace=0.5))


@cache
def nesting(name="braccio", disks=5):
    """A shipped arm with nesting disks, as a design's search first lays them out."""
    arm = read_bare_arm(edited_text(name=name), "rig", keep_puzzle=False)
    designer = Designer(keep_puzzle=False, effort=0, on_step=print, puzzle=PuzzleKind.NESTING)
    _, (rig, *_) = designer.layouts(arm, disks)
    return rig


def four_pegs():
    """Eight thin disks on four pegs."""
    last = "C = { radius_mm = 360, angle_deg = 16 }"
    return edited(
        (last, last + "\nD = { radius_mm = 360, angle_deg = 32 }"),
        ("[32, 38, 44, 50, 56]", "[28, 32, 36, 40, 44, 48, 52, 56]"),
        ("thickness_mm = 14", "thickness_mm = 9"),
        ("grip_height_mm = 13", "grip_height_mm = 10.5"),
    )


def random_rig(seed):
    """A shipped arm with other limits, its pegs elsewhere, and other motion settings."""
    chance = random.Random(seed)
    while True:
        tables = tomlkit.parse(edited_text(name=chance.choice(SHIPPED))).unwrap()
        for joint in tables["joints"].values():
            joint["speed_deg_s"] = chance.uniform(30, 300)
            joint["accel_deg_s2"] = chance.uniform(150, 3000)
        for link in ("upper_arm_mm", "forearm_mm", "hand_mm"):
            tables["arm"][link] *= chance.uniform(0.95, 1.1)
        for place in tables["pegs"]["at"].values():
            place["radius_mm"] *= chance.uniform(0.97, 1.07)
            place["angle_deg"] += chance.uniform(-1, 2)
        tables["pegs"]["height_mm"] *= chance.choice((0, 1, 1, 1.2))
        tables["gripper"]["speed_mm_s"] = chance.uniform(30, 400)
        tables["motion"]["lift_clearance_mm"] = chance.uniform(3, 25)
        if chance.random() < 0.5:
            tables["motion"].pop("let_go_below_tip_mm", None)
        try:
            return parse_rig(tomlkit.dumps(tables), "random")
        except InputError:
            continue


def changed(rig: Rig, pose: Pose, **values: float) -> Pose:
    """Return a pose with some values replaced, named like `elbow_deg` or `grip_mm`."""
    names = [*(f"{joint}_deg" for joint in rig.arm.pose_joints), "grip_mm"]
    return Pose(*(dict(zip(names, pose, strict=True)) | values).values())
