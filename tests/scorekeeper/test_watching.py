"""What the database says of a replay: who may watch it, and why there is none."""

import os

import pytest

from rumpus_bus.messages.questions import ReplayAccess, ReplayPiece
from rumpus_scorekeeper import reading, recording, tables, watching
from rumpus_scorekeeper.replays import Replay
from tests.scorekeeper.scenes import board, read, result

WEEK = 7 * 86_400


def keep(engine, *results, recording_bytes=b"stored"):
    recordings = {each.id: Replay(recording_bytes, set()) for each in results}
    recording.record(engine, results, recordings=recordings)


def timed(uid, seconds, ago=0):
    return result(scores={uid: seconds}, ago=ago, replay="recorded")


def access(engine, played, banned=(), **caller):
    return read(engine, watching.access, ReplayAccess(played.id, reads_records=True, **caller), banned)


def test_a_round_is_public_only_while_it_is_on_a_first_page(engine):
    last, this_weeks = timed("ann", 50, ago=WEEK), timed("bob", 60)
    keep(engine, last, this_weeks, *(timed(f"p{number}", 10, ago=WEEK) for number in range(24)))
    assert access(engine, last).first_pages == ["time"]
    assert board(engine, "time")["entries"][-1]["replay"] == last.id
    assert access(engine, this_weeks).first_pages == ["time"]

    keep(engine, timed("cat", 20, ago=WEEK), timed("bob", 59))
    assert access(engine, last) is access(engine, this_weeks) is None
    assert access(engine, last, banned={"cat"}).first_pages == ["time"]
    assert access(engine, last, banned={"cat", "ann"}) is None
    second = board(engine, "time", page=2, uid="ann")
    assert ("replay" in second["entries"][0], second["you"]["replay"]) == (False, last.id)


@pytest.mark.parametrize(
    ("replay", "reason"), [(None, "not_recorded"), ("too_large", "too_large"), ("recorded", "dropped")]
)
def test_only_those_who_may_watch_are_told_why_there_is_no_replay(engine, replay, reason):
    played = result({"ann": 1, "bob": 2}, replay=replay)
    recording.record(engine, [played])
    assert access(engine, played, uid="ann").missing == reason
    assert access(engine, played, uid="eve") is None


def test_a_recording_comes_in_pieces_until_it_expires(engine):
    played, stored = timed("ann", 1), b"\0" + os.urandom(999)
    keep(engine, played, recording_bytes=stored)
    found = access(engine, played)
    asked = [ReplayPiece(found.number, offset, 300) for offset in range(0, found.size, 300)]
    assert b"".join(read(engine, watching.piece, each) for each in asked) == stored

    with engine.begin() as connection:
        connection.execute(tables.replays.delete())
    assert access(engine, played).missing == "expired"
    assert "replay" not in board(engine, "time")["entries"][0]
    assert read(engine, reading.history, "ann", ())["rounds"][0]["replay"] is False


def test_long_records_end_a_page_of_results_early(engine):
    played = [result({"ann": 1}, record=b'"%b"' % (b"x" * 65_000)) for _ in range(40)]
    recording.record(engine, played)
    first = read(engine, reading.results_after, 0, 1000)
    second = read(engine, reading.results_after, int(first["next"]), 1000)
    assert second["results"]
    assert [each["id"] for each in first["results"] + second["results"]] == [each.id for each in played]
