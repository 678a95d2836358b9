"""The English and Chinese words that mean something in a move list, and the kinds of token."""

from enum import StrEnum


class TokenKind(StrEnum):
    """What a token is. Each kind is one character, so the grammar can be regular expressions.

    `Move disk 1 from A to C` has the kinds `mdNfPtP`.
    """

    PEG = "P"  # A peg's name.
    LABEL = "L"  # A peg's name before a colon or a bracket, as when a program prints the stacks.
    NUMBER = "N"
    WORD = "w"  # Any word that is not listed here. Beside an arrow, it may be a peg's name.
    KEY = "k"  # Such a word before a colon or an equals sign.
    ARROW = ">"
    BACK_ARROW = "<"
    FROM = "f"
    TO = "t"
    VIA = "v"
    DISK = "d"
    POST = "p"  # A word for a peg, such as `rod`.
    VERB = "m"
    STEP = "s"
    STEP_AFTER = "S"  # Chinese puts the word for a step after its number.
    SUMMARY = "x"  # A word about the whole puzzle, as in headings, prompts and totals.
    IGNORED = ""


PegFamily = tuple[tuple[str, ...], ...]
"""One way to name the pegs: for each peg from the left, all of its names."""

PEG_FAMILIES: tuple[PegFamily, ...] = tuple(
    tuple(tuple(peg.split("/")) for peg in family.split())
    for family in (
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
)

_WORDS_OF_KIND = {
    TokenKind.FROM: "from frompeg fromrod fromtower 从 從 由 自",
    TokenKind.TO: "to onto into topeg torod totower 到 至 向 往",
    TokenKind.VIA: "via using through 借助 经过 通过",
    TokenKind.DISK: "disk disc plate ring dish disknumber disknum diskid 盘 盤 碟 环 金片",
    TokenKind.POST: "peg rod tower pole post stack pillar needle pin column 柱 塔 杆 针 座",
    TokenKind.VERB: "move moving moved take put place transfer shift 移 挪 搬 放",
    TokenKind.STEP: "step turn times 步骤",
    TokenKind.STEP_AFTER: "步 次",
    TokenKind.SUMMARY: "disks discs plates rings pegs rods towers steps moves all total hanoi"
    " puzzle solve solving solved solution result enter input 共 总 合计 如下 汉诺塔 输入 需要 层",
    TokenKind.IGNORED: "the of on and it then top is number no size st nd rd th",
}
KIND_OF_WORD = {word: kind for kind, words in _WORDS_OF_KIND.items() for word in words.split()}

PEG_NAMES = {
    name
    for family in PEG_FAMILIES
    for peg in family
    for name in peg
    if name.isalpha() and name not in KIND_OF_WORD
}

FIELD_NAMES = {
    **dict.fromkeys(["source", "src", "start", "origin", "起始", "源"], TokenKind.FROM),
    **dict.fromkeys(
        ["target", "destination", "dest", "dst", "end", "goal", "目标", "目的"], TokenKind.TO
    ),
}
"""Names of pegs that also serve as the heading of a column or the key of a field."""
