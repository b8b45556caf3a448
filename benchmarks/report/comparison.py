"""The comparison's tables. A subset of the runs gives a subset of the rows."""

from dataclasses import dataclass
from fractions import Fraction

from benchmarks.report.markdown import PARTS, number, setup, table, with_range
from benchmarks.results import Results
from benchmarks.servers import SERVERS

PEERS = ["colyseus", "colyseus-sync", "boardgame", "socketio"]
SLOWEST_MS = 50


@dataclass(frozen=True)
class Measure:
    title: str
    row: str
    figure: str
    unit: str
    targets: dict[tuple[str, str], str]
    """For two servers, the most that the first may cost as a share of the second. Empty only reports it."""

    def servers(self, results: Results) -> list[str]:
        return [name for name in SERVERS if f"{self.row}/{name}" in results.runs]

    def median(self, results: Results, server: str) -> float:
        return results.median(f"{self.row}/{server}", self.figure)

    def ratio_in_each_run(self, results: Results, pair: tuple[str, str]) -> list[float]:
        ours, theirs = (results.values(f"{self.row}/{name}", self.figure) for name in pair)
        return [our / their for our, their in zip(ours, theirs, strict=True)]


CPU_TARGETS = {
    ("rumpus", "colyseus"): "1.2",
    ("image", "colyseus"): "1",
    ("spread", "rumpus"): "1.4",
    ("rumpus", "boardgame"): "1/3",
    ("rumpus", "socketio"): "1/15",
    ("few-partitions", "rumpus"): "",
    ("limited", "rumpus"): "",
}
CPU = Measure("CPU a move, flat out", "cpu", "cpu_us", "µs", CPU_TARGETS)
PACED = Measure(
    "CPU a move, 1,000 moves a second", "latency", "cpu_us", "µs", {("rumpus", "colyseus"): "2.5"}
)
LATENCY = Measure(
    "Median latency, 1,000 moves a second",
    "latency",
    "median_ms",
    "ms",
    {("rumpus", "colyseus-sync"): "1/10"},
)
TAIL = Measure("99th percentile, 1,000 moves a second", "latency", "p99_ms", "ms", {})
MEMORY = Measure(
    "Memory a seated socket", "memory", "socket_kib", "KiB", {("rumpus", "colyseus-sync"): "3/4"}
)
WHOLE = Measure("All memory, 4,000 sockets", "memory", "whole_mib", "MiB", {("rumpus", "colyseus"): "1.5"})
MEASURES = [CPU, PACED, LATENCY, TAIL, MEMORY, WHOLE]


def sections(results: Results) -> dict[str, str]:
    return {
        "ratios": _ratios(results),
        "figures": _figures(results),
        "parts": _parts(results),
        "capacity": _capacity(results),
        "driver": _driver(results),
        "compare-setup": setup(results),
    }


def headline(results: Results) -> str:
    """For the README."""
    costs = {name: number(CPU.median(results, name)) for name in CPU.servers(results)}
    return (
        f"A tic-tac-toe move, stored on disk before anyone sees it, costs **{costs['spread']} µs** of CPU "
        f"under full load on 8 gateways, 2 workers and 64 partitions, Redis included. With one gateway and "
        f"one worker it costs {costs['rumpus']} µs. In the same run Colyseus spends {costs['colyseus']} µs "
        f"storing nothing, boardgame.io {costs['boardgame']} µs, and python-socketio with Redis "
        f"{costs['socketio']} µs."
    )


def verdict(ratio: float, most: float) -> str:
    return "met" if ratio <= most else f"**missed** by {ratio / most - 1:.1%}"


def _ratios(results: Results) -> str:
    rows = []
    for measure in MEASURES:
        measured = set(measure.servers(results))
        for pair in dict.fromkeys([*measure.targets, *(("rumpus", peer) for peer in [*PEERS, "release"])]):
            if not measured.issuperset(pair):
                continue
            ratio = measure.median(results, pair[0]) / measure.median(results, pair[1])
            loses, most = ratio > 1 and pair[1] in PEERS, measure.targets.get(pair, "")
            if pair in measure.targets or loses or pair[1] == "release":
                each = measure.ratio_in_each_run(results, pair)
                outcome = [verdict(ratio, float(Fraction(most))) if most else "", "the peer wins" * loses]
                rows.append(
                    [
                        measure.title,
                        " ÷ ".join(SERVERS[name].title for name in pair),
                        f"{ratio:.3f} ({min(each):.3f} to {max(each):.3f})",
                        most,
                        "; ".join(filter(None, outcome)),
                    ]
                )
    return table(["Measure", "Servers", "Ratio", "Target, at most", "Outcome"], rows)


def _figures(results: Results) -> str:
    rows = [
        [server.title]
        + [
            with_range(results, f"{each.row}/{name}", each.figure) if name in each.servers(results) else ""
            for each in MEASURES
        ]
        for name, server in SERVERS.items()
        if any(name in each.servers(results) for each in MEASURES)
    ]
    return table(["", *(f"{each.title}, {each.unit}" for each in MEASURES)], rows)


def _parts(results: Results) -> str:
    rows = [
        [f"{SERVERS[name].title}: {measure.title}, {measure.unit}"]
        + [number(results.median(f"{measure.row}/{name}", f"{measure.figure}.{part}")) for part in PARTS]
        for measure in (CPU, PACED, MEMORY)
        for name in ("rumpus", "spread", "release")
        if name in measure.servers(results)
    ]
    return table(["", *PARTS], rows)


def _capacity(results: Results) -> str:
    rows = [
        [server.title, number(results.median(f"capacity/{name}", "per_second"))]
        for name, server in SERVERS.items()
        if f"capacity/{name}" in results.runs
    ]
    return table(["", f"Most moves a second with the 99th percentile under {SLOWEST_MS} ms"], rows)


def _driver(results: Results) -> str:
    rows = [
        [
            SERVERS[name].title,
            *(number(results.median(f"cpu/{name}", f)) for f in ("per_second", "driver_us")),
        ]
        for name in CPU.servers(results)
    ]
    return table(["Flat out", "Moves a second", "The driver's CPU a move, µs"], rows)
