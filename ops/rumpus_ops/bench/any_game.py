"""The load of any game that has a bot."""

import asyncio
from random import Random

from rumpus.client import Refused
from rumpus.game import Game, Request
from rumpus_ops.bench.party import Party, Player

_POLL_SECONDS = 0.05


def party_for(rules: type[Game]) -> type[Party]:
    spec = rules.spec
    masters = 1 if spec.hosted else 0

    class GamesParty(BotParty):
        game = spec.name
        sizes = range(spec.seats.min + masters, spec.seats.max + masters + 1)
        usual_size = sizes[0]

    GamesParty.rules = rules
    return GamesParty


class BotParty(Party):
    """A move is what the bot chooses. It is done once it is answered, and every socket has caught up."""

    rules: type[Game]

    def __init__(self, url: str, size: int) -> None:
        super().__init__(url, size)
        self._random = Random()
        self._options = self.rules.properties_model()()
        self._chosen: tuple[Player, Request] | None = None

    async def prepare(self) -> None:
        while not self._choose():
            if not await self._begin_round():
                await asyncio.sleep(_POLL_SECONDS)
            await self._catch_up()

    async def move(self) -> None:
        try:
            await self._send()
        except Refused as refused:
            if refused.error in ("rate_limited", "unavailable", "internal"):
                raise
            # A timer may have changed the game since the bot chose.
            await self._join()
            await self.prepare()
            await self._send()
        await self._catch_up()

    def _choose(self) -> bool:
        bot = self.rules.spec.bot
        assert bot
        for player in self._random.sample(self.players, len(self.players)):
            request = bot(player.client.state, player.client.uid, self._options, self._random)
            if request is not None:
                self._chosen = player, request
                return True
        return False

    async def _send(self) -> None:
        assert self._chosen
        player, request = self._chosen
        await player.client.request(request.type, **request.to_wire() | {"gid": self.gid})

    async def _begin_round(self) -> bool:
        """Every player is asked, since a game may want all of them to agree."""
        asked = False
        for client in (player.client for player in self.players):
            offered = {"start", "restart"}.intersection(client.state["actions"])
            if offered and not client.state["$room"]["underWay"]:
                await client.request(offered.pop(), gid=self.gid)
                await self._catch_up()
                asked = True
        return asked

    async def _catch_up(self) -> None:
        if self.rules.spec.auto_state:
            await asyncio.gather(*(player.client.request("ping") for player in self.players))
        else:
            await self._join()
