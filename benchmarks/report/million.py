"""What a million players would need, worked out from the growth measurements."""

import math

from benchmarks.report.growth_tables import GAME_COUNTS, HELD_SOCKETS
from benchmarks.report.markdown import number, table
from benchmarks.results import Results

PLAYERS = 1_000_000
SECONDS_A_MOVE = 2
SECONDS_A_MATCH = 60
MOVES = PLAYERS / 2 / SECONDS_A_MOVE
MATCHES = PLAYERS / 2 / SECONDS_A_MATCH
SERVICES = ["gateway", "workers", "Redis", "matchmaker"]


def sections(results: Results) -> dict[str, str]:
    def cores(case: str, a_second: float, service: str) -> float:
        return results.median(case, f"cpu_us.{service}") * a_second / 1e6

    def holding(service: str) -> float:
        busy, idle = (results.median(case, f"cpu_percent.{service}") for case in ("sockets", "idle"))
        return max(0, busy - idle) / 100 * PLAYERS / HELD_SOCKETS

    # The matchmaker has no part in a move: its share of those runs is its idling.
    def moving(pace: str) -> dict[str, float]:
        return {s: 0 if s == "matchmaker" else cores(f"{pace}/{GAME_COUNTS[-1]}", MOVES, s) for s in SERVICES}

    terms = {
        "Cores for moves, at the fixed rate's cost": moving("paced"),
        "Cores for matches": {s: cores("matches", MATCHES, s) for s in SERVICES},
        "Cores for holding sockets": {s: holding(s) for s in SERVICES},
    }
    total = {s: sum(term[s] for term in terms.values()) for s in SERVICES}
    best = {s: total[s] - moving("paced")[s] + moving("flat")[s] for s in SERVICES}
    memory = {s: results.median("sockets", f"socket_kib.{s}") * PLAYERS / 2**20 for s in SERVICES}
    rows = terms | {"**Cores**": total, "Cores, were moves as cheap as flat out": best, "Memory, GiB": memory}
    sums = table(
        ["", *SERVICES, "Whole"],
        [[title, *map(number, [*row.values(), sum(row.values())])] for title, row in rows.items()],
    )
    premise = (
        f"Suppose {PLAYERS:,} players in tic-tac-toe games, with a move in each game every {SECONDS_A_MOVE} "
        f"seconds, and a new opponent every {SECONDS_A_MATCH}. That is {MOVES:,.0f} moves and {MATCHES:,.0f} "
        "matches a second. Each row below is a cost from the table above, times its count."
    )
    return {"million": "\n\n".join([premise, sums, _limits(total, terms["Cores for matches"]["matchmaker"])])}


def _limits(cores: dict[str, float], seeking_cores: float) -> str:
    gateways = max(math.ceil(PLAYERS / HELD_SOCKETS), math.ceil(cores["gateway"]))
    limits = [
        (
            PLAYERS / cores["Redis"],
            "a single Redis",
            f"A Redis Cluster of {math.ceil(cores['Redis'])} primaries or more lifts that.",
        ),
        (
            PLAYERS / seeking_cores,
            "the one partition that holds every seek",
            "More matchmakers do not lift that: the seeks would have to be split, by game or by region.",
        ),
    ]
    lines = [
        f"The {place} bottleneck is {what}, which fills its core at about {round(players, -3):,.0f} players. "
        + remedy
        for place, (players, what, remedy) in zip(("first", "next"), sorted(limits), strict=True)
    ]
    workers = math.ceil(cores["workers"])
    fleet = (
        f"That takes at least {gateways} gateways, and {workers} workers. A partition has one worker at a "
        f"time, so `RUMPUS_PARTITIONS` must be {workers} or more from the first start."
    )
    return "\n".join(f"- {line}" for line in (fleet, *lines))
