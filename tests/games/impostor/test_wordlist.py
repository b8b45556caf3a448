import pytest

from rumpus.game import Refused
from rumpus_games.impostor.wordlist import MAX_CHARACTERS, MAX_PAIRS, read_pairs

PAIRS = [("Tea", "Coffee"), ("Ice cream", "Crème brûlée")]


@pytest.mark.parametrize(
    "text",
    [
        "Tea,Coffee\nIce cream,Crème brûlée",
        "Tea;Coffee\r\nIce cream;Crème brûlée\r\n",
        "Tea\tCoffee\rIce cream\tCrème brûlée",
        "Tea;Coffee\nIce cream,\tCrème brûlée",
        "\n\n  Tea ,  Coffee  \n \t \nIce   cream,\u00a0Crème\u00a0brûlée\n\n",
        '\ufeff"Tea","Coffee",,\r\n,,,\r\n"Ice cream", "Crème brûlée",,\r\n',
        "1. Tea, Coffee\n2) Ice cream, Crème brûlée",
        "- Tea, Coffee\n•\tIce cream, Crème brûlée",
        "Tea,Coffee\nIce cream,Cre\u0300me bru\u0302le\u0301e",
        "\u200eTea\u200b,Coffee\u2028Ice cream,Crème brûlée",
        "Tea,Coffee\nCOFFEE,tea\nIce cream,Crème brûlée\nTea,Coffee",
    ],
)
def test_a_list_reads_the_same_however_it_was_typed(text):
    assert read_pairs(text) == PAIRS


@pytest.mark.parametrize(
    ("line", "pair"),
    [
        ("猫，狗", ("猫", "狗")),
        ("すし、さしみ", ("すし", "さしみ")),
        ("شاي، قهوة", ("شاي", "قهوة")),
        ("می\u200cروم؛ می\u200cآیم", ("می\u200cروم", "می\u200cآیم")),
        ("चाय; कॉफ़ी", ("चाय", "कॉफ\u093cी")),
        ("👩\u200d🚀, 👩\u200d✈️", ("👩\u200d🚀", "👩\u200d✈️")),
        ('"Paris, France", Rome', ("Paris, France", "Rome")),
        ("1984, 2001", ("1984", "2001")),
        ("<b>bold</b>, <i>", ("<b>bold</b>", "<i>")),
    ],
)
def test_words_of_any_script_are_kept_as_typed(line, pair):
    assert read_pairs(line) == [pair]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("cat dog", "Two words are needed"),
        ("cat,", "Two words are needed"),
        ('"cat, dog', "Two words are needed"),
        ("cat, dog, fox", "There are 3 words"),
        ("cat, dog; sun, moon", "There are 4 words"),
        ("cat, CAT", "The two words are the same"),
        ("cat, " + "o" * 41, "A word may have at most 40"),
        ("cat, d\x00g", "A word has a character that cannot be shown"),
        ("cat, d\ud800g", "A word has a character that cannot be shown"),
        ("cat, caf\ufffd", "A word has a character that cannot be shown"),
        ("cat, \u200d", "A word needs a letter"),
    ],
)
def test_an_unreadable_line_is_refused_by_its_number(line, cause):
    with pytest.raises(Refused, match=f"^invalid: Line 3: {cause}"):
        read_pairs(f"tea, coffee\r\n\r\n{line}\r\nsun, moon")


def test_a_list_with_no_pair_is_refused():
    with pytest.raises(Refused, match="empty"):
        read_pairs(" \n,,\n")


def test_the_limits_are_exact():
    most = "".join(f"a{n},b{n}\n" for n in range(MAX_PAIRS))
    assert len(read_pairs(most.ljust(MAX_CHARACTERS))) == 500
    with pytest.raises(Refused, match="at most 10,000 characters"):
        read_pairs(most.ljust(MAX_CHARACTERS + 1))
    with pytest.raises(Refused, match=r"^invalid: Line 501: A list may have at most 500 pairs"):
        read_pairs(most + "one,more")
