"""The parts of one gateway process."""

from pydantic_core import from_json

from rumpus.game import Game
from rumpus.messages.replies import GameList, GameListing, ModeListing, SeatRange
from rumpus.messages.requests import ROOM_REQUESTS
from rumpus_bus.errors import StartupError
from rumpus_bus.messages.connections import new_gateway_id
from rumpus_bus.operations.mailer import Mailer
from rumpus_bus.redis_client.shards import ShardDown
from rumpus_bus.settings import Settings
from rumpus_bus.stored import account_key
from rumpus_gateway.identity import Tokens
from rumpus_gateway.lanes.health import Health
from rumpus_gateway.lanes.links import Links
from rumpus_gateway.lanes.lobby_feed import LobbyFeed
from rumpus_gateway.lanes.open_tables import OpenTables
from rumpus_gateway.languages import Languages
from rumpus_gateway.limits.addresses import Addresses
from rumpus_gateway.limits.ban_enforcer import BanEnforcer
from rumpus_gateway.limits.blocked_words import BlockedWords
from rumpus_gateway.limits.proxy_watch import ProxyWatch
from rumpus_gateway.limits.turns import Turns
from rumpus_gateway.made_up_names import Namers
from rumpus_gateway.transport.session import Session


class Gateway:
    def __init__(self, settings: Settings, mailer: Mailer, games: dict[str, type[Game]]) -> None:
        self.id = new_gateway_id()
        self.settings = settings
        self.mailer = mailer
        self.bus = bus = mailer.bus
        self.blocked_words = BlockedWords.read(settings.blocked_words)
        self.offer(games)
        self.sessions: set[Session] = set()
        """Every open socket, logged in or not."""
        self.draining = False
        self.health = Health(bus, games, settings.results)
        self.addresses = Addresses(settings)
        self.turns = Turns(self.addresses)
        self.links = Links(bus, self.id, self.health, self.addresses.bill, settings.rule_seconds)
        self._account_key: str | None = None
        self.verifier = None
        if settings.jwt_secret or settings.jwks_url:
            # Its libraries are a tenth of a gateway's memory.
            from rumpus_gateway.accounts.verifier import Verifier

            self.verifier = Verifier(settings)
        elif not settings.guests:
            raise StartupError(
                "with RUMPUS_GUESTS=false nobody could play: set RUMPUS_JWT_SECRET or RUMPUS_JWKS_URL"
            )
        self.ban_enforcer = BanEnforcer(bus, self.sessions)
        self.open_tables = OpenTables(bus, lambda: self.games, self.ban_enforcer, self.blocked_words)
        self.lobby_feed = LobbyFeed(bus, self.links.sessions.values(), lambda: self.games, self.open_tables)
        self.proxy_watch = ProxyWatch(bus, settings.trusted_proxies)

    def offer(self, games: dict[str, type[Game]]) -> None:
        """Set the games on offer. `rumpus dev` calls this again each time that it reloads its game."""
        self.games = games
        self.languages = Languages(self.settings, games)
        self.namers = Namers(self.languages, self.blocked_words)
        self.game_list = GameList(games=[_listing(rules) for rules in games.values()]).to_wire()
        own = {kind for rules in games.values() for kind in rules.spec.request_models}
        self.room_requests = own.union(each.type for each in ROOM_REQUESTS)

    async def account_key(self) -> str:
        """It is read for each use, since a scorekeeper may restore it. One dead shard keeps nobody out."""
        try:
            self._account_key = await account_key.read(self.bus)
        except ShardDown:
            if self._account_key is None:
                raise
        return self._account_key

    @property
    def tokens(self) -> Tokens:
        """A fail-over can change a new installation's secret, until a replica has confirmed it."""
        return Tokens(self.bus.installation.secret, self.settings)

    @property
    def ready(self) -> bool:
        return self.links.subscriber.ready and not self.draining and not self.health.refused


def _listing(rules: type[Game]) -> GameListing:
    spec = rules.spec
    options = rules.properties_model()
    default_mode = spec.mode_of(options())
    return GameListing(
        game=spec.name,
        title=spec.title,
        description=spec.description,
        seats=SeatRange(min=spec.seats.min, max=spec.seats.max),
        searchable=spec.search_size is not None,
        slow=spec.is_slow(options()),
        hosted=spec.hosted,
        web=spec.web is not None,
        bots=spec.bot is not None,
        modes=[
            ModeListing(
                name=mode.name,
                title=mode.title,
                properties=from_json(mode.properties_json()),
                slow=spec.is_slow(options.from_wire(mode.properties_json())),
            )
            for mode in spec.modes
        ],
        default_mode=default_mode.name if default_mode else None,
        properties=options.model_json_schema(),
        requests={kind: model.model_json_schema() for kind, model in spec.request_models.items()},
    )
