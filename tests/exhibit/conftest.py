"""What makes the exhibit's tests quick, and the mailbox that they share."""

import signal
from copy import deepcopy
from functools import cache

import pytest

from hanoi_robot.control.cameras import self_taught
from hanoi_robot.exhibit import pin
from hanoi_robot.motion import Choreographer
from tests.exhibit.mailbox import Mailbox

DEADLINE_S = 300
_CHOREOGRAPHERS = {}
_READERS = {}
_hashed_once = cache(pin._hashed)


def shared_choreographer(rig, *arguments, **options):
    """Its only state is a cache of plans, so all shows on the same rig can share one."""
    key = repr((rig, arguments, options))
    if key not in _CHOREOGRAPHERS:
        _CHOREOGRAPHERS[key] = Choreographer(rig, *arguments, **options)
    return _CHOREOGRAPHERS[key]


def taught_once(rig, *arguments):
    """Teach each rig's simulated camera once, and give every show a copy of its reader."""
    if repr(rig) not in _READERS:
        _READERS[repr(rig)] = self_taught(rig, *arguments)
    return deepcopy(_READERS[repr(rig)])


@pytest.fixture(autouse=True)
def _share_costly_results(monkeypatch):
    monkeypatch.setattr("hanoi_robot.control.cameras.self_taught", taught_once)
    monkeypatch.setattr(pin, "_hashed", _hashed_once)
    for module in "control.assembly", "exhibit.standby":
        monkeypatch.setattr(f"hanoi_robot.{module}.Choreographer", shared_choreographer)


@pytest.fixture(autouse=True)
def _fail_rather_than_hang():
    """An exhibit runs until it is told to end, so a test of a broken one could wait for ever."""
    if not hasattr(signal, "SIGALRM"):
        yield
        return
    previous = signal.signal(signal.SIGALRM, lambda *_: pytest.fail("The test has hung."))
    signal.setitimer(signal.ITIMER_REAL, DEADLINE_S, DEADLINE_S)  # Again, in case clean-up hangs.
    yield
    signal.setitimer(signal.ITIMER_REAL, 0)
    signal.signal(signal.SIGALRM, previous)


@pytest.fixture
def box():
    """Name it before `exhibit`, so that it is still there for the show's last alerts."""
    with Mailbox() as box:
        yield box
