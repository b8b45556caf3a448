"""The comparison's tables. A subset of the runs gives a subset of the rows."""

from dataclasses import dataclass

from benchmarks.report.markdown import PARTS, number, setup, table, with_range
from benchmarks.results import Results
from benchmarks.servers import SERVERS


@dataclass(frozen=True)
class Measure:
    title: str
    row: str
    figure: str
    unit: str
    targets: dict[str, tuple[float, str]]
    """For a peer, the most that Rumpus may cost as a share of it, and that share in words."""

    def servers(self, results: Results) -> list[str]:
        return [name for name in SERVERS if f"{self.row}/{name}" in results.runs]

    def median(self, results: Results, server: str) -> float:
        return results.median(f"{self.row}/{server}", self.figure)

    def ratio_in_each_run(self, results: Results, peer: str) -> list[float]:
        ours, theirs = (results.values(f"{self.row}/{name}", self.figure) for name in ("rumpus", peer))
        return [our / their for our, their in zip(ours, theirs, strict=True)]


CPU_TARGETS = {"colyseus": (1.5, "1.5"), "boardgame": (1 / 3, "1/3"), "socketio": (1 / 15, "1/15")}
CPU = Measure("CPU a move, flat out", "cpu", "cpu_us", "µs", CPU_TARGETS)
LATENCY = Measure(
    "Median latency, 1,000 moves a second", "latency", "median_ms", "ms", {"colyseus-sync": (0.1, "1/10")}
)
MEMORY = Measure("Memory a seated socket", "memory", "socket_kib", "KiB", {"colyseus-sync": (0.75, "3/4")})
MEASURES = [
    CPU,
    Measure("CPU a move, 1,000 moves a second", "latency", "cpu_us", "µs", {}),
    LATENCY,
    Measure("99th percentile, 1,000 moves a second", "latency", "p99_ms", "ms", {}),
    MEMORY,
    Measure("All memory, 4,000 sockets", "memory", "whole_mib", "MiB", {}),
]


def sections(results: Results) -> dict[str, str]:
    return {
        "ratios": _ratios(results),
        "figures": _figures(results),
        "parts": _parts(results),
        "driver": _driver(results),
        "compare-setup": setup(results),
    }


def headline(results: Results) -> str:
    """For the README."""
    costs = {name: number(CPU.median(results, name)) for name in CPU.servers(results)}
    return (
        f"A tic-tac-toe move, stored on disk before anyone sees it, costs **{costs['rumpus']} µs** of CPU "
        f"under full load, Redis included. In the same run Colyseus spends {costs['colyseus']} µs storing "
        f"nothing, boardgame.io {costs['boardgame']} µs, and python-socketio with Redis "
        f"{costs['socketio']} µs."
    )


def verdict(ratio: float, most: float | None) -> str:
    if most is None:
        return "the peer wins" if ratio > 1 else ""
    outcome = "met" if ratio <= most else f"**missed** by {ratio / most - 1:.1%}"
    return outcome + ("; the peer wins" if ratio > 1 else "")


def _ratios(results: Results) -> str:
    rows = []
    for measure in MEASURES:
        servers = measure.servers(results)
        for peer in servers[1:] if "rumpus" in servers else []:
            ratio = measure.median(results, "rumpus") / measure.median(results, peer)
            most, in_words = measure.targets.get(peer, (None, ""))
            if most or ratio > 1:
                each = measure.ratio_in_each_run(results, peer)
                shown = f"{ratio:.3f} ({min(each):.3f} to {max(each):.3f})"
                rows.append([measure.title, SERVERS[peer].title, shown, in_words, verdict(ratio, most)])
    return table(["Measure", "Peer", "Rumpus ÷ peer", "Target, at most", "Outcome"], rows)


def _figures(results: Results) -> str:
    servers = [name for name in SERVERS if any(name in measure.servers(results) for measure in MEASURES)]
    rows = [
        [f"{measure.title}, {measure.unit}"]
        + [
            with_range(results, f"{measure.row}/{name}", measure.figure) if name in measured else ""
            for name in servers
        ]
        for measure in MEASURES
        if (measured := measure.servers(results))
    ]
    return table(["", *(SERVERS[name].title for name in servers)], rows)


def _parts(results: Results) -> str:
    rows = [
        [f"{measure.title}, {measure.unit}"]
        + [number(results.median(f"{measure.row}/rumpus", f"{measure.figure}.{part}")) for part in PARTS]
        for measure in MEASURES
        if measure.figure in ("cpu_us", "socket_kib") and "rumpus" in measure.servers(results)
    ]
    return table(["Rumpus", *PARTS], rows)


def _driver(results: Results) -> str:
    rows = [
        [
            SERVERS[name].title,
            *(number(results.median(f"cpu/{name}", f)) for f in ("per_second", "driver_us")),
        ]
        for name in CPU.servers(results)
    ]
    return table(["Flat out", "Moves a second", "The driver's CPU a move, µs"], rows)
