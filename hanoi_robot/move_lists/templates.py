"""Records that repeat one template are moves in any language: the values are what varies."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from itertools import chain, combinations, islice, pairwise

from hanoi_robot.move_lists.tokens import tokenise
from hanoi_robot.planner.notation import MAX_PEGS

REPEATED = 3  # So many records make a template.
SAMPLE = 50  # So many show what varies in it.
MOST_TOKENS = 30


def are_pegs(pairs: Collection[tuple[object, object]]) -> bool:
    """Whether both sides vary over one small set of names, and the two agree once at most."""
    sources, targets = ({pair[side] for pair in pairs} for side in (0, 1))
    vary = min(len(sources), len(targets)) > 1 and not sources.isdisjoint(targets)
    alike = sum(source == target for source, target in pairs)
    return vary and len(sources | targets) <= MAX_PEGS and alike <= 1


def peg_words(shapes: Iterable[str]) -> set[str]:
    """Return the words that name pegs: those in the only two places where some records differ."""
    found = defaultdict(set)
    for tokens in map(tokenise, islice(shapes, 10 * SAMPLE)):
        slots = [str(token.slot) for token in tokens[:MOST_TOKENS]]
        words = (i for i, token in enumerate(tokens[:MOST_TOKENS]) if token.kind in "PLwk")
        for i, j in combinations(words, 2):
            found[i, j, *slots[:i], *slots[i + 1 : j], *slots[j + 1 :]].add((slots[i], slots[j]))
    named = (pairs for pairs in found.values() if len(pairs) >= REPEATED and are_pegs(pairs))
    return {name for pairs in named for name, uses in Counter(chain(*pairs)).items() if uses > 1}


def roles(rows: Sequence[Sequence[str]]) -> list[int]:
    """Return where the two pegs and any disk are among a move's values, counted from the end."""
    slots = {i: slot for i, slot in enumerate(zip(*rows, strict=True)) if len(set(slot)) > 1}
    pairs = {(i, j): list(zip(slots[i], slots[j], strict=True)) for i, j in combinations(slots, 2)}
    alike = {at: sum(a == b for a, b in each) for at, each in pairs.items() if are_pegs(each)}
    if len(rows) < REPEATED or not alike:
        return []
    # A list begins with two moves from one peg. Where that does not decide, the pegs come last.
    i, j = min(reversed(alike), key=lambda at: alike[at] + (rows[0][at[0]] != rows[1][at[0]]))
    others = {k: slot for k, slot in slots.items() if k not in (i, j)}
    rising = {a < b for a, b in pairs[i, j]}  # Only the three moves of two disks all go one way.
    is_stack = rows[0][i].isdecimal() and len(rising) == 1 and (len(rows), *rising) != (3, True)
    if is_stack or not all(value.isdecimal() for slot in others.values() for value in slot):
        return []  # A third name is a stack's label, or a recursive call's spare peg.
    disks = [k for k, slot in others.items() if not counts_steps([int(n[-18:]) for n in slot])]
    return [at - len(rows[0]) for at in (i, j, *disks * (len(disks) == 1))]


def counts_steps(numbers: Sequence[int]) -> bool:
    """Whether numbers mostly go up by one, or never change. A list's disks do neither for long."""
    rises = sum(after == before + 1 for before, after in pairwise(numbers))
    return rises > 0.6 * (len(numbers) - 1) or (len(numbers) > 2 and len(set(numbers)) == 1)
