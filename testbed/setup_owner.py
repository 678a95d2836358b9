"""`setup` on a thread, and a simulated owner who works its page in a browser."""

import threading
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from unittest.mock import patch

from playwright.sync_api import expect

from hanoi_robot.workshop.calibration import page_operator
from hanoi_robot.workshop.calibration.questions import Key
from hanoi_robot.workshop.calibration.simulated_operator import (
    UNNOTICED,
    SimulatedOperator,
    SimulatedView,
)
from hanoi_robot.workshop.page.page import Page
from hanoi_robot.workshop.page.server import serving_page

PATIENCE_MS = 240_000
"""A design or a check may take minutes on a machine that is busy with other tests."""


class CrashError(Exception):
    """Ends a procedure where it stands, as the end of its process would."""


class CrashablePage(Page):
    """A page whose procedure can be ended at its next question, or in the one that it is at."""

    has_crashed = False

    def ask(self, screen, meanwhile=lambda: None):
        def unless_crashed():
            if self.has_crashed:
                raise CrashError
            meanwhile()

        return super().ask(screen, unless_crashed)


@contextmanager
def on_a_thread(procedure, page):
    """Serve a `CrashablePage` while `procedure` runs. Yield its address and its future result."""
    outcome = Future()

    def run():
        try:
            outcome.set_result(procedure())
        except BaseException as error:
            outcome.set_exception(error)

    thread = threading.Thread(target=run, daemon=True)
    with serving_page(page, "127.0.0.1", 0) as addresses:
        thread.start()
        try:
            yield addresses.here, outcome
        finally:
            page.has_crashed = True
            thread.join(30)
    if outcome.done():
        with suppress(CrashError):
            outcome.result()


class Eye(SimulatedOperator):
    """The simulated operator of `--auto`, at a page that has a button for each size of step.

    It misjudges as that one does. It takes the step that is nearest to the error that it sees, and
    lets pass what the terminal's rehearsal calls right.
    """

    def choose(self, question):
        """Return the name of the button to press."""
        self._size = None
        key = self.ask(question)
        return key if self._size is None else f"{key} {self._size}"

    def _next_key(self, errors, step):
        if not self._misjudged:
            most = self._most_misjudged[step.unit]
            self._misjudged = {axis: self._chance.uniform(-most, most) for axis in errors}
        presses = [key for key, _ in self._pressed]
        is_there = True
        for axis, error in errors.items():
            seen = error + self._misjudged[axis]
            key = axis.less if seen > 0 else axis.more
            to_and_fro = min(presses.count(axis.less), presses.count(axis.more))
            if abs(seen) > UNNOTICED[step.unit] * (1 + 0.4 * max(to_and_fro - 1, 0)):
                is_there = False
                if key not in self._blocked:
                    misses = [abs(abs(seen) - size) for size in step.sizes]
                    self._size = misses.index(min(misses))
                    return key
        return Key.ENTER if is_there else Key.CANNOT


class Wizardry:
    """Works out the answer to each of the wizard's questions, just before the page shows it."""

    def __init__(self, seed=0):
        self.seed = seed
        self.question = None
        self.answer = None
        """The name of the button that answers `question`."""
        self._eye = None
        self._machine = None

    def look_at(self, machine, question):
        """Return the view of the arm that the owner stands by. A rehearsal's is its simulator."""
        return SimulatedView(machine.true_rig, machine.simulator, self.seed)

    def prepare(self, machine, question):
        """Do what an owner does with their hands before answering. A rehearsal does it for them."""

    @contextmanager
    def watching(self):
        """Keep `question` and `answer` up to date during a block."""
        make_screen = page_operator.question_screen

        def answer_and_make_screen(question, machine, seen, news, **options):
            screen = make_screen(question, machine, seen, news, **options)
            if machine is not self._machine:
                self._machine = machine
                self._eye = Eye(self.look_at(machine, question), self.seed)
            self.prepare(machine, question)
            if news and question.step:
                self._eye.tell(news)
            self.question = question
            self.answer = self._eye.choose(question)
            return screen

        with patch.object(page_operator, "question_screen", answer_and_make_screen):
            yield self


class Owner:
    """Presses the buttons of one browser tab, and counts the presses."""

    def __init__(self, tab):
        self.tab = tab
        self.presses = 0

    @property
    def title(self):
        return self.tab.locator("h1").inner_text()

    def wait_for_question(self):
        """Wait until the page asks something, and return its title."""
        asking = self.tab.locator("main[aria-busy=false]")
        expect(asking).to_be_attached(timeout=PATIENCE_MS)
        return self.title

    def press(self, name):
        """Press the button that has this name in the program, and wait for the next screen."""
        self._use(self.tab.locator(f'main button[name="{name}"]'))

    def choose(self, label):
        """Press the button that has this label, and wait for the next screen."""
        self._use(self.tab.get_by_role("button", name=label).first)

    def _use(self, button):
        number = self.tab.locator("main").get_attribute("data-number")
        button.click(timeout=PATIENCE_MS)
        self.presses += 1
        expect(self.tab.locator("main")).not_to_have_attribute(
            "data-number", number, timeout=PATIENCE_MS
        )

    def answer_the_wizard(self, wizardry, at_each=lambda title: None):
        """Answer questions until the one after the calibration is saved has been answered."""
        title = ""
        while title != "The arm is calibrated":
            title = self.wait_for_question()
            assert not self.tab.locator(".problem").count(), self.tab.locator("main").inner_text()
            at_each(title)
            # On a machine that is busy, a tab can be silent for long enough to count as gone.
            self.press("go on" if title == "The arm holds still" else wizardry.answer)
