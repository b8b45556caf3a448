"""The comparison's tables. A subset of the runs gives a subset of the rows."""

from dataclasses import dataclass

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
    advantage: str
    """What is said of a peer that does better than Rumpus."""
    more_is_better: bool = False

    def servers(self, results: Results) -> list[str]:
        """The servers whose runs have this figure."""
        cases = {name: results.runs.get(f"{self.row}/{name}") for name in SERVERS}
        return [name for name, runs in cases.items() if runs and self.figure in runs[0]]

    def median(self, results: Results, server: str) -> float:
        return results.median(f"{self.row}/{server}", self.figure)

    def cell(self, results: Results, server: str) -> str:
        if server not in self.servers(results):
            return ""
        return with_range(results, f"{self.row}/{server}", self.figure)

    def advantage_of(self, results: Results, peer: str) -> str | None:
        """How the peer beats Rumpus, or None if it does not or either was not measured."""
        if not {"rumpus", peer}.issubset(self.servers(results)):
            return None
        ours, theirs = self.median(results, "rumpus"), self.median(results, peer)
        is_better = theirs > ours if self.more_is_better else theirs < ours
        return self.advantage if is_better else None


CPU = Measure("CPU a move, flat out", "cpu", "cpu_us", "µs", "uses less CPU flat out")
PACED = Measure(
    "CPU a move, 1,000 moves a second", "latency", "cpu_us", "µs", "uses less CPU at 1,000 moves a second"
)
LATENCY = Measure(
    "Median latency, 1,000 moves a second", "latency", "median_ms", "ms", "has a lower median latency"
)
TAIL = Measure(
    "99th percentile, 1,000 moves a second", "latency", "p99_ms", "ms", "has a lower 99th percentile"
)
MEMORY = Measure("Memory a seated socket", "memory", "socket_kib", "KiB", "needs less memory for a socket")
WHOLE = Measure("All memory, 4,000 sockets", "memory", "whole_mib", "MiB", "needs less memory in all")
CAPACITY = Measure(
    f"Most moves with the 99th percentile under {SLOWEST_MS} ms",
    "capacity",
    "per_second",
    "a second",
    "sustains more moves a second",
    more_is_better=True,
)
COSTS = [CPU, PACED, MEMORY, WHOLE]
SPEEDS = [LATENCY, TAIL, CAPACITY]


def sections(results: Results) -> dict[str, str]:
    return {
        "compare-costs": _figures(results, COSTS),
        "compare-speeds": _figures(results, SPEEDS),
        "peers-ahead": _peers_ahead(results),
        "parts": _parts(results),
        "driver": _driver(results),
        "compare-setup": setup(results),
    }


def headline(results: Results) -> str:
    """The README's paragraph of figures."""
    costs = {name: number(CPU.median(results, name)) for name in CPU.servers(results)}
    return (
        f"Under full load, a tic-tac-toe move costs **{costs['rumpus']} µs** of CPU with one gateway and one "
        f"worker, including Redis and the write to disk. Spread over 8 gateways, 2 workers and 64 partitions "
        f"it costs {costs['spread']} µs. In the same run, Colyseus spent {costs['colyseus']} µs and "
        f"boardgame.io {costs['boardgame']} µs, both with their rooms in memory only, and python-socketio "
        f"with Redis spent {costs['socketio']} µs."
    )


def _figures(results: Results, measures: list[Measure]) -> str:
    rows = []
    for name, server in SERVERS.items():
        cells = [measure.cell(results, name) for measure in measures]
        if any(cells):
            rows.append([server.title, *cells])
    return table(["Server", *(f"{each.title}, {each.unit}" for each in measures)], rows)


def _peers_ahead(results: Results) -> str:
    """One sentence for each peer that beats Rumpus at anything."""
    sentences = []
    for peer in PEERS:
        found = (measure.advantage_of(results, peer) for measure in COSTS + SPEEDS)
        if advantages := [each for each in found if each]:
            sentences.append(f"- **{SERVERS[peer].title}** {_listed(advantages)}.")
    return "\n".join(sentences)


def _listed(phrases: list[str]) -> str:
    *others, last = phrases
    return f"{', '.join(others)} and {last}" if others else last


def _parts(results: Results) -> str:
    rows = [
        [f"{measure.title}, {measure.unit}"]
        + [number(results.median(f"{measure.row}/rumpus", f"{measure.figure}.{part}")) for part in PARTS]
        for measure in (CPU, PACED)
        if "rumpus" in measure.servers(results)
    ]
    return table(["Rumpus", *PARTS], rows)


def _driver(results: Results) -> str:
    rows = [
        [
            SERVERS[name].title,
            number(results.median(f"cpu/{name}", "per_second")),
            number(results.median(f"cpu/{name}", "driver_us")),
        ]
        for name in CPU.servers(results)
    ]
    return table(["Flat out", "Moves a second", "The driver's CPU a move, µs"], rows)
