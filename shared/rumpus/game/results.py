"""What a round came to, and the leaderboards that a game keeps."""

import math
from collections.abc import Container, Mapping
from dataclasses import dataclass, field
from typing import Any

from rumpus.records import Record


@dataclass(frozen=True, kw_only=True)
class Leaderboard:
    """Each player's best score, for this week and for all time."""

    name: str
    """The leaderboard's name in routes and in the database: lower-case letters, digits and dashes."""
    title: str
    lowest_wins: bool = False
    unit: str = ""
    properties: Mapping[str, Any] = field(default_factory=dict)
    """A round counts only if it has these options, as they are on the wire."""
    team: bool | None = None
    """Whether it counts only when several players scored, or only when one did."""

    def counts(self, properties: Mapping[str, Any], scorers: int) -> bool:
        fits = all(properties.get(name) == value for name, value in self.properties.items())
        return fits and scorers > 0 and self.team in (None, scorers > 1)


class Standing(Record):
    uid: str
    name: str
    rank: int | None
    score: float | None
    left: bool
    bot: bool
    account: str | None = None


class Ending(Record):
    """A round's outcome as a rule gave it, with the players of that moment."""

    round: int
    seconds: float
    players: list[Standing]


def rank_players(
    players: list[Standing], ranks: Mapping[str, int], scores: Mapping[str, float], walked_out: list[str]
) -> None:
    """One who walked out of a ranked round, and was given no rank, comes last."""
    if not {*ranks, *scores} <= {player.uid for player in players}:
        raise ValueError("`end_round` names someone who has had no seat in this room")
    if not all(isinstance(rank, int) and 1 <= rank < 2**31 for rank in ranks.values()):
        raise ValueError("a rank is a whole number from 1")
    if not all(map(math.isfinite, scores.values())):
        raise ValueError("a score is a finite number")
    last = max(ranks.values()) + 1 if ranks else None
    for player in players:
        if player.uid in ranks:
            player.rank = int(ranks[player.uid])
        elif player.uid in walked_out:
            player.rank = last
        else:
            player.rank = None
        player.score = float(scores[player.uid]) if player.uid in scores else None


def disregard_stand_ins(players: list[Standing], gone: Container[str]) -> None:
    """What a bot did in someone's seat is not theirs: they walked out, and come last."""
    ranked = any(player.rank for player in players)
    last = max((player.rank or 1 for player in players if player.uid not in gone), default=1) + 1
    for player in players:
        if player.uid in gone:
            player.rank = last if ranked else None
            player.score = None
            player.left = True
            player.bot = False
