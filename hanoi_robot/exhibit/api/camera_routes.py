"""The staff's routes for what the camera sees, and for its pictures of faults."""

import asyncio
from pathlib import Path

from fastapi import APIRouter, Depends, HTTPException, Response

from hanoi_robot.exhibit.api.dependencies import CurrentRunner, run_command
from hanoi_robot.exhibit.api.staff_routes import JPEG, require_staff
from hanoi_robot.exhibit.schemas import CameraReport, view_problem
from hanoi_robot.vision.observation import Doubt
from hanoi_robot.web.app import responding_with
from hanoi_robot.web.errors import ApiError, ApiErrorCode

READING_S = 0.15
"""Time for the camera's thread to read the picture that was asked for."""

routes = APIRouter(prefix="/staff/camera", tags=["staff"], dependencies=[Depends(require_staff)])


@routes.get("")
async def get_camera(runner: CurrentRunner) -> CameraReport:
    """Read a new picture. Return any problem with it, the missed grips and the saved pictures."""
    arm = runner.show.arm.require_camera()
    await run_command(runner, arm.refresh_view)
    await asyncio.sleep(READING_S)
    status = arm.scene.camera
    assert status is not None
    view = arm.view if arm.view_is_live else None
    return CameraReport(
        problem=view_problem(view.reading.observation) if view else Doubt.NO_PICTURE,
        checking=arm.drift.activity is not None and not arm.scene.fault,
        working=view is not None and view.arm_at_work,
        retries={peg: status.retries.get(peg, 0) for peg in runner.show.machine.rig.pegs.names},
        advice=status.advice,
        pictures=sorted(await asyncio.to_thread(_fault_pictures, runner), reverse=True),
    )


@routes.get("/view", **responding_with(JPEG))
def get_view(runner: CurrentRunner) -> Response:
    """Return the latest picture that was read, with the disks outlined. `GET /camera` reads one."""
    view = runner.show.arm.require_camera().view
    if view is None:
        raise ApiError(
            ApiErrorCode.CANNOT_SEE, "The camera has given no picture yet. Try again in a moment."
        )
    from hanoi_robot.vision.overlay import annotated, encode_jpeg

    return Response(encode_jpeg(annotated(view.reading)), media_type=JPEG)


@routes.get("/pictures/{name}", **responding_with(JPEG))
def get_picture(name: str, runner: CurrentRunner) -> Response:
    """Return a picture that was saved at a fault, by its file name."""
    try:
        return Response(_fault_pictures(runner)[name].read_bytes(), media_type=JPEG)
    except (KeyError, OSError):
        raise HTTPException(404, "No saved picture has that name") from None


def _fault_pictures(runner: CurrentRunner) -> dict[str, Path]:
    """Return the paths of the pictures that were saved at faults, by their file names."""
    folder = runner.show.arm.require_camera().camera.pictures
    return {path.name: path for path in folder.glob("*.jpg")}
