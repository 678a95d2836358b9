"""File locks that keep a second process away from an arm."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from hanoi_robot.errors import MachineError

LOCK_NAME = "arm.lock"


class ArmBusyError(MachineError):
    """Another process holds the arm."""

    def __init__(self, who: str, what: object) -> None:
        super().__init__(
            f"{who} is using {what}. Let it finish, or end it with Ctrl-C or SIGTERM: it parks "
            "first. If it is a notebook, run robot.close() there."
        )


@contextmanager
def locked(path: Path, what: str) -> Iterator[None]:
    """Hold a lock file, or raise ArmBusyError saying who uses `what`. It ends with the process."""
    owner = path.with_suffix(".pid")
    try:
        held = FileLock(path, thread_local=False).acquire(timeout=0.2)
    except Timeout:
        holder = "Another process"
        with suppress(OSError, ValueError):
            holder = f"Process {int(owner.read_text())}"
        raise ArmBusyError(holder, what) from None
    except OSError as error:
        raise MachineError(
            f"The lock file {path} cannot be used: {error.strerror}. Correct that, or set "
            "HANOI_ROBOT_STATE_DIR to a folder that you can write to."
        ) from error
    with held:
        with suppress(OSError):  # The number only helps a message.
            owner.write_text(str(os.getpid()))
        yield


@contextmanager
def node_locked(node: Path) -> Iterator[None]:
    """Lock a Linux device file, against a process with another state folder. Nothing is sent."""
    with ExitStack() as stack:
        try:
            import fcntl

            device = stack.enter_context(node.open("rb"))
            fcntl.flock(device, fcntl.LOCK_EX | fcntl.LOCK_NB)
            stack.callback(fcntl.flock, device, fcntl.LOCK_UN)  # A forked child would keep it.
        except BlockingIOError:
            raise ArmBusyError("Another process", node) from None
        except (ImportError, OSError):
            pass  # The driver says better why a device cannot be opened.
        yield
