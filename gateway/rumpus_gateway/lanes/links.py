"""All of a gateway's links: when they are written, and where their updates go."""

import os
import socket
import time
from collections.abc import Callable

import structlog
from msgspec import DecodeError

from rumpus.messages import Refused, Sentence
from rumpus.records import NewerFormat
from rumpus_bus import keys
from rumpus_bus.keys import LaneId
from rumpus_bus.loops import repeat
from rumpus_bus.messages.commands import Ask, Command, Gone, Online
from rumpus_bus.messages.updates import Update
from rumpus_bus.redis_client.bus import Bus
from rumpus_bus.redis_client.subscriber import Subscriber
from rumpus_bus.stored import heartbeats
from rumpus_gateway import meters
from rumpus_gateway.lanes.entry_writer import EntryWriter
from rumpus_gateway.lanes.health import Health, absence_of
from rumpus_gateway.lanes.link import UNREACHABLE, Link
from rumpus_gateway.lanes.places import Place, Places
from rumpus_gateway.transport.decoding import Incoming
from rumpus_gateway.transport.session import SERVICE_RESTART, Session

TICK_SECONDS = 0.5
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
        # An update is late for as long as a slow rule may run.
        self._timeout = max(bus.timing.link_timeout, rule_seconds)
        self._partitions = {keys.channel(each, gateway_id): each for each in range(bus.partitions)}
        self.sessions: dict[str, Session] = {}
        """The sessions that are logged in, by connection id."""
        self.places = Places()
        self.subscriber = Subscriber(bus, self._partitions, self._deliver, self._reset_partition)
        self._entry_writer = EntryWriter(bus)
        self.append = self._entry_writer.append
        self.flush_soon = self._entry_writer.flush_soon
        self._bus = bus
        self._gateway_id = gateway_id
        self._process = f"{socket.gethostname()}:{os.getpid()}"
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
        if session.closed:
            return
        ask = Ask(
            session.id,
            session.uid,
            session.name,
            place.name,
            request.kind,
            request.id,
            data,
            request.mark,
            redirected,
        )
        if session.signed_in and request.kind in _SEATING:
            ask.account = session.signed_in.account
        self.places.start_waiting(session.id, place)
        self.send(place.lane, ask)

    def send(self, lane: LaneId, command: Command) -> None:
        link = self._links.get(lane)
        if link is None:
            link = self._links[lane] = Link(lane, self._gateway_id, self.places, self)
        link.send(command)

    def come_online(self, session: Session) -> None:
        self.sessions[session.id] = session
        online = self.presence_of(session)
        self.places.enter(session.id, online)
        self.send(online.lane, Online(session.id, session.uid, session.expired))

    def go_offline(self, session: Session, by_server: bool) -> None:
        del self.sessions[session.id]
        for place in self.places.forget(session.id, self.presence_of(session)):
            self.send(place.lane, Gone(session.id, place.name, by_server))

    async def keep_ticking(self) -> None:
        await repeat("watching the links", self._tick, TICK_SECONDS)

    async def _tick(self) -> None:
        for link in list(self._links.values()):
            link.run(link.tick, time.monotonic(), self._timeout, self._bus.timing.link_idle)
        self._check_quietest_lane()

    def _check_quietest_lane(self) -> None:
        """Idle players would not learn otherwise that their lane has paused, or has lost its data."""
        quiet_since = time.monotonic() - self._bus.timing.heartbeat
        quiet = [
            link
            for lane, link in self._links.items()
            if link.flushed_at < quiet_since and self.places.in_use(lane)
        ]
        if quiet:
            min(quiet, key=lambda link: link.flushed_at).send_empty_entry()

    async def keep_beating(self) -> None:
        await repeat("writing the heartbeat", self._beat, self._bus.timing.heartbeat)

    async def _beat(self) -> None:
        """Write the heartbeat, by which every lane knows that this gateway and its link to it are alive."""
        incarnations = {lane: link.incarnation for lane, link in self._links.items()}
        await heartbeats.write(self._bus, self._gateway_id, self._process, incarnations)

    def obstacle(self, lane: LaneId) -> Sentence | None:
        """Why nothing should be written to this lane now."""
        if not self.subscriber.hears(keys.channel(lane.partition, self._gateway_id)):
            return UNREACHABLE
        return absence_of(lane.service) if self._health.is_absent(lane.service) else None

    def refuse(self, connection: str, message: Sentence) -> None:
        self.sessions[connection].refuse(Refused("unavailable", message))

    def recover(self, lane: LaneId, reason: str) -> None:
        if lane.service == keys.PRESENCE:
            # Nothing that matters comes down that link, so it is enough to say again who is online.
            for connection, place in self.places.inside(lane):
                self.send(lane, Online(connection, place.name, self.sessions[connection].expired))
        elif doubtful := self.places.relying_on(lane):
            meters.RESETS[lane.service] += len(doubtful)
            log.warning("closing sockets", lane=lane.stream, reason=reason, sockets=len(doubtful))
            for connection in doubtful:
                self.sessions[connection].socket.close(SERVICE_RESTART)

    def presence_of(self, session: Session) -> Place:
        return Place(self._bus.lane(keys.PRESENCE, session.uid), session.uid)

    def _reset_partition(self, channel: str, reason: str) -> None:
        for link in list(self._links.values()):
            if link.lane.partition == self._partitions[channel]:
                link.reset(reason)

    def _deliver(self, channel: str, message: bytes) -> None:
        try:
            update = Update.unpack(message)
        except (NewerFormat, DecodeError) as unreadable:
            self._reset_partition(channel, str(unreadable))
            return
        link = self._links.get(LaneId(update.service, self._partitions[channel]))
        if link and link.accept(update):
            self._entry_writer.note_update(link)
            link.run(self._apply, link.lane, update)

    def _apply(self, lane: LaneId, update: Update) -> None:
        sessions = self.sessions
        places = self.places
        for connection, parts in update.frames.items():
            if session := sessions.get(connection):
                session.socket.write_parts(update.filled_in(parts))
        for change in update.places:
            if not change.inside:
                places.leave(change.connection, Place(lane, change.place))
            elif change.connection in sessions:
                left = places.enter(change.connection, Place(lane, change.place))
                if left:
                    self.send(left.lane, Gone(change.connection, left.name, by_server=False))
        for cost in update.costs:
            session = sessions.get(cost.connection)
            if session and session.rate_limiter:
                session.rate_limiter.charge(cost.requests)
                self._bill(session.address, cost.requests)
        for connection in update.answered:
            if places.stop_waiting(connection, lane):
                sessions[connection].proceed()
