"""The errors that a route raises to refuse a request. docs/api.md lists the codes."""

from collections.abc import Mapping
from enum import StrEnum

from hanoi_robot.errors import InputError


class ApiErrorCode(StrEnum):
    """Why a request was refused. A page has its own words for each code, in each language."""

    BAD_REQUEST = "bad_request"
    TOO_LARGE = "too_large"
    FOREIGN_SITE = "foreign_site"
    WATCH_ONLY = "watch_only"
    NO_PIN = "no_pin"
    WRONG_PIN = "wrong_pin"
    SLOW_DOWN = "slow_down"
    NOT_STAFF = "not_staff"
    NOT_YOUR_TURN = "not_your_turn"
    TAKEN = "taken"
    UNAVAILABLE = "unavailable"
    BUSY = "busy"
    NOTHING_TO_UNDO = "nothing_to_undo"
    NOT_NOW = "not_now"
    CANNOT_SEE = "cannot_see"
    CANNOT_SAVE = "cannot_save"
    OVERLOADED = "overloaded"


class ApiError(InputError):
    """A request was refused, and changed nothing."""

    def __init__(
        self,
        code: ApiErrorCode,
        message: str,
        *,
        field: str | None = None,
        retry_in_s: int | None = None,
        reason: str | None = None,
        details: Mapping[str, str | float] | None = None,
    ) -> None:
        """Describe why a request was refused.

        `field` is the body's wrong key, and `retry_in_s` how long the client must wait.
        `reason` is a finer key than `code`. With it and its `details`, a page can say what
        `message` says in its own language.
        """
        super().__init__(message)
        self.code = code
        self.field = field
        self.retry_in_s = retry_in_s
        self.reason = reason
        self.details = dict(details or {})


def bad_field(
    field: str, problem: object, reason: str | None = None, **details: str | float
) -> ApiError:
    """Return the error for a request whose body has a wrong value under the key `field`."""
    return ApiError(
        ApiErrorCode.BAD_REQUEST, f"{field}: {problem}", field=field, reason=reason, details=details
    )
