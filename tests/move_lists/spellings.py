"""Ways in which programs print a move: `n` step, `d` disk, `s` source, `t` target."""

from hanoi_robot.planner import Arrangement, solve

LETTERS, ONE, ZERO = "ABC", "123", "012"

# These read with any names for the pegs.
SPELLINGS = [
    "{s} -> {t}",
    "{s}-->{t}",
    "{s} ==> {t}",
    "{s}>{t}",
    "{s} → {t}",
    "{s} ➡️ {t}",
    "{s}——＞{t}",
    "{s} -&gt; {t}<br>",
    "{t} <- {s}",
    "{s} to {t}",
    "{s} {t}",
    "{s},{t}",
    "{s}\t{t}",
    "{s}-{t}",
    "({s}, {t})",
    "('{s}', '{t}')",
    "[{s}] -> [{t}]",
    "<{s}> -> <{t}>",
    "> {s} -> {t}",
    "- **{s}** -> **{t}**",
    "move {s} {t}",
    "move({s}, {t})",
    "move {s} --> {t}",
    "{n}. {s} -> {t}",
    "{n}.{s}->{t}",
    "{n}) {s} {t}",
    "[{n}] {s} => {t}",
    "#{n}: {s}->{t}",
    "Step {n}: {s} {t}",
    "Move {n}: {s} to {t}",
    "{n} {d} {s} {t}",
    "{d} {s} {t}",
    "{s} {t} {d}",
    "{d}: {s} -> {t}",
    "{s} -> {t} (disk {d})",
    "step{n}: disk{d} {s} --> {t}",
    "Disk {d}: {s} -> {t}",
    "12:30:01.250 INFO {s} -> {t}",
    "\x1b[32m{s}\x1b[0m -> \x1b[1;31m{t}\x1b[0m",
    "Move disk {d} from rod {s} to rod {t}",
    "Move disk {d} from source {s} to destination {t}",
    "MOVE DISC #{d} FROM POLE '{s}' TO POLE '{t}'.",
    "Move a disk from {s} to {t}",
    "Move 1 disk from {s} to {t}",
    "Move the top disk from tower {s} to tower {t}",
    "Move {d} from {s} to {t}",
    "Move disk {d} to {t} from {s}",
    "Move disk {d} to peg {t}",
    "Move disk {d} from {s} to {t} (total moves: {n})",
    "{n}: Move disk {d} from peg {s} to {t}.",
    "Disk {d} moved from {s} to {t}",
    "Moving ring {d} from {s} onto {t}",
    "Take the disk of size {d} from {s} and put it on {t}",
    "Moves disk {d} from {s} to {t}",
    "from={s} to={t} disk={d}",
    '{{"to": "{t}", "disk": {d}, "from": "{s}"}}',
    '{{"step": {n}, "source": "{s}", "target": "{t}"}}',
    "{{'from_peg': '{s}', 'to_peg': '{t}'}}",
    "Move(disk={d}, source='{s}', target='{t}')",
    "第{n}步:将{d}号盘子从{s}号柱子---->{t}号柱子",
    "这是第{n}步：把{d}号盘子从{s}移动到{t}",
    "将第{d}号盘子从{s}柱移动到{t}柱",
    "第{d}个盘子从{s}移到{t}",
    "第 {d} 个盘从 {s} 到 {t}",
    "第{d}号盘子移动:{s}--->{t}",
    "第{n}次移动：{d}号圆盘，{s}→{t}",
    "把1个盘子从{s}移到{t}",
    "把{s}柱最上面的盘子移到{t}柱上",
    "{s} --> {t}  // a big one",
    "步骤{n}：盘子{d}，由{s}至{t}",
    "Lege Ring {d} von {s} nach {t}",
    "Paso {n}: lleva el aro {d} de {s} a {t}",
    "Sposta un disco da {s} a {t}",
    "Przenieś krążek {d} z {s} na {t}",
    "Переложить диск {d} со стержня {s} на стержень {t}",
    "円盤{d}を{s}から{t}へ移動",
    "{d}번 원반을 {s}에서 {t}로 옮긴다",
    "Shift a disk from post {s} to post {t}:",
    '{{"scheibe": {d}, "von": "{s}", "nach": "{t}"}}',
]
# With numbered pegs these, or these with a peg lost, could be read in another way.
LETTER_SPELLINGS = [
    "{s}{t}",
    "{n}. {s}{t}",
    "{s}:{t}",
    "{s} -> {t} ({d})",
    "{s}->{d}->{t}",
    "{s} --{d}--> {t}",
    "({s}): {d} => {t};",
    "Move disk {d} to {t}",
    "把{s}上的{d}号盘移到{t}",
    "将{s}中最上面的盘子移到{t}中",
    "Bewege Scheibe {d} von {s} nach {t}",
    "Move disk {d} from {s} to {t}   A:[3, 2] B:[] C:[1]",
]


def lines(spelling, pegs=LETTERS, disks=3):
    """Return the shortest solution from the first peg to the last, a line for each move."""
    name = dict(zip("ABC", pegs, strict=True))
    return [
        spelling.format(n=n, d=disk, s=name[source], t=name[target])
        for n, (disk, source, target) in enumerate(solve(Arrangement.tower(disks)), 1)
    ]


def text(spelling, pegs=LETTERS, disks=3):
    return "\n".join(lines(spelling, pegs, disks)) + "\n"
