"""The kits that an arm can be, and a kit's rig file with the owner's lengths in it."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from operator import attrgetter
from typing import Any

import tomlkit

from hanoi_robot.errors import InputError
from hanoi_robot.rig import Rig
from hanoi_robot.rig.loading import parse_rig, parse_tables, read_rig_text, rig_from, shipped_rigs
from hanoi_robot.workshop.design.rig_toml import without_puzzle_in_title
from hanoi_robot.workshop.measuring.lengths import Dimension

_COMMENT_COLUMN = 28
_MISFIT = "That length does not fit the rest of the arm"


@dataclass(frozen=True)
class ServoSupply:
    """What a kit's servos need, as docs/wiring.md works it out."""

    rating: str
    fuse: str = ""


_LOOKS = {
    "braccio": ("Braccio", "Arduino's orange Tinkerkit arm, with six servos and a shield."),
    "crane": ("two-servo crane", "A mast and a boom that you build, with a magnet."),
    "eezybotarm": ("EEZYbotARM", "The printed MK2: four servos, and rods that level the claw."),
    "mearm": ("MeArm", "Small and laser-cut: four micro servos, and rods that level the claw."),
    "sixdof": ("six-servo kit", "Aluminium brackets and MG996R servos, sold as 6DOF or ROT3U."),
    "so101": ("SO-101", "LeRobot's printed follower arm, with six bus servos."),
}
"""What each kit is called within a sentence, and how its owner can tell it."""
_SUPPLIES = {
    "braccio": ServoSupply("5 V, 5 A", "5 A"),
    "crane": ServoSupply("5 V, 6 A", "5 A"),
    "eezybotarm": ServoSupply("6 V, 10 A", "7.5 A"),
    "mearm": ServoSupply("5 V, 4 A", "4 A"),
    "sixdof": ServoSupply("6 V, 15 A", "10 A"),
    "so101": ServoSupply("the kit's own"),
}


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
    def short_title(self) -> str:
        """What it is called within a sentence."""
        return _LOOKS[self.name][0]

    @property
    def description(self) -> str:
        """A sentence by which its owner can tell it."""
        return _LOOKS[self.name][1]

    @property
    def supply(self) -> ServoSupply:
        """The supply and the fuse for its servos."""
        return _SUPPLIES[self.name]

    def measured(self, lengths_mm: Mapping[str, float]) -> Rig:
        """Return its rig with these lengths, by dimension. Raise InputError if that is invalid."""
        tables = parse_tables(self.text, self.name)
        for dotted_key, length_mm in lengths_mm.items():
            table, key = dotted_key.split(".")
            tables[table][key] = length_mm
        return rig_from(tables, _MISFIT, feasible=False)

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
    parse_rig(measured, _MISFIT, feasible=False)
    return measured


def with_corrected_lengths(kit: ArmKit, designed: str, earlier: str, corrected: str) -> str:
    """Return the text of a rig that was `designed` for `earlier` lengths, with `corrected` ones.

    All three are rig texts. The puzzle stays where it is.
    """
    rigs = [parse_rig(text, kit.name, feasible=False) for text in (designed, earlier, corrected)]
    for dimension in kit.dimensions:
        designed_mm, earlier_mm, corrected_mm = map(attrgetter(dimension.key), rigs)
        if corrected_mm not in (earlier_mm, designed_mm):
            # Printed pads narrow a claw, so a design's figure need not be the measured one.
            length_mm = round(designed_mm + corrected_mm - earlier_mm, 1)
            designed = with_length(designed, dimension, length_mm)
    return designed
