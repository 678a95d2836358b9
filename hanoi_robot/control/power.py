"""Switches the servos on and off, so that the journal never says "off" while they may be on."""

import logging
from dataclasses import dataclass

from hanoi_robot.control.belief import Belief
from hanoi_robot.control.belief_store import BeliefStore
from hanoi_robot.control.homing import HomingStrategy, WayHome, no_way_home, plan_way_home
from hanoi_robot.drivers.driver import Driver, Feedback, Frame
from hanoi_robot.errors import FaultError, InputError, MachineError, NotReachedError
from hanoi_robot.motion import Choreographer
from hanoi_robot.motion.homing import lies_at_rest
from hanoi_robot.rig.calibration import servo_limits

log = logging.getLogger(__name__)


@dataclass
class ServoPower:
    """The power of one arm's servos. Its methods block, and raise MachineError if they fail."""

    driver: Driver
    store: BeliefStore
    homing: HomingStrategy

    def switch_on(self, motion: Choreographer, first: Frame | None) -> WayHome:
        """Journal that the servos may be on, then start them. Return how the arm gets to rest.

        They start at `first` if it is given, or else where the arm is measured or assumed to be.
        """
        way_home = WayHome(first) if first else self._plan_start(motion)
        parked = way_home.starts_parked(motion)
        before = self.store.belief
        try:
            self.store.record("energising", parked=parked, powered=True).result()
            way_home.start(self.driver)
        except MachineError as error:
            self._undo_start(before, error)
            raise
        log.info("energised, at %g of full speed", motion.speed)
        return way_home

    def switch_off(self) -> None:
        """End the pulses, and journal that only once the device has confirmed it."""
        self.driver.power_off()
        log.info("switched the servos off")
        self.store.record("switched the servos off", powered=False)

    def locate(self, motion: Choreographer) -> Feedback | None:
        """Return the servos' readings, or None if they do not report.

        If they say that their torque is on although the journal says off, correct the journal.
        """
        self.homing.survey(motion)
        feedback = self.driver.locate()
        if feedback and feedback.holding and not self.store.belief.powered:
            parked = lies_at_rest(motion, feedback)
            self.store.record("found the servos on", parked=parked, powered=True)
        return feedback

    def _plan_start(self, motion: Choreographer) -> WayHome:
        """Plan a start from the measured pose, or else at rest. Raise if no way is clear."""
        rig = motion.rig
        feedback = self.locate(motion)
        if feedback is None:
            return self.homing.plan_blind_start(motion)
        self.homing.blocked = True  # Until a way is found, so that recovery asks a person instead.
        servo_limits.raise_if_certain(servo_limits.work_problems(rig, feedback.setups_by_name(rig)))
        try:
            way_home = plan_way_home(motion, feedback, self.store.belief)
        except InputError as refusal:
            self.store.record("found no way home", parked=False)
            raise FaultError(no_way_home(rig, refusal, held_up=self.store.belief.powered)) from None
        self.homing.blocked = False
        return way_home

    def _undo_start(self, before: Belief, error: MachineError) -> None:
        """After a failed start, end any pulses that began, and journal that if it is certain.

        An arm that an earlier process left holding itself up keeps its torque.
        """
        if self.homing.takes_over_held_arm(before):
            return
        try:
            self.driver.power_off()
        except MachineError as failure:
            if isinstance(error, NotReachedError) and isinstance(failure, NotReachedError):
                self.store.record("did not start", parked=before.parked, powered=before.powered)
        else:
            self.store.record("did not start", powered=False)
