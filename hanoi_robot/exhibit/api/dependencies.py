"""What the routes share: the caller's token and rights, the service, and reading an arrangement."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from ipaddress import ip_address
from typing import Annotated, Any

from fastapi import Depends, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from hanoi_robot.errors import InputError
from hanoi_robot.exhibit.service import ExhibitService, T
from hanoi_robot.exhibit.show_runner import ShowRunner
from hanoi_robot.planner import Arrangement
from hanoi_robot.planner.notation import unknown_peg_message
from hanoi_robot.web.errors import ApiErrorCode, bad_field

_BEARER = HTTPBearer(auto_error=False, description="The token of a turn or of a staff session.")


async def _token(given: Annotated[HTTPAuthorizationCredentials | None, Depends(_BEARER)]) -> str:
    """Return the request's bearer token, or an empty string if it has none."""
    return given.credentials if given else ""


async def _service(request: Request) -> Any:
    """Return the `ExhibitService` that answers requests now: a running show, or the standby."""
    return request.app.state.service


BearerToken = Annotated[str, Depends(_token)]
CurrentService = Annotated[ExhibitService, Depends(_service)]


async def _runner(request: Request, service: CurrentService) -> ShowRunner:
    """Return the running show's runner, or raise ApiError if the show could not start."""
    is_staff = "/staff/" in request.url.path
    return service.require_runner(ApiErrorCode.NOT_NOW if is_staff else ApiErrorCode.UNAVAILABLE)


CurrentRunner = Annotated[ShowRunner, Depends(_runner)]


def may_only_watch(request: Request) -> bool:
    """Return whether `--watch-only` is on and the request comes from another computer."""
    return request.app.state.watch_only and not _is_local(request)


def _is_local(request: Request) -> bool:
    """Return whether a request comes from loopback, or from the address at which it arrived."""
    if request.client is None:
        return False
    own_address, *_ = request.scope.get("server") or ("",)
    address = request.client.host
    return address == own_address or ip_address(address.removeprefix("::ffff:")).is_loopback


def parse_stacks(
    runner: ShowRunner, stacks: Mapping[str, Sequence[int]], field: str
) -> Arrangement:
    """Return a request's stacks as an arrangement on the rig's pegs. Empty pegs may be left out.

    Raise an ApiError that names the body's key `field` if they are not a legal arrangement.
    """
    pegs = runner.show.machine.rig.pegs.names
    if problem := unknown_peg_message(stacks, pegs):
        raise bad_field(field, problem)
    try:
        return Arrangement.from_dict({peg: stacks.get(peg, []) for peg in pegs})
    except InputError as error:
        raise bad_field(field, error) from None


async def run_command(service: ExhibitService, command: Callable[[], T]) -> T:
    """Run a command on the show's thread, and return its result without blocking the server."""
    return await asyncio.wrap_future(service.submit(command))
