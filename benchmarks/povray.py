"""Writes a rig's parts in POV-Ray's scene language, and renders them. It is no benchmark itself.

It shares no drawing code with the simulated camera. Lengths are in mm, in the rig's frame.
"""

import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from hanoi_robot.rig import kinematics, solids

Z = np.array([0.0, 0.0, 1.0])
PAINTS = [(240, 205, 30), (30, 90, 215), (225, 45, 130), (30, 165, 75), (120, 55, 190)]
COLOURS = {
    "wood": (205, 168, 118), "oak": (160, 112, 68), "grey": (135, 136, 140), "dark": (48, 45, 45),
    "white": (232, 231, 226), "orange": (240, 110, 25), "black": (28, 28, 30),
}  # fmt: skip
SHAPES = {"box": "box{-1,1", "rod": "cylinder{-z,z,1", "ball": "sphere{0,1"}
HEADER = "#version 3.7; global_settings{assumed_gamma 1}\n"
_LEVELS = np.linspace(0, 1, 65536, dtype=np.float32)
_LINEAR = np.where(_LEVELS < 0.04045, _LEVELS / 12.92, ((_LEVELS + 0.055) / 1.055) ** 2.4)
"""The light that each 16-bit sRGB level stands for."""


class Solid(NamedTuple):
    shape: str
    """One of `SHAPES`, or "disk"."""
    centre: np.ndarray
    axes: np.ndarray
    """Each row is a half axis."""
    texture: str


def vector(values):
    return "<" + ",".join(f"{value:.5f}" for value in np.ravel(values)) + ">"


def towards(azimuth_deg, elevation_deg=0.0):
    """Return the unit vector in this direction."""
    a, e = np.radians([azimuth_deg, elevation_deg])
    return np.array([np.cos(a) * np.cos(e), np.sin(a) * np.cos(e), np.sin(e)])


def frame(azimuth_deg, elevation_deg=0.0):
    """Return the rows forward, left and up."""
    ahead = towards(azimuth_deg, elevation_deg)
    left = towards(azimuth_deg + 90)
    return np.array([ahead, left, np.cross(ahead, left)])


def solid(shape, centre, size, axes, texture):
    """Return a solid of this full size along each of three unit axes."""
    return Solid(shape, np.array(centre, float), axes * np.reshape(size, (3, 1)) / 2, texture)


def limb(start, end, width, texture, shape="rod"):
    """Return a bar between two points, with a ball at each end."""
    x, y, z = span = end - start
    axes = frame(*np.degrees([np.arctan2(y, x), np.arctan2(z, np.hypot(x, y))]))[[1, 2, 0]]
    bar = solid(shape, (start + end) / 2, (width, width, np.linalg.norm(span)), axes, texture)
    return [bar, *(solid("ball", at, [width] * 3, axes, texture) for at in (start, end))]


def hand_frame(rig, pose):
    """Return the hand's rows forward, left and up."""
    return frame(pose.base_deg, rig.arm.tilt_deg(pose))


def links(rig, pose):
    """Return a Braccio from its base plate to its wrist."""
    joints = kinematics.forward(rig, pose)
    plate = rig.arm.base_plate_mm
    width = rig.arm.link_width_mm
    parts = [solid("rod", 5 * Z, (plate, plate, 10), frame(0), "Arm")]
    parts.append(solid("rod", joints[0] / 2, (85, 85, joints[0][2]), frame(0), "Arm"))
    for start, end in (joints[:2], joints[1:3]):
        parts += limb(start, end, width, "Arm", "box")
        parts.append(solid("box", end, (36, width + 10, 20), hand_frame(rig, pose), "Servo"))
    return parts


def hand_part(box, origin, axes):
    """Return the palm or a jaw, with its `HandBox` measured from `origin`."""
    centre = origin + axes[0] * (box.back_mm + box.front_mm) / 2 + axes[1] * box.side_mm
    size = (box.front_mm - box.back_mm, box.width_mm, box.height_mm)
    return solid("box", centre, size, axes, "Arm")


def disk(rig, number, underside, axes):
    thickness = rig.disks.thickness_mm
    size = (*[rig.disks.diameter_mm(number)] * 2, thickness)
    return solid("disk", underside + thickness / 2 * Z, size, axes, f"Disk{number}")


def written(rig, parts):
    """Return some solids as scene text."""
    return "".join(_written(rig, part) for part in parts)


def _written(rig, part):
    body = SHAPES.get(part.shape)
    axes = part.axes
    if part.shape == "disk":  # At its true size, with the edges rounded by 1 mm.
        r = np.linalg.norm(axes[0]) - 1
        h = rig.disks.thickness_mm / 2 - 1
        rims = "".join(f"torus{{{r},1 rotate 90*x translate {s}*z}}" for s in (-h, h))
        body = f"difference{{union{{cylinder{{-{h + 1}*z,{h + 1}*z,{r}}}{rims}"
        body += f"cylinder{{-{h}*z,{h}*z,{r + 1}}}}}cylinder{{-99*z,99*z,{rig.disks.hole_mm / 2}}}"
        axes = axes / np.linalg.norm(axes, axis=1, keepdims=True)
    return f"{body} matrix{vector([*axes, part.centre])} texture{{{part.texture}}}}}\n"


def texture(rng, name, colour, gloss, roughness):
    """Return the text that declares a texture, a shade off an RGB colour or one of `COLOURS`."""
    rgb = np.clip(COLOURS.get(colour, colour) + rng.uniform(-7, 7, 3), 0, 255) / 255
    pigment = f"srgb{vector(rgb)}"
    if colour in ("wood", "oak"):
        pigment = f"wood turbulence .12 octaves 2 color_map{{[.3 {pigment}][1 srgb"
        pigment += f"{vector(rgb**1.3 * 0.88)}]}} scale<17,17,220> rotate<87,0,6>"
    finish = f"ambient .08 diffuse .9 specular {gloss} roughness {roughness}"
    return f"#declare {name}=texture{{pigment{{{pigment}}} finish{{{finish}}}}}\n"


def rig_textures(rng, table, stand, shell):
    """Return the text that colours the table, the plinths and pegs, and the arm."""
    return (
        texture(rng, "Table", table, 0.3, 0.03)
        + texture(rng, "Stand", stand, 0.2, 0.03)
        + texture(rng, "Arm", shell, 0.4, 0.015)
        + texture(rng, "Servo", "black", 0.3, 0.02)
    )


def disk_textures(rng, paints=PAINTS, gloss=0.5):
    """Return the text that colours the disks, from the smallest."""
    numbered = enumerate(paints, 1)
    return "".join(texture(rng, f"Disk{n}", paint, gloss, 0.012) for n, paint in numbered)


def plinths_and_pegs(rig):
    """Return the puzzle without its disks, as scene text."""
    text = ""
    for block, peg in zip(solids.plinths(rig), solids.stations(rig).values(), strict=True):
        at = np.array([peg.x_mm, peg.y_mm, 0])
        size = (block.length_mm, block.width_mm, block.top_mm)
        axes = frame(np.degrees(block.heading_rad))
        r = rig.pegs.diameter_mm / 2
        text += written(rig, [solid("box", at + size[2] / 2 * Z, size, axes, "Stand")])
        neck = vector(at + (peg.tip_mm - rig.pegs.cone_mm) * Z)
        tip = vector(at + peg.tip_mm * Z)
        text += f"cylinder{{{vector(at)},{neck},{r} texture{{Stand}}}}\n"
        text += f"cone{{{neck},{r},{tip},0 texture{{Stand}}}}\n"
    return text


def pinhole(eye, axes, focal_px):
    """Return the text of a camera at `eye`, whose `axes` are the rows forward, left and up."""
    text = f"camera{{location{vector(eye)} direction{vector(axes[0] * focal_px / 480)} "
    return text + f"right{vector(-axes[1] * 4 / 3)} up{vector(axes[2])}}}\n"


def lamp(place, rgb):
    """Return the text of a lamp that gives this much light at 900 mm."""
    return f"light_source{{{vector(place)} rgb{vector(rgb)} fade_distance 900 fade_power 2}}\n"


def render(shared, scenes):
    """Yield the linear light of each scene with the `shared` text, as 640 by 480 pixels of BGR.

    All come from one run of POV-Ray on one thread.
    """
    with tempfile.TemporaryDirectory() as folder:
        cases = "".join(f"#case({n})\n{scene}#break\n" for n, scene in enumerate(scenes))
        Path(folder, "s.pov").write_text(f"{shared}#switch(frame_number)\n{cases}#end\n")
        options = f"s.pov -D -V +W640 +H480 +WT1 +A0.15 +R2 -J +FP16 +KFI0 +KFF{len(scenes) - 1}"
        command = ["povray", *options.split(), "File_Gamma=sRGB"]
        run = subprocess.run(command, cwd=folder, capture_output=True, text=True)
        if run.returncode:
            raise SystemExit(run.stderr[-2000:])
        for path in sorted(Path(folder).glob("*.ppm")):
            yield _LINEAR[cv2.imread(str(path), cv2.IMREAD_UNCHANGED)]
