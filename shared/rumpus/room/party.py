"""Taking a room's people to another game."""

import msgspec
from pydantic_core import from_json, to_json

from rumpus.game import Member, Refused
from rumpus.game.state import Extras, PendingSwitch, RoomState
from rumpus.messages.pushes import RoomFailed, Switched
from rumpus.messages.requests import Switch
from rumpus.records import Record
from rumpus.room import roll, seating
from rumpus.room.step import Step

MOST_TRIES = 6
"""Each lasts up to 10 s while the other game has no worker."""


class Party(Record):
    """All that comes along."""

    owner: tuple[str, str]
    players: list[tuple[str, str]]
    """The uid and name of each who is here to play, in the order of their claim to a seat."""
    locked: bool
    past_spectators: list[str]
    banned: list[str]
    extras: Extras


def set_out(step: Step, request: Switch, data: bytes) -> None:
    """The gateway has checked the game and its properties, and put a free code into the data."""
    step.state.extras.switch = PendingSwitch(
        request.game, from_json(data).get("to", ""), to_json(request.properties)
    )
    step.effects.switches = True


def gather(state: RoomState) -> Party:
    extras = state.extras
    assert state.owner is not None
    people = roll.people(state)
    humans = {uid: each for uid, each in roll.complete(state).items() if not each.bot}
    seated = [uid for uid, member in state.members.items() if not member.bot]
    party = list(dict.fromkeys([state.owner, *seated, *extras.party]))
    present = {uid for uid in seated if state.members[uid].connected} | {
        each.uid for each in state.watchers.values()
    }
    here = [uid for uid in party if uid in present]
    return Party(
        owner=(state.owner, people[state.owner]["name"] if state.owner in people else ""),
        players=[(uid, people[uid]["name"]) for uid in here],
        locked=state.locked,
        past_spectators=state.past_spectators,
        banned=state.banned,
        extras=Extras(
            senders=extras.senders,
            roll={
                uid: msgspec.structs.replace(each, name=people[uid]["name"]) for uid, each in humans.items()
            },
            rightful_owner=extras.rightful_owner,
            removed_unawares=extras.removed_unawares,
            party=party[: seating.MOST_REMEMBERED],
            came_from=state.gid,
            accounts=extras.accounts,
        ),
    )


def move_in(step: Step, party: Party) -> None:
    """Reserve seats for as many as the game has room for."""
    state, table = step.state, step.table
    state.locked, state.past_spectators, state.banned, state.extras = (
        party.locked,
        party.past_spectators,
        party.banned,
        party.extras,
    )
    for master in list(state.members.values()):
        state.add_member(master)
    for uid, name in party.players:
        if uid not in state.members and not seating.is_full(step) and seating.has_seat_for(step, uid):
            state.add_member(Member(uid, name))
    state.timers[seating.NO_SHOW] = table.now + seating.NO_SHOW_SECONDS


def conclude(step: Step, made: bool) -> None:
    """The new room has been made, or has not been this time."""
    extras = step.state.extras
    assert extras.switch
    if made:
        step.table.send(Switched(to=extras.switch.to))
        step.table.close("switched")
    elif extras.switch.tries < MOST_TRIES:
        extras.switch.tries += 1
        step.effects.switches = True
    else:
        extras.switch = None
        step.table.send(RoomFailed(message="The other game could not be started, so everyone stays here."))


def check_settled(state: RoomState) -> None:
    if state.extras.switch:
        raise Refused("unavailable", "Everyone is moving to another game. Try again in a moment.")
