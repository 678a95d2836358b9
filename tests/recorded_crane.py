"""A drift record of the simulated crane, which is made only once in a process."""

from functools import cache

from hanoi_robot.backends.choice import choose_arm
from hanoi_robot.control.assembly import assemble
from hanoi_robot.control.requests import Energise
from hanoi_robot.drift.store import DriftStore
from hanoi_robot.drivers.clock import ManualClock
from hanoi_robot.rig.drift import Drift
from testbed.rigs import shipped


@cache
def _crane_record():
    with assemble(
        choose_arm("crane"), clock=ManualClock(), journal="never", camera="sim"
    ) as machine:
        machine.controller.call(Energise())
        machine.controller.call(machine.drift.record_job())
        return machine.drift.store.record


def store_record(folder, correction=None, rig=None):
    """Write the crane's record into a folder, for the crane or for another calibrated `rig`."""
    folder.mkdir(parents=True, exist_ok=True)
    store = DriftStore(rig or shipped("crane"), folder)
    store.record = _crane_record()
    store.correction = correction or Drift()
    store.save()
