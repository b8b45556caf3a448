"""The Python client, against a real server."""

import pytest

from rumpus.client import Client, Refused
from tests.support.ports import free_port

DUEL = """
from rumpus.game import Game, Seats, Spec, View

class Duel(Game):
    spec = Spec(name="duel", title="Duel", seats=Seats(2, 2))

    def view(self, table, viewer):
        return View("waiting", result=False)
"""


async def test_close_after_nobody_answered():
    client = Client(f"http://127.0.0.1:{free_port()}")
    with pytest.raises(ConnectionRefusedError):
        await client.connect()
    await client.close()


async def test_close_after_a_refused_login_leaves_the_client_usable(stack):
    client = Client(stack.url, token="no good")
    with pytest.raises(Refused):
        await client.connect()
    await client.close()
    client.token = None
    async with client:
        assert await client.request("ping") == {"result": True}
    await client.close()


async def test_a_view_with_a_false_result_is_a_state_and_a_refusal_is_not(make_stack, tmp_path):
    (tmp_path / "duel.py").write_text(DUEL)
    async with Client(make_stack(workers=["duel"], game_files=tmp_path / "duel.py").url) as ann:
        state = await ann.join((await ann.request("newgame", game="duel"))["gid"])
        assert (state["screen"], state["result"]) == ("waiting", False)
        with pytest.raises(Refused):
            await ann.request("state")
        assert ann.state is state
