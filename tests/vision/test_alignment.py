"""Finding the pegs again after a bump to the camera."""

import cv2
import numpy as np
import pytest

from hanoi_robot.vision.alignment import Aligner
from tests.sights import braccio_reader
from tests.vision.scenes import CAMERA, world


@pytest.mark.parametrize("misled", [0, 1, 2])
def test_a_shadow_that_passes_for_one_pegs_edges_is_not_taken_for_a_roll(misled, mocker):
    reader = braccio_reader()
    aligner = Aligner(reader.view, reader.background)
    shift_px = np.array([-7.0, 11.0])
    picture = reader.view.shrunk(CAMERA.painter.paint(world()))
    bumped = cv2.warpAffine(picture, np.c_[np.eye(2), shift_px], picture.shape[1::-1])
    true_turn = aligner.find(bumped)

    shifts_px = np.tile(shift_px, (3, 1))
    shifts_px[misled, 1] -= 7
    shares = np.array([0.3, 0.3, 0.3])
    shares[misled] = 0.5
    mocker.patch.object(aligner, "_match_pegs", return_value=(shifts_px, shares))
    assert aligner.shift_px(true_turn, aligner.find(bumped)) < 1.5
