"""The firmware in real time behind a pseudo-terminal, with the twin on its pins.

    python -m tests.virtual_board --start A:3,2,1 --link /tmp/arm --world /tmp/world.json
    hanoi-robot run --backend serial --port /tmp/arm --disks 3 --uncalibrated

Opening the port resets the board, as it does an Arduino. SIGUSR1 opens or closes the stop switch
and SIGUSR2 presses the reset button. With `--pico` the board is a Raspberry Pi Pico in rp2040js,
which opening the port does not reset.

A rig with bus servos, such as `--rig so101`, gets a servo bus instead, for `--backend feetech`.
There SIGUSR1 blocks or frees the base, and SIGUSR2 silences the elbow's servo or revives it.
`--pose base=5,shoulder=179,wrist_roll=10,gripper=-8` lays it otherwise than at rest.
"""

import argparse
import json
import os
import select
import signal
import subprocess
import sys
import time
import tty
from contextlib import contextmanager, suppress
from dataclasses import asdict
from pathlib import Path

from hanoi_robot.drivers.serial.driver import board_setup
from hanoi_robot.errors import HanoiError, InputError
from hanoi_robot.planner import Arrangement, read_puzzle
from hanoi_robot.rig import load_rig
from hanoi_robot.simulator.arm_errors import with_uncalibrated_errors
from hanoi_robot.simulator.twin import Twin
from testbed.firmware import pico
from testbed.firmware.cable import Cable
from testbed.firmware.emulator import AvrBoard, NativeBoard
from testbed.firmware.servo_leads import ServoLeads
from testbed.virtual_bus import VirtualBus

STEP_S = 0.004
LONGEST_STEP_S = 0.1
"""When this process is kept waiting the board loses the time, or it would blame the host."""


class Table(Twin):
    """The twin, and a person who puts a disk left in the jaws back before the arm restarts."""

    def __init__(self, rig, arrangement):
        super().__init__(rig, arrangement)
        self._before_lifting = arrangement.to_dict()
        self._reported = None

    def start(self, pulses_us):
        if self.world().held and not self.sense():
            self.arrange(Arrangement.from_dict(self._before_lifting))
        super().start(pulses_us)

    def write(self, pulses_us):
        super().write(pulses_us)
        if not (world := self.world()).held:
            self._before_lifting = world.stacks

    def report(self):
        world = self.world()
        fault = self.sense()
        return {"arrangement": world.stacks, "held": world.held, "fault": fault and asdict(fault)}

    def publish(self, path):
        """Replace the file in one step. It is not synced: a slow disk would stall the board."""
        if (report := self.report()) != self._reported:
            draft = path.with_name(f"{path.name}.draft")
            draft.write_text(json.dumps(report) + "\n", encoding="utf-8")
            draft.replace(path)
            self._reported = report


class VirtualBoard:
    def __init__(self, rig, table, board, noise):
        self._setup = board_setup(rig)
        self._board = board
        self._leads = ServoLeads(rig, board, table)
        self._cable = Cable(board)
        self._cable.noise_to_board = noise
        self._cable.noise_to_host = self._cable.noise_to_board
        self._master, slave = os.openpty()
        self.device = os.ttyname(slave)
        tty.setraw(slave)
        os.close(slave)  # While nobody has this end open, the other reports a hang-up.
        os.set_blocking(self._master, False)
        self._poll = select.poll()
        self._poll.register(self._master, select.POLLIN)
        self._opened = False
        self._switch_closed = False
        self.flip_stop_switch()

    def flip_stop_switch(self):
        self._switch_closed = not self._switch_closed
        if self._setup.stop_pin is not None:
            self._board.set_switch(self._setup.stop_pin, self._switch_closed)

    def step(self, seconds):
        with suppress(OSError):  # Nothing has come, or nobody is there.
            self._cable.write(os.read(self._master, 4096))
        was_opened = self._opened
        self._opened = not any(events & select.POLLHUP for _, events in self._poll.poll(0))
        if self._opened and not was_opened:
            self._cable.open(self.device)
        self._leads.run_until(self._board.now_s + seconds)
        if (answer := self._cable.read()) and self._opened:
            with suppress(OSError):
                os.write(self._master, answer)


def _emulator(options):
    if not options.pico:
        return AvrBoard(options.avr) if options.avr else NativeBoard()
    if missing := pico.missing_tool():
        raise InputError(missing)
    return pico.PicoBoard()


def _board(rig, table, options):
    board = _emulator(options)
    virtual = VirtualBoard(rig, table, board, options.noise)
    signal.signal(signal.SIGUSR1, lambda *_: virtual.flip_stop_switch())
    signal.signal(signal.SIGUSR2, lambda *_: board.reset())
    return virtual


def _bus(rig, table, options):
    bus = VirtualBus(rig, table, loss=options.loss, noise=options.noise)
    if options.pose:
        bus.lay(**options.pose)
    base = bus.servos["base"]
    elbow = bus.servos["elbow"]
    signal.signal(signal.SIGUSR1, lambda *_: bus.block("base", not base.stuck_at))
    signal.signal(signal.SIGUSR2, lambda *_: setattr(elbow, "silent", not elbow.silent))
    return bus


def serve(options):
    rig = load_rig(options.rig)
    puzzle = {"disks": options.disks, "pegs": rig.pegs.names, "default_disks": rig.disks.count}
    start, _ = read_puzzle(options.start, None, **puzzle)
    if start.disks > rig.disks.count:
        raise InputError(f"The rig has {rig.disks.count} disks, not {start.disks}.")
    if options.pose and not rig.reports:
        raise InputError(f"--pose is for bus servos. Leave it out for {rig.name}.")
    if rig.reports and (options.pico or options.avr):
        raise InputError(f"{rig.name} has bus servos and no board. Leave out --pico and --avr.")
    if unknown := set(options.pose or ()) - set(rig.servos):
        raise InputError(f"--pose names {min(unknown)}. The servos are {', '.join(rig.servos)}.")
    table = Table(
        rig if options.arm_seed is None else with_uncalibrated_errors(rig, options.arm_seed), start
    )
    virtual = (_bus if rig.reports else _board)(rig, table, options)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    table.publish(options.world)
    with _linked(options.link, virtual.device):
        print(f"The board is on {options.link}. Ctrl-C unplugs it.", file=sys.stderr)
        then_s = time.monotonic()
        while True:
            time.sleep(STEP_S)
            now_s = time.monotonic()
            virtual.step(min(now_s - then_s, LONGEST_STEP_S))
            table.publish(options.world)
            then_s = now_s


@contextmanager
def _linked(link, device):
    if link.is_symlink():  # Left by a board that was killed.
        link.unlink()
    link.symlink_to(device)
    try:
        yield
    finally:
        link.unlink(missing_ok=True)


@contextmanager
def plugged_in(folder, *arguments):
    """For tests: yield the process of a board that is ready, its port and its world file."""
    link = folder / "port"
    world = folder / "world.json"
    command = [sys.executable, "-m", __name__, "--link", link, "--world", world, *arguments]
    root = Path(__file__).parents[1]
    with subprocess.Popen(command, cwd=root, stderr=subprocess.PIPE, text=True) as process:
        try:
            greeting = process.stderr.readline()
            assert greeting.startswith("The board is on"), greeting + process.stderr.read()
            yield process, link, world
        finally:
            process.terminate()


def _angles(text):
    try:
        pairs = (pair.split("=") for pair in text.split(","))
        angles_deg = {name.strip(): float(angle) for name, angle in pairs}
    except ValueError:
        raise argparse.ArgumentTypeError("write it like base=5,shoulder=179") from None
    if not all(abs(angle_deg) <= 360 for angle_deg in angles_deg.values()):
        raise argparse.ArgumentTypeError("give degrees, from -360 to 360")
    return angles_deg


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("--rig", default="braccio", help="a shipped rig or a rig file")
    add("--start", help="where the disks are, such as 'A:3,1 B:2' (default: all on the first peg)")
    add("--disks", type=int, help="how many, unless --start spells them out")
    add("--link", type=Path, required=True, help="where the port appears")
    add("--world", type=Path, required=True, help="a JSON file that shows the twin's world")
    add("--arm-seed", type=int, help="give the arm errors that the rig file does not know")
    add("--pose", type=_angles, help="bus servos' degrees, such as base=5,gripper=-8")
    add("--noise", type=float, default=0.0, help="the share of bytes to damage, such as 0.01")
    add("--loss", type=float, default=0.0, help="the share of a servo bus's packets to lose")
    add_chip = parser.add_mutually_exclusive_group().add_argument
    add_chip("--avr", choices=["uno", "nano", "mega"], help="run this board's image in simavr")
    add_chip("--pico", action="store_true", help="run a Raspberry Pi Pico in rp2040js")
    try:
        serve(parser.parse_args())
    except (HanoiError, OSError) as error:
        parser.exit(2, f"{error}\n")
    except KeyboardInterrupt:
        pass


if __name__ == "__main__":
    main()
