"""Forgetting a player, and old results."""

import time
from collections import Counter

import msgspec
from sqlalchemy import Engine, bindparam, delete, select, update

from rumpus_scorekeeper import database
from rumpus_scorekeeper.ratings import read_participants
from rumpus_scorekeeper.recording import ALL_TIME, adjust_rating_counts, week_of
from rumpus_scorekeeper.tables import appearances, bests, deliveries, forgotten, records, results

_PRUNED_AT_A_TIME = 2000


def forget(engine: Engine, uid: str) -> list[str]:
    """The others' results keep a nameless player. Returns the games in which there was a record."""
    with database.writing(engine) as (connection, _):
        theirs = select(results.c.number, results.c.players).join(
            appearances, appearances.c.number == results.c.number
        )
        for number, players in connection.execute(theirs.where(appearances.c.uid == uid)).all():
            participants = read_participants(players)
            for participant in participants:
                if participant.uid == uid:
                    participant.erase()
            rewritten = msgspec.json.encode(participants).decode()
            connection.execute(update(results).where(results.c.number == number).values(players=rewritten))
        their_records = connection.execute(select(records).where(records.c.uid == uid)).all()
        removed = Counter({(row.game, row.settled): -1 for row in their_records if row.settled is not None})
        adjust_rating_counts(connection, removed)
        for table in appearances, records, bests:
            connection.execute(delete(table).where(table.c.uid == uid))
        database.upsert(connection, forgotten, [{"uid": uid, "at": time.time()}])
    return [row.game for row in their_records]


def prune(engine: Engine, before: float) -> bool:
    """Delete some results that ended before then. Returns whether there may be more."""
    with database.writing(engine) as (connection, _):
        oldest = select(results.c.number, results.c.ended, results.c.players).order_by(results.c.number)
        old = [row for row in connection.execute(oldest.limit(_PRUNED_AT_A_TIME)) if row.ended < before]
        pairs = [
            {"old_uid": participant.uid, "old_number": row.number}
            for row in old
            for participant in read_participants(row.players)
        ]
        if pairs:
            theirs = (
                appearances.c.uid == bindparam("old_uid"),
                appearances.c.number == bindparam("old_number"),
            )
            connection.execute(delete(appearances).where(*theirs), pairs)
        for table in results, deliveries:
            connection.execute(delete(table).where(table.c.number.in_([row.number for row in old])))
        if not old:
            connection.execute(
                delete(bests).where(bests.c.week != ALL_TIME, bests.c.week < week_of(time.time()))
            )
            connection.execute(delete(forgotten).where(forgotten.c.at < before))
    return bool(old)
