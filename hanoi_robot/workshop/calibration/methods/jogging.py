"""Teaching servos that do not report: a person jogs the arm with keys until it looks right."""

import math
from dataclasses import dataclass, replace
from functools import partial

from hanoi_robot.errors import SAME_ARM, InputError, MachineError
from hanoi_robot.motion.homing import Homing
from hanoi_robot.rig import Pose, Rig
from hanoi_robot.rig.calibration.fit import Fit
from hanoi_robot.rig.calibration.measurements import Mark, Sighting
from hanoi_robot.rig.calibration.reach import shortfalls
from hanoi_robot.rig.kinematics import driven_deg, pose_at, rest_pose, spot_of
from hanoi_robot.rig.pose import Spot
from hanoi_robot.workshop.calibration import close_ups, goals, marks, phrases
from hanoi_robot.workshop.calibration.mark_stage import reliable_fit, teach_marks
from hanoi_robot.workshop.calibration.methods.jogging_servos import ServoStage
from hanoi_robot.workshop.calibration.methods.method import TeachingMethod
from hanoi_robot.workshop.calibration.mover import Mover
from hanoi_robot.workshop.calibration.questions import (
    YES_OR_NO,
    Goal,
    JogAxis,
    JogKeys,
    Key,
    Question,
    TrueState,
    jog,
)
from hanoi_robot.workshop.calibration.run_up import Arrival
from hanoi_robot.workshop.page.pictures import CloseUp
from hanoi_robot.workshop.tools import workshop_tool

STEPS_MM = (6.0, 2.0, 0.5)
FAR_STEPS_MM = (12.0, 3.0, 0.5)
"""For the first mark at a peg's tip, over which the hand waits 20 to 50 mm up."""
SAFE_SIGMAS = 4.0
"""The hand stops by itself this many standard deviations of its height above anything."""
HOPELESS_DEG = 5.0
"""No further mark could bring a joint that is this far out of range within it."""
PALM_MARGIN_MM = 4.0
LEAST_SPARE_MM = 2.0
"""The jaws are narrowed for the palm's sake only until they are this much wider than the disk."""
_AXES = {
    "tilt": JogAxis(Key.NOSE_DOWN, Key.NOSE_UP, "nose up", "nose down"),
    "across": JogAxis(Key.LEFT, Key.RIGHT, "too far right", "too far left"),
    "out": JogAxis(Key.IN, Key.OUT, "too far out", "too far in"),
    "up": goals.HEIGHT,
}
"""How each of `Linkage.hand_axes` is jogged, in the order in which a person mends them."""
_KEYS = {
    "tilt": JogKeys(Key.NOSE_DOWN, "nose down", Key.NOSE_UP, "nose up"),
    "across": JogKeys(Key.LEFT, "left", Key.RIGHT, "right"),
    "out": JogKeys(Key.IN, "in", Key.OUT, "out"),
    "up": JogKeys(Key.DOWN, "down", Key.UP, "up"),
}


@dataclass(frozen=True)
class HandOnMark(Goal):
    """The hand is jogged to a mark, with the peg `depth_mm` behind the middle of the pads."""

    mark: Mark
    depth_mm: float = 0.0

    def axes(self, rig: Rig) -> list[str]:
        """Return the axes that are jogged at this mark. Tilt is one only where it is levelled."""
        arm_axes = [axis for axis in _AXES if axis in rig.arm.hand_axes]
        return [axis for axis in arm_axes if axis != "tilt" or self.mark.level]

    def height_mm(self, rig: Rig) -> float:
        """Return the grip centre's height above the plinth, with the tool's foot on the mark."""
        return marks.landmark_height_mm(rig, self.mark) + rig.gripper.below_mm

    def spot(self, rig: Rig) -> Spot:
        """Return where the grip centre is when the hand is on the mark."""
        on_axis = marks.spot_on_axis(rig, self.mark.peg, self.height_mm(rig))
        return on_axis.moved(out_mm=self.depth_mm)

    def errors(self, state: TrueState) -> dict[JogAxis, float]:
        """Return how many millimetres the simulated hand is off the mark, on each jogged axis."""
        wanted = self.spot(state.rig)
        hand = spot_of(state.rig, state.world.pose)
        errors_mm = {
            "tilt": state.rig.arm.hand_mm * math.radians(state.rig.arm.tilt_deg(state.world.pose)),
            "across": math.radians(hand.angle_deg - wanted.angle_deg) * hand.radius_mm,
            "out": hand.radius_mm - wanted.radius_mm,
            "up": hand.height_mm - wanted.height_mm,
        }
        return {_AXES[axis]: errors_mm[axis] for axis in self.axes(state.rig)}

    def close_ups(self, rig: Rig, pose: Pose) -> list[CloseUp]:
        """Return views of the tool's foot and the mark, and of a spirit level if one is needed."""
        jogs = {axis: _KEYS[axis] for axis in self.axes(rig)}
        mark = marks.spot_on_axis(rig, self.mark.peg, marks.landmark_height_mm(rig, self.mark))
        foot = spot_of(rig, pose).moved(out_mm=-self.depth_mm, up_mm=-rig.gripper.below_mm)
        views = close_ups.mark_close_ups(rig, pose, mark, foot, workshop_tool(rig).seen_from, jogs)
        if "tilt" in jogs:
            views.append(close_ups.level_close_up(rig, pose, jogs["tilt"]))
        return views


class TeachingByJogging(TeachingMethod):
    """Each servo is lined up alone. Then the arm comes near each mark, and is jogged the rest."""

    settling_frames = 0  # A person waits for the arm to stop, without being asked.
    joint_columns = ("scale",)
    needs = (
        "Allow about an hour. Have the disks, the angle card from template.pdf, some tape and "
        "a small spirit level at hand."
    )
    _refusal = ""
    """Why the latest key at the present mark could not be followed, if it could not."""

    def teach_before_moving(self) -> Mover:
        """Line up each servo while a person holds the arm, then have the disks laid out."""
        servos = ServoStage(self.rig, self.notebook, self.drive, self.operator)
        servos.run()
        text = (
            f"{phrases.lay_out(self.rig)} Lay the hand in its resting place and stand clear: the "
            "arm will jump up a little, then move slowly."
        )
        question = Question(
            text, pose=rest_pose(self.rig), title="Lay out the disks", disks=marks.layout(self.rig)
        )
        while self.operator.ask(replace(question, back=bool(servos.taught))) is Key.BACK:
            servos.forget_last()
            servos.run()
        self.drive.believe(marks.layout(self.rig))
        fit = reliable_fit(self.notebook, self.notebook.fit())
        return Mover(self.drive, fit, marks.layout(self.rig), SAFE_SIGMAS)

    def energise(self, mover: Mover) -> None:
        """Switch the arm on above its resting place, and check that every joint can lift it."""
        mover.energise(Homing(mover.motion.frame(mover.stance), (), mover.stance))
        self.operator.tell("Watch the arm lift at each joint in turn.")
        with mover.raised_at_each_joint():
            self._require_strength(mover)

    def teach_while_moving(self, mover: Mover) -> Fit:
        """Have the hand jogged to every mark that the notebook lacks, and return the fit."""
        return teach_marks(
            self.notebook, partial(self._sight, mover), self.operator.tell, mover.adopt
        )

    def _require_strength(self, mover: Mover) -> None:
        """Ask whether the raised arm holds itself up. If not, raise MachineError to say why."""
        pose = mover.stance.pose
        driven = zip(self.rig.arm.joint_names, driven_deg(mover.rig, pose).tolist(), strict=True)
        angles_deg = {name: angle for name, angle in driven if name in self.rig.arm.loaded_joints}
        text = "Did each joint lift, and does the arm hold its hand up there?"
        question = Question(text, YES_OR_NO, goals.JointsHeld(angles_deg), pose, title="The lift")
        if self.operator.ask(question) is Key.YES:
            return
        for name, angle_deg in angles_deg.items():
            text = f"Did the {name} lift, and does it stay there?"
            question = replace(question, text=text, goal=goals.JointsHeld({name: angle_deg}))
            if self.operator.ask(question) is Key.NO:
                raise MachineError(
                    f"The {name} servo gives way under the arm's weight. Check the servo supply's "
                    "voltage under load, or fit a servo with the "
                    f"{self.rig.servos[name].stall_nm:g} Nm of servos.{name}.stall_nm. Then run "
                    f"`hanoi-robot calibrate --servo {name}` {SAME_ARM}."
                )
        raise MachineError(
            f"The hand did not rise, although every joint holds. {phrases.remeasure(self.rig)}"
        )

    def _sight(self, mover: Mover, mark: Mark, may_go_back: bool) -> Sighting | None:
        """Have the hand jogged to a mark, and return its commands there, or None to go back.

        Raise MachineError if the hand cannot get there, even with the peg further back in the jaws.
        """
        self._approach(mover, mark)
        self._refusal = ""
        for depth_mm in _depths_mm(mover.rig, mark):
            goal = HandOnMark(mark, depth_mm)
            key = self._jog_to(mover, goal, may_go_back)
            if key is not Key.CANNOT:
                break
        else:
            why = self._refusal.replace("The arm cannot go there", "").rstrip(".")
            raise MachineError(f"The hand cannot get to {mark}{why}. {phrases.remeasure(self.rig)}")
        joints = self.rig.arm.joint_names
        sighting = Sighting(
            mark=mark,
            height_mm=goal.height_mm(self.rig),
            depth_mm=depth_mm,
            gap_mm=jaw_gap_mm(self.rig, mark),
            commands={name: self.drive.given[name] for name in (*joints, "gripper")},
            directions=dict(zip(joints, mover.directions.tolist(), strict=True)),
        )
        mover.lift_off()
        return None if key is Key.BACK else sighting

    def _approach(self, mover: Mover, mark: Mark) -> None:
        """Bring the hand to a safe height above a mark.

        Before going down to a disk, raise MachineError if the marks so far show that a joint is
        hopelessly short of its work.
        """
        if mark.at == "disk" and mover.knows_the_arm:
            for shortfall in shortfalls(mover.rig):
                if shortfall.degrees > HOPELESS_DEG and not shortfall.of_travel:
                    raise MachineError(phrases.past_its_limit(mover.rig, shortfall))
        above_mm = {
            "tip": self.rig.motion.lift_clearance_mm,
            "disk": self.rig.disks.thickness_mm / 3,
        }
        spot = HandOnMark(mark).spot(mover.rig)
        mover.approach(mark.peg, spot, above_mm[mark.at], jaw_gap_mm(self.rig, mark), mark.side)

    def _jog_to(self, mover: Mover, goal: HandOnMark, may_go_back: bool) -> Key:
        """Move the hand as the keys say, and return the key that ends the jog.

        The hand comes down on to most marks, as it does on to a disk. It comes up to the wide ones,
        which are clear of everything, and the difference between the two shows the friction.
        """
        arrival = Arrival(
            goal.mark.side, rising=goal.mark.wide and self.notebook.notes.with_friction
        )

        def move(key: Key, step_mm: float) -> None:
            """Nudge the hand one step in a key's direction, or say why it cannot go."""
            shifts_mm = {
                f"{name}_mm": {axis.more: step_mm, axis.less: -step_mm}.get(key, 0.0)
                for name, axis in _AXES.items()
            }
            try:
                mover.nudge(arrival, **shifts_mm)
            except InputError as refusal:
                self._refusal = phrases.without_advice(refusal)
                self.operator.tell(
                    f"{self._refusal} Try another way or a finer step, or answer that "
                    "the hand cannot get there."
                )

        question = self._question(goal, may_go_back)
        first_step = 1 if mover.knows_the_arm else 0  # A known arm has already come near.
        is_far = goal.mark.at == "tip" and not goal.mark.wide
        sizes_mm = FAR_STEPS_MM if is_far else STEPS_MM
        return jog(self.operator, question, move, sizes_mm, "mm", first_step)

    def _question(self, goal: HandOnMark, may_go_back: bool) -> Question:
        """Return the question that says where to jog the hand, with its keys and its sketch."""
        plan = self.notebook.marks
        sentences = [
            "First tilt the hand until a spirit level on it is level." if goal.mark.level else "",
            workshop_tool(self.rig).aim(goal.mark, goal.depth_mm),
            self.rig.arm.aiming_note,
        ]
        if "tilt" in self.rig.arm.hand_axes:
            level = goal.mark.level
            sentences.append("Last, see that it is still level." if level else "Ignore any tilt.")
        rows = [
            ("From above", "From the side"),
            *workshop_tool(self.rig).drawing(goal.mark, goal.depth_mm),
        ]
        return Question(
            " ".join(filter(None, sentences)),
            goal=goal,
            pose=pose_at(self.rig, goal.spot(self.rig), jaw_gap_mm(self.rig, goal.mark)),
            sketch="\n".join(f"{left:^15}    {right}".rstrip() for left, right in rows),
            back=may_go_back,
            title=f"Mark {plan.index(goal.mark) + 1} of {len(plan)}: {goal.mark}",
            jogs=tuple(_KEYS[axis] for axis in goal.axes(self.rig)),
        )


def jaw_gap_mm(rig: Rig, mark: Mark) -> float:
    """Return how far the jaws are open while the hand is jogged to a mark.

    At a tip it is the smallest or the largest disk's width. At a disk it just clears that disk: a
    wider gap would draw the pads back, and so bring the palm up to the plinth.
    """
    if mark.at == "tip":
        return rig.disks.diameters_mm[-1 if mark.wide else 0]
    if mark.wide:  # The jaws go down beside the stack, to come up to the mark.
        return rig.grasp(rig.disks.count).open.gap_mm
    grasp = rig.grasp(min(rig.pegs.names.index(mark.peg) + 1, rig.disks.count))
    gap_mm = min(grasp.holding_mm + rig.motion.jaw_clearance_mm, grasp.open.gap_mm)
    while (
        _palm_room_mm(rig, gap_mm) < PALM_MARGIN_MM and gap_mm > grasp.holding_mm + LEAST_SPARE_MM
    ):
        gap_mm -= 1
    return gap_mm


def _palm_room_mm(rig: Rig, gap_mm: float) -> float:
    """Return how far the palm is from a plinth, with its peg midway along pads so far apart."""
    tool = rig.gripper
    return float(tool.throat_mm - tool.setback_mm(gap_mm) - rig.pegs.plinth_width_mm / 2)


def _depths_mm(rig: Rig, mark: Mark) -> list[float]:
    """Return how far behind the pads' middle the peg may be put at a mark, the best first.

    All but the first are for an arm that cannot fold far enough. An eye can judge each. Down at a
    disk, those that would bring the palm up to the plinth are left out.
    """
    tool = rig.gripper
    depths = sorted({0.0, tool.leeway_mm / 2, tool.leeway_mm})
    if mark.at == "tip":
        return depths
    room_mm = _palm_room_mm(rig, jaw_gap_mm(rig, mark))
    return [depth for depth in depths if depth == 0 or depth < room_mm - PALM_MARGIN_MM]
