"""The staff's settings, with their defaults and bounds, and their file. See docs/exhibit.md."""

import logging
import math
import threading
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, ClassVar, Literal
from urllib.parse import urlsplit

from pydantic import (
    Field,
    Strict,
    StringConstraints,
    ValidationError,
    ValidationInfo,
    field_validator,
)

from hanoi_robot.json_store import StoredFile, StrictModel, first_problem
from hanoi_robot.web.errors import ApiError, ApiErrorCode, bad_field

SLOWEST_SPEED = 0.2
"""Any slower, and the arm could not be sure to park in the last minutes before closing."""

Language = Literal["en", "zh"]
TimeOfDay = Annotated[str, Field(pattern=r"^([01][0-9]|2[0-3]):[0-5][0-9]$")]
Weekday = Annotated[int, Strict(), Field(ge=1, le=7)]
Number = Annotated[float, Strict()]
Switch = Annotated[bool, Strict()]
Address = Annotated[str, StringConstraints(strip_whitespace=True, max_length=500)]
_SECRET_KEYS = ("alert_urls", "heartbeat_url")
"""An address may hold a password, so the log says only whether one is set."""
log = logging.getLogger(__name__)


class Settings(StrictModel):
    """The staff's choices. The defaults are the cautious ones that suit a real arm."""

    FORMAT_VERSION: ClassVar[int] = 2
    """Version 1 lacks `supervised` and the addresses, and is read with those off."""
    PRIVATE: ClassVar[bool] = True

    title: Annotated[str, Field(max_length=80)] = ""
    notice: Annotated[str, Field(max_length=300)] = ""
    language: Language = "en"
    speed: Annotated[Number, Field(ge=SLOWEST_SPEED, le=1)] = 0.5
    auto_start: Switch = False
    hours: Literal["always", "clock", "after_boot"] = "always"
    opens: TimeOfDay = "09:00"
    closes: Annotated[TimeOfDay, Field(validate_default=True)] = "17:00"
    closed_days: Annotated[tuple[Weekday, ...], Field(max_length=7)] = ()
    hours_after_boot: Annotated[Number, Field(ge=0.1, le=24)] = 8
    work_min: Annotated[Number, Field(ge=1, le=240)] = 15
    rest_min: Annotated[Number, Field(ge=0, le=60)] = 3
    check_each_morning: Switch = False
    check_every_solves: Annotated[int, Strict(), Field(ge=0, le=10_000)] = 0
    supervised: Switch = False
    alert_urls: Annotated[tuple[Address, ...], Field(max_length=5, repr=False)] = ()
    heartbeat_url: Annotated[Address, Field(repr=False)] = ""

    @field_validator("heartbeat_url")
    @classmethod
    def _require_web_address(cls, url: str) -> str:
        """Return `url` if it is empty or a plain HTTP(S) address, or else raise ValueError."""
        if url and not _is_web_address(url):
            raise ValueError(
                "The heartbeat's address must be written as https://HOST/PATH, in ASCII, with no "
                "spaces or user name."
            )
        return url

    @field_validator("closes")
    @classmethod
    def _require_distinct_hours(cls, closes: str, earlier: ValidationInfo) -> str:
        """Return the closing time. Raise ValueError if it is in use and equals the opening time."""
        if earlier.data.get("hours") == "clock" and closes == earlier.data.get("opens"):
            raise ValueError("The closing time must differ from the opening time.")
        return closes


def _is_web_address(url: str) -> bool:
    """Return whether `url` is an HTTP(S) address in printable ASCII, with no user name."""
    try:
        parts = urlsplit(url)
        return (
            parts.scheme in ("http", "https")
            and bool(parts.hostname)
            and parts.port != 0
            and parts.username is None
            and all("!" <= char <= "~" for char in url)
        )
    except ValueError:  # Its message may quote the address, which is secret.
        return False


class SettingsStore:
    """The settings in force, and the file that keeps them. Any thread may use it."""

    def __init__(
        self,
        folder: Path,
        defaults: Settings,
        *,
        can_stack: bool,
        failed_speed: float | None = None,
    ) -> None:
        """Load the settings from `folder`. Only with `can_stack` may staff turn `supervised` on.

        The show stays below `failed_speed`, at which the arm failed a round of its calibration.
        """
        self.file = StoredFile(folder / "exhibit-settings.json", Settings)
        self.current = self.file.load() or defaults
        self.saving = threading.Lock()
        self._can_stack = can_stack
        self._failed_speed = failed_speed or math.inf
        if self.current.speed >= self._failed_speed:
            log.warning(
                "the arm has failed at the staff's speed, so it keeps to %g", defaults.speed
            )
            self.current = self.current.model_copy(update={"speed": defaults.speed})

    def change(self, changes: Mapping[str, object]) -> Settings:
        """Save and apply all the changes and return the new settings, or else raise ApiError.

        This waits for the disk, so do not call it on the show's thread.
        """
        with self.saving:
            settings = self._validated(changes)
            try:
                self.file.save(settings)
            except OSError as error:
                raise ApiError(
                    ApiErrorCode.CANNOT_SAVE,
                    f"The settings cannot be saved, so they stay as they were: {error}.",
                ) from None
            self.current = settings
        logged = {key: getattr(settings, key) for key in changes}
        logged |= {key: bool(logged[key]) for key in _SECRET_KEYS if key in logged}
        log.info("staff set %r", logged)
        return settings

    def _validated(self, changes: Mapping[str, object]) -> Settings:
        """Return the current settings with `changes` applied, or raise ApiError for a bad one."""
        try:
            settings = Settings.model_validate({**dict(self.current), **changes})
        except ValidationError as error:
            field = next(map(str, error.errors()[0]["loc"]), "") or None
            raise ApiError(ApiErrorCode.BAD_REQUEST, first_problem(error), field=field) from None
        switched_on = settings.supervised and not self.current.supervised
        if switched_on and not self._can_stack:
            raise bad_field(
                "supervised", "The supervised mode needs a camera. Start the exhibit with --camera."
            )
        if settings.speed >= self._failed_speed:
            raise bad_field(
                "speed",
                f"The arm failed at {self._failed_speed:.0%} of full speed when it was calibrated. "
                "Choose less, or mend it and run `hanoi-robot calibrate --find-speed`.",
            )
        return settings
