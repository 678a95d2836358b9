"""The solid parts, in millimetres. Each stands as it is printed, and needs no supports."""

import math

from manifold3d import CrossSection, Manifold

from hanoi_robot.rig import Rig
from hanoi_robot.rig.guides.cones import NEST_PLAY_MM
from hanoi_robot.rig.puzzle import Nest
from hanoi_robot.workshop.parts.fittings import cap_profile, sleeve_mm
from hanoi_robot.workshop.parts.layout import (
    FOOT_MM,
    GLUE_GAP_MM,
    SCREW_HEAD_MM,
    SCREW_MM,
    UNDER_SCREW_HEAD_MM,
    Cradle,
    Stand,
    peg_profile,
)
from hanoi_robot.workshop.parts.numerals import numeral

SIDES = 96
ENGRAVED_MM = 0.6
SLIT_MM = 0.6
LEGIBLE_RIM_MM = 5.5
PIP_MM = 1.2
HEADROOM_MM = 0.6
"""A hollow is so much deeper than its cone, because its ceiling is a bridge, which droops."""


def disk_solid(rig: Rig, disk: int) -> Manifold:
    """Return a disk with its number sunk into the top, where no pad or peg meets it."""
    disks = rig.disks
    face = _circle(disks.diameter_mm(disk))
    if disks.hole_mm:
        face -= _circle(disks.hole_mm)
    depth_mm = min(ENGRAVED_MM, disks.thickness_mm / 4)
    top_mm = disks.thickness_mm
    solid = face.extrude(top_mm) - _sunk(_mark(rig, disk), top_mm - depth_mm)
    if nest := disks.nest:
        solid += _cone(nest).translate((0, 0, top_mm))
        solid -= _cone(nest, NEST_PLAY_MM, HEADROOM_MM)
        if nest.washer_mm:  # Flush, since even a small gap takes most of a magnet's pull.
            floor_mm = top_mm + nest.height_mm - nest.washer_thickness_mm
            solid -= _sunk(_circle(nest.washer_mm + GLUE_GAP_MM), floor_mm)
    return solid


def peg_solid(rig: Rig) -> Manifold:
    return CrossSection([peg_profile(rig)]).revolve(SIDES)


def cap_solid(rig: Rig) -> Manifold:
    """Return a cap, slit on one side so that a tight sleeve springs open and does not split."""
    slit = Manifold.cube((rig.pegs.diameter_mm, SLIT_MM, 0.75 * sleeve_mm(rig) + 1))
    return CrossSection([cap_profile(rig)]).revolve(SIDES) - slit.translate((0, -SLIT_MM / 2, -1))


def pad_solid(size_mm: tuple[float, float, float]) -> Manifold:
    return Manifold.cube(size_mm)


def stand_solid(stand: Stand) -> Manifold:
    top_mm = stand.block.top_mm
    solid = CrossSection([stand.corners]).extrude(top_mm) if top_mm else Manifold()
    if stand.nest:
        solid = _cone(stand.nest).translate((0, 0, top_mm)) + solid
    if stand.socket_mm:
        solid -= _sunk(_circle(stand.socket_mm), top_mm - FOOT_MM)
    if isinstance(stand, Cradle):
        solid -= _sunk(CrossSection([stand.pocket]), stand.riser_mm)
    for screw in stand.screws:
        solid -= _sunk(_circle(SCREW_MM).translate(screw), -1)
        seat_mm = min(UNDER_SCREW_HEAD_MM, top_mm / 2)
        solid -= _sunk(_circle(SCREW_HEAD_MM).translate(screw), seat_mm)
    return solid


def _mark(rig: Rig, disk: int) -> CrossSection:
    """Return a numeral, or that many pips if the smallest disk's rim is too narrow to print one."""
    disks = rig.disks
    rim_mm = (disks.diameters_mm[0] - (disks.nest.base_mm if disks.nest else disks.hole_mm)) / 2
    radius_mm = (disks.diameter_mm(disk) - rim_mm) / 2
    if rim_mm >= LEGIBLE_RIM_MM:
        return numeral(disk, height_mm=min(0.6 * rim_mm, 10)).translate((0, -radius_mm))
    pips, pitch_deg = CrossSection(), math.degrees(2 * PIP_MM / radius_mm)
    if rim_mm >= 2 * PIP_MM and disk * pitch_deg < 360:
        for pip in range(disk):
            pips += _circle(PIP_MM).translate((0, -radius_mm)).rotate(pip * pitch_deg)
    return pips


def _cone(nest: Nest, wider_mm: float = 0.0, higher_mm: float = 0.0) -> Manifold:
    """Return the nest's cone, grown by so much on each side and at the top."""
    base_mm, top_mm = nest.base_mm / 2 + wider_mm, nest.top_mm / 2 + wider_mm
    high_mm = nest.height_mm + higher_mm
    profile = [(0, 0), (base_mm, 0), (top_mm, nest.height_mm), (top_mm, high_mm), (0, high_mm)]
    return CrossSection([profile]).revolve(SIDES)


def _circle(diameter_mm: float) -> CrossSection:
    return CrossSection.circle(diameter_mm / 2, SIDES)


def _sunk(shape: CrossSection, floor_mm: float) -> Manifold:
    """Return what to cut away for a pocket that is open at the top of any part."""
    return shape.extrude(5000).translate((0, 0, floor_mm))
