"""Puts the firmware on a board. `plan` finds the board, and returns the job that does the rest."""

from hanoi_robot.workshop.flash.jobs import FlashJob, UnknownBoardError, plan
from hanoi_robot.workshop.flash.models import BOARDS, BoardModel
from hanoi_robot.workshop.flash.tools import (
    DEBIAN_PACKAGES,
    SKETCH,
    ArduinoCli,
    DebianTools,
    FirmwareImage,
)

__all__ = [
    "BOARDS",
    "DEBIAN_PACKAGES",
    "SKETCH",
    "ArduinoCli",
    "BoardModel",
    "DebianTools",
    "FirmwareImage",
    "FlashJob",
    "UnknownBoardError",
    "plan",
]
