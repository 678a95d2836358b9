"""The tool's time limit without its host: on a hand-wound clock, and then after a real kill."""

import json
import subprocess
import sys
import time
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pytest
from filelock import FileLock
from gpiozero.pins.local import LocalPiFactory

from hanoi_robot.backends import FEETECH
from hanoi_robot.drivers.clock import ManualClock
from hanoi_robot.drivers.driver import FRAME_S
from hanoi_robot.drivers.feetech.bus import POSITION, Bus
from hanoi_robot.drivers.feetech.gripper import GripperRelease
from hanoi_robot.drivers.feetech.output import FeetechOutput
from hanoi_robot.drivers.pi.output import SwitchRelease
from hanoi_robot.drivers.player import Player
from hanoi_robot.drivers.tool_watchdog import host, record
from hanoi_robot.drivers.tool_watchdog.process import WatchdogJob, enforce_time_limit
from hanoi_robot.drivers.tool_watchdog.record import ToolPhase, WatchdogRecord
from hanoi_robot.errors import MachineError
from hanoi_robot.files import real_arm_dir
from hanoi_robot.motion import Choreographer
from testbed.arms import BusArm
from testbed.killable_host import shared_chip
from testbed.pi.fake_pi import OUTPUTS, POWER_PIN, ROUTES, Route
from testbed.rigs import shipped

SO101 = shipped("so101")
REST = Choreographer(SO101).frame(Choreographer(SO101).rest)
JOINTS_ONLY = [True] * 5 + [False]


class ScriptedRelease:
    tool = "gripper"
    hold_s = 120.0
    patience_s = 10.0

    def __init__(self, clock, failures=0):
        self.tried_at_s = []
        self._clock = clock
        self._failures = failures

    def is_gone(self):
        return False

    def switch_off(self):
        self.tried_at_s.append(self._clock.now())
        if len(self.tried_at_s) <= self._failures:
            raise OSError("busy")
        return True


class ListeningWatchdog(host.ToolWatchdog):
    """Notes whether the tool was on when its host left, and starts no process."""

    release = None
    on = False
    left_on = False

    def take_over(self, release):
        self.release = release

    def note_tool(self, *, on):
        self.on = on

    def leave(self):
        self.left_on = self.on

    def dismiss(self):
        self.on = False
        self.left_on = False

    def needs_the_device(self):
        return self.left_on


def job_for(folder, release):
    record.write(folder, WatchdogRecord("ours", release.tool, ToolPhase.DRIVEN))
    return WatchdogJob(folder, "ours", 0, release)


def code(folder):
    report = record.report(folder, in_use=False)
    return report and report.code


@pytest.mark.parametrize(
    ("failures", "hurried", "tried_at_s", "outcome"),
    [
        (0, False, [90], "tool_released"),
        (2, False, [90, 92, 94], "tool_released"),
        (99, False, [90, 92, 94, 96, 98, 100, 102], "tool_unguarded"),
        (0, True, [0], "tool_released"),
        (99, True, [0], "tool_unguarded"),
    ],
)
def test_it_acts_when_the_time_is_up_and_then_ends(
    tmp_path, failures, hurried, tried_at_s, outcome
):
    clock = ManualClock()
    release = ScriptedRelease(clock, failures)
    enforce_time_limit(job_for(tmp_path, release), 30, clock, lambda: hurried)
    assert release.tried_at_s == tried_at_s
    assert code(tmp_path) == outcome


@pytest.mark.parametrize("at_s", [50, 120])
def test_it_gives_way_to_a_later_host(tmp_path, at_s):
    clock = ManualClock()
    release = ScriptedRelease(clock)
    later = WatchdogRecord("later", "gripper", ToolPhase.DRIVEN)

    def is_gone():
        if clock.now() >= at_s:
            record.write(tmp_path, later)
        return False

    release.is_gone = is_gone
    enforce_time_limit(job_for(tmp_path, release), 0, clock, lambda: False)
    assert release.tried_at_s == []
    assert record.read(tmp_path) == later
    assert clock.now() < at_s + 1


def test_status_and_doctor_tell_whether_anything_keeps_the_limit(cli):
    def told():
        options = "--rig", "crane", "--backend", "pca9685", "--json"
        findings = json.loads(cli("doctor", *options).out)["findings"]
        tool = json.loads(cli("status", *options).out)["tool"]
        assert tool["message"] in cli("status", *options[:-1]).out
        return next((f["code"], f["level"]) for f in findings if f["code"] == tool["code"])

    folder = real_arm_dir("crane")
    record.write(folder, WatchdogRecord("ours", "magnet tool", ToolPhase.WAITING))
    with FileLock(record.life_lock_path(folder, "ours")):
        assert told() == ("tool_on", "problem")
    assert told() == ("tool_unguarded", "problem")
    (folder / record.FILE_NAME).write_text("{")
    assert told() == ("tool_unguarded", "problem")


def test_an_arm_does_not_start_without_its_watchdog(tmp_path, monkeypatch):
    monkeypatch.setattr(host, "COMMAND", [str(tmp_path / "absent")])
    with closing(BusArm(SO101)) as arm:
        drive_with(arm, host.WatchdogProcess(tmp_path))
        with pytest.raises(MachineError, match="time limit does not start"):
            arm.driver.energise(REST)
        assert arm.pulses_us is None


def drive_with(arm, watchdog):
    bus = FEETECH.bus(SO101, arm.bus.device)
    arm.driver = Player(SO101, FeetechOutput(SO101, bus, arm.clock, watchdog=watchdog), arm.clock)


def torques(bus):
    return [bool(command) for command in bus.commands]


@pytest.fixture
def squeezing():
    """An SO-101 whose gripper presses on something, and what its watchdog has been told."""
    with closing(BusArm(SO101)) as arm:
        watchdog = ListeningWatchdog()
        drive_with(arm, watchdog)
        arm.energise(REST)
        assert not watchdog.on
        arm.bus.block("gripper")
        *joints_deg, open_deg = REST.targets_deg
        arm.play([replace(REST, targets_deg=(*joints_deg, open_deg - by)) for by in range(7)])
        yield arm, watchdog


def test_a_host_that_ends_on_a_fault_leaves_the_gripper_to_the_watchdog(squeezing, cli):
    arm, watchdog = squeezing
    arm.bus.silence("elbow")
    assert arm.tick(2).fault
    arm.driver.close()
    assert watchdog.left_on
    assert watchdog.release.hold_s == 120
    arm.bus.servos["elbow"].silent = False
    assert (
        "gripper_squeezing" in cli("doctor", "--rig=so101", "--port", arm.bus.device, "--json").out
    )
    arm.bus.silence("elbow")
    assert watchdog.release.switch_off()
    assert torques(arm.bus) == JOINTS_ONLY
    assert not watchdog.release.switch_off()


def test_a_confirmed_power_off_leaves_the_watchdog_nothing_to_do(squeezing):
    arm, watchdog = squeezing
    arm.driver.power_off()
    assert not watchdog.needs_the_device()


def test_the_watchdog_hears_of_a_squeeze_before_its_goal_is_sent(squeezing, mocker):
    """A kill may come between the two."""
    arm, watchdog = squeezing
    watchdog.on = False
    heard = []
    mocker.patch.object(Bus, "write", side_effect=lambda *_: heard.append(watchdog.on))
    arm.tick()
    assert heard == [True]


def test_a_host_waits_out_the_moment_for_which_the_watchdog_has_the_port(squeezing, monkeypatch):
    arm, _ = squeezing
    later = FEETECH.bus(SO101, arm.bus.device)
    monkeypatch.setattr("time.sleep", lambda _: arm.driver.close())
    with closing(later):
        assert later.read(POSITION)


def test_a_later_host_that_only_looks_or_is_refused_leaves_the_port_free(squeezing):
    arm, watchdog = squeezing
    arm.driver.close()
    drive_with(arm, watchdog)
    with pytest.raises(MachineError, match="degrees from where"):
        arm.driver.energise(replace(REST, targets_deg=(0, *REST.targets_deg[1:])))
    arm.driver.locate()
    assert watchdog.release.switch_off()


def test_a_replugged_port_is_opened_only_if_it_is_the_same_adapter(squeezing, monkeypatch):
    arm, watchdog = squeezing
    arm.driver.close()
    adapter = SimpleNamespace(device=arm.bus.device, serial_number="58FA")
    monkeypatch.setattr("serial.tools.list_ports.comports", lambda: [adapter])
    numbered = GripperRelease(FEETECH.bus(SO101, arm.bus.device), 120)
    arm.bus.unplug()
    arm.bus.plug_in()
    adapter.device = arm.bus.device
    assert watchdog.release.is_gone()
    adapter.serial_number = "other"
    with pytest.raises(MachineError, match="unplugged"):
        numbered.switch_off()
    adapter.serial_number = "58FA"
    assert not numbered.is_gone()
    assert numbered.switch_off()


@pytest.mark.parametrize("name", ROUTES)
def test_on_a_pi_the_magnet_alone_is_switched_off(name, monkeypatch, tmp_path, request):
    route = Route(name, monkeypatch, tmp_path, shipped("crane"))
    watchdog = ListeningWatchdog()
    output = OUTPUTS[route.backend](route.rig, watchdog)
    request.addfinalizer(output.close)
    output.start((1400, 1500, 1000))
    output.write((1400, 1500, 2000))
    assert watchdog.on
    *servos_us, _ = route.signals_us
    # A kill frees the pins, and leaves them as they are.
    for line in route.pi.lgpio.lines.values():
        line.owner = None
    LocalPiFactory._reservations.clear()
    assert isinstance(watchdog.release, SwitchRelease)
    watchdog.release.switch_off()
    assert route.signals_us == (*servos_us, 0)
    assert route.pi.level(POWER_PIN) == 1
    assert not route.pi.level(route.rig.wiring.gpio.pins["gripper"])


def test_a_magnet_counts_as_on_from_before_a_write_until_after_one(monkeypatch, tmp_path):
    route = Route("pca9685", monkeypatch, tmp_path, shipped("crane"))
    watchdog = ListeningWatchdog()
    with closing(OUTPUTS["pca9685"](route.rig, watchdog)) as output:
        output.start((1400, 1500, 1000))
        route.pi.pca9685.failures = 99
        for magnet_us in (2000, 1000):
            with pytest.raises(OSError, match="I/O"):
                output.write((1400, 1500, magnet_us))
    assert watchdog.left_on


@contextmanager
def holding_host(*arguments):
    command = [sys.executable, "-m", "testbed.killable_host", *map(str, arguments)]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, cwd=Path(__file__).parents[2], stdin=pipe, stdout=pipe) as child:
        try:
            yield child
        finally:
            child.kill()


def wait_until(reached, step=lambda: None):
    deadline_s = time.monotonic() + 60
    while not reached():
        assert time.monotonic() < deadline_s
        step()
        time.sleep(FRAME_S)


def watchdog_has_ended(folder):
    return code(folder) == "tool_released" and not list(folder.glob("tool-watchdog-*.lock"))


def test_after_kill_9_a_pis_magnet_goes_off_and_its_servos_hold(tmp_path):
    chip = shared_chip(tmp_path)
    with holding_host("pca9685", tmp_path) as child:
        assert child.stdout.readline() == b"holding\n"
        *servos_us, magnet_us = map(chip.width_us, range(3))
        assert magnet_us == 20_000
    wait_until(lambda: watchdog_has_ended(real_arm_dir("crane")))
    assert list(map(chip.width_us, range(3))) == [*servos_us, 0]


def test_after_kill_9_a_gripper_squeezes_until_its_limit_and_the_joints_hold():
    with closing(BusArm(SO101)) as arm:
        gripper = arm.bus.servos["gripper"]
        with holding_host("feetech", arm.bus.device, 2) as child:
            assert (
                child.stdout.readline() == b"holding\n"
            )  # The servos are not stepped, so it lags.
        killed_s = time.monotonic()
        assert all(torques(arm.bus))
        wait_until(lambda: watchdog_has_ended(real_arm_dir("so101")), lambda: arm.bus.step(0))
        assert time.monotonic() - killed_s > 1
        assert torques(arm.bus) == JOINTS_ONLY
        assert gripper.saved == bytes(gripper.memory[:40])
