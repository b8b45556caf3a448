"""A refusal means that nothing was or will be done. Any doubt is a 504."""

import asyncio

import pytest

from rumpus.client import Client
from tests.ops.console import rumpus
from tests.studio.test_backend import DUEL, KEY, api_of
from tests.support.waiting import eventually

pytestmark = pytest.mark.slow


async def test_a_room_that_may_yet_be_made_is_never_refused(make_stack, cleanup):
    stack = make_stack(matchmakers=0, api_key=KEY, login_seconds=6)
    another = stack.add_gateway(games="impostor", wait=False)
    api, [worker] = await cleanup.enter_async_context(api_of(stack)), stack.workers["tictactoe"]

    async def post(key, gateway=stack):
        return await api.post(f"{gateway.url}/api/rooms", json=DUEL, headers={"Idempotency-Key": key})

    async def gets(status, key=""):
        return (await post(key)).status_code == status

    another.wait_ready()
    made = (await post("made")).json()["gid"]
    worker.freeze()
    assert (await post("open")).status_code == 504
    await eventually(lambda: gets(503), "the worker to be missed")
    answers = await asyncio.gather(post("open"), post("open", another), post("new"), post("new", another))
    assert [each.status_code for each in answers] == [504, 504, 503, 400]
    assert (await post("made")).json()["gid"] == made

    worker.thaw()
    await eventually(lambda: gets(201, "open"), "the worker to return")
    assert (await api.get(f"/rooms/{(await post('open')).json()['gid']}")).status_code == 200


async def test_forgetting_is_refused_only_if_none_of_it_is_done(make_stack, cleanup):
    stack = make_stack(workers=[], api_key=KEY, login_seconds=6)
    api = await cleanup.enter_async_context(api_of(stack))
    async with Client(stack.url) as ann:
        await ann.request("setname", name="Ann")

    def is_named():
        with stack.redis.client() as redis:
            return redis.exists(f"rumpus:name:{ann.uid}")

    assert (await api.delete(f"/players/{ann.uid}")).status_code == 503
    ran = await rumpus(stack.environment(), "forget", ann.uid)
    assert ran.returncode and "Nothing was done, as no scorekeeper" in ran.stderr
    assert is_named()

    scorekeeper = stack.add_scorekeeper()
    scorekeeper.freeze()
    response = await api.delete(f"/players/{ann.uid}")
    assert response.status_code == 504 and "may or may not" in response.json()["message"]
    scorekeeper.thaw()

    async def is_forgotten():
        return (await api.delete(f"/players/{ann.uid}")).status_code == 204

    await eventually(is_forgotten, "the scorekeeper to answer")
    assert not is_named()


async def test_with_redis_away_no_change_is_said_to_be_refused(make_stack, cleanup):
    stack = make_stack(matchmakers=0, api_key=KEY, login_seconds=6)
    api = await cleanup.enter_async_context(api_of(stack))
    gid = (await api.post("/rooms", json=DUEL)).json()["gid"]
    assert [(await api.put(f"/bans/{each}")).status_code for each in ("192.0.2.1", "192.0.2.0/24")] == [
        204
    ] * 2
    assert (await api.delete("/bans/192.0.2.1")).status_code == 409
    assert "192.0.2.1" in (await api.get("/bans")).json()["bans"]

    stack.redis.process.freeze()
    answers = await asyncio.gather(
        api.post("/rooms", json=DUEL, headers={"Idempotency-Key": "k"}),
        api.post("/rooms", json=DUEL),
        api.delete(f"/rooms/{gid}"),
        api.put("/bans/198.51.100.1"),
        api.delete("/bans/192.0.2.0/24"),
        api.delete(f"/players/{'0' * 16}"),
    )
    stack.redis.process.thaw()
    assert {each.status_code for each in answers} == {504}


async def test_a_change_that_no_replica_confirms_is_left_open(make_stack, cleanup):
    stack = make_stack(redis="moving-address", matchmakers=0, api_key=KEY, redis_replicas=1)
    api = await cleanup.enter_async_context(api_of(stack))
    gid = (await api.post("/rooms", json=DUEL)).json()["gid"]
    for replica in stack.redis.nodes[1:]:
        replica.process.freeze()
    for _ in "first", "again":
        answers = await asyncio.gather(
            api.post("/rooms", json=DUEL, headers={"Idempotency-Key": "k"}), api.put("/bans/192.0.2.1")
        )
        assert [each.status_code for each in answers] == [504, 504]
    banning, closing = await asyncio.gather(
        rumpus(stack.environment(), "ban", "192.0.2.2"), rumpus(stack.environment(), "close", gid)
    )
    assert banning.returncode and "may or may not" in banning.stderr
    assert closing.returncode and "will close if" in closing.stderr
