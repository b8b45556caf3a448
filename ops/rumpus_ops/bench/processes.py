"""Runs a plan over several processes, which seat their players and then start together."""

import asyncio
import gc
import multiprocessing
import signal
import time
from collections.abc import Coroutine, Iterator
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from typing import Any, Self

import uvloop

from rumpus_ops.bench.load import Load
from rumpus_ops.bench.plan import BenchError, Plan
from rumpus_ops.bench.tally import Tally
from rumpus_ops.environment import raise_open_file_limit

REPORT_SECONDS = 0.25
DONE = None
"""A process sends this after the last tally of a stage."""


class LoadProcesses:
    def __init__(self, plan: Plan, processes: int) -> None:
        self._pipes: list[Connection] = []
        self._processes = []
        context = multiprocessing.get_context("spawn")
        for seed, share in enumerate(plan.shares(processes)):
            ours, theirs = context.Pipe()
            process = context.Process(target=_child, args=(share, seed, theirs), daemon=True)
            process.start()
            theirs.close()
            self._pipes.append(ours)
            self._processes.append(process)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        if failure:
            for process in self._processes:
                process.terminate()
        for process in self._processes:
            process.join()

    def __len__(self) -> int:
        return len(self._processes)

    def seat(self) -> Iterator[Tally]:
        return self._tallies()

    def play(self) -> Iterator[Tally]:
        for pipe in self._pipes:
            pipe.send("go")
        return self._tallies()

    def _tallies(self) -> Iterator[Tally]:
        busy = list(self._pipes)
        while busy:
            ready = wait(busy)
            for pipe in [pipe for pipe in busy if pipe in ready]:
                try:
                    message = pipe.recv()
                except EOFError:
                    raise BenchError("a load process ended early") from None
                if message is DONE:
                    busy.remove(pipe)
                elif isinstance(message, BenchError):
                    raise message
                else:
                    yield message


def _child(plan: Plan, seed: int, parent: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl-C
    raise_open_file_limit()
    with suppress(BrokenPipeError, EOFError):  # the parent has gone, so stop
        uvloop.run(_seat_and_play(Load(plan, seed), parent))


async def _seat_and_play(load: Load, parent: Connection) -> None:
    async with load:
        try:
            await _report(load.seat(), load, parent)
        except BenchError as error:
            parent.send(error)
            return
        gc.freeze()  # a full collection here would count as the server's latency
        await asyncio.to_thread(parent.recv)
        await _report(load.play(), load, parent)


async def _report(stage: Coroutine[Any, Any, None], load: Load, parent: Connection) -> None:
    running = asyncio.create_task(stage)
    while not running.done():
        cpu_before = time.process_time()
        await asyncio.wait([running], timeout=REPORT_SECONDS)
        tally = load.take_tally()
        tally.cpu_seconds = time.process_time() - cpu_before
        parent.send(tally)
    await running
    parent.send(DONE)
