"""Tells other processes that an exhibit is running, even one that has let go of its arm."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from hanoi_robot.backends.choice import ArmChoice
from hanoi_robot.backends.lock import ArmBusyError, locked
from hanoi_robot.errors import MachineError

SHOW_LOCK_NAME = "show.lock"


@contextmanager
def show_locked(arm: ArmChoice) -> Iterator[None]:
    """Mark the arm's exhibit as running, or raise ArmBusyError if another process has done so.

    A folder that cannot be written goes unmarked, since the exhibit must still say what is wrong.
    """
    with ExitStack() as stack:
        try:
            stack.enter_context(locked(arm.folder / SHOW_LOCK_NAME, f"the arm {arm.rig.name}"))
        except ArmBusyError:
            raise
        except MachineError:
            pass
        yield
