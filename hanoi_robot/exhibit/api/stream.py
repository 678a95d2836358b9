"""Server-sent events. Nothing queues up for a screen: one that is slow skips to the newest."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable

from hanoi_robot.exhibit.service import ExhibitService, ScreenSnapshot

REPEAT_S = 5.0
"""The state is repeated this often, so that a page can tell a quiet show from a dead link."""


class Broadcast:
    """Wakes every stream with one call from the show's thread, however many there are."""

    def __init__(self, service: ExhibitService) -> None:
        """Prepare to stream the updates of `service` to any number of screens."""
        self._service = service
        self._updated = asyncio.Event()

    async def events(self, adapt_state: Callable[[str], str]) -> AsyncIterator[str]:
        """Yield one screen's `state` and `scene` events as they change, until the service ends.

        `adapt_state` turns the JSON that all screens share into this screen's.
        """
        loop = asyncio.get_running_loop()
        self._service.on_update = lambda: loop.call_soon_threadsafe(self._wake_streams)
        sent = ScreenSnapshot("", "")
        repeat_at_s = 0.0
        yield "retry: 1000\n\n"
        while not self._service.ended:
            updated = self._updated
            latest = self._service.latest
            if latest.state != sent.state or time.monotonic() >= repeat_at_s:
                repeat_at_s = time.monotonic() + REPEAT_S
                yield f"event: state\ndata: {adapt_state(latest.state)}\n\n"
            if latest.scene != sent.scene:
                yield f"event: scene\ndata: {latest.scene}\n\n"
            sent = latest
            await updated.wait()

    def _wake_streams(self) -> None:
        """Wake the streams that wait for an update, and make a fresh event for the next one."""
        self._updated.set()
        self._updated = asyncio.Event()
