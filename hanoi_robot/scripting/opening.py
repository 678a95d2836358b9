"""`open_robot`: from its arguments to an energised arm."""

import os
import weakref
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from numbers import Integral, Real
from os import PathLike
from pathlib import Path
from types import UnionType

from hanoi_robot.backends import RealBackend
from hanoi_robot.backends.choice import ArmChoice, choose_arm
from hanoi_robot.control.assembly import Machine, assemble
from hanoi_robot.control.request_rules import read_arrangement
from hanoi_robot.control.requests import Energise
from hanoi_robot.control.start_up import StartUp, Stated
from hanoi_robot.drivers.clock import ManualClock, WallClock
from hanoi_robot.errors import InputError
from hanoi_robot.planner import Arrangement
from hanoi_robot.scripting import open_robots
from hanoi_robot.scripting.moves import MoveReader
from hanoi_robot.scripting.presenter import Ask, ScriptPresenter
from hanoi_robot.scripting.robot import Robot
from hanoi_robot.scripting.session import Session
from hanoi_robot.view.recordings import Recordings


def open_robot(
    rig: str | PathLike[str] = "braccio",
    *,
    backend: str | None = None,
    port: str | PathLike[str] | None = None,
    arm_seed: int | None = None,
    true_rig: str | PathLike[str] | None = None,
    camera: str | int | PathLike[str] | None = None,
    mishaps: float = 0.0,
    disks: int | None = None,
    start: Arrangement | str | None = None,
    speed: float | None = None,
    fast: bool = False,
    uncalibrated: bool = False,
    replay: str | PathLike[str] | None = None,
    trace: str | PathLike[str] | None = None,
    first_peg: int | None = None,
    recover: Callable[[str], str] | None = None,
) -> Robot:
    """Energise an arm. It parks at `close`, at the end of a `with` block, or when Python ends.

    The arguments are those of `hanoi-robot run --yes`: a real arm is energised without a question.
    An earlier robot that has the same real arm or file is closed first, unless it is in a `with`.

    `first_peg`, 0 or 1, is the first peg's number in moves. `recover=input` carries on from the
    journal after a crash: it is called with each question for a person, and returns the answer.
    """
    if not isinstance(rig, str | PathLike):
        raise InputError(
            f"{rig!r} is no rig's name or file. For so many disks, write disks={rig!r}."
        )
    _require_kind(str, "a name", backend=backend)
    _require_kind(str | PathLike, "a name or a path", port=port, true_rig=true_rig)
    _require_kind(str | PathLike | Integral, "a name, a number or a path", camera=camera)
    _require_kind(Integral, "a whole number", arm_seed=arm_seed, disks=disks)
    _require_kind(Real, "a number", speed=speed, mishaps=mishaps)
    _require_kind(bool | Integral, "True or False", fast=fast, uncalibrated=uncalibrated)
    for name, path in {"rig": rig, "port": port, "trace": trace, "replay": replay}.items():
        if "\0" in str(path):
            raise InputError(f"{name} holds a null character, which no file's name can.")
    arm_seed = None if arm_seed is None else int(arm_seed)  # It may be one of NumPy's.
    port = _text(port)
    camera = _text(camera)
    arm = choose_arm(rig, backend, port, arm_seed, true_rig)
    reader = MoveReader(arm.rig.pegs.names, first_peg)
    if fast and arm.backend.real:
        raise InputError("fast=True is for simulators. A real arm takes its time.")
    if not (recover is None or callable(recover)):
        raise InputError("recover takes the function that asks a person. Write recover=input.")
    recordings = Recordings(_file("trace", trace), _file("replay", replay))
    recordings.require_writable(rig, true_rig)
    claims = _claims(arm, recordings)
    open_robots.make_way(claims, recover)
    clock = ManualClock() if fast else WallClock()
    with ExitStack() as resources:
        machine = resources.enter_context(
            assemble(
                arm,
                clock=clock,
                speed=speed,
                journal="if free",
                camera=camera,
                mishaps=mishaps or 0.0,
            )
        )
        _prepare(machine, start, disks, recover, uncalibrated=uncalibrated)
        session = Session(machine, recordings, resources)
    robot = Robot(session, reader)
    try:
        session.resources.enter_context(open_robots.kept(session, weakref.ref(robot), claims))
        session.call(Energise())
        open_robots.close_at_exit(session)
    except BaseException as ending:
        session.close(ending)
        raise
    return robot


def _require_kind(kind: type | UnionType, described: str, **arguments: object) -> None:
    for name, given in arguments.items():
        if given is not None and not isinstance(given, kind):
            raise InputError(f"{name} takes {described}, not {given!r}.")


def _text(given: str | int | PathLike[str] | None) -> str | None:
    if given is None:
        return None
    return os.fspath(given) if isinstance(given, PathLike) else str(given)


def _file(argument: str, given: str | PathLike[str] | None) -> Path | None:
    """Return an absolute path, since the program may change folder before the file is written."""
    if given is not None and not isinstance(given, str | PathLike):
        raise InputError(f"{argument} takes the name of a file to write, not {given!r}.")
    return None if given is None else Path(given).absolute()


def _claims(arm: ArmChoice, recordings: Recordings) -> set[object]:
    """Return what two robots cannot share."""
    files = filter(None, (recordings.trace, recordings.replay))
    claims: set[object] = set(map(os.path.realpath, files))
    if isinstance(arm.backend, RealBackend):
        claims |= {arm.folder, arm.backend.device(arm.rig, arm.port)}
    return claims


def _prepare(
    machine: Machine, start: Stated, disks: int | None, ask: Ask | None, *, uncalibrated: bool
) -> None:
    """Bring the arm to lie at rest, and the belief to agree with the table."""
    presenter = ScriptPresenter(ask)
    start_up = StartUp(machine, presenter, uncalibrated=uncalibrated)
    start_up.require_calibration()
    sees = machine.real and machine.controller.camera
    if ask and start is None and machine.remembered and not sees:
        count = machine.controller.scene.arrangement.disks
        start = start_up.settle(None, partial(read_arrangement, disks=count, rig=machine.rig))
    first = start_up.read(start_up.survey(start, disks), disks)
    start_up.begin(first, f"The disks should be at {first}.")
    if machine.notice:
        presenter.warn(machine.notice)
