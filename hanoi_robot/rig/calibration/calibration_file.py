"""What calibration found out about one arm, and the file in which the program keeps it."""

import hashlib
import json
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from hanoi_robot.errors import SAME_ARM, InputError, MachineError
from hanoi_robot.files import write_atomically
from hanoi_robot.rig.calibration.earlier_rigs import before_corrections, before_friction
from hanoi_robot.rig.calibration.fit import fit
from hanoi_robot.rig.calibration.measurements import Notes
from hanoi_robot.rig.calibration.offsets import note_offsets, noted_offsets
from hanoi_robot.rig.model import Rig
from hanoi_robot.rig.puzzle import Place
from hanoi_robot.rig.servos import Servo
from hanoi_robot.rig.table import Length, Table

VERSION = 3
UNFINISHED = "calibration.unfinished.json"
_REMEDY = (
    "Put calibration.previous.json in its place, "
    f"or move it away and run `hanoi-robot calibrate` {SAME_ARM}."
)
_FIRST_NAMES = {
    "centre_us": "centre",
    "us_per_deg": "scale",
    "pulse_us": "command",
    "pulses_us": "commands",
}


class ServoFit(Table):
    """The figures of a `Servo` that differ from arm to arm."""

    centre: float
    scale: float = Field(gt=0)
    direction: Literal[1, -1]
    play_deg: float = Field(ge=0)
    sag_deg_per_nm: float = Field(gt=0)
    friction_nm: float = Field(default=0.0, ge=0)
    friction_share: float = Field(default=0.0, ge=0)
    lag_s: float | None = Field(default=None, gt=0)
    delay_s: float | None = Field(default=None, ge=0, le=0.5)
    """Only a servo that reports has its lag and its delay measured."""
    offset_ticks: int | None = None

    @classmethod
    def of(cls, servo: Servo) -> "ServoFit":
        keys = {"direction", "play_deg", "sag_deg_per_nm", "friction_nm", "friction_share"}
        if servo.reports:
            keys |= {"lag_s", "delay_s", "offset_ticks"}
        measured = servo.model_dump(include=keys)
        return cls(centre=servo.encoding.centre, scale=servo.scale, **measured)

    def apply(self, servo: Servo) -> Servo:
        mechanics = self.model_dump(exclude={"centre", "scale"}, exclude_none=True)
        return servo.encoded(centre=self.centre, scale=self.scale).but(**mechanics)


class Calibration(Table):
    """Measured figures that take the place of a rig file's."""

    version: Literal[3] = 3
    fits: dict[str, str]
    """The `fingerprints` of the rig that was calibrated."""
    pulses_from: str | None = None
    """The name of the clock that timed a real arm's pulses. A simulator has none."""
    lengths_mm: dict[str, Length] = Field(default_factory=dict)
    swing: float | None = Field(default=None, ge=0, lt=1)
    servos: dict[str, ServoFit]
    pegs: dict[str, Place]
    notes: Notes = Field(default_factory=Notes)
    """What was taught, so that one peg or one servo can be done again."""

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        measured = {f"servos.{name}" for name in self.servos}
        measured |= {f"pegs.at.{name}" for name in self.pegs}
        if measured | {"arm", "gripper"} != self.fits.keys():
            raise ValueError("it must have every servo and peg of the rig that was calibrated")
        return self

    @classmethod
    def of(cls, rig: Rig, pulse_source: str | None, measured: Rig, notes: Notes) -> "Calibration":
        """Record how `measured` differs from the rig file's `rig`."""
        return cls(
            fits=fingerprints(rig),
            pulses_from=pulse_source,
            lengths_mm={key: getattr(measured.arm, key) for key in measured.arm.lengths},
            swing=measured.gripper.swing,
            servos={name: ServoFit.of(servo) for name, servo in measured.servos.items()},
            pegs=measured.pegs.at,
            notes=notes,
        )

    def apply(
        self, rig: Rig, pulse_source: str | None = None, but_for: tuple[str, ...] = ()
    ) -> Rig:
        """Return the rig as measured. With no `pulse_source`, as in a simulator, any will do."""
        self.require_fit(rig, pulse_source, but_for)
        if self.lengths_mm and self.lengths_mm.keys() != set(rig.arm.lengths):
            raise InputError(f"The calibration of {rig.name} lacks some of its lengths. {_REMEDY}")
        rig = self.as_taught(rig)
        return rig.but(
            arm=rig.arm.but(**self.lengths_mm),
            gripper=rig.gripper if self.swing is None else rig.gripper.with_swing(self.swing),
            servos={
                n: self.servos[n].apply(s) if n in self.servos else s for n, s in rig.servos.items()
            },
            pegs=rig.pegs.but(at={n: self.pegs.get(n, place) for n, place in rig.pegs.at.items()}),
        )

    def with_offsets(self, offsets_ticks: dict[str, int]) -> "Calibration":
        """Return the same figures, known to hold at these homing offsets."""
        servos = {
            name: servo.but(offset_ticks=offsets_ticks.get(name, servo.offset_ticks))
            for name, servo in self.servos.items()
        }
        return self.but(servos=servos, notes=self.notes.but(offsets_ticks=offsets_ticks))

    def as_taught(self, rig: Rig) -> Rig:
        """Return the rig without what this calibration is too old to know of."""
        return rig if self.notes.with_friction else before_friction(rig)

    def made_on(self, rig: Rig) -> Rig | None:
        """Return the rig as its file was before it was corrected, if this was made on that file."""
        earlier_rigs = before_corrections(rig)
        return next((each for each in earlier_rigs if fingerprints(each) == self.fits), None)

    def refitted(self, earlier: Rig, rig: Rig) -> "Calibration":
        """Return a calibration of `rig` from the marks that were taught on `earlier`."""
        believed, tool = self.apply(earlier), self.notes.servos.get("gripper")
        encoding = believed.servos["gripper"].encoding
        # The first format has the tool's angles and openings only as that rig believed them.
        sightings = tuple(
            s.but(
                commands={"gripper": encoding.command(believed.gripper.servo_deg(s.gap_mm))}
                | s.commands
            )
            for s in self.notes.sightings
        )
        servos = dict(self.notes.servos)
        if tool:
            openings = [r.grip_mm or earlier.gripper.grip_mm(r.angle_deg) for r in tool.readings]
            readings = (
                r.but(grip_mm=grip_mm, angle_deg=rig.gripper.servo_deg(grip_mm))
                for r, grip_mm in zip(tool.readings, openings, strict=True)
            )
            servos["gripper"] = tool.but(readings=tuple(readings))
        notes = self.notes.but(servos=servos, sightings=sightings)
        return Calibration.of(rig, self.pulses_from, fit(self.as_taught(rig), notes).rig, notes)

    def require_fit(
        self, rig: Rig, pulse_source: str | None, but_for: tuple[str, ...] = ()
    ) -> None:
        """Refuse a rig or a pulse source that has changed, except in the parts `but_for`."""
        if pulse_source and self.pulses_from and pulse_source != self.pulses_from:
            raise InputError(
                f"{rig.name} was calibrated with pulses from {self.pulses_from}, not from "
                f"{pulse_source}, and no two boards keep the same time. Go back to that board, or "
                f"run `hanoi-robot calibrate` {SAME_ARM}."
            )
        now = fingerprints(rig)
        edited = [part for part in now | self.fits if now.get(part) != self.fits.get(part)]
        if set(edited) - set(but_for):
            flags = [_flag(part) if part in now else "" for part in edited]
            command = " ".join(["hanoi-robot calibrate", *(flags if all(flags) else ())])
            raise InputError(
                f"The calibration of {rig.name} no longer fits its rig file: {', '.join(edited)} "
                f"changed since. Undo that, or run `{command}` {SAME_ARM}."
            )


def _flag(part: str) -> str:
    """Return the flag of `calibrate` that does this part alone again, if there is one."""
    table, _, name = part.rpartition(".")
    return {"servos": f"--servo {name}", "pegs.at": f"--peg {name}"}.get(table, "")


def fingerprints(rig: Rig) -> dict[str, str]:
    """Digest, part by part, what a calibration rests on. Limits and settings may change freely."""
    parts = {"arm": rig.arm.figures, "gripper": rig.gripper.figures}
    for name, servo in rig.servos.items():
        line = servo.encoding
        parts[f"servos.{name}"] = (line.centre, line.centre_deg, line.per_deg)
    for name, place in rig.pegs.at.items():
        parts[f"pegs.at.{name}"] = (*place.xy_mm, place.z_mm + rig.pegs.plinth_height_mm)
    return {
        part: hashlib.sha256(" ".join(f"{n:.3f}" for n in numbers).encode()).hexdigest()[:12]
        for part, numbers in parts.items()
    }


def load_calibration(folder: Path) -> Calibration | None:
    path = folder / "calibration.json"
    calibration = _load(path, _REMEDY)
    if calibration and not calibration.notes.offsets_ticks:
        return calibration.with_offsets(noted_offsets(path))
    return calibration


def note_missing_offsets(folder: Path, offsets_ticks: dict[str, int]) -> bool:
    """Note offsets beside the stored calibration if it knows none, and say whether this did so."""
    calibration = load_calibration(folder)
    if calibration is None or calibration.notes.offsets_ticks:
        return False
    note_offsets(folder / "calibration.json", offsets_ticks)
    return True


def save_calibration(folder: Path, calibration: Calibration) -> Path:
    """Store a calibration, and keep the one that it replaces."""
    path = folder / "calibration.json"
    if path.exists():
        _write(folder / "calibration.previous.json", path.read_text("utf-8", errors="replace"))
    _write(path, _text(calibration))
    (folder / UNFINISHED).unlink(missing_ok=True)
    return path


def load_unfinished(folder: Path) -> Calibration | None:
    """Return what an interrupted wizard had been taught. No arm ever runs on it."""
    return _load(folder / UNFINISHED, f"Run `hanoi-robot calibrate --restart` {SAME_ARM}.")


def save_unfinished(folder: Path, calibration: Calibration) -> None:
    _write(folder / UNFINISHED, _text(calibration))


def _load(path: Path, remedy: str) -> Calibration | None:
    try:
        values = json.loads(path.read_bytes())
        if values["version"] > VERSION:
            raise InputError(f"{path} is from a newer release. Upgrade hanoi-robot.")
        if values["version"] == 1:
            values = _renamed(values) | {"version": 2}
        if values["version"] == 2:
            notes = values.get("notes", {}) | {"with_friction": False}
            values |= {"version": 3, "notes": notes}
        return Calibration.model_validate_json(json.dumps(values))
    except (FileNotFoundError, NotADirectoryError):
        return None
    except (OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise InputError(f"{path} cannot be read. {remedy}") from None


def _renamed(values: Any, *, named: bool = False) -> Any:
    """Give the first format's keys today's names. The keys of a `named` table are the owner's."""
    if isinstance(values, list):
        return [_renamed(value) for value in values]
    if not isinstance(values, dict):
        return values
    return {
        key if named else _FIRST_NAMES.get(key, key): _renamed(
            value, named=not named and key in ("servos", "pegs")
        )
        for key, value in values.items()
    }


def _text(calibration: Calibration) -> str:
    return json.dumps(calibration.model_dump(exclude_none=True), indent=2) + "\n"


def _write(path: Path, text: str) -> None:
    try:
        write_atomically(path, text)
    except OSError as error:
        raise MachineError(
            f"{path} cannot be written: {error.strerror}. Make room there, or set "
            "HANOI_ROBOT_STATE_DIR to a folder that you can write to."
        ) from None
