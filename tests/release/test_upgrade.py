"""Replacing an earlier release's processes, in any order, may pause play and loses nothing.

The players use that release's client, and their process ends if a move, a room, a seat or a game is lost.
"""

import itertools
import signal
import subprocess
import time
from contextlib import closing

import httpx
import pytest

from tests.release import frozen_folder
from tests.release.old_players import OldPlayers
from tests.release.releases import FIRST, SECOND
from tests.support.network import Network
from tests.support.ports import free_port
from tests.support.programs import RUMPUS, environment
from tests.support.tables import Draws
from tests.support.waiting import wait_until

pytestmark = pytest.mark.slow

GAMES = ["tictactoe", "minesweeper"]
TABLES = ["matched", "matched", "matched", "tictactoe", "minesweeper"]
SETTINGS = {
    "move_seconds": 5,
    "grace_seconds": 4,
    "rate_limit": 0,
    "partitions": 4,
    "api_key": frozen_folder.API_KEY,
}
MIXED_SECONDS = 13
"""Longer than a move's time, and than the 8 s in which a silent gateway is given up plus a seat's hold."""


class Upgrade:
    """An earlier release in play behind a load balancer, and today's processes to replace it with."""

    def __init__(self, release, keeps_results, make_stack, gateways):
        self.old = make_stack(gateways, workers=GAMES, rumpus=release.rumpus, env=release.env, **SETTINGS)
        self.new = make_stack(gateways=0, matchmakers=0, workers=[], redis=self.old.redis_url, **SETTINGS)
        self.keeps_results = keeps_results
        if keeps_results:
            self.old.add_scorekeeper()
            self.new.database = self.old.database
        self._balanced = list(self.old.gateways)
        self._turns = itertools.count()
        network = self.old.processes.cleanup.enter_context(closing(Network()))
        url = f"http://127.0.0.1:{network.relay(self._next_gateway)}"
        self.players = OldPlayers(self.old.processes, release, url, TABLES)
        self.players.wait_for_moves(Draws.STEPS)

    def _next_gateway(self):
        gateway = self._balanced[next(self._turns) % len(self._balanced)]
        return gateway, gateway.port

    def replace_gateway(self, old):
        self._balanced[self._balanced.index(old)] = self.new.add_gateway()
        assert old.terminate() == 0

    def start_new_services(self):
        """They must become ready beside the old ones, or a rolling upgrade would never stop those."""
        started = [
            self._start_service("matchmaker"),
            *(self._start_service("worker", game) for game in GAMES),
        ]
        if self.keeps_results:
            self.new.add_scorekeeper()
        for process in started:
            process.wait_ready()

    def _start_service(self, *arguments):
        port = free_port()
        command = [RUMPUS, *arguments, "--metrics-port", str(port)]
        return self.new.processes.start(
            arguments[-1], command, lambda _: is_ready(port), env=self.new.environment()
        )

    def stop_old_services(self):
        workers = [replica for replicas in self.old.workers.values() for replica in replicas]
        services = [*workers, *self.old.matchmakers, *self.old.scorekeepers]
        for process in services:
            process.signal(signal.SIGTERM)
        assert {process.wait() for process in services} == {0}

    def stay_mixed(self):
        """The passing of time is the harm here, so this waits for no condition."""
        time.sleep(MIXED_SECONDS)

    def check_that_nothing_was_lost(self):
        # A whole round, so that every player has moved since the upgrade.
        self.players.wait_for_moves(Draws.STEPS)
        if self.keeps_results:
            self._check_results()
        assert not [each.name for each in self.new.processes.started if "Traceback" in each.log()]

    def _check_results(self):
        moves = self.players.moves()
        rounds = {
            gid: moves[gid] // Draws.STEPS
            for gid, table in zip(moves, TABLES, strict=True)
            if table != "minesweeper"
        }
        with frozen_folder.backend(self.new.url) as api:

            def recorded(gid):
                return [each for each in frozen_folder.results(api) if each["gid"] == gid]

            for gid, count in rounds.items():
                wait_until(lambda gid=gid, count=count: len(recorded(gid)) >= count, f"the results of {gid}")
                results = recorded(gid)
                assert sorted(each["round"] for each in results) == list(range(1, len(results) + 1))
                assert {player["outcome"] for each in results for player in each["players"]} == {"drawn"}


def is_ready(port):
    try:
        return httpx.get(f"http://127.0.0.1:{port}/readyz", trust_env=False).is_success
    except httpx.TransportError:
        return False


@pytest.fixture
def start_upgrade(install_release, make_stack):
    def start(commit, gateways=1):
        return Upgrade(install_release(commit), commit != FIRST, make_stack, gateways)

    return start


def test_the_gateway_goes_first(start_upgrade):
    upgrade = start_upgrade(SECOND)
    upgrade.replace_gateway(upgrade.old.gateways[0])
    upgrade.stay_mixed()
    upgrade.start_new_services()
    upgrade.stop_old_services()
    upgrade.check_that_nothing_was_lost()


def test_the_gateway_goes_last(start_upgrade):
    upgrade = start_upgrade(SECOND)
    upgrade.start_new_services()
    upgrade.stop_old_services()
    upgrade.stay_mixed()
    upgrade.replace_gateway(upgrade.old.gateways[0])
    upgrade.check_that_nothing_was_lost()


@pytest.mark.parametrize("commit", [FIRST, SECOND])
def test_old_and_new_of_every_service_run_together(start_upgrade, commit):
    """As in `helm upgrade`. Some players are on an old gateway, and some on a new one."""
    upgrade = start_upgrade(commit, gateways=2)
    upgrade.start_new_services()
    upgrade.replace_gateway(upgrade.old.gateways[0])
    upgrade.stay_mixed()
    status = subprocess.run(
        [RUMPUS, "status"], env=environment(redis_url=upgrade.old.redis_url), capture_output=True, text=True
    )
    assert "A gateway of an earlier release is running" in status.stdout
    upgrade.replace_gateway(upgrade.old.gateways[1])
    upgrade.stop_old_services()
    upgrade.check_that_nothing_was_lost()
