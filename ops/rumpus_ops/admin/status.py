"""`rumpus status`, for people and for programs."""

import asyncio
import json
from contextlib import nullcontext

from rich.console import Console, Group, RenderableType
from rich.live import Live
from rich.table import Table
from rich.text import Text

from rumpus.catalog import installed_games
from rumpus_bus.errors import BusError
from rumpus_bus.operations.status import FORMAT, Status, ranges, status
from rumpus_bus.operations.survey import GameService
from rumpus_bus.redis_client.bus import Bus
from rumpus_bus.settings import Settings

_BANS_SHOWN = 10


async def show(bus: Bus, settings: Settings, as_json: bool, watch: bool) -> None:
    only = settings.games or bus.installation.games
    games = only or list(installed_games(settings.game_files))
    console = Console(highlight=False)

    async def look() -> RenderableType:
        found = await status(bus, games, only=bool(only))
        return json.dumps(found.to_json()) if as_json else _page(found)

    if not watch:
        print(await look()) if as_json else console.print(await look())
        return
    redraws = console.is_terminal and not as_json
    live = Live(console=console, auto_refresh=False)
    with live if redraws else nullcontext():
        while True:
            try:
                shown = await look()
            except BusError:
                outage = "Redis is not answering."
                shown = json.dumps({"format": FORMAT, "warnings": [outage]}) if as_json else _warning(outage)
            if redraws:
                live.update(shown, refresh=True)
            else:
                print(shown, flush=True) if as_json else console.print(shown, "")
            await asyncio.sleep(1)


def _page(current: Status) -> RenderableType:
    found, banned = current.survey, current.bans
    services = _table("Service", "Replicas", "Rooms", "Playing", "Players", "Backlog", "Oldest", left=1)
    replicas = _table("Service", "Replica", "Partitions", left=3)
    services.add_row("gateway", str(len(found.gateways)))
    for gateway in found.gateways:
        replicas.add_row("gateway", Text(gateway))
    for name, each in found.services.items():
        rooms = (each.rooms, each.playing, each.players) if isinstance(each, GameService) else ()
        counts = [f"{count:,}" for count in rooms] or [""] * 3
        age = f"{each.backlog_seconds:.2f} s" if each.backlog else "-"
        services.add_row(Text(name), str(len(each.replicas)), *counts, f"{each.backlog:,}", age)
        for replica, held in each.replicas.items():
            replicas.add_row(Text(name), Text(replica), ranges(held) or "standing by")
    summary = f"{found.users:,} online, {found.seekers:,} searching, {found.partitions} partitions"
    parts: list[RenderableType] = [Text(summary), "", services, "", replicas]
    if banned:
        more = f", and {len(banned) - _BANS_SHOWN} more (see --json)" if len(banned) > _BANS_SHOWN else ""
        parts += "", Text(f"Banned: {', '.join(banned[:_BANS_SHOWN])}{more}")
    return Group(
        *parts, "", *([_warning(each) for each in current.warnings] or [Text("All is well.", "green")])
    )


def _table(*headings: str, left: int) -> Table:
    """All but the first `left` columns hold numbers."""
    table = Table(box=None, pad_edge=False)
    for place, heading in enumerate(headings):
        table.add_column(heading, justify="left" if place < left else "right", overflow="fold")
    return table


def _warning(sentence: str) -> Text:
    return Text(f"Warning: {sentence}", "bold red")
