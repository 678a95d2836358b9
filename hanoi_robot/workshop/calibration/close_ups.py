"""The close views in which a person lines a link up with the angle card, or the hand with a peg.

Each function takes an arm and a pose. So it draws the wanted pose, and in a rehearsal also the
simulated arm as it stands, from the same side and with the same lines.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Literal

import numpy as np

from hanoi_robot.rig import Pose, Rig
from hanoi_robot.rig.kinematics import driven_deg, forward
from hanoi_robot.rig.pose import Floats, Spot
from hanoi_robot.workshop.calibration.questions import JogKeys
from hanoi_robot.workshop.page.pictures import ButtonArrow, CloseUp, LineRole, SightLine

Side = Literal["above", "side", "front"]
CARD_MM = 160.0
"""The side of the printed angle card."""
CARD_STEP_DEG = 15
"""The card has a line at every multiple of this."""
BUBBLE_MM_PER_DEG = 10.0
"""A spirit level is drawn several times its size, and so is its bubble's travel."""
VIAL_MM = 90.0
UP = np.array([0.0, 0.0, 1.0])
CAPTIONS = {"above": "From above", "side": "From your left", "front": "From the front"}


def servo_close_up(rig: Rig, pose: Pose, servo: str, angle_deg: float, keys: JogKeys) -> CloseUp:
    """Return the view in which one servo's joint is lined up at an angle. `keys` turn it."""
    if rig.servos[servo].held:
        return _roll_close_up(rig, pose)
    if servo == "base":
        return _base_close_up(rig, pose, angle_deg, keys)
    if rig.arm.in_words(servo, angle_deg):
        return _ruler_close_up(rig, pose, servo, angle_deg, keys)
    return _card_close_up(rig, pose, servo, angle_deg, keys)


def _card_close_up(rig: Rig, pose: Pose, servo: str, angle_deg: float, keys: JogKeys) -> CloseUp:
    """Return a link from the side, with the angle card behind its joint."""
    before, link = rig.arm.links_at(servo)
    slopes_deg = rig.arm.slopes_deg(pose.angles_deg)
    arrow_deg = 0.0 if before is None else slopes_deg[before]
    joint = forward(rig, pose)[link]
    outward = _level(pose.base_deg)

    def along(slope_deg: float) -> Floats:
        """Return the direction that has this slope in the arm's plane."""
        slope = math.radians(slope_deg)
        return np.asarray(math.cos(slope) * outward + math.sin(slope) * UP)

    half_mm = CARD_MM / 2
    corners = [joint + half_mm * math.sqrt(2) * along(arrow_deg + 45 + 90 * n) for n in range(4)]
    rays = [
        _line("print", joint, joint + half_mm * along(arrow_deg + turn_deg))
        for turn_deg in range(0, 360, CARD_STEP_DEG)
    ]
    point = joint + half_mm * along(arrow_deg)
    barbs = [point + half_mm / 6 * along(arrow_deg + turn_deg) for turn_deg in (150, -150)]
    wanted = along(arrow_deg + angle_deg)
    length_mm = 1.4 * half_mm
    tip = joint + length_mm * along(slopes_deg[link])
    swing = along(slopes_deg[link] + 90)
    return CloseUp(
        "From your right",  # So that forward is on the left, as its buttons are.
        (joint + 0.45 * length_mm * wanted).tolist(),
        (2.1 * half_mm, 2.1 * half_mm),
        pose.base_deg + 90,
        lines=[
            _line("card", *corners),
            *rays,
            _line("print", barbs[0], point, barbs[1], label="arrow"),
            _line("part", joint, tip),
            _line("target", joint, joint + 1.12 * length_mm * wanted, label=f"{abs(angle_deg):g}°"),
        ],
        arrows=_arrows(keys, swing, at=joint + 0.75 * (tip - joint), apart_mm=18),
    )


def _base_close_up(rig: Rig, pose: Pose, angle_deg: float, keys: JogKeys) -> CloseUp:
    """Return the arm from above, over the template's line at an angle."""
    reach_mm = float(np.hypot(*forward(rig, pose)[-1, :2]))
    origin = np.zeros(3)
    wanted = reach_mm * _level(angle_deg)
    hand = reach_mm * _level(pose.base_deg)
    return CloseUp(
        CAPTIONS["above"],
        (0.55 * wanted).tolist(),
        (1.35 * reach_mm, 1.35 * reach_mm),
        bearing_deg=0.0,
        from_above=True,
        lines=[
            _line("part", origin, 1.1 * hand),
            _line("target", origin, 1.2 * wanted, label=f"{abs(angle_deg):g}°"),
        ],
        arrows=_arrows(keys, _level(pose.base_deg + 90), at=0.7 * hand, apart_mm=reach_mm / 7),
    )


def _ruler_close_up(rig: Rig, pose: Pose, servo: str, angle_deg: float, keys: JogKeys) -> CloseUp:
    """Return a boom from the side, with a line at the height that a ruler should show."""
    angles_deg = driven_deg(rig, pose)
    angles_deg[rig.arm.joint_names.index(servo)] = angle_deg
    wanted = forward(rig, Pose(*rig.arm.pose_deg(angles_deg.tolist()), pose.grip_mm))[:2].mean(0)
    boom = forward(rig, pose)[:2].mean(axis=0)
    outward = _level(pose.base_deg)
    return CloseUp(
        CAPTIONS["side"],
        wanted.tolist(),
        (90.0, max(60.0, 2 * abs(boom[2] - wanted[2]) + 20)),
        pose.base_deg - 90,
        lines=[
            _across("part", boom, 25 * outward),
            _across("target", wanted, -42 * outward, label=f"{wanted[2]:.0f} mm"),
        ],
        arrows=_arrows(keys, UP),
    )


def _roll_close_up(rig: Rig, pose: Pose) -> CloseUp:
    """Return the hand from the front, with a level line through both pads."""
    centre = forward(rig, pose)[-1]
    half_mm = rig.gripper.aside_mm(pose.grip_mm) + 25
    aside = _level(pose.base_deg + 90)
    lines = [
        _across("part", centre, rig.gripper.aside_mm(pose.grip_mm) * aside),
        _across("target", centre, half_mm * aside, label="level"),
    ]
    size_mm = (2.2 * half_mm, 1.6 * half_mm)
    return CloseUp(CAPTIONS["front"], centre.tolist(), size_mm, pose.base_deg, lines=lines)


def jaws_close_up(rig: Rig, pose: Pose, disk: int | None, keys: JogKeys | None = None) -> CloseUp:
    """Return the jaws from above, round a disk that a person holds, or round nothing."""
    tool = rig.gripper
    aside = _level(pose.base_deg + 90)
    centre = forward(rig, pose)[-1] + tool.side_mm(pose.grip_mm) * aside
    pad = tool.ahead_mm * _level(pose.base_deg)
    lines = [_across("part", centre + way * pose.grip_mm / 2 * aside, pad) for way in (-1, 1)]
    width_mm = rig.disks.diameter_mm(disk) if disk else tool.opening_mm
    if disk:
        rims = (centre + way * width_mm / 2 * aside for way in (-1, 1))
        lines += [_across("target", rim, 2 * pad) for rim in rims]
    beyond_a_pad = centre + pose.grip_mm / 2 * aside + 1.5 * pad
    room_mm = max(width_mm, pose.grip_mm) + 30
    return CloseUp(
        CAPTIONS["above"],
        centre.tolist(),
        (room_mm, 0.8 * room_mm),
        pose.base_deg,
        from_above=True,
        lines=lines,
        arrows=_arrows(keys, aside, at=beyond_a_pad, apart_mm=1) if keys else [],
        held_disk=disk,
    )


def mark_close_ups(
    rig: Rig, pose: Pose, mark: Spot, foot: Spot, sides: Sequence[Side], jogs: Mapping[str, JogKeys]
) -> list[CloseUp]:
    """Return a view of one peg from each of `sides`.

    The point of the tool that is at `foot` belongs on `mark`. `jogs` has the keys for those of
    `Linkage.hand_axes` that are jogged.
    """
    centre = np.array([*mark.xy_mm, mark.height_mm])
    foot_mm = np.array([*foot.xy_mm, foot.height_mm])
    ways = {"across": _level(mark.angle_deg + 90), "out": _level(mark.angle_deg), "up": UP}
    tool_halves_mm = {
        "across": rig.gripper.aside_mm(pose.grip_mm),
        "out": rig.gripper.ahead_mm,
        "up": 4.0,
    }

    def view(side: Side, level_axis: str, upright_axis: str) -> CloseUp:
        """Return the view that shows these two axes, drawn back as far as the hand is off."""
        halves_mm = [
            max(tool_halves_mm[axis], 14) + max(8, abs((foot_mm - centre) @ ways[axis]))
            for axis in (level_axis, upright_axis)
        ]
        lines = []
        arrows: list[ButtonArrow] = []
        for axis in (level_axis, upright_axis):
            lines.append(_across("target", centre, 500 * ways[axis]))
            if axis in jogs:
                arrows += _arrows(jogs[axis], ways[axis])
        lines.append(_across("part", foot_mm, tool_halves_mm[level_axis] * ways[level_axis]))
        lines.append(_across("part", foot_mm, 4 * ways[upright_axis]))
        return CloseUp(
            CAPTIONS[side],
            centre.tolist(),
            (2 * halves_mm[0], 2 * halves_mm[1]),
            mark.angle_deg - 90 if side == "side" else mark.angle_deg,
            from_above=side == "above",
            lines=lines,
            arrows=arrows,
            # From the side, the other pegs would stand in the way.
            puzzle_depth_mm=rig.disks.diameters_mm[0] / 2 if side == "side" else 500,
        )

    axes = {"above": ("across", "out"), "side": ("out", "up"), "front": ("across", "up")}
    return [view(side, *axes[side]) for side in sides]


def level_close_up(rig: Rig, pose: Pose, keys: JogKeys) -> CloseUp:
    """Return the hand from the side, with a spirit level lying on it."""
    wrist, grip = forward(rig, pose)[-2:]
    ahead = (grip - wrist) / np.linalg.norm(grip - wrist)
    middle = (wrist + grip) / 2 + (rig.arm.hand_height_mm / 2 + 9) * UP
    most_mm = VIAL_MM / 2 - 8
    # A bubble runs to the higher end.
    shift_mm = min(max(BUBBLE_MM_PER_DEG * rig.arm.tilt_deg(pose), -most_mm), most_mm)
    turns = np.linspace(0, 2 * math.pi, num=16)[:, None]
    bubble = middle + (shift_mm + 7 * np.cos(turns)) * ahead + 5 * np.sin(turns) * UP
    corners = ((-1, -1), (1, -1), (1, 1), (-1, 1))
    vial = [middle + end * VIAL_MM / 2 * ahead + side * 8 * UP for end, side in corners]
    ticks = [_across("target", middle + way * 10 * ahead, 14 * UP) for way in (-1, 1)]
    return CloseUp(
        "Spirit level",
        (middle - 10 * UP + 12 * ahead).tolist(),
        (max(rig.arm.hand_mm, VIAL_MM) + 50, 70.0),
        pose.base_deg - 90,
        lines=[_line("vial", *vial), _line("bubble", *bubble), *ticks],
        arrows=_arrows(keys, UP),
    )


def with_earlier_part(now: CloseUp, earlier: CloseUp, yes: str) -> CloseUp:
    """Return a view that shows where its part has come from, and no target.

    Only the arrow labelled `yes` is kept, and it gets that word in place of its label.
    """
    lines = [line for line in now.lines if line.role != "target"]
    parts = [replace(line, role="earlier") for line in earlier.lines if line.role == "part"]
    parts[0] = replace(parts[0], label="before")
    arrows = [replace(arrow, label="yes") for arrow in now.arrows if arrow.label == yes]
    return replace(now, lines=[*lines, *parts], arrows=arrows)


def _level(bearing_deg: float) -> Floats:
    """Return the level direction that has a bearing."""
    bearing = math.radians(bearing_deg)
    return np.array([math.cos(bearing), math.sin(bearing), 0.0])


def _line(role: LineRole, *points: Floats, label: str = "") -> SightLine:
    """Return the line through some points."""
    return SightLine(role, np.round(points, 2).tolist(), label)


def _across(role: LineRole, middle: Floats, half: Floats, label: str = "") -> SightLine:
    """Return the straight line that runs `half` to each side of its middle."""
    return _line(role, middle - half, middle + half, label=label)


def _arrows(
    keys: JogKeys, more: Floats, at: Floats | None = None, apart_mm: float = 0.0
) -> list[ButtonArrow]:
    """Return the arrows of two keys, given the direction `more`. They start `apart_mm` from `at`.

    Without a place, they are drawn at the picture's edge.
    """
    return [
        ButtonArrow(label, way.tolist(), None if at is None else (at + apart_mm * way).tolist())
        for label, way in ((keys.less_label, -more), (keys.more_label, more))
    ]
