"""A worker's rooms, with seeded dice and a history. They take orders that no other worker knows."""

import keyword
import secrets
import sys
import traceback
from dataclasses import replace
from random import Random
from typing import Any, Literal

from pydantic_core import from_json

from rumpus.room import inputs
from rumpus.room.outcome import Outcome
from rumpus.room.room import Room, Runtime
from rumpus.room.step import step
from rumpus_bus.messages.letters import Letter
from rumpus_ops.authoring.workbench.history import History, Moment
from rumpus_worker.rooms import Rooms

MOST_HISTORIES = 50


class Order(Letter, tag="workbench"):
    gid: str
    action: Literal["back", "skip", "refresh", "close"]
    moment: int = 0


class GoBack(inputs.Refresh):
    """Show everyone the room as it was at this moment of its history."""

    moment: int


class BenchRooms(Rooms):
    letters = Rooms.letters | Order

    def __init__(
        self, histories: dict[str, History], runtime: Runtime, *arguments: Any, **options: Any
    ) -> None:
        self._recorder = Recorder(histories)
        super().__init__(
            replace(runtime, random=self._recorder.dice),
            *arguments,
            **options,
            take_step=self._recorder.take_step,
            on_failure=self._recorder.note_failure,
        )

    def receive(self, letter: Letter) -> bool:
        if not isinstance(letter, Order):
            return super().receive(letter)
        if (room := self.store.rooms.get(letter.gid)) is None:
            return False
        now = self._batch.now
        orders: dict[str, inputs.Input] = {
            "back": GoBack(letter.moment),
            "skip": inputs.Resume(min(0, now - (room.deadline or now))),
            "refresh": inputs.Refresh(),
            "close": inputs.Close(),
        }
        return self.store.run(letter.gid, orders[letter.action]) is not None


class Recorder:
    """It takes each step as any worker does, and writes it into the room's history."""

    def __init__(self, histories: dict[str, History]) -> None:
        self.dice = Random()
        self._histories = histories

    def take_step(self, room: Room, input: inputs.Input, now: float) -> Outcome:
        gid = room.state.gid
        if isinstance(input, inputs.Create):
            return self._create(room, input, now)
        if (history := self._histories.get(gid)) is None:
            return step(room, input, now)
        if isinstance(input, GoBack):
            _go_back(room, history.moments[input.moment], now)
        if isinstance(input, inputs.PlayerRequest) and input.kind not in ("signal", "room.peek"):
            history.note_frame(f"from {input.uid}", {"type": input.kind, "data": _data_of(input)})
        # A step that is not written down must leave no trace in the dice.
        self.dice.setstate(history.moments[-1].chance)
        here, round_before = _present(room), room.state.round.number
        outcome = step(room, input, now)
        if outcome.closed:
            del self._histories[gid]
            return outcome
        if isinstance(input, inputs.Refresh | inputs.Resume):
            history.failure = ""
        if isinstance(input, GoBack):
            del history.moments[input.moment + 1 :]
        for label, code in _describe(room, input, outcome, here, round_before):
            history.add(Moment(label, code, room.stored, now, self.dice.getstate()))
            if label and not isinstance(input, inputs.Failed):
                history.failure = ""
        history.keep(room.stored, now)
        _note_frames(history, room, input, outcome)
        return outcome

    def note_failure(self, room: Room, error: BaseException) -> None:
        whole = "".join(traceback.format_exception(error))
        print(whole, file=sys.stderr)
        gid = room.state.gid if room.state.gid in self._histories else ""
        self._histories.setdefault(gid, History([])).failure = whole

    def _create(self, room: Room, create: inputs.Create, now: float) -> Outcome:
        seed = secrets.randbelow(10_000)
        self.dice.seed(seed)
        outcome = step(room, create, now)
        if outcome.stored:
            owner = room.state.ownership.owner
            who = f"creator={owner!r}" if owner else f"matched={[*room.state.members]!r}"
            code = f"room = Playtest(RULES, {who}, properties={from_json(create.properties)!r}, seed={seed})"
            history = self._histories[room.state.gid] = History([])
            history.add(Moment("", code, room.stored, now, self.dice.getstate()))
            history.keep(room.stored, now)
            if len(self._histories) > MOST_HISTORIES:
                del self._histories[next(iter(self._histories))]
        return outcome


def _describe(
    room: Room, input: inputs.Input, outcome: Outcome, here: set[str], round_before: int
) -> list[tuple[str, str]]:
    """Returns the step's label and its line of a test, or nothing if a test need not take it."""
    match input:
        case inputs.PlayerRequest() if outcome.refused or input.kind in ("chat", "signal", "room.peek"):
            return []
        case inputs.PlayerRequest(kind="join", uid=uid) if uid in _present(room) - here:
            label = "The round begins" if room.state.round.number > round_before else ""
            return [(label, f"room.join({uid!r})")]
        case inputs.PlayerRequest(kind=kind, uid=uid) if kind != "join" and uid in here and outcome.stored:
            data = _data_of(input)
            said = ", ".join(f"{name}={value!r}" for name, value in data.items())
            plain = all(name.isidentifier() and not keyword.iskeyword(name) for name in data)
            arguments = [repr(uid), repr(kind)]
            if data:
                arguments.append(said if plain else f"**{data!r}")
            return [(f"{input.name}: {kind} {said}".strip(), f"room.send({', '.join(arguments)})")]
        # A timer that failed, and was then passed over, is in the test too: there it fails again.
        case inputs.TimerDue(name) | inputs.Failed(inputs.TimerDue(name)):
            label = f"Timer {name}"
            if name.startswith("#bots"):
                label = "A bot moves" if outcome.bot_move else ""
            return [(label, f"room.run_timer({name!r})")]
        case inputs.Disconnect() | inputs.Failed(inputs.Disconnect()):
            return [("", f"room.disconnect({uid!r})") for uid in here - _present(room)]
    return []


def _note_frames(history: History, room: Room, input: inputs.Input, outcome: Outcome) -> None:
    if outcome.refused and isinstance(input, inputs.PlayerRequest):
        refusal = {"error": outcome.refused.error, "message": outcome.refused.message}
        history.note_frame(f"to {input.uid}", {"type": input.kind, "data": refusal})
    whose = {each: member.uid for member in room.state.members.values() for each in member.connections}
    for push in outcome.pushes:
        if to := dict.fromkeys(whose.get(each, "a spectator") for each in push.connections):
            history.note_frame(f"to {', '.join(to)}", from_json(push.json))


def _data_of(request: inputs.PlayerRequest) -> dict[str, Any]:
    data = from_json(request.data)
    return {name: value for name, value in data.items() if name not in ("gid", "round", "uid")}


def _present(room: Room) -> set[str]:
    return {uid for uid, member in room.state.members.items() if member.connections}


def _go_back(room: Room, moment: Moment, now: float) -> None:
    """Restore all but who is connected, which no going back can change."""
    present = room.state
    room.load(moment.stored)
    past = room.state
    past.timers = {name: deadline + now - moment.now for name, deadline in past.timers.items()}
    for person in past.people.values():
        person.connections, person.watching = [], []
    for uid, current in present.people.items():
        person = past.person(uid, current.name)
        person.senders, person.watching = current.senders, current.watching
        if person.seated:
            person.connections = current.connections
        else:
            person.watching += current.connections
