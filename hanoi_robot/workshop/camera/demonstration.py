"""The arm's part in teaching a camera: it makes each arrangement, and parks for the picture."""

from collections.abc import Callable, Mapping, Sequence

from hanoi_robot.control import requests as ask
from hanoi_robot.control.assembly import Machine
from hanoi_robot.control.presenter import RUN_RESUME, question_before
from hanoi_robot.control.recovery import RecoveryStep, recover_arm, steps
from hanoi_robot.control.scene import Scene
from hanoi_robot.control.signals import Interrupts, wind_down
from hanoi_robot.errors import HanoiError, MachineError
from hanoi_robot.motion.sequence import forecast_s
from hanoi_robot.planner import Arrangement, solve
from hanoi_robot.workshop.camera.server import TeachingPage, sketch
from hanoi_robot.workshop.camera.sources import OWNER

_SETTLE_S = 0.7
"""The time for the arm to stop swaying, and for the camera's queue of frames to empty."""
_STOP = {"stop": "Stop"}
_RELEASE = {"release": "I hold it: let go"}
_SUPPORT = "Before letting go, support the arm and any disk in its hand: it will fall limp."


class Demonstration:
    """Drives an assembled arm from the page. Ctrl-C finishes the move in hand, and parks."""

    def __init__(self, machine: Machine, page: TeachingPage) -> None:
        """Connect the page's Stop button to the arm, forgetting any earlier press of it."""
        self._machine = machine
        self._controller = machine.controller
        self._page = page
        self._interrupts = Interrupts(machine.controller)
        page.stop.clear()
        self._controller.on_scene.append(self._obey_stop)

    def recover(self) -> None:
        """Lead the owner, on the page, through the steps that leave the arm limp and at rest."""
        recover_arm(self._controller, OWNER, self._confirm_step, may_park=False)

    def show(self, course: Sequence[Arrangement], take: Callable[[Arrangement], bool]) -> str:
        """Have the arm make each arrangement in turn, and call `take` until it has a picture.

        Return a message about what cut that short, or "". The arm is then limp at rest. If a signal
        leaves it stopped elsewhere, raise MachineError.
        """
        if warning := self._machine.uncalibrated_warning:
            return f"{warning} Until then, stack the disks by hand."
        self.recover()
        if not self._owner_agrees(course):
            return ""
        problem = ""
        with self._interrupts.caught():
            try:
                self._make_arrangements(course, take)
            except HanoiError as error:
                problem = f"The arm did not finish. {error}"
            self._park_and_release()
        self._interrupts.pass_on()
        self.recover()
        return problem

    def _confirm_step(self, step: RecoveryStep) -> None:
        """Wait for the owner's consent to a step of recovery, if that step needs their hands."""
        words = question_before(step, self._controller.scene, self._machine.rig)
        if step is RecoveryStep.POWER_OFF and words:
            self._ask("The arm was not parked", _SUPPORT, _RELEASE)
        elif step is RecoveryStep.LAY_AT_REST and words:
            self._ask("Lay the arm at rest", words[0], {"rest": "It lies at rest"})

    def _owner_agrees(self, course: Sequence[Arrangement]) -> bool:
        """Ask the owner to stack the first tower and stand clear. Return whether to start."""
        motion = self._controller.motion
        tower = course[0]
        moves = list(solve(tower, course[-1]))
        minutes = max(round(forecast_s(motion, tower, moves, len(moves)) / 60), 1)
        self._page.show(
            "Before the arm moves",
            f"Stack all the disks on {tower.pegs[0]}. Check that the arm lies in its rest pose, "
            f"and that everybody is clear. It will make {len(moves)} moves at {motion.speed:.0%} "
            f"of full speed, in about {minutes} min.",
            {"start": "The tower stands, and all are clear: start", "back": "Back"},
            moves_arm=True,
            towers=sketch(self._machine.rig, tower),
        )
        self._controller.run_until(lambda: self._page.pressed)
        return self._page.pressed == "start"

    def _make_arrangements(
        self, course: Sequence[Arrangement], take: Callable[[Arrangement], bool]
    ) -> None:
        """Energise the arm. Stack each arrangement, park, and wait until `take` succeeds."""
        self._page.show("The arm is starting", "Keep clear.", _STOP)
        self._call(ask.Correct(course[0], OWNER), ask.Energise())
        for number, arrangement in enumerate(course, start=1):
            self._page.show(
                f"Picture {number} of {len(course)}",
                "Keep clear: the arm is stacking.",
                _STOP,
                towers=sketch(self._machine.rig, arrangement),
            )
            self._call(ask.Solve(arrangement), ask.Park())
            self._hold_for_picture(arrangement, take)

    def _hold_for_picture(
        self, arrangement: Arrangement, take: Callable[[Arrangement], bool]
    ) -> None:
        """Hold the parked arm until it has settled and `take` has a picture of the arrangement."""
        settled_s = self._controller.clock.now() + _SETTLE_S
        self._controller.run_until(
            lambda: (
                self._controller.scene.fault
                or self._interrupts
                or (self._controller.clock.now() >= settled_s and take(arrangement))
            )
        )
        self._require_not_stopped()

    def _park_and_release(self) -> None:
        """Park the arm and switch it off. After a fault it holds still until the owner chooses."""
        controller = self._controller
        while controller.scene.energised:
            if fault := controller.scene.fault:
                if self._ask_after_fault(fault.message) == "release":
                    controller.call(ask.PowerOff(supported=True))
                    return
                controller.post(ask.Cancel())
                controller.post(ask.Clear())
            self._page.show("The arm is parking", "Keep clear.", _STOP)
            parked = wind_down(controller)
            controller.run_until(lambda: parked.done() or controller.scene.fault)  # noqa: B023

    def _ask_after_fault(self, problem: str) -> str:
        """Ask what a stopped arm is to do. Return "release", or "park" if it can still do that."""
        buttons = _RELEASE
        if steps(self._controller.scene)[0] is RecoveryStep.CLEAR:
            buttons = {"park": "Finish the move and park"} | _RELEASE
        text = f"It holds still. {_SUPPORT}"
        if self._controller.scene.held:
            text += " Choose soon: the hand heats up while it holds a disk."
        return self._ask("The arm has stopped", text, buttons, problem)

    def _ask(self, title: str, text: str, buttons: Mapping[str, str], problem: str = "") -> str:
        """Show a question while the arm holds still, and return the name of the button pressed.

        Raise MachineError if a signal ends the program first.
        """
        self._page.show(title, text, buttons, problem=problem, moves_arm=True)
        self._controller.run_until(lambda: self._page.pressed or self._interrupts)
        if self._page.pressed is None:
            raise MachineError(f"The arm is not parked, and may fall: support it. {RUN_RESUME}.")
        return self._page.pressed

    def _call(self, *requests: ask.Request) -> None:
        """Carry out the requests in turn. Raise HanoiError after a fault or a signal."""
        for request in requests:
            self._require_not_stopped()
            self._controller.call(request)

    def _require_not_stopped(self) -> None:
        """Raise MachineError if the arm has a fault, or WithdrawnError after a signal."""
        if fault := self._controller.scene.fault:
            raise MachineError(fault.message)
        if self._interrupts:
            raise ask.WithdrawnError("The teaching was interrupted.")

    def _obey_stop(self, _: Scene) -> None:
        """Stop the arm if the page's Stop button has been pressed since the last tick."""
        if self._page.stop.is_set():
            self._page.stop.clear()
            self._controller.post(ask.Stop())
