"""Messages name terminal commands as the next step. On the page, they name its buttons instead."""

import re
from functools import partial

from hanoi_robot.errors import SAME_ARM

_CALIBRATE = r"(?:run `hanoi-robot calibrate |`(?:calibrate )?)"
_REWORDINGS = {
    rf",? {re.escape(SAME_ARM)}": "",
    rf"{_CALIBRATE}--peg ([^`]+)`": r"choose “Teach peg \1 again”",
    rf"{_CALIBRATE}--servo ([^`]+)`": r"choose “Teach the \1 again”",
    rf"{_CALIBRATE}--restart`": "choose “Start afresh”",
    rf"{_CALIBRATE}--find-speed`": "choose “Find the speed again” in step 4",
    r" with `calibrate --peg`": "",
    r"run `hanoi-robot calibrate`(?: again)?": "go on with the calibration",
    r"run `hanoi-robot doctor`": "check the wiring in step 3",
    r"correct them in the rig file, and run `hanoi-robot check`[^.]*": "and correct them in step 1",
    r"run `hanoi-robot camera teach`(?: again)?": "teach the camera again",
    r"run `hanoi-robot drift --record`": "record the arm again",
}
"""Each pattern with what takes its place, in the order in which they are applied."""
_LENGTH_KEY = re.compile(r"\b(?:arm|gripper)\.(\w+?)_mm\b")


def in_page_words(message: str) -> str:
    """Return a message with its commands, and the rig file's lengths, as the page names them."""
    for pattern, replacement in _REWORDINGS.items():
        message = re.sub(pattern, partial(_reworded, replacement), message, flags=re.IGNORECASE)
    return _LENGTH_KEY.sub(lambda key: f"the {key[1].replace('_', ' ')}", message)


def _reworded(replacement: str, found: re.Match[str]) -> str:
    """Return what replaces some words, with a capital if they begin a sentence."""
    words = found.expand(replacement)
    begins_sentence = found.start() == 0 or found.string[: found.start()].endswith(". ")
    return words[:1].upper() + words[1:] if begins_sentence else words
