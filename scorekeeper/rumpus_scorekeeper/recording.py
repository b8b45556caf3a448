"""Counting results, each once however often it is delivered."""

import time
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any

import msgspec
from msgspec.structs import asdict, astuple
from sqlalchemy import Column, Connection, Engine, Row, Table, insert, select, update

from rumpus_bus.stored.results import Result
from rumpus_scorekeeper import database, tables
from rumpus_scorekeeper.ratings import Entry, Record, outcome_of, rate

ALL_TIME = 0
_MOST_PARAMETERS = 5000

Records = dict[tuple[str, str], Record]


def week_of(seconds: float) -> int:
    """Weeks begin on Monday, in UTC. 1970 began on a Thursday."""
    return int((seconds / 86_400 + 3) // 7)


def record(engine: Engine, delivered: Sequence[Result], with_webhook: bool = False) -> list[Record]:
    """Returns the settled records of those who were rated in them, whether now or on an earlier delivery."""
    with database.writing(engine) as (connection, last_number):
        ids = {result.id: result for result in delivered}
        for known in rows_with(connection, tables.results.c.id, ids):
            del ids[known.id]
        uids = {player.uid for result in delivered for player in result.players if not player.bot}
        rows = rows_with(connection, tables.records.c.uid, uids)
        books = _Books({(row.uid, row.game): Record(**row._asdict()) for row in rows})
        forgotten = {row.uid: row.at for row in rows_with(connection, tables.forgotten.c.uid, uids)}
        for number, result in enumerate(sorted(ids.values(), key=lambda each: each.ended), last_number + 1):
            books.enter(number, result, forgotten)
        books.write(connection)
        if with_webhook and ids:
            now, numbers = time.time(), range(last_number + 1, last_number + len(ids) + 1)
            rows_to_post = [{"number": number, "since": now, "due": now, "tries": 0} for number in numbers]
            connection.execute(insert(tables.deliveries), rows_to_post)
        connection.execute(update(tables.ledger).values(last_number=last_number + len(ids)))
    rated = {(player.uid, result.game) for result in delivered if result.rated for player in result.players}
    return [each for key, each in books.records.items() if key in rated and each.settled is not None]


def rows_with(connection: Connection, column: Column[Any], values: Iterable[object]) -> list[Row[Any]]:
    rows: list[Row[Any]] = []
    remaining = iter(list(values))
    while some := list(islice(remaining, _MOST_PARAMETERS)):
        rows += connection.execute(select(column.table).where(column.in_(some)))
    return rows


def shift_counts(connection: Connection, changes: Counter[tuple[str, int]]) -> None:
    counts = tables.rating_counts
    for row in rows_with(connection, counts.c.rating, {rating for _, rating in changes}):
        if (row.game, row.rating) in changes:
            changes[row.game, row.rating] += row.players
    rows = [{"game": game, "rating": rating, "players": count} for (game, rating), count in changes.items()]
    database.put(connection, counts, rows)


class _Books:
    """One batch's changes, made in memory and written together."""

    def __init__(self, records: Records) -> None:
        self.records = records
        self._settled_before: dict[tuple[str, str], int | None] = {}
        self._new: dict[Table, list[dict[str, Any]]] = {tables.results: [], tables.appearances: []}
        self._bests: dict[tuple[str, str, str, int], dict[str, Any]] = {}

    def enter(self, number: int, result: Result, forgotten: dict[str, float]) -> None:
        entries = [Entry(*astuple(player)) for player in result.players]
        ranks = [entry.rank for entry in entries if entry.rank is not None]
        ranked = []
        for entry, player in zip(entries, result.players, strict=True):
            entry.outcome = outcome_of(entry.rank, ranks) if entry.rank else None
            if forgotten.get(player.uid, 0) >= result.ended:
                entry.erase()
            # Whoever has been forgotten counts against the others as a newcomer would.
            kept = (
                self._count(number, result, entry, entry.uid)
                if entry.uid and not entry.bot
                else Record("", "")
            )
            if entry.rank:
                ranked.append((kept, entry))
        if result.rated:
            rate(ranked)
        row = {
            name: getattr(result, name)
            for name in ("id", "game", "gid", "round", "started", "ended", "rated")
        }
        texts = {"properties": result.properties.decode(), "players": msgspec.json.encode(entries).decode()}
        self._new[tables.results].append({"number": number, **row, **texts})

    def write(self, connection: Connection) -> None:
        for table, rows in self._new.items():
            if rows:
                connection.execute(insert(table), rows)
        database.put(connection, tables.records, [asdict(self.records[key]) for key in self._settled_before])
        shifts: Counter[tuple[str, int]] = Counter()
        for (uid, game), before in self._settled_before.items():
            for rating, change in (before, -1), (self.records[uid, game].settled, 1):
                if rating is not None:
                    shifts[game, rating] += change
        shift_counts(connection, shifts)
        for row in rows_with(connection, tables.bests.c.uid, {uid for uid, *_ in self._bests}):
            key = row.uid, row.game, row.board, row.week
            if key in self._bests and self._bests[key]["merit"] <= row.merit:
                del self._bests[key]
        database.put(connection, tables.bests, list(self._bests.values()))

    def _count(self, number: int, result: Result, entry: Entry, uid: str) -> Record:
        key = uid, result.game
        kept = self.records.setdefault(key, Record(*key))
        self._settled_before.setdefault(key, kept.settled)
        if result.ended >= kept.last_played:
            # PostgreSQL's text cannot hold it, and a rule may give a member any name.
            kept.name, kept.last_played = entry.name.replace("\0", ""), result.ended
        kept.played += 1
        if entry.outcome:
            setattr(kept, entry.outcome, getattr(kept, entry.outcome) + 1)
        self._new[tables.appearances].append({"uid": uid, "number": number})
        if entry.score is not None:
            self._note_score(uid, result, entry.score)
        return kept

    def _note_score(self, uid: str, result: Result, score: float) -> None:
        for board, lowest_wins in result.leaderboards.items():
            merit = -score if lowest_wins else score
            for week in ALL_TIME, week_of(result.ended):
                key = uid, result.game, board, week
                if key not in self._bests or self._bests[key]["merit"] < merit:
                    row = {"uid": uid, "game": result.game, "board": board, "week": week}
                    self._bests[key] = row | {"score": score, "merit": merit}
