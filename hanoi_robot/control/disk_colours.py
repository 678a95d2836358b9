"""The colours in which an arm's disks are drawn: as its camera was taught, or else as advised."""

import colorsys
from collections.abc import Sequence
from contextlib import suppress

from hanoi_robot.backends.choice import ArmChoice, real_arm_folder
from hanoi_robot.errors import HanoiError
from hanoi_robot.planner.colours import ADVISED_COLOURS, Colour
from hanoi_robot.vision.camera_file import load_camera

BRIGHTEST = 0.94
"""The value at which the brightest disk is drawn, however dim the camera's pictures were."""
DARKEST = 0.5
"""No disk is drawn with a lower value, or it would be lost on a dark page."""


def drawn_colours(paints: Sequence[tuple[float, float, float]]) -> tuple[Colour, ...]:
    """Return the colours for taught paints, each a hue in degrees, a saturation and a value.

    Disks that the camera was not shown have their advised colours.
    """
    brightest = max((value for _, _, value in paints), default=1.0)
    colours = []
    for hue_deg, saturation, value in paints:
        drawn_value = max(DARKEST, BRIGHTEST * value / brightest)
        red, green, blue = colorsys.hsv_to_rgb(hue_deg / 360, saturation, drawn_value)
        colours.append((round(255 * red), round(255 * green), round(255 * blue)))
    return (*colours, *ADVISED_COLOURS[len(colours) :])


def stored_colours(arm: ArmChoice) -> tuple[Colour, ...]:
    """Return the disks' colours by an arm's stored teaching, or with none the advised colours.

    A simulator that has no teaching of its own stands for the real arm, and has its disks.
    """
    for folder in (arm.folder, real_arm_folder(arm.rig)):
        with suppress(HanoiError):  # Whatever opens the camera reports a damaged teaching.
            if taught := load_camera(folder):
                return drawn_colours(taught.paints)
    return ADVISED_COLOURS
