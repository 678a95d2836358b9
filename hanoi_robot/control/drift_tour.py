"""Takes the arm round the stops of a drift check, and has the camera look at each."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import cv2
import numpy as np

from hanoi_robot.control.controller import Controller
from hanoi_robot.control.observers.camera import LAG_S, CameraObserver
from hanoi_robot.control.request_queue import Ticket
from hanoi_robot.control.requests import WithdrawnError
from hanoi_robot.control.sequencer import Sequencer
from hanoi_robot.control.worker import Steps
from hanoi_robot.drift.effects import by_joint
from hanoi_robot.drift.legs import Legs, shifted, zero_shifts_deg
from hanoi_robot.drift.model import DotCamera
from hanoi_robot.drift.record import Shot, Tour
from hanoi_robot.drift.store import DriftStore, corrected
from hanoi_robot.drivers.camera import Pixels
from hanoi_robot.drivers.driver import FRAME_S, Frame
from hanoi_robot.errors import InputError
from hanoi_robot.motion import Choreographer, Segment
from hanoi_robot.motion.segment import blended
from hanoi_robot.rig import Pose, Rig
from hanoi_robot.rig.drift import Drift
from hanoi_robot.rig.kinematics import driven_deg
from hanoi_robot.rig.pose import Floats
from hanoi_robot.vision.dots import ExpectedDot, expected_dots, find_dots

MOST_PICTURES = 12
"""The arm waits at a stop for this many pictures, for both dots to show."""
STILL_PX = 0.4
"""The hand is still once two pictures in a row put its dots this near each other."""
EASING_DEG_S = 15.0
LEAST_EASING_S = 0.1
"""How quickly a trial correction is eased in and out."""
MOST_LANDING_BOUNDS = 4.0
"""A drift of more than this many bounds is too wild a measurement to steer by."""
CAREFUL_SPEED = 0.3
"""An arm that may be far off goes home no faster, since it may meet the table early."""


@dataclass
class TourRunner:
    """One outing from the rest pose and back. Its methods raise WithdrawnError after a cancel.

    It can plan on a trial correction, of which the controller knows nothing until `adopt`.
    """

    controller: Controller
    sequencer: Sequencer
    ticket: Ticket
    observer: CameraObserver
    store: DriftStore
    camera: DotCamera
    tour: Tour

    def __post_init__(self) -> None:
        """Begin with the correction that is in force."""
        self._correction = self.store.correction
        self._motion = self.sequencer.motion
        self._is_low = False
        """Whether the hand is at a stop that is clear only with the trial correction."""

    def show(self, numbers: Iterable[int]) -> Steps[list[Shot]]:
        """Visit some stops in turn, and return what is seen at each."""
        shots = []
        for number in numbers:
            yield from self._go_to(number, self.ticket)
            shots.append((yield from self._look(number)))
        return shots

    def try_out(self, correction: Drift) -> Steps[None]:
        """Ease a correction in, and plan on it from now on. Raise InputError if out of range."""
        rig = yield from self.sequencer.plan(corrected, self.store.rig, correction)
        yield from self._ease_into(rig)
        self._correction = correction

    def adopt(self) -> Steps[None]:
        """Make the trial correction the controller's and the store's."""
        yield from self.sequencer.wait_until_played()
        holding = self.sequencer.timeline.last_added
        shifts_deg = zero_shifts_deg(self.sequencer.motion.rig, self._motion.rig)
        self.controller.correct_rig(self._motion.rig)
        self.store.correction = self._correction
        self.sequencer.add([shifted(holding, shifts_deg)])

    def go_home(self, *, carefully: bool = False) -> Steps[None]:
        """Drop any correction that was not adopted, and park by the tour's own high way."""
        if self._motion.rig != self.sequencer.motion.rig:
            if self._is_low:
                yield from self._go_to(len(self.tour.first) - 1)
            yield from self._ease_into(self.sequencer.motion.rig)
        self._correction = self.store.correction
        yield from self._park(CAREFUL_SPEED if carefully else 1.0)

    def lie_down(self, drift: Drift) -> Steps[None]:
        """Park for good, by a drift that is too large to keep. The servos must then go off.

        By its old zeros the hand would be driven into the table, or left to drop on it.
        """
        if self.tour.bound.used_by(drift) > MOST_LANDING_BOUNDS:
            yield from self.go_home(carefully=True)
            return
        rig = drift.apply(self.store.rig).but(rest=self.sequencer.motion.rig.rest)
        try:
            yield from self._ease_into(rig)
            yield from self._park(CAREFUL_SPEED)
        except InputError:  # A servo has no travel left for that.
            yield from self.go_home(carefully=True)

    def _go_to(self, number: int, ticket: Ticket | None = None) -> Steps[None]:
        """Go to a stop, and wait there until any new picture shows the hand at rest."""
        stop = self.tour.stops[number]
        way = yield from self.sequencer.plan(self._legs.to_stop, self.sequencer.stance, stop)
        waiting = self.sequencer.settling_frames + math.ceil(LAG_S / FRAME_S)
        frames = self._as_played(way.frames + way.frames[-1:] * waiting)
        if not (yield from self.sequencer.travel(frames, way.end, ticket)):
            raise WithdrawnError("The drift check was cancelled.")
        self._is_low = number >= len(self.tour.first)
        yield from self.sequencer.wait_until_played()

    def _park(self, most_speed: float) -> Steps[None]:
        """Go to the rest pose by the tour's own high way, unless the arm is there."""
        if not self.sequencer.ends_at_rest:
            motion = Choreographer(self._motion.rig, min(self.sequencer.motion.speed, most_speed))
            legs = Legs(motion, self.tour, self.sequencer.arrangement)
            way: Segment = yield from self.sequencer.plan(legs.home, self.sequencer.stance)
            yield from self.sequencer.travel(self._as_played(way.frames), way.end)
        yield from self.sequencer.note_if_parked()

    def _ease_into(self, rig: Rig) -> Steps[None]:
        """Plan on another rig from now on, and ease the standing arm into its commands."""
        holding = self.sequencer.timeline.last_added
        motion = yield from self.sequencer.plan(self._motion.on_rig, rig)
        # A feedback loop must go on leaving the joints alone.
        standing = replace(motion.frame(self.sequencer.stance), allowances=holding.allowances)
        self._motion = motion
        [eased_in] = self._as_played([standing])
        change_deg = np.abs(np.subtract(eased_in.targets_deg, holding.targets_deg)).max()
        self.sequencer.add(
            blended(holding, eased_in, max(change_deg / EASING_DEG_S, LEAST_EASING_S))
        )

    @property
    def _legs(self) -> Legs:
        """The planner of the legs, with the trial correction and the present speed."""
        motion = Choreographer(self._motion.rig, self.sequencer.motion.speed)
        return Legs(motion, self.tour, self.sequencer.arrangement)

    def _as_played(self, frames: Sequence[Frame]) -> list[Frame]:
        """Return frames of the trial correction, by the zeros that the controller has."""
        shifts_deg = zero_shifts_deg(self._motion.rig, self.sequencer.motion.rig)
        return [shifted(frame, shifts_deg) for frame in frames]

    def _look(self, number: int) -> Steps[Shot]:
        """Take pictures until two agree on both dots, or too many have not. Return the last.

        Raise NoPictureError if the camera gives none.
        """
        camera = self.camera
        pose = Pose(*self.tour.stops[number].pose)
        expected = expected_dots(camera.rig, camera.viewpoint, pose, camera.dot_places_mm)
        find = partial(_dots_in, size_px=camera.viewpoint.size_px, expected=expected)
        picture, dots_px = yield from self.observer.examine(find)
        for _ in range(MOST_PICTURES - 1):
            before_px = dots_px
            picture, dots_px = yield from self.observer.examine(find)
            is_still = np.linalg.norm(dots_px - before_px, axis=1) < STILL_PX
            if is_still.all():
                break
        still_px = np.where(is_still[:, None], (dots_px + before_px) / 2, np.nan)
        return Shot(number, self._correction, picture, still_px, self._readings_deg(pose))

    def _readings_deg(self, pose: Pose) -> Floats:
        """Return how far each joint reads from a pose by its calibrated zero, if it reports."""
        rig = self.store.rig
        feedback = self.controller.scene.feedback
        if feedback is None:
            return np.empty(0)
        by_name = dict(zip(rig.servos, feedback.angles_deg, strict=True))
        zeros_deg, _ = by_joint(rig, self.store.correction)
        readings_deg = np.array([by_name[name] for name in rig.arm.joint_names])
        return np.asarray(readings_deg - zeros_deg - driven_deg(rig, pose))


def _dots_in(
    picture: Pixels, size_px: tuple[int, int], expected: Sequence[ExpectedDot]
) -> tuple[Pixels, Floats]:
    """Return a picture at the record's size, and where the dots are in it."""
    resized = np.asarray(cv2.resize(picture, size_px, interpolation=cv2.INTER_AREA))
    return resized, find_dots(resized, expected)
