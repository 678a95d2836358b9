"""Plans the start of an arm whose servos report, before its torque goes on."""

from typing import NamedTuple

from hanoi_robot.control.belief import Belief
from hanoi_robot.drivers.driver import Feedback, Frame
from hanoi_robot.errors import Fault, FaultCode, InputError
from hanoi_robot.motion import Choreographer
from hanoi_robot.motion.homing import HOMING_SPEED, carrying_stance, lies_at_rest, unfold
from hanoi_robot.motion.unfolding import NoWayError
from hanoi_robot.rig import Rig


class WayHome(NamedTuple):
    first: Frame
    """The frame to energise with."""
    frames: tuple[Frame, ...] = ()
    """From there to the rest pose. There are none if it lies there, or may be holding a disk."""


def plan_way_home(motion: Choreographer, feedback: Feedback, belief: Belief) -> WayHome:
    """Return how to start from the measured pose, or raise InputError if no way is clear."""
    if lies_at_rest(motion, feedback):
        return WayHome(motion.frame(motion.rest))
    slow = Choreographer(motion.rig, HOMING_SPEED)
    move = belief.in_doubt
    if move and (carrying := carrying_stance(motion.rig, feedback, move.disk)):
        # Only a squeeze shows whether the disk is there, so the sequencer chooses the way then.
        setting_down = slow.set_down(carrying, belief.arrangement, move)
        slow.park(setting_down.end, belief.arrangement.after(move))
        return WayHome(motion.frame(carrying))
    unfolding = unfold(slow, feedback, belief.arrangement)
    parking = slow.park(unfolding.end, belief.arrangement)
    return WayHome(unfolding.first, unfolding.frames + parking.frames)


def no_way_home(rig: Rig, refusal: InputError, *, held_up: bool) -> Fault:
    """Return the fault for an arm that cannot start. One that is `held_up` has its torque on."""
    why = f"It has no clear way to its resting place: {refusal}."
    if not isinstance(refusal, NoWayError):
        why = str(refusal)
    if held_up:
        return Fault(FaultCode.STOPPED, f"The arm cannot park. {why}")
    return Fault(
        FaultCode.PULSE_REFUSED,
        f"The arm was not switched on. {why} Take any disk out of its hand. Lay the hand on its "
        f"resting place, {resting_place(rig)}, with the fingers side by side. Then try again. If "
        "it lies there already, run `hanoi-robot calibrate`.",
    )


def resting_place(rig: Rig) -> str:
    """Say where the resting place is."""
    rest = rig.rest
    side = "left" if rest.angle_deg < 0 else "right"
    return (
        f"{rest.radius_mm:g} mm from the base, {abs(rest.angle_deg):g} degrees to the {side} as a "
        "visitor sees it"
    )
