"""Bans, closing rooms, blocked words and secrets, across two gateways."""

import asyncio

import pytest

from rumpus.client import Client, Refused
from rumpus_bus.stored import bans
from tests.ops.console import caller, records, rumpus, status_of, succeeds
from tests.support.waiting import eventually
from tests.support.wire import wire

NEW = "a new and better secret"


@pytest.fixture(scope="module")
def moderated(make_module_stack, tmp_path_factory):
    """The second gateway alone blocks words, and signs with a new secret."""
    words = tmp_path_factory.mktemp("words") / "blocked.txt"
    words.write_text("turnip\n")
    stack = make_module_stack(
        gateways=0, matchmakers=0, workers=(), redis="default", trusted_proxies="127.0.0.1"
    )
    stack.add_gateway(wait=False, accepted_secrets=NEW)
    stack.add_gateway(wait=False, secret=NEW, accepted_secrets="stored", blocked_words=words)
    stack.add_worker("minesweeper", wait=False, chat="off")
    return stack.populate(gateways=0, matchmakers=0)


async def login(gateway, address="198.51.100.1", **data):
    async with caller(gateway, address, login=False) as socket:
        return await socket.ask("login", **data)


async def is_let_in(gateway, address="198.51.100.1", **data):
    return (await login(gateway, address, **data))["result"]


async def test_a_banned_player_is_put_out_of_every_gateway_until_unbanned(moderated):
    one, other = moderated.gateways
    async with caller(one, "192.0.2.1") as phone, wire(other.ws_url, login=False) as laptop:
        uid, token = phone.player["uid"], phone.player["token"]
        await laptop.ask("login", token=token)
        link = (await phone.ask("linkdevice"))["link"]
        async with caller(one, "192.0.2.1") as neighbour:
            assert await succeeds(moderated, "ban", uid.upper()) == f"{uid} is now banned.\n"
            assert [await phone.close_code(), await laptop.close_code()] == [1008, 1008]
            assert (await neighbour.ask("games"))["result"]
    assert (await login(one, token=token))["error"] == (await login(other, link=link))["error"] == "forbidden"
    assert [record["address"] for record in records(one) if record.get("uid") == uid] == ["192.0.2.1"]

    await succeeds(moderated, "unban", uid)
    for gateway in (one, other):
        await eventually(lambda gateway=gateway: is_let_in(gateway, token=token), "the ban to be lifted")


async def test_a_banned_range_outlasts_restarts_and_a_full_redis(moderated):
    one, other = moderated.gateways
    await asyncio.to_thread(moderated.redis.process.restart)
    async with caller(one, "203.0.113.5") as player, caller(other, "203.0.113.6", login=False) as anonymous:
        with moderated.redis.client() as redis:
            redis.config_set("maxmemory", 1)
            await succeeds(moderated, "ban", "203.0.113.0/24")
            assert redis.smembers(bans.BANS) == {b"network:203.0.113.0/24"}
        assert [await player.close_code(), await anonymous.close_code()] == [1008, 1008]
    await asyncio.to_thread(moderated.redis.process.restart)
    await asyncio.to_thread(one.restart)
    assert (await login(one, "203.0.113.200"))["error"] == "forbidden"
    assert await is_let_in(one, "203.0.114.1")
    assert (await status_of(moderated))["bans"] == ["203.0.113.0/24"]
    narrower = await rumpus(moderated.environment(), "unban", "203.0.113.5")
    assert (narrower.returncode, "a wider range" in narrower.stderr) == (1, True)


async def test_a_room_is_listed_and_closed_on_every_gateway(moderated):
    one, other = moderated.gateways
    async with Client(one.url, name="[b]Ann") as ann, Client(other.url, name="Bob") as bob:
        gid = (await ann.request("newgame", game="tictactoe"))["gid"]
        await ann.join(gid)
        await bob.join(gid, watch=True)
        listed = await succeeds(moderated, "who", f"https://play.example.org/r/{gid}")
        assert sorted(map(str.split, listed.splitlines())) == sorted(
            [[ann.uid, "here", "'[b]Ann'"], [bob.uid, "watching", "'Bob'"]]
        )
        assert await succeeds(moderated, "close", f" {gid[:3]}-{gid[3:]}".lower()) == f"{gid} is closed.\n"
        for player in (ann, bob):
            assert (await player.next("roomclosed"))["reason"] == "closed"
        with pytest.raises(Refused, match="not_found"):
            await ann.join(gid)


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["ban", "Ann"], "'Ann' is not a uid, an IP address or a range"),
        (["unban", "192.0.2.99"], "192.0.2.99 is not banned"),
        (["close", "CCCCCC"], "there is no room CCCCCC"),
    ],
)
async def test_a_mistake_gets_one_line(moderated, arguments, complaint):
    ran = await rumpus(moderated.environment(), *arguments)
    assert (ran.returncode, ran.stderr.count("\n")) == (1, 1)
    assert complaint in ran.stderr


async def test_blocked_words_are_kept_from_names_and_chat(moderated):
    lenient, strict = moderated.gateways
    assert (await login(strict, name="Mr TURNIP"))["error"] == "invalid"
    earlier = await login(lenient, name="Mr Turnip")
    async with Client(strict.url, token=earlier["token"]) as player:
        assert (player.uid, "Turnip" in player.name) == (earlier["uid"], False)
        gid = (await player.request("newgame", game="tictactoe"))["gid"]
        await player.join(gid)
        with pytest.raises(Refused, match="name has a word that is not allowed"):
            await player.request("setname", name="turnip99")
        with pytest.raises(Refused, match="message has a word that is not allowed"):
            await player.request("chat", gid=gid, text="You türnip!")
        await player.request("chat", gid=gid, text="You parsnip!")
        assert (await player.next("said"))["text"] == "You parsnip!"


async def test_chat_can_be_turned_off(moderated):
    async with Client(moderated.url) as player:
        gid = (await player.request("newgame", game="minesweeper"))["gid"]
        assert "chat" not in (await player.join(gid))["actions"]
        with pytest.raises(Refused, match="Chat is turned off"):
            await player.request("chat", gid=gid, text="Hello")


async def test_the_secret_is_rotated_without_signing_anyone_out(moderated):
    before, during = moderated.gateways
    after = await asyncio.to_thread(moderated.add_gateway, secret=NEW)
    old = await login(before)
    renewed = await login(during, token=old["token"])
    for gateway in (before, during, after):
        assert (await login(gateway, token=renewed["token"]))["uid"] == old["uid"]
    assert (await login(after, token=old["token"]))["error"] == "unauthorized"


async def test_a_token_a_name_and_a_link_in_the_first_format(moderated):
    gateway, token = (
        moderated.gateways[1],
        "WzEsIjAxMjM0NTY3ODlhYmNkZWYiLCJBbm4iXQ.K81yAYXJWjC_Do8PD_LRivX1lyU",
    )
    assert (await login(gateway, token=token))["name"] == "Ann"
    with moderated.redis.client() as redis:
        redis.set("rumpus:name:0123456789abcdef", b"\x92\x01\xa3Bob")
        redis.set("rumpus:device:616263", b"\x93\x01\xb00123456789abcdef\xa3Bob")
    for way in ({"token": token}, {"link": "abc"}):
        player = await login(gateway, **way)
        assert (player["uid"], player["name"]) == ("0123456789abcdef", "Bob")


async def test_the_commands_work_on_a_cluster(make_stack):
    stack = await asyncio.to_thread(make_stack, matchmakers=0, redis="cluster")
    async with wire(stack.ws_url) as player:
        gid = (await player.ask("newgame", game="tictactoe"))["gid"]
        status = await status_of(stack)
        assert (status["games"]["tictactoe"]["rooms"], len(status["gateways"])) == (1, 1)
        await asyncio.gather(succeeds(stack, "close", gid), succeeds(stack, "ban", player.player["uid"]))
        assert await player.close_code() == 1008
