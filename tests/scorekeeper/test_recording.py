"""Counting, reading and erasing, on both databases."""

import itertools
import random
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import select

from rumpus.room.results import Result, Standing
from rumpus_bus.messages.questions import BoardPage
from rumpus_scorekeeper import database, erasing, reading, tables
from rumpus_scorekeeper.ratings import SETTLED_AFTER
from rumpus_scorekeeper.recording import record
from tests.support.databases import DATABASES
from tests.support.processes import Processes

pytestmark = pytest.mark.needs("postgresql")

_ids = itertools.count()
WEEK = 7 * 86_400


def result(ranks=(), scores=(), rated=True, ago=0, game="duel"):
    ranks, scores, ended = dict(ranks), dict(scores), time.time() - ago
    players = [
        Standing(uid, uid.title(), ranks.get(uid), scores.get(uid), False, uid == "bot")
        for uid in ranks | scores
    ]
    known = {"game": game, "gid": "SECRET", "round": 1, "properties": b"{}", "leaderboards": {"time": True}}
    return Result(
        id=str(next(_ids)), started=ended, ended=ended, rated=rated and bool(ranks), players=players, **known
    )


@pytest.fixture(scope="module", params=DATABASES)
def server(request, tmp_path_factory):
    with closing(Processes(tmp_path_factory.mktemp("database"))) as processes:
        engine = database.open_engine(DATABASES[request.param](processes).url)
        database.migrate(engine)
        yield engine
        engine.dispose()


@pytest.fixture
def engine(server):
    with server.begin() as connection:
        for table in set(tables.metadata.sorted_tables) - {tables.counter}:
            connection.execute(table.delete())
    return server


def read(engine, function, *arguments):
    with engine.connect() as connection:
        return function(connection, *arguments)


def board(engine, name="rating", this_week=False, page=1, uid=None, banned=()):
    return read(engine, reading.board_page, BoardPage("duel", name, this_week, page, uid), banned)


def test_the_migrations_make_the_tables(engine):
    with engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), tables.metadata) == []


def test_replicas_that_race_with_the_same_results_count_each_once(engine):
    rounds = [
        result({"ann": 1, "bob": 2}),
        result({"ann": 1, "bob": 1}),
        result({"ann": 2, "bot": 1}, rated=False),
    ]
    with ThreadPoolExecutor() as replicas:
        list(replicas.map(record, [engine] * 4, [rounds, rounds[::-1], rounds[:1] * 2, rounds]))
    duel = read(engine, reading.player, "ann")["games"]["duel"]
    assert duel.pop("rating") > 1500 > read(engine, reading.player, "bob")["games"]["duel"]["rating"]
    assert duel == {"played": 3, "won": 1, "drawn": 1, "lost": 1}
    assert read(engine, reading.player, "bot") is None
    assert "SECRET" not in str(read(engine, reading.history, "ann", ()))


def test_places_agree_with_a_plain_count_and_leave_off_the_banned_and_the_provisional(engine):
    chance, uids = random.Random(1), [f"p{number}" for number in range(60)]
    for _ in range(4):
        record(engine, [result(zip(chance.sample(uids, 2), (1, 2), strict=True)) for _ in range(50)])
    erasing.forget(engine, "p1")
    banned = ["p2", "p3", "p4"]
    kept = read(engine, lambda connection: connection.execute(select(tables.records)).all())
    ratings = {row.uid: row.settled for row in kept if row.rated >= SETTLED_AFTER and row.uid not in banned}
    assert reading.PAGE < len(ratings) < len(kept) - len(banned)
    expected = {uid: 1 + sum(other > rating for other in ratings.values()) for uid, rating in ratings.items()}
    pages = [board(engine, page=page, banned=banned) for page in (1, 2, 3)]
    assert {entry["uid"]: entry["place"] for page in pages for entry in page["entries"]} == expected
    last = max(expected, key=expected.get)
    assert board(engine, uid=last, banned=banned)["you"]["place"] == expected[last]


def test_best_scores_for_the_week_and_for_all_time(engine):
    record(engine, [result(scores={"ann": 5}, ago=WEEK), result(scores={"ann": 9, "bob": 9})])
    record(engine, [result(scores={"ann": 8}), result(scores={"bob": 12}), result(scores={"cat": 8})])
    listed = [
        {(each["place"], each["uid"], each["value"]) for each in board(engine, "time", week)["entries"]}
        for week in (0, 1)
    ]
    assert listed == [
        {(1, "ann", 5), (2, "cat", 8), (3, "bob", 9)},
        {(1, "ann", 8), (1, "cat", 8), (3, "bob", 9)},
    ]
    assert read(engine, reading.player, "ann")["games"]["duel"]["rating"] is None


def test_a_forgotten_player_is_nowhere_even_after_a_late_result(engine):
    late = result({"ann": 1, "bob": 2})
    record(engine, [result({"ann": 1, "bob": 2}, {"ann": 3})])
    erasing.forget(engine, "ann")
    record(engine, [late])
    with engine.connect() as connection:
        everything = [
            connection.execute(select(table)).all()
            for table in tables.metadata.sorted_tables
            if table is not tables.forgotten
        ]
    assert "ann" not in str(everything).lower()
    assert read(engine, reading.player, "bob")["games"]["duel"]["lost"] == 2


def test_old_history_goes_and_the_record_stays(engine):
    record(engine, [result({"ann": 1, "bob": 2}, ago=ago) for ago in (2 * WEEK, 0)])
    while erasing.prune(engine, time.time() - WEEK):
        pass
    assert len(read(engine, reading.history, "ann", ())["rounds"]) == 1
    assert read(engine, reading.player, "ann")["games"]["duel"]["won"] == 2


def test_a_database_and_a_result_of_format_1_open(tmp_path):
    with closing(sqlite3.connect(tmp_path / "old.sqlite")) as old:
        old.executescript(Path(__file__).with_name("database-v1.sql").read_text())
    database.migrate(engine := database.open_engine(f"sqlite:///{tmp_path}/old.sqlite"))
    record(engine, [Result.unpack(Path(__file__).with_name("result-v1.msgpack").read_bytes())])
    assert read(engine, reading.player, "ann")["games"]["duel"]["won"] == 6
    assert [entry["name"] for entry in board(engine)["entries"]] == ["Ann", "Bob"]
    engine.dispose()
