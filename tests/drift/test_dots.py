"""Finding the dots on the hand, in pictures that the simulated camera paints."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

from hanoi_robot.control.scene import believed_world
from hanoi_robot.rig.dots import DOT_COLOURS, dot_places_mm
from hanoi_robot.rig.kinematics import pose_at
from hanoi_robot.rig.pose import Spot
from hanoi_robot.rig.viewpoint import advised_viewpoint
from hanoi_robot.simulator.painter import Painter, PictureConditions
from hanoi_robot.vision.dots import expected_dots, find_dots
from testbed.dry_run import tower
from testbed.rigs import shipped

RIG = shipped("braccio")
VIEWPOINT = advised_viewpoint(RIG)
BLACK = (30, 30, 32)
TURQUOISE, LIME = (colour[::-1] for colour in DOT_COLOURS.values())


def dots_at(spot):
    return expected_dots(RIG, VIEWPOINT, pose_at(RIG, spot, 50), dot_places_mm(RIG))


def painted(spot, **conditions):
    painter = Painter(RIG, VIEWPOINT, replace(PictureConditions(), **conditions), seed=0)
    return painter.paint(believed_world(RIG, tower(RIG), pose_at(RIG, spot, 50), None))


def misses_px(picture, spot, expected_at=None):
    found_px = find_dots(picture, dots_at(expected_at or spot))
    return np.linalg.norm(found_px - [dot.centre_px for dot in dots_at(spot)], axis=1)


@pytest.mark.parametrize("spot", [Spot(-35, 360, 120), Spot(0, 340, 190), Spot(35, 330, 170)])
@pytest.mark.parametrize(
    "conditions",
    [{}, {"lamp": (-0.6, 0, 0.8), "ambient": 0.4, "table": (235, 235, 230)}, {"arm": (35, 35, 40)}],
    ids=["usual", "lit from behind", "black arm"],
)
def test_both_dots_are_found_to_a_third_of_a_pixel(spot, conditions):
    assert misses_px(painted(spot, **conditions), spot).max() < 0.33


def test_a_pair_is_found_far_from_its_place_among_things_of_its_colours():
    spot = Spot(30, 360, 110)
    expected_at = Spot(35, 360, 170)
    picture = painted(spot)
    left, right = (np.int32(dot.centre_px).tolist() for dot in dots_at(expected_at))
    cv2.circle(picture, left, 5, TURQUOISE, cv2.FILLED)  # A pair, but with no cards.
    cv2.circle(picture, right, 5, LIME, cv2.FILLED)
    cv2.circle(picture, (100, 60), 14, BLACK, cv2.FILLED)  # On a card, but with no partner.
    cv2.circle(picture, (100, 60), 5, LIME, cv2.FILLED)
    assert misses_px(picture, spot, expected_at).max() < 0.5


def test_a_dot_that_is_gone_is_not_made_up_and_the_other_is_still_found():
    spot = Spot(0, 340, 190)
    turquoise_px, lime_px = misses_px(painted(spot, dots=(DOT_COLOURS["turquoise"], BLACK)), spot)
    assert turquoise_px < 0.33
    assert np.isnan(lime_px)


def test_a_dot_that_is_half_covered_is_not_found_off_centre():
    spot = Spot(0, 340, 190)
    picture = painted(spot)
    x, y = np.int32(dots_at(spot)[0].centre_px)
    picture[y - 15 : y + 15, x : x + 15] = (130, 160, 214)
    assert np.isnan(misses_px(picture, spot)[0])
