"""All of a gateway's links: when they are written, and where their updates go."""

import asyncio
import time
from collections.abc import Callable

from rumpus.records import NewerFormat
from rumpus_bus import envelopes, keys
from rumpus_bus.bus import Bus
from rumpus_bus.envelopes import Update
from rumpus_bus.keys import Lane
from rumpus_gateway.link import UNREACHABLE, Link, PresenceLink
from rumpus_gateway.session import Session
from rumpus_gateway.subscriber import Subscriber
from rumpus_gateway.websocket import framed

TICK_SECONDS = 0.5


class Links:
    def __init__(
        self, bus: Bus, gateway_id: str, is_absent: Callable[[str], bool], bill: Callable[[str, float], None]
    ) -> None:
        self.sessions: dict[str, Session] = {}
        """Those that are logged in, by connection."""
        self.subscriber = Subscriber(bus, gateway_id, self._deliver, self._doubt)
        self._bus = bus
        self._gateway_id = gateway_id
        self._is_absent = is_absent
        self._bill = bill
        self._links: dict[tuple[str, int], Link] = {}
        self._to_flush: set[Link] = set()
        self._loop = asyncio.get_running_loop()

    @property
    def settled(self) -> bool:
        return all(link.settled for link in self._links.values())

    def to(self, lane: Lane) -> Link:
        address = lane.service, lane.partition
        if address not in self._links:
            kind = PresenceLink if lane.service == keys.PRESENCE else Link
            self._links[address] = kind(lane, self._bus, self._gateway_id, self._obstacle, self._flush_soon)
        return self._links[address]

    def come_online(self, session: Session) -> None:
        self.sessions[session.id] = session
        presence = self.to(self._bus.lane(keys.PRESENCE, session.uid))
        presence.inside.add(session)
        presence.tell(envelopes.online(session.id, session.uid))

    def go_offline(self, session: Session, by_server: bool) -> None:
        del self.sessions[session.id]
        places = {(self.to(self._bus.lane(keys.PRESENCE, session.uid)), session.uid)}
        if session in (seeks := self.to(keys.SEEKS_LANE)).inside:
            places.add((seeks, session.uid))
        if session.room:
            places.add((session.room, session.gid))
        if session.asked:
            # Its request may yet put it there.
            places.add(session.asked)
        for link, place in places:
            link.inside.discard(session)
            link.waiting.pop(session.id, None)
            link.tell(envelopes.gone(session.id, place, by_server))

    async def keep_alive(self) -> None:
        while True:
            await asyncio.sleep(TICK_SECONDS)
            now = time.monotonic()
            for link in list(self._links.values()):
                link.tick(now)

    def _obstacle(self, lane: Lane) -> str | None:
        """Why nothing should be written to this lane now."""
        if not self.subscriber.hears(lane.partition):
            return UNREACHABLE
        if self._is_absent(lane.service):
            return absence_of(lane.service)
        return None

    def _flush_soon(self, link: Link) -> None:
        # What arrives in one turn of the loop, or while a link is being written, shares an entry.
        if not self._to_flush:
            self._loop.call_soon(self._flush)
        self._to_flush.add(link)

    def _flush(self) -> None:
        links, self._to_flush = self._to_flush, set()
        for link in links:
            link.flush()

    def _doubt(self, partition: int, reason: str) -> None:
        for link in list(self._links.values()):
            if link.lane.partition == partition:
                link.reset(reason)

    def _deliver(self, partition: int, message: bytes) -> None:
        try:
            update = Update(*envelopes.unpack(message))
        except NewerFormat as newer:
            self._doubt(partition, str(newer))
            return
        link = self._links.get((update.service, partition))
        if link is None or not link.accept(update):
            return
        sessions = self.sessions
        outgoing: dict[str, list[bytes]] = {}
        for payload, binary, connections in update.deliveries:
            frame = framed(payload, binary)
            for connection in connections:
                outgoing.setdefault(connection, []).append(frame)
        for connection, parts in outgoing.items():
            if session := sessions.get(connection):
                session.socket.write(b"".join(parts))
        for connection, place, inside in update.moves:
            if session := sessions.get(connection):
                _move(session, link, place, inside)
        for connection, cost in update.costs:
            if (session := sessions.get(connection)) and session.allowance:
                session.allowance.charge(cost)
                self._bill(session.address, cost)
        for connection in update.answered:
            if session := link.waiting.pop(connection, None):
                session.proceed()


def absence_of(service: str) -> str:
    what = "Matchmaking" if service == keys.SEEKS else "This game"
    return f"{what} is not being served just now. Try again in a little while."


def _move(session: Session, link: Link, place: str, inside: bool) -> None:
    if link.lane == keys.SEEKS_LANE:
        link.inside.add(session) if inside else link.inside.discard(session)
    elif inside:
        if session.room and session.gid != place:
            session.room.inside.discard(session)
            session.room.tell(envelopes.gone(session.id, session.gid, by_server=False))
        session.room, session.gid = link, place
        link.inside.add(session)
    elif session.gid == place:
        session.room, session.gid = None, ""
        link.inside.discard(session)
