"""A replay's page waits only a few seconds for the scorekeeper, which may take longer on a busy machine."""

import httpx

from rumpus.client import Client
from tests.support.waiting import eventually


async def stored_replay(visitor, uid=None):
    """Waits for the replay of the round that has just ended in the visitor's room, and gives its path."""
    async with Client(visitor.url) as spectator:
        await spectator.join(visitor.gid, watch=True)
        result_id = (await spectator.next("state"))["$room"]["result"]["id"]
    # The caller gives the uid of a player who is not kept in localStorage.
    uid = uid or await visitor.uid()
    async with httpx.AsyncClient(trust_env=False, base_url=visitor.url) as web:

        async def is_stored():
            rounds = (await web.get(f"/api/players/{uid}/history")).json().get("rounds", [])
            return any(each["id"] == result_id and each["replay"] for each in rounds)

        await eventually(is_stored, "the replay to be stored")
    return f"/replays/{result_id}"
