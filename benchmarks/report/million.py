"""What a million players would need, worked out from the growth measurements."""

import math

from benchmarks.report.growth_tables import HELD_SOCKETS
from benchmarks.report.markdown import number, table
from benchmarks.results import Results
from rumpus_matchmaker.waiting_seeks import LISTED_A_SECOND

PLAYERS = 1_000_000
SECONDS_A_MOVE = 2
SECONDS_A_MATCH = 60
MOVES = PLAYERS / 2 / SECONDS_A_MOVE
MATCHES = PLAYERS / 2 / SECONDS_A_MATCH
SERVICES = ["gateway", "workers", "Redis", "matchmaker", "scorekeeper"]


def sections(results: Results) -> dict[str, str]:
    def cores(case: str, a_second: float, service: str) -> float:
        return results.median(case, f"cpu_us.{service}") * a_second / 1e6

    def holding(service: str) -> float:
        busy, idle = (results.median(case, f"cpu_percent.{service}") for case in ("sockets", "idle"))
        return max(0, busy - idle) / 100 * PLAYERS / HELD_SOCKETS

    terms = {
        # The matchmaker has no part in a move: its share of those runs is its idling.
        "Cores for moves, spread": {
            s: 0 if s == "matchmaker" else cores("spread", MOVES, s) for s in SERVICES
        },
        "Cores for matches": {s: cores("matches", MATCHES, s) for s in SERVICES},
        "Cores for holding sockets": {s: holding(s) for s in SERVICES},
    }
    total = {s: sum(term[s] for term in terms.values()) for s in SERVICES}
    memory = {s: results.median("sockets", f"socket_kib.{s}") * PLAYERS / 2**20 for s in SERVICES}
    rows = terms | {"**Cores**": total, "Memory, GiB": memory}
    sums = table(
        ["", *SERVICES, "Whole"],
        [[title, *map(number, [*row.values(), sum(row.values())])] for title, row in rows.items()],
    )
    premise = (
        f"Suppose {PLAYERS:,} players in tic-tac-toe games, with a move in each game every {SECONDS_A_MOVE} "
        f"seconds, and a new opponent every {SECONDS_A_MATCH}. That is {MOVES:,.0f} moves and {MATCHES:,.0f} "
        "matches a second. Each row below is a cost from [Growth](#growth), times its count."
    )
    return {"million": "\n\n".join([premise, sums, _limits(total)])}


def _limits(cores: dict[str, float]) -> str:
    needed = {service: math.ceil(each) for service, each in cores.items()}
    gateways, workers = max(math.ceil(PLAYERS / HELD_SOCKETS), needed["gateway"]), needed["workers"]
    lines = [
        f"That takes at least {gateways} gateways, {workers} workers and {needed['matchmaker']} matchmakers. "
        f"A partition has one worker at a time, so `RUMPUS_PARTITIONS` must be {workers} or more from the "
        "first start.",
        f"A single Redis fills its core at about {round(PLAYERS / cores['Redis'], -3):,.0f} players. A Redis "
        f"Cluster of {needed['Redis']} primaries lifts that.",
        f"Most of the {2 * MATCHES:,.0f} searches a second are matched within their own partition. The "
        f"pool that all partitions share is sent about {LISTED_A_SECOND * workers:,} a second, and any that "
        "found no partner in their own.",
        f"Results take {number(cores['scorekeeper'])} cores, but scorekeepers write one at a time, so "
        "adding more does not lift [their limit](#the-scorekeeper).",
    ]
    return "\n".join(f"- {line}" for line in lines)
