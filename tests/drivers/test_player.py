"""What only the host's player does. What every driver does is in test_contract.py."""

import dataclasses

import pytest

from hanoi_robot.drivers.clock import ManualClock
from hanoi_robot.drivers.driver import FRAME_S
from hanoi_robot.drivers.player import Player
from hanoi_robot.errors import Fault, FaultCode, MachineError
from hanoi_robot.motion import Choreographer
from hanoi_robot.simulator.twin import Twin
from testbed.dry_run import solve_frames, tower
from testbed.rigs import shipped

RIG = shipped("braccio")
FIRST, *FRAMES = solve_frames(Choreographer(RIG), tower(RIG, 1))


@pytest.fixture
def bench():
    clock = ManualClock()
    twin = Twin(RIG, tower(RIG, 1))
    player = Player(RIG, twin, clock)
    player.energise(FIRST)

    def after(seconds):
        clock.sleep(seconds)
        return player.status()

    return player, twin, after


def test_a_short_stall_brakes_and_goes_on(bench):
    player, _, after = bench
    player.send(FRAMES[:25])
    status = after(0.95)
    assert (status.fault, status.moving) == (None, False)
    assert 20 < status.executed <= 25
    player.send(FRAMES[25:60])
    assert after(0.9).executed > 40


def test_a_second_of_silence_in_mid_move_latches(bench):
    player, _, after = bench
    player.send(FRAMES[:20])
    assert after(1.1).fault.code == FaultCode.HOST_SILENT


def test_a_stopped_arm_does_not_go_on_until_it_is_cleared(bench):
    player, _, after = bench
    player.send(FRAMES[:40])
    player.stop()
    player.resume()
    assert after(0.3).executed == 0


def test_silence_at_rest_is_fine(bench):
    _, _, after = bench
    assert after(10).fault is None


@pytest.mark.parametrize(
    ("turn_deg", "said"),
    [
        (10, "would step"),
        (-10, "would step"),
        (-60, "outside its range"),
        (160, "outside its range"),
    ],
)
def test_a_frame_that_a_servo_cannot_take_is_refused(bench, turn_deg, said):
    player, twin, after = bench
    base_deg, *others = FIRST.targets_deg
    player.send([dataclasses.replace(FIRST, targets_deg=(base_deg + turn_deg, *others))])
    status = after(0.2)
    assert (status.fault.code, status.executed) == (FaultCode.PULSE_REFUSED, 0)
    assert said in status.fault.message
    assert twin.world().pose.base_deg == pytest.approx(base_deg, abs=0.3)


def test_an_output_that_raises_becomes_a_fault(bench, mocker):
    player, twin, after = bench
    mocker.patch.object(twin, "write", side_effect=OSError("Remote I/O error"))
    player.send(FRAMES[:20])
    status = after(5 * FRAME_S)
    assert (status.fault.code, status.moving) == (FaultCode.OUTPUT_FAILED, False)
    assert "Remote I/O error" in status.fault.message


def test_only_a_graver_fault_replaces_the_first(bench, mocker):
    player, twin, after = bench
    sense = mocker.patch.object(twin, "sense", return_value=Fault(FaultCode.STOP_SWITCH, ""))
    player.stop()
    assert after(0.1).fault.code == FaultCode.STOPPED
    sense.return_value = Fault(FaultCode.COLLISION, "")
    assert after(0.1).fault.code == FaultCode.COLLISION
    player.clear()
    assert player.status().fault.code == FaultCode.COLLISION


def test_a_refused_frame_pauses_those_before_it(bench):
    player, _, after = bench
    player.send([*FRAMES[:30], dataclasses.replace(FIRST, targets_deg=(999,) * len(RIG.servos))])
    assert after(0.5).executed == 0


def test_a_power_off_that_fails_raises_and_is_not_taken_for_done(bench, mocker):
    player, twin, after = bench
    mocker.patch.object(twin, "end", side_effect=[OSError("Remote I/O error"), None])
    with pytest.raises(MachineError, match="Remote I/O error"):
        player.power_off()
    assert after(0.1).fault.code == FaultCode.OUTPUT_FAILED
    player.power_off()
    assert after(0.1).fault is None


def test_a_thread_that_wakes_late_does_not_hurry_to_catch_up(mocker):
    clock = ManualClock()
    output = mocker.Mock()
    written_s = []
    clock.real_time = True
    output.sense.return_value = None
    thread = mocker.patch("threading.Thread")
    mocker.patch("threading.current_thread", side_effect=[thread.return_value] * 4 + [None])
    output.write.side_effect = lambda _: written_s.append(clock.now())
    Player(RIG, output, clock).energise(FIRST)
    clock.sleep(0.5)
    thread.call_args.kwargs["target"]()
    mocker.stopall()
    assert written_s[1] - written_s[0] == pytest.approx(FRAME_S)
