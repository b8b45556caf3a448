"""Seeks whose room could not be made. Each rests for longer every time, and is ended at last."""

from dataclasses import dataclass

MOST_FAILURES = 5
GIVE_UP_SECONDS = 19
"""No try begins later than this after the first. The last may itself take up to 10 s."""


@dataclass(slots=True)
class _Tries:
    began: float
    failures: int = 0


class Retries:
    """Counts each seek's failures. They are not stored, so a new owner of the lane starts the count again."""

    def __init__(self) -> None:
        self._tries: dict[str, _Tries] = {}
        self._resting: dict[str, float] = {}

    def has_failed(self, uid: str) -> bool:
        return uid in self._tries and self._tries[uid].failures > 0

    def attempt(self, uid: str, now: float) -> None:
        self._tries.setdefault(uid, _Tries(now))
        self._resting.pop(uid, None)

    def fail(self, uid: str, now: float) -> bool:
        """Count a failure, and rest the seek. Returns whether it is worth another try."""
        tries = self._tries.setdefault(uid, _Tries(now))
        self._resting[uid] = now + (2**tries.failures - 1) / 2
        tries.failures += 1
        return tries.failures < MOST_FAILURES and self._resting[uid] - tries.began < GIVE_UP_SECONDS

    def forget(self, uid: str) -> None:
        self._tries.pop(uid, None)
        self._resting.pop(uid, None)

    def deadline(self) -> float | None:
        return min(self._resting.values(), default=None)

    def take_rested(self, now: float) -> list[str]:
        rested = [uid for uid, until in self._resting.items() if until <= now]
        for uid in rested:
            del self._resting[uid]
        return rested
