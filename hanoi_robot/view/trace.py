"""The lines of `--trace`: a CSV row for each tick that was played."""

import csv
import io
from itertools import count

from hanoi_robot.drivers.driver import FRAME_S, Frame, Sample
from hanoi_robot.drivers.pulses import OFF, PulseMap
from hanoi_robot.rig import Rig

POSE_COLUMNS = ("base_deg", "shoulder_deg", "elbow_deg", "wrist_deg", "grip_mm")
"""The same for every arm. For a magnet or a cup, the last holds the value of its `Power`."""


class Trace:
    """Takes `Sample`s from servos that report, and `Frame`s from others."""

    def __init__(self, rig: Rig) -> None:
        self._rig = rig
        self._pulses = PulseMap(rig)
        self._ticks = count()

    @property
    def header(self) -> str:
        servos = self._rig.servos
        names = ["t_s", *POSE_COLUMNS]
        names += [f"{name}_{servo.encoding.unit}" for name, servo in servos.items()]
        if self._rig.reports:
            names += [f"{name}_command_deg" for name in servos]
            names += [f"{name}_measured_deg" for name in servos]
        line = io.StringIO()
        csv.writer(line).writerow(map(_as_text, names))
        return line.getvalue().removesuffix("\r\n") + "\n"

    def line(self, played: Frame | Sample) -> str:
        """Return the next row."""
        if isinstance(played, Sample):
            frame = played.frame
            commands = played.commands
            angles = self._angles(commands) + self._angles(played.positions)
        else:
            frame = played
            commands = self._pulses.point(played).pulses_us
            angles = []
        pose = *self._rig.arm.traced_deg(frame.pose), frame.pose.grip_mm + frame.power.value
        time = f"{next(self._ticks) * FRAME_S:.2f}"
        return ",".join([time, *map(_rounded, pose), *map(str, commands), *angles]) + "\n"

    def _angles(self, positions: tuple[int, ...]) -> list[str]:
        """Return the joints' angles. A servo that is off has no command, and gets an empty cell."""
        return [
            "" if position == OFF else _rounded(encoding.angle_deg(position))
            for encoding, position in zip(self._pulses.encodings, positions, strict=True)
        ]


def _rounded(value: float) -> str:
    return f"{round(value, 3) + 0.0:.3f}"  # Adding 0 turns -0.000 into 0.000.


def _as_text(name: str) -> str:
    """An apostrophe keeps a spreadsheet from reading a name as a formula."""
    return f"'{name}" if name.lstrip().startswith(tuple("=+-@")) else name
