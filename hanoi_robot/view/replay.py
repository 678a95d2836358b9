"""Records a run, and writes one page that plays it back with no other file and no network."""

import base64
import json
import re
from bisect import bisect_right
from collections import deque
from collections.abc import Sequence
from html import escape
from itertools import pairwise
from operator import attrgetter
from typing import NamedTuple

from hanoi_robot.planner.colours import ADVISED_COLOURS, Colour
from hanoi_robot.rig import Pose, Rig
from hanoi_robot.rig.kinematics import forward
from hanoi_robot.view.stage_json import (
    SCRIPTS,
    Json,
    Places,
    gap_or_pull,
    geometry_json,
    to_tenths,
)
from hanoi_robot.view.story import Story

KEYFRAME_S = 0.04
"""Every other frame is kept. The page blends between them."""
KEPT_S = 20 * 60
"""Of a longer run only the end is kept, because that is where a fault is."""


class Keyframe(NamedTuple):
    """One moment of a run."""

    time_s: float
    pose: Pose
    disks: Places
    pull: float = 0.0


class Replay:
    """Collects a run's keyframes."""

    def __init__(self, rig: Rig, colours: Sequence[Colour] = ADVISED_COLOURS) -> None:
        self._colours = colours
        self._rig = rig
        self._kept: deque[Keyframe] = deque(maxlen=round(KEPT_S / KEYFRAME_S))
        self._latest: Keyframe | None = None

    def record(self, now: Keyframe) -> None:
        """Take in the latest moment. It is kept if enough time has passed since the last one."""
        if self._latest and self._latest.disks == now.disks:
            now = now._replace(disks=self._latest.disks)  # Sharing one copy saves memory.
        self._latest = now
        if not self._kept or now.time_s - self._kept[-1].time_s > 0.9 * KEYFRAME_S:
            self._kept.append(now)

    def html(self, story: Story) -> str:
        """Return the replay as a web page, which tells this story."""
        slots = {
            "style": (SCRIPTS / "replay.css").read_text(encoding="utf-8"),
            "modules": _script_json({"imports": _inlined_modules()}),
            "recording": _script_json(self._recording(story)),
        }
        page = (SCRIPTS / "replay.html").read_text(encoding="utf-8")
        return re.sub(r"\{\{(\w+)\}\}", lambda slot: slots[slot[1]], page)

    def _recording(self, story: Story) -> Json:
        """Return the run as `web/recording.js` reads it. Raise ValueError if it has no moment."""
        last = self._latest
        if last is None:
            raise ValueError("Nothing has been recorded. Call `record` first.")
        # Time stands still after a fault, and the page can step only between times that differ.
        frames = [*(k for k in self._kept if round(k.time_s, 2) < round(last.time_s, 2)), last]
        return {
            "rig": self._rig.name,
            "geometry": geometry_json(self._rig, self._colours),
            "times_s": [round(frame.time_s, 2) for frame in frames],
            "joints_mm": to_tenths(forward(self._rig, [frame.pose for frame in frames])),
            "grips_mm": [gap_or_pull(frame.pose, frame.pull) for frame in frames],
            "disk_changes": _disk_changes(frames),
            **_story_json(story, frames[0].time_s),
        }


def in_iframe(page: str) -> str:
    """Wrap a replay in an iframe, so that it shares no names, styles or keys with its host page."""
    return (
        f'<iframe title="Replay of the arm" sandbox="allow-scripts" srcdoc="{escape(page)}" '
        'style="width:100%;max-width:860px;height:500px;border:0;border-radius:10px"></iframe>'
    )


def _disk_changes(frames: list[Keyframe]) -> list[list[list[float]]]:
    """Return, for each keyframe, the disks that have moved since the last: [index, x, y, z]."""
    places = [dict(enumerate(to_tenths(frame.disks))) for frame in frames]
    return [
        [[disk, *place] for disk, place in now.items() if before.get(disk) != place]
        for before, now in pairwise([{}, *places])
    ]


def _story_json(story: Story, start_s: float) -> Json:
    """Return what a story says of the time from `start_s` on."""
    first = max(bisect_right(story.captions, start_s, key=attrgetter("time_s")) - 1, 0)
    captions = [
        vars(caption) | {"move": caption.move._asdict() if caption.move else None}
        for caption in story.captions[first:]
    ]
    incidents = [
        vars(incident) | {"rings_mm": to_tenths(incident.rings_mm)}
        for incident in sorted(story.incidents, key=attrgetter("time_s"))
        if incident.time_s >= start_s
    ]
    at_mm = to_tenths(story.fault_mm) if story.fault_mm else None
    return {
        "moves": story.moves,
        "solved": story.solved,
        "shortfall": story.shortfall,
        "simulated": story.simulated,
        "captions": captions,
        "incidents": incidents,
        "fault": vars(story.fault) | {"at_mm": at_mm} if story.fault else None,
    }


def _inlined_modules() -> dict[str, str]:
    """Return an import map that holds the drawing's scripts themselves, as data URLs.

    A data URL has no folder for "./arm.js" to lie in, so the imports become bare names.
    """
    modules = {}
    for path in sorted(SCRIPTS.glob("*.js")):
        source = path.read_bytes().replace(b'from "./', b'from "')
        modules[path.name] = f"data:text/javascript;base64,{base64.b64encode(source).decode()}"
    return modules


def _script_json(data: Json) -> str:
    """Return JSON that is safe inside a <script> element: no name or message in it can end that."""
    return json.dumps(data, separators=(",", ":")).replace("<", "\\u003c")
