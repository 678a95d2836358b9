"""Opens a listening socket, and serves an application on it from a background thread."""

import asyncio
import errno
import os
import re
import socket
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial

import uvicorn
from starlette.types import ASGIApp
from uvicorn.protocols.http.h11_impl import H11Protocol

from hanoi_robot.errors import InputError, MachineError
from hanoi_robot.web import connections
from hanoi_robot.web.accept_queue import accept_forever
from hanoi_robot.web.connections import ActivityMiddleware, ClientConnection, ConnectionPool

LOOPBACK = "127.0.0.1"
HIGHEST_PORT = 65535
BACKLOG = 4096
"""Clients in the backlog take no descriptor. One that finds it full tries again a second later."""
DEFER_ACCEPT_S = 1
"""Linux holds back a silent client this long, so that its request can be judged when accepted."""
SEND_BUFFER_BYTES = 16_384
"""Left to itself, the system would buffer many minutes of a stream that nobody reads."""
POLL_S = 0.1
"""How often the server looks for idle connections, and whether it is to exit."""
SHUTDOWN_GRACE_S = 2.0
"""On exit, the requests that are under way get this long before their connections are closed."""
_ADDRESS = re.compile(r"(?:\[(?P<ipv6>[^\]]+)\]:|(?P<host>[^:/\s]*):)?(?P<port>[0-9]{1,5})")


def parse_address(text: str) -> tuple[str, int]:
    """Return the host and the port of a `--listen` value. A port alone means loopback."""
    match = _ADDRESS.fullmatch(text.strip())
    if not match or int(match["port"]) > HIGHEST_PORT:
        raise InputError(
            f"--listen {text!r} is not HOST:PORT. Use 127.0.0.1:8000 for this computer alone, "
            "or 0.0.0.0:8000 for its whole network."
        )
    return match["ipv6"] or match["host"] or LOOPBACK, int(match["port"])


def listen(host: str, port: int) -> socket.socket:
    """Return a listening socket. Port 0 means any free port.

    Call this before taking the arm, so that a port in use is reported before anything moves.
    """
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    listener = socket.socket(family, socket.SOCK_STREAM, socket.IPPROTO_TCP)
    if os.name == "posix":  # Lets a restart have the port at once. Windows would let anybody.
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    if defer_option := getattr(socket, "TCP_DEFER_ACCEPT", None):
        listener.setsockopt(socket.IPPROTO_TCP, defer_option, DEFER_ACCEPT_S)
    try:
        listener.bind((host, port))
        listener.listen(BACKLOG)
    except (OSError, TypeError) as error:
        listener.close()
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            raise MachineError(
                f"Port {port} is in use, perhaps by another hanoi-robot. Stop that program, or "
                "give --listen another port."
            ) from None
        raise InputError(
            f"Cannot listen on {host}:{port}: {getattr(error, 'strerror', error)}. Give --listen "
            "an address of this computer and a port above 1023."
        ) from None
    return listener


def url_of(listener: socket.socket) -> str:
    """Return the URL, with no path, at which a browser on this computer reaches the socket."""
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": LOOPBACK, "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


@contextmanager
def serving(
    app: ASGIApp, listener: socket.socket, urgent_paths: Iterable[str] = ()
) -> Iterator[None]:
    """Answer requests on a background thread until the block ends.

    When many clients connect at once, a POST to one of `urgent_paths` is served before the rest.
    """
    config = uvicorn.Config(
        ActivityMiddleware(app),
        lifespan="off",
        ws="none",
        log_config=None,
        log_level="error",
        access_log=False,
        proxy_headers=False,
        server_header=False,
    )
    config.load()
    server = uvicorn.Server(config)
    urgent_requests = tuple(f"POST {path} ".encode() for path in urgent_paths)
    main = _run_server(server, listener, urgent_requests)
    thread = threading.Thread(target=asyncio.run, args=(main,), name="web", daemon=True)
    thread.start()
    try:
        yield
    finally:
        server.should_exit = True
        thread.join()


async def _run_server(
    server: uvicorn.Server, listener: socket.socket, urgent_requests: tuple[bytes, ...]
) -> None:
    """Run uvicorn until it is told to exit, accepting and limiting its connections ourselves."""
    pool = ConnectionPool()
    connect = partial(_connect, server, pool)
    accepting = asyncio.create_task(accept_forever(listener, connect, urgent_requests))
    running = asyncio.create_task(server.serve(sockets=[]))
    while not (server.should_exit or running.done()):
        pool.close_idle(connections.IDLE_TIMEOUT_S)
        await asyncio.wait([running], timeout=POLL_S)
    accepting.cancel()
    # uvicorn's own `timeout_graceful_shutdown` would log a traceback for each unfinished request.
    await asyncio.wait([running], timeout=SHUTDOWN_GRACE_S)
    pool.close_idle(0)
    server.force_exit = True
    await running


async def _connect(server: uvicorn.Server, pool: ConnectionPool, client: socket.socket) -> None:
    """Have uvicorn speak HTTP on an accepted socket, and add the connection to the pool."""
    client.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, SEND_BUFFER_BYTES)
    is_local = client.getpeername()[0] == client.getsockname()[0]
    connection = ClientConnection(pool, client, is_local)
    # uvicorn does not document this constructor, which is why pyproject.toml bounds its version.
    protocol = partial(H11Protocol, server.config, server.server_state, {"connection": connection})
    loop = asyncio.get_running_loop()
    connection.transport, _ = await loop.connect_accepted_socket(protocol, client)
    connection.transport.set_write_buffer_limits(0)
    pool.add(connection)
