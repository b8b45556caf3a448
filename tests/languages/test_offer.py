"""Which language a browser gets, and what is read from a file."""

import pytest

from rumpus.catalog import game_in, installed_games
from rumpus_bus.errors import StartupError
from rumpus_bus.settings import Settings
from rumpus_gateway.languages import Languages
from rumpus_gateway.languages.po_files import texts_in
from rumpus_gateway.languages.tags import best_match, wanted_in
from tests.languages.po import write_po
from tests.support.programs import ROOT

pytestmark = pytest.mark.quick

APPLES = ("{count} apple", "{count} apples")
WEBLATES_SPANISH = "nplurals=3; plural=(n == 1) ? 0 : ((n != 0 && n % 1000000 == 0) ? 1 : 2);"


@pytest.mark.parametrize(
    ("header", "expected"),
    [
        ("de-AT,de;q=0.9,en;q=0.8", "de"),
        ("it, FR_ca ;q=0.5", "fr"),
        ("it,fr;q=0.3,de; Q=0.8", "de"),
        ("de;q=0,zh", None),
        ("fr;q=high,de", "fr"),
        ("pt", "pt-BR"),
        ("pt-PT,en", "pt-BR"),
        ("de-CH-1996", "de-CH"),
        ("en-GB,de", "en"),
        ("zh-HK", "zh-Hant"),
        ("zh-CN,ja", "ja"),
        ("iw", "he"),
        ("*,,../de,\0,x-klingon,xyz-Abcd-999", None),
        ("it," * 1000 + "de", None),
    ],
)
def test_a_browser_gets_the_first_that_it_can_read(header, expected):
    available = ["en", "de-CH", "de", "fr", "he", "ja", "pt-BR", "zh-Hant"]
    assert best_match(wanted_in(header), available) == expected


@pytest.mark.parametrize(
    ("name", "formula", "forms", "expected"),
    [
        ("ja", None, "a", {"other": "a"}),
        ("fr", "nplurals=2; plural=(n > 1);", "ab", {"one": "a", "many": "b", "other": "b"}),
        ("fr", None, "abc", {"one": "a", "many": "b", "other": "c"}),
        ("pt_BR", "nplurals=2; plural=(n != 1);", "ab", {"0": "b", "one": "a", "many": "b", "other": "b"}),
        ("es", WEBLATES_SPANISH, "abc", {"one": "a", "many": "b", "other": "c"}),
        ("fr", "nplurals=INTEGER; plural=EXPRESSION;", "abc", {"one": "a", "many": "b", "other": "c"}),
        ("ru", " ", "abc", {"one": "a", "few": "b", "many": "c", "other": "c"}),
        ("ru", None, "abc", {"one": "a", "few": "b", "many": "c", "other": "c"}),
        (
            "ar",
            None,
            "abcdef",
            dict(zip(["zero", "one", "two", "few", "many", "other"], "abcdef", strict=True)),
        ),
    ],
)
def test_plural_forms_get_the_names_that_intl_gives_them(name, formula, forms, expected, tmp_path):
    path = write_po(tmp_path / f"{name}.po", {APPLES: list(forms)}, formula)
    assert texts_in(path) == ({APPLES[0]: expected}, [])


@pytest.mark.parametrize(
    "header",
    [
        "PO-Revision-Date: 2026-03-01 10:20:30+0100",
        "PO-Revision-Date: 2026-03-01 10:20+01:00",
        "PO-Revision-Date: 2026-03-01",
        "POT-Creation-Date: 2026-03-01T10:20:30.000Z",
        "POT-Creation-Date: YEAR-MO-DA HO:MI+ZONE",
        "Language: Russian (Russia)",
        "Language: ",
        "Language: en",
    ],
)
def test_a_header_as_some_tool_saves_it(header, tmp_path):
    path = write_po(tmp_path / "ru.po", {APPLES: list("abc")})
    path.write_text(path.read_text().replace("Content-Type", f"{header}\\nContent-Type"))
    assert texts_in(path) == ({APPLES[0]: {"one": "a", "few": "b", "many": "c", "other": "c"}}, [])


def test_a_file_as_people_type_it(tmp_path):
    path = write_po(tmp_path / "fr.po", {APPLES: ["a", "b"]}, "nplurals=2; plural=n > 1;")
    typed = (
        path.read_text()
        .replace("Plural-Forms:", r"\nBy Ann\nLanguage: frPlural-Forms :")
        .replace('] "', ']\t"')
    )
    path.write_text(f"#-----\n{typed}")
    assert texts_in(path) == ({APPLES[0]: {"one": "a", "many": "b", "other": "b"}}, [])


def test_a_file_as_windows_saves_it(tmp_path):
    path = write_po(tmp_path / "de.po", {"Close": "Schließen", "verb|Watch": "Zusehen"})
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    assert texts_in(path) == ({"Close": "Schließen", "verb\x04Watch": "Zusehen"}, [])


def test_drafts_blanks_and_wrong_placeholders_are_left_out(tmp_path):
    path = write_po(tmp_path / "de.po", {"a": "A", "b": "", "Hi {name}": "Hallo {Name}", "d": "D"})
    path.write_text(path.read_text().replace('msgid "d"', '#, fuzzy\nmsgid "d"'))
    assert texts_in(path) == ({"a": "A"}, [f"{path}, line 10: the translation lacks {{name}}"])


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        ('msgid "Close"\nmsgstr "Schließen"'.encode("cp1252"), "must be saved as UTF-8"),
        ('msgid "Close"\nmsgstr "Zu"'.encode("utf-16"), "must be saved as UTF-8"),
        (b'msgid "Close"\nClose = Zu', "de.po, line 2"),
        (b'msgid "Close"\nmsgstr Zu', "de.po, line 2"),
        (b'msgid "Close"\nmsgstr "Zu', "de.po, line 2"),
        (b'msgid ""\nmsgstr "Plural-Forms: nplurals=2; plural=open(n);"', "cannot be read"),
        (
            b'msgid ""\nmsgstr "Plural-Forms: nplurals=2; plural=1/n;"',
            "formula in Plural-Forms cannot be read",
        ),
        (b'msgid ""\nmsgstr "Plural-Forms: nplurals=two; plural=n>1;"', "needs a number after nplurals="),
        (b'msgid "a"\nmsgid_plural "b"\nmsgstr[2] "c"', "line 1: this text has more forms than the 2"),
        (b'msgid "Close"\n', "line 1: this text has no msgstr"),
        (
            b'msgid "Close"\nmsgstr ""\n\nmsgid "Close"\nmsgstr "Zu"',
            "line 4: this text is in the file already",
        ),
        (b'msgid "{a}"\nmsgstr "{a} {b}"', "the text has no {b}"),
    ],
)
def test_a_themes_broken_file_stops_the_start(content, complaint, tmp_path):
    (tmp_path / "locales").mkdir()
    (tmp_path / "locales" / "de.po").write_bytes(content)
    with pytest.raises(StartupError, match="RUMPUS_THEME") as raised:
        Languages(Settings(theme=tmp_path), {})
    assert complaint in str(raised.value)


def test_the_setting_narrows_the_list_and_its_first_is_the_fallback():
    languages = Languages(Settings(languages="FR, pt_br;de-AT"), installed_games())
    assert languages.offered == ["fr", "pt-BR", "de"]
    for wanted, expected in (["en"], "fr"), (["ja", "de"], "de"), ([], "fr"):
        assert languages.shell(wanted).language == languages.game("impostor", wanted).language == expected
    with pytest.raises(StartupError, match="no texts in 'it'; choose from en, ar, de"):
        Languages(Settings(languages="it"), {})


def test_a_theme_rewords_and_adds(tmp_path):
    write_po(tmp_path / "locales/en.po", {"Invite": "Bring a friend"})
    write_po(tmp_path / "locales/de_CH.po", {"Close": "Schliessen"})
    write_po(tmp_path / "locales/he.po", {"Close": "סגירה"})
    write_po(tmp_path / "locales/tictactoe/de.po", {"Your turn": "Sie sind dran"})
    languages = Languages(Settings(theme=tmp_path), installed_games())
    german, swiss = languages.shell(["de"]), languages.shell(["de-CH"])
    assert languages.shell(["en-US"]).t("Invite") == "Bring a friend"
    assert swiss.texts == german.texts | {"Close": "Schliessen"} != german.texts
    assert languages.shell(["he"]) == ("he", "rtl", {"Close": "סגירה"})
    assert languages.game("tictactoe", ["he"]) == ("en", "ltr", {})
    game = languages.game("tictactoe", ["de-CH"])
    assert game.t("Your turn") == "Sie sind dran" != german.t("Your turn")
    assert game.t("That cell is taken.") != "That cell is taken."


def test_a_language_with_nothing_translated_gives_way_to_the_next(tmp_path):
    write_po(tmp_path / "locales/he.po", {"Close": "סגירה"})
    write_po(tmp_path / "locales/tictactoe/he.po", {"Your turn": ""})
    languages = Languages(Settings(theme=tmp_path), installed_games())
    assert languages.shell(["he", "de"]).language == "he"
    assert languages.game("tictactoe", ["he", "de"]).language == "de"
    assert languages.game("tictactoe", ["he"]) == ("en", "ltr", {})


def test_a_copy_of_a_file_does_not_take_its_place(tmp_path):
    write_po(tmp_path / "locales/de.po", {"Close": "Zu"})
    write_po(tmp_path / "locales/de_backup.po", {"Close": "Alt"})
    assert Languages(Settings(theme=tmp_path), {}).shell(["de"]).t("Close") == "Zu"


def test_a_game_has_languages_of_its_own(tmp_path):
    source = (ROOT / "examples/nim.py").read_text().replace("Spec(", 'Spec(language="de", ')
    (tmp_path / "nim.py").write_text(source)
    write_po(tmp_path / "locales/it.po", {"Nim": "Marienbad"})
    (tmp_path / "locales/fr.po").write_text("broken")
    languages = Languages(Settings(), {"nim": game_in(tmp_path / "nim.py")})
    assert (languages.shell(["it", "es"]).language, languages.game("nim", ["it"]).t("Nim")) == (
        "es",
        "Marienbad",
    )
    assert languages.game("nim", ["ar"]) == ("de", "ltr", {})
    assert languages.game("nim", ["fr"]).texts == {}
