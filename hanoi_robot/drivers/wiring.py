"""The check that a rig file says how its servos are connected to a backend's device."""

from typing import TypeVar

from hanoi_robot.errors import InputError

WiringTable = TypeVar("WiringTable")


def require_wiring(table: WiringTable | None, backend: str) -> WiringTable:
    """Return a rig's `[wiring.BACKEND]` table, or raise InputError if the rig has none."""
    if table is None:
        raise InputError(
            f"The rig has no [wiring.{backend}] table, which says where each servo is connected. "
            "Add one; the shipped rigs show how."
        )
    return table
