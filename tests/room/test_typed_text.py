"""Names, chat and codes as people type them."""

import pytest
from pydantic_core import to_json

from rumpus.codes import new_code, read_code
from rumpus.messages import Refused
from rumpus.messages.requests import Chat, SetName


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        ("  Ann\t\n", "Ann"),
        ("Zoe\u0308", "Zo\u00eb"),
        ("e\u0301" * 24, "\u00e9" * 24),
        ("李小龍", "李小龍"),
        ("می\u200cخواهم", "می\u200cخواهم"),
        ("👩\u200d🚀", "👩\u200d🚀"),
        ("<script>", "<script>"),
    ],
)
def test_a_name_is_trimmed_and_normalised(typed, name):
    assert SetName.from_wire(to_json({"name": typed})).name == name


@pytest.mark.parametrize(
    "typed",
    [
        "",
        "   ",
        "a" * 25,
        "a\nb",
        "a\0",
        "a\u202eb",
        "a\u2066b",
        "\u200d",
        "\u3164",
        "\u0301",
        "a" + "\u0301" * 30_000,
        7,
    ],
    ids=lambda typed: ascii(typed)[:20],
)
def test_what_is_no_name(typed):
    with pytest.raises(Refused, match="invalid"):
        SetName.from_wire(to_json({"name": typed}))


@pytest.mark.parametrize("text", ["", " \n", "x" * 301, "\x1b[2J"], ids=lambda text: ascii(text)[:20])
def test_what_is_no_chat(text):
    with pytest.raises(Refused, match="invalid"):
        Chat.from_wire(to_json({"text": text}))


@pytest.mark.parametrize("typed", ["K7M4QX", "k7m-4qx", " K7M 4QX\r\n", "k7m\u20134qx", "K7M\u00a04QX"])
def test_a_code_is_read_however_it_is_typed(typed):
    assert read_code(typed) == "K7M4QX"


@pytest.mark.parametrize(
    "typed",
    ["ｋ７ｍー４ｑｘ", "K7M\u30004QX", "k\u0667m\u0664qx", "\u2067K\u06f7M\u200f\u06f4QX\u2069\u061c"],
    ids=ascii,
)
def test_a_code_is_read_from_a_japanese_or_arabic_keyboard(typed):
    assert read_code(typed) == "K7M4QX"


@pytest.mark.parametrize(
    "passed_on",
    [
        "K7M4QX)",
        "“k7m-4qx”.",
        "K7M4QX%E2%80%9D",
        "K7M4QX).Come",
        "K7M4QX。快来",
        "Ｋ７Ｍ４ＱＸ\u200e",
        "Room code: *K7M4QX*",
        "rhythm games! (http://party.test/r/K7M4QX?tv) at 8",
        "https://mail.test/?url=http%3A%2F%2Fparty.test%2Fr%2FK7M4QX&data=2345789",
    ],
)
def test_a_code_is_found_in_the_message_that_passed_it_on(passed_on):
    assert read_code(passed_on) == "K7M4QX"


@pytest.mark.parametrize(
    "typed",
    ["", "K7M4Q", "K7M4Q{", "K7M4Q0", "K7M4QX0", "K7M4QX or K7M4QY", "K" * 60_000],
    ids=lambda typed: typed[:8],
)
def test_what_is_no_code(typed):
    assert read_code(typed) is None


def test_new_codes_can_be_read_and_have_no_look_alikes():
    codes = {new_code() for _ in range(200)}
    assert len(codes) > 190
    assert all(read_code(code) == code for code in codes)
    assert not set("".join(codes)) & set("0O1IL")
