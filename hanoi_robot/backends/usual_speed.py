"""How fast an arm moves when no speed is given. docs/calibration.md has the rules."""

from contextlib import suppress
from typing import Literal, NamedTuple

from hanoi_robot.backends.choice import ArmChoice
from hanoi_robot.errors import SAME_ARM, InputError
from hanoi_robot.rig import Rig
from hanoi_robot.rig.calibration.calibration_file import load_calibration
from hanoi_robot.rig.calibration.tried_speed import TriedSpeed

FIND_SPEED = f"`hanoi-robot calibrate --find-speed` {SAME_ARM}"


class UsualSpeed(NamedTuple):
    """An arm's share of full speed, and where that figure comes from."""

    share: float
    source: Literal["default", "rounds", "stale"]
    """The backend's default, the speed rounds, or the lower of the two if the rounds are stale."""
    failed_at: float | None = None
    """The slowest speed at which the arm has failed a round, if it has."""

    def __str__(self) -> str:
        """Return the speed and its source in one line."""
        origin = {
            "default": "by default",
            "rounds": "as calibration found",
            "stale": f"until it is found again with {FIND_SPEED}",
        }
        return f"{self.share:.0%} of full speed, {origin[self.source]}"

    @property
    def notice(self) -> str | None:
        """What the owner should be told before the arm moves, if anything."""
        if self.source != "stale":
            return None
        return (
            "The arm or its rig file has changed since its speed was found, so it keeps to "
            f"{self.share:.0%} of full speed. To find it again, run {FIND_SPEED}."
        )


def usual_speed(arm: ArmChoice) -> UsualSpeed:
    """Return the speed of an arm that is given none. A damaged calibration counts as none."""
    default = arm.backend.default_speed(arm.rig)
    stored = None
    if arm.has_own_calibration:
        with suppress(InputError):  # Whatever applies the calibration reports that.
            stored = load_calibration(arm.folder)
    return speed_from(stored.speed if stored else None, default, arm.rig)


def speed_from(tried: TriedSpeed | None, default: float, rig: Rig) -> UsualSpeed:
    """Choose between what the rounds found, if anything, and the backend's default for a rig."""
    if tried is None or tried.instead_of != default:  # An edit since is the owner's last word.
        return UsualSpeed(default, "default")
    if tried.holds_for(rig):
        return UsualSpeed(tried.speed, "rounds", tried.failed_at)
    return UsualSpeed(min(tried.speed, default), "stale", tried.failed_at)
