"""What the scorekeeper is asked."""

from rumpus_bus.messages.letters import Question


class PlayerRecord(Question, tag="record"):
    uid: str


class PlayerHistory(Question, tag="history"):
    uid: str


class BoardPage(Question, tag="board"):
    game: str
    board: str
    """`rating`, or the name of one that the game declares."""
    this_week: bool
    page: int
    uid: str | None
    """Whose own place to add."""


class ResultsAfter(Question, tag="results"):
    number: int
    limit: int


class Forget(Question, tag="forget"):
    uid: str
