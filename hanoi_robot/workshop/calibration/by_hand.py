"""Teaching an arm whose servos report: a person guides it, and its encoders say where it is."""

import math

from hanoi_robot.errors import InputError, MachineError
from hanoi_robot.rig import Rig
from hanoi_robot.rig.calibration.fit import Fit
from hanoi_robot.rig.calibration.measurements import Mark, ServoNotes, ServoReading, Sighting
from hanoi_robot.workshop.calibration import marks
from hanoi_robot.workshop.calibration.direct_drive import DirectDrive
from hanoi_robot.workshop.calibration.mark_stage import teach_marks
from hanoi_robot.workshop.calibration.notebook import Notebook
from hanoi_robot.workshop.calibration.questions import Guide, Key, Operator

MOVING_FINGER = "the moving finger on the arm's left, as seen from its base"
ROLL_TRIES = 3
MOST_ROLL_DEG = 30.0
"""A hand that is rolled further than this from level no longer pinches a peg where it should."""


class HandProbe:
    """A `Probe`. With the torque off, the encoders say where a person has put the hand."""

    def __init__(self, notebook: Notebook, drive: DirectDrive, operator: Operator) -> None:
        self._notebook = notebook
        self._drive = drive
        self._operator = operator

    def adopt(self, belief: Fit) -> None:
        """The person does the steering."""

    def sight(self, mark: Mark, *, may_go_back: bool) -> Sighting | None:
        rig = self._notebook.rig
        while True:
            if self._operator.ask(_pinch(rig, mark, back=may_go_back)) is Key.BACK:
                return None
            positions = self._drive.positions()
            if (rolled := self._rolled(positions)) is None:
                break
            self._operator.tell(rolled)
        return Sighting(
            mark=mark,
            height_mm=marks.height_mm(rig, mark),
            gap_mm=marks.gap_mm(rig, mark),
            commands={name: positions[name] for name in (*rig.arm.joint_names, "gripper")},
        )

    def _rolled(self, positions: dict[str, float]) -> str | None:
        """Say which held servo has been turned away from where it was taught, if any."""
        for name, servo in self._notebook.rough.servos.items():
            off_deg = abs(servo.encoding.angle_deg(positions[name]) - servo.centre_deg)
            if servo.held and off_deg > MOST_ROLL_DEG:
                return (
                    f"The {name} is {off_deg:.0f} degrees from level. Turn it until the fingers "
                    f"are side by side, with {MOVING_FINGER}. If they are so already, press "
                    "Ctrl-C, and run `hanoi-robot calibrate --restart`."
                )
        return None


def teach_by_hand(drive: DirectDrive, operator: Operator, notebook: Notebook) -> Fit:
    """Take what the notebook lacks with the torque off, and have the arm laid at rest again."""
    if not notebook.rig.pegs.height_mm:
        raise InputError("Teaching by hand needs pegs to close the fingers on. Fit some.")
    drive.positions()  # A bus that does not answer is found before anybody is kept waiting.
    for name in notebook.missing_servos:
        teach = _teach_roll if notebook.rig.servos[name].held else _teach_gripper
        notebook.note_servo(name, teach(notebook.rig, name, drive, operator))
    fit = teach_marks(notebook, HandProbe(notebook, drive, operator), operator.tell)
    text = "Lay the arm in its resting place and stand clear. It will now move, and measure itself."
    operator.ask(Guide(text, to_rest=True))
    return fit


def _teach_gripper(rig: Rig, name: str, drive: DirectDrive, operator: Operator) -> ServoNotes:
    readings = []
    for angle_deg, grip_mm in marks.targets(rig, name):
        assert grip_mm is not None
        text = (
            f"Take disk {rig.disks.diameters_mm.index(grip_mm) + 1} and close the fingers on it, "
            f"with its middle {rig.gripper.ahead_mm:.0f} mm from their tips. Press Enter, and put "
            "it back."
        )
        operator.ask(Guide(text, gap_mm=grip_mm))
        command = drive.positions()[name]
        readings.append(ServoReading(angle_deg=angle_deg, command=command, grip_mm=grip_mm))
    first = readings[0]
    last = readings[-1]
    direction = rig.servos[name].direction
    if turn := (last.command - first.command) * (last.angle_deg - first.angle_deg):
        direction = 1 if turn > 0 else -1
    return ServoNotes(direction=direction, readings=tuple(readings))


def _teach_roll(rig: Rig, name: str, drive: DirectDrive, operator: Operator) -> ServoNotes:
    """Read a held servo with the fingers level. They are so in two ways, half a turn apart."""
    servo = rig.servos[name]
    text = (
        f"Turn the {name} until the fingers are side by side and level, with {MOVING_FINGER}. "
        "Press Enter."
    )
    for _ in range(ROLL_TRIES):
        operator.ask(Guide(text))
        reading = ServoReading(angle_deg=servo.centre_deg, command=drive.positions()[name])
        if _fingers_are_the_right_way_round(rig, drive, operator):
            return ServoNotes(direction=servo.direction, readings=(reading,))
        operator.tell(f"The moving finger is on the arm's right. Give the {name} half a turn.")
    raise MachineError(
        "The moving finger still measures as being on the arm's right. If it is on the left, the "
        "base turns the other way than the rig file says: change `direction` in [servos.base]. "
        "Then run `hanoi-robot calibrate` again."
    )


def _fingers_are_the_right_way_round(rig: Rig, drive: DirectDrive, operator: Operator) -> bool:
    """Have a peg pinched, and then the disk on it, and see which way the base has to turn.

    Both lie against the fixed finger. So the wider one pushes the hand towards that finger's side.
    """
    layout = marks.layout(rig)
    peg = max(layout.pegs, key=layout.stack)
    disk = layout.stack(peg)[-1]
    diameter_mm = rig.disks.diameters_mm[disk - 1]
    expected_mm = rig.gripper.side_mm(rig.pegs.diameter_mm) - rig.gripper.side_mm(diameter_mm)
    if not expected_mm:  # Fingers that both move are the same either way round.
        return True

    def base_deg(question: Guide) -> float:
        operator.ask(question)
        return rig.servos["base"].encoding.angle_deg(drive.positions()["base"])

    text = (
        f"Centre disk {disk} on peg {peg}, and close the fingers on it without sliding it. This "
        "confirms which side the moving finger is on. Press Enter."
    )
    at_the_peg_deg = base_deg(_pinch(rig, Mark(peg=peg, at="disk", side=1), back=False))
    at_the_disk_deg = base_deg(Guide(text, gap_mm=diameter_mm, disk=disk))
    return math.copysign(1, expected_mm) * (at_the_disk_deg - at_the_peg_deg) > 0


def _pinch(rig: Rig, mark: Mark, *, back: bool) -> Guide:
    heights = {"tip": "their upper edge level with its tip", "disk": "resting lightly on the disk"}
    text = (
        f"Close the fingers on peg {mark.peg}, {rig.gripper.ahead_mm:.0f} mm from their tips, "
        f"{heights[mark.at]}. Hold the hand level, and press Enter."
    )
    return Guide(text, gap_mm=marks.gap_mm(rig, mark), mark=mark, back=back)
