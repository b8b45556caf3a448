"""What each route of the API does."""

import json
from collections.abc import Awaitable, Callable
from typing import Any, NamedTuple

import msgspec
from pydantic import BaseModel, ValidationError
from starlette.requests import Request

from rumpus.codes import read_code
from rumpus.game import Game, Spec
from rumpus.loose_options import as_meant
from rumpus.messages import Refused
from rumpus.messages.replies import RoomList
from rumpus.names import friendly_name
from rumpus.room.inputs import Reservation
from rumpus.unknown_options import known_options, unknown_options
from rumpus_bus.messages.letters import DescribeRoom
from rumpus_bus.messages.questions import ResultsAfter
from rumpus_bus.operations import moderation, scorekeeper
from rumpus_bus.operations.booking import Booking
from rumpus_bus.operations.status import status
from rumpus_bus.stored import account_key, bans, player_rooms
from rumpus_gateway.accounts.users import fitted_name, uid_of, usable_name
from rumpus_gateway.backend import models
from rumpus_gateway.gateway import Gateway
from rumpus_gateway.lanes.health import absence_of
from rumpus_gateway.lanes.link import OUT_OF_MEMORY


class Operation(NamedTuple):
    method: str
    path: str
    run: Callable[[Gateway, Request, Any], Awaitable[object]]
    """The handler, which is given the checked body or query. Its docstring goes into the OpenAPI document."""
    status: int
    gives: type[BaseModel] | None = None
    takes: type[BaseModel] | None = None


async def make_room(gateway: Gateway, request: Request, asked: models.NewRoom) -> object:
    """Make a room with reserved seats. The same Idempotency-Key gets the same room."""
    game = asked.game.strip().lower()
    rules = gateway.games.get(game)
    properties = json.dumps(asked.properties, sort_keys=True).encode()
    if rules:
        properties = as_meant(rules.properties_model(), properties, quoted_numbers=True)
    key = await account_key.read(gateway.bus)
    namer = await gateway.namers.of(None)
    reservation = _reservation(asked, key, models.Naming(usable_name, namer.make_up))
    # A retry is known by this one, so it must not change with the server's languages.
    as_asked = _reservation(asked, key, models.Naming(fitted_name, friendly_name))
    booking = Booking(game, properties, reservation, as_asked, request.headers.get("Idempotency-Key"))
    # An earlier try may yet make the room, so it is too late to refuse this one.
    if not await booking.was_tried(gateway.bus):
        _check(gateway, booking)
    gid = await booking.make(gateway.mailer)
    return {"gid": gid, "url": _url(request, gid)}


def _check(gateway: Gateway, booking: Booking) -> None:
    rules = gateway.games.get(booking.game)
    if rules is None:
        raise Refused("invalid", f"game: There is no such game. This server has {', '.join(gateway.games)}.")
    _check_options(rules, booking.properties)
    _check_seats(rules.spec, booking.reservation)
    if gateway.health.nearly_full:
        raise Refused("unavailable", OUT_OF_MEMORY)
    if gateway.health.is_absent(booking.game):
        raise Refused("unavailable", absence_of(booking.game))


def _check_options(rules: type[Game], properties: bytes) -> None:
    """Refuse options that are invalid, or that the game would drop."""
    model = rules.properties_model()
    if unknown := unknown_options(model, properties):
        known = ", ".join(known_options(model)) or "none"
        raise Refused(
            "invalid",
            f"properties.{unknown[0][:80]}: There is no such option. {rules.spec.title} has {known}.",
        )


def _check_seats(spec: Spec, reservation: Reservation) -> None:
    players = [invitee.uid for invitee in reservation.invitees if invitee.playing]
    least = spec.seats.min if spec.waits_for_players else 1
    if len(set(players)) < len(players) or not least <= len(players) <= spec.seats.max:
        count = f"{least} to {spec.seats.max}" if least < spec.seats.max else least
        raise Refused("invalid", f"players: {spec.title} takes {count} different players.")
    if spec.hosted and reservation.host is None:
        raise Refused("invalid", f"host: {spec.title} needs one.")
    if not spec.hosted and reservation.host not in (None, *players):
        raise Refused("invalid", f"host: In {spec.title}, the host is one of the players.")


def _reservation(asked: models.NewRoom, key: str, naming: models.Naming) -> Reservation:
    invitees = [player.as_invitee(key, naming) for player in asked.players]
    host = asked.host
    if isinstance(host, str):
        named = (
            player
            for player, invitee in zip(asked.players, invitees, strict=True)
            if host == invitee.account or host.lower() == invitee.uid
        )
        host = next(named, models.Player(account=host))
    owner = host.as_invitee(key, naming, playing=False) if host else None
    if owner and all(invitee.uid != owner.uid for invitee in invitees):
        invitees.append(owner)
    return Reservation(invitees, owner.uid if owner else None, asked.seconds, asked.rated)


async def read_room(gateway: Gateway, request: Request, _: None) -> object:
    """Who is in a room, and what a spectator sees."""
    gid, lane = await moderation.find(gateway.bus, _code(request))
    receipt = await gateway.mailer.send(lane, DescribeRoom(gid))
    people = [person._asdict() for person in await moderation.who(gateway.bus, gid)]
    if not receipt.accepted:
        raise Refused("unavailable", "The game cannot show that room. See its worker's log.")
    return {
        "gid": gid,
        "url": _url(request, gid),
        "game": lane.service,
        "players": people,
        # What is stored may be nested too deep to parse.
        "state": msgspec.json.decode(receipt.answer, type=dict[str, msgspec.Raw])["data"],
    }


async def close_room(gateway: Gateway, request: Request, _: None) -> None:
    """Close a room, and tell everyone in it."""
    await moderation.close(gateway.mailer, _code(request))


async def list_results(gateway: Gateway, request: Request, query: models.ResultsQuery) -> object:
    """Every result once, from the oldest."""
    return msgspec.Raw(await scorekeeper.ask(gateway.mailer, ResultsAfter(int(query.after), query.limit)))


async def list_bans(gateway: Gateway, request: Request, _: None) -> object:
    """The banned uids, addresses and ranges."""
    return {"bans": sorted(map(bans.target_of, (await bans.read(gateway.bus)).stored))}


async def ban(gateway: Gateway, request: Request, query: models.BanQuery) -> None:
    """Disconnect a uid, an address or a range, and keep it out."""
    await moderation.ban(gateway.bus, moderation.read_ban(request.path_params["target"]), force=query.force)


async def unban(gateway: Gateway, request: Request, _: None) -> None:
    """Lift a ban."""
    await moderation.unban(gateway.bus, moderation.read_ban(request.path_params["target"]))


async def read_status(gateway: Gateway, request: Request, _: None) -> object:
    """Replicas, backlogs, rooms and warnings."""
    return (await status(gateway.bus, gateway.games, bool(gateway.settings.games))).to_json()


async def forget(gateway: Gateway, request: Request, _: None) -> None:
    """Erase a player's name and record."""
    await scorekeeper.forget(gateway.mailer, moderation.read_uid(request.path_params["uid"]))


async def list_player_rooms(gateway: Gateway, request: Request, _: None) -> object:
    """A player's slow rooms that are waiting or under way. Those that wait for the player come first."""
    return (await player_rooms.read(gateway.bus, moderation.read_uid(request.path_params["uid"]))).to_wire()


async def read_account(gateway: Gateway, request: Request, _: None) -> object:
    """The uid that an account has, or will have when it first plays."""
    account = request.path_params["account"]
    uid = uid_of(account, await account_key.read(gateway.bus))
    try:
        return models.Account(account=account, uid=uid).model_dump()
    except ValidationError as error:
        raise Refused.because_of(error) from None


def _code(request: Request) -> str:
    if (gid := read_code(request.path_params["gid"])) is None:
        raise Refused("not_found", "No room could have that code.")
    return gid


def _url(request: Request, gid: str) -> str:
    return f"{request.state.site}/r/{gid}"


OPERATIONS = [
    Operation("POST", "/api/rooms", make_room, 201, models.RoomMade, models.NewRoom),
    Operation("GET", "/api/rooms/{gid}", read_room, 200, models.Room),
    Operation("DELETE", "/api/rooms/{gid}", close_room, 204),
    Operation("GET", "/api/results", list_results, 200, models.Results, models.ResultsQuery),
    Operation("GET", "/api/bans", list_bans, 200, models.Bans),
    Operation("PUT", "/api/bans/{target:path}", ban, 204, takes=models.BanQuery),
    Operation("DELETE", "/api/bans/{target:path}", unban, 204),
    Operation("GET", "/api/status", read_status, 200, models.Status),
    Operation("DELETE", "/api/players/{uid}", forget, 204),
    Operation("GET", "/api/players/{uid}/rooms", list_player_rooms, 200, RoomList),
    Operation("GET", "/api/accounts/{account:path}", read_account, 200, models.Account),
]
