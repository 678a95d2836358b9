"""Takes each mark, improves the fit with it, and asks again for one that disagrees with the rest.

How a mark is measured is up to the teaching method.
"""

from collections.abc import Callable

from hanoi_robot.errors import SAME_ARM, MachineError
from hanoi_robot.rig.calibration.fit import Fit, MarkResidual
from hanoi_robot.rig.calibration.measurements import Mark, Sighting
from hanoi_robot.workshop.calibration.notebook import Notebook

QUORUM = 3
"""With fewer marks than this, it is not known which of two that disagree is wrong."""
MOST_REPEATS = 3
"""At most this many marks are taught a second time because they disagree."""


def reliable_fit(notebook: Notebook, fit: Fit) -> Fit:
    """Return `fit` if it has enough marks to steer the arm by, or else a fit without any marks.

    One mark alone may be wrong, and so may either of two that disagree.
    """
    enough = notebook.fresh_marks >= (QUORUM if fit.outliers else 2)
    return fit if enough else notebook.fit(lambda mark: False)


def teach_marks(
    notebook: Notebook,
    sight: Callable[[Mark, bool], Sighting | None],
    tell: Callable[[str], None],
    adopt: Callable[[Fit], None] = lambda fit: None,
) -> Fit:
    """Take the marks that the notebook lacks, and return the fit. Raise MachineError if none fits.

    `sight(mark, may_go_back)` measures one mark, or returns None to go back to the mark before.
    After each mark, `adopt` is given a fit that is safe to steer by.
    """
    repeated: list[Mark] = []
    taught: list[Mark] = []
    fit = notebook.fit()
    while missing := notebook.missing_marks:
        if sighting := sight(missing[0], bool(taught)):
            taught.append(sighting.mark)
            notebook.note_mark(sighting.mark, sighting)
        else:
            notebook.note_mark(taught.pop(), None)
        fit = notebook.fit()
        worst = next((outlier for outlier in fit.outliers if outlier.mark not in repeated), None)
        if worst and notebook.fresh_marks >= QUORUM and len(repeated) < MOST_REPEATS:
            tell(f"{_disagreement(worst)} Please teach it again.")
            repeated.append(worst.mark)
            taught = [mark for mark in taught if mark != worst.mark]
            notebook.note_mark(worst.mark, None)
            fit = notebook.fit()
        adopt(reliable_fit(notebook, fit))
    if fit.outliers:
        fit = _without_worst_mark(notebook, fit, tell)
        adopt(fit)
    return fit


def _without_worst_mark(notebook: Notebook, fit: Fit, tell: Callable[[str], None]) -> Fit:
    """Refit without the worst outlier, and say so. Raise MachineError if others disagree too."""
    worst = fit.outliers[0]
    rest = notebook.fit(lambda mark: mark != worst.mark)
    if rest.outliers:
        lengths = notebook.rig.arm.lengths
        key = max(lengths, key=lambda key: abs(fit.shifts[f"arm.{key}"]))
        raise MachineError(
            f"No arm like the rig file's fits these marks. {_disagreement(worst)} Check that no "
            "horn or peg is loose, and check the pegs' places and heights. Measure the arm's "
            f"lengths, starting with arm.{key}, {lengths[key]}. Then run `hanoi-robot calibrate "
            f"--peg {worst.mark.peg}`, or `--restart`, {SAME_ARM}."
        )
    tell(f"{_disagreement(worst)} It is left out of the fit.")
    return rest


def _disagreement(outlier: MarkResidual) -> str:
    """Return a sentence on how far one mark is from where the other marks put it."""
    return (
        f"The mark at {outlier.mark} is {outlier.held_out_mm:.0f} mm from where the other marks "
        "put it."
    )
