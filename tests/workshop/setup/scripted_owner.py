"""An owner who answers `setup`'s screens from a script, with no browser."""

import json
import time
from contextlib import suppress

from hanoi_robot.workshop.page.page import GO_TO, Page, StepChosen
from hanoi_robot.workshop.page.screen import Button, Screen
from hanoi_robot.workshop.setup.bench import SetupFlags, open_bench
from hanoi_robot.workshop.setup.journey import STEPS, SetupStep, lead

TICK = "tick"
"""In a script: the box is ticked for the next press."""
FIRST_STEPS = [
    *STEPS[:3],
    SetupStep("later", "Later", lambda _: False, lambda bench: bench.page.ask(_STEP_4)),
]
_STEP_4 = Screen("Step 4", buttons={"next": Button("Go on")})


class ScriptEndedError(Exception):
    """The owner has no more to say. To the program, that is as good as a crash."""


class ScriptedPage(Page):
    """Each entry of the script is a button's name, a dict to type, or a function to call."""

    def __init__(self, script):
        super().__init__()
        self.script = list(script)
        self.asked = []

    def ask(self, screen, meanwhile=lambda: None):
        self.show(screen)
        json.dumps(screen.as_json(), allow_nan=False)
        while screen.view == "stages" and self.script[:1] != ["cancel"]:
            meanwhile()
            time.sleep(0.002)
        self.asked.append(screen)
        is_ticked = False
        while self.script:
            entry = self.script.pop(0)
            if isinstance(entry, dict):
                self.form = screen.calls["type"](entry)
            elif callable(entry):
                entry()
            elif entry == TICK:
                is_ticked = True
            elif entry.startswith(GO_TO):
                raise StepChosen(entry.removeprefix(GO_TO))
            else:
                assert entry in screen.buttons, (entry, screen.title, screen.problem)
                assert is_ticked == bool(screen.buttons[entry].only_if)
                return entry
        raise ScriptEndedError

    @property
    def titles(self):
        return [screen.title for screen in self.asked]


def sitting(file, *script, port=None):
    """Start `setup`, follow a script to its end, and return the page as it then is."""
    page = ScriptedPage(script)
    bench = open_bench(page, file, SetupFlags(port=port))
    with suppress(ScriptEndedError):
        lead(bench, FIRST_STEPS)
    assert page.script == []
    page.bench = bench
    return page
