"""All of a gateway's links: when they are written, and where their updates go."""

import asyncio
import heapq
import time
from collections.abc import Callable
from operator import attrgetter

import structlog

from rumpus.messages import Refused
from rumpus.records import NewerFormat
from rumpus_bus import keys
from rumpus_bus.keys import LaneId
from rumpus_bus.messages.commands import Ask, Command, FullAsk, Gone, Online
from rumpus_bus.messages.updates import Update
from rumpus_bus.redis_client.bus import Bus
from rumpus_gateway import meters
from rumpus_gateway.lanes.entry_writer import EntryWriter
from rumpus_gateway.lanes.health import Health, absence_of
from rumpus_gateway.lanes.link import PATIENCE_SECONDS, UNREACHABLE, Link
from rumpus_gateway.lanes.places import Place, Places
from rumpus_gateway.lanes.subscriber import Subscriber
from rumpus_gateway.transport.decoding import Incoming
from rumpus_gateway.transport.session import SERVICE_RESTART, Session
from rumpus_gateway.transport.websocket import framed

TICK_SECONDS = 0.5
HEARTS_A_TICK = 1
"""Owners, but for the first release's, go by the gateway's pulse. These find a lane that lost its data."""
_SEATING = ("join", "newgame")

log = structlog.get_logger()


class Links:
    def __init__(
        self,
        bus: Bus,
        gateway_id: str,
        health: Health,
        bill: Callable[[str, float], None],
        rule_seconds: float,
    ) -> None:
        self._patience = max(PATIENCE_SECONDS, rule_seconds)
        self.sessions: dict[str, Session] = {}
        """Those that are logged in, by connection."""
        self.places = Places()
        self.subscriber = Subscriber(bus, gateway_id, self._deliver, self._doubt)
        entry_writer = EntryWriter(bus)
        self.append, self.flush_soon = entry_writer.append, entry_writer.flush_soon
        self._bus = bus
        self._gateway_id = gateway_id
        self._health = health
        self._bill = bill
        self._links: dict[LaneId, Link] = {}

    @property
    def settled(self) -> bool:
        return all(link.settled for link in self._links.values())

    def ask(
        self, session: Session, request: Incoming, place: Place, data: bytes, redirected: bool = False
    ) -> None:
        """Hand on a request, whose answer will come in an update."""
        marked = request.mark and session.marks and place.lane.service not in keys.LOBBY
        if marked and place.lane.service in self._health.of_first_release:
            # The next `login` will say so.
            session.socket.close(SERVICE_RESTART)
        if not session.closed:
            self.places.start_waiting(session.id, place)
            fields = session.id, session.uid, session.name, place.name, request.kind, request.id, data
            account = session.signed_in.account if session.signed_in and request.kind in _SEATING else None
            mark = request.mark if marked else None
            self.send(
                place.lane, FullAsk(*fields, mark, redirected, account) if mark or account else Ask(*fields)
            )

    def send(self, lane: LaneId, command: Command) -> None:
        if (link := self._links.get(lane)) is None:
            link = self._links[lane] = Link(lane, self._gateway_id, self.places, self)
        link.send(command)

    def come_online(self, session: Session) -> None:
        self.sessions[session.id] = session
        online = self.presence_of(session)
        self.places.enter(session.id, online)
        self.send(online.lane, Online(session.id, session.uid))

    def go_offline(self, session: Session, by_server: bool) -> None:
        del self.sessions[session.id]
        for place in self.places.forget(session.id, self.presence_of(session)):
            self.send(place.lane, Gone(session.id, place.name, by_server))

    async def keep_alive(self) -> None:
        while True:
            await asyncio.sleep(TICK_SECONDS)
            now, patience = time.monotonic(), self._patience
            has_pulse = not self._health.of_first_release
            silent = [link for link in list(self._links.values()) if link.tick(now, patience, has_pulse)]
            if has_pulse:
                silent = heapq.nsmallest(HEARTS_A_TICK, silent, key=attrgetter("last_written"))
            for link in silent:
                link.beat()

    def obstacle(self, lane: LaneId) -> str | None:
        """Why nothing should be written to this lane now."""
        if not self.subscriber.hears(lane.partition):
            return UNREACHABLE
        return absence_of(lane.service) if self._health.is_absent(lane.service) else None

    def refuse(self, connection: str, message: str) -> None:
        self.sessions[connection].refuse(Refused("unavailable", message))

    def recover(self, lane: LaneId, reason: str) -> None:
        if lane.service == keys.PRESENCE:
            # Nothing that matters comes down that link, so it is enough to say again who is online.
            for connection, place in self.places.inside(lane):
                self.send(lane, Online(connection, place.name))
        elif doubtful := self.places.relying_on(lane):
            meters.RESETS[lane.service] += len(doubtful)
            log.warning("closing sockets", lane=lane.stream, reason=reason, sockets=len(doubtful))
            for connection in doubtful:
                self.sessions[connection].socket.close(SERVICE_RESTART)

    def presence_of(self, session: Session) -> Place:
        return Place(self._bus.lane(keys.PRESENCE, session.uid), session.uid)

    def _doubt(self, partition: int, reason: str) -> None:
        for link in list(self._links.values()):
            if link.lane.partition == partition:
                link.reset(reason)

    def _deliver(self, partition: int, message: bytes) -> None:
        try:
            update = Update.unpack(message)
        except NewerFormat as newer:
            self._doubt(partition, str(newer))
            return
        link = self._links.get(LaneId(update.service, partition))
        if link is None or not link.accept(update):
            return
        self._write_frames(update)
        sessions, places, lane = self.sessions, self.places, link.lane
        for change in update.places:
            if not change.inside:
                places.leave(change.connection, Place(lane, change.place))
            elif change.connection in sessions and (
                left := places.enter(change.connection, Place(lane, change.place))
            ):
                self.send(left.lane, Gone(change.connection, left.name, by_server=False))
        for cost in update.costs:
            if (session := sessions.get(cost.connection)) and session.allowance:
                session.allowance.charge(cost.requests)
                self._bill(session.address, cost.requests)
        for connection in update.answered:
            if places.stop_waiting(connection, lane):
                sessions[connection].proceed()

    def _write_frames(self, update: Update) -> None:
        outgoing: dict[str, list[bytes]] = {}
        for delivery in update.deliveries:
            frame = framed(delivery.frame, delivery.binary)
            for connection in delivery.connections:
                outgoing.setdefault(connection, []).append(frame)
        for connection, parts in outgoing.items():
            if session := self.sessions.get(connection):
                session.socket.write(b"".join(parts))
