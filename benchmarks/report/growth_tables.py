"""The growth measurements' tables. A subset of the runs gives a subset of the rows."""

from benchmarks.report.markdown import PARTS, number, setup, table, with_range
from benchmarks.results import Results

GAME_COUNTS = (500, 2000, 5000)
RATE = 2000
HELD_SOCKETS = 15_000
CLICK_RATE = 50
FLEETS = (8, 64), (32, 256)
"""The gateways and the partitions of each idle fleet that is measured."""

COSTS = [
    ("Idle: CPU, % of a core", "idle", "cpu_percent"),
    (f"{HELD_SOCKETS:,} seated sockets, waiting: CPU, % of a core", "sockets", "cpu_percent"),
    (f"{HELD_SOCKETS:,} seated sockets: memory a socket, KiB", "sockets", "socket_kib"),
    ("A move flat out, spread: CPU, µs", "spread", "cpu_us"),
    *(
        (
            f"Idle, {gateways} gateways and {partitions} partitions: CPU, % of a core",
            f"fleet/{gateways}",
            "cpu_percent",
        )
        for gateways, partitions in FLEETS
    ),
    ("A click among 100 players: CPU, µs", "clicks", "cpu_us"),
    ("A match, from search to leaving: CPU, µs", "matches", "cpu_us"),
]


def sections(results: Results) -> dict[str, str]:
    return {
        "games": _games(results),
        "findings": _findings(results),
        "costs": _costs(results),
        "growth-setup": setup(results),
    }


def matchmaker_ceiling(results: Results) -> float:
    """Matches a second that would fill one core."""
    return 1e6 / results.median("matches", "cpu_us.matchmaker")


def _games(results: Results) -> str:
    head = ["Games", "CPU a move flat out, µs", "Moves a second", f"CPU a move at {RATE:,} a second, µs"]
    rows = [
        [
            f"{count:,}",
            with_range(results, f"flat/{count}", "cpu_us"),
            number(results.median(f"flat/{count}", "per_second")),
            with_range(results, f"paced/{count}", "cpu_us"),
            number(results.median(f"paced/{count}", "median_ms")),
        ]
        for count in GAME_COUNTS
        if f"flat/{count}" in results.runs
    ]
    return table([*head, "Its median latency, ms"], rows)


def _costs(results: Results) -> str:
    rows = [
        [title, number(results.median(case, figure))]
        + [number(results.median(case, f"{figure}.{part}")) for part in PARTS]
        for title, case, figure in COSTS
        if case in results.runs
    ]
    return table(["", "Whole", *PARTS], rows)


def _findings(results: Results) -> str:
    def latency(case: str) -> str:
        median, p99 = (number(results.median(case, figure)) for figure in ("median_ms", "p99_ms"))
        return f"{median} ms at the median and {p99} ms at the 99th percentile"

    lines = []
    fewest, most = GAME_COUNTS[0], GAME_COUNTS[-1]
    if f"flat/{most}" in results.runs:
        flat, paced = (
            results.median(f"{pace}/{most}", "cpu_us") / results.median(f"{pace}/{fewest}", "cpu_us")
            for pace in ("flat", "paced")
        )
        lines.append(
            f"With {most:,} games a move costs {flat:.2f} times what it does with {fewest:,} flat out, "
            f"and {paced:.2f} times at the fixed rate."
        )
    if "sockets" in results.runs:
        lines.append(
            f"One gateway held {HELD_SOCKETS:,} seated sockets and lost none. They then made {RATE:,} moves "
            f"a second, which took {latency('sockets')}."
        )
    if f"fleet/{FLEETS[0][0]}" in results.runs:
        small, large = (results.median(f"fleet/{gateways}", "cpu_percent") for gateways, _ in FLEETS)
        lines.append(
            f"With 16 times the pairs of a gateway and a partition, an idle fleet uses {large / small:.2f} "
            "times the CPU."
        )
    if "clicks" in results.runs:
        lines.append(f"At {CLICK_RATE} a second, a click in a 100-player room took {latency('clicks')}.")
    if "matches" in results.runs:
        lines.append(
            f"This machine made {number(results.median('matches', 'per_second'))} matches a second, while "
            "also running their players and rooms. Going by its CPU for a match, a matchmaker with a core to "
            f"itself would make {number(round(matchmaker_ceiling(results), -2))}."
        )
    return "\n".join(f"- {line}" for line in lines)
