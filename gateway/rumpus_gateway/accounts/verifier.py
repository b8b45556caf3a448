"""From a studio's JWT to a player."""

import json
import math
from typing import Any

import jwt
import structlog

from rumpus.messages import Refused
from rumpus.room.state import Account
from rumpus_bus.settings import Settings
from rumpus_bus.stored.players import SignedIn
from rumpus_gateway.accounts.key_set import KeySet
from rumpus_gateway.accounts.users import LONGEST_ACCOUNT, name_from, uid_of
from rumpus_gateway.identity import Player

LARGEST_CLAIMS = 2000
_HMAC = ["HS256", "HS384", "HS512"]
_CLOCK_SLACK_SECONDS = 30
"""The leeway for a JWT's `nbf` and `iat`. The login itself checks `exp` with none."""

log = structlog.get_logger()


class Verifier:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._key_set = KeySet(settings.jwks_url) if settings.jwks_url else None
        if settings.jwks_url and not (settings.jwt_issuer and settings.jwt_audience):
            log.warning(
                "A provider may sign for others with the same keys: "
                "set RUMPUS_JWT_ISSUER and RUMPUS_JWT_AUDIENCE"
            )

    async def player(self, token: str) -> Player:
        try:
            claims = await self._claims(token)
        except jwt.PyJWTError as error:
            raise Refused("unauthorized", f"That JWT is not accepted: {str(error)[:100]}.") from None
        # Some sites number their users.
        account = str(claims["sub"]) if type(claims["sub"]) in (str, int) else ""
        listed = json.dumps({name: claims[name] for name in self._settings.jwt_claims if name in claims})
        if not (0 < len(account) <= LONGEST_ACCOUNT and account.isprintable()):
            raise Refused("unauthorized", f"That JWT's sub is not text of 1 to {LONGEST_ACCOUNT} characters.")
        expires = math.nan
        if type(claims["exp"]) in (int, float):
            # The cap keeps a huge integer within a float's range.
            expires = float(min(claims["exp"], 1e12))
        if not math.isfinite(expires):
            raise Refused("unauthorized", "That JWT's exp is not a number.")
        if len(listed) > LARGEST_CLAIMS:
            raise Refused("unauthorized", f"That JWT's claims for the game take over {LARGEST_CLAIMS} bytes.")
        uid = uid_of(account)
        return Player(uid, name_from(_given_name(claims), uid), SignedIn(Account(account, listed), expires))

    async def _claims(self, token: str) -> dict[str, Any]:
        """The header chooses only between the two kinds of key. Each key fixes its own algorithms."""
        settings = self._settings
        header = jwt.get_unverified_header(token.encode())
        key: str | jwt.PyJWK
        if settings.jwt_secret and header.get("alg") in _HMAC:
            key = settings.jwt_secret.get_secret_value()
            algorithms = _HMAC
        elif self._key_set and header.get("alg") not in _HMAC:
            key = await self._key_set.key(header.get("kid"))
            algorithms = [key.algorithm_name]
        else:
            raise jwt.InvalidAlgorithmError("this server has no key of that kind")
        return jwt.decode(
            token,
            key,
            algorithms,
            {"require": ["sub", "exp"], "verify_sub": False, "verify_aud": bool(settings.jwt_audience)},
            issuer=settings.jwt_issuer,
            audience=settings.jwt_audience or None,
            leeway=_CLOCK_SLACK_SECONDS,
        )


def _given_name(claims: dict[str, Any]) -> object:
    """The user's name. Supabase has it in `user_metadata`, and Keycloak may have only a user name."""
    inner = claims["user_metadata"] if isinstance(claims.get("user_metadata"), dict) else {}
    return (
        claims.get("name") or inner.get("name") or inner.get("full_name") or claims.get("preferred_username")
    )
