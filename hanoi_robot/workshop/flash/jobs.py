"""Finds the board to flash, says what flashing it would harm, and flashes it. Nothing prints."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from hanoi_robot.drivers.clock import WallClock
from hanoi_robot.drivers.serial import ports, power_marker, probe
from hanoi_robot.drivers.serial.identity import WrongBoardError, family_on
from hanoi_robot.errors import HanoiError, InputError, MachineError
from hanoi_robot.rig import Rig
from hanoi_robot.rig.boards import ARDUINO, PICO, BoardFamily
from hanoi_robot.workshop import boot_drive
from hanoi_robot.workshop.doctor.held_arm import reset_hazard
from hanoi_robot.workshop.flash.models import BOARDS, BoardModel, board_named, only_model
from hanoi_robot.workshop.flash.tools import BuildTools, FirmwareImage, find_tools

_APPEARING_S = 15.0
"""How long a Pico's drive or port may take to appear. A desktop is slow to mount a drive."""
_LOOKING_S = 0.25


class UnknownBoardError(InputError):
    """A port's USB id does not tell which model of board is on it, so a person has to."""


@dataclass(frozen=True)
class FlashJob(ABC):
    """One upload to one board. Ask `hazard`, then `overwrite_warning`, and then `run` it."""

    rig: Rig
    board: BoardModel
    tools: BuildTools
    place: str
    """Where the board is: its port, or else its bootloader's drive."""

    @abstractmethod
    def hazard(self) -> str | None:
        """Return why flashing could drop an arm, or None if it is safe. This resets nothing."""

    def overwrite_warning(self) -> str | None:
        """Return a warning that flashing would erase another program, or None if ours is there.

        This opens the port, which resets an Arduino.
        """
        try:
            with suppress(probe.OtherVersionError):
                probe.probe(self.place)
        except (probe.OtherSketchError, probe.NoFirmwareError) as error:
            return (
                f"The device on {ports.candidate_at(self.place) or self.place} {error.said}, so it "
                "does not run this firmware. Flashing erases its program for good. 3D printers, "
                "CNC machines and laser cutters have the same USB chips as an arm's board: if in "
                "doubt, unplug the arm's board and see whether this port disappears."
            )
        return None

    def run(self, tell: Callable[[str], object]) -> str:
        """Build the firmware, upload it and check its answer. Return the port that it is now on.

        `tell` is given a line as each stage begins. A stage that fails raises MachineError.
        """
        self._require_free()
        with TemporaryDirectory() as folder:
            tell(f"Building for the {self.board.title} with {self.tools.name}...")
            image = self.tools.build(self.board, Path(folder))
            tell(f"Uploading to {self.place}...")
            port = self._upload(image)
        probe.probe(port)
        return port

    def _require_free(self) -> None:
        """Raise MachineError if the port is in use. An uploader would ignore our lock on it."""
        ports.SerialPort(self.place).close()

    @abstractmethod
    def _upload(self, image: FirmwareImage) -> str:
        """Write the image to the board, and return the port on which it then runs."""


class ArduinoFlash(FlashJob):
    """Flashes an Arduino, whose bootloader listens on the same port as its sketch."""

    def hazard(self) -> str | None:
        """Go by the journals and the power marker, since asking the board would reset it."""
        return reset_hazard(self.rig, self.place)

    def _upload(self, image: FirmwareImage) -> str:
        try:
            self.tools.upload(image, self.place)
        except MachineError as error:
            if unfit := ports.unfit_board(self.place):
                raise MachineError(f"{unfit} {ports.WHAT_WORKS}") from error
            raise
        return self.place


class PicoFlash(FlashJob):
    """Flashes a Pico that is running a program, by having it restart as a drive.

    The core's own uploader is not used, because it writes to every such drive that it finds.
    """

    def hazard(self) -> str | None:
        """Ask the board itself whether it makes pulses, unless it is not known to be a Pico."""
        if unknown_board := reset_hazard(self.rig, self.place):
            return unknown_board
        try:
            holding = probe.probe(self.place).holding
        except probe.OtherVersionError:  # It cannot be asked.
            holding = power_marker.is_marked(self.place)
        except (probe.OtherSketchError, probe.NoFirmwareError):
            holding = False
        if not holding:
            return None
        return (
            f"The board on {self.place} is holding an arm. Flashing restarts it, which would drop "
            "the arm."
        )

    def _upload(self, image: FirmwareImage) -> str:
        drive = self._bootloader()
        if drive.unfit:
            raise MachineError(f"{drive.unfit} Plug it in again to restart it. {ports.WHAT_WORKS}")
        others = set(ports.candidates())
        drive.write(image.file)
        clock = WallClock()
        for _ in range(round(_APPEARING_S / _LOOKING_S)):
            new = [each for each in set(ports.candidates()) - others if each.family is PICO]
            clock.sleep(_LOOKING_S)  # Also lets udev give a port that has just come to its group.
            if new:
                return new[0].device
        raise MachineError(
            f"The firmware was copied to {drive}, but the Pico has shown no serial port. Plug it "
            "in again, and run `hanoi-robot doctor --backend serial`."
        )

    def _bootloader(self) -> boot_drive.BootDrive:
        """Restart the board into its bootloader, and return the drive that then appears."""
        if boot_drive.waiting():
            raise MachineError(
                "Another Pico is waiting in its bootloader, and could be taken for the one on "
                f"{self.place}. Unplug it first."
            )
        self._require_free()  # A run may have begun during the build.
        boot_drive.restart_into_bootloader(self.place)
        clock = WallClock()
        for _ in range(round(_APPEARING_S / _LOOKING_S)):
            clock.sleep(_LOOKING_S)
            if drives := boot_drive.waiting():
                return drives[0]
        raise MachineError(
            f"The Pico on {self.place} did not restart as a drive, so nothing was uploaded. "
            f"{boot_drive.HOLD_BOOTSEL} Then run `hanoi-robot flash --board pico`."
        )


class BootloaderFlash(PicoFlash):
    """Flashes a Pico that is in its bootloader already: a new one, or one that was put there."""

    def hazard(self) -> None:
        """Return None, since a bootloader makes no pulses."""

    def overwrite_warning(self) -> None:
        """Return None: the board is blank, or somebody has held its button to have it flashed."""

    def _require_free(self) -> None:
        """Raise nothing, since there is no port to be in use."""

    def _bootloader(self) -> boot_drive.BootDrive:
        """Return the one drive that is waiting, which may have gone during the build."""
        if drive := _only_drive():
            return drive
        raise MachineError(f"The Pico has gone. {boot_drive.HOLD_BOOTSEL} Then try again.")


_JOBS: dict[str, type[FlashJob]] = {ARDUINO.name: ArduinoFlash, PICO.name: PicoFlash}


def plan(rig: Rig, port: str | None = None, board: str | None = None) -> FlashJob:
    """Find the board and the tools, and return the job of flashing it. No port is opened.

    `board` is a key of `BOARDS`. Without it, the model is told by the USB id or the rig file.
    Raise HanoiError if the tools are missing, or the board is missing, unfit or in doubt.
    """
    named = board_named(board) if board else None
    in_file = rig.wiring.serial.family if rig.wiring.serial else None
    family = named.family if named else in_file
    try:
        kind, model, place = _find_board(ports.named_port(rig, port), named, family)
    except HanoiError:
        find_tools(named or only_model(family))  # Without tools, the IDE's steps matter more.
        raise
    return kind(rig, model, find_tools(model), place)


def _find_board(
    port: str | None, named: BoardModel | None, family: BoardFamily | None
) -> tuple[type[FlashJob], BoardModel, str]:
    """Return how to flash the board that is meant, its model and its place. Or raise.

    `named` is the model that --board gives, and `family` is its family or else the rig file's.
    """
    if family is not ARDUINO and (drive := _drive_to_flash(port, pico_wanted=family is PICO)):
        return BootloaderFlash, BOARDS["pico"], str(drive)
    port = port or _only_port(pico_wanted=family is PICO)
    if not ports.is_present(port):
        raise ports.no_such_port(port)
    found = family_on(port)
    if found and named and found is not named.family:
        raise InputError(
            f"The board on {port} is {found.with_article}, not the {named.title}. "
            "Correct --board, or choose the arm's port with --port."
        )
    if found and family and found is not family:
        raise WrongBoardError(port, found, family)
    model = named or _model_on(port, only_model(family or found))
    return _JOBS[model.family.name], model, port


def _drive_to_flash(port: str | None, *, pico_wanted: bool) -> boot_drive.BootDrive | None:
    """Return the drive of a Pico in its bootloader, if that is the board which is meant."""
    if port and (ports.is_present(port) or not pico_wanted):
        return None
    drive = _only_drive()
    if drive and not pico_wanted and (others := ports.candidates()):
        raise InputError(
            f"A Pico is waiting in its bootloader, and {others[0]} could be the arm's too. Add "
            "--board pico for the first, or --port for the second."
        )
    if drive and drive.unfit:
        raise InputError(f"{drive.unfit} {ports.WHAT_WORKS}")
    return drive


def _only_drive() -> boot_drive.BootDrive | None:
    """Return the drive of the Pico that is in its bootloader, if any. Raise if several are."""
    drives = boot_drive.waiting()
    if len(drives) > 1:
        raise InputError("Several Picos are in their bootloaders. Unplug all but the arm's.")
    return drives[0] if drives else None


def _only_port(*, pico_wanted: bool) -> str:
    """Return the only port that could be the arm's, or raise with advice for the wanted board."""
    if pico_wanted and not ports.candidates() and not ports.unfit_board():
        raise ports.NoPortError(
            f"No Pico is plugged in, or its program has no serial port. {boot_drive.HOLD_BOOTSEL} "
            "Use a cable that carries data: many only charge."
        )
    return ports.find_port()


def _model_on(port: str, likely: BoardModel | None) -> BoardModel:
    """Return the model that a port's USB id names, or else the `likely` one. Or raise."""
    found = ports.candidate_at(port)
    if found and found.board:
        return BOARDS[found.board]
    if unfit := ports.unfit_board(port):
        raise InputError(f"{unfit} {ports.WHAT_WORKS}")
    if likely:
        return likely
    raise UnknownBoardError(
        f"The USB id of {found or port} does not tell which board it is. Add --board with one of "
        f"{', '.join(BOARDS)}."
    )
