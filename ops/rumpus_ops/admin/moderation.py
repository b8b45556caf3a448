"""Bans, and closing rooms."""

import asyncio
import secrets
import sys
import time
from urllib.parse import urlsplit

from rumpus.catalog import installed_games
from rumpus.codes import read_code
from rumpus.room import snapshot
from rumpus_bus import bans, envelopes, keys
from rumpus_bus.bus import Bus
from rumpus_bus.keys import Lane
from rumpus_bus.settings import Settings

CLOSING_SECONDS = 5
_LETTER_SECONDS = 60


def read_ban(typed: str) -> str:
    try:
        return bans.read_target(typed)
    except ValueError:
        sys.exit(f"rumpus: {typed!r} is not a uid, an IP address or a range; `rumpus who GID` lists uids")


def read_room(typed: str) -> str:
    gid = read_code(urlsplit(typed).path.rstrip("/").rpartition("/")[2] if "/r/" in typed else typed)
    return gid or sys.exit(f"rumpus: {typed!r} is not a room's code")


async def ban(bus: Bus, entry: str) -> None:
    changed = await bans.change(bus, entry, banned=True)
    print(f"{bans.target_of(entry)} is {'now' if changed else 'already'} banned.")


async def unban(bus: Bus, entry: str) -> None:
    target = bans.target_of(entry)
    changed = await bans.change(bus, entry, banned=False)
    if entry.startswith("network:") and (await bans.read(bus)).cover("", target):
        sys.exit(f"rumpus: a ban on a wider range still covers {target}; `rumpus status --json` lists them")
    if not changed:
        sys.exit(f"rumpus: {target} is not banned")
    print(f"{target} is no longer banned.")


async def who(bus: Bus, settings: Settings, gid: str) -> None:
    lane = await _lane_of(bus, gid)
    rules = installed_games(settings.game_files).get(lane.service)
    stored = await bus.call(lane.items, "HGET", lane.items, gid)
    if rules is None or stored is None:
        sys.exit(f"rumpus: cannot read {gid}: it has just closed, or {lane.service} is not installed here")
    state, _ = snapshot.load(stored, rules)
    people = {watcher.uid: ("watching", watcher.name) for watcher in state.watchers.values()}
    for member in state.members.values():
        if not member.bot:
            people[member.uid] = "here" if member.connected else "away", member.name
    for uid, (presence, name) in people.items():
        print(f"{uid}  {presence:8}  {name!r}")


async def close(bus: Bus, gid: str) -> None:
    lane = await _lane_of(bus, gid)
    now, _ = await bus.call(lane.stream, "TIME")
    deadline_ms = (int(now) + _LETTER_SECONDS) * 1000
    letter = envelopes.letter(secrets.token_urlsafe(9), deadline_ms, None, envelopes.close_room(gid))
    if not await bus.append(lane, letter, even_if_full=True):
        sys.exit(f"rumpus: {gid} is still open, as the backlog of {lane.service} is full")
    give_up = time.monotonic() + CLOSING_SECONDS
    while await _game_of(bus, gid):
        if time.monotonic() > give_up:
            sys.exit(f"rumpus: no {lane.service} worker has answered; {gid} will close as soon as one does")
        await asyncio.sleep(0.05)
    print(f"{gid} is closed.")


async def _lane_of(bus: Bus, gid: str) -> Lane:
    game = await _game_of(bus, gid) or sys.exit(f"rumpus: there is no room {gid}")
    return bus.lane(game.decode(), gid)


async def _game_of(bus: Bus, gid: str) -> bytes | None:
    key = keys.codes(keys.partition_of(gid, bus.partitions))
    game: bytes | None = await bus.call(key, "HGET", key, gid)
    return game
