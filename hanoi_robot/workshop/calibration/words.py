"""The wizard's sentences. Left and right are a visitor's, who faces the arm across the pegs."""

import numpy as np

from hanoi_robot.errors import SAME_ARM
from hanoi_robot.planner import Arrangement, Move
from hanoi_robot.planner.formats import counted
from hanoi_robot.rig import Rig
from hanoi_robot.rig.calibration.fit import Fit, MarkResidual
from hanoi_robot.rig.calibration.measurements import Mark
from hanoi_robot.rig.kinematics import reach_mm
from hanoi_robot.rig.servos import Servo
from hanoi_robot.rig.solids import working_heights_mm
from hanoi_robot.workshop.calibration.marks import marks
from hanoi_robot.workshop.tools import guide

SUPPORT = "Support the arm, which is about to go limp."
LAY_AT_REST = "The servos are off. Lay the hand in its resting place."
WATCH_IT_LIFT = "Watch the arm lift at each joint in turn."
HOLDS_ITSELF_UP = "Did each joint lift, and does the arm hold its hand up there?"
TRIAL = "Now a trial: the arm will take disk 1 once round the pegs. Watch each pick."


# One servo at a time.


def hold(rig: Rig, name: str) -> str:
    if name == "gripper":
        return "Hold the hand clear of things. The gripper alone will jump to about half open."
    return (
        "Hold the arm up, clear of the pegs, roughly so that "
        f"{_aligned(rig, name, rig.servos[name].centre_deg)}. "
        f"The {name} servo alone will jump to its centre. Keep your fingers out of the joint."
    )


def watch(name: str) -> str:
    return f"Watch the {name}: it is about to turn a little."


def direction(rig: Rig, name: str) -> str:
    if name == "gripper":
        return "Did the jaws open?"
    if name == "base":
        return "Did the base turn anticlockwise, seen from above?"
    if question := rig.arm.upward.get(name):
        return question
    slope_deg = sum(rig.servos[joint].centre_deg for joint in _carrying(rig, name))
    way = "back, away from the pegs" if slope_deg > 45 else "upward"
    return f"Did the {_links(rig, name)[-1]} swing {way}?"


def _links(rig: Rig, name: str) -> list[str]:
    """Return the link that a servo turns, after the one that it turns against, if that moves."""
    hinges, driven = rig.arm.pose_joints[1:], rig.arm.drives[name]
    first, last = hinges.index(driven[0]), hinges.index(driven[-1])
    return [rig.arm.links[index].name for index in (first - 1, last) if index >= 0]


def _carrying(rig: Rig, name: str) -> tuple[str, ...]:
    """Return the joints whose angles add up to the slope of this one's link."""
    joints = rig.arm.loaded_joints
    return joints[: joints.index(name) + 1] if len(_links(rig, name)) > 1 else (name,)


def did_not_move(name: str) -> str:
    return (
        f"The {name} servo did not move. Check its plug, its pin in the rig file and the servo "
        "supply, run `hanoi-robot doctor`, and calibrate again."
    )


def align(rig: Rig, name: str, angle_deg: float) -> str:
    wanted = _aligned(rig, name, angle_deg)
    within = "a millimetre" if rig.arm.in_words(name, angle_deg) else "two degrees"
    return f"Turn the {name} until {wanted}, to within {within}. Keep holding the arm."


def _aligned(rig: Rig, name: str, degrees: float) -> str:
    size = f"{abs(degrees):g} degrees"
    if rig.servos[name].held:
        return "the jaws are side by side"
    if name == "base":
        way = f"{size} {'anticlockwise' if degrees > 0 else 'clockwise'} of " if degrees else ""
        return f"the arm faces {way}straight ahead, along the template's centre line"
    if own_words := rig.arm.in_words(name, degrees):
        return own_words
    *before, link = _links(rig, name)
    if not before:
        slope = f"{size} {'above' if degrees > 0 else 'below'} level"
        return f"the {link} is { {0.0: 'level', 90.0: 'upright'}.get(degrees, slope) }"
    bend = f"bent {size} {'up' if degrees > 0 else 'down'} from" if degrees else "in line with"
    return f"the {link} is {bend} the {before[0]}"


def pinch(rig: Rig, diameter_mm: float) -> str:
    which = "largest" if diameter_mm == rig.disks.diameters_mm[-1] else "smallest"
    return (
        f"Hold the {which} disk ({diameter_mm:g} mm) between the pads. Close the jaws until both "
        "pads just touch it, and it still slides out."
    )


def end_of_range(name: str) -> str:
    return f"The {name} servo is at the end of its range. If that is not far enough, press x."


def too_little_travel(rig: Rig, name: str, angle_deg: float) -> str:
    turn_deg, line = abs(angle_deg - rig.servos[name].centre_deg), rig.servos[name].encoding
    return (
        f"The {name} servo cannot turn its joint {turn_deg:g} degrees within {line.allowed}, as "
        f"the rig file says it can. Check that nothing blocks it, and that [servos.{name}] has "
        "the range, scale and gear ratio of the servo that is fitted."
    )


def wild_zero(name: str, off_deg: float) -> str:
    return (
        f"The {name} servo's zero seems to be {off_deg:.0f} degrees off. Either its horn is on "
        "wrongly, or the servo is too weak for the arm and gives way. Refit the horn, or fit a "
        f"stronger servo, then run `hanoi-robot calibrate` {SAME_ARM}."
    )


def servo_found(stated: Servo, found: Servo, name: str) -> str:
    off = counted(
        round(abs(found.encoding.centre - stated.encoding.centre) / found.scale), "degree"
    )
    turned = "is reversed, and " if found.direction != stated.direction else ""
    news = f"The {name} servo {turned}has its zero {off} from the rig file's."
    if abs((ratio := stated.scale / found.scale) - 1) > 0.1:
        news += f" It turns {ratio:.1f} times as far as the rig file says, which is allowed for."
    return news


def refit(rig: Rig, name: str, short_deg: float) -> str:
    return (
        f"The {name} servo runs out of travel {short_deg:.1f} degrees short of its work. Refit its "
        f"horn, or, if it can turn beyond {rig.servos[name].encoding.allowed}, widen that range in "
        "the rig file."
    )


def put_the_horn_on(rig: Rig, name: str) -> str:
    centre_deg = rig.servos[name].centre_deg
    wanted = "the jaws are half open" if name == "gripper" else _aligned(rig, name, centre_deg)
    return f"The servo is holding still. Take its horn off, and put it back on so that {wanted}."


def clock(mhz: float) -> str:
    return f"The zeros are off the same way, as if the PCA9685 ran at about {mhz:.1f} MHz."


def set_the_clock(mhz: float) -> str:
    return f"Before you refit a horn, set oscillator_mhz = {mhz:.1f} and calibrate again."


# Strength.


def too_weak(rig: Rig, name: str, load_nm: float) -> str:
    return (
        f"The {name} must lift {load_nm:.2f} Nm, but by servos.{name}.stall_nm it gives way at "
        f"{rig.servos[name].joint_stall_nm:.2f}. Correct that figure or the arm's masses, or fit a "
        "stronger servo."
    )


def joint_holds(name: str) -> str:
    return f"Did the {name} lift, and does it stay there?"


def gives_way(rig: Rig, name: str) -> str:
    return (
        f"The {name} servo gives way under the arm's weight. Check the servo supply's voltage "
        f"under load, or fit a servo with the {rig.servos[name].stall_nm:g} Nm of "
        f"servos.{name}.stall_nm. Then run `hanoi-robot calibrate --servo {name}` {SAME_ARM}."
    )


def did_not_rise(rig: Rig) -> str:
    return f"The hand did not rise, although every joint holds. {_measure(rig)}"


# The marks.


def lay_out(rig: Rig, arrangement: Arrangement) -> str:
    stacks = ", ".join(
        f"{' under '.join(f'disk {disk}' for disk in disks)} on {peg}"
        for peg, disks in arrangement.to_dict().items()
        if disks
    )
    then = (
        "The servos stay off while you guide the hand."
        if rig.reports
        else "Lay the hand in its resting place and stand clear: the arm will jump up a little, "
        "then move slowly."
    )
    return f"Put {stacks}, each in the middle, and no others; disk 1 is the smallest. {then}"


def aim(rig: Rig, mark: Mark, depth_mm: float) -> str:
    plan, level = marks(rig), " Tilt the hand until it is level." * mark.level
    fixed = (
        " The arm cannot go in or out: if it is over 2 mm off that way, move the plinth and screw "
        "it down again."
    )
    return (
        f"Mark {plan.index(mark) + 1} of {len(plan)}: {mark}.{level} "
        f"{guide(rig).aim(rig, mark, depth_mm)}{fixed * (not rig.arm.reaches)}"
    )


def drawing(rig: Rig, mark: Mark, depth_mm: float) -> str:
    """Draw the hand on a mark. It is plain ASCII, for any console."""
    lines = [("From above", "From the side"), *guide(rig).drawing(rig, mark, depth_mm)]
    return "\n".join(f"{left:^15}    {right}".rstrip() for left, right in lines)


def without_advice(refusal: Exception) -> str:
    """Return a motion's refusal without its pointer to `check`, which knows only the rig file."""
    return str(refusal).removesuffix(" `hanoi-robot check` shows what would help.")


def goes_no_further(refusal: str) -> str:
    return f"{refusal} Try another way or a finer step. If it cannot get there, press x."


def out_of_reach(rig: Rig, mark: Mark, refusal: str) -> str:
    why = refusal.replace("The arm cannot go there", "").rstrip(".")
    return f"The hand cannot get to {mark}{why}. {_measure(rig)}"


def past_its_limit(rig: Rig, measured: Rig, name: str, short_deg: float) -> str:
    heights_mm = np.linspace(*working_heights_mm(measured), 9)
    spans = [
        reach_mm(measured, heights_mm, measured.grasp(d).holding_mm) for d in (1, rig.disks.count)
    ]
    why = f"its {name} would go {short_deg:.1f} degrees past its limit"
    if np.isinf(short_deg):
        why = "its links cannot span the distance"
    if spans[0] and spans[1] and spans[0][0] <= spans[1][1]:
        why += f". It works at pegs {spans[0][0]:.0f} to {spans[1][1]:.0f} mm from its base"
    return f"As measured, this arm cannot do its work: {why}. {_measure(rig)}"


def cannot_work(rig: Rig, refusal: Exception) -> str:
    return f"As measured, t{without_advice(refusal)[1:]} {_measure(rig)}"


def _measure(rig: Rig) -> str:
    keys = ", ".join(f"arm.{key}" for key in rig.arm.lengths)
    of_tool = "finger_mm" if "finger_mm" in dict(rig.gripper) else next(iter(rig.gripper.lengths))
    return (
        f"Measure {keys} and gripper.{of_tool}, correct them in the rig file, and run "
        "`hanoi-robot check`, which says where the pegs can stand."
    )


def disagrees(miss: MarkResidual) -> str:
    return f"The mark at {miss.mark} is {miss.held_out_mm:.0f} mm from where the others put it."


def no_fit(rig: Rig, fit: Fit) -> str:
    worst = fit.outliers[0]
    key = max(rig.arm.lengths, key=lambda key: abs(fit.shifts[f"arm.{key}"]))
    return (
        f"No arm like the rig file's fits these marks. {disagrees(worst)} Check that no horn or "
        f"peg is loose, and the pegs' places and heights. Measure the lengths, first arm.{key}, "
        f"{rig.arm.lengths[key]}. Then run `hanoi-robot calibrate --peg {worst.mark.peg}`, or "
        f"`--restart`, {SAME_ARM}."
    )


def fitted(fit: Fit) -> str:
    worst = max(fit.residuals, key=lambda miss: miss.distance_mm)
    return (
        f"The fit leaves {fit.rms_mm:.1f} mm over {len(fit.residuals)} marks (root mean square), "
        f"and at most {worst.distance_mm:.1f} mm, at {worst.mark}."
    )


# The trial.


def restack(tower: Arrangement) -> str:
    return f"The calibration is saved. Stack all {tower.disks} disks on {tower.pegs[0]}."


def trial(move: Move) -> str:
    return (
        f"Was disk {move.disk} picked cleanly from {move.source}, and does it lie on {move.target}?"
    )


def trial_failed(move: Move) -> str:
    return (
        "The trial failed, so this calibration is not in use. The marks are kept: run "
        f"`hanoi-robot calibrate --peg {move.source}` if the pick was wrong, `--peg {move.target}` "
        f"if the landing was, or `--servo gripper` if the disk slipped, {SAME_ARM}."
    )
