"""One screen of the page, as data."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

Json = Mapping[str, Any]
Look = Literal["main", "plain", "quiet", "danger", "in view"]
"""A button that is "in view" is drawn by the screen's view, and not in the row of buttons."""


class Button(NamedTuple):
    """One way to answer a screen."""

    label: str
    look: Look = "plain"
    key: str = ""
    """The key that presses it, as a browser names that: "Enter", "ArrowUp" or "y"."""
    only_if: str = ""
    """A statement that the owner must tick first, such as "I am holding the arm"."""


class Download(NamedTuple):
    """A file for the browser."""

    content: bytes
    media_type: str


@dataclass(frozen=True)
class Screen:
    """What the owner sees. Every string is shown as text, and never as markup."""

    title: str
    text: str = ""
    """A line break begins a new paragraph."""
    buttons: Mapping[str, Button] = field(default_factory=dict)
    """By name. A screen without any only shows that the program is at work."""
    news: str = ""
    """What has happened since the last screen."""
    problem: str = ""
    view: str = ""
    """The name under which `web/views/index.js` lists what draws `data`."""
    data: Json = field(default_factory=dict)
    calls: Mapping[str, Callable[[Any], Json]] = field(default_factory=dict)
    """What the view may call by name, without answering the screen. Each takes one argument, which
    is checked against its annotation. They run on the server's threads."""
    files: Mapping[str, Callable[[], Download]] = field(default_factory=dict)
    """What the view may fetch by name. They too run on the server's threads."""
    held_back: bool = False
    """Whether the buttons wait until the owner has stopped tapping, since one releases the arm."""
    is_last: bool = False

    def as_json(self) -> Json:
        """Return all of the screen that the browser needs."""
        return {
            "title": self.title,
            "text": self.text,
            "buttons": {name: button._asdict() for name, button in self.buttons.items()},
            "news": self.news,
            "problem": self.problem,
            "view": self.view,
            "data": self.data,
            "held_back": self.held_back,
            "is_last": self.is_last,
        }


class OutlineEntry(NamedTuple):
    """One step in the outline, which shows where the owner is."""

    name: str
    title: str
    state: Literal["done", "current", "open", "locked"]
    """The owner may go to one that is done or open."""
