"""Rig files with a magnet or a cup that cannot work, and what they are told."""

import pytest

from hanoi_robot.errors import InputError
from hanoi_robot.rig.loading import parse_rig
from testbed.rigs import edited, edited_text


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (("height_mm = 0 ", "diameter_mm = 5\nheight_mm = 60 "), "where a peg would be"),
        (("hold_n = 4 ", "hold_n = 0.1 "), "a lift takes"),
        (("washer_mm = 16", "washer_mm = 0"), "Give each a washer"),
        (("base_mm = 28", "base_mm = 33"), "must fit within the smallest disk"),
        (("support_height_mm = 40", "support_height_mm = 10"), "hangs 19 mm below the palm"),
        (("angle_deg = -55", "angle_deg = -55\ngrip_mm = 1"), "rests switched off"),
        (("radius_mm = 130, angle_deg = 0", "radius_mm = 135, angle_deg = 0"), "reaches 130"),
        (("hand_mm = 50", "hand_mm = 150"), "more than the whole arm"),
        (('kind = "magnet"', 'kind = "suction"'), "servos.valve is missing"),
    ],
)
def test_a_rig_that_cannot_work_is_refused_with_the_cause(change, words):
    with pytest.raises(InputError, match=words):
        parse_rig(edited_text(change, name="crane"), "rig")


def test_jaws_need_their_own_settings_and_a_servo():
    with pytest.raises(InputError, match=r"motion\.squeeze_mm is missing"):
        edited(("squeeze_mm = 6", ""))
    with pytest.raises(InputError, match="needs a servo, not a switch"):
        edited(("[servos.gripper]", '[servos.gripper]\nkind = "switch"\n[servos.x]\nheld = true'))
