"""Decodes picture files. A small file can unpack to gigabytes, so its header is checked first."""

import io
import os
import warnings
from pathlib import Path

import numpy as np

from hanoi_robot.drivers.camera import Pixels, require_opencv
from hanoi_robot.errors import InputError

MAX_PICTURE_MB = 50
MAX_MEGAPIXELS = 64
_LIMIT = f"The limit is {MAX_MEGAPIXELS} million. Make it smaller: 640 by 480 is enough."


def read_picture(path: Path) -> Pixels:
    """Return a file's picture. Raise InputError if it has none, or too many bytes or pixels."""
    try:
        if file_size(path) > MAX_PICTURE_MB * 1e6:
            raise InputError(f"{path} is over {MAX_PICTURE_MB} MB, which is too large. Shrink it.")
        # Not imread, which cannot open every name on Windows.
        return decode_picture(str(path), path.read_bytes())
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}. Check the file.") from None


def decode_picture(name: str, encoded: bytes) -> Pixels:
    """Return the picture in a JPEG or PNG file's content, or raise InputError that gives `name`."""
    require_opencv()
    import cv2
    from PIL import Image

    damaged = InputError(f"{name} is not a picture, or is damaged. Give a JPEG or PNG file.")
    try:
        # Pillow reads only the header here. It would warn of sizes that are about to be refused.
        with warnings.catch_warnings(action="ignore"), Image.open(io.BytesIO(encoded)) as header:
            require_few_pixels(name, *header.size)
        pixels = cv2.imdecode(np.frombuffer(encoded, np.uint8), cv2.IMREAD_COLOR)
    except Image.DecompressionBombError:
        raise InputError(f"{name} has too many pixels. {_LIMIT}") from None
    except (OSError, ValueError, cv2.error):
        raise damaged from None
    if pixels is None:
        raise damaged
    return np.asarray(pixels)


def require_few_pixels(name: str, width: int, height: int) -> None:
    """Raise InputError if a picture of this size would exceed `MAX_MEGAPIXELS`."""
    if width * height > MAX_MEGAPIXELS * 1e6:
        raise InputError(f"{name} has too many pixels, {width} by {height}. {_LIMIT}")


def file_size(path: Path) -> int:
    """Return a file's size in bytes, or raise InputError if it is missing or empty."""
    if not os.path.isfile(path):  # noqa: PTH113 - Path.is_file raises for a name that is too long.
        raise InputError(f"There is no file {path}. Check its name.")
    size = path.stat().st_size
    if size == 0:
        raise InputError(f"{path} is empty. Give a picture or a video.")
    return size
