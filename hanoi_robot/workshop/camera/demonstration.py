"""The arm's part in teaching a camera: it makes each arrangement, and parks for the picture."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from hanoi_robot.control import requests as ask
from hanoi_robot.errors import HanoiError
from hanoi_robot.motion.sequence import forecast_s
from hanoi_robot.planner import Arrangement, solve
from hanoi_robot.workshop.camera.screens import CameraScreens
from hanoi_robot.workshop.camera.sources import OWNER
from hanoi_robot.workshop.page.arm import PageArm

_SETTLE_S = 0.7
"""The time for the arm to stop swaying, and for the camera's queue of frames to empty."""


@dataclass(frozen=True)
class Demonstration:
    """Has an arm stack the disks for a camera."""

    arm: PageArm
    screens: CameraScreens

    def show(self, course: Sequence[Arrangement], take: Callable[[Arrangement], bool]) -> str:
        """Have the arm make each arrangement in turn, and call `take` until it has a picture.

        Return a message about what cut that short, or "". The arm is then limp at rest. If a signal
        leaves it stopped elsewhere, raise MachineError.
        """
        if warning := self.arm.machine.uncalibrated_warning:
            return f"{warning} Until then, stack the disks by hand."
        self.arm.recover()
        if not self._owner_agrees(course):
            return ""
        self.arm.page.show(self.screens.screen("The arm is starting", "Keep clear.", {}))
        try:
            self.arm.call(ask.Correct(course[0], OWNER))
            with self.arm.energised():
                self._make_arrangements(course, take)
        except HanoiError as error:
            if self.arm.machine.controller.scene.energised:
                raise
            return f"The arm did not finish. {error}"
        return ""

    def _owner_agrees(self, course: Sequence[Arrangement]) -> bool:
        """Ask the owner to stack the first tower and stand clear. Return whether to start."""
        motion = self.arm.machine.controller.motion
        tower = course[0]
        moves = list(solve(tower, course[-1]))
        minutes = max(round(forecast_s(motion, tower, moves, len(moves)) / 60), 1)
        screen = self.screens.screen(
            "Before the arm moves",
            f"Stack all the disks on {tower.pegs[0]}. Check that the arm lies in its rest pose, "
            f"and that everybody is clear. It will make {len(moves)} moves at {motion.speed:.0%} "
            f"of full speed, in about {minutes} min.",
            {"start": "The tower stands, and all are clear: start", "back": "Back"},
            towers=tower,
        )
        return self.arm.ask(replace(screen, held_back=True)) == "start"

    def _make_arrangements(
        self, course: Sequence[Arrangement], take: Callable[[Arrangement], bool]
    ) -> None:
        """Stack each arrangement, park, and wait until `take` succeeds."""
        for number, arrangement in enumerate(course, start=1):
            title = f"Picture {number} of {len(course)}"
            text = "Keep clear: the arm is stacking."
            self.arm.page.show(self.screens.screen(title, text, {}, towers=arrangement))
            self.arm.call(ask.Solve(arrangement), ask.Park())
            self._hold_for_picture(arrangement, take)

    def _hold_for_picture(
        self, arrangement: Arrangement, take: Callable[[Arrangement], bool]
    ) -> None:
        """Hold the parked arm until it has settled and `take` has a picture of the arrangement."""
        controller = self.arm.machine.controller
        settled_s = controller.clock.now() + _SETTLE_S
        controller.run_until(
            lambda: (
                controller.scene.fault
                or self.arm.interrupts
                or (controller.clock.now() >= settled_s and take(arrangement))
            )
        )
        self.arm.require_not_stopped()
