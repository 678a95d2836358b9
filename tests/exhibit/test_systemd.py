"""The signs of life that systemd gets, on a socket of the test's own."""

import socket
import threading
from contextlib import suppress
from tempfile import TemporaryDirectory

import pytest

from hanoi_robot.drivers.clock import ManualClock
from hanoi_robot.exhibit.systemd_watchdog import systemd_watchdog
from hanoi_robot.files import shipped
from testbed.exhibit.live import LiveExhibit
from tests.exhibit.clients import posix, staff


@pytest.fixture
def exhibit():
    with LiveExhibit(pace=5, disks=2, patient=True) as exhibit:
        exhibit.client.headers.update(staff(exhibit))
        yield exhibit


@pytest.fixture
def systemd(monkeypatch):
    with TemporaryDirectory() as folder, socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as ours:
        ours.bind(path := f"{folder}/notify")
        ours.settimeout(30)
        monkeypatch.setenv("NOTIFY_SOCKET", path)
        yield ours


@posix
def test_a_hung_control_loop_misses_its_watchdog(systemd, exhibit):
    unit = (shipped("config") / "hanoi-robot.service").read_text().splitlines()
    assert {"Type=notify", "WatchdogSec=30", "Restart=on-failure"} <= set(unit)
    assert [systemd.recv(99), systemd.recv(99)] == [b"READY=1\nWATCHDOG=1", b"WATCHDOG=1"]
    hung = threading.Event()
    freed = threading.Event()
    exhibit.runner.submit(lambda: (hung.set(), freed.wait(30)))
    assert hung.wait(30)
    systemd.settimeout(0)
    with suppress(BlockingIOError):
        while systemd.recv(99):
            pass
    ManualClock.sleep(exhibit.clock, 30)
    assert exhibit.client.get("/health").status_code == 503
    systemd.settimeout(0.3)
    with pytest.raises(TimeoutError):
        systemd.recv(99)
    freed.set()
    systemd.settimeout(30)
    assert systemd.recv(99) == b"WATCHDOG=1"


@posix
def test_a_systemd_that_does_not_read_never_holds_up_the_loop(systemd):
    clock = ManualClock()
    with systemd_watchdog(clock) as feed:
        for _ in range(5000):
            clock.sleep(1)
            feed()
