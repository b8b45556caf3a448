"""What the scorekeeper is asked, and what it answers. They are published, so nothing of them is stored."""

from msgspec import Raw, Struct

from rumpus.records import Versioned


class Question(Struct, array_like=True, frozen=True):
    """It travels with its tag first."""


class PlayerRecord(Question, tag="record", frozen=True):
    uid: str


class PlayerHistory(Question, tag="history", frozen=True):
    uid: str


class BoardPage(Question, tag="board", frozen=True):
    game: str
    board: str
    """`rating`, or the name of one that the game declares."""
    this_week: bool
    page: int
    uid: str | None
    """Whose own place to add."""


class ResultsAfter(Question, tag="results", frozen=True):
    number: int
    limit: int


class Forget(Question, tag="forget", frozen=True):
    uid: str


class Asked(Versioned, kw_only=True):
    id: int
    channel: str
    """For the answer."""
    question: Raw


class Answered(Versioned, kw_only=True):
    id: int
    json: bytes | None
    """None if the database failed."""
