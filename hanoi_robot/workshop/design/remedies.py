"""Why an arm gets no design, and the smallest change to it or its puzzle that gets it one."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice, product
from typing import NamedTuple

from hanoi_robot.planner.formats import counted
from hanoi_robot.rig.model import Rig, Tolerances
from hanoi_robot.workshop.check.report import CheckReport
from hanoi_robot.workshop.design.designer import Designer
from hanoi_robot.workshop.guides import workshop_guide
from hanoi_robot.workshop.tools import workshop_tool

MOST_SEARCHES = 3
SHORT_EFFORT = 200
"""Several changes to the arm are tried, so each search is short."""
LEAST_RIM_MM = 4.0
"""A drill would split a wooden disk that is left with a narrower ring than this."""
SECOND_DRILL_MM = 3.0
"""If the first drill is not enough, one this much wider is tried."""
SAME_LIMIT_DEG = 2.0
"""A joint's limit this near the end of its servo's travel is taken to be that end."""


class ArmChange(NamedTuple):
    """A change to the arm, and the rig that results."""

    trouble: float
    """How much work it is for the owner. It serves only to rank the changes."""
    description: str
    rig: Rig


class Remedy(NamedTuple):
    """A change with which a design passed, and that design."""

    cause: str
    """Why nothing works without it, as words to follow "because"."""
    action: str
    """What the owner must do, as an order: "drill the holes to 9 mm"."""
    changed: Rig
    """The rig that the design began with, with the change made."""
    designed: Rig
    report: CheckReport


def find_remedy(rig: Rig, counts: Sequence[int], failed: Designer) -> Remedy | None:
    """Return the least troublesome change with which a design passes, or None if none was found.

    `failed` is the designer that found nothing for any of these numbers of disks.
    """
    if failed.keep_puzzle and failed.fault:
        for hole_mm in _wider_holes_mm(rig):
            action = f"drill the holes to {hole_mm:g} mm"
            # With the same effort, this is the very design that following the advice gives.
            drilled = _with_holes(rig, hole_mm)
            if design := _trying(action, failed, failed.effort).design(drilled, counts):
                cause = f"holes of {rig.disks.hole_mm:g} mm leave too little room round the pegs"
                return Remedy(cause, action, drilled, *design)

    cause, changes = _diagnose(rig, min(counts), failed)
    changes.sort(key=lambda change: change.trouble)
    promising = (change for change in changes if failed.layouts(change.rig, min(counts))[1])
    for change in islice(promising, MOST_SEARCHES):
        action = f"rebuild the arm with {change.description}"
        if design := _trying(action, failed, SHORT_EFFORT).design(change.rig, counts):
            return Remedy(cause, action, change.rig, *design)
    return None


def failure_cause(rig: Rig, counts: Sequence[int], failed: Designer) -> str:
    """Return why a designer found nothing for these numbers of disks, to follow "because"."""
    return _diagnose(rig, min(counts), failed)[0]


def _trying(action: str, designer: Designer, effort: int) -> Designer:
    """Return a designer like this one, whose progress says which remedy it is trying."""
    return replace(
        designer,
        effort=effort,
        on_step=lambda step: designer.on_step(f"{step}, if you {action}"),
    )


def _wider_holes_mm(rig: Rig) -> list[float]:
    """Return at most two drill sizes to try on a puzzle's holes, the smaller first.

    The first is the least that makes room for printed aids, such as cone caps on the pegs.
    """
    if not rig.disks.hole_mm:
        return []
    widest_mm = math.floor(rig.disks.diameters_mm[0] - 2 * LEAST_RIM_MM)
    drills_mm = [float(mm) for mm in range(math.floor(rig.disks.hole_mm) + 1, widest_mm + 1)]
    if not drills_mm:
        return []
    first_mm = next((mm for mm in drills_mm if _takes_aids(_with_holes(rig, mm))), drills_mm[0])
    return sorted({first_mm, min(first_mm + SECOND_DRILL_MM, drills_mm[-1])})


def _takes_aids(rig: Rig) -> bool:
    """Say whether there are printed parts that would help to centre the rig's disks."""
    return workshop_guide(rig).with_printed_aids() != rig


def _with_holes(rig: Rig, hole_mm: float) -> Rig:
    """Return the rig with holes of this diameter in its disks."""
    return rig.but(disks=rig.disks.but(hole_mm=hole_mm))


def _diagnose(rig: Rig, count: int, failed: Designer) -> tuple[str, list[ArmChange]]:
    """Return why no design has `count` disks, and the changes that might remove that cause."""
    disks = counted(count, "disk")
    better_tools = [
        ArmChange(3.5 + rank / 2, description, changed)
        for rank, (description, changed) in enumerate(workshop_tool(rig).upgrades())
    ]
    puzzles = failed.puzzles(rig, count)
    if not puzzles:
        return f"the tool cannot take {disks}", better_tools
    if failed.keep_puzzle and (misfit := _first_misfit(puzzles[0])):
        return f"the puzzle does not suit the arm ({misfit.rstrip('.')})", better_tools
    if failed.fault:
        return (
            f"the arm is not accurate enough for {disks} ({failed.fault.message.rstrip('.')})",
            [*better_tools, *_stronger_servos(rig), *_closer_tolerances(rig)],
        )
    return (
        f"there is no place where the arm can reach {disks} and rest beside them",
        [*_other_joint_ranges(rig), *_stronger_servos(rig), *_other_lengths(rig), *better_tools],
    )


def _first_misfit(puzzle: Rig) -> str | None:
    """Return the first reason why a puzzle cannot work wherever it stands, or None."""
    return next(chain(puzzle.guide.misfits(), puzzle.gripper.misfits(puzzle.guide, None)), None)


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
