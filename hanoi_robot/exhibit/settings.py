"""What staff can set. Each setting states its default and bounds here; docs/exhibit.md explains."""

from collections.abc import Iterable
from typing import Annotated, ClassVar, Literal
from urllib.parse import urlsplit

from pydantic import Field, Strict, StringConstraints, ValidationInfo, field_validator

from hanoi_robot.exhibit.json_store import Record
from hanoi_robot.rig import Rig

FILE_NAME = "exhibit-settings.json"
SLOWEST = 0.2
"""Any slower, and the arm could not be sure to park in the last minutes before closing."""

Language = Literal["en", "zh"]
TimeOfDay = Annotated[str, Field(pattern=r"^([01][0-9]|2[0-3]):[0-5][0-9]$")]
Weekday = Annotated[int, Strict(), Field(ge=1, le=7)]
Number = Annotated[float, Strict()]
Switch = Annotated[bool, Strict()]
Address = Annotated[str, StringConstraints(strip_whitespace=True, max_length=500)]
_SECRET = ("alert_urls", "heartbeat_url")


class Settings(Record):
    """The staff's choices. The defaults are the cautious ones that suit a real arm."""

    FORMAT_VERSION: ClassVar[int] = 2
    """Version 1 lacks `supervised` and the addresses, and is read with those off."""
    PRIVATE: ClassVar[bool] = True

    title: Annotated[str, Field(max_length=80)] = ""
    notice: Annotated[str, Field(max_length=300)] = ""
    language: Language = "en"
    speed: Annotated[Number, Field(ge=SLOWEST, le=1)] = 0.5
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

    def for_log(self, keys: Iterable[str]) -> dict[str, object]:
        """Return these settings, with only whether an address is set: it may hold a password."""
        return {
            key: bool(getattr(self, key)) if key in _SECRET else getattr(self, key) for key in keys
        }

    @field_validator("heartbeat_url")
    @classmethod
    def _is_a_web_address(cls, url: str) -> str:
        try:
            parts = urlsplit(url)
            sound = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
            sound = sound and parts.username is None and all("!" <= char <= "~" for char in url)
        except ValueError:  # Its message may quote the address.
            sound = False
        if url and not sound:
            raise ValueError("write it as https://HOST/PATH, in ASCII, with no spaces or user name")
        return url

    @field_validator("closes")
    @classmethod
    def _differs_from_opening(cls, closes: str, earlier: ValidationInfo) -> str:
        if earlier.data.get("hours") == "clock" and closes == earlier.data.get("opens"):
            raise ValueError("it must differ from the opening time")
        return closes


def default_settings(rig: Rig, *, simulated: bool) -> Settings:
    """Return the settings of a new exhibit. A simulated arm needs no staff and no rests."""
    if simulated:
        return Settings(speed=1, auto_start=True, rest_min=0)
    return Settings(speed=max(rig.motion.hardware_speed, SLOWEST))
