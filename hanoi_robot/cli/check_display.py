"""How `check` and `design` show their progress and a check's report in a terminal."""

import shutil
import sys
import textwrap
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache

from rich.console import Console

LABEL_WIDTH = 15


@contextmanager
def progress() -> Iterator[Callable[[str], None]]:
    """Yield a function that shows the current step: a spinner at a terminal, or else a line."""
    console = Console(stderr=True)

    @lru_cache(maxsize=1)
    def log(step: str) -> None:
        """Print a step to standard error. The cache keeps a repeated step from being printed."""
        print(f"{step}...", file=sys.stderr, flush=True)

    with console.status("") as spinner:
        yield spinner.update if console.is_terminal else log


def show_rows(rows: Iterable[tuple[str, str]]) -> None:
    """Print (label, text) rows in two columns. At a terminal, the text is wrapped to fit."""
    width = shutil.get_terminal_size().columns - 1 if sys.stdout.isatty() else sys.maxsize
    for label, text in rows:
        lines = textwrap.wrap(text, max(width - LABEL_WIDTH, 20), break_on_hyphens=False)
        print(label.ljust(LABEL_WIDTH) + ("\n" + " " * LABEL_WIDTH).join(lines), flush=True)
