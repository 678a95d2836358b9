"""The small changes that a search may make to a rig. Each returns None where it cannot be made."""

from hanoi_robot.rig import Rig
from hanoi_robot.workshop.design.placing import Site, placed, site_of
from hanoi_robot.workshop.design.search import Step
from hanoi_robot.workshop.tools.jaws import is_snug

SETTINGS = {
    "grip_height_mm": (2.0, 100.0),
    "lift_clearance_mm": (10.0, 30.0),
    "jaw_clearance_mm": (4.0, 20.0),
    "squeeze_mm": (4.0, 10.0),
    "set_down_mm": (2.0, 8.0),
}
"""The range of each motion setting. With less lift, a swinging disk clips a tip in physics."""
THICKNESS_MM = (10.0, 22.0)
PEG_OVER_STACK_MM, LEAST_GAP_MM = 6.0, 6.0


def setting(key: str, by_mm: float) -> Step:
    def step(rig: Rig) -> Rig | None:
        value, (least, most) = getattr(rig.motion, key) + by_mm, SETTINGS[key]
        if key == "jaw_clearance_mm":  # In time a disk wanders as far as its hole lets it.
            least = max(least, rig.guide.play_mm + 3)
        return rig.but(motion=rig.motion.but(**{key: value})) if least <= value <= most else None

    return step


def set_down(rig: Rig) -> Rig | None:
    """Take each disk all the way down its peg."""
    if rig.motion.let_go_below_tip_mm is None or is_snug(rig):
        return None
    return rig.but(motion=rig.motion.but(let_go_below_tip_mm=None))


def moved(room: float, out_mm: float = 0, up_mm: float = 0, apart_mm: float = 0) -> Step:
    def step(rig: Rig) -> Rig | None:
        radius_mm, floor_mm, spacing_mm = site_of(rig)
        # An angle is rounded up, which would otherwise part the pegs a little at every step.
        site = Site(radius_mm + out_mm, floor_mm + up_mm, spacing_mm + apart_mm - 1)
        touching_mm = rig.disks.diameters_mm[-1] + max(2 * rig.guide.play_mm, LEAST_GAP_MM)
        after = None if apart_mm < 0 and site.spacing_mm < touching_mm else placed(rig, site, room)
        return after if after and after.pegs != rig.pegs else None

    return step


def thicker(room: float, by_mm: float, grip_by_mm: float) -> Step:
    """Change the disks' thickness, and with it the pegs' height and the settings that follow it."""

    def step(rig: Rig) -> Rig | None:
        disks, motion = rig.disks.but(thickness_mm=rig.disks.thickness_mm + by_mm), rig.motion
        if not (rig.pegs.height_mm and THICKNESS_MM[0] <= disks.thickness_mm <= THICKNESS_MM[1]):
            return None
        motion = motion.but(
            grip_height_mm=motion.grip_height_mm + grip_by_mm,
            let_go_below_tip_mm=motion.let_go_below_tip_mm and motion.let_go_below_tip_mm + by_mm,
        )
        pegs = rig.pegs.but(height_mm=rig.pegs.height_mm + by_mm * disks.count)
        rig = rig.but(disks=disks, pegs=pegs, motion=motion)
        return placed(rig, site_of(rig), room)

    return step


def shorter_pegs(room: float) -> Step:
    def step(rig: Rig) -> Rig | None:
        pegs = rig.pegs.but(height_mm=rig.pegs.height_mm - 2)
        if pegs.height_mm < rig.disks.count * rig.disks.thickness_mm + PEG_OVER_STACK_MM:
            return None
        return placed(rig.but(pegs=pegs), site_of(rig), room)

    return step


def steadier(room: float) -> list[Step]:
    """Return what may make any puzzle more reliable, the least trouble first."""
    return [
        *(setting("grip_height_mm", mm) for mm in (1, -1)),
        *(setting("jaw_clearance_mm", mm) for mm in (2, -2)),
        setting("lift_clearance_mm", 4),
        setting("set_down_mm", 2),
        setting("squeeze_mm", 2),
        set_down,
        moved(room, apart_mm=10),
        *(moved(room, out_mm=mm) for mm in (-15, 15)),
        *(moved(room, up_mm=mm) for mm in (15, -15)),
    ]


def quicker(room: float) -> list[Step]:
    return [
        setting("lift_clearance_mm", -2),
        moved(room, apart_mm=-3),
        moved(room, out_mm=-5),
        moved(room, up_mm=10),
        setting("jaw_clearance_mm", -1),
    ]
