"""Who is in the room: arriving, dropping out, leaving, and the timers that these start."""

import itertools

from rumpus import frames
from rumpus.game import Connected, Disconnected, Interrupted, Left, Member, Refused, Timer
from rumpus.game.state import Watcher
from rumpus.messages.pushes import CloseReason, LeaveReason, PlayerJoined, PlayerLeft, RoomClosed
from rumpus.room import booking, bots, ownership, roll
from rumpus.room.step import Step

NO_SHOW_SECONDS = 15
MOST_WATCHERS = 200
MOST_WATCHING_CONNECTIONS = 3 * MOST_WATCHERS
"""Those of a gateway that has died still count for a while, and their people are coming back."""
MOST_DEVICES = 16
MOST_REMEMBERED = 200
"""Of those banned and of those who have watched. The earliest are forgotten first."""

# The room's own timers, named so that a game's do not collide with them.
NO_SHOW = "#no_show"
_IDLE = "#idle"
_HOLD = "#hold:"


def remember(uids: list[str], uid: str) -> None:
    if uid not in uids:
        uids.append(uid)
        del uids[:-MOST_REMEMBERED]


def join(step: Step, connection: str, uid: str, name: str, watch: bool) -> None:
    state = step.state
    member = state.members.get(uid)
    seated_here = member is not None and connection in member.connections
    if not watch and not member and uid in state.extras.party and not has_seat_for(step, uid):
        watch = True
    if not (connection in state.watchers if watch else seated_here):
        check_door(step, uid, watch)
        drop(step, connection, by_server=False)
        if watch:
            if all(watcher.uid != uid for watcher in state.watchers.values()):
                step.effects.people += (uid,)
            state.watchers[connection] = Watcher(uid, name)
            remember(state.past_spectators, uid)
        else:
            _seat(step, connection, uid, name)
    step.effects.entered = connection


def check_door(step: Step, uid: str, watch: bool) -> None:
    state = step.state
    member = state.members.get(uid)
    if uid in state.banned:
        raise Refused("forbidden", "You were removed from this room.")
    known = member or uid == state.owner or uid in state.extras.roll or uid in state.extras.party
    if state.locked and not (known or (watch and uid in state.past_spectators)):
        raise Refused("forbidden", "This room is locked.")
    if watch:
        watching = {watcher.uid for watcher in state.watchers.values()}
        if len(watching | {uid}) > MOST_WATCHERS or len(state.watchers) >= MOST_WATCHING_CONNECTIONS:
            raise Refused("full", f"This room already has {MOST_WATCHERS} spectators.")
    elif member:
        if len(member.connections) >= MOST_DEVICES:
            raise Refused("full", f"You are already in this room on {MOST_DEVICES} devices.")
    else:
        _check_seat(step, uid)


def _check_seat(step: Step, uid: str) -> None:
    if step.state.extras.booking and uid not in step.state.extras.roll:
        raise Refused("full", "The seats here are reserved.")
    if is_full(step) and not _bot_to_give_way(step):
        raise Refused("full", "Every seat is taken.")
    step.game.admit(step.table, uid)


def is_full(step: Step) -> bool:
    return len(step.table.players) >= step.game.spec.seats.max


def _bot_to_give_way(step: Step) -> Member | None:
    if step.game.spec.bot is None or step.state.under_way:
        return None
    return next((each for each in reversed(step.state.members.values()) if each.bot and each.playing), None)


def add_bots(step: Step, start: bool) -> None:
    state, spec = step.state, step.game.spec
    if spec.bot is None:
        raise Refused("illegal", f"{spec.title} has no bots.")
    if state.extras.booking or is_full(step):
        raise Refused(
            "full", "The seats here are reserved." if state.extras.booking else "Every seat is taken."
        )
    uids = (f"bot-{number}" for number in itertools.count(1) if f"bot-{number}" not in state.members)
    for _ in range(max(1, spec.seats.min - len(step.table.players)) if start else 1):
        uid = next(uids)
        if state.under_way:
            step.game.admit(step.table, uid)
        step.tell(Connected(step.table.seat_bot(uid, uid.replace("-", " ").title()), first=True))
    _begin_if_ready(step, start)


def has_seat_for(step: Step, uid: str) -> bool:
    try:
        _check_seat(step, uid)
    except Refused:
        return False
    return True


def _seat(step: Step, connection: str, uid: str, name: str) -> None:
    state, table = step.state, step.table
    if uid not in state.members:
        step.effects.people += (uid,)
        if is_full(step) and (bot := _bot_to_give_way(step)):
            _free_seat(step, bot, "left")
    member = state.members.get(uid) or state.add_member(Member(uid, name))
    if state.extras.stood_in_for.pop(uid, None):
        member.bot = False
        table.refresh()
    first = not member.connections
    member.connections.append(connection)
    member.arrived = True
    if first:
        member.name = name
        if member.playing:
            table.send(PlayerJoined(uid=uid, name=name), but=uid)
    step.tell(Connected(uid, first))
    if all(each.arrived for each in state.members.values()):
        table.cancel_timer(NO_SHOW)
    _begin_if_ready(step)


def _begin_if_ready(step: Step, asked: bool = False) -> None:
    state, table = step.state, step.table
    complete = asked or table.matched or state.extras.booking or is_full(step)
    everyone_is_here = all(each.connected for each in state.members.values())
    if state.round == 0 and complete and everyone_is_here and step.can_begin():
        table.begin_round()


def drop(step: Step, connection: str, by_server: bool) -> None:
    """Take one connection out. A member keeps their place."""
    _stop_watching(step, connection)
    member = next((each for each in step.state.members.values() if connection in each.connections), None)
    if member is None:
        return
    member.connections.remove(connection)
    if by_server:
        step.tell(Interrupted(member.uid))
    if not member.connections:
        _announce_away(step, member)


def _stop_watching(step: Step, connection: str) -> bool:
    watchers = step.state.watchers
    watcher = watchers.pop(connection, None)
    if watcher and all(other.uid != watcher.uid for other in watchers.values()):
        step.effects.people += (watcher.uid,)
    return watcher is not None


def _announce_away(step: Step, member: Member) -> None:
    if member.playing:
        step.table.send(PlayerLeft(uid=member.uid, reason="disconnected"))
    step.tell(Disconnected(member.uid))


def leave(step: Step, connection: str, uid: str, spectator: bool = False) -> None:
    step.effects.exited += (connection,)
    member = step.state.members.get(uid)
    if _stop_watching(step, connection) or spectator or member is None:
        return
    _put_out(step, [each for each in member.connections if each != connection], "left")
    member.connections = []
    if step.is_master(uid):
        _announce_away(step, member)
    else:
        _free_seat(step, member, "left")


def kick(step: Step, uid: str) -> None:
    state = step.state
    watching = [connection for connection, watcher in state.watchers.items() if watcher.uid == uid]
    member = state.members.get(uid)
    if not member and not watching:
        raise Refused("not_found", "That player is not in this room.")
    for connection in watching:
        _stop_watching(step, connection)
    if member and not (member.connected or watching):
        remember(state.extras.removed_unawares, uid)
    _put_out(step, watching + (member.connections if member else []), "kicked")
    if member:
        _free_seat(step, member, "kicked")


def _put_out(step: Step, connections: list[str], reason: CloseReason) -> None:
    step.effects.frames.append((frames.push(RoomClosed(reason=reason), step.state.gid), connections))
    step.effects.exited += tuple(connections)


def _free_seat(step: Step, member: Member, reason: LeaveReason) -> None:
    table, extras = step.table, step.state.extras
    stood_in = extras.stood_in_for.pop(member.uid, None) is not None
    member.bot &= not stood_in
    roll.note_departure(step.state, member)
    if reason != "timeout":
        ownership.note_departure(step, member.uid)
        step.state.extras.party = [uid for uid in step.state.extras.party if uid != member.uid]
    table.cancel_timer(_HOLD + member.uid)
    if reason != "kicked" and _wants_stand_in(step, member):
        extras.stood_in_for[member.uid], member.bot = reason, True
        table.refresh()
        return
    del step.state.members[member.uid]
    _note_gone_from_round(step, member, own_doing=stood_in or reason != "kicked")
    if member.playing:
        table.send(PlayerLeft(uid=member.uid, reason=reason))
    step.tell(Left(member.uid, reason))
    if table.matched and table.round == 0 and not step.state.extras.booking:
        table.close("no_show")


def _wants_stand_in(step: Step, member: Member) -> bool:
    state = step.state
    playing = step.game.spec.bot_stands_in and state.under_way and member.playing and member.arrived
    return playing and any(not each.bot and each is not member for each in state.members.values())


def _note_gone_from_round(step: Step, member: Member, own_doing: bool) -> None:
    extras = step.state.extras
    if step.state.under_way and member.playing and member.arrived:
        remembered = {uid: own for uid, own in extras.gone_from_round.items() if uid in extras.roll}
        extras.gone_from_round = remembered | {member.uid: own_doing}


def review_timers(step: Step) -> None:
    """Start the hold of each seat that needs one, and the timers of an absent owner and an empty room."""
    state, table = step.state, step.table
    for uid, reason in list(state.extras.stood_in_for.items()) if not state.under_way else ():
        _free_seat(step, state.members[uid], reason)
    for member in list(state.members.values()):
        away = member.arrived and not member.connected and not step.is_master(member.uid)
        seconds = step.game.hold_seconds(table, member.uid) if away else None
        if seconds is None:
            table.cancel_timer(_HOLD + member.uid)
        elif seconds == 0:
            _free_seat(step, member, "timeout")
        else:
            state.timers.setdefault(_HOLD + member.uid, table.now + seconds)
    ownership.review(step)
    if state.connections():
        table.cancel_timer(_IDLE)
    else:
        state.timers.setdefault(_IDLE, table.now + table.settings.idle_seconds)


def fire_earliest(step: Step) -> None:
    timer = min(step.state.timers, key=step.state.timers.__getitem__)
    del step.state.timers[timer]
    if (until := booking.postponement(step, timer == _IDLE or timer.startswith(_HOLD))) is not None:
        step.state.timers[timer] = until
    elif timer == _IDLE:
        step.table.close()
    elif timer == NO_SHOW and step.table.matched and not (step.state.extras.booking and step.state.round):
        step.table.close("no_show")
    elif timer == NO_SHOW:
        for member in list(step.state.members.values()):
            if not member.arrived and not step.is_master(member.uid):
                _free_seat(step, member, "timeout")
        step.table.refresh()
    elif timer.startswith(bots.TIMER):
        bots.take_turn(step)
    elif timer == ownership.TIMER:
        ownership.stand_in(step)
    elif timer.startswith(_HOLD):
        _free_seat(step, step.state.members[timer.removeprefix(_HOLD)], "timeout")
    else:
        step.tell(Timer(timer))
