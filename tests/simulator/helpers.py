"""Small changes to a rig, and short runs, for the tests of both simulators."""

from itertools import islice

import pytest

from hanoi_robot.drivers.pulses import PulseMap
from hanoi_robot.motion import Choreographer
from hanoi_robot.planner import solve
from hanoi_robot.rig.puzzle import Place
from hanoi_robot.simulator.physics import Physics
from hanoi_robot.simulator.twin import Twin
from hanoi_robot.workshop.check.cues import plan_cues, play_cues

both = pytest.mark.parametrize("kind", [Twin, Physics])


def with_servo(rig, name, **changes):
    return rig.but(servos=rig.servos | {name: rig.servos[name].but(**changes)})


def with_peg(rig, name, *, out_mm=0.0, left_mm=0.0, up_mm=0.0):
    x_mm, y_mm = rig.pegs.at[name].xy_mm
    moved = Place(x_mm=x_mm + out_mm, y_mm=y_mm + left_mm, z_mm=up_mm)
    return rig.but(pegs=rig.pegs.but(at=rig.pegs.at | {name: moved}))


def play(simulator, rig, frames):
    """Send the commands of these frames, and return the world after them."""
    pulses = PulseMap(rig)
    for frame in frames:
        simulator.write(pulses.point(frame).pulses_us)
    return simulator.world()


def first_moves(rig, start, count, simulator):
    """Make only the first moves of a solve, and return the outcome."""
    moves = islice(solve(start), count)
    return play_cues(rig, plan_cues(Choreographer(rig), start, moves), simulator)
