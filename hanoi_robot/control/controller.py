"""The state machine through which all motion passes. docs/development.md lists its states."""

import logging
from collections.abc import Callable
from dataclasses import replace

from hanoi_robot.control import requests as ask
from hanoi_robot.control.belief import Belief
from hanoi_robot.control.belief_store import BeliefStore
from hanoi_robot.control.events import (
    Finished,
    Landed,
    Missed,
    MovePhase,
    NeedsHelp,
    NoWayHome,
    Replanned,
)
from hanoi_robot.control.feel import Feel
from hanoi_robot.control.homing_plan import WayHome, no_way_home, plan_way_home
from hanoi_robot.control.journal import JournalError
from hanoi_robot.control.observers import CameraObserver, Observer, TruthObserver
from hanoi_robot.control.request_queue import Outcome, RequestQueue, Ticket
from hanoi_robot.control.request_rules import is_rest, objection
from hanoi_robot.control.requests import Answer, NoPathError, RefusedError, Request, WithdrawnError
from hanoi_robot.control.retries import RetryTally
from hanoi_robot.control.scene import SQUEEZE_LIMIT_S, ArmState, Scene, believed_world
from hanoi_robot.control.sequencer import Sequencer, Steps
from hanoi_robot.control.timeline import Timeline
from hanoi_robot.control.worker import Worker
from hanoi_robot.drivers.clock import Clock
from hanoi_robot.drivers.driver import FRAME_S, Driver, DriverStatus, Feedback, Frame, Sample
from hanoi_robot.errors import (
    Fault,
    FaultCode,
    FaultError,
    HanoiError,
    InputError,
    MachineError,
    NotReachedError,
)
from hanoi_robot.motion import Choreographer
from hanoi_robot.motion.homing import lies_at_rest
from hanoi_robot.planner import Move
from hanoi_robot.rig.calibration import sweep
from hanoi_robot.simulator.world import Simulator

_STILL_ON = (
    "The servos may still be on. {} Until that is mended, only the switch in their supply is sure."
)
log = logging.getLogger(__name__)


class Controller:
    """One thread calls `tick`, every 20 ms. Any thread may `post` and read `scene`.

    The listeners in the `on_` lists run on the ticking thread, so they must be quick.
    """

    def __init__(
        self,
        motion: Choreographer,
        driver: Driver,
        store: BeliefStore,
        clock: Clock,
        simulator: Simulator | None = None,
        camera: CameraObserver | None = None,
    ) -> None:
        """A `simulator` is for the scenes. It judges the moves too, unless a `camera` does."""
        self.motion, self.clock, self.camera = motion, clock, camera
        self.on_surprise: list[Callable[[Missed | Replanned], object]] = []
        self.on_move: list[Callable[[Move], None]] = []
        self.on_frame: list[Callable[[Frame], None]] = []
        self.on_sample: list[Callable[[Sample], None]] = []
        self.on_scene: list[Callable[[Scene], None]] = []
        self._driver, self._store, self._simulator = driver, store, simulator
        judge = TruthObserver(simulator) if simulator else Observer()
        self.feel = Feel(motion.rig, store, judge) if motion.rig.reports else None
        self._observer, self._feeling = camera or self.feel or judge, False
        self.retries = RetryTally()
        self._looking: Steps[None] | None = None
        self._planner = Worker("planner", clock)
        self._requests = RequestQueue()
        self._sequencer: Sequencer | None = None
        self._starting: Ticket | None = None
        self._status, self._frame = DriverStatus(), motion.frame(motion.rest)
        self._fault: Fault | None = None
        self._paused = self._no_way_home = False
        self._guard_open = False
        self._born_s = self._moved_s = clock.now()
        self.scene = self._scene()

    def post(self, request: Request) -> Answer:
        """Hand in a request. It is safe in a signal handler too."""
        return self._requests.post(request)

    def tick(self) -> Scene:
        """Hear the driver, take the requests, and fill the driver's queue."""
        self._hear()
        for request, answer in self._requests.arrivals():
            self._take(request, answer)
        self._feed()
        self._use_the_camera()
        self.scene = scene = self._scene()
        self._requests.send_answers(scene)
        for watch in self.on_scene:
            watch(scene)
        return scene

    def run_until(self, done: Callable[[], object]) -> Scene:
        """Tick in step with the clock."""
        while self.tick() and not done():
            self.clock.sleep(FRAME_S)
        return self.scene

    def call(self, request: Request) -> Scene:
        """Post a request and tick until it is answered. Raise its error, or a fault in its way."""
        answer = self.post(request)
        scene = self.run_until(
            lambda: answer.done() or (self._fault and self._requests.owes(answer))
        )
        if not answer.done() and scene.fault:
            raise FaultError(scene.fault)
        return answer.result()

    def guard_was_opened(self) -> bool:
        """Say whether the stop switch has just opened with the servos off. Ask after each tick."""
        was_open = self._guard_open
        self._guard_open = not self._store.belief.powered and self._driver.stop_switch_open()
        return self._guard_open and not was_open

    def close(self) -> None:
        """Let go of the device without releasing the arm, and finish writing the journal."""
        if self._sequencer:
            self._hear()
            if self._sequencer.busy and not self._fault:
                self._driver.pause()
            self._end_session(WithdrawnError("The controller was closed."), trust_count=False)
        self._driver.close()
        self._stop_looking()
        self._planner.close()
        self._store.close()
        self.scene = self._scene()
        self._requests.send_answers(self.scene)

    def _latch(self, fault: Fault) -> None:
        """Keep the first fault, unless the new one is graver."""
        if self._fault and (fault.code.can_go_on or not self._fault.code.can_go_on):
            return
        self._fault, self._paused = fault, self._sequencer is not None
        log.error("fault %s: %s", fault.code, fault.message)
        if self._sequencer:
            self._driver.pause()
        if not fault.code.position_known:
            self._store.record(f"fault {fault.code}", known=False)
        if not fault.code.can_go_on:
            self._requests.withdraw(FaultError(fault))

    # What the sequencer reports.

    def _take_events(self) -> None:
        while self._sequencer and self._sequencer.events:
            match self._sequencer.events.popleft():
                case Finished(ticket, error):
                    self._finish(ticket, error)
                case Landed(move):
                    self.retries.note(move.source, missed=False)
                    for listener in self.on_move:
                        listener(move)
                case Missed() | Replanned() as surprise:
                    log.warning("%s", surprise)
                    if isinstance(surprise, Missed):
                        self.retries.note(surprise.move.source, missed=True)
                    for told in self.on_surprise:
                        told(surprise)
                case NeedsHelp(fault):
                    self._latch(fault)
                    self._power_off()
                case NoWayHome(refusal):
                    self._cannot_park(refusal)
                case Fault() as fault:
                    self._latch(fault)

    def _finish(self, ticket: Ticket, error: Exception | None) -> None:
        parking = isinstance(ticket.job, ask.Park) and not ticket.withdrawn
        if parking and error:
            self._cannot_park(error)
        elif parking and ticket.job == ask.Park(release=True):
            self._requests.open.remove(ticket)
            return self._requests.reply(ticket.answer, self._power_off())
        self._requests.finish(ticket, error)
        if isinstance(error, NoPathError | ask.RearrangedError):  # What was to follow is void.
            release = any(each.job == ask.Park(release=True) for each in self._requests.open)
            self._requests.withdraw(WithdrawnError("An earlier move could not be made."))
            self.post(ask.Park(release))
        return None

    def _cannot_park(self, why: Exception) -> None:
        self._no_way_home = True
        self._latch(Fault(FaultCode.STOPPED, f"The arm cannot park. {why}"))

    # One tick.

    def _hear(self) -> None:
        if (sequencer := self._sequencer) is None:
            return
        self._status = status = self._driver.status()
        if status.fault and status.fault != self._fault:
            self._latch(status.fault)
        sequencer.timeline.advance(status.executed)
        self._frame = sequencer.timeline.last_executed
        if self.feel and self._feeling and status.feedback and not self._fault:
            active = sequencer.active
            carrying = active and active.phase is MovePhase.CARRYING and not self.camera
            carried = active.move if active and carrying else None
            self.feel.take_in(status.feedback, self._frame.pose, carried)
        for sample in status.samples:
            for watch in self.on_sample:
                watch(sample)
        if self._starting and status.energised:
            self._requests.finish(self._starting)
            self._starting = None
        self._take_events()

    def _take(self, request: Request, answer: Answer) -> None:
        try:
            busy = bool(self._sequencer and self._sequencer.busy)
            if reason := objection(request, self._scene(), self.motion.rig, busy):
                raise RefusedError(reason)
            if isinstance(request, ask.Job | ask.Look | ask.Correct | ask.Cancel):
                self._stop_looking()
            if isinstance(request, ask.Job):
                self._accept(Ticket(request, answer))
            elif isinstance(request, ask.Look):
                self._looking = self._look_for_the_disks(request, answer)
                next(self._looking)
            else:
                self._requests.reply(answer, self._obey(request))
        except HanoiError as error:
            self._requests.reply(answer, error)

    def _feed(self) -> None:
        sequencer, room = self._sequencer, self._status.room
        if sequencer and self._status.energised and not self._paused:
            room = sequencer.timeline.send(self._driver, room)
            sequencer.step()
            self._take_events()
            if self._sequencer and not self._paused:
                sequencer.timeline.send(self._driver, room)

    def _use_the_camera(self) -> None:
        if self.camera:
            self.camera.follow(self._frame.pose)
        if self._looking:
            next(self._looking, None)

    def _scene(self) -> Scene:
        belief, now_s, on = self._store.belief, self.clock.now(), self._sequencer is not None
        active, moving = self._sequencer and self._sequencer.active, on and self._status.moving
        if moving or not active or active.phase is MovePhase.REACHING:
            self._moved_s = now_s
        held = active.move.disk if active and active.phase is MovePhase.CARRYING else None
        world = (
            self._simulator.world()
            if self._simulator
            else believed_world(
                self.motion.rig, belief.arrangement, self._frame.pose, held, self._frame.power
            )
        )
        return Scene(
            now_s - self._born_s,
            self._state(),
            world.pose,
            world.disks,
            world.stacks,
            world.held,
            belief,
            active.move if active else None,
            self._fault,
            self._frame,
            pull=world.pull,
            energised=on,
            moving=moving,
            speed=self.motion.speed,
            no_way_home=self._no_way_home,
            gripper_at_risk=now_s - self._moved_s > SQUEEZE_LIMIT_S,
            camera=self.camera.status(self.retries) if self.camera else None,
            finds_itself=self.feel is not None,
            feedback=self._status.feedback,
            cooling=self.feel.hot if self.feel and on else None,
        )

    def _state(self) -> ArmState:
        if self._fault:
            return ArmState.STOPPED
        if self._sequencer is None:
            return ArmState.OFF
        if self._paused:
            return ArmState.PAUSED
        if self._starting:
            return ArmState.STARTING
        return ArmState.MOVING if self._sequencer.busy else ArmState.IDLE

    # The requests.

    def _accept(self, ticket: Ticket) -> None:
        if isinstance(ticket.job, ask.Energise):
            self._energise(ticket.job)
            self._starting = ticket
        else:
            if self._sequencer is None:  # An arm that finds itself is to park.
                self._energise(ask.Energise())
            assert self._sequencer is not None
            self._sequencer.queue.append(ticket)
        self._requests.open.append(ticket)

    def _obey(self, request: Request) -> Outcome:
        if not isinstance(request, ask.Correct | ask.SetGoal):  # The journal tells of those.
            log.info("asked: %s", request)
        match request:
            case ask.Cancel():
                self._requests.withdraw(
                    WithdrawnError("The job was cancelled."), keep=self._starting
                )
            case ask.Pause() if self._sequencer:
                self._paused = True
                self._driver.pause()
            case ask.GoOn() if self._sequencer:
                self._paused = False
                self._driver.resume()
            case ask.Stop(reason, code):
                if self._sequencer:
                    self._driver.stop()
                elif code is FaultCode.CABLE_UNPLUGGED:  # A dead port would fail the next start.
                    self._driver.close()
                self._latch(Fault(code, reason))
            case ask.Clear() if self._fault:
                self._fault = None
                if self._sequencer:
                    self._driver.clear()
                    self._hear()
            case ask.PowerOff():
                return self._power_off()
            case ask.SetSpeed(fraction) if fraction != self.motion.speed:
                self.motion = Choreographer(
                    self.motion.rig, fraction, stack_unconfirmed=self.motion.stack_unconfirmed
                )
                if self._sequencer:
                    self._sequencer.motion = self.motion
            case ask.SetGoal(goal, rule):
                self._store.note(goal=goal, rule=rule)
            case ask.Correct(arrangement, source):
                if self._simulator and arrangement:
                    self._simulator.arrange(arrangement)
                return self._store.correct(arrangement, source)
            case ask.Locate():
                self._status = replace(self._status, feedback=self._locate())
            case ask.LaidAtRest(source):
                self._no_way_home = False
                return self._store.record(f"laid at rest by {source}", parked=True)
        return None

    def _look_for_the_disks(self, request: ask.Look, answer: Answer) -> Steps[None]:
        assert self.camera is not None
        outcome: Outcome = WithdrawnError("A later request put an end to the look.")
        disks = request.disks or self._store.belief.arrangement.disks
        until_s = self.clock.now() + request.patience_s
        try:
            yield
            seen = yield from self.camera.watch(disks, lambda: self.clock.now() > until_s)
            if seen.arrangement:
                outcome = self._store.correct(seen.arrangement, "the camera")
            else:
                outcome = ask.CannotSeeError(seen)
        finally:
            self._requests.reply(answer, outcome)

    def _stop_looking(self) -> None:
        if self._looking:
            self._looking.close()

    def _energise(self, request: ask.Energise) -> None:
        """Start the pulses. This blocks the tick, which is harmless while the arm is limp."""
        motion = self.motion
        try:
            first, way_home = WayHome(request.frame) if request.frame else self._plan_start()
        except MachineError as error:  # Nothing has been sent.
            self._latch(_as_fault(error))
            raise
        parked = is_rest(first, motion.rest.pose)
        before = self._store.belief
        try:
            self._store.record("energising", parked=parked, powered=True).result()
            self._driver.energise(first)
        except MachineError as error:
            self._undo_start(before, error)
            self._latch(_as_fault(error))
            raise
        log.info("energised, at %g of full speed", motion.speed)
        timeline = Timeline(first, self.on_frame)
        # Whoever gives the first frame plans on a rig of their own, which the feel does not know.
        feel = None if request.frame else self.feel
        self._feeling = feel is not None
        if feel:
            feel.begin()
        self._sequencer = Sequencer(
            motion, self._store, self._planner, timeline, self._observer, feel, way_home
        )
        self._status, self._frame = DriverStatus(), first
        for watch in self.on_frame:
            watch(first)

    def _undo_start(self, before: Belief, error: MachineError) -> None:
        """End any pulses that began, unless an earlier process left the arm held up by them."""
        if self.feel is not None and before.powered:
            return
        try:
            self._driver.power_off()
        except MachineError as failure:
            if isinstance(error, NotReachedError) and isinstance(failure, NotReachedError):
                self._store.record("did not start", parked=before.parked, powered=before.powered)
        else:
            self._store.record("did not start", powered=False)

    def _locate(self) -> Feedback | None:
        """Ask servos that report. Their word that they are on outranks the journal."""
        feedback = self._driver.locate()
        if feedback and feedback.holding and not self._store.belief.powered:
            parked = lies_at_rest(self.motion, feedback)
            self._store.record("found the servos on", parked=parked, powered=True)
        return feedback

    def _plan_start(self) -> WayHome:
        """Plan from where the arm is, or raise FaultError if it must stay as it is."""
        rig = self.motion.rig
        if (feedback := self._locate()) is None:
            return WayHome(self.motion.frame(self.motion.rest))
        belief = self._store.belief
        self._no_way_home = True  # Until one is found, so that recovery asks a person instead.
        sweep.refuse_for(sweep.work_problems(rig, feedback.setups_by_name(rig)))
        try:
            way_home = plan_way_home(self.motion, feedback, belief)
        except InputError as refusal:
            self._store.record("found no way home", parked=False)
            raise FaultError(no_way_home(rig, refusal, held_up=belief.powered)) from None
        self._no_way_home = False
        return way_home

    def _power_off(self) -> FaultError | None:
        """End the session and the pulses. Latch and return an error if that is not confirmed."""
        fault = self._fault
        if self._sequencer:
            held_still = fault is not None and fault.code.can_go_on and not self._status.moving
            ending = FaultError(fault) if fault else WithdrawnError("The arm was switched off.")
            self._end_session(ending, trust_count=held_still)
        try:
            self._driver.power_off()
        except MachineError as error:
            self._fault = None  # Whatever went before, this is what a person must be told.
            self._latch(failure := Fault(FaultCode.OUTPUT_FAILED, _STILL_ON.format(error)))
            return FaultError(failure)
        log.info("switched the servos off")
        self._store.record("switched the servos off", powered=False)
        return None

    def _end_session(self, ending: HanoiError, *, trust_count: bool) -> None:
        assert self._sequencer is not None
        if self._sequencer.active and not self._sequencer.touched_disk(trust_count=trust_count):
            self._store.note(in_doubt=None)
        self._store.record("let go of the arm")
        self._requests.withdraw(ending)
        self._sequencer = self._starting = None
        self._paused = False
        self._no_way_home &= self.feel is not None  # It would only try again from where it is.


def _as_fault(error: MachineError) -> Fault:
    code = FaultCode.JOURNAL_FAILED if isinstance(error, JournalError) else FaultCode.OUTPUT_FAILED
    return error.fault if isinstance(error, FaultError) else Fault(code, str(error))
