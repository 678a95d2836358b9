"""The backend `feetech`: bus servos behind a USB adapter."""

import logging
import os
from collections.abc import Mapping
from functools import partial

from hanoi_robot.backends.base import RealBackend, tool_watchdog
from hanoi_robot.drivers.clock import Clock
from hanoi_robot.drivers.driver import Driver
from hanoi_robot.drivers.feetech.bus import Bus, find_adapter
from hanoi_robot.drivers.feetech.output import FeetechOutput
from hanoi_robot.drivers.player import Player
from hanoi_robot.errors import InputError
from hanoi_robot.files import real_arm_dir
from hanoi_robot.rig import Rig
from hanoi_robot.rig.calibration.calibration_file import note_missing_offsets
from hanoi_robot.rig.servos import ServoSetup
from hanoi_robot.rig.wiring import FeetechWiring

log = logging.getLogger(__name__)


class FeetechBackend(RealBackend):
    name = "feetech"
    servo_kind = "bus"
    takes_port = driver_locks_device = True

    def make_driver(self, rig: Rig, port: str | None, clock: Clock) -> Driver:
        on_setups = partial(self.protect_calibration, rig)
        watchdog = tool_watchdog(rig, clock)
        output = FeetechOutput(rig, self.bus(rig, port), clock, on_setups, watchdog)
        return Player(rig, output, clock)

    def protect_calibration(self, rig: Rig, setups: Mapping[str, ServoSetup]) -> bool:
        """Note the offsets beside a calibration that has none, and say whether this did so.

        An earlier release stored none. Those that are seen first are the likeliest to be its own.
        """
        offsets_ticks = {name: setup.offset_ticks for name, setup in setups.items()}
        try:
            return note_missing_offsets(real_arm_dir(rig.name), offsets_ticks)
        except (InputError, OSError) as error:  # Neither is a reason to stop the arm here.
            log.warning("The servos' offsets were not noted: %s", error)
            return False

    def bus(self, rig: Rig, port: str | None) -> Bus:
        """Return the rig's bus, not yet opened."""
        return Bus(self.find_port(rig, port), _wiring(rig).baud, _wiring(rig).ids)

    def find_port(self, rig: Rig, port: str | None) -> str:
        return port or _wiring(rig).port or find_adapter()

    def device(self, rig: Rig, port: str | None) -> str:
        port = self.find_port(rig, port)
        return os.path.realpath(port) if os.name == "posix" else port.upper()


def _wiring(rig: Rig) -> FeetechWiring:
    assert rig.wiring.feetech is not None  # `choose_arm` refuses a backend without its table.
    return rig.wiring.feetech


FEETECH = FeetechBackend()
