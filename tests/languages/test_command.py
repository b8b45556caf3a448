"""`rumpus translate`, on a new game and on a theme."""

import shutil
import subprocess

from babel.messages.pofile import read_po

from tests.languages.po import write_po
from tests.support.programs import RUMPUS, environment


def rumpus(folder, *arguments):
    done = subprocess.run([RUMPUS, *arguments], cwd=folder, env=environment(), capture_output=True, text=True)
    return done.returncode, done.stdout + done.stderr


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_a_new_games_translation_is_whole_until_the_game_changes(tmp_path):
    rumpus(tmp_path, "new", "dice")
    game, package = tmp_path / "dice", tmp_path / "dice/dice"
    assert rumpus(game, "translate", ".", "--check") == (0, "")
    before = contents(package / "locales")
    rumpus(game, "translate", ".")
    assert contents(package / "locales") == before

    edit(package / "web/game.html", ">Bank<", ">Keep<")
    edit(package / "game.py", '"Roll first."', 'f"Roll first, {uid}."')
    edit(package / "locales/de.po", "{name} ist", "{Name} ist")
    shutil.copy(package / "locales/de.po", package / "locales/german.po")
    status, said = rumpus(game, "translate", ".", "--check")
    assert status == 1
    for problem in (
        "messages.pot is out of date",
        '"Keep" is not translated',
        'nothing uses "Bank"',
        "the translation lacks {name}",
        "game.py, line 109: this cannot be translated",
        "german.po: name it after its language",
    ):
        assert problem in said

    status, said = rumpus(game, "translate", ".", "--add", "AR, pt_br")
    assert status == 0
    assert "pt_BR.po: 0 of 15 texts are translated into Portuguese" in said
    assert "the translation lacks {name}" in said
    assert '#~ msgid "Bank"' in (package / "locales/de.po").read_text()
    with (package / "locales/ar.po").open("rb") as file:
        assert read_po(file).get("{names} wins!").string == ("",) * 6


def test_a_theme_must_finish_a_language_that_it_adds_but_not_one_that_it_rewords(tmp_path):
    write_po(tmp_path / "locales/de.po", {"Invite": "Freunde holen"})
    assert rumpus(tmp_path, "translate", "--theme", ".", "--check") == (0, "")
    status, said = rumpus(tmp_path, "translate", "--theme", ".", "--add", "it,en")
    assert status == 0
    assert "Copy the texts to reword from" in said
    for name, texts in ("de.po", ["Freunde holen"]), ("en.po", []):
        with (tmp_path / "locales" / name).open("rb") as file:
            assert [each.string for each in read_po(file) if each.id] == texts
    (tmp_path / "locales/tic-tac-toe").mkdir()
    status, said = rumpus(tmp_path, "translate", "--theme", ".", "--check")
    assert status == 1
    assert 'impostor/it.po: "Word impostor" is not translated' in said
    assert "tic-tac-toe: no installed game has this name" in said
    assert "de.po" not in said and "en.po" not in said
    assert len(said.splitlines()) < 50
