"""The museum's logo. It is only ever a small PNG, a format that can hold no script."""

import hashlib
import logging
import struct
import threading
import zlib
from pathlib import Path

from hanoi_robot.files import write_atomically
from hanoi_robot.web.errors import ApiError, ApiErrorCode

LOGO_FILE = "exhibit-logo.png"
LARGEST_LOGO_BYTES = 256 * 1024
LONGEST_SIDE_PX = 2048
"""A small file can unpack to a picture that fills a Pi's memory."""
_PNG_SIGNATURE = b"\x89PNG\r\n\x1a\n"
log = logging.getLogger(__name__)


class Logo:
    """The logo in force, and the file that keeps it. Any thread may use it."""

    picture: bytes | None = None
    tag: str | None = None
    """Changes with the picture, so that screens know when to fetch it again."""

    def __init__(self, folder: Path) -> None:
        """Load the logo from `folder`, if it has a sound one."""
        self._path = folder / LOGO_FILE
        self._saving = threading.Lock()
        self.reload()

    def reload(self) -> None:
        """Read the file again. One that is damaged is left where it is, and not shown."""
        try:
            picture = self._path.read_bytes()
        except OSError:
            picture = None
        if picture is not None and not _is_small_png(picture):
            log.warning("%s is damaged. Choose the logo again on the staff's page.", self._path)
            picture = None
        self._show(picture)

    def change(self, picture: bytes | None) -> None:
        """Save and show a picture, or with None remove the logo. Or else raise ApiError."""
        if picture is not None and not _is_small_png(picture):
            raise ApiError(
                ApiErrorCode.BAD_REQUEST,
                f"The logo must be a whole PNG of at most {LONGEST_SIDE_PX} pixels a side.",
                field="logo",
                reason="not_a_picture",
            )
        with self._saving:
            try:
                if picture is None:
                    self._path.unlink(missing_ok=True)
                else:
                    write_atomically(self._path, picture)
            except OSError as error:
                raise ApiError(
                    ApiErrorCode.CANNOT_SAVE,
                    f"The logo cannot be saved, so it stays as it was: {error}.",
                ) from None
            self._show(picture)
        log.info("staff %s the logo", "changed" if picture else "removed")

    def _show(self, picture: bytes | None) -> None:
        """Make a picture the one that screens get."""
        self.picture = picture
        self.tag = hashlib.sha256(picture).hexdigest()[:12] if picture else None


def _is_small_png(picture: bytes) -> bool:
    """Return whether bytes are a PNG within the limits, with every chunk sound and nothing after.

    Pillow could tell too, but it is installed only with a camera.
    """
    if len(picture) > LARGEST_LOGO_BYTES or not picture.startswith(_PNG_SIGNATURE):
        return False
    kinds = []
    offset = len(_PNG_SIGNATURE)
    try:
        size_px = struct.unpack_from(">8x2I", picture, offset)
        while offset < len(picture):
            (length,) = struct.unpack_from(">I", picture, offset)
            chunk = struct.Struct(f">4x4s{length}sI")
            kind, content, checksum = chunk.unpack_from(picture, offset)
            if zlib.crc32(kind + content) != checksum:
                return False
            kinds.append(kind)
            offset += chunk.size
    except struct.error:
        return False
    is_whole = kinds[0] == b"IHDR" and b"IDAT" in kinds and kinds[-1] == b"IEND"
    return is_whole and all(0 < side_px <= LONGEST_SIDE_PX for side_px in size_px)
