"""An update keeps what translators and their tools wrote, and leaves other games' files alone."""

import pytest

from rumpus_bus.errors import StartupError
from rumpus_gateway.languages.po_files import read_catalog, texts_in
from rumpus_ops.translating.extraction import Extracted, new_catalog
from rumpus_ops.translating.translate import update_own
from tests.languages.po import write_po

FROM_OTHER_TOOLS = r"""# Ann, 2026.
msgid ""
msgstr ""
"PO-Revision-Date: 2026-03-01 10:20:30+01:00\n"
"Language: de\n"
"Plural-Forms: nplurals=2; plural=n > 1;\n"
"X-Crowdin-File: /main/locales/"
"messages.pot\n"

# Ann prefers this.
#, fuzzy, max-length:20
#| msgid "Roll the die"
msgid "Roll the dice"
msgstr "Würfeln"

#, fuzzy
#~| msgid "Halt"
#~ msgid "Stop"
#~ msgstr "Halt"

#~ msgid "Bank"
#~ msgstr "Sichern"
"""


def update(folder, *texts, game="dice", add=()):
    template = new_catalog(game)
    for text in texts:
        template.add(text)
    update_own(Extracted(folder, template), list(add))


@pytest.fixture
def german(tmp_path):
    (tmp_path / "de.po").write_text(FROM_OTHER_TOOLS, "utf-8")
    return tmp_path / "de.po"


def test_headers_comments_flags_and_drafts_are_kept(german):
    for _ in range(2):
        update(german.parent, "Roll the dice", "50% done")
        written = german.read_text("utf-8")
        for part in (
            "# Ann, 2026.\n",
            "PO-Revision-Date: 2026-03-01 10:20:30+01:00",
            "plural=n > 1;",
            '"X-Crowdin-File: /main/locales/messages.pot\\n"\n',
            '# Ann prefers this.\n#, fuzzy, max-length:20\n#| msgid "Roll the die"\nmsgid "Roll the dice"\n',
            '#, fuzzy\n#~ msgid "Stop"\n',
        ):
            assert written.count(part) == 1
        assert "python-format" not in written


def test_a_text_that_returns_gets_its_translation_back(german):
    update(german.parent, "Bank", "Stop")
    assert texts_in(german) == ({"Bank": "Sichern"}, [])
    assert '#~ msgid "Bank"' not in german.read_text("utf-8")


def test_a_regional_file_stays_as_short_as_it_is(german, capsys):
    swiss = write_po(german.with_name("de_CH.po"), {"Close": "Schliessen", "Street": "Strasse"})
    update(german.parent, "Bank", "Close")
    assert [each.id for each in read_catalog(swiss) if each.id] == ["Close"]
    assert [each.id for each in read_catalog(german) if each.id] == ["Bank", "Close"]
    assert 'de_CH.po: nothing uses "Street" now' in capsys.readouterr().out


@pytest.mark.parametrize(("name", "forms"), [("tlh", 2), ("zh_TW", 1), ("ar_XX", 6)])
def test_a_new_file_names_its_own_language(name, forms, tmp_path):
    update(tmp_path, "Bank", add=[name.replace("_", "-")])
    written = (tmp_path / f"{name}.po").read_text()
    assert f'"Language: {name}\\n"' in written
    assert f"nplurals={forms};" in written


def test_another_games_folder_is_left_alone(german):
    update(german.parent, "Bank")
    before = german.read_bytes()
    with pytest.raises(StartupError, match="has the texts of dice"):
        update(german.parent, "Deal", game="cards")
    assert german.read_bytes() == before


def test_an_installed_package_is_left_alone(tmp_path):
    with pytest.raises(StartupError, match="installed package"):
        update(tmp_path / "site-packages/dice/locales", "Bank")
    assert not (tmp_path / "site-packages").exists()
