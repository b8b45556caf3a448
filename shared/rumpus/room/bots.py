"""Seating and moving the bots of a game whose `Spec` has one. A bot is told only what a player would be."""

import itertools
from random import Random

from msgspec.structs import replace

from rumpus.game import Connected, Refused, Request
from rumpus.messages import Sentence
from rumpus.room import seating, views
from rumpus.room.copies import copy_of
from rumpus.room.jobs import book, running, thinking
from rumpus.room.jobs.thinking import Asked, BadBot
from rumpus.room.state import Job, Thinking
from rumpus.room.table import RoomTable

TIMER = "#bots"
_LATEST = "#bots at the latest"
"""Each change restarts their pause, so without this a busy table would never let them move."""
_MOST_PAUSES = 3
THINKING_SECONDS = 30
MOST_TIMEOUTS = 2
"""How often a question that ran out of time is put again, each time with twice as long."""
MOST_DROPPED = 2
"""After this many moves in a row have come too late, the next is made if the game takes it."""


def add(table: RoomTable, start: bool) -> None:
    """Seat one bot, or with `start` as many as the first round needs."""
    if table.spec.bot is None:
        raise Refused("illegal", "{game} has no bots.", game=Sentence(table.spec.title))
    if table.state.booking:
        raise Refused("full", "The seats here are reserved.")
    if table.is_full():
        raise Refused("full", "Every seat is taken.")
    wanted = max(1, table.spec.seats.min - len(table.players)) if start else 1
    numbers = (number for number in itertools.count(1) if f"bot-{number}" not in table.members)
    for number in itertools.islice(numbers, wanted):
        if table.under_way:
            table.game.admit(table, f"bot-{number}")
        table.tell(Connected(table.seat_bot(f"bot-{number}", f"Bot {number}"), first=True))
    seating.begin_if_ready(table, start)


def wake(table: RoomTable) -> None:
    """Something has changed, so each may have something to do."""
    if table.state.thinking:
        table.state.thinking.disturbed = True
    if not table.state.round.broken:
        least, most = table.spec.bot_pause
        # This is not `table.random`, since what the dice show must not depend on the bots' pauses.
        table.set_timer(TIMER, Random(table.now).uniform(least, most))
        table.state.timers.setdefault(_LATEST, table.now + _MOST_PAUSES * most)


def end_pause(table: RoomTable) -> None:
    table.cancel_timer(TIMER)
    table.cancel_timer(_LATEST)
    table.wakes_bots = False
    if table.tells_game and not table.state.thinking:
        _ask(table, dropped=0)


def take_timeout(table: RoomTable, job: Job) -> None:
    """The question may have spent its time in a busy worker's queue, which is no fault of the game's."""
    thought = table.state.thinking
    assert thought
    if thought.timeouts < MOST_TIMEOUTS and table.tells_game and not table.state.round.broken:
        table.state.thinking = None
        table.wakes_bots = False
        _ask(table, thought.dropped, timeouts=thought.timeouts + 1)
    else:
        take_failure(table, job)


def take_failure(table: RoomTable, job: Job) -> None:
    """A bot has raised, or thought for too long. That breaks the round, unless the question is outdated."""
    thought, table.state.thinking = table.state.thinking, None
    assert thought
    if not (table.tells_game and table.spec.bot) or table.state.round.broken:
        return
    asked = [each.uid for each in thinking.asked_in(job)]
    if not all(_still_plays(table, thought, uid) for uid in asked):
        return
    # A deploy can do this too, and its bot may be unable to read a view that the old code made.
    if thought.dropped < MOST_DROPPED and any(_view_has_changed(table, job, thought, uid) for uid in asked):
        _ask_again(table, thought)
    else:
        table.break_round()


def take_answer(table: RoomTable, job: Job, packed: bytes) -> None:
    """If no bot has moved, they sleep until the next change."""
    state = table.state
    thought, state.thinking = state.thinking, None
    assert thought
    if not packed or state.round.broken:
        table.wakes_bots = thought.disturbed
        return
    uid, request = thinking.load_move(table.spec, packed)
    if not _still_plays(table, thought, uid):
        return
    if request is None or (thought.disturbed and not _still_stands(table, job, thought, uid, request)):
        _ask_again(table, thought, first=uid)
        return
    try:
        table.game.act(table, uid, request)
    except Refused as refused:
        raise BadBot(f"the bot's {request!r} was refused: {refused}") from refused
    table.outcome.bot_move = uid, request


def choose(table: RoomTable, uid: str, random: Random) -> Request | None:
    """Ask the bot here and now, as only a test does."""
    if table.spec.bot is None:
        return None
    view, properties = views.state_data(table, uid), table.game.properties.model_copy(deep=True)
    request: Request | None = running.settled(table.spec.bot(view, uid, properties, random))
    thinking.check_move(table.spec, request)
    return request


def _ask(table: RoomTable, dropped: int, first: str | None = None, timeouts: int = 0) -> None:
    state = table.state
    bots = [uid for uid, member in state.members.items() if member.bot]
    if not (bots and table.spec.bot):
        return
    order = sorted(table.random.sample(bots, len(bots)), key=lambda uid: uid != first)
    asked = [Asked(uid, views.state_frame(table, uid), table.random.getrandbits(63)) for uid in order]
    seconds = THINKING_SECONDS * 2**timeouts
    book.start(state, book.BOTS, book.BOTS, thinking.arguments(table.game, asked), table.now, seconds)
    state.thinking = Thinking(table.now, table.round, dropped, timeouts=timeouts)


def _ask_again(table: RoomTable, thought: Thinking, first: str | None = None) -> None:
    table.wakes_bots = False
    _ask(table, thought.dropped + 1, first)


def _still_plays(table: RoomTable, thought: Thinking, uid: str) -> bool:
    member = table.state.members.get(uid)
    return member is not None and member.bot and thought.round == table.round


def _view_has_changed(table: RoomTable, job: Job, thought: Thinking, uid: str) -> bool:
    # The view is made for the time of the question, so that a clock which has only run is no change.
    now_shown = views.state_frame(replace(table, now=thought.since), uid)
    return not any(each.uid == uid and each.state == now_shown for each in thinking.asked_in(job))


def _still_stands(table: RoomTable, job: Job, thought: Thinking, uid: str, request: Request) -> bool:
    if thought.dropped < MOST_DROPPED and _view_has_changed(table, job, thought, uid):
        return False
    # What the bot cannot see may have changed too, so a refusal is not its fault.
    trial = copy_of(table)
    try:
        trial.game.act(trial, uid, request.model_copy(deep=True))
    except Refused:
        return False
    return True
