"""A player's record in one game, and what a round does to it."""

from collections.abc import Sequence
from typing import Literal

import msgspec
from openskill.models import PlackettLuce

SETTLED_AFTER = 5
"""Rated rounds. Before that a rating is provisional."""

_MODEL = PlackettLuce()

Outcome = Literal["won", "drawn", "lost"]


class Record(msgspec.Struct):
    uid: str
    game: str
    name: str = ""
    last_played: float = 0
    played: int = 0
    won: int = 0
    drawn: int = 0
    lost: int = 0
    rated: int = 0
    mu: float = _MODEL.mu
    sigma: float = _MODEL.sigma
    settled: int | None = None

    @property
    def rating(self) -> int:
        """On the scale that players know from chess, where a newcomer has 1,500."""
        return round(1500 + 40 * (self.mu - _MODEL.mu))


class Entry(msgspec.Struct):
    """One player's part in one result."""

    uid: str | None
    """None for one who has been forgotten."""
    name: str
    rank: int | None
    score: float | None
    left: bool
    bot: bool
    account: str | None = None
    outcome: Outcome | None = None
    rating: int | None = None
    """After the round, if it was rated."""
    change: int | None = None

    def erase(self) -> None:
        self.name, self.uid, self.account, self.rating, self.change = "", None, None, None, None


read_entries = msgspec.json.Decoder(list[Entry]).decode


def outcome_of(rank: int, ranks: Sequence[int]) -> Outcome:
    if rank > min(ranks):
        return "lost"
    return "drawn" if len(ranks) > 1 and rank == max(ranks) else "won"


def rate(players: Sequence[tuple[Record, Entry]]) -> None:
    """Each has a rank."""
    teams = [[_MODEL.rating(record.mu, record.sigma)] for record, _ in players]
    rated = _MODEL.rate(teams, ranks=[float(entry.rank or 0) for _, entry in players])
    for (record, entry), [skill] in zip(players, rated, strict=True):
        before = record.rating
        record.mu, record.sigma, record.rated = skill.mu, skill.sigma, record.rated + 1
        entry.rating, entry.change = record.rating, record.rating - before
        record.settled = record.rating if record.rated >= SETTLED_AFTER else None
