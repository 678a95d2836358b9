"""Takes a mark with the keys: the arm comes near by itself, and a person jogs it the rest."""

from hanoi_robot.errors import InputError, MachineError
from hanoi_robot.rig.calibration.fit import Fit
from hanoi_robot.rig.calibration.measurements import Mark, Sighting
from hanoi_robot.rig.calibration.reach import shortfalls
from hanoi_robot.workshop.calibration import marks, words
from hanoi_robot.workshop.calibration.direct_drive import DirectDrive
from hanoi_robot.workshop.calibration.mover import Mover
from hanoi_robot.workshop.calibration.notebook import Notebook
from hanoi_robot.workshop.calibration.questions import Aim, Key, Operator, Steps
from hanoi_robot.workshop.calibration.run_up import Arrival

STEPS_MM = (6.0, 2.0, 0.5)
HOPELESS_DEG = 5.0
"""No further mark could bring a joint that is this far out of range within it."""
_WAYS = {  # Across, out, up, and the nose up.
    Key.RIGHT: (1, 0, 0, 0),
    Key.LEFT: (-1, 0, 0, 0),
    Key.OUT: (0, 1, 0, 0),
    Key.IN: (0, -1, 0, 0),
    Key.UP: (0, 0, 1, 0),
    Key.DOWN: (0, 0, -1, 0),
    Key.NOSE_UP: (0, 0, 0, 1),
    Key.NOSE_DOWN: (0, 0, 0, -1),
}


class JogProbe:
    """A `Probe`.

    The hand comes down on to most marks, as it does on to a disk. It comes up to the wide ones,
    which are clear of everything, and the difference between the two shows the friction.
    """

    def __init__(
        self, notebook: Notebook, drive: DirectDrive, mover: Mover, operator: Operator
    ) -> None:
        self._rig = notebook.rig
        self._with_friction = notebook.notes.with_friction
        self._drive, self._mover, self._operator = drive, mover, operator
        self._refusal = ""

    def adopt(self, belief: Fit) -> None:
        self._mover.adopt(belief)

    def sight(self, mark: Mark, *, may_go_back: bool) -> Sighting | None:
        rig, mover, self._refusal = self._rig, self._mover, ""
        gap_mm = marks.gap_mm(rig, mark)
        above_mm = rig.motion.lift_clearance_mm if mark.at == "tip" else rig.disks.thickness_mm / 3
        if mark.at == "disk" and mover.knows_the_arm:  # The tips have shown how near it can come.
            self._require_room()
        mover.approach(mark.peg, marks.spot(mover.rig, mark), above_mm, gap_mm, mark.side)
        for depth_mm in marks.depths_mm(mover.rig, mark):
            if (key := self._jog(mark, depth_mm, may_go_back)) is not Key.CANNOT:
                break
        else:
            raise MachineError(words.out_of_reach(rig, mark, self._refusal))
        commands = {name: self._drive.given[name] for name in (*rig.arm.joint_names, "gripper")}
        directions = dict(zip(rig.arm.joint_names, mover.directions.tolist(), strict=True))
        mover.lift_off()
        if key is Key.BACK:
            return None
        height_mm = marks.height_mm(rig, mark)
        return Sighting(
            mark=mark,
            height_mm=height_mm,
            depth_mm=depth_mm,
            gap_mm=gap_mm,
            commands=commands,
            directions=directions,
        )

    def _require_room(self) -> None:
        for name, short_deg, of_travel in shortfalls(self._mover.rig):
            if short_deg > HOPELESS_DEG and not of_travel:
                raise MachineError(
                    words.past_its_limit(self._rig, self._mover.rig, name, short_deg)
                )

    def _jog(self, mark: Mark, depth_mm: float, may_go_back: bool) -> Key:
        """Follow the keys, and return the one that ends the question."""
        text, drawing = (
            words.aim(self._rig, mark, depth_mm),
            words.drawing(self._rig, mark, depth_mm),
        )
        steps = Steps(STEPS_MM, start=int(self._mover.knows_the_arm))
        arrival = Arrival(mark.side, rising=mark.wide and self._with_friction)
        while True:
            key = self._operator.ask(
                Aim(
                    text,
                    steps.size,
                    steps.finest,
                    mark,
                    depth_mm,
                    drawing=drawing,
                    back=may_go_back,
                )
            )
            if key in (Key.ENTER, Key.CANNOT, Key.BACK):
                return key
            steps.take(key)
            try:
                if key in _WAYS:
                    self._mover.nudge(arrival, *(steps.size * share for share in _WAYS[key]))
            except InputError as refusal:
                self._refusal = words.without_advice(refusal)
                self._operator.tell(words.goes_no_further(self._refusal))
