"""Why there is no replay."""

from rumpus.messages import Refused, Sentence

_SENTENCES = {
    "too_large": Sentence("That round was too long to keep a replay of."),
    "not_recorded": Sentence("That round was not recorded."),
    "dropped": Sentence("That round's replay was lost."),
    "expired": Sentence("That round's replay has expired."),
    "no_seat": Sentence("That player had no seat in this round."),
    "not_slow": Sentence("Only a slow game can be watched before its round has ended."),
    "no_round": Sentence("No round is under way in that room."),
}


class NoReplay(Refused):
    """The reason is only for someone who could otherwise have watched."""

    def __init__(self, reason: str) -> None:
        super().__init__("not_found", _SENTENCES[reason])
        self.reason = reason


def unknown_replay() -> Refused:
    """It is the same for a private round, so that nobody can tell the two apart."""
    return Refused("not_found", "There is no such replay, or it is private.")
