"""One teaching, from the first mark to the stored file: the marks, the pictures and the test."""

import base64
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
from pydantic import FiniteFloat

from hanoi_robot.control.cameras import CameraSource
from hanoi_robot.drivers.camera import NoPictureError, Pixels
from hanoi_robot.drivers.clock import Clock
from hanoi_robot.errors import HanoiError, InputError, MachineError
from hanoi_robot.planner import Arrangement
from hanoi_robot.rig.hulls import column_hull
from hanoi_robot.vision.camera_file import TaughtCamera
from hanoi_robot.vision.guides import guide_vision
from hanoi_robot.vision.mark_faults import how_to_mark
from hanoi_robot.vision.overlay import annotated, encode_jpeg
from hanoi_robot.vision.puzzle_view import PuzzleView
from hanoi_robot.vision.reader import PictureReader
from hanoi_robot.vision.teaching import LabelledPicture, teach, teaching_arrangements, view_from
from hanoi_robot.vision.viewpoint_fit import Marks, PegMarks
from hanoi_robot.workshop.camera.demonstration import Demonstration
from hanoi_robot.workshop.camera.screens import CameraScreens, buttons_from
from hanoi_robot.workshop.camera.sources import TABLES
from hanoi_robot.workshop.page.advice import in_page_words
from hanoi_robot.workshop.page.arm import PageArm, taking_arm
from hanoi_robot.workshop.page.page import Page
from hanoi_robot.workshop.page.screen import Button, Json, Screen

LATENCY_S = 0.25
"""A picture is taken this long after Next, so that it is not one from before."""
Clicks = list[tuple[FiniteFloat, FiniteFloat]]
"""The pixels that the owner has clicked, in the order in which they were asked for."""


class TeachingSession:
    """Leads the owner through the page's screens. Nothing is stored until the test is passed."""

    def __init__(self, source: CameraSource, page: Page, arm_clock: Clock | None = None) -> None:
        """Open the camera, or raise what `open_camera` does."""
        self._source = source
        self._rig = source.arm.rig
        self._arm_clock = arm_clock
        self._guide = guide_vision(self._rig)
        self._course = teaching_arrangements(self._rig)
        self._table = TABLES[type(source)](source)
        self._marks_lock = threading.Lock()
        self._clicks: Clicks = []
        self._marks: Marks = {}
        self._pictures: dict[Arrangement, Pixels] = {}
        self._left_energised = False
        """Whether the arm was left with its servos on, so that no hand may be asked near it."""
        self._height_px, self._width_px, _ = self._table.picture().shape
        self._page = page
        self._screens = CameraScreens(self._rig, self._table.picture)
        self._readings: list[Json] = []
        """Each picture with what the taught camera reads in it."""

    def close(self) -> None:
        """Release the camera that was being taught."""
        self._table.camera.close()

    def run(self) -> Path:
        """Have the owner mark the pegs and show the disks until the camera passes its test.

        Return the path of the stored teaching.
        """
        self._ask_for_marks()
        while True:
            self._take_pictures()
            self._page.show(Screen("Testing", "The camera learns, and then tests itself…"))
            shown = [
                LabelledPicture(arrangement, self._pictures[arrangement], test)
                for arrangement, test in self._course.items()
            ]
            try:
                return self._store(teach(self._rig, self._marks, shown), shown)
            except InputError as error:
                self._offer_corrections(str(error))

    def result_screen(self, buttons: Mapping[str, Button]) -> Screen:
        """Return the screen that shows, after `run`, how each picture was read."""
        return Screen(
            "The camera is taught",
            "It read every picture rightly, and what it learnt is saved.",
            buttons,
            view="gallery",
            data={"gallery": self._readings},
        )

    def _make_way_for_hands(self) -> None:
        """Make sure that a real arm is limp, and that its journal makes no claim about the disks.

        Raise MachineError if its servos may be on, and this command has no backend to reach them.
        """
        belief = self._table.forget_disks()
        if belief and self._source.sees_the_arm and (belief.powered or not belief.parked):
            with self._taking_arm() as arm:
                arm.recover()
        elif belief and belief.powered:
            raise MachineError(
                "The real arm's servos may still be on. Add its --backend, so that they can be "
                "switched off before your hands go near it."
            )

    # The marks.

    def _ask_for_marks(self) -> None:
        """Show the marking screen until the owner goes on with marks that give a usable view."""
        self._table.stack(None)
        self._make_way_for_hands()
        thing = self._guide.marked_thing
        wanted = [
            {"peg": peg, "spot": spot, "description": description}
            for peg in self._rig.pegs.names
            for spot, description in self._guide.spots
        ]
        screen = self._screens.screen(
            f"Mark the {thing}s",
            f"Take the disks off the {thing}s. {how_to_mark(self._rig)} Drag a mark, or use the "
            "arrow keys, to correct it.",
            {"next": "Next"},
        )
        marking = {"thing": thing, "wanted": wanted, "clicks": self._clicks}
        while True:
            self._page.ask(
                replace(screen, data={"marking": marking}, calls={"marks": self._preview})
            )
            with self._marks_lock:
                if self._marks:
                    return

    def _preview(self, clicks: Clicks) -> Json:
        """Keep the owner's clicks. Once all are made, return the puzzle's outlines or a problem."""
        pegs = self._rig.pegs.names
        per_peg = len(self._guide.spots)
        with self._marks_lock:
            if not self._page.is_asking:
                return {}
            self._clicks[:] = clicks  # In place, so that a page that is reloaded gets them.
            self._marks = {}
            if len(clicks) != per_peg * len(pegs):
                return {}
            marks = {
                peg: PegMarks(*self._guide.base_and_tip(clicks[index * per_peg :]))
                for index, peg in enumerate(pegs)
            }
            try:
                view = view_from(self._rig, marks, (self._width_px, self._height_px))
            except InputError as error:
                return {"problem": str(error)}
            self._marks = marks
            return {"outlines": list(_outlines(view))}

    # The pictures.

    def _take_pictures(self) -> None:
        """Have the owner or the arm stack the disks, until every arrangement has its picture."""
        problem = ""
        while missing := [each for each in self._course if each not in self._pictures]:
            choice = self._ask_who_stacks(problem)
            problem = ""
            try:
                if choice == "back":
                    self._ask_for_marks()
                elif choice == "hand":
                    self._stack_by_hand(missing)
                else:
                    with self._taking_arm() as arm:
                        demonstration = Demonstration(arm, self._screens)
                        problem = demonstration.show(list(self._course), self._take)
            except HanoiError as error:
                if self._left_energised:
                    raise
                problem = str(error)

    def _ask_who_stacks(self, problem: str) -> str:
        """Ask who is to stack the disks, and return "hand", "arm" or "back"."""
        text = f"The camera must see {len(self._course)} arrangements. By hand is quickest."
        buttons = {
            "hand": "I stack them",
            "arm": "The arm stacks them",
            "back": "Back to the marks",
        }
        if not self._source.sees_the_arm:
            del buttons["arm"]
            text += " To have the arm do it, start again with its --backend."
        return self._page.ask(
            self._screens.screen("Show the disks", text, buttons, problem=problem)
        )

    def _stack_by_hand(self, wanted: Sequence[Arrangement]) -> None:
        """Ask the owner to stack each arrangement, and take its picture. Back may end it early."""
        self._make_way_for_hands()
        index = 0
        problem = ""
        while 0 <= index < len(wanted):
            arrangement = wanted[index]
            self._table.stack(arrangement)
            screen = self._screens.screen(
                f"Picture {list(self._course).index(arrangement) + 1} of {len(self._course)}",
                self._table.stacking_advice,
                {"next": "Next", "back": "Back"},
                problem=problem,
                towers=arrangement,
            )
            choice = self._page.ask(screen)
            problem = ""
            if choice == "back":
                index -= 1
                continue
            time.sleep(LATENCY_S)
            if self._take(arrangement):
                index += 1
            else:
                problem = "The camera gave no picture. Check it, and press Next again."

    @contextmanager
    def _taking_arm(self) -> Iterator[PageArm]:
        """Take the arm for the length of a block, and note whether it is left energised."""
        self._table.stack(next(iter(self._course)))
        with taking_arm(self._page, self._source.arm, self._arm_clock) as arm:
            controller = arm.machine.controller
            controller.on_scene.append(self._table.follow)
            try:
                yield arm
            finally:
                self._left_energised = controller.scene.energised

    def _take(self, arrangement: Arrangement) -> bool:
        """Keep the camera's picture as that of an arrangement. Return False if it gives none."""
        try:
            self._pictures[arrangement] = self._table.picture()
        except NoPictureError:
            return False
        return True

    # The test.

    def _offer_corrections(self, refusal: str) -> None:
        """Show why the test failed, and let the owner redo the marks, one picture or all."""
        retakes = {f"retake {n}": arrangement for n, arrangement in enumerate(self._course)}
        gallery = [
            {"picture": _data_url(self._pictures[each]), "caption": str(each), "button": button}
            for button, each in retakes.items()
        ]
        screen = Screen(
            "The camera is not taught yet",
            "Nothing has been stored. After changing a colour or the light, take all the pictures "
            "again.",
            buttons_from({"marks": "Correct the marks", "again": "Take all the pictures again"})
            | dict.fromkeys(retakes, Button("Take this again", "in view")),
            problem=in_page_words(refusal),
            view="gallery",
            data={"gallery": gallery},
        )
        choice = self._page.ask(screen)
        if choice == "marks":
            self._ask_for_marks()
        elif choice == "again":
            self._pictures.clear()
        else:
            self._stack_by_hand([retakes[choice]])

    def _store(self, reader: PictureReader, shown: Sequence[LabelledPicture]) -> Path:
        """Save the teaching, note how each picture was read, and return the file."""
        self._readings = [
            {
                "picture": _data_url(annotated(reader.read(picture, arrangement.disks))),
                "caption": "Test: read rightly" if test else "It learnt from this picture",
            }
            for arrangement, picture, test in shown
        ]
        taught = TaughtCamera.of(reader, self._source.name, self._table.camera.settings)
        return taught.save(self._source.folder)


def _outlines(view: PuzzleView) -> Iterator[list[list[float]]]:
    """Yield a polygon, in the picture's pixels, for each peg and each part of a tower on it."""
    for peg, station in view.pegs.items():
        for hull in (*view.tower_hulls(peg), *map(column_hull, view.rig.guide.solids(station))):
            pixels = view.in_picture(view.on_peg(peg, hull))
            yield cv2.convexHull(pixels.astype(np.float32))[:, 0].tolist()


def _data_url(picture: Pixels) -> str:
    """Return a picture as a `data:` URL, which the page can show without another request."""
    return f"data:image/jpeg;base64,{base64.b64encode(encode_jpeg(picture)).decode()}"
