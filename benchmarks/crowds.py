"""What a crowd in one room costs: python -m benchmarks.crowds

`answers` has a small room and a large one take turns to answer a question, with all their players at once.
`begin` begins a round with private views in a very large room, with `crowd` and without.

With no options it runs everything, and rewrites the figures in the docs. With any, it only prints.
"""

import asyncio
import time
from collections.abc import Awaitable, Iterator
from contextlib import AsyncExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean

from redis import Redis

from benchmarks.command import finish, parser_for, run
from benchmarks.load.quiz_room import QuizRoom
from benchmarks.report import crowd_tables
from benchmarks.report.crowd_tables import ANSWERING, BEGINNING, QUIZZES
from benchmarks.results import Results, this_machine
from benchmarks.servers import SERVERS
from benchmarks.usage import ProcessTree

PROJECT = Path(__file__).parents[1]
GAME_FILES = [PROJECT / "benchmarks/load" / name for name in ("quiz_game.py", "roster_quiz_game.py")]
SETTLING_SECONDS = 0.3  # a merged `state` can come a quarter of a second late


@dataclass
class QuizServer:
    port: int
    tree: ProcessTree
    redis: Redis

    async def cost_of(self, room: QuizRoom, action: Awaitable[None]) -> dict[str, float]:
        """What the server spends on an action, beyond what it spends in as long a time with nothing to do."""
        before, started = self._totals(room), time.perf_counter()
        await action
        seconds = time.perf_counter() - started
        await asyncio.sleep(SETTLING_SECONDS)
        after = self._totals(room)
        await asyncio.sleep(seconds + SETTLING_SECONDS)
        rested = self._totals(room)
        busy = {name: after[name] - before[name] for name in before}
        idle = {name: rested[name] - after[name] for name in before}
        return {name: busy[name] - idle[name] for name in before} | {"seconds": seconds}

    def _totals(self, room: QuizRoom) -> dict[str, float]:
        stats = self.redis.info("stats")
        return {
            "cpu_us": self.tree.exact_cpu_seconds() * 1e6,
            "socket_bytes": room.bytes_received(),
            "redis_bytes": stats["total_net_input_bytes"] + stats["total_net_output_bytes"],
        }


def _up_with_quizzes(port: int, folder: Path) -> list[list[str]]:
    [up] = SERVERS["rumpus"].commands(port, folder)
    return [["env", f"PYTHONPATH={PROJECT}", *up, *(f"--game={file}" for file in GAME_FILES)]]


@contextmanager
def quiz_server() -> Iterator[QuizServer]:
    with replace(SERVERS["rumpus"], commands=_up_with_quizzes).running() as (port, tree):
        socket = Path(tree.roots[0].cwd(), "redis.sock").resolve()
        with Redis(unix_socket_path=str(socket)) as redis:
            yield QuizServer(port, tree, redis)


async def cost_of_an_answer(server: QuizServer, room: QuizRoom, players: int) -> dict[str, float]:
    """Each room gives as many answers. One question of the small room's would be lost in the idle noise."""
    costs = []
    for _ in range(max(ANSWERING) // players):
        await room.ask()
        await asyncio.sleep(SETTLING_SECONDS)
        costs.append(await server.cost_of(room, room.answer()))
    return {name: fmean(cost[name] for cost in costs) / players for name in costs[0] if name != "seconds"}


async def measure_answers(runs: int, results: Results) -> None:
    async with AsyncExitStack() as running:
        server = running.enter_context(quiz_server())
        rooms = {players: await running.enter_async_context(QuizRoom(server.port)) for players in ANSWERING}
        for players, room in rooms.items():
            await room.fill("quiz", players)
            await room.ask()
            await room.answer()  # to warm up
        for _ in range(runs):
            for players, room in rooms.items():
                results.add(f"answer/{players}", await cost_of_an_answer(server, room, players))


async def measure_beginning(game: str, results: Results) -> None:
    with quiz_server() as server:
        async with QuizRoom(server.port) as room:
            await room.fill(game, BEGINNING)
            await asyncio.sleep(2)  # until everyone has been told of the last arrivals
            results.add(f"begin/{game}", await server.cost_of(room, room.ask()))


async def measure(rows: list[str], runs: int, results: Results) -> None:
    if "answers" in rows:
        await measure_answers(runs, results)
    if "begin" in rows:
        for game in QUIZZES:
            await measure_beginning(game, results)


def main() -> None:
    options = parser_for(__doc__, ["answers", "begin"], runs=6).parse_args()
    results = Results(this_machine() | {"Runs": str(options.runs)})
    run(measure(options.rows, options.runs, results))
    finish("crowds", results, crowd_tables.sections(results), options.json)


if __name__ == "__main__":
    main()
