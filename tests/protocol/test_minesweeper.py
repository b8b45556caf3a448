"""Minesweeper through real processes."""

import asyncio
import json
from contextlib import AsyncExitStack

import pytest
from websockets.asyncio.client import connect

from rumpus.client import Client, Refused
from tests.games.minesweeper.boards import Seen, at, kinds
from tests.games.minesweeper.logician import Logician
from tests.support.waiting import eventually

BIGGEST = {"xCount": 100, "yCount": 100}


class Player(Client):
    """Keeps every frame, and the board that they add up to."""

    def __init__(self, url, **options):
        super().__init__(url, on_frame=lambda frame: self.frames.append(frame), **options)
        self.frames = []

    @property
    def seen(self):
        return Seen(self.frames)

    async def new_room(self, **properties):
        await self.join((await self.request("newgame", properties=properties))["gid"])
        return self.gid

    async def move(self, kind, cell, **data):
        return await self.request(kind, gid=self.gid, **at(*cell), **data)

    async def settle(self):
        """A room has one order, so by this reply all that happened before it has arrived."""
        await self.request("signal", gid=self.gid, value=None)


@pytest.fixture(scope="module")
def own_stack(make_module_stack):
    """With the usual limits at its first gateway, and none at its second."""
    stack = make_module_stack(matchmakers=0, workers=["minesweeper"])
    stack.add_gateway(rate_limit=0)
    return stack


@pytest.fixture
async def player():
    async with AsyncExitStack() as cleanup:
        yield lambda url, **options: cleanup.enter_async_context(Player(url, **options))


async def test_a_client_that_knows_only_the_minesweeper_section_plays_whole_games(stack):
    async with connect(stack.ws_url) as socket:
        seen = Seen()

        async def until(kind):
            while (frame := json.loads(await socket.recv()))["type"] != kind:
                seen.follow(frame)
            seen.follow(frame)
            return frame["data"]

        async def ask(kind, **data):
            await socket.send(json.dumps({"type": kind, "data": data}))
            reply = await until(kind)
            assert reply["result"], reply
            return reply

        await ask("login")
        gid = (await ask("newgame", properties={"mineCount": 15, "noGuess": True}))["gid"]
        await ask("join", gid=gid)
        assert (await until("gameinfo"))["usercount"] == 1

        logician, cell = Logician(9, 9), (4, 4)
        while True:
            await ask("click", gid=gid, **at(*cell))
            await until("opencells")
            if len(seen.opened) == 81 - 15:
                break
            cell = min(logician.safe_cells(seen.opened))
            for mine in logician.mines - seen.flags.keys():
                await ask("check", gid=gid, **at(*mine), checkState=True)
                await until("checkcell")
        assert await until("endgame") == {"gid": gid, "result": True}

        await ask("restart", gid=gid, properties={"mineCount": 40, "noGuess": False})
        assert (await until("join"))["properties"]["mineCount"] == 40
        for cell in [(x, y) for y in range(9) for x in range(9)]:
            if cell not in seen.opened:
                await ask("click", gid=gid, **at(*cell))
                frame = json.loads(await socket.recv())
                while frame["type"] not in ("opencells", "endgame"):
                    frame = json.loads(await socket.recv())
                seen.follow(frame)
                if seen.end:
                    break
        assert (seen.end["result"], seen.end["mine"][0], len(seen.end["mine"])) == (False, list(cell), 40)
        await ask("leave", gid=gid)


async def test_players_who_race_for_the_same_cells_are_left_with_one_board(stack, player):
    ann, bob = await player(stack.gateways[0].url), await player(stack.gateways[1].url, binary=True)
    gid = await ann.new_room(xCount=30, yCount=16, mineCount=99, lives=100)
    await bob.join(gid)
    moves = []
    for cell in [(x, y) for x in range(0, 30, 3) for y in (2, 9)]:
        moves += [ann.move("check", cell, checkState=True), bob.move("click", cell)]
        moves += [each.move("click", (cell[0], 15)) for each in (ann, bob)]
        moves += [each.move("check", (cell[0], 0), checkState=True) for each in (ann, bob)]
    replies = await asyncio.gather(*moves, return_exceptions=True)
    assert {reply.error for reply in replies if not isinstance(reply, dict)} == {"illegal"}

    late = await player(stack.url)
    await late.join(gid)
    await asyncio.gather(*(each.settle() for each in (ann, bob, late)))
    assert ann.seen == bob.seen == late.seen
    assert ann.seen.opened and not ann.seen.opened.keys() & ann.seen.flags.keys()


async def test_a_restart_moves_everyone_to_the_new_board(stack, player):
    ann, bob = await player(stack.gateways[0].url), await player(stack.gateways[1].url)
    await bob.join(await ann.new_room(**BIGGEST, mineCount=9999))
    await ann.move("click", (50, 50))
    await ann.settle()
    ann.frames.clear()
    await bob.request("restart", gid=bob.gid)
    await ann.settle()
    frames = [frame for frame in ann.frames if frame["type"] != "stats"]
    assert kinds(frames) == ["join", "state", "gameinfo", "signal"]
    assert "id" not in frames[0]
    assert (ann.state["round"], ann.state["screen"]) == (2, "play")


async def test_newgame_says_why_it_refuses(stack, player):
    ann = await player(stack.url)
    with pytest.raises(Refused, match=r"invalid: .* from 2 to 100"):
        await ann.new_room(xCount=101)
    with pytest.raises(Refused, match="invalid: That is too dense for no guessing"):
        await ann.new_room(mineCount=40, noGuess=True)


async def test_quick_play_pairs_strangers_on_one_board(stack, player):
    pair = [await player(gateway.url) for gateway in stack.gateways]
    for each in pair:
        await each.request("search", game="minesweeper")
    for each in pair:
        await eventually(lambda each=each: "matched" in kinds(each.frames), "a match")
        await each.join(each.frames[kinds(each.frames).index("matched")]["data"]["gid"])
    await pair[0].move("click", (4, 4))
    await pair[1].settle()
    assert pair[1].seen.opened[4, 4] == 0


async def test_a_search_outlives_its_worker_and_holds_up_no_other_room(own_stack, player):
    ann, bob = [await player(own_stack.gateways[1].url) for _ in range(2)]
    await ann.new_room(**BIGGEST, mineCount=2100, noGuess=True)
    await bob.new_room()
    worker = own_stack.workers["minesweeper"][0]

    async def caught_searching():
        await ann.request("restart", gid=ann.gid, abandon=True)
        await ann.move("click", (0, 0))
        await asyncio.gather(ann.move("check", (99, 99), checkState=True), bob.move("chord", (4, 4)))
        return not ann.seen.opened

    await eventually(caught_searching, "another room to be answered during a search")
    worker.kill()
    await asyncio.to_thread(worker.start)
    await eventually(lambda: ann.seen.flags, "the board, and then the flag")
    assert (ann.seen.opened[0, 0], list(ann.seen.flags)) == (0, [(99, 99)])


async def test_spamming_the_biggest_board_is_rate_limited_and_other_rooms_play_on(own_stack, player):
    bystander = await player(own_stack.url)
    await bystander.new_room()

    async def accepted_until_limited(spammer, *requests):
        for done in range(100):
            kind, data = requests[done % len(requests)]
            try:
                await spammer.request(kind, gid=spammer.gid, **data)
            except Refused as refused:
                assert refused.error == "rate_limited"
                return done
            spammer.frames.clear()
            if done % 4 == 0:
                await bystander.move("check", (0, 0), checkState=done % 8 == 0)
        pytest.fail("a whole burst of heavy requests was let through")

    joiner, restarter = await player(own_stack.url), await player(own_stack.url)
    for spammer in (joiner, restarter):
        await spammer.new_room(**BIGGEST, mineCount=1)
        await spammer.move("click", (50, 50))
    assert await accepted_until_limited(joiner, ("join", {})) > 0
    assert await accepted_until_limited(restarter, ("restart", {"abandon": True}), ("click", at(50, 50))) > 0
    await bystander.move("click", (8, 8))


async def test_a_new_socket_does_not_escape_the_cost_of_big_joins(make_stack):
    stack = make_stack(matchmakers=0, workers=["minesweeper"], address_work=100)
    async with Client(stack.url) as player:
        emptiest = {"xCount": 100, "yCount": 100, "mineCount": 1}
        gid = (await player.request("newgame", properties=emptiest))["gid"]
        await player.join(gid)
        await player.request("click", gid=gid, coordinates={"x": 0, "y": 0})
        with pytest.raises(Refused, match="big requests from your network"):
            for _ in range(100):
                async with Client(stack.url) as newcomer:
                    await newcomer.join(gid)
        await player.request("chat", gid=gid, text="Those who are in play on.")
