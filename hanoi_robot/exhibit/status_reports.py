"""Describes a running show in the API's response models."""

import math

from hanoi_robot.control.scene import GRIPPER_AT_RISK, ArmState
from hanoi_robot.errors import FaultCode
from hanoi_robot.exhibit.opening_hours import next_opening
from hanoi_robot.exhibit.schemas import (
    DiskMove,
    FaultReport,
    MovePurpose,
    ShowState,
    ShowStatus,
    StaffStatus,
    StaffWarning,
    TurnState,
    WarningKey,
    view_problem,
)
from hanoi_robot.exhibit.settings import SettingsStore
from hanoi_robot.exhibit.show import Show
from hanoi_robot.exhibit.staff_controls import StaffControls
from hanoi_robot.exhibit.statistics import Statistics
from hanoi_robot.exhibit.turn import Turn

TAG_LENGTH = 8


def show_state(show: Show, boot_id: str) -> ShowState:
    """Return all that a visitor's screen shows about the show, apart from the drawing."""
    arm = show.arm
    unconfirmed = arm.unconfirmed_move
    current = next((each for each in arm.queue if each is not unconfirmed), None)
    # A move that is left over from an earlier goal has no number and no reason any more.
    job = None if current and current.job is not arm.job else arm.job
    checking = show.checking
    under_way = None if checking and not arm.scene.move else current
    why = under_way.why if under_way and job else None
    moves_made = job.made if job else 0
    if job and unconfirmed and unconfirmed.job is job:
        moves_made += 1
    is_working = show.on_errand or (show.status is ShowStatus.OPEN and not show.hands_in)
    rest_left_s = show.rest_timer.rest_left_s(show.settings)
    opening = None if show.in_opening_hours else next_opening(show.settings, show.calendar)
    return ShowState(
        boot=boot_id,
        status=show.status,
        back_in_s=_whole_seconds(rest_left_s) if show.status is ShowStatus.RESTING else None,
        opens_at=opening.isoformat(timespec="minutes") if opening else None,
        needs_staff=bool(show.wait_reason or (opening and show.disk_check_due(opening))),
        paused_s=_whole_seconds(show.pause_left_s),
        moving=arm.scene.state is ArmState.MOVING,
        energised=arm.scene.belief.powered,
        title=show.settings.title,
        notice=show.settings.notice,
        language=show.settings.language,
        appearance=show.settings_store.appearance,
        simulated=show.policy.simulated,
        arrangement=arm.scene.arrangement.to_dict(),
        goal=job.goal.to_dict() if job else None,
        move=DiskMove.of(under_way.move) if under_way else None,
        why=MovePurpose.model_validate(why) if why else None,
        moves_made=moves_made,
        moves_total=job.total if job else 0,
        seconds_per_move=round(arm.seconds_per_move, 2),
        turn=_turn_state(show.turn, paused=show.pause_left_s is not None) if show.turn else None,
        camera_wait=view_problem(arm.blocking_view) if is_working else None,
        checking=checking,
        check_failed=arm.scene.fault is not None and arm.scene.fault.code is FaultCode.DRIFT,
        can_stack=show.offers_stacking,
        simulated_table=show.hands.table if arm.is_off else None,
    )


def staff_status(show: Show, staff: StaffControls) -> StaffStatus:
    """Return what staff need to get the show running: the trouble, the steps and the disks."""
    scene = show.arm.scene
    fault = None
    if scene.fault:
        code = scene.fault.code
        fault = FaultReport(
            code=code, message=scene.fault.message, position_known=code.position_known
        )
    # A working arm always has a move in doubt, which is no concern of the staff's.
    is_working = scene.energised and not scene.fault
    warnings = staff_warnings(
        show.settings_store,
        show.statistics,
        uncalibrated=show.machine.uncalibrated_warning,
        gripper_at_risk=GRIPPER_AT_RISK if scene.gripper_at_risk else None,
    )
    return StaffStatus(
        needs=staff.needs,
        actions=staff.actions,
        teachable=staff.teachable,
        reason=show.wait_reason,
        fault=fault,
        arrangement=scene.arrangement.to_dict(),
        known=scene.belief.known,
        in_doubt=None if is_working else DiskMove.of(scene.belief.in_doubt),
        max_disks=show.machine.rig.disks.count,
        warnings=warnings + show.drift_reporter.warnings,
        camera=show.arm.sees_disks,
    )


def staff_warnings(
    settings_store: SettingsStore,
    statistics: Statistics,
    *,
    uncalibrated: str | None = None,
    gripper_at_risk: str | None = None,
) -> list[StaffWarning]:
    """Return the given warnings about the arm, and any about the settings and statistics files."""
    messages: dict[WarningKey, str | None] = {
        "uncalibrated": uncalibrated,
        "gripper_at_risk": gripper_at_risk,
    }
    if damage := settings_store.file.damage:
        messages["settings_unreadable"] = f"{damage} The defaults apply until staff save."
    if damage := statistics.file.damage:
        messages["figures_unreadable"] = f"{damage} The count starts again; a copy is kept."
    messages["cannot_save"] = statistics.save_error
    return [StaffWarning(key=key, message=text) for key, text in messages.items() if text]


def _turn_state(turn: Turn, *, paused: bool) -> TurnState:
    """Return a turn as the API shows it. While `paused`, it offers no move and no Go."""
    can_move = turn.can_move and not paused
    return TurnState(
        id=turn.number,
        tag=turn.token[:TAG_LENGTH],
        mode=turn.mode,
        phase=turn.phase,
        board=turn.board.to_dict(),
        goal=turn.goal.to_dict(),
        moves=len(turn.history),
        fewest=turn.fewest_moves,
        hints=turn.hints_taken,
        hint=DiskMove.of(turn.hint),
        can_move=can_move,
        can_undo=can_move and bool(turn.history),
        seconds_left=_whole_seconds(turn.seconds_left),
        out_of_time=turn.out_of_time,
        robot_moves=turn.robot_moves,
        seconds=int(turn.race_s),
        winner=turn.winner,
        result=turn.result,
        can_go=turn.can_go and not paused,
        problem=view_problem(turn.problem),
    )


def _whole_seconds(seconds: float | None) -> int | None:
    """Round a countdown up to whole seconds, and never below zero. None stays None."""
    return None if seconds is None else max(math.ceil(seconds), 0)
