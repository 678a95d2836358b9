"""One teaching, from the first mark to the stored file: the marks, the pictures and the test."""

import base64
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from pydantic import FiniteFloat, TypeAdapter

from hanoi_robot.backends.choice import ArmChoice
from hanoi_robot.control.assembly import assemble
from hanoi_robot.control.cameras import SIM, camera_folder
from hanoi_robot.control.scene import Scene
from hanoi_robot.drivers.camera import Camera, NoPictureError, Pixels
from hanoi_robot.drivers.cameras import open_camera
from hanoi_robot.drivers.clock import Clock, WallClock
from hanoi_robot.errors import HanoiError, InputError, MachineError
from hanoi_robot.planner import Arrangement
from hanoi_robot.rig.hulls import peg_hull
from hanoi_robot.simulator.world import World
from hanoi_robot.vision.camera_file import TaughtCamera
from hanoi_robot.vision.mark_faults import how_to_mark
from hanoi_robot.vision.overlay import annotated, jpeg
from hanoi_robot.vision.puzzle_view import PegMarks, View
from hanoi_robot.vision.reader import Reader
from hanoi_robot.vision.teaching import Sample, syllabus, teach, view_from
from hanoi_robot.workshop.camera.demonstration import Demonstration, forget_disks
from hanoi_robot.workshop.camera.server import Document, Page
from hanoi_robot.workshop.camera.sources import SimulatedTable

LATENCY_S = 0.25
"""A picture is taken this long after Next, so that it is not one from before."""
FAREWELL_S = 3.0
"""How long a browser has to fetch the last screen."""
_CLICKS = TypeAdapter(list[tuple[FiniteFloat, FiniteFloat]])


class TeachingSession:
    """Leads the owner through the page's screens. Nothing is stored until the test is passed."""

    def __init__(self, arm: ArmChoice, source: str, arm_clock: Clock | None = None) -> None:
        """Open the camera, or raise what `open_camera` does."""
        self._arm, self._rig, self._source, self._arm_clock = arm, arm.rig, source, arm_clock
        self._course = syllabus(arm.rig)
        self._table = SimulatedTable(arm) if source == SIM else None
        self._camera: Camera = (
            self._table.camera if self._table else open_camera(source, WallClock())
        )
        self._looking, self._marking = threading.Lock(), threading.Lock()
        self._clicks: list[tuple[float, float]] = []
        self._marks: dict[str, PegMarks] = {}
        self._pictures: dict[Arrangement, Pixels] = {}
        self._stranded = False
        """Whether the arm was left with its servos on, so that no hand may be asked near it."""
        height, width = self._picture().shape[:2]
        self._size_px = width, height
        self.page = Page(lambda: jpeg(self._picture()), self._preview)

    def close(self) -> None:
        self._camera.close()

    def run(self) -> Path:
        """Return the stored file, once the owner has been through every step."""
        self._mark()
        while True:
            self._take_pictures()
            self.page.show("Testing", "The camera learns, and then tests itself…", {})
            samples = [Sample(a, self._pictures[a], test) for a, test in self._course.items()]
            try:
                return self._store(teach(self._rig, self._marks, samples), samples)
            except InputError as error:
                self._go_back(str(error))

    def _make_way_for_hands(self) -> None:
        """Have the real arm limp, and its journal make no claim about the disks."""
        belief = None if self._table else forget_disks(self._rig)
        if belief and self._arm.backend.real and (belief.powered or not belief.parked):
            with self._demonstration() as demonstration:
                demonstration.recover()
        elif belief and belief.powered:
            raise MachineError(
                "The real arm's servos may still be on. Add its --backend, so that they can be "
                "switched off before your hands go near it."
            )

    # The marks.

    def _mark(self) -> None:
        if self._table:
            self._table.stack(None)
        else:
            self._make_way_for_hands()
        place, spots = "peg", ["base", "tip"]
        if not self._rig.pegs.height_mm:
            place, spots = "plinth", ["cone" if self._rig.disks.nest else "middle"]
        text = (
            f"Take the disks off the {place}s. {how_to_mark(self._rig)} Drag a mark, or use the "
            "arrow keys, to correct it."
        )
        wanted = [(name, spot) for name in self._rig.pegs.names for spot in spots]
        while True:
            marking = {"place": place, "wanted": wanted, "clicks": self._clicks}
            self._ask(f"Mark the {place}s", text, {"next": "Next"}, **marking)
            with self._marking:
                if self._marks:
                    return

    def _preview(self, body: Any) -> Document:
        """Keep the clicks. Once all are made, return the puzzle's outlines or else a problem."""
        clicks, names = _CLICKS.validate_python(body), self._rig.pegs.names
        each = 2 if self._rig.pegs.height_mm else 1
        with self._marking:
            if "wanted" not in self.page.screen:
                return {}
            self._clicks[:], self._marks = clicks, {}
            if len(clicks) != each * len(names):
                return {}
            ends = zip(names, clicks[::each], clicks[each - 1 :: each], strict=True)
            marks = {name: PegMarks(base, tip) for name, base, tip in ends}
            try:
                view = view_from(self._rig, marks, self._size_px)
            except InputError as error:
                return {"problem": str(error)}
            self._marks = marks
            return {"outlines": list(_outlines(view))}

    # The pictures.

    def _take_pictures(self) -> None:
        """Return when there is a picture of every arrangement."""
        problem = ""
        while len(self._pictures) < len(self._course):
            buttons = {"hand": "I stack them"}
            text = f"The camera must see {len(self._course)} arrangements. By hand is quickest."
            if self._arm.backend.real or self._table:
                buttons["arm"] = "The arm stacks them"
            else:
                text += " To have the arm do it, start again with its --backend."
            buttons["back"] = "Back to the marks"
            choice, problem = self._ask("Show the disks", text, buttons, problem=problem), ""
            try:
                if choice == "back":
                    self._mark()
                elif choice == "hand":
                    self._by_hand([each for each in self._course if each not in self._pictures])
                else:
                    problem = self._by_arm()
            except HanoiError as error:
                if self._stranded:
                    raise
                problem = str(error)

    def _by_hand(self, wanted: Sequence[Arrangement]) -> None:
        self._make_way_for_hands()
        text = "Stack them so, take your hands away, press Next."
        text += " The simulated disks have been stacked for you." * bool(self._table)
        at, problem, course = 0, "", list(self._course)
        while 0 <= at < len(wanted):
            arrangement = wanted[at]
            if self._table:
                self._table.stack(arrangement)
            title = f"Picture {course.index(arrangement) + 1} of {len(course)}"
            buttons, towers = {"next": "Next", "back": "Back"}, [*arrangement.to_dict().items()]
            drawn = {"towers": towers, "pegs": bool(self._rig.pegs.height_mm)}
            if self._ask(title, text, buttons, problem=problem, **drawn) == "back":
                at, problem = at - 1, ""
                continue
            time.sleep(LATENCY_S)
            taken = self._take(arrangement)
            at, problem = at + taken, "" if taken else "No picture came. Press Next again."

    def _by_arm(self) -> str:
        with self._demonstration() as demonstration:
            return demonstration.show(list(self._course), self._take)

    @contextmanager
    def _demonstration(self) -> Iterator[Demonstration]:
        def mirror(scene: Scene) -> None:
            if self._table and scene.energised:
                self._table.world = World(scene.pose, scene.disks, scene.stacks, scene.held)

        if self._table:
            self._table.stack(next(iter(self._course)))
        arm = self._arm
        if arm.backend.takes_port:
            arm = replace(arm, port=arm.backend.find_port(arm.rig, arm.port))
        with assemble(arm, clock=self._arm_clock) as machine:
            machine.controller.on_scene.append(mirror)
            try:
                yield Demonstration(machine, self.page)
            finally:
                self._stranded = machine.controller.scene.energised

    def _take(self, arrangement: Arrangement) -> bool:
        """Keep the present picture as that of an arrangement. Return whether there is one."""
        try:
            self._pictures[arrangement] = self._picture()
        except NoPictureError:
            return False
        return True

    def _picture(self) -> Pixels:
        with self._looking:
            if table := self._table:
                return table.camera.painter.paint(table.world)
            return self._camera.latest().pixels

    # The test.

    def _go_back(self, refusal: str) -> None:
        course = list(self._course)
        buttons = {"marks": "Correct the marks", "again": "Take all the pictures again"}
        buttons |= {f"retake {n}": "Take this again" for n in range(len(course))}
        gallery = [
            {
                "picture": _inlined(self._pictures[each]),
                "caption": str(each),
                "button": f"retake {n}",
            }
            for n, each in enumerate(course)
        ]
        text = "Nothing has been stored. After changing a colour or the light, take all again."
        choice = self._ask("Not yet", text, buttons, problem=refusal, gallery=gallery)
        if choice == "marks":
            self._mark()
        elif choice == "again":
            self._pictures.clear()
        else:
            self._by_hand([course[int(choice.split()[1])]])

    def _store(self, reader: Reader, samples: Sequence[Sample]) -> Path:
        taught = TaughtCamera.of(reader, self._source, self._camera.settings)
        path = taught.save(camera_folder(self._arm, self._source))
        gallery = [
            {
                "picture": _inlined(annotated(reader.read(picture, arrangement.disks))),
                "caption": "Test: read rightly" if test else "Learnt from",
            }
            for arrangement, picture, test in samples
        ]
        text = f"It read every picture rightly. Saved in {path}. You can close this page."
        self.page.show("The camera is taught", text, {}, gallery=gallery, last=True)
        due_s = time.monotonic() + FAREWELL_S
        while self.page.delivered < self.page.screen["number"] and time.monotonic() < due_s:
            time.sleep(0.02)
        return path

    def _ask(self, title: str, text: str, buttons: dict[str, str], **more: Any) -> str:
        self.page.show(title, text, buttons, **more)
        return self.page.wait(lambda: time.sleep(0.02))


def _outlines(view: View) -> Iterator[list[list[float]]]:
    """Yield a polygon, in the picture's pixels, for each peg and each disk of a tower on it."""
    count = view.rig.disks.count
    for name, peg in view.pegs.items():
        disks = [view.disk_hull(count - level, name, level) for level in range(count)]
        for hull in (*disks, peg_hull(view.rig, peg, peg.floor_mm, peg.tip_mm)):
            pixels = view.in_picture(view.on_peg(name, hull))
            yield cv2.convexHull(pixels.astype(np.float32))[:, 0].tolist()


def _inlined(picture: Pixels) -> str:
    return f"data:image/jpeg;base64,{base64.b64encode(jpeg(picture)).decode()}"
