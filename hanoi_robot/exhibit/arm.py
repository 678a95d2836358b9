"""The show's side of the controller: wake, make one move after another, park."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import islice
from statistics import fmean

from hanoi_robot.control import requests as ask
from hanoi_robot.control.controller import Controller
from hanoi_robot.control.observers import SCENERY_S
from hanoi_robot.control.scene import ArmState, Scene
from hanoi_robot.drivers.driver import FRAME_S
from hanoi_robot.errors import FaultCode
from hanoi_robot.motion import Choreographer
from hanoi_robot.motion.sequence import plan_sequence
from hanoi_robot.planner import Arrangement, Move, count_moves, solve
from hanoi_robot.planner.explain import MoveReason, why_next
from hanoi_robot.vision.observation import Observation

TIMED_MOVES = 15
HELD_UP_S = 2.0
"""An arm that lies parked this long in mid-job is waiting for a view."""
WAKING_PATIENCE_S = SCENERY_S + 2
STALE_VIEW_S = 2.0


@dataclass
class TowerJob:
    """The shortest way to a goal, and how much of it the arm has covered."""

    goal: Arrangement
    total: int
    made: int = 0


@dataclass(frozen=True)
class QueuedMove:
    """A move that the controller has been given. A visitor's own move has no route."""

    move: Move
    after: Arrangement
    route: TowerJob | None
    why: MoveReason | None
    answer: ask.Answer


class ShowArm:
    """Gives the controller one move at a time, each as the one before is gripped.

    That is early enough to leave no gap, and late enough that a change of plan withdraws nothing.
    """

    def __init__(self, controller: Controller, on_step: Callable[[QueuedMove], None]) -> None:
        self.post = controller.post
        self.steps: list[QueuedMove] = []
        self.route: TowerJob | None = None
        self.camera = controller.camera
        self.rearranged = False
        """Whether the camera found, in this tick, that somebody has moved the disks."""
        self.unseen: Observation | None = None
        """Why the latest look before waking failed."""
        self.waited_s = 0.0
        """How long it has lain parked under power, waiting for a view."""
        self._look: ask.Answer | None = None
        self._waking_look: ask.Answer | None = None
        self._believed = controller.scene.arrangement
        self._looks, self._looked_s = 0, controller.clock.now()
        self._controller, self._on_step = controller, on_step
        self._waking: ask.Answer | None = None
        self._parking: ask.Answer | None = None
        self._full_speed_move_s = mean_move_s(controller.motion) * controller.motion.speed

    @property
    def scene(self) -> Scene:
        return self._controller.scene

    @property
    def ahead(self) -> Arrangement:
        """Where the disks will be after the moves that have been handed over."""
        return self.steps[-1].after if self.steps else self.scene.arrangement

    @property
    def off(self) -> bool:
        """Whether the servos are known to be off, and are not about to start."""
        return not self.scene.belief.powered and self._waking is None

    @property
    def ready(self) -> bool:
        """Whether it takes a move now."""
        if self._parking or self.scene.state not in (ArmState.IDLE, ArmState.MOVING):
            return False
        return not self.steps or (len(self.steps) == 1 and self.holding)

    @property
    def holding(self) -> bool:
        """Whether a disk is in hand. With a camera, a simulator's truth is not asked."""
        if self.camera:
            return bool(self.steps) and self.steps[0].move == self.scene.move
        return self.scene.held is not None

    @property
    def unconfirmed(self) -> int:
        """How many of `steps` have been made, and wait only for the camera: 0 or 1."""
        return int(
            bool(self.camera and self.steps) and self.steps[0].after == self.scene.arrangement
        )

    @property
    def waiting(self) -> Observation | None:
        """What keeps the camera from letting the arm go on, if anything does."""
        return (self.scene.camera.waiting or self.unseen) if self.scene.camera else None

    @property
    def view_is_live(self) -> bool:
        """Whether pictures are coming. None is read while a disk is carried."""
        carrying_s = 2 * self.seconds_per_move * (self.scene.state is ArmState.MOVING)
        return self._controller.clock.now() - self._looked_s < STALE_VIEW_S + carrying_s

    @property
    def seconds_per_move(self) -> float:
        return self._full_speed_move_s / self.scene.speed

    def tick(self, seconds: float) -> None:
        scene, self.rearranged = self._controller.tick(), False
        if scene.camera:
            held_up = scene.state is ArmState.MOVING and scene.belief.parked
            self.waited_s = self.waited_s + seconds if held_up else 0.0
            if scene.camera.looks != self._looks:
                self._looks, self._looked_s = scene.camera.looks, self._controller.clock.now()
        for step in [step for step in self.steps if step.answer.done()]:
            self.steps.remove(step)  # Not always the first: a refusal overtakes a move in hand.
            if isinstance(error := step.answer.exception(), ask.NoPathError):
                self._parking = self.post(ask.Park(release=True))
                self._stop_after(self._parking, str(error))
            elif isinstance(error, ask.RearrangedError):
                self.rearranged, self.route = True, None
            elif error is None:
                if step.route:
                    step.route.made += 1
                self._on_step(step)
        self._waking, self._parking = (
            None if answer is None or answer.done() else answer
            for answer in (self._waking, self._parking)
        )

    def wake(self) -> None:
        """Take the next step towards energising: with a camera, a look that succeeds is first."""
        look = self._waking_look
        if self.camera is None or self._waking:
            self.energise()
        elif look is None:
            self._waking_look, self._believed = self.look(WAKING_PATIENCE_S), self.scene.arrangement
        elif look.done():
            error, self._waking_look = look.exception(), None
            self.unseen = error.observation if isinstance(error, ask.CannotSeeError) else None
            if error is None:
                self.rearranged, self.route = self.scene.arrangement != self._believed, None
                self.energise()

    def stop_waking(self) -> None:
        """Drop the look before waking, so that an old one never lets the arm start."""
        if self._waking_look and not self._waking_look.done():
            self.post(ask.Cancel())
        self._waking_look = self.unseen = None

    def energise(self) -> None:
        self._waking = self._waking or self.post(ask.Energise())

    def look(self, patience_s: float = 3.0) -> ask.Answer:
        self._look = self.post(ask.Look(patience_s=patience_s))
        return self._look

    def doubt_the_disks(self) -> None:
        """Store that nobody knows where they are, so that not even a restart wakes the arm."""
        self.post(ask.Correct(None, "the exhibit"))

    def refresh_view(self) -> None:
        """Have the camera's thread read a picture, unless the controller is using the camera."""
        working = self.scene.state is ArmState.MOVING and self.scene.held is None
        if self.camera and not (working or (self._look and not self._look.done())):
            self.camera.refresh(self.scene.arrangement.disks)

    def park(self) -> None:
        """Finish the moves in hand, lie down and switch the servos off."""
        self.route, scene = None, self.scene
        self.stop_waking()
        if self.waited_s > HELD_UP_S:  # Parking would queue behind the wait.
            self.post(ask.Cancel())
            self._parking, self.waited_s = None, 0.0
        if self._parking or scene.fault or self.off:
            return
        if scene.energised:
            self._parking = self.post(ask.Park(release=True))
        elif scene.belief.parked and not self._waking:  # An earlier process left it powered.
            self._parking = self.post(ask.PowerOff())

    def make(self, move: Move) -> None:
        self.route = None
        self._hand_over(move, None)

    def head_for(self, goal: Arrangement) -> None:
        """Make the next move of the shortest way, if the disks are not there yet."""
        if (ahead := self.ahead) == goal:
            return
        if self.route is None or self.route.goal != goal:
            self.route = TowerJob(goal, count_moves(ahead, goal))
        # On more pegs the next move comes from a search, which keeps to no sub-goal.
        reasons = why_next(ahead, goal) if len(goal.pegs) == 3 else ()
        self._hand_over(next(solve(ahead, goal)), next(iter(reasons), None))

    def _stop_after(self, parking: ask.Answer, reason: str) -> None:
        parking.add_done_callback(lambda _: self.post(ask.Stop(reason, FaultCode.PULSE_REFUSED)))

    def _hand_over(self, move: Move, why: MoveReason | None) -> None:
        answer = self.post(ask.Perform([move], goal=self.route.goal if self.route else None))
        self.steps.append(QueuedMove(move, self.ahead.after(move), self.route, why, answer))


def mean_move_s(motion: Choreographer) -> float:
    """Return the mean time of a tower's first moves, or raise InputError if one has no path."""
    rig = motion.rig
    tower = Arrangement.tower(rig.disks.count, rig.pegs.names[0], rig.pegs.names)
    planned = plan_sequence(motion, tower, islice(solve(tower), TIMED_MOVES))
    return fmean(each.frame_count for each in planned) * FRAME_S
