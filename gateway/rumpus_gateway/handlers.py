"""The requests that the gateway answers itself, or must look into before passing on.

A handler ends in one of three ways: it calls `_answer`, it calls `Link.ask`, or it raises `Refused`.
"""

from collections.abc import Awaitable, Callable
from contextlib import suppress

from pydantic_core import to_json

from rumpus import frames
from rumpus.codes import new_code, read_code
from rumpus.game import Spec
from rumpus.messages import Model, Refused, requests
from rumpus.messages.replies import DeviceLink, LoggedIn, Named
from rumpus_bus import envelopes, keys
from rumpus_bus.errors import BusError
from rumpus_gateway.gateway import Gateway
from rumpus_gateway.identity import DEVICE_LINK_SECONDS, Player, friendly_name
from rumpus_gateway.incoming import Incoming
from rumpus_gateway.invitations import invitation
from rumpus_gateway.link import OUT_OF_MEMORY
from rumpus_gateway.links import absence_of
from rumpus_gateway.session import Session

Handler = Callable[[Gateway, Session, Incoming], Awaitable[None]]

_QR_CODE_COST = 3
_RETURNING_PLAYER = 0.2
_HALF_A_ROOM = 0.5


def typed_gid(request: Incoming) -> str:
    gid = request.data.get("gid")
    if not isinstance(gid, str):
        raise Refused("invalid", "gid: It must be a room's code.")
    return gid


async def login(gateway: Gateway, session: Session, request: Incoming) -> None:
    if request.data.get("token") is not None or request.data.get("link") is not None:
        request.data.pop("name", None)
    asked = requests.Login.from_wire(request.json())
    if session.uid:
        raise Refused("illegal", "This connection is already logged in.")
    _check_not_banned(gateway, session, uid="")
    cost = 1 if asked.link is None and asked.token is None else _RETURNING_PLAYER
    gateway.addresses.spend(session.address, "logins", cost)
    try:
        player = await _identify(gateway, asked)
    except BusError:
        # A crowd that retries through an outage must have its allowance when the outage ends.
        gateway.addresses.refund(session.address, "logins", cost)
        raise
    if request.data.get("uid", player.uid) != player.uid:
        raise Refused("unauthorized", "That uid is not yours.")
    _check_not_banned(gateway, session, player.uid)
    if asked.link is not None:
        await gateway.identities.use_up(asked.link)
    if gateway.blocked_words.found_in(player.name):
        player = Player(player.uid, friendly_name())
    if not session.closed:
        session.uid, session.name = player
        gateway.cancel_login_deadline(session)
        gateway.links.come_online(session)
        _answer(session, LoggedIn(uid=player.uid, name=player.name, token=gateway.identities.token(player)))
        gateway.bulletin.welcome(session)


async def games(gateway: Gateway, session: Session, request: Incoming) -> None:
    session.reply(gateway.game_list)
    session.proceed()


async def set_name(gateway: Gateway, session: Session, request: Incoming) -> None:
    player = Player(session.uid, requests.SetName.from_wire(request.json()).name)
    if session.allowance:
        session.allowance.take_slowly(request.kind)
    gateway.blocked_words.check(player.name, "name")
    await gateway.identities.rename(player)
    session.name = player.name
    _answer(session, Named(name=player.name, token=gateway.identities.token(player)))
    if session.room:
        session.room.tell(envelopes.renamed(session.gid, *player))
    if session in (seeks := gateway.links.to(keys.SEEKS_LANE)).inside:
        seeks.tell(envelopes.renamed(session.uid, *player))


async def lobby(gateway: Gateway, session: Session, request: Incoming) -> None:
    if not requests.Lobby.from_wire(request.json()).watch:
        gateway.bulletin.watchers.pop(session, None)
        _answer(session)
        return
    seekers = await gateway.bulletin.current_seekers()
    if not session.closed:
        gateway.bulletin.watchers[session] = seekers
        _answer(session)
        session.send(frames.push(seekers))


async def search(gateway: Gateway, session: Session, request: Incoming) -> None:
    spec = _spec(gateway, requests.Search.from_wire(request.json()).game)
    if spec.search_size is None:
        raise Refused("invalid", f"{spec.title} cannot be searched for. Start a room, and invite others.")
    _check_room_can_be_made(gateway, spec.name)
    gateway.addresses.spend(session.address, "rooms", _HALF_A_ROOM)
    await _refresh_name(gateway, session)
    gateway.links.to(keys.SEEKS_LANE).ask(session, request, session.uid, to_json({"game": spec.name}))


async def challenge(gateway: Gateway, session: Session, request: Incoming) -> None:
    requests.Challenge.from_wire(request.json())
    _check_room_can_be_made(gateway, keys.SEEKS)
    gateway.addresses.spend(session.address, "rooms", _HALF_A_ROOM)
    await _refresh_name(gateway, session)
    gateway.links.to(keys.SEEKS_LANE).ask(session, request, session.uid, request.json())


async def cancel_search(gateway: Gateway, session: Session, request: Incoming) -> None:
    gateway.links.to(keys.SEEKS_LANE).ask(session, request, session.uid, b"{}")


async def new_game(gateway: Gateway, session: Session, request: Incoming) -> None:
    asked = requests.NewGame.from_wire(request.json())
    game = _spec(gateway, asked.game).name
    _check_room_can_be_made(gateway, game)
    gateway.addresses.spend(session.address, "rooms")
    gid = new_code()
    while await _game_of(gateway, gid):
        gid = new_code()
    gateway.addresses.remember_code(session.address, gid)
    gateway.links.to(gateway.bus.lane(game, gid)).ask(session, request, gid, to_json(asked.properties))


async def join(gateway: Gateway, session: Session, request: Incoming) -> None:
    requests.Join.from_wire(request.json())
    gid = read_code(typed_gid(request))
    game = await _game_of(gateway, gid) if gid else None
    if gid:
        gateway.addresses.try_code(session.address, gid, right=game is not None)
    if not gid or not game:
        raise Refused("not_found", "There is no room with that code. It may have closed.")
    if game not in gateway.games:
        raise Refused("unavailable", absence_of(game))
    gateway.addresses.spend(session.address, "work", 0)
    await _refresh_name(gateway, session)
    gateway.links.to(gateway.bus.lane(game, gid)).ask(session, request, gid, request.json())


async def invite(gateway: Gateway, session: Session, request: Incoming) -> None:
    path = _room_path(requests.Invite.from_wire(request.json()).gid)
    if session.allowance:
        session.allowance.charge(_QR_CODE_COST)
    _answer(session, invitation(gateway.settings.public_url or session.site, path))


async def link_device(gateway: Gateway, session: Session, request: Incoming) -> None:
    gid = requests.LinkDevice.from_wire(request.json()).gid
    path = "/" if gid is None else _room_path(gid)
    if session.allowance:
        session.allowance.take_slowly(request.kind)
    link = await gateway.identities.new_link(Player(session.uid, session.name))
    # In the fragment, which a browser sends to no server and no log.
    invited = invitation(gateway.settings.public_url or session.site, f"{path}#link={link}")
    _answer(session, DeviceLink(**dict(invited), link=link, expires_in=DEVICE_LINK_SECONDS))


def _answer(session: Session, reply: Model | None = None) -> None:
    session.reply(reply.to_wire() if reply else None)
    session.proceed()


async def _identify(gateway: Gateway, asked: requests.Login) -> Player:
    if asked.link is not None:
        return await gateway.identities.from_link(asked.link)
    if asked.token is not None:
        return await gateway.identities.from_token(asked.token)
    gateway.blocked_words.check(asked.name or "", "name")
    return gateway.identities.new_player(asked.name)


async def _refresh_name(gateway: Gateway, session: Session) -> None:
    """The player may have renamed on another device. An old name is no reason to keep them from a game."""
    with suppress(BusError):
        name = await gateway.identities.new_name(session.uid)
        if name and not gateway.blocked_words.found_in(name):
            session.name = name


def _check_not_banned(gateway: Gateway, session: Session, uid: str) -> None:
    if gateway.bans.cover(uid, session.address):
        raise Refused("forbidden", "You are banned from this server.")


def _spec(gateway: Gateway, game: str) -> Spec:
    rules = gateway.games.get(game.strip().lower())
    if rules is None:
        raise Refused("not_found", f"There is no such game. This server has {', '.join(gateway.games)}.")
    return rules.spec


def _room_path(typed: str) -> str:
    gid = read_code(typed)
    if gid is None:
        raise Refused("not_found", "There is no room with that code.")
    return f"/r/{gid}"


def _check_room_can_be_made(gateway: Gateway, service: str) -> None:
    if gateway.health.nearly_full:
        raise Refused("unavailable", OUT_OF_MEMORY)
    if gateway.health.is_absent(service):
        raise Refused("unavailable", absence_of(service))


async def _game_of(gateway: Gateway, gid: str) -> str | None:
    key = keys.codes(keys.partition_of(gid, gateway.bus.partitions))
    game: bytes | None = await gateway.bus.call(key, "HGET", key, gid)
    return game.decode() if game else None


HANDLERS: dict[str, Handler] = {
    requests.Login.type: login,
    requests.Games.type: games,
    requests.SetName.type: set_name,
    requests.Lobby.type: lobby,
    requests.Search.type: search,
    requests.Challenge.type: challenge,
    requests.CancelSearch.type: cancel_search,
    requests.NewGame.type: new_game,
    requests.Join.type: join,
    requests.Invite.type: invite,
    requests.LinkDevice.type: link_device,
}
