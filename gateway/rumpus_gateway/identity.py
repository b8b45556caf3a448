"""Who a player is. A token is signed, so a player who never renames is stored nowhere."""

import secrets
from typing import NamedTuple, Self

from itsdangerous import BadData, URLSafeSerializer

from rumpus.messages import Refused
from rumpus_bus.settings import STORED_SECRET, Settings

TOKEN_FORMAT = 1

_MOODS = (
    "Brave Breezy Bright Cheery Clever Cosy Dapper Eager Jolly Lucky Merry Nimble Plucky Sunny Swift Witty"
)
_ANIMALS = "Badger Bison Finch Gecko Heron Ibex Koala Lemur Lynx Marmot Newt Otter Panda Puffin Quokka Wombat"


class Player(NamedTuple):
    uid: str
    name: str

    @classmethod
    def new(cls, name: str | None) -> Self:
        return cls(secrets.token_hex(8), name or friendly_name())


def friendly_name() -> str:
    return f"{secrets.choice(_MOODS.split())} {secrets.choice(_ANIMALS.split())}"


class Tokens:
    def __init__(self, stored_secret: str, settings: Settings) -> None:
        names = [secret.get_secret_value() for secret in settings.accepted_secrets]
        names.append(settings.secret.get_secret_value() if settings.secret else STORED_SECRET)
        # itsdangerous accepts any of them, and signs with the last.
        known = [stored_secret if name == STORED_SECRET else name for name in names]
        self._signer = URLSafeSerializer(known, salt="rumpus.token")

    def sign(self, player: Player) -> str:
        return self._signer.dumps([TOKEN_FORMAT, *player])

    def read(self, token: str) -> Player:
        try:
            _, uid, name = self._signer.loads(token)
        except BadData:
            raise Refused("unauthorized", "That token is not from this server.") from None
        return Player(uid, name)
