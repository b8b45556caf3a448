"""Rooms over real sockets, with the players on different gateways."""

import asyncio
import json

import msgpack
import pytest

from rumpus.client import Client, Refused
from tests.support.retrying import persist
from tests.support.waiting import eventually
from tests.support.wire import wire


@pytest.fixture
async def players(stack):
    async with (
        Client(stack.gateways[0].url, name="Ann") as ann,
        Client(stack.gateways[1].url, binary=True) as bob,
    ):
        gid = (await ann.request("newgame", game="tictactoe"))["gid"]
        assert (await ann.join(gid))["screen"] == "waiting"
        await bob.join(f" {gid[:3]}-{gid[3:]} ".lower())
        await ann.next("playerjoined", uid=bob.uid)
        yield ann, bob, gid


async def test_everyone_sees_one_game_in_one_order(stack, players):
    ann, bob, gid = players
    async with Client(stack.url) as fan:
        with pytest.raises(Refused, match="full"):
            await fan.join(gid)
        await fan.join(gid, watch=True)
        for turn, cell in enumerate([0, 3, 1, 4, 2]):
            chatter = (client.request("chat", gid=gid, text=f"{turn}") for client in (ann, bob, fan))
            await asyncio.gather([ann, bob][turn % 2].request("move", gid=gid, cell=cell), *chatter)
        await bob.request("restart", gid=gid)
        await ann.request("restart", gid=gid)
        seen = []
        for client in ann, bob, fan:
            assert (await client.next("state", round=2))["turn"] == bob.uid
            seen.append(
                [each for each in client.unread if each["type"] in ("moved", "said", "gameover", "rematch")]
            )
    assert seen[0] == seen[1] == seen[2]
    assert len(seen[0]) == 5 + 15 + 2
    assert all(frame["data"]["gid"] == gid for frame in seen[0])


async def test_requests_sent_back_to_back_take_effect_in_order(stack, players):
    ann, bob, gid = players
    async with wire(stack.gateways[1].ws_url, login=False) as device:
        await device.send("login", 1, token=ann.token)
        await device.send("join", 2, gid=gid)
        await device.send("move", 3, gid=gid, cell=4)
        await device.send("dance", 4)
        await device.send("move", 5, gid=gid, cell=5)
        frames = [await device.receive() for _ in range(7)]
    assert [(frame["type"], frame.get("id"), frame["data"].get("error")) for frame in frames] == [
        ("login", 1, None),
        ("join", 2, None),
        ("state", None, None),
        ("move", 3, None),
        ("moved", None, None),
        ("dance", 4, "invalid"),
        ("move", 5, "not_your_turn"),
    ]
    await bob.next("moved", lastMove=4)


@pytest.mark.parametrize("binary", [False, True])
async def test_the_first_frame_chooses_the_encoding(stack, binary):
    encodings = [json.dumps, msgpack.packb]
    async with wire(stack.ws_url, login=False) as device:
        for encode in encodings[binary], encodings[not binary]:
            await device.socket.send(encode({"type": "ping", "unknown": 1}))
            assert await device.receive() == {"type": "ping", "data": {"result": True}}
            assert device.binary == binary


async def test_joining_another_room_drops_out_of_the_first_only_if_it_succeeds(players):
    ann, bob, gid = players
    with pytest.raises(Refused, match="not_found"):
        await bob.request("join", gid="2222222")
    await bob.request("chat", gid=gid, text="Still here")
    await bob.join((await bob.request("newgame", game="tictactoe"))["gid"])
    await ann.next("playerleft", uid=bob.uid, reason="disconnected")
    with pytest.raises(Refused, match="forbidden"):
        await bob.request("chat", gid=gid, text="Gone")
    await bob.join(gid)
    await ann.next("playerjoined", uid=bob.uid)


async def test_renaming_and_kicking_reach_the_other_gateway(players):
    ann, bob, gid = players
    await bob.request("setname", name="Robert")
    await ann.next("renamed", uid=bob.uid, name="Robert")
    await ann.request("kick", gid=gid, target=bob.uid)
    await bob.next("roomclosed", reason="kicked")
    with pytest.raises(Refused, match="forbidden"):
        await bob.request("resign", gid=gid)


async def test_an_invitation_carries_the_address_that_the_client_used(stack, players):
    ann, _, gid = players
    invitation = await ann.request("invite", gid=gid.lower())
    assert (invitation["url"], invitation["reachable"]) == (f"{stack.url}/r/{gid}", False)
    assert invitation["qr"][0].startswith("11111110")
    assert {len(row) for row in invitation["qr"]} == {len(invitation["qr"])}


async def test_the_settings_time_the_clock_the_hold_and_the_room(make_stack):
    stack = make_stack(move_seconds=0.5, grace_seconds=0.5, idle_seconds=3)
    async with Client(stack.url) as ann, Client(stack.url) as bob:
        for player in ann, bob:
            await player.request("search", game="tictactoe")
        for player in ann, bob:
            await player.join((await player.next("matched"))["gid"])
        assert (await ann.next("gameover", reason="timeout"))["winner"]["uid"] == bob.uid
        await bob.close()
        await ann.next("playerleft", reason="timeout")
        await ann.next("state", screen="playerleft")
    redis = stack.redis.client()
    await eventually(lambda: not any(redis.scan_iter("rumpus:*:codes")), "the room to be deleted")


async def test_a_game_outlives_its_worker_and_its_gateway(make_stack):
    stack = make_stack(gateways=2, matchmakers=0)
    async with Client(stack.gateways[0].url) as ann, Client(stack.gateways[1].url) as bob:
        gid = (await ann.request("newgame", game="tictactoe"))["gid"]
        await ann.join(gid)
        await bob.join(gid)
        await ann.request("move", gid=gid, cell=0)
        spare = await asyncio.to_thread(stack.add_worker)
        await eventually(lambda: "serving" in spare.log(), "the second worker to start")

        stack.workers["tictactoe"][0].kill()
        await bob.request("move", gid=gid, cell=3)
        await ann.request("move", gid=gid, cell=1)
        assert ann.reconnections == bob.reconnections == 0

        spare.freeze()
        waiting = asyncio.create_task(bob.request("move", gid=gid, cell=4))
        await bob.request("ping")
        assert not waiting.done()
        spare.thaw()
        await waiting

        ann.unread.clear()
        stack.gateways[0].kill()
        await asyncio.to_thread(stack.gateways[0].start)
        assert (await ann.next("state"))["board"][:5] == ["X", "X", None, "O", "O"]
        await ann.request("move", gid=gid, cell=2)
        await bob.next("gameover", line=[0, 1, 2])


async def test_an_offer_outlives_its_worker_but_not_its_connection(make_stack):
    stack = make_stack()
    async with Client(stack.url) as ann, Client(stack.url) as bob:
        for player in ann, bob:
            await player.request("search", game="tictactoe")
        for player in ann, bob:
            gid = (await player.join((await player.next("matched"))["gid"]))["gid"]
        await bob.request("resign", gid=gid)
        await ann.request("restart", gid=gid)
        await bob.next("rematch", uid=ann.uid)
        await bob.next("room.facts", restarts=[ann.uid])

        stack.workers["tictactoe"][0].kill()
        await asyncio.to_thread(stack.add_worker)
        facts = (await persist(lambda: bob.join(gid)))["$room"]
        assert (facts["restarts"], facts["wins"], facts["rated"]) == ([ann.uid], {ann.uid: 1}, True)

        await ann.close()
        assert ann.uid in (await bob.next("state", rematch=[]))["$room"]["holds"]
        await bob.request("restart", gid=gid)
        assert (await bob.join(gid))["round"] == 1


async def test_an_abandoned_game_against_a_bot_is_not_counted(make_stack):
    stack = make_stack()
    async with Client(stack.url) as ann:
        async with Client(stack.url) as bob:
            await bob.join(
                (await bob.request("newgame", game="tictactoe", properties={"bot": "easy"}))["gid"]
            )
            await ann.next("stats", games=1)
            ann.unread.clear()
        await ann.next("stats", games=0)
