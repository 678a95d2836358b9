from xml.etree import ElementTree

import pytest

from hanoi_robot import Arrangement
from hanoi_robot.planner.colours import ADVISED_COLOURS, hex_code

COLOURS = list(map(hex_code, ADVISED_COLOURS))


def disks_drawn(arrangement):
    """Return the picture, and each disk's middle, top and width, narrowest first."""
    svg = ElementTree.fromstring(arrangement._repr_svg_())
    bars = [bar for bar in svg.findall("{*}rect") if bar.get("fill") in COLOURS]
    boxes = [[float(bar.get(name)) for name in ("x", "y", "width")] for bar in bars]
    return svg, sorted(((x + w / 2, y, w) for x, y, w in boxes), key=lambda disk: disk[2])


def test_each_disk_is_drawn_on_its_peg_with_the_larger_below():
    svg, (one, two, three) = disks_drawn(Arrangement.parse("左:3,1 右:2", pegs=("左", "中", "右")))
    pegs = {text.text: float(text.get("x")) for text in svg.findall("{*}text")}
    assert (one[0], two[0], three[0]) == (pegs["左"], pegs["右"], pegs["左"])
    assert one[1] < two[1] == three[1]


@pytest.mark.parametrize("disks", [1, 64])
def test_any_tower_fits_the_picture(disks):
    svg, drawn = disks_drawn(Arrangement.tower(disks, "E", "ABCDE"))
    assert len(drawn) == disks
    assert all(top > 0 and x + width / 2 < int(svg.get("width")) for x, top, width in drawn)
