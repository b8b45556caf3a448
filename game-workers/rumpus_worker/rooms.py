"""The rooms of one game in one partition. Whatever its rules do costs only the step that they do it in."""

import time
from collections.abc import Callable, Sequence
from random import Random
from typing import Any

import structlog

from rumpus import frames
from rumpus.game import Game, Refused, RoomSettings
from rumpus.game.state import Effects
from rumpus.messages.refusals import internal_failure
from rumpus.room import Room
from rumpus.room.limits import Unstorable
from rumpus_bus.engine import Batch, Machine
from rumpus_bus.engine.batch import LastOwner
from rumpus_bus.messages.commands import Ask, Command, Gone, Renamed, TurnedAway
from rumpus_bus.messages.letters import (
    BookRoom,
    CloseRoom,
    DescribeRoom,
    Letter,
    MakePartyRoom,
    MakeRoom,
    Question,
)
from rumpus_bus.meters import ENGINE
from rumpus_bus.stored.counts import Figures
from rumpus_worker.parties import LaneOf, Parties
from rumpus_worker.store import RANDOM, LoadedRoom, RoomStore
from rumpus_worker.unreadable import UnreadableRooms

log = structlog.get_logger()

Change = Callable[[Room], Effects]


class Rooms(Machine):
    commands = Ask | Gone | TurnedAway | Renamed
    letters = MakeRoom | CloseRoom | MakePartyRoom | BookRoom | DescribeRoom

    def __init__(
        self,
        rules: type[Game],
        settings: RoomSettings,
        batch: Batch,
        stored: dict[str, bytes],
        unreadable_seconds: float = float("inf"),
        *,
        lane_of: LaneOf,
        random: Random = RANDOM,
    ) -> None:
        self._rules = rules
        self._settings = settings
        self._batch = batch
        self._unreadable = UnreadableRooms(batch, unreadable_seconds, stored)
        self._store = store = RoomStore(rules, settings, batch, self._unreadable, random)
        self._rooms = store.rooms
        self._parties = Parties(batch, lane_of)
        self._awaiting_gateway: set[str] = set()
        self._unopened: dict[str, bytes] = {}
        for gid, packed in stored.items():
            # A rehearsal does its work twice, so it gets only the rooms that are suspect.
            if batch.last_owner == LastOwner.VANISHED_WHILE_LOADING or (
                batch.last_owner == LastOwner.VANISHED and store.needs_upgrade(packed)
            ):
                self._unopened[gid] = packed
            else:
                store.open(gid, packed)

    def resume(self) -> None:
        while self._unopened:
            self._store.open(*self._unopened.popitem())
        for gid in self._unreadable.absences.keys() & self._rooms.keys():
            self._catch_up(gid)

    def has_pending_work(self) -> bool:
        return bool(self._unopened or self._unreadable.absences) or super().has_pending_work()

    def needs_newer(self) -> bool:
        return bool(self._unreadable.newer)

    def figures(self) -> Figures:
        return self._store.figures()

    def handle(self, command: Command) -> None:
        match command:
            case Ask():
                self._answer(command)
            case Gone(connection, gid) if gid in self._unreadable.rooms:
                self._unreadable.note_gone(gid, connection)
            case Gone(connection, gid, by_server):
                self._disconnect(gid, [connection], by_server)
            case TurnedAway(gid, uid):
                self._interrupt(gid, uid)
            case Renamed(gid, uid, name):
                self._attempt((gid, "rename", uid), lambda room: room.rename(self._batch.now, uid, name))

    def receive(self, letter: Letter) -> bool:
        match letter:
            case MakeRoom(gid, players, chosen):
                return self._create_for_letter(gid, lambda: self._create(gid, chosen, reserved=players))
            case MakePartyRoom(gid, _, party) if gid in self._rooms:
                # The receipt for an earlier letter came too late.
                return self._rooms[gid].room.state.extras.came_from == party.extras.came_from
            case MakePartyRoom(gid, properties, party):
                return self._create_for_letter(
                    gid, lambda: self._create(gid, properties, creator=party.owner, moving_in=party)
                )
            case BookRoom(gid, properties, reservation):
                return gid in self._rooms or self._create_for_letter(
                    gid, lambda: self._create(gid, properties, reservation=reservation)
                )
            case CloseRoom(gid) if gid in self._unreadable.rooms:
                self._unreadable.delete(gid)
                return True
            case CloseRoom(gid):
                return self._close(gid)
        return False

    def answer(self, question: Question) -> bytes | None:
        assert isinstance(question, DescribeRoom)
        return self._describe(question.gid) or None

    def settle(self, letter: Letter, accepted: bool) -> None:
        assert isinstance(letter, MakePartyRoom)
        gid = letter.party.extras.came_from or ""
        told = self._attempt((gid, "move"), lambda room: room.conclude_switch(self._batch.now, accepted))
        if accepted and not told and gid in self._unreadable.rooms:
            self._unreadable.delete(gid)
        if accepted and gid not in self._rooms:
            self._parties.put_up_signpost(gid, letter.gid)

    def drop_gateway(self, gateway: str) -> None:
        for gid, held in list(self._rooms.items()):
            if gone := [each for each in held.room.state.connections() if each.startswith(gateway)]:
                self._disconnect(gid, gone, by_server=True)
        for gid in self._unreadable.rooms:
            self._unreadable.note_gone(gid, gateway)

    def excuse_gateway(self, gateway: str) -> None:
        for gid, held in list(self._rooms.items()):
            for member in list(held.room.state.members.values()):
                if any(connection.startswith(gateway) for connection in member.connections):
                    self._interrupt(gid, member.uid)

    def deadline(self) -> float | None:
        deadlines = self._store.schedule.earliest(), self._parties.deadline()
        return min((each for each in deadlines if each is not None), default=None)

    def run_timers(self, horizon: float, until: float) -> None:
        schedule = self._store.schedule
        self._parties.take_down_signposts(horizon)
        while self._awaiting_gateway:
            schedule.add(self._awaiting_gateway.pop(), horizon)
        while gid := schedule.take_due(horizon):
            if gid in self._unreadable.rooms and self._unreadable.expiry(gid) <= horizon:
                log.warning("deleting a room that nothing has been able to read", gid=gid)
                self._unreadable.delete(gid)
            held = self._rooms.get(gid)
            if held is None or (deadline := held.room.deadline) is None:
                continue
            if deadline > horizon:
                schedule.add(gid, deadline)
            elif not self._batch.gateways_were_alive(held.room.state.connections(), deadline):
                self._awaiting_gateway.add(gid)
            else:
                self._insist(
                    (gid, "timer", held.room.next_timer), lambda room: room.tick(self._batch.now), ()
                )
                if self._batch.full or time.perf_counter() > until:
                    return

    def _answer(self, ask: Ask) -> None:
        batch, gid = self._batch, ask.place
        try:
            step = gid, ask.kind, ask.connection, ask.request_id
            effects = self._store.guarded(step, lambda: self._apply(ask))
        except BaseException as error:
            self._store.restore(gid)
            if not isinstance(error, Refused):
                self._report_failure(gid, error)
                if ask.kind == "leave" and self._slip_out(ask):
                    return
                error = internal_failure()
            self._remember(ask, error)
            batch.answer(ask.connection, frames.refusal(ask.kind, ask.request_id, error))
            return
        if effects.refused:
            batch.answer(ask.connection, frames.refusal(ask.kind, ask.request_id, effects.refused))
        else:
            batch.answer(ask.connection, frames.reply(ask.kind, ask.request_id, effects.reply))
        if effects.undo:
            self._store.restore(gid)
        self._announce(gid, effects)
        if effects.deferred_seconds:
            batch.charge(ask.connection, effects.deferred_seconds)

    def _apply(self, ask: Ask) -> Effects:
        gid = ask.place
        account = ask.account
        if ask.kind == "newgame":
            self._create(gid, ask.data, creator=(ask.uid, ask.name), account=account)
            return Effects(reply={"gid": gid})
        if held := self._rooms.get(gid):
            request = self._batch.now, ask.connection, ask.uid, ask.name, ask.kind, ask.data
            if account:
                held.room.state.identify(ask.uid, account)
            if ask.mark:
                effects = held.room.request_once(*request, ask.mark, ask.redirected)
            else:
                effects = held.room.request(*request)
            self._store.save(gid, held, effects)
            return effects
        if gid in self._unreadable.rooms:
            raise self._unreadable.refusal(gid)
        if gid in self._parties.signposts:
            raise Refused("unavailable", "Everyone has just moved to another game. Try again.")
        raise Refused("not_found", "There is no such room. It may have closed.")

    def _create(self, gid: str, properties: bytes, **people: Any) -> None:
        """`people` are as `Room.create` takes them."""
        chosen = self._rules.properties_model().from_wire(properties)
        if gid in self._rooms or gid in self._unreadable.rooms or gid in self._parties.signposts:
            raise Refused("unavailable", "That room's code was just taken. Try again.")
        room = Room.create(
            self._batch.now, gid, self._rules, chosen, self._store.random, self._settings, **people
        )
        self._store.save(gid, LoadedRoom(room, b""), Effects(reseated=True))
        self._batch.codes[gid] = self._rules.spec.name

    def _create_for_letter(self, gid: str, create: Callable[[], None]) -> bool:
        try:
            self._store.guarded((gid, "create"), create)
        except BaseException as error:
            self._report_failure(gid, error)
            return False
        return True

    def _describe(self, gid: str) -> bytes:
        described = Effects(stores=False)

        def describe(room: Room) -> Effects:
            described.frames.append((room.describe(self._batch.now), ()))
            return described

        return described.frames[0][0] if self._attempt((gid, "describe"), describe) else b""

    def _remember(self, ask: Ask, refused: Refused | None) -> None:
        if (mark := ask.mark) and ask.kind not in ("join", "room.peek"):
            self._attempt((ask.place, "remember"), lambda room: room.remember(ask.uid, mark, refused))

    def _slip_out(self, ask: Ask) -> bool:
        """Nobody is held in a room whose game has broken."""
        gid, now = ask.place, self._batch.now
        if gid not in self._rooms or not self._rooms[gid].room.state.extras.broken:
            return False
        left = self._attempt(
            (gid, "slip out", ask.uid),
            lambda room: room.leave(now, ask.connection, ask.uid, tells_game=False),
        )
        if not left:
            self._close(gid)
        self._remember(ask, None)
        self._batch.answer(ask.connection, frames.reply(ask.kind, ask.request_id))
        return True

    def _catch_up(self, gid: str) -> None:
        """Its clocks stood still while it was shelved, and people have left."""
        absence, held = self._unreadable.forget(gid), self._rooms[gid]
        waited, prefixes = self._batch.now - absence.since, tuple(absence.gone)
        self._attempt((gid, "postpone"), lambda room: room.postpone(waited))
        if gone := [each for each in held.room.state.connections() if each.startswith(prefixes)]:
            self._disconnect(gid, gone, by_server=True)

    def _disconnect(self, gid: str, gone: list[str], by_server: bool) -> None:
        step = gid, "disconnect", gone[0]
        self._insist(step, lambda room: room.disconnect(self._batch.now, gone, by_server), gone)

    def _interrupt(self, gid: str, uid: str) -> None:
        self._attempt((gid, "interrupt", uid), lambda room: room.interrupt(self._batch.now, uid))

    def _close(self, gid: str) -> bool:
        return self._attempt((gid, "close"), lambda room: room.close(self._batch.now))

    def _insist(self, step: tuple[str, ...], change: Change, gone: Sequence[str]) -> None:
        """Nobody can be refused a timer or a disconnection, so each must pass even if the rules fail."""
        now = self._batch.now
        if not self._attempt(step, change) and not self._attempt(
            (*step, "without the rules"), lambda room: room.bypass_rules(now, gone)
        ):
            self._close(step[0])

    def _attempt(self, step: tuple[str, ...], change: Change) -> bool:
        """`step` starts with the room's code."""
        gid = step[0]
        if (held := self._rooms.get(gid)) is None:
            return False

        def change_and_store() -> Effects:
            self._store.save(gid, held, effects := change(held.room))
            return effects

        try:
            effects = self._store.guarded(step, change_and_store)
        except BaseException as error:
            self._store.restore(gid)
            self._report_failure(gid, error)
            return False
        self._announce(gid, effects)
        return True

    def _announce(self, gid: str, effects: Effects) -> None:
        batch = self._batch
        for frame, connections in effects.frames:
            batch.send(frame, connections)
        if effects.switches:
            self._parties.ask_for_room(self._rooms[gid].room.state)
        if effects.entered:
            batch.set_place(effects.entered, gid, inside=True)
        for connection in effects.exited:
            batch.set_place(connection, gid, inside=False)

    def _report_failure(self, gid: str, error: BaseException) -> None:
        ENGINE.rule_failures += 1
        problem = {"problem": str(error)} if isinstance(error, Unstorable) else {}
        log.error("a rule failed", game=self._rules.spec.name, gid=gid, exc_info=error, **problem)
