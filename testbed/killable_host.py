"""A host that switches its tool on, says so, and waits to be killed.

    python -m testbed.killable_host feetech PORT LIMIT_S
    python -m testbed.killable_host pca9685 FOLDER

A fake PCA9685 keeps its registers in FOLDER/registers, where the watchdog and a test share them.
"""

import mmap
import sys
import time
from dataclasses import replace
from pathlib import Path

from smbus2 import smbus2

from hanoi_robot.backends import BACKENDS
from hanoi_robot.drivers import operating_system
from hanoi_robot.drivers.clock import WallClock
from hanoi_robot.drivers.driver import FRAME_S
from hanoi_robot.drivers.feetech import output
from hanoi_robot.drivers.tool_watchdog import host, process
from hanoi_robot.motion import Choreographer
from hanoi_robot.rig import load_rig
from testbed.pi.fake_pca9685 import FakePca9685


def shared_chip(folder):
    """Return the chip whose registers are in this folder. The first call powers it on."""
    chip = FakePca9685()
    file = Path(folder) / "registers"
    if not file.exists():
        file.write_bytes(chip.registers)
        (file.parent / "dev").mkdir()
        (file.parent / "dev" / "i2c-1").touch()
    with file.open("r+b") as opened:
        chip.registers = mmap.mmap(opened.fileno(), 0)
    return chip


def _use_the_chip(folder):
    operating_system.ROOT = Path(folder)
    smbus2.ioctl = shared_chip(folder).ioctl


def _hold(backend, rig, port, gripper_steps_deg):
    motion = Choreographer(rig)
    rest = motion.frame(motion.rest)
    *joints_deg, gripper_deg = rest.targets_deg
    driver = BACKENDS[backend].make_driver(rig, port, WallClock())
    driver.energise(rest)
    targets = [(*joints_deg, gripper_deg + step) for step in gripper_steps_deg]
    driver.send([replace(rest, targets_deg=each) for each in targets])
    while driver.status().queued:
        time.sleep(FRAME_S)
    print(driver.status().fault or "holding", flush=True)
    sys.stdin.read()
    driver.close()


def main(role, place, limit_s=None):
    if role == "feetech":
        output.LONGEST_SQUEEZE_S = float(limit_s)
        _hold(role, load_rig("so101"), place, range(0, -7, -1))
        return
    _use_the_chip(place)
    if role == "watchdog":
        process.main()
    else:
        host.COMMAND = [sys.executable, "-m", __spec__.name, "watchdog", place]
        _hold(role, load_rig("crane"), None, [1])


if __name__ == "__main__":
    main(*sys.argv[1:])
