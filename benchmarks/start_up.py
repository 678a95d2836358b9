"""Random runs, starts, kills, resumes and teachings. No success may be reported that is not true.

    python -m benchmarks.start_up [--owners 10] [--steps 20] [--first-seed N]

The commands take the twin for a real arm. The owner is careless, but does not lie: a wrong start is
given only where the program has the means to know better, and disks are moved only in its sight or
with its knowledge.
"""

import argparse
import io
import json
import os
import random
import tempfile
import warnings
from collections import Counter
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path
from unittest.mock import patch

import cv2

from benchmarks.crashes import Crash, Fuse
from hanoi_robot import Arrangement, HanoiError, open_robot
from hanoi_robot.backends.choice import port_backend
from hanoi_robot.cli.app import main as hanoi_robot
from hanoi_robot.control.journal import Journal
from hanoi_robot.control.scene import believed_world
from hanoi_robot.drivers.clock import ManualClock
from hanoi_robot.errors import FaultCode
from hanoi_robot.rig.kinematics import rest_pose
from hanoi_robot.simulator.camera import SimulatedCamera
from hanoi_robot.vision.teaching import teaching_arrangements
from hanoi_robot.vision.viewpoint_fit import marked_mm
from testbed.rigs import shipped
from testbed.stand_ins import WatchedTwin, standing_in_for_hardware

RIGS = ("braccio", "mearm", "crane", "so101")
"""A wrist with a claw, a parallel linkage, a magnet, and servos that report."""
DISKS = 2
KILL_CHANCE = 0.35
FRAMES_A_MOVE = 150
CAMERA = "/dev/v4l/by-id/webcam"


class Owner:
    """Has one arm and one state folder. `tally` counts how each command ended."""

    def __init__(self, name, seed, folder, *, has_camera):
        self.tally = Counter()
        self.said = ""
        """What the latest command printed."""
        self.rig = shipped(name)
        self.twin = WatchedTwin(self.rig, Arrangement.tower(DISKS))
        self.twin.overlook(frozenset({FaultCode.MISSED_GRIP}))  # A grip that a kill cut short.
        self.state_folder = Path(folder)
        self._chance = random.Random(seed)
        self._has_camera = has_camera
        self._backend = port_backend(self.rig).name if self.rig.reports else "gpio"
        self._port = "/dev/arm" if self.rig.reports else None
        self._arm = ["--rig", name, "--backend", self._backend]
        self._arm += ["--port", self._port] if self._port else []
        self.moving = [*self._arm, "--yes", "--uncalibrated", "--speed", "1"]
        self._last_start = self.table
        self.command("status", *self._arm, "--set", self.table)
        if has_camera:
            self._take_pictures()
            self.teach("--camera", CAMERA)

    @property
    def table(self):
        """Where the disks are, or None while one is in the hand."""
        world = self.twin.world()
        return None if world.held else Arrangement.from_dict(world.stacks)

    def step(self):
        deeds = [self.run, self.run, self.script, self.resume, self.resume, self.tidy, self.restack]
        if self._has_camera:
            deeds.append(self.teach)
        self._chance.choice(deeds)()

    def run(self):
        goal = self._any_arrangement()
        start = self._start()
        flags = ["--goal", goal, "--disks", DISKS] + (["--start", start] if start else [])
        self._judge("run", self.command("run", *self.moving, *flags, killable=True), goal)

    def script(self):
        goal = self._any_arrangement()
        options = {"backend": self._backend, "port": self._port, "uncalibrated": True, "speed": 1}
        start = self._start()
        try:
            with (
                self._process(killable=True),
                open_robot(self.rig.name, disks=DISKS, start=start, **options) as robot,
            ):
                robot.solve(goal)
            status = 0
        except HanoiError:
            status = 2
        except Crash:
            status = None
        self._judge("script", status, goal)

    def resume(self, *, killable=True):
        if not self.rig.reports:  # Its `--yes` says that the arm lies at rest, and is empty.
            self.tidy()
        believed = self._believed()
        told = self._chance.choice([self._start(), self.table])
        if self.table is None:  # The disk in the jaws is taken to be where it came from.
            told = self._chance.choice([None, Arrangement.from_dict(believed["arrangement"])])
        flags = ["--start", told] if told else []
        status = self.command("resume", *self.moving, *flags, killable=killable)
        self._judge("resume", status, believed["goal"] and Arrangement.from_dict(believed["goal"]))

    def tidy(self):
        """Put a disk that is in the hand on a peg, and lay the arm at rest."""
        world = self.twin.world()
        stacks = world.stacks
        if disk := world.held:
            free = [peg for peg, stack in stacks.items() if not stack or stack[-1] > disk]
            stacks[self._chance.choice(free)].append(disk)
        self.twin.arrange(Arrangement.from_dict(stacks))
        self.twin.place_arm(rest_pose(self.rig))

    def restack(self):
        """Move the disks by hand. Only an arm without a camera is told."""
        self.tidy()
        self.twin.arrange(self._any_arrangement())
        if not self._has_camera and self.command("status", *self._arm, "--set", self.table):
            assert "may still hold" in self.said
            assert self.command("resume", *self.moving, "--start", self.table) == 0, self.said

    def teach(self, *flags):
        folder = self.state_folder / "pictures"
        assert self.command("camera", "teach", *self._arm, "--from", folder, *flags) == 0

    def finish(self):
        """Do as the manual says, which must work whatever went before."""
        self.restack()
        assert self.command("resume", *self.moving) == 0, self.said
        goal = self._any_arrangement()
        status = self.command("run", *self.moving, "--goal", goal, "--disks", DISKS)
        assert status == 0, self.said
        self._judge("run", status, goal)

    def _start(self):
        """Return no start, the true one, or one that is out of date if that can be noticed."""
        believed = self._believed()
        starts = [None, self.table]
        if self._has_camera or (believed["known"] and not believed["in_doubt"]):
            starts.append(self._last_start)
        start = self._chance.choice(starts)
        self._last_start = self.table or self._last_start
        return start

    def _judge(self, what, status, goal):
        self.tally[what, {None: "killed", 0: "succeeded"}.get(status, "refused")] += 1
        assert self.twin.sense() is None, self.said
        if status == 0:
            assert self.table == (goal or self.table), self.said
            assert self._believed()["arrangement"] == self.twin.world().stacks, self.said

    def _believed(self):
        said = self.said
        assert self.command("status", *self._arm, "--json") == 0
        believed = json.loads(self.said)
        self.said = said
        return believed

    def _any_arrangement(self):
        pegs = self.rig.pegs.names
        return Arrangement(pegs, tuple(self._chance.choices(pegs, k=DISKS)))

    def command(self, *words, killable=False):
        """Return the exit status, or None after a kill."""
        try:
            with self._process(killable):
                hanoi_robot(list(map(str, words)))
        except SystemExit as ended:
            return ended.code or 0
        except Crash:
            return None
        return 0

    @contextmanager
    def _process(self, killable):
        """Stand in for one process. After a kill, nothing reaches the servos or the journal."""
        fuse = Fuse()
        if killable and self._chance.random() < KILL_CHANCE:
            fuse = Fuse("at a frame", self._chance.randint(1, 2 * FRAMES_A_MOVE))
        write = Journal.write

        def fused_write(*arguments):
            fuse.pass_by("before a commit")
            write(*arguments)

        def camera(source, clock, settings):
            return SimulatedCamera(self.rig, self.twin.world, clock, 0)

        output = io.StringIO()
        self.twin.before_write = lambda: fuse.pass_by("at a frame")
        with ExitStack() as stack:
            stack.enter_context(
                patch.dict(os.environ, HANOI_ROBOT_STATE_DIR=str(self.state_folder))
            )
            stack.enter_context(standing_in_for_hardware(self.twin))
            stack.enter_context(patch.object(Journal, "write", fused_write))
            stack.enter_context(patch("hanoi_robot.control.cameras.open_camera", camera))
            stack.enter_context(warnings.catch_warnings(action="ignore"))
            stack.enter_context(redirect_stdout(output))
            stack.enter_context(redirect_stderr(output))
            try:
                yield
            finally:
                self.said = output.getvalue()
                self.twin.before_write = lambda: None
                if fuse.blown and self.twin.written:
                    for _ in range(25):  # The servos get to their last goal.
                        self.twin.write(self.twin.written[-1])

    def _take_pictures(self):
        rig = self.rig
        camera = SimulatedCamera(rig, self.twin.world, ManualClock(), 0)
        folder = self.state_folder / "pictures"
        folder.mkdir()
        listing = {"pegs": {}, "pictures": {}}
        for peg, points_mm in marked_mm(rig).items():
            base, tip = camera.viewpoint.project(points_mm).round().tolist()
            listing["pegs"][peg] = {"base": base, "tip": tip if rig.pegs.height_mm else base}
        for number, arrangement in enumerate(teaching_arrangements(rig)):
            picture = camera.painter.paint(believed_world(rig, arrangement, rest_pose(rig), None))
            cv2.imwrite(str(folder / f"{number}.png"), picture)
            listing["pictures"][f"{number}.png"] = str(arrangement)
        (folder / "teach.json").write_text(json.dumps(listing))


def tally_of(name, seed, steps, *, has_camera):
    """Return how one owner's commands ended. Raise AssertionError for a success that is false."""
    with tempfile.TemporaryDirectory() as folder:
        owner = Owner(name, seed, folder, has_camera=has_camera)
        for _ in range(steps):
            owner.step()
        owner.finish()
    return owner.tally


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--owners", type=int, default=10, help="for each rig and each sensor")
    parser.add_argument("--steps", type=int, default=20)
    parser.add_argument("--first-seed", type=int, default=9000)
    options = parser.parse_args()
    seeds = iter(range(options.first_seed, 2**31))
    total = Counter()
    for name in RIGS:
        for has_camera in (False, True):
            for _ in range(options.owners):
                print(name, has_camera, seed := next(seeds), end="\r", flush=True)
                total += tally_of(name, seed, options.steps, has_camera=has_camera)
    for (what, ending), times in sorted(total.items()):
        print(f"{times:5} {what} {ending:20}")
    print("Every success was true.")


if __name__ == "__main__":
    main()
