"""The master: their coming and going, their seat, and their successor."""

from rumpus.game import Member, Refused, Seats, Table
from rumpus_games.impostor.messages import MasterJoined, MasterLeft, MasterPlaying

SEATS = Seats(3, 24)
CLOSING = "closing"
"""The timer that runs while the master is away."""


def master_of(table: Table) -> Member:
    assert table.owner is not None
    return table.members[table.owner]


def describe(table: Table) -> dict[str, str | bool]:
    master = master_of(table)
    return {"uid": master.uid, "name": master.name, "connected": master.connected, "playing": master.playing}


def arrive(table: Table, first: bool) -> None:
    table.cancel_timer(CLOSING)
    table.send(MasterJoined(), to=table.players)
    if first:
        table.refresh()


def depart(table: Table) -> None:
    seconds = table.settings.master_timeout_seconds
    table.set_timer(CLOSING, seconds)
    table.send(MasterLeft(closes_in=seconds), to=table.players)
    table.refresh()


def set_playing(table: Table, playing: bool) -> None:
    master = master_of(table)
    if playing == master.playing:
        return
    if playing and len(table.players) >= SEATS.max:
        raise Refused("full", "Every seat is taken.")
    table.set_playing(master.uid, playing)
    table.send(MasterPlaying(playing=playing), to=master.uid)
    table.refresh()


def hand_over(table: Table, target: str) -> None:
    """Only a master may be in the room without a seat, so at a full table the two swap places."""
    old = master_of(table)
    new = table.members.get(target)
    if new is None:
        raise Refused("not_found", "That player is not in this room.")
    if new is old:
        raise Refused("illegal", "You are the host already.")
    if not new.connected:
        raise Refused("illegal", "That player is away. Choose someone who is here.")
    table.hand_over(target)
    if not old.playing:
        set_playing(table, len(table.players) < SEATS.max)
        table.set_playing(old.uid, True)
