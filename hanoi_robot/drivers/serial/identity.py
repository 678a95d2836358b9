"""Which family of board is on a port. That must be known before opening it, which may reset it."""

from hanoi_robot.drivers.operating_system import SetupError
from hanoi_robot.drivers.serial import power_marker
from hanoi_robot.drivers.serial.ports import candidate_at
from hanoi_robot.rig.boards import FAMILIES, BoardFamily


class WrongBoardError(SetupError):
    """The rig file names one family of board, and the port has another."""

    def __init__(self, device: str, found: BoardFamily, named: BoardFamily) -> None:
        super().__init__(
            "wrong_board",
            f"The board on {device} is {found.with_article}, but the rig file has "
            f'board = "{named.name}".',
            f'Choose the arm\'s port with --port. If this is it, write board = "{found.name}" '
            "under [wiring.serial], check the wiring, and calibrate again.",
        )


def family_on(device: str) -> BoardFamily | None:
    """Return the family of the board on a port without opening it, or None if that is unknown.

    It goes by the USB id. A port that shows none, as in a container, goes by what its board said
    when it was last opened. The rig file is no evidence of what is plugged in.
    """
    if candidate := candidate_at(device):
        return candidate.family
    return FAMILIES.get(power_marker.noted_family(device) or "")


def opening_resets(device: str) -> bool:
    """Return whether opening this port may reset its board. An unknown board is taken to."""
    family = family_on(device)
    return family is None or family.resets_on_open
