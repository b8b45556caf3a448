"""A pipelined connection to one Redis node, on hiredis's packer and reader.

It is the path of every move. Unlike redis-py's, it never retries a write or resubscribes in silence,
and it says whether a failed command can have been applied.
"""

import asyncio
import ssl
import time
from collections import deque
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, cast

import hiredis

from rumpus_bus.errors import BusError, NotApplied

Argument = str | bytes | int
RedisCommand = tuple[Argument, ...]

CONNECT_SECONDS = 2
SILENCE_SECONDS = 4

# Its stub wrongly allows only a tuple of one.
_pack = cast(Callable[[RedisCommand], bytes], hiredis.pack_command)


class Node(NamedTuple):
    host: str
    """A host's name or address, or a unix socket's path if there is no port."""
    port: int | None
    tls: ssl.SSLContext | None


NOWHERE = Node("", 0, None)
"""Stands for the primary while Redis has none."""


class Pipe(asyncio.Protocol):
    """One connection, which connects by itself and never reconnects. Once it is `closed`, make another."""

    def __init__(
        self,
        node: Node,
        greeting: Sequence[RedisCommand],
        on_error: Callable[[str], None],
        on_push: Callable[[Any], None] | None = None,
    ) -> None:
        self.node = node
        self.closed = False
        self.blocks_for_long = False
        """Its silence is then no sign of a stall: after a pause of Redis, a read has yet to block."""
        self._on_error = on_error
        self._on_push = on_push
        self._loop = asyncio.get_running_loop()
        self._reader = hiredis.Reader()
        self._transport: asyncio.Transport | None = None
        self._greeted = False
        self._unsent: list[bytes] = []
        self._unsent_answers: list[asyncio.Future[Any]] = []
        self._answers: deque[asyncio.Future[Any]] = deque()
        self._watchdog: asyncio.TimerHandle | None = None
        self._heard = False
        self._quiet_looks = 0
        self._connecting = self._loop.create_task(self._connect(greeting))

    def call(self, command: RedisCommand) -> asyncio.Future[Any]:
        """The reply, or a `BusError`.

        An idle pipe writes at once. Otherwise the commands of one turn of the event loop share a write.
        """
        answer = self._loop.create_future()
        if self.closed:
            answer.set_exception(NotApplied("the connection to Redis is closed"))
        elif self._greeted and not self._answers and not self._unsent:
            self._write([_pack(command)], [answer])
        else:
            self._unsent_answers.append(answer)
            self.send(command)
        return answer

    def send(self, command: RedisCommand) -> None:
        """Send a subscriber's command.

        Its replies go to `on_push`, as does a `BusError` if the pipe fails.
        """
        if self._greeted and not self._unsent:
            self._loop.call_soon(self._flush)
        self._unsent.append(_pack(command))

    def count_silence(self) -> int:
        """How many times in a row this has found it owed an answer, with nothing heard in between."""
        if (self._answers or self._unsent_answers) and not self.blocks_for_long:
            self._quiet_looks += 1
        return 0 if self.closed else self._quiet_looks

    def close(self, reason: str = "the connection to Redis was closed") -> None:
        if self.closed:
            return
        self.closed = True
        self._connecting.cancel()
        if self._transport:
            self._transport.abort()
        for answers, failure in ((self._answers, BusError), (self._unsent_answers, NotApplied)):
            for answer in answers:
                if not answer.done():
                    answer.set_exception(failure(reason))
                    # A caller that is shutting down never looks, which asyncio would log as an error.
                    answer.exception()

    def data_received(self, data: bytes) -> None:
        self._heard = True
        self._quiet_looks = 0
        self._reader.feed(data)
        while not self.closed:
            reply = self._reader.gets()
            if reply is False:
                # The rest of the reply has not come yet.
                return
            if not self._answers:
                if self._on_push:
                    self._on_push(reply)
                continue
            answer = self._answers.popleft()
            if answer.done():
                continue
            if isinstance(reply, hiredis.ReplyError):
                answer.set_exception(NotApplied(str(reply)))
                self._on_error_reply(str(reply))
            else:
                answer.set_result(reply)

    def connection_lost(self, exc: Exception | None) -> None:
        self.fail("the connection to Redis was lost")

    async def _connect(self, greeting: Sequence[RedisCommand]) -> None:
        node = self.node
        loop = self._loop
        try:
            if node == NOWHERE:
                raise BusError("Redis is choosing a new primary")
            async with asyncio.timeout(CONNECT_SECONDS):
                if node.port is None:
                    transport, _ = await loop.create_unix_connection(lambda: self, node.host)
                else:
                    transport, _ = await loop.create_connection(
                        lambda: self, node.host, node.port, ssl=node.tls
                    )
            self._transport = transport
            answers = [loop.create_future() for _ in greeting]
            self._write([_pack(command) for command in greeting], answers)
            await asyncio.gather(*answers)
        except (OSError, BusError) as error:
            self.fail(str(error) or "Redis did not accept the connection in time")
        else:
            self._greeted = True
            self._flush()

    def _flush(self) -> None:
        if self._unsent and not self.closed:
            self._write(self._unsent, self._unsent_answers)
            self._unsent, self._unsent_answers = [], []

    def _write(self, packed: list[bytes], answers: list[asyncio.Future[Any]]) -> None:
        transport = cast(asyncio.Transport, self._transport)
        self._answers.extend(answers)
        if not transport.is_closing():
            transport.write(b"".join(packed))
        if self._watchdog is None:
            self._watch()

    def _watch(self) -> None:
        self._heard = False
        self._watchdog = self._loop.call_later(SILENCE_SECONDS, self._check_silence, time.monotonic())

    def _check_silence(self, since: float) -> None:
        self._watchdog = None
        # After a slow rule or a freeze, the answer may be waiting unread.
        held_up = time.monotonic() - since > SILENCE_SECONDS + 0.25
        if not self._heard and not held_up:
            self.fail("Redis has stopped answering")
        elif self._answers or not self._heard:
            self._watch()

    def _on_error_reply(self, error: str) -> None:
        if error.startswith(("NOSCRIPT", "READONLY", "UNBLOCKED")):
            # A new connection loads the scripts again, and may reach the new primary.
            self._loop.call_soon(self.fail, error)
        self._on_error(error)

    def fail(self, reason: str) -> None:
        """Close it, and tell whoever listens."""
        if not self.closed:
            self.close(reason)
            self._on_error(reason)
            if self._on_push:
                self._on_push(BusError(reason))
