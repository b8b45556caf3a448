"""What every long-running command does around its service: settings, limits, the event loop, signals."""

import asyncio
import signal
from collections.abc import Awaitable, Callable
from typing import TypeVarTuple

import uvloop
from rumpus_bus.settings import Settings

from rumpus_ops.environment import raise_open_file_limit, read_settings

Arguments = TypeVarTuple("Arguments")


def run_service(
    serve: Callable[[Settings, asyncio.Event, *Arguments], Awaitable[None]], *arguments: *Arguments
) -> None:
    """Run `serve` until it returns. SIGTERM, SIGINT and SIGHUP ask it to."""
    settings = read_settings()
    raise_open_file_limit()

    async def main() -> None:
        stop = asyncio.Event()
        loop = asyncio.get_running_loop()
        loop.add_signal_handler(signal.SIGTERM, stop.set)
        loop.add_signal_handler(signal.SIGINT, stop.set)
        if signal.getsignal(signal.SIGHUP) is not signal.SIG_IGN:  # nohup ignores it, and means that
            loop.add_signal_handler(signal.SIGHUP, stop.set)
        await serve(settings, stop, *arguments)

    uvloop.run(main())
