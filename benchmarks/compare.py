"""Rumpus beside its peers: python -m benchmarks.compare

With no options it runs everything, and rewrites the figures in the docs. With any, it only prints.
"""

import asyncio
import sys

from benchmarks.command import count, finish, parser_for, run
from benchmarks.install import peer_versions
from benchmarks.load.crowd import Crowd
from benchmarks.report import comparison
from benchmarks.results import Results, this_machine
from benchmarks.servers import SERVERS
from benchmarks.usage import by_part, cost_of

GAMES = 500
RATE = 1000
SEATED_SOCKETS = 4000
WARM_UP_SECONDS = 3  # Node's compiler needs about this long

# State sync flat out would measure its patch timer, and python-socketio may not reach the fixed rate.
ROWS = {
    "cpu": ["rumpus", "colyseus", "boardgame", "socketio"],
    "latency": ["rumpus", "colyseus", "colyseus-sync", "boardgame"],
    "memory": ["rumpus", "colyseus", "colyseus-sync"],
}


async def measure_play(name: str, rows: list[str], seconds: float, results: Results) -> None:
    server = SERVERS[name]
    with server.running() as (port, tree):
        async with Crowd(server.dialect, port) as crowd:
            await crowd.grow_to(GAMES)
            await crowd.warm_up(WARM_UP_SECONDS)
            if "latency" in rows:
                await crowd.stagger()
                results.add(f"latency/{name}", await cost_of(crowd.play_at(RATE, seconds), tree))
            if "cpu" in rows:
                results.add(f"cpu/{name}", await cost_of(crowd.play_flat_out(seconds), tree))


async def measure_memory(name: str, results: Results) -> None:
    server = SERVERS[name]
    with server.running() as (port, tree):
        async with Crowd(server.dialect, port) as crowd:
            await crowd.grow_to(1)  # so that code which loads on first use is not charged to the sockets
            await crowd.play_flat_out(0.2)
            before = tree.resident_bytes()
            await crowd.grow_to(1 + SEATED_SOCKETS // 2)
            await asyncio.sleep(1)
            figures = by_part("socket_kib", before, tree.resident_bytes(), 1 / 1024 / SEATED_SOCKETS)
            results.add(
                f"memory/{name}", figures | {"whole_mib": sum(tree.proportional_bytes().values()) / 2**20}
            )


async def compare(names: list[str], rows: list[str], runs: int, seconds: float, results: Results) -> None:
    for repeat in range(runs):
        print(f"Run {repeat + 1} of {runs}", file=sys.stderr)
        first = repeat % len(names)  # so that nobody always goes first
        for name in names[first:] + names[:first]:
            own_rows = [row for row in rows if name in ROWS[row]]
            if set(own_rows) - {"memory"}:
                await measure_play(name, own_rows, seconds, results)
            if "memory" in own_rows:
                await measure_memory(name, results)


def main() -> None:
    parser = parser_for(__doc__, list(ROWS), runs=5)
    parser.add_argument("--servers", nargs="+", choices=SERVERS, default=list(SERVERS))
    parser.add_argument("--seconds", type=count, default=3, help="of play in each measurement (default 3)")
    options = parser.parse_args()
    results = Results(this_machine())
    run(compare(options.servers, options.rows, options.runs, options.seconds, results))
    if options.servers != ["rumpus"]:
        results.setup |= peer_versions()
    results.setup["Runs"] = f"{options.runs}, of {options.seconds} s each"
    finish("compare", results, comparison.sections(results), options.json)


if __name__ == "__main__":
    main()
