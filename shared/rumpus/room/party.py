"""Taking a room's people to another game."""

from copy import deepcopy

from msgspec.structs import replace

from rumpus.game import Refused
from rumpus.messages.pushes import RoomFailed, Switched
from rumpus.room.inputs import Belongings, Party, SwitchSettled
from rumpus.room.state import PendingSwitch, RoomState
from rumpus.room.table import RoomTable

MOST_TRIES = 6
"""Each try lasts up to 10 s while the other game has no worker."""
MOST_UNSEATED = 1000


def ask_for_room(table: RoomTable, switch: PendingSwitch) -> None:
    table.state.switch = switch
    table.asks_for_room = True


def gather(state: RoomState, belongings: dict[str, Belongings] | None = None) -> Party:
    """It shares nothing with the room, which goes on until the next one is made."""
    owner = state.ownership.owner
    assert owner is not None
    people = {uid: deepcopy(each) for uid, each in state.people.items() if each.stood_in_for or not each.bot}
    seated = [uid for uid, member in state.members.items() if not member.bot]
    earlier = sorted((person.party_place, uid) for uid, person in people.items() if person.party_place)
    waiting = [uid for uid, person in people.items() if person.in_line]
    # An owner who has stepped down does not take a seat from those whom they chose.
    first = [] if state.owner_watches else [owner]
    queue = [*first, *seated, *(uid for _, uid in earlier), *waiting, owner]
    party = [uid for uid in dict.fromkeys(queue) if uid in people]
    here = [uid for uid in party if people[uid].connections or people[uid].watching]
    for person in people.values():
        person.seated = person.bot = person.arrived = person.seat_kept = person.stepped_down = False
        if not person.has_watched:
            person.wants_seat = None
        person.connections, person.watching = [], []
        person.departure = person.stood_in_for = person.party_place = None
        person.finishing = person.vouched_at = None
    for place, uid in enumerate(party[: len(seated) + MOST_UNSEATED], 1):
        people[uid].party_place = place
    rightful_owner = state.ownership.rightful_owner
    return Party(state.gid, owner, rightful_owner, state.locked, [*people.values()], here, belongings or {})


def try_again(table: RoomTable) -> None:
    switch = table.state.switch
    if switch and switch.tries < MOST_TRIES:
        ask_for_room(table, replace(switch, tries=switch.tries + 1))
    elif switch:
        table.state.switch = None
        table.send(RoomFailed(message="The other game could not be started, so everyone stays here."))


def settle(table: RoomTable, settled: SwitchSettled) -> None:
    if settled.made:
        table.send(Switched(to=settled.to))
        table.close("switched")
    elif table.state.switch and table.state.switch.to == settled.to:
        try_again(table)


def check_settled(state: RoomState) -> None:
    if state.switch:
        raise Refused("unavailable", "Everyone is moving to another game. Try again in a moment.")
