"""Which connection is in which room, and waits on which lane."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from rumpus_bus import keys
from rumpus_bus.keys import LaneId


class Place(NamedTuple):
    lane: LaneId
    name: str
    """A room's code, or in the lobby a player's uid."""


class Places:
    """A connection is online, and may also have a seek, a room, and one request under way."""

    def __init__(self) -> None:
        self._inside: defaultdict[LaneId, dict[str, Place]] = defaultdict(dict)
        self._waiting: defaultdict[LaneId, set[str]] = defaultdict(set)
        self._rooms: dict[str, Place] = {}
        self._seeks: dict[str, Place] = {}
        self._asked: dict[str, Place] = {}

    def room_of(self, connection: str) -> Place | None:
        return self._rooms.get(connection)

    def seek_of(self, connection: str) -> Place | None:
        return self._seeks.get(connection)

    def inside(self, lane: LaneId) -> Iterable[tuple[str, Place]]:
        return self._inside[lane].items()

    def in_use(self, lane: LaneId) -> bool:
        return bool(self._inside[lane] or self._waiting[lane])

    def is_awaited(self, lane: LaneId) -> bool:
        return bool(self._waiting[lane])

    def relying_on(self, lane: LaneId) -> set[str]:
        return self._waiting[lane].union(self._inside[lane])

    def enter(self, connection: str, place: Place) -> Place | None:
        """Put a connection in a place. Returns the room that it has thereby left, if any."""
        left = None
        if place.lane.service not in keys.LOBBY:
            left = self._rooms.get(connection)
            if left is not None:
                self.leave(connection, left)
            self._rooms[connection] = place
        elif place.lane.service == keys.SEEKS:
            self._seeks[connection] = place
        self._inside[place.lane][connection] = place
        return None if left == place else left

    def leave(self, connection: str, place: Place) -> None:
        if self._inside[place.lane].get(connection) == place:
            del self._inside[place.lane][connection]
        for places in self._rooms, self._seeks:
            if places.get(connection) == place:
                del places[connection]

    def start_waiting(self, connection: str, place: Place) -> None:
        self._asked[connection] = place
        self._waiting[place.lane].add(connection)

    def stop_waiting(self, connection: str, lane: LaneId) -> bool:
        """End a connection's wait for an answer from this lane. Returns false if it was not waiting there."""
        waiting = self._waiting[lane]
        if connection not in waiting:
            return False
        waiting.remove(connection)
        del self._asked[connection]
        return True

    def forget(self, connection: str, online: Place) -> set[Place]:
        """Forget a connection. Returns the places where it was, and where its request may yet put it."""
        found = (online, self.seek_of(connection), self._rooms.get(connection), self._asked.get(connection))
        places = {place for place in found if place}
        for place in places:
            self.leave(connection, place)
            self.stop_waiting(connection, place.lane)
        return places
