"""A simulated arm that drifts, in a room that changes, seen through a camera that gets bumped."""

from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from typing import NamedTuple

import cv2
import numpy as np

from hanoi_robot.backends.choice import choose_arm
from hanoi_robot.control import requests as ask
from hanoi_robot.control.assembly import assemble
from hanoi_robot.control.cameras import SimulatedSource
from hanoi_robot.control.observers import CameraObserver
from hanoi_robot.control.scene import believed_world
from hanoi_robot.drift.effects import AtThePegs, by_joint, worst_mm
from hanoi_robot.drivers.clock import ManualClock
from hanoi_robot.errors import FaultError, InputError
from hanoi_robot.rig.dots import dot_diameter_mm
from hanoi_robot.rig.drift import Drift
from hanoi_robot.rig.kinematics import rest_pose
from hanoi_robot.rig.puzzle import Place
from hanoi_robot.rig.viewpoint import Viewpoint, advised_viewpoint, puzzle_centre_mm
from hanoi_robot.simulator.camera import SimulatedCamera
from hanoi_robot.simulator.painter import Painter, PictureConditions
from hanoi_robot.simulator.twin import Twin
from hanoi_robot.vision.camera_file import TaughtCamera
from hanoi_robot.vision.guides import guide_vision
from hanoi_robot.vision.teaching import LabelledPicture, teach, teaching_arrangements
from hanoi_robot.vision.viewpoint_fit import PegMarks, marked_mm
from testbed.dry_run import tower

SCATTER_DEG = 0.1
TABLES = ((150, 150, 155), (190, 150, 105), (55, 55, 60))
ARMS = ((240, 125, 35), (240, 240, 240), (35, 35, 40))
MOST_BUMP_DEG = 1.5
MOST_BUMP_MM = 3.0


def with_scatter(rig, scatter_deg=SCATTER_DEG, seed=None):
    """Return the rig with joints that stop a little off at random. A `seed` draws other errors."""
    servos = dict(rig.servos)
    for name in rig.arm.joint_names:
        drawn_from = servos[name].nonlinearity_seed if seed is None else seed
        servos[name] = servos[name].but(scatter_deg=scatter_deg, nonlinearity_seed=drawn_from)
    return rig.but(servos=servos)


def with_pegs_moved(rig, x_mm, y_mm, only=None):
    """Return the rig with its whole puzzle moved, or `only` the peg of that name."""
    places = {
        name: Place(x_mm=place.xy_mm[0] + x_mm, y_mm=place.xy_mm[1] + y_mm, z_mm=place.z_mm)
        for name, place in rig.pegs.at.items()
        if only in (None, name)
    }
    return rig.but(pegs=rig.pegs.but(at=rig.pegs.at | places))


def error_mm(rig, true_drift, correction):
    """Return how far off at the pegs a correction leaves an arm that has really drifted so."""
    pegs = AtThePegs(rig)
    zeros_deg, sags_percent = np.subtract(by_joint(rig, true_drift), by_joint(rig, correction))
    return worst_mm(pegs.shifts_mm(pegs.give.turns_deg(zeros_deg, sags_percent)))


@dataclass(frozen=True)
class Room:
    """Where the camera stands, its lens, and the light. The default lens has no distortion."""

    viewpoint: Viewpoint
    conditions: PictureConditions
    barrel: float = 0.0
    jpeg_quality: int | None = None

    @classmethod
    def advised(cls, rig):
        return cls(advised_viewpoint(rig), PictureConditions(dot_mm=dot_diameter_mm(rig)))

    @classmethod
    def drawn(cls, rig, random):
        """Return a room in which a webcam stands roughly where `parts` advises."""
        centre_mm = puzzle_centre_mm(rig)
        advised_mm = np.linalg.norm(advised_viewpoint(rig).position_mm - centre_mm)
        viewpoint = Viewpoint.facing(
            centre_mm,
            advised_mm * random.uniform(0.95, 1.1),
            up_deg=random.uniform(15, 28),
            side_deg=random.uniform(-10, 10),
            field_deg=random.uniform(56, 68),
        )
        colours = {"table": tuple(random.choice(TABLES)), "arm": tuple(random.choice(ARMS))}
        conditions = PictureConditions(dot_mm=dot_diameter_mm(rig), **colours).relit(random)
        return cls(viewpoint, conditions, random.uniform(0.01, 0.05), jpeg_quality=85)

    def relit(self, random):
        return replace(self, conditions=self.conditions.relit(random))

    def bumped(self, random, most_deg=MOST_BUMP_DEG, most_mm=MOST_BUMP_MM):
        """Return the room with the camera turned and shifted at random, by up to so much."""

        def within(most):
            direction = random.normal(size=3)
            return direction / np.linalg.norm(direction) * random.uniform(0, most)

        return self.turned(within(most_deg), within(most_mm))

    def turned(self, angles_deg, shift_mm=(0, 0, 0)):
        """Return the room with the camera's bearing, angle down, roll and place changed."""
        was = self.viewpoint
        angles_deg = np.add((was.bearing_deg, was.down_deg, was.roll_deg), angles_deg).tolist()
        position_mm = tuple(np.add(was.position_mm, shift_mm).tolist())
        return replace(
            self, viewpoint=Viewpoint(position_mm, *angles_deg, was.focal_px, was.size_px)
        )

    def with_conditions(self, **changes):
        return replace(self, conditions=replace(self.conditions, **changes))

    def painter(self, rig, seed):
        """Return what paints a world in this room. Another renderer overrides this."""
        return LensPainter(rig, self, seed)

    def through_the_lens(self, pixels):
        """Return where a pinhole's pixels appear."""
        seen = np.array(pixels, float)
        for _ in range(10):
            seen += pixels - self.undistorted(seen)
        return seen

    def undistorted(self, pixels):
        """Return the pinhole's pixels that appear at these."""
        middle = (np.array(self.viewpoint.size_px) - 1) / 2
        squares = np.sum((pixels - middle) ** 2, axis=-1, keepdims=True) / (middle @ middle)
        return middle + (pixels - middle) * (1 + self.barrel * squares)


class LensPainter:
    """The product's painter, behind a lens and a JPEG encoder."""

    def __init__(self, rig, room, seed):
        self._painter = Painter(rig, room.viewpoint, room.conditions, seed)
        self._room = room
        width, height = room.viewpoint.size_px
        if room.barrel:
            self._lens = np.float32(room.undistorted(np.mgrid[:width, :height].T))

    def paint(self, world):
        picture = self._painter.paint(world)
        if self._room.barrel:
            picture = cv2.remap(
                picture, self._lens, None, cv2.INTER_LINEAR, None, cv2.BORDER_REFLECT
            )
        if self._room.jpeg_quality:
            quality = cv2.IMWRITE_JPEG_QUALITY, self._room.jpeg_quality
            picture = cv2.imdecode(cv2.imencode(".jpg", picture, quality)[1], cv2.IMREAD_COLOR)
        return picture


@dataclass(frozen=True)
class RoomSource(SimulatedSource):
    """The simulated camera, in a room of one's choice, with a teaching that is already made."""

    room: Room
    taught: TaughtCamera

    def open(self, clock, simulation):
        true_rig, simulator, seed = simulation
        camera = SimulatedCamera(true_rig, simulator.world, clock, seed)
        camera.painter = self.room.painter(true_rig, seed)
        reader = self.taught.reader(self.arm.rig)
        return CameraObserver(camera, reader, clock, self.arm.folder / "pictures", camera.expose)


class Checked(NamedTuple):
    """How a check ended, how long it took from rest to rest, and any fault."""

    report: object
    seconds: float
    fault: object


class DriftingArm:
    """An arm with a taught camera. What its checks store is kept from one session to the next."""

    def __init__(self, rig, believed=None, true_rig=None, room=None, seed=0):
        """`believed` is the calibrated rig, and `true_rig` the arm as it then was."""
        self.rig = rig
        self.believed = believed or rig
        self.true_rig = true_rig or with_scatter(rig)
        self.room = room or Room.advised(rig)
        self.random = np.random.default_rng(seed)
        self.taught = self._teach()
        self.record = None
        self.correction = Drift()

    def _teach(self):
        """Teach the camera with clicks that are a pixel off."""
        painter = self.room.painter(self.true_rig, 0)
        marks = {}
        for peg, points_mm in marked_mm(self.true_rig).items():
            clicks = self.room.through_the_lens(self.room.viewpoint.project(points_mm))
            clicks += self.random.normal(0, 1, (2, 2))
            marks[peg] = PegMarks(*map(tuple, guide_vision(self.rig).base_and_tip(clicks.tolist())))
        shown = []
        for arrangement, test in teaching_arrangements(self.rig).items():
            world = believed_world(self.true_rig, arrangement, rest_pose(self.true_rig), None)
            shown.append(LabelledPicture(arrangement, painter.paint(world), test))
        return TaughtCamera.of(teach(self.rig, marks, shown), None, {})

    @contextmanager
    def session(self, drift=None, *, room=None, true_rig=None, disks=None, kind=Twin, **options):
        """Yield the energised machine, whose arm has really drifted so. `kind` makes its world."""
        seed = int(self.random.integers(1, 2**31))
        true_rig = (drift or Drift()).apply(true_rig or self.true_rig)
        # Otherwise every session would have the same errors at the same stops.
        true_rig = with_scatter(true_rig, true_rig.servos["base"].scatter_deg, seed)
        arm = replace(choose_arm(self.rig, "sim"), true_rig=true_rig)
        disks = disks or tower(self.rig)
        with assemble(
            arm,
            clock=ManualClock(),
            journal="never",
            believed=self.believed,
            simulator=kind(true_rig, disks),
            camera=RoomSource(arm, "sim", room or self.room, self.taught),
            world_seed=seed,
            **options,
        ) as machine:
            store = machine.drift.store
            store.record = self.record
            store.correction = self.correction
            machine.controller.correct_rig(store.corrected_rig)
            machine.controller.call(ask.Correct(disks, "the test"))
            machine.controller.call(ask.Energise())
            try:
                yield machine
            finally:
                self.record = store.record
                self.correction = store.correction

    def make_record(self, trust_aim=False, **options):
        """Record the arm, and return it."""
        with self.session(**options) as machine:
            machine.controller.call(machine.drift.record_job(trust_aim=trust_aim))
        return self

    def check(self, drift=None, **options):
        """Make one check in a session of its own, and return how it went."""
        with self.session(drift, **options) as machine:
            return checked(machine)


def checked(machine):
    """Have an energised machine check itself, and return how that went."""
    clock = machine.controller.clock
    began_s = clock.now()
    with suppress(FaultError):
        machine.controller.call(machine.drift.check_job())
    return Checked(machine.drift.latest, clock.now() - began_s, machine.controller.scene.fault)


def in_a_room(rig, believed, true_rig, seed, kind=Room):
    """Return the arm in a seeded room. If `camera teach` refuses that room, another is drawn."""
    random = np.random.default_rng(seed)
    while True:
        with suppress(InputError):
            return DriftingArm(rig, believed, true_rig, kind.drawn(rig, random), seed)
