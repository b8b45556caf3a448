"""What every long-running command does around its service: settings, logs, limits, the loop, signals."""

import asyncio
import gc
import signal
from collections.abc import Awaitable, Callable
from typing import TypeVarTuple

import uvloop

from rumpus_bus.errors import StartupError
from rumpus_bus.settings import Settings
from rumpus_ops import logs
from rumpus_ops.environment import raise_open_file_limit, read_settings

Arguments = TypeVarTuple("Arguments")


def run_service(
    serve: Callable[[Settings, asyncio.Event, *Arguments], Awaitable[None]], *arguments: *Arguments
) -> None:
    """Run `serve` until it returns. SIGTERM, SIGINT and SIGHUP ask it to."""
    settings = read_settings()
    logs.configure(settings)
    raise_open_file_limit()

    async def main() -> None:
        stop = asyncio.Event()
        loop = asyncio.get_running_loop()
        loop.add_signal_handler(signal.SIGTERM, stop.set)
        loop.add_signal_handler(signal.SIGINT, stop.set)
        if signal.getsignal(signal.SIGHUP) is not signal.SIG_IGN:  # nohup ignores it, and means that
            loop.add_signal_handler(signal.SIGHUP, stop.set)
        # A batch makes thousands of short-lived objects, and a full collection walks every room and socket.
        gc.freeze()
        gc.set_threshold(20_000, 20, 20)
        await serve(settings, stop, *arguments)

    uvloop.run(main())


def expose_metrics(service: str, host: str, port: int | None) -> None:
    """From a thread. Only when given a port, so that any number of replicas can share a machine."""
    if port is None:
        return
    from prometheus_client import REGISTRY, start_http_server

    from rumpus_bus.operations.exposition import EngineCollector

    REGISTRY.register(EngineCollector(service))
    try:
        start_http_server(port, host)
    except OSError as error:
        raise StartupError(f"cannot serve metrics on {host}:{port}: {error.strerror}") from None
