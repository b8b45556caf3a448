"""A refusal reaches a client with its template and values, from each service and over HTTP."""

import httpx
import pytest

from rumpus.client import Client, Refused


async def refusal(client, kind, **data):
    with pytest.raises(Refused) as raised:
        await client.request(kind, **data)
    return raised.value.sentence


async def test_from_the_gateway_and_from_a_room(stack):
    async with Client(stack.url) as ann:
        unknown = await refusal(ann, "newgame", game="chess")
        assert unknown.template == "There is no such game. This server has {games}."
        assert "tictactoe" in unknown.values["games"]
        assert (
            unknown.message == f"There is no such game. This server has {', '.join(unknown.values['games'])}."
        )

        gid = (await ann.request("newgame", game="minesweeper"))["gid"]
        await ann.request("join", gid=gid)
        no_bots = await refusal(ann, "room.addbot", gid=gid)
        assert no_bots.values == {"game": {"message": "Minesweeper"}}


async def test_over_http(stack):
    async with httpx.AsyncClient() as http:
        problem = (await http.get(f"{stack.url}/api/leaderboards/tictactoe?page=first")).json()
    assert (problem["template"], problem["values"]) == (
        "{field}: This must be a whole number.",
        {"field": "page"},
    )
