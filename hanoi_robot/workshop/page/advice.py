"""Messages name terminal commands as the next step. On the page, they name its buttons instead."""

import re

from hanoi_robot.errors import SAME_ARM

_RUN = r"[Rr]un `hanoi-robot "
_REWORDINGS = {
    rf",? {re.escape(SAME_ARM)}": "",
    rf"{_RUN}calibrate --peg ([^`]+)`|`--peg ([^`]+)`": r"choose “Teach peg \1\2 again”",
    rf"{_RUN}calibrate --servo ([^`]+)`|`--servo ([^`]+)`": r"choose “Teach the \1\2 again”",
    rf"{_RUN}calibrate --restart`|`--restart`": "choose “Start afresh”",
    rf"{_RUN}calibrate`( again)?": "go on with the calibration",
    rf"{_RUN}doctor`": "check the wiring in step 3",
    r"correct them in the rig file, and run `hanoi-robot check`[^.]*": "and correct them in step 1",
    rf"{_RUN}camera teach`( again)?": "teach the camera again",
    rf"{_RUN}drift --record`": "record the arm again",
    r"\b(?:arm|gripper)\.(\w+?)_mm\b": lambda key: f"the {key[1].replace('_', ' ')}",
}
"""Each pattern with what takes its place, in the order in which they are applied."""


def in_page_words(message: str) -> str:
    """Return a message with its commands, and the rig file's lengths, as the page names them."""
    for pattern, replacement in _REWORDINGS.items():
        message = re.sub(pattern, replacement, message)  # type: ignore[call-overload]
    return re.sub(r"(^|\. )[a-z]", lambda start: start[0].upper(), message)
