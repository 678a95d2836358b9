"""The parts as solid meshes, in millimetres. Each stands as it is printed, without supports."""

import math

import numpy as np
from manifold3d import CrossSection, Manifold

from hanoi_robot.rig.puzzle import Disks
from hanoi_robot.workshop.guides.guide import Centring, TurnedPart
from hanoi_robot.workshop.parts.layout import SCREW_HEAD_MM, SCREW_MM, UNDER_SCREW_HEAD_MM, Stand

CIRCLE_SIDES = 96
SLIT_WIDTH_MM = 0.6
LEGIBLE_RIM_MM = 5.5
"""A numeral on a narrower rim would be too small to print."""
PIP_MM = 1.2

# The ends of each bar, in a seven-segment digit that is one unit wide and two high.
_DIGIT_BARS = {
    "a": (0, 2, 1, 2),
    "b": (1, 1, 1, 2),
    "c": (1, 0, 1, 1),
    "d": (0, 0, 1, 0),
    "e": (0, 0, 0, 1),
    "f": (0, 1, 0, 2),
    "g": (0, 1, 1, 1),
}
_DIGITS = ("abcdef", "bc", "abged", "abgcd", "fgbc", "afgcd", "afgecd", "abc", "abcdefg", "abcdfg")
_BAR_WIDTH = 0.5
_DIGIT_PITCH = 2


def stl_bytes(solid: Manifold) -> bytes:
    """Return a solid as a binary STL file, which the mesh library does not write."""
    mesh = solid.to_mesh()
    corners = np.asarray(mesh.vert_properties)[:, :3][np.asarray(mesh.tri_verts)]
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    facets = np.zeros(
        len(corners), dtype=[("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("spare", "<u2")]
    )
    facets["corners"] = corners
    facets["normal"] = normals / np.linalg.norm(normals, axis=1, keepdims=True).clip(1e-12)
    header = b"hanoi-robot part, in millimetres".ljust(80)
    return header + len(facets).to_bytes(4, "little") + facets.tobytes()


def disk_mesh(disks: Disks, disk: int, centring: Centring) -> Manifold:
    """Return a disk with its number sunk 0.6 mm into the top, where no pad or peg meets it."""
    face = _circle(disks.diameter_mm(disk))
    if disks.hole_mm:
        face -= _circle(disks.hole_mm)
    top_mm = disks.thickness_mm
    rim_mm = (disks.diameters_mm[0] - max(disks.hole_mm, centring.diameter_mm)) / 2
    number = _disk_number(disk, rim_mm, radius_mm=(disks.diameter_mm(disk) - rim_mm) / 2)
    solid = face.extrude(top_mm) - _pocket(number, floor_mm=top_mm - min(0.6, top_mm / 4))
    return _with_centring(solid, top_mm, centring)


def turned_mesh(part: TurnedPart) -> Manifold:
    """Return a round part, such as a peg or a cap, with any slit cut up one side."""
    solid = CrossSection([part.profile]).revolve(CIRCLE_SIDES)
    if part.slit_mm:
        slit = Manifold.cube((part.size_mm[0], SLIT_WIDTH_MM, part.slit_mm + 1))
        solid -= slit.translate((0, -SLIT_WIDTH_MM / 2, -1))
    return solid


def stand_mesh(stand: Stand) -> Manifold:
    """Return a plinth, a cradle or the rest block, with holes that sink its screws' heads."""
    top_mm = stand.block.top_mm
    solid = CrossSection([stand.corners]).extrude(top_mm) if top_mm else Manifold()
    solid = _with_centring(solid, top_mm, stand.centring)
    if stand.recess:
        solid -= _pocket(CrossSection([stand.recess.corners]), stand.recess.floor_mm)
    for screw in stand.screws:
        solid -= _pocket(_circle(SCREW_MM).translate(screw), floor_mm=-1)
        seat_mm = min(UNDER_SCREW_HEAD_MM, top_mm / 2)
        solid -= _pocket(_circle(SCREW_HEAD_MM).translate(screw), seat_mm)
    return solid


def _with_centring(solid: Manifold, top_mm: float, centring: Centring) -> Manifold:
    """Add any boss to a disk or a plinth of height `top_mm`, and cut any hollow and pocket."""
    if centring.boss:
        solid += CrossSection([centring.boss]).revolve(CIRCLE_SIDES).translate((0, 0, top_mm))
    if centring.hollow:
        solid -= CrossSection([centring.hollow]).revolve(CIRCLE_SIDES)
    if centring.pocket_diameter_mm:
        solid -= _pocket(_circle(centring.pocket_diameter_mm), top_mm - centring.pocket_depth_mm)
    return solid


def _disk_number(disk: int, rim_mm: float, radius_mm: float) -> CrossSection:
    """Return the outline that numbers a disk, `radius_mm` from its middle.

    It is a numeral, or that many pips on a narrow rim, or nothing if even those do not fit.
    """
    if rim_mm >= LEGIBLE_RIM_MM:
        return _numeral(disk, height_mm=min(0.6 * rim_mm, 10)).translate((0, -radius_mm))
    pips = CrossSection()
    pitch_deg = math.degrees(2 * PIP_MM / radius_mm)
    if rim_mm >= 2 * PIP_MM and disk * pitch_deg < 360:
        for pip in range(disk):
            pips += _circle(PIP_MM).translate((0, -radius_mm)).rotate(pip * pitch_deg)
    return pips


def _numeral(number: int, height_mm: float) -> CrossSection:
    """Return the outline of a number in seven-segment digits, centred on the origin.

    Such digits need no font, and a printer's nozzle can follow them.
    """
    figure = CrossSection()
    for place, digit in enumerate(str(number)):
        for left, bottom, right, top in (_DIGIT_BARS[name] for name in _DIGITS[int(digit)]):
            bar = CrossSection.square((right - left + _BAR_WIDTH, top - bottom + _BAR_WIDTH))
            figure += bar.translate((left + place * _DIGIT_PITCH, bottom))
    left, bottom, right, top = figure.bounds()
    scale = height_mm / (top - bottom)
    return figure.translate((-(left + right) / 2, -(bottom + top) / 2)).scale((scale, scale))


def _circle(diameter_mm: float) -> CrossSection:
    """Return a circle of this diameter about the origin, as a fine polygon."""
    return CrossSection.circle(diameter_mm / 2, CIRCLE_SIDES)


def _pocket(shape: CrossSection, floor_mm: float) -> Manifold:
    """Return the solid to cut away for a pocket of this shape, open from `floor_mm` upward."""
    return shape.extrude(5000).translate((0, 0, floor_mm))
