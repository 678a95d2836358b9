"""Read the move lists that people's programs produce, and judge them.

`judge` takes a text through these steps. Each is one module:

1. `brackets` parts any whole bracketed list from the remarks round it.
2. `records` normalises the text and cuts it into records: lines, or the items of a bracketed list.
3. `entries` parses each record. `tokens` and `vocabulary` find its words, and `grammar` finds its
   move. `tables` reads rows under named columns, and `templates` reads unknown languages.
4. `candidates` drops headings and pictures, refuses damaged moves, and groups the remaining
   entries into candidate lists.
5. `selection` chooses among the candidates. To compare them, `interpretation` tries each meaning
   that their pegs and numbers could have, and `playthrough` plays it.
6. `layout` looks for copies, headings and fresh starts, before a list is blamed.
7. `verdict` reports what the chosen list does.

`sequences` reads moves that are given one by one as Python values, and uses step 3 for strings.
"""

from hanoi_robot.move_lists.playthrough import ListOptions
from hanoi_robot.move_lists.sequences import MoveSequenceReader, collect_moves
from hanoi_robot.move_lists.verdict import IllegalListError, Verdict, judge, judge_file, load_moves

__all__ = [
    "IllegalListError",
    "ListOptions",
    "MoveSequenceReader",
    "Verdict",
    "collect_moves",
    "judge",
    "judge_file",
    "load_moves",
]
