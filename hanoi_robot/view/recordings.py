"""The files that a run can leave: a trace of every frame, and a replay."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, field
from functools import partial
from os import PathLike
from pathlib import Path

from hanoi_robot.control.assembly import Machine
from hanoi_robot.control.output_paths import identity, require_outside_state
from hanoi_robot.control.progress import RunProgress
from hanoi_robot.control.scene import Scene
from hanoi_robot.control.worker import Worker
from hanoi_robot.drivers.driver import Frame, Sample
from hanoi_robot.errors import InputError
from hanoi_robot.planner import Arrangement
from hanoi_robot.rig.loading import rig_path
from hanoi_robot.view.replay import Replay
from hanoi_robot.view.trace import Trace


class Recorder:
    """Keeps the replay of all that a machine does from now on."""

    def __init__(self, machine: Machine, progress: RunProgress) -> None:
        self._controller, self._progress = machine.controller, progress
        self._replay = Replay(machine.drawn_rig, progress.total)
        self._watch(machine.controller.scene)
        machine.controller.on_scene.append(self._watch)

    def page(self, goal: Arrangement) -> str:
        """Return the replay so far. It counts as solved if the disks are at `goal`."""
        scene = self._controller.scene
        self._replay.moves = self._progress.total  # A new plan changes the total.
        solved = not scene.fault and scene.stacks == goal.to_dict()
        return self._replay.html(scene.fault, solved=solved)

    def _watch(self, scene: Scene) -> None:
        time_s, made = self._progress.robot_s, self._progress.made
        self._replay.record(
            time_s, scene.pose, scene.disks, made=made, move=scene.move, pull=scene.pull
        )


@dataclass
class Recordings:
    """A file that fails in mid-run does not stop the arm. It is listed in `failures`."""

    trace: Path | None
    replay: Path | None
    failures: dict[Path, str] = field(default_factory=dict)

    def require_writable(self, *rigs: str | PathLike[str] | None, moves: str | None = None) -> None:
        """Refuse a file that is unwritable, an input, or in the state folder. Change none."""
        inputs = [*map(rig_path, filter(None, rigs)), *([Path(moves)] if moves else [])]
        taken = set(map(identity, inputs))
        for path in filter(None, (self.trace, self.replay)):
            require_outside_state(path)
            if identity(path) in taken:
                raise InputError(f"{path} is named twice, and would be lost. Choose another.")
            taken.add(identity(path))
            try:
                if not path.exists():
                    path.touch()
                    path.resolve().unlink()
                elif not path.is_fifo():
                    path.open("a").close()
            except OSError as error:
                raise InputError(f"{_why(path, error)} Choose another file.") from None

    @contextmanager
    def running(self, machine: Machine, progress: RunProgress, goal: Arrangement) -> Iterator[None]:
        """Record the block, in the files that were asked for."""
        recorder = self.replay and Recorder(machine, progress)
        with self.tracing(machine):
            yield
        if recorder:
            self.write_replay(partial(recorder.page, goal))

    def write_replay(self, page: Callable[[], str]) -> None:
        if self.replay:
            with self._noting_failure(self.replay):
                self.replay.write_text(page(), encoding="utf-8")

    def tracing(self, machine: Machine) -> AbstractContextManager[None]:
        return self._tracing(self.trace, machine) if self.trace else nullcontext()

    @contextmanager
    def _tracing(self, path: Path, machine: Machine) -> Iterator[None]:
        writer = Worker("trace", machine.controller.clock)
        file = path.open("w", encoding="utf-8", newline="")
        trace = Trace(machine.rig)

        def write(played: Frame | Sample) -> None:
            with self._noting_failure(path):
                file.write(trace.line(played))

        def watch(played: Frame | Sample) -> None:
            writer.submit(partial(write, played))

        file.write(trace.header)
        controller = machine.controller
        listeners = controller.on_sample if machine.rig.reports else controller.on_frame
        listeners.append(watch)
        try:
            yield
        finally:
            listeners.remove(watch)
            writer.close()
            with self._noting_failure(path):
                file.close()

    @contextmanager
    def _noting_failure(self, path: Path) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            self.failures[path] = _why(path, error)


def _why(path: Path, error: OSError) -> str:
    return f"{path} cannot be written: {error.strerror}."
