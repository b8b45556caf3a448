"""Checking a player's request, and the requests that every room answers, whatever its game."""

from contextlib import suppress
from typing import Any, Literal

from pydantic_core import from_json, to_json

from rumpus.game import Refused, Request
from rumpus.messages import Sentence
from rumpus.messages import requests as kinds
from rumpus.messages.pushes import Said, Signalled
from rumpus.messages.refusals import too_few_here
from rumpus.messages.replies import Glimpse
from rumpus.room import (
    admission,
    bots,
    expiry,
    lineup,
    listing,
    marks,
    ownership,
    party,
    restarts,
    seating,
    slow,
    views,
)
from rumpus.room.inputs import PlayerRequest
from rumpus.room.state import PendingSwitch, Person
from rumpus.room.table import RoomTable

_ROOM_REQUESTS = {request.type: request for request in kinds.ROOM_REQUESTS}
_RESTART = kinds.Restart.type
_FOR_THE_OWNER = (
    kinds.Kick
    | kinds.Lock
    | kinds.HandOver
    | kinds.Switch
    | kinds.Close
    | kinds.AddBot
    | kinds.Seat
    | kinds.ListRoom
)


def check(table: RoomTable, request: PlayerRequest) -> tuple[Request, bool]:
    """Returns the validated request, and whether it goes straight to the game. It changes nothing."""
    own_model = table.spec.request_models.get(request.kind)
    if table.state.round.broken and request.kind == _RESTART:
        own_model = None
    model = own_model or _ROOM_REQUESTS.get(request.kind)
    if model is None:
        raise Refused("invalid", "{game} has no such request.", game=Sentence(table.spec.title))
    asked = model.from_wire(request.data)
    member = table.state.members.get(request.uid)
    seated = member is not None and request.connection in member.connections
    if not seated and not isinstance(asked, kinds.Join | kinds.Peek):
        if request.connection not in table.state.spectators:
            raise Refused("forbidden", "You have not joined this room.")
        hosts = isinstance(asked, _FOR_THE_OWNER) and table.state.owner_watches and request.uid == table.owner
        if not (hosts or isinstance(asked, kinds.Leave | kinds.Chat)):
            raise Refused("forbidden", "Spectators can only watch and chat.")
    if member and member.finishing and expiry.is_finishing(member, request.connection):
        expiry.check_request(table, asked, own_model is not None)
    if asked.round is not None and asked.round != table.round:
        raise Refused("stale", "That was meant for another round.")
    held_back = request.kind == _RESTART and restarts.needs_everyone(table)
    return asked, own_model is not None and not held_back


def answer(table: RoomTable, request: PlayerRequest, asked: Request) -> dict[str, Any] | None:
    """Apply one of the room's own requests, and return any fields of its reply."""
    state, uid = table.state, request.uid
    if isinstance(asked, _FOR_THE_OWNER):
        if uid != table.owner:
            raise Refused("forbidden", "Only the room's host can do that.")
        party.check_settled(state)
    match asked:
        case kinds.Signal(value=value):
            table.send(Signalled(uid=uid, value=value), but=uid)
        case kinds.Chat(text=text):
            if not table.settings.chat:
                raise Refused("forbidden", "Chat is turned off on this server.")
            table.send(Said(uid=uid, name=state.people[uid].name, text=text))
        case kinds.Join(watch=watch, waiting=waiting):
            return _join(table, request, watch, waiting)
        case kinds.Peek():
            if (sign_in := expiry.sign_in_of(request)).expired:
                expiry.check_return(table.state, uid, sign_in, watch=False)
            return _peek(table, state.people.get(uid) or Person(uid, request.name))
        case kinds.Leave():
            seating.leave(table, request.connection, uid)
        case kinds.Kick(target=target, ban=ban):
            if target == uid:
                raise Refused("illegal", "You cannot remove yourself. Leave instead.")
            if target in table.players:
                table.check_no_rated_round()
            seating.kick(table, target, ban)
        case kinds.Lock(locked=locked) if locked != state.locked:
            state.locked = locked
            table.refresh()
        case kinds.ListRoom(listed=listed):
            listing.set_listed(table, uid, listed)
        case kinds.Hidden(hidden=hidden):
            member, this = state.members[uid], request.connection
            member.hidden = [
                each for each in member.connections if (hidden if each == this else each in member.hidden)
            ]
        case kinds.HandOver(target=target):
            ownership.hand_over(table, target)
        case kinds.Switch(game=game, properties=properties):
            table.check_no_rated_round()
            # The gateway has checked the game and its properties, and put a free code into the data.
            party.ask_for_room(
                table, PendingSwitch(game, from_json(request.data).get("to", ""), to_json(properties))
            )
        case kinds.Seat(target=target, seated=seated):
            lineup.move(table, request, target, seated)
        case kinds.AddBot(start=start):
            bots.add(table, start)
        case kinds.Close():
            table.check_no_rated_round()
            table.close()
        case kinds.Start():
            _start(table, uid)
        case kinds.Withdraw():
            restarts.withdraw(table, uid)
    return None


def _join(table: RoomTable, request: PlayerRequest, watch: bool, waiting: bool) -> dict[str, Any] | None:
    known = table.state.people.get(request.uid)
    sign_in, round_before = expiry.sign_in_of(request), table.round
    if sign_in.expired:
        expiry.check_return(table.state, request.uid, sign_in, watch)
    if known and known.removed_unawares and not known.banned:
        # This refusal is not raised, since the room must remember having made it.
        known.removed_unawares = False
        message = Sentence("The host removed you from this room while you were away. You may join again.")
        table.outcome.refused = Refused("forbidden", message)
        return None
    has_place = known is not None and (known.seated or known.party_place is not None)
    if sign_in.at_limit and table.slow and not (watch or has_place):
        raise slow.too_many_rooms()
    elsewhere = known is not None and any(each != request.connection for each in known.connections)
    seating.join(table, request, watch, waiting)
    if table.outcome.refused:
        return None
    if sign_in.expired:
        expiry.check_began_nothing(table, round_before)
    expiry.note_join(table, table.state.people[request.uid], request.connection, sign_in)
    if request.mark:
        marks.enrol(table.state.people[request.uid], request.connection, request.mark)
    return views.joined(table, elsewhere)


def _peek(table: RoomTable, person: Person) -> dict[str, Any]:
    seat: Literal["held", "free", "none"] = "held" if person.seated else "none"
    if not person.seated:
        with suppress(Refused):
            admission.check_entry(table, person, watch=False)
            seat = "free"
    here = len([member for member in table.members.values() if member.connections])
    glimpse = Glimpse(
        gid=table.state.gid, game=table.spec.name, seat=seat, here=here, devices=len(person.connections)
    )
    glimpse.barred = admission.bar(table, person, watch=True)
    glimpse.slow = table.state.slow
    glimpse.round_over = table.round > 0 and not table.under_way
    return glimpse.to_wire()


def _start(table: RoomTable, uid: str) -> None:
    spec = table.spec
    if not table.may_start(uid):
        raise Refused("forbidden", "Only the room's host can start the game.")
    if not spec.waits_for_players:
        raise Refused("illegal", "This game does not begin its rounds that way.")
    if table.round > 0:
        raise Refused("illegal", "The game has already started.")
    if not table.can_begin():
        raise too_few_here(spec.seats.min)
    table.begin_round()
