"""All that a machine asks for between two commits."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from enum import IntEnum

from rumpus import frames
from rumpus.frames import Json
from rumpus_bus.engine.peers import Peers
from rumpus_bus.keys import LaneId
from rumpus_bus.messages.connections import BINARY, GATEWAY_ID_LENGTH
from rumpus_bus.messages.letters import Letter
from rumpus_bus.messages.updates import Cost, Delivery, PlaceChange, Update

LARGEST_UPDATE = 1_000_000
"""A batch ends at this many bytes for one gateway. Redis cuts off a subscriber 32 MB behind."""

# An ordinary request's allowance. One that takes more counts as several against the rate limit.
SECONDS_A_REQUEST = 0.001
BYTES_A_REQUEST = 32_000
_HIGHEST_COST = 80
"""The most that one request counts as. It is under a burst, so that it locks nobody out."""

_ROUTE_LENGTH = GATEWAY_ID_LENGTH + 1


class LastOwner(IntEnum):
    """How the lane's last owner ended."""

    HANDED_OVER = 0
    VANISHED = 1
    VANISHED_WHILE_LOADING = 2


class Batch:
    def __init__(
        self, partition: int, now: float, peers: Peers, notes: dict[str, bytes], last_owner: LastOwner
    ) -> None:
        self.partition = partition
        self.last_owner = last_owner
        self.culprits: set[str] = set()
        """The name of each step that a rehearsal found to be fatal."""
        self.loaded_notes = notes
        self.now = now
        """The time on the lane's clock."""
        self.bytes_sent = 0
        self._peers = peers
        self.clear()

    def clear(self) -> None:
        self.items: dict[str, bytes | None] = {}
        """The service's state to store, by name. None deletes."""
        self.notes: dict[str, bytes | None] = {}
        """The service's notes to store, by name. They go in the progress hash, and None deletes."""
        self.codes: dict[str, str | None] = {}
        """The game of each room that was made, by code. None stands for a room that was deleted."""
        self.results: list[bytes] = []
        self.letters: list[tuple[LaneId, Letter]] = []
        self.updates: defaultdict[str, Update] = defaultdict(Update)
        """The update for each gateway, by its id. Looking one up creates it, and the commit sends it."""
        self._sizes: defaultdict[str, int] = defaultdict(int)
        self.full = False

    def answer(self, connection: str, reply: Json, packed: bytes | None = None) -> None:
        """Reply to a connection's request, which lets its gateway send the next."""
        binary = connection[GATEWAY_ID_LENGTH] == BINARY
        update = self.updates[connection[:GATEWAY_ID_LENGTH]]
        update.deliveries.append(
            Delivery((packed or frames.as_binary(reply)) if binary else reply, binary, (connection,))
        )
        update.answered.append(connection)

    def send(self, frame: Json, connections: Sequence[str], packed: bytes | None = None) -> None:
        """Address a frame once to each route, which is a gateway's id and an encoding's letter.

        `packed` is the frame in MessagePack. Give it for any frame that a game's rules had a hand in.
        """
        routes: dict[str, list[str]] = {}
        for connection in connections:
            route = connection[:_ROUTE_LENGTH]
            if route in routes:
                routes[route].append(connection)
            else:
                routes[route] = [connection]
        for route, group in routes.items():
            gateway = route[:-1]
            binary = route[-1] == BINARY
            payload = frame
            if binary:
                payload = packed = packed or frames.as_binary(frame)
            self.updates[gateway].deliveries.append(Delivery(payload, binary, group))
            self.bytes_sent += len(payload) * len(group)
            self._sizes[gateway] = size = self._sizes[gateway] + len(payload) + 16 * len(group)
            if size > LARGEST_UPDATE:
                self.full = True

    def set_place(self, connection: str, place: str, inside: bool) -> None:
        """Tell a connection's gateway that it is now in, or out of, a room or a seek."""
        self.updates[connection[:GATEWAY_ID_LENGTH]].places.append(PlaceChange(connection, place, inside))

    def charge(self, connection: str, seconds: float, bytes_sent: int = 0) -> None:
        """Have the gateway count a slow or large request as several against its sender's rate limit."""
        cost = seconds / SECONDS_A_REQUEST + bytes_sent / BYTES_A_REQUEST
        if cost > 1:
            self.updates[connection[:GATEWAY_ID_LENGTH]].costs.append(
                Cost(connection, min(cost, _HIGHEST_COST))
            )

    def post(self, lane: LaneId, letter: Letter) -> None:
        """Send a letter until it is confirmed or too late. `Machine.settle` is told which."""
        self.letters.append((lane, letter))

    def gateways_were_alive(self, connections: Iterable[str], since: float) -> bool:
        """Whether their gateways are known to have been alive at that time. It pings any that is not.

        A timer waits for this, so that nobody runs out of time behind a gateway that has just died.
        """
        return self._peers.were_alive({each[:GATEWAY_ID_LENGTH] for each in connections}, since)
