"""How much one connection may ask for."""

import time

from rumpus.messages import Refused

SIGNALS_A_SECOND = 20


class Bucket:
    """A token bucket. A costly request can overdraw it, which holds off the next."""

    __slots__ = ("_burst", "_level", "_rate", "_time")

    def __init__(self, rate: float, burst: float) -> None:
        self._rate = rate
        self._level = self._burst = burst
        self._time = time.monotonic()

    def take(self, cost: float = 1) -> None:
        self._refill()
        if self._level < cost:
            # Translators: The player has sent too many moves or messages.
            raise Refused("rate_limited", "That is too much at once. Wait a moment.")
        self._level -= cost

    def charge(self, cost: float) -> None:
        self._refill()
        self._level -= cost

    def _refill(self) -> None:
        now = time.monotonic()
        self._level = min(self._burst, self._level + (now - self._time) * self._rate)
        self._time = now


class RateLimiter:
    """One connection's buckets: one for its requests, and others for the types with a rate of their own."""

    __slots__ = ("_buckets", "_latest", "_requests")

    def __init__(self, rate: float) -> None:
        self._requests = self._latest = Bucket(rate, burst=max(10, rate * 100 / 30))
        self._buckets: dict[str, Bucket] = {}

    def take(self, kind: str) -> None:
        """Count a frame, valid or not. Raises `Refused` if it is one too many."""
        self._latest = self._bucket(kind, SIGNALS_A_SECOND, 40) if kind == "signal" else self._requests
        self._latest.take()

    def take_at_chat_rate(self, kind: str) -> None:
        """Count a valid request that other people must read against a lower limit, of one a second."""
        self._bucket(kind, 1, 5).take()

    def charge(self, cost: float) -> None:
        """Count the latest request as this many more."""
        self._latest.charge(cost)

    def _bucket(self, kind: str, rate: float, burst: float) -> Bucket:
        if kind not in self._buckets:
            self._buckets[kind] = Bucket(rate, burst)
        return self._buckets[kind]
