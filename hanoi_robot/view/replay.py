"""Records a run, and writes one page that plays it back with no other file and no network."""

import base64
import json
import re
from collections import deque
from html import escape
from typing import NamedTuple

from hanoi_robot.errors import Fault
from hanoi_robot.planner import Move
from hanoi_robot.rig import Pose, Rig
from hanoi_robot.rig.kinematics import forward
from hanoi_robot.view.drawing import (
    SCRIPTS,
    Json,
    Places,
    geometry_json,
    scene_json,
    tenths,
    tool_figure,
)

SAMPLE_S = 0.04
"""Every other frame. The page blends between them."""
KEPT_S = 20 * 60
"""Of a longer run the end is kept, because that is where a fault is."""


class _Sample(NamedTuple):
    time_s: float
    pose: Pose
    disks: Places
    made: int
    move: Move | None
    pull: float


class Replay:
    """Takes a scene each tick. `moves` is the number that the whole run should have."""

    def __init__(self, rig: Rig, moves: int) -> None:
        self._rig, self.moves = rig, moves
        self._samples: deque[_Sample] = deque(maxlen=round(KEPT_S / SAMPLE_S))
        self._latest: _Sample | None = None

    def record(
        self,
        time_s: float,
        pose: Pose,
        disks: Places,
        *,
        made: int,
        move: Move | None,
        pull: float = 0.0,
    ) -> None:
        """Note the scene `time_s` into the run, with `made` moves done and `move` under way."""
        if self._latest and self._latest.disks == disks:
            disks = self._latest.disks  # One copy serves all the samples in which none has moved.
        self._latest = _Sample(time_s, pose, disks, made, move, pull)
        if not self._samples or time_s - self._samples[-1].time_s > 0.9 * SAMPLE_S:
            self._samples.append(self._latest)

    def html(self, fault: Fault | None = None, *, solved: bool = False) -> str:
        """Return the page, which says "Done" only of a run that has `solved` the puzzle.

        A `fault` is what ended the run, in the last scene recorded.
        """
        fillings = {
            "style": (SCRIPTS / "replay.css").read_text(encoding="utf-8"),
            "modules": _in_script({"imports": _modules()}),
            "recording": _in_script(self._recording(fault) | {"solved": solved}),
        }
        page = (SCRIPTS / "replay.html").read_text(encoding="utf-8")
        return re.sub(r"\{\{(\w+)\}\}", lambda slot: fillings[slot[1]], page)

    def _recording(self, fault: Fault | None) -> Json:
        if self._latest is None:
            raise ValueError("record a scene first")
        # Time stands still after a fault, and the page can step only between times that differ.
        end_s = round(self._latest.time_s, 2)
        samples = [*(each for each in self._samples if round(each.time_s, 2) < end_s), self._latest]
        last = scene_json(self._rig, self._latest.pose, self._latest.disks, faulted=True)
        return {
            "rig": self._rig.name,
            "geometry": geometry_json(self._rig),
            "moves": self.moves,
            "times_s": [round(sample.time_s, 2) for sample in samples],
            "joints_mm": tenths(forward(self._rig, [sample.pose for sample in samples])),
            "grips_mm": [tool_figure(sample.pose, sample.pull) for sample in samples],
            "disk_changes": _disk_changes(samples),
            "captions": _captions(samples),
            "fault": fault
            and {"code": fault.code, "message": fault.message, "at_mm": last["fault_mm"]},
        }


def framed(page: str) -> str:
    """Return a replay as an element of another page, which shares no names, styles or keys."""
    return (
        f'<iframe title="Replay of the arm" sandbox="allow-scripts" srcdoc="{escape(page)}" '
        'style="width:100%;max-width:860px;height:500px;border:0;border-radius:10px"></iframe>'
    )


def _disk_changes(samples: list[_Sample]) -> list[list[list[float]]]:
    """Return for each sample the disks that have moved, as index, x, y and z."""
    shown: dict[int, list[float]] = {}
    changes = []
    for sample in samples:
        moved = {at: to for at, to in enumerate(tenths(sample.disks)) if shown.get(at) != to}
        changes.append([[at, *to] for at, to in moved.items()])
        shown |= moved
    return changes


def _captions(samples: list[_Sample]) -> list[Json]:
    captions, before = [], None
    for sample in samples:
        if (sample.made, sample.move) != before:
            move = sample.move and sample.move._asdict()
            captions.append({"time_s": round(sample.time_s, 2), "made": sample.made, "move": move})
        before = sample.made, sample.move
    return captions


def _modules() -> dict[str, str]:
    """Return an import map that holds the scripts themselves.

    A data URL has no folder for "./arm.js" to lie in, so the imports become bare names.
    """
    modules = {}
    for path in sorted(SCRIPTS.glob("*.js")):
        source = path.read_bytes().replace(b'from "./', b'from "')
        modules[path.name] = f"data:text/javascript;base64,{base64.b64encode(source).decode()}"
    return modules


def _in_script(data: Json) -> str:
    """Return JSON in which no name or message can end its <script> element."""
    return json.dumps(data, separators=(",", ":")).replace("<", "\\u003c")
