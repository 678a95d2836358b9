"""The backend `feetech`: bus servos behind a USB adapter."""

import logging
from collections.abc import Mapping
from functools import partial

from hanoi_robot.backends.base import PortBackend, tool_watchdog
from hanoi_robot.drivers.clock import Clock
from hanoi_robot.drivers.driver import Driver, require_wiring
from hanoi_robot.drivers.feetech.bus import Bus, find_adapter
from hanoi_robot.drivers.feetech.output import FeetechOutput
from hanoi_robot.drivers.player import Player
from hanoi_robot.errors import InputError
from hanoi_robot.files import real_arm_dir
from hanoi_robot.rig import Rig
from hanoi_robot.rig.calibration.calibration_file import note_missing_offsets
from hanoi_robot.rig.servo_setup import ServoSetup

log = logging.getLogger(__name__)


class FeetechBackend(PortBackend):
    """Feetech STS servos, which report their positions. The host plays the frames."""

    name = "feetech"
    servo_kind = "bus"
    device_description = "a servo bus"

    def make_driver(self, rig: Rig, port: str | None, clock: Clock) -> Driver:
        """Return a player on the servo bus, with a watchdog for the gripper. No port is opened."""
        output = FeetechOutput(
            rig,
            self.bus(rig, port),
            clock,
            partial(self.protect_calibration, rig),
            tool_watchdog(rig, clock),
        )
        return Player(rig, output, clock)

    def protect_calibration(self, rig: Rig, setups: Mapping[str, ServoSetup]) -> bool:
        """Store the servos' homing offsets beside a calibration that lacks them.

        Return whether they were stored. An earlier release saved calibrations without offsets, and
        the first offsets that are seen are the likeliest to be those it was made with.
        """
        offsets_ticks = {name: setup.offset_ticks for name, setup in setups.items()}
        try:
            return note_missing_offsets(real_arm_dir(rig.name), offsets_ticks)
        except (InputError, OSError) as error:  # Neither is a reason to stop the arm here.
            log.warning("The servos' homing offsets could not be saved: %s", error)
            return False

    def bus(self, rig: Rig, port: str | None) -> Bus:
        """Return the rig's bus, not yet opened."""
        wiring = require_wiring(rig.wiring.feetech, self.name)
        return Bus(self.find_port(rig, port), wiring.baud, wiring.ids)

    def find_port(self, rig: Rig, port: str | None) -> str:
        """Return `port`, or else the rig file's, or else that of the only bus adapter."""
        return port or require_wiring(rig.wiring.feetech, self.name).port or find_adapter()


FEETECH = FeetechBackend()
