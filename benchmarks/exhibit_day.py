"""A simulated day in the museum: random visitors, pauses, mishaps, faults and power cuts.

python -m benchmarks.exhibit_day [--hours H] [--seed N] [--camera none] [--mishaps RATE]

Each call for staff must have a cause that the show knows nothing of: a fault or a power cut that
was injected, or a disk that the simulator has dropped. A blind arm also asks for its checks.
"""

import argparse
import gc
import os
import random
import resource
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress
from datetime import timedelta
from itertools import pairwise

import cv2

from benchmarks.mishaps import Judge
from hanoi_robot.backends.choice import choose_arm
from hanoi_robot.control.assembly import assemble
from hanoi_robot.errors import InputError
from hanoi_robot.exhibit.schemas import StaffAction, WaitReason
from hanoi_robot.exhibit.turn import TurnMode, TurnPhase
from hanoi_robot.planner import Arrangement, solve
from hanoi_robot.rig import load_rig
from hanoi_robot.simulator.mishaps import Mishap
from testbed.exhibit.hall import Hall
from testbed.exhibit.rigging import MONDAY_MORNING

OPENING = MONDAY_MORNING.replace(hour=9)
STEP_S = 0.5
CUTS_END = 0.6
"""The last part of the day has no power cut, so that a leak has time to show."""
TROUBLES = ("power cut", "stop_switch", "power cut", "stopped", "power cut", "collision")
DROP = "dropped disk"


class UnluckyHall(Hall):
    """Each start of the program draws a new lamp and new mishaps."""

    def __init__(self, disks, mishaps, seed, **options):
        self._disks = disks
        self._rate = mishaps
        self._dice = random.Random(seed)
        self.mishaps = Counter()
        self.judged = Counter()
        super().__init__(disks, **options)

    def assemble(self):
        return assemble(
            choose_arm(self.rig, "sim"),
            clock=self.clock,
            simulator=self.twin,
            camera=self.camera,
            mishaps=self._rate,
            world_seed=self._dice.randint(1, 10**6),
        )

    def switch_on(self):
        super().switch_on()
        self.machine.simulator.counts = self.mishaps
        Judge(self.machine).counts = self.judged

    def table(self):
        """What staff see, having put each loose disk on the first peg that takes it."""
        stacks = {peg: list(stack) for peg, stack in self.twin.world().stacks.items()}
        for disk in range(self._disks, 0, -1):
            if not any(disk in stack for stack in stacks.values()):
                next((s for s in stacks.values() if not s or s[-1] > disk), stacks["A"]).append(
                    disk
                )
        return Arrangement.from_dict({peg: sorted(s, reverse=True) for peg, s in stacks.items()})


class Day:
    def __init__(self, hours, seed, disks=5, trouble_every_s=1200, camera="none", mishaps=0.0):
        self.seconds = hours * 3600
        self.dice = random.Random(seed)
        self.hall = UnluckyHall(
            disks,
            mishaps,
            seed,
            camera=camera,
            rig=load_rig("braccio"),
            start=OPENING,
            hours="clock",
            closes=f"{OPENING + timedelta(hours=hours):%H:%M}",
            rest_min=3,
            check_every_solves=25,
        )
        self.events = Counter()
        self.injected = Counter()
        self.faults = Counter()
        self.calls = []
        self.needless = []
        """The cause of each call for staff with the moves so far, and the calls that had none."""
        self._trouble_every_s = trouble_every_s
        self._token = ""
        self._stays_s = 0.0
        self._fault = None
        self._cause = None
        self._drops = 0

    def live(self, each_half_hour=lambda day: None):
        """Raise AssertionError as soon as the belief is wrong, or if the day ends badly."""
        with self.hall as hall:
            report_s = 1800 - 60
            while (now_s := hall.clock.now()) < self.seconds:
                if now_s >= report_s:
                    report_s += 1800
                    each_half_hour(self)
                self._step(now_s)
            world = hall.twin.world()
            belief = hall.scene.belief
            assert belief.certain
            assert belief.arrangement.to_dict() == world.stacks
            assert belief.parked
            assert not hall.scene.energised
            assert self.faults >= self.injected
        return self

    def _step(self, now_s):
        hall = self.hall
        closing = now_s > self.seconds - 120
        if hall.show.wait_reason and (closing or self._happens(every_s=20)):
            self._call_staff()
        elif not closing and not hall.show.wait_reason and self._happens(self._trouble_every_s):
            self._trouble(now_s)
        if now_s < self.seconds - 60:
            with suppress(InputError):  # Visitors press whatever they like.
                self._visit(now_s)
        hall.run(STEP_S)
        if (fault := hall.show.arm.scene.fault) and fault != self._fault:
            self.faults[str(fault.code)] += 1
        self._fault = fault
        self._compare()
        if self._happens(every_s=60):
            hall.show.statistics.save()

    def _happens(self, every_s):
        return self.dice.random() < STEP_S / every_s

    def _compare(self):
        """A camera may learn of a mishap late, but before the next grip. A blind arm must have
        every disk but the one in doubt where it is."""
        assert not self.hall.judged["grips on a wrong belief"], self.hall.scene
        if self.hall.scene.camera:
            return
        belief = self.hall.scene.belief
        stacks = self.hall.twin.world().stacks
        in_doubt = belief.in_doubt.disk if belief.in_doubt else None
        for disk, peg in enumerate(belief.arrangement.places, start=1):
            assert disk == in_doubt or disk in stacks[peg], (belief, stacks)

    def _trouble(self, now_s):
        hall = self.hall
        trouble = TROUBLES[self.events["troubles"] % len(TROUBLES)]
        if trouble != "power cut" and not hall.scene.energised:
            return
        self.events["troubles"] += 1
        if trouble != "power cut":
            self._cause = trouble
            self.injected[trouble] += 1
            hall.staff.stop() if trouble == "stopped" else hall.twin.inject(trouble)
        elif now_s < CUTS_END * self.seconds:
            self.events["power cuts"] += 1
            hall.cut_power()
            hall.clock.sleep(self.dice.uniform(5, 30))
            hall.switch_on()
            self._cause = trouble if hall.show.wait_reason else None
            self._compare()

    def _call_staff(self):
        hall = self.hall
        drops = self.hall.mishaps[Mishap.DROP]
        cause = DROP if drops > self._drops and not self._cause else self._cause
        if hall.show.wait_reason is WaitReason.CHECK:
            cause = "check"
        if cause is None:
            self.needless.append((hall.clock.now(), hall.show.wait_reason, hall.scene.fault))
        self.calls.append((cause, hall.judged["moves"]))
        hall.twin.door_open = False
        self._fault = None
        self._cause = None
        if StaffAction.DISKS in hall.staff.needs:
            self._drops = drops
        hall.recover()

    def _visit(self, now_s):
        visitors = self.hall.visitors
        turn = self.hall.show.turn
        if self._happens(every_s=240):
            self.events["pauses"] += 1
            visitors.pause()
        elif self._happens(every_s=40):
            visitors.resume()
        if self._happens(every_s=90):
            self._take_turn()
            self._stays_s = now_s + self.dice.expovariate(1 / 120)
        elif turn and turn.phase is TurnPhase.PLAYING and now_s < self._stays_s:
            self._play(turn)

    def _take_turn(self):
        visitors = self.hall.visitors
        table = self.hall.scene.arrangement
        if (
            mode := self.dice.choice([TurnMode.PLAY, TurnMode.CHALLENGE, TurnMode.RACE])
        ) is TurnMode.CHALLENGE:
            places = tuple(self.dice.choices(table.pegs, k=table.disks))
            turn = visitors.challenge(Arrangement(table.pegs, places), "")
        else:
            turn = visitors.play(mode, self.dice.randint(1, table.disks), "")
        self._token = turn.token
        self.events[f"turns ({mode})"] += 1

    def _play(self, turn):
        visitors = self.hall.visitors
        luck = self.dice.random()
        if luck < 0.3 and turn.board != turn.goal:
            visitors.move(self._token, *next(solve(turn.board, turn.goal))[1:])
        elif luck < 0.45:
            visitors.move(self._token, *self.dice.choices(turn.board.pegs, k=2))
        elif luck < 0.5:
            own_turn = visitors.own_unpaused_turn(self._token)
            self.dice.choice([own_turn.undo, own_turn.give_hint])()
        elif luck < 0.51:
            own_turn = visitors.own_turn(self._token)
            self.dice.choice([own_turn.finish, lambda: visitors.leave(self._token)])()


def report(day):
    gc.collect()
    files = [path for path in day.hall.machine.folder.rglob("*") if path.is_file()]
    print(
        f"{day.hall.calendar.now():%H:%M}: {day.hall.judged['moves']} moves,",
        f"{len(day.calls)} calls ({len(day.needless)} needless),",
        f"{sys.getallocatedblocks() / 1000:.0f} thousand memory blocks,",
        f"peak {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB,",
        f"{len(files)} files of {sum(path.stat().st_size for path in files) / 1000:.0f} kB,",
        f"{time.process_time():.0f} s of CPU",
        *day.needless[-1:],
        flush=True,
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hours", type=float, default=10)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--camera", choices=("sim", "none"), default="sim")
    parser.add_argument("--mishaps", type=float, help="0.002 with the camera, and else 0")
    options = parser.parse_args()
    rate = 0.002 * (options.camera == "sim") if options.mishaps is None else options.mishaps
    cv2.setNumThreads(1)
    with tempfile.TemporaryDirectory() as folder:
        os.environ["HANOI_ROBOT_STATE_DIR"] = folder
        day = Day(options.hours, options.seed, camera=options.camera, mishaps=rate).live(report)
    print("Parked at closing, with the belief equal to the twin:", day.hall.scene.arrangement)
    print("Figures:", day.hall.show.statistics.today)
    print("Events:", dict(sorted(day.events.items())))
    print("Mishaps:", {str(kind): count for kind, count in day.hall.mishaps.items()})
    print("Faults:", dict(day.faults), "of which injected:", dict(day.injected))
    print("Calls for staff:", dict(Counter(cause for cause, _ in day.calls)))
    for what, causes in ("calls", {*TROUBLES, DROP, "check", None}), ("drops", {DROP}):
        moves = [0, *(moves for cause, moves in day.calls if cause in causes)]
        print(f"Moves between {what}:", [later - earlier for earlier, later in pairwise(moves)])
    assert not day.needless, day.needless


if __name__ == "__main__":
    main()
