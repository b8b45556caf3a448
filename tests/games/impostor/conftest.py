import pytest

from rumpus.testing import Playtest
from rumpus_games.impostor import Impostor

WORDS = {"secret": "Teapot", "impostor": "Samovar"}


class Party(Playtest):
    """A room whose master is Mia, with everyone joined and their pushes so far taken."""

    def __init__(self, players=("ann", "bob", "cy"), seed=0, **properties):
        super().__init__(Impostor, creator="mia", properties=properties, seed=seed)
        self.join("mia", *players)
        self.join("tv", watch=True)
        self.frames.clear()

    def deal(self, words=WORDS):
        """Start a round. Returns the impostors and then the rest."""
        self.send("mia", "newround", words=words)
        deal = self.game.deal
        return [*deal.impostors, *(uid for uid in self.table.players if uid not in deal.impostors)]

    def vote(self, votes):
        for voter, target in votes.items():
            self.send(voter, "vote", target=target)

    def kinds(self, device):
        return [frame["type"] for frame in self.take(device)]

    @property
    def result(self):
        return self.view(None)["result"]


@pytest.fixture
def party():
    return Party
