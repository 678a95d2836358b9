"""The order of `setup`'s steps, and where to go on from."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Literal, NamedTuple

from hanoi_robot.control.disk_colours import stored_colours
from hanoi_robot.errors import HanoiError
from hanoi_robot.workshop.page.advice import in_page_words
from hanoi_robot.workshop.page.page import StepChosen
from hanoi_robot.workshop.page.screen import Button, OutlineEntry, Screen
from hanoi_robot.workshop.setup.bench import Bench
from hanoi_robot.workshop.setup.steps import calibration, camera, first_solve, kit, puzzle, wiring


class SetupStep(NamedTuple):
    """One step of the way."""

    name: str
    title: str
    is_done: Callable[[Bench], bool]
    """It judges by what is stored, so that nothing else need be remembered."""
    run: Callable[[Bench], None]
    """Leads the owner through the step, and returns when they are to go on to the next."""


STEPS = (
    SetupStep("kit", "Kit", kit.is_done, kit.run),
    SetupStep("puzzle", "Puzzle", puzzle.is_done, puzzle.run),
    SetupStep("wiring", "Wiring", wiring.is_done, wiring.run),
    SetupStep("calibration", "Calibration", calibration.is_done, calibration.run),
    SetupStep("camera", "Camera", camera.is_done, camera.run),
    SetupStep("solve", "First solve", first_solve.is_done, first_solve.run),
)


def lead(bench: Bench, steps: Sequence[SetupStep] = STEPS) -> None:
    """Lead the owner from the first step that is not done to the end of the last."""
    names = [step.name for step in steps]
    index = len(steps) - 1
    while index < len(steps):
        done = _count_done(bench, steps)
        index = min(index, done)
        bench.page.live = {}
        bench.page.is_rehearsal = bench.is_rehearsal
        with suppress(HanoiError):  # There is no arm until its rig file is written.
            bench.page.disk_colours = stored_colours(bench.arm())
        bench.page.outline = [
            OutlineEntry(step.name, step.title, _state(number, index, done))
            for number, step in enumerate(steps)
        ]
        try:
            if _run(bench, steps[index]):
                index += 1
        except StepChosen as chosen:
            index = names.index(chosen.name)


def _run(bench: Bench, step: SetupStep) -> bool:
    """Run a step, and return whether it came to its end. If not, first show the owner why."""
    try:
        step.run(bench)
    except HanoiError as error:
        bench.page.ask(
            Screen(
                f"{step.title}: something is in the way",
                "Nothing that you have done is lost. Put this right and try again, or choose an "
                "earlier step at the top.",
                {"again": Button("Try again", "main")},
                problem=in_page_words(str(error)),
            )
        )
        return False
    return True


def _count_done(bench: Bench, steps: Sequence[SetupStep]) -> int:
    """Return how many steps are done, counting from the first up to one that is not."""
    count = 0
    with suppress(HanoiError):  # The step itself will say what is wrong.
        while count < len(steps) and steps[count].is_done(bench):
            count += 1
    return count


def _state(number: int, current: int, done: int) -> Literal["done", "current", "open", "locked"]:
    """Return how the outline shows a step, given the current one and how many are done."""
    if number == current:
        return "current"
    if number < done:
        return "done"
    return "open" if number == done else "locked"
