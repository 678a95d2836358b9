import colorsys
import json
from itertools import product
from pathlib import Path

import pytest

from hanoi_robot.backends.choice import choose_arm, real_arm_folder
from hanoi_robot.control.disk_colours import drawn_colours, stored_colours
from hanoi_robot.planner.colours import ADVISED_COLOURS, ink_on
from testbed.replays import recording_in

TAUGHT = Path(__file__).parents[1] / "fixtures" / "camera-2" / "camera.json"
RED_AND_CYAN = [[0, 1, 0.5], [180, 1, 0.5]]


def teach(arm, text):
    folder = real_arm_folder(arm.rig)
    folder.mkdir(parents=True)
    (folder / "camera.json").write_text(text)


def luminance(colour):
    levels = [((level / 255 + 0.055) / 1.055) ** 2.4 for level in colour]
    return 0.2126 * levels[0] + 0.7152 * levels[1] + 0.0722 * levels[2]


def test_a_number_is_legible_on_any_paint():
    for paint in (*product(range(15, 256, 20), repeat=3), *ADVISED_COLOURS):
        darker, lighter = sorted(map(luminance, (paint, ink_on(paint))))
        assert (lighter + 0.05) / (darker + 0.05) >= 4.5


def test_paints_from_a_dim_room_keep_their_hues_and_show_on_a_dark_page():
    bright, dark = drawn_colours([(50, 0.9, 0.3), (220, 0.8, 0.05)])[:2]
    assert colorsys.rgb_to_hsv(*bright) == pytest.approx((50 / 360, 0.9, 240), abs=0.01)
    assert colorsys.rgb_to_hsv(*dark) == pytest.approx((220 / 360, 0.8, 128), abs=0.01)


def test_a_dry_run_is_drawn_in_the_real_arms_paints_and_untaught_disks_as_advised(cli, tmp_path):
    teach(
        choose_arm("braccio"), json.dumps(json.loads(TAUGHT.read_text()) | {"paints": RED_AND_CYAN})
    )
    cli("run", "--fast", "--disks", 1, "--replay", tmp_path / "run.html")
    colours = recording_in((tmp_path / "run.html").read_text())["geometry"]["disk_colours"]
    assert [each["paint"] for each in colours[:3]] == [[240, 0, 0], [0, 240, 240], [225, 45, 130]]


def test_with_no_teaching_or_a_damaged_one_the_advised_paint_is_drawn():
    arm = choose_arm("braccio")
    assert stored_colours(arm) == ADVISED_COLOURS
    teach(arm, "{")
    assert stored_colours(arm) == ADVISED_COLOURS
