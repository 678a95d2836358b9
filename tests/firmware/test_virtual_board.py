"""The link in real time, between processes."""

import json
import signal
import subprocess
import sys
import time

from hanoi_robot.drivers.clock import WallClock
from hanoi_robot.drivers.serial.driver import SerialDriver
from hanoi_robot.drivers.serial.probe import probe
from hanoi_robot.errors import FaultCode
from hanoi_robot.motion import Choreographer
from hanoi_robot.planner import Move
from hanoi_robot.rig import load_rig
from testbed.dry_run import tower
from testbed.firmware import pico
from testbed.firmware.bench import Host
from tests.virtual_board import plugged_in
from tests.workshop.computer import troubles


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


def test_after_kill_9_a_pico_holds_its_disk_through_doctor_until_resume_delivers_it(cli, tmp_path):
    pico.require_tools()
    with plugged_in(tmp_path, "--pico", "--rig", "crane", "--disks", "1") as (_, port, world):
        arm = ("--rig", "crane", "--backend", "serial", "--port", str(port))
        go = ("--yes", "--uncalibrated")
        command = [sys.executable, "-m", "hanoi_robot.cli.app", "run", *arm, *go, "--disks", "1"]
        with subprocess.Popen([*command, "--speed", "0.4"], stderr=subprocess.DEVNULL) as host:
            while host.poll() is None and not json.loads(world.read_text())["held"]:
                time.sleep(0.01)
            host.kill()
        assert list(troubles(cli, *arm)) == ["arm_held"]
        assert cli("run", *arm, *go).status == 2
        assert json.loads(world.read_text())["held"] == 1
        assert cli("resume", *arm, *go).status == 0
        ended = {"arrangement": {"A": [], "B": [], "C": [1]}, "held": None, "fault": None}
        assert json.loads(world.read_text()) == ended
        assert not troubles(cli, *arm)
