"""The requests about who a connection is."""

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
    if request.data.get("token") is not None or request.data.get("link") is not None:
        request.data.pop("name", None)
    asked = requests.Login.from_wire(request.json())
    if session.uid:
        raise Refused("illegal", "This connection is already logged in.")
    gateway.banning.check("", session.address)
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
    gateway.banning.check(player.uid, session.address)
    if asked.link is not None and not await players.use_up_link(gateway.bus, asked.link):
        raise Refused("unauthorized", _SPENT_LINK)
    if gateway.blocked_words.found_in(player.name):
        player = Player(player.uid, friendly_name())
    if not session.closed:
        session.log_in(*player)
        gateway.links.come_online(session)
    session.marks = not gateway.health.ignoring_marks
    logged_in = LoggedIn(
        uid=player.uid,
        name=player.name,
        token=gateway.tokens.sign(player),
        marks=session.marks,
        records=gateway.health.has_scorekeeper,
    )
    return Reply(logged_in.to_wire(), then=[gateway.bulletin.welcome()])


async def set_name(gateway: Gateway, session: Session, request: Incoming) -> Reply:
    player = Player(session.uid, requests.SetName.from_wire(request.json()).name)
    if session.allowance:
        session.allowance.take_slowly(request.kind)
    gateway.blocked_words.check(player.name, "name")
    await players.rename(gateway.bus, *player)
    session.name = player.name
    places = gateway.links.places
    for place in filter(
        None, (places.room_of(session.id), places.seek_of(session.id), gateway.links.presence_of(session))
    ):
        gateway.links.send(place.lane, Renamed(place.name, *player))
    return Reply(Named(name=player.name, token=gateway.tokens.sign(player)).to_wire())


async def link_device(gateway: Gateway, session: Session, request: Incoming) -> Reply:
    gid = requests.LinkDevice.from_wire(request.json()).gid
    path = "/" if gid is None else room_path(gid)
    if session.allowance:
        session.allowance.take_slowly(request.kind)
    link = await players.new_link(gateway.bus, players.Linked(uid=session.uid, name=session.name))
    # In the fragment, which a browser sends to no server and no log.
    invited = invitation(gateway.settings.public_url or session.site, f"{path}#link={link}")
    return Reply(DeviceLink(**dict(invited), link=link, expires_in=players.DEVICE_LINK_SECONDS).to_wire())


async def _identify(gateway: Gateway, asked: requests.Login) -> Player:
    if asked.link is not None:
        if (linked := await players.read_link(gateway.bus, asked.link)) is None:
            raise Refused("unauthorized", _SPENT_LINK)
        return Player(linked.uid, linked.name)
    if asked.token is not None:
        uid, name = gateway.tokens.read(asked.token)
        return Player(uid, await players.new_name(gateway.bus, uid) or name)
    gateway.blocked_words.check(asked.name or "", "name")
    return Player.new(asked.name)
