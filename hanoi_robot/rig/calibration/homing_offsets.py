"""Keeps a calibration valid when another program changes the bus servos' homing offsets.

A servo reads its raw angle less its offset, and LeRobot's calibration writes new offsets.
"""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from hanoi_robot.errors import InputError
from hanoi_robot.files import write_atomically
from hanoi_robot.rig.calibration.measurements import Notes
from hanoi_robot.rig.servos import TICKS_A_TURN
from hanoi_robot.rig.table import Table

NOTED_OFFSETS = "calibration.offsets.json"


class _NotedOffsets(Table):
    """The offsets that were first seen with each calibration that was stored without any."""

    version: Literal[1] = 1
    by_digest: dict[str, dict[str, Annotated[int, Field(ge=-2047, le=2047)]]]


def at_offsets(notes: Notes, offsets_ticks: Mapping[str, int]) -> Notes:
    """Return the measurements as the servos would have read them with these homing offsets.

    A servo whose earlier offset is not in the notes is assumed to have had the new one.
    """

    def reading(name: str, ticks: float) -> float:
        """Convert one servo's position from its earlier homing offset to the new one."""
        if name not in notes.offsets_ticks or name not in offsets_ticks:
            return ticks
        return (ticks + notes.offsets_ticks[name] - offsets_ticks[name]) % TICKS_A_TURN

    servos = {}
    for name, seen in notes.servos.items():
        readings = (each.but(command=reading(name, each.command)) for each in seen.readings)
        servos[name] = seen.but(readings=tuple(readings))
    sightings = tuple(
        sighting.but(commands={name: reading(name, at) for name, at in sighting.commands.items()})
        for sighting in notes.sightings
    )
    return notes.but(servos=servos, sightings=sightings, offsets_ticks=dict(offsets_ticks))


def noted_offsets(calibration: Path) -> dict[str, int]:
    """Return the homing offsets that are recorded beside a calibration file, or {} if none are."""
    return _load(calibration.with_name(NOTED_OFFSETS)).get(_digest(calibration), {})


def note_offsets(calibration: Path, offsets_ticks: Mapping[str, int]) -> None:
    """Record homing offsets beside a calibration file, without changing it. May raise OSError."""
    path = calibration.with_name(NOTED_OFFSETS)
    by_digest = _load(path) | {_digest(calibration): dict(offsets_ticks)}
    write_atomically(path, _NotedOffsets(by_digest=by_digest).model_dump_json(indent=2) + "\n")


def _load(path: Path) -> dict[str, dict[str, int]]:
    """Read the recorded homing offsets, by calibration digest. Raise InputError if damaged."""
    try:
        return _NotedOffsets.model_validate_json(path.read_bytes()).by_digest
    except FileNotFoundError:
        return {}
    except (OSError, ValueError):
        raise InputError(
            f"{path} cannot be read. Move it away. If the arm has been calibrated in LeRobot "
            "since it was calibrated here, run `hanoi-robot calibrate` too."
        ) from None


def _digest(calibration: Path) -> str:
    """Return a hash of a calibration file's JSON values, which line ends do not change."""
    values = json.dumps(json.loads(calibration.read_bytes()), sort_keys=True)
    return hashlib.sha256(values.encode()).hexdigest()[:12]
