"""The one place where a rig, a driver, a journal and a controller are put together."""

import logging
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal, NamedTuple

from hanoi_robot.backends import Backend, RealBackend, SimulatedBackend
from hanoi_robot.backends.choice import ArmChoice, real_arm_folder
from hanoi_robot.backends.lock import LOCK_NAME, locked
from hanoi_robot.control.belief_store import BeliefStore
from hanoi_robot.control.cameras import NONE, SIM, choose_camera, real_observer, simulated_observer
from hanoi_robot.control.controller import Controller
from hanoi_robot.control.journal import Journal, first_belief
from hanoi_robot.control.log_file import logging_to
from hanoi_robot.drivers.clock import Clock, WallClock
from hanoi_robot.drivers.driver import Driver
from hanoi_robot.drivers.player import Player
from hanoi_robot.errors import SAME_ARM, InputError, MachineError, Part, blaming
from hanoi_robot.motion import Choreographer
from hanoi_robot.rig import Rig
from hanoi_robot.rig.calibration.calibration_file import load_calibration
from hanoi_robot.rig.calibration.reach import within_reach
from hanoi_robot.simulator.mishaps import Mishaps
from hanoi_robot.simulator.scatter import unboxed
from hanoi_robot.simulator.world import SURVIVABLE, Simulator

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
    """An arm that is ready to be energised."""

    controller: Controller
    arm: ArmChoice
    rig: Rig
    """As the controller believes it: with the calibration applied."""
    simulator: Simulator | None
    true_rig: Rig | None
    """What a simulator was built from."""
    calibrated: bool
    notice: str | None
    """What the owner should be told about the calibration, if anything."""
    remembered: bool
    """Whether the belief came from the journal. If not, it is the full tower on the first peg."""

    @property
    def backend(self) -> Backend:
        return self.arm.backend

    @property
    def real(self) -> bool:
        return self.arm.backend.real

    @property
    def folder(self) -> Path:
        return self.arm.folder

    @property
    def drawn_rig(self) -> Rig:
        """The rig whose links and pegs a live picture must have, to agree with its scenes."""
        return self.true_rig or self.rig


@contextmanager
def assemble(
    arm: ArmChoice,
    *,
    clock: Clock | None = None,
    speed: float | None = None,
    journal: Literal["always", "if free", "never"] = "always",
    believed: Rig | None = None,
    simulator: Simulator | None = None,
    driver: Driver | None = None,
    camera: str | None = NONE,
    mishaps: float = 0.0,
    world_seed: int | None = None,
) -> Iterator[Machine]:
    """Take an arm, without opening its device. Leaving neither parks nor releases it.

    `journal` is a choice only for a simulator, and covers the lock and the log too. `believed`
    takes the place of the calibrated rig. A `simulator` or `driver` is used instead of a new one.
    `camera` and `mishaps` are as on the command line. `world_seed` draws a simulator's light and
    mishaps, in place of the arm's seed.
    """
    backend, real, clock = arm.backend, arm.backend.real, clock or WallClock()
    measured = None if believed else _measured(arm)
    rig = believed or (measured.rig if measured else arm.rig)
    if speed is None:
        speed = rig.motion.hardware_speed if real else 1.0
    (camera, taught), seed = choose_camera(arm, camera), world_seed or arm.seed or 0
    require_mishaps_possible(arm, mishaps)
    motion = Choreographer(rig, speed, stack_unconfirmed=camera != NONE)
    with ExitStack() as stack:
        if isinstance(backend, RealBackend) and driver is None:
            stack.enter_context(backend.device_locked(rig, arm.port))
        book = _open_journal(stack, arm.rig, arm.folder, real, "always" if real else journal)
        belief = book.latest.belief if book and book.latest else first_belief(rig)
        truth = observer = lens = None
        if isinstance(backend, SimulatedBackend):
            truth = _true_rig(arm, measured)
            belief = replace(belief, powered=False)  # Its pulses ended with their process.
            simulator = simulator or backend.make_simulator(truth, belief.arrangement)
            if mishaps:
                simulator = Mishaps(truth, simulator, clock, mishaps, seed)
            if camera == SIM or rig.reports:
                simulator.overlook(SURVIVABLE)
            if camera == SIM:
                lens, observer = simulated_observer(arm, truth, simulator, clock, seed)
            driver = driver or Player(rig, simulator, clock)
        else:
            assert isinstance(backend, RealBackend)
            driver = driver or backend.make_driver(rig, arm.port, clock)
            observer = real_observer(arm, camera, taught, clock) if taught else None
        if observer:
            stack.callback(observer.close)
        store = BeliefStore(belief, book, clock)
        controller = Controller(motion, driver, store, clock, None if real else simulator, observer)
        if lens:
            controller.on_scene.append(lambda _: lens.expose())
        stack.callback(controller.close)
        log.info("took %s on %s, believing %s", rig.name, backend.name, belief.arrangement)
        remembered = bool(book and book.latest)
        notice = measured.notice if measured else None
        yield Machine(controller, arm, rig, simulator, truth, bool(measured), notice, remembered)
    if store.failure:
        raise store.failure


def require_mishaps_possible(arm: ArmChoice, rate: float) -> None:
    """Raise InputError unless `--mishaps` may have this value for this arm."""
    if not 0 <= rate <= 1:
        raise InputError(f"--mishaps {rate:g} will not do. Give a chance for each move, 0 to 1.")
    if rate and arm.backend.real:
        raise InputError(f"--mishaps is for simulators. Leave it out for {arm.backend.name}.")


class _Measured(NamedTuple):
    rig: Rig
    made_on: Rig
    """The rig as its file described it when it was calibrated."""
    notice: str | None


@blaming(Part.CALIBRATION)
def _measured(arm: ArmChoice) -> _Measured | None:
    """Return the rig with its calibration applied, if it has one.

    A simulator with no hidden errors stands for the real arm, and so shares its calibration.
    """
    stored = load_calibration(arm.folder if arm.has_hidden_errors else real_arm_folder(arm.rig))
    if stored is None:
        return None
    notice = None if stored.as_taught(arm.rig) == arm.rig else WITHOUT_FRICTION
    if earlier := stored.made_on(arm.rig):
        stored = stored.refitted(earlier, arm.rig)
        notice = REFITTED
    rig = within_reach(stored.apply(arm.rig, arm.backend.pulse_source(arm.rig)))
    return _Measured(rig, stored.as_taught(earlier or arm.rig), notice)


def _true_rig(arm: ArmChoice, measured: _Measured | None) -> Rig:
    """Return what to build the simulator from."""
    if arm.has_hidden_errors:
        # A seeded arm stays the one that was calibrated, as a real one does.
        rig = arm.true_rig or (measured.made_on if measured else arm.rig)
        return rig if arm.seed is None else unboxed(rig, arm.seed)
    with suppress(InputError):  # A stale calibration matters only to a controller that uses it.
        measured = measured or _measured(arm)
    return measured.rig if measured else arm.rig


@blaming(Part.JOURNAL)
def _open_journal(
    stack: ExitStack, rig: Rig, folder: Path, real: bool, need: str
) -> Journal | None:
    if need == "never":
        return None
    try:
        stack.enter_context(locked(folder / LOCK_NAME, f"the arm {rig.name}"))
        journal = Journal(folder, rig, durable=real)
        stack.enter_context(logging_to(folder))
    except MachineError:
        if need == "always":
            raise
        return None
    stack.callback(journal.close)
    return journal
