"""The search for a rig that works: `design` starts it from an arm, and `check` from a whole rig."""

from collections.abc import Callable
from typing import NamedTuple

from hanoi_robot.errors import InputError, MachineError
from hanoi_robot.rig import Rig
from hanoi_robot.workshop.check.report import CheckReport
from hanoi_robot.workshop.design.bare_arm import read_bare_arm
from hanoi_robot.workshop.design.designer import Designer
from hanoi_robot.workshop.design.remedies import explain_failure
from hanoi_robot.workshop.design.rig_toml import designed_text

USUAL_DISKS = 5
FEWEST_DISKS = 3
MOST_DISKS = 8
EFFORT = 900
"""The search may use this many simulated runs for each number of disks."""


class Design(NamedTuple):
    """A designed rig, with the text of its file and the result of its check."""

    text: str
    rig: Rig
    report: CheckReport
    kept: Rig | None
    """The rig that it was designed from, if that rig's puzzle was kept."""


def design_for(
    text: str,
    source: str,
    *,
    disks: int | None = None,
    keep_puzzle: bool = False,
    on_step: Callable[[str], None] = lambda _: None,
) -> Design:
    """Design a puzzle, its place and the motion settings for the arm in a rig file's text.

    `source` names the file in messages. Without `disks`, use as many as work. If nothing works,
    raise MachineError, which names a change to the arm that would help.
    """
    arm = read_bare_arm(text, source, keep_puzzle=keep_puzzle)
    most = min(arm.disks.count, MOST_DISKS) if keep_puzzle else USUAL_DISKS
    wanted = disks or most
    if keep_puzzle and wanted > most:
        raise InputError(f"{source} has {most} disks. Give --disks {most} or fewer.")
    counts = range(wanted, min(wanted, FEWEST_DISKS) - 1, -1)
    designer = Designer(keep_puzzle=keep_puzzle, effort=EFFORT, on_step=on_step)
    found = designer.design(arm, counts)
    if found is None:
        raise MachineError(explain_failure(arm, counts, designer))
    rig, report = found
    if disks and rig.disks.count < disks:
        raise MachineError(
            f"This arm cannot move {disks} disks reliably, but it can move {rig.disks.count}. "
            f"Design again with --disks {rig.disks.count}."
        )
    return Design(designed_text(text, arm, rig), rig, report, arm if keep_puzzle else None)
