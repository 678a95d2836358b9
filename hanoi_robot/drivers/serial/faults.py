"""Translates the board's fault numbers into faults with a message."""

from hanoi_robot.drivers.driver import STOPPED
from hanoi_robot.drivers.serial.messages import (
    LONGEST_PULSE_US,
    SHORTEST_PULSE_US,
    BoardFault,
    BoardSetup,
    BoardStatus,
)
from hanoi_robot.errors import Fault, FaultCode
from hanoi_robot.rig.boards import BoardFamily


def explain(status: BoardStatus, setup: BoardSetup, family: BoardFamily) -> Fault | None:
    """Return the fault that the board's status reports, with its message, or None."""
    match status.fault:
        case BoardFault.NONE:
            return None
        case BoardFault.STOPPED:
            return STOPPED
        case BoardFault.STOP_SWITCH:
            return Fault(
                FaultCode.STOP_SWITCH,
                f"The stop switch on pin {status.culprit} has opened. Close it; if it is closed, "
                "check its wires.",
            )
        case BoardFault.HOST_SILENT:
            return Fault(
                FaultCode.HOST_SILENT,
                "The board heard nothing for a second in mid-move, so it stopped the arm. Either "
                "the computer stalled or the USB cable is faulty.",
            )
        case BoardFault.ON_TOO_LONG:
            return next((each.timeout for each in setup.switches if each.holds_disk), STOPPED)
        case BoardFault.BAD_PIN:
            return Fault(
                FaultCode.PULSE_REFUSED,
                f"The board refused pin {status.culprit}. {family.pin_rule} Change "
                "[wiring.serial] in the rig file.",
            )
    return Fault(FaultCode.PULSE_REFUSED, f"The board refused {_refused(status, setup)}.")


def _refused(status: BoardStatus, setup: BoardSetup) -> str:
    """Describe the range or frame that the board refused, to follow "The board refused"."""
    servo = setup.channels[min(status.culprit, len(setup.channels) - 1)]
    limits = f"{servo.min_us} to {servo.max_us} us"
    if status.fault == BoardFault.BAD_LIMITS:
        return (
            f"the {servo.name} servo's range of {limits}; it makes pulses of {SHORTEST_PULSE_US} "
            f"to {LONGEST_PULSE_US} us. Change min_us and max_us in the rig file"
        )
    if status.fault == BoardFault.STEP_TOO_LARGE:
        cause = f"step further than the {servo.max_step_us} us that it can follow"
    else:
        cause = f"leave its range of {limits}"
    return f"a frame: the {servo.name} servo would {cause}. Run `hanoi-robot check`"
