"""Stands in for the show while staff teach a peg or a servo again."""

import threading
from contextlib import ExitStack
from dataclasses import replace

from hanoi_robot.errors import FaultyPart
from hanoi_robot.exhibit.launcher import ShowLauncher
from hanoi_robot.exhibit.notifier import Notifier
from hanoi_robot.exhibit.periodic import repeating
from hanoi_robot.exhibit.reteaching import Reteaching
from hanoi_robot.exhibit.schemas import Obstacle, StaffAction, StaffStatus, WaitReason
from hanoi_robot.exhibit.show import Show
from hanoi_robot.exhibit.standby import STEP_S, Standby
from hanoi_robot.exhibit.systemd_watchdog import systemd_watchdog


class TeachingStandby(Standby):
    """Visitors see the show as out of order. Once the teaching is over, it is a plain standby."""

    def __init__(self, launcher: ShowLauncher, reteaching: Reteaching, notifier: Notifier) -> None:
        """Stand in for a show that is about to let go of its arm, and carry on its alerts."""
        message = f"Staff are teaching {reteaching} again."
        super().__init__(launcher, Obstacle(part=FaultyPart.LOCK, message=message))
        self.notifier = notifier
        self.reteaching: Reteaching | None = reteaching
        self._belief = replace(self._belief, powered=True)  # At any moment, it may be.

    def teach_again(self) -> None:
        """Carry out the teaching. Raise KeyboardInterrupt after a signal, or if told to end."""
        reteaching = self.reteaching
        assert reteaching is not None
        launcher = self._launcher
        reteaching.page.is_rehearsal = self._policy.simulated
        with (
            systemd_watchdog(launcher.clock) as feed_watchdog,
            repeating(feed_watchdog, STEP_S, threading.Event()),
        ):
            reteaching.run(launcher.arm, launcher.clock, self._require_not_ending)
        self.reteaching = None

    def retry(self, stack: ExitStack) -> Show | None:
        """Try to start the show, which then waits for staff to check the disks that they moved."""
        show = super().retry(stack)
        if show:
            show.wait_reason = show.wait_reason or WaitReason.TEACHING
        return show

    def teach(self, peg: str | None, servo: str | None) -> Reteaching:
        """Return the teaching that is under way, whichever part is asked for."""
        return self.reteaching or super().teach(peg, servo)

    def stop(self) -> None:
        """Stop the arm as the teaching page's own button does."""
        if self.reteaching:
            self.reteaching.page.stop.set()
        super().stop()

    def staff_status(self) -> StaffStatus:
        """Return the standby's status. While the teaching lasts, staff may go back to it."""
        status = super().staff_status()
        if self.reteaching is None:
            return status
        actions = [*status.actions, StaffAction.TEACH]
        return status.model_copy(update={"actions": actions})

    def _require_not_ending(self) -> None:
        """Raise KeyboardInterrupt if the program has been told to end."""
        if self.ending:
            raise KeyboardInterrupt
