"""The English and Chinese words that mean something in a move list."""

# Ways to name the pegs, from the left. `/` separates the names of one peg.
_FAMILIES = (
    "a b c d e",
    "1 2 3 4 5",
    "0 1 2 3 4",
    "i ii iii iv v",
    "x y z",
    "left/l middle/mid/center/centre/m right/r",
    "first/one second/two third/three",
    "source/src/start/origin spare/auxiliary/aux/helper/temp/tmp/buffer/via/middle/mid"
    " target/destination/dest/dst/end/goal",
    "左 中 右",
    "甲 乙 丙 丁 戊",
    "起始/源 辅助/中转 目标/目的",
)
FAMILIES = tuple(tuple(tuple(peg.split("/")) for peg in family.split()) for family in _FAMILIES)

# Each kind of token is one character, so that the grammar can be regular expressions over kinds.
PEG = "P"  # A peg's name.
LABEL = "L"  # A peg's name before a colon or a bracket, as when a program prints the stacks.
NUMBER = "N"
WORD = "w"  # Any word that is not listed here. Beside an arrow, it may be a peg's name.
KEY = "k"  # Such a word before a colon or an equals sign.
ARROW, BACK_ARROW = ">", "<"
FROM, TO, VIA = "f", "t", "v"
DISK, POST, VERB = "d", "p", "m"
STEP, STEP_AFTER = "s", "S"  # Chinese puts the word after the number.
SUMMARY = "x"  # A word about the whole puzzle, as in headings, prompts and totals.
FILLER = ""

_POSTS = ("peg", "rod", "tower", "pole", "post", "stack", "pillar", "needle", "pin", "column")
_WORDS = {
    FROM: "from frompeg fromrod fromtower 从 從 由 自",
    TO: "to onto into topeg torod totower 到 至 向 往",
    VIA: "via using through 借助 经过 通过",
    DISK: "disk disc plate ring dish disknumber disknum diskid 盘 盤 碟 环 金片",
    POST: " ".join(_POSTS) + " 柱 塔 杆 针 座",
    VERB: "move moving moved take put place transfer shift 移 挪 搬 放",
    STEP: "step turn times 步骤",
    STEP_AFTER: "步 次",
    SUMMARY: "disks discs plates rings pegs rods towers steps moves all total hanoi puzzle solve"
    " solving solved solution result enter input 共 总 合计 如下 汉诺塔 输入 需要 层",
    FILLER: "the of on and it then top is number no size st nd rd th",
}
KINDS = {word: kind for kind, words in _WORDS.items() for word in words.split()}
PEG_NAMES = {name for pegs in FAMILIES for peg in pegs for name in peg if name.isalpha()} - {*KINDS}

# Names of pegs that also serve as the heading of a column or the key of a field.
FIELDS = dict.fromkeys(["source", "src", "start", "origin", "起始", "源"], FROM) | dict.fromkeys(
    ["target", "destination", "dest", "dst", "end", "goal", "目标", "目的"], TO
)
