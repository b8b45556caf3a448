"""The requests that find a room, or make one."""

import time
from contextlib import suppress

import msgspec
from pydantic_core import to_json

from rumpus.canonical_options import as_text, canonical
from rumpus.codes import read_code
from rumpus.game import Spec
from rumpus.messages import Refused, Sentence, requests
from rumpus.messages.refusals import not_searching
from rumpus.records import pack
from rumpus.room import slow
from rumpus.room.expiry import SignIn
from rumpus_bus import keys
from rumpus_bus.errors import BusError, NotApplied
from rumpus_bus.stored import codes, player_rooms, results, seeks
from rumpus_gateway.gateway import Gateway
from rumpus_gateway.lanes.health import absence_of
from rumpus_gateway.lanes.link import OUT_OF_MEMORY
from rumpus_gateway.lanes.places import Place
from rumpus_gateway.requests.invitations import invitation, room_path
from rumpus_gateway.requests.outcomes import Forward, Reply
from rumpus_gateway.requests.players import player_of, with_latest_name
from rumpus_gateway.transport.decoding import Incoming
from rumpus_gateway.transport.session import Session

_QR_CODE_COST = 3
_HALF_A_ROOM = 0.5
_LARGEST_SEARCH = 1000


async def games(gateway: Gateway, session: Session, request: Incoming) -> Reply:
    return Reply(gateway.game_list)


async def lobby(gateway: Gateway, session: Session, request: Incoming) -> Reply:
    if not requests.Lobby.from_wire(request.json()).watch:
        gateway.lobby_feed.unwatch(session)
        return Reply()
    return Reply(then=await gateway.lobby_feed.watch(session))


async def search(gateway: Gateway, session: Session, request: Incoming) -> Forward:
    asked = requests.Search.from_wire(request.json())
    spec = _spec(gateway, asked.game)
    if spec.search_size is None:
        raise Refused(
            "invalid",
            "{game} cannot be searched for. Start a room, and invite others.",
            game=Sentence(spec.title),
        )
    model = gateway.games[spec.name].properties_model()
    options = model.from_wire(to_json(asked.properties))
    if spec.is_slow(options):
        raise Refused(
            "invalid", "A slow game cannot be searched for. Start a room, and list it as an open table."
        )
    chosen = as_text(canonical(options))
    properties = "" if chosen == as_text(canonical(model.from_wire(b"{}"))) else chosen
    if len(properties) > _LARGEST_SEARCH:
        raise Refused(
            "invalid",
            Sentence.plural(
                "A search's options may take at most {count} byte.",
                "A search's options may take at most {count} bytes.",
                _LARGEST_SEARCH,
            ),
        )
    _allow_a_room(gateway, session, spec.name, _HALF_A_ROOM)
    mode = spec.mode_of(options)
    rating = await results.settled_rating(gateway.bus, spec.name, session.uid, mode.name if mode else None)
    await _refresh_name(gateway, session)
    return Forward(
        _seeks_home(gateway, session),
        to_json({"game": spec.name, "chosen": properties, "rating": rating}),
    )


async def challenge(gateway: Gateway, session: Session, request: Incoming) -> Forward:
    target = requests.Challenge.from_wire(request.json()).target
    _allow_a_room(gateway, session, keys.SEEKS, _HALF_A_ROOM)
    if target == session.uid:
        # Translators: That is, play against yourself.
        raise Refused("illegal", "You cannot play yourself.")
    await _refresh_name(gateway, session)
    try:
        seek = await seeks.read(gateway.bus, target)
    except BusError as error:
        raise NotApplied(error) from None
    if seek is None or seek.gid:
        raise not_searching()
    return Forward(_seeks_home(gateway, session), pack(seek))


async def cancel_search(gateway: Gateway, session: Session, request: Incoming) -> Forward:
    return Forward(_seeks_home(gateway, session), b"{}")


def _seeks_home(gateway: Gateway, session: Session) -> Place:
    return Place(gateway.bus.lane(keys.SEEKS, session.uid), session.uid)


async def new_game(gateway: Gateway, session: Session, request: Incoming) -> Forward:
    asked = requests.NewGame.from_wire(request.json())
    game = _spec(gateway, asked.game).name
    gid = await _allot_code(gateway, session, game)
    await _allow_a_slow_room(gateway, session, game, to_json(asked.properties))
    return Forward(Place(gateway.bus.lane(game, gid), gid), to_json(asked.properties))


async def switch(gateway: Gateway, session: Session, request: Incoming) -> Forward:
    """Check the next game and allot its room's code here, since the old room knows nothing of other games."""
    asked = requests.Switch.from_wire(request.json())
    game = _spec(gateway, asked.game).name
    gateway.games[game].properties_model().from_wire(to_json(asked.properties or {}))
    request.data |= {"game": game, "to": await _allot_code(gateway, session, game)}
    await _allow_a_slow_room(gateway, session, game, to_json(asked.properties or {}), code_in(request))
    return await to_its_room(gateway, session, request)


async def _allow_a_slow_room(
    gateway: Gateway, session: Session, game: str, properties: bytes, leaving: str | None = None
) -> None:
    rules = gateway.games[game]
    if rules.spec.slow and rules.spec.is_slow(rules.properties_model().from_wire(properties)):
        if await player_rooms.is_full(gateway.bus, session.uid, leaving):
            raise slow.too_many_rooms()
        gateway.addresses.spend(session.address, "slow_rooms")


async def _allot_code(gateway: Gateway, session: Session, game: str) -> str:
    _allow_a_room(gateway, session, game)
    gid = await codes.unused(gateway.bus)
    gateway.addresses.remember_code(session.address, gid)
    return gid


async def join(gateway: Gateway, session: Session, request: Incoming) -> Forward:
    requests.Join.from_wire(request.json())
    forward = await to_its_room(gateway, session, request)
    await _refresh_name(gateway, session)
    return forward


async def to_its_room(gateway: Gateway, session: Session, request: Incoming) -> Forward:
    """Forward a request to the room that its code names, since the connection may not be in that room."""
    named = code_in(request)
    found = await codes.find(gateway.bus, named) if named else None
    if named and named not in gateway.open_tables.public_codes:
        gateway.addresses.try_code(session.address, named, right=found is not None)
    if not found:
        raise Refused("not_found", "There is no room with that code. It may have closed.")
    gid, game = found
    if game not in gateway.games:
        raise Refused("unavailable", absence_of(game))
    # This costs nothing, but refuses an address that has overdrawn its work.
    gateway.addresses.spend(session.address, "work", 0)
    if request.kind in (requests.Join.type, requests.Peek.type):
        vouched_at = min(time.time(), session.signed_in.expires) if session.signed_in else None
        sign_in = SignIn(session.expired, vouched_at)
        if request.kind == requests.Join.type and gateway.games[game].spec.slow:
            # Only the room knows whether it is slow, and whether this would be a new seat.
            sign_in.at_limit = await player_rooms.is_full(gateway.bus, session.uid)
        # Every field is overwritten, since the room takes one that it cannot read for a good sign-in.
        request.data |= msgspec.to_builtins(sign_in)
    return Forward(Place(gateway.bus.lane(game, gid), gid), request.json(), redirected=gid != named)


async def invite(gateway: Gateway, session: Session, request: Incoming) -> Reply:
    path = room_path(requests.Invite.from_wire(request.json()).gid)
    if session.rate_limiter:
        session.rate_limiter.charge(_QR_CODE_COST)
    return Reply(invitation(session.site, path).to_wire())


def code_in(request: Incoming) -> str | None:
    typed = request.data.get("gid")
    if not isinstance(typed, str):
        # Translators: `gid` is a field of the protocol. A translation may leave it out.
        raise Refused("invalid", "gid: It must be a room's code.")
    return read_code(typed)


async def _refresh_name(gateway: Gateway, session: Session) -> None:
    """The player may have renamed on another device. An old name is no reason to keep them from a game."""
    with suppress(BusError):
        player = await with_latest_name(gateway, player_of(session))
        if not gateway.blocked_words.found_in(player.name):
            session.name = player.name


def _spec(gateway: Gateway, game: str) -> Spec:
    rules = gateway.games.get(game.strip().lower())
    if rules is None:
        raise Refused(
            "not_found", "There is no such game. This server has {games}.", games=list(gateway.games)
        )
    return rules.spec


def _allow_a_room(gateway: Gateway, session: Session, service: str, share: float = 1) -> None:
    if gateway.health.nearly_full:
        raise Refused("unavailable", OUT_OF_MEMORY)
    if gateway.health.is_absent(service):
        raise Refused("unavailable", absence_of(service))
    gateway.addresses.spend(session.address, "rooms", share)
