"""The route by which staff download a backup."""

import logging

from fastapi import APIRouter, Depends, Request, Response

from hanoi_robot.errors import InputError
from hanoi_robot.exhibit.api.dependencies import CurrentService
from hanoi_robot.exhibit.api.staff_routes import require_staff
from hanoi_robot.exhibit.backup.archive import pack
from hanoi_robot.exhibit.backup.collecting import collect
from hanoi_robot.web.app import responding_with
from hanoi_robot.web.errors import ApiError, ApiErrorCode

ZIP = "application/zip"
log = logging.getLogger(__name__)
routes = APIRouter(tags=["staff"], dependencies=[Depends(require_staff)])


@routes.get("/backup.zip", **responding_with(ZIP))
def get_backup(request: Request, service: CurrentService) -> Response:
    """Download a backup, with the rig file as it was when the exhibit started."""
    rig_file = request.app.state.rig_file
    if rig_file is None:
        raise ApiError(ApiErrorCode.NOT_NOW, "This exhibit was started without a rig file.")
    service.statistics.save()
    try:
        archive = pack(collect(rig_file))
    except InputError as error:
        log.warning("%s", error)
        raise ApiError(ApiErrorCode.CANNOT_SAVE, str(error)) from None
    log.info("staff downloaded a backup")
    headers = {
        "Content-Disposition": 'attachment; filename="hanoi-backup.zip"',
        "Cache-Control": "no-store",
    }
    return Response(archive, headers=headers, media_type=ZIP)
