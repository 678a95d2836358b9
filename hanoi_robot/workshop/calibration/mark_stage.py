"""The second stage: take each mark, improve the fit with it, and doubt one that disagrees.

It does not know how a mark is taken. That is a `Probe`'s job.
"""

from collections.abc import Callable
from typing import Protocol

from hanoi_robot.errors import MachineError
from hanoi_robot.rig.calibration.fit import Fit
from hanoi_robot.rig.calibration.measurements import Mark, Sighting
from hanoi_robot.workshop.calibration import words
from hanoi_robot.workshop.calibration.notebook import Notebook

QUORUM = 3
"""With fewer marks than this, none can outvote another."""
MOST_DOUBTS = 3


class Probe(Protocol):
    """Whoever or whatever puts the hand on a mark."""

    def sight(self, mark: Mark, *, may_go_back: bool) -> Sighting | None:
        """Return what put the hand on a mark, or None to have the mark before taken again."""

    def adopt(self, belief: Fit) -> None:
        """Hear what may now be relied on, to steer by."""


def reliable_fit(notebook: Notebook, fit: Fit) -> Fit:
    """Return `fit`, or one without marks: one mark may be wrong, and so may two that disagree."""
    enough = notebook.fresh_marks >= (QUORUM if fit.outliers else 2)
    return fit if enough else notebook.fit(lambda _: False)


def teach_marks(notebook: Notebook, probe: Probe, tell: Callable[[str], None]) -> Fit:
    """Take the marks that the notebook lacks. Raise MachineError if no arm fits them."""
    doubted: list[Mark] = []
    taught: list[Mark] = []
    fit = notebook.fit()
    while missing := notebook.missing_marks:
        if sighting := probe.sight(missing[0], may_go_back=bool(taught)):
            taught.append(sighting.mark)
        notebook.note_mark(missing[0] if sighting else taught.pop(), sighting)
        fit = notebook.fit()
        suspects = [miss for miss in fit.outliers if miss.mark not in doubted]
        if suspects and notebook.fresh_marks >= QUORUM and len(doubted) < MOST_DOUBTS:
            tell(f"{words.disagrees(suspects[0])} Please teach it again.")
            doubted.append(suspects[0].mark)
            taught = [mark for mark in taught if mark != doubted[-1]]
            notebook.note_mark(doubted[-1], None)
            fit = notebook.fit()
        probe.adopt(reliable_fit(notebook, fit))
    if not fit.outliers:
        return fit
    worst = fit.outliers[0]
    rest = notebook.fit(lambda mark: mark != worst.mark)
    if rest.outliers:
        raise MachineError(words.no_fit(notebook.rig, fit))
    tell(f"{words.disagrees(worst)} It is left out.")
    probe.adopt(rest)
    return rest
