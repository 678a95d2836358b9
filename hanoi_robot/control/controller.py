"""The state machine through which all motion passes. docs/development.md lists its states."""

import logging
from collections.abc import Callable
from dataclasses import replace

from hanoi_robot.control import events
from hanoi_robot.control import requests as ask
from hanoi_robot.control.belief_store import BeliefStore
from hanoi_robot.control.cooling import Cooling
from hanoi_robot.control.corrected_driver import CorrectedDriver
from hanoi_robot.control.homing import HomingStrategy
from hanoi_robot.control.job_runner import JobRunner
from hanoi_robot.control.journal import FAULT_EVENT, JournalError
from hanoi_robot.control.move_executor import Interlude, MoveExecutor
from hanoi_robot.control.observers import Observer
from hanoi_robot.control.power import ServoPower
from hanoi_robot.control.request_queue import Outcome, RequestQueue, Ticket
from hanoi_robot.control.request_rules import refusal
from hanoi_robot.control.retries import RetryTally
from hanoi_robot.control.scene import SQUEEZE_LIMIT_S, ArmState, BelievedWorld, Scene
from hanoi_robot.control.sequencer import Sequencer
from hanoi_robot.control.worker import Steps, Worker, wait_until
from hanoi_robot.drivers.clock import Clock
from hanoi_robot.drivers.driver import FRAME_S, Driver, DriverStatus, Frame, Sample
from hanoi_robot.errors import Fault, FaultCode, FaultError, HanoiError, MachineError
from hanoi_robot.motion import Choreographer
from hanoi_robot.planner import Move
from hanoi_robot.rig import Rig

_STILL_ON = (
    "The servos may still be on. {} Until that is mended, only the switch in their supply is sure "
    "to turn them off."
)
_OFF_AFTER_ALL = Fault(
    FaultCode.OUTPUT_FAILED,
    "The servos are off now, but an earlier try to switch them off failed. Check the arm's cables.",
)
log = logging.getLogger(__name__)


class Controller:
    """One thread calls `tick`, every 20 ms. Any thread may `post` a request and read `scene`.

    The listeners in the `on_` lists run on the ticking thread, so they must be quick.
    """

    def __init__(
        self,
        motion: Choreographer,
        driver: Driver,
        store: BeliefStore,
        clock: Clock,
        observer: Observer,
        world: BelievedWorld,
        homing: HomingStrategy,
    ) -> None:
        """Start in the state `off`. `observer` checks the moves, and scenes show `world`."""
        self.motion = motion
        self.clock = clock
        self.observer = observer
        self.homing = homing
        self.retries = RetryTally()
        self.on_surprise = events.Listeners[events.Missed | events.Replanned]()
        self.on_rearranged = events.Listeners[events.Rearranged]()
        self.on_grip = events.Listeners[Move]()
        self.on_move = events.Listeners[Move]()
        self.on_frame = events.Listeners[Frame]()
        self.on_sample = events.Listeners[Sample]()
        self.on_scene = events.Listeners[Scene]()
        self._driver = CorrectedDriver(driver, motion.rig)
        self._store = store
        self._world = world
        self._power = ServoPower(self._driver, store, self.homing)
        self._cooling = Cooling(motion.rig)
        self.interludes: list[Interlude] = [self._cooling]
        """What may have to run before a grip. The first that is due goes first."""
        self._planner = Worker("planner", clock)
        self._requests = RequestQueue()
        self._look = wait_until(lambda: True)  # The look under way. This one is already over.
        self._jobs: JobRunner | None = None  # There is one for as long as the arm is energised.
        self._starting: Ticket | None = None
        self._status = DriverStatus()
        self._frame = motion.frame(motion.rest)
        self._fault: Fault | None = None
        self._still_on: Fault | None = None  # The latest fault that said so of the servos.
        self._missed: Move | None = None
        self._paused = False
        self._stop_switch_open = False
        self._born_s = clock.now()
        self._squeezing_since_s = self._born_s
        self.scene = self._scene()

    def post(self, request: ask.Request) -> ask.Answer:
        """Queue a request, and return its future answer. This is safe in a signal handler too."""
        return self._requests.post(request)

    def tick(self) -> Scene:
        """Poll the driver, take new requests, fill the driver's queue, and return the scene."""
        self._poll_driver()
        for request, answer in self._requests.arrivals():
            self._take(request, answer)
        self._feed_driver()
        self.observer.follow(self._frame.pose)
        next(self._look, None)
        self._publish_scene()
        self.on_scene.notify(self.scene)
        return self.scene

    def run_until(self, done: Callable[[], object]) -> Scene:
        """Tick once a frame, at least once, until `done` returns true. Return the last scene."""
        while self.tick() and not done():
            self.clock.sleep(FRAME_S)
        return self.scene

    def call(self, request: ask.Request) -> Scene:
        """Post a request and tick until it is answered. Raise its error, or a fault in its way."""
        answer = self.post(request)
        scene = self.run_until(
            lambda: answer.done() or (self._fault and self._requests.owes(answer))
        )
        if not answer.done() and scene.fault:
            raise FaultError(scene.fault)
        return answer.result()

    def stop_switch_was_opened(self) -> bool:
        """Return whether the stop switch has just opened with the servos off. Ask every tick."""
        was_open = self._stop_switch_open
        self._stop_switch_open = not self._store.belief.powered and self._driver.stop_switch_open()
        return self._stop_switch_open and not was_open

    def correct_rig(self, rig: Rig) -> None:
        """Plan on a rig with other zeros and sags. Call it within a tick, with no frame waiting.

        Listeners go on getting frames by the zeros of the first rig.
        """
        self._driver.correct(rig)
        self._plan_with(self.motion.on_rig(rig))

    def close(self) -> None:
        """Let go of the device without releasing the arm, and finish writing the journal."""
        self._poll_driver()
        if self._busy and not self._fault:
            self._driver.pause()
        self._end_session(
            ask.WithdrawnError("The job was not finished, because the controller was closed."),
            trust_count=False,
        )
        self._driver.close()
        self._look.close()
        self._planner.close()
        self._store.close()
        self._publish_scene()

    # One tick.

    def _poll_driver(self) -> None:
        """Take an energised driver's status: latch its fault, and catch up with its frames."""
        if self._jobs is None:
            return
        sequencer = self._jobs.sequencer
        status = self._driver.status()
        self._status = status
        if status.fault and status.fault != self._fault:
            self._latch(status.fault)
        sequencer.timeline.advance(status.executed)
        self._frame = sequencer.timeline.last_executed
        if status.feedback and not self._fault:
            self._cooling.take_reading(status.feedback.heat_c)
            self.observer.take_feedback(status.feedback, self._frame.pose, sequencer.carried)
        for sample in status.samples:
            self.on_sample.notify(sample)
        if self._starting and status.energised:
            self._requests.finish(self._starting)
            self._starting = None
        self._take_events()

    def _feed_driver(self) -> None:
        """Unless the arm is off or paused, advance its jobs and fill the driver's queue."""
        if self._jobs and self._status.energised and not self._paused:
            timeline = self._jobs.sequencer.timeline
            room = timeline.send(self._driver, self._status.room)
            self._jobs.step()
            self.homing.note_path(self._jobs.sequencer)
            self._take_events()
            if self._jobs and not self._paused:  # An event may have stopped or released the arm.
                timeline.send(self._driver, room)

    def _publish_scene(self) -> None:
        """Make a new scene for other threads to read, and answer the finished requests with it."""
        self.scene = self._scene()
        self._requests.send_answers(self.scene)

    def _scene(self) -> Scene:
        """Return a snapshot of the arm, the disks and the controller's state."""
        belief = self._store.belief
        now_s = self.clock.now()
        sequencer = self._jobs.sequencer if self._jobs else None
        moving = sequencer is not None and self._status.moving
        if moving or not (sequencer and sequencer.in_hand):
            self._squeezing_since_s = now_s
        held = sequencer.carried.disk if sequencer and sequencer.carried else None
        world = self._world.snapshot(self.motion.rig, belief.arrangement, self._frame, held)
        return Scene(
            time_s=now_s - self._born_s,
            state=self._state,
            pose=world.pose,
            disks=world.disks,
            stacks=world.stacks,
            held=world.held,
            pull=world.pull,
            belief=belief,
            move=sequencer.active.move if sequencer and sequencer.active else None,
            missed=self._missed,
            fault=self._fault,
            frame=self._frame,
            energised=sequencer is not None,
            moving=moving,
            speed=self.motion.speed,
            can_start=self.homing.can_start(belief),
            no_way_home=self.homing.blocked,
            gripper_at_risk=now_s - self._squeezing_since_s > SQUEEZE_LIMIT_S,
            camera=self.observer.status(self.retries),
            feedback=self._status.feedback,
            cooling=self._cooling.reason if sequencer else None,
        )

    @property
    def _state(self) -> ArmState:
        """The state that the machine is in. A latched fault outranks all the others."""
        if self._fault:
            return ArmState.STOPPED
        if self._jobs is None:
            return ArmState.OFF
        if self._paused:
            return ArmState.PAUSED
        if self._starting:
            return ArmState.STARTING
        return ArmState.MOVING if self._busy else ArmState.IDLE

    @property
    def _busy(self) -> bool:
        """Whether the arm is energised, and has a job or frames left."""
        return self._jobs is not None and self._jobs.busy

    # Requests.

    def _take(self, request: ask.Request, answer: ask.Answer) -> None:
        """Accept, obey or refuse one request. Any error becomes its answer."""
        try:
            if reason := refusal(request, self._scene(), self.motion.rig, busy=self._busy):
                raise ask.RefusedError(reason)
            if isinstance(request, ask.Park) and self._jobs is None:
                self.homing.require_parks_itself()
            if isinstance(request, ask.Job | ask.Look | ask.Correct | ask.Cancel):
                self._look.close()
            if isinstance(request, ask.Job):
                self._accept(Ticket(request, answer))
            elif isinstance(request, ask.Look):
                self.observer.require_camera()
                self._look = self._look_for_disks(request, answer)
                next(self._look)
            else:
                self._requests.reply(answer, self._obey(request))
        except HanoiError as error:
            self._requests.reply(answer, error)

    def _accept(self, ticket: Ticket) -> None:
        """Queue a job. An arm that is off, and is asked to park itself, is energised first."""
        if isinstance(ticket.job, ask.Energise):
            self._energise(ticket.job.frame)
            self._starting = ticket
        else:
            jobs = self._jobs or self._energise(None)
            jobs.queue.append(ticket)
        self._requests.open.append(ticket)

    def _look_for_disks(self, request: ask.Look, answer: ask.Answer) -> Steps[None]:
        """Watch the table until the disks are seen or patience runs out. Journal what is seen.

        Once this generator has been started, it gives exactly one answer, even if closed early.
        """
        outcome: Outcome = ask.WithdrawnError("The camera's look was cancelled by a later request.")
        disks = request.disks or self._store.belief.arrangement.disks
        deadline_s = self.clock.now() + request.patience_s
        try:
            yield
            seen = yield from self.observer.watch(disks, lambda: self.clock.now() > deadline_s)
            if seen.arrangement:
                outcome = self._store.correct(seen.arrangement, "the camera")
            else:
                outcome = ask.CannotSeeError(seen)
        finally:
            self._requests.reply(answer, outcome)

    def _obey(self, request: ask.Request) -> Outcome:
        """Carry out a request that acts at once. Return its error, or a commit to wait for."""
        if not isinstance(request, ask.Correct | ask.SetGoal | ask.Withdraw):  # Told of elsewhere.
            log.info("asked: %s", request)
        match request:
            case ask.Cancel():
                cancelled = ask.WithdrawnError("The job was cancelled.")
                self._requests.withdraw(cancelled, keep=self._starting)
            case ask.Withdraw(job):
                self._withdraw_before_grip(job)
            case ask.Pause() if self._jobs:
                self._paused = True
                self._driver.pause()
            case ask.GoOn() if self._jobs:
                self._paused = False
                self._driver.resume()
            case ask.Stop(reason, code):
                if self._jobs:
                    self._driver.stop()
                elif code is FaultCode.CABLE_UNPLUGGED:  # A dead port would fail the next start.
                    self._driver.close()
                self._latch(Fault(code, reason))
            case ask.Clear() if self._fault:
                self._fault = None
                if self._jobs:
                    self._driver.clear()
                    self._poll_driver()  # A fault whose cause remains is latched again at once.
            case ask.PowerOff():
                return self._power_off()
            case ask.SetSpeed(fraction) if fraction != self.motion.speed:
                unconfirmed = self.motion.stack_unconfirmed
                self._plan_with(
                    Choreographer(self.motion.rig, fraction, stack_unconfirmed=unconfirmed)
                )
            case ask.SetGoal(goal, rule):
                self._store.note(goal=goal, rule=rule)
            case ask.Correct(arrangement, source):
                if arrangement:
                    self._world.restack(arrangement)
                return self._store.correct(arrangement, source)
            case ask.Locate():
                self._status = replace(self._status, feedback=self._power.locate(self.motion))
            case ask.LaidAtRest(source):
                self.homing.blocked = False
                return self._store.record(f"laid at rest by {source}", parked=True)
        return None

    def _withdraw_before_grip(self, job: ask.Answer) -> None:
        """Withdraw the open job that has this answer, unless its move's grip has been queued."""
        gripped = self.observer.unseen_move or (self._jobs and self._jobs.sequencer.in_hand)
        ticket = next((each for each in self._requests.open if each.answer is job), None)
        if ticket and not (gripped and gripped.ticket is ticket):
            log.info("withdrawn: %s", ticket.job)
            self._requests.withdraw_one(ticket, ask.WithdrawnError("The job was withdrawn."))

    def _plan_with(self, motion: Choreographer) -> None:
        """Use another choreographer for all motion that is not yet planned."""
        self.motion = motion
        if self._jobs:
            self._jobs.sequencer.motion = motion

    # Events and faults.

    def _announce_frame(self, frame: Frame) -> None:
        """Tell the listeners of a frame that was played."""
        self.on_frame.notify(self._driver.as_played(frame))

    def _take_events(self) -> None:
        """Act on the events that the jobs have reported, until none is left or the arm is off."""
        while self._jobs and self._jobs.sequencer.events:
            match self._jobs.sequencer.events.popleft():
                case events.Finished(ticket, error):
                    self._finish(ticket, error)
                case events.Gripping(move):
                    self._missed = None
                    self.on_grip.notify(move)
                case events.Rearranged() as news:
                    self.on_rearranged.notify(news)
                case events.Landed(move):
                    self.retries.note(move.source, missed=False)
                    self.on_move.notify(move)
                case events.Missed() | events.Replanned() as surprise:
                    log.warning("%s", surprise)
                    if isinstance(surprise, events.Missed):
                        self._missed = surprise.move
                        self.retries.note(surprise.move.source, missed=True)
                    self.on_surprise.notify(surprise)
                case events.NeedsHelp(fault):
                    self._latch(fault)
                    self._power_off()
                case events.NoWayHome(why):
                    self._cannot_park(why)
                case Fault() as fault:
                    self._latch(fault)

    def _finish(self, ticket: Ticket, error: Exception | None) -> None:
        """Answer a job that has ended. After a move that failed, drop the other jobs and park."""
        parking = isinstance(ticket.job, ask.Park) and not ticket.withdrawn
        if parking and error:
            self._cannot_park(error)
        elif parking and ticket.job == ask.Park(release=True):
            self._requests.open.remove(ticket)  # Powering off withdraws every job that is open.
            self._requests.reply(ticket.answer, self._power_off())
        self._requests.finish(ticket, error)
        if isinstance(error, ask.NoPathError | ask.RearrangedError):
            release = any(each.job == ask.Park(release=True) for each in self._requests.open)
            self._requests.withdraw(
                ask.WithdrawnError(
                    "This job was dropped, because an earlier move could not be made."
                )
            )
            self.post(ask.Park(release))

    def _cannot_park(self, why: Exception) -> None:
        """Stop the arm because it has no path to its rest pose, so that a person takes it."""
        self.homing.blocked = True
        self._latch(Fault(FaultCode.STOPPED, f"The arm cannot park. {why}"))

    def _latch(self, fault: Fault) -> None:
        """Stop for a fault, and brake. One that is latched already stays, unless this is graver."""
        if self._fault and (fault.code.can_go_on or not self._fault.code.can_go_on):
            return
        self._fault = fault
        log.error("fault %s: %s", fault.code, fault.message)
        if self._jobs:
            self._paused = True
            self._driver.pause()
        if not fault.code.position_known:
            self._store.record(FAULT_EVENT + fault.code, known=False)
        if not fault.code.can_go_on:
            self._requests.withdraw(FaultError(fault))

    # A session lasts from energising until the controller lets go of the arm.

    def _energise(self, first: Frame | None) -> JobRunner:
        """Switch the servos on, and return the new session's job runner. Latch any failure.

        This blocks the tick, which is harmless while the arm is not moving.
        """
        try:
            way_home = self._power.switch_on(self.motion, first)
        except MachineError as error:
            self._latch(_as_fault(error))
            raise
        self._status = DriverStatus()
        self._frame = way_home.first
        timeline = way_home.timeline(self._announce_frame)
        sequencer = Sequencer(self.motion, self._store, self._planner, timeline)
        moves = MoveExecutor(sequencer, self.observer, self.interludes)
        self._jobs = JobRunner(moves, way_home.follow(sequencer, lambda: self._status.feedback))
        self._announce_frame(self._frame)
        return self._jobs

    def _power_off(self) -> FaultError | None:
        """End the session and the pulses. Latch and return an error if that is not confirmed."""
        fault = self._fault
        held_still = fault is not None and fault.code.can_go_on and not self._status.moving
        ending = (
            FaultError(fault)
            if fault
            else ask.WithdrawnError("The job was not finished, because the arm was switched off.")
        )
        self._end_session(ending, trust_count=held_still)
        try:
            self._power.switch_off()
        except MachineError as error:
            self._still_on = Fault(FaultCode.OUTPUT_FAILED, _STILL_ON.format(error))
            self._fault = None  # Whatever went before, this is what a person must be told.
            self._latch(self._still_on)
            return FaultError(self._still_on)
        if fault and fault is self._still_on:
            self._fault = _OFF_AFTER_ALL
        return None

    def _end_session(self, ending: HanoiError, *, trust_count: bool) -> None:
        """Stop driving an energised arm, and fail its open jobs with `ending`.

        The move in hand stays in doubt, unless the jaws cannot have touched its disk. `trust_count`
        says that the driver's count of executed frames is final.
        """
        if self._jobs is None:
            return
        sequencer = self._jobs.sequencer
        if sequencer.active and not sequencer.touched_disk(trust_count=trust_count):
            self._store.note(in_doubt=None)
        self._store.record("let go of the arm")
        self._requests.withdraw(ending)
        self._jobs = None
        self._starting = None
        self._paused = False
        self._cooling.readings_c.clear()
        self.observer.end_session()
        self.homing.end_session()


def _as_fault(error: MachineError) -> Fault:
    """Return the fault to latch for an error that kept the servos from starting."""
    code = FaultCode.JOURNAL_FAILED if isinstance(error, JournalError) else FaultCode.OUTPUT_FAILED
    return error.fault if isinstance(error, FaultError) else Fault(code, str(error))
