"""The first stage: while a person holds the arm, each servo shows its direction, zero and scale."""

from typing import Literal

from hanoi_robot.errors import SAME_ARM, MachineError
from hanoi_robot.rig.calibration.measurements import ServoNotes, ServoReading
from hanoi_robot.rig.calibration.reach import shortfalls
from hanoi_robot.workshop.calibration import words
from hanoi_robot.workshop.calibration.direct_drive import DirectDrive
from hanoi_robot.workshop.calibration.marks import Target, targets
from hanoi_robot.workshop.calibration.notebook import Notebook
from hanoi_robot.workshop.calibration.questions import (
    Align,
    Direction,
    Jog,
    Key,
    Operator,
    Pinch,
    Question,
    Refit,
    Steps,
)

TWITCH_DEG = 10.0
STEPS_DEG = (10.0, 4.0, 1.0)
JAW_STEPS_MM = (4.0, 1.0, 0.25)
CLOCK_IS_OFF = 0.02
WILDEST_ZERO_DEG = 45.0
"""A horn has some 25 splines, so nobody fits one this far off."""
DOUBT_DEG, TOOL_DOUBT_DEG = 3.0, 8.0
"""How far short a servo may only seem to fall, until the marks have measured the arm."""


class ServoStage:
    def __init__(self, drive: DirectDrive, operator: Operator, notebook: Notebook) -> None:
        self._drive, self._operator, self._book = drive, operator, notebook
        self._rig = notebook.rig
        self._taught: list[str] = []

    def run(self) -> None:
        """Teach the servos that the notebook lacks, and have any horn refitted that must be."""
        while name := next(iter(self._book.missing_servos), None):
            back = bool(self._taught)
            if self._operator.ask(Question(words.hold(self._rig, name), back=back)) is Key.BACK:
                self.go_back()
            elif self._teach(name):
                self._taught.append(name)
        self._mention_the_clock()
        # Once marks rest on a servo, the fit knows it better, and its horn must stay as it is.
        in_use = {name for sighting in self._book.notes.sightings for name in sighting.commands}
        for name in self._rig.servos:
            doubt_deg = TOOL_DOUBT_DEG if name == "gripper" else DOUBT_DEG
            while name not in in_use and (short_deg := self._shortfall_deg(name)) > doubt_deg:
                self._refit(name, short_deg)

    @property
    def may_go_back(self) -> bool:
        return bool(self._taught)

    def go_back(self) -> None:
        """Forget the servo that was taught last, so that `run` teaches it again."""
        self._book.note_servo(self._taught.pop(), None)

    def _shortfall_deg(self, name: str) -> float:
        found = shortfalls(self._book.rough)
        return next((s.degrees for s in found if s.name == name and s.of_travel), 0.0)

    def _teach(self, name: str) -> bool:
        """Return whether the servo was taught, and not backed out of."""
        with self._drive.alone(name, self._middle(name)):
            if not self._read(name):
                return False
        stated, found = self._rig.servos[name], self._book.rough.servos[name]
        off_deg = abs(found.encoding.centre - stated.encoding.centre) / found.scale
        if off_deg > WILDEST_ZERO_DEG and name != "gripper":
            self._book.note_servo(name, None)
            raise MachineError(words.wild_zero(name, off_deg))
        self._operator.tell(words.servo_found(stated, found, name))
        return True

    def _middle(self, name: str) -> float:
        """The gripper's centre is where it is shut, and would stall if its horn were off."""
        line = self._rig.servos[name].encoding
        return (line.least + line.most) / 2 if name == "gripper" else line.centre

    def _read(self, name: str) -> bool:
        """Take the readings that a servo lacks. Going back from the first forgets the servo."""
        seen = self._book.notes.servos.get(name) or ServoNotes(direction=self._direction(name))
        wanted = targets(self._rig, name)
        while len(seen.readings) < len(wanted):
            self._book.note_servo(name, seen)
            target = wanted[len(seen.readings)]
            key = self._jog(name, seen.direction, target)
            if key is Key.CANNOT and seen.readings and target.grip_mm is None:
                raise MachineError(words.too_little_travel(self._rig, name, target.angle_deg))
            if key is not Key.BACK:  # A horn that keeps it from its first target shows later.
                reading = ServoReading(command=self._drive.given[name], **target._asdict())
                seen = seen.but(readings=(*seen.readings, reading))
            elif seen.readings:
                seen = seen.but(readings=seen.readings[:-1])
            else:
                self._book.note_servo(name, None)
                return False
        self._book.note_servo(name, seen)
        return True

    def _direction(self, name: str) -> Literal[1, -1]:
        servo, middle = self._rig.servos[name], self._middle(name)
        if servo.held:
            return servo.direction
        twitched = middle + servo.direction * TWITCH_DEG * servo.scale
        key = Key.AGAIN
        while key is Key.AGAIN:
            self._operator.ask(Question(words.watch(name)))
            self._drive.turn(name, min(max(twitched, servo.encoding.least), servo.encoding.most))
            key = self._operator.ask(Direction(words.direction(self._rig, name), name))
            self._drive.turn(name, middle)
        if key is Key.CANNOT:
            raise MachineError(words.did_not_move(name))
        return 1 if (key is Key.YES) == (servo.direction == 1) else -1

    def _jog(self, name: str, direction: int, target: Target) -> Key:
        """Follow the keys, and return the one that ends the question."""
        line, tool = self._rig.servos[name].encoding, self._rig.gripper
        per_step, steps = direction * abs(line.per_deg), Steps(STEPS_DEG)
        if target.grip_mm is not None:
            per_step *= float(tool.servo_deg(tool.opening_mm)) / tool.opening_mm
            steps = Steps(JAW_STEPS_MM)
        while True:
            key = self._operator.ask(self._question(name, target, steps))
            if key in (Key.ENTER, Key.CANNOT, Key.BACK):
                return key
            steps.take(key)
            if way := {Key.UP: 1, Key.DOWN: -1}.get(key):
                command = self._drive.asked[name] + way * steps.size * per_step
                if line.least <= command <= line.most:
                    self._drive.turn(name, command)
                else:
                    self._operator.tell(words.end_of_range(name))

    def _question(self, name: str, target: Target, steps: Steps) -> Jog:
        rig, (angle_deg, grip_mm) = self._rig, target
        if grip_mm is not None:
            return Pinch(words.pinch(rig, grip_mm), steps.size, steps.finest, grip_mm, back=True)
        text = words.align(rig, name, angle_deg)
        return Align(text, steps.size, steps.finest, name, angle_deg, back=True)

    def _refit(self, name: str, short_deg: float) -> None:
        """Hold the servo where its horn should go on, and read it afresh."""
        advice = words.refit(self._rig, name, short_deg)
        self._operator.tell(advice)
        self._operator.ask(Question(words.hold(self._rig, name)))
        with self._drive.alone(name, self._middle(name)):
            seen = self._book.notes.servos[name]
            # From here on the horn may have been moved, whatever the answer is.
            self._book.note_servo(name, seen.but(readings=()))
            if self._operator.ask(Refit(words.put_the_horn_on(self._rig, name))) is Key.NO:
                raise MachineError(f"{advice} Then run `hanoi-robot calibrate` {SAME_ARM}.")
            while not self._read(name):
                pass

    def _mention_the_clock(self) -> None:
        ratio, oscillator = self._book.clock_ratio, self._book.backend.oscillator(self._rig)
        if oscillator and abs(ratio - 1) > CLOCK_IS_OFF:
            news = words.clock(oscillator.stated_mhz * ratio)
            if shortfalls(self._book.rough):
                news += " " + words.set_the_clock(oscillator.stated_mhz * ratio)
            self._operator.tell(news)
