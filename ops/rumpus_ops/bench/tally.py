"""What a load has come to. The tallies of several processes, and of several moments, add up."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from hdrh.histogram import HdrHistogram

LONGEST_MICROSECONDS = 3600 * 10**6
PERCENTILES = {"p50": 50, "p90": 90, "p99": 99, "p99.9": 99.9, "max": 100}


@dataclass
class Tally:
    seated: int = 0
    moves: int = 0
    unfinished: int = 0
    """Moves that were due, and not done when the load ended. Their wait so far counts as their latency."""
    reconnections: int = 0
    errors: Counter[str] = field(default_factory=Counter)
    latencies: list[float] = field(default_factory=list)
    cpu_seconds: float = 0
    """The load tool's own."""


class Total:
    """Holds latencies in a histogram, so that a long run needs no more memory than a short one."""

    def __init__(self) -> None:
        self.counts = Tally()
        self._microseconds = HdrHistogram(1, LONGEST_MICROSECONDS, 3)

    def add(self, tally: Tally) -> None:
        self.counts.seated += tally.seated
        self.counts.moves += tally.moves
        self.counts.unfinished += tally.unfinished
        self.counts.reconnections += tally.reconnections
        self.counts.errors += tally.errors
        self.counts.cpu_seconds += tally.cpu_seconds
        for seconds in tally.latencies:
            self._microseconds.record_value(min(round(seconds * 1e6), LONGEST_MICROSECONDS))

    def latency_ms(self) -> dict[str, Any] | None:
        if not self._microseconds.get_total_count():
            return None
        return {
            name: self._microseconds.get_value_at_percentile(at) / 1e3 for name, at in PERCENTILES.items()
        }
