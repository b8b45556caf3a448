"""What the scorekeeper is asked."""

from msgspec import Raw, Struct

from rumpus.game import Leaderboard
from rumpus_bus.messages.letters import Question


class PlayerRecord(Question, tag="record"):
    uid: str


class PlayerHistory(Question, tag="history"):
    uid: str
    leaderboards: dict[str, list[Leaderboard]] = {}
    """Each game's, since a scorekeeper loads no game."""


class PlayerRatings(Question, tag="ratings"):
    game: str
    mode: str | None
    uids: tuple[str, ...]


class BoardPage(Question, tag="board"):
    game: str
    board: str
    """Either `rating`, or the name of a leaderboard that the game declares."""
    this_week: bool
    page: int
    uid: str | None
    """The player whose own place is added to the page, if any."""
    mode: str | None = None
    """The mode whose ratings are wanted, if not the game's own."""


class ResultsAfter(Question, tag="results"):
    number: int
    limit: int


class Forget(Question, tag="forget"):
    uid: str


class DiscardDeliveries(Question, tag="discard_deliveries"):
    """The answer is how many posts were waiting for the webhook."""


class PublicPushKey(Question, tag="push_key"):
    """The answer is the public half of the installation's VAPID key."""


class AddSubscription(Question, tag="add_subscription"):
    """The answer is a sentence that says why it is refused, or is empty."""

    uid: str
    endpoint: str
    p256dh: str
    auth: str
    site: str
    """The origin of the player's page."""


class RemoveSubscription(Question, tag="remove_subscription"):
    uid: str
    endpoint: str


class ReplayAccess(Question, tag="replay_access"):
    """The answer is an `Access`, or null both for an unknown round and for one that is not the caller's."""

    id: str
    uid: str | None = None
    link: str | None = None
    reads_records: bool = False
    is_backend: bool = False


class Access(Struct):
    """A round, and each of the grounds on which a caller may watch it."""

    number: int
    game: str
    properties: Raw
    players: Raw
    started: float
    ended: float
    size: int
    """The bytes of its compressed recording."""
    missing: str | None
    """Why it has no replay, if it has none."""
    played: bool
    """The caller is one of its result's players."""
    mentioned: bool
    """The room knew the caller. Only the recording says whether they had a seat, as a game's master has."""
    shared: bool
    """It was matched and the caller may read records, or they have a link, or they are the backend."""
    first_pages: list[str]
    """The boards on whose first page it is, if the caller may read records. The game may have dropped one."""


class ReplayPiece(Question, tag="replay_piece"):
    """The answer is that part of the compressed recording, after a dash, since no answer may be empty."""

    number: int
    offset: int
    length: int


class ShareReplay(Question, tag="share_replay"):
    """The answer is the player's link, or null if the replay has gone or they have been forgotten."""

    number: int
    uid: str


class RevokeLinks(Question, tag="revoke_links"):
    number: int
    uid: str | None
    """None stands for every player."""
