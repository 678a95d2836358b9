"""The routes that need no PIN."""

from collections.abc import Callable
from functools import partial
from http import HTTPStatus
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, Request, Response
from fastapi.responses import StreamingResponse
from pydantic import Field, Strict

from hanoi_robot.exhibit.api.dependencies import (
    BearerToken,
    CurrentRunner,
    CurrentService,
    may_only_watch,
    parse_stacks,
    run_command,
)
from hanoi_robot.exhibit.schemas import DiskMove, Health, ResponseModel, ShowState, Stacks
from hanoi_robot.exhibit.turn import Turn, TurnMode
from hanoi_robot.json_store import StrictModel
from hanoi_robot.planner import IllegalMoveError, IllegalReason
from hanoi_robot.web.app import responding_with
from hanoi_robot.web.connections import claim_stream
from hanoi_robot.web.errors import ApiError, ApiErrorCode

SourcePeg = Annotated[str, Field(alias="from")]
TargetPeg = Annotated[str, Field(alias="to")]


async def refuse_commands_from_watchers(request: Request) -> None:
    """Raise ApiError for any request but a GET from a screen that may only watch."""
    if request.method != "GET" and may_only_watch(request):
        raise ApiError(
            ApiErrorCode.WATCH_ONLY, "This screen may only watch. Play at the exhibit's own screen."
        )


routes = APIRouter(tags=["visitors"], dependencies=[Depends(refuse_commands_from_watchers)])


class TurnRequest(StrictModel):
    """What every request for a turn may hold."""

    token: Annotated[str | None, Field(pattern=r"^[A-Za-z0-9_-]{32,128}$")] = None
    """A random token of the caller's own for the turn, so that a lost answer does not lose it."""


class GameRequest(TurnRequest):
    """A request to play or to race, with the smallest `disks` or else with all."""

    mode: Literal["play", "race"]
    disks: Annotated[int, Strict()] | None = None


class ChallengeRequest(TurnRequest):
    """A request for the arm to build `goal`."""

    mode: Literal["challenge"]
    goal: Stacks


class StackingRequest(TurnRequest):
    """A request to stack the real disks by hand."""

    mode: Literal["stack"]


class TurnTaken(ResponseModel):
    """A new turn, and the token that its commands need."""

    id: int
    token: str


class MoveRequest(StrictModel):
    """A request to move the top disk of one peg to another."""

    source: SourcePeg
    target: TargetPeg


class IllegalMove(ResponseModel):
    """A move that the rules forbid, and why."""

    reason: IllegalReason
    source: SourcePeg
    target: TargetPeg
    disk: int | None
    other_disk: int | None


class MoveOutcome(ResponseModel):
    """Either the move that was made, or why it was illegal."""

    made: DiskMove | None = None
    illegal: IllegalMove | None = None


@routes.get("/state", response_model=ShowState)
async def get_state(service: CurrentService, request: Request) -> Response:
    """Return what the show is doing."""
    return Response(_state_for(request, service.latest.state), media_type="application/json")


@routes.get("/health", responses={503: {"model": Health, "description": "Staff are needed."}})
async def get_health(service: CurrentService, response: Response) -> Health:
    """Return the health: with status 200 while the show is open, resting or closed, or else 503."""
    health = service.health
    response.status_code = HTTPStatus.OK if health.ok else HTTPStatus.SERVICE_UNAVAILABLE
    return health


@routes.get("/rig")
async def get_rig(request: Request) -> dict[str, Any]:
    """Return the shapes of the arm and the puzzle, in millimetres, for drawing the scenes."""
    return dict(request.app.state.geometry)


@routes.get("/stream", **responding_with("text/event-stream"))
async def get_stream(request: Request) -> Response:
    """Stream server-sent events: `state` on each change, and `scene` while anything moves."""
    claim_stream(request.scope)
    events = request.app.state.broadcast.events(partial(_state_for, request))
    return StreamingResponse(events, media_type="text/event-stream")


@routes.post("/pause", response_model=ShowState)
async def pause(runner: CurrentRunner) -> Response:
    """Brake the arm, and return the state. It goes on after `paused_s`, unless paused again."""
    return await state_after(runner, runner.visitors.pause)


@routes.post("/resume", response_model=ShowState)
async def resume(runner: CurrentRunner) -> Response:
    """End anybody's pause, and return the state."""
    return await state_after(runner, runner.visitors.resume)


@routes.post("/turn")
async def take_turn(
    body: Annotated[GameRequest | ChallengeRequest | StackingRequest, Field(discriminator="mode")],
    runner: CurrentRunner,
    token: BearerToken,
) -> TurnTaken:
    """Begin a turn, and return its token. With the present turn's token, replace that turn."""
    # A goal is parsed here, so that the show's thread spends no time on a bad one.
    goal = parse_stacks(runner, body.goal, "goal") if isinstance(body, ChallengeRequest) else None

    def begin() -> Turn:
        """Begin the requested kind of turn, under the caller's own token if they gave one."""
        if isinstance(body, GameRequest):
            turn = runner.visitors.play(TurnMode(body.mode), body.disks, token)
        elif goal is not None:
            turn = runner.visitors.challenge(goal, token)
        else:
            turn = runner.visitors.stack(token)
        turn.token = body.token or turn.token
        return turn

    turn = await run_command(runner, begin)
    return TurnTaken(id=turn.number, token=turn.token)


@routes.post("/turn/move")
async def move(body: MoveRequest, runner: CurrentRunner, token: BearerToken) -> MoveOutcome:
    """Move a disk. An illegal move is part of the game, so it is explained and is no error."""
    try:
        made = await run_command(
            runner, lambda: runner.visitors.move(token, body.source, body.target)
        )
    except IllegalMoveError as error:
        return MoveOutcome(illegal=IllegalMove.model_validate(error))
    return MoveOutcome(made=DiskMove.of(made))


@routes.post("/turn/undo", response_model=ShowState)
async def undo(runner: CurrentRunner, token: BearerToken) -> Response:
    """Take the visitor's last move back, and return the state."""
    return await state_after(runner, lambda: runner.visitors.own_unpaused_turn(token).undo())


@routes.post("/turn/hint", response_model=ShowState)
async def hint(runner: CurrentRunner, token: BearerToken) -> Response:
    """Return the state with the best next move in `turn.hint`."""
    return await state_after(runner, lambda: runner.visitors.own_turn(token).give_hint())


@routes.post("/turn/finish", response_model=ShowState)
async def finish(runner: CurrentRunner, token: BearerToken) -> Response:
    """Let the arm finish the visitor's game, and return the state."""
    return await state_after(runner, lambda: runner.visitors.own_turn(token).finish())


@routes.post("/turn/go", response_model=ShowState)
async def go(runner: CurrentRunner, token: BearerToken) -> Response:
    """Say that the disks are stacked and all hands are clear, and return the state."""
    return await state_after(runner, lambda: runner.visitors.own_unpaused_turn(token).go())


@routes.delete("/turn", response_model=ShowState)
async def leave_turn(runner: CurrentRunner, token: BearerToken) -> Response:
    """End the turn, so that the arm goes back to solving by itself, and return the state."""
    return await state_after(runner, lambda: runner.visitors.leave(token))


async def state_after(runner: CurrentRunner, command: Callable[[], None]) -> Response:
    """Run a command on the show's thread, and return a response with the state that follows it."""
    await run_command(runner, command)
    return Response(runner.latest.state, media_type="application/json")


def _state_for(request: Request, state_json: str) -> str:
    """Return the state's JSON, with `watch_only` set to true for a screen that may only watch.

    The state is encoded once for all screens. No text of the staff's can match the key, since its
    quotes are escaped.
    """
    if may_only_watch(request):
        return state_json.replace('"watch_only":false', '"watch_only":true')
    return state_json
