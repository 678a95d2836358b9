"""Why an arm gets no design, and the smallest change to the arm that gets it one."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice, product
from typing import NamedTuple

from hanoi_robot.planner.formats import counted
from hanoi_robot.rig.model import Rig, Tolerances
from hanoi_robot.workshop.design.designer import Designer
from hanoi_robot.workshop.design.rig_toml import key_edits
from hanoi_robot.workshop.tools import workshop_tool

MOST_SEARCHES = 3
SAME_LIMIT_DEG = 2.0
"""A joint's limit this near the end of its servo's travel is taken to be that end."""


class ArmChange(NamedTuple):
    """A change to the arm, and the rig that results."""

    trouble: float
    """How much work it is for the owner. It serves only to rank the changes."""
    description: str
    rig: Rig


def explain_failure(rig: Rig, counts: Sequence[int], failed: Designer) -> str:
    """Return a message on why the designer found nothing for any of these numbers of disks.

    It names the least troublesome change to the arm with which a design then passed, if any.
    """
    cause, changes = _diagnose(rig, min(counts), failed)
    changes.sort(key=lambda change: change.trouble)
    designer = replace(failed, effort=200)  # Several changes are tried, so each search is short.
    promising = (change for change in changes if designer.layouts(change.rig, min(counts))[1])
    for change in islice(promising, MOST_SEARCHES):
        if design := designer.design(change.rig, counts):
            return (
                f"No design works, because {cause}. With {change.description}, the arm can move "
                f"{counted(design[0].disks.count, 'disk')}. If its frame allows that change, set "
                f"{', '.join(key_edits(rig, change.rig))}, and design again."
            )
    return (
        f"No design works, because {cause}, and no one change to a joint, a servo, a length or the "
        "tool fixes that. Check the file's figures against the arm, and design again."
    )


def _diagnose(rig: Rig, count: int, failed: Designer) -> tuple[str, list[ArmChange]]:
    """Return why no design has `count` disks, and the changes that might remove that cause."""
    disks = counted(count, "disk")
    better_tools = [
        ArmChange(3.5 + rank / 2, description, changed)
        for rank, (description, changed) in enumerate(workshop_tool(rig).upgrades())
    ]
    if not failed.puzzles(rig, count):
        return f"the tool cannot take {disks}", better_tools
    if failed.fault:
        return (
            f"the arm is not accurate enough for {disks} ({failed.fault.message.rstrip('.')})",
            [*better_tools, *_stronger_servos(rig), *_closer_tolerances(rig)],
        )
    return (
        f"there is no place where the arm can reach {disks} and rest beside them",
        [*_other_joint_ranges(rig), *_stronger_servos(rig), *_other_lengths(rig), *better_tools],
    )


def _other_joint_ranges(rig: Rig) -> Iterator[ArmChange]:
    """Yield changes that shift one joint's range, by refitting its horn, or that widen it."""
    for name, joint in rig.joints.items():
        if name != "base":  # A layout is turned to suit the base's range.
            for by_deg in (-15, 15, -30, 30, -45, 45, -60, 60, -90, 90):
                yield _refitted_horn(rig, name, by_deg)
        for by_deg in (10, 20, 40):
            wider = joint.but(min_deg=joint.min_deg - by_deg, max_deg=joint.max_deg + by_deg)
            yield ArmChange(
                trouble=1 + by_deg / 10,
                description=f"the {name} free to turn {by_deg} degrees further each way",
                rig=rig.but(joints=rig.joints | {name: wider}),
            )


def _refitted_horn(rig: Rig, name: str, by_deg: float) -> ArmChange:
    """Return the change that turns a servo's horn on its shaft.

    Only those limits of the joint move that are the ends of the servo's travel.
    """
    joint = rig.joints[name]
    servo = rig.servos[name]
    limits = {
        key: getattr(joint, key) + by_deg
        for key, end_deg in zip(("min_deg", "max_deg"), servo.encoding.range_deg, strict=True)
        if abs(getattr(joint, key) - end_deg) < SAME_LIMIT_DEG
    }
    way = "higher" if by_deg > 0 else "lower"
    return ArmChange(
        trouble=abs(by_deg) / 30,
        description=f"the {name}'s horn refitted {abs(by_deg)} degrees {way}",
        rig=rig.but(
            joints=rig.joints | {name: joint.but(**limits)},
            servos=rig.servos | {name: servo.but(centre_deg=servo.centre_deg + by_deg)},
        ),
    )


def _stronger_servos(rig: Rig) -> Iterator[ArmChange]:
    """Yield changes that fit a stronger, stiffer servo at one loaded joint, or at all of them."""
    groups = [*((name,) for name in rig.arm.loaded_joints), rig.arm.loaded_joints]
    for names, times in product(groups, (1.5, 2, 4)):
        stronger = {
            name: rig.servos[name].but(
                stall_nm=round(rig.servos[name].stall_nm * times, 2),
                sag_deg_per_nm=round(rig.servos[name].sag_deg_per_nm / times, 2),
            )
            for name in names
        }
        yield ArmChange(
            trouble=times + len(names),
            description=f"a servo {times:g} times as strong at the {' and the '.join(names)}",
            rig=rig.but(servos=rig.servos | stronger),
        )


def _other_lengths(rig: Rig) -> Iterator[ArmChange]:
    """Yield changes that make one of the arm's links longer or shorter."""
    for (key, where), by_mm in product(rig.arm.lengths.items(), (20, -20, 40, -40, 80)):
        length_mm = getattr(rig.arm, key) + by_mm
        if length_mm > rig.gripper.throat_mm:
            yield ArmChange(
                trouble=3 + abs(by_mm) / 20,
                description=f"{abs(by_mm)} mm {'more' if by_mm > 0 else 'less'} {where}",
                rig=rig.but(arm=rig.arm.but(**{key: length_mm})),
            )


def _closer_tolerances(rig: Rig) -> Iterator[ArmChange]:
    """Yield changes that tighten the tolerances: to the defaults, and to half of those."""
    usual = rig.tolerances.but(
        **{key: min(value, getattr(Tolerances(), key)) for key, value in rig.tolerances}
    )
    if usual != rig.tolerances:
        yield ArmChange(
            1, "servos that calibrate to the usual tolerances", rig.but(tolerances=usual)
        )
    halved = usual.but(zero_deg=usual.zero_deg / 2, sag_percent=usual.sag_percent / 2)
    yield ArmChange(3.2, "servos that calibrate twice as closely", rig.but(tolerances=halved))
