"""The shapes of each kind of `Guide` in MuJoCo. Each is a kind of `PuzzleModel`."""

from hanoi_robot.rig import Rig
from hanoi_robot.rig.guides import ConeGuide, FlatGuide, Guide, PegGuide
from hanoi_robot.simulator.physics.guides.cones import ConePuzzleModel
from hanoi_robot.simulator.physics.guides.pegs import PegPuzzleModel
from hanoi_robot.simulator.physics.puzzle_model import PuzzleModel

PUZZLE_MODELS: dict[type[Guide], type[PuzzleModel]] = {
    PegGuide: PegPuzzleModel,
    ConeGuide: ConePuzzleModel,
    FlatGuide: PuzzleModel,
}


def puzzle_model(rig: Rig) -> PuzzleModel:
    """Return the MuJoCo model of a rig's puzzle, for its kind of guide."""
    return PUZZLE_MODELS[type(rig.guide)](rig, rig.guide)
