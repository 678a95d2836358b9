"""A picture file or a video file in a camera's place."""

import struct
import zlib

import cv2
import numpy as np
import pytest

from hanoi_robot.drivers.camera import NoPictureError
from hanoi_robot.drivers.cameras import open_camera
from hanoi_robot.drivers.cameras.pictures import read_picture
from hanoi_robot.errors import InputError
from tests.drivers.cameras.fakes import picture_file, video_file


def test_a_picture_file_is_always_new_and_follows_the_file(clock, tmp_path):
    camera = open_camera(picture_file(file := tmp_path / "é.png"), clock)
    assert camera.latest().time_s < camera.latest().time_s
    picture_file(file, 0)
    assert camera.latest().pixels.max() == read_picture(file).max() == 0
    file.unlink()
    with pytest.raises(NoPictureError):
        camera.latest()


@pytest.mark.parametrize("name", ["a.avi", "a.mp4"])
@pytest.mark.parametrize("waits_s", [(0.5, 1, 6, 2.4, 0.1), (1, 60)])
def test_a_video_plays_by_the_clock_and_ends(clock, tmp_path, name, waits_s):
    camera = open_camera(video_file(tmp_path / name), clock)
    for wait_s in waits_s[:-1]:
        clock.sleep(wait_s)
        assert camera.latest().pixels.mean() == pytest.approx(20 * clock.now(), abs=5)
    clock.sleep(waits_s[-1])
    with pytest.raises(NoPictureError, match="ended"):
        camera.latest()


@pytest.mark.parametrize("size", [(8001, 8000), (12_000, 9000), (32_000, 24_000)])
def test_too_many_pixels_are_refused_before_decoding(tmp_path, mocker, recwarn, size):
    png = bytearray(cv2.imencode(".png", np.zeros((1, 1), np.uint8))[1])
    png[16:24] = struct.pack(">II", *size)
    png[29:33] = struct.pack(">I", zlib.crc32(png[12:29]))
    (tmp_path / "vast.png").write_bytes(png)
    decode = mocker.spy(cv2, "imdecode")
    with pytest.raises(InputError, match=r"vast\.png has too many pixels.*64 million"):
        read_picture(tmp_path / "vast.png")
    assert not decode.called
    assert not recwarn


def test_the_limit_in_pixels_holds_for_a_video(clock, tmp_path, monkeypatch):
    monkeypatch.setattr("hanoi_robot.drivers.cameras.pictures.MAX_MEGAPIXELS", 0.0005)
    with pytest.raises(InputError, match="too many pixels, 32 by 24"):
        open_camera(video_file(tmp_path / "a.avi"), clock)
