"""The parts of one gateway process."""

import asyncio

from rumpus.game import Game
from rumpus.messages.replies import GameList, GameListing, SeatRange
from rumpus_bus import envelopes
from rumpus_bus.bans import Bans
from rumpus_bus.bus import Bus
from rumpus_bus.settings import Settings
from rumpus_gateway.addresses import Addresses
from rumpus_gateway.blocked_words import BlockedWords
from rumpus_gateway.bulletin import Bulletin
from rumpus_gateway.health import Health
from rumpus_gateway.identity import Identities
from rumpus_gateway.links import Links
from rumpus_gateway.session import Session


class Gateway:
    def __init__(self, settings: Settings, bus: Bus, games: dict[str, type[Game]]) -> None:
        self.id = envelopes.new_gateway_id()
        self.settings = settings
        self.bus = bus
        self.games = games
        self.game_list = GameList(games=[_listing(rules) for rules in games.values()]).to_wire()
        self.sessions: set[Session] = set()
        """Every open socket, logged in or not."""
        self.login_deadlines: dict[Session, asyncio.TimerHandle] = {}
        self.draining = False
        self.health = Health(bus, games)
        self.addresses = Addresses(settings)
        self.links = Links(bus, self.id, self.health.is_absent, self.addresses.bill)
        self.bulletin = Bulletin(bus, self.links.sessions.values())
        self.identities = Identities(bus, settings)
        self.blocked_words = BlockedWords.read(settings.blocked_words)
        self.bans = Bans()

    @property
    def ready(self) -> bool:
        return self.links.subscriber.ready and not self.draining

    def cancel_login_deadline(self, session: Session) -> None:
        """Also for a socket that has closed, whose buffers the timer would hold."""
        if deadline := self.login_deadlines.pop(session, None):
            deadline.cancel()


def _listing(rules: type[Game]) -> GameListing:
    spec = rules.spec
    return GameListing(
        game=spec.name,
        title=spec.title,
        description=spec.description,
        seats=SeatRange(min=spec.seats.min, max=spec.seats.max),
        searchable=spec.search_size is not None,
        hosted=spec.hosted,
        web=spec.web is not None,
        properties=rules.properties_model().model_json_schema(),
        requests={kind: model.model_json_schema() for kind, model in spec.request_models.items()},
    )
