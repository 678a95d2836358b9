"""A drift record for the exhibit's three-disk arm, made once, and a history to go with it."""

from datetime import timedelta
from functools import cache

from hanoi_robot.backends.choice import choose_arm
from hanoi_robot.control import requests as ask
from hanoi_robot.control.assembly import assemble
from hanoi_robot.drivers.clock import ManualClock
from hanoi_robot.rig.drift import Drift
from testbed.exhibit.hall import THREE_DISKS
from testbed.exhibit.rigging import MONDAY_MORNING


@cache
def drift_record():
    arm = choose_arm(THREE_DISKS, "sim")
    with assemble(arm, clock=ManualClock(), journal="never", camera="sim") as machine:
        machine.controller.call(ask.Energise())
        machine.controller.call(machine.drift.record_job())
        return machine.drift.store.record


def add_history(store, days):
    """Note so many days before the show's first, over which the shoulder slips and tires."""
    for day in range(days):
        share = (day + 1) / days
        zeros_deg = {"base": 0.8 * round(share), "shoulder": -3.4 * share**2, "elbow": 0.3 * share}
        drift = Drift(
            zeros_deg=zeros_deg, sags_percent={"shoulder": 35 * share, "elbow": 9 * share}
        )
        store.note_day(MONDAY_MORNING.date() - timedelta(days=days - day), drift)
