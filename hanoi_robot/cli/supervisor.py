"""Sees a job through from energising to release, with a person's keys and signals on the way."""

import gc
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext, suppress

from hanoi_robot.cli.dialogue import say, showing_warnings
from hanoi_robot.cli.keyboard import Keys, keyboard, person_present
from hanoi_robot.control import requests as ask
from hanoi_robot.control.assembly import Machine
from hanoi_robot.control.recovery import RecoveryStep, steps
from hanoi_robot.control.scene import GRIPPER_AT_RISK, ArmState, Scene
from hanoi_robot.control.signals import Interrupts
from hanoi_robot.drivers.driver import FRAME_S
from hanoi_robot.errors import Fault, FaultError, InputError

Work = Callable[[], list[ask.Job]]
"""Returns the jobs that are left. It is called at the start, and after each "go on"."""

_OFFERS = {
    "g": "go on",
    "p": "finish the move in hand and park",
    "l": "let go: the arm falls limp, so support it first",
    "q": "quit, and leave the servos as they are",
}
_FALLING_OFFERS = _OFFERS | {"q": "quit: unless pigpio runs, the arm falls, so support it first"}
"""For a backend whose pulses end with the process."""


class Supervisor:
    """Runs jobs while obeying keys and signals, and asks a person what to do after a fault.

    `showing` makes the display, which is taken down for each question.
    """

    def __init__(
        self, machine: Machine, showing: Callable[[], AbstractContextManager[object]] = nullcontext
    ) -> None:
        self.interrupts = Interrupts(machine.controller)
        self.cut_short = False
        """Whether a person or a signal ended the work."""
        self._machine, self._controller, self._showing = machine, machine.controller, showing
        self._answers: list[ask.Answer] = []
        self._setting_down = False

    def carry_out(self, work: Work) -> Scene:
        """Energise, work, park and release. The last scene holds the fault, if one ended it."""
        if self._machine.real and self._controller.clock.real_time:
            gc.freeze()  # Or a full collection would halt a Pi's player for some frames.
        with self.interrupts.caught(), keyboard() as keys:
            with showing_warnings():
                starting = self._controller.post(ask.Energise())
                if not self._controller.tick().energised:
                    starting.result()
            wanted: Work | None = work
            while (scene := self._run(wanted, keys)).fault:
                choice = self._offer(scene.fault, keys)
                if choice not in ("g", "p"):
                    break
                wanted, self.cut_short = (work, False) if choice == "g" else (None, True)
                self._clear()
        self.cut_short |= bool(self.interrupts)
        return self._controller.scene

    @property
    def refusal(self) -> InputError | None:
        """Why a job could not be done, if the arm parked because it had no path."""
        return next((error for error in self._errors if isinstance(error, InputError)), None)

    @property
    def rearranged(self) -> Fault | None:
        """Why a list of moves was given up, if the camera saw the disks moved by hand."""
        return next((e.fault for e in self._errors if isinstance(e, ask.RearrangedError)), None)

    @property
    def _errors(self) -> list[BaseException | None]:
        return [answer.exception() for answer in self._answers if answer.done()]

    def _run(self, work: Work | None, keys: Keys) -> Scene:
        controller = self._controller

        def ended() -> bool:
            state = controller.scene.state
            if state is ArmState.IDLE:  # At the start, and when a disk has been set down.
                if self._setting_down and not self.interrupts:
                    controller.post(ask.Pause())
                jobs, self._setting_down = work() if work and not self.interrupts else [], False
                self._answers += map(controller.post, jobs)
                controller.post(ask.Park(release=True))
            if state is ArmState.PAUSED and not controller.clock.real_time:
                time.sleep(FRAME_S)  # Or --fast would spin while it waits for a key.
            if key := keys():
                self._obey(key.lower(), state)
            return state in (ArmState.OFF, ArmState.STOPPED)

        with self._showing():
            return controller.run_until(ended)

    def _obey(self, key: str, state: ArmState) -> None:
        if key in (" ", "p"):
            self._controller.post(ask.GoOn() if state is ArmState.PAUSED else ask.Pause())
        elif key == "d" and state is ArmState.PAUSED:
            self._setting_down = True
            self._controller.post(ask.Cancel())
            self._controller.post(ask.GoOn())
        elif key in ("s", "escape"):
            self._controller.post(ask.Stop())

    def _offer(self, fault: Fault, keys: Keys) -> str:
        """Hold the arm until a person chooses. Without one, only a parked arm is let go."""
        choice, powered = "q", self._controller.scene.belief.powered
        if person_present() and powered and (self._machine.real or fault.code.can_go_on):
            choice = self._choice(fault, keys)
        scene = self._controller.scene
        if choice == "l" or (choice == "q" and scene.energised and scene.belief.parked):
            with suppress(FaultError):  # If it is not confirmed, the last scene says so.
                self._controller.call(ask.PowerOff(supported=True))
        return choice

    def _choice(self, fault: Fault, keys: Keys) -> str:
        offered = "gplq" if steps(self._controller.scene)[0] is RecoveryStep.CLEAR else "lq"
        while keys():  # What was typed before the question is no answer to it.
            pass
        say(f"\nStopped ({fault.code}). {fault.message}")
        offers = _FALLING_OFFERS if self._machine.backend.pulses_end_with_process else _OFFERS
        say("\n".join(f"  {key}  {offers[key]}" for key in offered))
        while (key := self._next_key(keys)) != "q":
            if key == "l":
                say("Is the arm supported? Press y to let go, or any other key to keep holding.")
                if self._next_key(keys) == "y":
                    return key
            elif key in offered:
                return key
            say(f"Holding. Press one of {', '.join(offered)}.")
        return key

    def _next_key(self, keys: Keys) -> str:
        presses, key = self.interrupts.presses, None
        while not (key or self.interrupts.terminated or self.interrupts.presses > presses):
            was_at_risk = self._controller.scene.gripper_at_risk
            if self._controller.tick().gripper_at_risk > was_at_risk:  # It is also the heartbeat.
                say(f"{GRIPPER_AT_RISK} Choose one of the above, to set the disk down or let go.")
            time.sleep(FRAME_S)
            key = keys()
        return "q" if self.interrupts.terminated else (key or "ctrl-c").lower()

    def _clear(self) -> None:
        self.interrupts.forget()
        for request in (ask.Cancel(), ask.Clear(), ask.GoOn()):
            self._controller.post(request)
