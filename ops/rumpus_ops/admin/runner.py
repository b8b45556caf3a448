"""Finding the installation that a command is meant for."""

import asyncio
import sys
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import TypeVar
from urllib.parse import quote

from rumpus.messages import Refused
from rumpus_bus.errors import BusError, StartupError
from rumpus_bus.operations.mailer import Mailer, open_mailer
from rumpus_bus.redis_client.bus import Bus, connect
from rumpus_bus.settings import Settings
from rumpus_ops import logs
from rumpus_ops.environment import read_settings
from rumpus_ops.up.folder import EXTERNAL_REDIS
from rumpus_ops.up.private_redis import default_folder

Outcome = TypeVar("Outcome")


def run(data: Path | None, command: Callable[[Bus, Settings], Awaitable[Outcome]]) -> Outcome:
    settings = read_settings()
    settings.redis_url = redis_url(settings, data)
    logs.configure(settings)

    async def main() -> Outcome:
        async with connect(settings, as_service=False) as bus:
            return await command(bus, settings)

    try:
        return asyncio.run(main())
    except BusError as error:
        sys.exit(f"rumpus: Redis failed: {error}")
    except TimeoutError as error:
        sys.exit(f"rumpus: {error}")


def run_with_mailer(data: Path | None, command: Callable[[Mailer], Awaitable[Outcome]]) -> Outcome:
    async def with_mailer(bus: Bus, settings: Settings) -> Outcome:
        async with open_mailer(bus) as mailer:
            return await command(mailer)

    return run(data, with_mailer)


def run_with_scorekeeper(data: Path | None, command: Callable[[Mailer], Awaitable[Outcome]]) -> Outcome:
    try:
        return run_with_mailer(data, command)
    except Refused as refused:
        if refused.error != "unavailable":
            raise
        # The refusal's own words are for players, who know of no scorekeeper.
        sys.exit("rumpus: Nothing was done, as no scorekeeper answers. `rumpus status` says why.")


def redis_url(settings: Settings, data: Path | None) -> str:
    """Try `--data`, then RUMPUS_REDIS_URL, then a running `rumpus up`, and then the default."""
    has_external_redis = data and (data.expanduser() / EXTERNAL_REDIS).exists()
    if "redis_url" in settings.model_fields_set and (data is None or has_external_redis):
        return settings.redis_url
    socket = ((data or default_folder()).expanduser() / "redis.sock").resolve()
    if socket.exists():
        return f"unix://{quote(str(socket))}"
    if has_external_redis:
        raise StartupError(f"the `rumpus up` in {data} was given RUMPUS_REDIS_URL: set the same here")
    if data:
        raise StartupError(f"no `rumpus up` is running in {data}")
    return settings.redis_url
