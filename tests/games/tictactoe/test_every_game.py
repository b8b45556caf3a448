"""The whole game tree, through the real rules."""

from collections import Counter

import pytest

from rumpus.testing import Playtest
from rumpus_games.tictactoe import TicTacToe, bot
from rumpus_games.tictactoe.board import OTHER_SYMBOL, free_cells, line_through, with_move


@pytest.mark.slow
def test_the_rules_give_the_known_counts_of_games_and_positions():
    play = Playtest(TicTacToe)
    play.join("ann", "bob")
    outcomes, final = {}, set()

    def explore():
        game = play.game
        position = tuple(game.board)
        if position in outcomes:
            return outcomes[position]
        found = outcomes[position] = Counter()
        if game.result:
            final.add(position)
            found[game.marks[game.result.winner.uid] if game.result.winner else "draw"] = 1
            return found
        stored, mover = play.stored(), game.turn
        for cell in [cell for cell, symbol in enumerate(position) if symbol is None]:
            play.restore(stored)
            play.send(mover, "move", cell=cell)
            play.frames.clear()
            found += explore()
        return found

    games = explore()
    assert games == {"X": 131_184, "O": 77_904, "draw": 46_080}
    assert games.total() == 255_168
    assert (len(outcomes), len(final)) == (5_478, 958)


def winners(level, bots_symbol, board=(None,) * 9, symbol="X"):
    """Who wins in any line of play: whatever the opponent does, and whichever cell the bot picks."""
    found = set()
    for cell in bot.best_cells(board, symbol, level) if symbol == bots_symbol else free_cells(board):
        then = with_move(board, cell, symbol)
        found |= (
            {symbol}
            if line_through(then, cell)
            else winners(level, bots_symbol, then, OTHER_SYMBOL[symbol])
            if None in then
            else set()
        )
    return found


@pytest.mark.parametrize("symbol", "XO")
def test_the_perfect_bot_loses_no_line_of_play(symbol):
    assert winners("perfect", symbol) == {symbol}


def test_the_easy_bot_can_be_beaten():
    assert winners("easy", "O") == {"X", "O"}


@pytest.mark.parametrize("level", ["easy", "perfect"])
def test_a_bot_takes_a_win(level):
    assert bot.best_cells(["O", "O", None, "X", "X", None, "X", None, None], "O", level) == [2]
