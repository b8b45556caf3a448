"""Plays every game for ever, with whichever `rumpus` is first on the path. A lost move ends it."""

import asyncio
import sys
from contextlib import AsyncExitStack

import rumpus
from tests.support.tables import Deals, Draws, Flags, Table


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


async def play(url):
    print(rumpus.__file__, flush=True)
    async with AsyncExitStack() as cleanup:
        tables = [await kind().open(url, cleanup) for kind in (Draws, Flags, Deals, Stones, Bids)]
        while True:
            await asyncio.gather(*(table.step() for table in tables))
            print("lap", flush=True)
            await asyncio.sleep(0.2)


if __name__ == "__main__":
    asyncio.run(play(sys.argv[1]))
