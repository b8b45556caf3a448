"""Holding `restart` back until every player has sent it, so that nobody is put into a round unasked."""

from functools import lru_cache

from rumpus.game import Refused, Request, RestartOffered, RestartWithdrawn
from rumpus.messages import Sentence
from rumpus.messages.refusals import too_few_here
from rumpus.messages.requests import Restart
from rumpus.room import results
from rumpus.room.copies import copy_of
from rumpus.room.table import RoomTable

_COMMON_FIELDS = set(Request.model_fields)


def needs_everyone(table: RoomTable) -> bool:
    booking = table.state.booking
    return table.matched or table.spec.restart_needs_everyone or (booking is not None and booking.rated)


def take(table: RoomTable, uid: str, asked: Request, data: bytes) -> None:
    """Take a member's `restart`. Where it needs everyone, the last to send it begins the round."""
    if not needs_everyone(table):
        _apply(table, uid, data)
        return
    offers = table.state.round.restarts
    if uid in offers:
        return
    # A game may let only some restart, such as its owner or the loser. The others can still agree.
    only_agrees = table.owner in offers or (offers and asked.model_fields_set <= _COMMON_FIELDS)
    if not only_agrees:
        _check(table, uid, data)
    offers[uid] = data
    if _is_agreed(table):
        _carry_out(table)
    else:
        _wait_for_the_others(table)
        table.tell(RestartOffered(uid))


def withdraw(table: RoomTable, uid: str) -> None:
    if table.state.round.restarts.pop(uid, None) is not None:
        _wait_for_the_others(table)
        table.tell(RestartWithdrawn(uid))


def _wait_for_the_others(table: RoomTable) -> None:
    """Between the rounds of a slow room, an offer makes it the turn of those who have not answered it."""
    latest = table.state.round
    if table.state.slow and not latest.under_way:
        others = [uid for uid in table.state.players if latest.restarts and uid not in latest.restarts]
        latest.turns = {uid: latest.turns.get(uid) or results.new_id() for uid in others}


def review(table: RoomTable) -> None:
    """The offers of those who have gone lapse. If the rest were waiting only for them, the round begins."""
    for uid in list(table.state.round.restarts):
        if uid not in table.members or not (table.members[uid].connections or table.state.slow):
            withdraw(table, uid)
    if not (table.state.round.restarts and table.tells_game and _is_agreed(table)):
        return
    if len(table.players) >= table.spec.seats.min and _can_carry_out(table):
        _carry_out(table)
    else:
        for uid in table.restarts:
            withdraw(table, uid)


def _apply(table: RoomTable, uid: str, data: bytes) -> None:
    """Do what one `restart` asks for, by the game's rule or else the room's."""
    if own_model := _own_model(table):
        table.game.act(table, uid, own_model.from_wire(data))
    else:
        _check_can_begin(table)
        table.begin_round()


def _own_model(table: RoomTable) -> type[Request] | None:
    return None if table.state.round.broken else table.spec.request_models.get(Restart.type)


def _check_can_begin(table: RoomTable) -> None:
    spec = table.spec
    if table.state.round.broken:
        if spec.waits_for_players and len(table.players) < spec.seats.min:
            raise Refused(
                "illegal",
                Sentence.plural(
                    "The game needs at least {count} player.",
                    "The game needs at least {count} players.",
                    spec.seats.min,
                ),
            )
    elif not spec.waits_for_players:
        raise Refused("illegal", "This game does not begin its rounds that way.")
    elif table.under_way:
        raise Refused("illegal", "The game has already started.")
    elif table.round == 0:
        raise Refused("illegal", "The game has not started yet.")
    elif not table.can_begin():
        raise too_few_here(spec.seats.min)


def _check(table: RoomTable, uid: str, data: bytes) -> None:
    """Raise what `_apply` would, and change nothing. A game's own rule is tried on a copy of the room."""
    own_model = _own_model(table)
    if own_model is None:
        _check_can_begin(table)
    elif not _is_invited(table, uid, own_model):
        _apply(copy_of(table), uid, data)


def _is_invited(table: RoomTable, uid: str, model: type[Request]) -> bool:
    """Whether the game offers this request, and there is nothing in it for the game to object to."""
    return _is_plain(model) and model in table.game.view(table, uid).actions


@lru_cache(maxsize=64)
def _is_plain(model: type[Request]) -> bool:
    return model.model_fields.keys() == _COMMON_FIELDS


def _is_agreed(table: RoomTable) -> bool:
    """Bots agree at once, and nobody waits for a player who has never come."""
    offers = table.state.round.restarts
    for uid, member in table.state.members.items():
        if uid not in offers and member.playing and member.arrived and not member.bot:
            return False
    return True


def _can_carry_out(table: RoomTable) -> bool:
    """Nobody has just asked, so neither a refusal nor a fault in the game may undo this step."""
    try:
        _carry_out(copy_of(table))
    except Exception:
        return False
    return True


def _carry_out(table: RoomTable) -> None:
    """A game may count the votes itself, so it is given each request that it accepts until a round begins."""
    agreed = table.state.round
    offers, agreed.restarts = agreed.restarts, {}
    owner = table.owner
    for uid in sorted(offers, key=lambda uid: uid != owner):
        try:
            _check(table, uid, offers[uid])
        except Refused:
            continue
        # A refusal from here may have changed the room, so it must undo the whole step.
        _apply(table, uid, offers[uid])
        if table.state.round is not agreed:
            return
    _wait_for_the_others(table)
    for uid in offers:
        table.tell(RestartWithdrawn(uid))
