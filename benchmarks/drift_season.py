"""Play a season on Braccios that drift, and count the checks, collisions and calls for staff.

python -m benchmarks.drift_season [--moves 100000] [--first-seed N] [--arms 4] [--landings 0.25]
                                  [--no-checks] [--workers N]

Each arm is seeded, has friction and 0.1 degrees of scatter, and is calibrated, taught and recorded
in a room of its own. It works and rests by the exhibit's default settings. Every zero and sag
takes a random step after each tower and in each rest, and in some rests a horn slips by a degree.
`--no-checks` is the control: drift of the same kind, with no record.

Every frame of every move is simulated in the twin, as planned with the correction in force. Every
check, and the look before it, is the controller's own, through pixels. `DriftWatch` decides when
one is due. To save time, these things are left out:

- Between checks the planned frames go straight to the twin, past the controller and its driver.
  So nothing is retried: a missed grip or a drop counts as a fault and a call for staff.
- The camera does not confirm moves, and the arm never waits for a view. Of a random share of the
  landings, one picture is painted and read. `LandingWatch` is told that the others were hidden,
  so it notices a slip later than it would in the exhibit.
- There are no visitors and no nights. Drift in play comes in steps, one after each tower.
- The lamp and the camera never change during a check.
"""

import argparse
import math
import sys
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field, replace
from functools import partial

import cv2
import numpy as np

from benchmarks.calibration import FIRST_SEED, calibrated
from hanoi_robot.control import requests as ask
from hanoi_robot.control.scene import ArmState
from hanoi_robot.drift.report import DriftOutcome
from hanoi_robot.drivers.driver import FRAME_S
from hanoi_robot.drivers.pulses import PulseMap
from hanoi_robot.errors import Fault, FaultCode, FaultError, HanoiError
from hanoi_robot.exhibit.settings import Settings
from hanoi_robot.exhibit.show import TOWER_DISPLAY_S
from hanoi_robot.planner import default_goal, solve
from hanoi_robot.rig import load_rig
from hanoi_robot.rig.drift import Drift
from hanoi_robot.simulator.arm_errors import with_uncalibrated_errors
from hanoi_robot.simulator.twin import Twin
from hanoi_robot.vision.observation import Doubt, Observation
from hanoi_robot.vision.reader import PictureReading
from testbed.drift import checked, error_mm, in_a_room, with_scatter
from testbed.dry_run import tower

SETTINGS = Settings()
ZEROS_DEG = (-4.0, 4.0)
SAGS_PERCENT = (-20.0, 50.0)
"""The ranges within which each joint wanders."""
TOWER_STEP = {"zero_deg": 0.03, "sag_percent": 0.5}
REST_STEP = {"zero_deg": 0.1, "sag_percent": 2.0}
"""The standard deviations of each joint's steps."""
JUMP_DEG = 1.0
JUMP_CHANCE = 0.1
"""In each rest."""
LAMP_CHANCE = 0.05
BUMP_CHANCE = 0.02
"""After each tower, and in each rest."""
MOST_CALLS = 10
"""An arm's season ends after this many calls for staff."""
CATCH_UP_S = 0.3
"""The controller's camera needs this long to show what was played past it."""
HIDDEN = PictureReading(Observation(None, Doubt.HIDDEN), np.empty(0))
NEEDLESS = "those with the base within 0.1 degrees of where it was at the check before"
FALSE_ALARMS = "false alarms: past the alarm, and truly within half of it"
COUNTS = (
    "moves",
    "landings read",
    "jumps",
    "lamp changes",
    "camera bumps",
    "checks at a start",
    "checks after a rest",
    "checks for landings",
    NEEDLESS,
    FALSE_ALARMS,
    "corrections",
    "collisions",
    "other faults",
    "calls for staff",
)


class DriftingTwin(Twin):
    """A twin whose servos can be changed while its empty hand stands still."""

    def become(self, rig):
        self._rig = rig
        self.place_arm(self.world().pose)


class Wander:
    """The true drift of one arm: a random walk of every zero and sag, within their ranges."""

    def __init__(self, joints, random):
        self._joints = joints
        self._random = random
        self._zeros_deg = np.zeros(len(joints))
        self._sags_percent = np.zeros(len(joints))

    @property
    def drift(self):
        return Drift(
            zeros_deg=dict(zip(self._joints, self._zeros_deg.tolist(), strict=True)),
            sags_percent=dict(zip(self._joints, self._sags_percent.tolist(), strict=True)),
        )

    def step(self, zero_deg, sag_percent):
        zero_steps, sag_steps = self._random.normal(size=(2, len(self._joints)))
        self._zeros_deg = _stepped(self._zeros_deg, zero_deg * zero_steps, ZEROS_DEG)
        self._sags_percent = _stepped(self._sags_percent, sag_percent * sag_steps, SAGS_PERCENT)

    def jump(self):
        one_joint = self._random.permutation(len(self._joints)) == 0
        steps_deg = self._random.choice((-JUMP_DEG, JUMP_DEG)) * one_joint
        self._zeros_deg = _stepped(self._zeros_deg, steps_deg, ZEROS_DEG)


def _stepped(values, steps, limits):
    """Return the values after their steps. One that would pass a limit is taken the other way."""
    least, most = limits
    ahead = values + steps
    return np.where((least <= ahead) & (ahead <= most), ahead, values - steps)


@dataclass
class Tally:
    """What happened in one arm's season."""

    counts: Counter = field(default_factory=Counter)
    calls: list = field(default_factory=list)
    """A sentence for each call for staff."""
    playing_s: float = 0.0
    checking_s: float = 0.0
    worst_error_mm: float = 0.0
    """The furthest that the hand was truly off at the pegs while it moved disks."""
    worst_drift_mm: float = 0.0
    """The same, had nothing been corrected."""
    worst_zero_deg: float = 0.0
    worst_sag_percent: float = 0.0
    cpu_s: float = 0.0


class Season:
    """One arm's season. `landings` is the share of its landings that are read from a picture."""

    def __init__(self, arm, seed, landings):
        self.tally = Tally()
        self._arm = arm
        self._landings = landings
        # Events have a generator of their own, so that reading more landings does not change them.
        self._events, self._random = np.random.default_rng(seed).spawn(2)
        self.wander = Wander(arm.rig.arm.joint_names, self._events)
        self._room = arm.room
        self._disks = tower(arm.rig)
        self._goal = default_goal(self._disks)
        self._checked_base_deg = 0.0

    def run(self, moves):
        """Make so many moves, and return the tally. After a fault, staff restack and restart."""
        tally = self.tally
        began_s = time.process_time()
        while tally.counts["moves"] < moves and len(tally.calls) < MOST_CALLS:
            options = {"room": self._room, "disks": self._disks, "speed": SETTINGS.speed}
            with self._arm.session(self.wander.drift, kind=DriftingTwin, **options) as machine:
                self._machine = machine
                try:
                    self._work(moves)
                except HanoiError as error:
                    self._call_staff(error)
        tally.cpu_s = time.process_time() - began_s
        return tally

    def _work(self, moves):
        """Work and rest in turn, until so many moves have been made in all."""
        controller = self._machine.controller
        cause = "checks at a start"
        while True:
            controller.run_until(lambda: controller.scene.state is not ArmState.MOVING)
            rest_at_s = self._worked_s + 60 * SETTINGS.work_min
            while self._worked_s < rest_at_s:
                if self._machine.drift.due:
                    self._check(cause)
                cause = "checks for landings"
                self._play(moves, rest_at_s)
                if self.tally.counts["moves"] >= moves:
                    return
            self._rest()
            cause = "checks after a rest"

    @property
    def _worked_s(self):
        return self.tally.playing_s + self.tally.checking_s

    @property
    def _error_mm(self):
        """How far the hand is truly off at the pegs, with the correction in force."""
        return error_mm(self._arm.believed, self.wander.drift, self._machine.drift.store.correction)

    def _play(self, moves, rest_at_s):
        """Move disks from rest to rest, until a check, a rest or the season's end is due."""
        motion = self._machine.controller.motion
        counts = self.tally.counts
        stance = motion.rest
        landed = None
        self._note_errors()
        while counts["moves"] < moves and self._worked_s < rest_at_s:
            if self._machine.drift.due:
                break
            move = next(iter(solve(self._disks, self._goal)))
            plan = motion.move(stance, self._disks, move)
            self._write(plan.reach.frames)
            if landed:
                self._note_landing(landed, plan.reach.end.pose)
            self._write(plan.handling)
            self._disks = self._disks.after(move)
            self._require_disks_in_place()
            counts["moves"] += 1
            stance = plan.end
            landed = move
            if self._disks == self._goal:
                self._goal = default_goal(self._disks)
                self._change(TOWER_STEP)
                self._note_errors()
                self._write(plan.handling[-1:] * round(TOWER_DISPLAY_S / FRAME_S))
        self._write(motion.park(stance, self._disks).frames)

    def _write(self, frames):
        """Play frames on the twin, and raise FaultError for any mishap."""
        twin = self._machine.simulator
        pulses = PulseMap(self._machine.controller.motion.rig)
        for frame in frames:
            twin.write(pulses.point(frame).pulses_us)
        self.tally.playing_s += len(frames) * FRAME_S
        if fault := twin.sense():
            raise FaultError(fault)

    def _require_disks_in_place(self):
        """Raise FaultError after a miss or a drop, which a twin with a camera does not report."""
        stacks = self._machine.simulator.world().stacks
        if stacks != self._disks.to_dict():
            message = f"The disks should be at {self._disks}, but are at {stacks}."
            raise FaultError(Fault(FaultCode.DISK_MISPLACED, message))

    def _note_landing(self, move, pose):
        """Report a move as the controller does, with a picture from the end of the next reach."""
        observer = self._machine.camera
        observer.reading = HIDDEN
        if self._arm.record and self._random.random() < self._landings:
            picture = observer.camera.painter.paint(self._machine.simulator.world())
            observer.reading = observer.reader.read(picture, self._disks.disks, [pose])
            self.tally.counts["landings read"] += 1
        self._machine.controller.on_move.notify(move)

    def _check(self, cause):
        """Have the controller look at the disks and check the arm. Raise if either fails."""
        controller = self._machine.controller
        counts = self.tally.counts
        counts[cause] += 1
        base_deg = self.wander.drift.zeros_deg["base"]
        if cause == "checks for landings" and abs(base_deg - self._checked_base_deg) < 0.1:
            counts[NEEDLESS] += 1
        self._checked_base_deg = base_deg

        caught_up_s = controller.clock.now() + CATCH_UP_S
        controller.run_until(lambda: controller.clock.now() > caught_up_s)
        controller.call(ask.Look())
        was_in_place = self._error_mm < self._arm.record.alarm_mm / 2
        report, seconds, fault = checked(self._machine)
        self.tally.checking_s += seconds
        if fault:
            raise FaultError(fault)
        if report.measured_more and was_in_place:
            counts[FALSE_ALARMS] += 1
        if report.outcome is DriftOutcome.CORRECTED:
            counts["corrections"] += 1

    def _rest(self):
        """Switch the servos off, let the arm drift, and switch them on again."""
        controller = self._machine.controller
        controller.call(ask.Park(release=True))
        controller.clock.sleep(60 * SETTINGS.rest_min)
        if self._events.random() < JUMP_CHANCE:
            self.wander.jump()
            self.tally.counts["jumps"] += 1
        self._change(REST_STEP)
        controller.call(ask.Energise())

    def _change(self, step):
        """Let the arm drift by one step, and perhaps change the lamp or bump the camera."""
        self.wander.step(**step)
        seed = int(self._random.integers(2**31))
        true_rig = with_scatter(self.wander.drift.apply(self._arm.true_rig), seed=seed)
        self._machine.simulator.become(true_rig)
        before = self._room
        if self._events.random() < LAMP_CHANCE:
            self._room = self._room.relit(self._events)
            self.tally.counts["lamp changes"] += 1
        if self._events.random() < BUMP_CHANCE:
            # Each bump counts from where the camera was taught, as on a mount that has some play.
            bumped = self._arm.room.bumped(self._events)
            self._room = replace(self._room, viewpoint=bumped.viewpoint)
            self.tally.counts["camera bumps"] += 1
        if self._room is not before:
            self._machine.camera.camera.painter = self._room.painter(true_rig, seed)

    def _note_errors(self):
        """Keep the worst drift, and the worst error, with which the arm has moved disks."""
        tally = self.tally
        drift = self.wander.drift
        drift_mm = error_mm(self._arm.believed, drift, Drift())
        tally.worst_error_mm = max(tally.worst_error_mm, self._error_mm)
        tally.worst_drift_mm = max(tally.worst_drift_mm, drift_mm)
        tally.worst_zero_deg = max(tally.worst_zero_deg, *map(abs, drift.zeros_deg.values()))
        tally.worst_sag_percent = max(tally.worst_sag_percent, *drift.sags_percent.values())

    def _call_staff(self, error):
        """Count an error that has stopped the arm."""
        counts = self.tally.counts
        code = error.fault.code if isinstance(error, FaultError) else None
        counts["collisions" if code is FaultCode.COLLISION else "other faults"] += 1
        counts["calls for staff"] += 1
        drift = self.wander.drift
        zeros = " ".join(f"{zero_deg:.1f}" for zero_deg in drift.zeros_deg.values())
        sags = " ".join(f"{percent:.0f}" for percent in drift.sags_percent.values())
        self.tally.calls.append(
            f"after {counts['moves']} moves, truly {self._error_mm:.1f} mm off "
            f"(zeros {zeros}; sags {sags}): {error}"
        )


def season_of(seed, moves, landings, checks):
    """Calibrate a seeded Braccio, record it if it is to check itself, and return its tally."""
    cv2.setNumThreads(1)
    rig = load_rig("braccio")
    true_rig = with_scatter(with_uncalibrated_errors(rig, seed))
    arm = in_a_room(rig, calibrated(rig, true_rig, seed), true_rig, seed)
    if checks:
        arm.make_record()
    return Season(arm, seed, landings).run(moves)


def table(tallies):
    """Return a Markdown table of some arms' seasons, taken together."""

    def total(name):
        return sum(getattr(tally, name) for tally in tallies)

    def worst(name):
        return max(getattr(tally, f"worst_{name}") for tally in tallies)

    counts = sum((tally.counts for tally in tallies), Counter())
    checking = total("checking_s") / max(total("checking_s") + total("playing_s"), FRAME_S)
    rows = {name: f"{counts[name]:,}" for name in COUNTS} | {
        "worst true error at the pegs, in play": f"{worst('error_mm'):.1f} mm",
        "the same, had nothing been corrected": f"{worst('drift_mm'):.1f} mm",
        "furthest zero": f"{worst('zero_deg'):.1f} degrees",
        "most added sag": f"{worst('sag_percent'):.0f} %",
        "share of working time spent checking": f"{100 * checking:.1f} %",
        "CPU for 1,000 moves": f"{1000 * total('cpu_s') / max(counts['moves'], 1):.0f} s",
    }
    lines = [f"| {name} | {value} |" for name, value in rows.items()]
    return "\n".join([f"| Arms | {len(tallies)} |", "|---|---|", *lines])


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--moves", type=int, default=100_000, help="of all the arms together")
    parser.add_argument("--first-seed", type=int, default=FIRST_SEED)
    parser.add_argument("--arms", type=int, default=4)
    parser.add_argument("--landings", type=float, default=0.25, help="the share that is read")
    parser.add_argument("--no-checks", action="store_true", help="play with no drift record")
    parser.add_argument("--workers", type=int, help="by default, one for each core")
    args = parser.parse_args()
    if not 1 <= args.arms <= args.moves:
        parser.error("Give at least one arm, and at least one move for each.")
    seeds = range(args.first_seed, args.first_seed + args.arms)
    moves = math.ceil(args.moves / args.arms)
    one_arm = partial(season_of, moves=moves, landings=args.landings, checks=not args.no_checks)
    tallies = []
    with ProcessPoolExecutor(args.workers) as pool:
        for seed, tally in zip(seeds, pool.map(one_arm, seeds), strict=True):
            print(f"seed {seed}: {tally.counts['moves']:,} moves", file=sys.stderr)
            for call in tally.calls:
                print(f"seed {seed}, {call}", file=sys.stderr)
            tallies.append(tally)
    print(table(tallies))


if __name__ == "__main__":
    main()
