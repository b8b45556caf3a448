"""Effects on other lanes, applied once or not at all."""

import secrets
from dataclasses import dataclass

from rumpus_bus import envelopes
from rumpus_bus.envelopes import Command
from rumpus_bus.keys import Lane

LIFETIME_SECONDS = 10
RESEND_SECONDS = 0.5

_POSTED = "posted:"
_SEEN = "seen:"


@dataclass(slots=True)
class _Letter:
    to: Lane
    deadline_ms: int
    """On Redis's clock, for the receiver."""
    give_up: float
    """On this lane's clock."""
    body: Command
    send_at: float = 0


class Outbox:
    """The letters that this lane awaits a receipt for, and the ids of those that it has received."""

    def __init__(self, lane: Lane, progress: dict[str, bytes]) -> None:
        self.changes: dict[str, bytes | None] = {}
        """For the next commit to store."""
        self.mail: list[tuple[Lane, bytes]] = []
        """To send after it."""
        self._lane = lane
        self._letters: dict[str, _Letter] = {}
        self._seen: dict[str, tuple[int, bool]] = {}
        for name, stored in progress.items():
            if name.startswith(_POSTED):
                to, *rest = envelopes.unpack(stored)
                self._letters[name.removeprefix(_POSTED)] = _Letter(Lane(*to), *rest)
            elif name.startswith(_SEEN):
                deadline_ms, accepted = envelopes.unpack(stored)
                self._seen[name.removeprefix(_SEEN)] = deadline_ms, accepted

    def __bool__(self) -> bool:
        return bool(self._letters or self._seen)

    def post(self, to: Lane, body: Command, now: float, redis_ms: int) -> None:
        letter_id = secrets.token_urlsafe(9)
        letter = self._letters[letter_id] = _Letter(
            to, redis_ms + LIFETIME_SECONDS * 1000, now + LIFETIME_SECONDS, body
        )
        address = (to.service, to.partition)
        self.changes[_POSTED + letter_id] = envelopes.pack(address, letter.deadline_ms, letter.give_up, body)

    def send_due(self, now: float) -> None:
        for letter_id, letter in self._letters.items():
            if letter.send_at <= now:
                letter.send_at = now + RESEND_SECONDS
                entry = envelopes.letter(letter_id, letter.deadline_ms, self._lane, letter.body)
                self.mail.append((letter.to, entry))

    def withdraw(self, letter_id: str) -> Command | None:
        """Stop sending a letter. Returns its body, unless it was withdrawn before."""
        letter = self._letters.pop(letter_id, None)
        if letter is None:
            return None
        self.changes[_POSTED + letter_id] = None
        return letter.body

    def overdue(self, now: float) -> list[str]:
        return [letter_id for letter_id, letter in self._letters.items() if letter.give_up <= now]

    def verdict(self, letter_id: str, deadline_ms: int, written_ms: int) -> bool | None:
        """What was, or must be, answered to this letter. None if it is new and in time."""
        if letter_id in self._seen:
            return self._seen[letter_id][1]
        return False if written_ms > deadline_ms else None

    def remember(self, letter_id: str, deadline_ms: int, accepted: bool) -> None:
        self._seen[letter_id] = deadline_ms, accepted
        self.changes[_SEEN + letter_id] = envelopes.pack(deadline_ms, accepted)

    def forget_before(self, redis_ms: int) -> None:
        """Any later copy of these letters is refused as too late, so their ids can go."""
        while self._seen:
            letter_id = next(iter(self._seen))
            if self._seen[letter_id][0] >= redis_ms:
                return
            del self._seen[letter_id]
            self.changes[_SEEN + letter_id] = None
