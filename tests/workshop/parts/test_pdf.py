"""The PDF as a printer gets it: rendered by poppler, taped together and measured in pixels."""

import math
import re
import subprocess

import numpy as np
import pytest

from hanoi_robot.rig import load_rig
from hanoi_robot.rig.kinematics import forward, rest_pose
from hanoi_robot.rig.viewpoint import advised_viewpoint
from hanoi_robot.workshop.calibration.close_ups import CARD_MM
from hanoi_robot.workshop.parts.kit import make_kit
from hanoi_robot.workshop.parts.layout import hand_at_rest
from hanoi_robot.workshop.parts.paper import Paper
from tests.workshop.parts.bought import bought

PX_PER_MM = 5


@pytest.fixture
def printed(need, tmp_path):
    need("pdftoppm", "poppler-utils")

    def print_out(rig, paper):
        """Return each page's words and its ink, with the top row first."""
        pdf = tmp_path / "template.pdf"
        pdf.write_bytes(make_kit(rig, paper).files[-1].content)
        dpi = str(PX_PER_MM * 25.4)
        subprocess.run(["pdftoppm", "-gray", "-r", dpi, pdf, tmp_path / "page"], check=True)
        words = subprocess.check_output(["pdftotext", pdf, "-"], encoding="utf-8").split("\f")
        return list(zip(words, map(ink, sorted(tmp_path.glob("page*.pgm"))), strict=False))

    return print_out


def ink(path):
    _, size, _, pixels = path.read_bytes().split(b"\n", 3)
    width, height = map(int, size.split())
    return np.frombuffer(pixels, np.uint8).reshape(height, width) < 150


def longest_run(line):
    edges = np.flatnonzero(np.diff(np.concatenate([[0], line, [0]])))
    return max(edges[1::2] - edges[::2], default=0)


def taped(pages):
    """Cut each tile on its dashed lines, and lay them out in rows."""
    tiles = [page for words, page in pages if "placement template" in words]
    first = tiles[0]
    # The dashes are the outermost lines with much ink in many short pieces.
    rows, columns = (np.flatnonzero(np.diff(first, axis=a).sum(axis=a) > 90) for a in (1, 0))
    top, bottom = rows[0], rows[rows < len(first) - 20 * PX_PER_MM][-1]
    cut = [tile[top:bottom, columns[0] : columns[-1]] for tile in tiles]
    board_mm = int(re.search(r"at least (\d+)", pages[0][0])[1])
    across = math.ceil(board_mm * PX_PER_MM / cut[0].shape[1])
    return np.block([cut[at : at + across] for at in range(0, len(cut), across)])


def find_circle(picture, diameter_mm):
    """Return the centre in mm, right and down, of the best such circle, and how much is inked."""
    around = np.linspace(0, 2 * np.pi, 48, endpoint=False)
    steps = (np.array([np.sin(around), np.cos(around)]).T * diameter_mm * PX_PER_MM / 2).round()
    thick = picture | np.roll(picture, 1, 0) | np.roll(picture, 1, 1)
    votes = np.zeros(picture.shape, np.uint8)
    for step in steps.astype(int):
        votes += np.roll(thick, step, (0, 1))
    row, column = np.unravel_index(votes.argmax(), votes.shape)
    return np.array([column, row]) / PX_PER_MM, votes.max() / len(steps)


@pytest.mark.parametrize(
    ("name", "paper"),
    [("braccio", Paper.A4), ("mearm", Paper.LETTER), ("eezybotarm", Paper.A4), ("so101", Paper.A4)],
)
def test_the_taped_template_puts_each_peg_where_the_rig_has_it(printed, name, paper):
    rig = load_rig(name)
    sheet = taped(printed(rig, paper))
    axis, inked = find_circle(sheet, rig.arm.base_plate_mm)
    assert inked > 0.9
    for place in rig.pegs.at.values():
        x_mm, y_mm = place.xy_mm  # The visitor is at the foot of the sheet, with +y on the right.
        left, top = ((axis + np.array([y_mm, x_mm]) - 9) * PX_PER_MM).round().astype(int)
        near = sheet[top : top + 18 * PX_PER_MM, left : left + 18 * PX_PER_MM]
        centre, inked = find_circle(near, rig.pegs.diameter_mm + 0.2)
        assert inked > 0.8
        assert centre == pytest.approx((9, 9), abs=0.7)


@pytest.mark.parametrize(
    ("paper", "size"), [(Paper.A4, (297, 210)), (Paper.LETTER, (279.4, 215.9))]
)
def test_every_full_size_page_has_true_scale_bars(printed, paper, size):
    pages = printed(load_rig("mearm"), paper)[1:-1]
    for page in (page for words, page in pages if "The angle card" not in words):
        assert np.array(page.shape) / PX_PER_MM == pytest.approx(size, abs=0.3)
        for margin in (page[-13 * PX_PER_MM :], page.T[: 9 * PX_PER_MM]):
            assert max(map(longest_run, margin)) / PX_PER_MM == pytest.approx(100, abs=0.45)


def test_the_angle_card_and_the_template_have_the_lines_that_calibration_names(printed):
    pages = printed(load_rig("braccio"), Paper.A4)
    (page,) = (page for words, page in pages if "The angle card" in words)
    assert max(map(longest_run, page)) / PX_PER_MM == pytest.approx(CARD_MM, abs=0.6)
    words = " ".join(words for words, _ in pages)
    assert "0° line" in words
    assert "45° line" in words


def test_the_patterns_are_full_size(printed):
    pages = printed(load_rig("braccio"), Paper.A4)
    (page,) = (page for words, page in pages if "Disk 1: 32 mm, hole 20" in words)
    for diameter_mm in (20, 32, 38, 44, 50, 56):
        assert find_circle(page, diameter_mm)[1] > 0.9
    assert find_circle(page, 47)[1] < 0.5
    (page,) = (page for words, page in pages if "Plinth: make 3" in words)
    assert max(map(longest_run, page.T[15 * PX_PER_MM :])) / PX_PER_MM == pytest.approx(80, abs=0.5)


def test_the_last_page_has_the_colours_and_the_cameras_place(printed):
    rig = load_rig("braccio")
    words = printed(rig, Paper.A4)[-1][0]
    for fact in ("1 yellow", "5 purple", f"{advised_viewpoint(rig).position_mm[2]:.0f} mm high"):
        assert fact in words
    assert "turquoise" not in words
    assert "in front, with room in the picture above and beside" in " ".join(words.split())


def test_a_pattern_larger_than_a_page_is_tiled(printed):
    rig = load_rig("braccio")
    pages = printed(rig.but(pegs=rig.pegs.but(height_mm=300)), Paper.A4)
    assert sum("cut patterns, tile" in words for words, _ in pages) == 2


def test_the_first_page_gives_distances_and_names_in_any_script(printed):
    rig = load_rig("braccio")
    places = dict(zip(("左", "Б", "é"), rig.pegs.at.values(), strict=True))
    words = printed(rig.but(pegs=rig.pegs.but(at=places)), Paper.A4)[0][0]
    chord_mm = 2 * 360 * math.sin(math.radians(8))
    for fact in ("360.0 mm", "280.0 mm", f"{chord_mm:.1f} mm to é", "左", "Б"):
        assert fact in words


def named(*pegs, name="braccio"):
    rig = load_rig("braccio")
    places = dict(zip(pegs, rig.pegs.at.values(), strict=True))
    return rig.but(name=name, pegs=rig.pegs.but(at=places))


def test_polish_korean_and_greek_names_are_printed(printed):
    rig = named("S\u0301rodek", "왼쪽", "Δεξιά", name="Giữa みぎ")
    assert make_kit(rig, Paper.A4).warnings == ()
    words = printed(rig, Paper.A4)[0][0]
    for fact in ("mm to Środek", "mm to 왼쪽", "mm to Δεξιά", "Giữa みぎ"):
        assert fact in words


def test_a_name_that_no_font_has_gets_a_stand_in_and_a_warning(printed):
    rig = named("A", "وسط", "C", name="แขน")
    assert make_kit(rig, Paper.A4).warnings == (
        'The PDF has no font for the peg name وسط, and says "#2".',
        'The PDF has no font for the rig name แขน, and says "your arm".',
    )
    words = printed(rig, Paper.A4)[0][0]
    assert "mm to #2" in words
    assert "the puzzle for your arm" in words


def test_the_resting_hands_outline_runs_from_its_wrist_to_its_open_fingertips():
    rig = load_rig("braccio")
    wrist = forward(rig, rest_pose(rig))[-2, :2]
    along_mm = np.array(hand_at_rest(rig)) @ wrist / math.hypot(*wrist)
    assert (along_mm.min(), along_mm.max()) == pytest.approx((math.hypot(*wrist), 360 + 30 / 2))


def test_a_bought_puzzle_has_its_own_steps_and_patterns(printed):
    words = " ".join(" ".join(words for words, _ in printed(bought(), Paper.A4)).split())
    for fact in ("Push a cap", "Glue a pad", "Cradle: make 2", "its floor 48", "4 green"):
        assert fact in words
    for absent in ("Glue each peg", "Disk 1", "Peg: make", "linth"):
        assert absent not in words
