"""What was written for an earlier release works with today's server."""

import subprocess
import sys

import pytest

from tests.release.old_players import OldPlayers
from tests.release.players import Stones
from tests.release.releases import FIRST, SECOND

GAMES = ["tictactoe", "minesweeper", "impostor", "nim", "liarsdice"]


@pytest.fixture(params=[FIRST, SECOND])
def release(request, install_release):
    return install_release(request.param)


def test_its_client_plays_our_games_and_its_own_examples(release, make_stack):
    stack = make_stack(workers=GAMES, game_files=release.game_files, rate_limit=0)
    players = OldPlayers(stack.processes, release, stack.url, ["matched", *GAMES])
    players.wait_for_moves(Stones.STEPS + 1)


def test_the_tests_of_its_example_pass(release):
    example = release.source / "examples" / "liars-dice"
    command = [sys.executable, "-m", "pytest", "-q", "--rootdir", example, "-c", example / "pyproject.toml"]
    ran = subprocess.run(command, cwd=example, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stdout
