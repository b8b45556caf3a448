"""The public keys at RUMPUS_JWKS_URL."""

import asyncio
import json
import math
import time
from typing import Any

import msgspec
import structlog
from jwt import PyJWK

from rumpus.messages import Refused
from rumpus.messages.refusals import sign_in_unavailable
from rumpus_bus.outbound import Endpoint, RequestFailed

FRESH_SECONDS = 300
"""Keys that are older than this are fetched again before they are used."""
USABLE_SECONDS = 24 * 3600
"""While their server is down, the last keys stay in use for this long."""
OUTAGE_SECONDS = 60
"""For this long after a fetch has failed, a login with a known key does not wait for the next."""
LEAST_SECONDS_BETWEEN_FETCHES = 5
FETCH_SECONDS = 5
LARGEST_SET = 2**20

# By a key's type and curve. A shared secret is not among them: once it is published, anyone can sign.
_ALGORITHMS = {
    ("RSA", None): ["RS256", "RS384", "RS512", "PS256", "PS384", "PS512"],
    ("EC", "P-256"): ["ES256"],
    ("EC", "P-384"): ["ES384"],
    ("EC", "P-521"): ["ES512"],
    ("EC", "secp256k1"): ["ES256K"],
    ("OKP", "Ed25519"): ["EdDSA"],
    ("OKP", "Ed448"): ["EdDSA"],
}

log = structlog.get_logger()


class KeySet:
    def __init__(self, url: str) -> None:
        self._endpoint = Endpoint("RUMPUS_JWKS_URL", url)
        self._keys: list[PyJWK] = []
        self._tried_at = self._fetched_at = self._failed_at = -math.inf
        self._fetching: asyncio.Task[None] | None = None

    async def keys(self, key_id: object, algorithm: object) -> list[PyJWK]:
        """The keys that may have signed a JWT with this header. If there are none, it raises `Refused`.

        All the logins that wait for a fetch share one.
        """
        now = time.monotonic()
        known = bool(self._find(key_id, algorithm))
        if not known or now - self._fetched_at > FRESH_SECONDS:
            if not self._fetching and now - self._tried_at > LEAST_SECONDS_BETWEEN_FETCHES:
                self._tried_at = now
                self._fetching = asyncio.create_task(self._fetch())
            if self._fetching and (not known or now - self._failed_at > OUTAGE_SECONDS):
                await asyncio.shield(self._fetching)
        if found := self._find(key_id, algorithm):
            return found
        if self._failed_at > self._fetched_at:
            raise sign_in_unavailable()
        raise Refused("unauthorized", "That JWT is signed with a key that this server does not know.")

    def _find(self, key_id: object, algorithm: object) -> list[PyJWK]:
        if time.monotonic() - self._fetched_at > USABLE_SECONDS:
            return []
        return [key for key in self._keys if key_id in (None, key.key_id) and algorithm == key.algorithm_name]

    async def _fetch(self) -> None:
        try:
            self._keys = read_keys(await self._endpoint.get(FETCH_SECONDS, LARGEST_SET))
            self._fetched_at = time.monotonic()
        except (RequestFailed, NotAKeySet) as error:
            self._failed_at = time.monotonic()
            log.error("cannot read the keys at RUMPUS_JWKS_URL", problem=str(error))
        finally:
            self._fetching = None


class NotAKeySet(Exception):
    pass


class _Published(msgspec.Struct):
    keys: list[Any] | None
    """A server that is written in Go gives null for an empty list."""


def read_keys(body: bytes) -> list[PyJWK]:
    """Each key that can check a signature, once for each algorithm that it may be used with."""
    try:
        published = msgspec.convert(json.loads(body), _Published)
    except (ValueError, RecursionError):
        raise NotAKeySet('the answer is not JSON with a list of "keys"') from None
    keys = []
    for fields in published.keys or []:
        try:
            keys += [PyJWK(fields, algorithm) for algorithm in _algorithms_of(fields)]
        except Exception as error:
            # RFC 7517 has a reader pass over such a key, for which PyJWT raises many kinds of error.
            log.warning("passing over a key at RUMPUS_JWKS_URL", problem=type(error).__name__)
    return keys


def _algorithms_of(fields: dict[str, Any]) -> list[str]:
    # "d" is the private half, with which anyone could sign.
    if fields.get("use") == "enc" or fields.get("d"):
        return []
    of_its_kind = _ALGORITHMS.get((fields["kty"], fields.get("crv") or None), [])
    return [each for each in of_its_kind if fields.get("alg") in (None, "", each)]
