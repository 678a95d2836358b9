"""Teaching servos that report: a person moves the limp arm, and its encoders say where it is."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from hanoi_robot.control.homing import no_way_home
from hanoi_robot.drivers.driver import Feedback
from hanoi_robot.errors import InputError, MachineError
from hanoi_robot.motion.homing import unfold
from hanoi_robot.rig import Pose, Rig
from hanoi_robot.rig.calibration.fit import Fit
from hanoi_robot.rig.calibration.measurements import Mark, ServoNotes, ServoReading, Sighting
from hanoi_robot.rig.kinematics import pose_at, rest_pose, spot_of
from hanoi_robot.rig.pose import Spot
from hanoi_robot.workshop.calibration import close_ups, marks, phrases
from hanoi_robot.workshop.calibration.direct_drive import SETTLING_FRAMES
from hanoi_robot.workshop.calibration.mark_stage import teach_marks
from hanoi_robot.workshop.calibration.methods.by_hand_mechanics import measure_mechanics
from hanoi_robot.workshop.calibration.methods.method import TeachingMethod
from hanoi_robot.workshop.calibration.mover import Mover
from hanoi_robot.workshop.calibration.questions import Goal, Key, Question, TrueState
from hanoi_robot.workshop.guides import workshop_guide
from hanoi_robot.workshop.page.pictures import CloseUp

MOVING_FINGER = "the moving finger on the arm's left, as seen from its base"
ROLL_TRIES = 3
MOST_ROLL_DEG = 30.0
"""A hand that is rolled further than this from level no longer pinches a peg where it should."""
TOUCH_STEADIER = 3
"""Fingers that touch something are placed this many times as well as a hand in the air."""


@dataclass(frozen=True)
class ArmPlaced(Goal):
    """A person moves the limp arm. Whatever is not given here stays as it is."""

    gap_mm: float | None = None
    """The width of the thing that the fingers close on."""
    mark: Mark | None = None
    disk: int | None = None
    """The hand goes to this disk, where it lies."""
    to_rest: bool = False

    def pose_by_hand(self, state: TrueState, shake_mm: Callable[[], float]) -> Pose:
        """Return the pose in which a slightly unsteady person holds the simulated arm."""
        pose = rest_pose(state.rig) if self.to_rest else state.world.pose
        if self.gap_mm is None:
            return pose.with_grip(state.world.pose.grip_mm)
        gap_mm = self.gap_mm + shake_mm() / TOUCH_STEADIER
        if self.mark:
            pose = _pinching(state.rig, _pinch_spot(state.rig, self.mark), self.gap_mm, shake_mm)
        elif self.disk:
            place = Spot.at(*state.world.disks[self.disk - 1]).moved(up_mm=state.rig.grip_height_mm)
            pose = _pinching(state.rig, place, gap_mm, shake_mm)
        return pose.with_grip(gap_mm)

    def close_ups(self, rig: Rig, pose: Pose) -> list[CloseUp]:
        """Return views of the fingers on their mark or their disk. Other poses need none."""
        if self.mark is None:
            if self.gap_mm is None:
                return []
            sizes_mm = rig.disks.diameters_mm
            disk = 1 + sizes_mm.index(min(sizes_mm, key=lambda size: abs(size - pose.grip_mm)))
            return [close_ups.jaws_close_up(rig, pose, disk)]
        mark = marks.spot_on_axis(rig, self.mark.peg, marks.landmark_height_mm(rig, self.mark))
        below_mm = _pinch_spot(rig, self.mark).height_mm - mark.height_mm
        edge = mark._replace(height_mm=spot_of(rig, pose).height_mm - below_mm)
        return close_ups.mark_close_ups(rig, pose, mark, edge, ("above", "side"), {})


class TeachingByHand(TeachingMethod):
    """The servos and the marks are taught with the torque off. The arm then measures itself."""

    settling_frames = SETTLING_FRAMES  # Its readings are logged until it has come to rest.
    joint_columns = ("play", "late")
    needs = "Allow about 20 minutes, and have the disks at hand. You will guide the limp arm."
    caveats = (
        "The servos cannot see a horn that slips. If the arm starts to miss, calibrate again.",
    )

    def teach_before_moving(self) -> Mover:
        """Take every reading and mark that is missing by hand, then have the arm laid at rest.

        Raise InputError if the puzzle has nothing that the fingers can close on.
        """
        for misfit in self.rig.guide.misfits_by_hand():
            raise InputError(misfit)
        self.operator.ask(
            Question(
                f"{phrases.lay_out(self.rig)} The servos stay off while you guide the hand.",
                title="Lay out the disks",
                disks=marks.layout(self.rig),
            )
        )
        self.drive.believe(marks.layout(self.rig))
        self.drive.positions()  # A bus that does not answer is found before the first pose.
        for name in self.notebook.missing_servos:
            teach = self._teach_roll if self.rig.servos[name].held else self._teach_gripper
            self.notebook.note_servo(name, teach(name))
        fit = teach_marks(self.notebook, self._sight, self.operator.tell)
        text = (
            "Lay the arm in its resting place and stand clear. It will then move to measure itself."
        )
        goal = ArmPlaced(to_rest=True)
        self.operator.ask(Question(text, goal=goal, pose=rest_pose(self.rig), title="Stand clear"))
        # The fit's doubt is about where commands lead, which the encoders show.
        return Mover(self.drive, fit, marks.layout(self.rig), safe_sigmas=0.0)

    def energise(self, mover: Mover) -> None:
        """Switch the arm on where it lies, and unfold it.

        Raise MachineError, with the torque still off, if there is no clear way from there.
        """
        positions = self.drive.positions()
        feedback = Feedback(
            tuple(servo.encoding.angle_deg(positions[n]) for n, servo in mover.rig.servos.items()),
            setups=tuple(self.drive.setups().values()),
        )
        try:
            start = unfold(mover.motion, feedback, mover.arrangement)
        except InputError as why:
            raise MachineError(no_way_home(mover.rig, why, held_up=False).message) from None
        mover.energise(start)

    def teach_while_moving(self, mover: Mover) -> Fit:
        """Let the arm measure its own sag, play, friction and delay, and return the final fit."""
        return measure_mechanics(self.drive, mover)

    def _read_after(self, question: Question, servo: str) -> float:
        """Have a person pose the limp arm as a question asks, and return one servo's position."""
        self.operator.ask(question)
        return self.drive.positions()[servo]

    def _teach_gripper(self, name: str) -> ServoNotes:
        """Read the gripper's servo with the fingers closed on the largest and the smallest disk."""
        readings = []
        for angle_deg, grip_mm in marks.servo_targets(self.rig, name):
            assert grip_mm is not None
            text = (
                f"Pick up disk {self.rig.disks.diameters_mm.index(grip_mm) + 1} and close the "
                f"arm's fingers on it, with its middle {self.rig.gripper.ahead_mm:.0f} mm from "
                "their tips. Go on, and then put the disk back."
            )
            pose = rest_pose(self.rig).with_grip(grip_mm)
            question = Question(text, goal=ArmPlaced(grip_mm), pose=pose, title="The fingers")
            command = self._read_after(question, name)
            readings.append(ServoReading(angle_deg=angle_deg, command=command, grip_mm=grip_mm))
        closing = readings[-1].command - readings[0].command
        # It is positive if the reading and the angle change the same way.
        agreement = closing * (readings[-1].angle_deg - readings[0].angle_deg)
        if agreement == 0:  # The readings do not show which way it turns.
            return ServoNotes(direction=self.rig.servos[name].direction, readings=tuple(readings))
        return ServoNotes(direction=1 if agreement > 0 else -1, readings=tuple(readings))

    def _teach_roll(self, name: str) -> ServoNotes:
        """Read the servo that rolls the hand, with the fingers level and the right way round.

        They are level in two ways, half a turn apart. Raise MachineError if it stays the wrong one.
        """
        servo = self.rig.servos[name]
        question = Question(
            f"Turn the {name} until the fingers are side by side and level, with {MOVING_FINGER}.",
            goal=ArmPlaced(),
            pose=rest_pose(self.rig),
            title="The hand's roll",
        )
        for _ in range(ROLL_TRIES):
            reading = ServoReading(
                angle_deg=servo.centre_deg, command=self._read_after(question, name)
            )
            if self._fingers_are_the_right_way_round():
                return ServoNotes(direction=servo.direction, readings=(reading,))
            self.operator.tell(
                f"The moving finger is on the arm's right. Give the {name} half a turn."
            )
        raise MachineError(
            "The moving finger still measures as being on the arm's right. If it is on the left, "
            "the base turns the other way than the rig file says: change `direction` in "
            "[servos.base]. Then run `hanoi-robot calibrate` again."
        )

    def _fingers_are_the_right_way_round(self) -> bool:
        """Have a peg pinched, and then the disk on it, and check which way the base had to turn.

        Both lie against the fixed finger, so the wider one pushes the hand towards that side.
        """
        layout = marks.layout(self.rig)
        peg = max(layout.pegs, key=layout.stack)
        disk = layout.stack(peg)[-1]
        diameter_mm = self.rig.disks.diameter_mm(disk)
        tool = self.rig.gripper
        expected_mm = tool.side_mm(self.rig.pegs.diameter_mm) - tool.side_mm(diameter_mm)
        if not expected_mm:  # Fingers that both move are the same either way round.
            return True
        on_peg = self._pinch_question(Mark(peg=peg, at="disk", side=1), may_go_back=False)
        middle = marks.spot_on_axis(self.rig, peg, self.rig.grip_height_mm)
        on_disk = Question(
            f"Centre disk {disk} on peg {peg}, and close the fingers on it without sliding it. "
            "This confirms which side the moving finger is on.",
            goal=ArmPlaced(diameter_mm, disk=disk),
            pose=_pinching(self.rig, middle, diameter_mm),
            title="The moving finger",
        )
        on_peg_deg, on_disk_deg = (
            self.rig.servos["base"].encoding.angle_deg(self._read_after(question, "base"))
            for question in (on_peg, on_disk)
        )
        return expected_mm * (on_disk_deg - on_peg_deg) > 0

    def _sight(self, mark: Mark, may_go_back: bool) -> Sighting | None:
        """Have the fingers closed on a mark, and return the readings there, or None to go back.

        The mark is asked for again while the hand is rolled away from level.
        """
        while self.operator.ask(self._pinch_question(mark, may_go_back)) is not Key.BACK:
            positions = self.drive.positions()
            if complaint := self._roll_complaint(positions):
                self.operator.tell(complaint)
                continue
            return Sighting(
                mark=mark,
                height_mm=_pinch_height_mm(self.rig, mark),
                gap_mm=self.rig.pegs.diameter_mm,
                commands={name: positions[name] for name in (*self.rig.arm.joint_names, "gripper")},
            )
        return None

    def _roll_complaint(self, positions: dict[str, float]) -> str | None:
        """Return a message if the hand is rolled far from where it was taught to be level."""
        for name, servo in self.notebook.rough.servos.items():
            off_deg = abs(servo.encoding.angle_deg(positions[name]) - servo.centre_deg)
            if servo.held and off_deg > MOST_ROLL_DEG:
                return (
                    f"The {name} is {off_deg:.0f} degrees from level. Turn it until the fingers "
                    f"are side by side, with {MOVING_FINGER}. If they are so already, quit, "
                    "and run `hanoi-robot calibrate --restart`."
                )
        return None

    def _pinch_question(self, mark: Mark, may_go_back: bool) -> Question:
        """Return the question that asks a person to put the closed fingers on a mark."""
        words = workshop_guide(self.rig).fingers_on[mark.at]
        fingers = words.format(ahead=f"{self.rig.gripper.ahead_mm:.0f} mm")
        pose = _pinching(self.rig, _pinch_spot(self.rig, mark), self.rig.pegs.diameter_mm)
        return Question(
            f"Guide the arm to peg {mark.peg}. {fingers} Hold the hand level as you go on.",
            goal=ArmPlaced(pose.grip_mm, mark),
            pose=pose,
            back=may_go_back,
            title=f"Peg {mark.peg}, at the {mark.at}",
        )


def _pinch_height_mm(rig: Rig, mark: Mark) -> float:
    """Return the grip centre's height above the plinth, with the fingers on the peg at a mark.

    The pads' upper edge is level with a peg's tip, and their lower edge with the top of a disk.
    """
    above_mm = -rig.gripper.below_mm if mark.at == "tip" else rig.gripper.below_mm
    return marks.landmark_height_mm(rig, mark) + above_mm


def _pinch_spot(rig: Rig, mark: Mark) -> Spot:
    """Return the place on a peg's axis that the fingers close on, at a mark."""
    return marks.spot_on_axis(rig, mark.peg, _pinch_height_mm(rig, mark))


def _pinching(
    rig: Rig, place: Spot, width_mm: float, shake_mm: Callable[[], float] = lambda: 0.0
) -> Pose:
    """Return the pose in which the fingers are closed on something `width_mm` wide at a place.

    Each call of `shake_mm` gives an error: across, out, up, and last at the nose.
    """
    angle_deg, radius_mm, height_mm = rig.gripper.neutral_spot(place, width_mm)
    spot = Spot(
        angle_deg + math.degrees(shake_mm() / radius_mm),
        radius_mm + shake_mm(),
        height_mm + shake_mm(),
    )
    tilt_deg = math.degrees(shake_mm() / rig.arm.hand_mm)
    return pose_at(rig, spot, rig.gripper.neutral_mm, tilt_deg).with_grip(width_mm)
