"""Records, leaderboards and results, as the routes give them."""

import time
from collections.abc import Collection
from typing import Any

from pydantic_core import from_json
from sqlalchemy import ColumnElement, Connection, Row, and_, func, select

from rumpus_bus.messages.questions import BoardPage
from rumpus_scorekeeper.ratings import SETTLED_AFTER, Record
from rumpus_scorekeeper.recording import ALL_TIME, week_of
from rumpus_scorekeeper.tables import appearances, bests, rating_counts, records, results

PAGE = 25
MOST_RECENT = 100

Json = dict[str, Any]


def player(connection: Connection, uid: str) -> Json | None:
    their_records = _records_of(connection, uid)
    if not their_records:
        return None
    latest = max(their_records, key=lambda record: record.last_played)
    games = {record.game: _counts(record) for record in their_records}
    return {"uid": uid, "name": latest.name, "games": games}


def _counts(record: Record) -> Json:
    return {
        "played": record.played,
        "won": record.won,
        "drawn": record.drawn,
        "lost": record.lost,
        "rating": record.rating if record.rated else None,
    }


def history(connection: Connection, uid: str, banned: Collection[str]) -> Json | None:
    their_records = _records_of(connection, uid)
    if not their_records:
        return None
    theirs = select(appearances.c.number).where(appearances.c.uid == uid)
    numbers = connection.scalars(theirs.order_by(appearances.c.number.desc()).limit(MOST_RECENT)).all()
    recent = connection.execute(
        select(results).where(results.c.number.in_(numbers)).order_by(results.c.number.desc())
    )
    return {
        "now": time.time(),
        "standings": {record.game: _standing(connection, record, banned) for record in their_records},
        "rounds": [_without_secrets(whole_result(row)) for row in recent],
    }


def _standing(connection: Connection, record: Record, banned: Collection[str]) -> Json:
    place = None
    if record.settled is not None and record.uid not in banned:
        place = _Ratings(record.game, banned).place(connection, record.settled)
    return {"roundsToSettle": max(0, SETTLED_AFTER - record.rated), "place": place}


def whole_result(row: Row[Any]) -> Json:
    """Only the studio's backend may see this, since it has the room's code and the players' accounts."""
    return {
        "id": row.id,
        "game": row.game,
        "gid": row.gid,
        "round": row.round,
        "started": row.started,
        "ended": row.ended,
        "rated": row.rated,
        "properties": from_json(row.properties),
        "players": from_json(row.players),
    }


def _without_secrets(result: Json) -> Json:
    del result["gid"]
    for entry in result["players"]:
        del entry["account"]
    return result


def results_after(connection: Connection, number: int, limit: int) -> Json:
    rows = connection.execute(
        select(results).where(results.c.number > number).order_by(results.c.number).limit(limit)
    ).all()
    return {"results": list(map(whole_result, rows)), "next": str(rows[-1].number if rows else number)}


def board_page(connection: Connection, asked: BoardPage, banned: Collection[str]) -> Json:
    """Equal values share a place."""
    board = _Ratings(asked.game, banned) if asked.board == "rating" else _Scores(asked, banned)
    listed = board.listing.where(board.uid.not_in(banned))
    skipped = (asked.page - 1) * PAGE
    order = board.merit.desc(), board.uid.desc()
    rows = connection.execute(listed.order_by(*order).offset(skipped).limit(PAGE + 1)).all()
    entries: list[Json] = []
    for index, row in enumerate(rows[:PAGE]):
        if index == 0:
            place = board.place(connection, row.merit)
        elif row.merit != rows[index - 1].merit:
            place = skipped + index + 1
        entries.append(_board_entry(row, place))
    you = None
    if asked.uid and (own := connection.execute(listed.where(board.uid == asked.uid)).first()):
        you = _board_entry(own, board.place(connection, own.merit))
    return {"entries": entries, "more": len(rows) > PAGE, "you": you}


def _board_entry(row: Row[str, Any, Any, Any], place: int) -> Json:
    return {"place": place, "uid": row.uid, "name": row.name, "value": row.value}


def _records_of(connection: Connection, uid: str) -> list[Record]:
    rows = connection.execute(select(records).where(records.c.uid == uid))
    return [Record(**row._asdict()) for row in rows]


class _Ratings:
    uid: ColumnElement[str] = records.c.uid
    merit: ColumnElement[Any] = records.c.settled

    def __init__(self, game: str, banned: Collection[str]) -> None:
        self._game = game
        self._banned = banned
        columns = self.uid, records.c.name, self.merit.label("value"), self.merit.label("merit")
        self.listing = select(*columns).where(records.c.game == game, self.merit.is_not(None))

    def place(self, connection: Connection, rating: float) -> int:
        counts = rating_counts.c
        above = connection.scalar(
            select(func.sum(counts.players)).where(counts.game == self._game, counts.rating > rating)
        )
        left_off = connection.execute(self.listing.where(self.uid.in_(self._banned))).all()
        return int(above or 0) - sum(row.merit > rating for row in left_off) + 1


class _Scores:
    uid: ColumnElement[str] = bests.c.uid
    merit: ColumnElement[Any] = bests.c.merit

    def __init__(self, asked: BoardPage, banned: Collection[str]) -> None:
        week = week_of(time.time()) if asked.this_week else ALL_TIME
        self._banned = banned
        self._on_this_board = and_(
            bests.c.game == asked.game, bests.c.board == asked.board, bests.c.week == week
        )
        named = bests.join(records, and_(records.c.uid == bests.c.uid, records.c.game == bests.c.game))
        self.listing = (
            select(self.uid, records.c.name, bests.c.score.label("value"), self.merit)
            .select_from(named)
            .where(self._on_this_board)
        )

    def place(self, connection: Connection, merit: float) -> int:
        above = (
            select(func.count())
            .select_from(bests)
            .where(self._on_this_board, self.merit > merit, self.uid.not_in(self._banned))
        )
        return int(connection.scalar(above) or 0) + 1
