"""How much one address may ask of this gateway. A whole school may stand behind it."""

import asyncio
import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Literal

import structlog

from rumpus.messages import Refused, Sentence
from rumpus_bus.settings import Settings
from rumpus_gateway import meters
from rumpus_gateway.limits.rate_limiter import Bucket

Limit = Literal["logins", "rooms", "slow_rooms", "wrong_codes", "work", "reads"]

MINUTE = 60
"""A bucket holds this many seconds' worth, so an address that has been away as long can be forgotten."""
DAY = 86_400
"""The bucket of slow rooms holds this many, since each stays in Redis for weeks."""
MOST_REMEMBERED_CODES = 1024

_EXCESS = {
    "logins": Sentence("There have been too many logins from your network. Wait a moment."),
    "rooms": Sentence("There have been too many new rooms from your network. Wait a moment."),
    "slow_rooms": Sentence("There have been too many new slow games from your network. Wait a moment."),
    "wrong_codes": Sentence("There have been too many wrong codes from your network. Wait a moment."),
    "work": Sentence("There have been too many big requests from your network. Wait a moment."),
    "reads": Sentence("There have been too many requests from your network. Wait a moment."),
}

log = structlog.get_logger()


@dataclass(slots=True)
class _Usage:
    sockets: int = 0
    buckets: dict[Limit, Bucket] = field(default_factory=dict)
    codes: dict[str, None] = field(default_factory=dict)
    """The room codes that the address has been answered about, oldest first."""
    forgetting: asyncio.TimerHandle | None = None
    reported_at: float = -math.inf


class Addresses:
    """Counts what each address uses.

    With the limits lifted it records no address, and one that is not recorded is refused nothing.
    """

    def __init__(self, settings: Settings) -> None:
        self._lifted = not settings.rate_limit
        self._most_sockets = settings.address_sockets
        self._allowances: dict[Limit, int] = {
            "logins": settings.address_logins,
            "rooms": settings.address_rooms,
            "slow_rooms": settings.address_slow_rooms,
            "wrong_codes": settings.address_wrong_codes,
            "work": settings.address_work,
            "reads": settings.address_reads,
        }
        self._usage: dict[str, _Usage] = {}

    def __len__(self) -> int:
        return len(self._usage)

    def has_room(self, address: str) -> bool:
        use = self._usage.get(address)
        if use and use.sockets >= self._most_sockets:
            _report(address, use, "sockets")
            return False
        return True

    def enter(self, address: str) -> None:
        if not self._lifted:
            use = self._usage.setdefault(address, _Usage())
            use.sockets += 1
            if use.forgetting:
                use.forgetting.cancel()

    def leave(self, address: str) -> None:
        if use := self._usage.get(address):
            use.sockets -= 1
            if not use.sockets:
                seconds = DAY if "slow_rooms" in use.buckets else MINUTE
                use.forgetting = asyncio.get_running_loop().call_later(seconds, self._usage.pop, address)

    def spend(self, address: str, limit: Limit, cost: float = 1) -> None:
        if use := self._usage.get(address):
            try:
                self._bucket(use, limit).take(cost)
            except Refused:
                _report(address, use, limit)
                raise Refused("rate_limited", _EXCESS[limit]) from None

    @contextmanager
    def without_a_socket(self, address: str) -> Iterator[None]:
        """Count an HTTP request as a socket while it lasts: only an address with a socket is limited."""
        self.enter(address)
        try:
            yield
        finally:
            self.leave(address)

    def bill(self, address: str, cost: float) -> None:
        """Count work that has been done, so that a new socket does not escape what the last one ran up."""
        if use := self._usage.get(address):
            self._bucket(use, "work").charge(cost)

    def refund(self, address: str, limit: Limit, cost: float) -> None:
        if use := self._usage.get(address):
            self._bucket(use, limit).charge(-cost)

    def try_code(self, address: str, gid: str, right: bool) -> None:
        """Count a try at a room's code. Past the limit a right one is refused too, or guessing would go on.

        A code that the address has used is no guess. So one guesser cannot keep a school out of its
        rooms, and a class that returns to a closed room spends one try between them.
        """
        use = self._usage.get(address)
        if use and gid not in use.codes:
            self.spend(address, "wrong_codes")
            if right:
                self.refund(address, "wrong_codes", 1)
        self.remember_code(address, gid)

    def remember_code(self, address: str, gid: str) -> None:
        if use := self._usage.get(address):
            use.codes.pop(gid, None)
            use.codes[gid] = None
            if len(use.codes) > MOST_REMEMBERED_CODES:
                del use.codes[next(iter(use.codes))]

    def _bucket(self, use: _Usage, limit: Limit) -> Bucket:
        if limit not in use.buckets:
            allowance = self._allowances[limit]
            use.buckets[limit] = Bucket(
                allowance / (DAY if limit == "slow_rooms" else MINUTE), burst=allowance
            )
        return use.buckets[limit]


def _report(address: str, use: _Usage, limit: str) -> None:
    meters.LIMITED[limit] += 1
    if time.monotonic() - use.reported_at > MINUTE:
        use.reported_at = time.monotonic()
        log.warning("an address is at its limit", address=address, setting=f"RUMPUS_ADDRESS_{limit.upper()}")
