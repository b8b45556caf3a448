"""Starts the services in order, says when they are ready, and stops them in reverse."""

import asyncio
import json
import os
import sys
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from urllib.parse import quote

from rumpus_bus.errors import StartupError
from rumpus_bus.offer import offered_games
from rumpus_bus.redis_client.bus import connect
from rumpus_bus.settings import Settings
from rumpus_ops.up.child import Child, started
from rumpus_ops.up.network import check_port, gateway_health, gateway_json, lan_address
from rumpus_ops.up.private_redis import PrivateRedis, default_folder
from rumpus_ops.up.process_group import ProcessGroup

PRIVATE_PARTITIONS = 4
"""With one worker a game, more would only make each batch smaller. One would rule out a second worker."""


async def serve(
    settings: Settings,
    stop: asyncio.Event,
    port: int,
    data: Path | None,
    lan: bool,
    game_files: list[Path],
) -> None:
    host = "0.0.0.0" if lan else "127.0.0.1"
    check_port(host, port)
    game_files = [file.absolute() for file in settings.game_files + game_files]
    settings.game_files = game_files
    games = offered_games(settings)
    public_url = settings.public_url or (f"http://{lan_address()}:{port}" if lan else "")
    environment = {
        "RUMPUS_LOG_LEVEL": "warning",
        **os.environ,
        "RUMPUS_GAME_FILES": json.dumps([str(file) for file in game_files]),
        "RUMPUS_PUBLIC_URL": public_url,
    }
    stores: list[Child] = []
    services: list[Child] = []

    with ExitStack() as cleanup:
        group = cleanup.enter_context(closing(ProcessGroup()))

        def start_service(name: str, *options: str) -> None:
            command = [sys.executable, sys.argv[0], *name.split(), *options]
            services.append(Child(name, partial(group.start, command, env=environment)))

        try:
            if "redis_url" in settings.model_fields_set:
                async with connect(settings):
                    pass  # so that a wrong URL is reported once, and not by every service
            else:
                redis = PrivateRedis(data or default_folder(), cleanup)
                environment["RUMPUS_REDIS_URL"] = redis.url
                if "partitions" not in settings.model_fields_set:
                    environment["RUMPUS_PARTITIONS"] = str(PRIVATE_PARTITIONS)
                stores.append(Child("Redis", partial(redis.start, group)))
                if not await started(stores, redis.answers, stop, f"see {redis.log}"):
                    return
            start_service("gateway", "--host", host, "--port", str(port))
            start_service("matchmaker")
            if settings.database_url is None:
                environment["RUMPUS_DATABASE_URL"] = _private_database(data or default_folder())
            start_service("scorekeeper")
            for game in games:
                start_service(f"worker {game}")
            is_ready = partial(_serves_everything, port, any_game=next(iter(games)))
            if await started(services, is_ready, stop, "its reason is above"):
                print(f"Rumpus is ready: open http://127.0.0.1:{port}", flush=True)
                if public_url:
                    print(f"Other devices open {public_url}", flush=True)
                await stop.wait()
        finally:
            # Redis goes last: the services hand their partitions back through it.
            for children in (services, stores):
                await asyncio.gather(*(child.stop() for child in children))


def _private_database(folder: Path) -> str:
    folder = folder.expanduser().absolute()
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise StartupError(f"cannot keep data in {folder}: {error.strerror}") from None
    return f"sqlite:///{quote(str(folder / 'results.sqlite'))}"


def _serves_everything(port: int, any_game: str) -> bool:
    health = gateway_health(port)
    if not health or not health["ready"] or health["absent"]:
        return False
    # A leaderboard shows that the scorekeeper answers too.
    leaderboards = gateway_json(port, f"/api/leaderboards/{any_game}?board=rating")
    return leaderboards is not None and "boards" in leaderboards
