"""A room that a studio's backend makes, with its seats reserved."""

from rumpus.game import Member
from rumpus.game.state import Account, Booking, RoomState
from rumpus.records import Record
from rumpus.room import roll
from rumpus.room.step import Step


class Invitee(Record):
    uid: str
    name: str
    account: str | None
    playing: bool = True


class Reservation(Record):
    invitees: list[Invitee]
    host: str | None
    seconds: float
    rated: bool


def reserve(state: RoomState, reservation: Reservation, now: float) -> None:
    state.owner = reservation.host
    state.extras.booking = Booking(now + reservation.seconds, reservation.rated)
    for invitee in reservation.invitees:
        if invitee.account is not None:
            state.extras.accounts[invitee.uid] = Account(invitee.account)
        state.add_member(Member(invitee.uid, invitee.name, invitee.playing))
    state.extras.roll = roll.complete(state)


def postponement(step: Step, ends_a_wait: bool) -> float | None:
    """When to run a timer that is due, if the reservation puts it off. It keeps the room and its seats."""
    state, booked = step.state, step.state.extras.booking
    if booked is None or booked.until <= step.table.now:
        return None
    master_is_awaited = any(step.is_master(uid) and not each.connected for uid, each in state.members.items())
    unbegun = state.round == 0 and (ends_a_wait or master_is_awaited)
    return booked.until if unbegun or (ends_a_wait and not state.connections()) else None
