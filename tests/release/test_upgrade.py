"""What was written against the release keeps working, and what it stored opens whole."""

import signal
import subprocess
import sys

import pytest

from tests.support.programs import ROOT, RUMPUS, environment
from tests.support.up import start_up
from tests.support.waiting import wait_until

GAMES = ["tictactoe", "minesweeper", "impostor", "nim", "liarsdice"]


def start_players(processes, release, url):
    command = [sys.executable, "-m", "tests.release.players", url]
    players = processes.start("players", command, env=environment() | release.env, cwd=ROOT)
    wait_for_laps(players)
    assert players.log().startswith(str(release.installed))
    return players


def wait_for_laps(players):
    """Two more, so that one has begun since this was called."""
    goal = players.log().count("lap\n") + 2
    wait_until(lambda: not players.alive or players.log().count("lap\n") >= goal, "a move in each game")
    assert players.alive, players.log()


def test_the_releases_data_folder_opens_with_its_games_and_players(release, processes):
    env = environment(game_files=release.game_files, rate_limit=0)
    old = start_up(processes, command=(release.rumpus, "up"), env=env | release.env)
    players = start_players(processes, release, old.url)
    assert old.terminate() == 0
    start_up(processes, port=old.port, data=old.data, env=env)
    wait_for_laps(players)


@pytest.mark.parametrize("gateway_first", [False, True], ids=["workers first", "gateway first"])
def test_the_releases_processes_are_replaced_one_at_a_time(release, make_stack, gateway_first):
    settings = {"game_files": release.game_files, "rate_limit": 0}
    stack = make_stack(workers=GAMES, rumpus=release.rumpus, env=release.env, **settings)
    players = start_players(stack.processes, release, stack.url)
    services = [*(replicas[0] for replicas in stack.workers.values()), *stack.matchmakers]
    for process in [*stack.gateways, *services] if gateway_first else [*services, *stack.gateways]:
        process.terminate()
        process.command[0], process.options["env"] = RUMPUS, environment(**stack.settings)
        process.start()
        wait_for_laps(players)
        assert "Traceback" not in process.log()


def test_the_releases_processes_are_all_replaced_at_once(release, make_stack):
    """As `helm upgrade` does: old and new of every service run together, and the old stop in no order."""
    settings = {"game_files": release.game_files, "rate_limit": 0}
    stack = make_stack(workers=GAMES, rumpus=release.rumpus, env=release.env, **settings)
    players = start_players(stack.processes, release, stack.url)
    old = [*(replicas[0] for replicas in stack.workers.values()), *stack.matchmakers]
    env = environment(**stack.settings)
    new = [stack.processes.start("new", [RUMPUS, *each.command[1:]], env=env) for each in old]
    wait_until(lambda: all("serving" in each.log() for each in new), "the new replicas")
    wait_for_laps(players)
    [gateway] = stack.gateways
    for process in (*old, gateway):
        process.signal(signal.SIGTERM)
    assert {process.wait() for process in (*old, gateway)} == {0}
    gateway.command[0], gateway.options["env"] = RUMPUS, env
    gateway.start()
    wait_for_laps(players)
    assert not [each.name for each in (*old, *new, gateway) if "Traceback" in each.log()]


def test_the_tests_of_the_releases_example_pass(release):
    example = release.source / "examples" / "liars-dice"
    command = [sys.executable, "-m", "pytest", "-q", "--rootdir", example, "-c", example / "pyproject.toml"]
    ran = subprocess.run(command, cwd=example, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stdout
