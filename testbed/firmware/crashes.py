"""A host that is killed while an emulated Pico drives the twin, and the hosts that come after."""

import shutil
from contextlib import contextmanager
from types import SimpleNamespace
from unittest.mock import patch

from hanoi_robot.backends.choice import choose_arm
from hanoi_robot.control import requests as ask
from hanoi_robot.control.assembly import assemble
from hanoi_robot.control.presenter import OptionNames
from hanoi_robot.control.start_up import start_up_for
from hanoi_robot.drivers.serial.driver import SerialDriver
from hanoi_robot.errors import InputError
from hanoi_robot.planner import Arrangement
from hanoi_robot.simulator.twin import Twin
from testbed.dry_run import tower
from testbed.firmware.bench import Bench
from testbed.firmware.pico import PicoBoard

PORT = SimpleNamespace(device="cable", vid=0x2E8A, pid=0x000A, description="Pico")


class Owner:
    """A presenter who gives these answers in turn, and then says yes."""

    source = "the owner"
    spelling = OptionNames()
    can_ask = True
    confirms = True

    def __init__(self, *answers):
        self.heard = []
        self._answers = list(answers)

    def tell(self, news):
        self.heard.append(news)

    warn = tell

    def confirm(self, statement, question):
        self.heard.append(f"{statement} {question}")
        if self._answers and self._answers.pop(0) != "yes":
            raise InputError("The owner said no.")


class CrashBench(Bench):
    """One Pico and its twin, for one host after another. They share the state folder."""

    def __init__(self, rig, disks):
        self.start = tower(rig, disks)
        self.twin = Twin(rig, self.start)
        super().__init__(rig, self.twin, board=PicoBoard())
        self.arm = choose_arm(rig, "serial")

    @contextmanager
    def host(self, owner=None, *, speed=1.0, killed=False):
        """Yield a new host's start-up. If it is `killed`, leaving the block is like `kill -9`."""
        driver = SerialDriver(self.arm.rig, self.clock, PORT.device, open_port=self.cable.open)
        kept = self.arm.folder.with_name("as-killed")
        with (
            patch("serial.tools.list_ports.comports", lambda: [PORT]),
            assemble(self.arm, clock=self.clock, speed=speed, driver=driver) as machine,
        ):
            yield start_up_for(machine, owner or Owner(), uncalibrated=True)
            if killed:  # Nothing that it does as it closes may reach the board, or last.
                shutil.copytree(self.arm.folder, kept)
                self.cable.cut = True
        if killed:
            shutil.rmtree(self.arm.folder)
            kept.rename(self.arm.folder)
            self.cable.cut = False

    def crash(self, moment, *, speed=1.0):
        """Start solving, and kill the host as soon as `moment(scene)` is true."""
        with self.host(speed=speed, killed=True) as start_up:
            controller = start_up.machine.controller
            start_up.begin(self.start, "It will solve.")
            controller.call(ask.Energise())
            solved = controller.post(ask.Solve(Arrangement.tower(self.start.disks, "C")))
            controller.run_until(lambda: moment(controller.scene) or solved.done())

    def longest_gap_s(self):
        """Return the longest time from one round of pulses to the next, or until now."""
        starts_s = [each.start_s for each in self.rounds]
        return max(map(float.__sub__, [*starts_s[1:], self.clock.now()], starts_s))
