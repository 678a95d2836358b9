"""How far an arm's joints have wandered since it was calibrated."""

import math
from typing import Annotated

from pydantic import Field

from hanoi_robot.errors import InputError
from hanoi_robot.rig.model import Rig
from hanoi_robot.rig.table import Table

MOST_ZERO_DEG = 45.0
LEAST_SAG_PERCENT = -90.0
MOST_SAG_PERCENT = 500.0
"""The limits of what can be stated or simulated. What is corrected is far less."""
SAG = "sag"

Zero = Annotated[float, Field(ge=-MOST_ZERO_DEG, le=MOST_ZERO_DEG)]
Sag = Annotated[float, Field(ge=LEAST_SAG_PERCENT, le=MOST_SAG_PERCENT)]


class Drift(Table):
    """The change in each joint, by its name. A joint that is left out has not changed."""

    zeros_deg: dict[str, Zero] = Field(default_factory=dict)
    """How much further the joint now stands under the same command, as when its horn slips."""
    sags_percent: dict[str, Sag] = Field(default_factory=dict)
    """How much more it gives under the same torque, as when its servo tires."""

    def apply(self, rig: Rig) -> Rig:
        """Return the rig that describes the arm after this drift."""
        servos = dict(rig.servos)
        for name in rig.arm.joint_names:
            servo = servos[name]
            slip = self.zeros_deg.get(name, 0.0) * servo.encoding.per_deg
            softer = 1 + self.sags_percent.get(name, 0.0) / 100
            slipped = servo.encoded(centre=servo.encoding.centre - slip)
            servos[name] = slipped.but(sag_deg_per_nm=servo.sag_deg_per_nm * softer)
        return rig.but(servos=servos)


def read_drift(spec: str, rig: Rig) -> Drift:
    """Return the drift that `--true-drift` gives, like `base=1.5,sag=30`, or raise InputError."""
    joints = rig.arm.joint_names

    def refusal(cause: str) -> InputError:
        """Return the error for a wrong spec, with an example for this arm."""
        return InputError(
            f"--true-drift {cause}. Give degrees for any of {', '.join(joints)}, and percent for "
            f"{SAG}, like {joints[0]}=1.5,{joints[1]}=-1,{SAG}=30."
        )

    amounts: dict[str, float] = {}
    for part in spec.strip().removesuffix(",").split(","):
        name, equals, number = (word.strip() for word in part.lower().partition("="))
        if not equals:
            raise refusal(f"has {part.strip()!r} where NAME=NUMBER belongs")
        if name not in (*joints, SAG):
            raise refusal(f"names {name!r}, which is no joint of the rig {rig.name}")
        if name in amounts:
            raise refusal(f"names {name} twice")
        try:
            amounts[name] = float(number.removesuffix("%" if name == SAG else "°"))
        except ValueError:
            amounts[name] = math.nan
        least, most = _range_of(name)
        if not least <= amounts[name] <= most:
            raise refusal(f"has {name}={number}, which is no number from {least:g} to {most:g}")
    sag_percent = amounts.pop(SAG, 0.0)
    return Drift(zeros_deg=amounts, sags_percent=dict.fromkeys(joints, sag_percent))


def _range_of(name: str) -> tuple[float, float]:
    """Return the least and the greatest number that a name in `--true-drift` may have."""
    if name == SAG:
        return LEAST_SAG_PERCENT, MOST_SAG_PERCENT
    return -MOST_ZERO_DEG, MOST_ZERO_DEG
