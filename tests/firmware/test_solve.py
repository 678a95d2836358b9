"""From planned frames, through pyserial and a chip's image, to the disks."""

import pytest

from hanoi_robot.drivers.pulses import PulseMap
from hanoi_robot.motion import Choreographer
from hanoi_robot.rig import load_rig
from hanoi_robot.simulator.twin import Twin
from testbed.dry_run import solve_frames, tower
from testbed.firmware import pico
from testbed.firmware.bench import Bench
from testbed.firmware.build import require_avr_tools
from testbed.firmware.cable import TerminalCable
from testbed.firmware.emulator import AvrBoard


def solve_on(bench, disks):
    frames = solve_frames(Choreographer(bench.rig), tower(bench.rig, disks))
    bench.energise(frames[0])
    status = bench.play(frames[1:])
    bench.tick(10)
    bench.driver.close()
    assert (status.executed, status.fault) == (len(frames) - 1, None)
    return [PulseMap(bench.rig).point(frame).pulses_us for frame in frames]


def test_the_avr_image_solves_three_disks_as_judged_from_its_pins(need):
    require_avr_tools(need)
    rig = load_rig("braccio")
    twin = Twin(rig, tower(rig, 3))
    bench = Bench(rig, twin, board=AvrBoard("uno"), cable=TerminalCable)
    pulses_us = solve_on(bench, 3)
    assert (twin.world().stacks, twin.sense()) == ({"A": [], "B": [], "C": [3, 2, 1]}, None)
    assert bench.played(pulses_us)


@pytest.mark.parametrize("name", ["sixdof", "mearm", "eezybotarm"])
def test_the_shipped_pins_move_a_disk_on_a_pico(name):
    pico.require_tools()
    rig = load_rig(name)
    twin = Twin(rig, tower(rig, 1))
    bench = Bench(rig, twin, board=pico.PicoBoard(), cable=TerminalCable)
    assert bench.played(solve_on(bench, 1))
    assert (twin.world().stacks["C"], twin.sense()) == ([1], None)


@pytest.mark.parametrize("name", ["braccio", "mearm", "eezybotarm"])
def test_one_firmware_serves_every_rig_even_on_a_bad_cable(name):
    rig = load_rig(name)
    twin = Twin(rig, tower(rig, 3))
    bench = Bench(rig, twin)
    bench.cable.noise_to_board = 0.025
    bench.cable.noise_to_host = 0.025
    assert bench.followed(solve_on(bench, 3))
    assert (twin.world().stacks["C"], twin.sense()) == ([3, 2, 1], None)
