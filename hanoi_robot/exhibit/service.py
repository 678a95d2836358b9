"""What the web routes need of whatever is behind them: a running show, or the standby."""

import json
import secrets
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from hanoi_robot.control.requests import Answer
from hanoi_robot.exhibit.reteaching import Reteaching
from hanoi_robot.exhibit.schemas import Health, ShowState, StaffStatus
from hanoi_robot.exhibit.settings import SettingsStore
from hanoi_robot.exhibit.statistics import Statistics
from hanoi_robot.planner.colours import Colour
from hanoi_robot.rig import Rig
from hanoi_robot.web.errors import ApiErrorCode

if TYPE_CHECKING:
    from hanoi_robot.exhibit.show_runner import ShowRunner

T = TypeVar("T")


class ScreenSnapshot(NamedTuple):
    """The state and the scene to draw, each encoded as JSON once for all screens."""

    state: str
    scene: str


class ExhibitService(ABC):
    """What answers the web routes: a running show, or the standby.

    Any thread may use it, except that `staff_status` and `stop` must go through `submit`.
    """

    latest: ScreenSnapshot
    ended = False

    def __init__(
        self,
        drawn_rig: Rig,
        disk_colours: Sequence[Colour],
        settings_store: SettingsStore,
        statistics: Statistics,
    ) -> None:
        """Keep what the routes read, and pick a new boot id. The screens draw `drawn_rig`."""
        self.drawn_rig = drawn_rig
        self.disk_colours = disk_colours
        self.settings_store = settings_store
        self.statistics = statistics
        self.boot_id = secrets.token_hex(4)
        self.on_update: Callable[[], object] = lambda: None
        """Called when `latest` or `ended` may have changed, and several times a second."""

    @property
    @abstractmethod
    def health(self) -> Health:
        """Whether the show is well, and if not, why."""

    @abstractmethod
    def submit(self, command: Callable[[], T]) -> Future[T]:
        """Run a command on the thread where that is safe, and return a future for its result."""

    @abstractmethod
    def staff_status(self) -> StaffStatus:
        """Return what is wrong, if anything, and the steps back to a running show."""

    @abstractmethod
    def stop(self) -> Answer | None:
        """Keep the arm still until staff start it. Return the controller's answer, if any."""

    def teach(self, peg: str | None, servo: str | None) -> Reteaching:
        """Begin to teach a peg or a servo again, or raise ApiError. Use `submit` for this too."""
        return self.require_runner(ApiErrorCode.NOT_NOW).staff.teach(peg, servo)

    @abstractmethod
    def require_runner(self, error_code: ApiErrorCode) -> "ShowRunner":
        """Return the show's runner, or raise ApiError with `error_code` if no show is running."""

    def close(self) -> None:
        """Mark the service as ended, which ends the screens' event streams."""
        self.ended = True
        self.on_update()

    def _publish(self, state: ShowState, scene: Mapping[str, object] | None) -> None:
        """Encode a new snapshot and wake the streams. With no `scene`, keep the last one."""
        encoded = json.dumps(scene, separators=(",", ":")) if scene else self.latest.scene
        self.latest = ScreenSnapshot(state.model_dump_json(by_alias=True), encoded)
        self.on_update()
