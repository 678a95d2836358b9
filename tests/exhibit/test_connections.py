"""Idle connections on loopback: a slice of `benchmarks.exhibit_load`, without its timing."""

import asyncio
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import httpx
import pytest
import uvicorn

from benchmarks.exhibit_load import BROWSER, IDLE, dropped, open_descriptors
from hanoi_robot.exhibit.api import stream
from hanoi_robot.web import accept_queue, connections, security, server
from hanoi_robot.web.server import LOOPBACK, listen
from testbed.exhibit.live import PIN, LiveExhibit

ELSEWHERE = "127.0.0.2"  # To the exhibit, a caller with this address is another computer.
STREAM = IDLE["unread stream"]
OK = b"HTTP/1.1 200"
ESTABLISHED = "01"


@pytest.fixture
def exhibit(monkeypatch):
    monkeypatch.setattr(connections, "MAX_CONNECTIONS", 16)
    monkeypatch.setattr(connections, "MAX_STREAMS", 4)
    monkeypatch.setattr(connections, "IDLE_TIMEOUT_S", 3600)
    monkeypatch.setattr(security, "BODY_TIMEOUT_S", 3600)
    monkeypatch.setattr(uvicorn, "Config", partial(uvicorn.Config, timeout_keep_alive=3600))
    monkeypatch.setattr(server, "DEFER_ACCEPT_S", 0)
    with LiveExhibit(pace=2, disks=2, patient=True) as exhibit:
        yield exhibit


@pytest.fixture
def dial():
    def open_line(port, text="", source=LOOPBACK):
        line = lines.enter_context(socket.socket())
        line.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)
        line.settimeout(30)
        line.bind((source, 0))
        line.connect((LOOPBACK, port))
        line.sendall(text.encode())
        return line

    with ExitStack() as lines:
        yield open_line


@pytest.fixture
def call(exhibit, dial):
    return lambda *arguments: dial(httpx.URL(exhibit.url).port, *arguments)


def watching(call, source=LOOPBACK):
    line = call(STREAM, source)
    assert line.recv(12) == OK
    return line


def server_holds(line):
    """Tell whether the server's end is still open. Its hanging up waits behind unread data."""
    ports = [f"{port:04X}" for _, port in (line.getpeername(), line.getsockname())]
    rows = (row.split() for row in Path("/proc/net/tcp").read_text().splitlines())
    return any([row[1][-4:], row[2][-4:], row[3]] == [*ports, ESTABLISHED] for row in rows)


@pytest.mark.parametrize("kind", IDLE)
def test_a_crowd_displaces_only_its_own_and_staff_can_stop_the_show(exhibit, call, kind):
    screen = watching(call)
    token = exhibit.client.post("/staff/session", json={"pin": PIN}).json()["token"]
    head = f"HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {token}\r\n\r\n"
    staff = call(f"GET /api/v1/staff/status {head}")
    assert staff.recv(12) == OK
    before = open_descriptors()
    crowd = [call(IDLE[kind]) for _ in range(60)]
    exhibit.wait_for(lambda _: open_descriptors() - before - len(crowd) < 16)
    assert not dropped(screen)
    assert not dropped(staff)
    watching(call)
    exhibit.wait_for(lambda state: state["moving"])
    assert call(f"POST /api/v1/staff/stop {head}").recv(12) == OK
    assert exhibit.state()["status"] == "out_of_order"


def test_idle_connections_are_dropped_and_a_screen_that_reads_is_not(exhibit, call, monkeypatch):
    monkeypatch.setattr(stream, "REPEAT_S", 0)
    unread = watching(call)
    assert server_holds(unread)
    idle = [call(text) for text in IDLE.values() if text != STREAM]
    monkeypatch.setattr(connections, "IDLE_TIMEOUT_S", 1)
    with exhibit.client.stream("GET", "/stream") as live:
        lines = live.iter_lines()
        while not all(map(dropped, idle)) or server_holds(unread):
            next(lines)


def test_the_local_screen_gets_a_place_and_keeps_it(exhibit, call):
    exhibit.pace = 0  # Or the streams would fill, and lose their places for that.
    for _ in range(4):
        watching(call, ELSEWHERE)
    assert call(STREAM, ELSEWHERE).recv(12) == b"HTTP/1.1 503"
    kiosk = call(STREAM.replace("Host:", f"{BROWSER}Host:"))
    assert kiosk.recv(12) == OK
    for _ in range(8):
        watching(call)
    assert not dropped(kiosk)


def test_a_screen_that_stops_reading_holds_up_nothing_and_loses_its_place(
    exhibit, call, monkeypatch
):
    monkeypatch.setattr(stream, "REPEAT_S", 0)
    for _ in range(4):
        watching(call)
    exhibit.wait_for(lambda _: call(STREAM, ELSEWHERE).recv(12) == OK)


def test_a_stop_in_the_midst_of_a_crowd_is_served_first(dial, monkeypatch):
    async def serve(client):
        served.put_nowait(client.getpeername())
        client.close()

    async def first_served():
        door = asyncio.create_task(
            accept_queue.accept_forever(listener, serve, (b"POST /api/v1/staff/stop ",))
        )
        callers = [await asyncio.wait_for(served.get(), 30) for _ in range(2)]
        door.cancel()
        return callers

    monkeypatch.setattr(accept_queue, "MAX_WAITING", 4)
    with listen(LOOPBACK, 0) as listener:
        texts = [*IDLE.values()] * 3 + ["POST /api/v1/staff/stop HTTP/1.1"] + [*IDLE.values()] * 3
        lines = [dial(listener.getsockname()[1], text) for text in texts]
        served = asyncio.Queue()
        with ThreadPoolExecutor() as thread:  # Playwright's loop has this one.
            first = thread.submit(asyncio.run, first_served()).result()
        assert first == [lines[15].getsockname(), lines[-1].getsockname()]
