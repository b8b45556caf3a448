"""One channel, on a connection that is made again whenever it is found lost."""

import asyncio
from collections.abc import Callable
from typing import Any

from rumpus_bus.errors import BusError
from rumpus_bus.redis_client.bus import Bus
from rumpus_bus.redis_client.pipe import Pipe


class Listener:
    def __init__(self, bus: Bus, channel: str, on_message: Callable[[bytes], None]) -> None:
        self.channel = channel
        self._bus = bus
        self._on_message = on_message
        self._pipe: Pipe | None = None
        self._settled = asyncio.Event()

    async def check(self) -> None:
        """Returns once it is subscribed, or has failed to be."""
        node = self._bus.node(self.channel)
        if self._pipe and not self._pipe.closed and self._pipe.node == node:
            self._pipe.send(("PING",))
        else:
            self.close()
            self._settled.clear()
            self._pipe = self._bus.open_pipe(node, self._on_push)
            self._pipe.send(("SSUBSCRIBE", self.channel))
        await self._settled.wait()

    def close(self) -> None:
        if self._pipe:
            self._pipe.close()

    def _on_push(self, push: Any) -> None:
        match push:
            case [b"smessage", _, message]:
                self._on_message(message)
            case [b"sunsubscribe", *_] | Exception() if self._pipe and not isinstance(push, BusError):
                self._pipe.fail(str(push))
        self._settled.set()
