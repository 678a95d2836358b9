"""Accepts connections so that a flood of them costs few descriptors and does not delay a stop.

asyncio's own server would give each client a descriptor at once, and serve them strictly in order.
"""

import asyncio
import socket
from collections import deque
from collections.abc import Awaitable, Callable
from contextlib import suppress

MAX_WAITING = 100
"""This many accepted clients may wait to be served. Beyond it, the oldest is disconnected."""
BATCH_SIZE = 500
"""After accepting this many clients in a row, let the connections that are open run."""
RETRY_S = 0.01
PEEK_BYTES = 128


async def accept_forever(
    listener: socket.socket,
    serve: Callable[[socket.socket], Awaitable[None]],
    urgent_requests: tuple[bytes, ...],
) -> None:
    """Pass each client's socket to `serve` until cancelled: urgent ones first, then the newest.

    A client is urgent if what it has sent begins with one of `urgent_requests`.
    """

    def is_urgent(client: socket.socket) -> bool:
        """Return whether the client has begun an urgent request, without consuming any of it."""
        try:
            client.setblocking(False)
            return client.recv(PEEK_BYTES, socket.MSG_PEEK).startswith(urgent_requests)
        except OSError:
            return False

    waiting: deque[socket.socket] = deque()
    listener.setblocking(False)
    try:
        while True:
            try:
                if not waiting:
                    client, _ = await asyncio.get_running_loop().sock_accept(listener)
                    waiting.append(client)
                _accept_backlog(listener, waiting, is_urgent)
                client = next(filter(is_urgent, waiting), waiting[-1])
                waiting.remove(client)
                await serve(client)
            except OSError:  # The client has gone already, or the system is short of something.
                await asyncio.sleep(RETRY_S)
    finally:
        for client in waiting:
            client.close()


def _accept_backlog(
    listener: socket.socket,
    waiting: deque[socket.socket],
    is_urgent: Callable[[socket.socket], bool],
) -> None:
    """Move pending clients from the listener to `waiting`, closing the oldest if it overflows.

    Stop early rather than close an urgent one.
    """
    with suppress(OSError):  # No more clients are pending.
        for _ in range(BATCH_SIZE):
            waiting.append(listener.accept()[0])
            if len(waiting) > MAX_WAITING:
                if is_urgent(waiting[0]):
                    return
                waiting.popleft().close()
