"""An author who keeps a library's object in a game is told how to store it, and that way works."""

import re
import sys
from types import ModuleType
from typing import Any

import pytest
from pydantic import ConfigDict, create_model

from rumpus.catalog import BadGameFile, game_in
from rumpus.game import Game, Model, Request, Seats, Spec, View
from rumpus.testing import Playtest
from tests.support.programs import ROOT

ADVICE = r"Annotated\[.*PlainValidator.*PlainSerializer.*game-reference\.md#a-librarys-object"


class Move:
    def __init__(self, text):
        self.text = text

    def uci(self):
        return self.text


class Board:
    """As much of a chess library's board as the manual uses. Pydantic cannot describe it."""

    def __init__(self):
        self.move_stack = []

    def push_uci(self, text):
        self.move_stack.append(Move(text))


class Play(Request):
    move: str


class Plays(Game):
    spec = Spec(name="plays", title="Plays", seats=Seats(1, 1), requests=[Play])

    def view(self, table, viewer):
        return View("play" if table.round else "waiting")


@pytest.mark.parametrize("annotation", [Board, Board | None, dict[str, list[Board]]], ids=str)
def test_defining_the_game_says_how(annotation):
    with pytest.raises(TypeError, match=rf"\.Board\b.*{ADVICE}") as raised:
        create_model("Chess", __base__=Plays, board=(annotation, None))
    assert "arbitrary_types_allowed" not in str(raised.value)


@pytest.mark.parametrize("base", ["Game", "Model"])
def test_loading_its_file_says_how_and_where(base, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", [*sys.path])
    path = tmp_path / "game.py"
    path.write_text(
        f"from rumpus.game import *\nclass Board: ...\nclass Position({base}):\n    board: Board\n"
    )
    with pytest.raises(BadGameFile, match=rf"game\.py, line 3: .*\.Board\b.*{ADVICE}") as raised:
        game_in(path)
    assert "arbitrary_types_allowed" not in str(raised.value)


@pytest.mark.parametrize("annotation", [Any, Board | None], ids=str)
def test_storing_a_step_says_how(annotation):
    class Chess(Plays):
        model_config = ConfigDict(arbitrary_types_allowed=True)

        board: annotation = None

        def begin(self, table):
            self.board = Board()

    with pytest.raises(AssertionError, match=rf"Chess\.board holds .*{ADVICE}"):
        Playtest(Chess).join("ann")


def test_the_manuals_way_keeps_every_move_at_any_depth(monkeypatch):
    library = ModuleType("chess")
    library.Board = Board
    monkeypatch.setitem(sys.modules, "chess", library)
    section = (ROOT / "docs" / "game-reference.md").read_text().split("### A library's object")[1]
    manual = {"__name__": __name__}
    exec(re.search(r"```python\n(.*?)```", section, re.DOTALL)[1], manual)

    class Analysis(Model):
        board: manual["Board"]

    class Chess(manual["Chess"], Plays):
        spec = Plays.spec

        analyses: list[Analysis] = []

        def act(self, table, uid, request):
            self.board.push_uci(request.move)
            self.analyses = [Analysis(board=self.board)]

    room = Playtest(Chess)
    room.join("ann")
    for move in "e2e4", "e7e5":
        room.send("ann", "play", move=move)
    later = Playtest(Chess)
    assert later.game.board.move_stack == []
    later.restore(room.stored())
    for board in later.game.board, later.game.analyses[0].board:
        assert [move.uci() for move in board.move_stack] == ["e2e4", "e7e5"]
