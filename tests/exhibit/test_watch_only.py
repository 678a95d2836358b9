"""`--watch-only`: other computers may watch, but not pause or play."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from hanoi_robot.exhibit.api import dependencies
from hanoi_robot.exhibit.api.app import build_app
from hanoi_robot.exhibit.show_runner import ShowRunner
from testbed.exhibit.hall import Hall
from testbed.exhibit.live import LiveExhibit
from tests.exhibit.clients import events, refusal, staff


@pytest.mark.parametrize(
    ("flag", "peer", "watches"),
    [
        (True, "192.0.2.7", True),
        (True, "192.0.2.1", False),
        (True, "::1", False),
        (True, "::ffff:127.0.0.1", False),
        (False, "192.0.2.7", False),
    ],
)
def test_only_another_computer_is_kept_to_watching(flag, peer, watches):
    async def get_state(app):  # The application is called in this process, with no socket.
        transport = httpx.ASGITransport(app, client=(peer, 50000))
        async with httpx.AsyncClient(transport=transport) as client:
            return (await client.get("http://192.0.2.1/api/v1/state")).json()

    with Hall() as hall:
        app = build_app(ShowRunner(hall.show), [], watch_only=flag)
        with ThreadPoolExecutor(1) as thread:  # A browser test may have left a loop on this one.
            state = thread.submit(asyncio.run, get_state(app)).result()
        assert state["watch_only"] is watches


def test_a_watching_screen_cannot_pause_or_play_but_staff_can_stop(monkeypatch):
    monkeypatch.setattr(dependencies, "_is_local", lambda _: False)
    title = '"watch_only":false'
    with LiveExhibit(disks=2, settings={"title": title}, watch_only=True) as exhibit:
        client = exhibit.client
        for path in "/pause", "/resume", "/turn", "/turn/go", "/turn/put_disk":
            assert refusal(client.post(path, json={"mode": "play"})) == (403, "watch_only")
        exhibit.wait_for(lambda state: state["title"])
        with client.stream("GET", "/stream") as live:
            streamed = next(events(live))[1]
        for state in streamed, exhibit.state():
            assert (state["watch_only"], state["title"], state["turn"]) == (True, title, None)
        assert client.post("/staff/stop", headers=staff(exhibit)).status_code == 200
