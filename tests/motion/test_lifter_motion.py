"""The moves that are planned for a magnet or a cup."""

from hanoi_robot.motion import Choreographer
from hanoi_robot.planner import Arrangement, Move
from hanoi_robot.rig.kinematics import spot_of
from testbed.dry_run import solve_frames, tower
from testbed.rigs import shipped, suction

CRANE = shipped("crane")


def test_the_outputs_switch_only_while_the_arm_stands_still_and_are_off_at_rest():
    frames = solve_frames(Choreographer(rig := suction()), tower(rig, 2))
    states = [frame.targets_deg[-2:] for frame in frames]
    assert set(states) == {(0, 0), (1, 0), (0, 1)}
    assert states[0] == states[-1] == (0, 0)
    assert all(frames[n].at_rest for n in range(1, len(frames)) if states[n][0] != states[n - 1][0])


def test_until_a_camera_has_looked_the_tool_stays_above_any_stack_that_could_be_there():
    start, motion = Arrangement.parse("A:5 B:4,3,2,1"), Choreographer(CRANE, stack_unconfirmed=True)
    waiting = motion.move(motion.rest, start, Move(5, "A", "C")).reach.end.pose
    assert spot_of(CRANE, waiting).height_mm - 25 >= 12 + 5 * 8 + 4
