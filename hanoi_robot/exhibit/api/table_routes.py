"""The routes for changing what is on the table: a staff edit, and a finger on simulated disks."""

from typing import Annotated

from fastapi import APIRouter, Depends, Response
from pydantic import Strict

from hanoi_robot.exhibit.api.dependencies import BearerToken, CurrentRunner
from hanoi_robot.exhibit.api.staff_routes import require_staff, status_after
from hanoi_robot.exhibit.api.visitor_routes import refuse_commands_from_watchers, state_after
from hanoi_robot.exhibit.schemas import ShowState, StaffStatus
from hanoi_robot.json_store import StrictModel

_STAFF_ONLY = [Depends(require_staff)]
_NO_WATCHERS = [Depends(refuse_commands_from_watchers)]

routes = APIRouter(tags=["table"])


class PutDiskRequest(StrictModel):
    """A request to put a simulated disk on a peg, where it slips in by its size."""

    disk: Annotated[int, Strict()]
    to: str


@routes.post("/staff/doubt_disks", dependencies=_STAFF_ONLY)
async def doubt_disks(runner: CurrentRunner) -> StaffStatus:
    """Say that the disks are being changed, so that nobody can start before they are confirmed."""
    return await status_after(runner, runner.staff.doubt_disks)


@routes.post("/staff/put_disk", dependencies=_STAFF_ONLY)
async def put_disk_as_staff(body: PutDiskRequest, runner: CurrentRunner) -> StaffStatus:
    """Move a simulated disk as a hand would. The disks must then be confirmed."""
    return await status_after(runner, lambda: runner.staff.put_disk(body.disk, body.to))


@routes.post("/turn/put_disk", dependencies=_NO_WATCHERS, response_model=ShowState)
async def put_disk_in_turn(
    body: PutDiskRequest, runner: CurrentRunner, token: BearerToken
) -> Response:
    """Move a simulated disk while the caller's turn invites hands, and return the state."""
    return await state_after(runner, lambda: runner.visitors.put_disk(token, body.disk, body.to))
