"""The requests about who a connection is."""

import time
from contextlib import suppress

from rumpus.messages import Refused, Sentence, requests
from rumpus.messages.refusals import sign_in_expired
from rumpus.messages.replies import DeviceLink, LoggedIn, Named
from rumpus.names import holds_email_address
from rumpus_bus.errors import BusError, NotApplied
from rumpus_bus.messages.commands import Renamed
from rumpus_bus.stored import player_rooms, players, renames
from rumpus_gateway.gateway import Gateway
from rumpus_gateway.identity import Player
from rumpus_gateway.requests.invitations import invitation, room_path
from rumpus_gateway.requests.outcomes import Reply
from rumpus_gateway.transport.decoding import Incoming
from rumpus_gateway.transport.session import Session

_RETURNING_LOGIN_COST = 0.2
_LISTED_ROOM_COST = 0.05
_SPENT_DEVICE_LINK = Sentence("That link has been used or has expired. Make a new one.")


async def login(gateway: Gateway, session: Session, request: Incoming) -> Reply:
    returning = any(request.data.get(way) is not None for way in ("token", "jwt", "link"))
    if returning:
        request.data.pop("name", None)
    asked = requests.Login.from_wire(request.json())
    if session.uid:
        raise Refused("illegal", "This connection is already logged in.")
    gateway.ban_enforcer.check("", session.address)
    cost = _RETURNING_LOGIN_COST if returning else 1
    gateway.addresses.spend(session.address, "logins", cost)
    try:
        await gateway.bus.confirm_installation()
        player = await _identify(gateway, asked)
        chosen = await _chosen_name(gateway, player) if returning else None
    except BusError:
        # A crowd that retries through an outage must not be at its limit when the outage ends.
        gateway.addresses.refund(session.address, "logins", cost)
        raise
    if returning:
        player = player.named(chosen.name if chosen else player.name)
    if request.data.get("uid", player.uid) != player.uid:
        # Translators: A uid is a player's identifier.
        raise Refused("unauthorized", "That uid is not yours.")
    expired = player.expired
    if expired and (asked.link is not None or asked.jwt is not None):
        raise sign_in_expired()
    if player.is_guest and not gateway.settings.guests:
        raise Refused("unauthorized", "Sign in to play here.")
    gateway.ban_enforcer.check(player.uid, session.address)
    if asked.link is not None and not await players.use_up_device_link(gateway.bus, asked.link):
        raise Refused("unauthorized", _SPENT_DEVICE_LINK)
    named_at = chosen.at if chosen else None
    if asked.jwt is not None and player.signed_in:
        named_at = max(named_at or 0, player.signed_in.issued)
    if not player.name:
        player = await _with_a_made_up_name(gateway, player, asked.language)
    if gateway.blocked_words.found_in(player.name):
        namer = await gateway.namers.of(asked.language)
        player, named_at = player._replace(name=namer.make_up(player.uid)), time.time()
    if named_at is not None:
        # Only a login shows that a site has renamed an account. It also mends a restored database.
        with suppress(BusError):
            await renames.send_again(gateway.bus, renames.Renaming(player.uid, player.name, named_at))
    if not session.closed:
        session.log_in(*player, expired)
        gateway.links.come_online(session)
    logged_in = LoggedIn(
        uid=player.uid,
        name=player.name,
        token=gateway.tokens.sign(player),
        records=gateway.health.offers_records,
        signed_in=not player.is_guest,
        can_rename=player.can_rename and not expired,
        expired=expired,
    )
    return Reply(logged_in.to_wire(), then=[gateway.lobby_feed.welcome()])


async def set_name(gateway: Gateway, session: Session, request: Incoming) -> Reply:
    player = Player(session.uid, requests.SetName.from_wire(request.json()).name, session.signed_in)
    if not player.can_rename:
        raise Refused("unauthorized", "Your name comes from the site that you signed in to. Change it there.")
    if not player.is_guest and holds_email_address(player.name):
        raise Refused("invalid", "Everyone can see your name, so it cannot be an email address.")
    if session.rate_limiter:
        session.rate_limiter.take_at_chat_rate(request.kind)
    gateway.blocked_words.check(player.name, "name")
    await players.rename(gateway.bus, player.uid, player.name)
    session.name = player.name
    places = gateway.links.places
    presence = gateway.links.presence_of(session)
    for place in (places.room_of(session.id), places.seek_of(session.id), presence):
        if place:
            gateway.links.send(place.lane, Renamed(place.name, player.uid, player.name))
    return Reply(Named(name=player.name, token=gateway.tokens.sign(player)).to_wire())


async def link_device(gateway: Gateway, session: Session, request: Incoming) -> Reply:
    gid = requests.LinkDevice.from_wire(request.json()).gid
    path = "/" if gid is None else room_path(gid)
    if session.rate_limiter:
        session.rate_limiter.take_at_chat_rate(request.kind)
    signed_in = session.signed_in
    if player_of(session).expired:
        raise sign_in_expired()
    player = players.DeviceLinkPlayer(uid=session.uid, name=session.name, signed_in=signed_in)
    device_link = await players.new_device_link(gateway.bus, player)
    seconds = players.DEVICE_LINK_SECONDS
    if signed_in:
        seconds = min(seconds, int(signed_in.expires - time.time()))
    # It goes in the URL's fragment, which a browser sends to no server and no log.
    invited = invitation(session.site, f"{path}#link={device_link}")
    return Reply(DeviceLink(**dict(invited), link=device_link, expires_in=seconds).to_wire())


async def your_rooms(gateway: Gateway, session: Session, request: Incoming) -> Reply:
    try:
        listed = await player_rooms.read(gateway.bus, session.uid)
    except BusError as error:
        raise NotApplied(error) from None
    if session.rate_limiter:
        session.rate_limiter.charge(_LISTED_ROOM_COST * len(listed.rooms))
    return Reply(listed.to_wire())


def player_of(session: Session) -> Player:
    return Player(session.uid, session.name, session.signed_in)


async def with_latest_name(gateway: Gateway, player: Player) -> Player:
    """They may have renamed on another device. A name that their site gives always stands."""
    chosen = await _chosen_name(gateway, player)
    return player.named(chosen.name if chosen else player.name)


async def _chosen_name(gateway: Gateway, player: Player) -> players.NewName | None:
    return await players.new_name(gateway.bus, player.uid) if player.can_rename else None


async def _with_a_made_up_name(gateway: Gateway, player: Player, language: str | None) -> Player:
    name = (await gateway.namers.of(language)).make_up(player.uid)
    if language and not player.is_guest:
        # An account's other devices may have other languages.
        with suppress(BusError):
            await players.keep_made_up_name(gateway.bus, player.uid, name)
    return player._replace(name=name)


async def _identify(gateway: Gateway, asked: requests.Login) -> Player:
    """The name is empty if one must be made up."""
    if asked.link is not None:
        linked = await players.read_device_link(gateway.bus, asked.link)
        if linked is None:
            raise Refused("unauthorized", _SPENT_DEVICE_LINK)
        return Player(linked.uid, linked.name, linked.signed_in)
    if asked.jwt is not None:
        if gateway.verifier is None:
            # Translators: A JWT is a kind of sign-in token. Keep the abbreviation.
            raise Refused("unauthorized", "This server takes no JWTs.")
        return await gateway.verifier.player(asked.jwt, await gateway.account_key())
    if asked.token is not None:
        return gateway.tokens.read(asked.token)
    gateway.blocked_words.check(asked.name or "", "name")
    return Player.new(asked.name or "")
