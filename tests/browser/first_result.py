"""A second after a rated round, the page asks for its player's history.

A newcomer has none until the scorekeeper has the result, and the browser logs that 404 as an error.
"""

from contextlib import asynccontextmanager

import httpx

from tests.support.waiting import PATIENCE, eventually


@asynccontextmanager
async def first_result(*visitors):
    """A rated round ends in this block. The pages' requests for a history are held until there is one."""
    held, is_stored = [], False

    async def hold(route):
        if is_stored:
            await route.continue_()
        else:
            held.append(route)

    paths = [f"/api/players/{await each.uid()}/history" for each in visitors]
    for visitor in visitors:
        await visitor.page.route("**/api/players/*/history", hold)
    yield
    async with httpx.AsyncClient(trust_env=False, base_url=visitors[0].url, timeout=PATIENCE) as web:

        async def all_have_one():
            return all([(await web.get(path)).is_success for path in paths])

        is_stored = await eventually(all_have_one, "the result to be stored")
    for route in held:
        await route.continue_()
