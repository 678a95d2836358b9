"""Judges a replay by what a simulator really did, and by the moves that the run counted."""

import json
import math
import re
from dataclasses import dataclass
from itertools import count

from hanoi_robot.backends.choice import choose_arm
from hanoi_robot.control import requests as ask
from hanoi_robot.control.assembly import assemble
from hanoi_robot.control.progress import RunProgress
from hanoi_robot.drivers.clock import ManualClock
from hanoi_robot.drivers.driver import FRAME_S
from hanoi_robot.errors import FaultError
from hanoi_robot.planner import Arrangement, count_moves, default_goal
from hanoi_robot.rig.kinematics import forward, held_disk_mm
from hanoi_robot.rig.solids import stations
from hanoi_robot.rig.tools import Power
from hanoi_robot.view.recordings import Recorder

PERSON = "the simulated person"
MOST_HELPS = 3
SAME_PLACE_MM = 10.0


def recording_in(page):
    return json.loads(re.search(r'id="recording">(.*?)</script>', page)[1])


@dataclass
class TrueGrip:
    """A time that the tool closed on a stack, and what became of the disk on top."""

    time_s: float
    disk: int
    source: str
    place_mm: tuple
    opened_s: float | None = None
    opened_at: str | None = None
    result: str | None = None
    """Where the disk then lay: "made", "missed" or "failed". None if the run ended first."""


class Onlooker:
    """Watches the frames that reach a simulator, and its disks. It hears no event or belief."""

    def __init__(self, machine):
        self.grips = []
        self.restackings = []
        """When a disk went from one peg to another with no help from the arm, and which disk."""
        self.is_blind = machine.camera is None
        self._rig = machine.rig
        self._world = machine.simulator.world
        self._frames = count()
        self._lying = {}
        """The peg and the place of each disk that is on a peg."""
        self._tops = {}
        """The same for the top disks, from when the hand was last empty."""
        self._left = {}
        """The same for where a restacked disk was. An arm with no camera still grips there."""
        machine.controller.on_frame.append(self._watch)

    def look_away(self):
        """Let a helper restack the disks."""
        self._lying = {}
        self._left = {}

    def _watch(self, frame):
        now_s = round(next(self._frames) * FRAME_S, 2)
        world = self._world()
        restacked = self._follow_disks(now_s, world)
        last = self.grips[-1] if self.grips else None
        if last and last.opened_s is None and not self._holds(frame, last.disk):
            hand_mm = forward(self._rig, frame.pose)[-1, :2]
            pegs = stations(self._rig).values()
            last.opened_s = now_s
            last.opened_at = min(pegs, key=lambda peg: math.dist(peg.foot_mm[:2], hand_mm)).name
        if last and last.opened_s and not last.result and world.held is None:
            peg, _ = self._lying.get(last.disk, (None, None))
            if peg == last.source or last.disk in (*restacked, *self._left):
                last.result = "missed"
            else:
                last.result = "made" if peg == last.opened_at else "failed"
        elif last is None or last.result:
            self._watch_for_grip(now_s, frame)

    def _follow_disks(self, now_s, world):
        """Note where the disks lie. Return those that have jumped to another peg."""
        before = self._lying
        self._lying = {
            disk: (peg, world.disks[disk - 1])
            for peg, stack in world.stacks.items()
            for disk in stack
        }
        both = before.keys() & self._lying.keys()
        restacked = [disk for disk in both if before[disk][0] != self._lying[disk][0]]
        self.restackings += [(now_s, disk) for disk in restacked]
        if self.is_blind:
            self._left |= {disk: before[disk] for disk in restacked}
        if world.held is None:
            self._tops = {s[-1]: self._lying[s[-1]] for s in world.stacks.values() if s}
        return restacked

    def _watch_for_grip(self, now_s, frame):
        for disk, (peg, place_mm) in (*self._tops.items(), *self._left.items()):
            off_mm = math.dist(held_disk_mm(self._rig, frame.pose, disk), place_mm)
            if off_mm < SAME_PLACE_MM and self._holds(frame, disk):
                self.grips.append(TrueGrip(now_s, disk, peg, place_mm))
                return

    def _holds(self, frame, disk):
        return frame.power is Power.ON or frame.pose.grip_mm < self._rig.grasp(disk).holding_mm


@dataclass
class WatchedRun:
    """A run's replay, and what really happened."""

    page: str
    onlooker: Onlooker
    world: object
    """At the end."""
    strays_mm: list
    """For each time that the arm had help, the place of a disk that lay on no peg, or None."""
    checks: int
    """How many drift checks were reported."""
    printed: list
    """The number, the total and the move of each line that `run` would have printed."""


def watched_run(rig, *, camera="none", mishaps=0.0, seed=0, disks=3, drift=False, **arm):
    """Solve a tower, with a person who restacks the disks whenever the parked arm asks.

    With `drift`, the arm has a drift record, and so checks itself.
    """
    with assemble(
        choose_arm(rig, **arm),
        clock=ManualClock(),
        journal="never",
        camera=camera,
        mishaps=mishaps,
        world_seed=seed,
    ) as machine:
        controller = machine.controller
        start = Arrangement.tower(disks, machine.rig.pegs.names[0], machine.rig.pegs.names)
        goal = default_goal(start)
        controller.call(ask.Correct(start, PERSON))
        reports = []
        if drift:
            controller.call(ask.Energise())
            controller.call(machine.drift.record_job())
            controller.call(ask.Park(release=True))
            machine.drift.on_report.append(reports.append)
        progress = RunProgress(machine, count_moves(start, goal), 0.0)
        recorder = Recorder(machine, progress)
        onlooker = Onlooker(machine)
        printed = []
        controller.on_move.append(
            lambda move: printed.append((progress.made, progress.total, move))
        )
        strays_mm = []
        while not _solve(controller, goal) and len(strays_mm) < MOST_HELPS:
            scene = controller.tick()
            if scene.energised or "arm_seed" in arm:  # No restacking mends a bad aim.
                break
            strays_mm.append(_stray(machine.simulator.world()))
            onlooker.look_away()
            controller.call(ask.Correct(scene.arrangement, PERSON))
            progress.replan(count_moves(scene.arrangement, goal))
            controller.call(ask.Clear())
        world = machine.simulator.world()
        return WatchedRun(recorder.page(goal), onlooker, world, strays_mm, len(reports), printed)


def _solve(controller, goal):
    """Energise, solve and park. Return whether that went without a fault."""
    try:
        for job in ask.Energise(), ask.Solve(goal), ask.Park(release=True):
            controller.call(job)
    except FaultError:
        return False
    return True


def _stray(world):
    """Return the place of a disk that is on no peg and in no hand, or None."""
    placed = {world.held, *(disk for stack in world.stacks.values() for disk in stack)}
    strays = [place for disk, place in enumerate(world.disks, start=1) if disk not in placed]
    return strays[0] if strays else None


def untruths(run):
    """Return a sentence for each thing in a run's replay that is not what happened."""
    said = recording_in(run.page)
    return [*_of_moves(said, run), *_of_marks(said, run), *_of_the_end(said, run)]


def _caption_at(said, time_s):
    return [caption for caption in said["captions"] if caption["time_s"] <= time_s][-1]


def _near(place_mm, rings_mm):
    return any(ring and math.dist(place_mm[:2], ring[:2]) < SAME_PLACE_MM for ring in rings_mm)


def _of_moves(said, run):
    grips = run.onlooker.grips
    named = [caption for caption in said["captions"] if caption["activity"] == "moving"]
    ended_closing = said["fault"] and named and named[-1] is said["captions"][-1]
    if len(named) != len(grips) and not (ended_closing and len(named) == len(grips) + 1):
        yield f"{len(named)} moves are named, and the hand closed {len(grips)} times"
        return
    for caption, grip in zip(named, grips, strict=False):
        move = caption["move"]
        true_move = {"disk": grip.disk, "source": grip.source, "target": grip.opened_at}
        if move != true_move | ({} if grip.opened_at else {"target": move["target"]}):
            yield f"{caption} names another move than {grip}"
        if any(_caption_at(said, s) is not caption for s in (grip.time_s, grip.opened_s) if s):
            yield f"{caption} is not shown throughout {grip}"
        # A sensor cannot vouch for a disk that somebody has moved before it could look.
        restacked = any(
            time_s > grip.time_s and not _grips_between(grips, grip.time_s, time_s)
            for time_s, _ in run.onlooker.restackings
        )
        allowed = [grip.result] if grip.result else ["unfinished", "missed", "failed", "made"]
        if caption["result"] not in allowed + (["unconfirmed"] if restacked else []):
            yield f"{caption} has another result than {grip}"
    made = [each for each in named if each["result"] == "made"]
    lines = [(c["made"] + 1, c["total"] or said["moves"], tuple(c["move"].values())) for c in made]
    if lines != run.printed:
        yield f"the moves {lines} are not those that the run printed, {run.printed}"
    for caption in said["captions"]:
        before = sum(each["time_s"] < caption["time_s"] for each in made)
        if caption["made"] != before:
            yield f"{caption} comes after {before} moves"


def _grips_between(grips, from_s, to_s):
    return [grip for grip in grips if from_s < grip.time_s < to_s]


def _of_marks(said, run):
    grips = run.onlooker.grips
    marks = {kind: [] for kind in ("missed", "moved", "fault", "waited", "checked")}
    for incident in said["incidents"]:
        marks[incident["kind"]].append(incident)
    misses = [
        grip
        for grip in grips
        if grip.result == "missed" and _caption_at(said, grip.time_s)["result"] != "unconfirmed"
    ]
    ends_with_a_miss = said["fault"] and misses and misses[-1] is grips[-1]
    if ends_with_a_miss and len(marks["missed"]) < len(misses):  # Its mark is the fault.
        marks["missed"].append(
            {"time_s": misses[-1].time_s, "rings_mm": [said["fault"]["at_mm"]]},
        )
    if len(marks["missed"]) != len(misses):
        yield f"{len(marks['missed'])} misses are marked, of {len(misses)}"
    for mark, grip in zip(marks["missed"], misses, strict=False):
        in_time = _caption_at(said, mark["time_s"]) is _caption_at(said, grip.time_s)
        if not (in_time and _near(grip.place_mm, mark["rings_mm"])):
            yield f"{mark} is not at {grip}"

    restackings = run.onlooker.restackings
    for time_s, disk in [] if run.onlooker.is_blind else restackings:
        told_s = [mark["time_s"] for mark in marks["moved"] if mark["time_s"] >= time_s]
        told_s += said["times_s"][-1:] if said["fault"] else []
        if not told_s or _grips_between(grips, time_s, told_s[0]):
            yield f"disk {disk} was moved at {time_s:.2f} s, and that is not marked"
    for mark in marks["moved"]:
        moved = {
            disk
            for time_s, disk in restackings
            if time_s <= mark["time_s"] and not _grips_between(grips, time_s, mark["time_s"])
        }
        places = _disks_at(said, mark["time_s"])
        if not moved or not all(_near(places[disk], mark["rings_mm"]) for disk in moved):
            yield f"{mark} does not ring the disks {moved}"

    if len(marks["fault"]) != len(run.strays_mm):
        yield f"{len(marks['fault'])} mended faults are marked, of {len(run.strays_mm)}"
    for mark, stray_mm in zip(marks["fault"], run.strays_mm, strict=False):
        if stray_mm and not _near(stray_mm, mark["rings_mm"]):
            yield f"{mark} does not ring the disk at {stray_mm}"

    checks = [each for each in said["captions"] if each["activity"] == "checking_drift"]
    if not len(checks) == len(marks["checked"]) == run.checks:
        yield f"{run.checks} checks have {len(checks)} captions and {len(marks['checked'])} marks"


def _disks_at(said, time_s):
    """Return where the replay draws each disk at a time."""
    return {
        index + 1: place
        for at_s, changes in zip(said["times_s"], said["disk_changes"], strict=True)
        for index, *place in changes
        if at_s <= time_s
    }


def _of_the_end(said, run):
    *_, last = run.world.stacks.values()
    if said["solved"] != (len(last) == len(run.world.disks) and not said["fault"]):
        yield f"solved is {said['solved']}, with the disks at {run.world.stacks}"
    if said["solved"] and said["captions"][-1]["made"] != said["moves"]:
        yield f"it is solved after {said['captions'][-1]['made']} of {said['moves']} moves"
    if not said["fault"]:
        return
    code = said["fault"]["code"]
    rings_mm = [said["fault"]["at_mm"]]
    grips = run.onlooker.grips
    if code == "missed_grip" and grips and not _near(grips[-1].place_mm, rings_mm):
        yield f"the missed grip is ringed at {rings_mm}, and not at {grips[-1]}"
    if code == "disk_dropped" and not _near(_stray(run.world), rings_mm):
        yield f"the dropped disk is not at {rings_mm}"
    if code == "disk_misplaced":
        places = [run.world.disks[disk - 1] for _, disk in run.onlooker.restackings]
        places += [grip.place_mm for grip in grips[-1:] if grip.result == "missed"]
        if not any(_near(place, rings_mm) for place in places):
            yield f"no disk that was moved is at {rings_mm}"
