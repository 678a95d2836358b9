"""Step 3: the board, its wiring, its firmware, and whether the arm answers."""

from dataclasses import asdict

from hanoi_robot.rig import Rig
from hanoi_robot.workshop.measuring.kits import arm_kits
from hanoi_robot.workshop.page.page import StepChosen
from hanoi_robot.workshop.page.screen import Button, Screen
from hanoi_robot.workshop.setup.bench import Bench
from hanoi_robot.workshop.setup.boards import BOARD_CHOICES, BoardChoice, Connections
from hanoi_robot.workshop.setup.connection import ConnectionCheck
from hanoi_robot.workshop.setup.forms import NEXT
from hanoi_robot.workshop.setup.rig_file import (
    is_brought,
    is_up_to_date,
    planned_rig,
    write_planned_rig,
)


def is_done(bench: Bench) -> bool:
    """Say whether the chosen board has answered, and the rig file is written for it."""
    progress = bench.progress.current
    board = BOARD_CHOICES.get(progress.answers.board or "")
    if board is None or progress.backend != board.backend.name:
        return False
    return board.suits(planned_rig(bench)) and is_up_to_date(bench, board)


def run(bench: Bench) -> None:
    """Lead from the choice of a board to its answer. An owner who has one begins at its wiring."""
    rig = planned_rig(bench)
    boards = {name: board for name, board in BOARD_CHOICES.items() if board.suits(rig)}
    board = boards.get(bench.progress.current.answers.board or "")
    if board is None or board.connections(rig) is None:
        board = _ask_board(bench, boards)
    while connections := board.connections(rig):
        if not _show_wiring(bench, rig, connections):
            board = _ask_board(bench, boards)
        elif ConnectionCheck(bench, planned_rig(bench, board), board).lead():
            break
    aside = write_planned_rig(bench, board)
    bench.progress.note(backend=board.backend.name)
    if aside:
        bench.page.ask(
            Screen(
                "There is a new rig file",
                f"{bench.file} now has your changes. The earlier one is kept as {aside}.",
                {NEXT: Button("Go on", "main", "Enter")},
            )
        )


def _ask_board(bench: Bench, boards: dict[str, BoardChoice]) -> BoardChoice:
    """Show the boards that can drive the arm, and note and return the one that is chosen."""
    earlier = bench.progress.current.answers.board
    cards = [
        {"button": name, "text": each.text, "icon": each.icon} for name, each in boards.items()
    ]
    text = "These can drive your arm's servos."
    if not is_brought(bench):
        text += f"\nAt the end of this step, all that you have chosen is written to {bench.file}."
    name = bench.page.ask(
        Screen(
            "What drives the servos?",
            text,
            {name: Button(board.title, "in view") for name, board in boards.items()}
            | {"back": Button("Back")},
            view="cards",
            data={"cards": cards, "chosen": earlier},
        )
    )
    if name == "back":
        raise StepChosen("puzzle")
    if name != earlier:
        bench.progress.note(backend=None, port=None)
        bench.progress.answer(board=name)
    return boards[name]


def _show_wiring(bench: Bench, rig: Rig, connections: Connections) -> bool:
    """Show the wiring diagram. Return True once it is wired, or False for another board."""
    outputs = [
        {"name": name.replace("_", " "), "pin": pin, "switches": _switched_load(rig, name)}
        for name, pin in connections.outputs.items()
    ]
    arm = None if is_brought(bench) else bench.progress.current.answers.arm
    supply = asdict(arm_kits()[arm.kit].supply) if arm else {}
    pressed = bench.page.ask(
        Screen(
            "Wire it like this",
            "Keep the servos' supply switched off while you work. Its switch is the only "
            "emergency stop, so put it within reach.",
            {"back": Button("Another board"), NEXT: Button("It is wired: check it", "main")},
            view="wiring",
            data=connections._asdict() | {"outputs": outputs, "supply": supply},
        )
    )
    return pressed == NEXT


def _switched_load(rig: Rig, name: str) -> str | None:
    """Return what an output switches through a MOSFET, or None if it takes a servo's plug."""
    if name not in rig.gripper.outputs or getattr(rig.servos[name], "output", None) != "pin":
        return None
    return rig.gripper.kind if name == "gripper" else name
