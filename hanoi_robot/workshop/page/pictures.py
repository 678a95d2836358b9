"""The arm, and close views of it, as `web/views/arm.js` draws them."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Literal

from hanoi_robot.control.scene import believed_world
from hanoi_robot.planner import Arrangement
from hanoi_robot.rig import Pose, Rig
from hanoi_robot.rig.kinematics import rest_pose
from hanoi_robot.view import geometry_json, scene_json
from hanoi_robot.view.stage_json import Places
from hanoi_robot.workshop.page.screen import Json

YOUR_ARM = "Your simulated arm"
"""The heading of a rehearsal's pictures of what really happens."""
FOCUS_MM = 45.0
"""The radius of the ring that shows, on the whole arm, where its close views are."""
WIDEST_FOCUS_MM = 200.0
"""A view that is wider than this shows most of the arm, and needs no ring."""
Point = Sequence[float]
"""A place or a direction as x, y and z, in millimetres."""
LineRole = Literal["card", "print", "target", "part", "earlier", "vial", "bubble"]
"""A `card` and its `print` lie behind the arm. The `part` is to be lined up with the `target`, and
`earlier` is where the part was. A spirit level has a `vial` and a `bubble`."""


@dataclass(frozen=True)
class SightLine:
    """A line that is drawn into a close view."""

    role: LineRole
    points_mm: Sequence[Point]
    label: str = ""
    """Written at the last point."""


@dataclass(frozen=True)
class ButtonArrow:
    """The way that one button moves the arm, under that button's label."""

    label: str
    direction: Point
    at_mm: Point | None
    """Where it starts, or None for the picture's edge."""


@dataclass(frozen=True)
class CloseUp:
    """A view without perspective, in which an eye can judge whether two things line up."""

    caption: str
    centre_mm: Point
    size_mm: tuple[float, float]
    """The width and the height that must be in view."""
    bearing_deg: float
    """Where the eye is, from +x towards +y. From above, that side is at the picture's foot."""
    from_above: bool = False
    lines: Sequence[SightLine] = ()
    arrows: Sequence[ButtonArrow] = ()
    puzzle_depth_mm: float | None = None
    """The puzzle is drawn this far before and behind the centre. With None it is left out."""
    held_disk: int | None = None
    """A disk that a person holds level at the centre."""


def arm_column(
    heading: str,
    rig: Rig,
    pose: Pose,
    disks: Places,
    close_ups: Sequence[CloseUp] = (),
    *,
    room_for: Pose | None = None,
    is_live: bool = False,
) -> Json:
    """Return one column of the arm's view: the whole arm in 3D, and any close views of it.

    The picture also has `room_for` a pose outside the arm's work. One that `is_live` follows the
    page's live scene.
    """
    geometry = geometry_json(rig)
    if room_for:
        geometry["extremes"].append(scene_json(rig, room_for, ()))
    scene = posed_scene(rig, pose, disks)
    if close_ups and max(close_ups[0].size_mm) < WIDEST_FOCUS_MM:
        scene["focus"] = {"centre_mm": close_ups[0].centre_mm, "radius_mm": FOCUS_MM}
    return {
        "heading": heading,
        "geometry": geometry,
        "scene": scene,
        "close_ups": [asdict(close_up) for close_up in close_ups],
        "is_live": is_live,
    }


def view_at_rest(rig: Rig, disks: Arrangement, heading: str = "It should look like this") -> Json:
    """Return the data for an `arm` view of the arm at rest, with the disks as given."""
    world = believed_world(rig, disks, rest_pose(rig), None)
    return {"columns": [arm_column(heading, rig, world.pose, world.disks)]}


def posed_scene(rig: Rig, pose: Pose, disks: Places, pull: float = 0.0) -> dict[str, object]:
    """Return a scene with the base's angle, which the joints of an upright arm do not show."""
    return scene_json(rig, pose, disks, pull=pull) | {"base_deg": pose.base_deg}
