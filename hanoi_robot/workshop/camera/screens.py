"""The screens on which a camera is taught: words and buttons beside its live picture."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from hanoi_robot.drivers.camera import NoPictureError, Pixels
from hanoi_robot.planner import Arrangement
from hanoi_robot.rig import Rig
from hanoi_robot.vision.overlay import encode_jpeg
from hanoi_robot.workshop.page.advice import in_page_words
from hanoi_robot.workshop.page.screen import Button, Download, Screen


@dataclass(frozen=True)
class CameraScreens:
    """Makes screens that show what one camera sees."""

    rig: Rig
    picture: Callable[[], Pixels]
    """Returns the camera's present picture on any thread, or raises NoPictureError."""

    def screen(
        self,
        title: str,
        text: str,
        labels: Mapping[str, str],
        *,
        problem: str = "",
        towers: Arrangement | None = None,
    ) -> Screen:
        """Return a screen with these buttons, the usual one first, and a sketch of any `towers`."""
        sketch = None
        if towers:
            sketch = {
                "stacks": list(towers.to_dict().items()),
                "peg_height_in_disks": self.rig.pegs.height_mm / self.rig.disks.thickness_mm,
            }
        return Screen(
            title,
            text,
            buttons_from(labels),
            problem=in_page_words(problem),
            view="camera",
            data={"towers": sketch},
            files={"picture": self._download},
        )

    def _download(self) -> Download:
        """Return the camera's picture as a JPEG, or else as plain text why there is none."""
        try:
            return Download(encode_jpeg(self.picture()), "image/jpeg")
        except NoPictureError as error:
            return Download(str(error).encode(), "text/plain")


def buttons_from(labels: Mapping[str, str]) -> dict[str, Button]:
    """Return buttons that have these names and labels. The first stands out."""
    return {
        name: Button(label, "plain" if index else "main")
        for index, (name, label) in enumerate(labels.items())
    }
