"""What this gateway has done, as plain numbers. Every key comes from the code, and none from a client."""

import time
from collections import Counter, defaultdict

from rumpus_bus.meters import Timings

TIMED_ONE_IN = 10

REQUESTS: dict[str, int] = {"unknown": 0}
"""How many requests have come, by type. The router adds the types that exist."""
LATENCIES: defaultdict[str, Timings] = defaultdict(Timings)
REFUSALS: Counter[str] = Counter()
"""How many requests the gateway itself has refused, by error code."""
LIMITED: Counter[str] = Counter()
"""How many refusals each per-address limit has caused."""
RESETS: Counter[str] = Counter()
"""How many sockets were closed when a link was reset, by the link's service."""


def count_request(kind: str) -> float:
    """The time to pass to `time_request` once it is answered, or 0 for one that is not in the sample."""
    count = REQUESTS.get(kind)
    if count is None:
        REQUESTS["unknown"] += 1
        return 0
    REQUESTS[kind] = count + 1
    return 0 if count % TIMED_ONE_IN else time.perf_counter()


def time_request(kind: str, since: float) -> None:
    LATENCIES[kind].add(time.perf_counter() - since)
