"""`camera.json`: each released format is read, and a damaged or stale file is named."""

import json
from pathlib import Path

import cv2
import pytest

from hanoi_robot.errors import InputError
from hanoi_robot.vision.camera_file import TaughtCamera, load_camera
from hanoi_robot.vision.observation import Doubt
from testbed.rigs import edited
from tests.sights import braccio_reader
from tests.vision.scenes import CAMERA, DISKS, RIG, world

FIXTURE = Path(__file__).parents[1] / "fixtures" / "camera-1"
FIRST = json.loads((FIXTURE / "camera.json").read_bytes())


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
