"""Checks and stores a change that staff make to the settings."""

import logging
from collections.abc import Mapping

from pydantic import ValidationError

from hanoi_robot.exhibit.json_store import StoredFile, first_problem
from hanoi_robot.exhibit.settings import Settings
from hanoi_robot.web.errors import ApiError, ApiErrorCode

log = logging.getLogger(__name__)


def store_changes(
    file: StoredFile[Settings], before: Settings, changes: Mapping[str, object], *, has_camera: bool
) -> Settings:
    """Store all the changes and return the new settings, or store none and raise a refusal."""
    try:
        settings = Settings.model_validate({**dict(before), **changes})
    except ValidationError as error:
        field = "".join(map(str, error.errors()[0]["loc"][:1])) or None
        raise ApiError(ApiErrorCode.BAD_REQUEST, first_problem(error), field=field) from None
    if settings.supervised and not (has_camera or before.supervised):
        message = "supervised: it needs a camera. Start the exhibit with --camera."
        raise ApiError(ApiErrorCode.BAD_REQUEST, message, field="supervised")
    try:
        file.save(settings)
    except OSError as error:
        message = f"The settings cannot be saved, so they stay as they were: {error}."
        raise ApiError(ApiErrorCode.CANNOT_SAVE, message) from None
    log.info("staff set %r", settings.for_log(changes))
    return settings
