"""Who may watch which replay, and from which seat. The tables are those of docs/replays.md."""

import asyncio
import itertools
from contextlib import AsyncExitStack
from pathlib import Path
from types import SimpleNamespace

import httpx
import pytest

from rumpus.client import Client, Refused
from rumpus_gateway.backend import models
from tests.studio.signing import MEMBERS_ONLY, OUR_SECRET, once_expired, token
from tests.support import riddle
from tests.support.retrying import persist
from tests.support.waiting import eventually

KEY = "the-key-of-the-backend"
KINDS = "matched", "first page", "private"
NOTHING, SPECTATOR, OWN, ANY = "nothing", "spectator", "own seat", "any seat"

# For each of KINDS, what a caller may watch: in an ordinary game, and in one that is `open`.
PUBLIC = [SPECTATOR, SPECTATOR, NOTHING], [ANY, SPECTATOR, NOTHING]
PLAYER = [OWN] * 3, [ANY] * 3
LINKED = [SPECTATOR] * 3, [ANY] * 3
BACKEND = [ANY] * 3, [ANY] * 3
SHUT_OUT = [NOTHING] * 3, [NOTHING] * 3
# A matched room has no master, so there they are a stranger.
MASTER = [SPECTATOR, OWN, OWN], [ANY] * 3

# For each caller: where guests may play, and where they may not.
RIGHTS = {
    "anonymous": (PUBLIC, SHUT_OUT),
    "guest": (PUBLIC, SHUT_OUT),
    "stranger": (PUBLIC, PUBLIC),
    "spectator": (PUBLIC, PUBLIC),
    "ann": (PLAYER, PLAYER),
    "leaver": (PLAYER, PLAYER),
    "master": (MASTER, MASTER),
    "forgotten": (PUBLIC, PUBLIC),
    "banned": (PUBLIC, SHUT_OUT),
    "expired": (PUBLIC, SHUT_OUT),
    "forged": (PUBLIC, SHUT_OUT),
    "link": (LINKED, LINKED),
    "revoked link": (PUBLIC, SHUT_OUT),
    "another round's link": (PUBLIC, SHUT_OUT),
    "link of the banned": (PUBLIC, SHUT_OUT),
    "link of the forgotten": (PUBLIC, SHUT_OUT),
    "backend": (BACKEND, BACKEND),
}
LINK_MAKERS = {
    "link": "ann",
    "revoked link": "leaver",
    "link of the banned": "banned",
    "link of the forgotten": "forgotten",
}


def variant(folder, name, replays, board="best"):
    file = folder / f"{name}_{replays}.py"
    source = Path(riddle.__file__).read_text()
    source = source.replace('name="best"', f'name="{board}"')
    file.write_text(source.replace('name="riddle",', f'name="{name}", replays="{replays}",'))
    return str(file)


def bearer(credential):
    return {"Authorization": f"Bearer {credential}"}


@pytest.fixture(scope="module")
def site(make_module_stack, tmp_path_factory):
    folder = tmp_path_factory.mktemp("games")
    stack = make_module_stack(
        gateways=0,
        matchmakers=0,
        workers=[],
        game_files=f"{riddle.__file__},{variant(folder, 'open', 'open')}",
        api_key=KEY,
        rate_limit=0,
        partitions=2,
        **MEMBERS_ONLY | {"guests": True, "secret": OUR_SECRET},
    )
    stack.add_scorekeeper(wait=False)
    stack.public = stack.add_gateway(wait=False)
    stack.members_only = stack.add_gateway(wait=False, guests=False)
    changed = f"{variant(folder, 'riddle', 'open')},{variant(folder, 'open', 'seats')}"
    stack.changed = stack.add_gateway(wait=False, game_files=changed)
    stack.uninstalled = stack.add_gateway(
        wait=False, game_files="[]", rate_limit=1000, address_work=30, trusted_proxies="127.0.0.1"
    )
    stack.populate(gateways=0, workers=["riddle", "open"])
    stack.rounds, stack.people = asyncio.run(set_the_scene(stack))
    return stack


@pytest.fixture
async def http(site):
    async with httpx.AsyncClient(base_url=f"{site.url}/api", timeout=60) as client:
        yield client


async def set_the_scene(stack):
    async with AsyncExitStack() as cleanup:
        http = await cleanup.enter_async_context(httpx.AsyncClient(base_url=f"{stack.url}/api", timeout=60))
        people = {"guest": await cleanup.enter_async_context(Client(stack.url))}
        for name in "ann", "leaver", "banned", "forgotten", "master", "spectator", "stranger":
            people[name] = await cleanup.enter_async_context(Client(stack.url, jwt=token(sub=f"id|{name}")))
        rounds = {}
        for game, kind in itertools.product(("riddle", "open"), KINDS):
            rounds[game, kind] = played = await play(people, game, kind)
            await stored(http, played.id)
            played.links = {}
            for caller, maker in LINK_MAKERS.items():
                made = await http.post(f"/replays/{played.id}/link", headers=bearer(people[maker].token))
                played.links[caller] = made.json()["link"]
            await http.delete(f"/replays/{played.id}/link", headers=bearer(people["leaver"].token))
        for one, other in itertools.pairwise([*rounds.values(), rounds["riddle", "matched"]]):
            one.links["another round's link"] = other.links["link"]
        await http.delete(f"/players/{people['forgotten'].uid}", headers=bearer(KEY))
        await http.put(f"/bans/{people['banned'].uid}", headers=bearer(KEY))

        private = rounds["riddle", "private"]
        for gateway, headers in itertools.product(
            [stack.public, stack.members_only],
            [bearer(people["banned"].token), {"Replay-Link": private.links["link of the banned"]}],
        ):

            async def is_refused(url=f"{gateway.url}/api/replays/{private.id}", headers=headers):
                return (await http.get(url, headers=headers)).status_code == 404

            await eventually(is_refused, "the ban to be known")
    return rounds, people


async def play(people, game, kind):
    ann, leaver = people["ann"], people["leaver"]
    seated = [people[name] for name in ("ann", "leaver", "banned", "forgotten")]
    if kind == "matched":
        for player in seated:
            await persist(lambda player=player: player.request("search", game=game))
        [gid] = {(await player.next("matched", timeout=60))["gid"] for player in seated}
    else:
        seated.insert(0, people["master"])
        gid = (await persist(lambda: people["master"].request("newgame", game=game)))["gid"]
    for player in seated:
        await player.join(gid)
    await people["spectator"].join(gid, watch=True)
    await ann.request("hint", gid=gid)
    await leaver.request("leave", gid=gid)
    result_id = await solve(ann, score=10 if kind == "first page" else None)
    for player in [*seated, people["spectator"]]:
        if player is not leaver:
            await player.request("leave", gid=gid)
    seats = {player.uid for player in seated if player is not people["forgotten"]}
    return SimpleNamespace(id=result_id, gid=gid, seats=seats)


async def solve(player, score=None):
    await player.request("solve", gid=player.gid, score=score)
    return (await eventually(lambda: player.state["$room"].get("result"), "the result"))["id"]


async def stored(http, result_id):
    async def is_there():
        return (await http.get(f"/replays/{result_id}", headers=bearer(KEY))).is_success

    await eventually(is_there, "the replay to be stored")


def headers_of(site, caller, played):
    if caller in played.links:
        return {"Replay-Link": played.links[caller]}
    if caller in site.people:
        return bearer(site.people[caller].token)
    anns = site.people["ann"].token
    others = {"expired": once_expired(anns), "forged": anns[:-4], "backend": KEY}
    return bearer(others[caller]) if caller in others else {}


async def check(site, http, gateway, caller, played, right):
    """Try it as a spectator, from the caller's own seat if they had one, and from two others."""
    headers = headers_of(site, caller, played)
    own = site.people[caller].uid if caller in site.people else None
    allowed = {ANY: played.seats, OWN: {own}}.get(right, set())
    unknown = await http.get(f"{gateway.url}/api/replays/{'0' * 28}", headers=headers)
    for seat in {None, site.people["ann"].uid, site.people["banned"].uid} | ({own} & played.seats):
        query = {"seat": seat} if seat else {}
        answer = await http.get(f"{gateway.url}/api/replays/{played.id}", params=query, headers=headers)
        case = caller, right, seat, answer.text[:200]
        assert "no-store" in answer.headers["Cache-Control"]
        if right == NOTHING:
            assert (answer.status_code, answer.text) == (404, unknown.text), case
            assert answer.headers.keys() == unknown.headers.keys()
        elif seat and seat not in allowed:
            signed_in = caller in site.people and not (caller == "guest" and gateway is site.members_only)
            assert answer.status_code == (403 if signed_in else 401), case
        else:
            assert answer.status_code == 200, case
            replay = models.Replay.model_validate_json(answer.content)
            # The seat of whoever is forgotten stays, under a uid that is nobody's.
            assert allowed <= set(replay.seats) and len(replay.seats) == len(allowed) + (right == ANY), case
            assert site.people["forgotten"].uid not in answer.text, case
            assert replay.can_share == (own in played.seats and caller != "banned"), case
            shown = {frame.data["secret"] for frame in replay.frames if frame.type == "state"}
            assert shown == {seat and f"secret of {seat}"}, case
            assert not any(secret in answer.text for secret in (played.gid, "id|", "an egg"))


@pytest.mark.parametrize("caller", RIGHTS)
async def test_every_caller_with_every_kind_of_round(site, http, caller):
    for gateway, by_game in zip((site.public, site.members_only), RIGHTS[caller], strict=True):
        for game, rights in zip(("riddle", "open"), by_game, strict=True):
            for kind, right in zip(KINDS, rights, strict=True):
                await check(site, http, gateway, caller, site.rounds[game, kind], right)


async def test_a_game_is_open_only_if_it_was_and_still_is(site, http):
    for game, caller in itertools.product(("riddle", "open"), ("anonymous", "ann", "link", "backend")):
        ordinary, _ = RIGHTS[caller][0]
        for kind, right in zip(KINDS, ordinary, strict=True):
            await check(site, http, site.changed, caller, site.rounds[game, kind], right)


async def test_a_round_is_private_again_when_its_board_or_its_game_is_removed(site, http, tmp_path):
    files = f"{riddle.__file__},{variant(tmp_path, 'open', 'open', board='other')}"
    renamed = await asyncio.to_thread(site.add_gateway, game_files=files)

    async def status(gateway, game):
        played = site.rounds[game, "first page"]
        return (await http.get(f"{gateway.url}/api/replays/{played.id}")).status_code

    assert await status(site.public, "open") == await status(renamed, "riddle") == 200
    assert await status(renamed, "open") == await status(site.uninstalled, "riddle") == 404


async def begin(site, cleanup, slow=False):
    players = [await cleanup.enter_async_context(Client(site.url)) for _ in range(2 if slow else 3)]
    gid = (await players[0].request("newgame", game="riddle", properties={"slow": slow}))["gid"]
    for player in players:
        await player.join(gid)
    await players[0].request("start", gid=gid)
    return players


async def test_a_link_is_revoked_at_once_by_its_maker_or_the_backend(site, http, cleanup):
    master, ann, bob = await begin(site, cleanup)
    result_id = await solve(ann)
    await stored(http, result_id)
    path = f"/replays/{result_id}/link"

    async def share(player):
        return (await http.post(path, headers=bearer(player.token))).json()

    async def works(made):
        answer = await http.get(f"/replays/{result_id}", headers={"Replay-Link": made["link"]})
        return answer.is_success

    anns, masters = await share(ann), await share(master)
    assert anns == await share(ann) != masters
    assert anns["url"] == f"{site.url}/replays/{result_id}#watch={anns['link']}"
    assert "text/html" in (await http.get(anns["url"])).headers["Content-Type"]
    assert (await Client(site.url).replay(result_id, link=anns["link"]))["game"] == "riddle"

    stranger, linked = bearer(site.people["stranger"].token), {"Replay-Link": anns["link"]}
    for method in "POST", "DELETE":
        for headers, status in ({}, 401), (linked, 401), (stranger, 404), (stranger | linked, 403):
            assert (await http.request(method, path, headers=headers)).status_code == status
        private = f"/replays/{site.rounds['riddle', 'private'].id}/link"
        for name, status in ("spectator", 404), ("forgotten", 404), ("banned", 403):
            answer = await http.request(method, private, headers=bearer(site.people[name].token))
            assert answer.status_code == status
    await http.delete(path, headers=bearer(bob.token))
    assert await works(anns)
    assert (await http.delete(path, headers=bearer(ann.token))).status_code == 204
    assert (await works(anns), await works(masters)) == (False, True)
    again = await share(ann)
    assert (await works(anns), await works(again)) == (False, True)
    await http.delete(path, headers=bearer(KEY))
    assert (await works(again), await works(masters)) == (False, False)


async def test_the_records_lead_to_replays_and_keep_the_games_record_from_the_public(site, http):
    ann, best = site.people["ann"], site.rounds["riddle", "first page"]
    rounds = (await http.get(f"/players/{ann.uid}/history")).json()["rounds"]
    assert {(each["id"], each["replay"], each["matched"], "record" in each) for each in rounds} == {
        (played.id, True, kind == "matched", False) for (_, kind), played in site.rounds.items()
    }
    [board] = (await http.get("/leaderboards/riddle?board=best")).json()["boards"]
    assert [entry["replay"] for entry in board["entries"]] == [best.id]
    results = models.Results.model_validate_json((await http.get("/results", headers=bearer(KEY))).content)
    assert (results.results[0].replay, results.results[0].record) == (True, {"answer": "an egg"})
    assert "/api/replays/{id}" in (await http.get("/openapi.json", headers=bearer(KEY))).json()["paths"]


async def test_a_large_replay_is_whole_and_uses_up_its_addresss_work(site, http, cleanup):
    _, ann, _ = await begin(site, cleanup)
    for _ in range(8):
        await ann.request("hint", gid=ann.gid, letters=250_000)
    sent = [(await ann.next("hinted"))["text"] for _ in range(8)]
    result_id = await solve(ann)
    await stored(http, result_id)
    replay = await ann.replay(result_id, seat=ann.uid)
    assert [frame["data"]["text"] for frame in replay["frames"] if frame["type"] == "hinted"] == sent
    for accepted, encoding in ("br, gzip;q=0.5", "gzip"), ("gzip;q=0", None), ("identity", None):
        headers = bearer(ann.token) | {"Accept-Encoding": accepted}
        answer = await http.get(f"/replays/{result_id}?seat={ann.uid}", headers=headers)
        assert (answer.headers.get("Content-Encoding"), answer.json()) == (encoding, replay)

    # This gateway allows an address little work.
    url = f"{site.uninstalled.url}/api/replays/{result_id}"
    statuses = [
        (await http.get(url, headers=bearer(ann.token) | {"X-Forwarded-For": address})).status_code
        for address in ("192.0.2.1", "192.0.2.1", "192.0.2.2")
    ]
    assert statuses == [200, 429, 200]


async def test_a_replay_opens_without_its_game_but_is_not_open(site):
    ann = site.people["ann"]
    elsewhere = Client(site.uninstalled.url, token=ann.token)
    assert (await elsewhere.replay(site.rounds["open", "private"].id, seat=ann.uid))["seats"] == [ann.uid]
    with pytest.raises(Refused, match="not_found"):
        await ann.replay("what/ever?")


async def test_the_round_so_far_is_only_for_a_slow_rooms_own_seat(site, http, cleanup):
    ann, bob = await begin(site, cleanup, slow=True)
    gid, path = ann.gid, f"/rooms/{ann.gid}/replay"
    watcher = await cleanup.enter_async_context(Client(site.url))
    await watcher.join(gid, watch=True)
    await bob.close()
    for _ in range(260):
        await ann.request("hint", gid=gid)

    so_far = await bob.round_so_far(gid.lower())
    states = [frame["data"] for frame in so_far["frames"] if frame["type"] == "state"]
    assert [*dict.fromkeys(state["hints"] for state in states)] == [*range(261)]
    assert {state["secret"] for state in states} == {f"secret of {bob.uid}"}
    assert (so_far["seats"], so_far["ended"], gid in str(so_far)) == ([bob.uid], None, False)
    assert [models.PublicStanding(**each).uid for each in so_far["players"]] == [ann.uid, bob.uid]

    no_room = await http.get(f"/rooms/{site.rounds['open', 'private'].gid}/replay", headers=bearer(bob.token))
    answer = await http.get(path, headers=bearer(watcher.token))
    assert (answer.status_code, answer.text) == (404, no_room.text)
    assert (await http.get(f"{path}?seat={ann.uid}", headers=bearer(bob.token))).status_code == 403
    for caller, status in ("anonymous", 401), ("expired", 404), ("banned", 403), ("backend", 403):
        headers = headers_of(site, caller, site.rounds["riddle", "private"])
        assert (await http.get(path, headers=headers)).status_code == status

    await solve(ann)
    assert (await http.get(path, headers=bearer(ann.token))).json()["reason"] == "no_round"
    _, live, _ = await begin(site, cleanup)
    answer = await http.get(f"/rooms/{live.gid}/replay", headers=bearer(live.token))
    assert (answer.status_code, answer.json()["reason"]) == (404, "not_slow")


async def test_an_expired_sign_in_gets_the_round_so_far_only_if_it_could_return_to_the_seat(
    site, http, cleanup
):
    cy = await cleanup.enter_async_context(Client(site.url, jwt=token(sub="id|cy")))
    di = await cleanup.enter_async_context(Client(site.url))
    left_behind = once_expired(cy.token)
    gid = (await cy.request("newgame", game="riddle", properties={"slow": True}))["gid"]
    for player in cy, di:
        await player.join(gid)
    await cy.request("start", gid=gid)
    for credential, status in (once_expired(cy.token), 200), (left_behind, 401):
        assert (await http.get(f"/rooms/{gid}/replay", headers=bearer(credential))).status_code == status
