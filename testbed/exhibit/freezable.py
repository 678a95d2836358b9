"""A live exhibit for browser tests, whose time can stand still, run fast or be wound on."""

import time

from hanoi_robot.drivers.clock import ManualClock
from hanoi_robot.drivers.driver import FRAME_S
from testbed.exhibit.live import LiveExhibit

FROZEN_TICK_S = 0.02


class FreezableExhibit(LiveExhibit):
    """Keeps its stream alive at pace 0, which a page would otherwise take for a dead link."""

    def start(self):
        super().start()
        runner = self.runner
        tick = runner.tick

        def tick_and_wake_streams():
            tick()
            if not self.pace:
                runner.on_update()
                time.sleep(FROZEN_TICK_S)  # Frozen, it has only commands to answer.

        runner.tick = tick_and_wake_streams

    def do(self, command):
        """Run a command on the show's thread."""
        return self.runner.submit(command).result(120)

    def set(self, settings):
        self.do(lambda: self.runner.settings_store.change(settings))

    def wind(self, seconds=120, until=None):
        """Let the show live at once through some seconds, or until a condition on it holds."""
        show = self.runner.show

        def live():
            for _ in range(round(seconds / FRAME_S)):
                ManualClock.sleep(self.clock, FRAME_S)
                show.tick()
                if until and until(show):
                    return True
            return until is None

        assert self.do(live), self.state()
