"""The checks that every request passes before a route runs, and every response's headers."""

import asyncio
import ipaddress
import re
import secrets
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from http import HTTPStatus

from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from hanoi_robot.web.error_responses import error_response
from hanoi_robot.web.errors import ApiError, ApiErrorCode

BODY_TIMEOUT_S = 5.0
_HOST_HEADER = re.compile(r"(?:\[(?P<ipv6>[0-9a-f:.]+)\]|(?P<name>[\w.-]+?)\.?)(?::\d+)?")


@dataclass(frozen=True)
class SitePolicy:
    """Which requests a site accepts, and what its pages may load."""

    host_names: Collection[str] = ()
    """The names by which it may be called, besides `localhost` and any IP address."""
    secret_path: str = ""
    """A prefix such as `/x7Kq2`. If given, the site lies under it, and all else is refused."""
    max_body_bytes: int = 4096
    image_sources: str = "'self' data:"
    """The `img-src` of the content security policy."""
    larger_bodies: Mapping[str, int] = field(default_factory=dict)
    """The paths that have another limit than `max_body_bytes`, each with its own."""

    @property
    def response_headers(self) -> dict[str, str]:
        """The security headers that every response carries."""
        return {
            "content-security-policy": (
                f"default-src 'self'; img-src {self.image_sources}; base-uri 'none'; "
                "form-action 'none'; frame-ancestors 'none'"
            ),
            "x-content-type-options": "nosniff",
            "cross-origin-resource-policy": "same-origin",
            "cache-control": "no-store",  # A kiosk must not keep an older release's page.
        }


def new_secret_path() -> str:
    """Return a random path prefix that cannot be guessed, for `SitePolicy.secret_path`."""
    return f"/{secrets.token_urlsafe(16)}"


@dataclass
class SecurityMiddleware:
    """ASGI middleware that enforces a `SitePolicy`."""

    app: ASGIApp
    policy: SitePolicy

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Check a request and read its whole body, then pass it on or answer with an error."""

        async def send_with_headers(message: Message) -> None:
            """Send part of the response, adding the security headers to its head."""
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(self.policy.response_headers)
            await send(message)

        async def receive_again() -> Message:
            """Return the body that was already read, and after that the client's next event."""
            return unread.pop() if unread else await receive()

        headers = Headers(scope=scope)
        status = None
        try:
            if not _has_secret_prefix(scope["path"], self.policy.secret_path):
                status = HTTPStatus.NOT_FOUND
                raise ApiError(ApiErrorCode.BAD_REQUEST, "Open the whole address that was printed.")
            _require_same_site(headers, self.policy.host_names)
            max_bytes = self.policy.larger_bodies.get(scope["path"], self.policy.max_body_bytes)
            unread = [await _read_body(headers, receive, max_bytes)]
        except ApiError as error:
            response = error_response(error, status)
            response.headers["Connection"] = "close"  # Otherwise the server would read on.
            await response(scope, receive, send_with_headers)
        else:
            scope["root_path"] = self.policy.secret_path
            await self.app(scope, receive_again, send_with_headers)


def _has_secret_prefix(path: str, secret_path: str) -> bool:
    """Return whether a URL's path begins with the secret, comparing in constant time."""
    return secrets.compare_digest(path[: len(secret_path)].encode(), secret_path.encode())


def _require_same_site(headers: Headers, host_names: Collection[str]) -> None:
    """Raise ApiError for a request that another website's page may have sent.

    A browser names the calling page in Origin. A site can also point its own name at this
    computer, so as to seem the same origin (DNS rebinding); the Host header then shows that name.
    """
    host = headers.get("host", "").lower()
    if not _is_allowed_host(host, host_names):
        raise ApiError(
            ApiErrorCode.FOREIGN_SITE,
            "This server does not answer to that host name. Use its IP address, or start the "
            "exhibit with --allow-host NAME.",
        )
    origin = headers.get("origin")
    if origin is not None and origin.lower() not in (f"http://{host}", f"https://{host}"):
        raise ApiError(
            ApiErrorCode.FOREIGN_SITE,
            "Requests from another site's page are refused. Open this server's own page.",
        )


def _is_allowed_host(host_header: str, host_names: Collection[str]) -> bool:
    """Return whether a Host header holds `localhost`, one of `host_names` or an IP address."""
    match = _HOST_HEADER.fullmatch(host_header)
    if match is None:
        return False
    name = match["ipv6"] or match["name"]
    try:
        ipaddress.ip_address(name)
    except ValueError:
        return name == "localhost" or name in map(str.lower, host_names)
    return True


async def _read_body(headers: Headers, receive: Receive, max_bytes: int) -> Message:
    """Return a request's whole body as one ASGI message.

    Raise ApiError if it is larger than `max_bytes`, is cut short, or is too slow to arrive.
    """
    declared_bytes = int(headers.get("content-length", 0))
    body = b""
    try:
        async with asyncio.timeout(BODY_TIMEOUT_S):
            while max(declared_bytes, len(body)) <= max_bytes:
                message = await receive()
                if message["type"] == "http.disconnect":
                    raise ApiError(ApiErrorCode.BAD_REQUEST, "The request's body was cut short.")
                body += message.get("body", b"")
                if not message.get("more_body") and len(body) <= max_bytes:
                    return {**message, "body": body}
    except TimeoutError:
        raise ApiError(
            ApiErrorCode.BAD_REQUEST,
            f"The request's body took over {BODY_TIMEOUT_S:g} s to arrive. Send it again.",
        ) from None
    raise ApiError(ApiErrorCode.TOO_LARGE, f"A request's body may have at most {max_bytes} bytes.")
