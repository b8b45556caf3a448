"""Taking a room's people to another game."""

from msgspec.structs import replace

from rumpus.game import Refused
from rumpus.messages.pushes import RoomFailed, Switched
from rumpus.room.inputs import Party, SwitchSettled
from rumpus.room.state import PendingSwitch, RoomState
from rumpus.room.table import RoomTable

MOST_TRIES = 6
"""Each try lasts up to 10 s while the other game has no worker."""
MOST_ABSENT_MEMBERS = 200


def ask_for_room(table: RoomTable, switch: PendingSwitch) -> None:
    table.state.switch = switch
    table.outcome.next_room = switch, gather(table.state)


def gather(state: RoomState) -> Party:
    owner = state.ownership.owner
    assert owner is not None
    people = {
        uid: replace(
            person, seated=False, bot=False, connections=[], watching=[], departure=None, stood_in_for=None
        )
        for uid, person in state.people.items()
        if person.stood_in_for or not person.bot
    }
    seated = [uid for uid, member in state.members.items() if not member.bot]
    earlier = [uid for uid, person in people.items() if person.in_party]
    party = [uid for uid in dict.fromkeys([owner, *seated, *earlier]) if uid in people]
    here = [uid for uid in party if state.people[uid].connections or state.people[uid].watching]
    for place, uid in enumerate(party):
        people[uid] = people.pop(uid)
        people[uid].in_party = uid in here or place <= len(seated) + MOST_ABSENT_MEMBERS
    return Party(state.gid, owner, state.ownership.rightful_owner, state.locked, [*people.values()], here)


def settle(table: RoomTable, settled: SwitchSettled) -> None:
    switch = table.state.switch
    if settled.made:
        table.send(Switched(to=settled.to))
        table.close("switched")
    elif switch and switch.to == settled.to and switch.tries < MOST_TRIES:
        ask_for_room(table, replace(switch, tries=switch.tries + 1))
    elif switch and switch.to == settled.to:
        give_up(table)


def give_up(table: RoomTable) -> None:
    if table.state.switch:
        table.state.switch = None
        table.send(RoomFailed(message="The other game could not be started, so everyone stays here."))


def check_settled(state: RoomState) -> None:
    if state.switch:
        raise Refused("unavailable", "Everyone is moving to another game. Try again in a moment.")
