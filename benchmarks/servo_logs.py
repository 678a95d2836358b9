"""Play the commands that real SO-101s were given into the twin, and compare it with their readings.

    python -m benchmarks.servo_logs FOLDER [--json]

Each `*.csv` in the folder has the columns `t_s`, and `JOINT_command_deg` and `JOINT_measured_deg`
for the base, shoulder, elbow and wrist, in the rig file's angles. Other columns are ignored, so a
trace of `run` will do. A row's reading shows the effect of the rows before it.
"""

import argparse
import csv
import json
from pathlib import Path
from typing import NamedTuple

import numpy as np

from hanoi_robot.drivers.driver import FRAME_S
from hanoi_robot.rig import Pose, load_rig
from hanoi_robot.rig.kinematics import driven_deg
from hanoi_robot.simulator.twin.arm import ModelArm
from hanoi_robot.simulator.twin.servos import ToolServo

JOINTS = ("base", "shoulder", "elbow", "wrist")


class Log(NamedTuple):
    """One real arm's record. The angles have a row for each time, and a column for each joint."""

    times_s: np.ndarray
    commands_deg: np.ndarray
    measured_deg: np.ndarray


def read_log(path):
    """Return the log in a file, or raise ValueError with what is wrong in it."""
    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))

    def column(name):
        try:
            values = np.array([float(row[name]) for row in rows])
        except (KeyError, TypeError, ValueError):
            values = np.array([np.nan])
        if not np.isfinite(values).all():
            raise ValueError(f"{path} needs a column {name}, with a number in every row.")
        return values

    times_s = column("t_s")
    if len(rows) < 2 or (np.diff(times_s) <= 0).any():
        raise ValueError(f"{path} needs at least two rows, and a t_s that grows from each on.")
    return Log(
        times_s - times_s[0],
        np.column_stack([column(f"{joint}_command_deg") for joint in JOINTS]),
        np.column_stack([column(f"{joint}_measured_deg") for joint in JOINTS]),
    )


def errors_deg(rig, log):
    """Return how far the twin is from each of the log's readings.

    Only the twin's arm is used, since the logged arms had no puzzle in their way. It starts at the
    first reading, and sees no other.
    """
    pose = Pose(*log.measured_deg[0].tolist(), rig.rest.grip_mm)
    arm = ModelArm(rig, pose, ToolServo(rig, pose.grip_mm))
    frame_times_s = np.arange(0.0, log.times_s[-1] + FRAME_S, FRAME_S)
    commands_deg = _resampled(log.times_s, log.commands_deg, frame_times_s)
    angles_deg = []
    for row in commands_deg.tolist():
        angles_deg.append(driven_deg(rig, arm.pose))
        asked_deg = dict(zip(JOINTS, row, strict=True))
        commands = tuple(
            round(servo.encoding.command(asked_deg.get(name, servo.centre_deg)))
            for name, servo in rig.servos.items()
        )
        arm.step(commands, 0.0, supported=False, lying=False)
    return _resampled(frame_times_s, np.array(angles_deg), log.times_s) - log.measured_deg


def _resampled(times_s, rows, wanted_s):
    return np.column_stack([np.interp(wanted_s, times_s, column) for column in rows.T])


def rms_deg(errors):
    values = np.sqrt(np.mean(np.square(errors), axis=0)).round(3)
    return dict(zip(JOINTS, values.tolist(), strict=True))


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--json", action="store_true", help="print only the result, as JSON")
    options = parser.parse_args(arguments)
    paths = sorted(options.folder.glob("*.csv"))
    if not paths:
        parser.error(f"There is no *.csv in {options.folder}. Name a folder of servo logs.")
    try:
        logs = {path.stem: read_log(path) for path in paths}
    except (OSError, ValueError) as error:
        parser.error(str(error))
    rig = load_rig("so101")
    errors = {name: errors_deg(rig, log) for name, log in logs.items()}
    everything = np.vstack(list(errors.values()))
    if options.json:
        print(json.dumps({"rms_deg": rms_deg(everything)}))
        return
    print(f"{'RMS, degrees':30}", *(f"{joint:>9}" for joint in JOINTS))
    for name, rows in (*errors.items(), ("all", everything)):
        print(f"{name:30}", *(f"{value:9.2f}" for value in rms_deg(rows).values()))


if __name__ == "__main__":
    main()
