"""Limits the number of open connections and their idle time, always making room for a new one.

uvicorn's own settings cannot do this. It never times out a connection that has sent no whole
request, and once `limit_concurrency` is reached it refuses everybody, staff included.
"""

import asyncio
import socket
import time
from collections import Counter
from dataclasses import dataclass, field
from enum import Enum, auto
from http import HTTPStatus

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from hanoi_robot.web.errors import ApiError, ApiErrorCode

MAX_CONNECTIONS = 200
"""Each may hold a file open too, which still leaves most of the usual 1,024 descriptors."""
MAX_STREAMS = 100
IDLE_TIMEOUT_S = 15.0
"""A connection that has taken no part of a response for this long is closed, whatever it sends."""


class ConnectionRole(Enum):
    """What a connection has been used for. Once it is STAFF or STREAM, it never goes back."""

    UNUSED = auto()
    REQUESTS = auto()
    STAFF = auto()
    STREAM = auto()


@dataclass(eq=False)
class ClientConnection:
    """One open connection. A request finds its own in `scope["state"]["connection"]`."""

    pool: "ConnectionPool"
    client_socket: socket.socket
    is_local: bool
    """Whether it comes from this computer."""
    transport: asyncio.Transport = field(init=False)
    is_kiosk: bool = False
    """Whether it is a stream to the site's own page, in a browser on this computer."""
    role: ConnectionRole = ConnectionRole.UNUSED
    awaits_response: bool = False
    last_active_s: float = field(default_factory=time.monotonic)

    @property
    def is_stalled(self) -> bool:
        """Whether the client has stopped reading, so that data for it is piling up."""
        return self.transport.get_write_buffer_size() > 0

    @property
    def group(self) -> tuple[ConnectionRole, bool, bool]:
        """A key that similar connections share: role, locality, and waiting for the server."""
        return self.role, self.is_local, self.awaits_response and not self.is_stalled


@dataclass
class ConnectionPool:
    """The open connections, oldest first. Only the server's thread may use it."""

    connections: list[ClientConnection] = field(default_factory=list)

    def add(self, newcomer: ClientConnection) -> None:
        """Add a connection. If the pool is full, close the longest idle of the largest group.

        A flood of similar connections thus displaces only its own members. Streams have a limit
        of their own, and are not closed here.
        """
        self._forget_closed()
        if len(self.connections) >= MAX_CONNECTIONS:
            groups = {c: c.group for c in self.connections if c.role is not ConnectionRole.STREAM}
            [(largest, _)] = Counter(groups.values()).most_common(1)
            members = [connection for connection, group in groups.items() if group == largest]
            self._close(min(members, key=lambda connection: connection.last_active_s))
        self.connections.append(newcomer)

    def make_room_for_stream(self, *, is_local: bool) -> None:
        """If all streams are taken, close one that is not being read, or else raise ApiError.

        A client on this computer is never refused. It displaces the stream three quarters of the
        way from the oldest to the newest, which spares both settled screens and new arrivals. A
        kiosk's stream is displaced only if there is no other.
        """
        self._forget_closed()
        streams = [each for each in self.connections if each.role is ConnectionRole.STREAM]
        if len(streams) < MAX_STREAMS:
            return
        if stalled := [each for each in streams if each.is_stalled]:
            self._close(stalled[0])
        elif is_local:
            others = [each for each in streams if not each.is_kiosk] or streams
            self._close(others[len(others) * 3 // 4])
        else:
            raise ApiError(
                ApiErrorCode.OVERLOADED,
                f"{MAX_STREAMS} screens are watching already. Try again later.",
            )

    def close_idle(self, for_s: float) -> None:
        """Close every connection that has taken no part of a response for `for_s` seconds."""
        self._forget_closed()
        cutoff_s = time.monotonic() - for_s
        for connection in [each for each in self.connections if each.last_active_s <= cutoff_s]:
            self._close(connection)

    def _forget_closed(self) -> None:
        """Drop from the list the connections whose sockets have been closed by either end."""
        self.connections = [each for each in self.connections if each.client_socket.fileno() >= 0]

    def _close(self, connection: ClientConnection) -> None:
        """Close a connection at once, without waiting for the client to read what is left."""
        self.connections.remove(connection)
        connection.transport.abort()


def claim_stream(scope: Scope) -> None:
    """Count a request's connection as an event stream, or raise ApiError if there is no room."""
    connection: ClientConnection = scope["state"]["connection"]
    connection.pool.make_room_for_stream(is_local=connection.is_local)
    connection.role = ConnectionRole.STREAM
    from_own_page = (b"sec-fetch-site", b"same-origin") in scope["headers"]
    connection.is_kiosk = connection.is_local and from_own_page


@dataclass
class ActivityMiddleware:
    """ASGI middleware that records on each `ClientConnection` what its requests do."""

    app: ASGIApp

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        """Pass a request on, noting when it has all arrived and when a response is taken."""

        async def receive_and_record() -> Message:
            """Return the client's next event, and note whether its request is now complete."""
            message = await receive()
            connection.awaits_response = not message.get("more_body")
            return message

        async def send_and_record(message: Message) -> None:
            """Send part of the response. Note the time, and the role that a 200 proves."""
            await send(message)
            connection.last_active_s = time.monotonic()
            if message.get("status") != HTTPStatus.OK:
                return
            if connection.role in (ConnectionRole.UNUSED, ConnectionRole.REQUESTS):
                is_staff = "/staff/" in scope["path"]
                connection.role = ConnectionRole.STAFF if is_staff else ConnectionRole.REQUESTS

        connection: ClientConnection = scope["state"]["connection"]
        try:
            await self.app(scope, receive_and_record, send_and_record)
        except asyncio.CancelledError:
            pass  # The server is exiting and has hung up. uvicorn would log this as a crash.
        finally:
            connection.awaits_response = False
