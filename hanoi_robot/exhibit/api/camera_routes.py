"""What the camera sees, for staff alone. Nothing is encoded or read on the show's thread."""

import asyncio
from pathlib import Path

from fastapi import APIRouter, Depends, HTTPException, Response

from hanoi_robot.control.observers import CameraObserver
from hanoi_robot.exhibit.api.calls import TheRunner, in_show
from hanoi_robot.exhibit.api.staff_routes import admit
from hanoi_robot.exhibit.documents import CameraReport, cause_of
from hanoi_robot.exhibit.runner import Runner
from hanoi_robot.vision.observation import Doubt
from hanoi_robot.web.app import responding_with
from hanoi_robot.web.errors import ApiError, ApiErrorCode

JPEG = "image/jpeg"
READING_S = 0.15
"""Time for the camera's thread to read the picture that was asked for."""
routes = APIRouter(tags=["staff"], dependencies=[Depends(admit)])


@routes.get("/camera")
async def get_camera(runner: TheRunner) -> CameraReport:
    """What the camera makes of the table, the missed grips, and the pictures of faults."""
    camera = _camera(runner)
    await in_show(runner, runner.show.arm.refresh_view)
    await asyncio.sleep(READING_S)
    status, reading = runner.show.arm.scene.camera, camera.reading
    assert status is not None
    live = runner.show.arm.view_is_live
    return CameraReport(
        problem=cause_of(reading.observation) if reading and live else Doubt.NO_PICTURE,
        retries={peg: status.retries.get(peg, 0) for peg in runner.show.machine.rig.pegs.names},
        advice=status.advice,
        pictures=sorted(await asyncio.to_thread(_kept, camera), reverse=True),
    )


@routes.get("/camera/view", **responding_with(JPEG))
def get_view(runner: TheRunner) -> Response:
    """The latest picture that was read, with the disks outlined. `GET /camera` has one read."""
    if (reading := _camera(runner).reading) is None:
        raise ApiError(ApiErrorCode.CANNOT_SEE, "The camera has given no picture yet.")
    from hanoi_robot.vision.overlay import annotated, jpeg

    return Response(jpeg(annotated(reading)), media_type=JPEG)


@routes.get("/camera/pictures/{name}", **responding_with(JPEG))
def get_picture(name: str, runner: TheRunner) -> Response:
    """A picture that was kept of a fault."""
    try:
        return Response(_kept(_camera(runner))[name].read_bytes(), media_type=JPEG)
    except (KeyError, OSError):
        raise HTTPException(404, "No such picture is kept") from None


def _camera(runner: Runner) -> CameraObserver:
    if (camera := runner.show.arm.camera) is None:
        raise ApiError(ApiErrorCode.NOT_NOW, "The exhibit runs without a camera.")
    return camera


def _kept(camera: CameraObserver) -> dict[str, Path]:
    return {path.name: path for path in camera.pictures.glob("*.jpg")}
