"""Which requests the controller refuses in which state, and why."""

import math

from hanoi_robot.control import requests as ask
from hanoi_robot.control.scene import Scene
from hanoi_robot.drivers.driver import Frame
from hanoi_robot.errors import InputError
from hanoi_robot.planner import Arrangement
from hanoi_robot.planner.notation import is_bare_peg
from hanoi_robot.rig import Pose, Rig


def objection(request: ask.Request, scene: Scene, rig: Rig, busy: bool) -> str | None:
    """Say why a request must be refused, if it must."""
    fault, parked = scene.fault, scene.belief.parked
    if fault and isinstance(request, ask.Job | ask.GoOn):
        return f"The arm is stopped ({fault.code}). Clear that first."
    match request:
        case ask.Energise():
            return _to_energising(request, scene)
        case ask.Perform() | ask.Solve() | ask.Play() | ask.Park():
            return _to_moving(request, scene)
        case ask.Clear() if fault and scene.energised and not fault.code.can_go_on:
            return f"The arm cannot go on after {fault.code}. Support it and release it first."
        case ask.PowerOff(supported=False) if scene.belief.powered and not parked:
            return "The arm is not in its rest pose, and would fall. Park it, or support it."
        case ask.Correct() | ask.Look() if busy:
            return "The arm is in mid-job. Let it finish, or support it and release it."
        case ask.Look() if scene.camera is None:
            return "There is no camera. Teach one with `hanoi-robot camera teach`, or give `sim`."
        case ask.Look(disks) if disks is not None:
            return misfit(Arrangement.tower(disks, rig.pegs.names[0], rig.pegs.names), rig)
        case ask.LaidAtRest() if scene.belief.powered:
            return "The servos may be on. Park it, or support it and release it."
        case ask.Correct(arrangement) if arrangement:
            return misfit(arrangement, rig)
    return None


def has_limp_joint(frame: Frame) -> bool:
    return any(map(math.isnan, frame.targets_deg))


def is_rest(frame: Frame, rest: Pose) -> bool:
    return math.dist(frame.pose, rest) < 1e-4 and not has_limp_joint(frame)


def misfit(arrangement: Arrangement, rig: Rig) -> str | None:
    """Say why this rig cannot hold an arrangement, if it cannot."""
    if arrangement.pegs != rig.pegs.names:
        has, given = ", ".join(rig.pegs.names), ", ".join(arrangement.pegs)
        return f"The rig {rig.name} has the pegs {has}, not {given}."
    if arrangement.disks > rig.disks.count:
        return (
            f"The rig {rig.name} has {rig.disks.count} disks, not {arrangement.disks}. Ask for "
            "fewer, or list more under diameters_mm in a rig file of your own."
        )
    return None


def read_arrangement(given: Arrangement | str, disks: int, rig: Rig) -> Arrangement:
    """Return an arrangement that fits the rig. A bare peg name is a tower of `disks`."""
    if isinstance(given, str):
        count = disks if is_bare_peg(given) else None
        given = Arrangement.parse(given, count, rig.pegs.names)
    if not isinstance(given, Arrangement):
        raise InputError(f"{given!r} is not an arrangement. Give text like 'A:3,1 B:2'.")
    if reason := misfit(given, rig):
        raise InputError(reason)
    return given


def _to_energising(request: ask.Energise, scene: Scene) -> str | None:
    if scene.energised:
        return "The arm is energised already."
    if not request.supported and (request.frame or not (scene.belief.parked or scene.finds_itself)):
        return "The servos would jump. A person must first put the arm in the pose to start from."
    return None


def _to_moving(request: ask.Job, scene: Scene) -> str | None:
    if not (scene.energised or (scene.finds_itself and isinstance(request, ask.Park))):
        return "The arm is not energised."
    if isinstance(request, ask.Play) and not (request.frames and request.frames[-1].at_rest):
        return "A jog must end with a frame at rest."
    if has_limp_joint(scene.frame) and not isinstance(request, ask.Play):
        return "Only some servos have pulses, so the arm can only be jogged."
    in_doubt = scene.move is None and not scene.belief.certain
    if in_doubt and isinstance(request, ask.Perform | ask.Solve):
        return f"{scene.belief.doubt} Say where the disks are first."
    return None
