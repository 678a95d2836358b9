"""The routes behind the PIN. One that is not `async` waits for the disk, on a thread of its own."""

import asyncio
from collections.abc import Callable
from typing import Annotated, Any

from fastapi import APIRouter, Body, Depends, Request, Response
from pydantic import Field

from hanoi_robot.control import requests as ask
from hanoi_robot.errors import FaultError, InputError, MachineError
from hanoi_robot.exhibit.alerts import Outcomes, try_addresses
from hanoi_robot.exhibit.api.calls import TheHost, TheRunner, Token, in_show, on_the_table
from hanoi_robot.exhibit.documents import Document, Stacks, StaffStatus
from hanoi_robot.exhibit.figures import Day, PastFault
from hanoi_robot.exhibit.host import Host
from hanoi_robot.exhibit.json_store import Record
from hanoi_robot.exhibit.senders import check_addresses
from hanoi_robot.exhibit.settings import Settings
from hanoi_robot.web.app import responding_with
from hanoi_robot.web.errors import ApiError, ApiErrorCode


async def admit(request: Request, token: Token) -> None:
    """A page that only polls must not keep a session alive on a screen that staff have left."""
    request.app.state.login.admit(token, renew=request.method != "GET")


login_routes = APIRouter(tags=["staff"])
routes = APIRouter(tags=["staff"], dependencies=[Depends(admit)])


class Pin(Record):
    pin: Annotated[str, Field(max_length=64)]


class Session(Document):
    token: str


class Disks(Record):
    arrangement: Stacks


class DailyFigures(Document):
    today: Day
    days: tuple[Day, ...]
    faults: tuple[PastFault, ...]


@login_routes.post("/session")
def log_in(given: Pin, request: Request) -> Session:
    """Exchange the PIN for a token, which lapses after ten minutes without a command."""
    return Session(token=request.app.state.login.log_in(given.pin))


@login_routes.delete("/session", status_code=204)
async def log_out(request: Request, token: Token) -> None:
    """End the session."""
    request.app.state.login.log_out(token)


@routes.get("/status")
async def get_status(host: TheHost) -> StaffStatus:
    """What is wrong, if anything, and the steps back to a running show."""
    return await in_show(host, host.staff_status)


@routes.post("/stop")
async def stop(host: TheHost) -> StaffStatus:
    """Freeze the arm and latch. This is no emergency stop: the servos keep their power."""
    return await _status_after(host, host.stop)


@routes.post("/clear")
async def clear(runner: TheRunner) -> StaffStatus:
    """Unlatch a fault. An arm that still holds stays still until `start` or `park`."""
    return await _status_after(runner, runner.staff.clear)


@routes.post("/release")
async def release(runner: TheRunner) -> StaffStatus:
    """Switch the servos off. The arm falls unless a person holds it."""
    return await _status_after(runner, runner.staff.release)


@routes.post("/rest")
async def rest(runner: TheRunner) -> StaffStatus:
    """Say that the limp arm lies in its rest pose, with empty jaws."""
    return await _status_after(runner, runner.staff.rest)


@routes.put("/disks")
async def set_disks(disks: Disks, runner: TheRunner) -> StaffStatus:
    """Say where the disks are, and so how many."""
    arrangement = on_the_table(runner, disks.arrangement, "arrangement")
    status = await _status_after(runner, lambda: runner.staff.set_disks(arrangement))
    await asyncio.to_thread(runner.show.figures.save)
    return status


@routes.post("/look")
async def look(runner: TheRunner) -> StaffStatus:
    """Have the camera say where the disks are, in place of `PUT /disks`."""
    return await _status_after(runner, runner.staff.look)


@routes.post("/start")
async def start(runner: TheRunner) -> StaffStatus:
    """Let the show go on."""
    return await _status_after(runner, runner.staff.start)


@routes.post("/park")
async def park(runner: TheRunner) -> StaffStatus:
    """Finish the move in hand, park, and wait for `start`."""
    return await _status_after(runner, runner.staff.park)


@routes.get("/settings")
async def get_settings(host: TheHost) -> Settings:
    """The settings in force."""
    return host.settings


@routes.patch("/settings")
def change_settings(changes: Annotated[dict[str, Any], Body()], host: TheHost) -> Settings:
    """Change the settings that are named: any of the keys of the answer."""
    if isinstance(urls := changes.get("alert_urls"), list):
        try:  # Not part of `Settings`, whose file must open even if apprise has gone.
            check_addresses((str(url).strip() for url in urls), known=host.settings.alert_urls)
        except InputError as error:
            raise ApiError(
                ApiErrorCode.BAD_REQUEST, f"alert_urls: {error}", field="alert_urls"
            ) from None
    return host.change_settings(changes)


@routes.post("/alerts/test")
def test_alerts(host: TheHost) -> Outcomes:
    """Send a test to the saved alert addresses, and one heartbeat. It may take 8 s."""
    return try_addresses(host.settings)


@routes.get("/figures")
async def get_figures(host: TheHost) -> DailyFigures:
    """The days' figures and the latest faults, newest first."""
    figures = host.figures
    return DailyFigures(today=figures.today, days=figures.days, faults=figures.tally.faults)


@routes.get("/figures.csv", **responding_with("text/csv"))
async def get_figures_csv(host: TheHost) -> Response:
    """A row for each day, oldest first."""
    headers = {"Content-Disposition": 'attachment; filename="figures.csv"'}
    table = host.figures.as_csv(host.settings.title)
    return Response(table, headers=headers, media_type="text/csv")


async def _status_after(host: Host, command: Callable[[], ask.Answer | None]) -> StaffStatus:
    if answer := await in_show(host, command):
        try:
            await asyncio.wrap_future(answer)
        except ask.CannotSeeError as error:
            raise ApiError(ApiErrorCode.CANNOT_SEE, error.observation.message) from None
        except (ask.RefusedError, ask.WithdrawnError, FaultError) as error:
            raise ApiError(ApiErrorCode.NOT_NOW, str(error)) from None
        except MachineError as error:
            raise ApiError(ApiErrorCode.CANNOT_SAVE, str(error)) from None
    return await get_status(host)
