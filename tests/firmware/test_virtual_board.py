"""The one test of the link in real time, between two processes."""

import json
import signal

from hanoi_robot.drivers.clock import WallClock
from hanoi_robot.drivers.serial.driver import SerialDriver
from hanoi_robot.drivers.serial.probe import probe
from hanoi_robot.errors import FaultCode
from hanoi_robot.motion import Choreographer
from hanoi_robot.planner import Move
from hanoi_robot.rig import load_rig
from testbed.dry_run import tower
from testbed.firmware.bench import Host
from tests.virtual_board import plugged_in


def test_a_disk_is_lifted_put_back_after_a_reset_and_moved(tmp_path):
    rig = load_rig("mearm")
    clock = WallClock()
    motion = Choreographer(rig)
    plan = motion.move(motion.rest, tower(rig, 2), Move(1, "A", "C"))
    with plugged_in(tmp_path, "--rig", "mearm", "--start", "A:2,1") as (process, port, world):
        host = Host(SerialDriver(rig, clock, str(port)), clock)

        def seen():
            host.tick(10)
            return json.loads(world.read_text())

        host.energise(motion.frame(motion.rest))
        host.play(plan.reach.frames + plan.grip.frames)
        assert seen() == {"arrangement": {"A": [2], "B": [], "C": []}, "held": 1, "fault": None}

        process.send_signal(signal.SIGUSR2)
        assert host.run_until(lambda status: status.fault).fault.code == FaultCode.BOARD_RESET
        host.driver.close()
        clock.sleep(0.2)
        probe(str(port))
        host.energise(motion.frame(motion.rest))
        host.play(plan.reach.frames + plan.handling)
        assert seen() == {"arrangement": {"A": [2], "B": [], "C": [1]}, "held": None, "fault": None}

        process.terminate()
        assert host.run_until(lambda status: status.fault).fault.code == FaultCode.CABLE_UNPLUGGED
        host.driver.close()
    assert not port.is_symlink()
