"""What a run shows: a live picture in a terminal, and plain lines in a pipe."""

import math
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from typing import TYPE_CHECKING

from hanoi_robot.cli.dialogue import say
from hanoi_robot.cli.keyboard import person_present
from hanoi_robot.control.assembly import Machine
from hanoi_robot.control.progress import RunProgress
from hanoi_robot.control.scene import GRIPPER_AT_RISK, ArmState, Scene
from hanoi_robot.control.signals import Interrupts
from hanoi_robot.control.worker import Worker
from hanoi_robot.planner import Move
from hanoi_robot.planner.formats import counted
from hanoi_robot.rig.solids import stations

if TYPE_CHECKING:
    from rich.console import RenderableType

_WINDING_DOWN = "Finishing the move in hand, then parking. Ctrl-C again stops at once."


class Display:
    """In real time it writes on a thread of its own: a stalled terminal must not stall the arm."""

    def __init__(self, machine: Machine, progress: RunProgress, interrupts: Interrupts) -> None:
        self._machine, self._progress, self._interrupts = machine, progress, interrupts
        self._keys = "space pauses, s stops, " * person_present() + "Ctrl-C parks"

    @contextmanager
    def showing(self) -> Iterator[None]:
        on_terminal = sys.stdout.isatty() and sys.stderr.isatty()
        controller = self._machine.controller
        live = on_terminal and os.getenv("TERM") != "dumb"
        writer = Worker("display", controller.clock)
        with self._live() if live else self._lines(writer) as write, closing(writer):
            controller.on_surprise.append(
                tell := lambda news: writer.submit(partial(write, str(news)))
            )
            try:
                yield
            finally:
                controller.on_surprise.remove(tell)

    @contextmanager
    def _lines(self, writer: Worker) -> Iterator[Callable[[str], None]]:
        controller, progress, noted = self._machine.controller, self._progress, None

        def moved(move: Move) -> None:
            writer.submit(partial(say, f"{progress.made}/{progress.total} {move}"))

        def watch(scene: Scene) -> None:
            nonlocal noted
            if (note := self._note(scene)) != noted and (noted := note):
                writer.submit(partial(say, note))

        controller.on_move.append(moved)
        controller.on_scene.append(watch)
        try:
            yield say
        finally:
            controller.on_move.remove(moved)
            controller.on_scene.remove(watch)

    @contextmanager
    def _live(self) -> Iterator[Callable[[str], None]]:
        from rich.console import Console
        from rich.live import Live

        console = Console(file=sys.stderr, highlight=False)
        picture = partial(self._picture, console.width)
        with Live(console=console, get_renderable=picture, refresh_per_second=8):
            yield partial(console.print, markup=False)

    def _picture(self, columns: int) -> "RenderableType":
        from rich.console import Group
        from rich.padding import Padding
        from rich.progress_bar import ProgressBar
        from rich.text import Text

        from hanoi_robot.cli.towers import draw_towers

        scene, progress = self._machine.controller.scene, self._progress
        running = scene.energised and not scene.fault
        summary = f"{progress.made:,} of {counted(progress.total, 'move')}"
        if running and not self._interrupts:
            summary += f", {clock_time(progress.left_s)} left"
        return Group(
            draw_towers(scene.stacks, len(scene.disks), columns, self._held(scene)),
            Text(),
            Text(str(scene.move or ("Parked" if scene.belief.parked else "")), "bold"),
            Padding(ProgressBar(max(progress.total, 1), progress.made, width=min(columns, 40)), 0),
            Text(summary),
            Text((self._note(scene) or self._keys) if running else "", "dim"),
        )

    def _note(self, scene: Scene) -> str | None:
        if scene.state is ArmState.PAUSED:
            hot = f" {GRIPPER_AT_RISK} Press d to set the disk down." * scene.gripper_at_risk
            return f"Paused. Space goes on.{hot}"
        if scene.cooling:
            return scene.cooling
        if scene.camera and scene.camera.waiting:
            return f"Waiting to see the disks. {scene.camera.waiting}"
        if scene.state is ArmState.STARTING and self._machine.real:
            return "Switching the servos on."
        return _WINDING_DOWN if self._interrupts and scene.state is ArmState.MOVING else None

    def _held(self, scene: Scene) -> tuple[int, str] | None:
        if scene.held is None:
            return None
        place, pegs = scene.disks[scene.held - 1][:2], stations(self._machine.rig).values()
        return scene.held, min(pegs, key=lambda peg: math.dist(place, (peg.x_mm, peg.y_mm))).name


def clock_time(seconds: float) -> str:
    """Return `0:55` or `2:03:09`."""
    minutes, seconds = divmod(round(seconds), 60)
    hours, minutes = divmod(minutes, 60)
    return f"{hours:,}:{minutes:02}:{seconds:02}" if hours else f"{minutes}:{seconds:02}"
