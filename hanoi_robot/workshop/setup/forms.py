"""A screen of lengths to type. Each keystroke is saved, judged and drawn."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Annotated, Any

from pydantic import StringConstraints

from hanoi_robot.workshop.measuring.lengths import Dimension
from hanoi_robot.workshop.page.page import Page
from hanoi_robot.workshop.page.screen import Json, Screen

NEXT = "next"
"""The button that confirms a form."""
LONGEST_ANSWER = 400

Typed = Mapping[str, str]
"""What stands in each field, by its dimension's key."""

_revisions = count()


@dataclass
class FormReading:
    """What was made of a form's fields. Each mapping is by the dimensions' keys."""

    lengths_mm: dict[str, Any] = field(default_factory=dict)
    problems: dict[str, str] = field(default_factory=dict)
    doubts: dict[str, str] = field(default_factory=dict)
    """Why a length that can be used is probably in the wrong unit."""
    drawing: Json = field(default_factory=dict)


@dataclass
class LengthForm:
    """A form, as `web/views/length_form.js` shows it."""

    page: Page
    dimensions: Sequence[Dimension]
    typed: Typed
    read: Callable[[Typed], FormReading]
    save: Callable[[Typed], None]

    def ask(self, screen: Screen) -> dict[str, Any] | None:
        """Show the form until it is confirmed with usable lengths, and return those by key.

        Return None if any other button is pressed. Unlikely lengths must be vouched for.
        """
        fields = [dimension._asdict() for dimension in self.dimensions]
        shown = screen
        vouched: Mapping[str, str] = {}
        while True:
            data = {"fields": fields, "form": self._publish(), "was_refused": shown is not screen}
            if self.page.ask(replace(shown, data=data, calls={"type": self._on_typing})) != NEXT:
                return None
            reading = self.read(self.typed)
            if reading.problems:
                vouched = {}
                shown = replace(screen, problem=f"Look again at: {self._names(reading.problems)}.")
            elif reading.doubts and reading.doubts != vouched:
                vouched = reading.doubts
                confirm = screen.buttons[NEXT]._replace(only_if="I have measured it again")
                shown = replace(
                    screen,
                    problem=f"This is unusual: {self._names(reading.doubts)}.",
                    buttons={**screen.buttons, NEXT: confirm},
                )
            else:
                return reading.lengths_mm

    def _on_typing(
        self, typed: dict[str, Annotated[str, StringConstraints(max_length=LONGEST_ANSWER)]]
    ) -> Json:
        """Save what stands in some of the fields, and return the form's new state."""
        keys = {dimension.key for dimension in self.dimensions}
        self.typed = {**self.typed, **{key: typed[key] for key in typed if key in keys}}
        self.save(self.typed)
        return self._publish()

    def _publish(self) -> Json:
        """Return the form's state, and make it the page's, for a tab that reloads or watches."""
        reading = self.read(self.typed)
        state = {
            "revision": next(_revisions),
            "typed": self.typed,
            "problems": reading.problems,
            "doubts": reading.doubts,
            "drawing": reading.drawing,
        }
        self.page.live = {self.dimensions[0].key: state}
        return state

    def _names(self, keys: Mapping[str, str]) -> str:
        """Return the names of the dimensions with these keys, as a list in words."""
        return ", ".join(each.name.lower() for each in self.dimensions if each.key in keys)
