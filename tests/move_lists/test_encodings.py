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
    ],
    ids=lambda value: value[:9],
)
def test_encodings_and_line_ends(judge_bytes, listing, encoding, line_end):
    data = listing.replace("\n", line_end).encode(encoding)
    assert decode_text(data, "gb18030") == listing.lstrip("\ufeff")
    assert judge_bytes(data) == judge(listing, ListOptions())


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
@pytest.mark.parametrize(
    "listing",
    [ENGLISH, FRENCH, CHINESE, text("{s}到{t}", ONE), text("{s}{t}")],
    ids=["English", "French", "Chinese", "numbers", "letters"],
)
def test_unmarked_utf_16_is_refused_with_its_cause(judge_bytes, listing, encoding):
    with pytest.raises(InputError, match=r"moves: .*without a byte-order mark.*UTF-8"):
        judge_bytes(listing.encode(encoding))


def test_western_text_that_passes_for_gbk_is_told_to_use_utf_8(judge_bytes):
    with pytest.raises(InputError, match="save it as UTF-8"):
        judge_bytes(text("{s}»{t}").encode("cp1252"))


@pytest.mark.parametrize("line_end", ["\0\n", "\n\0", "\0\0\0\r\n"])
def test_null_bytes_at_the_ends_of_lines_do_not_change_the_moves(judge_bytes, line_end):
    assert judge_bytes(ENGLISH.replace("\n", line_end).encode()).solved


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
