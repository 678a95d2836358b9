"""A real exhibit on a loopback port, with its show on a thread and its time under control."""

import math
import threading
import time
from contextlib import ExitStack

import httpx

from hanoi_robot.backends.choice import choose_arm
from hanoi_robot.control import requests as ask
from hanoi_robot.control.assembly import assemble
from hanoi_robot.drivers.clock import ManualClock
from hanoi_robot.exhibit.api.app import serving_exhibit
from hanoi_robot.exhibit.pin import set_pin
from hanoi_robot.exhibit.runner import Runner
from hanoi_robot.exhibit.show import Show
from hanoi_robot.exhibit.turn import Timeouts
from hanoi_robot.exhibit.unattended import start_up
from hanoi_robot.planner import Arrangement
from hanoi_robot.rig import load_rig
from hanoi_robot.web.server import LOOPBACK, listen, url_of
from testbed.exhibit.rigging import ClockCalendar, FaultyTwin

PIN = "4711"
PATIENT = Timeouts(pause_s=6000, idle_s=4500, result_s=2000, turn_s=60_000, stack_s=12_000)


class PacedClock(ManualClock):
    """Runs at `pace` times real time, or as near as the machine allows. It never skips a tick."""

    pace = 1.0

    def sleep(self, seconds):
        if pace := self.pace:
            super().sleep(seconds)
        time.sleep(max(seconds, 0) / (pace or 2))


class LiveExhibit:
    def __init__(
        self,
        *,
        pace=10,
        disks=3,
        settings=None,
        patient=False,
        rig="braccio",
        pin=PIN,
        camera="none",
    ):
        self._camera = camera
        self._rig, self._settings, self._disks = rig, settings, disks
        if isinstance(rig, str):
            self._rig = load_rig(rig)
        self._timeouts = PATIENT if patient else Timeouts()
        self.clock, self.twin = PacedClock(), FaultyTwin(self._rig, disks)
        self.calendar, self.pace = ClockCalendar(self.clock), pace
        self.inject, self.world = self.twin.inject, self.twin.world
        self._port, self._stack = 0, None
        if pin:
            set_pin(pin)

    @property
    def pace(self):
        return self.clock.pace

    @pace.setter
    def pace(self, pace):
        self.clock.pace = pace

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop(power_cut=True)

    def start(self):
        with ExitStack() as stack:
            listener = stack.enter_context(listen(LOOPBACK, self._port))
            self.url, self._port = url_of(listener), listener.getsockname()[1]
            machine = stack.enter_context(
                assemble(
                    choose_arm(self._rig, "sim"),
                    clock=self.clock,
                    simulator=self.twin,
                    camera=self._camera,
                )
            )
            self.runner = self._set_up(machine)
            stack.enter_context(serving_exhibit(self.runner, listener))
            self._thread = threading.Thread(target=self.runner.run, name="show")
            self._thread.start()
            self.client = stack.enter_context(
                httpx.Client(base_url=f"{self.url}/api/v1", timeout=30, trust_env=False)
            )
            self._stack = stack.pop_all()

    def stop(self, *, power_cut=False):
        """Park first, as on SIGTERM, or else leave the arm where it is."""
        if self._stack is None:
            return
        pace, self.pace = self.pace, math.inf
        if power_cut:
            self.runner.show.figures.save()
            self.runner.submit(self._cut)
        else:
            self.runner.submit(self.runner.visitors.resume)
            self.runner.end()
        self._thread.join()
        self._stack.close()
        self._stack, self.pace = None, pace

    def restart(self, *, power_cut=False):
        self.stop(power_cut=power_cut)
        self.start()

    def mend(self):
        """Close the door again."""
        self.twin.door_open = False

    def state(self):
        return self.client.get("/state").raise_for_status().json()

    def wait_for(self, condition, timeout_s=60):
        deadline_s = time.monotonic() + timeout_s
        while not condition(state := self.state()):
            assert time.monotonic() < deadline_s, state
            time.sleep(0.02)
        return state

    def _cut(self):
        self.runner.show.figures.save = lambda: None
        self.runner.leave()

    def _set_up(self, machine):
        if not machine.remembered:
            pegs = self._rig.pegs.names
            tower = Arrangement.tower(self._disks, pegs[0], pegs)
            machine.controller.call(ask.Correct(tower, "a test"))
        start_up(machine, uncalibrated=True)
        runner = Runner(Show(machine, self.calendar, self._timeouts))
        if self._settings:
            runner.staff.change_settings(self._settings)
            self._settings = None
        return runner
