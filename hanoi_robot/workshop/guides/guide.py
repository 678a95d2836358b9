"""The workshop's interface to a guide. Parts are described as data, so no library is needed."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

from hanoi_robot.rig import Rig

Adjustment = Callable[[Rig], Rig | None]
"""One small change to a rig, for a search to try. It returns None where it cannot be made."""
Profile = Sequence[tuple[float, float]]
"""The right half of a round part's cross-section, as (radius, height) corners in mm."""

GLUE_GAP_MM = 0.2
"""A socket is this much wider than the part that is glued into it."""


class Centring(NamedTuple):
    """The features in the middle of a disk or a plinth that centre a disk on it."""

    diameter_mm: float = 0.0
    """How much of the top face they take up."""
    boss: Profile = ()
    """What stands on the top face. A part with a boss cannot be sawn from a sheet."""
    hollow: Profile = ()
    """What is cut out of the underside."""
    pocket_diameter_mm: float = 0.0
    pocket_depth_mm: float = 0.0
    """From the top face down to the pocket's floor. It is negative for a floor within the boss."""
    weight_note: str = ""
    """What follows a disk's weight in the list of parts, if something is glued into its pocket."""


class TurnedPart(NamedTuple):
    """A round part that is needed once for each stack, such as a peg."""

    name: str
    description: str
    caption: tuple[str, ...]
    """The lines under its cut pattern."""
    profile: Profile
    foot_mm: float = 0.0
    """How much of it is sunk into a plinth."""
    slit_mm: float = 0.0
    """The height of a slit up one side, which lets a tight sleeve spring open and not split."""

    @property
    def size_mm(self) -> tuple[float, float]:
        """The part's greatest diameter, and its height."""
        return 2 * max(radius for radius, _ in self.profile), self.profile[-1][1]


@dataclass(frozen=True)
class WorkshopGuide:
    """The workshop's methods for one rig's guide. The defaults are those of flat, plain disks."""

    rig: Rig
    axis_name: ClassVar[str] = "the middle of plinth {peg}"
    """What calibration calls a stack's axis."""
    top_name: ClassVar[str] = "the top face of {disk}"
    """What calibration calls the highest part of a disk."""
    top_sketch: ClassVar[tuple[str, ...]] = ("[=======] disk",)
    """The rows that draw a disk from the side, from its highest part down."""
    fingers_on: ClassVar[Mapping[str, str]] = {}
    """For each landmark, how a person puts a limp arm's fingers on it, `ahead` from their tips."""
    axis_symbols: ClassVar[tuple[str, str]] = ("+", " ")
    """The characters that draw a stack's axis: from above, and from the side."""
    least_lift_mm: ClassVar[float] = 10.0
    """The least lift clearance to try. With less, a swinging disk clips a peg's tip in physics."""

    # Adjusting a new puzzle.

    def reshapes_for_reliability(self) -> list[Adjustment]:
        """Return changes to a new puzzle's shape that may make it more reliable."""
        return []

    def reshapes_for_speed(self) -> list[Adjustment]:
        """Return changes to a new puzzle's shape that make a move quicker, if less forgiving."""
        return []

    # Adjusting any puzzle.

    def with_printed_aids(self) -> Rig:
        """Return the rig with any printed parts that help to centre a bought puzzle's disks."""
        return self.rig

    def with_easier_landing(self) -> Rig:
        """Return the rig with its puzzle capped, cut or drilled to forgive more error."""
        return self.rig

    def with_first_release(self) -> Rig:
        """Return the rig with the settings for releasing a disk that a search starts from."""
        return self.rig.but(motion=self.rig.motion.but(let_go_below_tip_mm=None))

    def with_lower_release(self) -> Rig | None:
        """Return the rig set to carry a disk further down before release, or None if it cannot."""
        return None

    def with_creep_correction(self) -> Rig:
        """Return the rig with its release point shifted to cancel the disks' creep, if any."""
        return self.rig

    # Making the parts.

    @property
    def disk_centring(self) -> Centring:
        """The features in the middle of each disk, apart from any hole through it."""
        return Centring()

    @property
    def plinth_centring(self) -> Centring:
        """The features in the middle of each plinth."""
        return Centring()

    def parts(self) -> Iterable[TurnedPart]:
        """Yield the guide's own parts, which are neither disks nor plinths."""
        return ()

    def making_steps(self) -> Iterable[str]:
        """Yield the booklet's instructions for making the parts, beyond the general ones."""
        return ()

    def assembly_steps(self) -> Iterable[str]:
        """Yield the booklet's instructions for after the plinths are screwed down."""
        return ()

    def print_warnings(self) -> Iterable[str]:
        """Yield a warning for each part that an ordinary 3D printer cannot make."""
        return ()

    # Describing it to a person.

    def describe_disk_centre(self) -> str:
        """Return what the disks have in their middles, as words to follow "with"."""
        return f"holes of {self.rig.disks.hole_mm:g} mm"

    def summary_rows(self, spacing_mm: float) -> list[tuple[str, str]]:
        """Return the guide's own (label, text) rows in the summary that `design` prints."""
        return []
