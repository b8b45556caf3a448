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
    if not (kept := _records_of(connection, uid)):
        return None
    counts = "played", "won", "drawn", "lost"
    games = {
        each.game: {name: getattr(each, name) for name in counts}
        | {"rating": each.rating if each.rated else None}
        for each in kept
    }
    return {"uid": uid, "name": max(kept, key=lambda each: each.last_played).name, "games": games}


def history(connection: Connection, uid: str, banned: Collection[str]) -> Json | None:
    if not (kept := _records_of(connection, uid)):
        return None
    theirs = select(appearances.c.number).where(appearances.c.uid == uid)
    numbers = connection.scalars(theirs.order_by(appearances.c.number.desc()).limit(MOST_RECENT)).all()
    recent = connection.execute(
        select(results).where(results.c.number.in_(numbers)).order_by(results.c.number.desc())
    )
    return {
        "now": time.time(),
        "standings": {
            each.game: {
                "roundsToSettle": max(0, SETTLED_AFTER - each.rated),
                "place": None
                if each.settled is None or uid in banned
                else _Ratings(each.game, banned).place(connection, each.settled),
            }
            for each in kept
        },
        "rounds": [_without_secrets(whole_result(row)) for row in recent],
    }


def whole_result(row: Row[Any]) -> Json:
    """For the studio's backend alone."""
    plain = {name: getattr(row, name) for name in ("id", "game", "gid", "round", "started", "ended", "rated")}
    return plain | {"properties": from_json(row.properties), "players": from_json(row.players)}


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
    for index, (uid, name, value, merit) in enumerate(rows[:PAGE]):
        if index == 0:
            place = board.place(connection, merit)
        elif merit != rows[index - 1][3]:
            place = skipped + index + 1
        entries.append({"place": place, "uid": uid, "name": name, "value": value})
    you = None
    if asked.uid and (own := connection.execute(listed.where(board.uid == asked.uid)).first()):
        you = {"place": board.place(connection, own[3]), "uid": own[0], "name": own[1], "value": own[2]}
    return {"entries": entries, "more": len(rows) > PAGE, "you": you}


def _records_of(connection: Connection, uid: str) -> list[Record]:
    return [
        Record(**row._asdict()) for row in connection.execute(select(records).where(records.c.uid == uid))
    ]


class _Ratings:
    uid: ColumnElement[str] = records.c.uid
    merit: ColumnElement[Any] = records.c.settled

    def __init__(self, game: str, banned: Collection[str]) -> None:
        self._game, self._banned = game, banned
        columns = self.uid, records.c.name, self.merit, self.merit.label("merit")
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
        self._on_it = and_(bests.c.game == asked.game, bests.c.board == asked.board, bests.c.week == week)
        named = bests.join(records, and_(records.c.uid == bests.c.uid, records.c.game == bests.c.game))
        self.listing = (
            select(self.uid, records.c.name, bests.c.score, self.merit).select_from(named).where(self._on_it)
        )

    def place(self, connection: Connection, merit: float) -> int:
        above = (
            select(func.count())
            .select_from(bests)
            .where(self._on_it, self.merit > merit, self.uid.not_in(self._banned))
        )
        return int(connection.scalar(above) or 0) + 1
