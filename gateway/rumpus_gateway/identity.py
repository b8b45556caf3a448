"""Who a player is. A token is signed, so a player who never renames is stored nowhere."""

import secrets
from typing import NamedTuple

from itsdangerous import BadData, URLSafeSerializer

from rumpus.messages import Refused
from rumpus_bus import envelopes
from rumpus_bus.bus import Bus
from rumpus_bus.settings import STORED_SECRET, Settings

TOKEN_FORMAT = 1
DEVICE_LINK_SECONDS = 120
NAME_SECONDS = 365 * 24 * 3600
"""How long tokens from before a renaming go on getting the new name."""

_SPENT_LINK = "That link has been used or has expired. Make a new one."

_MOODS = (
    "Brave Breezy Bright Cheery Clever Cosy Dapper Eager Jolly Lucky Merry Nimble Plucky Sunny Swift Witty"
)
_ANIMALS = "Badger Bison Finch Gecko Heron Ibex Koala Lemur Lynx Marmot Newt Otter Panda Puffin Quokka Wombat"


class Player(NamedTuple):
    uid: str
    name: str


def friendly_name() -> str:
    return f"{secrets.choice(_MOODS.split())} {secrets.choice(_ANIMALS.split())}"


class Identities:
    def __init__(self, bus: Bus, settings: Settings) -> None:
        self._bus = bus
        names = [secret.get_secret_value() for secret in settings.accepted_secrets]
        names.append(settings.secret.get_secret_value() if settings.secret else STORED_SECRET)
        # itsdangerous accepts any of them, and signs with the last.
        known = [bus.installation.secret if name == STORED_SECRET else name for name in names]
        self._signer = URLSafeSerializer(known, salt="rumpus.token")

    def new_player(self, name: str | None) -> Player:
        return Player(secrets.token_hex(8), name or friendly_name())

    def token(self, player: Player) -> str:
        return self._signer.dumps([TOKEN_FORMAT, *player])

    async def from_token(self, token: str) -> Player:
        try:
            _, uid, name = self._signer.loads(token)
        except BadData:
            raise Refused("unauthorized", "That token is not from this server.") from None
        return Player(uid, await self.new_name(uid) or name)

    async def new_name(self, uid: str) -> str | None:
        """The last that the player gave to `setname`, on any device."""
        key = _name_key(uid)
        renamed = await self._bus.call(key, "GET", key)
        return envelopes.unpack(renamed)[0] if renamed else None

    async def rename(self, player: Player) -> None:
        key = _name_key(player.uid)
        await self._bus.call(key, "SET", key, envelopes.pack(player.name), "EX", NAME_SECONDS)

    async def new_link(self, player: Player) -> str:
        link = secrets.token_urlsafe(12)
        key = _link_key(link)
        await self._bus.call(key, "SET", key, envelopes.pack(*player), "EX", DEVICE_LINK_SECONDS)
        return link

    async def from_link(self, link: str) -> Player:
        key = _link_key(link)
        stored = await self._bus.call(key, "GET", key)
        if stored is None:
            raise Refused("unauthorized", _SPENT_LINK)
        return Player(*envelopes.unpack(stored))

    async def use_up(self, link: str) -> None:
        """Of two devices that race for a link, one is refused here."""
        key = _link_key(link)
        if not await self._bus.call(key, "DEL", key):
            raise Refused("unauthorized", _SPENT_LINK)


def _name_key(uid: str) -> str:
    return f"rumpus:name:{uid}"


def _link_key(link: str) -> str:
    return f"rumpus:device:{link.encode().hex()[:64]}"
