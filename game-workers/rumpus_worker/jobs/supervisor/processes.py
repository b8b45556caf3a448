"""The job processes: starting them, using them again, bounding their memory, and ending them."""

import asyncio
import multiprocessing
import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from contextlib import suppress
from typing import TypeVar

import psutil

from rumpus_worker.jobs.inside import entry
from rumpus_worker.jobs.messages import Failure

Value = TypeVar("Value")

CONTEXT = multiprocessing.get_context("forkserver" if sys.platform == "linux" else "spawn")
"""The system libraries of macOS can crash in a fork, and an HTTP client calls them to find a proxy."""
IDLE_SECONDS = 60
_SEARCH_SECONDS = 1
"""How often to look for the programs that jobs have started."""


class JobProcess:
    """A pool of one. In a larger one, a process that is killed would break the calls of all the others."""

    def __init__(self, shared: tuple[object, ...]) -> None:
        # This shell leads a group, which holds the process and whatever that starts. It kills them all
        # when its pipe closes, so none outlives the supervisor even after `kill -9`.
        self._read_end, self._write_end = CONTEXT.Pipe(duplex=False)
        self._leader = subprocess.Popen(
            ["/bin/sh", "-c", "read -r _; kill -KILL 0"], stdin=self._read_end.fileno(), process_group=0
        )
        self.group = self._leader.pid
        self._executor = ProcessPoolExecutor(1, CONTEXT, entry.prepare, (self.group, self._read_end, shared))
        self.os_process: psutil.Process | None = None
        self.jobs_run = 0
        self.took_too_much = False
        self.programs_memory = 0
        self._memory_at_start = 0
        self._starting = asyncio.create_task(self._start())

    async def started(self) -> None:
        await _uncancelled(self._starting)

    async def call(self, function: Callable[..., Value], *arguments: object) -> Value:
        """Raises `BrokenExecutor` if the process ends."""
        return await _uncancelled(asyncio.wrap_future(self._executor.submit(function, *arguments)))

    def memory(self) -> int:
        """What it has gained since it was forked. The rest is shared with the fork server."""
        with suppress(psutil.Error):
            if self.os_process:
                gained: int = self.os_process.memory_info().rss - self._memory_at_start
                return max(0, gained) + self.programs_memory
        return 0

    def kill(self) -> None:
        self._write_end.close()
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.group, signal.SIGKILL)
        with suppress(psutil.Error):
            if self.os_process:
                self.os_process.kill()  # A job may have taken it out of the group.
        self._leader.wait()
        self._starting.add_done_callback(lambda _: self._executor.shutdown(wait=False))

    async def _start(self) -> None:
        # The first waits for the fork server to import the game.
        with self._read_end:
            asked = await asyncio.to_thread(self._executor.submit, os.getpid)
        pid = await _uncancelled(asyncio.wrap_future(asked))
        with suppress(psutil.Error):
            self.os_process = psutil.Process(pid)
            self._memory_at_start = self.os_process.memory_info().rss


class Processes:
    def __init__(self, most_memory: int, on_count: Callable[[int], None]) -> None:
        self.all: set[JobProcess] = set()
        self._idle_since: dict[JobProcess, float] = {}
        self._most_memory = most_memory
        self._on_count = on_count
        self._searched_at = 0.0

    def start(self, *shared: object) -> JobProcess:
        """`shared` is what can only be given to a process as it starts, such as a socket."""
        process = JobProcess(shared)
        self.all.add(process)
        self._on_count(len(self.all))
        return process

    def end(self, process: JobProcess) -> None:
        if process in self.all:
            self.all.remove(process)
            self._idle_since.pop(process, None)
            process.kill()
            self._on_count(len(self.all))

    def close(self) -> None:
        for process in list(self.all):
            self.end(process)

    async def run(self, job: bytes) -> bytes | Failure:
        """Run a job in a process that it has to itself. Cancelling this kills that process."""
        process = self._take_idle() or self.start()
        outcome = await self._run_in(process, job)
        if outcome is None and process.jobs_run:
            # An earlier job may have left the memory, or the thread, that ended it.
            process = self.start()
            outcome = await self._run_in(process, job)
        if outcome is not None:
            return outcome
        if process.took_too_much:
            return Failure("the worker's jobs took more than RUMPUS_JOB_MEMORY_MB, and this took the most")
        return Failure("the job's process ended")

    def check(self) -> None:
        now = time.monotonic()
        for process, since in list(self._idle_since.items()):
            if now - since > IDLE_SECONDS:
                self.end(process)
        if self.all and now - self._searched_at > _SEARCH_SECONDS:
            self._searched_at = now
            self._measure_programs()
        # Kubernetes kills the whole of a container that runs out of memory, so this must come first.
        memory = {process: process.memory() for process in self.all}
        while sum(memory.values()) > self._most_memory:
            largest = max(memory, key=memory.__getitem__)
            largest.took_too_much = True
            self.end(largest)
            del memory[largest]

    def _take_idle(self) -> JobProcess | None:
        """The one that was used last, so that the others can grow old."""
        while self._idle_since:
            process, _ = self._idle_since.popitem()
            if process.os_process and process.os_process.is_running():
                return process
            self.end(process)
        return None

    async def _run_in(self, process: JobProcess, job: bytes) -> bytes | Failure | None:
        outcome = None
        try:
            with suppress(BrokenExecutor, EOFError):
                await process.started()
                if process in self.all:
                    outcome = await process.call(entry.run_alone, job)
        finally:
            if outcome is None:
                self.end(process)
            elif process in self.all:
                process.jobs_run += 1
                self._idle_since[process] = time.monotonic()
        return outcome

    def _measure_programs(self) -> None:
        by_group = {process.group: process for process in self.all if process.os_process}
        own = {process.os_process.pid for process in self.all if process.os_process}
        for process in by_group.values():
            process.programs_memory = 0
        for pid in set(psutil.pids()) - own - by_group.keys():
            with suppress(OSError, psutil.Error):
                if owner := by_group.get(os.getpgid(pid)):
                    owner.programs_memory += psutil.Process(pid).memory_info().rss


async def _uncancelled(future: asyncio.Future[Value]) -> Value:
    """An executor cannot cancel a call under way, which instead ends with its process."""
    future.add_done_callback(lambda _: future.cancelled() or future.exception())
    await asyncio.wait([future])
    return future.result()
