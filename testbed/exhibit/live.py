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
from hanoi_robot.drivers.driver import FRAME_S
from hanoi_robot.exhibit.api.app import serving_exhibit
from hanoi_robot.exhibit.pin import set_pin
from hanoi_robot.exhibit.show import Show
from hanoi_robot.exhibit.show_runner import ShowRunner
from hanoi_robot.exhibit.turn import Timeouts
from hanoi_robot.exhibit.unattended_start import start_up
from hanoi_robot.planner import Arrangement
from hanoi_robot.rig import load_rig
from hanoi_robot.web.server import LOOPBACK, listen, url_of
from testbed.exhibit.rigging import ClockCalendar, FaultyTwin

PIN = "4711"
PATIENT = Timeouts(pause_s=6000, idle_s=4500, result_s=2000, turn_s=60_000, stack_s=12_000)


class PacedClock(ManualClock):
    """Runs at `pace` times real time, or as near as the machine allows. It never skips a tick.

    It sleeps and draws only as often as a real show does, and ticks the show several times between.
    """

    pace = 1
    show = None

    def sleep(self, seconds):
        pace = self.pace
        if pace:
            super().sleep(seconds)
        if threading.current_thread().name == "show" and 1 < pace < math.inf:
            for _ in range(pace - 1):
                self.show.tick()
                super().sleep(FRAME_S)
        time.sleep(0 if pace == math.inf else FRAME_S)


class LiveExhibit:
    """An exhibit with a simulated arm, and an HTTP `client` for its API."""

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
        watch_only=False,
        listener=None,
    ):
        """Without a `listener` it takes a port of its own, and gives that up while stopped."""
        self._listener = listener
        self._watch_only = watch_only
        self._camera = camera
        self._rig = rig
        self._settings = settings
        self._disks = disks
        if isinstance(rig, str):
            self._rig = load_rig(rig)
        self._timeouts = PATIENT if patient else Timeouts()
        self.clock = PacedClock()
        self.twin = FaultyTwin(self._rig, disks)
        self.calendar = ClockCalendar(self.clock)
        self.pace = pace
        self.inject = self.twin.inject
        self.world = self.twin.world
        self._port = 0
        self._stack = None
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
            listener = self._listener or stack.enter_context(listen(LOOPBACK, self._port))
            self.url = url_of(listener)
            self._port = listener.getsockname()[1]
            machine = stack.enter_context(
                assemble(
                    choose_arm(self._rig, "sim"),
                    clock=self.clock,
                    simulator=self.twin,
                    camera=self._camera,
                )
            )
            self.runner = self._set_up(machine)
            self.clock.show = self.runner.show
            stack.enter_context(serving_exhibit(self.runner, listener, watch_only=self._watch_only))
            self._thread = threading.Thread(target=self.runner.run, name="show", daemon=True)
            self._thread.start()
            self.client = stack.enter_context(
                httpx.Client(
                    base_url=f"{self.url}/api/v1", timeout=30, trust_env=False, verify=False
                )
            )
            self._stack = stack.pop_all()

    def stop(self, *, power_cut=False):
        """Park first, as on SIGTERM, or else leave the arm where it is."""
        if self._stack is None:
            return
        pace = self.pace
        self.pace = math.inf
        if power_cut:
            self.runner.show.statistics.save()
            self.runner.submit(self._cut)
        else:
            self.runner.submit(self.runner.visitors.resume)
            self.runner.end()
        self._thread.join(60)
        assert not self._thread.is_alive(), "The show does not end."
        self._stack.close()
        self._stack = None
        self.pace = pace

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
        self.runner.show.statistics.save = lambda: None
        self.runner.abort()

    def _set_up(self, machine):
        if not machine.remembered:
            pegs = self._rig.pegs.names
            tower = Arrangement.tower(self._disks, pegs[0], pegs)
            machine.controller.call(ask.Correct(tower, "a test"))
        start_check = start_up(machine, uncalibrated=True)
        runner = ShowRunner(Show(machine, self.calendar, self._timeouts, start_check))
        if self._settings:
            runner.show.settings_store.change(self._settings)
            self._settings = None
        return runner
