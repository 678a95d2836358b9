"""The way from the staff's page to the teaching page, whose address only the PIN gives."""

from collections.abc import Collection
from http import HTTPStatus

from starlette.types import ASGIApp, Receive, Scope, Send

from hanoi_robot.drivers.clock import Clock
from hanoi_robot.web.error_responses import error_response
from hanoi_robot.web.errors import ApiError, ApiErrorCode
from hanoi_robot.web.security import SitePolicy, new_secret_path
from hanoi_robot.workshop.page.page import Page
from hanoi_robot.workshop.page.server import page_app

PREFIX = "/teach"
IDLE_S = 180.0
"""The address lapses after this long without a press, since visitors share the screen."""


class TeachingDoor:
    """An ASGI app that serves a teaching page under the latest secret, until that lapses."""

    def __init__(self, host_names: Collection[str], clock: Clock) -> None:
        """`clock` must keep the same time as the pages' own."""
        self._host_names = host_names
        self._clock = clock
        self._page: Page | None = None
        self._app: ASGIApp | None = None
        self._opened_s = 0.0

    def open(self, page: Page) -> str:
        """Serve a page under a new secret, in place of any earlier one, and return its path."""
        secret_path = PREFIX + new_secret_path()
        self._page = page
        self._app = page_app(page, SitePolicy(self._host_names, secret_path), for_phones=[])
        self._opened_s = self._clock.now()
        return f"{secret_path}/"

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Pass a request on to the page, or refuse it if no address is valid."""
        if self._page and self._clock.now() - max(self._opened_s, self._page.pressed_s) > IDLE_S:
            self._app = None
        app = self._app
        if app is None:
            refusal = ApiError(ApiErrorCode.NOT_STAFF, "Sign in on the staff's page, to teach.")
            app = error_response(refusal, HTTPStatus.NOT_FOUND)
        await app(scope, receive, send)
