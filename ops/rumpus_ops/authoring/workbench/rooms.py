"""A worker's rooms, with seeded dice and a history. They take orders that no other worker knows."""

import keyword
import secrets
import sys
import traceback
from collections.abc import Callable
from random import Random
from typing import Any, Literal, TypeVar

from pydantic_core import from_json

from rumpus.game import Refused
from rumpus.game.state import Effects, Watcher
from rumpus.room import Room, seating, snapshot, views
from rumpus_bus.messages.commands import Ask
from rumpus_bus.messages.letters import Letter
from rumpus_ops.authoring.workbench.history import History, Moment
from rumpus_worker.rooms import Change, Rooms

Outcome = TypeVar("Outcome")

MOST_HISTORIES = 50


class Order(Letter, tag="workbench"):
    gid: str
    action: Literal["back", "skip", "refresh", "close"]
    moment: int = 0


class BenchRooms(Rooms):
    letters = Rooms.letters | Order

    def __init__(self, histories: dict[str, History], *arguments: Any, **options: Any) -> None:
        self._histories, self._dice = histories, Random()
        super().__init__(*arguments, **options, random=self._dice)

    def receive(self, letter: Letter) -> bool:
        if not isinstance(letter, Order):
            return super().receive(letter)
        done = self._attempt((letter.gid, letter.action), lambda room: self._obey(letter, room))
        if done and (history := self._histories.get(letter.gid)):
            history.failure = ""
            if letter.action == "back":
                del history.moments[letter.moment + 1 :]
        return done

    def _obey(self, order: Order, room: Room) -> Effects:
        now = self._batch.now
        if order.action == "close":
            return room.close(now)
        if order.action == "skip":
            return room.postpone(min(0, now - (room.deadline or now)))
        if order.action == "back":
            _go_back(room, self._histories[order.gid].moments[order.moment], now)
        step = room.step(now)
        step.table.rejoin()
        step.effects.reseated = True
        seating.review_timers(step)
        views.show(step, None)
        return step.effects

    def _create(self, gid: str, properties: bytes, **people: Any) -> None:
        self._dice.seed(seed := secrets.randbelow(10_000))
        super()._create(gid, properties, **people)
        state = self._rooms[gid].room.state
        who = f"creator={state.owner!r}" if state.owner else f"matched={[*state.members]!r}"
        code = f"room = Playtest(RULES, {who}, properties={from_json(properties)!r}, seed={seed})"
        self._histories[gid] = History([])
        self._write(gid, "", code)
        if len(self._histories) > MOST_HISTORIES:
            del self._histories[next(iter(self._histories))]

    def _apply(self, ask: Ask) -> Effects:
        gid, uid, kind = ask.place, ask.uid, ask.kind
        if gid not in self._histories or gid not in self._rooms:
            return super()._apply(ask)
        data = {
            name: value for name, value in from_json(ask.data).items() if name not in ("gid", "round", "uid")
        }
        history, here, before = self._histories[gid], self._present(gid), self._rooms[gid].room.state.round
        if kind not in ("signal", "room.peek"):
            history.note_frame(f"from {uid}", {"type": kind, "data": data})
        try:
            effects = self._from_last_moment(gid, lambda: super(BenchRooms, self)._apply(ask))
        except Refused as refused:
            history.note_frame(
                f"to {uid}", {"type": kind, "data": {"error": refused.error, "message": refused.message}}
            )
            raise
        if effects.closed or effects.refused or effects.undo or not effects.stores:
            return effects
        if kind == "join" and uid in self._present(gid) - here:
            began = self._rooms[gid].room.state.round > before
            self._write(gid, "The round begins" * began, f"room.join({uid!r})")
        elif kind != "join" and uid in here:
            said = ", ".join(f"{name}={value!r}" for name, value in data.items())
            plain = all(name.isidentifier() and not keyword.iskeyword(name) for name in data)
            arguments = filter(None, (repr(uid), repr(kind), said if plain else f"**{data!r}"))
            self._write(gid, f"{ask.name}: {kind} {said}".strip(), f"room.send({', '.join(arguments)})")
        return effects

    def _attempt(self, step: tuple[str, ...], change: Change) -> bool:
        gid = step[0]
        if gid not in self._histories or gid not in self._rooms:
            return super()._attempt(step, change)
        history, here, was = (
            self._histories[gid],
            self._present(gid),
            self._rooms[gid].room.game.model_copy(deep=True),
        )
        done = self._from_last_moment(gid, lambda: super(BenchRooms, self)._attempt(step, change))
        if done and gid in self._rooms:
            if step[1] == "timer":
                failure, moved = history.failure, self._rooms[gid].room.game != was
                label = "A bot moves" * moved if step[2].startswith("#bots") else f"Timer {step[2]}"
                self._write(gid, label, f"room.run_timer({step[2]!r})")
                # One that failed, and was then passed over, is in the test too: there it fails again.
                if self._rooms[gid].room.state.extras.broken:
                    history.failure = failure
            for uid in here - self._present(gid) if step[1] == "disconnect" else ():
                self._write(gid, "", f"room.disconnect({uid!r})")
        return done

    def _announce(self, gid: str, effects: Effects) -> None:
        if gid not in self._rooms:
            self._histories.pop(gid, None)
        elif history := self._histories.get(gid):
            state = self._rooms[gid].room.state
            history.keep(self._rooms[gid].stored, self._batch.now)
            whose = {each: member.uid for member in state.members.values() for each in member.connections}
            for frame, connections in effects.frames:
                if to := dict.fromkeys(whose.get(each, "a spectator") for each in connections):
                    history.note_frame(f"to {', '.join(to)}", from_json(frame))
        super()._announce(gid, effects)

    def _report_failure(self, gid: str, error: BaseException) -> None:
        whole = "".join(traceback.format_exception(error))
        print(whole, file=sys.stderr)
        self._histories.setdefault(gid if gid in self._histories else "", History([])).failure = whole

    def _from_last_moment(self, gid: str, work: Callable[[], Outcome]) -> Outcome:
        """A step that is not written down must leave no trace in the dice."""
        self._dice.setstate(self._histories[gid].moments[-1].chance)
        return work()

    def _write(self, gid: str, label: str, code: str) -> None:
        history, stored, now = self._histories[gid], self._rooms[gid].stored, self._batch.now
        history.add(Moment(label, code, stored, now, self._dice.getstate()))
        history.keep(stored, now)
        if label:
            history.failure = ""

    def _present(self, gid: str) -> set[str]:
        return {uid for uid, member in self._rooms[gid].room.state.members.items() if member.connections}


def _go_back(room: Room, moment: Moment, now: float) -> None:
    """All but who is connected, which no going back can change."""
    present = room.state
    room.become(*snapshot.load(moment.stored, type(room.game)))
    past = room.state
    past.timers = {name: deadline + now - moment.now for name, deadline in past.timers.items()}
    past.watchers = present.watchers
    past.extras.senders = present.extras.senders
    for member in past.members.values():
        member.connections = []
    for uid, member in present.members.items():
        if uid in past.members:
            past.members[uid].connections = member.connections
        else:
            past.watchers |= dict.fromkeys(member.connections, Watcher(uid, member.name))
