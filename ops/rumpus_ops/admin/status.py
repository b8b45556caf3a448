"""`rumpus status`: the survey, and what is wrong with it, for people and for programs."""

import asyncio
import json
from collections.abc import Collection, Iterator
from contextlib import nullcontext
from dataclasses import asdict
from itertools import groupby

from rich.console import Console, Group, RenderableType
from rich.live import Live
from rich.table import Table
from rich.text import Text

from rumpus.catalog import installed_games
from rumpus_bus import bans
from rumpus_bus.bus import Bus
from rumpus_bus.errors import BusError
from rumpus_bus.settings import Settings
from rumpus_bus.survey import GameService, Survey, survey

FORMAT = 1
BEHIND_SECONDS = 1
_BANS_SHOWN = 10


async def show(bus: Bus, settings: Settings, as_json: bool, watch: bool) -> None:
    games = installed_games(settings.game_files)
    console = Console(highlight=False)

    async def look() -> tuple[Survey, list[str]]:
        return await survey(bus, games), sorted(map(bans.target_of, (await bans.read(bus)).stored))

    if not watch:
        found = await look()
        print(_json(*found)) if as_json else console.print(_page(*found))
        return
    redraws = console.is_terminal and not as_json
    live = Live(console=console, auto_refresh=False)
    with live if redraws else nullcontext():
        while True:
            try:
                found = await look()
                shown = _json(*found) if as_json else _page(*found)
            except BusError:
                outage = "Redis is not answering."
                shown = json.dumps({"format": FORMAT, "warnings": [outage]}) if as_json else _warning(outage)
            if redraws:
                live.update(shown, refresh=True)
            else:
                print(shown, flush=True) if as_json else console.print(shown, "")
            await asyncio.sleep(1)


def warnings(found: Survey) -> Iterator[str]:
    if found.unreachable:
        yield f"Redis is not answering for partitions {_ranges(found.unreachable)}."
    if not found.gateways:
        yield "No gateway is running: start one with `rumpus gateway`."
    if not any(service.replicas for service in found.lobby.values()):
        yield "No matchmaker is running: start one with `rumpus matchmaker`."
    for name, service in found.services.items():
        if not service.replicas:
            if name in found.games:
                yield f"{name} has no worker: start one with `rumpus worker {name}`."
        elif service.unowned:
            yield f"{name} has no owner for partitions {_ranges(service.unowned)}."
        elif service.backlog_seconds > BEHIND_SECONDS:
            yield f"{name} is falling behind: a request has waited {service.backlog_seconds:.1f} s."


def _json(found: Survey, banned: list[str]) -> str:
    return json.dumps({"format": FORMAT, **asdict(found), "bans": banned, "warnings": list(warnings(found))})


def _page(found: Survey, banned: list[str]) -> RenderableType:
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
            replicas.add_row(Text(name), Text(replica), _ranges(held) or "standing by")
    summary = f"{found.users:,} online, {found.seekers:,} searching, {found.partitions} partitions"
    parts: list[RenderableType] = [Text(summary), "", services, "", replicas]
    if banned:
        more = f", and {len(banned) - _BANS_SHOWN} more (see --json)" if len(banned) > _BANS_SHOWN else ""
        parts += "", Text(f"Banned: {', '.join(banned[:_BANS_SHOWN])}{more}")
    return Group(
        *parts, "", *([_warning(each) for each in warnings(found)] or [Text("All is well.", "green")])
    )


def _table(*headings: str, left: int) -> Table:
    """All but the first `left` columns hold numbers."""
    table = Table(box=None, pad_edge=False)
    for place, heading in enumerate(headings):
        table.add_column(heading, justify="left" if place < left else "right", overflow="fold")
    return table


def _warning(sentence: str) -> Text:
    return Text(f"Warning: {sentence}", "bold red")


def _ranges(partitions: Collection[int]) -> str:
    """Such as "0-3, 8"."""
    runs = ([each for _, each in run] for _, run in groupby(enumerate(partitions), lambda at: at[1] - at[0]))
    return ", ".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)
