"""The lines of `--trace`: a CSV row for each tick that was played."""

import csv
import io
from itertools import count
from typing import Any

from hanoi_robot.control.controller import Controller
from hanoi_robot.drivers.driver import FRAME_S, Frame, Sample
from hanoi_robot.drivers.pulses import OFF, PulseMap
from hanoi_robot.rig import Rig

POSE_COLUMNS = ("base_deg", "shoulder_deg", "elbow_deg", "wrist_deg", "grip_mm")
"""The same for every arm. For a magnet or a cup, the last holds the value of its `Power`."""


class PulseTrace:
    """The trace of hobby servos: each frame's time, pose and pulse widths."""

    servo_columns: tuple[str, ...] = ()
    """The columns that every servo has besides its command."""

    def __init__(self, rig: Rig) -> None:
        self._rig = rig
        self._pulses = PulseMap(rig)
        self._ticks = count()

    def header(self) -> str:
        """Return the line that names the columns."""
        servos = self._rig.servos
        names = [
            "t_s",
            *POSE_COLUMNS,
            *(f"{name}_{servo.encoding.unit}" for name, servo in servos.items()),
            *(f"{name}_{column}" for column in self.servo_columns for name in servos),
        ]
        line = io.StringIO()
        csv.writer(line).writerow(map(_as_text, names))
        return line.getvalue().removesuffix("\r\n") + "\n"

    def listeners(self, controller: Controller) -> Any:
        """Return the controller's list of callbacks that get what `line` takes: frames."""
        return controller.on_frame

    def line(self, played: Any) -> str:
        """Return the next row of the trace, for a `Frame` that was played."""
        return self._row(played, self._pulses.point(played).pulses_us)

    def _row(self, frame: Frame, commands: tuple[int, ...], *more_cells: str) -> str:
        """Return the next row: the time, the frame's pose, the commands and any more cells."""
        time = f"{next(self._ticks) * FRAME_S:.2f}"
        pose = *self._rig.arm.traced_deg(frame.pose), frame.pose.grip_mm + frame.power.value
        return (
            ",".join([time, *map(_three_decimals, pose), *map(str, commands), *more_cells]) + "\n"
        )


class BusTrace(PulseTrace):
    """The trace of bus servos. It adds each servo's commanded and measured angle."""

    servo_columns = ("command_deg", "measured_deg")

    def listeners(self, controller: Controller) -> Any:
        """Return the controller's list of callbacks that get what `line` takes: samples."""
        return controller.on_sample

    def line(self, played: Sample) -> str:
        """Return the next row of the trace. A servo that is off has an empty cell for its angle."""
        angles = [
            "" if position == OFF else _three_decimals(encoding.angle_deg(position))
            for positions in (played.commands, played.positions)
            for encoding, position in zip(self._pulses.encodings, positions, strict=True)
        ]
        return self._row(played.frame, played.commands, *angles)


def trace_for(rig: Rig) -> PulseTrace:
    """Return a new trace of the kind that suits a rig's servos."""
    return BusTrace(rig) if rig.reports else PulseTrace(rig)


def _three_decimals(value: float) -> str:
    """Format a number with three decimals, and never as -0.000."""
    return f"{value:z.3f}"


def _as_text(name: str) -> str:
    """Put an apostrophe before a column's name if a spreadsheet would run it as a formula."""
    return f"'{name}" if name.lstrip().startswith(("=", "+", "-", "@")) else name
