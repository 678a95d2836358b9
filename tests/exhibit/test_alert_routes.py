"""Alert addresses, as staff save and test them through the API."""

import os
import sys

import pytest

from testbed.exhibit.live import LiveExhibit
from tests.exhibit.clients import staff
from tests.exhibit.mailbox import SECRET, soon


@pytest.fixture
def exhibit():
    with LiveExhibit(pace=5, disks=2, patient=True) as exhibit:
        exhibit.client.headers.update(staff(exhibit))
        yield exhibit


def outcomes(client):
    result = client.post("/staff/alerts/test").json()
    return result["alerts"], result["failed_addresses"], result["heartbeat"]


def test_a_fault_is_told_and_the_addresses_stay_secret(box, exhibit):
    client = exhibit.client
    folder = exhibit.runner.show.machine.folder
    assert outcomes(client) == ("off", [], "off")
    assert client.patch("/staff/settings", json=box.settings).json()["alert_urls"]
    assert outcomes(client) == ("sent", [], "sent")
    health = client.get("/health")
    assert (health.status_code, health.json()) == (
        200,
        {"ok": True, "status": "open", "cause": None},
    )
    box.status = 500
    assert outcomes(client) == ("failed", [1], "failed")
    exhibit.inject("collision")
    soon(lambda: "Staff are needed (collision)" in box.titles)
    health = client.get("/health")
    assert (health.status_code, health.json()["cause"]) == (503, "collision")
    figures = folder / "exhibit-figures.json"
    soon(lambda: figures.exists() and "collision" in figures.read_text())
    for path in "state", "health", "openapi.json", "staff/status", "staff/figures.csv":
        assert SECRET not in client.get(path).text
    exhibit.stop()
    (secret,) = (file for file in folder.glob("*.*") if SECRET.encode() in file.read_bytes())
    assert secret.name == "exhibit-settings.json"
    assert os.name != "posix" or secret.stat().st_mode & 0o077 == 0


def test_a_bad_address_is_refused_by_name_and_not_quoted(box, exhibit):
    good = box.alert_url
    bad = {
        "alert_urls": [good, None, [7], [""], [good, f"nothing://{SECRET}"], [good] * 6],
        "heartbeat_url": [
            *(None, SECRET, f"file://localhost/{SECRET}", "http://", f"http://127.0.0.1:{SECRET}"),
            *("http://127.0.0.1/a b", "http://[", f"http://me:{SECRET}@127.0.0.1"),
        ],
    }
    for field, values in bad.items():
        for value in values:
            answer = exhibit.client.patch("/staff/settings", json={field: value})
            assert (answer.status_code, answer.json().get("field")) == (422, field), value
            assert SECRET not in answer.text


def test_without_apprise_saved_addresses_stay_and_new_ones_are_refused(box, exhibit, monkeypatch):
    exhibit.client.patch("/staff/settings", json=box.settings).raise_for_status()
    monkeypatch.setitem(sys.modules, "apprise", None)
    exhibit.restart()
    client = exhibit.client
    client.headers.update(staff(exhibit))
    assert outcomes(client) == ("failed", [1], "sent")
    client.patch("/staff/settings", json=box.settings).raise_for_status()
    refused = client.patch("/staff/settings", json={"alert_urls": [f"{box.alert_url}2"]})
    assert ".[alerts]" in refused.json()["message"]
