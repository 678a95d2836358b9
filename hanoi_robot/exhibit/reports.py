"""Puts the show's state into the documents that screens read."""

import math

from hanoi_robot.control.scene import GRIPPER_AT_RISK
from hanoi_robot.control.scene import ArmState as ArmState
from hanoi_robot.control.start_up import UNCALIBRATED
from hanoi_robot.exhibit import documents as doc
from hanoi_robot.exhibit.figures import Figures
from hanoi_robot.exhibit.hours import next_opening
from hanoi_robot.exhibit.json_store import StoredFile
from hanoi_robot.exhibit.settings import Settings
from hanoi_robot.exhibit.show import Show
from hanoi_robot.exhibit.staff import Staff
from hanoi_robot.exhibit.turn import Turn
from hanoi_robot.planner.explain import MoveReason

TAG_LENGTH = 8


def state(show: Show, boot: str) -> doc.State:
    arm, settings, status = show.arm, show.settings, show.status
    step = next(iter(arm.steps[arm.unconfirmed :]), None)
    route = step.route if step else arm.route
    landed = sum(each.route is route for each in arm.steps[: arm.unconfirmed])
    working = status is doc.Status.OPEN and not show.hands_in
    opening = None if show.in_hours else next_opening(settings, show.calendar)
    return doc.State(
        boot=boot,
        status=status,
        back_in_s=_whole(show.rests.left_s(settings)) if status is doc.Status.RESTING else None,
        opens_at=opening.isoformat(timespec="minutes") if opening else None,
        needs_staff=bool(show.hold or (opening and show.check_due_at(opening))),
        paused_s=_whole(show.pause_left_s),
        moving=arm.scene.state is ArmState.MOVING,
        energised=arm.scene.belief.powered,
        title=settings.title,
        notice=settings.notice,
        language=settings.language,
        simulated=not show.machine.real,
        arrangement=arm.scene.arrangement.to_dict(),
        goal=route.goal.to_dict() if route else None,
        move=doc.DiskMove.of(step.move if step else None),
        why=_purpose(step.why) if step and step.why else None,
        moves_made=route.made + landed if route else 0,
        moves_total=route.total if route else 0,
        seconds_per_move=round(arm.seconds_per_move, 2),
        turn=_turn(show.turn, paused=show.pause_left_s is not None) if show.turn else None,
        camera_wait=doc.cause_of(arm.waiting) if working else None,
        can_stack=show.offers_stacking,
    )


def staff_status(show: Show, staff: Staff) -> doc.StaffStatus:
    belief, fault, report = show.arm.scene.belief, show.arm.scene.fault, None
    if fault:
        known = fault.code.position_known
        report = doc.FaultReport(code=fault.code, message=fault.message, position_known=known)
    return doc.StaffStatus(
        needs=staff.needs,
        actions=staff.actions,
        reason=show.hold,
        fault=report,
        arrangement=belief.arrangement.to_dict(),
        known=belief.known,
        in_doubt=doc.DiskMove.of(
            belief.in_doubt if fault or not show.arm.scene.energised else None
        ),
        max_disks=show.machine.rig.disks.count,
        warnings=warnings(show),
        camera=show.arm.camera is not None,
    )


def warnings(show: Show) -> list[doc.StaffWarning]:
    machine = show.machine
    about_the_arm: dict[doc.WarningKey, str | None] = {
        "uncalibrated": UNCALIBRATED if machine.real and not machine.calibrated else None,
        "gripper_at_risk": GRIPPER_AT_RISK if show.arm.scene.gripper_at_risk else None,
    }
    return _listed(about_the_arm) + file_warnings(show.settings_file, show.figures)


def file_warnings(settings_file: StoredFile[Settings], figures: Figures) -> list[doc.StaffWarning]:
    """Return the warnings about the exhibit's own files."""
    settings = settings_file.damage
    tally = figures.file.damage
    messages: dict[doc.WarningKey, str | None] = {
        "settings_unreadable": settings and f"{settings} The defaults apply until staff save.",
        "figures_unreadable": tally and f"{tally} The count starts again; a copy is kept.",
        "cannot_save": figures.save_error,
    }
    return _listed(messages)


def _listed(messages: dict[doc.WarningKey, str | None]) -> list[doc.StaffWarning]:
    return [doc.StaffWarning(key=key, message=text) for key, text in messages.items() if text]


def _turn(turn: Turn, *, paused: bool) -> doc.TurnState:
    can_move = turn.can_move and not paused
    return doc.TurnState(
        id=turn.number,
        tag=turn.token[:TAG_LENGTH],
        mode=turn.mode,
        phase=turn.phase,
        board=turn.board.to_dict(),
        goal=turn.goal.to_dict(),
        moves=len(turn.history),
        fewest=turn.fewest,
        hints=turn.hints,
        hint=doc.DiskMove.of(turn.hint),
        can_move=can_move,
        can_undo=can_move and bool(turn.history),
        seconds_left=_whole(turn.seconds_left),
        out_of_time=turn.out_of_time,
        robot_moves=turn.robot_moves,
        seconds=int(turn.race_s),
        winner=turn.winner,
        result=turn.result,
        can_go=turn.can_go and not paused,
        problem=doc.cause_of(turn.problem),
    )


def _purpose(reason: MoveReason) -> doc.Purpose:
    so_that = doc.DiskMove(**reason.so_that._asdict())
    return doc.Purpose(disks=reason.disks, peg=reason.peg, so_that=so_that)


def _whole(seconds: float | None) -> int | None:
    return None if seconds is None else max(math.ceil(seconds), 0)
