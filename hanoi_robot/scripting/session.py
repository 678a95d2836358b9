"""One hold on an arm: ticking it through each call, and letting go of it safely."""

import gc
import os
import threading
import warnings
from contextlib import ExitStack

from hanoi_robot.control import requests as ask
from hanoi_robot.control.assembly import Machine
from hanoi_robot.control.presenter import RUN_RESUME
from hanoi_robot.control.scene import GRIPPER_AT_RISK, ArmState
from hanoi_robot.control.signals import Interrupts, wind_down
from hanoi_robot.errors import Fault, FaultError, InputError, MachineError
from hanoi_robot.scripting.exit_status import fail_unless_recovered
from hanoi_robot.scripting.record import Record
from hanoi_robot.view.recordings import Recordings

CLOSED = "This robot is closed. Make a new one with open_robot(...)."


class Session:
    """Owns a machine until `close`, which unwinds `resources`."""

    def __init__(self, machine: Machine, recordings: Recordings, resources: ExitStack) -> None:
        self.machine, self.controller, self.record = machine, machine.controller, Record(machine)
        resources.enter_context(recordings.tracing(machine))
        self.resources, self._recordings = resources.pop_all(), recordings
        self.in_block = False
        """Whether a `with` block will close it. Then Ctrl-C ends its work for good."""
        self.refusal: str | None = None
        """Why it takes no more calls."""
        self.left_holding: Fault | None = None
        """Why closing left a real arm in the air with its servos on, if it did."""
        self._process = os.getpid()
        self._interrupts, self._ticking = Interrupts(machine.controller), threading.RLock()
        self._dozing = self._closed = False

    @property
    def needs_help(self) -> bool:
        """Whether a fault has left the arm parked and switched off."""
        belief = self.controller.scene.belief
        return not (self.refusal or self._dozing) and belief.parked and not belief.powered

    def post(self, request: ask.Request) -> None:
        """Hand in a request from any thread, without waiting."""
        self._require_own_process()
        self.controller.post(request)

    def _require_own_process(self) -> None:
        if os.getpid() != self._process:
            raise InputError("This robot belongs to the process that opened it, not to its child.")

    def require_open(self) -> None:
        self._require_own_process()
        if self.refusal:
            raise InputError(self.refusal)

    def work(self, job: ask.Job) -> None:
        """Do a job. An arm that Ctrl-C parked and switched off is first switched on again."""
        if self._dozing:
            self.call(None)  # It may have been told to stop since.
            self._dozing = False
            self.call(ask.Energise())
        self.call(job)

    def call(self, request: ask.Request | None) -> None:
        """Tick until the arm is idle. After a signal it is parked instead, and that is raised."""
        controller, interrupts = self.controller, self._interrupts
        waits, warned = not isinstance(request, ask.Clear), False

        def over() -> bool:
            nonlocal warned
            if controller.scene.gripper_at_risk and not warned:
                warnings.warn(f"{GRIPPER_AT_RISK} Call go_on().", stacklevel=1)
            state, warned = controller.scene.state, controller.scene.gripper_at_risk
            resting = state is ArmState.OFF or (
                not interrupts and (state is ArmState.IDLE or not waits)
            )
            return state is ArmState.STOPPED or (resting and (answer is None or answer.done()))

        self.require_open()  # A forked child must not wait for the lock.
        with self._ticking:
            self.require_open()
            interrupts.forget()
            with interrupts.caught():  # First, or Ctrl-C could leave a job for the next call.
                answer = controller.post(request) if request else None
                scene = controller.run_until(over)
            if interrupts:
                self._dozing |= scene.state is ArmState.OFF
                if self.in_block or interrupts.terminated:
                    self.refusal = CLOSED
                interrupts.pass_on()
        if answer and answer.done() and isinstance(request, ask.Energise):
            answer.result()
        if scene.fault and waits:
            raise FaultError(scene.fault)
        if answer:
            answer.result()

    def cut_short(self) -> None:
        """Have a call on another thread finish the move in hand, park, and end that thread."""
        self._interrupts.terminated = True

    def close(self, ending: BaseException | None = None, why: str = CLOSED) -> None:
        """Park and let go. Raise what goes wrong, unless that would hide the exception `ending`."""
        if os.getpid() != self._process:
            gc.freeze()  # A forked child would free the arm and its locks as it collected them.
            return
        with self._ticking:
            if self._closed:
                return
            self._closed, self.refusal = True, why
            try:
                self._park(ending)
            except BaseException as error:
                ending = error
                raise
            finally:
                try:
                    self._recordings.write_replay(self.record.page)
                finally:
                    self.resources.__exit__(None if ending is None else type(ending), ending, None)
        if failures := " ".join(self._recordings.failures.values()):
            if ending is None:
                raise MachineError(failures)
            warnings.warn(failures, stacklevel=3)

    def _say_it_is_left(self, fault: Fault, held: int | None) -> None:
        message = f"The arm is stopped ({fault.code}), and was not parked."
        if held:
            message += f" Disk {held} is still in its hand."
        if self.machine.real:
            message += f" It may fall, so support it. {RUN_RESUME}."
            self.left_holding = Fault(fault.code, message)
        warnings.warn(message, stacklevel=5)

    def _park(self, ending: BaseException | None) -> None:
        """Park and release. A stopped arm is left holding, because only a person may clear it."""
        controller, interrupts = self.controller, Interrupts(self.controller)
        interrupts.presses = int(isinstance(ending, KeyboardInterrupt))
        known = controller.scene.fault
        with interrupts.caught():
            if controller.scene.energised:
                wind_down(controller)
            scene = controller.run_until(
                lambda: controller.scene.state in (ArmState.OFF, ArmState.STOPPED)
            )
        if scene.energised and scene.belief.parked:
            controller.call(ask.PowerOff())
        elif scene.fault and scene.energised and (self.machine.real or scene.held):
            self._say_it_is_left(scene.fault, scene.held)
            succeeding = ending is None or (isinstance(ending, SystemExit) and not ending.code)
            if self.machine.real and succeeding:
                fail_unless_recovered(self.machine.rig)
        if ending is None:
            interrupts.pass_on()
            if scene.fault and scene.fault != known:
                raise FaultError(scene.fault)
