"""The outcome of a drift check, and the words for it."""

import math
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING

from hanoi_robot.drift.bound import Bound
from hanoi_robot.errors import SAME_ARM
from hanoi_robot.rig.dots import DOT_COLOURS
from hanoi_robot.rig.drift import Drift

if TYPE_CHECKING:
    from hanoi_robot.drift.diagnosis import Diagnosis

WARNING_SHARE = 0.6
"""The owner is warned once a joint has used this share of the bound."""
RECORD_AGAIN = f"run `hanoi-robot drift --record` {SAME_ARM}"
DOTS_HIDDEN = (
    "The camera does not find the dots on the hand. Clear the view, and light the hand from the "
    f"front. If they have come off, stick them on again and {RECORD_AGAIN}. If the arm points far "
    "from where it should, tighten its horns and calibrate it."
)
UNEXPLAINED = (
    "No drift explains where the dots are. Keep the view clear. If that does not help, look for a "
    "loose horn or a loose dot."
)


class DriftOutcome(StrEnum):
    """How a check ended. The values are those of the exhibit's API."""

    IN_PLACE = "in_place"
    CORRECTED = "corrected"
    BEYOND_BOUND = "beyond_bound"
    NOT_CONFIRMED = "not_confirmed"
    PUZZLE_MOVED = "puzzle_moved"
    DOT_MOVED = "dot_moved"
    CANNOT_SEE = "cannot_see"
    NO_PATH = "no_path"


@dataclass(frozen=True)
class DriftReport:
    """What one check found, and what it did."""

    outcome: DriftOutcome
    message: str
    """The finding in whole sentences, with the next step if one is needed."""
    mm: float | None = None
    """How far the hand was off at the pegs before any correction, if that could be measured."""
    drift: Drift | None = None
    """The joints' drift since calibration, if that could be measured."""
    is_rough: bool = False
    """Whether `drift` says only where the hand is, and little about each joint."""
    warning: str | None = None
    """Something to mend, which does not stop the arm."""
    measured_more: bool = False
    """Whether the first stops passed the alarm."""
    picture: Path | None = None

    @property
    def passed(self) -> bool:
        """Whether the arm may go on to move disks."""
        return self.outcome in (DriftOutcome.IN_PLACE, DriftOutcome.CORRECTED)

    def __str__(self) -> str:
        """Return the message, with any warning."""
        return " ".join(filter(None, (self.message, self.warning)))


def in_place(found: "Diagnosis", alarm_mm: float) -> DriftReport:
    """Report a hand that is within the alarm. Warn of a dot that has moved or is missing."""
    message = f"{_how_far(found)}, which is within this arm's alarm of {alarm_mm:g} mm."
    dots = dot_trouble(found, knocked_mm=alarm_mm)
    warning = dots and f"{dots} Until then, drift cannot be corrected."
    return DriftReport(DriftOutcome.IN_PLACE, message, found.mm, found.drift, warning=warning)


def corrected(found: "Diagnosis", before: Drift, left_mm: float) -> DriftReport:
    """Report a drift that was corrected, of which a second check found `left_mm`."""
    message = (
        f"The hand was {found.mm:.1f} mm off at the pegs, most likely because "
        f"{_likely_change(found, before)}. That is corrected, and a second check found "
        f"{left_mm:.1f} mm."
    )
    return DriftReport(DriftOutcome.CORRECTED, message, found.mm, found.drift)


def beyond_bound(found: "Diagnosis", bound: Bound) -> DriftReport:
    """Report a drift that is too large to correct."""
    joint, change, remedy = _furthest(found.drift, bound)
    message = (
        f"{_how_far(found)}. Most likely {change} since calibration. Nothing is corrected beyond "
        f"{bound.zero_deg:g} degrees or {bound.sag_percent:g} % of sag. {remedy} Then "
        f"{_calibrate(joint)}."
    )
    is_rough = not found.is_explained
    return DriftReport(DriftOutcome.BEYOND_BOUND, message, found.mm, found.drift, is_rough)


def too_low(found: "Diagnosis") -> DriftReport:
    """Report a hand that the first stop showed to be too low to cross the pegs."""
    message = (
        f"The hand is about {found.lowered_mm:.0f} mm too low, which is beyond the bound, so the "
        f"check went no further and nothing is corrected. Most likely the {found.likely_joint} has "
        f"slipped. Tighten the screw in each horn. Then run `hanoi-robot calibrate` {SAME_ARM}."
    )
    return DriftReport(DriftOutcome.BEYOND_BOUND, message, found.mm, found.drift, is_rough=True)


def out_of_travel(found: "Diagnosis", joint: str) -> DriftReport:
    """Report a drift whose correction a servo has no range left for."""
    message = (
        f"{_how_far(found)}. The {joint} servo has no travel left to make up for that, so nothing "
        f"is corrected. Refit its horn as it was, and tighten it. Then {_calibrate(joint)}."
    )
    return DriftReport(DriftOutcome.BEYOND_BOUND, message, found.mm, found.drift)


def not_confirmed(found: "Diagnosis", second: "Diagnosis") -> DriftReport:
    """Report an arm that did not stay where a correction should have put it."""
    joint = second.loose_joint or second.likely_joint
    message = (
        f"{_how_far(found)}, and does not go back to the same place twice, so nothing is "
        f"corrected. Most likely the {joint} is loose. Tighten the screw in its horn, or replace "
        f"the servo if its gears slip. Then {_calibrate(joint)}."
    )
    return DriftReport(DriftOutcome.NOT_CONFIRMED, message, found.mm)


def puzzle_moved(found: "Diagnosis") -> DriftReport:
    """Report that the pegs have moved, and not a joint."""
    most_mm = max(found.pegs_mm.values())
    pegs = [peg for peg, moved_mm in found.pegs_mm.items() if moved_mm > most_mm / 4]
    what = f"Peg {pegs[0]}" if len(pegs) == 1 else "The puzzle, or the arm's base,"
    flag = f" --peg {pegs[0]}" if len(pegs) == 1 else ""
    message = (
        f"{what} has moved by {most_mm:.1f} mm. No joint is to blame, so nothing is corrected. Put "
        f"it back and screw it down, or run `hanoi-robot calibrate{flag}` {SAME_ARM}."
    )
    return DriftReport(DriftOutcome.PUZZLE_MOVED, message, found.mm)


def dot_moved(trouble: str) -> DriftReport:
    """Report a dot in trouble, while the other does not show the hand to be in place."""
    message = (
        f"{trouble} The hand may be off as well, which one dot cannot tell. If the arm has been "
        "missing disks, calibrate it first."
    )
    return DriftReport(DriftOutcome.DOT_MOVED, message)


def cannot_see(message: str) -> DriftReport:
    """Report pictures that measure nothing."""
    return DriftReport(DriftOutcome.CANNOT_SEE, f"The drift check failed. {message}")


def no_path(refusal: Exception) -> DriftReport:
    """Report a stop that the arm cannot reach, with its limits or its correction as they are."""
    message = (
        f"The drift check could not be finished. {refusal} If the rig file was edited, "
        f"{RECORD_AGAIN}."
    )
    return DriftReport(DriftOutcome.NO_PATH, message)


def not_recorded(unmeasured: DriftReport) -> str:
    """Return why an arm is not recorded again, given the check that could not measure it."""
    return (
        "Nothing was recorded, because the arm could not be checked against its old record, and a "
        "new one would take any drift for the right aim. If the arm has been solving cleanly, add "
        f"--trust-aim. Otherwise calibrate it. The check said: {unmeasured.message}"
    )


def view_trouble(found: "Diagnosis") -> str | None:
    """Return why a check's pictures cannot be trusted, with the next step, or None if they can."""
    if len(found.lost_pegs) == len(found.pegs_mm):
        return (
            "The camera does not see the puzzle where it was. Uncover the camera or put it back, "
            f"or else teach it again and {RECORD_AGAIN}."
        )
    if found.lost_pegs:
        peg = found.lost_pegs[0]
        return (
            f"The plinth of peg {peg} is hidden, or has moved far. Clear the view, or put it back "
            "where it was calibrated."
        )
    if min(found.dots_mm) == math.inf:
        return DOTS_HIDDEN
    if found.camera_shook:
        return "The camera moved between its pictures. Fix it firmly, and keep the view clear."
    return None


def dot_trouble(found: "Diagnosis", knocked_mm: float) -> str | None:
    """Return which dots are missing or have moved by `knocked_mm`, and the next step, or None."""
    troubles = [
        f"The {colour} dot is missing or hidden."
        if moved_mm == math.inf
        else f"The {colour} dot has moved {moved_mm:.1f} mm on the hand."
        for colour, moved_mm in zip(DOT_COLOURS, found.dots_mm, strict=True)
        if moved_mm > knocked_mm
    ]
    if not troubles:
        return None
    return f"{' '.join(troubles)} Stick it on firmly, and {RECORD_AGAIN}."


def growth_warning(drift: Drift, bound: Bound) -> str | None:
    """Return a warning if a corrected drift is nearing the bound, or else None."""
    if bound.used_by(drift) < WARNING_SHARE:
        return None
    joint, change, remedy = _furthest(drift, bound)
    return (
        f"Drift is growing: {change} since calibration. The robot makes up for that, but will "
        f"stop at {bound.zero_deg:g} degrees or {bound.sag_percent:g} % of sag. {remedy} Then "
        f"{_calibrate(joint)}."
    )


def _how_far(found: "Diagnosis") -> str:
    """Return a sentence, without its full stop, that says how far off the hand is."""
    return f"The hand is {found.mm:.1f} mm off at the pegs"


def _calibrate(joint: str) -> str:
    """Return the advice to calibrate one servo, as the end of a sentence."""
    return f"run `hanoi-robot calibrate --servo {joint}` {SAME_ARM}"


def _slipped(joint: str, zero_deg: float) -> str:
    """Return a clause that says how far a joint has slipped."""
    return f"the {joint} has slipped by {abs(zero_deg):.1f} degrees"


def _sagged(joint: str, percent: float) -> str:
    """Return a clause that says how much more or less a joint sags."""
    return f"the {joint} has come to sag {abs(percent):.0f} % {'more' if percent > 0 else 'less'}"


def _likely_change(found: "Diagnosis", before: Drift) -> str:
    """Return a clause about the greater of the likely joint's two changes since `before`."""
    joint = found.likely_joint
    zero_deg = found.drift.zeros_deg[joint] - before.zeros_deg.get(joint, 0.0)
    percent = found.drift.sags_percent[joint] - before.sags_percent.get(joint, 0.0)
    return _sagged(joint, percent) if found.sag_is_likelier else _slipped(joint, zero_deg)


def _largest(by_joint: dict[str, float]) -> tuple[str, float]:
    """Return the joint whose value is furthest from 0, and that value."""
    return max(by_joint.items(), key=lambda each: abs(each[1]), default=("", 0.0))


def _furthest(drift: Drift, bound: Bound) -> tuple[str, str, str]:
    """Return the joint that has used most of a bound, a clause about its drift, and a remedy."""
    slipped, zero_deg = _largest(drift.zeros_deg)
    sagging, percent = _largest(drift.sags_percent)
    if abs(zero_deg) / bound.zero_deg >= abs(percent) / bound.sag_percent:
        return slipped, _slipped(slipped, zero_deg), "Tighten the screw in its horn."
    remedy = "Check the servos' supply voltage, and replace that servo if it is worn."
    return sagging, _sagged(sagging, percent), remedy
