"""The requests about who a connection is."""

import math
import time

from rumpus.messages import Refused, requests
from rumpus.messages.replies import DeviceLink, LoggedIn, Named
from rumpus_bus.errors import BusError
from rumpus_bus.messages.commands import Renamed
from rumpus_bus.stored import players
from rumpus_gateway.gateway import Gateway
from rumpus_gateway.identity import Player, friendly_name
from rumpus_gateway.requests.invitations import invitation, room_path
from rumpus_gateway.requests.outcomes import Reply
from rumpus_gateway.transport.decoding import Incoming
from rumpus_gateway.transport.session import Session

_RETURNING_PLAYER = 0.2
_SPENT_LINK = "That link has been used or has expired. Make a new one."


async def login(gateway: Gateway, session: Session, request: Incoming) -> Reply:
    returning = any(request.data.get(way) is not None for way in ("token", "jwt", "link"))
    if returning:
        request.data.pop("name", None)
    asked = requests.Login.from_wire(request.json())
    if session.uid:
        raise Refused("illegal", "This connection is already logged in.")
    gateway.banning.check("", session.address)
    cost = _RETURNING_PLAYER if returning else 1
    gateway.addresses.spend(session.address, "logins", cost)
    try:
        player = await _identify(gateway, asked)
    except BusError:
        # A crowd that retries through an outage must have its allowance when the outage ends.
        gateway.addresses.refund(session.address, "logins", cost)
        raise
    if request.data.get("uid", player.uid) != player.uid:
        raise Refused("unauthorized", "That uid is not yours.")
    _check_current(player)
    if not (player.signed_in or gateway.settings.guests):
        raise Refused("unauthorized", "Sign in to play here.")
    gateway.banning.check(player.uid, session.address)
    if asked.link is not None and not await players.use_up_device_link(gateway.bus, asked.link):
        raise Refused("unauthorized", _SPENT_LINK)
    if gateway.blocked_words.found_in(player.name):
        player = player._replace(name=friendly_name())
    if not session.closed:
        session.log_in(*player)
        gateway.links.come_online(session)
    logged_in = LoggedIn(
        uid=player.uid,
        name=player.name,
        token=gateway.tokens.sign(player),
        records=gateway.health.has_scorekeeper,
    )
    return Reply(logged_in.to_wire(), then=[gateway.lobby_feed.welcome()])


async def set_name(gateway: Gateway, session: Session, request: Incoming) -> Reply:
    player = Player(session.uid, requests.SetName.from_wire(request.json()).name, session.signed_in)
    if session.allowance:
        session.allowance.take_slowly(request.kind)
    gateway.blocked_words.check(player.name, "name")
    if not player.signed_in:
        # An account's name is its JWT's again at the next sign-in.
        await players.rename(gateway.bus, player.uid, player.name)
    session.name = player.name
    places = gateway.links.places
    for place in filter(
        None, (places.room_of(session.id), places.seek_of(session.id), gateway.links.presence_of(session))
    ):
        gateway.links.send(place.lane, Renamed(place.name, player.uid, player.name))
    return Reply(Named(name=player.name, token=gateway.tokens.sign(player)).to_wire())


async def link_device(gateway: Gateway, session: Session, request: Incoming) -> Reply:
    gid = requests.LinkDevice.from_wire(request.json()).gid
    path = "/" if gid is None else room_path(gid)
    if session.allowance:
        session.allowance.take_slowly(request.kind)
    _check_current(Player(session.uid, session.name, signed_in := session.signed_in))
    linked = players.Linked(uid=session.uid, name=session.name, signed_in=signed_in)
    link = await players.new_device_link(gateway.bus, linked)
    seconds = min(
        players.DEVICE_LINK_SECONDS, int(signed_in.expires - time.time()) if signed_in else math.inf
    )
    # In the fragment, which a browser sends to no server and no log.
    invited = invitation(gateway.settings.public_url or session.site, f"{path}#link={link}")
    return Reply(DeviceLink(**dict(invited), link=link, expires_in=int(seconds)).to_wire())


def _check_current(player: Player) -> None:
    if player.signed_in and player.signed_in.expires <= time.time():
        raise Refused("unauthorized", "Your sign-in has expired. Sign in again.")


async def _identify(gateway: Gateway, asked: requests.Login) -> Player:
    if asked.link is not None:
        if (linked := await players.read_device_link(gateway.bus, asked.link)) is None:
            raise Refused("unauthorized", _SPENT_LINK)
        return Player(linked.uid, linked.name, linked.signed_in)
    if asked.jwt is not None:
        if gateway.verifier is None:
            raise Refused("unauthorized", "This server takes no JWTs.")
        return await gateway.verifier.player(asked.jwt)
    if asked.token is not None:
        player = gateway.tokens.read(asked.token)
        newer = None if player.signed_in else await players.new_name(gateway.bus, player.uid)
        return player._replace(name=newer or player.name)
    gateway.blocked_words.check(asked.name or "", "name")
    return Player.new(asked.name)
