"""Keeping someone in charge of a private room. A hosted game looks after its own master."""

from rumpus.game import Refused
from rumpus.room.step import Step

TIMER = "#owner"


def review(step: Step) -> None:
    state, table = step.state, step.table
    if state.owner is None or step.game.spec.hosted:
        return
    extras, present = state.extras, _present(step)
    if extras.rightful_owner in present:
        table.hand_over(extras.rightful_owner)
        extras.rightful_owner = None
    if extras.abandoned and present and state.owner not in present:
        table.hand_over(present[0])
    if state.owner in present:
        extras.abandoned = False
    if state.owner in present or not present:
        table.cancel_timer(TIMER)
    else:
        state.timers.setdefault(TIMER, table.now + table.settings.grace_seconds)


def stand_in(step: Step) -> None:
    """The owner has been away too long."""
    if present := _present(step):
        extras = step.state.extras
        extras.rightful_owner = extras.rightful_owner or step.state.owner
        step.table.hand_over(present[0])


def note_departure(step: Step, uid: str) -> None:
    """Of someone who has left or been removed, and so has no claim."""
    extras = step.state.extras
    extras.abandoned |= uid == step.state.owner
    if uid == extras.rightful_owner:
        extras.rightful_owner = None


def hand_over(step: Step, target: str) -> None:
    if step.game.spec.hosted:
        raise Refused("illegal", "This game has its own way to change the host.")
    if target not in step.state.members:
        raise Refused("not_found", "That player is not in this room.")
    if target == step.state.owner:
        raise Refused("illegal", "You are the host already.")
    if target not in _present(step):
        raise Refused("illegal", "Choose a person who is here.")
    step.table.hand_over(target)


def _present(step: Step) -> list[str]:
    """The longest seated first."""
    return [uid for uid, member in step.state.members.items() if member.connections]
