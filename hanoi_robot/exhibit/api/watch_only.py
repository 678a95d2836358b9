"""Lets other computers watch, but not pause or play. Staff still get in with their PIN."""

from ipaddress import ip_address

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from hanoi_robot.web.error_responses import error_response
from hanoi_robot.web.errors import ApiError, ApiErrorCode

# The state is encoded once for all screens. The space keeps its Content-Length right, and no text
# of the staff's can match, since its quotes are escaped.
_PLAYS, _WATCHES = b'"watch_only":false', b'"watch_only":true '


class WatchOnly:
    """ASGI middleware. It refuses another computer's commands, and marks the state that it gets."""

    def __init__(self, app: ASGIApp, api: str) -> None:
        self._app, self._api = app, api

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_marked(message: Message) -> None:
            if body := message.get("body"):
                message = {**message, "body": body.replace(_PLAYS, _WATCHES)}
            await send(message)

        if scope["type"] != "http" or _is_local(scope):
            return await self._app(scope, receive, send)
        if scope["path"] in (f"{self._api}/state", f"{self._api}/stream"):
            return await self._app(scope, receive, send_marked)
        if scope["method"] in ("GET", "HEAD") or scope["path"].startswith(f"{self._api}/staff/"):
            return await self._app(scope, receive, send)
        message = "This screen may only watch. Play at the exhibit's own."
        return await error_response(ApiError(ApiErrorCode.WATCH_ONLY, message))(
            scope, receive, send
        )


def _is_local(scope: Scope) -> bool:
    """Whether the connection comes from loopback, or from the address at which it arrived."""
    if not (client := scope.get("client")):
        return False
    own = scope.get("server") or ("",)
    return client[0] == own[0] or ip_address(client[0].removeprefix("::ffff:")).is_loopback
