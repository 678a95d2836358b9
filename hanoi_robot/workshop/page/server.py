"""The page's routes. They lie under a secret address, without which every request is refused."""

import inspect
from collections.abc import Iterator
from contextlib import contextmanager
from http import HTTPStatus
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from fastapi import Body, FastAPI, Response
from pydantic import FiniteFloat, TypeAdapter, ValidationError

from hanoi_robot.errors import InputError
from hanoi_robot.json_store import first_problem
from hanoi_robot.view import SCRIPTS
from hanoi_robot.web import server
from hanoi_robot.web.app import add_static_files, create_app
from hanoi_robot.web.errors import ApiError, ApiErrorCode
from hanoi_robot.web.security import SitePolicy, new_secret_path
from hanoi_robot.workshop.page.page import Page
from hanoi_robot.workshop.page.phone import phone_addresses, qr_data_url
from hanoi_robot.workshop.page.screen import Json

WEB = Path(__file__).with_name("web")
MOST_BODY_BYTES = 10_000


class PageAddresses(NamedTuple):
    """Where the page is, with its secret."""

    here: str
    """For a browser on this computer."""
    for_phones: list[str]
    """For a browser on its network, the likeliest first. There are none on loopback."""


@contextmanager
def serving_page(page: Page, host: str, port: int) -> Iterator[PageAddresses]:
    """Serve a page under a new secret until the block ends. Port 0 is any free port."""
    secret = new_secret_path()
    with server.listen(host, port) as listener:
        addresses = PageAddresses(
            f"{server.url_of(listener)}{secret}/",
            [f"{url}{secret}/" for url in phone_addresses(listener)],
        )
        policy = SitePolicy([host], secret, MOST_BODY_BYTES, "'self' blob: data:")
        app = page_app(page, policy, addresses.for_phones)
        with server.serving(app, listener, urgent_paths=[f"{secret}/stop"]):
            yield addresses


def page_app(page: Page, policy: SitePolicy, for_phones: list[str]) -> FastAPI:
    """Return the page's web app. It offers the addresses `for_phones` as QR codes.

    A route that is not `async` may block, and runs on a worker thread.
    """
    app = create_app("hanoi-robot workshop", policy)

    @app.get("/news")
    async def news(tab: str, known: int = -1) -> Json:
        """Return the page's state. Asking also shows that the tab is in touch."""
        return page.news_for(tab, known)

    @app.post("/press")
    async def press(
        tab: str,
        number: Annotated[int, Body()],
        button: Annotated[str, Body()],
        seen_s: Annotated[FiniteFloat, Body()],
        ticked: Annotated[bool, Body()] = False,
    ) -> bool:
        """Answer the screen of this number, and return whether the press was taken."""
        return page.press(tab, number, button, seen_s=seen_s, ticked=ticked)

    @app.post("/stop")
    async def stop() -> None:
        """Stop the arm. Any tab may, on any screen."""
        page.stop.set()

    @app.post("/take-over")
    async def take_over(tab: str) -> None:
        """Give this tab the arm."""
        page.take_over(tab)

    @app.post("/leave")
    async def leave(tab: str) -> None:
        """Give up the arm, as the tab is closing."""
        page.leave(tab)

    @app.post("/call/{name}")
    def call(tab: str, name: str, argument: Annotated[Any, Body()]) -> Json:
        """Call one of the screen's functions for the tab that has the arm."""
        function = page.screen.calls.get(name)
        if function is None or not page.claim(tab):
            raise ApiError(ApiErrorCode.NOT_NOW, "This screen is out of date, or only watches.")
        [parameter] = inspect.signature(function).parameters.values()
        try:
            checked = TypeAdapter(parameter.annotation).validate_python(argument)
        except ValidationError as error:
            raise InputError(first_problem(error)) from None
        return function(checked)

    @app.get("/file/{name}")
    def file(name: str) -> Response:
        """Return one of the screen's files."""
        make = page.screen.files.get(name)
        if make is None:  # The screen has just changed.
            return Response(status_code=HTTPStatus.NO_CONTENT)
        download = make()
        return Response(download.content, media_type=download.media_type)

    @app.get("/phone")
    def phone() -> list[Json]:
        """Return each address at which a phone may reach the page, with its QR code."""
        return [{"address": address, "code": qr_data_url(address)} for address in for_phones]

    add_static_files(app, WEB / "index.html", {"/page/": WEB, "/view/": SCRIPTS})
    return app
