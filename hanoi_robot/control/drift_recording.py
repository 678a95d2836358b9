"""The procedure that records an arm as it is, for later checks to compare with."""

from collections.abc import Callable

from hanoi_robot.control.drift_tour import TourRunner
from hanoi_robot.control.requests import WithdrawnError
from hanoi_robot.control.sequencer import Sequencer
from hanoi_robot.control.worker import Steps
from hanoi_robot.drift import recording
from hanoi_robot.drift.model import DotCamera
from hanoi_robot.drift.record import DriftRecord, Shot, Tour
from hanoi_robot.drift.stops import plan_tour
from hanoi_robot.errors import InputError, MachineError
from hanoi_robot.rig import Pose, Rig
from hanoi_robot.vision.reader import PictureReader

MOST_TOURS = 4
"""A real hand has servos and leads that hide a dot. So other stops are tried, this many times."""


def record_arm(
    sequencer: Sequencer,
    rig: Rig,
    reader: PictureReader,
    runner_for: Callable[[DotCamera, Tour], TourRunner],
) -> Steps[DriftRecord]:
    """Find a tour at which the dots show, go round it several times, and return the record.

    Raise InputError or MachineError if the camera does not see enough. The arm ends parked.
    """
    camera, marks_px = yield from sequencer.plan(recording.first_guess, rig, reader)
    blind_poses: list[Pose] = []
    for _ in range(MOST_TOURS):
        tour = yield from sequencer.plan(plan_tour, camera, blind_poses)
        runner = runner_for(camera, tour)
        shots = yield from _one_round(runner)
        blind = recording.blind_stops(shots)
        if len(blind) == len(tour.stops):
            raise recording.dots_not_seen(shots)
        if not blind:
            break
        blind_poses += [Pose(*tour.stops[number].pose) for number in blind]
    for _ in range(recording.ROUNDS - 1):
        shots += yield from _one_round(runner)
    disks = sequencer.arrangement
    return (yield from sequencer.plan(recording.make_record, camera, marks_px, tour, shots, disks))


def _one_round(runner: TourRunner) -> Steps[list[Shot]]:
    """Visit every stop, from rest to rest, and return the shots. Park before raising an error."""
    try:
        shots = yield from runner.show(range(len(runner.tour.stops)))
    except (InputError, MachineError, WithdrawnError):
        yield from runner.go_home()
        raise
    yield from runner.go_home()
    return shots
