"""A twin that can be watched and made to fail, slow workers, and a "real" arm that is neither."""

from collections import deque
from concurrent.futures import Future
from contextlib import ExitStack, contextmanager, nullcontext
from unittest.mock import patch

from hanoi_robot.backends import REAL_BACKENDS
from hanoi_robot.backends.choice import choose_arm
from hanoi_robot.control.assembly import assemble
from hanoi_robot.control.requests import Correct, Energise
from hanoi_robot.control.scene import ArmState
from hanoi_robot.drivers.clock import ManualClock
from hanoi_robot.drivers.driver import FRAME_S
from hanoi_robot.drivers.player import Player
from hanoi_robot.errors import Fault, FaultCode, FaultError
from hanoi_robot.motion import Choreographer
from hanoi_robot.planner import Arrangement
from hanoi_robot.simulator.twin import Twin
from testbed.rigs import shipped

SWITCH_OPEN = Fault(FaultCode.STOP_SWITCH, "The stop switch is open.")
_motions = {}


def shared_motion(rig, speed=1.0, stack_unconfirmed=False):
    """One cache of planned moves for all the tests of a process."""
    if (key := (rig.model_dump_json(), speed, stack_unconfirmed)) not in _motions:
        _motions[key] = Choreographer(rig, speed, stack_unconfirmed=stack_unconfirmed)
    return _motions[key]


def sharing_plans():
    return patch("hanoi_robot.control.assembly.Choreographer", shared_motion)


class WatchedTwin(Twin):
    """Keeps its pulses, has a stop switch, and can break."""

    def __init__(self, rig, arrangement):
        super().__init__(rig, arrangement)
        self.written = []
        self.starts = []
        self.ended_at = []
        self.switch_open = False
        self.broken = False
        self.powered = False
        self.before_write = lambda: None

    def start(self, pulses_us):
        if self.switch_open:
            raise FaultError(SWITCH_OPEN)
        super().start(pulses_us)
        self.starts.append(pulses_us)
        self.powered = True

    def write(self, pulses_us):
        self.before_write()
        if self.broken:
            raise OSError("the bus has gone")
        self.written.append(pulses_us)
        super().write(pulses_us)

    def sense(self):
        return super().sense() or (SWITCH_OPEN if self.switch_open else None)

    def end(self):
        # A release may come in the middle of a round of pulses, and so cut it short.
        self.ended_at.append(next(filter(all, reversed(self.written)), None))
        self.powered = False


class _Pending(Future):
    def result(self, timeout=None):
        if not self.done():
            self.worker.close()
        return super().result()


class SlowWorker:
    """A `Worker` on a manual clock whose every task takes `delay_s()`. Call `work` each tick."""

    def __init__(self, clock, delay_s):
        self._clock = clock
        self._delay_s = delay_s
        self._tasks = deque()

    def submit(self, task):
        outcome = _Pending()
        outcome.worker = self
        free_s = self._tasks[-1][0] if self._tasks else self._clock.now()
        self._tasks.append((free_s + self._delay_s(), task, outcome))
        return outcome

    def work(self, *, hurry=False):
        while self._tasks and (hurry or self._tasks[0][0] <= self._clock.now()):
            _, task, outcome = self._tasks.popleft()
            try:
                outcome.set_result(task())
            except Exception as error:
                outcome.set_exception(error)

    def close(self):
        self.work(hurry=True)


class SlowClock(ManualClock):
    """Lets slow workers work as time passes."""

    def __init__(self):
        super().__init__()
        self._workers = []

    def slowing(self, module, delay_s):
        """Patch the worker of `belief_store` (the card) or of `controller` (the planner)."""

        def make(name, clock):
            self._workers.append(SlowWorker(self, delay_s))
            return self._workers[-1]

        return patch(f"hanoi_robot.control.{module}.Worker", make)

    def sleep(self, seconds):
        super().sleep(seconds)
        for worker in self._workers:
            worker.work()


@contextmanager
def energised(start="A:2,1", *, rig=None, twin=None, clock=None, **options):
    """Yield the controller of a simulated arm that holds its rest pose, and its twin."""
    rig = rig or shipped("braccio")
    start = Arrangement.parse(start, pegs=rig.pegs.names)
    twin = twin or WatchedTwin(rig, start)
    options = {"journal": "never"} | options
    with (
        sharing_plans(),
        assemble(
            choose_arm(rig), clock=clock or ManualClock(), simulator=twin, **options
        ) as machine,
    ):
        controller = machine.controller
        controller.call(Correct(start, "a test"))
        controller.call(Energise())
        until(controller, lambda scene: scene.state is ArmState.IDLE)
        yield controller, twin


def until(controller, reached, limit_s=120):
    deadline_s = controller.clock.now() + limit_s
    scene = controller.run_until(
        lambda: reached(controller.scene) or controller.clock.now() > deadline_s
    )
    assert reached(scene), f"stuck at {scene}"
    return scene


def ticks(controller, count):
    for _ in range(count):
        controller.clock.sleep(FRAME_S)
        controller.tick()
    return controller.scene


def as_the_wall_clock(clock):
    """Make commands and `open_robot` run on this clock where they would run in real time."""
    return patch("hanoi_robot.backends.base.WallClock", lambda: clock)


@contextmanager
def standing_in_for_hardware(twin, clock=None):
    """Make every real backend play on this twin, at full tilt. The controller cannot see it."""
    clock = clock or ManualClock()
    with ExitStack() as stack:
        stack.enter_context(sharing_plans())
        stack.enter_context(as_the_wall_clock(clock))
        stack.enter_context(patch("hanoi_robot.backends.base.node_locked", nullcontext))
        for backend in REAL_BACKENDS:
            stack.enter_context(
                patch.object(backend, "make_driver", lambda rig, *_: Player(rig, twin, clock))
            )
        yield
