"""A show on a hand-wound clock, with no web server."""

import shutil
from contextlib import ExitStack

from hanoi_robot.backends.choice import choose_arm
from hanoi_robot.control import requests as ask
from hanoi_robot.control.assembly import assemble
from hanoi_robot.control.start_up import start_up_for
from hanoi_robot.drivers.clock import ManualClock
from hanoi_robot.drivers.driver import FRAME_S
from hanoi_robot.exhibit import status_reports
from hanoi_robot.exhibit.schemas import StaffAction
from hanoi_robot.exhibit.show import Show
from hanoi_robot.exhibit.staff_controls import StaffControls
from hanoi_robot.exhibit.turn import Timeouts
from hanoi_robot.exhibit.unattended_start import UnattendedPresenter
from hanoi_robot.exhibit.visitor_controls import VisitorControls
from hanoi_robot.planner import Arrangement
from hanoi_robot.rig.drift import Drift
from testbed.exhibit.rigging import MONDAY_MORNING, ClockCalendar, FaultyTwin
from testbed.rigs import edited

THREE_DISKS = edited(("[32, 38, 44, 50, 56]", "[32, 38, 44]"))  # It starts sooner than five.


class Hall:
    """The table, the clock and the calendar stay, while the program may come and go."""

    def __init__(
        self,
        disks=2,
        *,
        rig=None,
        start=MONDAY_MORNING,
        timeouts=None,
        camera="none",
        true_drift=None,
        **settings,
    ):
        self.rig = rig or THREE_DISKS
        self.timeouts = timeouts or Timeouts()
        self.clock = ManualClock()
        self.arm = choose_arm(self.rig, "sim", true_drift=true_drift)
        self.twin = FaultyTwin((self.arm.true_drift or Drift()).apply(self.rig), disks)
        self.calendar = ClockCalendar(self.clock, start)
        self.camera = camera
        self.switch_on()
        if not self.machine.remembered:
            self.machine.controller.call(ask.Correct(self.table(), "a test"))
        if settings:
            self.show.settings_store.change(settings)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._stack.close()

    def assemble(self):
        return assemble(self.arm, clock=self.clock, simulator=self.twin, camera=self.camera)

    def switch_on(self):
        with ExitStack() as stack:
            self.machine = stack.enter_context(self.assemble())
            start_check = start_up_for(self.machine, UnattendedPresenter()).needs_check()
            self.show = Show(self.machine, self.calendar, self.timeouts, start_check)
            self._stack = stack.pop_all()
        self.visitors = VisitorControls(self.show)
        self.staff = StaffControls(self.show)

    def cut_power(self):
        """Leave the files as they are at this instant: whatever closing down writes is undone."""
        folder = self.machine.folder
        copy = shutil.copytree(folder, folder.with_name("at-the-cut"))
        self._stack.close()
        shutil.rmtree(folder)
        copy.rename(folder)

    def restart(self):
        self.show.statistics.save()
        self.cut_power()
        self.switch_on()

    @property
    def scene(self):
        return self.show.arm.scene

    @property
    def state(self):
        return status_reports.show_state(self.show, "boot")

    @property
    def staff_status(self):
        return status_reports.staff_status(self.show, self.staff)

    def tick(self):
        self.show.tick()
        self.clock.sleep(FRAME_S)

    def tire_after(self, seconds):
        """Work less before a rest than staff may set, which spares a test the wait."""
        self.show.settings_store.current = self.show.settings.model_copy(
            update={"work_min": seconds / 60}
        )

    def run(self, seconds):
        for _ in range(round(seconds / FRAME_S)):
            self.tick()

    def until(self, condition, within_s=120):
        """Return the simulated seconds that it took."""
        began_s = self.clock.now()
        self.tick()
        while not condition():
            assert self.clock.now() - began_s < within_s, self.state
            self.tick()
        return self.clock.now() - began_s

    def table(self):
        """What staff see, having put a disk from the jaws on the first peg that takes it."""
        world = self.twin.world()
        stacks = {peg: list(stack) for peg, stack in world.stacks.items()}
        if world.held:
            next(s for s in stacks.values() if not s or s[-1] > world.held).append(world.held)
        return Arrangement.from_dict(stacks)

    def recover(self):
        """Do as the staff's page says, and return the steps that it took."""
        steps = []
        while needs := self.staff.needs:
            self.until(lambda: self.staff.needs[0] in self.staff.actions)
            step = self.staff.needs[0]
            act = getattr(self.staff, step, None)
            answer = self.staff.set_disks(self.table()) if step is StaffAction.DISKS else act()
            if answer:
                self.until(answer.done)
                answer.result()
            steps.append(step)
            assert len(steps) <= len(StaffAction), needs
        return steps
