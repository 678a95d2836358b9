"""What the web server needs of whatever is behind it: a running show, or the standby."""

from collections.abc import Callable, Mapping
from concurrent.futures import Future
from typing import NamedTuple, Protocol, TypeVar

from hanoi_robot.control.requests import Answer
from hanoi_robot.exhibit.documents import StaffStatus
from hanoi_robot.exhibit.figures import Figures
from hanoi_robot.exhibit.health import Health
from hanoi_robot.exhibit.settings import Settings
from hanoi_robot.rig import Rig

T = TypeVar("T")


class Snapshot(NamedTuple):
    """JSON, encoded once for all screens."""

    state: str
    scene: str


class Host(Protocol):
    """Any thread may use it, except that `staff_status` and `stop` go through `submit`."""

    latest: Snapshot
    on_news: Callable[[], object]
    """Called when `latest` or `ended` may have changed, and several times a second."""
    ended: bool
    watch_only: bool
    """Whether other computers are refused pauses and turns."""

    @property
    def drawn_rig(self) -> Rig:
        """The rig that the scenes are of."""

    @property
    def health(self) -> Health:
        """Whether the show is well."""

    @property
    def settings(self) -> Settings:
        """The settings in force."""

    @property
    def figures(self) -> Figures:
        """The days' figures."""

    def change_settings(self, changes: Mapping[str, object]) -> Settings:
        """Store and apply all the changes, or raise ApiError. It waits for the disk."""

    def submit(self, command: Callable[[], T]) -> Future[T]:
        """Run a command where it is safe to, and return its outcome."""

    def staff_status(self) -> StaffStatus:
        """Say what is wrong, if anything, and the steps back to a running show."""

    def stop(self) -> Answer | None:
        """Keep the arm still until staff start it. If there is an answer, that confirms it."""
