"""The one tokeniser. It works on a record's shape: its text with every number written as 0."""

import re
from collections.abc import Collection
from typing import NamedTuple

from hanoi_robot.move_lists import vocabulary as v

_HAN = "\u3400-\u9fff"
_CHINESE_WORDS = sorted((w for w in {*v.KINDS, *v.PEG_NAMES} if not w.isascii()), key=len)[::-1]
_ARROWS = "→↦↠↣⇀⇉⇒⇛⇝⇢⇨⇾⟶⟹⟼➔-➾⭢⮕▶▸►»👉🡒🡢🡪"
_TOKEN = re.compile(
    rf"""
      (?P<noise> ^[\s>]*>(?:\ |$) | (?:```|~~~)\w* | </?(?:br|p|li|pre)\ ?/?> | [a-z]:\\\S*
             | (?<=\S\ )\ ?(?:\#|//)\ [a-z{_HAN}].*  # A comment after the move.
             | (?<=[a-z0柱塔])中 )                    # Here it means "in", not the middle peg.
    | <(?P<bracketed> \w+ )>
    | (?P<other_number> 0[-/]0[-/]0(?![-/]) | 0:0:0(?:\.0)? | 0\ ?(?:\^|\*\*)\ ?[0n].*
                      | 0\.0(?!\ *[-=>{_ARROWS}]|\ +0|\ *to) )
    | (?P<ordinal> 第\ *0\ *个 ) | (?P<count> 0\ *个 ) | (?P<number> 0 )
    | (?P<arrow> [>{_ARROWS}][-=>\ {_ARROWS}]* ) | (?P<back_arrow> [<←⇐⟵⬅]+ )
    | (?P<word> {"|".join(_CHINESE_WORDS)} | [\ue000-\ue00f] | [a-zß-ɏ]+ | [^\W\d_a-z{_HAN}]+ )
      (?=(?P<tail> 0 | ["']?\ *[:\[] | \ *=(?![=>]) | ))
    """,
    re.VERBOSE,
)
_KIND_OF_GROUP = {"other_number": v.WORD, "arrow": v.ARROW, "back_arrow": v.BACK_ARROW}
_KIND_OF_GROUP |= dict.fromkeys(["ordinal", "number", "count"], v.NUMBER)
_PREFIXES = {"d": v.DISK, "p": v.POST, "r": v.POST, "t": v.POST}  # As in D1, P1 or T1.
Slot = str | int  # A word itself, or which of the record's numbers is meant.


class Token(NamedTuple):
    """A word, number or arrow, and where it begins in the shape."""

    kind: str
    slot: Slot
    position: int


def tokenise(shape: str, pegs: Collection[str] = ()) -> list[Token]:
    """Return the tokens that bear on a move. `pegs` are names to know beyond the usual ones."""
    tokens: list[Token] = []
    numbers = 0
    for found in _TOKEN.finditer(shape):
        word = found["word"] or found["bracketed"]
        if word and word != "0":
            previous = tokens[-1].kind if tokens else ""
            if kind := _kind_of_word(word, found["tail"] or "", previous, pegs):
                tokens.append(Token(kind, word, found.start()))
        elif kind := v.NUMBER if word else _KIND_OF_GROUP.get(str(found.lastgroup), ""):
            if found["count"]:  # "3个盘子" is three disks; "第3个盘子" is the third.
                tokens.append(Token(v.SUMMARY, "个", found.start()))
            tokens.append(Token(kind, numbers if kind == v.NUMBER else found[0], found.start()))
        numbers += found[0].count("0")
    return _without_asides(tokens)


def _without_asides(tokens: list[Token]) -> list[Token]:
    """Drop the words that would pass for pegs of the move: `from source A`, and `using B`."""
    kinds = kinds_of(tokens)
    roles = (found.start() for found in re.finditer("(?<=[ft])P(?=p?[PN])", kinds))
    dropped = {index for index in roles if tokens[index].slot in v.FIELDS}
    for via in re.finditer("vp?[PLN]", kinds):  # Sentences with it are mostly about whole towers.
        tokens[via.start()] = tokens[via.start()]._replace(kind=v.SUMMARY)
        dropped.update(range(via.start() + 1, via.end()))
    kept = (token for index, token in enumerate(tokens) if index not in dropped)
    # A `via` that introduces no peg is one: programs often print their parameters' names.
    return [t._replace(kind=v.PEG) if t[:2] == (v.VIA, "via") else t for t in kept]


def _kind_of_word(word: str, tail: str, previous: str, pegs: Collection[str]) -> str:
    is_key = tail not in ("", "0")
    if is_key and word in v.FIELDS and previous not in (v.ARROW, v.FROM, v.TO):
        return v.FIELDS[word]
    if word == "on" and previous == v.VERB:
        return v.TO
    if tail == "0" and word in _PREFIXES:
        return _PREFIXES[word]
    if word in pegs or word in v.PEG_NAMES:
        return v.LABEL if is_key else v.PEG
    return v.KINDS.get(word, v.KEY if is_key else v.WORD)


def kinds_of(tokens: list[Token]) -> str:
    """Return a character for each token: `Move disk 1 from A to C` is `mdNfPtP`."""
    return "".join(token.kind for token in tokens)
