"""Server-sent events. Nothing queues up for a screen: one that is slow skips to the newest."""

import asyncio
import time

from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from hanoi_robot.exhibit.host import Host
from hanoi_robot.web.connections import claim_stream

REPEAT_S = 5.0
"""The state is repeated this often, so that a page can tell a quiet show from a dead link."""


class Broadcast:
    """Wakes every stream with one call from the show's thread, however many there are."""

    def __init__(self, host: Host) -> None:
        self.host, self.news = host, asyncio.Event()

    def tune_in(self) -> None:
        loop = asyncio.get_running_loop()
        self.host.on_news = lambda: loop.call_soon_threadsafe(self._wake)

    def _wake(self) -> None:
        news, self.news = self.news, asyncio.Event()
        news.set()


class EventStream(Response):
    """One screen's stream. It ends with its connection, or with the show."""

    media_type = "text/event-stream"

    def __init__(self, broadcast: Broadcast) -> None:
        broadcast.tune_in()
        self._broadcast, self.background, self.status_code = broadcast, None, 200
        self.init_headers()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        claim_stream(scope)
        leaving = asyncio.create_task(_until_gone(receive))
        try:
            await send({"type": "http.response.start", "status": 200, "headers": self.raw_headers})
            await self._feed(send, leaving)
            await _write(send, "", more=False)
        finally:
            leaving.cancel()

    async def _feed(self, send: Send, leaving: asyncio.Task[None]) -> None:
        host, text = self._broadcast.host, "retry: 1000\n\n"
        state = scene = ""
        repeat_at_s = 0.0
        while not host.ended and not leaving.done():
            news, latest = self._broadcast.news, host.latest
            if latest.state != state or time.monotonic() >= repeat_at_s:
                text += f"event: state\ndata: {latest.state}\n\n"
                repeat_at_s = time.monotonic() + REPEAT_S
            if latest.scene != scene:
                text += f"event: scene\ndata: {latest.scene}\n\n"
            if text:
                await _write(send, text, more=True)
            (state, scene), text = latest, ""
            await news.wait()


async def _write(send: Send, text: str, *, more: bool) -> None:
    await send({"type": "http.response.body", "body": text.encode(), "more_body": more})


async def _until_gone(receive: Receive) -> None:
    while (await receive())["type"] != "http.disconnect":
        pass
