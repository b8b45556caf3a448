"""Writes that count only once enough of Redis's replicas hold them."""

import asyncio
import time
from collections.abc import Callable
from typing import Any

from rumpus_bus.errors import BusError
from rumpus_bus.reach.pipe import Argument, Node, Pipe

WAIT_MS = 200
PATIENCE_SECONDS = 1.5
"""Then the connection is given up, since its address may lead to a new primary by now."""

TOO_FEW_REPLICAS = "too few of Redis's replicas are answering"


class Writer:
    """It has connections of its own, because WAIT covers only those writes, and holds up all that follows."""

    def __init__(
        self, replicas: int, node_of: Callable[[str], Node], open_pipe: Callable[[Node], Pipe]
    ) -> None:
        self.replicas = replicas
        self._node_of = node_of
        self._open_pipe = open_pipe
        self._pipes: dict[Node, Pipe] = {}
        self._waits: dict[Node, tuple[int, asyncio.Future[int]]] = {}
        """The latest on each connection, and the number of the last write before it."""
        self._written = 0

    def call(self, key: str, *command: Argument) -> asyncio.Future[Any]:
        """In order with the writes, and with no waiting."""
        return self._pipe_for(key).call(command)

    async def write(self, key: str, *command: Argument) -> Any:
        """The command must really write. Too few replicas is a `BusError`, and never a `NotApplied`."""
        pipe = self._pipe_for(key)
        reply = pipe.call(command)
        if not self.replicas:
            return await reply
        self._written = number = self._written + 1
        covers, wait = self._wait_on(pipe)
        result = await reply
        give_up = time.monotonic() + PATIENCE_SECONDS
        try:
            while await asyncio.shield(wait) < self.replicas or covers < number:
                if time.monotonic() > give_up:
                    pipe.fail(TOO_FEW_REPLICAS)
                covers, wait = self._wait_on(pipe)
        except BusError:
            raise BusError(TOO_FEW_REPLICAS) from None
        return result

    def close(self) -> None:
        for pipe in self._pipes.values():
            pipe.close()

    def _pipe_for(self, key: str) -> Pipe:
        node = self._node_of(key)
        pipe = self._pipes.get(node)
        if pipe is None or pipe.closed:
            pipe = self._pipes[node] = self._open_pipe(node)
            self._waits.pop(node, None)
        return pipe

    def _wait_on(self, pipe: Pipe) -> tuple[int, asyncio.Future[int]]:
        """Writes share one WAIT, or each would hold up the next."""
        if pipe.closed:
            raise BusError(TOO_FEW_REPLICAS)
        if pipe.node not in self._waits or self._waits[pipe.node][1].done():
            wait = pipe.call(("WAIT", self.replicas, WAIT_MS))
            wait.add_done_callback(asyncio.Future.exception)
            self._waits[pipe.node] = self._written, wait
        return self._waits[pipe.node]
