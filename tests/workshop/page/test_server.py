"""What the page's server answers, and what it refuses."""

import json
import socket
from http.client import HTTPConnection
from types import SimpleNamespace
from urllib.parse import urlsplit

import cv2
import numpy as np
import pytest
from pydantic import FiniteFloat

from hanoi_robot.cli.page_address import announce_page, listening_address
from hanoi_robot.errors import InputError
from hanoi_robot.workshop.page.page import Page
from hanoi_robot.workshop.page.phone import phone_addresses
from hanoi_robot.workshop.page.screen import Button, Download, Screen
from hanoi_robot.workshop.page.server import PageAddresses, serving_page


def count(clicks: list[tuple[FiniteFloat, FiniteFloat]]):
    return {"clicks": len(clicks)}


@pytest.fixture(scope="module")
def served():
    page = Page()
    with serving_page(page, "127.0.0.1", 0) as addresses:
        yield page, urlsplit(addresses.here)


@pytest.fixture
def site(served):
    """The page with a new screen on it, and its address."""
    page, _ = served
    files = {"plan": lambda: Download(b"private", "text/plain")}
    page.show(Screen("Title", "", {"next": Button("Next")}, calls={"marks": count}, files=files))
    page.take_over("a")
    page.stop.clear()
    return served


def ask(url, path, body=None, **headers):
    """Send a GET, or a POST if there is a body, and return the response."""
    connection = HTTPConnection(url.netloc)
    headers["Content-Type"] = "application/json"
    connection.request("GET" if body is None else "POST", path, body, headers)
    return connection.getresponse()


def test_without_the_secret_nothing_is_read_or_moved(site):
    page, url = site
    assert url.hostname == "127.0.0.1"
    news = json.load(ask(url, f"{url.path}news?tab=a"))
    press = json.dumps({"number": news["number"], "button": "next", "seen_s": news["time_s"]})
    requests = {
        "": None,
        "news?tab=a": None,
        "phone": None,
        "file/plan": None,
        "page/main.js": None,
        "view/stage.js": None,
        "web/theme.css": None,
        "call/marks?tab=a": "[]",
        "stop": "null",
        "press?tab=a": press,
    }
    for prefix in ("/", url.path[:-2] + "/", url.path[:-1] + "x/", url.path.swapcase()):
        for path, body in requests.items():
            assert ask(url, prefix + path, body).status == 404, prefix + path
    assert (page.is_asking, page.stop.is_set()) == (True, False)
    for path, body in requests.items():
        assert ask(url, url.path + path, body).status == 200, path
    assert not page.is_asking


def test_another_site_is_refused_even_with_the_secret(site):
    page, url = site
    assert ask(url, url.path, Host="localhost:9").status == 200, "A tunnel may have any port."
    assert ask(url, url.path, Host="other.example").status == 403
    assert ask(url, f"{url.path}stop", "null", Origin="http://other.example").status == 403
    assert not page.stop.is_set()


def test_the_page_is_neither_cached_nor_framed(site):
    _, url = site
    headers = ask(url, url.path).headers
    assert headers["Cache-Control"] == "no-store"
    assert "frame-ancestors 'none'" in headers["Content-Security-Policy"]


@pytest.mark.parametrize(
    ("route", "body", "status"),
    [
        ("call/marks?tab=a", "[[1, 2]]", 200),
        ("call/marks?tab=b", "[[1, 2]]", 409),
        ("call/other?tab=a", "[[1, 2]]", 409),
        ("call/marks?tab=a", "[[1, NaN]]", 422),
        ("call/marks?tab=a", json.dumps([[1, 2]] * 1300), 413),
        ("call/marks?tab=a", "[" * 9000, 400),
        ("press?tab=a", "[]", 422),
    ],
    ids=["good", "watching", "unknown", "not a number", "too large", "too deep", "no button"],
)
def test_a_bad_request_is_refused(site, route, body, status):
    _, url = site
    assert ask(url, url.path + route, body).status == status


@pytest.mark.parametrize(
    ("listen", "address"),
    [
        (None, ("127.0.0.1", 0)),
        ("8000", ("127.0.0.1", 8000)),
        ("0.0.0.0", ("0.0.0.0", 0)),
        ("192.168.1.7:81", ("192.168.1.7", 81)),
        ("[::]", ("::", 0)),
    ],
)
def test_listen_takes_a_host_a_port_or_both(listen, address):
    assert listening_address(listen) == address


def test_a_bad_address_is_named_as_it_was_typed():
    with pytest.raises(InputError, match="'http://pi' is not"):
        listening_address("http://pi")


def test_a_phone_is_given_the_home_network_first_and_never_loopback(mocker):
    found = ["127.0.0.1", "172.17.0.1", ("fe80::1", 0, 0), "169.254.3.3", "192.168.1.7"]
    adapter = SimpleNamespace(ips=[SimpleNamespace(ip=ip) for ip in found])
    mocker.patch("ifaddr.get_adapters", return_value=[adapter])

    def addresses(host):
        listener = mocker.Mock(socket.socket, **{"getsockname.return_value": (host, 81)})
        return phone_addresses(listener)

    assert addresses("0.0.0.0") == ["http://192.168.1.7:81", "http://172.17.0.1:81"]
    assert addresses("10.0.0.2") == ["http://10.0.0.2:81"]
    assert addresses("127.0.0.1") == []


def test_the_terminals_code_scans_as_the_phones_address(capsys, mocker):
    mocker.patch("webbrowser.open")
    for_phone = "http://192.168.1.7:41234/Zq3-kP0_sLw8RtY2mNbVcA/"
    announce_page("At", PageAddresses("http://127.0.0.1:41234/", [for_phone]), with_code=True)
    halves = {"█": (255, 255), "▀": (255, 0), "▄": (0, 255), " ": (0, 0)}
    lines = [line for line in capsys.readouterr().err.splitlines() if "█" in line]
    rows = [[halves[block][half] for block in line] for line in lines for half in (0, 1)]
    picture = np.kron(np.array(rows), np.ones((6, 6))).astype(np.uint8)
    assert cv2.QRCodeDetector().detectAndDecode(picture)[0] == for_phone
