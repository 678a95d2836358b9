"""Rigs with seeded random errors: arms that differ from their rig file, as real ones do."""

import math
import random

from hanoi_robot.rig import Rig
from hanoi_robot.rig.model import Tolerances
from hanoi_robot.rig.puzzle import Place

OUT_OF_THE_BOX = Tolerances(
    zero_deg=2.0,
    scale_percent=3.0,
    play_deg=0.5,
    sag_percent=25.0,
    lag_percent=25.0,
    friction_percent=50.0,
    peg_mm=2.0,
)
"""How far an arm that has not been calibrated may differ from its rig file."""


def with_uncalibrated_errors(rig: Rig, seed: int) -> Rig:
    """Return the rig with the random errors of an uncalibrated arm, as `--arm-seed` makes it.

    Each servo's play is from 0 to 1 degree, whatever the rig file says.
    """
    servos = {name: s.but(play_deg=OUT_OF_THE_BOX.play_deg) for name, s in rig.servos.items()}
    return with_random_errors(rig.but(servos=servos), OUT_OF_THE_BOX, seed)


def with_random_errors(rig: Rig, tolerances: Tolerances, seed: int) -> Rig:
    """Return the rig with errors in its servos and pegs, each uniform within its tolerance."""
    chance = random.Random(seed)

    def error(most: float) -> float:
        """Return a random error of at most this size, either way."""
        return chance.uniform(-most, most)

    servos = {
        name: servo.encoded(
            centre=servo.encoding.centre + error(tolerances.zero_deg) * servo.scale,
            scale=servo.scale * (1 + error(tolerances.scale_percent) / 100),
        ).but(
            play_deg=max(servo.play_deg + error(tolerances.play_deg), 0.0),
            sag_deg_per_nm=servo.sag_deg_per_nm * (1 + error(tolerances.sag_percent) / 100),
            lag_s=servo.lag_s * (1 + error(tolerances.lag_percent) / 100),
            nonlinearity_seed=seed,
        )
        for name, servo in rig.servos.items()
    }
    places = {}
    for name, place in rig.pegs.at.items():
        shift_mm = tolerances.peg_mm * math.sqrt(chance.random())  # Uniform over a disc.
        bearing = error(math.pi)
        places[name] = Place(
            x_mm=place.xy_mm[0] + shift_mm * math.cos(bearing),
            y_mm=place.xy_mm[1] + shift_mm * math.sin(bearing),
            z_mm=place.z_mm,
        )
    # Friction is drawn last, so that a seed's other errors are those of a rig without it.
    for name, servo in servos.items():
        factor = 1 + error(tolerances.friction_percent) / 100
        servos[name] = servo.but(
            friction_nm=servo.friction_nm * factor, friction_share=servo.friction_share * factor
        )
    return rig.but(servos=servos, pegs=rig.pegs.but(at=places))
