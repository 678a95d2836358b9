"""Labelled pictures of the reference rig from POV-Ray, for judging the camera reader.

They share no code with the simulated camera. Tune nothing on them. Needs `povray` and OpenCV.
"""

import argparse
import json
import shutil
from collections import Counter
from pathlib import Path

import cv2
import numpy as np

from benchmarks import povray
from benchmarks.povray import disk, frame, limb, solid, towards, vector
from hanoi_robot.rig import kinematics, load_rig, solids
from hanoi_robot.rig.loading import rig_path

RIG = load_rig("braccio")
PEGS = solids.stations(RIG)
THICK = RIG.disks.thickness_mm
REST = kinematics.rest_pose(RIG)
CENTRE = np.array([319.5, 239.5])
MIDDLE = np.array([PEGS["B"].x_mm, 0, 55])
TAUGHT = ["A:5,4,3,2,1", "A:5,4,3 B:2 C:1", "A:5 B:3,2,1 C:4", "C:5,4,3,2,1"]
CONDITIONS = Counter({
    "setup light": 4, "white balance and exposure": 5, "blur, noise, JPEG 30": 5, "lamp moved": 5,
    "glare": 4, "arm in view": 5, "hand": 4, "disk dropped": 2, "disk hung": 2,
    "disks misordered": 2, "disk in the air": 2, "bumped 1 degree": 2, "bumped 3 degrees": 2,
})  # fmt: skip
SETUPS = [  # The name, then the table, the plinths and pegs, and the arm.
    ("front-oak", "oak", "white", "orange"), ("front-grey", "grey", "wood", "white"),
    ("front-dark", "dark", "grey", "orange"), ("front-white", "white", "wood", "black"),
    ("above", "oak", "grey", "white"),
]  # fmt: skip


def arm(pose):
    grip_centre = kinematics.forward(RIG, pose)[-1]
    axes = povray.hand_frame(RIG, pose)
    boxes = (solids.palm_box(RIG), *RIG.gripper.solids(pose.grip_mm))
    return povray.links(RIG, pose) + [povray.hand_part(box, grip_centre, axes) for box in boxes]


def hand(rng):
    """Return a hand and forearm that reach in from the visitor's side, over or in front."""
    x, z = (rng.uniform(10, 60), rng.uniform(95, 125)) if rng.random() < 0.5 else (125, 20)
    palm = MIDDLE + np.array([x, rng.uniform(-110, 110), z])
    axes = frame(180 + rng.choice([-1, 1]) * rng.uniform(65, 90), -rng.uniform(0, 15))
    axes = axes @ cv2.Rodrigues(axes[0] * rng.uniform(-0.9, 0.9))[0]
    parts = [solid("ball", palm, (115, 88, 34), axes, "Skin")]
    parts += limb(palm - 62 * axes[0], palm - 330 * axes[0], 54, "Skin")
    for root, tip in [(-28, (100, -42)), (-9, (118, -14)), (9, (124, 13)), (27, (115, 38))]:
        ends = np.array([(30, root, 0), (*tip, -rng.uniform(0, 18))]) @ axes
        parts += limb(*(palm + ends), 18, "Skin")
    return parts + limb(*(palm + np.array([(-20, 28, 0), (35, 72, -10)]) @ axes), 21, "Skin")


def reach(rng, stacks, held=None):
    """Return a pose within the joints' limits, at or between the pegs, that touches nothing."""
    low, high = solids.working_heights_mm(RIG)
    while True:
        at = RIG.pegs.at[rng.choice(list(PEGS))].angle_deg
        angle, floor = (rng.uniform(-16, 16), high) if held else (at, low)
        if not held and rng.random() < 0.4:
            angle = rng.choice([-8, 8])
            floor = low + THICK * max(map(len, stacks.values()))
        grip = RIG.grasp(held).holding_mm if held else RIG.gripper.opening_mm
        pose = kinematics.pose_at(RIG, (angle, MIDDLE[0], rng.uniform(floor, high + 10)), grip)
        if kinematics.joint_margins_deg(RIG, pose).min() >= 0:
            return pose


def stage(rng, condition, taught):
    """Return the disks, whatever may hide them, the arrangement, and the fault if there is one."""
    homes = rng.choice(list(PEGS), 5)
    pose = REST
    disks = []
    fault = ""
    if taught:
        homes = [part[0] for d in "12345" for part in taught.split() if d in part]
    stacks = {peg: [d for d in range(5, 0, -1) if homes[d - 1] == peg] for peg in PEGS}
    text = " ".join(f"{peg}:{','.join(map(str, s))}" for peg, s in stacks.items() if s)
    if condition == "arm in view":
        pose = reach(rng, stacks)
    elif condition == "disks misordered":
        stack = max(stacks.values(), key=len)
        fault = "disks misordered"
        stack.insert(rng.integers(len(stack) - 1), stack.pop())
    elif condition.startswith("disk "):
        loose = stacks[rng.choice(homes)].pop()
        peg = PEGS[rng.choice(list(PEGS))]
        fault = "disk off its peg"
        axes = frame(0)
        place = np.array([rng.uniform(432, 455), rng.uniform(-120, 120), 0])
        if condition == "disk hung":
            place = np.array([peg.x_mm, peg.y_mm, peg.tip_mm - THICK - 2])
            axes = frame(rng.uniform(0, 360), rng.uniform(25, 36))
        elif condition == "disk in the air":
            pose = reach(rng, stacks, loose)
            fault = condition
            place = kinematics.held_disk_mm(RIG, pose, loose)
        disks.append(disk(RIG, loose, place, axes))
    for name, peg in PEGS.items():
        for level, number in enumerate(stacks[name]):
            place = towards(rng.uniform(0, 360)) * rng.uniform(0, RIG.guide.play_mm)
            place += (peg.x_mm, peg.y_mm, peg.floor_mm + level * THICK)
            disks.append(disk(RIG, number, place, frame(0)))
    return disks, arm(pose) + (hand(rng) if condition == "hand" else []), text, fault


def crossing(start, rays, radius=1.0):
    """Return where rays enter and leave a ball in the given coordinates. A miss is NaN."""
    a = (rays**2).sum(1)
    b = rays @ start
    root = np.sqrt(b**2 - a * (start @ start - radius**2))
    return (-b - root) / a, (-b + root) / a


@np.errstate(all="ignore")
def depth(part, eye, rays):
    """Return how far each ray goes before it meets a solid, or infinity."""
    inverse = np.linalg.inv(part.axes)
    start = (eye - part.centre) @ inverse
    rays = rays @ inverse
    groups = {"box": [[0], [1], [2]], "ball": [[0, 1, 2]]}.get(part.shape, [[0, 1], [2]])
    spans = np.array([crossing(start[group], rays[:, group]) for group in groups])
    near = spans[:, 0].max(0)
    far = spans[:, 1].min(0)
    if part.shape == "disk":
        radius = RIG.disks.hole_mm / 2 / np.linalg.norm(part.axes[0])
        hole = crossing(start[:2], rays[:, :2], radius)
        near = np.where((hole[0] < near) & (near < hole[1]), hole[1], near)
    return np.where((near > 0) & (near < far), near, np.inf)


def hidden(disks, others, eye):
    """Say whether the arm or the hand covers a quarter of what would show of any disk."""
    grid = np.mgrid[-30:30:60j, -30:30:60j].reshape(2, -1).T
    for index, part in enumerate(disks):
        ahead = part.centre - eye
        rays = ahead + grid @ np.linalg.svd(ahead[None])[2][1:]
        depths = np.array([depth(each, eye, rays) for each in disks])
        shown = np.isfinite(depths[index]) & (depths.argmin(0) == index)
        cover = np.min([depth(each, eye, rays[shown]) for each in others], axis=0)
        if (cover < depths[index, shown]).sum() >= shown.sum() / 4:
            return True
    return False


def furnish(rng, table, stand, shell, plain):
    """Return the part of the scene that a set-up's pictures share."""
    skin = [(228, 178, 150), (198, 140, 105), (135, 88, 62)][rng.integers(3)]
    text = povray.HEADER + f"background{{rgb {rng.uniform(0.04, 0.25)}}}\n"
    text += povray.rig_textures(rng, table, stand, shell)
    text += povray.texture(rng, "Skin", skin, 0.08, 0.1)
    text += povray.disk_textures(rng, ["wood"] * 5, 0.1) if plain else povray.disk_textures(rng)
    text += "box{<-220,-750,-30>,<750,750,0> texture{Table}}\n"
    return text + povray.plinths_and_pegs(RIG)


def develop(rng, path, light, condition):
    """Write a picture of linear light as a webcam would."""
    blur = 0.5
    noise = 1.5
    quality = 88
    if condition == "white balance and exposure":
        warmth, tint, stops = rng.uniform(-1, 1, 3) * (0.35, 0.12, 0.9)
        light = light * np.float32(2 ** (stops + np.array([-warmth, tint, warmth])))
    elif condition == "glare":
        light = light + 0.25 * cv2.blur(cv2.blur(np.maximum(light - 0.6, 0), (61, 61)), (61, 61))
    elif condition == "blur, noise, JPEG 30":
        blur = rng.uniform(1, 2)
        noise = rng.uniform(5, 10)
        quality = 30
    light = np.clip(cv2.GaussianBlur(light, (0, 0), blur), 0, 1)
    picture = 255 * np.where(light < 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)
    picture += noise * rng.standard_normal(picture.shape, np.float32)
    picture = picture.round().clip(0, 255).astype(np.uint8)
    cv2.imwrite(str(path), picture, [cv2.IMWRITE_JPEG_QUALITY, quality])


def set_up(rng, folder, looks, conditions):
    """Write one set-up's folder, and return the rows of its labels."""
    side = rng.uniform(-15, 15)
    up = rng.uniform(*(75, 90) if folder.name == "above" else (12, 32))
    eye = MIDDLE + rng.uniform(450, 520) * towards(side, up)
    aim = frame(180 + side + rng.uniform(-2, 2), rng.uniform(-2, 2) - up)
    focal = 320 / np.tan(np.radians(rng.uniform(55, 70) / 2))
    barrel = rng.uniform(0.02, 0.05)
    lamp = rng.uniform(-75, 75), rng.uniform(35, 70)
    tint = 1 + rng.uniform(-0.05, 0.14) * np.array([1, 0, -1.4])
    shots = [(f"teach_{n}.jpg", "setup light", text) for n, text in enumerate(TAUGHT)]
    shots += [(f"test_{n:02}.jpg", condition, "") for n, condition in enumerate(conditions)]
    shared = furnish(rng, *looks, folder.name == "plain-wood")
    scenes = []
    rows = []
    for file, condition, taught in shots:
        disks, others, text, fault = stage(rng, condition, taught)
        axes = aim
        source = towards(*lamp)
        power = 0.33
        if condition == "lamp moved":
            swing = rng.choice([-1, 1]) * rng.uniform(40, 130)
            source = towards(lamp[0] + swing, rng.uniform(25, 70))
        elif condition == "glare":  # Where the table mirrors the lamp into the lens.
            source = towards(180 + side + rng.uniform(-12, 12), up + rng.uniform(4, 12))
            power = 0.7
        elif condition.startswith("bumped"):
            turn = rng.standard_normal(3)
            turn *= np.radians(int(condition.split()[1])) / np.linalg.norm(turn)
            axes = aim @ cv2.Rodrigues(turn)[0]
        scene = povray.pinhole(eye, axes, focal)
        scene += povray.lamp(MIDDLE + 900 * source, power * tint)
        scene += f"light_source{{{vector(MIDDLE + 2000 * towards(side + 25, 35))} rgb .13}}\n"
        scenes.append(scene + povray.written(RIG, disks + others))
        view = fault or ("hidden" if hidden(disks, others, eye) else "clear")
        rows.append((file, "" if fault else text, view, condition))

    def undistorted(offsets):
        return offsets * (1 + barrel * (offsets**2).sum(-1, keepdims=True) / 400**2) / (1 + barrel)

    def click(peg, height_mm):
        ahead, left, high = aim @ (np.array([peg.x_mm, peg.y_mm, height_mm]) - eye)
        pixel = ideal = -focal * np.array([left, high]) / ahead
        for _ in range(20):
            pixel = pixel + ideal - undistorted(pixel)
        return [round(value) for value in pixel + CENTRE + rng.standard_normal(2)]

    folder.mkdir(parents=True, exist_ok=True)
    lens = np.float32(undistorted(np.mgrid[:640, :480].T - CENTRE) + CENTRE)
    metered = None
    for (file, _, _, condition), light in zip(rows, povray.render(shared, scenes), strict=True):
        metered = metered or light.mean()  # The exposure follows the scene half way.
        gain = np.clip(0.2 / metered, 1.8, 2.8) * np.sqrt(metered / light.mean())
        light = cv2.remap(light, lens, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        develop(rng, folder / file, light * np.float32(gain), condition)
    pegs = {n: {"base": click(p, p.floor_mm), "tip": click(p, p.tip_mm)} for n, p in PEGS.items()}
    teach = {"pegs": pegs, "pictures": {file: text for file, _, text in shots if text}}
    (folder / "teach.json").write_text(json.dumps(teach, indent=2) + "\n")
    table = [("file", "arrangement", "view", "condition"), *rows[len(TAUGHT) :]]
    (folder / "labels.tsv").write_text("".join("\t".join(row) + "\n" for row in table))
    shutil.copyfile(rig_path("braccio"), folder / "rig.toml")
    return table[1:]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--setups", type=int, default=5, choices=range(6), help="painted ones")
    args = parser.parse_args()
    counts = Counter()
    if not shutil.which("povray"):
        parser.error("povray is not installed")
    cv2.setNumThreads(1)
    jobs = [(setup, list(CONDITIONS.elements())) for setup in SETUPS[: args.setups]]
    jobs.append((("plain-wood", "grey", "wood", "orange"), ["plain wood"] * 6))
    for (name, *looks), conditions in jobs:
        rng = np.random.default_rng([args.seed, *name.encode()])
        rows = set_up(rng, args.folder / name, looks, conditions)
        counts.update((condition, view) for _, _, view, condition in rows)
    for (condition, view), count in counts.items():
        print(f"{condition:28}{view:18}{count:3}")


if __name__ == "__main__":
    main()
