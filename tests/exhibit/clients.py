"""What the tests of the API share."""

import json
import sys

import pytest

from testbed.exhibit.live import PIN

posix = pytest.mark.skipif(sys.platform == "win32", reason="It needs POSIX signals and sockets.")


def bearer(response):
    return {"Authorization": f"Bearer {response.raise_for_status().json()['token']}"}


def staff(exhibit):
    return bearer(exhibit.client.post("/staff/session", json={"pin": PIN}))


def refusal(response):
    return response.status_code, response.json()["error"]


def events(response):
    for line in response.iter_lines():
        if line.startswith("event: "):
            name = line.removeprefix("event: ")
        elif line.startswith("data: "):
            yield name, json.loads(line.removeprefix("data: "))
