"""One round: who holds which word, the votes, and what they are worth."""

from collections import Counter
from random import Random
from typing import Self

from pydantic import BaseModel

from rumpus_games.impostor.guessing import is_same_word
from rumpus_games.impostor.messages import Options, Reason
from rumpus_games.impostor.wordlist import Pair

RIGHT_VOTE_POINTS = 1
ESCAPE_POINTS = 2


class Deal(BaseModel):
    secret_word: str
    impostor_word: str | None
    impostors: list[str]
    order: list[str]
    """Who is still in the round, in speaking order."""
    timed: bool
    votes: dict[str, str] = {}
    closed_by: Reason | None = None
    """Why the vote ended. It is None while the vote is open."""

    @classmethod
    def at_random(cls, players: list[str], words: Pair, options: Options, random: Random) -> Self:
        # Two separate draws: a place in the order must say nothing about a role.
        return cls(
            secret_word=words[0],
            impostor_word=None if options.blank else words[1],
            impostors=random.sample(players, min(options.impostor_count, (len(players) - 1) // 2)),
            order=random.sample(players, len(players)),
            timed=options.talk_seconds > 0,
        )

    def word_of(self, uid: str | None) -> str | None:
        if uid not in self.order:
            return None
        return self.impostor_word if uid in self.impostors else self.secret_word

    @property
    def accused(self) -> str | None:
        """The accused is the one player with the most votes. A tie accuses nobody."""
        match Counter(self.votes.values()).most_common(2):
            case [(uid, _)]:
                return uid
            case [(uid, most), (_, next_most)] if most > next_most:
                return uid
        return None

    @property
    def guesser(self) -> str | None:
        """An impostor with no word may guess it, once they are caught and while they are still here."""
        if self.closed_by is None or self.impostor_word is not None:
            return None
        accused = self.accused
        return accused if accused in self.impostors and accused in self.order else None

    @property
    def reason_to_close(self) -> Reason | None:
        """This says why the vote cannot go on, or is None if it can."""
        if not any(uid in self.order for uid in self.impostors):
            return "impostor_left"
        if len(self.order) < 2:
            return "too_few"
        return "votes" if len(self.votes) == len(self.order) else None

    def remove(self, uid: str) -> None:
        """Take a player out, with their vote. Whoever chose them votes again, if the round goes on."""
        self.order.remove(uid)
        if self.closed_by is None:
            self.votes.pop(uid, None)
            if self.reason_to_close != "impostor_left":
                self.votes = {voter: target for voter, target in self.votes.items() if target != uid}

    def is_secret_word(self, guess: str) -> bool:
        return is_same_word(guess, self.secret_word)

    def ranks(self, guessed_right: bool) -> dict[str, int] | None:
        """The impostors are a team, and lose if any is caught. A round that is called off has no winner."""
        if self.closed_by in ("impostor_left", "too_few"):
            return None
        caught = self.accused in self.impostors and not guessed_right
        others = [uid for uid in self.order if uid not in self.impostors]
        winners = others if caught else self.impostors
        return {uid: 1 if uid in winners else 2 for uid in self.order}

    def points(self, guessed_right: bool) -> dict[str, int]:
        caught = None if guessed_right else self.accused
        points = dict.fromkeys(self.order, 0)
        for uid in self.order:
            if self.votes.get(uid) in self.impostors:
                points[uid] += RIGHT_VOTE_POINTS
            if uid in self.impostors and uid != caught:
                points[uid] += ESCAPE_POINTS
        return points
