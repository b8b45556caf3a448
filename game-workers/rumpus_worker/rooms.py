"""The rooms of one game in one partition."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from random import SystemRandom

import structlog

from rumpus import frames
from rumpus.game import Game, Refused, RoomSettings
from rumpus.game.state import Effects
from rumpus.messages.refusals import internal_failure
from rumpus.records import NewerFormat
from rumpus.room import Room, snapshot
from rumpus_bus.engine import Batch, Machine
from rumpus_bus.messages.commands import Ask, Command, Gone, Renamed, TurnedAway
from rumpus_bus.messages.letters import CloseRoom, Letter, MakeRoom
from rumpus_bus.meters import ENGINE
from rumpus_bus.stored.counts import Figures
from rumpus_worker.schedule import Schedule

log = structlog.get_logger()

# A seeded generator could be predicted from the boards and dice that it has dealt.
_RANDOM = SystemRandom()


@dataclass(slots=True)
class _Held:
    room: Room
    stored: bytes
    """What the room goes back to when a step fails halfway."""
    playing: bool = False
    players: int = 0


class Rooms(Machine):
    commands = Ask | Gone | TurnedAway | Renamed
    letters = MakeRoom | CloseRoom

    def __init__(
        self, rules: type[Game], settings: RoomSettings, batch: Batch, stored: dict[str, bytes]
    ) -> None:
        self._rules = rules
        self._settings = settings
        self._batch = batch
        self._rooms: dict[str, _Held] = {}
        self._schedule = Schedule()
        self._awaiting_gateway: set[str] = set()
        self._playing = self._players = 0
        for gid, packed in stored.items():
            try:
                self._rooms[gid] = held = _Held(self._load(packed), packed)
            except NewerFormat:
                raise
            except Exception as error:
                # It stays in Redis, for a mended game to read. The error's text could quote a secret.
                log.error("a stored room cannot be read", gid=gid, error=type(error).__name__)
            else:
                self._count(held)
                self._keep_time(gid, held)

    def figures(self) -> Figures:
        return {"rooms": len(self._rooms), "playing": self._playing, "players": self._players}

    def handle(self, command: Command) -> None:
        match command:
            case Ask():
                self._answer(command)
            case Gone(connection, gid, by_server):
                self._disconnect(gid, [connection], by_server)
            case TurnedAway(gid, uid):
                self._interrupt(gid, uid)
            case Renamed(gid, uid, name):
                self._attempt(gid, lambda room: room.rename(self._batch.now, uid, name))

    def receive(self, letter: Letter) -> bool:
        match letter:
            case MakeRoom(gid, players):
                try:
                    self._create(gid, b"{}", reserved=players)
                except Exception:
                    self._report_failure(gid)
                    return False
                return True
            case CloseRoom(gid):
                return self._attempt(gid, lambda room: room.close(self._batch.now))
        return False

    def drop_gateway(self, gateway: str) -> None:
        for gid, held in list(self._rooms.items()):
            if gone := [each for each in held.room.state.connections() if each.startswith(gateway)]:
                self._disconnect(gid, gone, by_server=True)

    def excuse_gateway(self, gateway: str) -> None:
        for gid, held in list(self._rooms.items()):
            for member in list(held.room.state.members.values()):
                if any(connection.startswith(gateway) for connection in member.connections):
                    self._interrupt(gid, member.uid)

    def deadline(self) -> float | None:
        return self._schedule.earliest()

    def run_timers(self, horizon: float, until: float) -> None:
        while self._awaiting_gateway:
            self._schedule.add(self._awaiting_gateway.pop(), horizon)
        while gid := self._schedule.take_due(horizon):
            held = self._rooms.get(gid)
            if held is None or (deadline := held.room.deadline) is None:
                continue
            if deadline > horizon:
                self._schedule.add(gid, deadline)
            elif not self._batch.reachable(held.room.state.connections(), deadline):
                self._awaiting_gateway.add(gid)
            else:
                self._insist(gid, lambda room: room.tick(self._batch.now), gone=())
                if self._batch.full or time.perf_counter() > until:
                    return

    def _answer(self, ask: Ask) -> None:
        batch, gid = self._batch, ask.place
        try:
            if ask.kind == "newgame":
                self._create(gid, ask.data, creator=(ask.uid, ask.name))
                effects = Effects(reply={"gid": gid})
            elif held := self._rooms.get(gid):
                effects = held.room.request(batch.now, ask.connection, ask.uid, ask.name, ask.kind, ask.data)
                self._store(gid, held, effects)
            else:
                raise Refused("not_found", "There is no such room. It may have closed.")
        except Exception as error:
            self._restore(gid)
            if not isinstance(error, Refused):
                self._report_failure(gid)
                error = internal_failure()
            batch.answer(ask.connection, frames.refusal(ask.kind, ask.request_id, error))
            return
        batch.answer(ask.connection, frames.reply(ask.kind, ask.request_id, effects.reply))
        self._announce(gid, effects)
        if effects.deferred_seconds:
            batch.charge(ask.connection, effects.deferred_seconds)

    def _create(
        self,
        gid: str,
        properties: bytes,
        creator: tuple[str, str] | None = None,
        reserved: Sequence[Sequence[str]] = (),
    ) -> None:
        chosen = self._rules.properties_model().from_wire(properties)
        if gid in self._rooms:
            raise Refused("unavailable", "That room's code was just taken. Try again.")
        room = Room.create(
            self._batch.now,
            gid,
            self._rules,
            chosen,
            _RANDOM,
            self._settings,
            creator=creator,
            reserved=reserved,
        )
        held = _Held(room, b"")
        self._store(gid, held, Effects(reseated=True))
        self._rooms[gid] = held
        self._batch.codes[gid] = self._rules.spec.name

    def _disconnect(self, gid: str, gone: list[str], by_server: bool) -> None:
        self._insist(gid, lambda room: room.disconnect(self._batch.now, gone, by_server), gone)

    def _interrupt(self, gid: str, uid: str) -> None:
        self._attempt(gid, lambda room: room.interrupt(self._batch.now, uid))

    def _insist(self, gid: str, step: Callable[[Room], Effects], gone: Sequence[str]) -> None:
        """Nobody can be refused a timer or a disconnection, so each must pass even if the rules fail."""
        now = self._batch.now
        if not self._attempt(gid, step) and not self._attempt(gid, lambda room: room.bypass_rules(now, gone)):
            self._attempt(gid, lambda room: room.close(now))

    def _attempt(self, gid: str, step: Callable[[Room], Effects]) -> bool:
        held = self._rooms.get(gid)
        if held is None:
            return False
        try:
            effects = step(held.room)
            self._store(gid, held, effects)
        except Exception:
            self._restore(gid)
            self._report_failure(gid)
            return False
        self._announce(gid, effects)
        return True

    def _store(self, gid: str, held: _Held, effects: Effects) -> None:
        if effects.closed:
            del self._rooms[gid]
            self._schedule.remove(gid)
            self._batch.items[gid] = self._batch.codes[gid] = None
            self._playing -= held.playing
            self._players -= held.players
        elif effects.stores:
            room = held.room
            self._batch.items[gid] = held.stored = snapshot.dump(room.state, room.game)
            if effects.reseated:
                self._count(held)
            if room.state.timers:
                self._keep_time(gid, held)

    def _count(self, held: _Held) -> None:
        state = held.room.state
        players = sum(not member.bot for member in state.members.values())
        playing = state.under_way and players > 0
        self._playing += playing - held.playing
        self._players += players - held.players
        held.playing, held.players = playing, players

    def _keep_time(self, gid: str, held: _Held) -> None:
        if (deadline := held.room.deadline) is not None:
            self._schedule.add(gid, deadline)

    def _announce(self, gid: str, effects: Effects) -> None:
        batch = self._batch
        for frame, connections in effects.frames:
            batch.send(frame, connections)
        if effects.entered:
            batch.move(effects.entered, gid, inside=True)
        for connection in effects.exited:
            batch.move(connection, gid, inside=False)

    def _restore(self, gid: str) -> None:
        if held := self._rooms.get(gid):
            held.room = self._load(held.stored)

    def _load(self, packed: bytes) -> Room:
        return Room(*snapshot.load(packed, self._rules), _RANDOM, self._settings)

    def _report_failure(self, gid: str) -> None:
        ENGINE.rule_failures += 1
        log.exception("a rule failed", game=self._rules.spec.name, gid=gid)
