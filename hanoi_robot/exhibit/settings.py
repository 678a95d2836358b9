"""The staff's settings, their defaults and bounds, and their file. See docs/exhibit-settings.md."""

import logging
import math
import re
import threading
from collections.abc import Mapping
from datetime import date
from pathlib import Path
from typing import Annotated, ClassVar, Literal
from urllib.parse import urlsplit

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    Strict,
    StringConstraints,
    ValidationError,
    ValidationInfo,
    field_validator,
)
from pydantic_core import PydanticCustomError

from hanoi_robot.exhibit.languages import LANGUAGE_CODE, available_languages
from hanoi_robot.exhibit.logo import Logo
from hanoi_robot.json_store import StoredFile, StrictModel
from hanoi_robot.web.errors import ApiError, ApiErrorCode, bad_field

FILE_NAME = "exhibit-settings.json"
SLOWEST_SPEED = 0.2
"""Any slower, and the arm could not be sure to park in the last minutes before closing."""


def _require_written_date(value: object) -> object:
    """Return a date, or text that is written like one. pydantic would take a number for a time."""
    if not re.fullmatch(r"\d{4}-\d\d-\d\d", str(value)):
        raise ValueError("Write each date as YYYY-MM-DD")
    return value


Language = Annotated[str, Field(pattern=LANGUAGE_CODE)]
Colour = Annotated[str, Field(pattern=r"^(#[0-9a-fA-F]{6})?$")]
CalendarDate = Annotated[date, BeforeValidator(_require_written_date)]
TimeOfDay = Annotated[str, Field(pattern=r"^([01][0-9]|2[0-3]):[0-5][0-9]$")]
Weekday = Annotated[int, Strict(), Field(ge=1, le=7)]
Number = Annotated[float, Strict()]
Switch = Annotated[bool, Strict()]
Address = Annotated[str, StringConstraints(strip_whitespace=True, max_length=500)]
_SECRET_KEYS = ("alert_urls", "heartbeat_url")
"""An address may hold a password, so the log says only whether one is set."""
_BROKEN_LIMITS = {
    "string_too_long": ("too_long", "max_length", "Use at most {limit} characters."),
    "too_long": ("too_many", "max_length", "Give at most {limit}."),
    "greater_than_equal": ("too_small", "ge", "Give at least {limit}."),
    "less_than_equal": ("too_large", "le", "Give at most {limit}."),
}
"""For each of pydantic's errors: the API's reason, pydantic's name for the limit, and advice."""
_OWN_REASONS = ("not_web_address", "same_hours")
log = logging.getLogger(__name__)


class Settings(StrictModel):
    """The staff's choices. The defaults are the cautious ones that suit a real arm."""

    FORMAT_VERSION: ClassVar[int] = 3
    """Version 2 lacks `languages`, `accent` and `closed_dates`, and version 1 also `supervised`
    and the addresses. Their defaults are how those releases behaved."""
    PRIVATE: ClassVar[bool] = True

    title: Annotated[str, Field(max_length=80)] = ""
    notice: Annotated[str, Field(max_length=300)] = ""
    language: Language = "en"
    languages: Annotated[tuple[Language, ...], Field(max_length=24)] = ("en", "zh")
    accent: Colour = ""
    speed: Annotated[Number, Field(ge=SLOWEST_SPEED, le=1)] = 0.5
    auto_start: Switch = False
    hours: Literal["always", "clock", "after_boot"] = "always"
    opens: TimeOfDay = "09:00"
    closes: Annotated[TimeOfDay, Field(validate_default=True)] = "17:00"
    closed_days: Annotated[tuple[Weekday, ...], Field(max_length=7)] = ()
    closed_dates: Annotated[tuple[CalendarDate, ...], Field(max_length=731)] = ()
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
            raise PydanticCustomError(
                "not_web_address",
                "The heartbeat's address must be written as https://HOST/PATH, in ASCII, with no "
                "spaces or user name.",
            )
        return url

    @field_validator("closes")
    @classmethod
    def _require_distinct_hours(cls, closes: str, earlier: ValidationInfo) -> str:
        """Return the closing time. Raise ValueError if it is in use and equals the opening time."""
        if earlier.data.get("hours") == "clock" and closes == earlier.data.get("opens"):
            raise PydanticCustomError(
                "same_hours", "The closing time must differ from the opening time."
            )
        return closes


class Appearance(BaseModel):
    """How the museum has made the screens its own."""

    model_config = ConfigDict(frozen=True, use_attribute_docstrings=True)

    languages: list[str]
    """The codes of those that visitors may choose. A screen starts in the first."""
    accent: str | None
    """A colour as `#rrggbb`, or null for the usual one."""
    logo: str | None
    """Null if there is none. Otherwise it changes whenever `GET /logo` does."""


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
        self.file = StoredFile(folder / FILE_NAME, Settings)
        self.current = self.file.load() or defaults
        self.logo = Logo(folder)
        self.saving = threading.Lock()
        self._can_stack = can_stack
        self._failed_speed = failed_speed or math.inf
        if self.current.speed >= self._failed_speed:
            log.warning(
                "the arm has failed at the staff's speed, so it keeps to %g", defaults.speed
            )
            self.current = self.current.model_copy(update={"speed": defaults.speed})

    @property
    def appearance(self) -> Appearance:
        """The languages, the colour and the logo that screens are to show."""
        settings = self.current
        return Appearance(
            languages=list(dict.fromkeys([settings.language, *settings.languages])),
            accent=settings.accent or None,
            logo=self.logo.tag,
        )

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
            raise _refusal_of(error) from None
        self._require_known_languages(settings)
        switched_on = settings.supervised and not self.current.supervised
        if switched_on and not self._can_stack:
            raise bad_field(
                "supervised",
                "The supervised mode needs a camera. Start the exhibit with --camera.",
                "needs_camera",
            )
        if settings.speed >= self._failed_speed:
            raise bad_field(
                "speed",
                f"The arm failed at {self._failed_speed:.0%} of full speed when it was calibrated. "
                "Choose less, or mend it and run `hanoi-robot calibrate --find-speed`.",
                "failed_speed",
                percent=round(100 * self._failed_speed),
            )
        return settings

    def _require_known_languages(self, settings: Settings) -> None:
        """Raise ApiError for a newly chosen language that has no usable file.

        One that was chosen before may stay, so that it is back as soon as its file is mended.
        """
        chosen_before = self.appearance.languages
        for field, codes in ("language", [settings.language]), ("languages", settings.languages):
            for code in codes:
                if code not in chosen_before and code not in available_languages().languages:
                    problem = f"There is no usable {code}.json in the state folder's languages."
                    raise bad_field(field, problem, "no_such_language", code=code)


def _refusal_of(error: ValidationError) -> ApiError:
    """Return the refusal for the first problem that pydantic found with the settings."""
    problem = error.errors()[0]
    kind = problem["type"]
    advice = problem["msg"].removeprefix("Value error, ")
    if not problem["loc"]:
        return ApiError(ApiErrorCode.BAD_REQUEST, advice)
    field = str(problem["loc"][0])
    if kind in _BROKEN_LIMITS:
        reason, limit_name, advice = _BROKEN_LIMITS[kind]
        limit = problem["ctx"][limit_name]
        return bad_field(field, advice.format(limit=limit), reason, limit=limit)
    return bad_field(field, advice, kind if kind in _OWN_REASONS else "invalid")
