"""Effects on other lanes, applied once or not at all."""

import secrets

from msgspec import Raw

from rumpus.records import pack
from rumpus_bus.engine.commit import Message
from rumpus_bus.keys import LaneId
from rumpus_bus.messages.entries import Envelope, Receipt
from rumpus_bus.messages.letters import Letter
from rumpus_bus.messages.migrations import letter_from_format_1
from rumpus_bus.stored.progress import Posted, Seen
from rumpus_bus.timing import Timing

_POSTED = "posted:"
_SEEN = "seen:"


class Outbox:
    """The letters that this lane awaits a receipt for, and the ids of those that it has received."""

    def __init__(self, lane: LaneId, progress: dict[str, bytes], timing: Timing) -> None:
        self._timing = timing
        self._lane = lane
        self._posted: dict[str, Posted] = {}
        self._send_at: dict[str, float] = {}
        self._seen: dict[str, Seen] = {}
        for name, stored in progress.items():
            if name.startswith(_POSTED):
                posted = self._posted[name.removeprefix(_POSTED)] = Posted.unpack(stored)
                if posted.format == 1:
                    posted.letter = letter_from_format_1(posted.letter)
            elif name.startswith(_SEEN):
                self._seen[name.removeprefix(_SEEN)] = Seen.unpack(stored)
        self.clear()

    def clear(self) -> None:
        self.changes: dict[str, bytes | None] = {}
        """The fields that the next commit changes in the lane's progress."""
        self.published: list[Message] = []
        """The receipts that the next commit publishes, for senders that are not lanes."""
        self.mail: list[tuple[LaneId, bytes]] = []
        """The entries that go to other lanes after the next commit."""

    def __bool__(self) -> bool:
        return bool(self._posted or self._seen)

    def post(self, to: LaneId, letter: Letter, now: float, redis_ms: int) -> None:
        letter_id = secrets.token_urlsafe(9)
        lifetime = self._timing.letter_lifetime
        deadline_ms = redis_ms + int(lifetime * 1000)
        give_up = now + lifetime
        posted = Posted(to=to, deadline_ms=deadline_ms, give_up=give_up, letter=Raw(pack(letter)))
        self._posted[letter_id] = posted
        self.changes[_POSTED + letter_id] = pack(posted)

    def send_due(self, now: float) -> None:
        for letter_id, posted in self._posted.items():
            if self._send_at.get(letter_id, now) <= now:
                self._send_at[letter_id] = now + self._timing.letter_resend
                envelope = Envelope(
                    id=letter_id, deadline_ms=posted.deadline_ms, reply_to=self._lane, letter=posted.letter
                )
                self.mail.append((posted.to, pack(envelope)))

    def withdraw(self, letter_id: str) -> Raw | None:
        """Stop sending a letter. Returns it, unless it was withdrawn before."""
        if letter_id not in self._posted:
            return None
        self.changes[_POSTED + letter_id] = None
        self._send_at.pop(letter_id, None)
        return self._posted.pop(letter_id).letter

    def overdue(self, now: float) -> list[str]:
        return [letter_id for letter_id, posted in self._posted.items() if posted.give_up <= now]

    def earlier_answer(self, envelope: Envelope, written_ms: int) -> bool | None:
        """Returns what was, or must be, answered to this letter, or None if it is new and in time."""
        if seen := self._seen.get(envelope.id):
            return seen.accepted
        return False if written_ms > envelope.deadline_ms else None

    def remember(self, envelope: Envelope, accepted: bool) -> None:
        seen = self._seen[envelope.id] = Seen(deadline_ms=envelope.deadline_ms, accepted=accepted)
        self.changes[_SEEN + envelope.id] = pack(seen)

    def send_receipt(self, envelope: Envelope, accepted: bool, answer: bytes = b"") -> None:
        receipt = pack(Receipt(id=envelope.id, accepted=accepted, answer=answer))
        if isinstance(envelope.reply_to, LaneId):
            self.mail.append((envelope.reply_to, receipt))
        elif envelope.reply_to:
            self.published.append((envelope.reply_to, receipt))

    def forget_before(self, redis_ms: int) -> None:
        """Any later copy of these letters is refused as too late, so their ids can go."""
        while self._seen:
            letter_id = next(iter(self._seen))
            if self._seen[letter_id].deadline_ms >= redis_ms:
                return
            del self._seen[letter_id]
            self.changes[_SEEN + letter_id] = None
