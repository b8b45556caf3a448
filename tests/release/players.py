"""Plays for ever with whichever `rumpus` is first on the path: `python -m tests.release.players URL TABLE...`

It prints where its client came from, and then each table's progress as lines of JSON. It ends when a move is
lost or made twice, or when a seat or a game is lost.
"""

import asyncio
import json
import sys
from contextlib import AsyncExitStack

import rumpus
from rumpus.client import Client
from tests.support.tables import Deals, Draws, Flags, Table

PAUSE_SECONDS = 0.1


class MatchedDraws(Draws):
    """Tic-tac-toe between strangers, where each move has a time limit and each round is rated."""

    async def open(self, url, cleanup):
        self.players = [await cleanup.enter_async_context(Client(url)) for _ in range(self.seats)]
        for player in self.players:
            await player.request("search", game=self.game)
        for player in self.players:
            self.gid = (await player.next("matched"))["gid"]
            await player.join(self.gid)
        return self


class Stones(Table):
    """Nim: start, take the fifteen stones one by one, and start again."""

    game = "nim"
    seats = 2
    STEPS = 16

    async def progress(self, state):
        self.turn = state.get("turn", self.players[0].uid)
        return state["round"] * self.STEPS - state.get("stones", 0)

    async def move(self, progress):
        [mover] = [player for player in self.players if player.uid == self.turn]
        if progress % self.STEPS:
            await mover.request("take", gid=self.gid, count=1)
        else:
            await mover.request("restart" if progress else "start", gid=self.gid)


class Bids(Table):
    """Liar's dice: start, then raise the bid as far as it goes."""

    game = "liarsdice"
    seats = 2
    BIDS = [{"count": count, "face": face} for count in range(1, 11) for face in range(2, 7)]

    async def progress(self, state):
        self.turn = state.get("turn", self.players[0].uid)
        return state["round"] + len(state.get("bids", []))

    async def step(self):
        if self.acknowledged <= len(self.BIDS):
            await super().step()

    async def move(self, progress):
        [mover] = [player for player in self.players if player.uid == self.turn]
        await mover.request("bid" if progress else "start", gid=self.gid, **self.BIDS[progress - 1])


TABLES = {"matched": MatchedDraws} | {kind.game: kind for kind in (Draws, Flags, Deals, Stones, Bids)}


def is_a_loss(push):
    """A player who is only `disconnected` still has a seat."""
    if push["type"] == "playerleft":
        return push["data"]["reason"] != "disconnected"
    return push["type"] == "roomclosed"


async def keep_playing(table):
    """Each table has its own pace, so that none runs out of time while it waits for another."""
    while True:
        await table.step()
        for player in table.players:
            losses = [push for push in player.unread if is_a_loss(push)]
            assert not losses, losses
        await asyncio.sleep(PAUSE_SECONDS)


async def play(url, names):
    print(rumpus.__file__, flush=True)
    async with AsyncExitStack() as cleanup, asyncio.TaskGroup() as group:
        tables = []
        for name in names:
            table = await TABLES[name]().open(url, cleanup)
            group.create_task(keep_playing(table))
            tables.append(table)
        while True:
            print(json.dumps({table.gid: table.acknowledged for table in tables}), flush=True)
            await asyncio.sleep(PAUSE_SECONDS)


if __name__ == "__main__":
    asyncio.run(play(sys.argv[1], sys.argv[2:]))
