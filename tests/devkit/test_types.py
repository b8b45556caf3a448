"""`rumpus types`."""

import subprocess
from enum import Enum
from typing import Any, Literal

import pytest
from pydantic import Field

from rumpus.game import Game, Model, Push, Request, Seats, Spec
from rumpus_ops.authoring.typescript import declarations
from tests.support.programs import ROOT, RUMPUS, environment

GENERATED = {
    "game-workers/rumpus_games/tictactoe/web": "TicTacToe ",
    "game-workers/rumpus_games/impostor/web": "game-workers/rumpus_games/impostor",
    "examples/liars-dice/liars_dice/web": "examples/liars-dice/liars_dice/game.py",
    "ops/rumpus_ops/authoring/starter/starter_package/web": "ops/rumpus_ops/authoring/starter",
}


def types(game, **settings):
    return subprocess.run(
        [RUMPUS, "types", game], cwd=ROOT, env=environment(**settings), capture_output=True, text=True
    )


@pytest.mark.parametrize(("folder", "game"), GENERATED.items())
def test_the_clients_declarations_are_current(folder, game):
    assert (ROOT / folder / "fields.d.ts").read_text() == types(game).stdout


def test_it_finds_a_game_as_the_services_do():
    assert "count: number;" in types("nim", game_files="examples/nim.py").stdout
    assert "these are installed: impostor" in types("nim").stderr


class Suit(Enum):
    HEARTS = "hearts"
    SPADES = "spades"


class Tree(Model):
    branches: dict[str, "Tree"] = {}


class Options(Model):
    """Its name is taken, and its text holds */ as well."""

    at: tuple[int, str]


class Lay(Request):
    suit: Suit
    face_down: bool = False
    odd: list[int | None] = Field(alias="odd-name")
    tree: Tree


class Laid(Push):
    kind: Literal["a", 1] = "a"
    anything: Any
    loose: dict[str, Any]
    options: Options
    tree: Tree


class Shown(Model):
    hand: set[Suit]
    best_card: int | None = None


class Odd(Game):
    spec = Spec(name="odd", title="Odd", seats=Seats(1, 1), requests=[Lay], pushes=[Laid], view=Shown)


@pytest.mark.needs("node")
def test_each_kind_of_field_means_the_same_to_typescript(tmp_path):
    uses = """
    const lay: Requests["lay"] = { suit: "hearts", "odd-name": [1, null], tree: { branches: { a: {} } } };
    const shown: Fields = { hand: ["spades"] };
    const read = (laid: Pushes["laid"]): ["a" | 1, string] => [laid.kind, laid.options.at[1]];
    // @ts-expect-error
    lay.face_down;
    // @ts-expect-error
    shown.hand.push("clubs");
    // @ts-expect-error
    shown.bestCard.toFixed();
    """
    (tmp_path / "odd.ts").write_text(declarations(Odd) + uses)
    tsc = ROOT / "node_modules" / ".bin" / "tsc"
    subprocess.run([tsc, "--strict", "--noEmit", "--lib", "es5", "odd.ts"], cwd=tmp_path, check=True)
