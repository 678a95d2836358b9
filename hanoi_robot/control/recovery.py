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
    CHECK_DRIFT = "check_drift"
    """Have the arm check itself for drift, which moves it."""


def steps(
    scene: Scene,
    *,
    check_arm: bool = False,
    check_disks: bool = False,
    check_drift: bool = False,
    may_park: bool = True,
) -> list[RecoveryStep]:
    """Return, in order, what must be done before the arm can work.

    `check_arm` and `check_disks` have a person look at those even if nothing is known to be wrong.
    Without `may_park`, the arm is never asked to move. A step leaves the list only when the scene
    shows its effect, and no hand is asked near the arm until its servos are known to be off.

    For `check_drift`, give `DriftWatch.in_doubt`, which lasts until a check has passed. A presenter
    that leaves it out loses nothing but the step: the check still comes before the first grip.
    """
    belief = scene.belief
    grave = scene.fault is not None and not scene.fault.code.can_go_on
    homing = scene.can_start and not (scene.energised or belief.parked)
    can_park = may_park and (scene.energised or homing) and not (grave or scene.no_way_home)
    lay_arm = check_arm or not (can_park or belief.parked)
    # An arm that parks itself first finishes the move in doubt.
    disks_known = belief.known if can_park else belief.certain
    place_disks = check_disks or not disks_known
    must_be_off = scene.energised or grave or lay_arm or place_disks
    can_clear = scene.fault is not None and not grave
    needed = (
        (RecoveryStep.POWER_OFF, belief.powered and must_be_off and not can_park),
        (RecoveryStep.CLEAR, can_clear and can_park),
        (RecoveryStep.PARK, can_park and (lay_arm or place_disks or homing)),
        (RecoveryStep.LAY_AT_REST, lay_arm),
        # Whoever holds a limp arm must lay it down before they can shut a guard's door.
        (RecoveryStep.CLEAR, can_clear and not can_park),
        (RecoveryStep.PLACE_DISKS, place_disks),
        (RecoveryStep.CLEAR, grave),
        (RecoveryStep.CHECK_DRIFT, check_drift),
    )
    return [step for step, is_needed in needed if is_needed]


def request_for(step: RecoveryStep, source: str) -> ask.Request:
    """Return the request for a step. The journal will name `source`.

    `PLACE_DISKS` and `CHECK_DRIFT` have none, since each takes more than one fixed request.
    """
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
    """Carry out the steps of recovery that come before placing the disks.

    `present` is called before each, and returns once a person agrees. The journal names `source`.
    """
    while left := steps(controller.scene, may_park=may_park):
        step = left[0]
        if step is RecoveryStep.PLACE_DISKS:
            return
        present(step)
        try:
            controller.call(request_for(step, source))
        except FaultError:
            # If the arm turns out to be unable to park, the next steps have a person take it.
            if step is not RecoveryStep.PARK or step in steps(controller.scene, may_park=may_park):
                raise
