"""Moving the bots of a game whose `Spec` has one. A bot is told only what a player would be."""

from operator import attrgetter
from random import Random
from typing import Any

from pydantic_core import from_json

from rumpus.game import Refused, Request
from rumpus.room import views
from rumpus.room.step import Step

TIMER = "#bots"
_LATEST = "#bots at the latest"
"""Each change restarts their pause, so without this a busy table would never let them move."""
_MOST_PAUSES = 3
_IS_BOT = attrgetter("bot")


def wake(step: Step) -> None:
    """Something has changed, so each may have something to do."""
    state, table = step.state, step.table
    if any(map(_IS_BOT, state.members.values())) and not state.extras.broken:
        least, most = step.game.spec.bot_pause
        # Not `table.random`: what the dice show must not depend on how often the bots have paused.
        table.set_timer(TIMER, Random(table.now).uniform(least, most))
        state.timers.setdefault(_LATEST, table.now + _MOST_PAUSES * most)


def take_turn(step: Step) -> None:
    """The first that wants to makes a request. If none does, they sleep until the next change."""
    table = step.table
    table.cancel_timer(TIMER)
    table.cancel_timer(_LATEST)
    bots = [uid for uid, member in step.state.members.items() if member.bot and step.tells_game]
    for uid in table.random.sample(bots, len(bots)):
        if (request := choose(step, uid, table.random)) is not None:
            try:
                step.game.act(table, uid, request)
            except Refused as refused:
                raise BadBot(f"the bot's {request!r} was refused: {refused}") from refused
            return
    step.wakes_bots = False


def choose(step: Step, uid: str, random: Random) -> Request | None:
    spec = step.game.spec
    if spec.bot is None:
        return None
    request = spec.bot(view_of(step, uid), uid, step.game.properties.model_copy(deep=True), random)
    if request is not None and type(request) not in spec.requests:
        raise BadBot(f"a bot returns one of its game's requests, or None, and this returned {request!r}")
    return request


def view_of(step: Step, viewer: str | None) -> dict[str, Any]:
    state: dict[str, Any] = from_json(views.with_facts(step, views.states(step, [viewer]))[viewer])["data"]
    return state


class BadBot(AssertionError):
    """A fault in the game, and not a refusal that anyone can be given."""
