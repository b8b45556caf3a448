"""The requests that every room answers, whatever its game."""

from contextlib import suppress
from typing import Literal

from rumpus.game import Refused, Request
from rumpus.messages.pushes import Said, Signalled
from rumpus.messages.replies import Glimpse
from rumpus.messages.requests import (
    AddBot,
    Chat,
    Close,
    HandOver,
    Join,
    Kick,
    Leave,
    Lock,
    Peek,
    Restart,
    Signal,
    Start,
    Switch,
)
from rumpus.room import ownership, party, seating, views
from rumpus.room.step import Step


def check_allowed(step: Step, connection: str, request: Request, seated: bool) -> None:
    """Raise what must be said before any `illegal`."""
    if not seated and not isinstance(request, Join | Peek) and connection not in step.state.watchers:
        raise Refused("forbidden", "You have not joined this room.")
    if not seated and not isinstance(request, Join | Peek | Leave | Chat):
        raise Refused("forbidden", "Spectators can only watch and chat.")
    if request.round is not None and request.round != step.state.round:
        raise Refused("stale", "That was meant for another round.")


def answer(step: Step, connection: str, uid: str, name: str, request: Request, data: bytes) -> None:
    state, table = step.state, step.table
    if isinstance(request, Kick | Lock | HandOver | Switch | Close | AddBot):
        if uid != state.owner:
            raise Refused("forbidden", "Only the room's host can do that.")
        party.check_settled(state)
    match request:
        case Signal(value=value):
            table.send(Signalled(uid=uid, value=value), but=uid)
        case Chat(text=text):
            if not table.settings.chat:
                raise Refused("forbidden", "Chat is turned off on this server.")
            speaker = state.watchers.get(connection) or state.members[uid]
            table.send(Said(uid=uid, name=speaker.name, text=text))
        case Join() if uid in state.extras.removed_unawares and uid not in state.banned:
            state.extras.removed_unawares.remove(uid)
            message = "The host removed you from this room while you were away. You may join again."
            step.effects.refused = Refused("forbidden", message)
        case Peek():
            _peek(step, uid)
        case HandOver(target=target):
            ownership.hand_over(step, target)
        case Switch():
            party.set_out(step, request, data)
        case AddBot(start=start):
            seating.add_bots(step, start)
        case Close():
            table.close()
        case Join(watch=watch):
            member = state.members.get(uid)
            elsewhere = member is not None and any(each != connection for each in member.connections)
            seating.join(step, connection, uid, name, watch)
            step.effects.reply = views.joined(step, elsewhere)
        case Leave():
            seating.leave(step, connection, uid)
        case Kick(target=target, ban=ban):
            if target == uid:
                raise Refused("illegal", "You cannot remove yourself. Leave instead.")
            seating.kick(step, target)
            if ban:
                seating.remember(state.banned, target)
        case Lock(locked=locked) if locked != state.locked:
            state.locked = locked
            table.refresh()
        case Restart() if state.extras.broken:
            _begin_afresh(step)
        case Start() | Restart():
            _begin(step, uid, first=isinstance(request, Start))


def _peek(step: Step, uid: str) -> None:
    state = step.state
    seat: Literal["held", "free", "none"] = "held" if uid in state.members else "none"
    with suppress(Refused):
        seating.check_door(step, uid, watch=False)
        seat = "held" if uid in state.members else "free"
    here = sum(bool(member.connections) for member in state.members.values())
    devices = len(state.members[uid].connections) if uid in state.members else 0
    step.effects.reply = Glimpse(
        gid=state.gid, game=step.game.spec.name, seat=seat, here=here, devices=devices
    ).to_wire()
    # The game's `admit` has run, and nothing says that it changes nothing.
    step.effects.undo, step.effects.endings = uid not in state.members, ()


def _begin_afresh(step: Step) -> None:
    spec = step.game.spec
    if spec.waits_for_players and len(step.table.players) < spec.seats.min:
        raise Refused("illegal", f"The game needs at least {spec.seats.min} players.")
    step.table.begin_round()


def _begin(step: Step, uid: str, first: bool) -> None:
    spec = step.game.spec
    if first and not step.may_start(uid):
        raise Refused("forbidden", "Only the room's host can start the game.")
    if not spec.waits_for_players:
        raise Refused("illegal", "This game does not begin its rounds that way.")
    if step.state.under_way or (first and step.state.round > 0):
        raise Refused("illegal", "The game has already started.")
    if not first and step.state.round == 0:
        raise Refused("illegal", "The game has not started yet.")
    if not step.can_begin():
        raise Refused("illegal", f"The game needs at least {spec.seats.min} players, all of them here.")
    step.table.begin_round()
