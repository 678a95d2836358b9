"""The screen that is showing, and the rules by which a press is taken."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from hanoi_robot.drivers.clock import Clock, WallClock
from hanoi_robot.drivers.driver import FRAME_S
from hanoi_robot.planner.colours import ADVISED_COLOURS, Colour
from hanoi_robot.view.stage_json import colours_json
from hanoi_robot.workshop.page.screen import Json, OutlineEntry, Screen
from hanoi_robot.workshop.page.seat import SILENCE_S, Seat

FAREWELL_S = 3.0
"""How long a browser has to fetch the last screen."""
GO_TO = "go to "
"""A press of this and a step's name chooses that step in the outline."""


class StepChosen(Exception):  # noqa: N818 - It is no error.
    """The owner has chosen another step in the outline, instead of answering."""

    def __init__(self, name: str) -> None:
        self.name = name


@dataclass
class Showing:
    """One appearance of a screen. It takes one press at most."""

    screen: Screen
    pressed: str | None = None
    answered: threading.Event = field(default_factory=threading.Event)


class Page:
    """One thread shows screens, and the server's threads report what the browsers do.

    A press counts only for the very screen that the tab was showing, so taps are never queued.
    """

    def __init__(self, clock: Clock | None = None, way_out: str | None = None) -> None:
        """`clock` times the browsers, and so is a real one even beside a simulator's.

        A tab goes on to the path `way_out` after the last screen, or if its address lapses.
        """
        self.live: Json = {}
        """What changes while one screen stays, such as the arm's pose. Replace it whole."""
        self.outline: Sequence[OutlineEntry] = ()
        self.is_rehearsal = False
        self.disk_colours: Sequence[Colour] = ADVISED_COLOURS
        """For every picture on the page."""
        self.stop = threading.Event()
        """Set by the Stop button of any tab, and cleared by whoever stops the arm."""
        self._clock = clock or WallClock()
        self.pressed_s = self._clock.now()
        """When the latest press was taken."""
        self._way_out = way_out
        self._seat = Seat(self._clock)
        self._lock = threading.RLock()
        self._showing = Showing(Screen("Starting…"))
        self._cover: Showing | None = None
        self._number = 0
        self._is_pinned = False
        self._last_was_fetched = threading.Event()

    # For the procedure.

    def show(self, screen: Screen) -> Showing:
        """Replace the screen, and return at once."""
        with self._lock:
            self._showing = Showing(screen)
            self._number += 1
            return self._showing

    def ask(self, screen: Screen, meanwhile: Callable[[], object] = lambda: None) -> str:
        """Show a screen, and return the name of the button that answers it.

        `meanwhile` is called once a frame. Raise StepChosen if the owner uses the outline instead.
        """
        showing = self.show(screen)
        while not showing.answered.wait(FRAME_S):
            meanwhile()
        assert showing.pressed is not None
        if showing.pressed.startswith(GO_TO):
            raise StepChosen(showing.pressed.removeprefix(GO_TO))
        return showing.pressed

    def end_with(self, screen: Screen) -> None:
        """Show a last screen, and give a browser a moment to fetch it."""
        self.outline = ()
        self.show(replace(screen, news="You can close this page.", is_last=True))
        self._last_was_fetched.wait(FAREWELL_S)

    def cover(self, screen: Screen) -> Showing:
        """Show a screen in front of whatever else is shown, until `uncover`."""
        with self._lock:
            self._cover = Showing(screen)
            self._number += 1
            return self._cover

    def uncover(self) -> None:
        """Take away the screen that `cover` showed, if there is one."""
        with self._lock:
            if self._cover:
                self._cover = None
                self._number += 1

    @contextmanager
    def pinned(self) -> Iterator[None]:
        """Keep the owner from going to another step during a block, as while an arm is on."""
        was_pinned = self._is_pinned
        self._is_pinned = True
        try:
            yield
        finally:
            self._is_pinned = was_pinned

    @property
    def is_attended(self) -> bool:
        """Whether the tab that has the arm is in touch."""
        return self._seat.is_attended

    @property
    def is_asking(self) -> bool:
        """Whether the page waits for the owner."""
        showing = self._front
        return bool(showing.screen.buttons) and showing.pressed is None

    # For the server.

    @property
    def screen(self) -> Screen:
        """The screen that the owner sees."""
        return self._front.screen

    def news_for(self, tab: str, known_number: int) -> Json:
        """Return the page's state for one tab. It lacks the screen if the tab has that already."""
        with self._lock:
            self._seat.hear_from(tab)
            screen = self.screen
            if screen.is_last:
                self._last_was_fetched.set()
            return {
                "number": self._number,
                "screen": None if known_number == self._number else screen.as_json(),
                "is_asking": self.is_asking,
                "is_watching": not self._seat.is_free_for(tab),
                "is_rehearsal": self.is_rehearsal,
                "disk_colours": colours_json(self.disk_colours),
                "live": self.live,
                "outline": [entry._asdict() for entry in self.outline],
                "is_pinned": self._is_pinned,
                "way_out": self._way_out,
                "time_s": self._clock.now(),
            }

    def press(self, tab: str, number: int, button: str, *, seen_s: float, ticked: bool) -> bool:
        """Take a press on the screen of this `number`, if it counts. Return whether it did.

        `seen_s` is the time in the tab's latest news. A press that a bad connection has held up
        would move the arm when nobody expects it, and so is dropped.
        """
        with self._lock:
            is_fresh = number == self._number and self._clock.now() - seen_s < SILENCE_S
            if not (is_fresh and self.is_asking and self._allows(button, ticked=ticked)):
                return False
            if not self.claim(tab):
                return False
            if not self._is_pinned:
                self.stop.clear()  # With no arm to stop, nobody has cleared it.
            self.pressed_s = self._clock.now()
            self._front.pressed = button
            self._front.answered.set()
            return True

    def claim(self, tab: str) -> bool:
        """Give a tab the arm unless another has it, and return whether this one now has."""
        with self._lock:
            if not self._seat.is_free_for(tab):
                return False
            self._seat.give_to(tab)
            return True

    def take_over(self, tab: str) -> None:
        """Give a tab the arm, even if another has it."""
        with self._lock:
            self._seat.give_to(tab)

    def leave(self, tab: str) -> None:
        """Note that a tab is being closed or reloaded."""
        with self._lock:
            self._seat.leave(tab)

    @property
    def _front(self) -> Showing:
        """The showing that the owner sees."""
        return self._cover or self._showing

    def _allows(self, name: str, *, ticked: bool) -> bool:
        """Return whether the screen or the outline has a button of this name that may be used."""
        if button := self.screen.buttons.get(name):
            return ticked or not button.only_if
        steps = [GO_TO + entry.name for entry in self.outline if entry.state in ("done", "open")]
        return name in steps and not self._is_pinned
