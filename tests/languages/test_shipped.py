"""Our own translations are whole. Update their files with `rumpus translate --shell` or `... GAME`."""

import pytest

from rumpus.catalog import installed_games
from rumpus_gateway.languages.po_files import files_in
from rumpus_ops.translating.extraction import game_texts, shell_texts
from rumpus_ops.translating.translate import check_own


@pytest.mark.parametrize("part", ["shell", "tictactoe", "minesweeper", "impostor"])
def test_no_text_is_missing_or_unused_or_has_another_placeholder(part):
    extracted = shell_texts() if part == "shell" else game_texts(installed_games()[part])
    assert files_in(extracted.folder).keys() >= {"de", "es", "fr", "pt-BR", "ja", "ar"}
    assert check_own(extracted) == [], __doc__
