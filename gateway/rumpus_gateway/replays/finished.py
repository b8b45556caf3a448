"""The replay of a round that has ended. The scorekeeper is asked each time, so nothing here can be stale."""

import asyncio
import re
import zlib

import msgspec

from rumpus.messages import Refused
from rumpus.room.replays.lines import Heading
from rumpus_bus.messages.questions import Access, ReplayAccess, ReplayPiece, RevokeLinks, ShareReplay
from rumpus_bus.operations import scorekeeper
from rumpus_gateway.gateway import Gateway
from rumpus_gateway.replays import expanding
from rumpus_gateway.replays.absence import NoReplay, unknown_replay
from rumpus_gateway.replays.watcher import Watcher

PIECE = 512 * 2**10
"""A recording comes in pieces, so that it holds up no other answer on the gateway's channel."""

_ID = re.compile("[0-9a-z_-]{1,64}")
_read_access = msgspec.json.Decoder(Access | None).decode


async def replay(gateway: Gateway, watcher: Watcher, id: str, seat: str | None, gzip: bool) -> expanding.Body:
    access = await _access(gateway, watcher, id)
    if access.missing:
        raise NoReplay(access.missing) if _may_watch(access, access.played) else unknown_replay()
    async with gateway.turns.take(watcher.address):
        written = await _written(gateway, access)
        every_seat = await expanding.seats(written)
        is_player = access.played or (access.mentioned and watcher.uid in every_seat)
        if not _may_watch(access, is_player):
            raise unknown_replay()
        is_open = _is_open(gateway, expanding.heading(written))
        takes_any = watcher.is_backend or (is_open and (is_player or access.shared))
        if seat and not takes_any and not (is_player and seat == watcher.uid):
            raise watcher.refusal or Refused("forbidden", "You may not watch from that seat.")
        if seat and seat not in every_seat:
            raise NoReplay("no_seat")
        about = {
            "game": access.game,
            "properties": access.properties,
            "players": access.players,
            "started": access.started,
            "ended": access.ended,
            "seats": [uid for uid in every_seat if takes_any or (is_player and uid == watcher.uid)],
            "canShare": is_player,
        }
        return await expanding.body(about, written, seat, gzip)


async def share(gateway: Gateway, watcher: Watcher, id: str) -> str:
    """Returns the secret of the player's link."""
    uid = watcher.player()
    access = await _access_as_a_player(gateway, watcher, id)
    answer = await scorekeeper.order(gateway.mailer, ShareReplay(access.number, uid))
    link: str | None = msgspec.json.decode(answer)
    if link is None:
        raise NoReplay(access.missing or "expired")
    return link


async def revoke(gateway: Gateway, watcher: Watcher, id: str) -> None:
    """A player revokes their own link, and the backend revokes everyone's."""
    if watcher.is_backend:
        uid, access = None, await _access(gateway, watcher, id)
    else:
        uid, access = watcher.player(), await _access_as_a_player(gateway, watcher, id)
    await scorekeeper.order(gateway.mailer, RevokeLinks(access.number, uid))


def _may_watch(access: Access, is_player: bool) -> bool:
    return is_player or access.shared or bool(access.first_pages)


def _is_open(gateway: Gateway, heading: Heading) -> bool:
    """The game must have said so when the round was played, and must still say so."""
    rules = gateway.games.get(heading.game)
    return heading.open and rules is not None and rules.spec.replays == "open"


async def _access(gateway: Gateway, watcher: Watcher, id: str) -> Access:
    reads_records = gateway.settings.guests or watcher.uid is not None
    question = ReplayAccess(id, watcher.uid, watcher.link, reads_records, watcher.is_backend)
    access: Access | None = None
    if _ID.fullmatch(id):
        access = _read_access(await scorekeeper.ask(gateway.mailer, question))
    if access is None:
        raise unknown_replay()
    # A board that its game no longer declares has no page, so it makes nothing public.
    rules = gateway.games.get(access.game)
    declared = [each.name for each in rules.spec.leaderboards] if rules else []
    access.first_pages = [board for board in access.first_pages if board in declared]
    return access


async def _access_as_a_player(gateway: Gateway, watcher: Watcher, id: str) -> Access:
    access = await _access(gateway, watcher, id)
    if access.played:
        return access
    if access.mentioned and not access.missing:
        async with gateway.turns.take(watcher.address):
            if watcher.uid in await expanding.seats(await _written(gateway, access)):
                return access
    if _may_watch(access, is_player=False):
        raise Refused("forbidden", "Only a round's players can share its replay.")
    raise unknown_replay()


async def _written(gateway: Gateway, access: Access) -> bytes:
    pieces = [
        (await scorekeeper.ask(gateway.mailer, ReplayPiece(access.number, offset, PIECE)))[1:]
        for offset in range(0, access.size, PIECE)
    ]
    try:
        # zlib works without the interpreter's lock.
        return await asyncio.to_thread(zlib.decompress, b"".join(pieces))
    except zlib.error:
        # It has expired since the first piece, or a name has been erased from it.
        raise Refused("unavailable", "That replay could not be read just now. Try again.") from None
