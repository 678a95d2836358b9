"""Rig files for the design tests, and a reader who types a message's advice into one."""

import re
from pathlib import Path

import tomlkit

from hanoi_robot.workshop.measuring.bought_puzzle import BoughtPuzzle

RIGS = Path(__file__).parents[3] / "testbed/rig_files"
SHOP = RIGS / "shop-puzzle-as-bought.toml"
SHOP_PUZZLE = BoughtPuzzle((25.0, 30.0, 35.0, 40.0), 8.0, 10.0, 7.0, 70.0, 70.0, 220.0, 75.0, 12.0)


def with_edits(text, advice):
    """Type what a message says into a rig file, as its reader would."""
    document = tomlkit.parse(text)
    for path, value in re.findall(r"([\w.]+\.\w+) = (\{.*?\}|[-\d.]*\d)", advice):
        *tables, key = path.split(".")
        table = document
        for name in tables:
            table = table[name]
        table[key] = tomlkit.value(value)
    return tomlkit.dumps(document)
