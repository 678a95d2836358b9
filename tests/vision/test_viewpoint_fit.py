"""Finding where a camera stands, from the marks alone."""

import pytest

from hanoi_robot.rig.viewpoint import advised_viewpoint
from hanoi_robot.simulator.arm_errors import with_uncalibrated_errors
from hanoi_robot.vision.viewpoint_fit import PegMarks, fit_viewpoint, marked_mm
from testbed.rigs import nesting


@pytest.mark.parametrize("name", ["braccio", "eezybotarm"])
def test_three_cones_on_a_shallow_arc_are_seen_from_in_front(name):
    rig = nesting(name)
    camera = advised_viewpoint(rig)
    for seed in range(8):
        true_marks_mm = marked_mm(with_uncalibrated_errors(rig, seed))
        marks = {
            peg: PegMarks(*map(tuple, camera.project(points_mm).round().tolist()))
            for peg, points_mm in true_marks_mm.items()
        }
        fitted, _ = fit_viewpoint(rig, marks, camera.size_px)
        assert fitted.position_mm[0] > true_marks_mm["B"][0, 0], seed
