"""The public keys at RUMPUS_JWKS_URL."""

import asyncio
import math
import time

import httpx
import structlog
from jwt import PyJWK, PyJWKSet, PyJWTError

from rumpus.messages import Refused

FRESH_SECONDS = 300
"""The keys are fetched again after this long. While their server is down, the last ones stay in use."""
LEAST_SECONDS_BETWEEN_FETCHES = 5
FETCH_SECONDS = 5

log = structlog.get_logger()


class KeySet:
    def __init__(self, url: str) -> None:
        self._url = url
        self._keys: list[PyJWK] = []
        self._tried_at = self._fetched_at = -math.inf
        self._fetching: asyncio.Task[None] | None = None

    async def key(self, key_id: object) -> PyJWK:
        """Find a key, or raise `Refused`.

        Only a login with an unknown key waits for a fetch, and all such logins share one.
        """
        now = time.monotonic()
        wanted = not self._find(key_id) or now - self._fetched_at > FRESH_SECONDS
        if wanted and now - self._tried_at > LEAST_SECONDS_BETWEEN_FETCHES:
            self._tried_at = now
            self._fetching = asyncio.create_task(self._fetch())
        if self._fetching and not self._find(key_id):
            await asyncio.shield(self._fetching)
        if found := self._find(key_id):
            return found
        if self._fetched_at < self._tried_at:
            raise Refused("unavailable", "Signing in is not possible just now. Try again in a moment.")
        raise Refused("unauthorized", "That JWT is signed with a key that this server does not know.")

    def _find(self, key_id: object) -> PyJWK | None:
        matching = [key for key in self._keys if key_id in (None, key.key_id)]
        return matching[0] if len(matching) == 1 else None

    async def _fetch(self) -> None:
        try:
            async with asyncio.timeout(FETCH_SECONDS), httpx.AsyncClient() as web:
                published = PyJWKSet.from_dict((await web.get(self._url)).raise_for_status().json())
        except (httpx.HTTPError, TimeoutError, ValueError, AttributeError, PyJWTError) as error:
            log.error("cannot read the keys at RUMPUS_JWKS_URL", problem=type(error).__name__)
        else:
            # With a shared secret that is published, anyone could sign.
            self._keys = [
                key for key in published.keys if key.key_type != "oct" and key.public_key_use != "enc"
            ]
            self._fetched_at = time.monotonic()
