"""A player's record in one game, and what a round does to it."""

from collections.abc import Sequence
from typing import Literal

import msgspec
from openskill.models import PlackettLuce

SETTLED_AFTER = 5
"""A rating is provisional until its player has had this many rated rounds."""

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
        """The rating is on the scale that players know from chess, where a newcomer has 1,500."""
        return round(1500 + 40 * (self.mu - _MODEL.mu))


class Participant(msgspec.Struct):
    """One player's part in one result."""

    uid: str | None
    """It is None for a player who has been forgotten."""
    name: str
    rank: int | None
    score: float | None
    left: bool
    bot: bool
    account: str | None = None
    outcome: Outcome | None = None
    rating: int | None = None
    """The player's rating after the round, if the round was rated."""
    change: int | None = None

    def erase(self) -> None:
        self.name = ""
        self.uid = self.account = self.rating = self.change = None


read_participants = msgspec.json.Decoder(list[Participant]).decode


def outcome_of(rank: int, ranks: Sequence[int]) -> Outcome:
    if rank > min(ranks):
        return "lost"
    return "drawn" if len(ranks) > 1 and rank == max(ranks) else "won"


def rate(players: Sequence[tuple[Record, Participant]]) -> None:
    """Update the ratings of one round's players, each of whom has a rank."""
    teams = [[_MODEL.rating(record.mu, record.sigma)] for record, _ in players]
    rated = _MODEL.rate(teams, ranks=[float(participant.rank or 0) for _, participant in players])
    for (record, participant), [skill] in zip(players, rated, strict=True):
        before = record.rating
        record.mu = skill.mu
        record.sigma = skill.sigma
        record.rated += 1
        participant.rating = record.rating
        participant.change = record.rating - before
        record.settled = record.rating if record.rated >= SETTLED_AFTER else None
