"""A studio's users sign in with its JWTs, and nobody else gets in as one."""

import asyncio
import json
import time

import jwt
import pytest
from cryptography.hazmat.primitives.asymmetric import ec, rsa
from jwt.algorithms import ECAlgorithm, RSAAlgorithm

from rumpus.client import Client, Refused
from rumpus_bus.settings import Settings
from rumpus_gateway.identity import Player, Tokens
from tests.support.waiting import eventually
from tests.support.wire import wire

SECRET = "a secret of the studio's, long enough for HS256"
OUR_SECRET = "the secret that signs our own tokens"
CLUB = """
from rumpus.game import Game, Seats, Spec, View

class Club(Game):
    spec = Spec(name="club", title="Club", seats=Seats(2, 3))

    def view(self, table, viewer):
        member = table.members.get(viewer)
        return View("waiting", me=member and [member.account, member.claims])
"""


def token(key=SECRET, algorithm="HS256", kid=None, **changes):
    claims = {
        "sub": "auth0|ann",
        "name": "Ann",
        "exp": time.time() + 600,
        "iss": "studio",
        "aud": "game",
    } | changes
    claims = {name: value for name, value in claims.items() if value is not None}
    return jwt.encode(claims, key, algorithm, {"kid": kid} if kid else None)


async def login(stack, **data):
    async with wire(stack.ws_url, login=False) as socket:
        return await socket.ask("login", **data)


@pytest.fixture(scope="module")
def stack(make_module_stack, tmp_path_factory):
    (file := tmp_path_factory.mktemp("club") / "club.py").write_text(CLUB)
    accounts = {"jwt_secret": SECRET, "jwt_issuer": "studio", "jwt_audience": "game", "jwt_claims": "level"}
    return make_module_stack(workers=["club"], game_files=file, guests=False, secret=OUR_SECRET, **accounts)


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
        {"level": "x" * 3000},
    ],
    ids=lambda bad: next(iter(bad)),
)
async def test_a_bad_jwt_is_unauthorized(stack, bad):
    assert (await login(stack, jwt=token(**bad)))["error"] == "unauthorized"


async def test_guests_are_refused_old_and_new(stack):
    earlier = Tokens("", Settings(secret=OUR_SECRET)).sign(Player.new("Gus"))
    for data in {}, {"token": earlier}, {"jwt": "a.b.c"}, {"jwt": "é"}:
        assert (await login(stack, **data))["error"] == "unauthorized"


@pytest.mark.parametrize(
    ("claims", "name"),
    [
        ({"name": "  Ann\n Lee "}, "Ann Lee"),
        ({"name": "x" * 99}, "x" * 24),
        ({"name": None, "user_metadata": {"full_name": "Supa Base"}}, "Supa Base"),
        ({"name": None, "preferred_username": "keycloak", "aud": ["account", "game"]}, "keycloak"),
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
    assert (await ann.join(bob.gid))["me"] == ["auth0|ann", {"level": 7}]
    assert (await bob.join(bob.gid))["me"] == ["42", {}]
    assert "auth0" not in json.dumps(frames) and "level" not in json.dumps(frames)


async def test_nothing_outlives_the_jwt_but_the_game(stack):
    expires = time.time() + 4
    async with Client(stack.url, jwt=token(exp=expires)) as ann:
        await ann.join((await ann.request("newgame", game="club"))["gid"])
        link = (await ann.request("linkdevice"))["link"]
        await asyncio.sleep(expires - time.time())
        renewed = (await ann.request("setname", name="Annie"))["token"]
        for data in {"token": renewed}, {"link": link}:
            assert (await login(stack, **data))["error"] == "unauthorized"
        with pytest.raises(Refused, match="unauthorized"):
            await ann.request("linkdevice")
        await ann.request("chat", gid=ann.gid, text="Still here")


async def test_keys_are_cached_rotate_and_cannot_be_used_to_flood(make_stack, web_server):
    first, second = rsa.generate_private_key(65537, 2048), ec.generate_private_key(ec.SECP256R1())
    shared = {"kty": "oct", "kid": "shared", "k": jwt.utils.base64url_encode(SECRET.encode()).decode()}
    web_server.answer = {"keys": [RSAAlgorithm.to_jwk(first.public_key(), True) | {"kid": "1"}, shared]}
    stack = make_stack(matchmakers=0, workers=(), jwks_url=web_server.url, rate_limit=0)
    assert (await login(stack, jwt=token(first, "RS256", "1")))["result"]
    forged = [token(kid="shared"), token(kid="1"), *(token(second, "ES256", str(n)) for n in range(1, 30))]
    assert {
        reply["error"] for reply in await asyncio.gather(*(login(stack, jwt=each) for each in forged))
    } == {"unauthorized"}
    assert len(web_server.heard) <= 2

    async def second_key_works():
        return (await login(stack, jwt=token(second, "ES256", "2")))["result"]

    web_server.answer["keys"].append(ECAlgorithm.to_jwk(second.public_key(), True) | {"kid": "2"})
    await eventually(second_key_works, "the new key to be fetched")
    web_server.stalled, asked = True, len(web_server.heard)
    waiting = []
    while len(web_server.heard) == asked:
        waiting.append(asyncio.create_task(login(stack, jwt=token(second, "ES256", "3"))))
        await asyncio.sleep(0.5)
    assert await second_key_works() and not waiting[-1].done()
    assert (await asyncio.gather(*waiting))[-1]["error"] == "unavailable"
