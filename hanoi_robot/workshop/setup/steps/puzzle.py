"""Step 2: a puzzle that the owner has, or a new one, and its design for this arm."""

from dataclasses import replace
from functools import partial

from hanoi_robot.errors import InputError
from hanoi_robot.rig.loading import parse_rig
from hanoi_robot.workshop.check.reliability import Trials
from hanoi_robot.workshop.check.report import CheckReport, check_rig
from hanoi_robot.workshop.design import (
    Design,
    NoDesignError,
    PuzzleKind,
    design_for,
    other_puzzle,
    puzzle_kinds,
)
from hanoi_robot.workshop.design.summary import design_rows
from hanoi_robot.workshop.measuring.bought_puzzle import (
    DIAMETERS,
    PUZZLE_DIMENSIONS,
    BoughtPuzzle,
    measurement_doubt,
    read_measurement,
    takes_bought_puzzles,
    with_puzzle,
)
from hanoi_robot.workshop.measuring.kits import arm_kits, with_corrected_lengths
from hanoi_robot.workshop.page.advice import in_page_words
from hanoi_robot.workshop.page.page import StepChosen
from hanoi_robot.workshop.page.screen import Button, Screen
from hanoi_robot.workshop.setup.answers import MeasuredArm, PuzzleWish, StoredDesign
from hanoi_robot.workshop.setup.bench import Bench
from hanoi_robot.workshop.setup.forms import NEXT, FormReading, LengthForm, Typed
from hanoi_robot.workshop.setup.layout_screen import OTHER_KIND, show_layout
from hanoi_robot.workshop.setup.long_work import Tell, work_or_cancel
from hanoi_robot.workshop.setup.rig_file import is_brought

OWNED = "owned"
_CHOICES = {
    OWNED: ("I own one", "Three pegs in a row on a board. You measure it with a ruler."),
    PuzzleKind.PEGS: (
        "Design one with pegs",
        "The classic puzzle, sized for your arm. You can print it, or saw it from wood.",
    ),
    PuzzleKind.NESTING: (
        "Design one that nests",
        "No pegs: a cone on each disk centres the next. It needs a 3D printer.",
    ),
}
"""The label and the text of each way to a puzzle."""
_EXAMPLE = {each.key: each.usual_mm for each in PUZZLE_DIMENSIONS} | {
    DIAMETERS.key: (25, 35, 45, 55, 65)
}
"""What is drawn for a measurement that is not there yet."""


def is_done(bench: Bench) -> bool:
    """Say whether there is a design for the arm as it is measured, and the owner has built it."""
    design = bench.progress.current.answers.current_design
    return is_brought(bench) or (design is not None and design.is_built)


def run(bench: Bench) -> None:
    """Lead from the choice of a puzzle to its parts. An owner who has a design begins at those."""
    if is_brought(bench):
        show_layout(bench, None)
        return
    arm = bench.progress.current.answers.arm
    assert arm is not None
    _offer_to_keep_built_puzzle(bench, arm)
    answers = bench.progress.current.answers
    design = None if answers.is_measuring_puzzle else answers.current_design
    while True:
        while design is None:
            design = _design(bench, arm, _ask_wish(bench, arm))
        bench.progress.answer(design=design, is_measuring_puzzle=False)
        pressed = show_layout(bench, design)
        if pressed == NEXT:
            bench.progress.answer(design=design.model_copy(update={"is_built": True}))
            return
        if pressed == OTHER_KIND:
            design = _design(bench, arm, PuzzleWish(kind=design.other_kind)) or design
        else:
            design = None


def _offer_to_keep_built_puzzle(bench: Bench, arm: MeasuredArm) -> None:
    """After a length was corrected, keep a puzzle that is screwed down, if it still works."""
    built = bench.progress.current.answers.design
    if not built or not built.is_built or built.arm == arm or built.arm.kit != arm.kit:
        return
    question = Screen(
        "You have changed a length",
        "Your puzzle was laid out for the earlier lengths. After a small correction it can usually "
        "stay. A new design may need new parts.",
        {"anew": Button("Design it again"), "keep": Button("Keep it where it stands", "main")},
    )
    checking = Screen("Checking your puzzle", "It is being solved with the new lengths.")
    while bench.page.ask(question) == "keep":
        try:
            kept = work_or_cancel(bench.page, checking, partial(_kept_for, arm, built))
        except InputError as error:
            question = replace(
                question,
                text="Measure again in step 1, or have the puzzle laid out again.",
                buttons={"anew": Button("Design it again", "main")},
                problem=str(error),
            )
            continue
        if kept:
            bench.progress.answer(design=kept)
            return


def _kept_for(arm: MeasuredArm, built: StoredDesign, tell: Tell) -> StoredDesign:
    """Return a design with an arm's corrected lengths. Raise InputError if it fails `check` so."""
    text = with_corrected_lengths(arm_kits()[arm.kit], built.text, built.arm.text, arm.text)
    try:
        rig = parse_rig(text, "Your arm")
    except InputError:
        raise InputError("With these lengths, the arm cannot reach the puzzle.") from None
    report = check_rig(rig, 1.0, Trials(), tell)
    if not report.passed:
        why = report.survey.refusal or "Too many simulated arms fail."
        raise InputError(f"With these lengths, the puzzle does not work where it stands. {why}")
    return built.model_copy(update={"arm": arm, "text": text, "trial": _trial(report)})


def _ask_wish(bench: Bench, arm: MeasuredArm) -> PuzzleWish:
    """Ask which puzzle the owner wants, and for the measurements of one that they own."""
    while True:
        if not bench.progress.current.answers.is_measuring_puzzle or not _may_own(arm):
            choice = _ask_choice(bench, arm)
            bench.progress.answer(is_measuring_puzzle=choice == OWNED)
            if choice != OWNED:
                return PuzzleWish(kind=choice)
        if wish := _ask_measurements(bench):
            return wish
        bench.progress.answer(is_measuring_puzzle=False)


def _may_own(arm: MeasuredArm) -> bool:
    """Say whether the arm's tool can take a bought puzzle's disks."""
    return takes_bought_puzzles(arm_kits()[arm.kit].rig)


def _ask_choice(bench: Bench, arm: MeasuredArm) -> str:
    """Show the ways to a puzzle that this arm's tool allows, and return the one chosen."""
    names: list[str] = list(puzzle_kinds(arm_kits()[arm.kit].rig))
    text = "The program finds a place for it where your arm is both reliable and quick."
    if _may_own(arm):
        names.insert(0, OWNED)
    else:
        text += "\nThis arm's tool takes a disk by its top, so it cannot use a puzzle with pegs."
    buttons = {name: Button(_CHOICES[name][0], "in view") for name in names}
    design = bench.progress.current.answers.current_design
    data = {
        "cards": [{"button": name, "text": _CHOICES[name][1], "icon": name} for name in names],
        "chosen": (design.wish.kind or OWNED) if design else None,
    }
    pressed = bench.page.ask(
        Screen("Which puzzle?", text, buttons | {"back": Button("Back")}, view="cards", data=data)
    )
    if pressed == "back":
        raise StepChosen("kit")
    return pressed


def _ask_measurements(bench: Bench) -> PuzzleWish | None:
    """Ask for a bought puzzle's measurements. Return None if the owner goes back."""
    form = LengthForm(
        bench.page,
        PUZZLE_DIMENSIONS,
        bench.progress.current.answers.typed_puzzle,
        _read,
        lambda typed: bench.progress.answer(typed_puzzle=typed),
    )
    measurements = form.ask(
        Screen(
            "Measure your puzzle",
            "Take the hole and the peg to half a millimetre. The rest may be rougher.",
            {"back": Button("Back"), NEXT: Button("Find a place for it", "main", "Enter")},
            view="puzzle_lengths",
        )
    )
    return None if measurements is None else PuzzleWish(measurements=measurements)


def _read(typed: Typed) -> FormReading:
    """Read a puzzle's fields, all of which are needed. The drawing is its likely measurements."""
    reading = FormReading()
    for dimension in PUZZLE_DIMENSIONS:
        key = dimension.key
        try:
            if not typed.get(key, "").strip():
                raise InputError("Measure this too.")
            reading.lengths_mm[key] = read_measurement(dimension, typed[key], reading.lengths_mm)
        except InputError as error:
            reading.problems[key] = str(error)
            continue
        if doubt := measurement_doubt(dimension, reading.lengths_mm[key]):
            reading.doubts[key] = doubt
    likely = {key: mm for key, mm in reading.lengths_mm.items() if key not in reading.doubts}
    reading.drawing = {"sizes_mm": _EXAMPLE | likely, "measured": list(likely)}
    return reading


def _design(bench: Bench, arm: MeasuredArm, wish: PuzzleWish) -> StoredDesign | None:
    """Return a design for a wish, or None if the owner cancels or will make no change for one."""
    earlier = bench.progress.current.answers.current_design
    if earlier and earlier.wish == wish:
        return earlier
    screen = Screen(
        "Designing" if wish.kind else "Finding a place for your puzzle",
        "Layouts are being tried on simulated arms, each with errors of its own. That takes "
        "one to three minutes, and several times as long on a Raspberry Pi.",
    )
    try:
        return work_or_cancel(bench.page, screen, partial(_search, arm, wish))
    except NoDesignError as error:
        return _offer_remedy(bench, arm, wish, error)


def _search(arm: MeasuredArm, wish: PuzzleWish, tell: Tell) -> StoredDesign:
    """Design for a wish, and see what the other kind of puzzle would give. Raise NoDesignError."""
    if wish.kind is None:
        text = with_puzzle(arm.text, BoughtPuzzle(**wish.measurements))  # type: ignore[arg-type]
        return _stored(arm, wish, design_for(text, "Your arm", keep_puzzle=True, on_step=tell))
    design = design_for(arm.text, "Your arm", puzzle=PuzzleKind(wish.kind), on_step=tell)
    stored = _stored(arm, wish, design)
    if other := other_puzzle(design, on_step=tell):
        return stored.model_copy(update={"other_kind": other.puzzle, "other_result": str(other)})
    return stored


def _offer_remedy(
    bench: Bench, arm: MeasuredArm, wish: PuzzleWish, error: NoDesignError
) -> StoredDesign | None:
    """Say why nothing works. Return the design that follows a change, if the owner will make it."""
    offer = error.offer
    buttons = {"back": Button("Back")}
    text = "Check your measurements, here and in step 1, or choose another puzzle."
    if offer:
        buttons["accept"] = Button(f"I will {offer.action}", "main")
        text = f"That change was tried on simulated arms, and works.\nOr go back. {text}"
    title = "One change is needed" if offer else "This puzzle does not work with this arm"
    pressed = bench.page.ask(Screen(title, text, buttons, problem=in_page_words(error.finding)))
    if offer and pressed == "accept":
        return _stored(arm, wish, offer.design).model_copy(update={"change": offer.action})
    return None


def _stored(arm: MeasuredArm, wish: PuzzleWish, design: Design) -> StoredDesign:
    """Return what is kept of a design: its text, and what it chose and found in words."""
    rows = tuple(design_rows(design.rig, design.kept))
    trial = _trial(design.report)
    return StoredDesign(arm=arm, wish=wish, text=design.text, rows=rows, trial=trial)


def _trial(report: CheckReport) -> str:
    """Return how a rig that has passed its check did in it."""
    assert report.solves is not None
    solved = f"{report.solves.clean} of {report.solves.arms} simulated arms solved it"
    return f"{solved}, at {report.seconds_per_move:.1f} s a move"
