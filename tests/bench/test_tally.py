from collections import Counter

import pytest

from rumpus_ops.bench.tally import Tally, Total


def test_percentiles_are_of_all_processes_together():
    total = Total()
    total.add(Tally(moves=98, errors=Counter(timeout=1), latencies=[0.001] * 98))
    total.add(Tally(moves=2, errors=Counter(timeout=2), latencies=[0.5, 2]))
    assert (total.counts.moves, total.counts.errors) == (100, {"timeout": 3})
    expected = {"p50": 1, "p90": 1, "p99": 500, "p99.9": 2000, "max": 2000}
    assert total.latency_ms() == pytest.approx(expected, rel=0.001)


def test_no_moves_have_no_latency():
    assert Total().latency_ms() is None
