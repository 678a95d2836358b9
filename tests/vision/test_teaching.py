import json
import shutil
from pathlib import Path

import cv2
import pytest

from benchmarks.pictures import Setup
from hanoi_robot.errors import InputError
from hanoi_robot.planner import Arrangement
from hanoi_robot.rig.puzzle import DISK_COLOURS
from hanoi_robot.rig.viewpoint import Viewpoint, puzzle_centre_mm
from hanoi_robot.vision.camera_file import TaughtCamera, load_camera
from hanoi_robot.vision.observation import Doubt
from hanoi_robot.vision.picture_folder import read_folder
from hanoi_robot.vision.teaching import Sample, syllabus, teach, view_from
from testbed.rigs import edited, four_pegs, shipped
from tests.sights import braccio_reader
from tests.vision.test_reader import CAMERA, DISKS, RIG, world

YELLOW, BLUE, PINK, GREEN, PURPLE, *_ = DISK_COLOURS.values()
FIXTURE = Path(__file__).parents[1] / "fixtures" / "camera-1"
FIRST = json.loads((FIXTURE / "camera.json").read_bytes())


def sample(text, truth=None):
    picture = CAMERA.painter.paint(world(Arrangement.parse(truth or text)))
    return Sample(Arrangement.parse(text), picture, test=truth is not None)


@pytest.mark.parametrize("rig", [RIG, shipped("mearm"), four_pegs()], ids=["5", "4", "8 disks"])
def test_the_syllabus_is_short_and_uncovers_every_disk_and_peg(rig):
    shown = syllabus(rig)
    stacks = [item for each, test in shown.items() if not test for item in each.to_dict().items()]
    assert {stack[-1] for _, stack in stacks if stack} == set(range(1, rig.disks.count + 1))
    assert {peg for peg, stack in stacks if not stack} == set(rig.pegs.names)
    assert sum(shown.values()) == 3
    assert len(shown) <= 9


@pytest.mark.parametrize(
    ("paints", "said"),
    [
        (((215, 180, 135),) * 5, "Disk 5 looks like the plinths"),
        ((YELLOW, BLUE, PINK, (35, 100, 215), PURPLE), "Disks 2 and 4 look alike"),
        ((YELLOW, BLUE, (240, 240, 240), GREEN, PURPLE), "Give disk 3 a strong colour"),
    ],
    ids=["plain wood", "two blues", "white"],
)
def test_colours_that_cannot_be_told_apart_are_refused(paints, said):
    with pytest.raises(InputError, match=said):
        Setup(0, disks=paints, plinth=(225, 205, 170), table=(190, 150, 105)).taught()


@pytest.mark.parametrize(
    ("distance_mm", "up_deg", "side_deg", "said"),
    [
        (480, 15, 80, "would hide each other"),
        (1500, 22, 0, "too small"),
        (200, 22, 0, "would be cut off"),
    ],
)
def test_a_view_that_will_not_do_is_refused(distance_mm, up_deg, side_deg, said):
    setup = Setup(0)
    setup.viewpoint = Viewpoint.facing(puzzle_centre_mm(RIG), distance_mm, up_deg, side_deg)
    with pytest.raises(InputError, match=said):
        setup.taught()


def test_marks_under_the_wrong_names_are_refused():
    marks = braccio_reader().view.marks
    with pytest.raises(InputError, match="Mark each peg under its own name"):
        view_from(RIG, marks | {"A": marks["B"], "B": marks["A"]}, (640, 480))


def test_a_disk_that_is_never_uncovered_and_a_failed_test_are_refused():
    marks = braccio_reader().view.marks
    lessons = [sample("A:5,4,3 B:2 C:1"), sample("A:5 B:3,2,1 C:4"), sample("C:5,4,3,2,1")]
    with pytest.raises(InputError, match="No picture shows disk 4, 5 uncovered"):
        teach(RIG, marks, lessons[:1])
    with pytest.raises(InputError, match="it was shown B:5,4,3,2,1, and gave: A:5,4,3,2,1"):
        teach(RIG, marks, [*lessons, sample("B:5,4,3,2,1", "A:5,4,3,2,1")])


def test_what_was_taught_reads_the_same_once_stored(tmp_path):
    TaughtCamera.of(braccio_reader(), "/dev/v4l/by-id/x", {"exposure": 150}).save(tmp_path)
    taught = load_camera(tmp_path)
    assert (taught.source, taught.settings) == ("/dev/v4l/by-id/x", {"exposure": 150})
    reading = taught.reader(RIG).read(CAMERA.painter.paint(world()), 5)
    assert reading.observation.arrangement == DISKS


@pytest.mark.parametrize("name", ["camera-1", "camera-2"])
def test_each_format_is_loaded_whole_and_reads_its_picture_but_not_the_mirror_image(name):
    folder = FIXTURE.with_name(name)
    taught = load_camera(folder)
    stored = json.loads((folder / "camera.json").read_bytes())
    del stored["version"]
    assert stored.items() <= taught.model_dump(mode="json").items()
    reader = taught.reader(RIG)
    picture = cv2.imread(str(folder / "picture.jpg"))
    assert reader.read(picture, 5).observation.arrangement == DISKS
    assert reader.read(cv2.flip(picture, 1), 5).observation.reason is Doubt.CAMERA_MOVED


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (("angle_deg = 16", "angle_deg = 19"), "peg C changed"),
        (("[32, 38, 44, 50, 56]", "[38, 44, 50, 56]"), "disks changed"),
    ],
)
def test_another_puzzle_needs_teaching_again(change, said):
    with pytest.raises(InputError, match=f"{said}.*camera teach"):
        load_camera(FIXTURE).reader(edited(change))


@pytest.mark.parametrize(
    ("changes", "said"),
    [
        ({"version": 3}, "newer release"),
        ({"version": 0}, "damaged"),
        ({"marks": {}}, "damaged"),
        ({"paints": []}, "damaged"),
        ({"background_png": "AAAA"}, "damaged"),
        ({"version": 2, "thumbnail_png": "AAAA"}, "damaged: its thumbnail_png"),
        ({"viewpoint": FIRST["viewpoint"] | {"size_px": [0, 0]}}, "damaged, at viewpoint"),
        ({"viewpoint": FIRST["viewpoint"] | {"size_px": [10**5] * 2}}, "damaged, at viewpoint"),
        ({"viewpoint": FIRST["viewpoint"] | {"focal_px": 0}}, "damaged, at viewpoint"),
        ({"marks": FIRST["marks"] | {"A": [[20800, 300], [200, 200]]}}, "its marks do not agree"),
        ({"paints": FIRST["paints"] * 2}, "damaged: it has more paints"),
    ],
)
def test_a_damaged_or_newer_file_is_named_and_left(tmp_path, changes, said):
    text = json.dumps(FIRST | changes)
    (tmp_path / "camera.json").write_text(text)
    with pytest.raises(InputError, match=said):
        load_camera(tmp_path).reader(RIG)
    assert (tmp_path / "camera.json").read_text() == text


def test_a_deeply_nested_file_is_called_damaged(tmp_path):
    (tmp_path / "camera.json").write_text("[" * 100_000)
    with pytest.raises(InputError, match="damaged"):
        load_camera(tmp_path)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_folders_listing_is_read_however_it_was_saved(tmp_path, encoding):
    shutil.copy(FIXTURE / "picture.jpg", tmp_path / "é.jpg")
    pegs = {name: {"base": [1, 2], "tip": [3, 4.5]} for name in "abc"}
    listing = json.dumps({"pegs": pegs, "pictures": {"é.jpg": "B"}}, ensure_ascii=False)
    (tmp_path / "teach.json").write_text(listing, encoding=encoding)
    marks, [only] = read_folder(tmp_path, RIG)
    assert (marks["C"].tip, only.arrangement) == ((3, 4.5), Arrangement.tower(5, "B"))
