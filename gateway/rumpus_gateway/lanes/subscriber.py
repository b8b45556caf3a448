"""Listening to this gateway's channel in every partition, and knowing when it could not."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from rumpus_bus import keys
from rumpus_bus.errors import BusError
from rumpus_bus.redis_client.bus import Bus
from rumpus_bus.redis_client.pipe import Node, Pipe

PING_SECONDS = 2
_RETRY_SECONDS = 0.1


class Subscriber:
    """One connection to each primary, and one subscription a partition."""

    def __init__(
        self,
        bus: Bus,
        gateway_id: str,
        on_message: Callable[[int, bytes], None],
        on_lost: Callable[[int, str], None],
    ) -> None:
        self._bus = bus
        self._on_message = on_message
        self._on_lost = on_lost
        self._partitions = {keys.channel(each, gateway_id).encode(): each for each in range(bus.partitions)}
        self._pipes: dict[Node, Pipe] = {}
        self._heard_at: dict[int, Node] = {}
        self._was_complete = False
        self._lost = asyncio.Event()

    @property
    def ready(self) -> bool:
        """In a cluster, one dead shard leaves the other partitions to serve."""
        return self._was_complete and bool(self._heard_at)

    def hears_all(self) -> bool:
        return len(self._heard_at) == len(self._partitions)

    def hears(self, partition: int) -> bool:
        return partition in self._heard_at

    async def run(self) -> None:
        last_ping = time.monotonic()
        try:
            while True:
                self._lost.clear()
                if self._subscribe_where_needed():
                    await asyncio.sleep(_RETRY_SECONDS)
                else:
                    # Not `wait_for`, which before Python 3.12 swallows a cancellation that comes with a loss.
                    with suppress(TimeoutError):
                        async with asyncio.timeout(PING_SECONDS):
                            await self._lost.wait()
                if time.monotonic() - last_ping >= PING_SECONDS / 2:
                    last_ping = time.monotonic()
                    for pipe in self._pipes.values():
                        pipe.send(("PING",))
        finally:
            for pipe in self._pipes.values():
                pipe.close()

    def _subscribe_where_needed(self) -> bool:
        if self.hears_all() and not self._bus.is_cluster:
            # A change of primary closes the connection.
            return False
        needed = False
        for channel, partition in self._partitions.items():
            node = self._bus.node(channel.decode())
            if self._heard_at.get(partition) != node:
                needed = True
                self._lose(partition, "its slot has moved")
                if node not in self._pipes:
                    self._pipes[node] = self._bus.open_pipe(node, partial(self._on_push, node))
                self._pipes[node].send(("SSUBSCRIBE", channel))
        return needed

    def _on_push(self, node: Node, push: Any) -> None:
        match push:
            case [b"smessage", channel, message]:
                if self._heard_at.get(partition := self._partitions[channel]) == node:
                    self._on_message(partition, message)
            case [b"ssubscribe", channel, _] if node == self._bus.node(channel.decode()):
                self._heard_at.setdefault(self._partitions[channel], node)
                self._was_complete |= self.hears_all()
            case [b"sunsubscribe", channel, _] if self._heard_at.get(self._partitions[channel]) == node:
                self._lose(self._partitions[channel], "its slot has moved")
                self._bus.note("MOVED")
            case BusError():
                del self._pipes[node]
                for partition in [each for each, at in self._heard_at.items() if at == node]:
                    self._lose(partition, str(push))
            case Exception():
                self._bus.note(str(push))

    def _lose(self, partition: int, reason: str) -> None:
        if self._heard_at.pop(partition, None):
            self._lost.set()
            self._on_lost(partition, reason)
