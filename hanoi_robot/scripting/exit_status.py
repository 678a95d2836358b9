"""Make Python end with status 1 if it leaves a real arm in the air with its servos on."""

import atexit
import os
import sys
from contextlib import suppress

from hanoi_robot.backends.choice import real_arm_folder
from hanoi_robot.control.journal import recall
from hanoi_robot.errors import HanoiError
from hanoi_robot.rig import Rig

arms_left_in_mid_air: list[Rig] = []
"""The real arms that were closed in mid-air, by a program that was not already failing."""


class _ExitWhenDeleted:
    """Ends the process with status 1 when it is garbage collected."""

    _exit = staticmethod(os._exit)  # The module `os` is gone by then.

    def __del__(self) -> None:
        """End the process at once, with status 1."""
        self._exit(1)


# Exit handlers run last to first, so this one follows those that close the robots.
@atexit.register
def _fail_unless_recovered() -> None:
    """At exit, set status 1 if an arm was closed in mid-air, unless it has been recovered since.

    `sys.exit` has no effect in an exit handler, and `os._exit` would lose the program's unflushed
    files. So the exit waits until Python clears the module `sys`, which it does last of all.
    """
    if not all(map(_is_recovered, arms_left_in_mid_air)):
        vars(sys)["_hanoi_robot_failure"] = _ExitWhenDeleted()


def _is_recovered(rig: Rig) -> bool:
    """Return whether a real arm's journal can be read, and does not have it powered in mid-air."""
    with suppress(HanoiError):
        entry = recall(real_arm_folder(rig), rig)
        return entry is None or entry.belief.parked or not entry.belief.powered
    return False
