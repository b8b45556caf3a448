"""Who is online, among the players whose uid falls in one partition."""

from rumpus_bus import envelopes
from rumpus_bus.counts import Figures
from rumpus_bus.engine import Batch, Machine
from rumpus_bus.envelopes import Command


class Presence(Machine):
    """Stores an item a connection, so that a player with many sockets costs no more for each."""

    def __init__(self, batch: Batch, stored: dict[str, bytes]) -> None:
        self._batch = batch
        self._connections: dict[str, set[str]] = {}
        for connection, packed in stored.items():
            self._connections.setdefault(envelopes.unpack(packed)[0], set()).add(connection)

    def figures(self) -> Figures:
        return {"users": len(self._connections)}

    def handle(self, command: Command) -> None:
        match command:
            case ["online", connection, uid]:
                self._connections.setdefault(uid, set()).add(connection)
                self._batch.items[connection] = envelopes.pack(uid)
            case ["gone", connection, uid, _]:
                self._remove(connection, uid)

    def drop_gateway(self, gateway: str) -> None:
        for uid, connections in list(self._connections.items()):
            for connection in [each for each in connections if each.startswith(gateway)]:
                self._remove(connection, uid)

    def _remove(self, connection: str, uid: str) -> None:
        if connection in self._connections.get(uid, ()):
            self._connections[uid].remove(connection)
            self._batch.items[connection] = None
            if not self._connections[uid]:
                del self._connections[uid]
