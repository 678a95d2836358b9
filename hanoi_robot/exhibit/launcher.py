"""Starts the show, or names the part that keeps it from starting."""

import os
from contextlib import ExitStack
from dataclasses import dataclass, field, replace

from hanoi_robot.backends.choice import ArmChoice
from hanoi_robot.backends.lock import ArmBusyError
from hanoi_robot.control.assembly import assemble, require_mishaps_possible
from hanoi_robot.control.cameras import require_camera_fits, require_working_camera
from hanoi_robot.control.journal import DamagedJournalError
from hanoi_robot.drivers.clock import Clock, WallClock
from hanoi_robot.errors import FaultyPart, HanoiError, InputError, MachineError, attributed_to
from hanoi_robot.exhibit.arm_policies import policy_for
from hanoi_robot.exhibit.opening_hours import Calendar
from hanoi_robot.exhibit.schemas import Obstacle
from hanoi_robot.exhibit.show import Show, require_quick_planning
from hanoi_robot.exhibit.turn import Timeouts
from hanoi_robot.exhibit.unattended_start import start_up

_DEVICES = {FaultyPart.PORT, FaultyPart.CAMERA}
"""These may turn up late by themselves. Any other part takes a person to mend it."""


@dataclass
class ShowLauncher:
    """Holds the command line's choices. No attempt moves the arm, and a failed one keeps no lock.

    So `calibrate` and `camera teach` can be run between attempts.
    """

    arm: ArmChoice
    camera: str | None = None
    mishaps: float = 0.0
    uncalibrated: bool = False
    clock: Clock = field(default_factory=WallClock)
    calendar: Calendar = field(default_factory=Calendar)
    _failed: set[FaultyPart] = field(default_factory=set, init=False)
    """The parts that have been an obstacle so far."""

    def attempt(self, stack: ExitStack) -> Show | Obstacle:
        """Return the show, whose machine `stack` will close, or else what is in its way.

        The first attempt raises any error that waiting cannot cure: a mistake on the command line,
        an arm that was never set up, or one that another process has. Later attempts never do.
        """
        try:
            return self._launch(stack)
        except HanoiError as error:
            is_mistake = isinstance(error, InputError) and error.part is None
            if not self._failed and (is_mistake or isinstance(error, ArmBusyError)):
                raise
            obstacle = _obstacle_of(error)
        self._failed.add(obstacle.part)
        return obstacle

    def _launch(self, stack: ExitStack) -> Show:
        """Assemble the machine and return its show, or raise the error of the part that failed."""
        policy = policy_for(self.arm)
        # Mistakes are refused before any part is tried, so that no missing part hides one.
        require_quick_planning(self.arm.rig)
        require_mishaps_possible(self.arm, self.mishaps)
        require_camera_fits(self.arm, self.camera)
        policy.require_staff()
        arm = _with_port_found(self.arm)
        # Moving a damaged file away must not leave the arm uncalibrated, or blind.
        if FaultyPart.CALIBRATION in self._failed:
            policy.require_calibration_file(arm)
        if self._failed & {FaultyPart.CAMERA, FaultyPart.TEACHING}:
            require_working_camera(arm, self.camera, self.clock)
        with ExitStack() as attempt:
            machine = attempt.enter_context(
                assemble(
                    arm, clock=self.clock, camera=self.camera, mishaps=self.mishaps, for_show=True
                )
            )
            start_check = start_up(machine, uncalibrated=self.uncalibrated)
            show = Show(machine, self.calendar, Timeouts(), start_check)
            stack.push(attempt.pop_all())
        if self._failed - _DEVICES:
            show.wait_reason = show.wait_reason or policy.wait_after_repair
        return show


@attributed_to(FaultyPart.PORT)
def _with_port_found(arm: ArmChoice) -> ArmChoice:
    """Return the choice with its serial port filled in, if it has one. The port is not opened.

    Raise MachineError if the port does not exist.
    """
    port = arm.backend.find_port(arm.rig, arm.port)
    if port and os.name == "posix" and not os.path.exists(port):  # noqa: PTH110 - It never raises.
        raise MachineError(f"There is no port {port}. Check the arm's USB cable, and --port.")
    return replace(arm, port=port)


def _obstacle_of(error: HanoiError) -> Obstacle:
    """Return the failed part and the advice for staff, given the error that stopped a start."""
    if isinstance(error, ArmBusyError):
        return Obstacle(part=FaultyPart.LOCK, message=str(error))
    if isinstance(error, DamagedJournalError):  # Its own advice is `resume`, which the page does.
        message = (
            f"The journal {error.path} is damaged. Move it away. The staff's page then asks "
            "where the arm and the disks are."
        )
        return Obstacle(part=FaultyPart.JOURNAL, message=message)
    return Obstacle(part=error.part or FaultyPart.OTHER, message=str(error))
