"""Chooses a font for each letter in the PDF. A rig and its pegs may be named in any script."""

from functools import cache
from unicodedata import normalize

from font_roboto import font_files
from reportlab.pdfbase.cidfonts import UnicodeCIDFont
from reportlab.pdfbase.pdfmetrics import registerFont
from reportlab.pdfbase.ttfonts import TTFont

from hanoi_robot.rig import Rig

PLAIN = "Helvetica"
# PDF readers bring these fonts themselves. Each has the letters of its encoding.
_EAST_ASIAN = {"gbk": "STSong-Light", "shift_jis": "HeiseiMin-W3", "cp949": "HYSMyeongJo-Medium"}


@cache
def font_of(letter: str) -> str | None:
    """Return the name of a registered font that has a letter, or None."""
    if letter.encode("cp1252", "ignore"):
        return PLAIN
    if ord(letter) in _european_letters():
        return "Roboto"
    for encoding, font in _EAST_ASIAN.items():
        if letter.encode(encoding, "ignore"):
            registerFont(UnicodeCIDFont(font))
            return font
    return None


def with_printable_names(rig: Rig) -> tuple[Rig, list[str]]:
    """Return the rig with a substitute for each name that no font has, and a warning for each."""
    warnings = []

    def shown(name: str, what: str, substitute: str) -> str:
        """Return the name if every letter has a font. Otherwise warn, and return `substitute`."""
        composed = normalize("NFC", name)
        if all(map(font_of, composed)):
            return composed
        warnings.append(f'The PDF has no font for the {what} name {name}, and says "{substitute}".')
        return substitute

    places = enumerate(rig.pegs.at.items(), 1)
    pegs = rig.pegs.but(at={shown(name, "peg", f"#{n}"): place for n, (name, place) in places})
    return rig.but(name=shown(rig.name, "rig", "your arm"), pegs=pegs), warnings


@cache
def _european_letters() -> frozenset[int]:
    """Register Roboto, and return its code points: Latin, Greek and Cyrillic."""
    font = TTFont("Roboto", font_files["Roboto"])
    registerFont(font)
    return frozenset(font.face.charToGlyph)
