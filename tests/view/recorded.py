"""Runs in the twin, recorded for the replay page."""

from hanoi_robot.drivers.driver import FRAME_S
from hanoi_robot.drivers.pulses import PulseMap
from hanoi_robot.motion import Choreographer
from hanoi_robot.planner import solve
from hanoi_robot.rig.puzzle import Place
from hanoi_robot.simulator.twin import Twin
from hanoi_robot.view.replay import Keyframe, Replay
from testbed.dry_run import plans


def with_pegs(rig, **places):
    """Return the rig with pegs at these (radius, angle)s."""
    at = {name: Place(radius_mm=r, angle_deg=angle) for name, (r, angle) in places.items()}
    return rig.but(pegs=rig.pegs.but(at=at))


def recorded(rig, start, true_rig=None):
    """Return the replay page of a solve. The twin is `true_rig`, if that is given."""
    motion, pulses, twin = Choreographer(rig), PulseMap(rig), Twin(true_rig or rig, start)
    moves = list(solve(start))
    script = [(motion.frame(motion.rest), 0, None)] * 10
    for made, (plan, after) in enumerate(plans(motion, start)):
        script += [(frame, made, moves[made]) for frame in plan.reach.frames + plan.handling]
        stance, end = plan.end, after
    script += [(frame, len(moves), None) for frame in motion.park(stance, end).frames]

    replay = Replay(rig, len(moves))
    for tick, (frame, made, move) in enumerate(script):
        twin.write(tuple(round(us) for us in pulses.point(frame).pulses_us))
        world = twin.world()
        replay.record(Keyframe(tick * FRAME_S, world.pose, world.disks, made, move, world.pull))
        if twin.sense():
            break
    return replay.html(twin.sense(), solved=not twin.sense())
