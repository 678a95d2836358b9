"""Serves the teaching page on loopback. It shows one screen at a time, and reports its buttons."""

import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any

from fastapi import Body, Response
from pydantic import FiniteFloat

from hanoi_robot.drivers.camera import NoPictureError
from hanoi_robot.planner import Arrangement
from hanoi_robot.rig import Rig
from hanoi_robot.web import server
from hanoi_robot.web.app import add_static_files, create_app
from hanoi_robot.web.security import SitePolicy, new_secret_path

Clicks = list[tuple[FiniteFloat, FiniteFloat]]
"""The pixels that the owner has clicked, in the order in which they were asked for."""


@dataclass
class TeachingPage:
    """The screen that the owner sees. One thread shows screens, and the server presses buttons.

    A screen takes one press, and only by its own number, so a stale tab answers nothing.
    """

    picture: Callable[[], bytes]
    """Returns the camera's picture as a JPEG, or raises NoPictureError."""
    preview: Callable[[Clicks], dict[str, Any]]
    """Returns what the page is to draw for the marks so far."""
    screen: dict[str, Any] = field(
        default_factory=lambda: {"number": 0, "title": "Starting…", "buttons": {}}
    )
    pressed: str | None = None
    stop: threading.Event = field(default_factory=threading.Event)
    """Set by a Stop button, whichever screen it was on."""
    finished: threading.Event = field(default_factory=threading.Event)
    """Set once a browser has fetched the screen that was shown with `last=True`."""
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def show(self, title: str, text: str, buttons: Mapping[str, str], **more: Any) -> None:
        """Replace the screen. `buttons` has their labels by name, with the usual one first.

        Give `moves_arm=True` if a button may move the arm or let it fall. The page then ignores
        clicks that come just after the screen does.
        """
        with self._lock:
            self.pressed = None
            number = self.screen["number"] + 1
            self.screen = dict(more, number=number, title=title, text=text, buttons=buttons)

    def press(self, number: Annotated[int, Body()], button: Annotated[str, Body()]) -> None:
        """Record the first press of a button on the screen of this `number`, if it is still shown.

        Stop counts from any screen.
        """
        with self._lock:
            if button == "stop":
                self.stop.set()
            elif number == self.screen["number"] and button in self.screen["buttons"]:
                self.pressed = self.pressed or button


def sketch(rig: Rig, arrangement: Arrangement) -> dict[str, Any]:
    """Return what the page needs to draw an arrangement: the stacks, and the pegs' height."""
    return {
        "stacks": list(arrangement.to_dict().items()),
        "peg_height_in_disks": rig.pegs.height_mm / rig.disks.thickness_mm,
    }


@contextmanager
def serving(page: TeachingPage, port: int) -> Iterator[str]:
    """Serve the teaching page until the block ends, and yield its secret address.

    It listens on loopback only. Port 0 is any free port.
    """
    secret = new_secret_path()
    app = create_app(
        "Teach the camera",
        SitePolicy(secret_path=secret, max_body_bytes=10_000, image_sources="'self' blob: data:"),
    )
    app.post("/press")(page.press)
    app.post("/marks")(page.preview)

    @app.get("/screen")
    def screen(known: int = -1) -> dict[str, Any] | None:
        """Return the present screen, or None if it is the one whose number is `known`."""
        shown = page.screen
        if shown.get("last"):
            page.finished.set()
        return None if shown["number"] == known else shown

    @app.get("/picture", response_model=None)
    def picture() -> Response | dict[str, str]:
        """Return the camera's picture as a JPEG, or else the reason why there is none."""
        try:
            return Response(page.picture(), media_type="image/jpeg")
        except NoPictureError as error:
            return {"problem": str(error)}

    files = Path(__file__).with_name("page")
    add_static_files(app, files / "index.html", {"/": files})
    with (
        server.listen(server.LOOPBACK, port) as listener,
        server.serving(app, listener, urgent_paths=[f"{secret}/press"]),
    ):
        yield f"{server.url_of(listener)}{secret}/"
