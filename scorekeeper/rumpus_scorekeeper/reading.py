"""Records, leaderboards and results, as the routes give them."""

import time
from collections.abc import Callable, Collection, Mapping, Sequence
from itertools import accumulate
from typing import Any

import msgspec
from pydantic_core import from_json
from sqlalchemy import ColumnElement, Connection, Row, and_, exists, func, null, select

from rumpus.game import Leaderboard
from rumpus_bus.messages.questions import BoardPage, PlayerRatings
from rumpus_bus.stored.results import rating_name
from rumpus_scorekeeper import score_boards
from rumpus_scorekeeper.ratings import Record
from rumpus_scorekeeper.recording import ALL_TIME, week_of
from rumpus_scorekeeper.tables import appearances, bests, rating_counts, records, replays, results

PAGE = 25
MOST_RECENT = 100
_UIDS_AT_A_TIME = 1000
_ROWS_A_LOOK_UP = 10
"""Looking up one player costs about as much as reading this many rows of an index in order."""
_RECORD_CHARACTERS = 2_000_000
"""A page of results ends early once the games' own records in it are this long."""

WHOLE_RESULTS = select(results, exists().where(replays.c.number == results.c.number).label("has_replay"))
"""The rows that `whole_result` takes."""

Json = dict[str, Any]


def player(connection: Connection, uid: str) -> Json | None:
    their_records = _records_of(connection, uid)
    if not their_records:
        return None
    latest = max(their_records, key=lambda record: record.last_played)
    return {"uid": uid, "name": latest.name, "games": _by_game(their_records, _counts)}


def _by_game(their_records: list[Record], describe: Callable[[Record], Json]) -> Json:
    """Describe each record, with a game's modes inside it."""
    games: Json = {}
    for record in sorted(their_records, key=lambda record: record.game):
        game, _, mode = record.game.partition(".")
        if mode:
            games[game].setdefault("modes", {})[mode] = describe(record)
        else:
            games[game] = describe(record)
    return games


def _counts(record: Record) -> Json:
    undecided = record.played - record.won - record.drawn - record.lost
    return {
        "played": record.played,
        "won": record.won,
        "drawn": record.drawn,
        "lost": record.lost,
        **({"undecided": undecided} if undecided else {}),
        "rating": record.rating if record.rated else None,
    }


def ratings(connection: Connection, asked: PlayerRatings) -> Json:
    """Whoever has no record has a newcomer's rating."""
    game = rating_name(asked.game, asked.mode)
    found = {uid: Record(uid, game) for uid in asked.uids}
    rows = connection.execute(select(records).where(records.c.uid.in_(asked.uids)))
    found |= {row.uid: Record(**row._asdict()) for row in rows if row.game == game}
    return {
        uid: {"rating": each.rating, "roundsToSettle": each.rounds_to_settle} for uid, each in found.items()
    }


def history(
    connection: Connection,
    uid: str,
    banned: Collection[str],
    leaderboards: Mapping[str, Sequence[Leaderboard]] = {},
) -> Json | None:
    their_records = _records_of(connection, uid)
    if not their_records:
        return None
    theirs = select(appearances.c.number).where(appearances.c.uid == uid, ~appearances.c.absent)
    numbers = connection.scalars(theirs.order_by(appearances.c.number.desc()).limit(MOST_RECENT)).all()
    recent = connection.execute(
        WHOLE_RESULTS.where(results.c.number.in_(numbers)).order_by(results.c.number.desc())
    )
    return {
        "now": time.time(),
        "standings": _by_game(their_records, lambda record: _standing(connection, record, banned)),
        "rounds": [
            _public_result(row) | score_boards.describe(row, leaderboards.get(row.game, ())) for row in recent
        ],
    }


def _standing(connection: Connection, record: Record, banned: Collection[str]) -> Json:
    place = None
    if record.settled is not None and record.uid not in banned:
        place = _place(connection, _Ratings(record.game), record.settled, banned)
    return {"roundsToSettle": record.rounds_to_settle, "place": place}


def whole_result(row: Row[Any]) -> Json:
    """Only the studio's backend may see this, for the room's code, the accounts and the game's record."""
    return {
        "id": row.id,
        "game": row.game,
        "mode": row.mode,
        "gid": row.gid,
        "round": row.round,
        "started": row.started,
        "ended": row.ended,
        "rated": row.rated,
        "matched": row.matched,
        "replay": row.has_replay,
        "record": msgspec.Raw(row.record or "null"),
        # It is never parsed, since an earlier release stored options nested deeper than parsers go.
        "properties": msgspec.Raw(row.properties),
        "players": from_json(row.players),
    }


def _public_result(row: Row[Any]) -> Json:
    result = whole_result(row) | {"players": public_players(row)}
    del result["gid"], result["record"]
    return result


def public_players(row: Row[Any]) -> list[Json]:
    players: list[Json] = from_json(row.players)
    for entry in players:
        del entry["account"]
    return players


def results_after(connection: Connection, number: int, limit: int) -> Json:
    later = results.c.number > number
    lengths = select(func.length(results.c.record)).where(later).order_by(results.c.number).limit(limit)
    totals = accumulate(length or 0 for length in connection.scalars(lengths))
    fitting = sum(total <= _RECORD_CHARACTERS for total in totals)
    rows = connection.execute(WHOLE_RESULTS.where(later).order_by(results.c.number).limit(fitting)).all()
    return {"results": list(map(whole_result, rows)), "next": str(rows[-1].number if rows else number)}


def board_page(connection: Connection, asked: BoardPage, banned: Collection[str]) -> Json:
    """Equal values share a place, and are listed by who was first.

    The banned are left off here, as there may be too many for a query.
    """
    board = _Ratings(rating_name(asked.game, asked.mode)) if asked.board == "rating" else _Scores.of(asked)
    end = asked.page * PAGE
    leaders = _leaders(connection, board, end + 1, banned)
    places: dict[float, int] = {}
    for place, (_, merit) in enumerate(leaders, 1):
        places.setdefault(merit, place)
    on_page = dict(leaders[end - PAGE : end])
    rows = {row.uid: row for row in connection.execute(board.listing.where(board.uid.in_(on_page)))}
    entries = [
        _board_entry(rows[uid], places[merit], with_replay=asked.page == 1)
        for uid, merit in on_page.items()
        if uid in rows
    ]
    you = None
    theirs = board.listing.where(board.ranked, board.uid == asked.uid)
    if asked.uid and asked.uid not in banned and (own := connection.execute(theirs).first()):
        you = _board_entry(own, _place(connection, board, own.merit, banned), with_replay=True)
    return {"entries": entries, "more": len(leaders) > end, "you": you}


def first_pages(
    connection: Connection, number: int, scorers: Collection[str], banned: Collection[str]
) -> list[str]:
    """The boards on whose first page this result's score is, for all time or for this week."""
    theirs = select(bests).where(
        bests.c.uid.in_(scorers), bests.c.number == number, bests.c.week.in_([ALL_TIME, week_of(time.time())])
    )
    uids_by_board: dict[tuple[str, str, int], set[str]] = {}
    for best in connection.execute(theirs):
        uids_by_board.setdefault((best.game, best.board, best.week), set()).add(best.uid)
    found = {
        board
        for (game, board, week), uids in uids_by_board.items()
        for uid, _ in _leaders(connection, _Scores(game, board, week), PAGE, banned)
        if uid in uids
    }
    return sorted(found)


def _leaders(
    connection: Connection, board: "_Board", count: int, banned: Collection[str]
) -> list[tuple[str, float]]:
    """The uid and the merit of the first `count` who are not banned."""
    in_order = (
        select(board.uid, board.merit)
        .where(board.ranked)
        .order_by(board.merit.desc(), board.seniority.desc(), board.uid.desc())
    )
    limit = count
    while True:
        rows = connection.execute(in_order.limit(limit)).all()
        shown = [(uid, merit) for uid, merit in rows if uid not in banned]
        if len(shown) >= count or len(rows) < limit:
            return shown[:count]
        limit += min(3 * limit, len(banned) + 1)


def _place(connection: Connection, board: "_Board", merit: float, banned: Collection[str]) -> int:
    """To leave out the banned, it goes through those above or through the bans, whichever is less work."""
    above = board.count_above(connection, merit)
    if above < _ROWS_A_LOOK_UP * len(banned):
        uids = connection.scalars(select(board.uid).where(board.ranked, board.merit > merit)).all()
        return sum(uid not in banned for uid in uids) + 1
    # A copy, since another thread keeps the bans up to date.
    left_off = list(banned)
    for start in range(0, len(left_off), _UIDS_AT_A_TIME):
        # Given the board as a condition, SQLite would go through all of it for each batch.
        theirs = select(board.ranked & (board.merit > merit))
        theirs = theirs.where(board.uid.in_(left_off[start : start + _UIDS_AT_A_TIME]))
        above -= sum(map(bool, connection.scalars(theirs)))
    return above + 1


def _board_entry(row: Row[str, Any, Any, Any, Any], place: int, with_replay: bool) -> Json:
    entry = {"place": place, "uid": row.uid, "name": row.name, "value": row.value}
    return entry | {"replay": row.replay} if with_replay and row.replay else entry


def _records_of(connection: Connection, uid: str) -> list[Record]:
    rows = connection.execute(select(records).where(records.c.uid == uid))
    return [Record(**row._asdict()) for row in rows]


class _Ratings:
    uid: ColumnElement[str] = records.c.uid
    merit: ColumnElement[Any] = records.c.settled
    seniority: ColumnElement[Any] = records.c.seniority

    def __init__(self, game: str) -> None:
        self._game = game
        columns = self.uid, records.c.name, self.merit.label("value"), self.merit.label("merit")
        self.ranked = and_(records.c.game == game, self.merit.is_not(None))
        self.listing = select(*columns, null().label("replay")).where(records.c.game == game)

    def count_above(self, connection: Connection, rating: float) -> int:
        counts = rating_counts.c
        above = connection.scalar(
            select(func.sum(counts.players)).where(counts.game == self._game, counts.rating > rating)
        )
        return int(above or 0)


class _Scores:
    uid: ColumnElement[str] = bests.c.uid
    merit: ColumnElement[Any] = bests.c.merit
    seniority: ColumnElement[Any] = bests.c.seniority

    def __init__(self, game: str, board: str, week: int) -> None:
        self.ranked = and_(bests.c.game == game, bests.c.board == board, bests.c.week == week)
        replay = (
            select(results.c.id)
            .join(replays, replays.c.number == results.c.number)
            .where(results.c.number == bests.c.number)
        )
        named = bests.join(records, and_(records.c.uid == bests.c.uid, records.c.game == bests.c.game))
        self.listing = (
            select(self.uid, records.c.name, bests.c.score.label("value"), self.merit, replay.label("replay"))
            .select_from(named)
            .where(self.ranked)
        )

    @classmethod
    def of(cls, asked: BoardPage) -> "_Scores":
        return cls(asked.game, asked.board, week_of(time.time()) if asked.this_week else ALL_TIME)

    def count_above(self, connection: Connection, merit: float) -> int:
        above = select(func.count()).select_from(bests).where(self.ranked, self.merit > merit)
        return int(connection.scalar(above) or 0)


_Board = _Ratings | _Scores
