"""Word impostor's load: the master deals, each player votes, and the last vote reveals."""

from rumpus_ops.bench.party import Party, Player


class ImpostorParty(Party):
    """A deal is a move, done when every player has a word. So is a vote, done when it is answered."""

    game = "impostor"
    sizes = range(4, 26)  # with the master
    usual_size = 6

    def __init__(self, url: str, size: int) -> None:
        super().__init__(url, size)
        self._yet_to_vote: list[Player] = []

    async def move(self) -> None:
        master, *dealt = self.players
        if self._yet_to_vote:
            voter = self._yet_to_vote.pop()
            suspect = dealt[1] if voter is dealt[0] else dealt[0]
            await voter.client.request("vote", gid=self.gid, target=suspect.client.uid)
            return
        ended = master.view["round"]
        await master.client.request("newround", gid=self.gid)
        for player in self.players:
            await player.until(lambda view: view["round"] > ended)
        self._yet_to_vote = dealt

    async def recover(self) -> None:
        self._yet_to_vote = []
        await super().recover()
