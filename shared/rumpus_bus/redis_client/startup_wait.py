"""How long a service that is starting waits for what it needs."""

import asyncio
import time

import structlog

from rumpus_bus.errors import StartupError

_RETRY_SECONDS = 0.2
_QUIET_SECONDS = 10

log = structlog.get_logger()


class StartupWait:
    def __init__(self, seconds: float, stop: asyncio.Event | None) -> None:
        self._stop = stop
        self._spoke = time.monotonic()
        self._give_up = self._spoke + seconds

    async def pause_or_fail(self, problem: str) -> None:
        """Pause before the next try, or raise `StartupError`."""
        now = time.monotonic()
        if now > self._give_up or (self._stop and self._stop.is_set()):
            raise StartupError(problem) from None
        if now - self._spoke > _QUIET_SECONDS:
            self._spoke = now
            log.warning("waiting to start", problem=problem)
        await asyncio.sleep(_RETRY_SECONDS)
