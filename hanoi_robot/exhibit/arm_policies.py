"""What the exhibit does differently for a real arm and for a simulated one."""

from hanoi_robot.backends import Backend, RealBackend, SimulatedBackend
from hanoi_robot.backends.choice import ArmChoice
from hanoi_robot.backends.usual_speed import usual_speed
from hanoi_robot.errors import SAME_ARM, FaultyPart, InputError, attributed_to
from hanoi_robot.exhibit.pin import has_pin, require_pin
from hanoi_robot.exhibit.schemas import WaitReason
from hanoi_robot.exhibit.settings import SLOWEST_SPEED, Settings, SettingsStore
from hanoi_robot.rig.calibration.calibration_file import load_calibration


class SimulatedArmPolicy:
    """A simulated arm can hurt nobody, so it needs no staff, no rests and no calibration."""

    simulated = True
    """The value of the API's key of this name."""
    wait_after_repair: WaitReason | None = None
    """Why the show waits once a person has mended what kept it from starting."""

    def default_settings(self, speed: float) -> Settings:
        """Return a new exhibit's settings at this speed: no rests, and starting by itself."""
        return Settings(speed=speed, auto_start=True, rest_min=0)

    def require_staff(self) -> None:
        """Do nothing, since a simulated show may run without a staff PIN."""

    def require_calibration_file(self, arm: ArmChoice) -> None:
        """Do nothing, since a simulated arm works without a calibration."""

    def runs_without_staff(self) -> bool:
        """Return whether nobody can sign in, so that the show must recover from a crash itself."""
        return not has_pin()


class RealArmPolicy:
    """A real arm needs staff, and moves only once they or its journal vouch for it."""

    simulated = False
    wait_after_repair = WaitReason.MENDED  # The person who mended it may still be at the arm.

    def default_settings(self, speed: float) -> Settings:
        """Return a new exhibit's cautious settings, at this speed."""
        return Settings(speed=speed)

    def require_staff(self) -> None:
        """Raise InputError unless a PIN is set, with which staff can sign in."""
        require_pin()

    @attributed_to(FaultyPart.CALIBRATION)
    def require_calibration_file(self, arm: ArmChoice) -> None:
        """Raise InputError if the arm's calibration file is missing."""
        if load_calibration(arm.folder) is None:
            raise InputError(
                f"{arm.rig.name} no longer has a calibration. Run `hanoi-robot calibrate` "
                f"{SAME_ARM}."
            )

    def runs_without_staff(self) -> bool:
        """Return False, since a person must recover a real arm after a crash."""
        return False


ArmPolicy = SimulatedArmPolicy | RealArmPolicy
_POLICIES: dict[type[Backend], ArmPolicy] = {
    SimulatedBackend: SimulatedArmPolicy(),
    RealBackend: RealArmPolicy(),
}


def policy_for(arm: ArmChoice) -> ArmPolicy:
    """Return the exhibit's policy for the arm's kind of backend, real or simulated."""
    return next(policy for kind, policy in _POLICIES.items() if isinstance(arm.backend, kind))


def open_settings(arm: ArmChoice, *, can_stack: bool) -> SettingsStore:
    """Load an arm's settings. Until staff have saved any, the show has the arm's usual speed."""
    usual = usual_speed(arm)
    defaults = policy_for(arm).default_settings(max(usual.share, SLOWEST_SPEED))
    return SettingsStore(arm.folder, defaults, can_stack=can_stack, failed_speed=usual.failed_at)
