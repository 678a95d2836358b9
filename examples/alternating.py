"""A model answer to the lesson's second exercise: the Tower of Hanoi without recursion."""


def alternating(n):
    """Return the moves that take n disks from A to C."""
    stacks = {"A": list(range(n, 0, -1)), "B": [], "C": []}
    ring = "ABC" if n % 2 == 0 else "ACB"  # The order in which disk 1 visits the pegs.
    moves = []
    while len(stacks["C"]) < n:
        steps_of_disk_1 = (len(moves) + 1) // 2
        source = ring[steps_of_disk_1 % 3]
        target = ring[(steps_of_disk_1 + 1) % 3]
        if len(moves) % 2 == 1:
            # Leave disk 1 alone. Of the other two pegs' top disks, only the smaller can move.
            others = [peg for peg in ring if peg != source]
            source, target = sorted(others, key=lambda peg: min(stacks[peg], default=n + 1))
        stacks[target].append(stacks[source].pop())
        moves.append((source, target))
    return moves


if __name__ == "__main__":
    print(alternating(3))
