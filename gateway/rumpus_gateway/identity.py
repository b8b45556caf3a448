"""Who a player is. A token is signed, so a player who never renames is stored nowhere."""

import secrets
import time
from typing import NamedTuple, Self

import msgspec
from itsdangerous import BadData, URLSafeSerializer

from rumpus.messages import Refused
from rumpus.names import public_name
from rumpus.records import Versioned
from rumpus_bus.setting_types import STORED_SECRET
from rumpus_bus.settings import Settings
from rumpus_bus.stored.players import SignedIn

TOKEN_FORMAT = 3


class _Token(Versioned, kw_only=True):
    """What a token holds. Format 1 had no `signed_in`."""

    uid: str
    name: str
    signed_in: SignedIn | None = None


class Player(NamedTuple):
    uid: str
    name: str
    signed_in: SignedIn | None = None

    @classmethod
    def new(cls, name: str) -> Self:
        return cls(secrets.token_hex(8), name)

    @property
    def is_guest(self) -> bool:
        return self.signed_in is None or self.signed_in.account is None

    @property
    def can_rename(self) -> bool:
        return self.signed_in is None or self.signed_in.can_rename

    @property
    def expired(self) -> bool:
        return self.signed_in is not None and self.signed_in.expires <= time.time()

    def named(self, name: str) -> Self:
        """The same player under a name that was stored, which for an account may be its email address."""
        return self._replace(name=name if self.is_guest else public_name(name, self.uid))


def bare(credential: str) -> str:
    """A token, a JWT or a key, without what it picks up from a header or a file."""
    words = credential.split(maxsplit=1)
    return words[1].strip() if len(words) == 2 and words[0].lower() == "bearer" else credential.strip()


class Tokens:
    def __init__(self, stored_secret: str, settings: Settings) -> None:
        names = [secret.get_secret_value() for secret in settings.accepted_secrets]
        names.append(settings.secret.get_secret_value() if settings.secret else STORED_SECRET)
        # itsdangerous accepts any of them, and signs with the last.
        known = [stored_secret if name == STORED_SECRET else name for name in names]
        self._signer = URLSafeSerializer(known, salt="rumpus.token")

    def sign(self, player: Player) -> str:
        fields: list[object] = [TOKEN_FORMAT, player.uid, player.name]
        if player.signed_in:
            fields.append(msgspec.to_builtins(player.signed_in))
        return self._signer.dumps(fields)

    def read(self, token: str) -> Player:
        try:
            fields = self._signer.loads(bare(token))
            if msgspec.convert(fields, Versioned).format > TOKEN_FORMAT:
                # A client throws away a token that is `unauthorized`, and this one will work again.
                raise Refused(
                    "unavailable", "That token is from a later release of Rumpus than this server's."
                )
            read = msgspec.convert(fields, _Token)
        except (BadData, UnicodeError, msgspec.ValidationError):
            raise Refused("unauthorized", "That token is not from this server.") from None
        return Player(read.uid, read.name, read.signed_in).named(read.name)
