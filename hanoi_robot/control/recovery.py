"""The one way back to a running arm. The terminal, Python, wizard and exhibit only present it."""

from collections.abc import Callable
from enum import StrEnum

from hanoi_robot.control import requests as ask
from hanoi_robot.control.controller import Controller
from hanoi_robot.control.scene import Scene
from hanoi_robot.errors import FaultError


class RecoveryStep(StrEnum):
    """What a person does, or agrees to. The values are those of the exhibit's API."""

    POWER_OFF = "release"
    """Support the arm while its servos are switched off."""
    CLEAR = "clear"
    PARK = "park"
    LAY_AT_REST = "rest"
    PLACE_DISKS = "disks"


def steps(
    scene: Scene, *, check_arm: bool = False, check_disks: bool = False, may_park: bool = True
) -> list[RecoveryStep]:
    """Return, in order, what must be done before the arm can work. The checks add a person's look.

    A step leaves the list only when the scene shows its effect. No hand is asked near the arm
    until its servos are known to be off.
    """
    belief, fault = scene.belief, scene.fault
    grave = fault is not None and not fault.code.can_go_on
    homing = scene.finds_itself and not (scene.energised or belief.parked)
    steerable = may_park and (scene.energised or homing) and not (grave or scene.no_way_home)
    lay = check_arm or not (steerable or belief.parked)
    place = check_disks or not (belief.known if steerable else belief.certain)
    at_risk = scene.energised or grave or lay or place
    needed = (
        (RecoveryStep.POWER_OFF, belief.powered and at_risk and not steerable),
        (RecoveryStep.CLEAR, fault is not None and not grave),
        (RecoveryStep.PARK, steerable and (lay or place or homing)),
        (RecoveryStep.LAY_AT_REST, lay),
        (RecoveryStep.PLACE_DISKS, place),
        (RecoveryStep.CLEAR, grave),
    )
    return [step for step, is_needed in needed if is_needed]


def request_for(step: RecoveryStep, source: str) -> ask.Request:
    """Return what carries out a step other than `PLACE_DISKS`, on the word of `source`."""
    requests: dict[RecoveryStep, ask.Request] = {
        RecoveryStep.POWER_OFF: ask.PowerOff(supported=True),
        RecoveryStep.CLEAR: ask.Clear(),
        RecoveryStep.PARK: ask.Park(release=True),
        RecoveryStep.LAY_AT_REST: ask.LaidAtRest(source),
    }
    return requests[step]


def recover_arm(
    controller: Controller,
    source: str,
    present: Callable[[RecoveryStep], object],
    *,
    may_park: bool = True,
) -> None:
    """Take the steps that come before placing the disks. `present` returns once one is agreed."""
    while (left := steps(controller.scene, may_park=may_park)) and left[
        0
    ] is not RecoveryStep.PLACE_DISKS:
        present(left[0])
        try:
            controller.call(request_for(left[0], source))
        except FaultError:
            # If the arm cannot park itself, the next steps have a person take it.
            if left[0] is not RecoveryStep.PARK or RecoveryStep.PARK in steps(
                controller.scene, may_park=may_park
            ):
                raise
