"""Leaving `serving` while clients are in mid-request."""

import asyncio
import socket
import threading

import pytest

from hanoi_robot.web import security, server
from hanoi_robot.web.app import create_app
from hanoi_robot.web.security import SitePolicy
from hanoi_robot.web.server import LOOPBACK, listen, serving

HEAD = b"POST /work HTTP/1.1\r\nHost: localhost\r\nContent-Length: 2\r\n\r\n"


def answer_across_a_shutdown(body, work_s):
    """Send a request, end the server as soon as it has the head, and return the answer's start."""
    arrived = threading.Event()
    app = create_app("a test", SitePolicy())

    @app.post("/work")
    async def work():
        await asyncio.sleep(work_s)

    async def noting_arrival(scope, receive, send):
        arrived.set()
        await app(scope, receive, send)

    with (
        listen(LOOPBACK, 0) as listener,
        socket.create_connection(listener.getsockname(), timeout=30) as client,
    ):
        client.sendall(HEAD + body)
        with serving(noting_arrival, listener):
            assert arrived.wait(30)
        return client.recv(12)


@pytest.mark.parametrize("body", [b"{", b"{}"], ids=["half sent", "still at work"])
def test_a_request_that_will_not_end_is_hung_up_on_and_logs_nothing(body, monkeypatch, caplog):
    monkeypatch.setattr(server, "SHUTDOWN_GRACE_S", 0.05)
    monkeypatch.setattr(security, "BODY_TIMEOUT_S", 30)
    assert answer_across_a_shutdown(body, work_s=30) == b""
    assert not caplog.text


def test_a_request_that_ends_in_time_gets_its_answer(monkeypatch):
    monkeypatch.setattr(server, "SHUTDOWN_GRACE_S", 30)
    assert answer_across_a_shutdown(b"{}", work_s=0.4) == b"HTTP/1.1 200"
