"""The tokeniser. It works on a record's shape: its text with every number written as 0.

All the records of one shape are parsed once, which is what makes a million moves quick to read.
"""

import re
from collections.abc import Collection
from typing import NamedTuple

from hanoi_robot.move_lists.vocabulary import FIELD_NAMES, KIND_OF_WORD, PEG_NAMES, TokenKind

_HAN = "\u3400-\u9fff"
_CHINESE_WORDS = sorted(
    (word for word in {*KIND_OF_WORD, *PEG_NAMES} if not word.isascii()), key=len, reverse=True
)
_ARROWS = "→↦↠↣⇀⇉⇒⇛⇝⇢⇨⇾⟶⟹⟼➔-➾⭢⮕▶▸►»👉🡒🡢🡪"
_TOKEN = re.compile(
    rf"""
      (?P<noise> ^[\s>]*>(?:\ |$) | (?:```|~~~)\w* | </?(?:br|p|li|pre)\ ?/?> | [a-z]:\\\S*
             | (?<=\S\ )\ ?(?:\#|//)\ [a-z{_HAN}].*  # A comment after the move.
             | (?<=[a-z0柱塔])中 )                    # Here it means "in", not the middle peg.
    | <(?P<bracketed> \w+ )>
    | (?P<other_number> 0[-/]0[-/]0(?![-/]) | 0:0:0(?:\.0)? | 0\ ?(?:\^|\*\*)\ ?[0n].*
                      | 0\.0(?!\ *[-=>{_ARROWS}]|\ +0|\ *to) )  # A date, time, power or decimal.
    | (?P<ordinal> 第\ *0\ *个 ) | (?P<count> 0\ *个 ) | (?P<number> 0 )
    | (?P<arrow> [>{_ARROWS}][-=>\ {_ARROWS}]* ) | (?P<back_arrow> [<←⇐⟵⬅]+ )
    | (?P<word> {"|".join(_CHINESE_WORDS)} | [\ue000-\ue00f] | [a-zß-ɏ]+ | [^\W\d_a-z{_HAN}]+ )
      (?=(?P<tail> 0 | ["']?\ *[:\[] | \ *=(?![=>]) | ))
    """,
    re.VERBOSE,
)
_KIND_OF_GROUP = {
    "other_number": TokenKind.WORD,
    "arrow": TokenKind.ARROW,
    "back_arrow": TokenKind.BACK_ARROW,
}
# The letters that abbreviate a word before a number, as in D1, P1, R1 or T1.
_KIND_OF_PREFIX = {"d": TokenKind.DISK, **dict.fromkeys("prt", TokenKind.POST)}

VALUE_KINDS = (TokenKind.PEG, TokenKind.LABEL, TokenKind.NUMBER)
"""The tokens that can be a move's peg or disk."""
NAME_KINDS = (TokenKind.PEG, TokenKind.LABEL, TokenKind.WORD)
"""The tokens that can be a peg's name, if the pegs may have names that we do not know."""

Slot = str | int
"""A word itself, or the index of a number among its record's numbers."""


class Token(NamedTuple):
    """A word, number or arrow, and where it begins in the shape."""

    kind: TokenKind
    slot: Slot
    position: int


def tokenise(shape: str, pegs: Collection[str] = ()) -> list[Token]:
    """Return the words, numbers and arrows of a line whose numbers are all written as 0.

    Filler words and markup are dropped. `pegs` are peg names to know beyond the usual ones.
    """
    tokens: list[Token] = []
    numbers_seen = 0
    for match in _TOKEN.finditer(shape):
        word = match["word"] or match["bracketed"]
        if match["count"]:  # "3个盘子" is three disks; "第3个盘子" is the third.
            tokens.append(Token(TokenKind.SUMMARY, "个", match.start()))
        if word == "0" or match.lastgroup in ("number", "ordinal", "count"):
            tokens.append(Token(TokenKind.NUMBER, numbers_seen, match.start()))
        elif word:
            previous = tokens[-1].kind if tokens else None
            if kind := _kind_of_word(word, match["tail"] or "", previous, pegs):
                tokens.append(Token(kind, word, match.start()))
        elif match.lastgroup in _KIND_OF_GROUP:
            tokens.append(Token(_KIND_OF_GROUP[match.lastgroup], match[0], match.start()))
        numbers_seen += match[0].count("0")
    return _without_false_pegs(tokens)


def kinds_of(tokens: list[Token]) -> str:
    """Return one character for each token's kind: `Move disk 1 from A to C` gives `mdNfPtP`."""
    return "".join(token.kind for token in tokens)


def _kind_of_word(
    word: str, tail: str, previous: TokenKind | None, pegs: Collection[str]
) -> TokenKind:
    """Classify a word of a move list by the vocabulary and by its neighbours.

    `tail` is the `0`, colon, bracket or equals sign right after the word, if there is one.
    `previous` is the kind of the token before it.
    """
    is_key = tail not in ("", "0")
    peg_expected = previous in (TokenKind.ARROW, TokenKind.FROM, TokenKind.TO)
    if is_key and word in FIELD_NAMES and not peg_expected:  # source: A
        return FIELD_NAMES[word]
    if word == "on" and previous is TokenKind.VERB:  # put it on C
        return TokenKind.TO
    if tail == "0" and word in _KIND_OF_PREFIX:  # D1
        return _KIND_OF_PREFIX[word]
    if word in pegs or word in PEG_NAMES:
        return TokenKind.LABEL if is_key else TokenKind.PEG
    return KIND_OF_WORD.get(word, TokenKind.KEY if is_key else TokenKind.WORD)


def _without_false_pegs(tokens: list[Token]) -> list[Token]:
    """Drop the tokens that look like a move's pegs but are not.

    Those are `source` in `from source A`, and the spare peg in `using B`. The patterns match one
    `TokenKind` letter for each token.
    """
    kinds = kinds_of(tokens)
    before_a_peg = (match.start() for match in re.finditer("(?<=[ft])P(?=p?[PN])", kinds))
    dropped = {index for index in before_a_peg if tokens[index].slot in FIELD_NAMES}
    for via in re.finditer("vp?[PLN]", kinds):
        # A sentence that names the spare peg is mostly about a whole tower.
        tokens[via.start()] = tokens[via.start()]._replace(kind=TokenKind.SUMMARY)
        dropped.update(range(via.start() + 1, via.end()))
    for index, token in enumerate(tokens):
        # A `via` that introduces no peg is one: programs often print their parameters' names.
        if token.kind is TokenKind.VIA and token.slot == "via":
            tokens[index] = token._replace(kind=TokenKind.PEG)
    return [token for index, token in enumerate(tokens) if index not in dropped]
