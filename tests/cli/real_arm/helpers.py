"""What the tests of a real arm share."""

import json
import os
import signal

GO = ("--yes", "--uncalibrated", "--disks", 2)


def while_carrying(twin, disk, *actions):
    left = list(actions)
    twin.before_write = lambda: left and twin.world().held == disk and left.pop(0)()


def ctrl_c():
    os.kill(os.getpid(), signal.SIGINT)


def believed(arm):
    return json.loads(arm("status", "--json").out)
