"""The checks on every request, with a site that has one route and one file."""

import asyncio
import socket
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from hanoi_robot.web import security
from hanoi_robot.web.app import add_static_files, create_app
from hanoi_robot.web.security import SecurityMiddleware, SitePolicy, new_secret_path
from hanoi_robot.web.server import LOOPBACK, listen, serving, url_of

SECRET = new_secret_path()


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    folder = tmp_path_factory.mktemp("page")
    (folder / "index.html").write_text("The page")
    app = create_app("a test", SitePolicy(secret_path=SECRET))
    app.post("/press")(lambda: "pressed")
    add_static_files(app, folder / "index.html", {"/": folder})
    with (
        listen(LOOPBACK, 0) as listener,
        serving(app, listener),
        httpx.Client(base_url=url_of(listener), trust_env=False) as client,
    ):
        yield client


def status_line(client, rest_of_request):
    with socket.create_connection((LOOPBACK, client.base_url.port), timeout=30) as line:
        head = f"POST {SECRET}/press HTTP/1.1\r\nHost: localhost\r\n"
        line.sendall((head + rest_of_request).encode())
        return line.recv(12)


def test_a_site_with_a_secret_path_answers_only_under_it(client):
    assert client.get(f"{SECRET}/").text == "The page"
    assert client.get(f"{SECRET}/index.html").text == "The page"
    assert client.post(f"{SECRET}/press").json() == "pressed"
    for prefix in "", SECRET[:-1], f"{SECRET}x", new_secret_path(), "/汉":
        assert client.post(f"{prefix}/press").status_code == 404
        refused = client.get(f"{prefix}/")
        assert refused.status_code == 404
        assert refused.headers["cache-control"] == "no-store"


def test_a_body_that_is_too_large_or_never_comes_is_not_waited_for(client, monkeypatch):
    chunks = "Transfer-Encoding: chunked\r\n\r\n" + f"800\r\n{'x' * 0x800}\r\n" * 3
    for rest in "Content-Length: 1000000000\r\n\r\n", chunks:
        assert status_line(client, rest) == b"HTTP/1.1 413"
    monkeypatch.setattr(security, "BODY_TIMEOUT_S", 0.05)
    assert status_line(client, "Content-Length: 9\r\n\r\n{") == b"HTTP/1.1 422"


def test_a_request_that_is_cut_short_reaches_no_route():
    reached = []
    sent = []
    messages = [
        {"type": "http.request", "body": b"{", "more_body": True},
        {"type": "http.disconnect"},
    ]

    async def route(scope, *_):
        reached.append(scope)

    async def receive():
        return messages.pop(0)

    async def send(message):
        sent.append(message)

    scope = {"type": "http", "path": "/", "headers": [(b"host", b"localhost")]}
    request = SecurityMiddleware(route, SitePolicy())(scope, receive, send)
    with ThreadPoolExecutor(1) as thread:  # A browser test may have left a loop on this one.
        thread.submit(asyncio.run, request).result()
    assert not reached
    assert sent[0]["status"] == 422
