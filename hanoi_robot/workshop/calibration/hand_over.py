"""Has a person take an arm that cannot be trusted to lay itself down."""

from hanoi_robot.control.recovery import RecoveryStep
from hanoi_robot.errors import FaultError
from hanoi_robot.workshop.calibration.direct_drive import DirectDrive
from hanoi_robot.workshop.calibration.questions import Key, Operator, Question


def hand_over(drive: DirectDrive, operator: Operator, why: BaseException | None = None) -> None:
    """If the arm is still on, have a person support it, switch it off, and have it laid at rest.

    If nobody answers, the arm is left holding its pose.
    """
    stopped = f"Stopped. {why.fault.message} " if isinstance(why, FaultError) else ""
    questions = {
        RecoveryStep.POWER_OFF: Question(
            f"{stopped}Support the arm, which is about to go limp.",
            {(Key.ENTER,): "let go"},
            title="Take the arm",
            releases=True,
        ),
        RecoveryStep.LAY_AT_REST: Question(
            "The servos are off. Lay the hand in its resting place.",
            pose=drive.rest_pose,
            title="Lay the arm at rest",
        ),
    }
    if drive.energised:
        drive.put_away(lambda step: operator.ask(questions[step]) if step in questions else None)
