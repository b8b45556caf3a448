"""Takes a room's steps for the workbench, which can go back, pause, and keep a table whose rules fail."""

import math
import secrets
import sys
from collections.abc import Callable, Sequence
from random import Random

from pydantic_core import from_json

from rumpus import frames
from rumpus.room import bots, inputs
from rumpus.room.jobs import book
from rumpus.room.outcome import Outcome
from rumpus.room.room import Room
from rumpus.room.step import step
from rumpus.room.storage import fields
from rumpus_bus.engine.watch import TooSlow
from rumpus_ops.authoring.workbench import jobs, moves
from rumpus_ops.authoring.workbench.history import History, Moment, Pause

MOST_HISTORIES = 50


class GoBack(inputs.Refresh):
    """Show everyone the room as it was at this moment of its history, and pause its timers and jobs."""

    moment: int


class GoOn(inputs.Resume):
    """End a pause. With `skip`, the next timer is due at once."""

    skip: bool


class Recorder:
    """It takes each step as any worker does, and writes it into the room's history."""

    def __init__(self, histories: dict[str, History], report: Callable[[BaseException], str]) -> None:
        self.dice = Random()
        self._histories = histories
        self._report = report
        self._hanging: set[str] = set()
        """The rooms whose rules loop when a page merely comes or goes. Each page would wait in turn."""

    def take_step(self, room: Room, input: inputs.Input, now: float) -> Outcome:
        gid = room.state.gid
        if isinstance(input, inputs.Create):
            return self._create(room, input, now)
        if (history := self._histories.get(gid)) is None:
            return step(room, input, now)
        if isinstance(input, inputs.JobAnswer) and not book.holds(room.state, input.name, input.key):
            # That is so of any answer in a pause, after which its job runs again.
            return Outcome()
        if failure := jobs.failure_of_bots(history, input):
            assert isinstance(input, inputs.JobAnswer | inputs.TimerDue)
            if isinstance(input, inputs.TimerDue):
                print(failure, file=sys.stderr)
            history.failure, input = failure, inputs.Failed(input)
        if paused := history.pause:
            room.state.jobs = {**paused.jobs}
            room.state.timers = {name: now + left for name, left in paused.timers.items()}
            room.save()
        if isinstance(input, inputs.PlayerRequest) and input.kind not in ("signal", "room.peek"):
            history.note_frame(f"from {input.uid}", {"type": input.kind, "data": moves.data_of(input)})
        # A step that is not written down must leave no trace in the dice.
        self.dice.setstate(history.moments[-1].chance)
        if isinstance(input, inputs.TimerDue) and input.name.startswith(bots.TIMER):
            # Asking the bots is such a step, and yet they need other dice at each move.
            self.dice.seed(f"{history.seed} {len(history.moments)}")
        before = moves.look_before(room)
        outcome = self._step(history, room, input, now)
        if outcome.closed:
            del self._histories[gid]
            return outcome

        described = moves.describe(room, input, outcome, before, history.imports)
        for label, code in described:
            history.add(self._moment(label, code, room, now))
        moved = any(label for label, _ in described)
        if moved or isinstance(input, inputs.Refresh | GoOn):
            history.failure = ""
            self._hanging.discard(gid)
        if not isinstance(input, GoBack):
            for ended in jobs.ended_by(input, history, room.runtime.rules.spec, before.jobs, room.state):
                history.ended_jobs.append(ended)
                if ended.status == "error":
                    history.failure = ended.result
        history.revision += isinstance(input, inputs.Refresh)
        history.keep(room.stored, now)
        _note_frames(history, room, input, outcome)
        history.pause = _pause_after(input, moved, paused, room, now)
        if history.pause:
            room.state.timers, room.state.jobs = {}, {}
        if paused or history.pause:
            outcome.stored = room.save()
        return outcome

    def note_failure(self, room: Room, error: BaseException) -> None:
        gid = room.state.gid if room.state.gid in self._histories else ""
        self._histories.setdefault(gid, History([])).failure = self._report(error)

    def _step(self, history: History, room: Room, input: inputs.Input, now: float) -> Outcome:
        if _is_traffic(input) and room.state.gid in self._hanging:
            assert isinstance(input, inputs.PlayerRequest | inputs.Disconnect)
            input = inputs.Failed(input)
        match input:
            # A server gets past these at any price, even the room. An author would rather mend the rule.
            case inputs.Failed(inputs.TimerDue() | inputs.JobAnswer()):
                jobs.ask_bots_afresh(room.state, now)
                return Outcome(room.save())
            case inputs.Failed(inputs.Disconnect(connections)):
                return Outcome(_forget(room, connections))
            case inputs.Interrupt():
                # The gateway shares this process, so it stalls whenever a rule does. That is no outage.
                return Outcome()
            case GoBack(moment):
                return _go_back(history, room, moment, now)
            case GoOn(skip=True):
                input = _skip(room, now)
            case inputs.Refresh():
                jobs.ask_bots_afresh(room.state, now)
        try:
            outcome = step(room, input, now)
            if outcome.stored:
                fields.dump_strictly(room.game)
        except TooSlow:
            if _is_traffic(input) or isinstance(input, inputs.Refresh):
                self._hanging.add(room.state.gid)
            raise
        if isinstance(input, inputs.PlayerRequest) and outcome.entered:
            old = [each for each in history.placeholders.pop(input.uid, []) if each != outcome.entered]
            if old:
                outcome.stored = _forget(room, old)
        return outcome

    def _create(self, room: Room, create: inputs.Create, now: float) -> Outcome:
        seed = secrets.randbelow(10_000)
        self.dice.seed(seed)
        outcome = step(room, create, now)
        if outcome.stored:
            first = self._moment("", moves.describe_creation(room, create, seed), room, now)
            history = self._histories[room.state.gid] = History([first], seed)
            history.keep(room.stored, now)
            if len(self._histories) > MOST_HISTORIES:
                del self._histories[next(iter(self._histories))]
        return outcome

    def _moment(self, label: str, code: str, room: Room, now: float) -> Moment:
        return Moment(label, code, room.stored, now, self.dice.getstate(), room.runtime.rules)


def _is_traffic(input: inputs.Input) -> bool:
    """Whether a page sends this by itself, as it comes or goes."""
    joins = isinstance(input, inputs.PlayerRequest) and input.kind == "join"
    return joins or isinstance(input, inputs.Disconnect)


def _skip(room: Room, now: float) -> inputs.Resume:
    """Returns the input that makes the next timer due. Bots that are thinking lose no time."""
    timers = room.state.timers
    deadlines = (each for name, each in timers.items() if name != jobs.BOTS_LIMIT and each != math.inf)
    skipped = max(0, min(deadlines, default=now) - now)
    if jobs.BOTS_LIMIT in timers:
        timers[jobs.BOTS_LIMIT] += skipped
    return inputs.Resume(-skipped)


def _pause_after(
    input: inputs.Input, moved: bool, before: Pause | None, room: Room, now: float
) -> Pause | None:
    left = {name: deadline - now for name, deadline in room.state.timers.items()}
    match input:
        case GoBack():
            return Pause(left, room.state.jobs, until_saved=False)
        case inputs.Failed(inputs.TimerDue() | inputs.JobAnswer()):
            return Pause(left, room.state.jobs, until_saved=True)
        case GoOn():
            return None
        case inputs.Refresh() if before and before.until_saved:
            return None
    return Pause(left, room.state.jobs, before.until_saved) if before and not moved else None


def _forget(room: Room, connections: Sequence[str]) -> bytes:
    """Take connections out with no word to the rules, and return the room as it is then stored."""
    for person in room.state.people.values():
        person.connections = [each for each in person.connections if each not in connections]
        person.watching = [each for each in person.watching if each not in connections]
    for connection in connections:
        room.state.spectators.pop(connection, None)
    room.state.recount_members()
    return room.save()


def _go_back(history: History, room: Room, number: int, now: float) -> Outcome:
    """Restore all but the connections. Whoever has gone since keeps their old ones until they return."""
    moment, present = history.moments[number], room.state
    room.load(moment.stored)
    past = room.state
    past.timers = {name: deadline + now - moment.now for name, deadline in past.timers.items()}
    jobs.ask_bots_afresh(past, now)
    old = {uid: person.connections for uid, person in past.people.items() if person.connections}
    for person in past.people.values():
        person.connections, person.watching = [], []
    for uid, current in present.people.items():
        person = past.person(uid, current.name)
        person.senders, person.watching = current.senders, current.watching
        connections = [each for each in current.connections if each not in history.placeholders.get(uid, [])]
        if person.seated:
            person.connections = connections
        else:
            person.watching += connections
    placeholders = {uid: each for uid, each in old.items() if not past.people[uid].connections}
    for uid, connections in placeholders.items():
        person = past.people[uid]
        person.connections = [*connections]
        person.watching = [each for each in person.watching if each not in connections]
    outcome = step(room, inputs.Refresh(), now)
    history.placeholders = placeholders
    history.forget_after(number)
    return outcome


def _note_frames(history: History, room: Room, input: inputs.Input, outcome: Outcome) -> None:
    if outcome.refused and isinstance(input, inputs.PlayerRequest):
        refusal = outcome.refused.to_wire()
        history.note_frame(f"to {input.uid}", {"type": input.kind, "data": refusal})
    whose = {each: member.uid for member in room.state.members.values() for each in member.connections}
    for push in outcome.pushes:
        if to := dict.fromkeys(whose.get(each, "a spectator") for each in push.connections):
            history.note_frame(f"to {', '.join(to)}", from_json(frames.whole(push.json)))
