"""The search for a rig that works: `design` starts it from an arm, and `check` from a whole rig."""

from collections.abc import Callable
from typing import NamedTuple

from hanoi_robot.errors import InputError, MachineError
from hanoi_robot.planner.formats import counted
from hanoi_robot.rig import Rig
from hanoi_robot.workshop.check.report import CheckReport
from hanoi_robot.workshop.design.bare_arm import read_bare_arm
from hanoi_robot.workshop.design.designer import Designer
from hanoi_robot.workshop.design.remedies import Remedy, failure_cause, find_remedy
from hanoi_robot.workshop.design.rig_toml import designed_text, key_edits, with_changes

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


class Offer(NamedTuple):
    """A design that works once the owner has made a change."""

    action: str
    """What the owner must do, as an order: "drill the holes to 9 mm"."""
    edits: list[str]
    """The rig file's keys that record the change, as `table.key = value`."""
    design: Design


class NoDesignError(MachineError):
    """No design works for the arm as it is. `offer` is one that works after a change, if any."""

    def __init__(self, cause: str, offer: Offer | None) -> None:
        """Word the error. `cause` follows "because"."""
        self.offer = offer
        self.finding = f"No design works, because {cause}."
        """The cause and any remedy, for somebody who has no rig file to edit."""
        if offer:
            disks = counted(offer.design.rig.disks.count, "disk")
            self.finding += f" If you can {offer.action}, the arm can move {disks}."
            next_step = f"Then set {', '.join(offer.edits)}, and design again."
        else:
            self.finding += " No one change to a joint, a servo, a length or the tool fixes that."
            next_step = "Check the file's figures against the arm, and design again."
        super().__init__(f"{self.finding} {next_step}")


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
    raise NoDesignError, which names a change to the arm or its puzzle that was seen to help.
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
        remedy = find_remedy(arm, counts, designer)
        if remedy is None:
            raise NoDesignError(failure_cause(arm, counts, designer), None)
        raise NoDesignError(remedy.cause, _offer(text, arm, remedy, keep_puzzle=keep_puzzle))
    rig, report = found
    if disks and rig.disks.count < disks:
        raise MachineError(
            f"This arm cannot move {disks} disks reliably, but it can move {rig.disks.count}. "
            f"Design again with --disks {rig.disks.count}."
        )
    return Design(designed_text(text, arm, rig), rig, report, arm if keep_puzzle else None)


def _offer(text: str, arm: Rig, remedy: Remedy, *, keep_puzzle: bool) -> Offer:
    """Return a remedy's design with the text of its file. `text` describes `arm`, unchanged."""
    changed_text = with_changes(text, arm, remedy.changed)
    design = Design(
        designed_text(changed_text, remedy.changed, remedy.designed),
        remedy.designed,
        remedy.report,
        remedy.changed if keep_puzzle else None,
    )
    return Offer(remedy.action, key_edits(arm, remedy.changed), design)
