"""The shipped languages, and a museum's own files."""

import json
import shutil
from pathlib import Path
from typing import get_args

import pytest

from hanoi_robot.errors import FaultCode, FaultyPart
from hanoi_robot.exhibit.languages import FlawKind, available_languages, slots_of
from hanoi_robot.exhibit.schemas import WaitReason, WarningKey
from hanoi_robot.exhibit.settings import Settings, SettingsStore
from hanoi_robot.planner import IllegalReason
from hanoi_robot.web.errors import ApiError

RELEASED = Path(__file__).parents[1] / "fixtures" / "settings-3" / "languages"
FRENCH = json.dumps({"language": "Québécois", "back": "Arrière"}, ensure_ascii=False, indent=0)


@pytest.fixture
def folder(state_dir):
    (state_dir / "languages").mkdir(parents=True)
    return state_dir / "languages"


def test_every_shipped_language_has_every_text_and_slot():
    catalogue = available_languages()
    assert (sorted(catalogue.languages), catalogue.flaws) == (
        ["de", "en", "es", "fr", "ja", "zh"],
        [],
    )
    slots = {
        code: {key: slots_of(text) for key, text in language.texts.items()}
        for code, language in catalogue.languages.items()
    }
    for code in slots:
        assert slots[code] == slots["en"], code


def test_every_code_and_setting_has_words():
    refused = IllegalReason.EMPTY_PEG, IllegalReason.LARGER_ON_SMALLER, IllegalReason.SAME_PEG
    groups = {
        "fault.{}": FaultCode,
        "fault.{}.how": FaultCode,
        "illegal.{}": refused,
        "settings.{}": Settings.model_fields,
        "obstacle.{}": FaultyPart,
        "reason.{}": WaitReason,
        "warning.{}": get_args(WarningKey),
        "flaw.{}": get_args(FlawKind),
    }
    keys = {pattern.format(code) for pattern, codes in groups.items() for code in codes}
    assert keys <= set(available_languages().languages["en"].texts)


def test_a_released_file_stays_readable(state_dir):
    shutil.copytree(RELEASED, state_dir / "languages")
    dutch = available_languages().languages["nl"]
    assert (dutch.name, dutch.locale, len(dutch.texts)) == ("Nederlands", "nl", 3)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_is_read_as_editors_save_and_people_name_it(folder, encoding):
    (folder / "FR_ca.JSON").write_text(FRENCH, encoding=encoding, newline="\r\n")
    (folder / "._FR_ca.JSON").write_bytes(b"\0\5\26\7")
    catalogue = available_languages()
    assert (catalogue.languages["fr-CA"].texts, catalogue.flaws) == ({"back": "Arrière"}, [])


@pytest.mark.parametrize(
    ("name", "content", "kind"),
    [
        ("nl.json.txt", FRENCH.encode(), "name"),
        ("dutch.json", FRENCH.encode(), "name"),
        ("nl.json", FRENCH.encode("cp1252"), "encoding"),
        ("nl.json", FRENCH.encode()[:-3], "syntax"),
        ("nl.json", b"", "syntax"),
        ("nl.json", b"[]", "syntax"),
        ("nl.json", b"[" * 100_000, "unreadable"),
        ("nl.json", b" " * 500_000 + FRENCH.encode(), "unreadable"),
        ("nl.json", b'{"back": "Terug"}', "header"),
        ("nl.json", b'{"language": "\\ud800"}', "header"),
        ("nl.json", b'{"language": "Nederlands", "locale": "Holland!"}', "header"),
        ("nl.json", b'{"language": "Nederlands", "version": 2}', "newer"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_a_damaged_file_is_named_and_skipped_until_it_is_mended(
    folder, caplog, name, content, kind
):
    (folder / name).write_bytes(content)
    catalogue = available_languages()
    assert [(flaw.file, flaw.kind) for flaw in catalogue.flaws] == [(name, kind)]
    assert "nl" not in catalogue.languages
    assert name in caplog.text
    (folder / name).unlink()
    (folder / "nl.json").write_text(FRENCH, encoding="utf-8")
    assert "nl" in available_languages().languages


def test_a_file_rewords_a_shipped_language_but_for_its_unusable_texts(folder):
    shipped = available_languages().languages["en"].texts
    unusable = {
        "turn.put": "Drop {disc}",
        "disks": {"one": "A disk"},
        "time.day": {"singular": "a day", "other": "days"},
        "pause": 7,
        "tittle": "Hanoi",
    }
    (folder / "en.json").write_text(json.dumps({"play": "Have a go", "back": "", **unusable}))
    catalogue = available_languages()
    assert catalogue.languages["en"].texts == shipped | {"play": "Have a go"}
    assert [flaw.keys for flaw in catalogue.flaws] == [list(unusable)]


def test_only_a_usable_language_can_be_chosen_and_losing_it_loses_no_setting(folder, tmp_path):
    store = SettingsStore(tmp_path, Settings(), can_stack=False)
    with pytest.raises(ApiError, match=r"no usable nl\.json"):
        store.change({"languages": ["nl"]})
    (folder / "nl.json").write_text(FRENCH, encoding="utf-8")
    store.change({"language": "nl", "languages": ["en", "nl"]})
    (folder / "nl.json").unlink()
    store = SettingsStore(tmp_path, Settings(), can_stack=False)
    store.change({"title": "Hanoi"})
    assert store.appearance.languages == ["nl", "en"]
