"""Which requests the controller refuses in which state, and why."""

from hanoi_robot.control import requests as ask
from hanoi_robot.control.belief import misfit
from hanoi_robot.control.scene import Scene
from hanoi_robot.control.timeline import has_limp_joint
from hanoi_robot.errors import InputError
from hanoi_robot.planner import Arrangement
from hanoi_robot.planner.notation import is_bare_peg
from hanoi_robot.rig import Rig

NOT_ENERGISED = "The arm is not energised, so it cannot move. Energise it first."


def refusal(request: ask.Request, scene: Scene, rig: Rig, *, busy: bool) -> str | None:
    """Return why a request must be refused in this scene, or None if it may go ahead."""
    fault = scene.fault
    partly_limp = scene.energised and has_limp_joint(scene.frame)
    if fault and isinstance(request, ask.Job | ask.GoOn):
        return f"The arm is stopped ({fault.code}). Clear that fault first."
    match request:
        case ask.Energise() if scene.energised:
            return "The arm is energised already."
        case ask.Energise(supported=False) if request.frame or not scene.can_start:
            return (
                "The servos would jump when switched on. A person must first put the arm in "
                "the pose to start from."
            )
        case ask.Perform() | ask.Solve() | ask.Play() | ask.Routine() if not scene.energised:
            return NOT_ENERGISED
        case ask.Play(frames) if not (frames and frames[-1].at_rest):
            return "A jog must end with a frame at rest."
        case ask.Perform() | ask.Solve() | ask.Routine() | ask.Park() if partly_limp:
            return "Only some servos have pulses, so the arm can only be jogged."
        case ask.Perform() | ask.Solve() if scene.move is None and not scene.belief.certain:
            return f"{scene.belief.doubt} Say where the disks are first."
        case ask.Clear() if fault and scene.energised and not fault.code.can_go_on:
            return (
                f"The arm cannot go on after {fault.code}. Support it and release it first, which "
                "switches its servos off."
            )
        case ask.PowerOff(supported=False) if scene.belief.powered and not scene.belief.parked:
            return "The arm is not in its rest pose, and would fall. Park it, or support it."
        case ask.Correct() | ask.Look() if busy:
            return "The arm is in mid-job. Let it finish, or support it and release its servos."
        case ask.Look(disks) if disks is not None:
            return misfit(Arrangement.tower(disks, rig.pegs.names[0], rig.pegs.names), rig)
        case ask.LaidAtRest() if scene.belief.powered:
            return "The servos may be on. Park the arm, or support it and release it."
        case ask.Correct(arrangement) if arrangement:
            return misfit(arrangement, rig)
    return None


def read_arrangement(given: Arrangement | str, disks: int, rig: Rig) -> Arrangement:
    """Parse an arrangement, and raise InputError unless it fits the rig.

    A bare peg name stands for a tower of `disks` disks on that peg.
    """
    if isinstance(given, str):
        given = Arrangement.parse(given, disks if is_bare_peg(given) else None, rig.pegs.names)
    if not isinstance(given, Arrangement):
        raise InputError(f"{given!r} is not an arrangement. Give text like 'A:3,1 B:2'.")
    if reason := misfit(given, rig):
        raise InputError(reason)
    return given
