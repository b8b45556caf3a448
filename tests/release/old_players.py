"""`players.py` in a process of its own, on an earlier release's client."""

import json
import sys

from tests.support.programs import ROOT, environment
from tests.support.waiting import wait_until


class OldPlayers:
    def __init__(self, processes, release, url, tables):
        command = [sys.executable, "-m", "tests.release.players", url, *tables]
        self._process = processes.start("players", command, env=environment() | release.env, cwd=ROOT)
        wait_until(self.moves, "the players to sit down")
        assert self._process.log().startswith(str(release.installed))

    def moves(self):
        """How many moves have been acknowledged in each room, by its code. It fails if anything was lost."""
        assert self._process.alive, self._process.log().rpartition("}\n")[2]
        reports = [line for line in self._process.log().splitlines() if line.startswith("{")]
        # The last may be half written.
        return json.loads(reports[-2]) if len(reports) > 1 else {}

    def wait_for_moves(self, count):
        goals = {gid: moves + count for gid, moves in self.moves().items()}
        wait_until(
            lambda: all(moves >= goals[gid] for gid, moves in self.moves().items()),
            f"{count} more moves in each room",
        )
