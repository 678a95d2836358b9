"""The page of dots as a printer gets it: rendered by poppler, and measured in pixels."""

import math
import subprocess

import cv2
import numpy as np
import pytest

from hanoi_robot.rig.dots import (
    CARD_COLOUR,
    CARD_IN_DOTS,
    DOT_COLOURS,
    dot_diameter_mm,
    dot_places_mm,
)
from hanoi_robot.workshop.parts.booklet import booklet_pdf
from hanoi_robot.workshop.parts.dot_cards import FOOT_MM
from hanoi_robot.workshop.parts.paper import Paper
from testbed.rigs import SHIPPED, shipped

PX_PER_MM = 6


@pytest.fixture
def pdf(need, tmp_path):
    need("pdftoppm", "poppler-utils")
    return tmp_path / "template.pdf"


def dots_pages(pdf, rig, paper=Paper.LETTER):
    """Write the rig's booklet, and return the words of each page of dots, by its number."""
    pdf.write_bytes(booklet_pdf(rig, paper))
    pages = subprocess.check_output(["pdftotext", pdf, "-"], encoding="utf-8").split("\f")
    return {
        number: " ".join(words.split())
        for number, words in enumerate(pages, 1)
        if "dots for the hand" in words
    }


def rendered(pdf, page):
    """Return a page in red, green and blue."""
    options = map(str, ("-r", PX_PER_MM * 25.4, "-f", page, "-l", page))
    ppm = subprocess.check_output(["pdftoppm", *options, pdf])
    return cv2.imdecode(np.frombuffer(ppm, np.uint8), cv2.IMREAD_COLOR)[..., ::-1]


def patches_mm(page, colour, within):
    """Return the left, top, width, height and area of each patch of a colour, in reading order."""
    mask = cv2.inRange(page.copy(), np.subtract(colour, within), np.add(colour, within))
    _, _, statistics, _ = cv2.connectedComponentsWithStats(mask)
    sizes_mm = statistics[1:] / (*[PX_PER_MM] * 4, PX_PER_MM**2)
    return sorted(sizes_mm[sizes_mm[:, 4] > 10].tolist(), key=lambda patch: (patch[1], patch[0]))


def test_three_of_each_dot_are_printed_at_true_size_on_their_cards(pdf):
    rig = shipped("braccio")
    [number] = dots_pages(pdf, rig, Paper.A4)
    page = rendered(pdf, number)
    dot_mm = dot_diameter_mm(rig)
    for colour in DOT_COLOURS.values():
        _, *to_cut_out = patches_mm(page, colour, within=60)
        diameters_mm = [2 * math.sqrt(area / math.pi) for *_, area in to_cut_out]
        assert diameters_mm == pytest.approx([dot_mm] * 3, abs=0.2)
    cards = np.array(patches_mm(page, CARD_COLOUR, within=1)[-6:])
    assert cards[:, 2:4] == pytest.approx(CARD_IN_DOTS * dot_mm, abs=0.5)


def test_the_front_view_has_each_dot_where_a_visitor_sees_it(pdf):
    rig = shipped("so101")
    [(number, words)] = dots_pages(pdf, rig).items()
    page = rendered(pdf, number)
    first, second = (patches_mm(page, colour, within=60)[0] for colour in DOT_COLOURS.values())
    scale = first[2] / dot_diameter_mm(rig)
    # The arm's left is the visitor's right.
    apart_mm = np.diff(dot_places_mm(rig)[:, 1]).item()
    assert (second[0] - first[0]) / scale == pytest.approx(apart_mm, abs=1.5)
    assert f"{apart_mm:.0f} mm between centres" in words
    assert f"{next(iter(DOT_COLOURS))} is on your left" in words
    assert "hanoi-robot drift --record" in words


@pytest.mark.parametrize("name", SHIPPED)
def test_one_page_holds_it_all_and_only_a_low_palm_gets_tabs(pdf, name):
    [words] = dots_pages(pdf, shipped(name)).values()
    assert ("has a tab" in words) == (name in ("crane", "eezybotarm", "mearm"))


def test_a_folded_tab_stands_its_dot_at_the_advised_height(pdf):
    rig = shipped("crane")
    [number] = dots_pages(pdf, rig)
    page = rendered(pdf, number)
    left_mm, top_mm, _, side_mm, _ = patches_mm(page, CARD_COLOUR, within=1)[-1]
    # Just outside the card, only the ends of the cut lines and the fold lines are inked.
    beside = page[: round((top_mm - 1) * PX_PER_MM), round((left_mm - 1) * PX_PER_MM), 0]
    *_, end_mm, fold_mm = np.flatnonzero(np.diff((beside < 200).astype(int)) > 0) / PX_PER_MM
    assert fold_mm - end_mm == pytest.approx(FOOT_MM, abs=0.5)
    up_mm = rig.arm.hand_height_mm / 2 + (top_mm - fold_mm) - side_mm / 2
    assert up_mm == pytest.approx(dot_places_mm(rig)[0, 2], abs=0.7)


def test_large_cards_go_on_to_more_pages(pdf, monkeypatch):
    monkeypatch.setattr("hanoi_robot.rig.dots.LEAST_DOT_MM", 30.0)
    first, *more = dots_pages(pdf, shipped("crane")).values()
    assert "From the front" in first
    assert " ".join(more).count("Spares") == 2


def test_a_rig_with_too_many_disks_for_a_camera_gets_no_dots(pdf):
    rig = shipped("braccio")
    nine = rig.disks.but(diameters_mm=tuple(range(30, 57, 3)), thickness_mm=8)
    assert dots_pages(pdf, rig.but(disks=nine)) == {}
