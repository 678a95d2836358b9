"""Recovery after `kill -9`, while an emulated Pico goes on holding the arm. The twin judges."""

import gzip

import pytest

from benchmarks.pico import RECOVERED, crash_and_recover
from hanoi_robot.control import path_record
from hanoi_robot.control import requests as ask
from hanoi_robot.control.recovery import RecoveryStep, steps
from hanoi_robot.errors import InputError
from hanoi_robot.planner import Arrangement
from testbed.firmware import pico
from testbed.firmware.crashes import CrashBench, Owner
from testbed.firmware.emulator import Level
from testbed.firmware.jobs import wired
from testbed.rigs import shipped

MAGNET = 7
POWER = 12
LIMIT_S = 7
CRANE = wired(shipped("crane"), power_pin=POWER)
CRANE = CRANE.but(
    servos=CRANE.servos | {"gripper": CRANE.servos["gripper"].but(on_limit_s=LIMIT_S)}
)
ON_A = Arrangement.parse("A:1", pegs=("A", "B", "C"))
ON_C = Arrangement.parse("C:1", pegs=("A", "B", "C"))


@pytest.fixture(autouse=True)
def _tools():
    pico.require_tools()


@pytest.fixture
def bench():
    """The crane's host was killed as it lifted the only disk, which now hangs on the magnet."""
    bench = CrashBench(CRANE, disks=1)
    bench.crash(lambda scene: scene.held, speed=0.4)
    bench.clock.sleep(1.2)
    assert (bench.twin.world().held, bench.board.level(MAGNET)) == (1, Level.HIGH)
    return bench


def first_step(bench):
    """Return what a new host would do first. It must not have disturbed the arm."""
    with bench.host() as start_up:
        step = steps(start_up.machine.controller.scene)[0]
    assert bench.longest_gap_s() < 0.05
    return step


def test_the_disk_is_delivered_with_no_break_in_pulses_power_or_magnet_even_twice_over(bench):
    with bench.host(killed=True) as start_up:
        controller = start_up.machine.controller
        controller.post(ask.Park())
        controller.run_until(lambda: controller.scene.moving)
    assert bench.twin.world().held == 1
    owner = Owner()
    with bench.host(owner) as start_up:
        assert start_up.settle(None, None) == ON_C
        assert start_up.machine.controller.scene.belief.parked
    assert "It will take disk 1 to C, then park." in owner.heard[0]
    assert (bench.twin.world().stacks["C"], bench.twin.sense()) == ([1], None)
    assert [each.pin for each in bench.pulses if each.pin in (MAGNET, POWER)] == [MAGNET, POWER]
    assert len(bench.rounds) == round((bench.rounds[-1].start_s - bench.rounds[0].start_s) * 50) + 1


def test_the_pulses_go_on_until_the_owner_says_that_they_support_the_arm(bench):
    owner = Owner("no", "no")
    with bench.host(owner) as start_up, pytest.raises(InputError, match="said no"):
        start_up.settle(None, None)
    assert "Are you supporting the arm" in owner.heard[1]
    assert (bench.longest_gap_s() < 0.05, bench.twin.world().held) == (True, 1)

    # Whoever says where the disk is has taken it out of the hand, so the path is not followed.
    owner = Owner()
    with bench.host(owner) as start_up:
        assert start_up.settle(ON_A, None) == ON_A
    assert "Are you supporting the arm" in owner.heard[0]
    assert (bench.pulses_us, bench.board.level(MAGNET)) == (None, Level.LOW)


def test_the_magnet_goes_off_at_its_limit_and_then_a_person_takes_the_arm(bench):
    with bench.host(Owner("yes", "no")) as start_up:
        scene = start_up.machine.controller.scene
        assert steps(scene)[0] is RecoveryStep.PARK
        bench.clock.sleep(LIMIT_S - 1)  # The owner is slow to answer.
        with pytest.raises(InputError, match="said no"):
            start_up.settle(None, None)
    [magnet] = [each for each in bench.pulses if each.pin == MAGNET]
    assert magnet.width_us == pytest.approx(LIMIT_S * 1e6, abs=100)
    owner = Owner()
    with bench.host(owner) as start_up:
        assert steps(start_up.machine.controller.scene)[0] is RecoveryStep.POWER_OFF
    assert f"The tool was on for {LIMIT_S} s" in owner.heard[0]
    assert "Support the arm before" in owner.heard[0]
    assert bench.longest_gap_s() < 0.05


def test_a_path_that_is_lost_behind_or_another_arms_is_not_followed(bench):
    file = bench.arm.folder / path_record.FILE_NAME
    whole = file.read_bytes()
    stored = path_record._StoredPath.model_validate_json(gzip.decompress(whole))
    *earlier, carrying = stored.legs

    def with_last_leg(**changes):
        legs = [*earlier, carrying.model_copy(update=changes)]
        return gzip.compress(stored.model_copy(update={"legs": legs}).model_dump_json().encode())

    turned = [(pose, (base + 2, *rest), *more) for pose, (base, *rest), *more in carrying.frames]
    spoilt = {
        "torn": whole[:-20],
        "newer": gzip.compress(gzip.decompress(whole).replace(b'"version":1', b'"version":2')),
        "behind": with_last_leg(frames=carrying.frames[:5]),
        "another session's": with_last_leg(frames=[*turned[:-1], carrying.frames[-1]]),
        "for other disks": with_last_leg(arrangement={"A": [], "B": [1], "C": []}),
        "ending elsewhere": with_last_leg(frames=[*carrying.frames, carrying.frames[0]]),
    }
    for what, data in spoilt.items():
        file.write_bytes(data)
        assert first_step(bench) is RecoveryStep.POWER_OFF, what
    file.write_bytes(whole)
    assert first_step(bench) is RecoveryStep.PARK

    with bench.host() as start_up:  # As `status --set` would, after a hand has moved the disk.
        start_up.believe(ON_C)
    assert first_step(bench) is RecoveryStep.POWER_OFF


def test_an_arm_that_was_told_to_stop_does_not_go_on_by_itself(bench):
    with bench.host() as start_up:
        controller = start_up.machine.controller
        controller.post(ask.Park())
        controller.run_until(lambda: controller.scene.moving)
        controller.call(ask.Stop())
    assert first_step(bench) is RecoveryStep.POWER_OFF


def test_a_host_with_another_journal_finds_the_arm_held_and_does_not_start(
    bench, monkeypatch, tmp_path
):
    monkeypatch.setenv("HANOI_ROBOT_STATE_DIR", str(tmp_path / "another"))
    script = Owner()
    script.confirms = False
    with bench.host(script) as start_up, pytest.raises(InputError, match="not parked"):
        start_up.begin(ON_A, "It will solve.")
    assert bench.driver.stop_switch_open() is False  # Watching it would take a new session.
    bench.clock.sleep(0.1)
    assert (bench.longest_gap_s() < 0.05, bench.twin.world().held) == (True, 1)


@pytest.mark.parametrize(("rig", "seed"), [("sixdof", 1), ("mearm", 4)])
def test_an_arm_with_jaws_recovers_from_a_crash_at_a_random_moment(rig, seed):
    assert crash_and_recover(rig, seed) == RECOVERED
