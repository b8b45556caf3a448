"""A studio's users sign in with its JWTs, and nobody else gets in as one."""

import asyncio
import hashlib
import json
import time

import httpx
import pytest
import redis
from itsdangerous import URLSafeSerializer

from rumpus.client import Client, Refused
from rumpus.names import friendly_name
from rumpus.records import pack
from rumpus_bus import keys
from rumpus_gateway.identity import Player
from tests.studio.signing import (
    MEMBERS_ONLY,
    OUR_SECRET,
    login,
    once_expired,
    our_tokens,
    token,
)
from tests.support.retrying import persist
from tests.support.waiting import eventually
from tests.support.wire import wire

KEY = "the key of the backend"
ANONYMOUS = [{"is_anonymous": True}, {"firebase": {"sign_in_provider": "anonymous"}}]
CLUB = """
from rumpus.game import Game, Seats, Spec, View

class Club(Game):
    spec = Spec(name="club", title="Club", seats=Seats(2, 3))

    def view(self, table, viewer):
        member = table.members.get(viewer)
        return View("waiting", me=member and [member.account, member.claims])
"""


@pytest.fixture(scope="module")
def stack(make_module_stack, tmp_path_factory):
    (file := tmp_path_factory.mktemp("club") / "club.py").write_text(CLUB)
    settings = MEMBERS_ONLY | {"jwt_claims": "level", "secret": OUR_SECRET, "api_key": KEY}
    stack = make_module_stack(workers=["club"], game_files=file, **settings)
    stack.add_gateway(guests=True, jwt_audience="")
    stack.add_scorekeeper()
    return stack


@pytest.fixture
def open_gateway(stack):
    """It lets guests in, and has no audience."""
    return stack.gateways[1]


def signed(*fields):
    return URLSafeSerializer(OUR_SECRET, salt="rumpus.token").dumps(fields)


@pytest.mark.parametrize(
    "bad",
    [
        {"key": "another secret, and long enough for HS256"},
        {"key": None, "algorithm": "none"},
        *({name: None} for name in ("sub", "exp", "iss", "aud")),
        {"exp": time.time() - 2},
        {"exp": "99999999999"},
        {"nbf": time.time() + 9999},
        {"iss": "stud"},
        {"aud": ["other"]},
        {"sub": ""},
        {"sub": "a\0b"},
        {"sub": ["ann"]},
        {"sub": 1.5},
        {"sub": True},
        {"level": json.loads("[" * 40 + "]" * 40)},
        {"level": "x" * 3000},
    ],
    ids=lambda bad: next(iter(bad)),
)
async def test_a_bad_jwt_is_unauthorized(stack, bad):
    assert (await login(stack, jwt=token(**bad)))["error"] == "unauthorized"


async def test_guests_are_refused_old_and_new(stack):
    earlier = our_tokens.sign(Player.new("Gus"))
    for data in {}, {"token": earlier}, {"jwt": "a.b.c"}, {"jwt": "é"}:
        assert (await login(stack, **data))["error"] == "unauthorized"


@pytest.mark.parametrize(
    ("claims", "name"),
    [
        ({"name": "  Ann\n Lee "}, "Ann Lee"),
        ({"name": "x" * 99}, "x" * 24),
        ({"name": None, "user_metadata": {"full_name": "Supa Base"}}, "Supa Base"),
        ({"name": None, "preferred_username": "keycloak", "aud": ["account", "game"]}, "keycloak"),
        ({"name": "ann@example.org", "preferred_username": "ann"}, "ann"),
        ({"name": "@ann"}, "@ann"),
    ],
)
async def test_the_same_sub_is_the_same_player_under_any_name(stack, claims, name):
    player = await login(stack, jwt=token(**claims))
    assert (player["name"], player["uid"]) == (name, (await login(stack, jwt=token()))["uid"])


async def test_rules_see_the_account_and_other_players_do_not(stack, cleanup):
    frames = []
    ann = await cleanup.enter_async_context(Client(stack.url, jwt=token(level=7, email="ann@example.org")))
    bob = await cleanup.enter_async_context(Client(stack.url, jwt=token(sub=42), on_frame=frames.append))
    await bob.join((await ann.request("newgame", game="club"))["gid"])
    await ann.join(bob.gid)
    await asyncio.to_thread(stack.workers["club"][0].restart)
    assert (await persist(lambda: ann.join(bob.gid)))["me"] == ["auth0|ann", {"level": 7}]
    assert (await bob.join(bob.gid))["me"] == ["42", {}]
    assert "auth0" not in json.dumps(frames) and "level" not in json.dumps(frames)


async def test_an_audience_that_is_not_configured_is_refused_by_the_settings_name(stack, open_gateway):
    assert (await login(open_gateway, jwt=token(aud=None)))["signedIn"]
    for server in stack, open_gateway:
        refusal = await login(server, jwt=token(aud="password-reset"))
        assert refusal["error"] == "unauthorized" and "RUMPUS_JWT_AUDIENCE" in refusal["message"]


async def test_credentials_are_taken_as_programs_write_them(stack):
    first = await login(stack, jwt=token(sub="42"))
    for wrapped in "Bearer {}", "bearer  {}\r\n", "\n{}\n", " {} ":
        assert (await login(stack, jwt=wrapped.format(token(sub=42))))["uid"] == first["uid"]
        assert (await login(stack, token=wrapped.format(first["token"])))["uid"] == first["uid"]
    assert (await login(stack, jwt=token(sub=42.0)))["uid"] == first["uid"]


async def test_a_token_of_a_later_format_is_refused_and_worth_keeping(open_gateway):
    for later in signed(4, "a" * 16, "Ann"), signed(4, {"uid": "a" * 16}):
        refusal = await login(open_gateway, token=later)
        assert refusal["error"] == "unavailable" and "later release" in refusal["message"]


@pytest.mark.parametrize("claims", ANONYMOUS)
async def test_an_anonymous_user_is_a_guest_who_keeps_their_uid(stack, open_gateway, claims):
    async with Client(open_gateway.url, jwt=token(sub="anon", aud=None, **claims)) as guest:
        assert (guest.signed_in, guest.can_rename) == (False, True)
        assert (await guest.join((await guest.request("newgame", game="club"))["gid"]))["me"] == [None, {}]
        await guest.request("setname", name="Club Admin")
        link = (await guest.request("linkdevice"))["link"]
    for way in {"jwt": token(sub="anon", **claims)}, {"token": guest.token}, {"link": link}:
        assert (await login(stack, **way))["message"] == "Sign in to play here."
    async with Client(stack.url, jwt=token(sub="anon", is_anonymous=False)) as signed_up:
        state = await signed_up.join((await signed_up.request("newgame", game="club"))["gid"])
        assert (signed_up.uid, state["players"][0]["name"]) == (guest.uid, "Ann")


async def test_an_account_that_its_site_names_cannot_rename_by_any_way_in(stack):
    async with Client(stack.url, jwt=token()) as ann:
        link = (await ann.request("linkdevice"))["link"]
    of_the_release = signed(2, ann.uid, "Ann", [["auth0|ann", "{}"], time.time() + 600])
    for way in {"jwt": token()}, {"token": ann.token}, {"link": link}, {"token": of_the_release}:
        async with wire(stack.ws_url, login=False) as socket:
            reply = await socket.ask("login", **way)
            assert (reply["signedIn"], reply["canRename"], reply["expired"]) == (True, False, False)
            assert (await socket.ask("setname", name="Club Admin"))["error"] == "unauthorized"


async def test_an_account_with_no_name_keeps_the_one_that_it_chooses(stack):
    async with Client(stack.url, jwt=token(sub="nameless", name=None)) as player:
        await player.request("setname", name="Nemo")
        with pytest.raises(Refused, match="email address"):
            await player.request("setname", name="nemo@example.org")
    again = await login(stack, jwt=token(sub="nameless", name=None))
    assert (again["name"], again["canRename"]) == ("Nemo", True)


@pytest.mark.parametrize("address", ["ann@example.org", "a.very.long.name.before.the.sign@example.org"])
async def test_an_email_address_is_no_name_in_any_claim(stack, address):
    metadata = {"name": address, "full_name": address}
    reply = await login(stack, jwt=token(name=address, user_metadata=metadata, preferred_username=address))
    assert (reply["name"], reply["canRename"]) == (friendly_name(reply["uid"]), True)


async def test_nor_in_a_token_or_a_device_link_of_the_release(stack, open_gateway):
    uid, address, signed_in = "e" * 16, "ann@example.org", [["auth0|eve", "{}"], time.time() + 600]
    with redis.Redis.from_url(stack.redis_url) as stored:
        stored.set(f"rumpus:device:{b'old'.hex()}", pack([2, uid, address, signed_in]))
    for way in {"token": signed(2, uid, address, signed_in)}, {"link": "old"}:
        assert (await login(stack, **way))["name"] == friendly_name(uid)
    assert (await login(open_gateway, token=signed(2, uid, "guest@home")))["name"] == "guest@home"


async def test_a_uid_follows_the_installations_key_and_without_one_is_the_releases(stack):
    of_the_release = hashlib.sha256(b"rumpus.account:auth0|ann").hexdigest()[:16]
    keyed = (await login(stack, jwt=token()))["uid"]
    assert keyed != of_the_release
    scorekeeper = stack.scorekeepers[0]
    # It would put the key back.
    await asyncio.to_thread(scorekeeper.terminate)
    with redis.Redis.from_url(stack.redis_url) as stored:
        key = stored.hget(keys.INSTALLATION, "account_key")
        try:
            stored.hset(keys.INSTALLATION, "account_key", "")
            assert (await login(stack, jwt=token()))["uid"] == of_the_release
        finally:
            stored.hset(keys.INSTALLATION, "account_key", key)
            await asyncio.to_thread(scorekeeper.start)
    assert (await login(stack, jwt=token()))["uid"] == keyed


async def test_with_guests_off_the_records_need_a_members_token_or_the_backends_key(stack, open_gateway):
    ann = await login(stack, jwt=token())
    anonymous = await login(open_gateway, jwt=token(aud=None, is_anonymous=True))
    guest = await login(open_gateway)
    board = "/api/leaderboards/club"
    async with httpx.AsyncClient(base_url=stack.url) as web:

        async def get(path, bearer):
            return await web.get(path, headers={"Authorization": f"Bearer {bearer}"} if bearer else {})

        async def is_served():
            return (await get(board, KEY)).is_success and (await web.get(open_gateway.url + board)).is_success

        await eventually(is_served, "the scorekeeper to answer")
        for bearer in ann["token"], KEY:
            answer = await get(board, bearer)
            assert answer.json()["boards"] and "no-store" in answer.headers["Cache-Control"]
            assert (await get(f"/api/players/{ann['uid']}", bearer)).status_code == 404
        for bearer in None, "wrong", guest["token"], anonymous["token"], once_expired(ann["token"]):
            for path in board, f"/api/players/{ann['uid']}", f"/api/players/{ann['uid']}/history":
                answer = await get(path, bearer)
                assert (answer.status_code, answer.headers["Access-Control-Allow-Origin"]) == (401, "*")
        preflight = await web.options(board, headers={"Access-Control-Request-Headers": "authorization"})
        assert preflight.is_success and preflight.headers["Access-Control-Allow-Headers"] == "Authorization"


async def test_the_client_never_takes_a_guest_for_the_account_that_it_was_given(open_gateway):
    guest = await login(open_gateway)
    async with Client(open_gateway.url, token=guest["token"], jwt=token(aud=None)) as ann:
        assert ann.signed_in and ann.uid != guest["uid"]
    with pytest.raises(Refused, match="unauthorized"):
        await Client(open_gateway.url, jwt="").connect()


async def test_an_account_signs_in_while_the_shard_with_the_key_is_down(make_stack):
    stack = make_stack(redis="cluster", matchmakers=0, workers=(), **MEMBERS_ONLY)
    uid = (await login(stack, jwt=token()))["uid"]
    primary = stack.redis.primary_of(keys.INSTALLATION)
    for node in stack.redis.replica_of(primary), primary:
        node.process.kill()

    async def signs_in():
        return (await login(stack, jwt=token())).get("uid")

    assert await eventually(signs_in, "the gateway to notice the dead shard") == uid
