"""The one door through which a room's state reaches a viewer."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from pydantic.alias_generators import to_camel
from pydantic_core import to_json

from rumpus import frames
from rumpus.frames import Json
from rumpus.game import Request
from rumpus.messages.pushes import ROOM_FACTS, Person, PersonChanged
from rumpus.messages.replies import Joined
from rumpus.room import roll
from rumpus.room.step import Step

Viewer = str | None
States = dict[Viewer, Json]


def audience(step: Step) -> dict[Viewer, list[str]]:
    """The connections of each viewer who has any."""
    viewers: dict[Viewer, list[str]] = {
        uid: [*member.connections] for uid, member in step.state.members.items() if member.connections
    }
    if step.state.watchers:
        viewers[None] = [*step.state.watchers]
    return viewers


def states(step: Step, viewers: Iterable[Viewer]) -> States:
    """Each viewer's `state` frame, but for the room's facts. A change to those alone needs no `state`."""
    state = step.state
    for_all: dict[str, Any] = {
        "gid": state.gid,
        "game": step.game.spec.name,
        "round": state.round,
        "players": [
            {"uid": member.uid, "name": member.name, "connected": member.connected}
            for member in state.members.values()
            if member.playing
        ],
        "owner": state.owner,
        "locked": state.locked,
        "matched": state.owner is None,
    }
    game, table, can_begin = step.game, step.table, step.can_begin()
    found: States = {}
    for viewer in viewers:
        view = game.view(table, viewer)
        if viewer is None:
            actions = _actions((), table.settings.chat, False, None)
        else:
            beginning = _way_to_begin(step, viewer) if can_begin or state.extras.broken else None
            actions = _actions(tuple(view.actions), table.settings.chat, viewer == state.owner, beginning)
        data = dict(zip(_camel(*view.fields), view.fields.values(), strict=True))
        data.update(screen=view.screen, actions=actions, watching=viewer is None, **for_all)
        found[viewer] = to_json({"type": "state", "data": data}, inf_nan_mode="null")
    return found


def with_facts(step: Step, due: States) -> States:
    state = step.state
    facts = {
        "people": [*roll.people(state).values()],
        "underWay": state.under_way,
        "broken": state.extras.broken,
    }
    ending = b',"%b":%b}}' % (ROOM_FACTS.encode(), to_json(facts))
    return {viewer: frame[:-2] + ending for viewer, frame in due.items()}


def _tell_of_people(step: Step) -> None:
    people, told = roll.people(step.state), step.state.connections()
    for uid in dict.fromkeys(step.effects.people):
        person = Person(**people.get(uid, roll.person(uid, "")))
        step.effects.frames.append((frames.push(PersonChanged(person=person), step.state.gid), told))


@lru_cache(maxsize=1024)
def _camel(*names: str) -> list[str]:
    return [to_camel(name) for name in names]


@lru_cache(maxsize=1024)
def _actions(offered: tuple[type[Request], ...], chat: bool, owner: bool, beginning: str | None) -> list[str]:
    actions = [*(request.type for request in offered), "leave"]
    if chat:
        actions.append("chat")
    if owner:
        actions += "kick", "lock"
    if beginning and beginning not in actions:
        actions.append(beginning)
    return actions


def _way_to_begin(step: Step, viewer: str) -> str | None:
    if step.state.extras.broken:
        return "restart"
    if step.state.round == 0:
        return "start" if step.may_start(viewer) else None
    return None if "restart" in step.game.spec.request_models else "restart"


def joined(step: Step, elsewhere: bool) -> dict[str, Any]:
    properties = step.game.properties.to_wire()
    game = step.game.spec.name
    return Joined(gid=step.state.gid, game=game, properties=properties, elsewhere=elsewhere).to_wire()


def show(step: Step, before: States | None) -> None:
    """Send `state` to whoever needs it after this step. `before` is what they had, if changes count."""
    effects = step.effects
    viewers = audience(step)
    if effects.rejoin_all:
        effects.frames.append((frames.reply("join", None, joined(step, False)), step.state.connections()))
        _send_whole(step, viewers)
        return
    if effects.people and not effects.refresh_all:
        _tell_of_people(step)
    newcomer: dict[Viewer, list[str]] = {}
    if entered := effects.entered:
        # Its `state` covers all that this step did.
        effects.frames = [(frame, [each for each in to if each != entered]) for frame, to in effects.frames]
        for viewer, connections in viewers.items():
            if entered in connections:
                connections.remove(entered)
                newcomer[viewer] = [entered]
    asked = viewers if effects.refresh_all else effects.refresh
    if before is None:
        due = states(step, [viewer for viewer in asked if viewers.get(viewer)])
    else:
        now = states(step, [viewer for viewer, connections in viewers.items() if connections])
        due = {
            viewer: frame for viewer, frame in now.items() if viewer in asked or frame != before.get(viewer)
        }
    _send_states(step, due, viewers)
    if newcomer:
        _send_whole(step, newcomer)


def _send_states(step: Step, due: States, viewers: dict[Viewer, list[str]]) -> None:
    last = None
    recipients: list[str] = []
    for viewer, frame in with_facts(step, due).items() if due else ():
        # Neighbours with equal views share one frame.
        if frame != last:
            last, recipients = frame, []
            step.effects.frames.append((frame, recipients))
        recipients += viewers[viewer]


def _send_whole(step: Step, viewers: dict[Viewer, list[str]]) -> None:
    _send_states(step, states(step, viewers), viewers)
    for viewer, connections in viewers.items():
        for push in step.game.catch_up(step.table, viewer):
            step.effects.frames.append((frames.push(push, step.state.gid), connections))
