"""Staff teach one peg or servo again, on the workshop's page, while the show stands aside."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

from hanoi_robot.backends.choice import ArmChoice
from hanoi_robot.drivers.clock import Clock
from hanoi_robot.errors import HanoiError
from hanoi_robot.workshop.calibration.on_page import OwnerQuitError, calibrate_on_page
from hanoi_robot.workshop.page.advice import in_page_words
from hanoi_robot.workshop.page.page import Page
from hanoi_robot.workshop.page.screen import Button, Screen

_NEXT = "Sign in again, check the disks, and start the show."


@dataclass(frozen=True)
class Reteaching:
    """One request of the staff's, and the page on which it is carried out."""

    kind: Literal["peg", "servo"]
    name: str
    page: Page = field(default_factory=lambda: Page(way_out="/"))

    def __str__(self) -> str:
        return f"peg {self.name}" if self.kind == "peg" else f"the {self.name} servo"

    def run(self, arm: ArmChoice, clock: Clock, between_frames: Callable[[], None]) -> None:
        """Lead staff through the teaching until it is saved, or they give up.

        The show must have let go of the arm. `between_frames` is called while a screen waits with
        no arm in use. Raise KeyboardInterrupt after a signal.
        """
        buttons = {"again": Button("Try again"), "leave": Button("Back to the show", "main")}
        while True:
            try:
                remarks = calibrate_on_page(
                    self.page,
                    arm,
                    clock,
                    pegs=[self.name] if self.kind == "peg" else [],
                    servos=[self.name] if self.kind == "servo" else [],
                )
                screen = Screen("It is taught", _NEXT, {"leave": buttons["leave"]}, remarks)
            except OwnerQuitError:
                screen = Screen("The arm is put away", _NEXT, buttons)
            except HanoiError as error:
                text = f"The earlier calibration stays in use. {_NEXT}"
                screen = Screen("It was not taught", text, buttons, "", in_page_words(str(error)))
            if self.page.ask(screen, between_frames) == "leave":
                self.page.end_with(Screen("Back to the show"))
                return
