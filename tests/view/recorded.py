"""Runs in the twin, recorded for the replay page."""

from hanoi_robot.drivers.driver import FRAME_S
from hanoi_robot.drivers.pulses import PulseMap
from hanoi_robot.motion import Choreographer
from hanoi_robot.planner import solve
from hanoi_robot.rig.puzzle import Place
from hanoi_robot.simulator.twin import Twin
from hanoi_robot.view.replay import Keyframe, Replay
from hanoi_robot.view.story import Activity, Caption, GripResult, Story
from testbed.dry_run import plans


def with_pegs(rig, **places):
    """Return the rig with pegs at these (radius, angle)s."""
    at = {name: Place(radius_mm=r, angle_deg=angle) for name, (r, angle) in places.items()}
    return rig.but(pegs=rig.pegs.but(at=at))


def recorded(rig, start):
    """Return the replay page of a solve."""
    motion, pulses, twin = Choreographer(rig), PulseMap(rig), Twin(rig, start)
    moves = list(solve(start))
    script = [(motion.frame(motion.rest), 0, None)] * 10
    for made, (plan, after) in enumerate(plans(motion, start)):
        script += [(frame, made, moves[made]) for frame in plan.reach.frames + plan.handling]
        stance, end = plan.end, after
    script += [(frame, len(moves), None) for frame in motion.park(stance, end).frames]

    replay = Replay(rig)
    captions = []
    for tick, (frame, made, move) in enumerate(script):
        twin.write(tuple(round(us) for us in pulses.point(frame).pulses_us))
        world = twin.world()
        replay.record(Keyframe(tick * FRAME_S, world.pose, world.disks, world.pull))
        if not captions or captions[-1].move != move:
            activity = Activity.MOVING if move else Activity.READY
            result = GripResult.MADE if move else None
            captions.append(Caption(round(tick * FRAME_S, 2), activity, made, move, result))
    assert twin.sense() is None
    return replay.html(Story(captions, len(moves), solved=True))


def idle_story(fault=None):
    """Return the story of an arm that has made no move."""
    return Story([Caption(0.0, Activity.READY, made=0)], moves=1, fault=fault)
