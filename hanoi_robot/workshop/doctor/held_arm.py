"""Whether an arm is in use, or was left on. Resetting its board would then drop it."""

from collections.abc import Iterator
from pathlib import Path

from hanoi_robot.backends.choice import real_arm_folder
from hanoi_robot.backends.lock import LOCK_NAME
from hanoi_robot.control.journal import JournalError, has_run, read_journal
from hanoi_robot.drivers.operating_system import is_locked
from hanoi_robot.drivers.serial import power_marker
from hanoi_robot.drivers.serial.identity import opening_resets
from hanoi_robot.drivers.tool_watchdog import record
from hanoi_robot.files import state_dir
from hanoi_robot.rig import Rig
from hanoi_robot.workshop.doctor.finding import Finding, Level


def in_use(rig: Rig) -> bool:
    """Return whether a process is driving this rig's real arm."""
    return is_locked(real_arm_folder(rig) / LOCK_NAME)


def left_on(rig: Rig) -> Iterator[Finding]:
    """Yield a finding if the tool was on when its program ended. The arm must not be in use."""
    if tool := record.report(real_arm_folder(rig), in_use=False):
        level = Level.WARNING if tool.code == "tool_released" else Level.PROBLEM
        yield Finding(level, tool.code, tool.message, tool.remedy)


def reset_hazard(rig: Rig, port: str) -> str | None:
    """Return why opening this port could drop an arm, or None if it is safe.

    The journals of all rigs are checked, since --rig is easily forgotten.
    """
    if not opening_resets(port):
        return None
    for folder in sorted(state_dir().glob(f"*/{real_arm_folder(rig).name}")):
        # A running process holds its own port, which then cannot be opened at all.
        if not is_locked(folder / LOCK_NAME) and not _known_parked(folder):
            return (
                f"The arm {folder.parent.name} was not parked. Opening its port resets its board, "
                "which would drop the arm."
            )
    if power_marker.is_marked(port):
        return (
            f"The board on {port} was left with its servos on, perhaps by another user or from "
            "another state folder. Opening its port resets it, which would drop an arm it holds."
        )
    return None


def _known_parked(folder: Path) -> bool:
    """Return whether the arm with this state folder was left parked, or has never been run."""
    try:
        entry = read_journal(folder)
    except JournalError:
        return False
    return entry.belief.parked if entry else not has_run(folder)
