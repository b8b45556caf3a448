"""Identity, counts and matchmaking, with the players on different gateways."""

import asyncio
from collections import Counter
from contextlib import AsyncExitStack

import pytest

from rumpus.client import Client, Refused
from tests.support.wire import wire


@pytest.fixture(scope="module")
def quiet(make_module_stack):
    """A stack of its own, since the counts and the seeks are everyone's."""
    return make_module_stack(gateways=2, matchmakers=2, rate_limit=0, grace_seconds=0)


@pytest.fixture
async def connect(quiet):
    async with AsyncExitStack() as cleanup:
        yield lambda gateway, **options: cleanup.enter_async_context(
            Client(quiet.gateways[gateway].url, **options)
        )


async def test_a_token_is_the_same_player_anywhere_under_the_latest_name(connect):
    ann = await connect(0, name="  Ann ")
    first_token = ann.token
    assert ann.name == "Ann"
    assert (await ann.request("setname", name="Annie"))["name"] == "Annie"
    for token in first_token, ann.token:
        again = await connect(1, token=token, name="Ignored", binary=True)
        assert (again.uid, again.name) == (ann.uid, "Annie")
    stranger = await connect(1)
    assert stranger.uid != ann.uid
    assert stranger.name


async def test_a_device_that_was_already_open_sits_down_under_the_new_name(connect):
    ann = await connect(0, name="Ann")
    phone = await connect(1, token=ann.token)
    await ann.request("setname", name="Annie")
    state = await phone.join((await phone.request("newgame", game="tictactoe"))["gid"])
    assert [player["name"] for player in state["players"]] == ["Annie"]


async def test_a_refused_login_does_not_use_up_a_device_link(quiet, connect):
    ann = await connect(0, name="Ann")
    link = (await ann.request("linkdevice"))["link"]
    async with wire(quiet.ws_url, login=False) as phone:
        assert (await phone.ask("login", link=link, uid="another"))["error"] == "unauthorized"
        assert (await phone.ask("login", link=link, name=""))["name"] == "Ann"


async def test_the_games_are_listed_with_their_options(connect):
    games = {each["game"]: each for each in (await (await connect(0)).request("games"))["games"]}
    assert games["tictactoe"]["seats"] == {"min": 2, "max": 2}
    assert [games[name]["searchable"] for name in ("tictactoe", "minesweeper", "impostor")] == [
        True,
        True,
        False,
    ]
    assert games["minesweeper"]["properties"]["properties"]["mineCount"]["default"] == 10


async def test_the_counts_follow_players_and_rounds(connect):
    ann, bob = await connect(0), await connect(1)
    await connect(1, token=ann.token)
    await ann.next("stats", users=2, games=0)
    gid = (await ann.request("newgame", game="tictactoe"))["gid"]
    await ann.join(gid)
    await bob.join(gid)
    await ann.next("stats", users=2, games=1)
    ann.unread.clear()
    await bob.close()
    await ann.next("stats", users=1, games=0)


async def test_seekers_are_listed_and_can_be_challenged(connect):
    ann, bob = await connect(0, name="Ann"), await connect(1)
    await ann.request("search", game="tictactoe")
    await bob.request("lobby", watch=True)
    seeker = {"uid": ann.uid, "name": "Ann", "game": "tictactoe"}
    assert await bob.next("seekers") == {"seekers": [seeker], "total": 1}
    await ann.request("setname", name="Annie")
    await bob.next("seekers", seekers=[seeker | {"name": "Annie"}])
    with pytest.raises(Refused, match="illegal: You cannot play yourself"):
        await ann.request("challenge", target=ann.uid)
    await bob.request("challenge", target=ann.uid)
    match = await ann.next("matched")
    assert await bob.next("matched") == match
    await bob.next("seekers", total=0)
    await ann.join(match["gid"])
    state = await bob.join(match["gid"])
    assert (state["screen"], state["turn"], state["clock"]) == ("play", ann.uid, 30)


async def test_a_seek_ends_on_cancelling_and_on_closing(connect):
    watcher, ann = await connect(0), await connect(1)
    await watcher.request("lobby", watch=True)
    await watcher.next("seekers", total=0)
    for end in lambda: ann.request("cancelsearch"), ann.close:
        await ann.request("search", game="tictactoe")
        await watcher.next("seekers", total=1)
        await end()
        await watcher.next("seekers", total=0)


async def test_a_crowd_is_paired_once_each(connect):
    crowd = [await connect(number % 2) for number in range(60)]
    await asyncio.gather(*(player.request("search", game="tictactoe") for player in crowd))
    gids = [(await player.next("matched"))["gid"] for player in crowd]
    assert set(Counter(gids).values()) == {2}
    for player, gid in zip(crowd, gids, strict=True):
        assert player.uid in [each["uid"] for each in (await player.join(gid))["players"]]
        assert not [frame for frame in player.unread if frame["type"] == "matched"]
