"""Points over the rounds. They belong to a player, not to a seat."""

from collections.abc import Mapping

from pydantic import BaseModel

from rumpus.game import Member

MOST_NAMES = 64


class Scoreboard(BaseModel):
    scores: dict[str, int] = {}
    names: dict[str, str] = {}
    """Each player's name at their latest deal. Whoever was dealt in last comes last."""

    def enter(self, players: list[Member]) -> None:
        """List those who are dealt in. Past the limit, whoever has sat out longest is forgotten."""
        for player in players:
            self.scores.setdefault(player.uid, 0)
            self.names.pop(player.uid, None)
            self.names[player.uid] = player.name
        for uid in list(self.names)[:-MOST_NAMES]:
            del self.names[uid], self.scores[uid]

    def add(self, points: Mapping[str, int]) -> None:
        for uid, won in points.items():
            self.scores[uid] += won

    def names_of_the_unseated(self, players: list[str]) -> dict[str, str]:
        """Return the names that a viewer cannot look up in `players`."""
        seated = set(players)
        return {uid: name for uid, name in self.names.items() if uid not in seated}
