"""A game and the people around it, moved one step at a time."""

from collections.abc import Sequence
from random import Random
from typing import Self

from rumpus.frames import Json
from rumpus.game import Created, Game, Interrupted, Member, Properties, Refused, RoomSettings, Table
from rumpus.game.state import Account, Effects, RoomState, Watcher
from rumpus.messages.marks import Mark
from rumpus.messages.pushes import Renamed, RoomFailed
from rumpus.messages.requests import ROOM_REQUESTS, Chat, Join, Leave, Peek, Restart, Signal
from rumpus.room import booking, bots, marks, party, requests, seating, views
from rumpus.room.limits import LARGEST_FRAME, check_size
from rumpus.room.step import Step

_ROOM_REQUESTS = {request.type: request for request in ROOM_REQUESTS}
_JOIN, _LEAVE, _PEEK = Join.type, Leave.type, Peek.type


class Room:
    """Each method takes the time, and returns what the step asks for. If one raises, discard the room."""

    __slots__ = ("_begin", "_random", "_settings", "_spec", "game", "state")

    def __init__(self, state: RoomState, game: Game, random: Random, settings: RoomSettings) -> None:
        self.state = state
        self.game = game
        self._random = random
        self._settings = settings
        # Every move needs these, and a pydantic model's attributes are slow to read.
        self._spec, self._begin = game.spec, game.begin

    @classmethod
    def create(
        cls,
        now: float,
        gid: str,
        rules: type[Game],
        properties: Properties,
        random: Random,
        settings: RoomSettings,
        *,
        creator: tuple[str, str] | None = None,
        reserved: Sequence[Sequence[str]] = (),
        account: Account | None = None,
        moving_in: party.Party | None = None,
        reservation: booking.Reservation | None = None,
    ) -> Self:
        """A private room for its `creator`, or a matched one for those `reserved`. Each is (uid, name)."""
        state = RoomState(gid, owner=creator[0] if creator else None)
        if creator and account:
            state.identify(creator[0], account)
        if creator and rules.spec.hosted:
            state.add_member(Member(*creator, playing=False))
        if reservation:
            booking.reserve(state, reservation, now)
            state.timers[seating.NO_SHOW] = now + reservation.seconds
        for uid, name in reserved:
            state.members[uid] = Member(uid, name)
            state.timers[seating.NO_SHOW] = now + seating.NO_SHOW_SECONDS
        room = cls(state, rules(properties=properties), random, settings)
        step = room.step(now)
        step.tell(Created())
        if moving_in:
            party.move_in(step, moving_in)
        seating.review_timers(step)
        return room

    @property
    def deadline(self) -> float | None:
        """When `tick` is next due."""
        return min(self.state.timers.values()) if self.state.timers else None

    @property
    def next_timer(self) -> str:
        return min(self.state.timers, key=self.state.timers.__getitem__)

    def request(self, now: float, connection: str, uid: str, name: str, kind: str, data: bytes) -> Effects:
        """Apply a request whose data is JSON, or raise `Refused`."""
        broken = self.state.extras.broken
        own_model = None if broken and kind == Restart.type else self._spec.request_models.get(kind)
        model = own_model or _ROOM_REQUESTS.get(kind)
        if model is None:
            raise Refused("invalid", f"{self._spec.title} has no such request.")
        request = model.from_wire(data)
        member = self.state.members.get(uid)
        seated = member is not None and connection in member.connections
        step = self.step(now)
        if not seated or request.round is not None:
            requests.check_allowed(step, connection, request, seated)
        if model is Chat or model is Signal or model is Peek:
            requests.answer(step, connection, uid, name, request, data)
            step.effects.stores = False
            return step.effects
        before = self._shown(step)
        if own_model:
            if broken:
                self.state.extras.broken = False
                step.table.refresh()
            self.game.act(step.table, uid, request)
        else:
            requests.answer(step, connection, uid, name, request, data)
        return self._finish(step, before, seats_changed=own_model is None)

    def request_once(
        self,
        now: float,
        connection: str,
        uid: str,
        name: str,
        kind: str,
        data: bytes,
        mark: Mark,
        redirected: bool = False,
    ) -> Effects:
        """If it raises, have the room as it was before `remember` the refusal.

        One that is `redirected` was meant for the room that the party came from.
        """
        state = self.state
        if kind == _PEEK:
            return self.request(now, connection, uid, name, kind, data)
        if kind == _JOIN:
            marks.check_join(state, uid, mark)
            effects = self.request(now, connection, uid, name, kind, data)
            if not effects.refused:
                marks.enrol(state, connection, uid, mark)
            return effects
        sender = marks.sender_of(state, uid, mark)
        repeat = marks.is_repeat(sender, mark)
        if kind == _LEAVE and sender and (connection not in state.connections()) != repeat:
            # Either it comes by a new connection, or that has joined again since the first copy.
            effects = self.leave(
                now, connection, uid, watching=sender.connection if sender.watching else None
            )
        elif repeat:
            return Effects(stores=False)
        elif redirected and kind != _LEAVE:
            raise Refused("stale", "That was meant for the last game.")
        else:
            effects = self.request(now, connection, uid, name, kind, data)
        effects.stores |= marks.remember(sender, mark, None)
        return effects

    def remember(self, uid: str, mark: Mark, refused: Refused | None) -> Effects:
        return Effects(stores=marks.remember(marks.sender_of(self.state, uid, mark), mark, refused))

    def disconnect(self, now: float, connections: Sequence[str], by_server: bool) -> Effects:
        step = self.step(now)
        before = self._shown(step)
        for connection in connections:
            seating.drop(step, connection, by_server)
        return self._finish(step, before)

    def interrupt(self, now: float, uid: str) -> Effects:
        step = self.step(now)
        before = self._shown(step)
        if uid in self.state.members:
            step.tell(Interrupted(uid))
        return self._finish(step, before)

    def rename(self, now: float, uid: str, name: str) -> Effects:
        step = self.step(now)
        before = self._shown(step)
        watching = [connection for connection, watcher in self.state.watchers.items() if watcher.uid == uid]
        self.state.watchers.update(dict.fromkeys(watching, Watcher(uid, name)))
        if member := self.state.members.get(uid):
            member.name = name
        if entry := self.state.extras.roll.get(uid):
            entry.name = name
        if member or watching:
            step.table.send(Renamed(uid=uid, name=name))
        return self._finish(step, before)

    def tick(self, now: float) -> Effects:
        """Run the earliest timer."""
        step = self.step(now)
        before = self._shown(step)
        seating.fire_earliest(step)
        return self._finish(step, before)

    def bypass_rules(self, now: float, gone: Sequence[str]) -> Effects:
        """Drop these connections, or else run the earliest timer, without the rules that failed on it."""
        step = self.step(now)
        step.tells_game = False
        for connection in gone:
            seating.drop(step, connection, by_server=False)
        if not gone:
            seating.fire_earliest(step)
            step.table.send(RoomFailed(message="Something went wrong in the game. Start again, or leave."))
            self.state.extras.broken = step.effects.refresh_all = True
        return self._finish(step, None)

    def leave(
        self, now: float, connection: str, uid: str, watching: str | None = None, tells_game: bool = True
    ) -> Effects:
        """Whether or not this connection is in the room. `watching` is the one by which a spectator was."""
        step = self.step(now)
        step.tells_game = tells_game
        before = self._shown(step) if tells_game else None
        seating.leave(step, watching or connection, uid, spectator=watching is not None)
        return self._finish(step, before)

    def conclude_switch(self, now: float, made: bool) -> Effects:
        step = self.step(now)
        party.conclude(step, made)
        return self._finish(step, None, seats_changed=False)

    def describe(self, now: float) -> Json:
        """A spectator's `state` frame."""
        step = self.step(now)
        return views.with_facts(step, views.states(step, [None]))[None]

    def become(self, state: RoomState, game: Game) -> None:
        self.state, self.game, self._begin = state, game, game.begin

    def postpone(self, seconds: float) -> Effects:
        self.state.timers = {name: deadline + seconds for name, deadline in self.state.timers.items()}
        return Effects()

    def close(self, now: float) -> Effects:
        step = self.step(now)
        step.table.close()
        return self._finish(step, None)

    def step(self, now: float) -> Step:
        state, game, effects = self.state, self.game, Effects()
        return Step(
            state, game, effects, Table(state, effects, self._begin, now, self._random, self._settings)
        )

    def _shown(self, step: Step) -> views.States | None:
        return views.states(step, views.audience(step)) if self._spec.auto_state else None

    def _finish(self, step: Step, before: views.States | None, seats_changed: bool = True) -> Effects:
        effects = step.effects
        # A new round or a new owner can change whose seat is held, and for how long.
        if (seats_changed or effects.refresh_all) and not effects.closed:
            effects.reseated = True
            seating.review_timers(step)
        if self._spec.bot and step.wakes_bots:
            bots.wake(step)
        if effects.closed:
            effects.exited += tuple(self.state.connections())
        elif (
            effects.people
            or before is not None
            or effects.entered
            or effects.refresh_all
            or effects.refresh
            or effects.rejoin_all
        ):
            views.show(step, before)
        for frame, _ in effects.frames:
            if len(frame) > LARGEST_FRAME:
                check_size("a frame", len(frame), LARGEST_FRAME)
        return effects
