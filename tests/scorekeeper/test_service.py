"""From a round's end to the public routes, through crashes."""

import asyncio
import json
import subprocess
from contextlib import AsyncExitStack

import httpx
import pytest

from rumpus.client import Client, Refused
from rumpus_bus import keys
from rumpus_scorekeeper.ratings import SETTLED_AFTER
from tests.faults.scenes import matched_pair
from tests.support import databases
from tests.support.programs import RUMPUS
from tests.support.retrying import persist
from tests.support.waiting import eventually
from tests.support.wire import wire


async def get(stack, path):
    async with httpx.AsyncClient(trust_env=False, timeout=30) as web:
        return await web.get(f"{stack.url}/api/{path}")


async def record_of(stack, player, played, game="tictactoe"):
    async def counted():
        counts = (await get(stack, f"players/{player.uid}")).json().get("games", {}).get(game)
        return counts and counts["played"] >= played and counts

    return await eventually(counted, f"{played} rounds to be counted")


async def rumpus(stack, *arguments):
    options = {"env": stack.environment(), "capture_output": True, "text": True, "check": True}
    return (await asyncio.to_thread(subprocess.run, [RUMPUS, *arguments], **options)).stdout


async def lose(loser, winner, rounds=1):
    for _ in range(rounds):
        for player, kind in (loser, "resign"), (loser, "restart"), (winner, "restart"):
            await persist(lambda player=player, kind=kind: player.request(kind, gid=player.gid))


@pytest.mark.parametrize("kind", databases.DATABASES)
@pytest.mark.needs("postgresql")
async def test_no_crash_miscounts(make_stack, cleanup, kind):
    stack = make_stack(rate_limit=0)
    first = stack.add_scorekeeper(kind, wait=False)
    second = stack.add_scorekeeper()
    first.wait_ready()
    ann, bob = await matched_pair([stack.url] * 2, cleanup)
    await lose(bob, ann, 2)
    first.kill()
    await lose(bob, ann, 2)
    await record_of(stack, ann, 4)
    if stack.database.process:
        databases.crash(stack.database.process)
        await lose(bob, ann)
        assert (await get(stack, f"players/{bob.uid}")).status_code == 503
        await asyncio.to_thread(stack.database.process.start)
    else:
        await lose(bob, ann)
    await record_of(stack, ann, 5)
    second.kill()
    await lose(bob, ann)
    await eventually(lambda: _warns(stack, "no scorekeeper is taking them"), "a warning")
    await asyncio.to_thread(stack.redis.process.restart)
    first.start(wait=False)
    await persist(lambda: bob.request("leave", gid=bob.gid))
    won, lost = await record_of(stack, ann, 7), await record_of(stack, bob, 7)
    assert won.pop("rating") > 1500 > lost.pop("rating")
    assert (won, lost) == (
        {"played": 7, "won": 7, "drawn": 0, "lost": 0},
        {"played": 7, "won": 0, "drawn": 0, "lost": 7},
    )


async def _warns(stack, words):
    return words in " ".join(json.loads(await rumpus(stack, "status", "--json"))["warnings"])


async def test_with_no_scorekeeper_results_wait_and_the_routes_say_so(make_stack, cleanup):
    stack = make_stack()
    await lose(*await matched_pair([stack.url] * 2, cleanup))
    assert (await get(stack, "leaderboards/tictactoe")).status_code == 503
    await eventually(lambda: _warns(stack, "Results are waiting (1)"), "a warning")


@pytest.fixture(scope="module")
def site(make_module_stack):
    stack = make_module_stack(workers=["tictactoe", "minesweeper"], rate_limit=0)
    stack.add_scorekeeper()
    return stack


async def test_a_settled_rating_is_listed_until_its_player_is_banned_or_forgotten(site, cleanup):
    ann, bob = await matched_pair([site.url] * 2, cleanup)
    await lose(bob, ann, SETTLED_AFTER)
    rating = (await record_of(site, ann, SETTLED_AFTER))["rating"]

    async def lists(*players):
        response = await get(site, "leaderboards/tictactoe")
        assert ann.gid not in response.text
        return [each["uid"] for each in response.json()["boards"][0]["entries"]] == [
            each.uid for each in players
        ]

    await eventually(lambda: lists(ann, bob), "both to be listed")
    with site.redis.client() as redis:
        copied = keys.ratings(keys.partition_of(ann.uid, 16)), f"tictactoe:{ann.uid}"
        assert int(redis.hget(*copied)) == rating
        await rumpus(site, "ban", bob.uid)
        await eventually(lambda: lists(ann), "the banned player to be left off")
        await rumpus(site, "forget", f" {ann.uid.upper()} ")
        await eventually(lists, "the forgotten player to be left off")
        assert redis.hget(*copied) is None
    assert (await get(site, f"players/{ann.uid}")).status_code == 404


async def test_a_search_meets_only_the_same_options(site, cleanup):
    expert, beginner, other = [await cleanup.enter_async_context(Client(site.url)) for _ in range(3)]
    board = {"xCount": 30, "yCount": 16, "mineCount": 99}
    await expert.request("search", game="minesweeper", properties=board)
    await beginner.request("search", game="minesweeper")
    await other.request("search", game="minesweeper", properties={"lives": 1} | board)
    match = await expert.next("matched")
    assert match == await other.next("matched")
    assert (await expert.request("join", gid=match["gid"]))["properties"].items() >= board.items()
    with pytest.raises(Refused, match="invalid"):
        await beginner.request("search", game="minesweeper", properties={"xCount": 0})


@pytest.mark.parametrize(
    ("path", "status"),
    [
        ("players/nobody", 404),
        ("leaderboards/chess", 404),
        ("leaderboards/minesweeper?board=none", 404),
        ("leaderboards/minesweeper?page=0", 400),
        ("leaderboards/minesweeper?uid=%00", 400),
        ("leaderboards/Minesweeper?board=expert-team&period=week&page=2", 200),
    ],
)
async def test_the_routes_answer_in_json(site, path, status):
    response = await get(site, path)
    assert (response.status_code, "message" in response.json()) == (status, status != 200)


async def test_reading_is_limited_by_address(make_stack):
    stack = make_stack(matchmakers=0, workers=(), address_reads=2)
    assert [(await get(stack, "players/nobody")).status_code for _ in range(3)] == [404, 404, 429]


async def test_a_forgotten_player_stays_so_when_their_held_seat_runs_out(make_stack, cleanup):
    stack = make_stack(grace_seconds=1, move_seconds=600)
    stack.add_scorekeeper()
    async with AsyncExitStack() as leaving:
        ann, bob = await matched_pair([stack.url] * 2, leaving)
        await rumpus(stack, "forget", bob.uid)
        back = await cleanup.enter_async_context(Client(stack.url, token=ann.token))
        await back.join(ann.gid)
    assert (await record_of(stack, ann, 1))["won"] == 1
    assert (await get(stack, f"players/{bob.uid}")).status_code == 404
    assert bob.uid not in (await get(stack, f"players/{ann.uid}/history")).text


@pytest.mark.parametrize("results", [True, False])
async def test_a_login_while_the_scorekeeper_restarts_is_offered_records_if_results_are_kept(
    make_stack, results
):
    async def is_offered_records(gateway):
        async with wire(gateway.ws_url) as player:
            return player.player["records"]

    stack = make_stack(matchmakers=0, workers=(), results=results)
    assert not await is_offered_records(stack.gateways[0])
    scorekeeper = stack.add_scorekeeper()
    # On a busy machine its lease may lapse for a moment.
    await eventually(lambda: is_offered_records(stack.gateways[0]), "records to be offered")
    scorekeeper.terminate()
    with stack.redis.client() as redis:
        await eventually(lambda: not redis.exists(keys.leases(keys.SCOREKEEPER)), "its lease to lapse")
    assert await is_offered_records(stack.add_gateway()) == results
