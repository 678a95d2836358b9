"""What has been taught so far. Every answer is on the disk before the next question."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from statistics import median

from hanoi_robot.backends import Backend
from hanoi_robot.errors import InputError
from hanoi_robot.planner.notation import peg_named
from hanoi_robot.rig import Rig
from hanoi_robot.rig.calibration import calibration_file
from hanoi_robot.rig.calibration.calibration_file import Calibration
from hanoi_robot.rig.calibration.earlier_rigs import before_friction
from hanoi_robot.rig.calibration.fit import Fit, fit, poses_of, rough_rig
from hanoi_robot.rig.calibration.measurements import Mark, Notes, ServoNotes, Sighting
from hanoi_robot.rig.calibration.offsets import at_offsets
from hanoi_robot.rig.kinematics import driven_deg
from hanoi_robot.rig.pose import columns
from hanoi_robot.rig.servos import ServoSetup
from hanoi_robot.workshop.calibration.marks import marks, marks_for_one_servo, targets


class Notebook:
    def __init__(
        self, rig: Rig, backend: Backend, folder: Path, notes: Notes, opening: str
    ) -> None:
        if rig.reports:  # Its marks are encoders' readings, which friction does not change.
            notes = notes.but(with_friction=True)
        self.rig = rig if notes.with_friction else before_friction(rig)
        self.backend, self.notes, self._folder = backend, notes, folder
        self.opening = opening
        """A sentence on where this session starts from."""
        self._readings = {name: len(targets(rig, name)) for name in rig.servos}

    @classmethod
    def open(
        cls,
        rig: Rig,
        backend: Backend,
        folder: Path,
        *,
        pegs: Sequence[str] = (),
        servos: Sequence[str] = (),
        restart: bool = False,
    ) -> "Notebook":
        """Go on with an unfinished calibration, redo some pegs or servos, or start a new one."""
        parts = _parts(rig, pegs, servos)
        unfinished = None if restart else _up_to_date(calibration_file.load_unfinished(folder), rig)
        if parts:
            earlier = unfinished or _up_to_date(calibration_file.load_calibration(folder), rig)
            notes = _to_redo(rig, backend, earlier, parts)
            named = ", ".join(parts).replace("pegs.at.", "peg ").replace("servos.", "the ")
            return cls(rig, backend, folder, notes, f"Teaching {named} again.")
        if unfinished is None:
            return cls(rig, backend, folder, Notes(), f"Calibrating {rig.name}.")
        try:
            unfinished.require_current(rig, backend.pulse_source(rig))
        except InputError:
            opening = "The rig file or the board has changed, so the calibration starts afresh."
            return cls(rig, backend, folder, Notes(), opening)
        opening = "Going on with the unfinished calibration. `--restart` starts afresh."
        return cls(rig, backend, folder, unfinished.notes, opening)

    @property
    def rough(self) -> Rig:
        """The arm as the servos' own readings give it."""
        return rough_rig(self.rig, self.notes, self.clock_ratio)

    def fit(self, counts: Callable[[Mark], bool] = lambda _: True) -> Fit:
        """Fit the arm to the readings, and to the marks that count."""
        sightings = tuple(s for s in self.notes.sightings if counts(s.mark))
        step = self.backend.command_step(self.rig)
        return fit(self.rig, self.notes.but(sightings=sightings), step, self.clock_ratio)

    @property
    def clock_ratio(self) -> float:
        """How much faster than stated the backend's oscillator runs: it shifts every zero alike."""
        ratios = [
            seen.readings[0].command / self.rig.servos[name].encoding.centre
            for name, seen in self.notes.servos.items()
            if seen.readings and name != "gripper"
        ]
        if (clock := self.backend.oscillator(self.rig)) is None or len(ratios) < 3:
            return 1.0
        mhz = min(max(median(ratios) * clock.stated_mhz, clock.slowest_mhz), clock.fastest_mhz)
        return mhz / clock.stated_mhz

    @property
    def fresh_marks(self) -> int:
        """How many marks were taught with all the servos that the arm has now."""
        return sum(not sighting.known_deg for sighting in self.notes.sightings)

    @property
    def missing_servos(self) -> dict[str, int]:
        """The servos that lack readings, and how many each lacks."""
        taken = {name: len(seen.readings) for name, seen in self.notes.servos.items()}
        lacking = {name: count - taken.get(name, 0) for name, count in self._readings.items()}
        return {name: count for name, count in lacking.items() if count > 0}

    @property
    def steps_left(self) -> int:
        return sum(self.missing_servos.values()) + len(self.missing_marks)

    @property
    def missing_marks(self) -> list[Mark]:
        return _missing(self.rig, self.notes)

    def note_setups(self, setups: Mapping[str, ServoSetup]) -> None:
        """Restate what was taught in the ticks that the driver gives now."""
        offsets_ticks = {}
        for name, setup in setups.items():
            stated = self.rig.servos[name].homing_offset  # The driver makes up for any other.
            offsets_ticks[name] = setup.offset_ticks if stated is None else stated
        self.notes = at_offsets(self.notes, offsets_ticks)

    def note_servo(self, name: str, seen: ServoNotes | None) -> None:
        servos = {other: kept for other, kept in self.notes.servos.items() if other != name}
        self._keep(self.notes.but(servos=servos | ({name: seen} if seen else {})))

    def note_mark(self, mark: Mark, sighting: Sighting | None) -> None:
        others = tuple(kept for kept in self.notes.sightings if kept.mark != mark)
        self._keep(self.notes.but(sightings=others + ((sighting,) if sighting else ())))

    def finish(self, measured: Rig) -> Path:
        notes = self.notes.but(redoing=())
        calibration = Calibration.of(self.rig, self.backend.pulse_source(self.rig), measured, notes)
        return calibration_file.save_calibration(self._folder, calibration)

    def _keep(self, notes: Notes) -> None:
        self.notes = notes
        so_far = Calibration.of(self.rig, self.backend.pulse_source(self.rig), self.rough, notes)
        calibration_file.save_unfinished(self._folder, so_far)


def _up_to_date(calibration: Calibration | None, rig: Rig) -> Calibration | None:
    earlier = calibration and calibration.made_on(rig)
    return calibration.refitted(earlier, rig) if calibration and earlier else calibration


def _parts(rig: Rig, pegs: Sequence[str], servos: Sequence[str]) -> tuple[str, ...]:
    """Name what is to be redone as the rig file does."""
    for servo in servos:
        if servo not in rig.servos:
            raise InputError(f"There is no servo {servo!r}. This arm has {', '.join(rig.servos)}.")
    named = [f"pegs.at.{peg_named(peg, rig.pegs.names)}" for peg in pegs]
    return tuple(sorted({*named, *(f"servos.{servo}" for servo in servos)}))


def _missing(rig: Rig, notes: Notes) -> list[Mark]:
    taught = [sighting.mark for sighting in notes.sightings]
    return [mark for mark in marks(rig) if mark not in taught]


def _to_redo(
    rig: Rig, backend: Backend, earlier: Calibration | None, parts: tuple[str, ...]
) -> Notes:
    if earlier is None or not earlier.notes.servos:
        raise InputError(
            f"{rig.name} has no calibration to redo a part of. "
            "Run `hanoi-robot calibrate` without --peg and --servo first."
        )
    before, notes = earlier.apply(rig, backend.pulse_source(rig), but_for=parts), earlier.notes
    if notes.redoing == parts and _missing(rig, notes):
        return notes  # The same request, interrupted.
    sightings = [s for s in notes.sightings if f"pegs.at.{s.mark.peg}" not in parts]
    for name in (*rig.arm.joint_names, "gripper"):
        if f"servos.{name}" in parts:
            sightings = _without_servo(fit(before, notes).rig, sightings, name)
    servos = {name: seen for name, seen in notes.servos.items() if f"servos.{name}" not in parts}
    return notes.but(servos=servos, sightings=tuple(sightings), redoing=parts)


def _without_servo(rig: Rig, sightings: list[Sighting], name: str) -> list[Sighting]:
    """Keep old sightings for what they say of the rest, with what the servo did for its command."""
    is_joint = name in rig.arm.joint_names
    kept = [s for s in sightings if not (is_joint and s.mark in marks_for_one_servo(rig))]
    poses, changed = poses_of(rig, kept) if kept else (), []
    for sighting, pose in zip(kept, poses, strict=True):
        driven = dict(zip(rig.arm.joint_names, driven_deg(rig, pose).tolist(), strict=True))
        changed.append(
            sighting.but(
                commands={other: c for other, c in sighting.commands.items() if other != name},
                known_deg=sighting.known_deg | ({name: driven[name]} if is_joint else {}),
                gap_mm=float(columns(pose).grip_mm),
            )
        )
    return changed
