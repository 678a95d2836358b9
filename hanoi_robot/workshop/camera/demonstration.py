"""The arm's part in teaching: it makes each arrangement, and parks for the picture."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import closing

from hanoi_robot.backends.choice import real_arm_folder
from hanoi_robot.backends.lock import LOCK_NAME, locked
from hanoi_robot.control import requests as ask
from hanoi_robot.control.assembly import Machine
from hanoi_robot.control.belief import Belief
from hanoi_robot.control.belief_store import BeliefStore
from hanoi_robot.control.journal import Journal, recall
from hanoi_robot.control.presenter import RUN_RESUME, question_before
from hanoi_robot.control.recovery import RecoveryStep, recover_arm, steps
from hanoi_robot.control.scene import Scene
from hanoi_robot.control.signals import Interrupts, wind_down
from hanoi_robot.control.start_up import UNCALIBRATED
from hanoi_robot.drivers.clock import ManualClock
from hanoi_robot.drivers.driver import FRAME_S
from hanoi_robot.errors import HanoiError, MachineError
from hanoi_robot.motion.sequence import forecast_s
from hanoi_robot.planner import Arrangement, solve
from hanoi_robot.rig import Rig
from hanoi_robot.workshop.camera.server import Page

OWNER = "the person teaching the camera"
SETTLE_S = 0.7
"""For the arm to stop swaying, and for the camera's queue of frames to empty."""
_STOP = {"stop": "Stop"}
_SUPPORT = "Before letting go, support the arm and any disk in its hand: it will fall limp."


def forget_disks(rig: Rig) -> Belief | None:
    """Record that the real disks are moved by hand. Return the belief, if there is a journal."""
    folder = real_arm_folder(rig)
    if recall(folder, rig) is None:
        return None
    with locked(folder / LOCK_NAME, f"the arm {rig.name}"):
        entry = recall(folder, rig)
        assert entry is not None
        with closing(Journal(folder, rig)) as journal:
            BeliefStore(entry.belief, journal, ManualClock()).correct(None, OWNER).result()
    return entry.belief


class Demonstration:
    """Drives an assembled arm from the page. Ctrl-C finishes the move in hand, and parks."""

    def __init__(self, machine: Machine, page: Page) -> None:
        self._machine, self._controller, self._page = machine, machine.controller, page
        self._interrupts = Interrupts(machine.controller)
        page.stop.clear()
        self._controller.on_scene.append(self._obey_stop)

    def recover(self) -> None:
        """Ask for whatever it takes to have the arm lie limp at rest."""

        def present(step: RecoveryStep) -> None:
            scene = self._controller.scene
            words = question_before(step, scene, self._machine.rig)
            if step is RecoveryStep.POWER_OFF and not scene.belief.parked:
                self._ask("The arm was not parked", _SUPPORT, {"release": "I hold it: let go"})
            elif step is RecoveryStep.LAY_AT_REST and words:
                self._ask("Lay the arm at rest", words[0], {"rest": "It lies at rest"})

        recover_arm(self._controller, OWNER, present, may_park=False)

    def show(self, course: Sequence[Arrangement], take: Callable[[Arrangement], bool]) -> str:
        """Make each arrangement, from the tower, and call `take` until it has a picture.

        Return what cut that short, if anything. The arm is then limp at rest. If a signal leaves
        it stopped elsewhere, raise MachineError.
        """
        if self._machine.real and not self._machine.calibrated:
            return f"{UNCALIBRATED} Until then, stack the disks by hand."
        self.recover()
        if not self._confirmed(course):
            return ""
        problem = ""
        with self._interrupts.caught():
            try:
                self._work(course, take)
            except HanoiError as error:
                problem = f"The arm did not finish. {error}"
            self._put_away()
        self._interrupts.pass_on()
        self.recover()
        return problem

    def _confirmed(self, course: Sequence[Arrangement]) -> bool:
        motion = self._controller.motion
        tower = course[0]
        moves = list(solve(tower, course[-1]))
        minutes = max(round(forecast_s(motion, tower, moves, len(moves)) / 60), 1)
        text = (
            f"Stack all the disks on {tower.pegs[0]}. Check that the arm lies in its rest pose, "
            f"and that everybody is clear. It will make {len(moves)} moves at {motion.speed:.0%} "
            f"of full speed, in about {minutes} min."
        )
        buttons = {"start": "The tower stands, and all are clear: start", "back": "Back"}
        self._page.show(
            "Before the arm moves",
            text,
            buttons,
            moves_arm=True,
            towers=[*tower.to_dict().items()],
        )
        return self._page.wait(self._tick) == "start"

    def _work(self, course: Sequence[Arrangement], take: Callable[[Arrangement], bool]) -> None:
        controller = self._controller
        self._page.show("The arm is starting", "Keep clear.", _STOP)
        self._call(ask.Correct(course[0], OWNER))
        self._call(ask.Energise())
        for number, arrangement in enumerate(course, start=1):
            title, towers = f"Picture {number} of {len(course)}", [*arrangement.to_dict().items()]
            self._page.show(title, "Keep clear: the arm is stacking.", _STOP, towers=towers)
            self._call(ask.Solve(arrangement))
            self._call(ask.Park())
            due_s = controller.clock.now() + SETTLE_S
            while controller.clock.now() < due_s or not take(arrangement):
                self._tick()
                self._require_going_on()

    def _put_away(self) -> None:
        """Park and release. After a fault the arm holds still until the owner chooses."""
        controller = self._controller
        while controller.scene.energised:
            if fault := controller.scene.fault:
                buttons = {"release": "I hold it: let go"}
                if steps(controller.scene)[0] is RecoveryStep.CLEAR:
                    buttons = {"park": "Finish the move and park"} | buttons
                text = f"It holds still. {_SUPPORT}"
                if controller.scene.held:
                    text += " Choose soon: the hand heats up while it holds a disk."
                if self._ask("The arm has stopped", text, buttons, fault.message) == "release":
                    controller.call(ask.PowerOff(supported=True))
                    return
                controller.post(ask.Cancel())
                controller.post(ask.Clear())
            self._page.show("The arm is parking", "Keep clear.", _STOP)
            parked = wind_down(controller)
            controller.run_until(lambda: parked.done() or controller.scene.fault)  # noqa: B023

    def _ask(self, title: str, text: str, buttons: Mapping[str, str], problem: str = "") -> str:
        def hold() -> None:
            self._tick()
            if self._interrupts:
                raise MachineError(
                    f"The arm is not parked, and may fall: support it. {RUN_RESUME}."
                )

        self._page.show(title, text, buttons, problem=problem, moves_arm=True)
        return self._page.wait(hold)

    def _call(self, request: ask.Request) -> None:
        self._require_going_on()
        self._controller.call(request)

    def _require_going_on(self) -> None:
        if fault := self._controller.scene.fault:
            raise MachineError(fault.message)
        if self._interrupts:
            raise ask.WithdrawnError("It was interrupted.")

    def _tick(self) -> None:
        self._controller.tick()  # It is also the heartbeat.
        self._controller.clock.sleep(FRAME_S)

    def _obey_stop(self, _: Scene) -> None:
        if self._page.stop.is_set():
            self._page.stop.clear()
            self._controller.post(ask.Stop())
