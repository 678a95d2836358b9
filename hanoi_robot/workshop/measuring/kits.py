"""The kits that an arm can be, and a kit's rig file with the owner's lengths in it."""

from dataclasses import dataclass
from functools import cache
from typing import Any

import tomlkit

from hanoi_robot.errors import InputError
from hanoi_robot.rig import Rig
from hanoi_robot.rig.loading import parse_rig, read_rig_text, shipped_rigs
from hanoi_robot.workshop.design.rig_toml import without_puzzle_in_title
from hanoi_robot.workshop.measuring.lengths import Dimension

_COMMENT_COLUMN = 28


@dataclass(frozen=True)
class ArmKit:
    """A shipped rig, as the starting point for an owner's arm."""

    name: str
    text: str
    rig: Rig

    @property
    def title(self) -> str:
        """What the kit is sold as, from the first line of its file."""
        return without_puzzle_in_title(self.text).splitlines()[0].strip("# .")

    @property
    def dimensions(self) -> list[Dimension]:
        """What its owner should measure. Each key is the rig file's, such as `arm.hand_mm`."""
        return [
            Dimension(
                key=f"{table}.{key}",
                name=key.removesuffix("_mm").replace("_", " ").capitalize(),
                where=where,
                usual_mm=getattr(part, key),
            )
            for table, part in (("arm", self.rig.arm), ("gripper", self.rig.gripper))
            for key, where in part.lengths.items()
        ]


@cache
def arm_kits() -> dict[str, ArmKit]:
    """Return every kit by its name."""
    texts = {name: read_rig_text(path) for name, path in shipped_rigs().items()}
    return {
        name: ArmKit(name, text, parse_rig(text, name, feasible=False))
        for name, text in texts.items()
    }


def with_length(text: str, dimension: Dimension, length_mm: float) -> str:
    """Return a kit's rig text with one of its dimensions as measured, and marked so.

    Raise InputError if the length makes the rig invalid.
    """
    table, key = dimension.key.split(".")
    written = f"{length_mm:g}"
    document: Any = tomlkit.parse(text)
    try:
        document[table][key] = tomlkit.value(written)
    except ValueError:
        raise InputError("That length is absurd. Measure again.") from None
    trivia = document[table][key].trivia
    trivia.comment_ws = " " * max(_COMMENT_COLUMN - len(f"{key} = {written}"), 2)
    trivia.comment = f"# Measured {dimension.where}."
    measured = tomlkit.dumps(document)
    parse_rig(measured, "That length does not fit the rest of the arm", feasible=False)
    return measured
