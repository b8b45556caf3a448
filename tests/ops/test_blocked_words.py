import pytest

from rumpus_bus.errors import StartupError
from rumpus_gateway.limits.blocked_words import MOST_PATTERNS, BlockedWords

BLOCKED = BlockedWords(["ass", "Bad Egg", "*turnip*", "grub*", "5pud", "笨蛋", "\U0001f595", "дурак", "*"])


@pytest.mark.parametrize(
    "text",
    [
        "ASS",
        "you ass!",
        "x_ass_x",
        "ass99",
        "áss",
        "ａｓｓ",
        "a\u200bs\u00ads",
        "a bad-egg",
        "BAD   EGG",
        "bigturnips",
        "grubby",
        "5pud",
        "你是笨蛋吗",
        "so\U0001f595\U0001f3fd",
        "ДУРАК",
    ],
)
def test_blocked(text):
    assert BLOCKED.found_in(text)


@pytest.mark.parametrize(
    "text", ["class", "assume", "bad eggs", "egg bad", "shrub", "agrub", "pud", "蛋", "*", ""]
)
def test_spared(text):
    assert not BLOCKED.found_in(text)


@pytest.mark.parametrize(
    "saved",
    [
        "turnip\nbad egg\n",
        "\ufeffTurnip\r\n\r\n  Bad  Egg  \r\n",
        "turnip, bad egg",
        '"turnip";"bad egg";;',
        "# carrot\nturnip\tbad egg # carrot",
    ],
)
def test_a_file_as_people_save_it(tmp_path, saved):
    (tmp_path / "words").write_bytes(saved.encode())
    blocked = BlockedWords.read(tmp_path / "words")
    assert list(map(blocked.found_in, ["turnip", "bad egg", "egg", "carrot"])) == [True, True, False, False]


@pytest.mark.parametrize(
    ("saved", "complaint"),
    [
        (None, "No such file"),
        ("türnip".encode("latin-1"), "save it as UTF-8"),
        ("turnip".encode("utf-16-le"), "save it as UTF-8"),
        (b"".join(b"a %d\n" % number for number in range(MOST_PATTERNS + 1)), "phrases and patterns"),
    ],
    ids=["missing", "latin-1", "utf-16", "too many"],
)
def test_a_file_that_cannot_be_used_stops_the_gateway(tmp_path, saved, complaint):
    if saved:
        (tmp_path / "words").write_bytes(saved)
    with pytest.raises(StartupError, match=complaint):
        BlockedWords.read(tmp_path / "words")


@pytest.mark.parametrize(
    ("entry", "blocked", "spared"),
    [
        ("ca$$", "Such CA$$!", "ca is a code"),
        ("@ss", "you @ss", "ss, a ship"),
        ("f**k", "f**k it", "f k"),
        ("b!t*", "b!tter", "b t"),
    ],
)
def test_an_entry_with_signs_for_letters_blocks_only_itself(entry, blocked, spared):
    words = BlockedWords([entry])
    assert words.found_in(blocked) and not words.found_in(spared)
