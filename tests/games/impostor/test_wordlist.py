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
        "“Tea”, “Coffee”\n‘Ice cream’; « Crème brûlée »",
        "„Tea“\t'Coffee'\n「Ice cream」、『Crème brûlée』",
        "(1) Tea, Coffee\n[2] Ice cream, Crème brûlée",
        "a.\tTea, Coffee;\vb)\tIce cream, Crème brûlée.",
        "A. Tea, Coffee\nB. Ice cream, Crème brûlée",
        "i. Tea, Coffee\nII. Ice cream, Crème brûlée",
        "1.Tea, Coffee\n2 - Ice cream, Crème brûlée",
        "1 Tea, Coffee\n2 Ice cream, Crème brûlée",
        "1\tTea\tCoffee\n2\tIce cream\tCrème brûlée",
        "\uf0b7\tTea, Coffee\n\to\tIce cream, Crème brûlée",
        "- [x] Tea, Coffee\n☐ Ice cream, Crème brûlée",
        "①Tea，Coffee。\n2️⃣ Ice cream, Crème brûlée\ufffc",
        "> 1. **Tea**, **Coffee**\n> 2. _Ice cream_, *Crème brûlée*",
        "| Word 1 | Word 2 |\n|---|:---:|\n| Tea | Coffee |\n| Ice cream | Crème brûlée |",
        "Secret word\tImpostor's word\nTea\tCoffee\nIce cream\tCrème brûlée",
        '```json\n["Tea", "Coffee"],\n(Ice cream, Crème brûlée)\n```',
        '"","Tea","Coffee",""\n"",""\n"Ice cream","Crème brûlée"',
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
        ("Paris, Texas\tAustin", ("Paris, Texas", "Austin")),
        ("猫，狗\t犬; 狼", ("猫，狗", "犬; 狼")),
        ('"a; b", c', ("a; b", "c")),
        ("c, “a; b，d”", ("c", "a; b，d")),
        ('"say ""hi""";12" single', ('say "hi"', '12" single')),
        ('"Weird Al" Yankovic\t"Prince"', ('"Weird Al" Yankovic', "Prince")),
        ("‘Hallowe’en’, rock 'n' roll", ("Hallowe’en", "rock 'n' roll")),
        ("’80s, ’90s", ("’80s", "’90s")),
        ("E. coli, Washington D.C.", ("E. coli", "Washington D.C.")),
        ("7 Up, 50 Cent", ("7 Up", "50 Cent")),
        ("1.5, -2", ("1.5", "-2")),
        ("Mercury (planet), Mercury (metal)", ("Mercury (planet)", "Mercury (metal)")),
        ("*NSYNC, M*A*S*H", ("*NSYNC", "M*A*S*H")),
        ("✅, ❌", ("✅", "❌")),
        ("✅\t❌", ("✅", "❌")),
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
        ("Paris, Texas; Austin", "There are 3 words"),
        ("cat\tdog\tfox", "There are 3 words"),
        ("cat, “dog", "Two words are needed on one line"),
        ('cat\t"big\ndog, small"', "Two words are needed on one line"),
        ("“cat, dog”", "Two words are needed"),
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


@pytest.mark.parametrize("between", ["\t", ";"])
def test_in_a_table_a_comma_belongs_to_its_cell(between):
    assert read_pairs(f"tea{between}coffee\n1,5{between}2,5")[1] == ("1,5", "2,5")
    with pytest.raises(Refused, match=r"^invalid: Line 2: Two words are needed"):
        read_pairs(f"tea{between}coffee\nParis, Texas{between}")


NUMBERINGS = """
    1、 12、 １、 1､ １． 1． 1. 1。 1： 1: 1） １） （1） （１） (１) （1）、 【1】 〔1〕 ［１］
    〈1〉 ① ①、 ⑴ ⒈ ⓫ ㉑ ❶ ㈠ ㊀ ㋐
    一、 十二、 一． 一. 一） （一） (一) 【一】 壹、 甲、 （乙） ア、 ア．
    （イ） あ） Ａ． ａ） A、 Ⅰ、 ⅱ． 第1组： 第一組、 第一、 その1： ・ ･ ※ ◎
"""


@pytest.mark.parametrize("number", NUMBERINGS.split())
def test_chinese_and_japanese_numbering_is_no_part_of_a_word(number):
    for gap in ("", "\u3000"):
        for comma in "、，,\t":
            assert read_pairs(f"{number}{gap}猫{comma}「いぬ」") == [("猫", "いぬ")]


@pytest.mark.parametrize(
    "text",
    [
        "猫\u3000犬\n\u3000お茶\u3000\u3000水\u3000",
        "１\u3000猫\u3000犬\n２\u3000お茶\u3000水",
        "１、猫\u3000犬\n２、お茶\u3000水",
        "１．\u3000猫；犬\n２．\u3000お茶，\u3000水",
        "単語１、単語２\n猫、犬\nお茶、水",
    ],
)
def test_a_list_from_a_japanese_keyboard(text):
    assert read_pairs(text) == [("猫", "犬"), ("お茶", "水")]


def test_a_full_width_space_is_part_of_a_word_beside_a_comma():
    assert read_pairs("山田\u3000太郎、猫") == [("山田 太郎", "猫")]


@pytest.mark.parametrize(
    "numbers",
    [
        "|",
        "١. |٢. ",
        "١-|٢-",
        "1 ـ |2 ـ ",
        "١، |٢، ",
        "١ |٢ ",
        "(١) |(٢) ",
        "أ- |ب- ",
        "(أ) |(ب) ",
        "أ. |ب. ",
    ],
)
def test_a_list_from_an_arabic_keyboard(numbers):
    first, second = numbers.split("|")
    text = f"\u200f{first}شاي،\u061c قهوة\n\u202b{second}شمس؛ قمر\u202c"
    assert read_pairs(text) == [("شاي", "قهوة"), ("شمس", "قمر")]


def test_an_arabic_title_is_not_a_lines_letter():
    assert read_pairs("د. أحمد، أ. سمير") == [("د. أحمد", "أ. سمير")]


def test_numbering_may_skip_and_start_again():
    assert read_pairs("3、猫、狗\n5、茶，咖啡\n1、一月、二月") == [
        ("猫", "狗"),
        ("茶", "咖啡"),
        ("一月", "二月"),
    ]
    assert read_pairs("１\u3000猫、狗\n２\u3000茶、咖啡") == [("猫", "狗"), ("茶", "咖啡")]


def test_a_numbered_line_with_one_word_is_not_read_as_a_pair():
    with pytest.raises(Refused, match=r"^invalid: Line 2: Two words are needed"):
        read_pairs("1、猫、狗\n2、茶")


def test_a_full_width_abbreviation_keeps_its_first_letters():
    assert read_pairs("Ｕ．Ｓ．Ａ．、日本") == [("Ｕ．Ｓ．Ａ．", "日本")]


def test_numbers_that_are_words_are_kept():
    assert read_pairs("一、二\n7、11\n１．５、２．５") == [("一", "二"), ("7", "11"), ("１．５", "２．５")]
    assert read_pairs("1, one\n2, two") == [("1", "one"), ("2", "two")]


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
