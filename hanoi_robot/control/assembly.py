"""The one place where a rig, a driver, a journal and a controller are put together."""

import logging
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import ClassVar, Literal, NamedTuple

from hanoi_robot.backends import RealBackend
from hanoi_robot.backends.choice import ArmChoice, real_arm_folder
from hanoi_robot.backends.lock import LOCK_NAME, locked
from hanoi_robot.backends.usual_speed import usual_speed
from hanoi_robot.control.belief import Belief
from hanoi_robot.control.belief_store import BeliefStore
from hanoi_robot.control.cameras import NONE, CameraSource, Simulation, choose_source
from hanoi_robot.control.controller import Controller
from hanoi_robot.control.disk_colours import drawn_colours, stored_colours
from hanoi_robot.control.drift_watch import DriftWatch
from hanoi_robot.control.homing import homing_for
from hanoi_robot.control.journal import Journal, initial_belief, recall
from hanoi_robot.control.log_file import logging_to
from hanoi_robot.control.observers import CameraObserver, Observer
from hanoi_robot.control.observers.servo_readings import FeedbackMonitor
from hanoi_robot.control.observers.truth import TruthObserver
from hanoi_robot.control.path_record import PathRecord
from hanoi_robot.control.scene import BelievedWorld, TrueWorld
from hanoi_robot.control.takeover import BoardTakeover
from hanoi_robot.drift.store import DriftStore
from hanoi_robot.drivers.clock import Clock, ManualClock, WallClock
from hanoi_robot.drivers.driver import Driver
from hanoi_robot.drivers.player import Player
from hanoi_robot.drivers.serial.driver import SerialDriver
from hanoi_robot.errors import SAME_ARM, Fault, FaultyPart, InputError, MachineError, attributed_to
from hanoi_robot.motion import Choreographer
from hanoi_robot.motion.choreographer import require_speed
from hanoi_robot.planner import Arrangement
from hanoi_robot.planner.colours import Colour
from hanoi_robot.rig import Rig
from hanoi_robot.rig.calibration.calibration_file import load_calibration, load_or_refit
from hanoi_robot.rig.calibration.reach import within_reach
from hanoi_robot.rig.drift import Drift
from hanoi_robot.simulator.arm_errors import with_uncalibrated_errors
from hanoi_robot.simulator.mishaps import Mishaps
from hanoi_robot.simulator.world import Simulator

JournalNeed = Literal["always", "if free", "never"]

UNCALIBRATED = (
    "This arm is not calibrated, so it will probably miss a disk or strike a peg. "
    f"Run `hanoi-robot calibrate` {SAME_ARM}."
)
REFITTED = (
    "The rig file has been corrected since this arm was calibrated, so the calibration is refitted "
    f"from its stored marks. For a closer fit, run `hanoi-robot calibrate` {SAME_ARM}."
)
WITHOUT_FRICTION = (
    "This arm was calibrated before friction was measured, so it moves as it did then. To allow "
    f"for servos that stick, run `hanoi-robot calibrate` {SAME_ARM}."
)
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Machine:
    """An arm that is ready to be energised. This class is simulated; `RealMachine` is not."""

    durable_journal: ClassVar[bool] = False
    """Whether there must be a journal, and each commit must survive a power cut."""

    controller: Controller
    arm: ArmChoice
    rig: Rig
    """With the calibration and any stored correction for drift. Frames are played by its zeros."""
    simulator: Simulator | None
    true_rig: Rig | None
    """What a simulator was built from."""
    camera: CameraObserver | None
    """For showing its pictures. Whatever else needs the disks asks the controller's observer."""
    drift: DriftWatch | None
    """What checks the arm for drift, if it has a camera."""
    calibrated: bool
    is_corrected: bool
    """Whether `rig` has a stored correction for drift."""
    notice: str | None
    """What the owner should be told about the calibration, the speed or drift, if anything."""
    remembered: bool
    """Whether the belief came from the journal. If not, it is the full tower on the first peg."""

    @staticmethod
    def inherit(belief: Belief) -> Belief:
        """Return an earlier process's belief with the servos off: its simulator ended with it."""
        return replace(belief, powered=False)

    @staticmethod
    def set_table(belief: Belief, rig: Rig, *, for_show: bool) -> Belief:
        """Return the belief to start from. A show gets back the number of disks that it had.

        Any other command may restack a simulator with more disks or fewer, for its own use.
        """
        count = min(belief.show_disks or belief.arrangement.disks, rig.disks.count)
        if not for_show:
            return replace(belief, show_disks=count)
        if count != belief.arrangement.disks:
            tower = Arrangement.tower(count, rig.pegs.names[0], rig.pegs.names)
            belief = replace(belief, arrangement=tower, in_doubt=None, goal=None)
        return replace(belief, show_disks=None)

    @property
    def folder(self) -> Path:
        """The folder that holds the arm's journal, log and calibration."""
        return self.arm.folder

    @property
    def drawn_rig(self) -> Rig:
        """The rig whose links and pegs a live picture must have, to agree with its scenes."""
        return self.true_rig or self.rig

    @cached_property
    def disk_colours(self) -> tuple[Colour, ...]:
        """The colours in which to draw the disks, from the smallest: as taught, or as advised."""
        return drawn_colours(self.camera.reader.paints) if self.camera else stored_colours(self.arm)

    @property
    def uncalibrated_warning(self) -> str | None:
        """A warning that a physical arm has no calibration, or None, as on every simulator."""
        return None

    @property
    def may_fall(self) -> bool:
        """Whether a physical arm would fall if its pulses ended. A simulator has none to fall."""
        return False

    @property
    def may_be_live(self) -> bool:
        """Whether a physical arm's servos may be on. A simulator has none."""
        return False

    def needs_decision(self, fault: Fault) -> bool:
        """Return whether to ask a person what to do after a fault: only if the arm can go on."""
        return fault.code.can_go_on


class RealMachine(Machine):
    """A physical arm, which outlives the process, and can fall or hurt somebody."""

    durable_journal = True

    @staticmethod
    def inherit(belief: Belief) -> Belief:
        """Return an earlier process's belief unchanged, since its servos may still be on."""
        return belief

    @staticmethod
    def set_table(belief: Belief, rig: Rig, *, for_show: bool) -> Belief:
        """Return the belief unchanged, since real disks stay where they were left."""
        return belief

    @property
    def uncalibrated_warning(self) -> str | None:
        """A warning that the arm has no calibration, or None if it has one."""
        return None if self.calibrated else UNCALIBRATED

    @property
    def may_fall(self) -> bool:
        """Whether the arm is away from its rest pose, so that it falls when its pulses end."""
        return not self.controller.scene.belief.parked

    @property
    def may_be_live(self) -> bool:
        """Whether the servos may be on."""
        return self.controller.scene.belief.powered

    def needs_decision(self, fault: Fault) -> bool:
        """Return True: after any fault, only a person can say when the arm may be let go."""
        return True


def machine_class(arm: ArmChoice) -> type[Machine]:
    """Return the class of machine that `assemble` makes for this arm."""
    return RealMachine if isinstance(arm.backend, RealBackend) else Machine


@contextmanager
def assemble(
    arm: ArmChoice,
    *,
    clock: Clock | None = None,
    speed: float | None = None,
    journal: JournalNeed = "always",
    believed: Rig | None = None,
    simulator: Simulator | None = None,
    driver: Driver | None = None,
    camera: str | CameraSource | None = NONE,
    mishaps: float = 0.0,
    world_seed: int | None = None,
    for_show: bool = False,
) -> Iterator[Machine]:
    """Lock an arm and yield its machine, without opening its device.

    Leaving the block neither parks nor releases the arm, and raises if the last write to the
    journal failed.

    `journal` is a choice only for a simulator, and covers the lock and the log too. `believed`
    takes the place of the calibrated rig and its stored drift. A `simulator`, a `driver` or a
    `CameraSource` is used instead of a new one. Otherwise `camera` and `mishaps` are as on the
    command line. `world_seed` draws a simulator's light and mishaps, in place of the arm's seed.
    `for_show` gives a simulator the exhibit's disks, whatever puzzle a run has left on it.
    """
    kind = machine_class(arm)
    clock = clock or WallClock()
    measured = None if believed else calibrated_rig(arm)
    rig = believed or (measured.rig if measured else arm.rig)
    source = camera if isinstance(camera, CameraSource) else choose_source(arm, camera)
    require_mishaps_possible(arm, mishaps)
    usual = usual_speed(arm)
    speed_notice = usual.notice if speed is None else None
    speed = usual.share if speed is None else speed
    require_speed(speed)
    with ExitStack() as stack:
        if driver is None:
            stack.enter_context(arm.backend.device_locked(rig, arm.port))
        book = _open_journal(stack, arm, journal, durable=kind.durable_journal)
        with attributed_to(FaultyPart.DRIFT):
            drift = DriftStore(rig, None if believed else arm.folder, writable=book is not None)
        rig = drift.corrected_rig
        motion = Choreographer(rig, speed, stack_unconfirmed=source.stack_unconfirmed)
        entry = book.latest if book else None
        belief = kind.inherit(entry.belief) if entry else initial_belief(rig)
        store = BeliefStore(kind.set_table(belief, rig, for_show=for_show), book, clock)
        if isinstance(arm.backend, RealBackend):
            true_rig = None
            driver = driver or arm.backend.make_driver(rig, arm.port, clock)
            camera_observer = source.open(clock, simulation=None)
            observer = _choose_observer(rig, store, camera_observer, Observer())
            world = BelievedWorld()
        else:
            true_rig = _true_rig(arm, measured)
            if arm.true_drift:
                true_rig = arm.true_drift.apply(true_rig)
            seed = world_seed or arm.seed or 0
            simulator = simulator or arm.backend.make_simulator(true_rig, store.belief.arrangement)
            if mishaps:
                simulator = Mishaps(true_rig, simulator, clock, mishaps, seed)
            camera_observer = source.open(clock, Simulation(true_rig, simulator, seed))
            observer = _choose_observer(rig, store, camera_observer, TruthObserver(simulator))
            observer.take_over_from(simulator)
            driver = driver or Player(rig, simulator, clock)
            world = TrueWorld(simulator)
        stack.callback(observer.close)
        homing = homing_for(rig)
        if isinstance(driver, SerialDriver):
            # Calibration plans on a rig of its own, on which the next process could not go on.
            record = PathRecord(None if believed else arm.folder, clock)
            homing = BoardTakeover(driver, store, stack.enter_context(closing(record)))
        controller = Controller(motion, driver, store, clock, observer, world, homing)
        stack.callback(controller.close)
        controller.on_scene.append(lambda _: observer.expose())
        log.info(
            "took %s on %s, believing %s", rig.name, arm.backend.name, store.belief.arrangement
        )
        notices = [
            measured.notice if measured else None,
            speed_notice,
            drift.stale if camera_observer else None,
        ]
        yield kind(
            controller,
            arm,
            rig,
            simulator,
            true_rig,
            camera=camera_observer,
            drift=DriftWatch(controller, camera_observer, drift) if camera_observer else None,
            calibrated=measured is not None,
            is_corrected=drift.correction != Drift(),
            notice=" ".join(filter(None, notices)) or None,
            remembered=entry is not None,
        )
    if store.failure:
        raise store.failure


def correct_journal(
    folder: Path, rig: Rig, source: str, decide: Callable[[Belief], Arrangement | None]
) -> Belief:
    """Correct an idle arm's journal without assembling it, and return what it believed before.

    `decide` is given that belief under the arm's lock. It returns where `source` says that the
    disks are, or None if nobody knows, or raises to leave the journal untouched.
    """
    with locked(folder / LOCK_NAME, f"the arm {rig.name}"):
        entry = recall(folder, rig)
        belief = entry.belief if entry else initial_belief(rig)
        arrangement = decide(belief)
        with closing(Journal(folder, rig)) as journal, logging_to(folder):
            store = BeliefStore(belief, journal, ManualClock())
            if arrangement:
                store.note(show_disks=None)  # What a person states holds for the show too.
            store.correct(arrangement, source).result()
    return belief


def require_mishaps_possible(arm: ArmChoice, rate: float) -> None:
    """Raise InputError unless `--mishaps` may have this value for this arm."""
    if not 0 <= rate <= 1:
        raise InputError(f"--mishaps {rate:g} is out of range. Give each move's chance, 0 to 1.")
    if rate:
        arm.backend.require_simulator("--mishaps")


def _choose_observer(
    rig: Rig, store: BeliefStore, camera: CameraObserver | None, fallback: Observer
) -> Observer:
    """Return the best observer that an arm has: its camera, its servos' readings, or `fallback`.

    With a camera, the readings still serve for homing and cooling.
    """
    if camera:
        return camera
    return FeedbackMonitor(rig, store, fallback) if rig.reports else fallback


class CalibratedRig(NamedTuple):
    """A rig with its stored calibration applied."""

    rig: Rig
    made_on: Rig
    """The rig as its file described it when it was calibrated."""
    notice: str | None
    """What the owner should be told about the calibration, if anything."""


@attributed_to(FaultyPart.CALIBRATION)
def calibrated_rig(arm: ArmChoice) -> CalibratedRig | None:
    """Return the rig with its calibration applied, or None if it has none.

    A simulator with no hidden errors stands for the real arm, and so shares its calibration.
    """
    folder = arm.folder if arm.has_hidden_errors else real_arm_folder(arm.rig)
    stored = load_calibration(folder)
    if stored is None:
        return None
    notice = None if stored.as_taught(arm.rig) == arm.rig else WITHOUT_FRICTION
    if earlier := stored.made_on(arm.rig):
        stored = load_or_refit(folder, stored, earlier, arm.rig)
        notice = REFITTED
    rig = within_reach(stored.apply(arm.rig, arm.backend.pulse_source(arm.rig)))
    return CalibratedRig(rig, stored.as_taught(earlier or arm.rig), notice)


def _true_rig(arm: ArmChoice, measured: CalibratedRig | None) -> Rig:
    """Return the rig to build a simulator from, with any errors that the controller is not told."""
    if arm.has_hidden_errors:
        # A seeded arm stays the one that was calibrated, as a real one does.
        rig = arm.true_rig or (measured.made_on if measured else arm.rig)
        return rig if arm.seed is None else with_uncalibrated_errors(rig, arm.seed)
    with suppress(InputError):  # A stale calibration matters only to a controller that uses it.
        measured = measured or calibrated_rig(arm)
    return measured.rig if measured else arm.rig


@attributed_to(FaultyPart.JOURNAL)
def _open_journal(
    stack: ExitStack, arm: ArmChoice, need: JournalNeed, *, durable: bool
) -> Journal | None:
    """Lock the arm's folder, and open its journal and log until `stack` closes.

    Return None if `need` lets the arm go without. A `durable` journal is always needed.
    """
    if durable:
        need = "always"
    if need == "never":
        return None
    try:
        stack.enter_context(locked(arm.folder / LOCK_NAME, f"the arm {arm.rig.name}"))
        journal = stack.enter_context(closing(Journal(arm.folder, arm.rig, durable=durable)))
        stack.enter_context(logging_to(arm.folder))
    except MachineError:
        if need == "always":
            raise
        return None
    return journal
