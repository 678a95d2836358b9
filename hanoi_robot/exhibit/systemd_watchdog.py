"""Tells systemd that the control loop is running, by the datagrams of sd_notify(3)."""

import math
import os
import socket
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from hanoi_robot.drivers.clock import Clock

LONGEST_PERIOD_S = 1.0
FEEDS_PER_TIMEOUT = 4


@contextmanager
def systemd_watchdog(clock: Clock) -> Iterator[Callable[[], None]]:
    """Yield a function that the control loop must keep calling, or systemd restarts the program.

    That function never blocks or raises, and outside systemd it does nothing.
    """
    name = os.environ.get("NOTIFY_SOCKET", "")
    if not (name and hasattr(socket, "AF_UNIX")):
        yield lambda: None
        return
    address = f"\0{name[1:]}" if name.startswith("@") else name
    timeout_us = os.environ.get("WATCHDOG_USEC", "")
    timeout_s = int(timeout_us) / 1e6 if timeout_us.isdecimal() else math.inf
    period_s = min(LONGEST_PERIOD_S, timeout_s / FEEDS_PER_TIMEOUT)
    fed_s = -math.inf
    message = b"READY=1\nWATCHDOG=1"

    def feed() -> None:
        """Send systemd a sign of life if one is due. The first also says that we are ready."""
        nonlocal fed_s, message
        if clock.now() - fed_s >= period_s:
            fed_s = clock.now()
            with suppress(OSError):
                notify_socket.sendto(message, address)
                message = b"WATCHDOG=1"

    # The socket is opened now, in case descriptors run out later.
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as notify_socket:
        notify_socket.setblocking(False)
        yield feed
