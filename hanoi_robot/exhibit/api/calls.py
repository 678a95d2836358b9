"""What the routes share: reading a token or an arrangement, and waiting for the show's thread."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from typing import Annotated, TypeVar

from fastapi import Depends, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from hanoi_robot.errors import InputError
from hanoi_robot.exhibit.host import Host
from hanoi_robot.exhibit.runner import Runner
from hanoi_robot.planner import Arrangement
from hanoi_robot.planner.notation import unknown_peg
from hanoi_robot.web.errors import ApiError, ApiErrorCode

T = TypeVar("T")
_BEARER = HTTPBearer(auto_error=False, description="The token of a turn or of a staff session.")


async def _token(given: Annotated[HTTPAuthorizationCredentials | None, Depends(_BEARER)]) -> str:
    return given.credentials if given else ""


async def _host(request: Request) -> Host:
    host: Host = request.app.state.host
    return host


async def _runner(request: Request) -> Runner:
    """Return the running show, or refuse a route that needs one."""
    if isinstance(host := request.app.state.host, Runner):
        return host
    why = ApiErrorCode.NOT_NOW if "/staff/" in request.url.path else ApiErrorCode.UNAVAILABLE
    raise ApiError(why, "The show could not start. The staff's status says why.")


Token = Annotated[str, Depends(_token)]
TheHost = Annotated[Host, Depends(_host)]
TheRunner = Annotated[Runner, Depends(_runner)]


def on_the_table(runner: Runner, stacks: Mapping[str, Sequence[int]], field: str) -> Arrangement:
    """Read an arrangement on the rig's pegs, in their order. Empty pegs may be left out."""
    pegs = runner.show.machine.rig.pegs.names
    try:
        if message := unknown_peg(stacks, pegs):
            raise InputError(message)
        return Arrangement.from_dict({peg: stacks.get(peg, []) for peg in pegs})
    except InputError as error:
        raise ApiError(ApiErrorCode.BAD_REQUEST, f"{field}: {error}", field=field) from None


async def in_show(host: Host, command: Callable[[], T]) -> T:
    return await asyncio.wrap_future(host.submit(command))
