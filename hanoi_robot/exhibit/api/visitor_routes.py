"""The routes that need no PIN."""

from collections.abc import Callable
from functools import partial
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Request, Response
from pydantic import Field, Strict

from hanoi_robot.exhibit.api.calls import TheHost, TheRunner, Token, in_show, on_the_table
from hanoi_robot.exhibit.api.stream import EventStream
from hanoi_robot.exhibit.documents import DiskMove, Document, Stacks, State
from hanoi_robot.exhibit.health import Health
from hanoi_robot.exhibit.json_store import Record
from hanoi_robot.exhibit.runner import Runner
from hanoi_robot.exhibit.turn import Mode
from hanoi_robot.planner import Illegal, IllegalMoveError
from hanoi_robot.web.app import responding_with

routes = APIRouter(tags=["visitors"])
Source = Annotated[str, Field(alias="from")]
Target = Annotated[str, Field(alias="to")]


class Wish(Record):
    token: Annotated[str | None, Field(pattern=r"^[A-Za-z0-9_-]{32,128}$")] = None
    """A random token of the caller's own for the turn, so that a lost answer does not lose it."""


class Game(Wish):
    mode: Literal["play", "race"]
    disks: Annotated[int, Strict()] | None = None


class Challenge(Wish):
    mode: Literal["challenge"]
    goal: Stacks


class Stacking(Wish):
    mode: Literal["stack"]


class TurnTaken(Document):
    id: int
    token: str


class Pegs(Record):
    source: Source
    target: Target


class IllegalMove(Document):
    reason: Illegal
    source: Source
    target: Target
    disk: int | None
    other_disk: int | None


class MoveOutcome(Document):
    made: DiskMove | None = None
    illegal: IllegalMove | None = None


@routes.get("/state", response_model=State)
async def get_state(host: TheHost) -> Response:
    """What the show is doing."""
    return Response(host.latest.state, media_type="application/json")


@routes.get("/health", responses={503: {"model": Health, "description": "Staff are needed."}})
async def get_health(host: TheHost, response: Response) -> Health:
    """200 while the show is open, resting or closed, and otherwise 503."""
    health = host.health
    response.status_code = 200 if health.ok else 503
    return health


@routes.get("/rig")
async def get_rig(request: Request) -> dict[str, Any]:
    """The shapes of the arm and the puzzle, in millimetres, for drawing the scenes."""
    geometry: dict[str, Any] = request.app.state.geometry
    return geometry


@routes.get("/stream", **responding_with(EventStream.media_type))
async def get_stream(request: Request) -> Response:
    """Server-sent events: `state` on each change, and `scene` while anything moves."""
    return EventStream(request.app.state.broadcast)


@routes.post("/pause", response_model=State)
async def pause(runner: TheRunner) -> Response:
    """Brake the arm. It goes on after `paused_s`, unless this is called again."""
    return await _state_after(runner, runner.visitors.pause)


@routes.post("/resume", response_model=State)
async def resume(runner: TheRunner) -> Response:
    """End anybody's pause."""
    return await _state_after(runner, runner.visitors.resume)


@routes.post("/turn")
async def take_turn(
    wish: Annotated[Game | Challenge | Stacking, Field(discriminator="mode")],
    runner: TheRunner,
    token: Token,
) -> TurnTaken:
    """Take the arm. The token of the present turn replaces that turn."""
    visitors = runner.visitors
    if isinstance(wish, Challenge):
        goal = on_the_table(runner, wish.goal, "goal")
        begin = partial(visitors.challenge, goal)
    elif isinstance(wish, Stacking):
        begin = partial(visitors.stack)
    else:
        begin = partial(visitors.play, Mode(wish.mode), wish.disks)
    turn = await in_show(runner, lambda: begin(token).held_by(wish.token))
    return TurnTaken(id=turn.number, token=turn.token)


@routes.post("/turn/move")
async def move(pegs: Pegs, runner: TheRunner, token: Token) -> MoveOutcome:
    """Move a disk. An illegal move is part of the game, so it is explained and is no error."""
    try:
        made = await in_show(runner, lambda: runner.visitors.move(token, pegs.source, pegs.target))
    except IllegalMoveError as error:
        return MoveOutcome(illegal=IllegalMove.model_validate(vars(error)))
    return MoveOutcome(made=DiskMove.of(made))


@routes.post("/turn/undo", response_model=State)
async def undo(runner: TheRunner, token: Token) -> Response:
    """Take the last move back."""
    return await _state_after(runner, lambda: runner.visitors.undo(token))


@routes.post("/turn/hint", response_model=State)
async def hint(runner: TheRunner, token: Token) -> Response:
    """Put the best next move in `turn.hint`."""
    return await _state_after(runner, lambda: runner.visitors.hint(token))


@routes.post("/turn/finish", response_model=State)
async def finish(runner: TheRunner, token: Token) -> Response:
    """Let the arm finish the game."""
    return await _state_after(runner, lambda: runner.visitors.finish(token))


@routes.post("/turn/go", response_model=State)
async def go(runner: TheRunner, token: Token) -> Response:
    """Say that the disks are stacked and all hands are clear."""
    return await _state_after(runner, lambda: runner.visitors.go(token))


@routes.delete("/turn", response_model=State)
async def leave_turn(runner: TheRunner, token: Token) -> Response:
    """Give the arm back to the attract loop."""
    return await _state_after(runner, lambda: runner.visitors.leave(token))


async def _state_after(runner: Runner, command: Callable[[], None]) -> Response:
    await in_show(runner, command)
    return await get_state(runner)
