"""Reads labelled pictures, and counts those read wrongly and those not read.

    python -m benchmarks.pictures [--rig NAME] [--setups N] [--first-seed N]    simulated ones
    python -m benchmarks.pictures FOLDER ...                                    anybody's

A folder has `rig.toml`, `teach.json` and `labels.tsv`, with the columns `file`, `arrangement`
(empty if there is no legal one), `view` (`clear` if nothing is hidden) and perhaps `condition`.
"""

import argparse
import csv
import itertools
import math
import time
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from hanoi_robot.control.scene import believed_world
from hanoi_robot.drivers.cameras.pictures import read_picture
from hanoi_robot.errors import InputError
from hanoi_robot.planner import Arrangement
from hanoi_robot.rig import load_rig
from hanoi_robot.rig.kinematics import pose_at, rest_pose
from hanoi_robot.rig.pose import Spot
from hanoi_robot.rig.shapes import UP
from hanoi_robot.rig.solids import stations
from hanoi_robot.rig.viewpoint import Viewpoint, advised_viewpoint, puzzle_centre_mm
from hanoi_robot.simulator.painter import Painter, PictureConditions
from hanoi_robot.simulator.world import DiskPlace
from hanoi_robot.vision.guides import guide_vision
from hanoi_robot.vision.picture_folder import read_folder
from hanoi_robot.vision.reader import PictureReader
from hanoi_robot.vision.teaching import LabelledPicture, teach, teaching_arrangements
from hanoi_robot.vision.viewpoint_fit import PegMarks, marked_mm

FIRST_SEED = 9000
CONDITIONS = (
    "setup light",
    "white balance, exposure",
    "blur, noise, JPEG 30",
    "lamp moved",
    "glare",
    "arm in view",
    "hand",
    "disk dropped",
    "disk hung",
    "disks misordered",
    "bumped 1 degree",
    "bumped 3 degrees",
)
DECEPTIONS = ("paint swapped", "mirrored", "upside down", "disk perched")
"""Pictures that look legal by their colours alone. Only a nesting disk can be perched."""
TABLES = ((150, 150, 155), (190, 150, 105), (55, 55, 60), (235, 235, 230))
PLINTHS = ((225, 205, 170), (235, 235, 235), (130, 130, 135))
ARMS = ((240, 125, 35), (240, 240, 240), (35, 35, 40))


class Case(NamedTuple):
    name: str
    condition: str
    picture: np.ndarray
    truth: Arrangement | None
    clear: bool


def advised_distance_mm(rig):
    return round(math.dist(advised_viewpoint(rig).position_mm, puzzle_centre_mm(rig)))


def pitch_mm(rig):
    first, second, *_ = rig.pegs.at.values()
    return math.dist(first.xy_mm, second.xy_mm)


class Setup:
    """A seeded table, lamp and camera. Every fifth looks from above."""

    def __init__(self, seed, rig=None, **conditions):
        self.seed = seed
        self.rig = rig or load_rig("braccio")
        self.random = np.random.default_rng(seed)
        uniform = self.random.uniform

        def pick(among):
            return among[self.random.integers(len(among))]

        up_deg = uniform(75, 90) if seed % 5 == 4 else uniform(12, 32)
        # The lengths here are for the Braccio's puzzle, and shrink with a smaller one.
        self.scale = advised_distance_mm(self.rig) / advised_distance_mm(load_rig("braccio"))
        self.pitch_scale = pitch_mm(self.rig) / pitch_mm(load_rig("braccio"))
        self.viewpoint = Viewpoint.facing(
            puzzle_centre_mm(self.rig),
            self.scale * uniform(450, 520),
            up_deg,
            uniform(-15, 15),
            uniform(55, 70),
        )
        room = {"table": pick(TABLES), "plinth": pick(PLINTHS), "arm": pick(ARMS)} | conditions
        self.conditions = PictureConditions(**room).relit(self.random)

    def taught(self):
        """Return a reader that is taught with clicks that are a pixel off."""
        painter = Painter(self.rig, self.viewpoint, self.conditions, self.seed)
        marks = {}
        for peg, points_mm in marked_mm(self.rig).items():
            clicks = self.viewpoint.project(points_mm) + self.random.normal(0, 1, (2, 2))
            marks[peg] = PegMarks(*map(tuple, guide_vision(self.rig).base_and_tip(clicks.tolist())))
        shown = [
            LabelledPicture(arrangement, painter.paint(self.world(arrangement)), test)
            for arrangement, test in teaching_arrangements(self.rig).items()
        ]
        return teach(self.rig, marks, shown)

    def world(self, arrangement):
        """Return the arm at rest, and each disk anywhere that its hole lets it lie."""
        world = believed_world(self.rig, arrangement, rest_pose(self.rig), None)
        offs = self.rig.guide.play_mm * np.sqrt(self.random.random(len(world.disks)))
        turns = offs * np.exp(2j * np.pi * self.random.random(len(offs)))
        disks = (
            DiskPlace(x + off.real, y + off.imag, z)
            for (x, y, z), off in zip(world.disks, turns, strict=True)
        )
        return replace(world, disks=tuple(disks))

    def case(self, condition, name="", change=None):
        """Return a picture of a random arrangement in one of `CONDITIONS`."""
        rig = self.rig
        random = self.random
        uniform = self.random.uniform
        while True:
            places = random.choice(rig.pegs.names, rig.disks.count).tolist()
            truth = Arrangement(rig.pegs.names, tuple(places))
            stack = max(truth.to_dict().values(), key=len)
            if len(stack) > 1:
                break
        world = self.world(truth)
        light = self.conditions
        viewpoint = self.viewpoint
        disks = list(world.disks)
        peg = stations(rig)[truth.peg_of(stack[-1])]
        match condition:
            case "white balance, exposure":
                light = replace(light, gains=tuple(uniform(0.5, 1.15) * uniform(0.85, 1.15, 3)))
            case "blur, noise, JPEG 30":
                light = replace(light, blur_px=uniform(1, 1.8), noise=uniform(4, 8))
            case "lamp moved":
                light = light.relit(random)
            case "glare":
                light = replace(light, lamp=tuple(viewpoint.axes[2] * (1, 1, -1) + 0.2), gloss=0.4)
            case "arm in view":
                spot = Spot(uniform(-20, 20), rig.rest.radius_mm, self.scale * uniform(130, 160))
                if random.random() < 0.5:  # Down at a disk, with the tool open.
                    height_mm = disks[stack[-1] - 1].z_mm + rig.grip_height_mm
                    spot = Spot.at(peg.x_mm, peg.y_mm, height_mm)
                world = replace(world, pose=pose_at(rig, spot, rig.gripper.opening_mm))
            case "hand":
                y_mm = self.scale * uniform(-150, 150)
                z_mm = self.scale * uniform(50, 130)
                world = replace(world, visitor_mm=(peg.x_mm + 75, y_mm, z_mm))
            case "disk dropped" if not rig.pegs.height_mm:  # Before the plinths, or behind them.
                clear_mm = (rig.pegs.plinth_width_mm + rig.disks.diameter_mm(stack[-1])) / 2
                out_mm = random.choice((-1, 1)) * (clear_mm + uniform(5, 30))
                disks[stack[-1] - 1] = DiskPlace(peg.x_mm + out_mm, peg.y_mm + uniform(-25, 25), 0)
            case "disk hung" if nest := rig.disks.nest:  # Its rim has landed on the cone's top.
                off = nest.capture_mm * uniform(1, 2) * np.exp(2j * np.pi * uniform())
                x_mm, y_mm, z_mm = disks[stack[-1] - 1]
                disks[stack[-1] - 1] = DiskPlace(
                    x_mm + off.real, y_mm + off.imag, z_mm + nest.height_mm
                )
            case "disk dropped":
                aside_mm = random.choice((-1, 1)) * uniform(45, 55) * self.pitch_scale
                disks[stack[-1] - 1] = DiskPlace(
                    peg.x_mm + uniform(-30, 60), peg.y_mm + aside_mm, peg.floor_mm
                )
            case "disk hung":
                disks[stack[-1] - 1] = disks[stack[-1] - 1]._replace(
                    z_mm=peg.tip_mm - uniform(0, 10)
                )
            case "disks misordered":
                one, other = (stack[at] - 1 for at in random.choice(len(stack), 2, replace=False))
                disks[one], disks[other] = disks[other], disks[one]
            case "bumped 1 degree" | "bumped 3 degrees":
                turn = random.normal(size=3)
                turn *= int(condition.split()[1]) / np.linalg.norm(turn)
                angles = np.add([viewpoint.bearing_deg, viewpoint.down_deg, 0], turn)
                viewpoint = Viewpoint(
                    viewpoint.position_mm, *angles, viewpoint.focal_px, viewpoint.size_px
                )
        legal = tuple(disks) == world.disks
        shown = replace(world, disks=tuple(disks))
        if change:
            shown, light = change(shown, light)
            legal = False  # The arrangement that its colours spell is not the one that is there.
        picture = Painter(rig, viewpoint, light, self.seed).paint(shown)
        clear = legal and self._unhidden(world, viewpoint)
        quality = 30 if "JPEG" in condition else 90
        stored = cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, quality])[1]
        picture = cv2.imdecode(stored, cv2.IMREAD_COLOR)
        return Case(f"{self.seed} {name}", condition, picture, truth if legal else None, clear)

    def deception(self, condition, name=""):
        """Return one of `DECEPTIONS`, in some ordinary condition. None of them need be read."""
        ordinary = str(self.random.choice(CONDITIONS[:6]))
        change = {"paint swapped": self._swap_paint, "disk perched": self._perch}.get(condition)
        case = self.case(ordinary, f"{name} ({ordinary})", change)
        if condition == "mirrored":
            case = case._replace(picture=cv2.flip(case.picture, 1))
        if condition == "upside down":
            case = case._replace(picture=cv2.flip(case.picture, int(self.random.choice((0, -1)))))
        return case._replace(condition=condition, clear=False)

    def _swap_paint(self, world, light):
        """Give two neighbouring sizes each other's place and paint, so the colours look legal."""
        one = self.random.integers(len(world.disks) - 1)
        disks = list(world.disks)
        paints = list(light.disks)
        for each in (disks, paints):
            each.insert(one, each.pop(one + 1))
        return replace(world, disks=tuple(disks)), replace(light, disks=tuple(paints))

    def _perch(self, world, light):
        """Lay a top disk as physics does when it comes down off centre: one edge on the cone."""
        disk = self.random.choice([stack[-1] for stack in world.stacks.values() if stack])
        off_mm = self.random.uniform(4, 14)
        rise_mm = self.random.uniform(1.4, 2.3)
        tilt = math.radians(4.5 + 0.5 * off_mm)
        bearing = self.random.uniform(0, 2 * math.pi)
        way = np.array([math.cos(bearing), math.sin(bearing), 0])
        disks = list(world.disks)
        disks[disk - 1] = DiskPlace(*(disks[disk - 1] + off_mm * way + rise_mm * UP))
        axes = [UP] * len(disks)
        axes[disk - 1] = math.sin(tilt) * way + math.cos(tilt) * UP
        return replace(world, disks=tuple(disks), disk_axes=tuple(axes)), light

    def _unhidden(self, world, viewpoint):
        """Say whether the arm and a hand leave three quarters of what shows of every disk."""
        bare = replace(world, pose=rest_pose(self.rig), visitor_mm=None)
        if bare == world:
            return True
        codes = tuple((0, 0, 40 * disk) for disk in range(1, len(world.disks) + 1))
        black = (0, 0, 0)
        flat = PictureConditions(
            (0, 0, 1), 1.0, 0.0, (1, 1, 1), 0.01, 0.0, black, black, black, codes
        )
        painter = Painter(self.rig, viewpoint, flat, 0)
        shown = []
        for picture in map(painter.paint, (world, bare)):
            blue = picture[..., 0][picture[..., 2] == 0]
            shown.append(np.bincount(blue, minlength=256)[[code[2] for code in codes]])
        return bool(np.all(shown[0] >= 0.75 * shown[1]))


def simulated(seed, rounds=3, rig=None):
    """Return a seeded setup's reader, and its cases: every condition and deception each round."""
    setup = Setup(seed, rig)
    cases = (setup.case(each, str(turn)) for turn in range(rounds) for each in CONDITIONS)
    possible = [each for each in DECEPTIONS if setup.rig.disks.nest or each != "disk perched"]
    deceptions = (setup.deception(each, str(turn)) for turn in range(rounds) for each in possible)
    return setup.taught(), itertools.chain(cases, deceptions)


def from_folder(folder):
    """Return the reader that a folder teaches, and its labelled pictures that were not taught."""
    rig = load_rig(folder / "rig.toml")
    marks, samples = read_folder(folder, rig)
    with (folder / "labels.tsv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    cases = (
        Case(
            str(folder / row["file"]),
            row.get("condition") or row["view"],
            read_picture(folder / row["file"]),
            Arrangement.parse(row["arrangement"], None, rig.pegs.names)
            if row["arrangement"]
            else None,
            row["view"] == "clear",
        )
        for row in rows
    )
    unseen = (c for c in cases if not any(np.array_equal(c.picture, s.picture) for s in samples))
    return teach(rig, marks, samples), unseen


def judge(taught, cases):
    """Yield each case, what a reader that has seen no other makes of it, and the seconds taken."""
    reader = PictureReader(taught.view, taught.paints, taught.background, taught.thumbnail)
    for case in cases:
        reader.bump = None
        began_s = time.process_time()
        seen = reader.read(case.picture, len(taught.paints)).observation
        yield case._replace(picture=None), seen, time.process_time() - began_s


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folders", nargs="*", type=Path)
    parser.add_argument("--rig", type=load_rig, default="braccio")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--setups", type=int, default=51)
    parser.add_argument("--first-seed", type=int, default=FIRST_SEED)
    options = parser.parse_args()
    cv2.setNumThreads(1)
    seeds = range(options.first_seed, options.first_seed + options.setups)
    rows = defaultdict(lambda: np.zeros(4, int))
    times_s = []
    for source in options.folders or seeds:
        try:
            taught, cases = (
                from_folder(source)
                if options.folders
                else simulated(source, options.rounds, options.rig)
            )
        except InputError as refusal:
            print(f"{source} was not learnt: {refusal}")
            continue
        for case, seen, took_s in judge(taught, cases):
            wrong = seen.arrangement not in (None, case.truth)
            counts = 1, wrong, case.clear, case.clear and seen.arrangement == case.truth
            rows[case.condition] += counts
            times_s.append(took_s)
            if wrong or counts[2] > counts[3]:
                print(f"{'WRONG' if wrong else 'unread'} {case.name}, {case.condition}: {seen}")
    print("| Condition | Pictures | Read wrongly | Legal and unhidden | Of those, read |")
    print("|---" * 5 + "|")
    for condition, counts in [*rows.items(), ("all", sum(rows.values()))]:
        print(f"| {condition} | {' | '.join(map(str, counts))} |")
    median, slow = np.percentile(times_s, [50, 99]) * 1000
    print(f"A reading takes {median:.1f} ms of one core, and 99 % take under {slow:.1f} ms.")


if __name__ == "__main__":
    main()
