"""The one function that moves a room on. A worker, `Playtest` and the workbench all call it."""

from typing import Any

from rumpus.game import Interrupted, Refused, Request
from rumpus.messages.marks import Mark
from rumpus.messages.pushes import RoomFailed
from rumpus.messages.refusals import internal_failure
from rumpus.messages.requests import Chat, Join, Leave, Peek, Restart, Signal
from rumpus.room import (
    belongings,
    bots,
    creation,
    crowd,
    expiry,
    facts,
    idling,
    inputs,
    marks,
    party,
    requests,
    restarts,
    seating,
    timers,
    views,
)
from rumpus.room.encoding import encode_all
from rumpus.room.finishing import answer, finish, look_before, reply
from rumpus.room.inputs import Input, PlayerRequest
from rumpus.room.jobs import book
from rumpus.room.outcome import Outcome, Reply
from rumpus.room.replays import recording
from rumpus.room.room import Room
from rumpus.room.table import RoomTable

_JOIN, _LEAVE, _PEEK, _RESTART = Join.type, Leave.type, Peek.type, Restart.type
_TELLS_THE_GAME = inputs.Disconnect | inputs.Interrupt | inputs.Rename | inputs.TimerDue | inputs.JobAnswer
_SHOW_THE_CROWD = inputs.TimerDue(crowd.TIMER), inputs.Failed(inputs.TimerDue(crowd.TIMER))


def step(room: Room, input: Input, now: float) -> Outcome:
    """A refusal is an outcome. If this raises, the step has failed: load `room.stored` again."""
    try:
        if isinstance(input, PlayerRequest):
            outcome = take_request(room, input, now)
        else:
            outcome = _take_other(room, input, now)
    except Refused as refused:
        if (request := request_in(input)) is None:
            raise
        return _change_nothing(room, request, refused=refused)
    if outcome.changed:
        outcome.stored = room.save(True, outcome.needs_check)
    return outcome


def store_together(room: Room, steps: list[tuple[PlayerRequest, Outcome | Refused]]) -> list[Outcome] | None:
    """Store the room once after several calls of `take_request`. Returns None if it must go back."""
    outcomes = [result for _, result in steps if isinstance(result, Outcome)]
    refusals = [(request, result) for request, result in steps if isinstance(result, Refused)]
    if refusals:
        if outcomes or not room.is_as_stored():
            return None
        outcomes = [answer(room, request, None, refused) for request, refused in refusals]
    if any(outcome.closed for outcome in outcomes[:-1]):
        return None
    if not outcomes[-1].closed and any(outcome.changed for outcome in outcomes):
        outcomes[-1].stored = room.save(not refusals, any(outcome.needs_check for outcome in outcomes))
        outcomes[-1].reseated = any(outcome.reseated for outcome in outcomes)
    return outcomes


def request_in(input: Input) -> PlayerRequest | None:
    """Returns the request that this input must answer, if there is one."""
    if isinstance(input, PlayerRequest):
        return input
    if isinstance(input, inputs.Failed):
        return request_in(input.input)
    return input.request if isinstance(input, inputs.Create | inputs.Close) else None


def fallbacks(room: Room, failed: Input) -> list[Input]:
    """Returns the inputs to try in turn, after the step for this one has failed."""
    match failed:
        case inputs.TimerDue() | inputs.JobAnswer() | inputs.Disconnect():
            # Nobody can be refused these, so they must pass even if it ends the room.
            return [inputs.Failed(failed), inputs.Close()]
        case PlayerRequest(kind="leave") if room.state.round.broken:
            return [inputs.Failed(failed), inputs.Close(failed)]
        case PlayerRequest():
            return [inputs.Failed(failed)]
    return []


def take_request(room: Room, request: PlayerRequest, now: float) -> Outcome:
    """A request's step, but for storing the room. It raises a refusal."""
    table, state = room.table(now), room.state
    if mark := request.mark:
        sender = table.sender = marks.sender_of(state, request)
        is_new = sender is not None and mark.number > sender.number and not request.redirected
        if (not is_new or request.kind == _LEAVE) and (outcome := _take_by_mark(room, table, request, mark)):
            return outcome
    asked, is_the_games = requests.check(table, request)
    if not is_the_games:
        return _take_the_rooms_own(room, table, request, asked)
    before = look_before(table)
    latest = state.round
    if latest.broken:
        latest.broken, latest.restarts = False, {}
        table.refresh()
    room.game.act(table, request.uid, asked)
    if table.refresh_all and expiry.is_finishing(state.members.get(request.uid), request.connection):
        expiry.check_began_nothing(table, latest.number)
    return finish(room, table, before, None, request, None, False)


def _take_by_mark(room: Room, table: RoomTable, request: PlayerRequest, mark: Mark) -> Outcome | None:
    """Returns None if the request is to be taken as if it had no mark."""
    kind, sender = request.kind, table.sender
    if kind == _JOIN:
        marks.check_join(sender, mark)
    elif kind != _PEEK:
        repeat = marks.is_repeat(sender, mark)
        if kind == _LEAVE and sender and (request.connection in room.state.connections()) == repeat:
            # Either it comes by a new connection, or that has joined again since the first copy.
            before, noted = look_before(table), facts.note(table)
            connection = sender.connection if sender.watching else request.connection
            seating.leave(table, connection, request.uid, spectator=sender.watching)
            return finish(room, table, before, noted, request)
        if repeat:
            return Outcome(reply=reply(room.runtime, request))
        if request.redirected and kind != _LEAVE:
            # Translators: The move came after everyone had gone on to another game.
            raise Refused("stale", "That was meant for the last game.")
    return None


def _take_the_rooms_own(room: Room, table: RoomTable, request: PlayerRequest, asked: Request) -> Outcome:
    if request.kind == _RESTART:
        before, noted = look_before(table), facts.note(table)
        restarts.take(table, request.uid, asked, request.data)
        return finish(room, table, before, noted, request, seats_changed=False)
    if isinstance(asked, Peek):
        # It may call the game's `admit`, and nothing says that this changes nothing.
        return _change_nothing(room, request, fields=requests.answer(table, request, asked))
    if isinstance(asked, Chat | Signal):
        requests.answer(table, request, asked)
        outcome = answer(room, request, None, None)
        outcome.pushes = encode_all(room.runtime, table.pushes)
        return outcome
    before, noted = look_before(table), facts.note(table)
    return finish(room, table, before, noted, request, requests.answer(table, request, asked))


def _take_other(room: Room, input: Input, now: float) -> Outcome:
    if isinstance(input, inputs.Create):
        room.game = belongings.new_game(room.runtime.rules, input)
    table, fields = room.table(now), None
    if input in _SHOW_THE_CROWD:
        return _show_the_crowd(room, table, failed=isinstance(input, inputs.Failed))
    if isinstance(input, inputs.JobAnswer) and not book.holds(room.state, input.name, input.key):
        return Outcome()
    tells_game = isinstance(input, _TELLS_THE_GAME)
    before = look_before(table) if tells_game or table.spec.crowd else None
    noted = facts.note(table) if tells_game else None
    match input:
        case inputs.Create():
            creation.create(table, input)
            table.wakes_bots = False
            fields = {"gid": room.state.gid}
        case inputs.Disconnect(connections, by_server):
            for connection in connections:
                seating.drop(table, connection, by_server)
        case inputs.Interrupt(uid) if uid in table.members:
            # If they are trying to come back, the hold on their seat and the room's idle time start afresh.
            table.cancel_timer(seating.HOLD + uid)
            idling.stop(room.state)
            table.tell(Interrupted(uid))
        case inputs.Rename(uid, name):
            seating.rename(table, uid, name)
        case inputs.TimerDue(name):
            timers.fire(table, name)
        case inputs.JobAnswer():
            _hear_job(table, input)
        case inputs.SwitchSettled() if table.in_rated_round:
            # The move was asked for before this round began, and would now wipe it out.
            room.state.switch = None
            table.send(RoomFailed(message="A rated round has begun, so everyone stays here."))
        case inputs.SwitchSettled():
            party.settle(table, input)
        case inputs.Resume(seconds):
            room.state.timers = {name: deadline + seconds for name, deadline in room.state.timers.items()}
            table.wakes_bots = False
            party.try_again(table)
        case inputs.Refresh():
            table.rejoin()
        case inputs.Describe():
            return Outcome(reply=Reply(views.state_frame(table, None), None, ""))
        case inputs.Close():
            table.close()
        case inputs.Failed(failed):
            _pass_without_the_rule(table, failed)
    seats_changed = not isinstance(input, inputs.SwitchSettled | inputs.Resume)
    if request := request_in(input):
        table.sender = marks.sender_of(room.state, request)
    return finish(room, table, before, noted, request, fields, seats_changed)


def _pass_without_the_rule(table: RoomTable, failed: Input) -> None:
    table.tells_game = False
    match failed:
        case inputs.Disconnect(connections):
            for connection in connections:
                seating.drop(table, connection, by_server=False)
        case inputs.TimerDue(name):
            timers.fire(table, name)
            table.break_round()
        case inputs.JobAnswer(name):
            book.remove(table.state, name)
            if name == book.BOTS:
                table.state.thinking = None
            table.break_round()
        case PlayerRequest(kind="leave") if table.state.round.broken:
            # Nobody is held in a room whose game has broken.
            seating.leave(table, failed.connection, failed.uid)
        case _:
            raise internal_failure()


def _hear_job(table: RoomTable, answer: inputs.JobAnswer) -> None:
    job = book.remove(table.state, answer.name)
    assert job
    if answer.name != book.BOTS:
        table.tell(book.event_for(table.spec, answer.name, job, answer.value))
    elif answer.value is None:
        bots.take_failure(table, job)
    else:
        bots.take_answer(table, job, answer.value)


def _show_the_crowd(room: Room, table: RoomTable, failed: bool) -> Outcome:
    """Nothing has happened in the game, so nothing follows from it."""
    if failed:
        table.tells_game = False
        table.break_round()
    crowd.catch_up(table)
    if table.tape:
        recording.finish(table, table.tape)
    return Outcome(
        changed=True, recorded=table.outcome.recorded, pushes=encode_all(room.runtime, table.pushes)
    )


def _change_nothing(
    room: Room, request: PlayerRequest, fields: dict[str, Any] | None = None, refused: Refused | None = None
) -> Outcome:
    """Answer from the room as it was stored. It is loaded again only if a rule has changed it."""
    if not room.stored:
        return Outcome(reply=reply(room.runtime, request, fields, refused), refused=refused)
    if not room.is_as_stored():
        room.load(room.stored)
    outcome = answer(room, request, fields, refused)
    if outcome.changed:
        outcome.stored = room.save(False, outcome.needs_check)
    return outcome
