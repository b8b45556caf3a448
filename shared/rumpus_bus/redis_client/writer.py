"""Writes that count only once enough of Redis's replicas hold them.

A replica that falls silent may just have been promoted, and for a moment the others still follow the old
primary. So a write waits for every replica that has been answering, and only then settles for fewer.
"""

import asyncio
import time
from collections.abc import Callable
from typing import Any

from rumpus_bus.errors import BusError
from rumpus_bus.redis_client.pipe import Argument, Node, Pipe

WAIT_MS = 200
MOMENT_SECONDS = 0.5
PATIENCE_SECONDS = 1.5
"""Then the connection is given up, since its address may lead to a new primary by now."""

TOO_FEW_REPLICAS = "too few of Redis's replicas are answering"

_RECOUNT_SECONDS = 0.1


class Writer:
    """It has connections of its own, because WAIT covers only those writes, and holds up all that follows."""

    def __init__(
        self, replicas: int, node_of: Callable[[str], Node], open_pipe: Callable[[Node], Pipe]
    ) -> None:
        self.replicas = replicas
        self._node_of = node_of
        self._open_pipe = open_pipe
        self._lines: dict[Node, _Line] = {}

    def call(self, key: str, *command: Argument) -> asyncio.Future[Any]:
        """In order with the writes, and with no waiting."""
        return self._line_for(key).pipe.call(command)

    async def write(self, key: str, *command: Argument) -> Any:
        """The command must really write. Too few replicas is a `BusError`, and never a `NotApplied`."""
        line = self._line_for(key)
        return await (line.write(command) if self.replicas else line.pipe.call(command))

    def close(self) -> None:
        for line in self._lines.values():
            line.pipe.close()

    def _line_for(self, key: str) -> "_Line":
        node = self._node_of(key)
        line = self._lines.get(node)
        if line is None or line.pipe.closed:
            line = self._lines[node] = _Line(self._open_pipe(node), self.replicas)
        return line


class _Line:
    """One connection, and what it knows of its primary's replicas."""

    def __init__(self, pipe: Pipe, least: int) -> None:
        self.pipe = pipe
        self._least = least
        self._expected = least + 1
        self._counted_at = time.monotonic()
        self._written = 0
        self._latest: tuple[int, asyncio.Future[int]] | None = None
        """A WAIT, and the number of the last write before it."""

    async def write(self, command: tuple[Argument, ...]) -> Any:
        self._recount()
        reply = self.pipe.call(command)
        self._written = number = self._written + 1
        covers, wait = self._wait()
        result = await reply
        began = time.monotonic()
        try:
            while (count := await asyncio.shield(wait)) < self._expected or covers < number:
                waited = time.monotonic() - began
                if count >= self._least and covers >= number and waited > MOMENT_SECONDS:
                    self._expected = count
                    break
                if count < self._least:
                    self._expected = max(self._expected, self._least + 1)
                if waited > PATIENCE_SECONDS:
                    self.pipe.fail(TOO_FEW_REPLICAS)
                covers, wait = self._wait()
        except BusError:
            raise BusError(TOO_FEW_REPLICAS) from None
        return result

    def _wait(self) -> tuple[int, asyncio.Future[int]]:
        """Writes share one WAIT, or each would hold up the next."""
        if self._latest is None or self._latest[1].done():
            wait = self.pipe.call(("WAIT", self._expected, WAIT_MS))
            wait.add_done_callback(asyncio.Future.exception)
            self._latest = self._written, wait
        return self._latest

    def _recount(self) -> None:
        """One that has come back holds the last write by now. Asked for none, WAIT counts and returns."""
        if time.monotonic() - self._counted_at > _RECOUNT_SECONDS:
            self._counted_at = time.monotonic()
            self.pipe.call(("WAIT", 0, 1)).add_done_callback(self._note_count)

    def _note_count(self, count: asyncio.Future[int]) -> None:
        if not count.exception():
            self._expected = max(self._expected, count.result())
