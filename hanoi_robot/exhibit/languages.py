"""The page's languages, shipped or added by a museum. See docs/exhibit-settings.md."""

import json
import logging
import re
from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

from hanoi_robot.files import state_dir

LANGUAGES_FOLDER = "languages"
SHIPPED = Path(__file__).with_name("page") / "text"
FORMAT_VERSION = 1
LARGEST_FILE_BYTES = 500_000
LANGUAGE_CODE = r"^[a-z]{2,3}(-[A-Z][a-z]{3})?(-([A-Z]{2}|[0-9]{3}))?$"
"""A language, with perhaps a script and a region: `nl`, `pt-BR` or `zh-Hant`."""
_PLURAL_FORMS = {"zero", "one", "two", "few", "many", "other"}
_SLOT = re.compile(r"\{([^{}]*)\}")

Text = str | dict[str, str]
"""A sentence with `{slots}`, or one for each of a language's plural forms."""
FlawKind = Literal["name", "unreadable", "encoding", "syntax", "header", "newer", "texts"]
_EXPLANATIONS: dict[FlawKind, str] = {
    "name": "is skipped. Name it by its language's code, such as nl.json or pt-BR.json.",
    "unreadable": "is skipped, since it cannot be read or is far too large.",
    "encoding": "is skipped. Save it as UTF-8.",
    "syntax": "is skipped. Check the commas and quotation marks at line {line}, or just before.",
    "header": 'is skipped. It needs its name as "language", and any "locale" must be like pt-BR.',
    "newer": "is skipped, since it is for a newer release.",
    "texts": "has texts that are skipped. Compare their keys and slots with en.json: {keys}.",
}
log = logging.getLogger(__name__)


class PageLanguage(BaseModel):
    """One language's words."""

    model_config = ConfigDict(frozen=True, use_attribute_docstrings=True)

    name: str
    """In the language itself."""
    locale: str
    """The BCP 47 tag that decides its plurals, numbers and dates."""
    texts: dict[str, Text]
    """Only the usable ones. For any other key, a page takes the English."""


class FileFlaw(BaseModel):
    """Why a museum's language file, or with `texts` a part of it, is skipped."""

    file: str
    kind: FlawKind
    line: int | None = None
    keys: list[str] = []


class LanguageCatalogue(BaseModel):
    """Every usable language by its code, and what is wrong with the museum's files."""

    languages: dict[str, PageLanguage]
    flaws: list[FileFlaw]


class _UnusableFileError(Exception):
    """A language file must be skipped whole."""

    def __init__(self, kind: FlawKind, line: int | None = None) -> None:
        super().__init__(kind)
        self.kind = kind
        self.line = line


def available_languages() -> LanguageCatalogue:
    """Return the languages as their files are now. No file, however damaged, makes this raise."""
    stamps = []
    with suppress(OSError):
        for path in sorted((state_dir() / LANGUAGES_FOLDER).iterdir()):
            if not path.name.startswith("."):  # A Mac leaves hidden files on a memory stick.
                stamps.append((path, _stamp(path)))
    return _read_catalogue(tuple(stamps))


def _stamp(path: Path) -> tuple[int, ...]:
    """Return a value that changes whenever a file or its permissions do."""
    try:
        status = path.stat()
    except OSError:
        return ()
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size


@lru_cache(maxsize=1)
def _read_catalogue(stamps: tuple[tuple[Path, object], ...]) -> LanguageCatalogue:
    """Read the shipped languages and then the museum's, whose texts replace theirs one by one."""
    english = _read_document(SHIPPED / "en.json")
    languages: dict[str, PageLanguage] = {}
    flaws = []
    for path in [*sorted(SHIPPED.glob("*.json")), *(path for path, _ in stamps)]:
        name = _printable(path.name)
        try:
            code = _code_of(path)
            document = _read_document(path)
            language, bad_keys = _language_of(code, document, languages.get(code), english)
        except _UnusableFileError as error:
            flaws.append(FileFlaw(file=name, kind=error.kind, line=error.line))
            continue
        languages[code] = language
        if bad_keys:
            flaws.append(FileFlaw(file=name, kind="texts", keys=bad_keys))
    for flaw in flaws:
        explanation = _EXPLANATIONS[flaw.kind].format(line=flaw.line, keys=", ".join(flaw.keys))
        log.warning("the language file %s %s", flaw.file, explanation)
    return LanguageCatalogue(languages=languages, flaws=flaws)


def _code_of(path: Path) -> str:
    """Return the code of the language that a file is named after."""
    code = _standard_code(path.stem)
    if code is None or path.suffix.lower() != ".json":
        raise _UnusableFileError("name")
    return code


def _standard_code(typed: str) -> str | None:
    """Return a language's code in its standard spelling, so `pt_br` as `pt-BR`, or else None."""
    language, *others = re.split("[-_]", typed.strip())
    parts = [part.title() if len(part) == len("Hant") else part.upper() for part in others]
    code = "-".join([language.lower(), *parts])
    return code if re.fullmatch(LANGUAGE_CODE, code) else None


def _read_document(path: Path) -> dict[str, Any]:
    """Return the JSON object in a language file, without its version."""
    try:
        if not path.is_file() or path.stat().st_size > LARGEST_FILE_BYTES:
            raise _UnusableFileError("unreadable")
        # No legacy encoding is guessed: in a script that is not Latin, that would show nonsense.
        document = json.loads(path.read_bytes())
    except UnicodeError:
        raise _UnusableFileError("encoding") from None
    except json.JSONDecodeError as error:
        raise _UnusableFileError("syntax", error.lineno) from None
    except (OSError, ValueError, RecursionError):
        raise _UnusableFileError("unreadable") from None
    if not isinstance(document, dict):
        raise _UnusableFileError("syntax", 1)
    version = document.pop("version", FORMAT_VERSION)
    if version not in (FORMAT_VERSION, str(FORMAT_VERSION)):
        raise _UnusableFileError("newer")
    return document


def _language_of(
    code: str, document: dict[str, Any], earlier: PageLanguage | None, english: Mapping[str, Text]
) -> tuple[PageLanguage, list[str]]:
    """Return a file's language, on top of any earlier one, and the keys of its unusable texts."""
    earlier = earlier or PageLanguage(name="", locale=code, texts={})
    entries = dict(document)
    name = entries.pop("language", earlier.name)
    locale = _standard_code(str(entries.pop("locale", earlier.locale)))
    if not (_is_sentence(name) and locale):
        raise _UnusableFileError("header")
    texts = dict(earlier.texts)
    bad_keys = []
    for key, text in entries.items():
        if key in english and _can_replace(text, english[key]):
            texts[key] = text
        elif text not in ("", None):  # Those are left for later.
            bad_keys.append(_printable(key))
    return PageLanguage(name=name.strip(), locale=locale, texts=texts), bad_keys


def _can_replace(text: Any, english: Text) -> bool:
    """Return whether a text is well formed, and has only slots that the page fills in for it."""
    forms = text if isinstance(text, dict) else {"other": text}
    if "other" not in forms or not forms.keys() <= _PLURAL_FORMS:
        return False
    known_slots = slots_of(english)
    return all(_is_sentence(form) and slots_of(form) <= known_slots for form in forms.values())


def slots_of(text: Text) -> set[str]:
    """Return the names of the slots in any of a text's forms."""
    forms = [text] if isinstance(text, str) else text.values()
    return {slot for form in forms for slot in _SLOT.findall(form)}


def _is_sentence(value: object) -> bool:
    """Return whether a value is a string that is not blank, and that can be sent to a page."""
    return isinstance(value, str) and bool(value.strip()) and value == _printable(value)


def _printable(text: str) -> str:
    """Return a text with a question mark for anything that is not valid Unicode."""
    return text.encode(errors="replace").decode()
