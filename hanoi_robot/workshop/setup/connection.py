"""`doctor` and `flash` on the page: findings as they are made, and a button for each remedy."""

import re
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace

from hanoi_robot.backends.choice import PORT_BACKENDS, ArmChoice
from hanoi_robot.drivers.serial.ports import all_ports
from hanoi_robot.errors import HanoiError
from hanoi_robot.rig import Rig
from hanoi_robot.workshop import flash
from hanoi_robot.workshop.doctor import EXAMINATIONS, Finding, Level
from hanoi_robot.workshop.page.advice import in_page_words
from hanoi_robot.workshop.page.screen import Button, Screen
from hanoi_robot.workshop.setup.bench import Bench
from hanoi_robot.workshop.setup.boards import BoardChoice
from hanoi_robot.workshop.setup.forms import NEXT
from hanoi_robot.workshop.setup.long_work import show_progress

HOLDING = "I am holding the arm, or it lies at rest"
_FLASH = "Choose “Put the firmware on it”."
_PAGE_REMEDIES = {
    "no_firmware": _FLASH,
    "other_sketch": _FLASH,
    "firmware_version": _FLASH,
    "in_bootloader": _FLASH,
    "arm_not_parked": "Hold the arm up, tick the box, and check again.",
    "arm_held": "Leave it plugged in. The next step has you hold the arm before it is let go.",
    "wrong_board": "Choose another port, or go back and choose the board that you have.",
    "not_a_pi": "Run this program on the Pi, or go back and choose another board.",
}
"""By a finding's code: the remedies that are buttons here, and commands in a terminal."""
_FLAGS_AS_BUTTONS = {
    r"Give --port, or `port` in the rig file,": "Under “Another port”, choose",
    r"check --port or `port` in the rig file": "check again",
    r"with --port": "under “Another port”",
    r"another --port": "“Another port”",
    r"try --backend [\w ]+": "go back and choose its pins",
    r"check it with `hanoi-robot doctor[^`]*`": "choose “Check again”",
    r"To use this command instead": "To do it from here instead",
    r"[Rr]un `hanoi-robot (doctor|flash)[^`]*`": "check again",
}
"""Patterns in the doctor's and the uploader's messages, each with the page's words for it."""


@dataclass
class ConnectionCheck:
    """Examines a real board until it answers. No servo is driven."""

    bench: Bench
    rig: Rig
    board: BoardChoice

    def lead(self) -> bool:
        """Examine the board and offer remedies. Return True once all is well, or False for back."""
        supported = False
        problem = ""
        while True:
            findings = self._examine(supported=supported)
            if _has(findings, "several_ports"):
                if not self._ask_port():
                    return False
                continue
            pressed = self.bench.page.ask(self._findings_screen(findings, problem))
            if pressed in (NEXT, "back"):
                return pressed == NEXT
            supported = pressed == "supported"
            problem = ""
            if pressed == "port":
                self._ask_port()
            elif pressed == "flash":
                try:
                    self._flash()
                except HanoiError as error:
                    problem = _reworded(str(error))

    @property
    def _port(self) -> str | None:
        """The port that the command line or the owner has named, if the board is on one."""
        if self.board.backend not in PORT_BACKENDS:
            return None
        return self.bench.flags.port or self.bench.progress.current.port

    def _examine(self, *, supported: bool) -> list[Finding]:
        """Run the doctor, and show each finding as it is made. The camera has a step of its own."""
        page = self.bench.page
        page.live = {"findings": []}
        page.show(Screen("Checking the connection", "Nothing moves.", view="findings"))
        arm = ArmChoice(self.rig, self.board.backend, self._port)
        findings = []
        for finding in EXAMINATIONS[arm.backend.name].findings(arm, supported, iter(())):
            remedy = _PAGE_REMEDIES.get(finding.code) or _reworded(finding.remedy)
            findings.append(replace(finding, message=_reworded(finding.message), remedy=remedy))
            page.live = {"findings": [asdict(each) for each in findings]}
        return findings

    def _findings_screen(self, findings: Sequence[Finding], problem: str) -> Screen:
        """Return the screen of the doctor's findings, with the buttons that they call for."""
        is_well = all(finding.level != Level.PROBLEM for finding in findings)
        is_hazard = _has(findings, "arm_not_parked")
        buttons = {"back": Button("The diagram")}
        if not is_well and self._has_other_ports():
            buttons["port"] = Button("Another port")
        title = "The arm does not answer yet"
        text = "Put right what is marked, and check again. Nothing moves."
        if is_well:
            title = "The connection works"
            text = "Nothing moves until you say so, in the next step."
            if not _has(findings, "arm_held"):
                text = f"Lay the arm at rest, and switch the servos' supply on. {text}"
            buttons[NEXT] = Button("Go on to calibration", "main", "Enter")
        elif is_hazard:
            buttons["supported"] = Button("Check, and let the arm go", "danger", only_if=HOLDING)
        elif any(finding.remedy == _FLASH for finding in findings):
            title = "The board needs its firmware"
            text = "That is the small program that times the servos' pulses. It is put on once."
            buttons["again"] = Button("Check again")
            buttons["flash"] = Button("Put the firmware on it", "main")
        else:
            buttons["again"] = Button("Check again", "main", "Enter")
        return Screen(
            title,
            text,
            buttons,
            problem=problem,
            view="findings",
            data={"findings": [asdict(finding) for finding in findings]},
            held_back=is_hazard,
        )

    def _has_other_ports(self) -> bool:
        """Say whether the owner may choose a port other than the one that was examined."""
        if self.board.backend not in PORT_BACKENDS or self.bench.flags.port:
            return False
        return any(device != self._port for device in _usb_ports())

    def _ask_port(self) -> bool:
        """Ask which USB port is the arm's, and note it. Return False if the owner goes back."""
        pressed = "again"
        while pressed == "again":
            ports = _usb_ports()
            cards = [
                {"button": device, "text": what, "icon": "port"} for device, what in ports.items()
            ]
            buttons = {device: Button(device, "in view") for device in ports}
            pressed = self.bench.page.ask(
                Screen(
                    "Which port is the arm's?",
                    "If you cannot tell, unplug the arm and look again: its port is the one that "
                    "goes. Do not guess, since opening a 3D printer's port ends its print.",
                    buttons | {"back": Button("Back"), "again": Button("Look again")},
                    view="cards",
                    data={"cards": cards, "chosen": self._port},
                )
            )
        if pressed in ports:
            self.bench.progress.note(port=pressed)
        return pressed in ports

    def _flash(self) -> None:
        """Put the firmware on the board, unless the owner draws back. Raise HanoiError."""
        page = self.bench.page
        try:
            job = flash.plan(self.rig, self._port)
        except flash.UnknownBoardError:
            model = self._ask_model()
            if model is None:
                return
            job = flash.plan(self.rig, self._port, model)
        hazard = job.hazard()
        if hazard and not self._agrees(hazard, Button("Let the arm go", "danger", only_if=HOLDING)):
            return
        page.show(Screen("Looking at the board…"))
        warning = job.overwrite_warning()
        if warning and not self._agrees(warning, Button("Overwrite it", "danger")):
            return
        title = f"Putting the firmware on the {job.board.title}"
        port = job.run(show_progress(page, Screen(title, "Leave it plugged in.")))
        if self.bench.progress.current.port:  # A Pico may come back on another port.
            self.bench.progress.note(port=port)

    def _ask_model(self) -> str | None:
        """Ask which model the board is, since a clone does not say. Return None for back."""
        models = {
            name: model for name, model in flash.BOARDS.items() if model.family is self.board.family
        }
        pressed = self.bench.page.ask(
            Screen(
                "Which model is it?",
                "Its USB chip does not say. Many Nano clones have the old bootloader: if one "
                "choice fails, try the other.",
                {name: Button(model.title, "in view") for name, model in models.items()}
                | {"back": Button("Back")},
                view="cards",
                data={"cards": [{"button": name, "icon": self.board.icon} for name in models]},
            )
        )
        return pressed if pressed in models else None

    def _agrees(self, warning: str, button: Button) -> bool:
        """Show a warning about flashing, and return whether the owner goes on all the same."""
        buttons = {"back": Button("Leave it"), "agree": button}
        screen = Screen("Before the firmware goes on", "", buttons, problem=warning, held_back=True)
        return self.bench.page.ask(screen) == "agree"


def _reworded(message: str) -> str:
    """Return a message with its flags and commands as this step's buttons."""
    for pattern, words in _FLAGS_AS_BUTTONS.items():
        message = re.sub(pattern, words, message)
    return in_page_words(message)


def _has(findings: Sequence[Finding], code: str) -> bool:
    """Say whether one of the findings has this code."""
    return any(finding.code == code for finding in findings)


def _usb_ports() -> dict[str, str]:
    """Return what each USB serial port says that it is, by its device. None is opened."""
    return {port.device: port.description for port in all_ports() if port.vid}
