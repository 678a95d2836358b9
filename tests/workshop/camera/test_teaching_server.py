"""What the teaching page's server answers, and what it refuses."""

import json
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest

from hanoi_robot.workshop.camera.server import Clicks, TeachingPage, serving


@pytest.fixture(scope="module")
def site():
    """The page that is being served, and its address."""

    def preview(clicks: Clicks):
        return {"clicks": len(clicks)}

    page = TeachingPage(bytes, preview)
    with serving(page, 0) as address:
        yield page, urlsplit(address)


def ask(url, path, body=None, **headers):
    """Send a GET, or a POST if there is a body, and return the response."""
    connection = HTTPConnection(url.netloc)
    headers["Content-Type"] = "application/json"
    connection.request("GET" if body is None else "POST", path, body, headers)
    return connection.getresponse()


def test_only_the_printed_address_is_answered(site):
    _, url = site
    assert url.hostname == "127.0.0.1"
    assert ask(url, url.path).status == 200
    assert ask(url, url.path, Host="localhost:9").status == 200, "A tunnel may have any port."
    for path in ("/", "/screen", "/picture", "/teach.js"):
        assert ask(url, path).status == 404
    assert ask(url, url.path, Host="other.example").status == 403


def test_the_page_is_neither_cached_nor_framed(site):
    _, url = site
    headers = ask(url, url.path).headers
    assert headers["Cache-Control"] == "no-store"
    assert "frame-ancestors 'none'" in headers["Content-Security-Policy"]


@pytest.mark.parametrize(
    ("route", "body", "status"),
    [
        ("marks", "[[1, 2]]", 200),
        ("marks", "[[1, NaN]]", 422),
        ("marks", json.dumps([[1, 2]] * 1300), 413),
        ("marks", "[" * 9000, 400),
        ("press", "[]", 422),
    ],
    ids=["good", "not a number", "too large", "too deep", "no button"],
)
def test_a_bad_body_is_refused(site, route, body, status):
    _, url = site
    assert ask(url, url.path + route, body).status == status


def test_a_screen_takes_one_press_of_its_own_and_stop_counts_from_any(site):
    page, url = site
    page.show("Title", "", {"next": "Next", "back": "Back"})
    number = page.screen["number"]
    for on, button in [(number - 1, "next"), (number, "other"), (number, "back"), (number, "next")]:
        ask(url, url.path + "press", json.dumps({"number": on, "button": button}))
    assert (page.pressed, page.stop.is_set()) == ("back", False)
    ask(url, url.path + "press", json.dumps({"number": number - 1, "button": "stop"}))
    assert page.stop.is_set()
