"""`setup` on a thread, and a simulated owner who works its page in a browser."""

import json
import threading
from concurrent.futures import Future
from contextlib import ExitStack, contextmanager, suppress
from unittest.mock import patch

from hanoi_robot.drivers.driver import FRAME_S
from hanoi_robot.rig.kinematics import rest_pose
from hanoi_robot.workshop.calibration import page_operator
from hanoi_robot.workshop.calibration.direct_drive import SETTLING_FRAMES
from hanoi_robot.workshop.calibration.goals import ArmHeld, DisksArranged
from hanoi_robot.workshop.calibration.questions import Key
from hanoi_robot.workshop.calibration.simulated_operator import (
    UNNOTICED,
    SimulatedOperator,
    SimulatedView,
)
from hanoi_robot.workshop.calibration.speed_rounds import RoundsOffered
from hanoi_robot.workshop.page.page import Page
from hanoi_robot.workshop.page.server import serving_page

PATIENCE_MS = 240_000
"""A design or a check may take minutes on a machine that is busy with other tests."""
POLL_MS = 20
"""`expect` looks ever more rarely, down to once a second, which adds up over a hundred presses."""
_UNHURRIED_TAP = """async (button) => {
  while (button.disabled && button.isConnected) await new Promise((go) => setTimeout(go, 20));
  const later = setTimeout;
  window.setTimeout = (callback) => later(callback);
  button.click();
  window.setTimeout = later;
}"""
"""Taps a button once it works. The wait for a second tap, which this starts, passes at once."""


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
    """Works out the answer to each of the wizard's questions, just before the page shows it.

    This one stands by a rehearsal's simulator, which is held and stacked for it.
    """

    def __init__(self, seed=0, *, tries_speeds=True):
        self.question = None
        self.answer = None
        """The name of the button that answers `question`."""
        self.heard = []
        """Every press that has reached the wizard."""
        self._seed = seed
        self._tries_speeds = tries_speeds
        self._eye = None
        self._machine = None

    def answer_to(self, question, machine, news):
        """Look at the arm, and return the name of the button to press."""
        if machine is not self._machine:
            self._machine = machine
            self._eye = Eye(self.view_of(machine), self._seed)
        if news and question.step:
            self._eye.tell(news)
        if isinstance(question.goal, RoundsOffered) and not self._tries_speeds:
            return Key.NO
        return self._eye.choose(question)

    def view_of(self, machine):
        return SimulatedView(machine.true_rig, machine.simulator, self._seed)

    @contextmanager
    def watching(self):
        """Keep `question`, `answer` and `heard` up to date during a block."""
        make_screen = page_operator.question_screen
        read_press = page_operator.read_press

        def answer_and_make_screen(question, machine, seen, news, **options):
            screen = make_screen(question, machine, seen, news, **options)
            self.question = question
            self.answer = self.answer_to(question, machine, news)
            return screen

        def hear(name):
            self.heard.append(name)
            return read_press(name)

        with patch.multiple(page_operator, question_screen=answer_and_make_screen, read_press=hear):
            yield self


class HandsOnWizardry(Wizardry):
    """Stands by a twin that the program takes for a real arm, and so must hold it and stack it."""

    def __init__(self, twin, true_rig, after_guiding=lambda: None, **options):
        super().__init__(**options)
        self._twin = twin
        self._true_rig = true_rig
        self._after_guiding = after_guiding
        self._holding = ExitStack()

    def view_of(self, machine):
        return SimulatedView(self._true_rig, self._twin, self._seed)

    def answer_to(self, question, machine, news):
        controller = machine.controller
        for _ in range(SETTLING_FRAMES):  # A person waits for the arm to stop.
            controller.clock.sleep(FRAME_S)
            controller.tick()
        if isinstance(question.goal, ArmHeld):
            self._holding.enter_context(self._twin.supported())
        if question.disks and not isinstance(question.goal, DisksArranged):
            self._holding.close()
            self._twin.place_arm(rest_pose(self._true_rig))
            self._twin.arrange(question.disks)
        answer = super().answer_to(question, machine, news)
        self._after_guiding()
        return answer


class AnsweredPage(Page):
    """A page with no browser. The wizard's questions are answered at once, and others by a list."""

    is_attended = True

    def __init__(self, wizardry, *script):
        super().__init__()
        self.screens = []
        self.script = list(script)
        self._wizardry = wizardry

    def ask(self, screen, meanwhile=lambda: None):
        json.dumps(screen.as_json(), allow_nan=False)
        self.screens.append(screen)
        answer = self._wizardry.answer
        self._wizardry.answer = None
        if answer is None and not self.script:
            raise CrashError
        answer = answer or self.script.pop(0)
        assert answer in screen.buttons, (answer, screen.title, screen.problem)
        return answer

    def end_with(self, screen):
        self.screens.append(screen)


class Owner:
    """Presses the buttons of one browser tab, and counts the presses."""

    def __init__(self, tab):
        self.tab = tab
        self.presses = 0
        self.answers = []
        """What the owner meant to tell the wizard."""

    @property
    def title(self):
        return self.tab.locator("h1").inner_text()

    def wait_for_question(self):
        """Wait until the page asks something, and return its title."""
        self._wait_for("main[aria-busy=false]")
        return self.title

    def press(self, name):
        """Press the button that has this name in the program, and wait for the next screen."""
        number = self.tab.locator("main").get_attribute("data-number")
        self.tap(self.tab.locator(f'main button[name="{name}"]'))
        self.presses += 1
        self._wait_for(f'main:not([data-number="{number}"])')

    def _wait_for(self, selector):
        self.tab.wait_for_function(
            "(selector) => document.querySelector(selector) !== null",
            arg=selector,
            polling=POLL_MS,
            timeout=PATIENCE_MS,
        )

    def tap(self, button):
        button.evaluate(_UNHURRIED_TAP, timeout=PATIENCE_MS)

    def wait_out_holds(self):
        """Wait for a question, and have a held arm go on meanwhile. Return the question's title.

        On a machine that is busy, a tab can be silent for long enough to count as gone.
        """
        while (title := self.wait_for_question()) == "The arm holds still":
            self.press("go on")
            self.presses -= 1
        return title

    def answer_the_wizard(self, wizardry, at_each=lambda title: None):
        """Answer questions until the one after the calibration is saved has been answered."""
        title = ""
        while title != "The arm is calibrated":
            title = self.wait_out_holds()
            assert not self.tab.locator(".problem").count(), self.tab.locator("main").inner_text()
            at_each(title)
            self.answers.append(wizardry.answer)
            self.press(wizardry.answer)

    def go_through(self, *steps):
        """On each screen whose title is given, press the button of the name that is given."""
        for title, name in steps:
            assert self.wait_out_holds() == title, self.tab.locator("main").inner_text()
            self.press(name)
