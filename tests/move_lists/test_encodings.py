"""A list gives the same verdict however it was saved, or else a message with the remedy."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hanoi_robot.errors import InputError
from hanoi_robot.files import decode_text
from hanoi_robot.move_lists import ListOptions, judge, judge_file
from tests.move_lists.spellings import ONE, text

CHINESE = text("把{d}号盘从{s}移到{t}")
FRENCH = text("Déplacer le disque {d} de {s} à {t}")
ENGLISH = text("Move disk {d} from {s} to {t}")


@pytest.fixture
def judge_bytes(tmp_path):
    def run(data):
        (tmp_path / "moves").write_bytes(data)
        return judge_file(tmp_path / "moves", ListOptions())

    return run


@pytest.mark.parametrize(
    ("listing", "encoding", "line_end"),
    [
        (CHINESE, "utf-8", "\n"),
        (CHINESE, "utf-8-sig", "\r\n"),
        (CHINESE, "utf-16", "\r\n"),
        ("\ufeff" + CHINESE, "utf-16-be", "\r"),
        (CHINESE, "utf-32", "\n"),
        (CHINESE, "gbk", "\r\r\n"),
        (FRENCH, "cp1252", "\r\n"),
        (FRENCH, "utf-16-le", "\r\n"),
        (ENGLISH, "utf-16-be", "\n"),
    ],
    ids=lambda value: value[:9],
)
def test_encodings_and_line_ends(judge_bytes, listing, encoding, line_end):
    data = listing.replace("\n", line_end).encode(encoding)
    assert decode_text(data, "gb18030") == listing.lstrip("\ufeff")
    assert judge_bytes(data) == judge(listing, ListOptions())


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("listing", [CHINESE, text("{s}到{t}", ONE)], ids=["sentences", "pairs"])
def test_unmarked_utf_16_that_would_be_garbled_is_refused(judge_bytes, listing, encoding):
    with pytest.raises(InputError, match=r"moves: .*without a byte-order mark.*UTF-8"):
        judge_bytes(listing.encode(encoding))


def test_western_text_that_passes_for_gbk_is_told_to_use_utf_8(judge_bytes):
    with pytest.raises(InputError, match="save it as UTF-8"):
        judge_bytes(text("{s}»{t}").encode("cp1252"))


def test_stray_null_bytes_do_not_change_the_moves(judge_bytes):
    assert judge_bytes(ENGLISH.replace("\n", "\0\n").encode()).solved


def test_an_encoding_that_the_text_declares_is_ignored():
    declaration = '<?xml version="1.0" encoding="koi8-r"?>'
    assert decode_text(declaration.encode() + b"\xe9\x81") == declaration + "é\x81"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_an_empty_file_decodes_without_a_warning(caplog, encoding):
    assert decode_text("".encode(encoding)) == ""
    assert not caplog.records


@given(st.binary())
def test_random_bytes_are_decoded(data):
    assert "\r" not in decode_text(data, "gb18030")
