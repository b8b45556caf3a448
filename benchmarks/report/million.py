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
    limits = _limits(total, best, terms["Cores for matches"]["matchmaker"])
    return {"million": "\n\n".join([premise, sums, limits])}


def _limits(cores: dict[str, float], best: dict[str, float], seeking_cores: float) -> str:
    def players(needed: float) -> str:
        return f"{round(PLAYERS / needed, -3):,.0f}"

    gateways = max(math.ceil(PLAYERS / HELD_SOCKETS), math.ceil(cores["gateway"]))
    workers = math.ceil(cores["workers"])
    fleet = (
        f"That takes at least {gateways} gateways, and {workers} workers. A partition has one worker at a "
        f"time, so `RUMPUS_PARTITIONS` must be {workers} or more from the first start."
    )
    redis = (
        f"a single Redis, which fills its core at between {players(cores['Redis'])} and "
        f"{players(best['Redis'])} players, by how well moves batch. A Redis Cluster of "
        f"{math.ceil(best['Redis'])} to {math.ceil(cores['Redis'])} primaries lifts that."
    )
    seeks = (
        f"the one partition that holds every seek, which fills its core at about {players(seeking_cores)} "
        "players. More matchmakers do not lift that: the seeks would have to be split, by game or by region."
    )
    # Batches grow as Redis gets busy, so its cost flat out decides the order.
    first, second = (redis, seeks) if best["Redis"] > seeking_cores else (seeks, redis)
    return f"- {fleet}\n- The first bottleneck is {first}\n- The next is {second}"
