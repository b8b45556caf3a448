"""The requests that every room answers, whatever its game."""

from rumpus.game import Refused, Request
from rumpus.messages.pushes import Said, Signalled
from rumpus.messages.requests import Chat, Join, Kick, Leave, Lock, Restart, Signal, Start
from rumpus.room import seating, views
from rumpus.room.step import Step


def check_allowed(step: Step, connection: str, request: Request, seated: bool) -> None:
    """Raise what must be said before any `illegal`."""
    if not seated and not isinstance(request, Join) and connection not in step.state.watchers:
        raise Refused("forbidden", "You have not joined this room.")
    if not seated and not isinstance(request, Join | Leave | Chat):
        raise Refused("forbidden", "Spectators can only watch and chat.")
    if request.round is not None and request.round != step.state.round:
        raise Refused("stale", "That was meant for another round.")


def answer(step: Step, connection: str, uid: str, name: str, request: Request) -> None:
    state, table = step.state, step.table
    if isinstance(request, Kick | Lock) and uid != state.owner:
        raise Refused("forbidden", "Only the room's host can do that.")
    match request:
        case Signal(value=value):
            table.send(Signalled(uid=uid, value=value), but=uid)
        case Chat(text=text):
            if not table.settings.chat:
                raise Refused("forbidden", "Chat is turned off on this server.")
            speaker = state.watchers.get(connection) or state.members[uid]
            table.send(Said(uid=uid, name=speaker.name, text=text))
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
