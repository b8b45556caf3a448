"""`forget` in stored replays, and in what games keep with their results."""

import json
import re
import zlib
from contextlib import suppress
from pathlib import Path

import httpx
import pytest
from sqlalchemy import insert, select, update

from rumpus.client import Client
from rumpus.records import pack
from rumpus.room.replays.reading import Recording
from rumpus.testing import Playtest
from rumpus_games.tictactoe import TicTacToe
from rumpus_scorekeeper import database, erasing, erasures, forgetting, replays, tables, unrecorded
from rumpus_scorekeeper.recording import record
from tests.scorekeeper.scenes import result
from tests.scorekeeper.test_service import rumpus
from tests.support.databases import DATABASES
from tests.support.waiting import eventually

pytestmark = pytest.mark.needs("postgresql")

PGN = json.dumps('[White "Ann"] [Black "Bob"] [Annotator "Cy"] {Zelda is now Ann}').encode()


@pytest.fixture(scope="module")
def written():
    """Ann, who was Zelda for a while, beats Bob while Cy watches."""
    room = Playtest(TicTacToe)
    room.join("ann", "bob")
    room.join("cy", watch=True)
    room.rename("ann", "Zelda")
    room.rename("ann", "Ann")
    room.send("bob", "resign")
    return b"".join(*room._recordings.values())


def with_a_record(**fields):
    names = [("ann", "Zelda"), ("cy", "Cy"), ("di", "Di")]
    return result(
        {"ann": 1, "bob": 2}, record=PGN, names=names, properties=b'{"title":"Ann v Bob"}', **fields
    )


def store(engine, written, rounds=1):
    played = [with_a_record(replay="recorded") for _ in range(rounds)]
    record(engine, played, recordings={each.id: replays.Replay.of(written) for each in played})
    return column(engine, tables.results.c.number)


def column(engine, wanted):
    with engine.connect() as connection:
        return connection.scalars(select(wanted).order_by(*wanted.table.primary_key)).all()


def everything(engine):
    """All that the database holds, decompressed."""
    recordings = tables.replays.c.recording
    with engine.connect() as connection:
        # Compressed bytes can spell a short name by chance.
        rows = [
            connection.execute(select(*(each for each in table.c if each is not recordings))).all()
            for table in tables.metadata.sorted_tables
        ]
    return str(rows) + str([*map(zlib.decompress, column(engine, recordings))])


def names_in(text):
    return {name for name in ("Ann ", "Zelda", "Bob", "Cy", "Di") if name in text.replace('Ann"', "Ann ")}


async def test_players_and_spectators_go_from_replays_records_and_links(engine, written):
    [number] = store(engine, written)
    record(engine, [with_a_record()])
    with engine.begin() as connection:
        connection.execute(insert(tables.replay_links).values([(number, "ann", "a"), (number, "bob", "b")]))
    assert names_in(everything(engine)) == {"Ann ", "Zelda", "Bob", "Cy"}
    for uid, left in ("cy", {"Ann ", "Zelda", "Bob"}), ("ann", {"Bob"}):
        erasing.forget(engine, uid)
        await forgetting.finish(engine)
        assert names_in(everything(engine)) == left
    pgn = json.dumps('[White "Someone"] [Black "Bob"] [Annotator "Someone"] {Someone is now Someone}')
    assert column(engine, tables.results.c.record) == [pgn, pgn]
    assert column(engine, tables.replay_links.c.uid) == ["bob"]
    assert column(engine, tables.replay_mentions.c.uid) == column(engine, tables.erasures.c.uid) == []


async def test_a_seat_stays_under_a_uid_that_is_nobodys(engine, written):
    played = result({"ann": 1, "bob": 2}, record=b'{"white":"ann","black":"bob"}', replay="recorded")
    record(engine, [played], recordings={played.id: replays.Replay.of(written)})
    erasing.forget(engine, "ann")
    await forgetting.finish(engine)
    assert '"ann"' not in everything(engine)
    recording = Recording.read(zlib.decompress(*column(engine, tables.replays.c.recording)))
    seat, other = recording.seats
    assert seat.startswith("erased-")
    players = json.loads(bytes([*recording.frames(seat)][-1].data))["players"]
    assert [(each["uid"], each["name"]) for each in players] == [(seat, "Someone"), ("bob", "Bob")]
    assert other == json.loads(*column(engine, tables.results.c.record))["black"] == "bob"


async def test_what_a_crash_leaves_is_finished_and_a_replay_that_is_asked_for_goes_first(
    engine, written, monkeypatch
):
    store(engine, written, rounds=5)
    monkeypatch.setattr(erasures, "RESULTS_AT_A_TIME", 2)
    monkeypatch.setattr(erasures, "REPLAYS_AT_A_TIME", 2)
    with monkeypatch.context() as crashing:
        crashing.setattr(erasures, "finish_results", erasures._rewrite_some_results)
        erasing.forget(engine, "ann")
    erasures.rewrite_some_replays(engine)
    assert len(column(engine, tables.erasures.c.number)) == 3
    erasures.finish_replay(engine, column(engine, tables.results.c.id)[0])
    stored = column(engine, tables.replays.c.recording)
    assert [b"Zelda" in zlib.decompress(each) for each in stored] == [False, True, True, False, False]
    await forgetting.finish(engine)
    assert names_in(everything(engine)) == {"Bob", "Cy"}


async def test_two_scorekeepers_that_rewrite_one_replay_bring_back_no_name(engine, written, monkeypatch):
    store(engine, written)
    erasing.forget(engine, "ann")

    def overtaken(stored, uids):
        monkeypatch.undo()
        erasing.forget(engine, "cy")
        erasures.rewrite_some_replays(engine)
        return erasures._replay_without(stored, uids)

    monkeypatch.setattr(erasures, "_replay_without", overtaken)
    await forgetting.finish(engine)
    assert names_in(everything(engine)) == {"Bob"}


async def test_a_replay_that_cannot_be_read_is_dropped(engine, written):
    store(engine, written)
    with engine.begin() as connection:
        connection.execute(update(tables.replays).values(recording=replays.compress(written[:-9])))
    erasing.forget(engine, "ann")
    await forgetting.finish(engine)
    assert column(engine, tables.results.c.replay) == ["dropped"]
    assert column(engine, tables.replays.c.number) == []


async def test_a_result_that_is_set_aside_or_comes_late_loses_the_names(engine, written):
    late = with_a_record(replay="recorded")
    unrecorded.set_aside(engine, pack(with_a_record()), ValueError())
    erasing.forget(engine, "ann")
    erasing.forget(engine, "cy")
    record(engine, [late], recordings={late.id: replays.Replay.of(written)})
    await forgetting.finish(engine)
    assert column(engine, tables.replay_mentions.c.uid) == []
    assert names_in(everything(engine)) == {"Bob", "Di"}
    assert (
        len(column(engine, tables.unrecorded.c.digest)) == len(column(engine, tables.replays.c.number)) == 1
    )


async def test_a_later_round_names_only_those_who_have_come_back_to_play(engine, written):
    for uid in "ann", "cy":
        erasing.forget(engine, uid, at=1)
    store(engine, written)
    await forgetting.finish(engine)
    assert names_in(everything(engine)) == {"Ann ", "Zelda", "Bob"}


async def has_no_trace(path):
    """Whatever looks like the start of a compressed recording is inflated, as far as it will go."""
    found = b""
    for file in path.parent.glob(f"{path.name}*"):
        with suppress(FileNotFoundError):
            found += file.read_bytes()
    header = replays.compress(b"")[:2]
    for start in [match.start() for match in re.finditer(re.escape(header), found)]:
        inflater = zlib.decompressobj()
        with suppress(zlib.error):
            for at in range(start, start + 4096, 16):
                found += inflater.decompress(found[at : at + 16])
    return b'"name":"Someone"' in found and not re.search(b"Zelda|Zoltan|Watchful", found)


@pytest.mark.parametrize("kind", DATABASES)
async def test_the_command_erases_them_and_does_so_again_after_a_restore(make_stack, cleanup, kind):
    stack = make_stack(matchmakers=0, rate_limit=0)
    scorekeeper = stack.add_scorekeeper(kind)
    engine = database.open_engine(stack.database.url)
    cleanup.callback(engine.dispose)
    zelda, bob, watcher = [
        await cleanup.enter_async_context(Client(stack.url, name=name))
        for name in ("Zelda", "Bob", "Watchful")
    ]
    gid = (await zelda.request("newgame", game="tictactoe"))["gid"]
    await zelda.join(gid)
    await bob.join(gid)
    await watcher.request("join", gid=gid, watch=True)
    await zelda.request("setname", name="Zoltan")
    await zelda.next("renamed")
    await bob.request("resign", gid=gid)

    def names():
        stored = everything(engine)
        return {name for name in ("Zelda", "Zoltan", "Watchful", "Bob") if name in stored}

    async def stored_are(*wanted):
        return names() == {*wanted}

    await eventually(lambda: stored_are("Zelda", "Zoltan", "Watchful", "Bob"), "the replay to be stored")
    with engine.connect() as connection:
        backup = {
            table: connection.execute(select(table)).mappings().all()
            for table in tables.metadata.sorted_tables
        }
    for each in zelda, watcher:
        assert "is forgotten" in await rumpus(stack, "forget", each.uid)
    assert names() == {"Bob"}
    async with httpx.AsyncClient(trust_env=False, timeout=30) as web:
        address = f"{stack.url}/api/replays/{column(engine, tables.results.c.id)[0]}"
        replay = await web.get(address, headers={"Authorization": f"Bearer {bob.token}"})
    assert [each["name"] for each in replay.json()["frames"][-1]["data"]["players"]] == ["Someone", "Bob"]
    if path := engine.dialect.name == "sqlite" and Path(engine.url.database):
        await eventually(lambda: has_no_trace(path), "SQLite's files to lose the old replay")

    scorekeeper.kill()
    with engine.begin() as connection:
        for table, rows in backup.items():
            connection.execute(table.delete())
            for row in rows:
                connection.execute(insert(table).values(**row))
    assert "Zelda" in names()
    scorekeeper.start(wait=False)
    await eventually(lambda: stored_are("Bob"), "both to be forgotten again")
