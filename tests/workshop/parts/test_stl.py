"""The STL files, read back and measured without the mesh library."""

import math
import struct
from collections import Counter

import numpy as np
import pytest

from hanoi_robot.rig import load_rig
from hanoi_robot.rig.puzzle import Place
from hanoi_robot.workshop.parts.kit import make_kit
from hanoi_robot.workshop.parts.layout import puzzle_stands, warnings
from hanoi_robot.workshop.parts.paper import Paper
from tests.workshop.parts.bought import bought

BRACCIO, CRANE = load_rig("braccio"), load_rig("crane")
RAISED = {**BRACCIO.pegs.at, "B": Place(radius_mm=360, angle_deg=0, z_mm=5)}
RIGS = {
    **{name: load_rig(name) for name in ("braccio", "mearm", "eezybotarm")},
    "crane": CRANE,
    "cones on the table": CRANE.but(pegs=CRANE.pegs.but(plinth_height_mm=0)),
    "pegless": BRACCIO.but(pegs=BRACCIO.pegs.but(height_mm=0), disks=BRACCIO.disks.but(hole_mm=0)),
    "flat and low": BRACCIO.but(pegs=BRACCIO.pegs.but(cone_mm=0, plinth_height_mm=5)),
    "as deep as the foot": BRACCIO.but(pegs=BRACCIO.pegs.but(cone_mm=87, plinth_height_mm=15)),
    "uneven": BRACCIO.but(pegs=BRACCIO.pegs.but(at=RAISED, plinth_height_mm=0)),
    "twelve disks": BRACCIO.but(disks=BRACCIO.disks.but(diameters_mm=tuple(range(32, 68, 3)))),
    "bought": bought(),
    "bought, a little raised": bought(top_mm=15),
    "bought, on the table": bought(top_mm=12),
    "capped, on plinths": BRACCIO.but(pegs=BRACCIO.pegs.but(capped_mm=7.0)),
}


def facets(content):
    """Return the stated normals and the corners."""
    (count,) = struct.unpack_from("<I", content, 80)
    assert len(content) == 84 + 50 * count
    rows = np.array([row[:12] for row in struct.iter_unpack("<12fH", content[84:])])
    return rows[:, :3], rows[:, 3:].reshape(-1, 3, 3)


def solids(rig):
    files = make_kit(rig, Paper.A4).files
    return {file.name[:-4]: facets(file.content) for file in files if file.name.endswith(".stl")}


def volume(corners):
    return np.linalg.det(corners).sum() / 6


def surfaces_over(corners, x, y):
    """Return the heights at which an upright line meets a solid's surface."""
    a, b, c = (corners[:, i] - (x + 1e-3, y + 2e-3, 0) for i in range(3))
    shares = np.array([np.cross(p, q)[:, 2] for p, q in ((b, c), (c, a), (a, b))])
    hit = (shares > 0).all(axis=0) | (shares < 0).all(axis=0)
    heights = (shares.T * corners[:, :, 2])[hit].sum(axis=1) / shares.sum(axis=0)[hit]
    return sorted(heights.round(1).tolist())


@pytest.mark.parametrize("name", RIGS)
def test_every_part_is_watertight_and_prints_without_supports(name):
    for part, (normals, corners) in solids(RIGS[name]).items():
        triangles = [[tuple(corner) for corner in triangle] for triangle in corners.tolist()]
        edges = Counter((t[i], t[i - 1]) for t in triangles for i in range(3))
        assert all(n == 1 and a != b and edges[b, a] == 1 for (a, b), n in edges.items()), part
        assert volume(corners) > 0, part
        wound = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
        assert (np.einsum("ij,ij->i", normals, wound) >= 0).all(), part
        assert corners[..., 2].min() == 0, part
        hanging = corners[(wound[:, 2] < -1e-4) & (normals[:, 2] < -0.5)]
        hollow_mm = 14.2 if RIGS[name].disks.nest and part.startswith("disk") else 0
        bridged = np.hypot(hanging[..., 0], hanging[..., 1]) < (5 if part == "cap" else hollow_mm)
        assert ((hanging[..., 2] == 0) | bridged).all(), part


@pytest.mark.parametrize("name", ["braccio", "mearm", "pegless"])
def test_disks_have_the_rig_s_size_and_each_its_own_mark(name):
    disks, found, marks = RIGS[name].disks, solids(RIGS[name]), set()
    for number, diameter in enumerate(disks.diameters_mm, 1):
        corners = found[f"disk-{number}"][1]
        radii, heights = np.hypot(corners[..., 0], corners[..., 1]), corners[..., 2]
        assert (2 * radii.max(), heights.max()) == pytest.approx((diameter, disks.thickness_mm))
        if disks.hole_mm:
            assert 2 * radii.min() == pytest.approx(disks.hole_mm)
        ring = math.pi / 4 * (diameter**2 - disks.hole_mm**2) * disks.thickness_mm
        assert volume(corners) == pytest.approx(ring, rel=0.005)
        floor = corners[((heights > 0) & (heights < disks.thickness_mm)).all(axis=1)]
        marks.add(tuple(np.unique((floor[..., :2] - floor.min((0, 1))[:2]).round(1), axis=0).flat))
    assert len(marks) == disks.count


@pytest.mark.parametrize("under", ["plinth", "disk-2", "disk-5"])
def test_a_nesting_disk_lies_on_its_rim_and_is_led_there_by_the_cone(under):
    found = solids(CRANE)
    disk, lower = found["disk-1"][1], found[under][1]
    seat = surfaces_over(lower, 15, 0)[-1]

    def rests_at(off_mm):
        across = np.arange(-15.5, 16, 0.25)
        meetings = [
            (surfaces_over(lower, x + off_mm, 0), surfaces_over(disk, x, 0)) for x in across
        ]
        return max(below[-1] - above[0] for below, above in meetings if below) - seat

    assert rests_at(0) == 0
    assert [rests_at(off) for off in (1.15, 3.15, 4.65)] == pytest.approx([0.8, 2.4, 3.6], abs=0.11)


def test_a_washer_lies_flush_in_a_nesting_disk():
    disk = solids(CRANE)["disk-3"][1]
    assert surfaces_over(disk, 8.05, 0) == [4.6, 11]
    assert surfaces_over(disk, 8.5, 0) == [4.6, 12]


def test_a_peg_in_its_plinth_reaches_the_rig_s_height():
    found = solids(BRACCIO)
    peg, plinth = found["peg"][1], found["plinth"][1]
    assert np.ptp(plinth, axis=(0, 1)) == pytest.approx((80, 80, 20))
    assert np.ptp(peg, axis=(0, 1))[:2] == pytest.approx((8, 8))
    _, socket_floor = surfaces_over(plinth, 4.05, 0)
    assert socket_floor + peg[..., 2].max() == pytest.approx(20 + 87)
    assert socket_floor + surfaces_over(peg, 2, 0)[1] == pytest.approx(20 + 87 - 12 / 2)
    assert surfaces_over(plinth, 4.15, 0) == [0, 20]


def test_screws_go_right_through_with_their_heads_sunk():
    plinth, rest = solids(BRACCIO)["plinth"][1], solids(RIGS["mearm"])["rest-block"][1]
    for x, y in ((34, 34), (-34, 34), (34, -34), (-34, -34)):
        assert surfaces_over(plinth, x + 1.5, y) == []
        assert surfaces_over(plinth, x + 3, y) == [0, 4]
    assert np.ptp(rest, axis=(0, 1)) == pytest.approx((12.5, 28, 82))
    assert surfaces_over(rest, 0, 8) == surfaces_over(rest, 0, -8) == []


@pytest.mark.parametrize(
    ("name", "parts"),
    [
        ("braccio", {"peg", "plinth"}),
        ("eezybotarm", {"peg", "plinth", "rest-block"}),
        ("pegless", {"plinth"}),
        ("uneven", {"peg", "plinth-B"}),
        ("capped, on plinths", {"peg", "cap", "plinth"}),
    ],
)
def test_only_what_the_rig_has_is_made(name, parts):
    assert {part for part in solids(RIGS[name]) if not part.startswith("disk")} == parts


def test_the_owner_of_a_puzzle_prints_no_disks_or_pegs():
    kit = make_kit(bought(), Paper.A4)
    copies = {file.name: file.copies for file in kit.files}
    assert copies == {"cap.stl": 3, "pad.stl": 2, "cradle.stl": 2, "template.pdf": 1}
    assert kit.warnings == ()


def test_a_cap_fits_its_peg_and_lets_a_disk_pass_both_ways():
    cap = solids(bought())["cap"][1]
    radii, heights = np.hypot(cap[..., 0], cap[..., 1]), cap[..., 2]
    seat, tip = surfaces_over(cap, 0, 0)
    assert (seat, tip - seat) == (8, 12)
    assert surfaces_over(cap, -3.95, 0)[0] == seat
    assert 2 * radii[heights < seat].min() == pytest.approx(8, abs=0.01)
    assert 2 * radii.max() == pytest.approx(8.8)
    assert radii[heights == 0].max() == pytest.approx(4.2)
    assert surfaces_over(cap, 4.1, 0)[0] == 6, "the slit"


def test_a_capped_peg_in_a_plinth_reaches_the_rig_s_height():
    found = solids(RIGS["capped, on plinths"])
    peg, cap, plinth = (found[part][1] for part in ("peg", "cap", "plinth"))
    assert surfaces_over(peg, 3.4, 0) == surfaces_over(peg, 0, 0)
    assert surfaces_over(plinth, 3.65, 0) == [0, 20]
    seat, tip = surfaces_over(cap, 0, 0)
    assert surfaces_over(plinth, 3.55, 0)[1] + peg[..., 2].max() + tip - seat == 20 + 87
    assert surfaces_over(cap, -3.55, 0)[0] == seat


def test_a_pad_covers_the_lower_half_of_a_disk():
    assert np.ptp(solids(bought())["pad"][1], axis=(0, 1)) == pytest.approx((30, 4, 0.6))


@pytest.mark.parametrize(("top", "bearing", "screws"), [(60, 0, 4), (15, 30, 2), (12, -10, 2)])
def test_cradles_on_their_marks_hold_the_board_where_the_rig_has_it(top, bearing, screws):
    rig = bought(top, bearing)
    cradle, riser = solids(rig)["cradle"][1], top - 12
    assert np.ptp(cradle, axis=(0, 1)).max() < 200
    for end, mark in zip((1, -1), puzzle_stands(rig), strict=True):
        x, y = mark.on_board(cradle[..., 0], cradle[..., 1])
        turned = (x + 1j * y) * np.exp(-1j * math.radians(bearing)) - 350
        placed = np.stack([turned.real, end * turned.imag, cradle[..., 2]], axis=-1)
        for inside in ((40.1, 100), (-40.1, 100), (0, 120.1)):
            assert surfaces_over(placed, *inside) == ([0, riser] if riser else [])
        for lip in ((40.3, 100), (-40.3, 100), (0, 120.3)):
            assert surfaces_over(placed, *lip) == [0, top - 4]
        assert placed[..., 2].max() == top - 4
        assert len(mark.screws) == screws
        for along, across in mark.screws:
            assert surfaces_over(cradle, along, across) == []
            assert surfaces_over(cradle, along + 3, across) == [0, 4]


def test_a_cradle_that_meets_the_rest_block_is_pointed_out():
    rig = bought()
    for angle_deg in np.arange(-40, -20, 0.5):
        rig = rig.but(rest=rig.rest.but(radius_mm=430, angle_deg=angle_deg, support_height_mm=40))
        if overlapping := list(warnings(rig)):
            break
    assert "the puzzle's cradles and rest block overlap" in overlapping[0]


def test_a_wall_too_thin_to_print_is_pointed_out():
    rig = bought()
    (warning,) = make_kit(rig.but(pegs=rig.pegs.but(diameter_mm=8.4)), Paper.A4).warnings
    assert "at least 8.8" in warning
